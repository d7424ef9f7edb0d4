//! One labelling of a message, with the confidence in each span. It suits a long message of many independent parts,
//! whose whole readings would be too many to list.

use std::ops::Range;

use ndarray::{Array1, s};
use sufler_lang::is_typo_of;

use crate::{
    Mark, Message,
    token::{Kind, Token},
};

/// A label that is less likely than this doesn't bear on the next token.
const MIN_PROBABILITY: f32 = 0.005;
/// Two neighbours of one role are two spans only if each is this sure of a different term.
const MIN_PROBABILITY_TO_SPLIT: f32 = 0.6;

pub struct Tagging<'a> {
    pub act: &'a str,
    pub tags: Vec<Tag<'a>>,
    /// The words and numbers outside all spans.
    pub untagged: Vec<Untagged<'a>>,
}

#[derive(Debug, Clone)]
pub struct Tag<'a> {
    pub role: &'a str,
    /// The terms of its role with their probabilities, the likeliest first. A role's bare label has the empty term.
    pub terms: Vec<(&'a str, f32)>,
    pub mark: Mark<'a>,
    pub bytes: Range<usize>,
    /// Its text, with each word that is one slip from a learnt word put right.
    pub corrected: String,
}

#[derive(Debug, Clone)]
pub struct Untagged<'a> {
    pub bytes: Range<usize>,
    /// The probability that it has some role after all, and the likeliest such role.
    pub doubt: f32,
    pub role: &'a str,
    /// Whether no sentence that was learnt from has it in any form.
    pub is_new: bool,
}

fn role_and_term(label: &str) -> (&str, &str) {
    label.split_once(':').unwrap_or((label, ""))
}

impl<'a> Message<'a> {
    pub fn tagging(&self) -> Tagging<'a> {
        let names = &self.model.names;
        let [_, _, act_columns] = names.columns();
        let acts = self.model.probabilities(&self.scores, 0, 0);
        let mut tagging = Tagging {
            act: &names.acts[likeliest(acts.slice(s![act_columns]).iter().copied()).0],
            tags: Vec::new(),
            untagged: Vec::new(),
        };
        let rows = self.marginals();
        let mut runs: Vec<(&'a str, Range<usize>)> = Vec::new();
        for (place, token) in self.tokens.iter().enumerate() {
            let (role, of_role) = self.likeliest_role(&rows[place]);
            if rows[place][0] > of_role && rows[place][0] > 0.5 {
                if token.kind != Kind::Sign {
                    tagging.untagged.push(Untagged {
                        bytes: token.bytes.clone(),
                        doubt: 1.0 - rows[place][0],
                        role,
                        is_new: token.kind == Kind::Word && !self.model.has_learnt(token),
                    });
                }
                continue;
            }
            match runs.last_mut() {
                Some((own, run))
                    if *own == role && run.end == place && !self.differ(&rows[place - 1], &rows[place]) =>
                {
                    run.end += 1;
                }
                _ => runs.push((role, place..place + 1)),
            }
        }
        for (role, run) in runs {
            tagging.tags.extend(self.tag(role, run, &rows));
        }
        tagging
    }

    /// Gives each token's probabilities, summed over the labels that the token before it may have.
    fn marginals(&self) -> Vec<Array1<f32>> {
        let label_count = self.model.names.labels.len();
        let mut rows: Vec<Array1<f32>> = Vec::new();
        for (place, token) in self.tokens.iter().enumerate() {
            let Some(before) = rows.last() else {
                rows.push(self.model.probabilities(&self.scores, 1, 0));
                continue;
            };
            if token.is_suffix {
                rows.push(before.clone());
                continue;
            }
            let mut row = Array1::zeros(before.len());
            let mut total = f32::EPSILON;
            for (label, probability) in before.iter().take(label_count).enumerate() {
                if *probability >= MIN_PROBABILITY {
                    row.scaled_add(*probability, &self.model.probabilities(&self.scores, place + 1, label));
                    total += probability;
                }
            }
            rows.push(row / total);
        }
        rows
    }

    /// Gives the role whose terms together are likeliest, leaving aside having none.
    fn likeliest_role(&self, row: &Array1<f32>) -> (&'a str, f32) {
        let mut roles: Vec<(&'a str, f32)> = Vec::new();
        for (label, probability) in self.model.names.labels.iter().zip(row).skip(1) {
            if *probability < MIN_PROBABILITY {
                continue;
            }
            let role = role_and_term(label).0;
            match roles.iter_mut().find(|(known, _)| *known == role) {
                Some((_, total)) => *total += probability,
                None => roles.push((role, *probability)),
            }
        }
        roles.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    }

    fn differ(&self, before: &Array1<f32>, after: &Array1<f32>) -> bool {
        let count = self.model.names.labels.len();
        let before = likeliest(before.iter().take(count).copied());
        let after = likeliest(after.iter().take(count).copied());
        before.0 != after.0 && before.1.min(after.1) >= MIN_PROBABILITY_TO_SPLIT
    }

    fn tag(&self, role: &'a str, run: Range<usize>, rows: &[Array1<f32>]) -> Option<Tag<'a>> {
        let is_word = |place: &usize| !self.tokens[*place].is_punctuation();
        let places: Vec<usize> = run.filter(is_word).collect();
        let tokens = &self.tokens[*places.first()?..=*places.last()?];
        let mut mean = Array1::zeros(rows[0].len());
        for place in &places {
            mean.scaled_add(1.0 / places.len() as f32, &rows[*place]);
        }
        let names = &self.model.names;
        let mut terms = Vec::new();
        // A span's ends are less sure than its label, which is read where its role is likeliest.
        let of_role = |place: &&usize| {
            let own = names
                .labels
                .iter()
                .zip(&rows[**place])
                .filter(|(label, _)| role_and_term(label).0 == role);
            own.map(|(_, probability)| probability).sum::<f32>()
        };
        let surest = places.iter().max_by(|a, b| of_role(a).total_cmp(&of_role(b)))?;
        for (label, probability) in names.labels.iter().zip(&rows[*surest]) {
            let (own_role, term) = role_and_term(label);
            if own_role == role {
                terms.push((term, *probability));
            }
        }
        terms.sort_by(|a, b| b.1.total_cmp(&a.1));
        let [_, mark_columns, _] = names.columns();
        Some(Tag {
            role,
            terms,
            mark: Mark(&names.marks[likeliest(mean.slice(s![mark_columns]).iter().copied()).0]),
            bytes: tokens.first()?.bytes.start..tokens.last()?.bytes.end,
            corrected: self.corrected(tokens),
        })
    }

    fn corrected(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        let mut copied = tokens.first().map_or(0, |first| first.bytes.start);
        for token in tokens {
            text += &self.text[copied..token.bytes.start];
            let is_meant = |word: &&sufler_lang::Word| word.known && is_typo_of(token.form(), &word.form);
            match token.spellings[1..].iter().find(is_meant) {
                Some(meant) if !token.word().known && !token.is_capitalised => text += &meant.form,
                _ => text += &self.text[token.bytes.clone()],
            }
            copied = token.bytes.end;
        }
        text
    }
}

impl<'a> Tag<'a> {
    pub fn term(&self) -> &'a str {
        self.terms.first().map_or("", |(term, _)| term)
    }

    /// Gives the probability of its role with its likeliest term.
    pub fn confidence(&self) -> f32 {
        self.terms.first().map_or(0.0, |(_, probability)| *probability)
    }

    pub fn probability(&self, term: &str) -> f32 {
        let own = self.terms.iter().find(|(own, _)| *own == term);
        own.map_or(0.0, |(_, probability)| *probability)
    }
}

fn likeliest(probabilities: impl Iterator<Item = f32>) -> (usize, f32) {
    let all = probabilities.enumerate();
    all.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}
