//! Who the two parties are, and which has which role.

mod mentions;

use std::collections::BTreeMap;

pub(crate) use mentions::Mentions;
use serde::{Deserialize, Serialize};

use crate::details::Detail;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Parties {
    /// At most two, in the order of mention.
    pub(crate) named: Vec<Party>,
    /// How strongly the user's words about themselves point to the first role; negative for the second.
    pub(crate) user_leans: f32,
    pub(crate) mutual: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Party {
    pub(crate) status: Option<Status>,
    /// «ООО».
    pub(crate) form: Option<String>,
    pub(crate) name: Option<String>,
    pub(crate) is_user: Option<bool>,
    /// Like `user_leans`.
    pub(crate) leans: f32,
    pub(crate) details: BTreeMap<Detail, String>,
    pub(crate) quote: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Company,
    Trader,
    SelfEmployed,
    Individual,
}

impl Status {
    pub(crate) fn id(self) -> &'static str {
        match self {
            Self::Company => "company",
            Self::Trader => "trader",
            Self::SelfEmployed => "self_employed",
            Self::Individual => "individual",
        }
    }
}

impl Party {
    /// Whether both can be one party, told twice.
    pub(crate) fn may_be(&self, other: &Self) -> bool {
        let key = |name: &String| sufler_lang::fold(name).replace(|c: char| !c.is_alphanumeric(), "");
        match (self.name.as_ref().map(key), other.name.as_ref().map(key)) {
            (Some(own), Some(others)) => {
                own == others
                    || self.status != Some(Status::Company) && (own.starts_with(&others) || others.starts_with(&own))
            }
            _ => {
                self.status.zip(other.status).is_none_or(|(own, others)| own == others)
                    && self
                        .is_user
                        .zip(other.is_user)
                        .is_none_or(|(own, others)| own == others)
            }
        }
    }

    fn absorb(&mut self, other: Self) {
        self.status = other.status.or(self.status);
        self.form = other.form.or(self.form.take());
        self.name = other.name.or(self.name.take());
        self.is_user = other.is_user.or(self.is_user);
        self.leans += other.leans;
        self.details.extend(other.details);
        self.quote = other.quote;
    }
}

impl Parties {
    pub(crate) fn are_known(&self) -> bool {
        self.named.len() == 2
    }

    /// How strongly everything said gives the first role to the party that was named first.
    fn order(&self) -> f32 {
        let leans = |index: usize| self.named.get(index).map_or(0.0, |party| party.leans);
        leans(0) - leans(1)
            + self
                .user_index()
                .map_or(0.0, |user| if user == 0 { self.user_leans } else { -self.user_leans })
    }

    fn user_index(&self) -> Option<usize> {
        let is = |wanted| self.named.iter().position(|party| party.is_user == Some(wanted));
        is(true).or(is(false).map(|other| 1 - other))
    }

    /// Whether the user's words gave no roles, so that they rest on custom or on the order of mention.
    pub(crate) fn roles_are_guessed(&self) -> bool {
        self.are_known() && self.order().abs() < HINT && !self.mutual
    }

    /// The role of the party at an index, and equally the index of the party in a role.
    pub(crate) fn role_of(&self, index: usize) -> usize {
        if self.order() < 0.0 { 1 - index } else { index }
    }

    pub(crate) fn in_role(&self, role: usize) -> Option<&Party> {
        self.named.get(self.role_of(role))
    }

    /// Makes room for the party if it has not been named.
    pub(crate) fn in_role_mut(&mut self, role: usize) -> &mut Party {
        let index = self.role_of(role);
        self.named.resize_with(self.named.len().max(index + 1), Party::default);
        &mut self.named[index]
    }

    pub(crate) fn user_role(&self) -> Option<usize> {
        self.user_index()
            .map(|user| self.role_of(user))
            .or((self.user_leans != 0.0).then_some(usize::from(self.user_leans < 0.0)))
    }

    pub(crate) fn swap(&mut self) {
        let first = self.role_of(1);
        self.user_leans = 0.0;
        for (index, party) in self.named.iter_mut().enumerate() {
            party.leans = if index == first { SURE } else { -SURE };
        }
    }

    /// Takes in the parties of one message. Two replace the earlier two; one joins them, or replaces its like.
    fn update(&mut self, mut heard: Vec<Party>) {
        heard.truncate(2);
        if heard.len() == 2 {
            let mut earlier = std::mem::take(&mut self.named);
            for party in heard {
                let known = earlier
                    .iter()
                    .position(|known| known.may_be(&party))
                    .map(|index| earlier.remove(index));
                self.named.push(known.unwrap_or_default());
                self.named
                    .last_mut()
                    .into_iter()
                    .for_each(|known| known.absorb(party.clone()));
            }
        } else if let Some(party) = heard.pop() {
            let by_role =
                (party.leans.abs() >= HINT && self.are_known()).then(|| self.role_of(usize::from(party.leans < 0.0)));
            let by_side = self
                .user_index()
                .zip(party.is_user)
                .map(|(user, is_user)| if is_user { user } else { 1 - user });
            let is_like = |known: &Party| known.may_be(&party) && known.leans * party.leans > -HINT * HINT;
            // A bare name corrects the name, if only one party is a company.
            let mut peers = (0..self.named.len())
                .filter(|index| self.are_known() && party.form.is_some() && self.named[*index].status == party.status);
            let only_peer = peers
                .next()
                .filter(|_| peers.next().is_none() && party.quote.split(' ').count() <= 5);
            match by_role
                .or(by_side)
                .or(self.named.iter().position(is_like))
                .or(only_peer)
                .filter(|index| *index < self.named.len())
            {
                Some(index) if self.named[index].may_be(&party) => self.named[index].absorb(party),
                Some(index) => {
                    let Party { leans, is_user, .. } = self.named[index];
                    self.named[index] = Party {
                        leans: leans + party.leans,
                        is_user,
                        ..party
                    };
                }
                None if self.are_known() => {}
                None => self.named.push(party),
            }
        }
    }
}

/// The weight of a role that a preposition suggests.
const HINT: f32 = 0.5;
/// The weight of a role that is named outright.
pub(crate) const SURE: f32 = 3.0;
