//! Applying a message's operations to the last query, or to a blank one.

mod criteria;
mod criterion;
mod numbers;
mod ranking;
mod scope;
mod subject;

use jiff::civil::Date;
use sufler_bars::{Direction, Grouping, Instrument, Measure, SortKey};

use self::criterion::Criterion;
use crate::{
    item::{Dimension, Item},
    operation::{Clearing, Operation, Part, Report, Verb},
    query::{ParsedQuery, Period, WHOLE_DAY, What},
    understanding::Obstacle,
};

/// What a message is read against.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) previous: Option<&'a ParsedQuery>,
    /// The query before that one.
    pub(crate) earlier: Option<&'a ParsedQuery>,
    /// The sessions and events that the last reply defined.
    pub(crate) defined: &'a [Item],
    /// The parts of the key of the row that the last result led with.
    pub(crate) leader: &'a [Item],
    /// Whether the last message was refused, so that its words may now be taken back.
    pub(crate) was_refused: bool,
    pub(crate) instruments: &'a [Instrument],
    pub(crate) loaded_symbols: &'a [String],
    pub(crate) default_symbol: Option<&'a str>,
    pub(crate) today: Date,
    pub(crate) end_of_data: Date,
}

/// How a message stands to the last query, by its wording.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Stance {
    Question,
    FollowUp,
    Restart,
}

pub(crate) struct Edited {
    pub(crate) query: ParsedQuery,
    /// Whether the message, or the query that it edits, says what to compute.
    pub(crate) has_subject: bool,
    pub(crate) is_new: bool,
}

/// A query taken apart into what messages edit.
struct Editor<'a> {
    operations: Vec<Operation<'a>>,
    context: &'a Context<'a>,
    is_new: bool,
    query: ParsedQuery,
    /// The dimension whose values are compared.
    compared: Option<Dimension>,
    criteria: Vec<Criterion>,
    measures: Vec<Measure>,
    /// The measures that the message or an earlier one spelt out, as in "the mean change".
    has_named_stat: bool,
    /// With no key, rows are sorted by the subject.
    order: Option<(Option<SortKey>, Direction)>,
}

pub(crate) fn apply(operations: &[Operation<'_>], stance: Stance, context: &Context<'_>) -> Result<Edited, Obstacle> {
    let names_subject = operations.iter().any(names_subject);
    let base = context
        .previous
        .filter(|previous| !starts_anew(operations, stance, previous));
    let mut blank = ParsedQuery {
        symbol: context.default_symbol.map(str::to_owned),
        ..ParsedQuery::default()
    };
    if let Some(previous) = context
        .previous
        .filter(|_| stance == Stance::Question && asks_for_one_figure(operations))
    {
        blank.symbol.clone_from(&previous.symbol);
        blank.period = previous.period;
        blank.last_days = previous.last_days;
    }
    let mut editor = Editor::new(base.cloned().unwrap_or(blank), base.is_none(), operations, context);
    editor.clear();
    editor.place_numbers()?;
    editor.measure_opening_range();
    editor.edit_scope()?;
    editor.edit_criteria()?;
    editor.edit_subject()?;
    editor.edit_ranking()?;
    let has_subject = names_subject || base.is_some() || editor.compared.is_some();
    Ok(Edited {
        query: editor.finish()?,
        has_subject,
        is_new: base.is_none(),
    })
}

fn names_subject(operation: &Operation<'_>) -> bool {
    match operation.part {
        Part::Report(_) | Part::Show(_) | Part::Test(_) => true,
        Part::Rank(term) | Part::Winner(term) => term.figure.is_some() || term.is_by_date,
        Part::Group(grouping) => grouping == Grouping::MonthOfYear,
        _ => false,
    }
}

/// A question for one figure that says nothing of where or when is still about the last one's symbol and dates.
fn asks_for_one_figure(operations: &[Operation<'_>]) -> bool {
    let has = |test: fn(&Part) -> bool| operations.iter().any(|operation| test(&operation.part));
    let has_scope = has(|part| {
        matches!(
            part,
            Part::Item(_)
                | Part::LastDays(_)
                | Part::FirstMinutes(..)
                | Part::Clear(_)
                | Part::Group(_)
                | Part::EachSession
        )
    });
    let has_rows = has(|part| {
        matches!(
            part,
            Part::Rank(_) | Part::Winner(_) | Part::Report(Report::Days | Report::Count | Report::Time)
        )
    });
    has(|part| matches!(part, Part::Stat(_) | Part::Report(_))) && !has_scope && !has_rows
}

/// A whole question inherits nothing, unless it only asks which of the last result's rows wins.
fn starts_anew(operations: &[Operation<'_>], stance: Stance, previous: &ParsedQuery) -> bool {
    let has = |test: &dyn Fn(&Part) -> bool| operations.iter().any(|operation| test(&operation.part));
    if stance == Stance::Restart {
        return true;
    }
    let only_names_figures = !has(&|part| !matches!(part, Part::Show(_) | Part::Stat(_) | Part::Unit(_)));
    if stance == Stance::FollowUp || only_names_figures || !operations.iter().any(names_subject) {
        return false;
    }
    let lists_days = previous.what == What::Days || matches!(previous.groupings(), [Grouping::Day | Grouping::Weekday]);
    let names_same_rows = has(&|part| match part {
        Part::Group(grouping) => previous.groupings().contains(grouping),
        Part::Report(Report::Days) => lists_days,
        Part::EachSession => previous.what == What::Compare,
        _ => false,
    });
    let ranks = has(&|part| matches!(part, Part::Rank(_) | Part::Winner(_)));
    let has_own_scope = has(&|part| matches!(part, Part::Item(_) | Part::LastDays(_) | Part::Test(_)));
    !(ranks && names_same_rows) || has_own_scope
}

impl Context<'_> {
    /// Gives what "that month" or "that session" stands for.
    pub(crate) fn mentioned(&self, kind: &str) -> Option<Item> {
        let selected = Dimension::ALL
            .iter()
            .flat_map(|dimension| Some(self.previous?.selection(*dimension)))
            .flatten();
        self.defined
            .iter()
            .chain(self.leader)
            .cloned()
            .chain(selected)
            .find_map(|item| match (kind, item) {
                ("hour", item @ Item::Hours(_))
                | ("weekday" | "day", item @ Item::Weekday(_))
                | ("session", item @ Item::Session(_))
                | ("event" | "day", item @ Item::Event(_))
                | ("month", item @ Item::Month(_)) => Some(item),
                (unit, Item::Period(period)) => enclosing(period, unit).map(Item::Period),
                _ => None,
            })
    }

    /// Gives the instrument that a message is about.
    pub(crate) fn instrument(&self, operations: &[Operation<'_>]) -> Option<&Instrument> {
        let said = operations.iter().find_map(|operation| match &operation.part {
            Part::Item(Item::Symbol(symbol)) if !operation.takes_away() => Some(symbol.as_str()),
            _ => None,
        });
        let symbol = said
            .or(self.previous.and_then(|query| query.symbol.as_deref()))
            .or(self.default_symbol)?;
        self.instruments.iter().find(|instrument| instrument.symbol == symbol)
    }
}

/// Gives the day, week, month, quarter or year that holds a whole period.
fn enclosing(period: Period, unit: &str) -> Option<Period> {
    let key = |day: Date| match unit {
        "day" => Some(day.to_string()),
        "week" => Some(day.strftime("%G-W%V").to_string()),
        "month" => Some(day.strftime("%Y-%m").to_string()),
        "quarter" => Some(format!("{}-Q{}", day.year(), (day.month() + 2) / 3)),
        "year" => Some(day.year().to_string()),
        _ => None,
    };
    match Item::parse(
        &key(period.start?).filter(|first| period.end.and_then(key).as_ref() == Some(first))?,
        &[],
    ) {
        Item::Period(enclosing) => Some(enclosing),
        _ => None,
    }
}

impl<'a> Editor<'a> {
    fn new(mut query: ParsedQuery, is_new: bool, operations: &[Operation<'a>], context: &'a Context<'a>) -> Self {
        if std::mem::take(&mut query.has_default_session) {
            query.filters.session = None;
        }
        let key = query
            .sort_key()
            .filter(|key| *key != query.key_for(None) || query.what == What::Days);
        let mut criteria = Criterion::of_all(&query.filters.conditions, false);
        criteria.extend(Criterion::of_all(&query.counted, true));
        Self {
            operations: operations.to_vec(),
            context,
            is_new,
            compared: query
                .items
                .first()
                .map(|item| Item::parse(item, context.instruments).dimension()),
            criteria,
            measures: query.asked_measures(),
            has_named_stat: !query.measures.is_empty(),
            order: query.order_by.as_ref().map(|order| (key, order.dir)),
            query,
        }
    }

    fn find(&self, test: impl Fn(&Part) -> bool) -> Option<&Operation<'a>> {
        self.operations.iter().find(|operation| test(&operation.part))
    }

    fn asks(&self, report: Report) -> bool {
        let mut kept = self.operations.iter().filter(|operation| !operation.takes_away());
        kept.any(|operation| operation.part == Part::Report(report))
    }

    fn ranks(&self) -> bool {
        self.find(|part| matches!(part, Part::Rank(_) | Part::Winner(_) | Part::Sort(_)))
            .is_some()
    }

    fn clear(&mut self) {
        let removes_one = self
            .operations
            .iter()
            .any(|operation| operation.verb == Verb::Remove && matches!(operation.part, Part::Test(_) | Part::Item(_)));
        for operation in self.operations.clone() {
            let Part::Clear(clearing) = operation.part else {
                continue;
            };
            // In "drop Fridays, I want all the days", the second half only explains the first.
            if removes_one
                && matches!(
                    clearing,
                    Clearing::Conditions | Clearing::Days | Clearing::Event | Clearing::Filters
                )
            {
                continue;
            }
            let dimensions: &[Dimension] = match clearing {
                Clearing::Period => &[Dimension::Period],
                Clearing::Session if self.query.filters.session.is_none() => &[Dimension::Hours],
                Clearing::Session => &[Dimension::Session],
                Clearing::Hours if self.query.filters.time.is_none() => &[Dimension::Session],
                Clearing::Hours => &[Dimension::Hours],
                Clearing::Weekday => &[Dimension::Weekday],
                Clearing::Month => &[Dimension::Month],
                Clearing::Event => &[Dimension::Event],
                Clearing::Days => &[Dimension::Weekday, Dimension::Event],
                Clearing::Filters => &[
                    Dimension::Session,
                    Dimension::Hours,
                    Dimension::Month,
                    Dimension::Weekday,
                    Dimension::Event,
                ],
                _ => &[],
            };
            let unchanged = self.query.clone();
            for dimension in dimensions {
                self.query.select(*dimension, &[]);
            }
            let did_nothing = self.query == unchanged;
            match clearing {
                Clearing::Period => self.query.last_days = None,
                // With the report's own session gone, it would only come back.
                Clearing::Session | Clearing::Hours
                    if self.context.previous.is_some_and(|query| query.has_default_session) =>
                {
                    self.query.filters.session = Some(WHOLE_DAY.to_owned());
                }
                Clearing::Month if did_nothing => {
                    let year = self.query.period.and_then(Period::only_year);
                    self.query.period = year.and_then(|year| Period::months(year, 1, 12)).or(self.query.period);
                }
                Clearing::Event => self
                    .criteria
                    .retain(|criterion| criterion.figure.unit != sufler_bars::Unit::Event),
                Clearing::Conditions | Clearing::Filters => self.criteria.retain(|criterion| criterion.is_counted),
                Clearing::Days if did_nothing && self.query.top_n.is_none() => {
                    self.criteria.retain(|criterion| criterion.is_counted)
                }
                Clearing::Group => self.query.group_by = None,
                _ => {}
            }
            let lifts_limit = did_nothing
                && matches!(
                    clearing,
                    Clearing::Days | Clearing::Weekday | Clearing::Hours | Clearing::Month
                );
            if lifts_limit || matches!(clearing, Clearing::Top | Clearing::Sort | Clearing::Group) {
                self.query.top_n = None;
                self.order = None;
            }
        }
    }

    fn finish(mut self) -> Result<ParsedQuery, Obstacle> {
        self.query.filters.conditions.clear();
        self.query.counted.clear();
        for criterion in &self.criteria {
            let list = if criterion.is_counted {
                &mut self.query.counted
            } else {
                &mut self.query.filters.conditions
            };
            list.extend(criterion.conditions()?);
        }
        let mut query = self.query;
        if self.compared.is_some() {
            query.what = What::Compare;
        } else if query.what != What::Days && !query.what.is_event_time() {
            query.what = What::of(&self.measures);
        }
        query.measures = self.measures;
        if !self.has_named_stat
            && query.what.figure().is_some()
            && query.measures.len() == 1
            && query.measures[0].field == query.what.figure()
        {
            query.measures.clear();
        }
        query.order_by = None;
        match self.order {
            Some((Some(SortKey::Date), dir)) => query.sort(SortKey::Date, dir),
            Some((key, dir)) => query.sort(query.key_for(key.and_then(crate::query::figure_of)), dir),
            None => {}
        }
        Ok(query.tidy())
    }
}
