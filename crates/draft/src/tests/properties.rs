//! What holds for any operations, and for any message.

use std::collections::BTreeSet;

use proptest::prelude::*;
use sufler_lang::Case;

use super::{CATALOG, TODAY, heard, text_of, unplaced};
use crate::{
    Style, arithmetic,
    assemble::{Source, assemble},
    deal::{Deal, Operation, Slot, Stated},
    legal::{Currency, Money, Period},
    term::{COMMON_TERMS, Term, ValueType, record_kind},
    value::Value,
};

const RECORDS_OF_A_KIND: u32 = 3;

fn roubles(value: u32) -> Value {
    Value::Money(Money::new(value.into(), Currency::Roubles).unwrap())
}

fn value_of(term: &Term, seed: u32) -> Value {
    let choices: Vec<&String> = term.choices.keys().collect();
    match term.value_type {
        ValueType::Choice => Value::choice(choices[seed as usize % choices.len()]),
        ValueType::Side => Value::choice(["provider", "client", "we"][seed as usize % 3]),
        ValueType::Money | ValueType::Deposit => roubles(1000 + seed),
        ValueType::Amount if seed.is_multiple_of(2) => roubles(1000 + seed),
        ValueType::Percent | ValueType::Amount => Value::Percent(f64::from(seed % 97) + 0.5),
        ValueType::Count | ValueType::Quantity => Value::Quantity(f64::from(2 + seed % 50), String::new()),
        ValueType::Period => Value::Period(Period::Days(1 + seed % 400)),
        ValueType::Date | ValueType::LastDate | ValueType::PastDate => {
            Value::Date(TODAY + jiff::Span::new().days(seed % 700))
        }
        ValueType::Days => Value::Days(vec![1 + (seed % 28) as u8]),
        _ => Value::Words(format!("слово{seed}")),
    }
}

/// Items and payments are drawn as often as all other terms together, since the arithmetic is theirs.
fn operation((is_summed, pick, record, seed, action): (bool, usize, u32, u32, u8), message: usize) -> Operation {
    let is_drawn = |term: &&Term| {
        !is_summed
            || [
                "item.name",
                "item.price",
                "item.quantity",
                "item.sum",
                "price",
                "pay.amount",
                "pay.kind",
            ]
            .contains(&term.id.as_str())
    };
    let terms: Vec<&Term> = COMMON_TERMS.iter().filter(is_drawn).collect();
    let term = terms[pick % terms.len()];
    let first_of_kind =
        record_kind(&term.id).and_then(|kind| COMMON_TERMS.iter().position(|other| other.subject() == kind));
    let slot = Slot {
        record: first_of_kind.map(|first| first as u32 * RECORDS_OF_A_KIND + record),
        term: term.id.clone(),
    };
    match (action, slot.record) {
        (0, _) => Operation::Unset(slot),
        (1, Some(id)) => Operation::RemoveRecord(id),
        _ => Operation::Set(
            slot,
            Stated {
                value: value_of(term, seed),
                quote: format!("words {message}"),
                message,
            },
        ),
    }
}

proptest! {
    // The seed is fixed, so that a run fails for a change of the code or the weights, and never by chance.
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(400) })]

    #[test]
    fn any_operations_leave_totals_right_one_clause_on_a_subject_and_no_figure_lost(
        kind in 0..12_usize,
        style in 0..3_usize,
        draws in prop::collection::vec((any::<bool>(), 0..1000_usize, 0..RECORDS_OF_A_KIND, 0..9000_u32, 0..10_u8), 0..30),
    ) {
        let profile = &CATALOG.profiles[kind];
        let mut deal = Deal::default();
        for (message, draw) in draws.into_iter().enumerate() {
            deal.apply(operation(draw, message), profile);
        }
        let contract = assemble(profile, &deal, [Style::Formal, Style::Plain, Style::Short][style], TODAY);
        let mut subjects = BTreeSet::new();
        for placed in &contract.clauses {
            let text = placed.written.line.text();
            prop_assert!(subjects.insert((&placed.section.id, placed.source.key())), "{text}");
            prop_assert!(matches!(placed.source, Source::Withheld(_)) || text.ends_with(['.', ':', ';']) && !text.contains(['{', '}']), "{text}");
        }
        prop_assert!(profile.sections.iter().all(|section| !section.mandatory || contract.has_section(&section.id)));

        let number = |item: &crate::deal::Record, term: &str| item.value(term).and_then(Value::number);
        let costs = deal.records("item").filter(|item| arithmetic::has_figures(item)).map(|item| {
            let product = || Some(number(item, "item.price")? * number(item, "item.quantity")?);
            number(item, "item.sum").or_else(product)
        });
        let plain_sum: Option<f64> = costs.sum();
        let is_plain = deal.records("item").all(|item| !item.has("item.every") && !item.has("item.unit"));
        if let (Some(sum), Some(total), true) = (plain_sum.filter(|sum| *sum > 0.0), arithmetic::total(&deal), is_plain) {
            prop_assert_eq!(total.value(), sum);
        }

        let text = text_of(profile, &deal);
        let named = unplaced(profile, &deal);
        for (slot, stated) in deal.stated().into_iter().filter(|(_, stated)| stated.value.is_figure()) {
            let written = stated.value.written(Case::Accusative).replace('\u{a0}', " ");
            let figure = written.split(" (").next().unwrap();
            let is_in_heading = slot.term == "date";
            prop_assert!(is_in_heading || text.contains(figure) || named.contains(&stated.quote), "{} = {figure} in {}", slot.term, profile.id);
        }
    }

    #[test]
    fn every_figure_that_is_typed_is_in_the_deal_or_named(
        kind in 0..12_usize,
        picks in prop::collection::vec(0..1000_usize, 1..6),
        joint in 0..3_usize,
    ) {
        const PIECES: [&str; 14] = [
            "цена # рублей", "аванс # руб", "гарантия # дней", "мука # кг", "по # за штуку", "штраф # рублей", "скидка #", "номер #",
            "срок # дней", "оплата через # дней", "в прошлом году было #", "депозит # рублей", "ширина # мм", "ещё #",
        ];
        let profile = &CATALOG.profiles[kind];
        let figures = [317, 428, 539, 641, 752];
        let pieces: Vec<String> = picks.iter().zip(figures).map(|(pick, figure)| PIECES[pick % PIECES.len()].replace('#', &figure.to_string())).collect();
        let message = pieces.join([", ", ". ", " "][joint]);
        let deal = heard(profile, &[&message]);
        let accounted = text_of(profile, &deal) + &unplaced(profile, &deal).join(" ");
        let is_told = crate::reader::Tagged::new(&message).act == crate::reader::Act::Tell;
        for figure in figures.iter().take(pieces.len()).filter(|_| is_told) {
            prop_assert!(accounted.contains(&figure.to_string()), "{figure} of «{message}» in {}: {deal:?}", profile.id);
        }
    }

    #[test]
    fn garbled_answers_give_a_contract(kind in 0..12_usize, picks in prop::collection::vec((0..40_usize, 0..60_usize), 6), noise in "[а-яА-Я0-9 «»\"().,:%<>/\n-]{0,30}") {
        let profile = &CATALOG.profiles[kind];
        let answers = profile.fields.iter().zip(&picks).map(|(field, (pick, cut))| field.answers[pick % field.answers.len()].chars().take(cut * 2).collect::<String>());
        let text = answers.chain([noise]).collect::<Vec<_>>().join(". ");
        prop_assert!(text_of(profile, &heard(profile, &[&text, &text])).lines().count() > 20);
    }
}
