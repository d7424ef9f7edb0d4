//! Turning the labelled spans of a reading into typed operations.

mod time;

use sufler_bars::{Comparison, Figure, Grouping};
use sufler_reader::Span;

use crate::{
    edit::Context,
    item::Item,
    operation::{Operation, Part, Report, Verb},
    query::{Weekday, named},
    semantics::term,
    understanding::{Obstacle, Reason},
};

const VERBS: [(char, Verb); 3] = [('+', Verb::Add), ('-', Verb::Remove), ('!', Verb::Exclude)];

/// Gives the operations of the spans that can be read, and what is wrong with the others.
pub(crate) fn operations<'a>(spans: &[Span<'a>], context: &Context<'_>) -> (Vec<Operation<'a>>, Option<Obstacle>) {
    let mut spans = time::joined(spans, context);
    // Hours may be counted from the open of a session that is named after them.
    spans.sort_by_key(|span| span.role == "hours");
    let mut operations = Vec::new();
    let mut obstacles = Vec::new();
    for span in spans.iter().filter(|span| !is_redundant(span, &spans, context)) {
        let parts = parts(span, &operations, context).unwrap_or_default();
        if parts.is_empty() {
            obstacles.push(obstacle(span));
        }
        let verb = VERBS.into_iter().find(|(sign, _)| span.mark.has(*sign));
        for part in parts {
            operations.push(Operation {
                verb: verb.map_or(Verb::Set, |(_, verb)| verb),
                part,
                is_counted: span.mark.has('?'),
                is_previous: span.mark.has('<'),
                basis: None,
                words: span.text(),
                place: [span.place.start, span.place.end - 1],
            });
        }
    }
    operations.sort_by_key(|operation| operation.place);
    if !context.pronouns.is_empty() {
        add_defined(&mut operations, context.defined);
    }
    attach_bases(&mut operations);
    (operations, obstacles.into_iter().min_by_key(|obstacle| obstacle.reason))
}

/// Tells whether a span only points at something that the message names itself, or takes back what was refused.
fn is_redundant(span: &Span<'_>, all: &[Span<'_>], context: &Context<'_>) -> bool {
    let count = |role: &str| {
        all.iter()
            .filter(|other| other.role == role && other.mark.is_plain() && !(role == "period" && other.is_pointer()))
            .count()
    };
    let compares = all.iter().any(|other| other.term == "compare");
    match (span.role, span.term) {
        ("beyond", _) => context.was_refused && span.mark.has('-'),
        ("that", "session" | "event" | "weekday") => count(span.term) > 0 && !compares,
        ("that", "hour") => count("hours") > 0 && !compares,
        ("that", _) => count("period") > 0 && !compares,
        ("period", _) => span.is_pointer() && count("period") > 0 && !compares,
        ("by", "session") => count("session") == 1,
        _ => false,
    }
}

fn obstacle(span: &Span<'_>) -> Obstacle {
    let reason = match span.role {
        "beyond" | "zone" => Reason::Inexpressible,
        "symbol" => Reason::UnknownSymbol,
        "period" | "hours" => Reason::UnclearTime,
        _ => Reason::Unclear,
    };
    Obstacle::new(reason, span.text())
}

/// `others` are the operations that have been read so far.
fn parts(span: &Span<'_>, others: &[Operation<'_>], context: &Context<'_>) -> Option<Vec<Part>> {
    let symbol = |id: &str| Part::Item(Item::Symbol(id.to_owned()));
    let weekday = |number: i8| Part::Item(Item::Weekday(Weekday::ALL[number as usize - 1]));
    match span.role {
        "period" => time::dates(span, context),
        "hours" => time::hours(span, others, context),
        "symbol" => Some(span.names("symbol").into_iter().map(symbol).collect()),
        "weekday" => Some(span.weekdays()?.into_iter().map(weekday).collect()),
        role if let Some(slot) = named(role) => Some(
            span.quantities()?
                .into_iter()
                .map(|quantity| Part::Number(slot, quantity))
                .collect(),
        ),
        _ => Some(vec![part(span, context)?]),
    }
}

/// Reads a span whose label says what it means.
fn part(span: &Span<'_>, context: &Context<'_>) -> Option<Part> {
    let id = span.term;
    Some(match (span.role, id) {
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
        ("op", "raise") => Part::Shift(1.0),
        ("op", _) => Part::Shift(-1.0),
        _ => return None,
    })
}

/// A pronoun after a definition stands for the session or the event that was defined, unless the message names its own.
fn add_defined(operations: &mut Vec<Operation<'_>>, defined: &[Item]) -> Option<()> {
    let first = operations.first()?.clone();
    let dimension = defined.first()?.dimension();
    let compares = operations
        .iter()
        .any(|operation| operation.part == Part::Report(Report::Compare));
    let said = operations
        .iter()
        .filter(|operation| operation.part.dimension() == Some(dimension));
    if said.count() > usize::from(compares) {
        return None;
    }
    for item in defined.iter().rev() {
        let operation = Operation {
            verb: Verb::Set,
            part: Part::Item(item.clone()),
            is_previous: false,
            ..first
        };
        operations.insert(0, operation);
    }
    Some(())
}

/// "Close to close" belongs to the change that is named nearest to it. With none it stays, for those of the query.
fn attach_bases(operations: &mut Vec<Operation<'_>>) {
    for place in (0..operations.len()).rev() {
        let word = operations[place].clone();
        let Part::Basis(family) = word.part else { continue };
        let changes = operations
            .iter_mut()
            .filter(|other| other.shown().or(other.tested()).is_some_and(Figure::is_change));
        if let Some(change) = changes.min_by_key(|change| change.distance(&word)) {
            if !word.takes_away() {
                change.basis = Some(family);
            }
            operations.remove(place);
        }
    }
}
