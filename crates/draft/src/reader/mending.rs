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
const MIN_PROBABILITY: f32 = 0.3;
/// A term's name claims a value that is no further from it than this many words.
const NEAR_WORDS: usize = 3;
/// A correction follows what it corrects within this many words.
const CORRECTION_WORDS: usize = 9;

impl<'a> Reader<'a> {
    pub(super) fn mend_spans(&mut self) {
        self.add_up_sides();
        self.follow_contrasts();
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
        self.follow_names_of_terms();
        self.follow_corrections();
        self.follow_words_of_choices();
        self.check_shifts();
    }

    /// «Без согласия» is said of a permission and of a ban alike, and the network tells them apart poorly.
    fn follow_words_of_choices(&mut self) {
        let profile = self.context.profile;
        for span in self.spans.iter_mut().filter(|span| !span.term().is_empty()) {
            let Some(term) = profile.term_for(&span.role) else {
                continue;
            };
            let clause = words(self.tagged.quote(&span.bytes));
            let is_denied = clause.iter().any(|word| word.is_negation() && !word.is_preposition());
            let said = term.said.iter().find(|(_, patterns)| patterns.occur_in(&clause));
            if let Some((choice, _)) = said.filter(|_| !is_denied) {
                span.terms = vec![(choice.clone(), span.role_confidence())];
            }
        }
    }

    /// «Поменяй цену на 21 рубль» names the new price. Only a word of raising or lowering makes it a difference.
    fn check_shifts(&mut self) {
        for span in self.spans.iter_mut().filter(|span| span.shift.is_some()) {
            let clause = self.tagged.quote(&span.bytes);
            if !Cue::Shift.occur_in(&words(clause)) && !clause.contains(['+', '−']) {
                span.shift = None;
            }
        }
    }

    fn term_of(&self, span: &Span) -> Option<&'a Term> {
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

    /// Spans of one role that only a pronoun or a sign parts are one. Of two choices, the likelier stands.
    fn join_neighbours(&mut self) {
        let mut at = 1;
        while at < self.spans.len() {
            let [earlier, later] = [&self.spans[at - 1], &self.spans[at]];
            let gap = &self.tagged.text[earlier.bytes.end..later.bytes.start];
            let between = words(gap);
            let is_description =
                self.term_of(earlier).is_some_and(|term| term.value_type.is_worded()) && earlier.term().is_empty();
            let is_list = between.iter().any(Word::is_conjunction) && earlier.role == "item.name";
            let is_close = !gap.contains([',', '.', ';', '\n', '+'])
                && between.len() <= 2
                && between
                    .iter()
                    .all(|word| !word.is_content() || Cue::Possessive.hold(word));
            let is_choice = !earlier.term().is_empty()
                && !later.term().is_empty()
                && !["party", "order", "pay.kind", "vat"].contains(&earlier.role.as_str());
            if earlier.role != later.role
                || earlier.is_old != later.is_old
                || !is_close
                || !(is_description && !is_list || is_choice)
            {
                at += 1;
                continue;
            }
            let text = format!("{}{gap}{}", earlier.text, later.text);
            let bytes = earlier.bytes.start..later.bytes.end;
            let likelier = if later.confidence() > earlier.confidence() {
                later
            } else {
                earlier
            }
            .clone();
            self.untagged.retain(|word| !bytes.contains(&word.bytes.start));
            self.spans.splice(
                at - 1..=at,
                [Span {
                    text,
                    bytes,
                    ..likelier
                }],
            );
        }
    }

    /// A description takes in the adjectives before it, and the brands, codes and new words after it.
    fn widen_descriptions(&mut self) {
        let text = &self.tagged.text;
        for span in self
            .spans
            .iter_mut()
            .filter(|span| ["item.name", "item.detail", "pledge", "place"].contains(&span.role.as_str()))
        {
            let is_next = |gap: Range<usize>| {
                text.get(gap)
                    .is_some_and(|gap| gap.trim_matches([' ', '-', '«', '»', '"', '/', '№']).is_empty())
            };
            while let Some(place) = self
                .untagged
                .iter()
                .position(|word| is_next(span.bytes.end..word.bytes.start))
            {
                let word = &self.untagged[place];
                let typed = &text[word.bytes.clone()];
                let is_code = !typed.starts_with(|letter: char| letter.is_lowercase() && !letter.is_ascii())
                    && !span.text.is_ascii();
                let is_thing = word.is_new && Word::new(typed).class != Class::Verb;
                if !is_code && !is_thing && !text[..word.bytes.start].ends_with('-') {
                    break;
                }
                span.text += &text[span.bytes.end..word.bytes.end];
                span.bytes.end = self.untagged.remove(place).bytes.end;
            }
            while let Some(place) = self
                .untagged
                .iter()
                .position(|word| is_next(word.bytes.end..span.bytes.start))
            {
                let word = &self.untagged[place];
                let own = Word::new(&text[word.bytes.clone()]);
                let lacks_noun = words(&span.text).iter().all(|word| word.class == Class::Adjective);
                let is_general = [Cue::Generic, Cue::Padding, Cue::Transfer, Cue::Possessive]
                    .iter()
                    .any(|cue| cue.hold(&own));
                let belongs = own.class == Class::Adjective && (word.is_new || word.doubt > 0.1)
                    || own.class == Class::Noun && lacks_noun;
                if span.role == "item.detail" || is_general || !belongs && !text[word.bytes.end..].starts_with('-') {
                    break;
                }
                span.text.insert_str(0, &text[word.bytes.start..span.bytes.start]);
                span.bytes.start = self.untagged.remove(place).bytes.start;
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

    /// In «2500 за час, хотя нет, 2200», the later figure takes the role of the earlier, which becomes an old value.
    fn follow_corrections(&mut self) {
        for later in 1..self.spans.len() {
            let is_figure = |span: &Span| span.term().is_empty() && self.is_figure_or_vague(span);
            let goes_with_figure = |span: &Span| {
                span.is_old && is_figure(span) || ["item.unit", "per", "vat"].contains(&span.role.as_str())
            };
            let Some(earlier) = self.spans[..later].iter().rposition(|span| !goes_with_figure(span)) else {
                continue;
            };
            let [old, new] = [&self.spans[earlier], &self.spans[later]];
            let gap = &self.tagged.text[old.bytes.end..new.bytes.start];
            let is_corrected = gap
                .split([',', '.', '—', '!'])
                .any(|piece| Cue::Correction.occur_in(&words(piece)))
                || self.spans[earlier..later]
                    .iter()
                    .any(|span| span.is_old && old.text.starts_with(&span.text));
            let is_alike = self
                .term_of(old)
                .is_some_and(|term| self.value_of(new, term, None).is_some());
            if is_figure(old)
                && is_figure(new)
                && !new.is_old
                && is_corrected
                && is_alike
                && words(gap).len() <= CORRECTION_WORDS
            {
                self.spans[later].role = old.role.clone();
                self.spans[later].terms = vec![(String::new(), 1.0)];
                self.spans[earlier].is_old = true;
            }
        }
    }

    /// In «не 200, а 180» and «75 вместо 60», the two figures are of one term, whatever roles they were given. The old
    /// value tells which, so the new one needs no role of its own.
    fn follow_contrasts(&mut self) {
        for later in 1..self.spans.len() {
            let [first, second] = [&self.spans[later - 1], &self.spans[later]];
            let are_figures = [first, second]
                .iter()
                .all(|span| span.term().is_empty() && self.is_figure_or_vague(span));
            let gap = self.words_in(first.bytes.end..second.bytes.start);
            if !are_figures || first.is_old == second.is_old || !Cue::Contrast.occur_in(&gap) {
                continue;
            }
            let (old, new) = if first.is_old {
                (later - 1, later)
            } else {
                (later, later - 1)
            };
            if self.slot_holding(&self.spans[old]).is_some() {
                self.spans[new].role = "figure".into();
                for index in [old, new] {
                    self.spans[index].terms = vec![(String::new(), 1.0)];
                }
            }
        }
    }

    fn is_figure_or_vague(&self, span: &Span) -> bool {
        span.role == "figure"
            || self
                .term_of(span)
                .is_some_and(|term| !term.value_type.is_worded() && term.value_type != ValueType::Unit)
    }
}
