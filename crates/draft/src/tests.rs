//! The clause library as a whole, and the validators on a model's replies.

use jiff::civil::date;
use proptest::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use sufler_domain::Task;
use sufler_lang::language_of;

use crate::{
    Style,
    assemble::{Source, assemble},
    catalog::Catalog,
    facts::{Facts, Note},
    listen::Listener,
    model::{Clauses, Extraction, Wording},
    paper::Mark,
    phrase::Message,
    profile::{Field, Profile},
};

static CATALOG: std::sync::LazyLock<Catalog> = std::sync::LazyLock::new(|| Catalog::load(&[]).unwrap());

fn listener<'a>(profile: &'a Profile, asked: &'a [String]) -> Listener<'a> {
    Listener {
        catalog: &CATALOG,
        profile,
        today: date(2027, 1, 11),
        asked,
        editing: false,
    }
}

/// The facts after a message that answers a question about all the critical fields.
fn heard(profile: &Profile, text: &str) -> Facts {
    let asked: Vec<_> = profile
        .fields
        .iter()
        .filter(|field| field.critical)
        .map(|field| field.id.clone())
        .collect();
    let mut facts = Facts::default();
    listener(profile, &asked).listen(&Message::new(text), &mut facts);
    facts
}

fn text_of(id: &str, said: &str) -> String {
    let profile = CATALOG.profile(id).unwrap();
    let paper = assemble(profile, &heard(profile, said), Style::Formal).paper;
    paper
        .clauses()
        .map(|(_, clause)| clause.text())
        .fold(paper.preamble.text(), |text, clause| text + "\n" + &clause)
        .replace('\u{a0}', " ")
}

#[test]
fn terms_become_proper_clauses() {
    for (id, said, written) in [
        (
            "sale",
            "380 тыс одним платежом",
            "380 000 (триста восемьдесят тысяч) рублей 00 копеек",
        ),
        (
            "sale",
            "станок, одна штука. 68 косарей",
            "68 000 (шестьдесят восемь тысяч)",
        ),
        ("works", "полтора ляма, треть вперёд", "в размере одной трети цены"),
        ("works", "с 1 мая до конца марта", "31 марта 2028 г."),
        (
            "supply",
            "свечи, 200 мл. по 410 за штуку",
            "410 (четыреста десять) рублей 00 копеек за штуку",
        ),
        (
            "supply",
            "берём мы, ООО «Альфа», у ИП Котовой Анны",
            "Индивидуальный предприниматель Котова Анна (далее — Поставщик)",
        ),
        ("supply", "по прайсу со скидкой 7%", "ценам: по прайсу со скидкой 7%"),
        ("supply", "цена биржевая плюс 5%", "ценам: цена биржевая плюс 5%"),
        ("supply", "цена на 10% ниже рыночной", "на 10% ниже рыночной"),
        ("supply", "от 400 до 450 за мешок", "от 400 до 450 за мешок"),
        ("supply", "400-450 рублей за мешок", "400-450 рублей за мешок"),
        ("works", "цена от 80 до 100 тысяч", "от 80 до 100 тысяч"),
        ("agency", "10-15% от выручки", "10-15% от выручки"),
        ("supply", "забираем сами с их базы", "база Поставщика"),
        ("loan", "полтора процента в месяц", "1,5 % в месяц"),
        ("employment", "оклад 85", "85 (уточнить: рублей или тысяч рублей)"),
        (
            "licence",
            "ставить на этикетки, передавать дальше нельзя",
            "передавать дальше нельзя",
        ),
        (
            "lease",
            "55к в месяц плюс свет по счётчику",
            "(арендная плата): плюс свет по счётчику",
        ),
    ] {
        let text = text_of(id, said);
        assert!(text.contains(written), "{said}: {text}");
    }
}

#[test]
fn what_is_not_an_answer_settles_nothing() {
    let supply = CATALOG.profile("supply").unwrap();
    let questions = supply
        .fields
        .iter()
        .flat_map(|field| [format!("{}?", field.ask), format!("что значит {}", field.label)]);
    let others = [
        "пока не решили",
        "а ты кто?",
        "тысяч сорок, но пока не решили",
        "а 40 тысяч это нормально?",
        "привет, как дела",
    ];
    for text in questions.chain(others.map(String::from)) {
        let facts = heard(supply, &text);
        assert!(
            !supply.fields.iter().any(|field| facts.covers(field)),
            "{text}: {facts:?}"
        );
    }
}

#[test]
fn each_type_understands_its_own_examples() {
    for profile in &CATALOG.profiles {
        for field in &profile.fields {
            let mut facts = Facts::default();
            listener(profile, std::slice::from_ref(&field.id)).listen(&Message::new(&field.example), &mut facts);
            assert!(facts.covers(field), "{}: {}", profile.id, field.example);
        }
        for name in [Some(&profile.name), profile.name_en.as_ref()].into_iter().flatten() {
            assert_eq!(
                CATALOG.named(&Message::new(name), true).map(|named| &named.id),
                Some(&profile.id),
                "{name}"
            );
        }
    }
}

#[test]
fn with_nothing_said_a_contract_has_blanks_and_each_style_its_own_text() {
    for profile in &CATALOG.profiles {
        let [formal, plain, short] =
            [Style::Formal, Style::Plain, Style::Short].map(|style| assemble(profile, &Facts::default(), style).paper);
        assert!(
            short.sections.len() >= 5 && short.clauses().count() < formal.clauses().count(),
            "{}",
            profile.id
        );
        assert!(
            formal.clauses().zip(plain.clauses()).filter(|(a, b)| a != b).count() * 2 > formal.clauses().count(),
            "{}",
            profile.id
        );
        assert!(
            short
                .clauses()
                .any(|(_, clause)| clause.marked(Mark::Blank).next().is_some()),
            "{}",
            profile.id
        );
    }
}

#[test]
fn a_mistake_in_an_owners_type_names_the_file_and_the_clause() {
    let broken = include_str!("../contracts/loan.toml").replacen("{sum}", "{summ}", 1);
    let error = Catalog::load(&[("debt.toml".into(), broken)])
        .err()
        .unwrap()
        .to_string();
    assert!(
        error.contains("contracts/debt.toml") && error.contains("uses `summ`"),
        "{error}"
    );
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(150))]

    /// Any mix of answers, some of them garbled, gives a contract whose clauses are whole.
    #[test]
    fn any_answers_give_whole_clauses(kind in 0..12_usize, picks in prop::collection::vec((0..40_usize, 0..60_usize), 6), noise in "[а-я0-9 «»\"().,:%<>/-]{0,30}", style in 0..3_usize) {
        let profile = &CATALOG.profiles[kind];
        let answer = |(field, (pick, cut)): (&Field, &(usize, usize))| field.answers[pick % field.answers.len()].chars().take(cut * 2).collect::<String>();
        let text = profile.fields.iter().zip(&picks).map(answer).chain([noise]).collect::<Vec<_>>().join(". ");
        let contract = assemble(profile, &heard(profile, &text), [Style::Formal, Style::Plain, Style::Short][style]);
        for ((number, clause), source) in contract.paper.clauses().zip(&contract.sources) {
            let is_whole = clause.text().ends_with(['.', ':', ';']) && !clause.text().contains(['{', '}']);
            prop_assert!(is_whole || matches!(source, Source::Note(..)), "{number} {}", clause.text());
        }
        prop_assert!(profile.sections.iter().filter(|section| section.mandatory).all(|own| contract.paper.sections.iter().any(|shown| shown.id == own.id)));
    }
}

#[derive(Deserialize)]
struct Sample {
    task: String,
    r#type: String,
    said: String,
    #[serde(default)]
    missing: Vec<String>,
    reply: Value,
}

/// Whether the reply is accepted, and all of it used.
fn verdict(
    Sample {
        task,
        r#type,
        said,
        missing,
        reply,
    }: &Sample,
) -> Result<(), String> {
    fn run<T: Task>(task: T, reply: &Value) -> Result<T::Answer, String> {
        task.validate(serde_json::from_value(reply.clone()).unwrap())
            .map_err(|rejection| rejection.0)
    }
    let profile = CATALOG.profile(r#type).unwrap();
    let (fields, mut facts): (Vec<_>, _) = (
        missing.iter().map(|id| profile.field(id).unwrap()).collect(),
        Facts::default(),
    );
    match &**task {
        "question" => {
            let language = language_of(said).unwrap_or_default();
            run(
                Wording {
                    profile,
                    fields: &fields,
                    facts: &facts,
                    said: said.clone(),
                    language,
                },
                reply,
            )
            .map(drop)
        }
        "extract" => {
            let found = run(
                Extraction {
                    listener: listener(profile, &[]),
                    fields,
                    said: vec![said],
                    facts: &facts,
                },
                reply,
            )?;
            let unused = reply["values"]
                .as_array()
                .unwrap()
                .iter()
                .find(|value| !found.covers(profile.field(value["field"].as_str().unwrap()).unwrap()));
            unused.map_or(Ok(()), |value| Err(format!("unused: {value}")))
        }
        _ => {
            facts.notes.push(Note::new(None, said));
            run(Clauses::new(profile, &facts).unwrap(), reply).map(drop)
        }
    }
}

#[test]
fn good_replies_of_a_model_are_accepted_and_used() {
    let samples: Vec<Sample> = include_str!("../tests/data/proposals.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let refused: Vec<_> = samples
        .iter()
        .filter_map(|sample| Some(format!("{}: {}", sample.task, verdict(sample).err()?)))
        .collect();
    assert!(
        refused.len() * 10 <= samples.len(),
        "{} refused: {refused:#?}",
        refused.len()
    );
    eprintln!("{} of {} refused: {refused:#?}", refused.len(), samples.len());
}

#[test]
fn bad_replies_of_a_model_are_rejected() {
    let question =
        |text: &str| serde_json::json!({"question": text, "covers": [{"field": "price", "words": "Сколько стоит"}]});
    let quote = |text: &str| serde_json::json!({"values": [{"field": "price", "quote": text}]});
    let clause = |text: &str| serde_json::json!({"clauses": [{"condition": 1, "text": text}]});
    for (task, said, reply, cause) in [
        (
            "question",
            "кирпич",
            question("Сколько стоит кирпич, 20 рублей?"),
            "figure",
        ),
        (
            "question",
            "кирпич",
            question("Сколько стоит кирпич и какая нужна пеня?"),
            "`responsibility`",
        ),
        ("question", "кирпич", question("Кто покупатель?"), "`price`"),
        ("extract", "цена как обычно", quote("20 рублей"), "exact words"),
        (
            "extract",
            "про 20 рублей пока не решили",
            quote("20 рублей"),
            "not decided",
        ),
        (
            "clauses",
            "поддоны возвращаем за 10 дней",
            clause("Покупатель возвращает поддоны в течение 15 дней."),
            "figure",
        ),
        (
            "clauses",
            "поддоны возвращаем за 10 дней",
            clause("Покупатель возвращает поддоны."),
            "leave out",
        ),
        (
            "clauses",
            "поддоны возвращаем",
            clause("Покупатель возвращает поддоны в ООО «Тара»."),
            "name",
        ),
    ] {
        let sample = Sample {
            task: task.into(),
            r#type: "supply".into(),
            said: said.into(),
            missing: vec!["price".into()],
            reply,
        };
        assert!(verdict(&sample).unwrap_err().contains(cause), "{}", sample.reply);
    }
}
