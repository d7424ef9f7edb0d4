//! Checking a time against the words around it.
//!
//! «Отчёт до 5 числа» has the very form of a day of payment, and «поднять цену, уведомив за 45 дней» that of a notice
//! of termination. The network goes by the form, so code asks whether the term's clauses speak of the same things.

use sufler_lang::{Class, Word, fold, words};

use super::{Reader, Span, mending::MIN_PROBABILITY};
use crate::{
    template::Part,
    term::{Term, ValueType},
    vocabulary::Cue,
};

/// A noun is looked for in a clause by this many of its first letters.
const ROOT_LETTERS: usize = 4;

impl Reader<'_> {
    /// A time that may belong to something else is asked about.
    pub(super) fn doubt_borrowed_times(&mut self) {
        for index in 0..self.spans.len() {
            let span = &self.spans[index];
            let is_time = |term: &&Term| {
                matches!(term.value_type, ValueType::Period | ValueType::Days) && term.topic != crate::term::Topic::Term
            };
            if self
                .term_of(span)
                .filter(is_time)
                .is_some_and(|term| self.is_borrowed(span, term))
            {
                self.spans[index].terms = vec![(String::new(), MIN_PROBABILITY)];
            }
        }
    }

    fn is_borrowed(&self, span: &Span, term: &Term) -> bool {
        let place = self.tagged.clause_index(span.bytes.start);
        let Some(clause) = self.tagged.clauses.get(place) else {
            return false;
        };
        let own = words(&self.tagged.text[clause.clone()]);
        if term.words.occur_in(&own) {
            return false;
        }
        // «Предупредив за два дня» only goes on with the clause before it.
        let is_dependent = own.first().is_some_and(|word| word.has("VerbForm", "Conv"));
        let start = self.tagged.clauses[place.saturating_sub(usize::from(is_dependent))].start;
        let previous = self
            .spans
            .iter()
            .rfind(|other| (start..span.bytes.start).contains(&other.bytes.start));
        let introduces = |own: &Term| own.subject() == term.subject() && own.opens || own.id == "price";
        if previous.and_then(|other| self.term_of(other)).is_some_and(introduces) {
            return false;
        }
        let following = self
            .spans
            .iter()
            .find(|other| (span.bytes.end..clause.end).contains(&other.bytes.start));
        let lends = |other: &Span| {
            let has_own_times = self.term_of(other).is_some_and(|own| own.has_own_times);
            other.role == "other" || has_own_times && !other.role.starts_with(term.subject())
        };
        let from = previous.map_or(start, |last| last.bytes.end);
        let untagged = self
            .untagged
            .iter()
            .filter(|word| (from..span.bytes.start).contains(&word.bytes.start));
        // A noun after a preposition is only a circumstance: «на наш склад за три дня».
        let is_governed = |start: usize| {
            let before = words(&self.tagged.text[from..start]);
            let mut heads = before
                .iter()
                .filter(|word| word.class != Class::Adjective && !Cue::Possessive.hold(word));
            heads.next_back().is_some_and(Word::is_preposition)
        };
        let mut nouns = untagged
            .filter(|word| !is_governed(word.bytes.start))
            .map(|word| Word::new(&self.tagged.text[word.bytes.clone()]));
        let is_lent = previous.is_some_and(lends)
            || following
                .filter(|other| other.role != "other" && previous.is_none())
                .is_some_and(lends);
        is_lent || nouns.any(|word| word.class == Class::Noun && self.is_foreign_to(&word, term))
    }

    /// Tells whether a noun is in none of the clauses on a term's subject, and is no common word of deals.
    fn is_foreign_to(&self, noun: &Word, term: &Term) -> bool {
        let profile = self.context.profile;
        let is_common = [Cue::Generic, Cue::Padding, Cue::Transfer, Cue::Time]
            .iter()
            .any(|cue| cue.hold(noun))
            || profile.roles.iter().any(|role| role.nouns.hold(noun))
            || profile
                .all_terms()
                .any(|other| other.topic == term.topic && other.words.hold(noun));
        if is_common || !noun.known || !noun.is_content() {
            return false;
        }
        let root: String = noun.lemma().chars().take(ROOT_LETTERS).collect();
        let mut clauses = profile
            .clauses()
            .filter(|clause| clause.terms().contains(&term.id.as_str()))
            .peekable();
        let has_root = |part: &Part| matches!(part, Part::Text(text) if fold(text).contains(&root));
        clauses.peek().is_some() && !clauses.any(|clause| clause.text.parts().into_iter().any(has_root))
    }
}
