use std::sync::Arc;

use serde_json::{Value, json};
use sufler_domain::ErrorCode;
use sufler_engine::Caller;
use sufler_testkit::{MockProvider, Script};

use crate::{Stage, profile};

async fn with_profiles(provider: Option<&MockProvider>, global: Value, own: Value) -> Stage {
    Stage::in_folder(Arc::new(tempfile::tempdir().unwrap()), provider, global, own).await
}

#[tokio::test]
async fn a_small_window_keeps_the_instructions_and_refuses_a_message_larger_than_itself() {
    let provider = MockProvider::counting().await;
    let stage = with_profiles(
        Some(&provider),
        json!({"limits": {"context": 2048}}),
        json!({"policies": ["Правило."]}),
    )
    .await;
    let chat = stage.chat("chat").await;
    for number in 1..=40 {
        stage
            .say(
                &chat,
                &format!("№{number}: {}", "покупатель обязуется оплатить товар ".repeat(8)),
            )
            .await;
    }
    let prompt = provider.last_prompt();
    assert!(prompt.starts_with("system: You are Тест") && prompt.contains("Правило."));
    assert!(prompt.contains("№39:") && !prompt.contains("№1:"));
    assert_eq!(provider.requests()[39]["max_tokens"], 512);
    let report = stage.report(&chat).await;
    let trimming = &report["steps"]
        .as_array()
        .unwrap()
        .iter()
        .find(|step| step["name"] == "prompt")
        .unwrap()["outputJson"]["trimming"];
    assert_eq!(
        ["historyKept", "droppedByTokens"]
            .map(|list| trimming[list].as_array().unwrap().len())
            .iter()
            .sum::<usize>(),
        78
    );

    let refused = stage
        .say(&chat, &"очень длинное сообщение ".repeat(600))
        .await
        .error
        .unwrap();
    assert!(refused.code == ErrorCode::ContextOverflow && refused.to_string().contains("Shorten"));
    stage.say(&chat, "короче").await;
    assert!(provider.last_prompt().contains("№40:") && provider.requests().len() == 41);
}

#[tokio::test]
async fn profiles_resolve_from_chat_to_assistant_to_global() {
    let provider = MockProvider::counting().await;
    let global = json!({"policies": ["Общее."], "parameters": {"temperature": 0.5}});
    let plain = with_profiles(None, global.clone(), json!({})).await;
    assert_eq!(
        plain.report(&plain.chat("chat").await).await["resolvedActiveProfile"]["source"],
        "global"
    );

    let stage = with_profiles(Some(&provider), global, json!({"policies": ["Своё."], "model": "own"})).await;
    let chat = stage.chat("chat").await;
    assert_eq!(stage.report(&chat).await["resolvedActiveProfile"]["source"], "entity");
    let set = |fields| {
        stage
            .services
            .chats
            .set_profile(&Caller::Owner, chat.clone(), Some(profile(fields)))
    };
    set(json!({"template": "Я {{ assistant }}.", "limits": {"history": 0}}))
        .await
        .unwrap();
    assert!(
        set(json!({"template": "\n{{ nobody }}"}))
            .await
            .unwrap_err()
            .to_string()
            .starts_with("template:2: ")
    );
    assert_eq!(
        set(json!({"limits": {"reply": 9000}})).await.unwrap_err().code,
        ErrorCode::InvalidSettings
    );

    stage.say(&chat, "раз").await;
    stage.say(&chat, "два").await;
    assert_eq!(
        provider.last_prompt(),
        "system: Я Тест.\n\nОбщее.\n\nСвоё.\nuser: два\n"
    );
    assert_eq!(
        (&provider.requests()[1]["model"], &provider.requests()[1]["temperature"]),
        (&json!("own"), &json!(0.5))
    );
    assert_eq!(stage.report(&chat).await["resolvedActiveProfile"]["source"], "chat");

    stage
        .services
        .chats
        .set_profile(&Caller::Owner, chat.clone(), None)
        .await
        .unwrap();
    assert_eq!(stage.report(&chat).await["resolvedActiveProfile"]["source"], "entity");
    assert_eq!(
        stage.verified().await,
        2,
        "old prompts rebuild after the profile has changed"
    );
}

#[tokio::test]
async fn a_transform_adds_a_variant_and_the_profile_says_whether_it_is_used() {
    let rewrite = json!({"kind": "rewritten"});
    for (transform, proposal, sent, kinds) in [
        (json!({}), "", "не надо 2 билета", json!(["original", "normalized"])),
        (
            json!({"select": false}),
            "",
            "yt yflj 2 ,bktnf",
            json!(["original", "normalized"]),
        ),
        (json!({"kind": "none"}), "", "yt yflj 2 ,bktnf", json!(["original"])),
        (
            rewrite.clone(),
            "Не надо 2 билетов.",
            "Не надо 2 билетов.",
            json!(["original", "rewritten"]),
        ),
        (
            rewrite.clone(),
            "Надо 2 билета.",
            "не надо 2 билета",
            json!(["original", "normalized"]),
        ),
        (
            rewrite.clone(),
            "Не надо 3 билета.",
            "не надо 2 билета",
            json!(["original", "normalized"]),
        ),
        (
            rewrite,
            "Не надо 2 билета в цирк.",
            "не надо 2 билета",
            json!(["original", "normalized"]),
        ),
    ] {
        let provider = MockProvider::playing(vec![Script::text(&json!({"text": proposal}).to_string())]).await;
        let stage = with_profiles(Some(&provider), json!({}), json!({"transform": transform})).await;
        let chat = stage.chat("chat").await;
        stage.say(&chat, "yt yflj 2 ,bktnf").await;
        assert!(
            provider.last_prompt().ends_with(&format!("user: {sent}\n")),
            "{transform} {proposal}"
        );
        let variants = stage.messages(&chat).await.remove(0).variants;
        assert_eq!(
            json!(variants.iter().map(|variant| variant.kind).collect::<Vec<_>>()),
            kinds
        );
        assert_eq!(variants[0].prompt_text, "yt yflj 2 ,bktnf");
        assert_eq!(stage.verified().await, provider.requests().len());
    }
}

#[tokio::test]
async fn with_no_model_the_draft_is_logged_as_not_sent_and_shown_redacted() {
    let stage = Stage::new(None).await;
    let chat = stage.chat("chat").await;
    assert!(
        stage
            .say(&chat, "звоните +7 900 123-45-67")
            .await
            .answer()
            .contains("SUFLER_LLM_URL")
    );
    let report = stage.report(&chat).await;
    assert_eq!(report["generation"]["sent"], false);
    assert_eq!(
        report["generation"]["promptSnapshotJson"]["messages"][1]["content"],
        "звоните [phone]"
    );
    assert!(!report.to_string().contains("123-45"));
}

#[tokio::test]
async fn every_kind_of_tampering_is_found_and_names_its_run() {
    for tampering in [
        "UPDATE variants SET prompt_text = 'иное' WHERE kind = 'original'",
        "UPDATE revisions SET body = 'Иное.' WHERE body = 'Правило.'",
        "DELETE FROM revisions WHERE body = 'Правило.'",
        "UPDATE generations SET prompt_hash = 'abc'",
        "UPDATE generations SET recipe = '{'",
    ] {
        let stage = with_profiles(None, json!({"policies": ["Правило."]}), json!({})).await;
        let chat = stage.chat("chat").await;
        let turn = stage.say(&chat, "раз").await;
        stage.database().execute(tampering, []).unwrap();
        let audit = sufler_engine::verify(&stage.store).await.unwrap();
        assert_eq!(
            audit
                .mismatches
                .iter()
                .map(|mismatch| &mismatch.run)
                .collect::<Vec<_>>(),
            [&turn.ids.run_id],
            "{tampering}"
        );
        assert_eq!(
            stage.report(&chat).await["generation"]["promptSnapshotJson"],
            Value::Null
        );
    }
}
