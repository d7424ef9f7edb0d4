//! A message's words as terms, with their slips mended and their synonyms found.

use sufler_lang::{Thesaurus, Word, corrections};
use sufler_tables::{Need, Term, VOCABULARY, Value, tokens};

use super::Reading;
use crate::{message::Message, rows::Tables, triggers::Cue};

/// A shorter word is a slip away from too many others.
const MIN_CORRECTED_LETTERS: usize = 6;

/// Mends the slips in the words that frame a question, such as «стоет». An item's own words are matched as they are.
pub(super) fn respelt(message: &Message, tables: &Tables<'_>) -> String {
    let frames = |word: &Word| {
        let is_cue = !tables
            .consult
            .triggers
            .find(std::slice::from_ref(word), |cue| {
                matches!(cue, Cue::Price | Cue::Generic | Cue::Count)
            })
            .is_empty();
        is_cue || (!word.is_content() || VOCABULARY.unit_named(&word.form).is_some()) && word.form.chars().count() > 4
    };
    let mut text = message.text.clone();
    for word in message.words.iter().rev() {
        let is_in_files = word.lemmas.iter().any(|lemma| tables.library.passages_with(lemma) > 0);
        if word.known || is_in_files || Thesaurus::goods().knows(word) {
            continue;
        }
        if let Some(meant) = corrections(&word.form).iter().find(|other| frames(other)) {
            text.replace_range(word.span.clone(), &meant.form);
        }
    }
    text
}

pub(super) fn terms(text: &str, words: &[Word], reading: Reading, tables: &Tables<'_>) -> Vec<Term> {
    let mut synonyms: Vec<Vec<&str>> = vec![Vec::new(); words.len()];
    for thesaurus in [&tables.consult.synonyms, Thesaurus::goods(), Thesaurus::general()] {
        for start in 0..words.len() {
            for (length, synonym) in thesaurus.at(&words[start..]) {
                for list in &mut synonyms[start..start + length] {
                    list.push(&synonym.text);
                }
            }
        }
    }
    // A misspelt word may be one whose synonym the table has.
    for (word, list) in words.iter().zip(&mut synonyms) {
        let is_in_files = word.lemmas.iter().any(|lemma| tables.library.passages_with(lemma) > 0);
        if word.known || is_in_files || !list.is_empty() || word.form.chars().count() < MIN_CORRECTED_LETTERS {
            continue;
        }
        for meant in corrections(&word.form) {
            for thesaurus in [Thesaurus::goods(), Thesaurus::general()] {
                list.extend(
                    thesaurus
                        .at(std::slice::from_ref(&meant))
                        .map(|(_, synonym)| synonym.text.as_str()),
                );
            }
        }
    }
    let mut terms: Vec<Term> = Vec::new();
    for token in tokens(text) {
        if let Some(size) = terms
            .last_mut()
            .filter(|_| token.is_joined && reading != Reading::SizesApart)
        {
            size.tokens.push(token);
            continue;
        }
        let word = words
            .iter()
            .position(|word| word.span.end > token.span.start && word.span.start < token.span.end);
        // Saturday is a day of the weekend, and no synonym of it.
        let is_day = matches!(token.value, Value::Days(_));
        let own = word.filter(|_| !is_day).map_or(&[][..], |word| &synonyms[word]);
        terms.push(Term {
            synonyms: own.iter().map(|synonym| tokens(synonym)).collect(),
            tokens: vec![token],
            need: Need::Required,
            is_count: false,
        });
    }
    terms
}
