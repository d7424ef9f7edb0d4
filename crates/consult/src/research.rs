//! From a message to findings: split it, expand it, search for each part, and judge what comes back.

use std::sync::Arc;

use serde_json::json;
use sufler_domain::{ExampleQuestion, Hit, Host, Lookup, Passage, Phase, Query, TopicId};
use sufler_tables::Role;

use crate::{
    Consult,
    evidence::{AnswerFinder, Context},
    excerpt::{self, Excerpt},
    expand::{Expand, Expansion},
    finding::{Finding, Verdict},
    message::Message,
    question::Question,
    rows, taught,
    triggers::Cue,
};

const CANDIDATE_PASSAGES: usize = 24;
/// Rows have been looked up in their tables already, so only this many passages of them are read as text.
const PASSAGES_OF_ROWS: usize = 6;
/// From this confidence, and with every word accounted for, no model is asked to expand.
const CERTAIN: f32 = 0.9;
/// An answer to several questions stops growing here.
const ANSWER_CHARS: usize = 1000;

#[derive(Debug, Default)]
pub(crate) struct Research {
    pub(crate) excerpts: Vec<Excerpt>,
    /// If nothing was answered: the sources among which the user must choose.
    pub(crate) choices: Vec<Excerpt>,
    /// The parts of the question that have no answer.
    pub(crate) unanswered: Vec<String>,
    pub(crate) reading: Vec<Arc<Passage>>,
    pub(crate) remainder: String,
    pub(crate) aspects: Vec<Cue>,
    pub(crate) confidence: f32,
}

impl Research {
    pub(crate) fn is_certain(&self) -> bool {
        self.confidence >= CERTAIN
    }
}

pub(crate) async fn research(
    consult: &Consult,
    host: &dyn Host,
    message: &Message,
    context: &Context,
    may_ask_a_model: bool,
) -> Research {
    let library = host.library();
    let (whole, parts) = (
        Question::whole(message, consult, library),
        Question::parts(message, consult, library),
    );
    let subject = context
        .topic
        .as_ref()
        .filter(|_| whole.elliptical)
        .and_then(|id| library.topic(id));
    let expand = Expand {
        message,
        whole: &whole,
        parts: &parts,
        subject: subject.map(|topic| topic.title.as_str()),
        earlier: &[],
        selected: titles(&context.scope, host),
    };
    let by_code = expand.by_code();
    let first = search_parts(consult, host, message, &parts, context, &by_code).await;
    if let Some(ExampleQuestion { passage, .. }) =
        taught::example(host, message, &context.scope, !first.is_certain()).await
        && first
            .excerpts
            .first()
            .is_none_or(|found| !found.passage.citation.reads_as(&passage.citation))
    {
        return Research {
            excerpts: vec![Excerpt::whole(&passage)],
            reading: vec![passage],
            confidence: 1.0,
            ..Research::default()
        };
    }
    let accounted_for = whole
        .terms
        .iter()
        .all(|term| term.light || !term.term.spellings.is_empty());
    if (first.is_certain() && accounted_for) || expand.needless().is_some() || !may_ask_a_model {
        return first;
    }
    let proposed = host.ask(expand).await;
    if proposed == by_code {
        return first;
    }
    // A model's phrases bring it more to read. Code's own answer rests on the user's words, and stays.
    let second = search_parts(consult, host, message, &parts, context, &proposed).await;
    let by_phrase = Question::whole(
        &Message::read(&proposed.refinements[0], &consult.triggers),
        consult,
        library,
    );
    let reworded = find(consult, host, &by_phrase, context, &proposed).await;
    let mut reading = interleave([first.reading, reworded.reading, second.reading]);
    reading.sort_by_key(|passage| !first.excerpts.iter().any(|excerpt| excerpt.passage == *passage));
    Research { reading, ..first }
}

async fn search_parts(
    consult: &Consult,
    host: &dyn Host,
    message: &Message,
    parts: &[Question],
    context: &Context,
    expansion: &Expansion,
) -> Research {
    host.note(Phase::Pre, "expansion", json!(expansion));
    let (mut research, mut context, mut readings) = (
        Research {
            confidence: 1.0,
            ..Research::default()
        },
        context.clone(),
        Vec::new(),
    );
    let alone = Expansion::default();
    for part in parts {
        // «Сколько стоит?» after a question with no answer has nothing to be about.
        if research.excerpts.is_empty() && !research.unanswered.is_empty() && part.terms.iter().all(|term| term.light) {
            continue;
        }
        let finding = find(
            consult,
            host,
            part,
            &context,
            if parts.len() == 1 { expansion } else { &alone },
        )
        .await;
        research.confidence = research.confidence.min(finding.confidence);
        readings.push(finding.reading);
        let excerpts = match finding.verdict {
            Verdict::Nothing => {
                research.unanswered.push(part.text.trim_start_matches("и ").to_owned());
                continue;
            }
            Verdict::Ambiguous(choices) if parts.len() == 1 && !message.has(Cue::Compare) => {
                research.choices = choices;
                Vec::new()
            }
            Verdict::Answer(excerpts) | Verdict::Ambiguous(excerpts) => excerpts,
        };
        // The next part goes on from this one.
        if let Some(first) = excerpts.first() {
            context = Context {
                topic: Some(first.passage.topic.clone()),
                passage: Some(first.passage.ordinal),
                scope: context.scope,
                ..Context::default()
            };
        }
        for (order, excerpt) in excerpts.into_iter().enumerate() {
            let length: usize = research
                .excerpts
                .iter()
                .chain([&excerpt])
                .map(|excerpt| excerpt.text().chars().count())
                .sum();
            if order == 0 || length <= ANSWER_CHARS {
                excerpt::merge(&mut research.excerpts, excerpt);
            }
        }
        research.remainder = finding.remainder;
        research.aspects.clone_from(if part.fragment {
            &context.previous.aspects
        } else {
            &part.aspects
        });
    }
    let quoted = research
        .excerpts
        .iter()
        .map(|excerpt| excerpt.passage.clone())
        .collect();
    research.reading = interleave([quoted].into_iter().chain(readings));
    research
}

async fn find(
    consult: &Consult,
    host: &dyn Host,
    question: &Question,
    context: &Context,
    expansion: &Expansion,
) -> Finding {
    let carried = Some(&context.previous).filter(|_| question.fragment);
    let terms = question
        .terms
        .iter()
        .chain(carried.into_iter().flat_map(|previous| &previous.terms));
    let query = Query {
        text: carried.map_or_else(
            || question.text.clone(),
            |previous| format!("{} {}", previous.text, question.text),
        ),
        terms: terms.map(|asked| asked.term.clone()).collect(),
        phrases: expansion.phrases(),
        scope: context.scope.clone(),
        favoured: context.topic.iter().chain(&context.scope).take(4).cloned().collect(),
        limit: CANDIDATE_PASSAGES,
    };
    let mut hits = host.search(&query).await;
    let mut row_passages = 0;
    hits.retain(|hit| {
        let is_priced_row = |sentence: usize| {
            rows::row_at(host.library(), &hit.passage, sentence).is_some_and(|(dataset, _)| dataset.has(Role::Price))
        };
        let is_all_rows = (0..hit.passage.sentences.len()).all(is_priced_row);
        row_passages += usize::from(is_all_rows);
        !is_all_rows || row_passages <= PASSAGES_OF_ROWS
    });
    let mut finding = AnswerFinder {
        consult,
        library: host.library(),
        question,
        context,
    }
    .judge(&hits);
    host.note(Phase::Pre, "search", finding.report.take());
    finding
}

/// The search route: the expansion and the ranked passages, with no verdict.
pub(crate) async fn look_up(consult: &Consult, lookup: &Lookup, host: &dyn Host) -> (Expansion, Vec<Hit>) {
    let (library, message) = (host.library(), Message::read(&lookup.query, &consult.triggers));
    let (whole, parts) = (
        Question::whole(&message, consult, library),
        Question::parts(&message, consult, library),
    );
    let earlier = lookup
        .history
        .iter()
        .rev()
        .map(|text| Question::whole(&Message::read(text, &consult.triggers), consult, library));
    let subjects = earlier.map(|question| {
        question
            .terms
            .into_iter()
            .filter(|term| !term.light || term.word.is_number())
            .collect::<Vec<_>>()
    });
    let carried = subjects
        .take(if whole.elliptical { 6 } else { 0 })
        .find(|terms| !terms.is_empty())
        .unwrap_or_default();
    let subject = carried
        .iter()
        .map(|term| term.word.form.as_str())
        .collect::<Vec<_>>()
        .join(" ");

    let expand = Expand {
        message: &message,
        whole: &whole,
        parts: &parts,
        subject: Some(subject.as_str()).filter(|subject| !subject.is_empty()),
        earlier: &lookup.history,
        selected: titles(&lookup.selected, host),
    };
    let expansion = match expand.needless() {
        _ if !lookup.expand => Expansion::default(),
        Some(needless) => needless,
        None => host.ask(expand).await,
    };
    let terms = whole.terms.iter().chain(&carried);
    let query = Query {
        text: format!("{} {subject}", lookup.query).trim().to_owned(),
        terms: terms
            .map(|asked| {
                if lookup.expand {
                    asked.term.clone()
                } else {
                    asked.bare()
                }
            })
            .collect(),
        phrases: expansion.phrases(),
        scope: lookup.selected.clone(),
        favoured: Vec::new(),
        limit: lookup.limit,
    };
    (expansion, host.search(&query).await)
}

fn titles<'a>(selected: &[TopicId], host: &'a dyn Host) -> Vec<&'a str> {
    selected
        .iter()
        .filter_map(|id| host.library().topic(id))
        .map(|topic| topic.title.as_str())
        .collect()
}

/// The firsts of every list, then the seconds, with no repeats.
fn interleave(lists: impl IntoIterator<Item = Vec<Arc<Passage>>>) -> Vec<Arc<Passage>> {
    const MOST: usize = 8;
    let mut ranked: Vec<_> = lists
        .into_iter()
        .flat_map(|list| list.into_iter().enumerate())
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    let mut merged = Vec::new();
    for (_, passage) in ranked {
        if merged.len() < MOST && !merged.contains(&passage) {
            merged.push(passage);
        }
    }
    merged
}
