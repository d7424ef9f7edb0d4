//! Whatever no step has placed. It is named, unless the network is sure that it is only talk.

use std::collections::BTreeSet;

use sufler_lang::{Word, words};

use super::{Reader, Span, named};
use crate::{
    deal::Unplaced,
    term::{Term, Topic},
};

/// A clause with no span is named if one of its words may have a role with this probability.
const MAX_DOUBT: f32 = 0.12;
/// The same for a word beside other spans, where words that only introduce a value are usual.
const MAX_DOUBT_BESIDE_SPANS: f32 = 0.24;
/// The network knows least of a word that it has never seen, so the limit for one is this share of the usual.
const OF_NEW_WORDS: f32 = 0.3;
/// With this doubt, the standard clause on a word's likeliest term is withheld.
const MIN_DOUBT_TO_WITHHOLD: f32 = 0.3;

impl<'a> Reader<'a> {
    pub(super) fn read_leftovers(&mut self) {
        let profile = self.context.profile;
        let mut listed = BTreeSet::new();
        for span in self.take(|_| true) {
            let topic = self.asked_topic(named(span.term()).unwrap_or_default());
            if span.role == "undecided" {
                self.heard.undecided.push(topic);
                continue;
            }
            listed.insert(self.tagged.clause_index(span.bytes.start));
            self.leave(Unplaced {
                is_answer: span.role == "other"
                    && span.confidence() >= super::MIN_CONFIDENCE_OF_WORDS
                    && topic != Topic::Parties
                    && self.context.asks_about(topic),
                ..Unplaced::new(self.tagged.quote(&span.bytes), topic)
            });
        }
        let with_spans: BTreeSet<usize> = self
            .tagged
            .spans
            .iter()
            .map(|span| self.tagged.clause_index(span.bytes.start))
            .collect();
        for word in std::mem::take(&mut self.untagged) {
            let clause = self.tagged.clause_index(word.bytes.start);
            let text = &self.tagged.text[word.bytes.clone()];
            let limit = if with_spans.contains(&clause) {
                MAX_DOUBT_BESIDE_SPANS
            } else {
                MAX_DOUBT
            };
            let limit = if word.is_new { limit * OF_NEW_WORDS } else { limit };
            let named = self.open_term_named(text).filter(|_| !with_spans.contains(&clause));
            let is_doubtful = (word.doubt > limit || named.is_some())
                && !["order", "we", "whose", "undecided"].contains(&word.role.as_str())
                && words(text).iter().any(Word::is_content);
            let is_figure =
                text.starts_with(|letter: char| letter.is_ascii_digit()) && !self.is_list_number(word.bytes.clone());
            let is_taken = self.taken.iter().any(|taken| taken.contains(&word.bytes.start));
            // The ends of a choice's span are never sure, and lose nothing.
            let is_own = |span: &Span| {
                span.role == word.role
                    && !span.term().is_empty()
                    && self.tagged.clause_index(span.bytes.start) == clause
            };
            let is_doubtful = is_doubtful && !self.tagged.spans.iter().any(is_own);
            if (is_figure || is_doubtful) && !is_taken && listed.insert(clause) {
                let term = named.or(profile
                    .term_for(&word.role)
                    .filter(|term| word.doubt >= MIN_DOUBT_TO_WITHHOLD && !term.value_type.is_worded()));
                self.leave(Unplaced {
                    about: term
                        .filter(|term| self.deal.value(&term.id).is_none())
                        .map(|term| term.id.clone()),
                    ..Unplaced::new(self.tagged.quote(&word.bytes), Topic::Misc)
                });
            }
        }
    }

    /// Gives a term that some words name, if the type has a use for it and the deal says nothing of its subject.
    pub(super) fn open_term_named(&self, text: &str) -> Option<&'a Term> {
        let profile = self.context.profile;
        let said = words(text);
        let is_given = |term: &Term| {
            let mut given = self
                .deal
                .stated()
                .into_iter()
                .filter_map(|(slot, _)| profile.term(&slot.term));
            given.any(|own| own.subject() == term.subject())
        };
        let named = profile.all_terms().find(|term| term.words.occur_in(&said));
        named.filter(|term| profile.uses(term.subject()) && !is_given(term))
    }

    /// The network knows fewer topics than there are fields. A loan's price is its interest, and a job's delivery its place.
    fn asked_topic(&self, topic: Topic) -> Topic {
        let others: &[Topic] = match topic {
            Topic::Price => &[Topic::Interest],
            Topic::Delivery => &[Topic::Workplace],
            _ => &[],
        };
        let asked = others
            .iter()
            .find(|other| self.context.asks_about(**other) && !self.context.asks_about(topic));
        asked.copied().unwrap_or(topic)
    }

    /// Tells whether a figure only numbers a line.
    fn is_list_number(&self, bytes: std::ops::Range<usize>) -> bool {
        let before = self.tagged.text[..bytes.start].trim_end_matches(' ');
        let opens = before.is_empty() || before.ends_with(['\n', ';', ':', ',']);
        bytes.len() <= 2 && opens && self.tagged.text[bytes.end..].starts_with([')', '.'])
    }
}
