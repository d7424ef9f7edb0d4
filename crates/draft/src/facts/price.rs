//! The price as one phrase, with its kind and its tax; and likewise a deposit and a rate of interest.

use sufler_lang::Case;

use super::{Facts, items};
use crate::{
    arithmetic,
    deal::{Record, Slot},
    profile::Kind,
    value::Value,
    vocabulary::WORDS,
};

impl<'a> Facts<'a> {
    /// Gives the phrase of a choice that the user has made.
    fn phrase_of(&self, term: &str) -> Option<&'a str> {
        let Value::Choice(choice) = self.deal.value(term)? else {
            return None;
        };
        self.profile.term(term)?.choices.get(choice).map(String::as_str)
    }

    /// Gives what the price is for: «в месяц».
    pub(super) fn per(&self) -> Option<&'a str> {
        self.phrase_of("per")
    }

    pub(super) fn add_price(&mut self) {
        self.add_deposit();
        self.add_rate();
        let total = arithmetic::total(self.deal);
        if let Some(total) = total {
            let with_vat = arithmetic::with_vat(self.deal, total);
            let sums = [
                ("total", Some(total)),
                ("vat_amount", arithmetic::vat_amount(self.deal, total)),
                ("total_with_vat", with_vat),
                (
                    "to_pay",
                    if self.deal.is("vat", "extra") {
                        with_vat
                    } else {
                        Some(total)
                    },
                ),
            ];
            for (name, sum) in sums {
                if let Some(sum) = sum {
                    self.add(name, Value::Money(sum), vec![Slot::of("price"), Slot::of("sum")]);
                }
            }
        }
        let stated = self.deal.value("price");
        self.remove("price");
        match (total, stated) {
            (Some(total), _) => self.add_whole_price(Value::Text(total.written())),
            // The sum disagrees with the items, and the price stays blank until that is settled.
            (None, Some(Value::Money(_))) => self.add("pricing", Value::choice("total"), Vec::new()),
            (None, Some(worded)) => self.add_whole_price(worded.clone()),
            (None, None) => self.add_rates(),
        }
    }

    fn add_whole_price(&mut self, mut price: Value) {
        if self.per().is_none() && self.deal.value("pricing").is_none() {
            self.assumed_per = self
                .profile
                .field_of_kind(Kind::Price)
                .and_then(|field| field.per.as_deref());
        }
        let per = self.per().or(self.assumed_per);
        if let (Value::Text(text), Some(per)) = (&mut price, per) {
            *text = format!("{text} {per}");
        }
        self.add(
            "price",
            price,
            vec![Slot::of("price"), Slot::of("per"), Slot::of("pricing")],
        );
        let periods = self.profile.term("per").map(|term| &term.choices);
        let pricing = match per {
            None => "total",
            Some(_) if self.deal.is("per", "once") => "total",
            Some(per) if periods.is_some_and(|periods| periods.values().any(|known| known == per)) => "period",
            Some(_) => "unit",
        };
        if self.deal.value("pricing").is_none() {
            self.add("pricing", Value::choice(pricing), Vec::new());
        }
        // With no table, a single item's own sum is the price.
        if self.value("table").is_none()
            && let Some(fact) = self.facts.get_mut(&(None, "price".to_owned()))
        {
            fact.expresses
                .extend(self.deal.records("item").map(|item| Slot::within(item.id, "item.sum")));
        }
    }

    /// With no total, the price is the items' prices, or else the shares, or else nothing.
    fn add_rates(&mut self) {
        let priced: Vec<&Record> = self
            .deal
            .records("item")
            .filter(|item| arithmetic::is_priced(item))
            .collect();
        let shares: Vec<&Record> = self
            .deal
            .records("share")
            .filter(|share| share.has("share.rate"))
            .collect();
        let is_list = priced.len() > 1 || self.value("table").is_some();
        let per = self.per().map(|per| format!(" {per}")).unwrap_or_default();
        let mut phrases = Vec::new();
        let mut expresses = vec![Slot::of("per")];
        let pricing = if !priced.is_empty() {
            for item in priced {
                let price = item.value("item.price").or(item.value("item.sum"));
                let name = items::name(item).filter(|_| is_list).map(|name| format!("{name} — "));
                let price = price.map(|price| price.written(Case::Nominative)).unwrap_or_default();
                phrases.push(name.unwrap_or_default() + &price + &self.unit_of(item) + &per);
                expresses.extend(["item.price", "item.sum", "item.unit"].map(|term| Slot::within(item.id, term)));
            }
            if is_list { "list" } else { "unit" }
        } else if !shares.is_empty() {
            for share in shares {
                let rate = share.value("share.rate").map(|rate| rate.written(Case::Nominative));
                let base = match share.value("share.base").and_then(Value::text) {
                    Some(base) => WORDS.phrase("share_of", base),
                    None => WORDS.phrase("share_of_deal", ""),
                };
                phrases.push(rate.unwrap_or_default() + &base);
                expresses.extend(share.slots());
            }
            "share"
        } else {
            if self.deal.is("price_source", "free") {
                self.add("pricing", Value::choice("free"), vec![Slot::of("price_source")]);
            }
            return;
        };
        self.add("price", Value::Text(phrases.join("; ")), expresses);
        self.add("pricing", Value::choice(pricing), Vec::new());
    }

    fn add_deposit(&mut self) {
        if let Some(Value::Period(period)) = self.deal.value("deposit") {
            let fee = WORDS.phrase("fee_for", period.written(Case::Accusative));
            self.add("deposit", Value::Text(fee), vec![Slot::of("deposit")]);
        }
    }

    /// A rate is printed with its period, and compared by the year.
    fn add_rate(&mut self) {
        let Some(rate @ Value::Percent(_)) = self.deal.value("rate") else {
            return;
        };
        let yearly = self.profile.term("rate_per").and_then(|term| term.choices.get("year"));
        let per = self
            .phrase_of("rate_per")
            .or(yearly.map(String::as_str))
            .unwrap_or_default();
        let text = format!("{} {per}", rate.written(Case::Nominative));
        self.add("rate", Value::Text(text), vec![Slot::of("rate"), Slot::of("rate_per")]);
    }

    /// Gives the number by which a condition compares a fact.
    pub(crate) fn magnitude(&self, name: &str, record: Option<u32>) -> Option<f64> {
        if name == "rate" {
            let periods = [("day", 365.0), ("week", 52.0), ("month", 12.0), ("quarter", 4.0)];
            let per_year = periods.iter().find(|(per, _)| self.deal.is("rate_per", per));
            return Some(self.deal.value("rate")?.number()? * per_year.map_or(1.0, |(_, count)| *count));
        }
        match &self.get(name, record)?.value {
            Value::Period(period) => Some(period.days()),
            other => other.number().or_else(|| self.deal.value(name)?.number()),
        }
    }
}
