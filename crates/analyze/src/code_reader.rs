//! Code's reader. It composes every likely labelling of a message, and is sure of a meaning only if most of them agree.

use std::sync::LazyLock;

use sufler_bars::Clock;
use sufler_reader::{MAX_MESSAGE_CHARS, Model, Reading, Span, Vocabulary};

use crate::{
    edit::{Context, Stance, apply},
    glossary,
    query::ParsedQuery,
    spans::operations,
    understanding::{Obstacle, Reason, Understanding},
};

/// A query runs only if it has this share of its own and its nearest rival's weight. Many unlikely rivals say less
/// against it than one likely rival does. Set on batches of dialogues, like the rest.
const MIN_CONFIDENCE: f32 = 0.74;
/// A refusal with less than this becomes a question, if some reading is a query.
const MIN_CONFIDENCE_TO_REFUSE: f32 = 0.75;
/// A query with less than this is offered only if it is the likeliest.
const MIN_OFFERED: f32 = 0.1;
const MAX_OFFERS: usize = 3;
/// People seldom write what makes no sense or changes nothing, so such a reading keeps this share of its weight.
const SENSELESS: f32 = 0.25;
/// A query that leaves out a number, an unreadable word or an order to remove keeps this share of its weight, and as
/// much goes to asking.
const WITH_STRAY: f32 = 0.2;

static MODEL: LazyLock<Model> =
    LazyLock::new(|| Model::from_bytes(include_bytes!("../data/reader.bin")).expect("the built-in weights are whole"));

pub(crate) struct Verdict {
    pub(crate) understanding: Understanding,
    /// The likeliest meaning's share of its own and its nearest rival's weight.
    pub(crate) confidence: f32,
    pub(crate) outline: Outline,
}

/// What the likeliest reading is like, whatever it means.
#[derive(Default)]
pub(crate) struct Outline {
    /// Its act and its spans, for the debug report.
    pub(crate) labels: String,
    /// Whether it asks for a query at all.
    pub(crate) is_request: bool,
    /// Whether it asks something new, as against editing the last query.
    pub(crate) is_new: bool,
    pub(crate) names_subject: bool,
    pub(crate) names_symbol: bool,
    /// Whether it has words that only a trader's message would.
    pub(crate) names_market: bool,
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
    if text.chars().count() > MAX_MESSAGE_CHARS {
        return Verdict {
            understanding: Understanding::blocked(Reason::TooLong, ""),
            confidence: 0.0,
            outline: Outline::default(),
        };
    }
    let message = MODEL.read(text, vocabulary);
    let whole = message.whole();
    let mut readings = message.readings();
    // A message that is just one term, as both the network and the lexicon name it, leaves nothing to doubt.
    if let Some([span]) = readings.first().map(|best| &best.spans[..])
        && span.place == whole.place
        && span.names(span.role) == [span.term]
    {
        readings.truncate(1);
    }
    let context = &Context {
        pronouns: &whole.names("pronoun"),
        ..*context
    };
    // Wording that may be a new question or a follow-up is fairly taken as either, so that alone is never asked about.
    let stance = readings
        .iter()
        .find_map(|reading| stance(reading.act))
        .unwrap_or(Stance::Question);
    let mut meanings = Meanings::default();
    let mut outline = None;
    for reading in &readings {
        let (meaning, is_new) = understand(reading, &whole, stance, context);
        outline.get_or_insert_with(|| Outline::of(reading, &whole, is_new));
        let mut weight = reading.probability
            * if is_senseless(&meaning, context) {
                SENSELESS
            } else {
                1.0
            };
        let stray = reading
            .stray()
            .or(ignores_a_removal(reading, &whole).then(|| whole.clone()));
        if let (Understanding::Query(_), Some(stray)) = (&meaning, stray) {
            weight *= WITH_STRAY;
            meanings.add(Understanding::blocked(Reason::Unclear, stray.text()), weight);
        }
        meanings.add(meaning, weight);
    }
    let (understanding, confidence) = meanings.decide();
    Verdict {
        understanding,
        confidence,
        outline: outline.unwrap_or_default(),
    }
}

impl Outline {
    fn of(reading: &Reading<'_>, whole: &Span<'_>, is_new: bool) -> Self {
        let has = |roles: &[&str]| reading.spans.iter().any(|span| roles.contains(&span.role));
        let is_request = stance(reading.act).is_some();
        let names_subject = has(&["show", "report", "if", "first", "rank"]);
        let names_symbol = !whole.names("symbol").is_empty();
        Self {
            labels: reading.to_string(),
            is_request,
            is_new,
            names_subject,
            names_symbol,
            names_market: names_symbol || is_request && names_subject && has(&["session", "by", "if", "event", "top"]),
        }
    }
}

/// The distinct meanings of a message, each with the weight of the readings that give it.
#[derive(Default)]
struct Meanings(Vec<(Understanding, f32)>);

impl Meanings {
    /// Refusals for one reason are the same, whichever words they quote.
    fn add(&mut self, meaning: Understanding, weight: f32) {
        let same = self.0.iter_mut().find(|(known, _)| match (known, &meaning) {
            (Understanding::Blocked(a, _), Understanding::Blocked(b, _)) => a.reason == b.reason,
            (Understanding::Query(a), Understanding::Query(b)) => a.has_same_rows(b),
            (a, b) => a == b,
        });
        match same {
            Some((_, total)) => *total += weight,
            None => self.0.push((meaning, weight)),
        }
    }

    /// Gives the likeliest meaning and the confidence in it. If that is low, it gives the queries to offer.
    fn decide(mut self) -> (Understanding, f32) {
        let total: f32 = self.0.iter().map(|(_, weight)| weight).sum();
        self.0.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut offers: Vec<ParsedQuery> = Vec::new();
        for (meaning, weight) in &self.0 {
            if let Understanding::Query(query) = meaning
                && (weight / total >= MIN_OFFERED || offers.is_empty())
            {
                offers.push(*query.clone());
            }
        }
        offers.truncate(MAX_OFFERS);
        let rival_weight = self.0.get(1).map_or(0.0, |(_, weight)| *weight);
        let Some((best, weight)) = self.0.into_iter().next() else {
            return (Understanding::blocked(Reason::Unclear, ""), 0.0);
        };
        let confidence = weight / (weight + rival_weight);
        let is_doubtful = match best {
            Understanding::Query(_) => confidence < MIN_CONFIDENCE,
            Understanding::Thanks | Understanding::Hello => confidence < MIN_CONFIDENCE && !offers.is_empty(),
            Understanding::Blocked(..) => confidence < MIN_CONFIDENCE_TO_REFUSE && !offers.is_empty(),
            _ => false,
        };
        (
            if is_doubtful {
                Understanding::Choice(offers)
            } else {
                best
            },
            confidence,
        )
    }
}

fn stance(act: &str) -> Option<Stance> {
    match act {
        "ask" => Some(Stance::Question),
        "edit" => Some(Stance::FollowUp),
        "restart" => Some(Stance::Restart),
        _ => None,
    }
}

/// Tells whether an edit says to remove something, and has nothing marked to go.
fn ignores_a_removal(reading: &Reading<'_>, whole: &Span<'_>) -> bool {
    let removes = |span: &Span<'_>| span.names("cue").contains(&"remove");
    let is_heeded = |span: &Span<'_>| span.role == "clear" || span.mark.has('-') || span.mark.has('!') || removes(span);
    reading.act == "edit" && removes(whole) && !reading.spans.iter().any(is_heeded)
}

fn is_senseless(meaning: &Understanding, context: &Context<'_>) -> bool {
    match meaning {
        Understanding::Blocked(obstacle, _) => {
            obstacle.reason.is_a_question() || obstacle.reason == Reason::UnknownTerm
        }
        Understanding::Query(query) => {
            !context.was_refused && context.previous.is_some_and(|old| old.has_same_rows(query))
        }
        _ => false,
    }
}

/// Gives a reading's meaning, and whether that is a new question.
fn understand<'a>(
    reading: &Reading<'a>,
    whole: &Span<'a>,
    stance: Stance,
    context: &Context<'_>,
) -> (Understanding, bool) {
    let meaning = match reading.act {
        "thanks" => Understanding::Thanks,
        "hello" => Understanding::Hello,
        "yes" => Understanding::Yes,
        "no" => Understanding::No,
        "define" => Understanding::defining(glossary::named_in(whole)),
        "why" => Understanding::Explain(whole.clock().map(Clock)),
        "forecast" => Understanding::blocked(Reason::Forecast, ""),
        "other" => Understanding::blocked(Reason::OffTopic, ""),
        "vague" => Understanding::blocked(Reason::Unclear, ""),
        _ => return compose(reading, stance, context),
    };
    (meaning, false)
}

fn compose(reading: &Reading<'_>, stance: Stance, context: &Context<'_>) -> (Understanding, bool) {
    let (said, obstacle) = operations(&reading.spans, context);
    let mut edited = apply(&said, stance, context);
    let is_ahead = |query: &ParsedQuery, day| query.period.and_then(|period| period.start) > Some(day);
    // A new question's dates and hours owe nothing to the last one's, unless they make no sense without them.
    if edited.as_ref().is_ok_and(|edited| edited.is_new) && context.previous.is_some() {
        let (alone, own_obstacle) = operations(
            &reading.spans,
            &Context {
                previous: None,
                ..*context
            },
        );
        let alone = apply(&alone, stance, context);
        let has_no_bars = alone
            .as_ref()
            .is_ok_and(|own| is_ahead(&own.query, context.end_of_data));
        if own_obstacle == obstacle && !has_no_bars {
            edited = alone;
        }
    }
    let edited = match edited {
        Ok(edited) => edited,
        Err(own) => {
            return (
                Understanding::Blocked(obstacle.unwrap_or(own), None),
                stance != Stance::FollowUp,
            );
        }
    };
    let points_at_nothing = edited.is_new && context.pronouns.contains(&"days") && !edited.query.chooses_days();
    let query = Box::new(edited.query);
    let meaning = if let Some(obstacle) = obstacle {
        Understanding::Blocked(obstacle, (edited.has_subject && !said.is_empty()).then_some(query))
    } else if said.is_empty() && !context.was_refused {
        Understanding::blocked(Reason::Unclear, "")
    } else if is_ahead(&query, context.today.max(context.end_of_data)) {
        Understanding::blocked(Reason::Forecast, "")
    } else if edited.has_subject && points_at_nothing {
        Understanding::Choice(vec![*query])
    } else if edited.has_subject {
        Understanding::Query(query)
    } else {
        Understanding::Blocked(Obstacle::new(Reason::NoSubject, ""), Some(query))
    };
    (meaning, edited.is_new)
}
