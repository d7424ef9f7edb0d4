//! Code's reader. It composes every likely labelling of a message, and is sure of a meaning only if most of them agree.

use std::sync::LazyLock;

use sufler_bars::Clock;
use sufler_reader::{MAX_MESSAGE_CHARS, Message, Model, Reading, Span, Vocabulary};

use crate::{
    edit::{Context, Stance, apply},
    glossary,
    operation::operations,
    query::ParsedQuery,
    understanding::{Obstacle, Reason, Understanding},
};

/// A query runs only if readings with this much of the probability give it.
const MIN_CONFIDENCE: f32 = 0.6;
/// The probability of a reading that makes no sense is multiplied by this.
const SENSELESS: f32 = 0.25;
/// A query with less than this isn't offered.
const MIN_OFFERED: f32 = 0.1;
const MAX_OFFERS: usize = 3;

static MODEL: LazyLock<Model> =
    LazyLock::new(|| Model::from_bytes(include_bytes!("../data/reader.bin")).expect("the built-in weights are whole"));

pub(crate) struct Verdict {
    pub(crate) understanding: Understanding,
    /// The share of the probability that the likeliest meaning has.
    pub(crate) confidence: f32,
    /// Whether the likeliest reading asks something new, as against editing the last query.
    pub(crate) is_new: bool,
    /// Whether it asks for a query at all.
    pub(crate) is_request: bool,
    pub(crate) names_subject: bool,
    pub(crate) names_symbol: bool,
    /// Whether it has words that only a trader's message would.
    pub(crate) names_market: bool,
    /// The likeliest reading, written as a training sentence's spans are.
    pub(crate) labels: String,
}

/// Loads the weights and the words of values, which the first message would otherwise wait for.
pub(crate) fn warm_up(vocabulary: &Vocabulary) {
    MODEL.read("1", vocabulary);
}

pub(crate) fn is_forecast(text: &str, vocabulary: &Vocabulary) -> bool {
    let message = MODEL.read(text, vocabulary);
    message
        .readings()
        .first()
        .is_some_and(|reading| reading.act == "forecast")
}

pub(crate) fn read(text: &str, vocabulary: &Vocabulary, context: &Context<'_>) -> Verdict {
    let mut verdict = Verdict {
        understanding: Understanding::blocked(Reason::TooLong, ""),
        confidence: 0.0,
        is_new: false,
        is_request: false,
        names_subject: false,
        names_symbol: false,
        names_market: false,
        labels: String::new(),
    };
    if text.chars().count() > MAX_MESSAGE_CHARS {
        return verdict;
    }
    let message = MODEL.read(text, vocabulary);
    let readings = message.readings();
    let stance = likeliest_stance(&readings);
    let mut meanings: Vec<(Understanding, f32)> = Vec::new();
    for reading in &readings {
        let (meaning, is_new) = understand(&message, reading, stance, context);
        if meanings.is_empty() {
            verdict.is_new = is_new;
            let has = |roles: &[&str]| reading.spans.iter().any(|span| roles.contains(&span.role));
            verdict.is_request = self::stance(reading.act).is_some();
            verdict.names_subject = has(&["show", "report", "if", "first", "rank"]);
            verdict.names_symbol = !message.whole().names("symbol").is_empty();
            verdict.names_market = verdict.names_symbol
                || verdict.is_request && verdict.names_subject && has(&["session", "by", "if", "event", "top"]);
            verdict.labels = reading.to_string();
        }
        let weight = reading.probability * plausibility(&meaning, context);
        match meanings.iter_mut().find(|(known, _)| is_same(known, &meaning)) {
            Some((_, probability)) => *probability += weight,
            None => meanings.push((meaning, weight)),
        }
    }
    let total: f32 = meanings.iter().map(|(_, weight)| weight).sum();
    for (_, weight) in &mut meanings {
        *weight /= total;
    }
    meanings.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut offers: Vec<ParsedQuery> = Vec::new();
    for (meaning, probability) in &meanings {
        if let Understanding::Query(query) = meaning
            && (*probability >= MIN_OFFERED || offers.is_empty())
            && offers.len() < MAX_OFFERS
        {
            offers.push(*query.clone());
        }
    }
    if let Some((best, confidence)) = meanings.into_iter().next() {
        verdict.confidence = confidence;
        let is_doubtful = matches!(best, Understanding::Query(_)) && confidence < MIN_CONFIDENCE;
        verdict.understanding = if is_doubtful {
            Understanding::Choice(offers)
        } else {
            best
        };
    }
    verdict
}

fn stance(act: &str) -> Option<Stance> {
    match act {
        "ask" => Some(Stance::Question),
        "edit" => Some(Stance::FollowUp),
        "restart" => Some(Stance::Restart),
        _ => None,
    }
}

/// Wording that may be a new question or a follow-up is fairly taken as either, so that alone is never asked about.
fn likeliest_stance(readings: &[Reading<'_>]) -> Stance {
    readings
        .iter()
        .find_map(|reading| stance(reading.act))
        .unwrap_or(Stance::Question)
}

/// People seldom write what makes no sense or changes nothing, so a reading that does is more often a wrong one.
fn plausibility(meaning: &Understanding, context: &Context<'_>) -> f32 {
    match meaning {
        Understanding::Blocked(obstacle, _) if obstacle.reason.is_a_question() => SENSELESS,
        Understanding::Blocked(obstacle, _) if obstacle.reason == Reason::UnknownTerm => SENSELESS,
        Understanding::Query(query)
            if !context.was_refused && context.previous.is_some_and(|previous| previous.has_same_rows(query)) =>
        {
            SENSELESS
        }
        _ => 1.0,
    }
}

/// Refusals for one reason are the same, whichever words they quote.
fn is_same(a: &Understanding, b: &Understanding) -> bool {
    match (a, b) {
        (Understanding::Blocked(a, _), Understanding::Blocked(b, _)) => a.reason == b.reason,
        (Understanding::Query(a), Understanding::Query(b)) => a.has_same_rows(b),
        _ => a == b,
    }
}

/// Gives a reading's meaning, and whether that is a new question.
fn understand<'a>(
    message: &'a Message<'a>,
    reading: &Reading<'a>,
    stance: Stance,
    context: &Context<'_>,
) -> (Understanding, bool) {
    let whole = message.whole();
    let meaning = match reading.act {
        "thanks" => Understanding::Thanks,
        "hello" => Understanding::Hello,
        "yes" => Understanding::Yes,
        "no" => Understanding::No,
        "define" => match glossary::named_in(&whole) {
            terms if terms.is_empty() => Understanding::blocked(Reason::UnknownTerm, ""),
            terms => Understanding::Define(terms),
        },
        "why" => Understanding::Explain(whole.clock().map(Clock)),
        "forecast" => Understanding::blocked(Reason::Forecast, ""),
        "other" => Understanding::blocked(Reason::OffTopic, ""),
        "vague" => Understanding::blocked(Reason::Unclear, ""),
        _ => return compose(reading, &whole, stance, context),
    };
    (meaning, false)
}

fn compose<'a>(
    reading: &Reading<'a>,
    whole: &Span<'a>,
    stance: Stance,
    context: &Context<'_>,
) -> (Understanding, bool) {
    let (mut operations, mut obstacle) = operations(&reading.spans, whole, context);
    let mut edited = apply(&operations, stance, context);
    // A new question's dates and hours owe nothing to the last one's.
    if edited.as_ref().is_ok_and(|edited| edited.is_new) && context.previous.is_some() {
        let alone = Context {
            previous: None,
            ..*context
        };
        let (own_operations, own_obstacle) = crate::operation::operations(&reading.spans, whole, &alone);
        if own_obstacle == obstacle {
            (operations, obstacle) = (own_operations, own_obstacle);
            edited = apply(&operations, stance, context);
        }
    }
    let is_new = edited
        .as_ref()
        .map_or(stance != Stance::FollowUp, |edited| edited.is_new);
    let meaning = match (edited, obstacle) {
        (Err(own), obstacle) => Understanding::Blocked(obstacle.unwrap_or(own), None),
        (Ok(edited), Some(obstacle)) => {
            let rest = Some(Box::new(edited.query)).filter(|_| edited.has_subject && !operations.is_empty());
            Understanding::Blocked(obstacle, rest)
        }
        (Ok(_), None) if operations.is_empty() && !context.was_refused => Understanding::blocked(Reason::Unclear, ""),
        (Ok(edited), None) if edited.has_subject => Understanding::Query(Box::new(edited.query)),
        (Ok(edited), None) => {
            Understanding::Blocked(Obstacle::new(Reason::NoSubject, ""), Some(Box::new(edited.query)))
        }
    };
    (meaning, is_new)
}
