//! Facts that hold a deal against the dated limits of `data/limits.toml`.

use std::{collections::BTreeMap, sync::LazyLock};

use jiff::civil::Date;
use serde::Deserialize;

use super::Facts;
use crate::{
    arithmetic,
    legal::{self, Currency, Money},
    value::Value,
};

static LIMITS: LazyLock<Limits> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/limits.toml")).expect("the built-in limits are valid"));

#[derive(Deserialize)]
struct Limits {
    minimum_wage: BTreeMap<Date, f64>,
    vat_rates: BTreeMap<Date, Vec<f64>>,
}

fn in_force<T>(limits: &BTreeMap<Date, T>, day: Date) -> Option<&T> {
    limits.range(..=day).next_back().map(|(_, limit)| limit)
}

impl Facts<'_> {
    pub(super) fn add_limits(&mut self, today: Date) {
        let day = match self.deal.value("date").or(self.deal.value("start")) {
            Some(Value::Date(date)) => *date,
            _ => today,
        };
        if let Some(wage) = in_force(&LIMITS.minimum_wage, day).and_then(|wage| Money::new(*wage, Currency::Roubles)) {
            let is_monthly = self.deal.value("per").is_none_or(|per| per.is("month"));
            let is_below = |pay: Money| pay.currency == wage.currency && pay.hundredths < wage.hundredths;
            self.add_flag(
                "below_minimum_wage",
                is_monthly && arithmetic::total(self.deal).is_some_and(is_below),
            );
            self.add("minimum_wage", Value::Text(wage.in_short()), Vec::new());
        }
        if let Some(rates) = in_force(&LIMITS.vat_rates, day) {
            let rate = self.deal.value("vat_rate").and_then(Value::number);
            self.add_flag("vat_rate_is_unlawful", rate.is_some_and(|rate| !rates.contains(&rate)));
            let listed: Vec<String> = rates.iter().map(|rate| legal::percent(*rate)).collect();
            self.add("lawful_vat_rates", Value::Text(listed.join(", ")), Vec::new());
        }
    }
}
