//! Letting a model word the answer. Each sentence is shown once it has passed the guard, and not before.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};
use sufler_domain::{Call, CallOutcome, Host, Judge, Passage, Phase, Prompt, Purpose, Rejection};
use sufler_lang::{Language, sentences, words};

use crate::{
    Consult,
    excerpt::{self, Excerpt},
    guard::{Fault, Guard},
    phrases::{Phrase, Voice},
    state::State,
    triggers::Cue,
};

const PROMPT: Prompt = Prompt {
    task: "answer",
    purpose: Purpose::Reply,
    system: include_str!("../prompts/answer.liquid"),
    request: include_str!("../prompts/answer.request.liquid"),
};

const NO_ANSWER: &str = "NO_ANSWER";
/// A chat reply ends here, however long the model goes on.
const MOST_CHARS: usize = 1100;

pub(crate) fn variables(language: Language, current: &[String], covered: &[String], topic: Option<&str>) -> Value {
    json!({"language": format!("{language:?}"), "current_topics": current, "covered_topics": covered, "topic": topic})
}

/// `topic` is the subsection that the user has agreed to hear.
pub(crate) fn call(state: &State, topic: Option<&str>, passages: Vec<Arc<Passage>>) -> Call {
    Call {
        passages,
        ..Call::new(
            &PROMPT,
            variables(state.language, &state.current_topics, &state.covered_topics, topic),
        )
    }
}

pub(crate) enum Worded {
    /// Shown already. `cited` is not empty.
    Said { text: String, cited: Vec<Arc<Passage>> },
    /// The model read the passages, and found no answer in them.
    NoAnswer,
    /// Code must answer alone.
    Unworded,
}

#[derive(Clone, Copy)]
pub(crate) struct Speaker<'a> {
    pub(crate) consult: &'a Consult,
    pub(crate) host: &'a dyn Host,
    pub(crate) voice: Voice<'a>,
    pub(crate) question: &'a str,
}

impl Speaker<'_> {
    /// `own` is code's answer, which makes up for whatever the model's had to leave out.
    pub(crate) async fn word(self, call: Call, own: &[Excerpt]) -> Worded {
        let passages = call.passages.clone();
        let mut release = Release {
            speaker: self,
            offered: &passages,
            attempt: Attempt::default(),
        };
        let outcome = self.host.call(call, &mut release).await;
        let Attempt {
            mut shown,
            mut cited,
            faults,
            declined,
            kept,
            ..
        } = release.attempt;
        if !faults.is_empty() {
            self.host.note(
                Phase::Post,
                "guard",
                json!({"withheld": faults.iter().map(Fault::to_string).collect::<Vec<_>>()}),
            );
        }
        if shown.is_empty() {
            // Its refusal counts only if it saw everything that code would have quoted.
            let saw_all = kept > 0 && own.iter().all(|excerpt| passages[..kept].contains(&excerpt.passage));
            return if declined && saw_all && outcome == CallOutcome::Accepted {
                Worded::NoAnswer
            } else {
                Worded::Unworded
            };
        }
        let has_holes = outcome != CallOutcome::Accepted || faults.iter().any(|fault| *fault != Fault::Offer);
        if has_holes {
            let source = if own.is_empty() {
                vec![Excerpt::whole(&cited[0])]
            } else {
                own.to_vec()
            };
            shown = format!(
                "{shown}\n\n{}\n\n{}",
                self.voice.say(Phrase::Quoting),
                excerpt::render(&source, self.voice)
            );
            source
                .into_iter()
                .for_each(|excerpt| cite(&mut cited, &excerpt.passage));
        }
        Worded::Said { text: shown, cited }
    }
}

struct Release<'a> {
    speaker: Speaker<'a>,
    offered: &'a [Arc<Passage>],
    attempt: Attempt,
}

#[derive(Default)]
struct Attempt {
    /// How many passages the model saw.
    kept: usize,
    pending: String,
    lead_in: String,
    shown: String,
    cited: Vec<Arc<Passage>>,
    faults: Vec<Fault>,
    declined: bool,
}

impl Release<'_> {
    /// Takes the finished sentences out of `pending`. The last is finished only at the end of the reply.
    fn drain(&mut self, ended: bool) {
        loop {
            let pending = &self.attempt.pending;
            let found = sentences(pending);
            let Some(first) = found.first() else { return };
            // «…год. [1] Далее»: a marker after the full stop belongs to the sentence before it.
            let end = first.end + leading_markers(&pending[first.end..]);
            if !ended && (found.len() < 2 || !pending[end..].contains(char::is_alphabetic)) {
                return;
            }
            let sentence: String = self.attempt.pending.drain(..end).collect();
            self.consider(&sentence);
        }
    }

    fn consider(&mut self, raw: &str) {
        let attempt = &mut self.attempt;
        let words = words(raw);
        let refuses = attempt.shown.is_empty()
            && !self
                .speaker
                .consult
                .triggers
                .find(&words, |cue| cue == Cue::Refusal)
                .is_empty();
        attempt.declined |= refuses || raw.contains(NO_ANSWER);
        let doomed = attempt.shown.is_empty() && attempt.faults.iter().any(|fault| *fault != Fault::Offer);
        let (sentence, numbers) = without_markers(raw.trim());
        if attempt.declined
            || doomed
            || attempt.shown.chars().count() > MOST_CHARS
            || !sentence.contains(char::is_alphanumeric)
        {
            return;
        }
        let seen = &self.offered[..attempt.kept];
        let guard = Guard {
            consult: self.speaker.consult,
            question: self.speaker.question,
        };
        match guard.sources(&sentence, &numbers, seen) {
            // A bare «Да.» claims nothing that can be checked, so it waits for a sentence that does.
            Ok(_)
                if attempt.shown.is_empty()
                    && !sufler_lang::words(&sentence)
                        .iter()
                        .any(|word| word.is_subject() || word.is_number()) =>
            {
                attempt.lead_in.extend([&sentence, " "]);
            }
            Ok(sources) => {
                let lead_in = std::mem::take(&mut attempt.lead_in);
                let joint = match raw[..raw.len() - raw.trim_start().len()].matches('\n').count() {
                    _ if attempt.shown.is_empty() => &lead_in,
                    0 => " ",
                    1 => "\n",
                    _ => "\n\n",
                };
                let sentence = with_literal_products(&sentence);
                self.speaker.host.say(&format!("{joint}{sentence}"));
                attempt.shown.extend([joint, &sentence]);
                sources
                    .into_iter()
                    .for_each(|passage| cite(&mut attempt.cited, passage));
            }
            Err(fault) => attempt.faults.push(fault),
        }
    }
}

#[async_trait]
impl Judge for Release<'_> {
    fn begin(&mut self, passages: usize) {
        self.attempt = Attempt {
            kept: passages,
            ..Attempt::default()
        };
    }

    async fn read(&mut self, piece: &str) {
        self.attempt.pending.push_str(piece);
        self.drain(false);
    }

    async fn decide(&mut self, _reply: &str) -> Result<(), Rejection> {
        self.drain(true);
        match (&self.attempt, self.attempt.faults.first()) {
            (attempt, _) if !attempt.shown.is_empty() => Ok(()),
            (_, Some(fault)) => Err(Rejection(fault.to_string())),
            (attempt, None) if attempt.declined => Ok(()),
            _ => Err(Rejection::new("the reply states nothing from the passages")),
        }
    }
}

/// A model writes Markdown, and copies «20*30*40» from a passage as it is.
fn with_literal_products(sentence: &str) -> String {
    let mut literal = String::new();
    for (at, letter) in sentence.char_indices() {
        let is_between_digits =
            || literal.ends_with(char::is_numeric) && sentence[at + 1..].starts_with(char::is_numeric);
        if letter == '*' && is_between_digits() {
            literal.push('\\');
        }
        literal.push(letter);
    }
    literal
}

fn cite(cited: &mut Vec<Arc<Passage>>, passage: &Arc<Passage>) {
    if !cited.contains(passage) {
        cited.push(passage.clone());
    }
}

/// The numbers of a `[1]` or `[1, 2]` at the start of `text`, and what follows it.
fn marker(text: &str) -> Option<(Vec<usize>, &str)> {
    let (inside, rest) = text.strip_prefix('[')?.split_once(']')?;
    Some((
        inside
            .split(',')
            .map(|number| number.trim().parse().ok())
            .collect::<Option<_>>()?,
        rest,
    ))
}

fn leading_markers(text: &str) -> usize {
    let mut rest = text;
    while let Some((_, after)) = marker(rest.trim_start_matches(' ')) {
        rest = after;
    }
    text.len() - rest.len()
}

fn without_markers(sentence: &str) -> (String, Vec<usize>) {
    let (mut plain, mut numbers, mut rest) = (String::new(), Vec::new(), sentence);
    while let Some(next) = rest.chars().next() {
        if let Some((found, after)) = marker(rest) {
            plain.truncate(plain.trim_end().len());
            numbers.extend(found);
            rest = after;
        } else {
            plain.push(next);
            rest = &rest[next.len_utf8()..];
        }
    }
    (plain, numbers)
}
