//! The sums of a deal, and the places where the user's figures disagree with them.

use crate::{
    deal::{Deal, Record, Slot},
    legal::Money,
    value::Value,
    vocabulary::WORDS,
};

/// Shares and instalments are rounded, so payments may miss the total by this many hundredths.
const ROUNDING: i64 = 100;

/// Figures that can't all be right.
pub(crate) enum Discrepancy {
    Items {
        computed: Money,
        stated: Money,
    },
    Payments {
        computed: Option<Money>,
        total: Option<Money>,
    },
}

pub(crate) fn has_figures(item: &Record) -> bool {
    item.has("item.quantity") || is_priced(item)
}

pub(crate) fn is_priced(item: &Record) -> bool {
    item.has("item.price") || item.has("item.sum")
}

/// Gives an item's cost. A quantity that recurs has none, and neither has one in a unit that doesn't convert.
pub(crate) fn cost(item: &Record) -> Option<Money> {
    if let Some(sum) = item.value("item.sum") {
        return sum.money();
    }
    let Some(Value::Quantity(count, unit)) = item.value("item.quantity").filter(|_| !item.has("item.every")) else {
        return None;
    };
    let priced_unit = item.value("item.unit").and_then(Value::text).unwrap_or(unit);
    item.value("item.price")?
        .money()?
        .times(count * conversion(unit, priced_unit)?)
}

/// Says how many of one unit make the other.
fn conversion(from: &str, to: &str) -> Option<f64> {
    match (WORDS.units.get(from), WORDS.units.get(to)) {
        (Some(from), Some(to)) if from.measure == to.measure => Some(from.size / to.size),
        // An area is often said to be priced by the metre.
        (Some(from), Some(to)) => (from.measure == "area" && to.measure == "metres").then_some(1.0),
        // Whatever is counted, be it chairs or rolls, may be priced by the piece.
        (Some(known), None) | (None, Some(known)) => (known.measure == "pieces").then_some(1.0),
        (None, None) => {
            let from = sufler_lang::words(from);
            let to = sufler_lang::words(to);
            let is_same = from.iter().any(|own| to.iter().any(|other| own.resembles(other)));
            (is_same || from.is_empty() || to.is_empty()).then_some(1.0)
        }
    }
}

/// It is known only if every item that has a figure has a cost.
pub(crate) fn sum_of_items(deal: &Deal) -> Option<Money> {
    let mut costs = deal.records("item").filter(|item| has_figures(item)).map(cost);
    let first = costs.next()??;
    costs.try_fold(first, |sum, cost| sum.plus(cost?))
}

/// Gives the price of the whole deal, or of one period of it. There is none while its figures disagree.
pub(crate) fn total(deal: &Deal) -> Option<Money> {
    let stated = deal.value("price").or(deal.value("sum")).and_then(Value::money);
    match (stated, sum_of_items(deal)) {
        (Some(stated), Some(computed)) if stated == computed => Some(stated),
        // A total may have been given with the tax that goes on top of the items' prices.
        (Some(stated), Some(computed)) => (with_vat(deal, computed) == Some(stated)).then_some(computed),
        (stated, computed) => stated.or(computed),
    }
}

pub(crate) fn vat_amount(deal: &Deal, total: Money) -> Option<Money> {
    let rate = deal.value("vat_rate")?.number()?;
    if deal.is("vat", "extra") {
        total.times(rate / 100.0)
    } else {
        total
            .times(rate / (100.0 + rate))
            .filter(|_| deal.is("vat", "included"))
    }
}

/// Gives what is to be paid when the tax goes on top.
pub(crate) fn with_vat(deal: &Deal, total: Money) -> Option<Money> {
    total.plus(vat_amount(deal, total)?).filter(|_| deal.is("vat", "extra"))
}

/// Tells whether a payment is one of several equal ones.
pub(crate) fn is_repeated(payment: &Record) -> bool {
    let count = payment.value("pay.count").and_then(Value::number);
    let recurs = payment.has("pay.every") || payment.has("pay.day") && payment.is("pay.kind", "instalment");
    count.is_some_and(|count| count > 1.0) || recurs && payment.has("pay.amount")
}

/// Gives all that a payment comes to, in hundredths. It is unknown for instalments whose number isn't.
fn paid(payment: &Record, total: Money) -> Option<i64> {
    let once = match payment.value("pay.amount")? {
        Value::Percent(share) => total.times(share / 100.0)?,
        amount => amount.money().filter(|money| money.currency == total.currency)?,
    };
    let count = match payment.value("pay.count") {
        Some(count) => count.number()?,
        None if is_repeated(payment) => return None,
        None => 1.0,
    };
    Some(once.times(count)?.hundredths as i64)
}

/// Gives what the payments that have a size leave of a total, in hundredths.
fn left_of(deal: &Deal, total: Money) -> Option<i64> {
    let mut left = total.hundredths as i64;
    for payment in deal.records("pay").filter(|payment| payment.has("pay.amount")) {
        left -= paid(payment, total)?;
    }
    Some(if left.abs() <= ROUNDING { 0 } else { left })
}

/// Gives what the payments that have a size leave unpaid. With no total, it is a share of a made-up one.
pub(crate) fn unpaid(deal: &Deal) -> Option<i64> {
    let Some(total) = total(deal) else {
        let are_shares = deal.records("pay").all(|payment| {
            payment
                .value("pay.amount")
                .is_none_or(|amount| amount.money().is_none())
        });
        return left_of(deal, Money::new(1e6, crate::legal::Currency::Roubles)?).filter(|_| are_shares);
    };
    let gross = with_vat(deal, total).and_then(|gross| left_of(deal, gross));
    gross.filter(|left| *left == 0).or(left_of(deal, total))
}

/// Gives the sum of a payment that was given as a share, or as the rest. With tax on top, its base would be a guess.
pub(crate) fn computed_sum(deal: &Deal, payment: &Record) -> Option<Money> {
    let total = total(deal).filter(|_| !deal.is("vat", "extra") && !is_recurring(deal))?;
    match payment.value("pay.amount") {
        Some(Value::Percent(share)) => total.times(share / 100.0),
        Some(_) => None,
        None => {
            let unsized_payments = deal.records("pay").filter(|other| !other.has("pay.amount"));
            let count = payment.value("pay.count").and_then(Value::number).unwrap_or(1.0) as i64;
            let left = unpaid(deal).filter(|left| unsized_payments.count() == 1 && left % count.max(1) == 0)?;
            Money::new((left / count.max(1)) as f64 / 100.0, total.currency)
        }
    }
}

fn is_recurring(deal: &Deal) -> bool {
    deal.value("per").is_some_and(|per| !per.is("once"))
}

/// Gives each discrepancy with the figures that take part in it.
pub(crate) fn discrepancies(deal: &Deal) -> Vec<(Discrepancy, Vec<Slot>)> {
    let total = total(deal);
    let stated = deal.value("price").and_then(Value::money);
    if let (Some(stated), Some(computed), None) = (stated, sum_of_items(deal), total) {
        return vec![(Discrepancy::Items { computed, stated }, vec![Slot::of("price")])];
    }
    let sized: Vec<&Record> = deal
        .records("pay")
        .filter(|payment| payment.has("pay.amount"))
        .collect();
    // Interest and a fee for each period make the payments more than the price.
    let may_exceed = is_recurring(deal)
        || deal.terms.contains_key("rate")
        || deal.terms.contains_key("interest") && !deal.is("interest", "none");
    let Some(left) = unpaid(deal).filter(|_| !may_exceed) else {
        return Vec::new();
    };
    let is_closed = sized.len() == deal.records("pay").count()
        && (sized.len() > 1 || sized.iter().any(|payment| is_repeated(payment)));
    if left >= 0 && !(left > 0 && is_closed) {
        return Vec::new();
    }
    let computed = total.and_then(|total| Money::new((total.hundredths as i64 - left) as f64 / 100.0, total.currency));
    let slots = sized.iter().map(|payment| Slot::within(payment.id, "pay.amount"));
    vec![(Discrepancy::Payments { computed, total }, slots.collect())]
}
