//! A labelled span as a typed operation on a query. Nothing after this looks at the user's words, but to quote them.

use serde::Deserialize;
use sufler_bars::{Clock, Comparison, DAY_MINUTES, Direction, Figure, Grouping, Hours, Side, Stat, Unit};
use sufler_reader::{
    Span,
    values::{Dates, Moment, Quantity, Timeline, Window},
};

use crate::{
    edit::Context,
    item::Item,
    query::{MAIN_SESSION, Period, WHOLE_DAY, Weekday, named},
    semantics::{Term, term},
    understanding::{Obstacle, Reason},
};

#[derive(Debug, Clone)]
pub(crate) struct Operation<'a> {
    pub(crate) verb: Verb,
    pub(crate) part: Part,
    /// Whether a condition is what a share counts.
    pub(crate) is_counted: bool,
    /// Whether a condition is about the day before.
    pub(crate) is_previous: bool,
    /// The family that the change which it names is said to be of.
    pub(crate) basis: Option<&'static str>,
    pub(crate) words: &'a str,
    /// The places of its first and last token.
    pub(crate) place: [usize; 2],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Verb {
    Set,
    Add,
    Remove,
    Exclude,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Part {
    Item(Item),
    /// The data's last days.
    LastDays(usize),
    /// The session's first minutes, which are either hours or an opening range.
    FirstMinutes(u16, Hours),
    Clear(Clearing),
    Report(Report),
    Show(&'static Term),
    Stat(Stat),
    Quartile,
    Size,
    Unit(Unit),
    /// The family of figures that a change is to be taken from.
    Basis(&'static str),
    Group(Grouping),
    EachSession,
    Rank(&'static Term),
    /// A ranking that asks for its winner alone.
    Winner(&'static Term),
    Sort(Option<Direction>),
    Test(&'static Term),
    Side(Side),
    Op(Comparison),
    /// A threshold moves by a number times this.
    Shift(f64),
    Number(Slot, Quantity),
    Timezone(&'static str),
    /// Only the start of a stretch is edited, or only its end.
    Start,
    End,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[rustfmt::skip]
pub(crate) enum Clearing {
    Period, Session, Hours, Weekday, Month, Event, Conditions, Top, Sort, Group, Days, Filters,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[rustfmt::skip]
pub(crate) enum Report {
    Stats, Days, Count, Share, Time, Compare, Streak, Atr, Drawdown, Correlation, Distribution, Next,
}

/// What a number is for.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[rustfmt::skip]
pub(crate) enum Slot {
    Value, Level, Top, Length, Nth, Run, Number,
}

impl Operation<'_> {
    pub(crate) fn obstacle(&self, reason: Reason) -> Obstacle {
        Obstacle::new(reason, self.words)
    }

    /// Counts the tokens from it to another.
    pub(crate) fn distance(&self, other: &Self) -> usize {
        other.place[0].saturating_sub(self.place[1]) + self.place[0].saturating_sub(other.place[1])
    }

    /// Gives the figure that it shows or tests.
    pub(crate) fn figure(&self) -> Option<Figure> {
        let (Part::Show(term) | Part::Test(term)) = self.part else {
            return None;
        };
        self.basis
            .and_then(|family| term.figure?.in_family(family))
            .or(term.figure)
    }

    pub(crate) fn takes_away(&self) -> bool {
        matches!(self.verb, Verb::Remove | Verb::Exclude)
    }
}

/// Gives the operations of the spans that can be read, and what is wrong with the first that can't.
pub(crate) fn operations<'a>(
    spans: &[Span<'a>],
    whole: &Span<'a>,
    context: &Context<'_>,
) -> (Vec<Operation<'a>>, Option<Obstacle>) {
    let mut operations: Vec<Operation<'a>> = Vec::new();
    let mut obstacles = Vec::new();
    let mut spans = joined(spans, context);
    // Hours may be counted from the open of a session that is named after them.
    spans.sort_by_key(|span| ["hours", "that"].contains(&span.role));
    let has_own = |roles: [&str; 2]| {
        spans
            .iter()
            .any(|span| roles.contains(&span.role) && span.mark.is_plain())
    };
    for span in &spans {
        let marks = [('+', Verb::Add), ('-', Verb::Remove), ('!', Verb::Exclude)];
        let verb = marks
            .into_iter()
            .find(|(sign, _)| span.mark.has(*sign))
            .map_or(Verb::Set, |(_, verb)| verb);
        let parts = match span.role {
            "beyond" if verb == Verb::Remove && context.was_refused => continue,
            // What is pointed at may be named in the same message.
            "that"
                if has_own([span.term, if span.term == "hour" { "hours" } else { "period" }])
                    && !["session", "event", "weekday"].contains(&span.term) =>
            {
                continue;
            }
            "that" if has_own([span.term, span.term]) => continue,
            "hours" => hours(span, &operations, context),
            _ => parts(span, context),
        };
        let Some(parts) = parts.filter(|parts| !parts.is_empty()) else {
            let reason = match span.role {
                "beyond" | "zone" => Reason::Inexpressible,
                "symbol" => Reason::UnknownSymbol,
                "period" | "hours" => Reason::UnclearTime,
                _ => Reason::Unclear,
            };
            obstacles.push(Obstacle::new(reason, span.text()));
            continue;
        };
        operations.extend(parts.into_iter().map(|part| Operation {
            verb,
            part,
            is_counted: span.mark.has('?'),
            is_previous: span.mark.has('<'),
            basis: None,
            words: span.text(),
            place: [span.place.start, span.place.end - 1],
        }));
    }
    operations.sort_by_key(|operation| operation.place);
    add_defined(&mut operations, whole, context);
    attach_bases(&mut operations);
    (operations, obstacles.into_iter().min_by_key(|obstacle| obstacle.reason))
}

/// A pronoun after a definition stands for the session or the event that was defined.
fn add_defined<'a>(operations: &mut Vec<Operation<'a>>, whole: &Span<'a>, context: &Context<'_>) {
    let Some(first) = operations
        .first()
        .cloned()
        .filter(|_| !whole.names("pronoun").is_empty())
    else {
        return;
    };
    let compares = operations
        .iter()
        .any(|operation| operation.part == Part::Report(Report::Compare));
    let Some(defined) = context.defined.first() else { return };
    let said = operations
        .iter()
        .filter(|operation| matches!(&operation.part, Part::Item(item) if item.dimension() == defined.dimension()));
    if said.count() <= usize::from(compares) {
        let items = context.defined.iter().map(|item| Operation {
            verb: Verb::Set,
            part: Part::Item(item.clone()),
            is_previous: false,
            ..first
        });
        operations.splice(0..0, items);
    }
}

/// "Close to close" belongs to the change that is named nearest to it. With none it stays, for those of the query.
fn attach_bases(operations: &mut Vec<Operation<'_>>) {
    for place in (0..operations.len()).rev() {
        let word = operations[place].clone();
        let Part::Basis(family) = word.part else { continue };
        let changes = operations.iter_mut().filter(|other| matches!(other.part, Part::Show(term) | Part::Test(term) if term.figure.is_some_and(|figure| figure.family == "change")));
        if let Some(change) = changes.min_by_key(|change| change.distance(&word)) {
            change.basis = Some(family).filter(|_| !word.takes_away()).or(change.basis);
            operations.remove(place);
        }
    }
}

/// Neighbouring spans of dates or hours are read as one if they can be, so that they share a year or a half of the day.
fn joined<'a>(spans: &[Span<'a>], context: &Context<'_>) -> Vec<Span<'a>> {
    let mut joined: Vec<Span<'a>> = Vec::new();
    for span in spans {
        if let Some(last) = joined.last_mut()
            && (last.role, last.mark) == (span.role, span.mark)
            && last.adjoins(span)
        {
            let both = last.through(span);
            let is_readable = match span.role {
                "period" => both.dates(&timeline(context)).is_some(),
                "hours" => both.hours().is_some(),
                "weekday" => both.weekdays().is_some(),
                _ => false,
            };
            if is_readable {
                *last = both;
                continue;
            }
        }
        joined.push(span.clone());
    }
    joined
}

fn parts(span: &Span<'_>, context: &Context<'_>) -> Option<Vec<Part>> {
    let id = span.term;
    let items = |items: Vec<Item>| Some(items.into_iter().map(Part::Item).collect());
    let part = match (span.role, id) {
        ("period", _) => return dates(span, context),
        ("symbol", _) => {
            return items(
                span.names("symbol")
                    .into_iter()
                    .map(|id| Item::Symbol(id.to_owned()))
                    .collect(),
            );
        }
        ("weekday", _) => {
            return items(
                span.weekdays()?
                    .iter()
                    .map(|day| Item::Weekday(Weekday::ALL[*day as usize - 1]))
                    .collect(),
            );
        }
        ("session", _) => {
            // An owner's own session can only be known by its name.
            let own = span
                .names("session")
                .into_iter()
                .find(|id| term("session", id).is_none());
            Part::Item(Item::Session(own.unwrap_or(id).to_owned()))
        }
        ("event", _) => Part::Item(Item::Event(Figure::named(id)?)),
        ("that", _) => Part::Item(context.mentioned(id)?),
        ("zone", _) => Part::Timezone(term("zone", id)?.timezone.as_deref()?),
        ("edge", "start") => Part::Start,
        ("edge", _) => Part::End,
        ("clear", _) => Part::Clear(named(id)?),
        ("report", _) => Part::Report(named(id)?),
        ("show", _) => Part::Show(term("show", id)?),
        ("stat", "size") => Part::Size,
        ("stat", _) if span.names("stat").contains(&"quartile") => Part::Quartile,
        ("stat", _) => Part::Stat(named(id)?),
        ("unit", _) => Part::Unit(named(id)?),
        ("basis", "close") => Part::Basis("return"),
        ("basis", _) => Part::Basis("change"),
        ("by", "session") => Part::EachSession,
        ("by", "season") => Part::Group(Grouping::MonthOfYear),
        ("by", _) => Part::Group(named(id)?),
        ("rank", _) => Part::Rank(term("rank", id)?),
        ("first", _) => Part::Winner(term("rank", id)?),
        ("sort", _) => Part::Sort(named(id)),
        ("if", _) => Part::Test(term("if", id)?),
        ("side", _) => Part::Side(named(id)?),
        ("op", "gt") => Part::Op(Comparison::Above),
        ("op", "ge") => Part::Op(Comparison::AtLeast),
        ("op", "lt") => Part::Op(Comparison::Below),
        ("op", "le") => Part::Op(Comparison::AtMost),
        ("op", _) => Part::Shift(if id == "raise" { 1.0 } else { -1.0 }),
        (role, _) => {
            let slot = named(role)?;
            return Some(
                span.quantities()?
                    .into_iter()
                    .map(|quantity| Part::Number(slot, quantity))
                    .collect(),
            );
        }
    };
    Some(vec![part])
}

fn timeline(context: &Context<'_>) -> Timeline {
    let previous = context.previous.and_then(|query| query.period);
    Timeline {
        today: context.today,
        end_of_data: context.end_of_data,
        previous: previous.map(|period| sufler_reader::values::Stretch {
            start: period.start,
            end: period.end,
        }),
    }
}

fn dates(span: &Span<'_>, context: &Context<'_>) -> Option<Vec<Part>> {
    let follows_last_days = context.previous.is_some_and(|query| query.last_days.is_some());
    if let Some(count) = span
        .quantity()
        .filter(|count| follows_last_days && count.value < 1000.0 && !count.is_ordinal)
    {
        return Some(vec![Part::LastDays(count.value as usize)]);
    }
    let items: Vec<Item> = match span.dates(&timeline(context))? {
        Dates::LastDays(count) => return Some(vec![Part::LastDays(count)]),
        Dates::Months(months) => months.into_iter().map(|month| Item::Month(month as usize)).collect(),
        Dates::Stretches(stretches) => {
            let periods = stretches.into_iter().map(|stretch| Period {
                start: stretch.start,
                end: stretch.end,
            });
            periods.map(Item::Period).collect()
        }
    };
    Some(items.into_iter().map(Part::Item).collect())
}

fn hours(span: &Span<'_>, others: &[Operation<'_>], context: &Context<'_>) -> Option<Vec<Part>> {
    let instrument = context.instrument(others)?;
    let said = others.iter().find_map(|other| match &other.part {
        Part::Item(Item::Session(name)) if !other.takes_away() => Some(name.as_str()),
        _ => None,
    });
    let session = said.or(context.previous.and_then(|query| query.filters.session.as_deref()));
    let hours_of = |name: &str| instrument.sessions.get(name).copied().unwrap_or(instrument.day);
    let old = context.previous.and_then(|query| query.filters.time);
    let edge = others
        .iter()
        .find(|other| matches!(other.part, Part::Start | Part::End))
        .map(|edge| &edge.part);
    if let (Some(old), Some(edge), Some(moved)) = (old, edge, span.clock().map(Clock)) {
        let hours = if *edge == Part::Start {
            Hours { start: moved, ..old }
        } else {
            Hours { end: moved, ..old }
        };
        return Some(vec![Part::Item(Item::Hours(hours))]);
    }
    let mut parts = Vec::new();
    for Window { start, end } in span.hours()? {
        // "Before noon" reaches back to the start of the day, and "the first hour" is that of the main session.
        let is_open_ended = matches!((start, end), (Moment::Clock(_), Moment::BeforeClose(0)));
        let session = hours_of(session.unwrap_or(if is_open_ended { WHOLE_DAY } else { MAIN_SESSION }));
        let clock = |moment: Moment| match moment {
            Moment::Clock(minutes) => Clock(minutes),
            Moment::AfterOpen(minutes) => session.clock(minutes),
            Moment::BeforeClose(minutes) => Clock((session.end.0 + DAY_MINUTES - minutes) % DAY_MINUTES),
        };
        let mut hours = Hours {
            start: clock(start),
            end: clock(end),
        };
        if start == Moment::AfterOpen(0) && session.offset(hours.end) > session.length() {
            hours.start = instrument.day.start;
        }
        // «А до 12?» after a window moves its end alone.
        if let (Some(old), Moment::AfterOpen(0), Moment::Clock(_)) = (old, start, end)
            && old.start < hours.end
        {
            hours.start = old.start;
        }
        parts.push(match end {
            Moment::AfterOpen(minutes @ 1..) => Part::FirstMinutes(minutes, hours),
            _ => Part::Item(Item::Hours(hours)),
        });
    }
    Some(parts)
}
