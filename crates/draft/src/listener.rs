//! Finding what a message means: by a button, by a model, or by code's reader. The deal is then changed to suit.

use serde_json::json;
use sufler_domain::{Message, Phase, message};
use sufler_lang::{Language, fold};

use crate::{
    MESSAGES,
    assemble::Contract,
    catalog::{Catalog, FALLBACK},
    conversation::Conversation,
    deal::{Deal, Guess, Operation, Slot, Unplaced},
    model::{Audit, Clauses, Extraction},
    parties::Party,
    profile::Profile,
    reader::{self, Act, Context, Heard, Order, Tagged},
    rows,
    term::Topic,
};

impl<'a> Conversation<'a> {
    fn context<'c>(
        &'c self,
        profile: &'c Profile,
        contract: Option<&'c Contract<'c>>,
        asked: &'c [String],
    ) -> Context<'c> {
        Context {
            catalog: &self.skill.catalog,
            profile,
            deal: &self.state.deal,
            contract,
            asked,
            message: self.state.message_count,
            today: self.today,
            language: self.state.language,
        }
    }

    /// Reads this turn's message, or an earlier one again, and changes the deal.
    pub(crate) async fn hear(&mut self, profile: &'a Profile, earlier: Option<&Tagged>, asked: &[String]) -> Heard {
        let tagged = earlier.unwrap_or(&self.tagged);
        let contract = self.contract(profile);
        let context = self.context(profile, Some(&contract).filter(|_| self.state.reason.is_some()), asked);
        let mut heard = match self.pressed_button(context, &contract).filter(|_| earlier.is_none()) {
            Some(pressed) => pressed,
            None => {
                self.host.note(Phase::Pre, "phrases", json!(tagged.report()));
                let own = reader::read(tagged, context);
                let task = Extraction {
                    context,
                    text: &tagged.text,
                    said: self.state.texts(),
                };
                // A clause that is dictated is taken word for word, so a model has nothing to read in it.
                let proposed = if own.is_dictation {
                    None
                } else {
                    self.host.ask(task).await
                };
                match proposed {
                    Some(proposed) => reconciled(proposed, own, context),
                    None => own,
                }
            }
        };
        if heard.has(Order::Swap) {
            heard.operations.push(Operation::SwapParties);
        }
        if heard.has(Order::Dismiss) {
            let dismissals = self
                .open_items(profile, &contract)
                .into_iter()
                .flat_map(|item| item.dismissal);
            heard.operations.splice(0..0, dismissals);
        }
        self.perform(heard.operations.clone(), profile);
        self.fill_in_own_party(profile);
        heard
    }

    pub(crate) fn perform(&mut self, operations: Vec<Operation>, profile: &Profile) {
        for operation in operations {
            self.state.deal.apply(operation, profile);
        }
    }

    /// Tells whether the message answers a question about the unplaced, or edits a row of the table of terms.
    pub(crate) fn is_button(&self) -> bool {
        self.profile().is_some_and(|profile| {
            let contract = self.contract(profile);
            self.pressed_button(self.context(profile, Some(&contract), &[]), &contract)
                .is_some()
        })
    }

    fn pressed_button(&self, context: Context<'_>, contract: &Contract<'_>) -> Option<Heard> {
        let mut heard = Heard {
            is_button: true,
            ..Heard::default()
        };
        let is_typed = |label: &str| fold(label).split_whitespace().eq(fold(self.text).split_whitespace());
        if let Some(operations) = rows::read_edit(self.text, context) {
            heard
                .remarks
                .extend(operations.is_empty().then(|| message!(MESSAGES, "value_unreadable")));
            heard.operations = operations;
            return Some(heard);
        }
        let orders = [
            (message!(MESSAGES, "button_stop"), Order::Stop),
            (message!(MESSAGES, "button_dismiss"), Order::Dismiss),
            (message!(MESSAGES, "button_plain"), Order::Plain),
            (message!(MESSAGES, "button_short"), Order::Short),
        ];
        if let Some((_, order)) = orders.into_iter().find(|(label, _)| is_typed(&self.say(label.clone()))) {
            heard.orders.push(order);
            return Some(heard);
        }
        let items = self.open_items(context.profile, contract);
        let item = Self::asked_item(&items)?;
        let chosen = item.guesses.iter().find(|guess| is_typed(&guess.label));
        heard.operations = match (chosen, &item.guesses[..], self.tagged.act) {
            (Some(guess), ..) | (_, [guess], Act::Yes) => guess.operations.clone(),
            // The words stay unplaced, and are no longer asked about.
            (_, [_], Act::No) => {
                let asked = context
                    .deal
                    .unplaced
                    .iter()
                    .filter(|unplaced| item.words.contains(&unplaced.words));
                heard.remarks.push(message!(MESSAGES, "say_it_again"));
                asked
                    .map(|unplaced| Operation::Leave(Unplaced::new(&unplaced.words, unplaced.topic)))
                    .collect()
            }
            _ => return None,
        };
        Some(heard)
    }

    /// The owner's details go to the party of the owner's name, or to a user who has named none.
    fn fill_in_own_party(&mut self, profile: &Profile) {
        let (Some(own), parties) = (&self.skill.own_party, &self.state.deal.parties) else {
            return;
        };
        let is_nameless = |party: &Party| {
            party.is_user && party.name.is_none() && party.status.is_none_or(|status| Some(status) == own.status)
        };
        let known = parties
            .named
            .iter()
            .position(|party| party.has_name_of(own) || is_nameless(party));
        let is_vacant =
            parties.named.len() < 2 && parties.user_side.is_some() && parties.named.iter().all(|party| !party.is_user);
        let Some(index) = known.or(is_vacant.then_some(parties.named.len())) else {
            return;
        };
        let mut party = own.clone();
        match parties.named.get(index) {
            Some(said) => party.absorb(said.clone()),
            None => party.side = parties.user_side,
        }
        party.is_user |= parties.named.iter().all(|other| !other.is_user);
        self.perform(vec![Operation::PutParty(index, party)], profile);
    }

    /// Lets a model write clauses for the words of these messages that no term can hold.
    pub(crate) async fn write_missing_clauses(&mut self, profile: &'a Profile, before: &Deal) {
        let contract = self.contract(profile);
        let old = crate::ledger::open_items(profile, before, &self.contract_of(profile, before), self.state.language);
        let mut items = self.open_items(profile, &contract);
        items.retain(|item| item.question.is_none() && old.iter().all(|old| old.words != item.words));
        let context = self.context(profile, Some(&contract), &[]);
        if let Some(task) = Clauses::new(context, items, self.state.texts(), before == &Deal::default()) {
            let operations = self.host.ask(task).await;
            self.perform(operations, profile);
        }
    }

    /// Lets a model compare the contract with the conversation. What it finds is unplaced.
    pub(crate) async fn audit(&mut self, profile: &'a Profile) {
        let contract = self.contract(profile);
        let task = Audit {
            paper: &contract.paper,
            said: self.state.texts(),
            known: self
                .open_items(profile, &contract)
                .into_iter()
                .flat_map(|item| item.words)
                .collect(),
        };
        let operations = self.host.ask(task).await;
        self.perform(operations, profile);
    }
}

/// The model's reading stands, but where both readers give one term different figures, or one party different roles,
/// the user is asked.
fn reconciled(mut proposed: Heard, own: Heard, context: Context<'_>) -> Heard {
    let after = |heard: &Heard| {
        let mut deal = context.deal.clone();
        for operation in &heard.operations {
            deal.apply(operation.clone(), context.profile);
        }
        deal
    };
    let by_model = after(&proposed);
    let by_code = after(&own);
    for (term, stated) in by_model
        .terms
        .iter()
        .filter(|(_, stated)| stated.message == context.message)
    {
        let is_rival = |other: &&crate::deal::Stated| {
            let is_alike = std::mem::discriminant(&other.value) == std::mem::discriminant(&stated.value);
            let differs = match (&other.value, &stated.value) {
                (crate::value::Value::Period(a), crate::value::Value::Period(b)) => {
                    a.days() != b.days() && a.count() != b.count()
                }
                (a, b) => a != b,
            };
            other.message == context.message
                && other.value.is_figure()
                && is_alike
                && differs
                && by_code.unplaced == context.deal.unplaced
        };
        let Some(rival) = by_code.terms.get(term).filter(is_rival) else {
            continue;
        };
        let guesses = [stated, rival].map(|own| Guess {
            label: own.value.in_short(),
            operations: vec![Operation::Set(Slot::of(term), own.clone())],
        });
        proposed
            .operations
            .retain(|operation| !matches!(operation, Operation::Set(slot, _) if slot.term == *term));
        proposed.operations.push(Operation::Leave(Unplaced {
            about: Some(term.clone()),
            is_answer: true,
            message: context.message,
            guesses: guesses.into(),
            ..Unplaced::new(
                &stated.quote,
                context.profile.term(term).map_or(Topic::Misc, |term| term.topic),
            )
        }));
    }
    let side_by_code = |party: &Party| {
        by_code
            .parties
            .side_of(by_code.parties.named.iter().position(|own| own.has_name_of(party))?)
    };
    let are_opposed = |index: usize| {
        side_by_code(&by_model.parties.named[index])
            .zip(by_model.parties.side_of(index))
            .is_some_and(|(a, b)| a != b)
    };
    if own.is_sure_of_sides
        && context.deal.parties.named.is_empty()
        && by_model.parties.are_known()
        && (0..2).all(are_opposed)
    {
        proposed
            .operations
            .retain(|operation| !matches!(operation, Operation::SetUserSide(_)));
        for operation in &mut proposed.operations {
            if let Operation::PutParty(_, party) = operation {
                party.side = None;
            }
        }
    }
    if proposed.operations.is_empty() && proposed.orders.is_empty() {
        proposed.act = own.act;
    }
    proposed
}

/// Reads the setting `own_details`.
pub(crate) fn read_own_party(card: &str, catalog: &Catalog) -> Result<Party, Message> {
    let unreadable = || message!(MESSAGES, "own_details_unreadable");
    let context = Context {
        catalog,
        profile: catalog.profile(FALLBACK).ok_or_else(unreadable)?,
        deal: &Deal::default(),
        contract: None,
        asked: &[],
        message: 0,
        today: jiff::civil::Date::ZERO,
        language: Language::Russian,
    };
    let heard = reader::read(&Tagged::new(card), context);
    let mut deal = Deal::default();
    for operation in heard.operations {
        deal.apply(operation, context.profile);
    }
    match (&deal.parties.named[..], deal.unplaced.first()) {
        (_, Some(unplaced)) => Err(message!(MESSAGES, "own_details_unclear", words = unplaced.words)),
        ([party], _) if party.name.is_some() => Ok(Party {
            side: None,
            is_user: false,
            ..party.clone()
        }),
        _ => Err(unreadable()),
    }
}
