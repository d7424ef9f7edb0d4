//! What the nouns and verbs of a type's roles say of a party that stands beside them.

use sufler_lang::{Class, Word, words};

use super::{Reader, Span};
use crate::{parties::Side, vocabulary::Cue};

/// These are on the scale of the network's lead for the provider, which runs from -1 to 1.
const BY_NOUN: f32 = 2.0;
const BY_VERB: f32 = 1.2;
/// A role's noun may stand this many words before its party: «заказчик мы, ООО…», «хозяин, оказывается, …».
const NEAR_WORDS: usize = 3;

fn lead_for(side: Side) -> f32 {
    if side == Side::Provider { 1.0 } else { -1.0 }
}

impl Reader<'_> {
    /// Gives the words between a party and the party or the sentence's start before it, and likewise after it.
    pub(super) fn surroundings(&self, span: &Span) -> (&str, &str, bool) {
        let text = &self.tagged.text;
        let others = || self.tagged.spans.iter().filter(|other| other.role == "party");
        let start = others()
            .map(|other| other.bytes.end)
            .filter(|end| *end <= span.bytes.start)
            .max()
            .unwrap_or(0);
        let end = others()
            .map(|other| other.bytes.start)
            .filter(|start| *start >= span.bytes.end)
            .min();
        let before = text[start..span.bytes.start]
            .rsplit(['.', ';', '\n', '!', '?', ')'])
            .next()
            .unwrap_or_default();
        let whole = &text[span.bytes.end..end.unwrap_or(text.len())];
        let after = whole.split(['.', ';', '\n', '!', '?']).next().unwrap_or_default();
        (before, after, end.is_some() && after.len() == whole.len())
    }

    fn only_side(&self, holds: impl Fn(&crate::profile::Role) -> bool) -> Option<Side> {
        let sides: Vec<Side> = Side::BOTH
            .into_iter()
            .filter(|side| holds(self.context.profile.role(*side)))
            .collect();
        sides.first().copied().filter(|_| sides.len() == 1)
    }

    fn side_of_noun(&self, word: &Word) -> Option<Side> {
        let is_name = |role: &crate::profile::Role| {
            let name = sufler_lang::fold(&role.name);
            word.is(&name) || !word.known && sufler_lang::is_typo_of(&word.form, &name)
        };
        self.only_side(is_name).or(self.only_side(|role| role.nouns.hold(word)))
    }

    /// Gives how much likelier the words around a party make it the provider than the client.
    pub(super) fn lead_by_words(&self, span: &Span) -> f32 {
        let (before, after, has_next) = self.surroundings(span);
        let earlier = words(before);
        let later = words(after);
        // A noun after a party is its own only if it is set off: «ООО А (поставщик)», «ООО А, поставщик, …».
        let is_set_off = |word: &&Word| {
            let rest = after[word.span.end..].trim_start();
            rest.starts_with([')', ','])
                || rest.is_empty() && !has_next
                || later
                    .get(1)
                    .is_some_and(|next| next.is_conjunction() || self.side_of_noun(next).is_some())
        };
        let own_clause = words(before.rsplit(',').next().unwrap_or_default());
        let has_only_pronoun = own_clause
            .iter()
            .all(|word| !word.is_content() || Cue::Padding.hold(word));
        let near = if has_only_pronoun && !own_clause.iter().any(Word::is_conjunction) {
            &earlier
        } else {
            &own_clause
        };
        let follows_appositive = before.trim_start_matches(['»', '"', ' ']).starts_with(',')
            && earlier.len() == 1
            && before.trim_end().ends_with(',');
        let before_it = near
            .iter()
            .rev()
            .take(NEAR_WORDS)
            .take_while(|word| !word.is_preposition())
            .filter(|_| !follows_appositive);
        let by_noun = before_it
            .take_while(|word| !Cue::Contract.hold(word))
            .find_map(|word| self.side_of_noun(word));
        let in_brackets = later
            .first()
            .filter(|_| after.trim_start_matches(['»', '"', ' ']).starts_with('('));
        let by_noun = in_brackets
            .and_then(|word| self.side_of_noun(word))
            .or(by_noun)
            .or_else(|| self.side_of_noun(later.first().filter(is_set_off)?));
        if let Some(side) = by_noun {
            return BY_NOUN * lead_for(side);
        }
        // A verb right after a party that opens its clause is that party's own.
        let is_governed = own_clause.last().is_some_and(Word::is_preposition)
            || own_clause.iter().any(|word| word.class == Class::Verb);
        let own_words = words(after.split(',').next().unwrap_or_default());
        let verb = own_words
            .iter()
            .find(|word| !Cue::Padding.hold(word))
            .filter(|word| word.class == Class::Verb && !is_governed);
        // With no party before it in its clause, a verb in the third person is its own too: «покупает ИП Ким».
        let follows_party = own_clause.len() == earlier.len()
            && self
                .tagged
                .spans
                .iter()
                .any(|other| other.role == "party" && other.bytes.end + before.len() == span.bytes.start);
        let opening = own_clause.last().filter(|word| {
            word.has("Person", "3")
                && own_clause.iter().all(|own| own == *word || own.is_conjunction())
                && !follows_party
        });
        let by_verb = verb
            .or(opening)
            .and_then(|verb| self.only_side(|role| role.verbs.hold(verb)));
        by_verb.map_or(0.0, |side| BY_VERB * lead_for(side))
    }

    /// Gives the lead of the user's own party by what they say that they do: «снимаю», «хочу снять».
    pub(super) fn lead_of_user(&self) -> f32 {
        let all = words(&self.tagged.text);
        let is_own = |at: &usize| {
            all[*at].has("Person", "1") || *at > 0 && all[*at].has("VerbForm", "Inf") && all[at - 1].has("Person", "1")
        };
        let mut verbs = (0..all.len()).filter(is_own).map(|at| &all[at]);
        let side = verbs.find_map(|verb| self.only_side(|role| role.verbs.hold(verb)));
        side.map_or(0.0, |side| BY_VERB * lead_for(side))
    }

    /// In «банк продавца АО ТБанк», the company is a party's bank, and the role's noun says whose.
    pub(super) fn set_banks_apart(&mut self) {
        for mut span in self.take(|span| span.role == "party") {
            let before = words(self.surroundings(&span).0.rsplit(',').next().unwrap_or_default());
            let near = &before[before.len().saturating_sub(NEAR_WORDS)..];
            if Cue::Bank.occur_in(near) {
                span.role = "party.bank".into();
                span.terms = vec![(String::new(), 1.0)];
                let owner = near.iter().find_map(|word| self.side_of_noun(word));
                self.spans.extend(owner.map(|side| Span {
                    role: "whose".into(),
                    terms: vec![(side.id().into(), 1.0)],
                    bytes: span.bytes.start.saturating_sub(1)..span.bytes.start,
                    ..span.clone()
                }));
            }
            self.spans.push(span);
        }
        self.spans.sort_by_key(|span| span.bytes.start);
    }

    /// Tells whether «мы» or «я» stands right before a party.
    pub(super) fn is_called_own(&self, span: &Span) -> bool {
        words(self.surroundings(span).0)
            .last()
            .is_some_and(|word| Cue::Us.hold(word) && (word.has("Case", "Nom") || Cue::Possessive.hold(word)))
    }
}
