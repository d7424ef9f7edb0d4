//! The facts of payments, sanctions and the other records.

use super::{Facts, side_named};
use crate::{
    arithmetic,
    deal::{Deal, Record, Slot},
    parties::Side,
    value::Value,
};

const TIMING: [&str; 6] = [
    "pay.every",
    "pay.day",
    "pay.within",
    "pay.date",
    "pay.when",
    "pay.stage",
];

/// Gives who pays a sanction: the side that is named, or else the only one that can commit its breach.
pub(crate) fn payer(sanction: &Record, deal: &Deal) -> Option<Side> {
    let is_fetched = matches!(deal.value("delivery"), Some(Value::Choice(by)) if by == "pickup" || side_named(by, deal) == Some(Side::Client));
    match (sanction.value("sanction.who"), sanction.value("sanction.for")) {
        (Some(Value::Choice(who)), _) => side_named(who, deal),
        (_, Some(breach)) if breach.is("payment") => Some(Side::Client),
        // Where the client fetches the goods, either side can be late with them.
        (_, Some(breach)) if breach.is("delay") && is_fetched => None,
        (_, Some(breach)) if breach.is("delay") || breach.is("quality") => Some(Side::Provider),
        _ => None,
    }
}

fn is_share(value: Option<&Value>) -> bool {
    matches!(value, Some(Value::Percent(_)))
}

impl Facts<'_> {
    pub(super) fn add_records(&mut self) {
        let deal = self.deal;
        for record in &deal.records {
            let mut is_whole = true;
            for (slot, stated) in record.slots().zip(record.cells.values()) {
                is_whole &= self.add_stated(slot, stated);
            }
            // A sanction whose payer is unknown must not be written as anyone's.
            if !is_whole {
                continue;
            }
            self.records.push((record.id, &record.kind));
            self.add_flag(&record.kind, true);
            match record.kind.as_str() {
                "pay" => self.add_payment(record),
                "sanction" => self.add_sanction(record),
                _ => {}
            }
        }
        let are_all_sized = deal
            .records("pay")
            .all(|payment| payment.has("pay.amount") && !payment.is("pay.kind", "rest"));
        let is_open = deal.records("pay").any(|payment| !arithmetic::is_repeated(payment))
            && !deal.records("pay").any(arithmetic::is_repeated)
            && arithmetic::unpaid(deal).is_none_or(|left| left > 0);
        self.add_flag("balance", are_all_sized && is_open);
        self.add_flag("liability_cap_is_share", is_share(deal.value("liability_cap")));
    }

    fn add_flags_to(&mut self, record: &Record, flags: &[(&str, bool)]) {
        for (name, _) in flags.iter().filter(|(_, holds)| *holds) {
            self.add_to(record.id, name, Value::yes(), Vec::new());
        }
    }

    fn add_payment(&mut self, payment: &Record) {
        let has_sized_other = self
            .deal
            .records("pay")
            .any(|other| other.id != payment.id && other.has("pay.amount"));
        let flags = [
            ("pay.is_timed", TIMING.iter().any(|term| payment.has(term))),
            ("pay.is_share", is_share(payment.value("pay.amount"))),
            ("pay.is_later", has_sized_other || payment.is("pay.kind", "rest")),
            ("pay.is_repeated", arithmetic::is_repeated(payment)),
        ];
        self.add_flags_to(payment, &flags);
        if payment.has("pay.when") || payment.has("pay.stage") {
            let is_early = payment.is("pay.when", "signing") || payment.is("pay.when", "before");
            let trigger = Value::choice(if is_early { "start" } else { "event" });
            self.add_to(payment.id, "pay.trigger", trigger, Vec::new());
        }
        if let Some(sum) = arithmetic::computed_sum(self.deal, payment) {
            self.add_to(payment.id, "pay.sum", Value::Money(sum), Vec::new());
        }
        if !payment.is("pay.kind", "earnest") {
            self.implied.push(Slot::within(payment.id, "pay.kind"));
        }
        if payment.value("pay.count").and_then(Value::number) == Some(1.0) {
            self.implied.push(Slot::within(payment.id, "pay.count"));
        }
    }

    fn add_sanction(&mut self, sanction: &Record) {
        let size = sanction.value("sanction.rate").or(sanction.value("sanction.fine"));
        let flags = [
            ("sanction.is_share", is_share(size)),
            ("sanction.cap_is_share", is_share(sanction.value("sanction.cap"))),
        ];
        self.add_flags_to(sanction, &flags);
        let who = Slot::within(sanction.id, "sanction.who");
        if let Some(side) = payer(sanction, self.deal) {
            self.add_to(sanction.id, "sanction.payer", Value::choice(side.id()), vec![who]);
        } else {
            // A clause that names no payer binds whoever is in breach.
            self.implied.push(who);
        }
    }
}
