//! Telling whose name a message corrects.

use sufler_lang::{Word, is_typo_of, words};

use super::{Reader, SHORT_MESSAGE_SPANS};
use crate::{deal::Operation, parties::Party, vocabulary::Cue};

impl Reader<'_> {
    /// Gives the party that the message calls by a name that it denies, with those words: «не Утро Плюс, а …».
    pub(super) fn denied_party(&self) -> Option<(usize, String)> {
        let text = &self.tagged.text;
        let all = words(text);
        for (at, _) in all.iter().enumerate().filter(|(_, word)| Cue::Denial.hold(word)) {
            for (index, party) in self.deal.parties.named.iter().enumerate() {
                let name = words(party.name.as_deref().unwrap_or_default());
                let is_of_name = |word: &&Word| name.iter().any(|own| own.resembles(word));
                let said: Vec<&Word> = all[at + 1..].iter().take_while(is_of_name).collect();
                if let (Some(first), Some(last)) = (said.first(), said.last()) {
                    return Some((index, text[first.span.start..last.span.end].to_owned()));
                }
            }
        }
        None
    }

    /// People don't mistake their own name, so a correction that doesn't say «мы» is of the other party's.
    pub(super) fn misnamed(&self, party: &Party) -> Option<usize> {
        let parties = &self.deal.parties;
        let other = parties.index_of(parties.side_of_user()?.other())?;
        let is_alike = parties.named[other].status == party.status && !party.is_user;
        (is_alike && Cue::Renaming.occur_in(&words(&self.tagged.text))).then_some(other)
    }

    /// «Фамилия у него Нестерчук» respells a word of a name.
    pub(super) fn read_respelling(&mut self) {
        let said = words(&self.tagged.text);
        if !Cue::Renaming.occur_in(&said)
            || self.tagged.spans.len() > SHORT_MESSAGE_SPANS
            || self.deal.parties != self.context.deal.parties
        {
            return;
        }
        for (index, party) in self.context.deal.parties.named.iter().enumerate() {
            let mut name = party.name.clone().unwrap_or_default();
            let own = words(&name);
            for word in said
                .iter()
                .filter(|word| self.tagged.text[word.span.clone()].starts_with(char::is_uppercase))
            {
                let is_slip = |old: &&Word| {
                    is_typo_of(&old.form, &word.form)
                        && !word.form.starts_with(&old.form)
                        && old.lemma() != word.lemma()
                };
                if let Some(old) = own.iter().find(is_slip) {
                    name.replace_range(old.span.clone(), &self.tagged.text[word.span.clone()]);
                    self.take_stretch(word.span.clone());
                    let party = Party {
                        name: Some(name),
                        ..party.clone()
                    };
                    return self.perform(Operation::PutParty(index, party));
                }
            }
        }
    }
}

/// «Не Воронец, а Воронцов» changes one word of a full name.
pub(super) fn with_word_replaced(known: &Party, old: &Party, new: &Party) -> Option<String> {
    let (whole, old, new) = (known.name.as_ref()?, words(old.name.as_ref()?), new.name.as_ref()?);
    let own = words(whole);
    let replaced = own
        .iter()
        .find(|word| old.len() == 1 && word.resembles(&old[0]))
        .filter(|_| own.len() > 1 && !new.contains(' ') && known.form.is_none())?;
    Some(format!(
        "{}{new}{}",
        &whole[..replaced.span.start],
        &whole[replaced.span.end..]
    ))
}
