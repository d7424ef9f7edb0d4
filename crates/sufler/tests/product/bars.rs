//! Importing bars over stored ones, and what answers say of the bars that they rest on.

use super::*;

fn markets() -> Home {
    let home = Home::new();
    home.write("assistants/m/assistant.toml", "skills = ['analyze']");
    home
}

/// Daily bars of April 2025, from a day of the month and a price, which is its volume too.
fn april(days: impl IntoIterator<Item = (u8, u32)>) -> String {
    let row =
        |(day, price): (u8, u32)| format!("2025-04-{day:02},{price},{},{},{price},{price}\n", price + 2, price - 2);
    format!(
        "date,open,high,low,close,volume\n{}",
        days.into_iter().map(row).collect::<String>()
    )
}

async fn import(server: &Server, query: &str, file: &str) -> (u16, Value) {
    server.upload(&format!("/api/bars?{query}"), "a.csv", file).await
}

async fn ask(server: &Server, question: &str) -> String {
    server.say(&server.chat("m").await, question).await.to_string()
}

#[tokio::test]
async fn prices_are_replaced_only_after_a_yes_and_can_be_put_back() {
    let home = markets();
    let server = home.serve().await;
    let own = april([(1, 310), (2, 310), (3, 310)]);
    let other = april([(1, 130), (2, 130), (3, 130)]);
    assert_eq!(import(&server, "symbol=SBER", &own).await.0, 200);
    let stored = async || ask(&server, "статистика SBER").await;

    let (_, preview) = import(&server, "symbol=SBER&preview=true", &other).await;
    assert_eq!(
        (&preview["replacedBars"], &preview["question"]),
        (&json!(3), &json!("replace"))
    );
    for file in [other.clone(), other.replace("2025-04", "2025-07")] {
        assert_eq!(import(&server, "symbol=SBER", &file).await.0, 409);
    }
    assert!(stored().await.contains("объём: 310"));

    assert_eq!(import(&server, "symbol=SBER&replace=true", &other).await.0, 200);
    assert!(stored().await.contains("объём: 130"));
    assert_eq!(
        server
            .request(Method::POST, "/api/bars/SBER/undo", "")
            .send()
            .await
            .unwrap()
            .status(),
        204
    );
    assert!(stored().await.contains("объём: 310"));
}

#[test]
fn a_file_of_another_ticker_is_asked_about_and_a_repeat_in_the_right_zone_leaves_no_stray_bars() {
    let home = markets();
    home.write("gazp.csv", "<TICKER>,<PER>,<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>\nGAZP,D,20250401,000000,9,9,9,9,1\nGAZP,D,20250402,000000,9,9,9,9,1");
    assert!(
        home.run(&["bars", "import", "gazp.csv", "--symbol", "SBER"], "")
            .unwrap_err()
            .contains("is of GAZP")
    );

    home.write(
        "a.csv",
        "time,open,high,low,close\n2025-04-01 22:00,5,6,4,5\n2025-04-01 23:00,5,6,4,5",
    );
    for zone in ["UTC", "Europe/Moscow"] {
        home.run(
            &[
                "bars",
                "import",
                "a.csv",
                "--symbol",
                "SBER",
                "--timezone",
                zone,
                "--replace",
            ],
            "",
        )
        .unwrap();
    }
    assert!(
        home.run(&["bars", "list"], "")
            .unwrap()
            .contains("2025-04-01 to 2025-04-01")
    );
}

#[tokio::test]
async fn an_answer_names_the_jump_that_shapes_it_and_the_volume_that_is_missing() {
    let home = markets();
    let server = home.serve().await;
    import(&server, "symbol=GMKN", &april([(1, 900), (2, 900), (3, 90), (4, 90)])).await;
    assert!(
        ask(&server, "статистика GMKN за апрель 2025")
            .await
            .contains("четверть или больше: 03.04.2025")
    );
    assert!(
        !ask(&server, "статистика GMKN с 1 по 2 апреля 2025")
            .await
            .contains("четверть")
    );

    import(
        &server,
        "symbol=LKOH",
        "date,open,high,low,close\n2025-04-01,5,6,4,5\n2025-04-02,5,6,4,5",
    )
    .await;
    assert!(ask(&server, "средний объём LKOH").await.contains("нет объёма"));
}

#[tokio::test]
async fn expiries_and_weekends_follow_the_exchange() {
    let home = markets();
    let server = home.serve().await;
    import(&server, "symbol=NQ", &april([(16, 100), (17, 104), (21, 108)])).await;
    assert!(ask(&server, "статистика NQ в дни опекса").await.contains("объём: 104"));

    let hours = ["04 12", "04 13", "05 12", "06 12", "07 12"].map(|stamp| format!("2025-04-{stamp}:00,5,6,4,5,1\n"));
    let file = format!("time,open,high,low,close,volume\n{}", hours.concat());
    assert_eq!(
        import(&server, "symbol=SBER&timezone=Europe/Moscow&stamp=open", &file)
            .await
            .1["days"],
        2
    );
}

#[tokio::test]
async fn an_import_uses_the_instruments_as_they_are_now() {
    let home = markets();
    let server = home.serve().await;
    home.write(
        "data/instruments.toml",
        "[[instrument]]\ntimezone = 'Asia/Tokyo'\nsymbols = { NK = [] }",
    );
    import(&server, "symbol=NK", &april([(1, 100), (2, 100)])).await;
    assert!(home.run(&["bars", "list"], "").unwrap().contains("Asia/Tokyo"));
}

#[tokio::test]
async fn turns_go_on_during_an_import_and_see_none_of_it_until_it_ends() {
    let home = markets();
    let server = home.serve().await;
    import(&server, "symbol=GAZP", &april([(1, 100), (2, 100)])).await;
    let minutes = (0..150_000).map(|minute| format!("{},5,6,4,5,1\n", 1_600_000_020 + 60 * minute));
    home.write(
        "long.csv",
        &format!("time,open,high,low,close,volume\n{}", minutes.collect::<String>()),
    );
    let mut importing = home
        .command(&["bars", "import", "long.csv", "--symbol", "BTC"])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let mut listings = Vec::new();
    while importing.try_wait().unwrap().is_none() {
        assert!(ask(&server, "статистика GAZP").await.contains("объём: 100"));
        listings.push(server.get("/api/bars").await);
    }
    assert!(importing.wait().unwrap().success());
    listings.push(server.get("/api/bars").await);
    listings.dedup();
    assert_eq!(listings.len(), 2);
}
