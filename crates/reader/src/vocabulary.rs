//! The names of a semantic model's terms, and finding them in a message.

use std::{collections::HashMap, ops::Range};

use sufler_lang::Word;

use crate::{
    spelling::Speller,
    token::{Chunk, Kind, Token, tokens, with_chunks},
};

/// A shorter word is too like others to be corrected into a name.
const MIN_CORRECTED_LETTERS: usize = 3;

/// Something that a span can name, such as the `symbol` whose id is `NQ`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Term {
    pub role: String,
    pub id: String,
}

#[derive(Debug, Clone, Default)]
pub struct Vocabulary {
    names: Vec<Name>,
    /// The places in `names`, by each key of a name's first word.
    by_first_word: HashMap<String, Vec<usize>>,
    pub(crate) speller: Speller,
    /// It finds the names and values that no list can have. With one, capitals and quotation marks are features too.
    pub chunker: Option<fn(&str) -> Vec<Chunk>>,
}

#[derive(Debug, Clone)]
struct Name {
    term: Term,
    words: Vec<Word>,
}

#[derive(Debug, Clone)]
pub(crate) struct Match<'a> {
    pub(crate) term: &'a Term,
    pub(crate) tokens: Range<usize>,
    /// It is 0 for the name as it is listed, 1 for another form of it, and more for each further correction.
    pub(crate) distance: usize,
}

impl Vocabulary {
    /// Adds a name of one or more words. It will be found in any of their forms.
    pub fn add(&mut self, role: &str, id: &str, name: &str) {
        let words: Vec<Word> = tokens(name).iter().map(|token| token.word().clone()).collect();
        let Some(first) = words.first() else { return };
        for key in keys(first) {
            self.by_first_word
                .entry(key.to_owned())
                .or_default()
                .push(self.names.len());
        }
        for word in &words {
            self.speller.add(&word.form);
        }
        let term = Term {
            role: role.to_owned(),
            id: id.to_owned(),
        };
        self.names.push(Name { term, words });
    }

    pub(crate) fn tokens(&self, text: &str) -> Vec<Token> {
        match self.chunker {
            Some(chunker) => with_chunks(tokens(text), &chunker(text)),
            None => tokens(text),
        }
    }

    /// Gives the names that start at a token: the longest first, and of those the nearest.
    pub(crate) fn matches_at(&self, tokens: &[Token], start: usize) -> Vec<Match<'_>> {
        let mut places = Vec::new();
        for spelling in &tokens[start].spellings {
            for key in spelling.lemmas.iter().chain([&spelling.form]) {
                places.extend(self.by_first_word.get(key).into_iter().flatten());
            }
        }
        places.sort_unstable();
        places.dedup();
        let mut matches = Vec::new();
        for name in places.into_iter().map(|place: &usize| &self.names[*place]) {
            let range = start..start + name.words.len();
            let Some(typed) = tokens.get(range.clone()) else {
                continue;
            };
            let distances = typed.iter().zip(&name.words).map(|(token, word)| distance(token, word));
            if let Some(distance) = distances.sum() {
                matches.push(Match {
                    term: &name.term,
                    tokens: range,
                    distance,
                });
            }
        }
        matches.sort_by_key(|found| (std::cmp::Reverse(found.tokens.len()), found.distance));
        matches
    }
}

impl Match<'_> {
    /// Tells whether it rests on correcting a word that is too short for that, as a ticker is.
    pub(crate) fn is_guess(&self, tokens: &[Token]) -> bool {
        let letters: usize = tokens[self.tokens.clone()]
            .iter()
            .map(|token| token.form().chars().count())
            .sum();
        self.distance > 1 && letters <= MIN_CORRECTED_LETTERS
    }
}

/// A short word or a function word stands only for itself: its lemma is too often another word.
fn keys(word: &Word) -> Vec<&str> {
    if word.is_content() && word.form.chars().count() > MIN_CORRECTED_LETTERS && word.lemma() != word.form {
        return vec![&word.form, word.lemma()];
    }
    vec![&word.form]
}

fn distance(token: &Token, listed: &Word) -> Option<usize> {
    if token.form() == listed.form {
        return Some(0);
    }
    let keys = keys(listed);
    let is_form = |spelling: &Word| token.kind == Kind::Word && keys.iter().any(|key| spelling.is(key));
    Some(1 + token.spellings.iter().position(is_form)?)
}
