//! Giving pasted details to the party whose they are.

use sufler_domain::escape_markdown;

use crate::{
    conversation::Conversation,
    details::{Card, Detail},
    parties::{Mentions, Parties, Status},
    phrase::Message,
    profile::Profile,
    scan::Stance,
    vocabulary::Cue,
};

impl Conversation<'_> {
    /// Files the message's details, or asks whose they are. Returns the text that is left to read.
    pub(super) fn take_cards(
        &mut self,
        profile: &Profile,
        remarks: &mut Vec<String>,
        choices: &mut Vec<String>,
    ) -> String {
        let waiting = self.state.unclaimed.take().filter(|_| {
            self.text.split_whitespace().count() <= 4 && Card::split(self.text, false).iter().all(Card::is_empty)
        });
        let text = waiting
            .map(|details| format!("{}\n{details}", self.text))
            .filter(|text| {
                Card::split(text, true)
                    .iter()
                    .any(|card| self.owner(profile, card).is_some())
            });
        let text = text.unwrap_or_else(|| self.text.into());
        let message = Message::new(&text);
        let is_about_a_party = message.words().iter().any(|word| {
            word.is_any(&[
                "реквизит",
                "директор",
                "гендиректор",
                "юридический",
                "юр",
                "тел",
                "телефон",
                "почта",
            ]) || profile
                .roles
                .iter()
                .any(|role| sufler_lang::fold(&role.name) == word.lemma())
        });
        let cards = Card::split(
            &text,
            is_about_a_party
                || message
                    .words()
                    .first()
                    .is_some_and(|first| Cue::Us.hold(first) || first.form == "их"),
        );
        if cards.iter().all(Card::is_empty) {
            return text;
        }
        for card in cards {
            remarks.extend(card.wrong.iter().map(|(detail, number)| {
                let (label, number) = (detail.label(), escape_markdown(number));
                self.say(
                    format!(
                        "{label} {number} не проходит проверку: в нём ошибка, поэтому он не вписан. Проверьте цифры."
                    ),
                    format!("{label} {number} fails its check, so it is left out. Check the digits."),
                )
            }));
            if !self.file_card(profile, &card) && !card.details.is_empty() {
                remarks.push(self.say("Чьи это реквизиты?", "Whose details are these?").into());
                *choices = profile
                    .roles
                    .iter()
                    .map(|role| self.either(&role.name, &role.en).to_owned())
                    .collect();
                self.state.unclaimed = Some(text.clone());
            }
        }
        String::new()
    }

    /// Tells whether it was clear whose the card is.
    pub(crate) fn file_card(&mut self, profile: &Profile, card: &Card) -> bool {
        let Some(role) = self.owner(profile, card) else {
            return false;
        };
        let named = named_in(profile, card).named.into_iter().next().unwrap_or_default();
        let party = self.state.facts.parties.in_role_mut(role);
        if party.name.is_none() || party.may_be(&named) && named.name > party.name {
            (party.name, party.form, party.status) = (
                named.name,
                named.form.or(party.form.take()),
                party.status.or(named.status),
            );
        }
        party.details.extend(card.details.clone());
        true
    }

    /// By a name, a role or a pronoun around the details; or else by the length of the ИНН, if only one party is a company.
    fn owner(&self, profile: &Profile, card: &Card) -> Option<usize> {
        let (parties, message) = (&self.state.facts.parties, Message::new(&card.rest));
        let only = |test: &dyn Fn(usize) -> bool| (test(0) != test(1)).then(|| usize::from(test(1)));
        let named = named_in(profile, card).named.pop();
        let by_name = named.filter(|named| named.name.is_some()).and_then(|named| {
            only(&|role| {
                parties
                    .in_role(role)
                    .is_some_and(|party| party.name.is_some() && party.may_be(&named))
            })
        });
        let is_mentioned = |name: &String| {
            sufler_lang::words(name)
                .first()
                .is_some_and(|first| message.words().iter().any(|word| word.resembles(first)))
        };
        let by_name = by_name.or_else(|| {
            only(&|role| {
                parties
                    .in_role(role)
                    .and_then(|party| party.name.as_ref())
                    .is_some_and(is_mentioned)
            })
        });
        let by_role = || {
            let role_words = |role: usize| sufler_lang::words(&profile.roles[role].name);
            only(&|role| {
                role_words(role)
                    .iter()
                    .all(|name| message.words().iter().any(|word| word.resembles(name)))
                    || profile.roles[role].nouns.occur_in(&message.words())
            })
        };
        let by_side = || {
            parties.user_role().and_then(|user| {
                if message.has(Cue::Us) {
                    Some(user)
                } else {
                    message.has(Cue::Them).then_some(1 - user)
                }
            })
        };
        let is_company = |role: usize| {
            parties
                .in_role(role)
                .and_then(|party| party.status)
                .map(|status| status == Status::Company)
        };
        let company_number = match (card.details.get(&Detail::Inn), card.details.get(&Detail::Ogrn)) {
            (Some(inn), _) => Some(inn.len() == 10),
            (_, Some(ogrn)) => Some(ogrn.len() == 13),
            _ => card
                .details
                .contains_key(&Detail::Signer)
                .then_some(true)
                .or(card.details.contains_key(&Detail::Passport).then_some(false)),
        };
        let by_number = || {
            company_number
                .filter(|_| parties.are_known())
                .and_then(|wanted| only(&|role| is_company(role) != Some(!wanted)))
        };
        by_name.or_else(by_role).or_else(by_side).or_else(by_number)
    }
}

fn named_in(profile: &Profile, card: &Card) -> Parties {
    let (mut mentions, mut parties) = (Mentions::default(), Parties::default());
    for phrase in &Message::new(&card.rest).phrases {
        mentions.read(profile, phrase, Stance::Offered, &mut vec![false; phrase.words.len()]);
    }
    mentions.commit(&mut parties, false);
    parties
}
