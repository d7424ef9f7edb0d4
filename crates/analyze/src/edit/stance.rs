//! Whether a message edits the last query, or starts a new one.

use sufler_bars::{Figure, Grouping};

use super::{Context, request::Request};
use crate::{
    item::Dimension,
    operation::{Part, Report, Slot},
    query::{ParsedQuery, What},
    semantics::term,
};

/// How a message stands to the last query, by its wording alone.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Stance {
    Question,
    FollowUp,
    Restart,
}

impl Stance {
    /// Gives the query to edit, and whether it is a new one.
    pub(super) fn base(self, request: &Request<'_>, context: &Context<'_>) -> (ParsedQuery, bool) {
        let mut blank = ParsedQuery {
            symbol: context.default_symbol.map(str::to_owned),
            ..ParsedQuery::default()
        };
        let Some(previous) = context.previous.filter(|_| self != Self::Restart) else {
            return (blank, true);
        };
        let goes_on = is_fragment(request) || ranks_the_same_rows(request, previous) || points_back(request, context);
        if self == Self::FollowUp || goes_on {
            return (previous.clone(), false);
        }
        if asks_for_one_figure(request) {
            blank.symbol.clone_from(&previous.symbol);
            blank.period = previous.period;
            blank.last_days = previous.last_days;
            // An opening range keeps its length. The initial balance is another report, and lends none.
            let of_balance = term("if", "balance").and_then(|balance| balance.minutes);
            if request.tests(Figure::needs_opening_range) && previous.opening_minutes != of_balance {
                blank.opening_minutes = previous.opening_minutes;
            }
        }
        (blank, true)
    }
}

/// It doesn't say what to compute, or says nothing else: "the median volume".
fn is_fragment(request: &Request<'_>) -> bool {
    let says_more = request.says(|part| !matches!(part, Part::Show(_) | Part::Stat(_) | Part::Unit(_)));
    !request.names_subject() || !says_more
}

/// It speaks of "those days", and neither it nor a definition before it says which they are.
fn points_back(request: &Request<'_>, context: &Context<'_>) -> bool {
    let chooses_days = request.says(|part| {
        matches!(part, Part::Test(_))
            || part.is_ranking()
            || part.dimension().is_some_and(|own| own != Dimension::Symbol)
    });
    context.pronouns.contains(&"days") && !chooses_days
}

/// It only asks which of the last result's rows wins: "which hour is the calmest?".
fn ranks_the_same_rows(request: &Request<'_>, previous: &ParsedQuery) -> bool {
    let has_days = previous.what == What::Days || matches!(previous.groupings(), [Grouping::Day | Grouping::Weekday]);
    let names_same_rows = request.says(|part| match part {
        Part::Group(grouping) => previous.groupings().contains(grouping),
        Part::Report(Report::Days) => has_days,
        Part::EachSession => previous.what == What::Compare,
        _ => false,
    });
    // With no rows named, one top of days is followed by another.
    let tops_again = previous.what == What::Days && previous.top_n.is_some() && !request.says(Part::is_group);
    let has_own_scope = request
        .find(|part| part.is_scope() || matches!(part, Part::Test(_)))
        .is_some();
    request.ranks() && (names_same_rows || tops_again) && !has_own_scope
}

/// It asks for one figure and says nothing of where or when, so it is still about the last symbol and dates.
fn asks_for_one_figure(request: &Request<'_>) -> bool {
    let has_scope = request
        .find(|part| part.is_scope() || matches!(part, Part::Clear(_)))
        .is_some();
    let counts_patterns = request.tests(Figure::is_flag) || !request.numbers(Slot::Level).is_empty();
    let has_rows = request.says(|part| match part {
        Part::Report(Report::Days | Report::Time) | Part::Group(_) | Part::EachSession => true,
        Part::Report(Report::Count) => !counts_patterns,
        other => other.is_ranking(),
    });
    request.says(|part| matches!(part, Part::Stat(_) | Part::Report(_))) && !has_scope && !has_rows
}
