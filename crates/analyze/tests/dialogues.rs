//! Whole dialogues with no model, as transcripts in `snapshots/`.
#![cfg(test)]

use jiff::{ToSpan, civil::date};
use sufler_analyze::Analyze;
use sufler_bars::{Bar, DATASET, instruments, store_series};
use sufler_domain::Host;
use sufler_testkit::{FakeHost, transcript};

/// Gives hourly bars from Monday 4 to Friday 8 March 2024. A day's range is 10 points times its number in the week, and
/// it closes 5 points above its open.
fn one_week() -> Vec<Bar> {
    let mut bars = Vec::new();
    for weekday in 1..=5_u16 {
        let day = date(2024, 3, 3) + i64::from(weekday).days();
        for minute in (0..23 * 60).step_by(60) {
            let at = day.duration_since(date(1970, 1, 1)).as_mins() + i64::from(minute);
            let high = 1000.0 + 10.0 * f64::from(weekday);
            bars.push(Bar {
                day,
                minute,
                at,
                span: 60,
                open: 1000.0,
                high,
                low: 1000.0,
                close: 1005.0,
                volume: 100.0,
            });
        }
    }
    bars
}

async fn play(messages: &[&str]) -> String {
    let known = instruments("").unwrap();
    let host = FakeHost::new(&[], Some(DATASET)).await;
    let nq = known.iter().find(|instrument| instrument.symbol == "NQ").unwrap();
    store_series(host.database(), nq, &one_week()).await.unwrap();
    transcript(&Analyze::new(Some("NQ".into()), known), &host, messages).await
}

#[tokio::test]
async fn follow_ups_edit_the_query() {
    insta::assert_snapshot!(play(&["волатильность NQ за март 2024", "по дням недели", "только пятницы"]).await);
}

#[tokio::test]
async fn what_cannot_be_answered_leaves_the_query_in_place() {
    insta::assert_snapshot!(play(&["volume of NQ in March 2024", "show RSI", "by weekday"]).await);
}

#[tokio::test]
async fn a_reply_leads_with_its_finding() {
    let messages = [
        "какой день недели самый волатильный?",
        "в каком проценте дней диапазон больше 25 пунктов?",
        "статистика за март 2024",
        "только по пятницам",
    ];
    insta::assert_snapshot!(play(&messages).await);
}

#[tokio::test]
async fn an_edit_after_a_refused_question_does_not_land_on_an_older_query() {
    let messages = [
        "объём NQ за март 2024",
        "волатильность золота по дням недели",
        "только пятницы",
    ];
    insta::assert_snapshot!(play(&messages).await);
}
