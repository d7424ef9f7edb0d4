//! Making each sentence a little different every time that it is shown: other values, other asides, slips of the finger.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use fastrand::Rng;
use serde::Deserialize;

use super::{
    Effort,
    sentence::{Piece, Sentence},
};

const WITH_AN_ASIDE: f32 = 0.15;
const WITHOUT_PUNCTUATION: f32 = 0.15;
const WITH_SLIPS: f32 = 0.3;
const SLIPPED_WORDS: f32 = 0.3;
/// A clause is taken for an aside if it has this many words and no span.
const MIN_ASIDE_WORDS: usize = 3;

static SLIPS: LazyLock<Slips> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/slips.toml")).expect("the built-in slips are valid"));

#[derive(Deserialize)]
struct Slips {
    keyboard_rows: Vec<String>,
    by_ear: Vec<[String; 2]>,
}

/// Tells whether a sentence is in Latin letters.
type IsLatin = bool;

pub(super) struct Variations<'a> {
    /// The texts of each label.
    spans: BTreeMap<(&'a str, IsLatin), Vec<&'a str>>,
    /// The clauses with no span, by the act of their sentence. They may be what tells that act.
    asides: BTreeMap<(&'a str, IsLatin), Vec<&'a str>>,
    acts_with_spans: BTreeSet<&'a str>,
    sentences: &'a [Sentence],
    effort: Effort,
}

impl<'a> Variations<'a> {
    pub(super) fn new(sentences: &'a [Sentence], effort: Effort) -> Self {
        let mut variations = Self {
            spans: BTreeMap::new(),
            asides: BTreeMap::new(),
            acts_with_spans: BTreeSet::new(),
            sentences,
            effort,
        };
        for sentence in sentences.iter().filter(|sentence| sentence.pieces.len() > 1) {
            let is_latin = is_latin(sentence);
            variations.acts_with_spans.insert(&sentence.act);
            for (place, piece) in sentence.pieces.iter().enumerate() {
                if !piece.label.is_empty() {
                    variations
                        .spans
                        .entry((&piece.label, is_latin))
                        .or_default()
                        .push(&piece.text);
                    continue;
                }
                // A clause that touches a span is a part of the request.
                let mut clauses: Vec<&str> = piece.text.split_inclusive(['.', '!', '?']).collect();
                if place + 1 < sentence.pieces.len() {
                    clauses.pop();
                }
                let whole = clauses.into_iter().skip(usize::from(place > 0));
                let asides = whole.filter(|clause| clause.split_whitespace().count() >= MIN_ASIDE_WORDS);
                variations
                    .asides
                    .entry((&sentence.act, is_latin))
                    .or_default()
                    .extend(asides);
            }
        }
        variations
    }

    /// Tells whether the words of an act's sentences are labelled at all.
    pub(super) fn has_spans(&self, act: &str) -> bool {
        self.acts_with_spans.contains(act)
    }

    pub(super) fn of(&self, sentence: &Sentence, dice: &mut Rng) -> Sentence {
        let is_latin = is_latin(sentence);
        let mut varied = sentence.clone();
        if self.effort.spliced_share > 0.0
            && dice.f32() < self.effort.spliced_share
            && let Some(other) = dice.choice(self.sentences)
            && other.act == sentence.act
            && self.has_spans(&other.act)
        {
            let mut parts = [one_part(sentence, dice), one_part(other, dice)];
            dice.shuffle(&mut parts);
            varied.pieces = parts.join(&Piece::plain([". ", ", ", " "][dice.usize(..5).saturating_sub(2)]));
        }
        for piece in &mut varied.pieces {
            if let Some(texts) = self.spans.get(&(piece.label.as_str(), is_latin))
                && dice.f32() < self.effort.swapped_share
            {
                piece.text = texts[dice.usize(..texts.len())].to_owned();
            }
        }
        if let Some(asides) = self.asides.get(&(sentence.act.as_str(), is_latin))
            && let Some(aside) = dice.choice(asides)
            && dice.f32() < WITH_AN_ASIDE
        {
            if dice.bool() {
                varied.pieces.insert(0, Piece::plain(&format!("{aside} ")));
            } else {
                varied.pieces.push(Piece::plain(&format!(". {aside}")));
            }
        }
        let loses_punctuation = dice.f32() < WITHOUT_PUNCTUATION;
        let has_slips = dice.f32() < WITH_SLIPS;
        for piece in &mut varied.pieces {
            if loses_punctuation && piece.label.is_empty() {
                piece.text = piece.text.replace([',', '.', '!', '?', ':', '—'], " ");
            }
            if has_slips {
                let words: Vec<String> = piece.text.split(' ').map(|word| with_slip(word, dice)).collect();
                piece.text = words.join(" ");
            }
        }
        varied
    }
}

/// Gives what stands between two of a message's full stops.
fn one_part(sentence: &Sentence, dice: &mut Rng) -> Vec<Piece> {
    let mut parts = vec![Vec::new()];
    for piece in &sentence.pieces {
        let texts = if piece.label.is_empty() {
            piece.text.split(". ").collect()
        } else {
            vec![piece.text.as_str()]
        };
        for (place, text) in texts.into_iter().enumerate() {
            if place > 0 {
                parts.push(Vec::new());
            }
            let part = Piece {
                text: text.to_owned(),
                ..piece.clone()
            };
            parts.last_mut().into_iter().for_each(|last| last.push(part.clone()));
        }
    }
    parts.swap_remove(dice.usize(..parts.len()))
}

fn is_latin(sentence: &Sentence) -> IsLatin {
    let mut letters = sentence.pieces.iter().flat_map(|piece| piece.text.chars());
    letters.all(|letter| letter.is_ascii() || !letter.is_alphabetic())
}

fn with_slip(word: &str, dice: &mut Rng) -> String {
    let mut letters: Vec<char> = word.to_lowercase().chars().collect();
    let length = letters.iter().take_while(|letter| letter.is_alphabetic()).count();
    // Short words slip less often.
    if length < 2 || dice.f32() > SLIPPED_WORDS * (length as f32 / 5.0).min(1.3) {
        return word.to_owned();
    }
    let at = dice.usize(1..length);
    match dice.u8(..6) {
        0 if length > 3 => _ = letters.remove(at),
        1 => letters.swap(at - 1, at),
        2 => letters.insert(at, letters[at]),
        3 => letters[at] = neighbouring_key(letters[at], dice),
        4 if length > 4 => _ = letters.remove(at),
        _ => {
            let heard: Vec<&[String; 2]> = SLIPS.by_ear.iter().filter(|[right, _]| word.contains(right)).collect();
            if let Some([right, wrong]) = dice.choice(heard) {
                return word.replacen(right, wrong, 1);
            }
        }
    }
    letters.into_iter().collect()
}

fn neighbouring_key(letter: char, dice: &mut Rng) -> char {
    for row in &SLIPS.keyboard_rows {
        let keys: Vec<char> = row.chars().collect();
        if let Some(at) = keys.iter().position(|key| *key == letter) {
            let other = if dice.bool() { at + 1 } else { at.saturating_sub(1) };
            return keys.get(other).copied().unwrap_or(letter);
        }
    }
    letter
}
