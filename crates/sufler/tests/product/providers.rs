//! Several providers: tasks, fallback, outages, cost and budget.

use std::sync::Arc;

use sufler_testkit::Script;

use super::*;

fn entry(name: &str, provider: &MockProvider, more: &str) -> String {
    format!(
        "[[providers]]\nname = '{name}'\npreset = 'vllm'\nurl = '{}'\nmodel = '{name}-model'\n{more}\n",
        provider.url
    )
}

fn home(settings: &[String]) -> Home {
    let home = Home::new();
    home.write("data/sufler.toml", &format!("llm.retries = 0\n{}", settings.concat()));
    home.write(
        "assistants/talk/assistant.toml",
        "skills = ['chat']\nstarters = ['Привет']",
    );
    home.write("assistants/shop/assistant.toml", "skills = ['consult']");
    home.write(
        "assistants/shop/knowledge/a.md",
        "## Доставка\n### Сроки доставки\nПривозим за два дня.",
    );
    home
}

#[tokio::test(flavor = "multi_thread")]
async fn the_fallback_answers_and_is_paid_for_until_the_budget_is_spent() {
    let broken = MockProvider::playing(vec![Script::error(500, "down")]).await;
    let spare = MockProvider::counting().await;
    let profile = "profile = {fallback = 'spare:big', limits.daily_cost = 0.04}\n".into();
    let home = home(&[
        profile,
        entry("main", &broken, ""),
        entry("spare", &spare, "price = {input = 1000, output = 2000}"),
    ]);
    let server = home.serve().await;
    let chat = server.chat("talk").await;
    let turn = server.say(&chat, "раз").await;
    assert_eq!(
        (
            answer(&turn),
            &turn["usage"]["cost"],
            text(&spare.requests()[0]["model"])
        ),
        ("ответ-1", &json!(0.025), "big")
    );
    server.say(&chat, "два").await;
    let (status, refusal) = server
        .call(Method::POST, &format!("{chat}/messages"), json!({"text": "три"}))
        .await;
    assert!(
        status == 429 && text(&refusal["error"]["message"]).contains("budget"),
        "{refusal}"
    );
    assert_eq!(server.get("/api/usage").await["usage"][0]["promptTokens"], 22);

    let metrics = server
        .request(Method::GET, "/metrics", "")
        .send()
        .await
        .unwrap()
        .text()
        .await
        .unwrap();
    for line in [
        r#"sufler_turns_total{assistant="talk",outcome="complete",skill="chat"} 2"#,
        r#"sufler_tokens_total{assistant="talk",kind="completion",provider="spare"} 14"#,
        r#"sufler_turn_seconds_bucket{assistant="talk",skill="chat",le="+Inf"} 3"#,
    ] {
        assert!(metrics.contains(line), "{line} in {metrics}");
    }
    let report = home.run(&["doctor"], "").unwrap_err();
    assert!(
        report.contains("FAILED model `main`") && report.contains("2 of 2 proposals accepted"),
        "{report}"
    );
}

#[tokio::test]
async fn a_silent_provider_is_waited_for_once_and_then_code_answers_alone() {
    let silent = MockProvider::playing(vec![Script::text("…").paused(0, &Arc::default())]).await;
    let home = home(&[entry("main", &silent, "timeout = 1")]);
    let server = home.serve().await;
    let mut chat = String::new();
    for _ in 0..2 {
        chat = server.chat("shop").await;
        assert!(answer(&server.say(&chat, "какие сроки доставки?").await).contains("два дня"));
    }
    assert_eq!(silent.requests().len(), 1);
    assert!(
        server.get(&format!("{chat}/pipeline-debug")).await["steps"]
            .to_string()
            .contains("is down, and was not called")
    );
}

#[tokio::test]
async fn a_task_can_have_a_model_of_its_own_and_personal_data_can_stay_home() {
    let main = MockProvider::counting().await;
    let local = MockProvider::playing(vec![Script::text("Пишу на [EMAIL_1].")]).await;
    let profile = "profile = {tasks.chat = 'local', hide_personal_data = true}\n".into();
    let home = home(&[profile, entry("main", &main, ""), entry("local", &local, "")]);
    let server = home.serve().await;
    let turn = server.say(&server.chat("talk").await, "почта anna@example.org").await;
    assert_eq!((answer(&turn), main.requests().len()), ("Пишу на anna@example.org.", 0));
    assert!(!local.last_prompt().contains("anna"));
}

#[test]
fn a_preset_with_no_key_names_its_variable() {
    let home =
        home(&["[[providers]]\npreset = 'gigachat'\nmodel = 'GigaChat-2'".into()]).with("GIGACHAT_CREDENTIALS", "");
    assert!(
        home.run(&["assistants"], "")
            .unwrap_err()
            .contains("Set GIGACHAT_CREDENTIALS")
    );
}
