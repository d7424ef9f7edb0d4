//! The few sentences of a passage that answer, in the source's own words.

use std::{collections::BTreeSet, sync::Arc};

use sufler_domain::{Passage, Topic};
use sufler_lang::words;

use crate::{
    Consult,
    evidence::Candidate,
    phrases::{Phrase, Voice},
};

const MOST_SENTENCES: usize = 3;
const MOST_LIST_ITEMS: usize = 8;
const EXCERPT_CHARS: usize = 480;
const ENTRY_CHARS: usize = 800;
/// A subsection that was asked for by name is told in full, up to this length.
const SECTION_CHARS: usize = 1100;
/// A sentence whose score is this close to the best one's is quoted with it.
const CLOSE: f32 = 3.0;
/// The share of a question's words that singles a sentence out of its passage.
const WELL_MATCHED: f32 = 0.5;

const SENTENCE_ENDS: [char; 4] = ['.', '!', '?', '…'];
const ROW_CHARS: usize = 80;

/// A sentence that starts with one of these can't stand without the one before it.
const DEPENDENT: &[&str] = &[
    "он",
    "она",
    "оно",
    "они",
    "это",
    "этот",
    "такой",
    "его",
    "ее",
    "их",
    "там",
    "тогда",
    "затем",
    "иначе",
    "поэтому",
    "однако",
    "но",
    "также",
    "it",
    "this",
    "they",
    "these",
    "then",
    "however",
];

#[derive(Debug, Clone)]
pub(crate) struct Excerpt {
    pub(crate) passage: Arc<Passage>,
    pub(crate) sentences: BTreeSet<usize>,
}

impl Excerpt {
    pub(crate) fn whole(passage: &Arc<Passage>) -> Self {
        Self {
            passage: passage.clone(),
            sentences: (0..passage.sentences.len()).collect(),
        }
    }

    /// List items keep their own lines.
    pub(crate) fn text(&self) -> String {
        let mut text = String::new();
        let mut in_list = false;
        for &index in &self.sentences {
            let (sentence, own_line) = (self.passage.sentence(index), starts_line(&self.passage, index));
            let joint = match (in_list, is_item(sentence)) {
                _ if text.is_empty() => "",
                (true, true) => "\n",
                (false, true) => "\n\n",
                (true, false) if own_line => "\n\n",
                (false, false) if own_line && !text.ends_with(SENTENCE_ENDS) => "\n",
                _ => " ",
            };
            text.extend([joint, sentence]);
            in_list = is_item(sentence) || (in_list && !own_line);
        }
        text
    }

    fn length(&self) -> usize {
        self.sentences
            .iter()
            .map(|&index| self.passage.sentence(index).chars().count())
            .sum()
    }

    /// Adds a sentence with what it can't be read without: a list's lead-in, a lead-in's items, a pronoun's noun.
    fn take(&mut self, index: usize) {
        let passage = &self.passage;
        self.sentences.insert(index);
        if passage.sentence(index).ends_with(':') {
            let items = (index + 1..passage.sentences.len()).take_while(|&item| {
                is_item(passage.sentence(item)) || is_row(passage, item) || !starts_line(passage, item)
            });
            self.sentences.extend(items.take(MOST_LIST_ITEMS));
        }
        if is_item(passage.sentence(index)) {
            // Half of a numbered procedure, or of a script, is worse than none.
            let is_step = |step: &usize| {
                is_item(passage.sentence(*step)) && !passage.sentence(*step).starts_with("- ")
                    || !starts_line(passage, *step)
            };
            if is_step(&index) {
                self.sentences.extend(
                    (0..index)
                        .rev()
                        .take_while(is_step)
                        .chain((index..passage.sentences.len()).take_while(is_step)),
                );
            }
            self.sentences.extend(
                (0..index)
                    .rev()
                    .find(|&lead| !is_item(passage.sentence(lead)))
                    .filter(|&lead| passage.sentence(lead).ends_with(':')),
            );
        } else if is_row(passage, index) {
            let lead = (0..index).rev().find(|&lead| !is_row(passage, lead));
            self.sentences
                .extend(lead.filter(|&lead| passage.sentence(lead).ends_with(':')));
        } else if index > 0 && depends(passage, index) {
            self.sentences.insert(index - 1);
        }
    }
}

fn is_item(sentence: &str) -> bool {
    sentence.starts_with("- ")
        || sentence.starts_with('`') && sentence.ends_with('`')
        || sentence
            .split_once(". ")
            .is_some_and(|(number, _)| number.parse::<u8>().is_ok())
}

/// An item with no marker: a short line that is no sentence, such as «сб — с 10 до 16».
fn is_row(passage: &Passage, index: usize) -> bool {
    let line = passage.sentence(index);
    starts_line(passage, index)
        && line.chars().count() <= ROW_CHARS
        && !line.ends_with(SENTENCE_ENDS)
        && !line.ends_with(':')
}

/// Tells whether a passage is a short answer under a question, so that its owner has already chosen what to tell.
pub(crate) fn is_entry(passage: &Passage) -> bool {
    passage.citation.heading.ends_with('?') && passage.text.chars().count() <= ENTRY_CHARS
}

/// The question of an entry that answers it with a yes or a no, which means nothing without that question.
pub(crate) fn polar_question(passage: &Passage) -> Option<&str> {
    let (first, _) = passage
        .text
        .split_once([',', '.', '!', ':', '—'])
        .unwrap_or((&passage.text, ""));
    let is_polar = ["да", "нет", "конечно", "yes", "no"].contains(&&*first.trim().to_lowercase());
    Some(passage.citation.heading.as_str()).filter(|heading| is_polar && heading.contains('?'))
}

fn starts_line(passage: &Passage, index: usize) -> bool {
    passage.text[..passage.sentences[index].start].ends_with('\n')
}

fn depends(passage: &Passage, index: usize) -> bool {
    !starts_line(passage, index)
        && words(passage.sentence(index))
            .iter()
            .take(3)
            .any(|word| word.is_any(DEPENDENT))
}

/// The best sentence, and those of its passage that answer nearly as well or go on from it.
pub(crate) fn around(passage: &Arc<Passage>, best: &Candidate, ranked: &[Candidate]) -> Excerpt {
    // A clause's second sentence often limits its first. And a sentence that was found by little is a guess.
    let is_a_guess = best.measure("in_sentence") < WELL_MATCHED;
    if (passage.citation.clause.is_some() || is_a_guess) && passage.text.chars().count() <= EXCERPT_CHARS {
        return Excerpt::whole(passage);
    }
    let mut excerpt = Excerpt {
        passage: passage.clone(),
        sentences: BTreeSet::new(),
    };
    excerpt.take(best.sentence);
    for other in ranked.iter().filter(|other| other.hit == best.hit) {
        let adds_a_term = other
            .terms
            .iter()
            .zip(&best.terms)
            .any(|(other, best)| other.sentence > 0.7 && best.near() == 0.0);
        let goes_on = other.sentence == best.sentence + 1 && depends(passage, other.sentence);
        let most = if is_item(passage.sentence(other.sentence)) {
            MOST_LIST_ITEMS
        } else {
            MOST_SENTENCES
        };
        let fits = excerpt.sentences.len() < most
            && excerpt.length() + passage.sentence(other.sentence).chars().count() <= EXCERPT_CHARS;
        // A price list's rows all look alike, so another one must name what this one does.
        let is_another_row = [best, other].iter().all(|row| is_item(passage.sentence(row.sentence)))
            && other
                .terms
                .iter()
                .zip(&best.terms)
                .any(|(other, best)| best.sentence > 0.7 && other.near() == 0.0);
        if fits && (best.score - other.score <= CLOSE && !is_another_row || adds_a_term || goes_on) {
            excerpt.take(other.sentence);
        }
    }
    excerpt
}

/// What a passage says beyond the sentences that were told.
pub(crate) fn rest(passage: &Arc<Passage>, told: &[usize]) -> Option<Excerpt> {
    let mut rest = Excerpt {
        passage: passage.clone(),
        sentences: BTreeSet::new(),
    };
    for index in (0..passage.sentences.len()).filter(|index| !told.is_empty() && !told.contains(index)) {
        if rest.length() < SECTION_CHARS {
            rest.sentences.insert(index);
        }
    }
    (!rest.sentences.is_empty()).then_some(rest)
}

/// How a topic opens: with its summary, or else from its start.
pub(crate) fn opening(topic: &Topic, consult: &Consult) -> Vec<Excerpt> {
    let summary = topic.subsections.iter().find(|heading| consult.is_summary(heading));
    match summary {
        Some(heading) => subsection(topic, heading),
        None => up_to_length(topic.passages.iter().take(1)),
    }
}

pub(crate) fn subsection(topic: &Topic, heading: &str) -> Vec<Excerpt> {
    up_to_length(
        topic
            .passages
            .iter()
            .filter(|passage| passage.subsection.as_deref() == Some(heading)),
    )
}

fn up_to_length<'a>(passages: impl Iterator<Item = &'a Arc<Passage>>) -> Vec<Excerpt> {
    let mut length = 0;
    let mut fits = |passage: &Passage, index: usize| {
        let first = length == 0;
        length += passage.sentence(index).chars().count();
        first || length <= SECTION_CHARS
    };
    let cut = |passage: &Arc<Passage>| Excerpt {
        passage: passage.clone(),
        sentences: (0..passage.sentences.len())
            .take_while(|&index| fits(passage, index))
            .collect(),
    };
    passages
        .map(cut)
        .take_while(|excerpt| !excerpt.sentences.is_empty())
        .collect()
}

/// Joins excerpts of the same passage.
pub(crate) fn merge(into: &mut Vec<Excerpt>, excerpt: Excerpt) {
    match into.iter_mut().find(|known| known.passage == excerpt.passage) {
        Some(known) => known.sentences.extend(excerpt.sentences),
        None => into.push(excerpt),
    }
}

/// A file's text as Markdown that shows it as it is. Two asterisks or tildes would pair up, and turn «20*30*40» into
/// «203040». Between backticks they are safe already.
pub(crate) fn literal(text: &str) -> String {
    let mut parts: Vec<String> = text.split('`').map(String::from).collect();
    for mark in ['*', '~'].into_iter().filter(|mark| text.matches(*mark).count() > 1) {
        for outside in parts.iter_mut().step_by(2) {
            *outside = outside.replace(mark, &format!("\\{mark}"));
        }
    }
    parts.join("`")
}

/// Paragraphs, each under its source's name wherever a reader could mistake which one speaks.
pub(crate) fn render(excerpts: &[Excerpt], voice: Voice<'_>) -> String {
    let several = excerpts
        .iter()
        .any(|excerpt| excerpt.passage.topic != excerpts[0].passage.topic);
    let paragraph = |excerpt: &Excerpt| {
        let passage = &excerpt.passage;
        let text = literal(&excerpt.text());
        match &passage.citation.clause {
            Some(clause) => format!(
                "**{}**\n\n{text}",
                voice.fill(Phrase::Clause, &[("title", &passage.title), ("clause", clause)])
            ),
            None if let Some(question) = polar_question(passage).filter(|_| excerpt.sentences.contains(&0)) => {
                format!("**{question}**\n\n{text}")
            }
            None if several => format!("**{}**\n\n{text}", passage.title),
            None => text,
        }
    };
    excerpts.iter().map(paragraph).collect::<Vec<_>>().join("\n\n")
}
