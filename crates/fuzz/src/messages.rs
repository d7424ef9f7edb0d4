//! Users' words, through whole skills with no model. Each line of an input is a turn.

use std::sync::LazyLock;

use jiff::civil::date;
use sufler_analyze::Analyze;
use sufler_bars::{Bar, instruments, store_series};
use sufler_consult::Consult;
use sufler_domain::{Host, Result, Skill, SkillContext};
use sufler_draft::Draft;
use sufler_lang::{amounts, normalize, spoken_amounts, words};
use sufler_testkit::{Conversation, FakeHost};

use crate::RUNTIME;

const MOST_TURNS: usize = 4;
const KNOWLEDGE: &str = "## Доставка\n### Сроки\nПривозим за 2 дня:\n- по городу — 300 ₽\n- за город — 900 ₽\n\
    ### Можно забрать самому?\nДа, со склада.\n## Договор\n1.1. Оплата до 10 числа.\n1.2. Пеня 0,1% в день.";

struct Stage {
    consult: Consult,
    analyze: Analyze,
    draft: Draft,
    host: FakeHost,
}

static STAGE: LazyLock<Stage> = LazyLock::new(|| RUNTIME.block_on(Stage::new()).expect("the built-in data is valid"));

pub(crate) fn dates(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    STAGE.talk(&STAGE.analyze, &format!("волатильность {text}"));
    STAGE.talk(&STAGE.draft, &format!("договор подряда, срок {text}"));
}

pub(crate) fn money(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let words = words(&text);
    for amount in amounts(&text, &words).into_iter().chain(spoken_amounts(&text, &words)) {
        assert!(words.get(amount.words).is_some_and(|own| !own.is_empty()));
    }
    STAGE.talk(&STAGE.draft, &format!("договор поставки, цена {text}"));
}

pub(crate) fn questions(input: &[u8]) {
    let text = normalize(&String::from_utf8_lossy(input));
    let skills: [&dyn Skill; 3] = [&STAGE.consult, &STAGE.analyze, &STAGE.draft];
    skills.into_iter().for_each(|skill| STAGE.talk(skill, &text));
}

impl Stage {
    async fn new() -> Result<Self> {
        let host = FakeHost::new(&[("a.md", KNOWLEDGE)], Some(sufler_bars::DATASET)).await;
        let bar = |day| Bar {
            day,
            minute: 0,
            at: 0,
            span: 1,
            open: 1.0,
            high: 2.0,
            low: 1.0,
            close: 2.0,
            volume: 1.0,
        };
        for instrument in instruments("")?
            .iter()
            .filter(|instrument| ["NQ", "ES"].contains(&&*instrument.symbol))
        {
            store_series(
                host.database(),
                instrument,
                &[bar(date(2020, 1, 2)), bar(date(2025, 1, 2))],
            )
            .await?;
        }
        Ok(Self {
            consult: Consult::new(
                sufler_consult::Settings {
                    booking: true,
                    ..Default::default()
                },
                SkillContext::default(),
            )?,
            analyze: Analyze::new(Some("NQ".into()), instruments("")?),
            draft: Draft::new(sufler_draft::Settings::default(), SkillContext::default())?,
            host,
        })
    }

    fn talk(&self, skill: &dyn Skill, lines: &str) {
        let mut conversation = Conversation::new(skill, &self.host);
        for text in lines
            .lines()
            .filter(|line| !sufler_lang::is_blank(line))
            .take(MOST_TURNS)
        {
            RUNTIME.block_on(conversation.say(text)).expect("any words get a reply");
        }
        self.host.take_notes();
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};

    use super::*;

    /// Each leads a skill to another point of its dialogue.
    const OPENINGS: [&str; 7] = [
        "",
        "запишите меня",
        "запишите, Вера 8 921 404-17-62 и мужа Петра 8 921 404-17-63",
        "волатильность NQ по часам",
        "нужен договор аренды",
        "нужен договор поставки\nхватит, делай",
        "трудовой договор\nхватит, делай",
    ];
    const PIECES: &str = "не|и|а|с|по|на|до|за|или|да|нет|вместо|топ|раз в|№|%|₽|$|+|-|—|.|,|:|?|(|)|«|»|\"|/|руб|тыс|млн|шт|дней|\
        месяц|года|мая|пятницам|полтора|двести|пункт|раздел|добавь|убери|поменяй|верни|цена|аванс|пеня|ООО|ИП|Иванов|И.|ул.|д.|ИНН|\
        объём|гэп|RTH|ES|сравни|отмените|мою|последние|номер|Ольга|тоже|8 921 404 17 62|+7|9:30|24:00|31.02.2024|доставка|by|the|last";

    fn message() -> impl Strategy<Value = String> {
        let piece = prop_oneof![
            8 => select(PIECES.split('|').collect::<Vec<_>>()).prop_map(String::from),
            3 => "[0-9]{1,4}([.,][0-9]{1,2})?",
            1 => "[0-9]{10,25}",
            1 => r"[\PC\u{301}\u{200d}İßǅ²½٣]{1,4}",
        ];
        let joint = select(vec![" ", " ", " ", "", ", "]);
        prop::collection::vec((piece, joint), 1..16)
            .prop_map(|pieces| pieces.into_iter().map(|(piece, joint)| piece + joint).collect())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_message_makes_a_skill_panic(opening in select(&OPENINGS[..]), first in message(), second in message()) {
            questions(format!("{opening}\n{first}\n{second}").as_bytes());
        }
    }
}
