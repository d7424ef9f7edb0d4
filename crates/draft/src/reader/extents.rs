//! Where a span starts and ends. The network is seldom sure of that, above all for a description.

use std::ops::Range;

use sufler_lang::{Class, Word, words};

use super::{Reader, Span, parties::party_from};
use crate::vocabulary::Cue;

impl Reader<'_> {
    fn is_description(&self, span: &Span) -> bool {
        let term = self.context.profile.term_for(&span.role);
        span.term().is_empty() && term.is_some_and(|term| term.value_type.is_worded())
    }

    /// A span takes in all up to a later place, with the spans and the words that lie there.
    pub(super) fn extend(&mut self, index: usize, end: usize) {
        let added = self.spans[index].bytes.end..end;
        self.spans[index].text += &self.tagged.text[added.clone()];
        self.spans[index].bytes.end = end;
        self.spans.retain(|span| !added.contains(&span.bytes.start));
        self.untagged.retain(|word| !added.contains(&word.bytes.start));
    }

    /// A company's name without quotation marks goes on in small letters: «ООО Ситцевый дол», «АНО Лапа помощи».
    /// A status after «и» is another party: «ООО Бор и самозанятый».
    pub(super) fn mend_parties(&mut self) {
        let text = &self.tagged.text;
        for at in (0..self.spans.len()).rev() {
            let span = self.spans[at].clone();
            let typed = &text[span.bytes.clone()];
            if span.role != "party" || typed.contains(['«', '"']) || party_from(typed).form.is_none() {
                continue;
            }
            let own = words(typed);
            if let [.., name, and, last] = &own[..]
                && and.is_conjunction()
                && party_from(&last.form).name.is_none()
            {
                let start = span.bytes.start;
                let (first, second) = (start..start + name.span.end, start + last.span.start..span.bytes.end);
                let parts = [first, second].map(|bytes| Span {
                    text: text[bytes.clone()].to_owned(),
                    terms: vec![("unknown".into(), span.role_confidence())],
                    bytes,
                    ..span.clone()
                });
                self.spans.splice(at..=at, parts);
                continue;
            }
            let Some(next) = self
                .untagged
                .iter()
                .find(|word| text.get(span.bytes.end..word.bytes.start) == Some(" "))
            else {
                continue;
            };
            let word = Word::new(&text[next.bytes.clone()]);
            let ends_clause = text[next.bytes.end..]
                .chars()
                .next()
                .is_none_or(|mark| ",.;\n".contains(mark));
            let lacks_noun = own
                .last()
                .is_some_and(|last| Word::new(&last.form).class == Class::Adjective);
            let is_role = self.context.profile.roles.iter().any(|role| role.nouns.hold(&word));
            if word.class == Class::Noun && !is_role && (lacks_noun || ends_clause && word.has("Case", "Gen")) {
                self.extend(at, next.bytes.end);
            }
        }
        self.find_asked_statuses();
    }

    /// A description goes on to the end of a quoted title, and through a list that it opens.
    pub(super) fn continue_descriptions(&mut self) {
        let text = &self.tagged.text;
        let mut at = 0;
        while at < self.spans.len() {
            let span = &self.spans[at];
            let own = &text[span.bytes.clone()];
            let is_open = own.matches('«').count() > own.matches('»').count();
            let of_title = text[span.bytes.end..]
                .find(['»', '.'])
                .map(|length| span.bytes.end + length);
            let of_title = of_title.filter(|end| is_open && text[*end..].starts_with('»'));
            let next = self.spans.get(at + 1).filter(|next| self.continues(span, next, at + 2));
            let end = of_title.max(next.map(|next| next.bytes.end));
            match end.filter(|end| self.is_description(span) && *end > span.bytes.end) {
                Some(end) => self.extend(at, end),
                None => at += 1,
            }
        }
    }

    /// Tells whether a name with no figures of its own is more of the description before it: «торговля чаем и кофе»,
    /// or «финмодель, выручка и условия», where the words between would otherwise be lost.
    fn continues(&self, span: &Span, next: &Span, after: usize) -> bool {
        let gap = &self.tagged.text[span.bytes.end..next.bytes.start];
        let between = words(gap);
        let has_figures = self.spans.get(after).is_some_and(|figure| {
            figure.role.starts_with("item.")
                && !self.is_description(figure)
                && self.tagged.clause_index(figure.bytes.start) == self.tagged.clause_index(next.bytes.start)
        });
        let is_linked = if span.role == next.role {
            between.iter().any(|word| word.class == Class::Noun) && between.iter().all(|word| word.class != Class::Verb)
        } else {
            matches!(&between[..], [only] if only.is_conjunction()) && !gap.contains(',')
        };
        next.role == "item.name" && is_linked && !has_figures && !gap.contains(['.', ';', ':', '\n', '!', '?'])
    }

    /// Spans of one role that only a pronoun or a sign parts are one. Of two choices, the likelier stands.
    pub(super) fn join_neighbours(&mut self) {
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
    pub(super) fn widen_descriptions(&mut self) {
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
}
