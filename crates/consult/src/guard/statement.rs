//! A sentence, parsed as far as the guard needs: its words, figures, clauses and negations.

use sufler_lang::{Amount, Class, Thesaurus, Unit, Word, amounts, words};

/// Verbs and adverbs that deny without a «не».
const DENIALS: &[&str] = &[
    "запрещать",
    "запрещаться",
    "запретить",
    "исключить",
    "исключать",
    "исключение",
    "иначе",
    "воздержаться",
    "отказаться",
    "избегать",
    "невозможно",
    "отдельно",
    "кроме",
    "только",
    "лишь",
    "prohibit",
    "avoid",
    "except",
    "onli",
];
/// After these «не» sets a limit and denies nothing: «не позднее».
const LIMITS: &[&str] = &[
    "более",
    "менее",
    "больше",
    "меньше",
    "позднее",
    "позже",
    "раньше",
    "ранее",
    "чаще",
    "реже",
    "дольше",
    "выше",
    "ниже",
    "дороже",
    "только",
];

pub(super) struct Statement {
    pub(super) words: Vec<Word>,
    pub(super) amounts: Vec<Amount>,
    /// For each word, the number of its clause.
    pub(super) clauses: Vec<usize>,
    /// For each word, the lemmas of each of its synonyms.
    synonyms: Vec<Vec<Vec<&'static str>>>,
}

impl Statement {
    pub(super) fn new(text: &str) -> Self {
        let words = words(text);
        let mut clauses = vec![0; words.len()];
        let mut synonyms = vec![Vec::new(); words.len()];
        for (index, word) in words.iter().enumerate() {
            if index > 0 {
                clauses[index] = clauses[index - 1]
                    + usize::from(text[words[index - 1].span.end..word.span.start].contains([',', ';', '(', ')']));
            }
            for (length, synonym) in Thesaurus::general().at(&words[index..]) {
                synonyms[index..index + length]
                    .iter_mut()
                    .for_each(|list| list.push(synonym.lemmas().collect()));
            }
        }
        // «первый рабочий день» and «одни проценты» count nothing.
        let is_figure = |amount: &Amount| {
            let first = &words[amount.words.start];
            amount.value != 1.0
                || first.form.starts_with(|c: char| c.is_ascii_digit())
                || amount.unit != Unit::Other && first.class != Class::Adjective
        };
        Self {
            amounts: amounts(text, &words).into_iter().filter(is_figure).collect(),
            words,
            clauses,
            synonyms,
        }
    }

    pub(super) fn in_amount(&self, word: usize) -> bool {
        self.amounts.iter().any(|amount| amount.words.contains(&word))
    }

    /// Where this statement has another's word: in any form, as a relative, or as a synonym either way.
    pub(super) fn places_of<'a>(&'a self, other: &'a Self, word: usize) -> impl Iterator<Item = usize> + 'a {
        let names = |from: &'a Self, word: usize, to: &'a Self, place: usize| {
            let is_there = |lemma: &&str| to.words.iter().any(|word| word.is(lemma));
            from.synonyms[word]
                .iter()
                .any(|lemmas| lemmas.iter().any(|lemma| to.words[place].is(lemma)) && lemmas.iter().all(is_there))
        };
        (0..self.words.len()).filter(move |&place| {
            self.words[place].is_content()
                && (other.words[word].is_kin_of(&self.words[place])
                    || names(other, word, self, place)
                    || names(self, place, other, word))
        })
    }

    /// Whether a «не» stands right before the word.
    pub(super) fn denies(&self, word: usize) -> bool {
        word > 0
            && self.clauses[word - 1] == self.clauses[word]
            && matches!(&*self.words[word - 1].form, "не" | "not")
            && self.is_denial(word - 1)
    }

    /// Whether the word's clause denies its verb, or sets something apart.
    pub(super) fn is_denied_clause(&self, word: usize) -> bool {
        let denial = |other: usize| {
            self.denies(other) && self.words[other].class == Class::Verb
                || self.words[other].is_any(&["нельзя", "отдельно", "запрещаться"])
        };
        (0..self.words.len()).any(|other| self.clauses[other] == self.clauses[word] && denial(other))
    }

    pub(super) fn is_negative(&self) -> bool {
        (0..self.words.len()).any(|word| self.is_denial(word))
    }

    /// Whether the word's clause, or a one-word answer before it, holds any denial.
    pub(super) fn is_negative_around(&self, word: usize) -> bool {
        (0..self.words.len())
            .any(|other| self.is_denial(other) && (other == 0 || self.clauses[other] == self.clauses[word]))
    }

    fn is_denial(&self, index: usize) -> bool {
        let word = &self.words[index];
        let sets_a_limit = self
            .words
            .get(index + 1)
            .is_some_and(|next| LIMITS.contains(&&*next.form));
        word.is_negation() && !sets_a_limit || word.is_any(DENIALS)
    }
}
