//! How many things a message asks for, and what the tables have for each.

use sufler_tables::{Need, Plan, Role, Terms, Value};

use super::{
    Pick, Tables,
    choice::{Choice, Chooser, Focus},
    request::Request,
};
use crate::triggers::Cue;

const MAX_ITEMS: usize = 8;
const MAX_GUESSES: usize = 4;
/// A question that names only a column is answered for every row of a table this short.
const MAX_UNNAMED_ROWS: usize = 12;

pub(super) struct Item<'a> {
    /// Its rows, or the nearest ones if it is absent.
    pub(super) picks: Vec<Pick<'a>>,
    /// The user's words for it, if no row is what they name.
    pub(super) absent: Option<String>,
    /// The words that no row bears out, though the item is found.
    pub(super) unstated: Option<String>,
    /// Whether its rows are only guesses, among which the user must choose.
    pub(super) is_doubtful: bool,
    pub(super) is_loose_list: bool,
    /// The words that found it.
    pub(super) words: String,
}

impl<'a> Item<'a> {
    pub(super) fn of(picks: Vec<Pick<'a>>) -> Self {
        let words = match &picks[..] {
            [only] => only.dataset().name(only.row).to_owned(),
            _ => String::new(),
        };
        Self {
            picks,
            absent: None,
            unstated: None,
            is_doubtful: false,
            is_loose_list: false,
            words,
        }
    }
}

#[derive(Default)]
pub(super) struct Finding<'a> {
    pub(super) items: Vec<Item<'a>>,
    /// Whether the message plainly asks for these rows, so that no text can answer it better.
    pub(super) is_sure: bool,
    pub(super) wants_total: bool,
    /// Whether no row is within the asked price, so that the item has the nearest by price.
    pub(super) is_out_of_limit: bool,
    /// A second question in the message, which no row answers.
    pub(super) leftover: Option<String>,
}

impl Finding<'_> {
    /// Tells whether each item has rows that bear out all its words.
    pub(super) fn is_found(&self) -> bool {
        self.items
            .iter()
            .all(|item| item.absent.is_none() && item.unstated.is_none() && !item.is_doubtful)
    }
}

impl<'a> Tables<'a> {
    pub(super) fn find(&self, request: &Request) -> Option<Finding<'a>> {
        let required = |terms: Terms| request.with_need(terms, Need::Required);
        if required(request.own()).is_empty() && request.has(Cue::Both) {
            return self.total_of_told(request);
        }
        let focus = request.named();
        let whole = self.choose(request, focus, Terms::default());
        let is_one_item = |choice: &Choice<'_>| {
            let is_list = request
                .clauses
                .iter()
                .any(|clause| clause.is_added && !clause.terms.is_empty());
            let is_in_row = required(focus).without(choice.fit.in_row).is_empty();
            let is_sum = is_list && request.has(Cue::Total) && (choice.fit.unasked_words > 1 || !is_in_row);
            choice.missing.is_empty() && !is_sum && (!is_list || choice.fit.only_described.is_empty())
                || !is_list && !choice.is_other_item && !request.has(Cue::Total)
        };
        if !whole.as_ref().is_some_and(is_one_item)
            && request.plan.is_empty()
            && let Some(finding) = self.several(request)
        {
            return Some(finding);
        }
        self.single(request, focus, whole?)
    }

    /// `siblings` are the terms of the other items of the message, which may have words that this one shares.
    fn choose(&self, request: &Request, own: Terms, siblings: Terms) -> Option<Choice<'a>> {
        let is_figure = |term: &usize| request.terms[*term].word().is_none();
        let told = request.with_need(request.story, Need::Preferred);
        let mut focus = Focus {
            required: request.with_need(own, Need::Required),
            preferred: request
                .with_need(own, Need::Preferred)
                .or(told)
                .or(request.with_need(siblings, Need::Required)),
            earlier: request
                .earlier
                .without(request.with_need(request.earlier, Need::Generic)),
            counts: own.and(request.counts()),
            wants_all: !request.plan.is_empty() || request.has(Cue::HowMany) || request.has(Cue::Listing),
        };
        // A story's figure counts only by its unit: «крыша 80 метров».
        if siblings.is_empty()
            && focus
                .counts
                .iter()
                .all(|term| !matches!(request.terms[term].value(), Value::Number(..)))
        {
            focus.counts = request
                .story
                .iter()
                .filter(|term| {
                    request.terms[*term]
                        .value()
                        .unit()
                        .is_some_and(|unit| ["area", "volume", "length", "pieces", "packs"].contains(&unit.kind))
                })
                .collect();
        }
        focus.preferred = focus.preferred.without(focus.required);
        // A new weight or time takes the place of the earlier one.
        let kind = |term: usize| request.terms[term].value().unit().map(|unit| unit.kind);
        let is_replaced =
            |term: &usize| kind(*term).is_some() && focus.required.iter().any(|new| kind(new) == kind(*term));
        focus.earlier = focus
            .earlier
            .without(focus.earlier.iter().filter(is_replaced).collect());
        let is_amount = |term: usize| matches!(request.terms[term].value(), Value::Number(_, Some(_)) | Value::Days(_));
        if focus.required.iter().all(is_amount) && !focus.earlier.is_empty() {
            // «А повторно?» swaps a word if the table has one for it, and «а сколько дней?» keeps the item.
            let swapped = Focus {
                required: focus.required.or(request
                    .with_need(own, Need::Preferred)
                    .iter()
                    .filter(|term| !is_figure(term))
                    .collect()),
                ..focus
            };
            let is_swap = |choice: &Choice<'_>| {
                !swapped.required.is_empty()
                    && choice.missing.is_empty()
                    && !choice.fit.found.and(focus.earlier).is_empty()
            };
            if let Some(choice) = Chooser::new(self, request, swapped).choose().filter(is_swap) {
                return Some(choice);
            }
            let kept: Terms = request
                .with_need(request.earlier, Need::Required)
                .iter()
                .filter(|term| !is_amount(*term) || focus.required.is_empty())
                .collect();
            focus.required = focus.required.or(kept);
            focus.earlier = focus.earlier.without(kept);
        }
        let mut choice = Chooser::new(self, request, focus).choose()?;
        // «А 4х10?» is about the same goods, whatever else has that size.
        let is_attribute = focus.required.iter().all(|term| is_figure(&term)) && !focus.earlier.is_empty();
        choice.is_other_item |=
            is_attribute && choice.fit.found.and(focus.earlier).is_empty() && choice.fit.unasked > 0;
        Some(choice)
    }

    fn single(&self, request: &Request, focus: Terms, mut choice: Choice<'a>) -> Option<Finding<'a>> {
        let first = choice.picks.first()?;
        let dataset = first.dataset();
        let is_priced = first
            .columns
            .iter()
            .any(|column| dataset.columns[*column].role == Role::Price);
        let is_column_asked = if is_priced {
            request.asks_price
        } else {
            !first.columns.is_empty()
        };
        let required = request.with_need(focus.or(request.earlier), Need::Required);
        let is_named = !choice.fit.in_row.or(choice.fit.in_group).and(required).is_empty()
            || !choice.fit.in_name.is_empty() && choice.picks.len() <= 3;
        let is_unanswerable = request.asks_otherwise && !is_column_asked
            || !is_column_asked && (request.asks_price || !request.roles.is_empty() && !request.has(Cue::Stock));
        let may_list_all = is_column_asked
            && (!request.plan.is_empty()
                || !is_priced && choice.picks.len() <= MAX_UNNAMED_ROWS
                || !required.is_empty());
        let is_remark = !is_column_asked && request.has_statement() && !request.has(Cue::Listing);
        if is_unanswerable
            || is_remark
            || !is_named && !may_list_all
            || !choice.missing.is_empty() && !is_column_asked && !choice.is_other_item
        {
            return None;
        }
        let mut finding = Finding {
            is_sure: is_column_asked
                && (dataset.has(Role::Price)
                    || first
                        .columns
                        .iter()
                        .all(|column| dataset.columns[*column].role == Role::Hours))
                && !choice.is_other_item
                && choice.missing.is_empty()
                && (!choice.fit.in_row.and(required).is_empty() || dataset.table.rows.len() > 1)
                && (is_named || !request.plan.is_empty()),
            ..Finding::default()
        };
        if choice.is_other_item {
            // A remark such as «у меня ферритин 8» is no request for a price.
            let is_enquiry = request.asks_price
                || !choice.missing.iter().any(|term| request.terms[term].word().is_some()) && !request.has_statement();
            if !choice.is_near || !is_enquiry || !dataset.has(Role::Price) {
                return None;
            }
        } else if !request.plan.is_empty() {
            let planned = run(request.plan, &choice.picks)?;
            finding.is_out_of_limit = planned.is_empty();
            choice.picks = if planned.is_empty() {
                run(nearest_to(request.plan), &choice.picks)?
            } else {
                planned
            };
        }
        finding.items.push(item(request, focus, choice));
        Some(finding)
    }

    /// Clauses are of one item for as long as one row has them all.
    fn several(&self, request: &Request) -> Option<Finding<'a>> {
        let required = |terms: Terms| request.with_need(terms, Need::Required);
        let mut groups: Vec<(Terms, usize)> = Vec::new();
        let mut waiting = Terms::default();
        for (place, clause) in request.clauses.iter().enumerate().take(2 * MAX_ITEMS) {
            let terms = clause.terms.or(std::mem::take(&mut waiting));
            if required(terms).is_empty()
                && !(clause.is_added && clause.asks && !groups.is_empty() && request.roles.contains(&Role::Address))
            {
                waiting = terms;
                continue;
            }
            let is_sum = clause.is_added && request.has(Cue::Total);
            let joins = |(last, _): &&mut (Terms, usize)| {
                let is_attribute = required(terms).iter().all(|term| request.terms[term].word().is_none());
                !required(terms).is_empty()
                    && (is_attribute
                        || !is_sum
                            && self
                                .choose(request, last.or(terms), Terms::default())
                                .is_some_and(|choice| choice.missing.is_empty()))
            };
            match groups.last_mut().filter(joins) {
                Some((last, _)) => *last = last.or(terms),
                None => groups.push((terms, place)),
            }
        }
        if !(2..=MAX_ITEMS).contains(&groups.len())
            || !groups[1..].iter().any(|(_, place)| request.clauses[*place].is_added) && !request.has(Cue::Total)
        {
            return None;
        }
        let groups_are_listed = groups.last().is_some_and(|(_, place)| request.clauses[*place].is_added);
        let all = groups.iter().fold(waiting, |all, (terms, _)| all.or(*terms));
        let mut finding = Finding {
            is_sure: request.asks_price,
            wants_total: request.asks_price && !request.text.contains(" или ") && !request.text.contains(" or "),
            ..Finding::default()
        };
        for (order, (terms, place)) in groups.into_iter().enumerate() {
            let clause = &request.clauses[place];
            let mut choice = self
                .choose(request, terms.or(waiting), Terms::default())
                .filter(|_| !required(terms).is_empty());
            if choice
                .as_ref()
                .is_some_and(|choice| choice.picks.len() > 1 || choice.picks[0].columns.len() > 1)
            {
                choice = self.choose(request, terms.or(waiting), all.without(terms));
            }
            // A count that some row happens to have names no item.
            let names: Terms = terms.iter().filter(|term| !request.is_a_count(*term)).collect();
            match choice {
                Some(choice)
                    if !choice.is_other_item && !choice.fit.in_row.or(choice.fit.in_group).and(names).is_empty() =>
                {
                    finding.items.push(item(request, terms, choice))
                }

                _ if order > 0 && clause.asks && !clause.asks_price => {
                    finding.leftover = Some(request.text[clause.span.clone()].to_owned())
                }
                // What follows a comma and names no row only says more of the same item.
                _ if !clause.is_added && !groups_are_listed => return None,
                _ => finding.items.push(Item {
                    absent: Some(request.phrase(required(terms)).to_owned()),
                    ..Item::of(Vec::new())
                }),
            }
        }
        finding.wants_total &= finding.items.len() > 1;
        finding.is_sure &= finding.items.iter().all(|item| item.absent.is_none());
        (request.asks_price
            && finding.items.len() + usize::from(finding.leftover.is_some()) > 1
            && finding.items.iter().any(|item| item.absent.is_none()))
        .then_some(finding)
    }

    fn total_of_told(&self, request: &Request) -> Option<Finding<'a>> {
        let mut picks = self.told();
        if request.has(Cue::Compare) {
            picks.drain(..picks.len().saturating_sub(2));
        }
        (picks.len() > 1 && self.memory.is_current).then(|| Finding {
            items: picks.into_iter().map(|pick| Item::of(vec![pick])).collect(),
            is_sure: true,
            wants_total: true,
            ..Finding::default()
        })
    }
}

fn item<'a>(request: &Request, focus: Terms, choice: Choice<'a>) -> Item<'a> {
    let asked = request.with_need(focus, Need::Required);
    let has_plan_picked = request.plan.first_by.is_some() && choice.used.is_empty();
    let is_doubtful = !choice.is_other_item && (choice.is_weak || !choice.rivals.is_empty());
    let mut named = Item::of(choice.picks);
    if is_doubtful {
        named.picks.truncate(MAX_GUESSES);
        named.picks.extend(choice.rivals);
    }
    Item {
        absent: choice
            .is_other_item
            .then(|| request.phrase(if asked.is_empty() { focus } else { asked }).to_owned()),
        unstated: (!choice.unknown.is_empty()).then(|| request.words(choice.unknown)),
        words: if has_plan_picked {
            named.words
        } else {
            request.words(choice.used)
        },
        picks: named.picks,
        is_loose_list: choice.is_loose_list,

        is_doubtful,
    }
}

/// A row takes part with each of its prices that was asked for, but a wholesale price only if that one was.
fn run<'a>(plan: Plan, picks: &[Pick<'a>]) -> Option<Vec<Pick<'a>>> {
    let mut priced = Vec::new();
    for pick in picks {
        for column in pick.retail_columns() {
            if let Some(price) = pick.dataset().price(pick.row, column) {
                priced.push((
                    Pick {
                        columns: vec![column],
                        ..pick.clone()
                    },
                    price,
                ));
            }
        }
    }
    if priced.is_empty() {
        return None;
    }
    let mut kept: Vec<Pick<'a>> = Vec::new();
    for pick in plan.run(priced)? {
        match kept.iter_mut().rev().take(20).find(|other| other.is_same_row(&pick)) {
            Some(other) => other.columns.extend(pick.columns),
            None => kept.push(pick),
        }
    }
    Some(kept)
}

fn nearest_to(plan: Plan) -> Plan {
    let is_ceiling = plan.between.is_some_and(|(_, high)| high.is_finite());
    Plan {
        between: None,
        first_by: Some(if is_ceiling {
            sufler_tables::Order::Ascending
        } else {
            sufler_tables::Order::Descending
        }),
    }
}

impl Pick<'_> {
    /// Gives its chosen prices, less the wholesale ones if it has others.
    pub(super) fn retail_columns(&self) -> Vec<usize> {
        let dataset = self.dataset();
        let mut columns: Vec<usize> = self
            .columns
            .iter()
            .copied()
            .filter(|column| dataset.columns[*column].role == Role::Price)
            .collect();
        let is_retail = |column: &usize| !dataset.columns[*column].is_wholesale;
        if columns.iter().any(is_retail) {
            columns.retain(is_retail);
        }
        columns
    }
}
