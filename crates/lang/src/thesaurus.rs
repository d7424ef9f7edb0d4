//! Words and set phrases that may stand for each other. `a, b` is a group; `a > b` works one way.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock},
};

use crate::{Word, lists, words};

#[derive(Debug, Default)]
pub struct Thesaurus {
    /// By the first lemma of the entry.
    rules: HashMap<String, Vec<Rule>>,
}

#[derive(Debug)]
struct Rule {
    entry: Arc<Synonym>,
    synonyms: Arc<[Arc<Synonym>]>,
}

#[derive(Debug, PartialEq)]
pub struct Synonym {
    /// As the list writes it.
    pub text: String,
    pub words: Vec<Word>,
}

impl Synonym {
    /// One for each word that matters. A list writes single words in their dictionary form, which settles homonyms.
    pub fn lemmas(&self) -> impl Iterator<Item = &str> {
        self.words
            .iter()
            .filter(|word| word.is_content() || word.is_negation())
            .map(dictionary_form)
    }
}

fn dictionary_form(word: &Word) -> &str {
    if word.lemmas.contains(&word.form) {
        &word.form
    } else {
        word.lemma()
    }
}

/// The share of two texts' subjects that both have, in any form or as synonyms.
pub fn shared_subjects(a: &[Word], b: &[Word]) -> f32 {
    let counted = |own: &[Word], other: &[Word]| {
        let is_shared = |word: &&Word| {
            let synonyms = Thesaurus::general()
                .at(std::slice::from_ref(*word))
                .filter(|(_, synonym)| synonym.words.len() == 1);
            synonyms
                .map(|(_, synonym)| &synonym.words[0])
                .chain([*word])
                .any(|meant| other.iter().any(|word| word.is_kin_of(meant)))
        };
        let subjects = own.iter().filter(|word| word.is_subject() || word.is_number());
        (subjects.clone().filter(is_shared).count(), subjects.count())
    };
    let ((shared_a, all_a), (shared_b, all_b)) = (counted(a, b), counted(b, a));
    (shared_a + shared_b) as f32 / (all_a + all_b).max(1) as f32
}

impl Thesaurus {
    /// Business, legal and everyday Russian and English.
    pub fn general() -> &'static Self {
        static GENERAL: LazyLock<Thesaurus> = LazyLock::new(|| Thesaurus::parse(lists::THESAURUS));
        &GENERAL
    }

    /// The everyday names of goods and services, with those that price lists give them.
    pub fn goods() -> &'static Self {
        static GOODS: LazyLock<Thesaurus> = LazyLock::new(|| Thesaurus::parse(lists::GOODS));
        &GOODS
    }

    pub fn parse(list: &str) -> Self {
        let side = |text: &str| -> Arc<[Arc<Synonym>]> {
            let entries = lists::entries(text).map(|entry| Synonym {
                text: entry.to_lowercase(),
                words: words(entry),
            });
            entries
                .filter(|entry| entry.lemmas().next().is_some())
                .map(Arc::new)
                .collect()
        };
        let mut thesaurus = Self::default();
        for line in lists::lines(list) {
            let (left, right) = line
                .split_once('>')
                .map_or((line, None), |(left, right)| (left, Some(right)));
            let entries = side(left);
            let synonyms = right.map_or_else(|| entries.clone(), side);
            for entry in entries.iter() {
                let rule = Rule {
                    entry: entry.clone(),
                    synonyms: synonyms.clone(),
                };
                thesaurus
                    .rules
                    .entry(dictionary_form(&entry.words[0]).to_owned())
                    .or_default()
                    .push(rule);
            }
        }
        thesaurus
    }

    /// Every entry that `words` start with: its length in words, and a synonym of it.
    pub fn at<'a, 'w>(&'a self, words: &'w [Word]) -> impl Iterator<Item = (usize, &'a Synonym)> + use<'a, 'w> {
        let rules = words
            .first()
            .into_iter()
            .flat_map(|first| &first.lemmas)
            .filter_map(|lemma| self.rules.get(lemma))
            .flatten();
        let fits = move |entry: &Synonym| {
            entry.words.len() <= words.len()
                && entry
                    .words
                    .iter()
                    .zip(words)
                    .all(|(listed, word)| word.is(dictionary_form(listed)))
        };
        rules.filter(move |rule| fits(&rule.entry)).flat_map(|rule| {
            let others = rule.synonyms.iter().filter(|synonym| **synonym != rule.entry);
            others.map(|synonym| (rule.entry.words.len(), &**synonym))
        })
    }

    pub fn knows(&self, word: &Word) -> bool {
        word.lemmas.iter().any(|lemma| self.rules.contains_key(lemma))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_work_both_ways_and_rules_one_way() {
        let thesaurus = Thesaurus::parse("# note\nпеня, неустойка\nраньше срока > досрочно");
        let at = |text| {
            thesaurus
                .at(&words(text))
                .map(|(length, synonym)| (length, synonym.text.as_str()))
                .collect::<Vec<_>>()
        };
        assert_eq!(at("неустойки"), [(1, "пеня")]);
        assert_eq!(at("раньше срока съехать"), [(2, "досрочно")]);
        assert_eq!((at("досрочно"), at("раньше")), (vec![], vec![]));
    }
}
