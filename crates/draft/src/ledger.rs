//! The user's words that the contract doesn't express, and the questions that would settle them.
//!
//! Some were never placed by a reader, and are kept in the deal. The rest are found anew each time: values that no
//! clause has written, figures that disagree, and parties whose roles aren't known.

use sufler_domain::{Message, escape_markdown, message};
use sufler_lang::Language;

use crate::{
    MESSAGES,
    arithmetic::{Discrepancy, discrepancies},
    assemble::{Contract, party_name},
    conversation::Conversation,
    deal::{Deal, Guess, Operation, Slot},
    parties::Party,
    profile::Profile,
    value::Value,
};

/// A reply lists no more than this many. The output and the file have them all.
const MAX_LISTED: usize = 12;

pub(crate) struct OpenItem {
    pub(crate) words: Vec<String>,
    pub(crate) question: Option<Message>,
    pub(crate) guesses: Vec<Guess>,
    /// These settle it by leaving it out.
    pub(crate) dismissal: Vec<Operation>,
}

pub(crate) fn open_items(profile: &Profile, deal: &Deal, contract: &Contract<'_>, language: Language) -> Vec<OpenItem> {
    let mut items = Vec::new();
    let mut accounted = contract.expressed.clone();
    if contract.lacks_roles && deal.parties.are_known() {
        items.push(about_roles(profile, deal, language));
    }
    for (discrepancy, slots) in discrepancies(deal) {
        accounted.extend(slots.iter().cloned());
        items.push(about_discrepancy(discrepancy, &slots, deal));
    }
    // The latest message's doubts come first, so that the question is about what has just been said.
    let mut latest_first: Vec<_> = deal.unplaced.iter().collect();
    latest_first.sort_by_key(|unplaced| std::cmp::Reverse(unplaced.message));
    for unplaced in latest_first {
        let settle = Operation::Settle(unplaced.words.clone());
        let mut guesses = unplaced.guesses.clone();
        for guess in &mut guesses {
            guess.operations.push(settle.clone());
        }
        let question = match &guesses[..] {
            [] => None,
            [only] => Some(message!(MESSAGES, "ask_guess", guess = escape_markdown(&only.label))),
            _ if unplaced.topic == crate::term::Topic::Parties => Some(message!(MESSAGES, "ask_whose")),
            _ => Some(message!(MESSAGES, "ask_which")),
        };
        items.push(OpenItem {
            words: vec![unplaced.words.clone()],
            question,
            guesses,
            dismissal: vec![settle],
        });
    }
    for (slot, stated) in deal.stated().into_iter().filter(|(slot, _)| !accounted.contains(slot)) {
        if let Some(item) = items.iter_mut().find(|item| item.words == [stated.quote.clone()]) {
            item.dismissal.push(Operation::Unset(slot));
            continue;
        }
        let needs_side = (stated.value.is("we") || stated.value.is("they")) && deal.parties.side_of_user().is_none();
        let guess = |side| Guess {
            label: message!(
                MESSAGES,
                "we_are",
                role = profile.role(side).name_in(language).to_lowercase()
            )
            .text(language),
            operations: vec![Operation::SetUserSide(side)],
        };
        items.push(OpenItem {
            words: vec![stated.quote.clone()],
            question: needs_side.then(|| message!(MESSAGES, "ask_side")),
            guesses: profile.sides().into_iter().filter(|_| needs_side).map(guess).collect(),
            dismissal: vec![Operation::Unset(slot)],
        });
    }
    items
}

fn about_roles(profile: &Profile, deal: &Deal, language: Language) -> OpenItem {
    let role = profile.roles[0].name_in(language).to_lowercase();
    let mut guesses = Vec::new();
    for (index, party) in deal.parties.named.iter().enumerate() {
        let first = Party {
            side: Some(profile.sides()[0]),
            ..party.clone()
        };
        guesses.push(Guess {
            label: message!(
                MESSAGES,
                "term_with_value",
                term = sufler_lang::capitalised(&role),
                value = party_name(party).text()
            )
            .text(language),
            operations: vec![Operation::PutParty(index, first)],
        });
    }
    let mut words: Vec<String> = deal.parties.named.iter().map(|party| party.quote.clone()).collect();
    words.dedup();
    OpenItem {
        words,
        question: Some(message!(MESSAGES, "ask_roles", role)),
        guesses,
        dismissal: Vec::new(),
    }
}

fn about_discrepancy(discrepancy: Discrepancy, slots: &[Slot], deal: &Deal) -> OpenItem {
    let mut words: Vec<String> = slots
        .iter()
        .filter_map(|slot| Some(deal.get(slot)?.quote.clone()))
        .collect();
    words.dedup();
    let mut item = OpenItem {
        words,
        question: None,
        guesses: Vec::new(),
        dismissal: slots.iter().cloned().map(Operation::Unset).collect(),
    };
    item.question = Some(match discrepancy {
        Discrepancy::Items { computed, stated } => {
            item.guesses.push(Guess {
                label: Value::Money(computed).in_short(),
                operations: item.dismissal.clone(),
            });
            message!(
                MESSAGES,
                "items_disagree",
                computed = computed.in_short(),
                stated = stated.in_short()
            )
        }
        Discrepancy::Payments {
            computed: Some(computed),
            total: Some(total),
        } => {
            message!(
                MESSAGES,
                "payments_disagree",
                computed = computed.in_short(),
                total = total.in_short()
            )
        }
        Discrepancy::Payments { .. } => message!(MESSAGES, "shares_disagree"),
    });
    item
}

impl Conversation<'_> {
    pub(crate) fn open_items(&self, profile: &Profile, contract: &Contract<'_>) -> Vec<OpenItem> {
        let mut items = open_items(profile, &self.state.deal, contract, self.state.language);
        // What was left out of a contract that is signed is no part of its addendum.
        if let Some(signed) = self
            .state
            .addendum
            .as_ref()
            .and_then(|addendum| addendum.signed.as_ref())
        {
            let old = crate::assemble::assemble(profile, signed, self.style(), self.today);
            let old = open_items(profile, signed, &old, self.state.language);
            items.retain(|item| old.iter().all(|old| old.words != item.words));
        }
        items
    }

    /// Only one question is put at a time, so that a bare «да» has one meaning.
    pub(crate) fn asked_item(items: &[OpenItem]) -> Option<&OpenItem> {
        items.iter().find(|item| !item.guesses.is_empty())
    }

    pub(crate) fn list_of_open_items(&self, items: &[OpenItem]) -> Option<String> {
        items.first()?;
        let asked = Self::asked_item(items);
        let mut lines = vec![self.say(message!(MESSAGES, "unplaced_heading"))];
        for item in items.iter().take(MAX_LISTED) {
            let quoted: Vec<String> = item
                .words
                .iter()
                .map(|words| format!("«{}»", escape_markdown(words)))
                .collect();
            let is_put = item.guesses.is_empty() || asked.is_some_and(|asked| std::ptr::eq(asked, item));
            let question = item
                .question
                .clone()
                .filter(|_| is_put)
                .map(|question| format!(". {}", self.say(question)));
            lines.push(format!("- {}{}", quoted.join(", "), question.unwrap_or_default()));
        }
        if items.len() > MAX_LISTED {
            lines.push(self.say(message!(MESSAGES, "unplaced_more", count = items.len() - MAX_LISTED)));
        }
        if self.state.reason.is_some() && items.iter().any(|item| item.question.is_none()) {
            lines.push(format!("\n{}", self.say(message!(MESSAGES, "unplaced_hint"))));
        }
        Some(lines.join("\n"))
    }

    pub(crate) fn buttons_of_open_items(&self, items: &[OpenItem]) -> Vec<String> {
        match Self::asked_item(items).map(|item| &item.guesses[..]) {
            Some([_]) => vec![
                self.say(message!(MESSAGES, "button_yes")),
                self.say(message!(MESSAGES, "button_no")),
            ],
            Some(guesses) => guesses.iter().map(|guess| guess.label.clone()).collect(),
            None if self.state.reason.is_some() => vec![self.say(message!(MESSAGES, "button_dismiss"))],
            None => Vec::new(),
        }
    }
}
