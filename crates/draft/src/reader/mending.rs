//! Mending the network's spans by what it doesn't see: the names of terms, the type's roles, and the user's own
//! corrections. The network reads each word apart from the deal, and is unsure where a description ends.

use std::ops::Range;

use sufler_lang::{Class, Word, words};

use super::{Reader, Span, tagged::Untagged};
use crate::{
    parties::Side,
    term::{Term, ValueType},
    vocabulary::Cue,
};

/// A span that is less likely than this is only a doubt about its words.
pub(super) const MIN_PROBABILITY: f32 = 0.3;
/// A term's name claims a value that is no further from it than this many words.
const NEAR_WORDS: usize = 3;

impl<'a> Reader<'a> {
    pub(super) fn mend_spans(&mut self) {
        self.add_up_sides();
        self.favour_asked_terms();
        self.count_things();
        self.settle_lone_price();
        self.follow_contrasts();
        self.follow_named_values();
        for span in self.take(|span| span.role_confidence() < MIN_PROBABILITY) {
            self.untagged.push(Untagged {
                bytes: span.bytes,
                doubt: MIN_PROBABILITY,
                role: span.role,
                is_new: false,
            });
        }
        self.untagged.sort_by_key(|word| word.bytes.start);
        self.join_neighbours();
        self.widen_descriptions();
        self.continue_descriptions();
        self.finish_asked_subject();
        self.drop_empty_names();
        self.follow_names_of_terms();
        self.follow_corrections();
        self.follow_words_of_choices();
        self.check_shifts();
        self.doubt_borrowed_times();
    }

    /// The network may waver between a price and an item's price. With no price yet, nothing counted and no other
    /// sum in the message, they come to the same.
    fn settle_lone_price(&mut self) {
        let is_sum = |span: &Span| {
            let term = self.term_of(span);
            term.is_some_and(|term| {
                matches!(
                    term.value_type,
                    ValueType::Money | ValueType::Amount | ValueType::Deposit
                )
            })
        };
        let sums: Vec<usize> = (0..self.spans.len()).filter(|at| is_sum(&self.spans[*at])).collect();
        let is_counted = self
            .spans
            .iter()
            .any(|span| ["item.quantity", "item.unit", "other"].contains(&span.role.as_str()));
        let has_figures =
            self.deal.value("price").is_some() || self.deal.records("item").any(crate::arithmetic::has_figures);
        let is_plain = !is_counted && !has_figures && self.context.asks_about(crate::term::Topic::Price);
        if let [at] = sums[..]
            && is_plain
            && ["price", "item.price"].contains(&self.spans[at].role.as_str())
            && self.spans[at].confidence() < super::MIN_CONFIDENCE
        {
            self.spans[at].role = "price".into();
            self.spans[at].terms = vec![(String::new(), 1.0)];
        }
    }

    /// A bare number right before a thing's name counts it: «140 самокатов».
    fn count_things(&mut self) {
        for at in 1..self.spans.len() {
            let [count, thing] = [&self.spans[at - 1], &self.spans[at]];
            let is_next = self.tagged.text.get(count.bytes.end..thing.bytes.start) == Some(" ");
            if (count.role == "item.quantity" || count.confidence() < super::MIN_CONFIDENCE)
                && thing.role == "item.name"
                && is_next
                && count.text.parse::<u32>().is_ok()
            {
                self.spans[at - 1].role = "item.quantity".into();
                self.spans[at - 1].terms = vec![(String::new(), 1.0)];
            }
        }
    }

    /// «Оптовый покупатель» is a party, and a bare number names nothing.
    fn drop_empty_names(&mut self) {
        let roles = &self.context.profile.roles;
        let is_party = |span: &Span| {
            let own = words(&span.text);
            let mut heads = own.iter().filter(|word| word.class != Class::Adjective).peekable();
            heads.peek().is_some() && heads.all(|word| roles.iter().any(|role| word.is(&sufler_lang::fold(&role.name))))
        };
        self.take(|span| span.role == "item.name" && is_party(span));
        for span in &mut self.spans {
            if span.role == "item.name" && !span.text.contains(char::is_alphabetic) {
                span.terms = vec![(String::new(), MIN_PROBABILITY)];
            }
        }
    }

    /// «Без согласия» is said of a permission and of a ban alike, and the network tells them apart poorly.
    fn follow_words_of_choices(&mut self) {
        let profile = self.context.profile;
        for span in self.spans.iter_mut().filter(|span| !span.term().is_empty()) {
            let Some(term) = profile.term_for(&span.role) else {
                continue;
            };
            let own = words(&span.text);
            let is_undenied =
                |places: Vec<usize>| (0..own.len()).all(|at| !own[at].is_negation() || places.contains(&at));
            if let Some((choice, _)) = term
                .said
                .iter()
                .find(|(_, patterns)| patterns.matches(&own).any(is_undenied))
            {
                span.terms = vec![(choice.clone(), span.role_confidence())];
            }
        }
    }

    pub(super) fn term_of(&self, span: &Span) -> Option<&'a Term> {
        self.context.profile.term(&span.role)
    }

    fn words_in(&self, bytes: Range<usize>) -> Vec<Word> {
        words(self.tagged.text.get(bytes).unwrap_or_default())
    }

    /// «Мы» and «заказчик» may be one answer, and then their probabilities add up. A role that the span names, or whose
    /// verb of carrying it has, settles it.
    fn add_up_sides(&mut self) {
        let profile = self.context.profile;
        let user = self.deal.parties.side_of_user();
        for span in &mut self.spans {
            if profile
                .term(&span.role)
                .is_none_or(|term| term.value_type != ValueType::Side)
            {
                continue;
            }
            for (pronoun, side) in [("we", user), ("they", user.map(Side::other))] {
                if let Some(side) = side {
                    span.move_probability(pronoun, side.id());
                }
            }
            let own = words(&span.text);
            let carries = |side: Side| {
                span.role == "delivery"
                    && if side == Side::Client {
                        Cue::Fetches
                    } else {
                        Cue::Brings
                    }
                    .occur_in(&own)
            };
            let is_named = |side: &Side| {
                own.iter()
                    .any(|word| word.is(&sufler_lang::fold(&profile.role(*side).name)))
                    || carries(*side)
            };
            if let [side] = Side::BOTH.into_iter().filter(is_named).collect::<Vec<_>>()[..]
                && span.term() != "carrier"
            {
                for other in ["we", "they", side.other().id()] {
                    span.move_probability(other, side.id());
                }
            }
        }
    }

    /// In «испытательный срок — 3 месяца», the term that is named takes the value beside it, unless that value's own
    /// term is named too.
    fn follow_names_of_terms(&mut self) {
        let profile = self.context.profile;
        for index in 0..self.spans.len() {
            let span = &self.spans[index];
            let own = self.term_of(span);
            let value_type = own.map_or(ValueType::Period, |term| term.value_type);
            let is_value = span.term().is_empty()
                && (own.is_some_and(|term| !term.value_type.is_worded()) || span.role == "setting.value");
            let Some(clause) = self
                .tagged
                .clauses
                .get(self.tagged.clause_index(span.bytes.start))
                .filter(|_| is_value)
            else {
                continue;
            };
            let is_bound = |other: &&Span| other.role != "setting.name";
            let start = self.spans[..index]
                .iter()
                .rfind(is_bound)
                .map_or(0, |other| other.bytes.end)
                .max(clause.start);
            let next = self.spans[index + 1..]
                .iter()
                .find(is_bound)
                .filter(|other| other.bytes.start < clause.end);
            let mut near = self.words_in(start..span.bytes.start);
            near.drain(..near.len().saturating_sub(NEAR_WORDS + 1));
            // A name after a value is the next value's, if there is one.
            if next.is_none() {
                near.extend(self.words_in(span.bytes.end..clause.end).into_iter().take(1));
            }
            let fits = |term: &&Term| {
                let is_period = super::values::is_period(&span.text);
                term.claims
                    && profile.uses(&term.id)
                    && term.words.occur_in(&near)
                    && (term.value_type == value_type || term.value_type == ValueType::Period && is_period)
            };
            let named: Vec<&Term> = profile.all_terms().filter(fits).collect();
            if let [term] = named[..]
                && own.is_none_or(|own| own.id == term.id || !own.words.occur_in(&near))
            {
                self.spans[index].role.clone_from(&term.id);
                self.spans[index].terms = vec![(String::new(), 1.0)];
                self.spans
                    .iter_mut()
                    .filter(|other| other.role == "setting.name" && clause.contains(&other.bytes.start))
                    .for_each(|name| name.role.clear());
            }
        }
        self.take(|span| span.role.is_empty());
    }
}
