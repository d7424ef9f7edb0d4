//! The user's own corrections: which figure replaces which, and which is only a difference.

use sufler_lang::words;

use super::{Reader, Span};
use crate::{term::ValueType, vocabulary::Cue};

/// A correction follows what it corrects within this many words.
const CORRECTION_WORDS: usize = 9;

/// Tells whether the words between two figures take the first one back.
fn corrects(gap: &str) -> bool {
    let mut pieces = gap.split([',', '.', '—', '!']);
    words(gap).len() <= CORRECTION_WORDS && pieces.any(|piece| Cue::Correction.occur_in(&words(piece)))
}

impl Reader<'_> {
    /// A value is an old one only if the message takes something back, or changes it «с» one thing to another.
    pub(super) fn check_old_values(&mut self) {
        let takes_back = self.tagged.phrases().iter().any(|clause| {
            let mut pieces = (0..clause.len()).map(|at| &clause[at..=at]);
            Cue::Denial.occur_in(clause)
                || Cue::Former.occur_in(clause)
                || pieces.any(|piece| Cue::Correction.occur_in(piece))
        });
        for span in self.spans.iter_mut().filter(|span| span.is_old) {
            let before = words(&self.tagged.text[..span.bytes.start]);
            span.is_old = takes_back || before.last().is_some_and(|word| Cue::Source.hold(word));
        }
    }

    /// In an edit such as «размер штрафа следует читать как 9000», a figure of doubtful role goes to the one value
    /// of its type that the message names.
    pub(super) fn follow_named_values(&mut self) {
        let said = words(&self.tagged.text);
        let is_figure =
            |index: &usize| self.spans[*index].term().is_empty() && self.is_figure_or_vague(&self.spans[*index]);
        let [index] = (0..self.spans.len()).filter(is_figure).collect::<Vec<_>>()[..] else {
            return;
        };
        let span = &self.spans[index];
        let mut named = Vec::new();
        for (slot, stated) in self.deal.stated() {
            let Some(term) = self.context.profile.term(&slot.term) else {
                continue;
            };
            let is_named = term.words.occur_in(&said) || super::edits::overlap(&words(&term.label), &said) > 0;
            let value = self.value_of(span, term, Some(&stated.value));
            if is_named && stated.value.is_figure() && value.is_some() && !named.contains(&slot.term) {
                named.push(slot.term);
            }
        }
        if let [term] = &named[..]
            && (span.confidence() < super::MIN_CONFIDENCE || span.role == "figure")
        {
            self.spans[index].role.clone_from(term);
            self.spans[index].terms = vec![(String::new(), 1.0)];
        }
    }

    /// «Поменяй цену на 21 рубль» names the new price. Only a word of raising or lowering makes it a difference.
    pub(super) fn check_shifts(&mut self) {
        for span in self.spans.iter_mut().filter(|span| span.shift.is_some()) {
            let clause = self.tagged.quote(&span.bytes);
            if !Cue::Shift.occur_in(&words(clause)) && !clause.contains(['+', '−']) {
                span.shift = None;
            }
        }
    }

    /// In «2500 за час, хотя нет, 2200», the later figure takes the role of the earlier, which becomes an old value.
    pub(super) fn follow_corrections(&mut self) {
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
            let is_corrected = corrects(gap)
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

    /// In «не 200, а 180» and «75 вместо 60», the two figures are of one term, whatever roles they were given.
    pub(super) fn follow_contrasts(&mut self) {
        let is_figure =
            |index: &usize| self.spans[*index].term().is_empty() && self.is_figure_or_vague(&self.spans[*index]);
        let figures: Vec<usize> = (0..self.spans.len()).filter(is_figure).collect();
        for pair in figures.windows(2) {
            let [first, second] = [&self.spans[pair[0]], &self.spans[pair[1]]];
            let gap = &self.tagged.text[first.bytes.end..second.bytes.start];
            let is_corrected = first.is_old && corrects(gap);
            let is_denied = |span: &Span| {
                let before = words(&self.tagged.text[..span.bytes.start]);
                before.last().is_some_and(|word| Cue::Denial.hold(word))
            };
            let olds = if is_denied(first) == is_denied(second) {
                [first.is_old, second.is_old]
            } else {
                [first, second].map(is_denied)
            };
            if olds[0] == olds[1] || !is_corrected && !Cue::Contrast.occur_in(&words(gap)) {
                continue;
            }
            let (old, new) = if olds[0] {
                (pair[0], pair[1])
            } else {
                (pair[1], pair[0])
            };
            let held = self
                .slot_holding(&self.spans[old])
                .and_then(|slot| Some((self.context.profile.term(&slot.term)?, &self.deal.get(&slot)?.value)));
            let is_held =
                held.is_some_and(|(term, value)| self.value_of(&self.spans[new], term, Some(value)).is_some());
            let surer = if first.confidence() > second.confidence() {
                first
            } else {
                second
            };
            // An old value that the deal holds tells the term itself.
            let role = if is_corrected { first } else { surer }.role.clone();
            if is_held {
                self.spans[new].role = "figure".into();
            } else {
                self.spans[old].role.clone_from(&role);
                self.spans[new].role = role;
            }
            for index in [old, new] {
                self.spans[index].is_old = index == old;
                self.spans[index].terms = vec![(String::new(), 1.0)];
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
