//! One request's fields, and the lead that they make.

use serde::{Deserialize, Serialize};
use sufler_domain::{Lead, LeadChange, LeadStatus};
use sufler_lang::{Word, words};

use super::reading::Name;

/// Every state and every alert holds all of a request, so each list has an end.
pub(super) const MOST_ITEMS: usize = 12;
const NOTE_CHARS: usize = 300;

/// One request to be called back. It becomes a lead once it has a phone. This is a stored format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Request {
    pub(super) key: String,
    pub(crate) name: Option<String>,
    pub(crate) phone: Option<String>,
    pub(super) other_phones: Vec<String>,
    /// Whether its phone may well be some other number, so that a surer one takes its place.
    pub(super) has_doubtful_phone: bool,
    /// The phone that the latest correction replaced.
    pub(super) earlier_phone: Option<String>,
    pub(crate) request: String,
    pub(super) wishes: Vec<String>,
    pub(super) is_cancelled: bool,
    /// Whether its phone is only that of an earlier request, so that any number given for it takes its place.
    pub(super) has_borrowed_phone: bool,
    /// Whether its name is that of somebody other than the writer, who is not to be addressed by it.
    pub(crate) is_for_another: bool,
    /// The writer's name, in that case.
    pub(crate) caller: Option<String>,
    /// The others who were named with it. Each gets a request of their own once there is a phone.
    pub(super) companions: Vec<Name>,
}

impl Request {
    fn lead(&self) -> Option<Lead> {
        let name = match (&self.name, &self.caller) {
            (Some(name), Some(caller)) => Some(format!("{name} ({caller})")),
            (name, caller) => name.clone().or(caller.clone()),
        };
        Some(Lead {
            name,
            phone: self.phone.clone()?,
            other_phones: self.other_phones.clone(),
            request: self.request.clone(),
            wishes: self.wishes.clone(),
            status: if self.is_cancelled {
                LeadStatus::Cancelled
            } else {
                LeadStatus::Open
            },
        })
    }

    /// What a turn has done to the leads.
    pub(crate) fn changes(before: &[Self], after: &[Self]) -> Vec<LeadChange> {
        let mut changes = Vec::new();
        for request in after {
            let before = before
                .iter()
                .find(|earlier| earlier.key == request.key)
                .and_then(Self::lead);
            if let Some(after) = request.lead().filter(|after| Some(after) != before.as_ref()) {
                changes.push(LeadChange {
                    key: request.key.clone(),
                    before,
                    after,
                });
            }
        }
        changes
    }

    pub(super) fn set_phone(&mut self, phone: &str) {
        self.other_phones.retain(|other| other != phone);
        self.earlier_phone = self.phone.replace(phone.to_owned()).filter(|earlier| earlier != phone);
        self.has_borrowed_phone = false;
        self.has_doubtful_phone = false;
    }

    pub(super) fn add_phone(&mut self, phone: &str) {
        if self.phone.as_deref() != Some(phone) {
            add(&mut self.other_phones, phone);
        }
    }

    pub(super) fn set_name(&mut self, name: &Name) {
        // A surname that comes alone joins the first name that is known.
        let first_name =
            |text: &str| Some(text[words(text).into_iter().find(Word::can_be_first_name)?.span].to_owned());
        let is_surname = words(&name.text)
            .iter()
            .all(|word| word.is_personal_name() && !word.can_be_first_name());
        let kept = self.name.as_deref().and_then(first_name).filter(|_| is_surname);
        self.name = Some(kept.map_or(name.text.clone(), |kept| format!("{kept} {}", name.text)));
        self.is_for_another |= !name.is_nominative;
    }

    pub(super) fn is_named(&self, said: &[Word]) -> bool {
        let own = words(self.name.as_deref().unwrap_or_default());
        own.iter().any(|part| said.iter().any(|word| word.resembles(part)))
    }
}

pub(super) fn add(list: &mut Vec<String>, item: &str) {
    let item: String = item.chars().take(NOTE_CHARS).collect();
    if list.len() < MOST_ITEMS && !list.contains(&item) {
        list.push(item);
    }
}
