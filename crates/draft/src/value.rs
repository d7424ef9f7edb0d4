//! The value of a term, and how it is written in a contract and in a reply.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use sufler_lang::Case;

use crate::{
    legal::{self, Money, Period},
    vocabulary::WORDS,
};

// This is a stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Value {
    Choice(String),
    /// It is fit for a contract as it stands.
    Text(String),
    /// These are the user's own words, to be reviewed.
    Words(String),
    Money(Money),
    Percent(f64),
    /// The unit is empty for a plain count.
    Quantity(f64, String),
    Period(Period),
    Date(Date),
    /// These are days of a month.
    Days(Vec<u8>),
}

/// The choice that says there is no such thing: no warranty, no deposit.
pub(crate) const NONE: &str = "none";

impl Value {
    pub(crate) fn choice(id: &str) -> Self {
        Self::Choice(id.to_owned())
    }

    pub(crate) fn yes() -> Self {
        Self::choice("yes")
    }

    pub(crate) fn is(&self, choice: &str) -> bool {
        matches!(self, Self::Choice(own) if own == choice)
    }

    pub(crate) fn money(&self) -> Option<Money> {
        match self {
            Self::Money(money) => Some(*money),
            _ => None,
        }
    }

    pub(crate) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Words(text) => Some(text),
            _ => None,
        }
    }

    /// Gives its number, in its own unit.
    pub(crate) fn number(&self) -> Option<f64> {
        match self {
            Self::Money(money) => Some(money.value()),
            Self::Percent(number) | Self::Quantity(number, _) => Some(*number),
            Self::Period(period) => Some(period.count().into()),
            Self::Days(days) => days.first().map(|day| (*day).into()),
            _ => None,
        }
    }

    pub(crate) fn is_figure(&self) -> bool {
        self.number().is_some() || matches!(self, Self::Date(_))
    }

    /// Gives it as a contract does. Only a period has cases. A choice is written by its term.
    pub(crate) fn written(&self, case: Case) -> String {
        match self {
            Self::Choice(text) | Self::Text(text) | Self::Words(text) => text.clone(),
            Self::Money(money) => money.written(),
            Self::Percent(number) => legal::percent(*number),
            Self::Quantity(number, unit) => format!("{} {unit}", legal::number(*number)).trim().to_owned(),
            Self::Period(period) => period.written(case),
            Self::Date(date) => legal::date(*date),
            Self::Days(days) => {
                let days: Vec<String> = days.iter().map(|day| WORDS.phrase("day", day)).collect();
                WORDS.phrase("days", days.join(&WORDS.phrase("and", "")))
            }
        }
    }

    /// Gives it without its numbers in words.
    pub(crate) fn in_short(&self) -> String {
        match self {
            Self::Money(money) => money.in_short(),
            other => legal::in_short(&other.written(Case::Accusative)),
        }
    }
}
