//! Reading the parties' numbers, addresses and signers, and telling whose they are.

use std::{collections::BTreeMap, ops::Range, sync::LazyLock};

use regex::Regex;
use sufler_domain::message;

use super::{MIN_CONFIDENCE, MIN_CONFIDENCE_OF_WORDS, Reader, descriptions::balanced, named};
use crate::{
    MESSAGES,
    deal::{Operation, Unplaced},
    facts::side_named,
    parties::{Detail, Party, Status},
    term::Topic,
    vocabulary::WORDS,
};

pub(super) static DETAILS: LazyLock<Vec<(Detail, Regex)>> = LazyLock::new(|| {
    let compile = |(detail, [label, value]): (&Detail, &[String; 2])| {
        let pattern = format!(r"(?i)\b{label}[\s:№—–-]*({value})");
        (*detail, Regex::new(&pattern).expect("the built-in patterns are valid"))
    };
    WORDS.details.iter().map(compile).collect()
});

impl Reader<'_> {
    /// Gives each detail with its place. Numbers are found by their form, and the rest by the network.
    pub(super) fn find_details(&mut self) -> Vec<(Range<usize>, Detail, String)> {
        let mut found: Vec<(Range<usize>, Detail, String)> = Vec::new();
        for (detail, form) in DETAILS.iter() {
            for parts in form.captures_iter(&self.tagged.text) {
                let Some(value) = parts.get(1) else { continue };
                let mut text = value.as_str().to_owned();
                text.retain(|letter| letter != ' ' || *detail == Detail::Phone);
                if !found.iter().any(|(known, ..)| known.contains(&value.start())) {
                    found.push((value.range(), *detail, text));
                    self.take_stretch(parts.get_match().range());
                }
            }
        }
        for span in self.take(|span| span.role.starts_with("party.") && span.confidence() >= MIN_CONFIDENCE_OF_WORDS) {
            let text = balanced(&self.tagged.text[self.with_quotation_marks(&span.bytes)]);
            let detail = span
                .role
                .strip_prefix("party.")
                .and_then(named)
                .filter(|_| !span.is_old);
            found.extend(detail.map(|detail| (span.bytes, detail, text)));
        }
        found.sort_by_key(|(bytes, ..)| bytes.start);
        found
    }

    /// A detail belongs to the party that is named last before it, or else first after it.
    pub(super) fn file_details(
        &mut self,
        details: Vec<(Range<usize>, Detail, String)>,
        mut owners: Vec<(usize, usize)>,
    ) {
        for span in self.take(|span| span.role == "whose") {
            let parties = &self.deal.parties;
            let side = side_named(span.term(), &self.deal).filter(|_| span.confidence() >= MIN_CONFIDENCE);
            let user = parties
                .named
                .iter()
                .position(|party| party.is_user)
                .filter(|_| span.term() == "we");
            let index = side.and_then(|side| parties.index_of(side)).or(user);
            if let (None, Some(side), true) = (index, side, parties.named.len() < 2) {
                owners.push((span.bytes.start, parties.named.len()));
                self.perform(Operation::PutParty(
                    parties.named.len(),
                    Party {
                        side: Some(side),
                        ..Party::default()
                    },
                ));
            }
            owners.extend(index.map(|index| (span.bytes.start, index)));
        }
        owners.sort_unstable();
        let mut cards: BTreeMap<Option<usize>, Party> = BTreeMap::new();
        for (bytes, detail, text) in details {
            if !detail.is_valid(&text) {
                let words = format!("{} {text}", detail.label());
                self.heard
                    .remarks
                    .push(message!(MESSAGES, "detail_invalid", detail = words));
                self.leave(Unplaced::new(&words, Topic::Parties));
                continue;
            }
            let owner = owners
                .iter()
                .rfind(|(start, _)| *start < bytes.start)
                .or(owners.first());
            let card = cards.entry(owner.map(|(_, index)| *index)).or_default();
            // A second account or address has no place of its own.
            if card.details.get(&detail).is_some_and(|first| *first != text) {
                self.leave(Unplaced::new(self.tagged.quote(&bytes), Topic::Parties));
            } else {
                card.details.insert(detail, text);
            }
        }
        for (owner, mut card) in cards {
            let Some(index) = owner.or_else(|| self.owner_by_number(&card)) else {
                let listed: Vec<String> = card
                    .details
                    .iter()
                    .map(|(detail, text)| format!("{} {text}", detail.label()))
                    .collect();
                card.quote = listed.join(", ");
                self.ask_which_party(card, false);
                continue;
            };
            let is_mended = |unplaced: &&Unplaced| {
                card.details
                    .keys()
                    .any(|detail| unplaced.words.starts_with(detail.label()))
                    && unplaced.guesses.is_empty()
            };
            for words in self
                .context
                .deal
                .unplaced
                .iter()
                .filter(is_mended)
                .map(|unplaced| unplaced.words.clone())
            {
                self.perform(Operation::Settle(words));
            }
            self.put_party(index, card);
        }
    }

    /// A company's numbers are shorter than a person's, which tells whose they are if only one party is a company.
    fn owner_by_number(&self, card: &Party) -> Option<usize> {
        let length = |detail: Detail| card.details.get(&detail).map(String::len);
        let is_of_company = match (length(Detail::Inn), length(Detail::Ogrn)) {
            (Some(inn), _) => inn == 10,
            (_, Some(ogrn)) => ogrn == 13,
            _ if card.details.contains_key(&Detail::Signer) => true,
            _ => card.details.get(&Detail::Passport).map(|_| false)?,
        };
        let parties = &self.deal.parties;
        let fits = |index: &usize| {
            parties.named[*index]
                .status
                .is_none_or(|status| (status == Status::Company) == is_of_company)
        };
        let fitting: Vec<usize> = (0..parties.named.len()).filter(fits).collect();
        fitting
            .first()
            .copied()
            .filter(|_| fitting.len() == 1 && parties.are_known())
    }
}
