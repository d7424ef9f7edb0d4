//! Who the two parties are, and which is on which side of the deal.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::vocabulary::WORDS;

/// The provider gives the goods, the work, the property or the loan. The client receives them, and usually pays.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Side {
    Provider,
    Client,
}

// These are a stored format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Parties {
    /// There are at most two, in the order of mention.
    pub(crate) named: Vec<Party>,
    /// The user's side, if they have shown it apart from naming their party.
    pub(crate) user_side: Option<Side>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Party {
    pub(crate) side: Option<Side>,
    pub(crate) is_user: bool,
    pub(crate) status: Option<Status>,
    /// A company's legal form, such as «ООО».
    pub(crate) form: Option<String>,
    pub(crate) name: Option<String>,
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Detail {
    Address,
    Passport,
    Inn,
    Kpp,
    Ogrn,
    Account,
    Bank,
    Bik,
    CorrespondentAccount,
    Phone,
    Email,
    /// The post and the name of whoever signs.
    Signer,
    /// What gives the signer the right to sign.
    Authority,
}

impl Side {
    pub(crate) const BOTH: [Self; 2] = [Self::Provider, Self::Client];

    pub(crate) fn other(self) -> Self {
        match self {
            Self::Provider => Self::Client,
            Self::Client => Self::Provider,
        }
    }

    pub(crate) fn id(self) -> &'static str {
        match self {
            Self::Provider => "provider",
            Self::Client => "client",
        }
    }
}

impl Party {
    /// Tells whether both have a name, and it is one name. A person's may be given more fully the second time.
    pub(crate) fn has_name_of(&self, other: &Self) -> bool {
        let (Some(own), Some(others)) = (&self.name, &other.name) else {
            return false;
        };
        let own = sufler_lang::words(own);
        let others = sufler_lang::words(others);
        let is_company = self.status == Some(Status::Company) && other.status == Some(Status::Company);
        let (fewer, more) = if own.len() <= others.len() {
            (own, others)
        } else {
            (others, own)
        };
        let is_in_more = |word: &sufler_lang::Word| {
            let is_initial =
                |other: &sufler_lang::Word| word.form.chars().count() == 1 && other.form.starts_with(&word.form);
            more.iter().any(|other| other.resembles(word) || is_initial(other))
        };
        !fewer.is_empty() && fewer.iter().all(is_in_more) && (!is_company || fewer.len() == more.len())
    }

    /// Takes in more about the same party.
    pub(crate) fn absorb(&mut self, other: Self) {
        let is_fuller = other.name.as_ref().map(String::len) > self.name.as_ref().map(String::len);
        // A bare name is taken for a private person's, which says less than any other status.
        if self.status.is_none() || other.status.is_some_and(|status| status != Status::Individual) {
            self.status = other.status;
        }
        if is_fuller || self.quote.is_empty() {
            self.name = other.name.or(self.name.take());
            self.quote = other.quote;
        }
        self.side = other.side.or(self.side);
        self.is_user |= other.is_user;
        self.form = other.form.or(self.form.take());
        self.details.extend(other.details);
    }

    pub(crate) fn is_business(&self) -> bool {
        matches!(self.status, Some(Status::Company | Status::Trader))
    }

    /// Tells whether anything has been said of who it is.
    fn is_described(&self) -> bool {
        self.name.is_some() || self.status.is_some()
    }
}

impl Parties {
    pub(crate) fn are_known(&self) -> bool {
        self.named.len() == 2 && self.named.iter().all(Party::is_described)
    }

    /// Gives the side of the party at an index, if the user's words show it or the other's.
    pub(crate) fn side_of(&self, index: usize) -> Option<Side> {
        let own = |index: usize| {
            let party = self.named.get(index)?;
            party.side.or(self.user_side.filter(|_| party.is_user))
        };
        own(index).or(own(1 - index.min(1)).map(Side::other))
    }

    pub(crate) fn index_of(&self, side: Side) -> Option<usize> {
        (0..self.named.len()).find(|index| self.side_of(*index) == Some(side))
    }

    pub(crate) fn on(&self, side: Side) -> Option<&Party> {
        self.named.get(self.index_of(side)?)
    }

    pub(crate) fn have_no_sides(&self) -> bool {
        !self.named.is_empty() && self.side_of(0).is_none()
    }

    pub(crate) fn side_of_user(&self) -> Option<Side> {
        let index = self.named.iter().position(|party| party.is_user);
        index.and_then(|index| self.side_of(index)).or(self.user_side)
    }

    /// Puts a party at an index, or after the last. The other party can't then be on its side, or the user as well.
    pub(crate) fn put(&mut self, index: usize, party: Party) {
        for (place, other) in self.named.iter_mut().enumerate() {
            if place != index {
                other.is_user &= !party.is_user;
                other.side = party.side.map(Side::other).or(other.side);
            }
        }
        if let Some(old) = self.named.get_mut(index) {
            *old = party;
        } else if self.named.len() < 2 {
            self.named.push(party);
        }
    }

    pub(crate) fn swap(&mut self) {
        let sides = [0, 1].map(|index| self.side_of(index).unwrap_or(Side::BOTH[index]));
        for (party, side) in self.named.iter_mut().zip(sides) {
            party.side = Some(side.other());
        }
        self.user_side = self.user_side.map(Side::other);
    }
}

impl Detail {
    pub(crate) fn label(self) -> &'static str {
        let label = serde_json::json!(self).as_str().and_then(|id| WORDS.labels.get(id));
        label.map_or("", String::as_str)
    }

    /// Tells whether a number has the right length, and passes its checksum if it has one.
    pub(crate) fn is_valid(self, value: &str) -> bool {
        const WEIGHTS: [u64; 11] = [3, 7, 2, 4, 10, 3, 5, 9, 4, 6, 8];
        let digits: Vec<u64> = value
            .chars()
            .filter_map(|digit| digit.to_digit(10))
            .map(u64::from)
            .collect();
        let checks = |length: usize| {
            let products = digits
                .iter()
                .zip(&WEIGHTS[11 - length..])
                .map(|(digit, weight)| digit * weight);
            products.sum::<u64>() % 11 % 10 == digits[length]
        };
        match (self, digits.len()) {
            (Self::Inn, 10) => checks(9),
            (Self::Inn, 12) => checks(10) && checks(11),
            (Self::Ogrn, length @ (13 | 15)) => {
                let number = digits[..length - 1].iter().fold(0, |number, digit| number * 10 + digit);
                number % (length as u64 - 2) % 10 == digits[length - 1]
            }
            (Self::Account | Self::CorrespondentAccount, length) => length == 20,
            (Self::Inn | Self::Ogrn, _) => false,
            _ => !value.is_empty(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Detail::*;

    #[test]
    fn one_wrong_digit_fails_the_checksum() {
        for (detail, right) in [
            (Inn, "7701234560"),
            (Inn, "500100732259"),
            (Ogrn, "1027700000008"),
            (Ogrn, "304500116000157"),
        ] {
            assert!(detail.is_valid(right), "{right}");
            assert!(!detail.is_valid(&format!("{}1", &right[..right.len() - 1])), "{right}");
        }
    }
}
