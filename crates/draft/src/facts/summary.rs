//! Single terms that sum up a simple deal's records, so that a type can be written with no `each`.
//!
//! A summary term exists only if it is true to the record, and expresses only the cells that it says.

use sufler_lang::Case;

use super::{Facts, payer};
use crate::{
    arithmetic::is_repeated,
    deal::{Record, Slot},
    value::Value,
    vocabulary::WORDS,
};

impl Facts<'_> {
    pub(super) fn add_summary_terms(&mut self) {
        self.sum_up_payments();
        let deal = self.deal;
        for sanction in deal.records("sanction") {
            let is_plain = !sanction.has("sanction.cap") && !sanction.has("sanction.breach");
            if is_plain && payer(sanction, deal).is_none() && self.records.contains(&(sanction.id, "sanction")) {
                self.add_size("penalty", sanction, "sanction.rate", "share_of_debt");
                self.add_size("fine", sanction, "sanction.fine", "share_of_price");
            }
        }
        for exit in deal
            .records("exit")
            .filter(|exit| !exit.has("exit.who") || exit.is("exit.who", "both"))
        {
            if let Some(notice) = exit.value("exit.notice") {
                self.add("notice", notice.clone(), exit.slots().collect());
            }
        }
    }

    /// Adds a sum as it is, and a percentage with what it is of.
    fn add_size(&mut self, name: &str, record: &Record, term: &str, base: &str) {
        let value = match record.value(term) {
            Some(share @ Value::Percent(_)) => Value::Text(share.written(Case::Nominative) + &WORDS.phrase(base, "")),
            Some(other) => other.clone(),
            None => return,
        };
        self.add(name, value, vec![Slot::within(record.id, term)]);
    }

    fn sum_up_payments(&mut self) {
        let deal = self.deal;
        let (sized, whole): (Vec<&Record>, Vec<&Record>) =
            deal.records("pay").partition(|payment| payment.has("pay.amount"));
        let is_advance = |payment: &Record| payment.is("pay.kind", "advance") && !is_repeated(payment);
        if sized.len() > 1 || whole.len() > 1 || !sized.iter().all(|payment| is_advance(payment)) {
            return;
        }
        let trigger = |payment: &Record| vec![Slot::within(payment.id, "pay.when"), Slot::of("prepayment")];
        match (sized.first(), whole.first()) {
            (Some(advance), _) if advance.value("pay.amount") == Some(&Value::Percent(100.0)) => {
                self.add(
                    "payment",
                    Value::choice("prepaid"),
                    vec![Slot::within(advance.id, "pay.amount")],
                );
            }
            (Some(advance), rest) => {
                let rest_after = rest.filter(|rest| rest.is("pay.when", "delivery"));
                self.add(
                    "payment",
                    Value::choice("advance"),
                    rest_after.map(|rest| trigger(rest)).unwrap_or_default(),
                );
                self.add_size("advance", advance, "pay.amount", "share_of_price");
            }
            (_, Some(all)) if is_advance(all) || all.is("pay.when", "before") => {
                self.add("payment", Value::choice("prepaid"), trigger(all));
            }
            (_, Some(all)) if all.is("pay.when", "signing") => {
                self.add("payment", Value::choice("signing"), trigger(all))
            }
            (_, Some(all)) if all.is("pay.when", "delivery") || all.is("pay.when", "act") => {
                self.add("payment", Value::choice("after"), trigger(all));
            }
            _ if deal.is("prepayment", "none") => {
                self.add("payment", Value::choice("after"), vec![Slot::of("prepayment")])
            }
            _ => {}
        }
        let Some(rest) = whole.first() else { return };
        for (name, term) in [
            ("deferral", "pay.within"),
            ("payday", "pay.day"),
            ("billing", "pay.every"),
        ] {
            let value = match (rest.value(term), self.profile.term(term)) {
                (Some(Value::Choice(choice)), Some(term)) => term.choices.get(choice).cloned().map(Value::Text),
                (other, _) => other.cloned(),
            };
            if let Some(value) = value {
                self.add(name, value, vec![Slot::within(rest.id, term)]);
            }
        }
    }
}
