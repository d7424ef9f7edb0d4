//! A skill that the engine has never heard of, with all that a skill can bring.

use std::collections::BTreeMap;

use serde_json::json;
use sufler_domain::{Block, ErrorCode, Frontend};
use sufler_engine::{Caller, api::Status, services::ToolCall};
use sufler_testkit::{MockProvider, Script};

use super::*;

struct NoFrontend;

impl Frontend for NoFrontend {
    fn option_name(&self, parameter: &str) -> String {
        parameter.into()
    }

    fn switch_name(&self, parameter: &str) -> String {
        parameter.into()
    }

    fn confirm(&self, _question: &str) -> bool {
        false
    }
}

fn call(parameters: &[(&str, &str)]) -> ToolCall {
    ToolCall {
        parameters: parameters
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_string()))
            .collect(),
        files: Vec::new(),
        server_files: Arc::new(BTreeMap::new()),
        frontend: Arc::new(NoFrontend),
    }
}

#[tokio::test]
async fn a_skill_brings_its_own_setting_dataset_tool_and_block() {
    let stage = Stage::new(None).await;
    let config = build("till", json!({"skills": ["tally"], "unit": "₽"})).unwrap();
    stage.services.lifecycle.install(config).await.unwrap();
    let set_price = &stage.services.registry.tool_groups().next().unwrap().tools[0];
    let tools = &stage.services.tools;
    tools
        .run(&Caller::Owner, set_price, call(&[("item", "чай"), ("price", "120")]))
        .await
        .unwrap();

    let chat = stage.chat("till").await;
    stage.say(&chat, "плюс 5").await;
    let turn = stage.say(&chat, "чай").await;
    assert_eq!(turn.answer(), "итого 125 ₽");
    assert!(matches!(turn.content.blocks[..], [Block::Skill(_)]));
    assert_eq!(json!(turn.content.blocks), json!([{"type": "receipt", "total": 125}]));

    let block = stage
        .services
        .chats
        .latest_skill_block(&Caller::Owner, chat, None, None)
        .await
        .unwrap();
    assert_eq!(stage.services.registry.export(&block, None).unwrap().bytes, b"**125**");
    assert_eq!(
        stage
            .services
            .registry
            .export(&block, Some("pdf"))
            .err()
            .unwrap()
            .message
            .reason,
        "format_unknown"
    );

    let refusal = tools
        .run(&Caller::Owner, set_price, call(&[("item", "чай"), ("price", "много")]))
        .await;
    assert!(refusal.err().unwrap().to_string().contains("price"));
    let refusal = tools
        .run(&Caller::Anonymous, set_price, call(&[("item", "чай"), ("price", "1")]))
        .await;
    assert_eq!(refusal.err().unwrap().code, ErrorCode::Forbidden);
}

#[test]
fn a_skills_settings_and_tasks_are_checked_by_what_its_factory_declares() {
    let reason = |spec| build("till", spec).err().map(|error| error.message.reason);
    assert_eq!(
        reason(json!({"skills": ["tally"], "profile": {"tasks": {"find_number": "small"}}})),
        None
    );
    assert_eq!(reason(json!({"skills": ["chat"], "unit": "₽"})), None);
    for (spec, expected) in [
        (json!({"skills": ["tally"], "unti": "₽"}), "setting_unknown"),
        (json!({"skills": ["tally"], "unit": 5}), "setting_invalid"),
        (
            json!({"skills": ["tally"], "profile": {"tasks": {"find": "small"}}}),
            "profile_task_unknown",
        ),
        (json!({"skills": ["tally", "Tally"]}), "skill_repeated"),
        (json!({"skills": ["other"]}), "skill_unknown"),
    ] {
        assert_eq!(reason(spec).as_deref(), Some(expected));
    }
}

#[tokio::test]
async fn a_new_skill_plugs_in_and_keeps_state_with_no_model() {
    let stage = Stage::new(None).await;
    let chat = stage.chat("tally").await;
    stage.say(&chat, "плюс 2").await;
    let turn = stage.say(&chat, "плюс 3").await;
    assert_eq!(
        (turn.answer(), turn.content.skill.as_deref()),
        ("итого 5", Some("tally"))
    );
    assert_eq!(
        stage.regenerate(&turn).await.answer(),
        "итого 5",
        "regeneration starts from the parent's state"
    );
    assert_eq!(
        stage.report(&chat).await["generations"][0]["result"]["status"],
        "not_sent"
    );
    assert_eq!(stage.verified().await, 3);
}

#[tokio::test]
async fn a_proposal_is_accepted_repaired_once_or_replaced_by_codes_answer() {
    let good = r#"{"number": 12, "quote": "дюжину"}"#;
    let bad = r#"{"number": 99, "quote": "сотню"}"#;
    for (replies, answer, verdicts) in [
        (
            vec![format!("Конечно!\n```json\n{good}\n```")],
            "итого 12",
            vec!["accepted"],
        ),
        (
            vec![format!("<think>{}</think>{good}", good.replace("12", "77"))],
            "итого 12",
            vec!["accepted"],
        ),
        (
            vec![format!("{}</think>нет", good.replace("12", "77")), good.into()],
            "итого 12",
            vec!["rejected", "accepted"],
        ),
        (vec![bad.into(), good.into()], "итого 12", vec!["rejected", "accepted"]),
        (vec![bad.into()], "итого 1", vec!["rejected", "rejected"]),
    ] {
        let provider = MockProvider::playing(replies.iter().map(|reply| Script::text(reply)).collect()).await;
        let stage = Stage::new(Some(&provider)).await;
        let chat = stage.chat("tally").await;
        assert_eq!(stage.say(&chat, "дюжину и 1").await.answer(), answer);

        let report = stage.report(&chat).await;
        let results: Vec<_> = report["generations"]
            .as_array()
            .unwrap()
            .iter()
            .map(|call| &call["result"])
            .collect();
        assert_eq!(
            results.iter().map(|result| &result["status"]).collect::<Vec<_>>(),
            verdicts
        );
        assert!(!json!(results).to_string().contains("77"), "reasoning is not stored");
        assert_eq!(provider.last_prompt().contains("was rejected"), verdicts.len() == 2);
        assert_eq!(
            provider.requests()[0]["response_format"]["json_schema"]["schema"]["required"],
            json!(["number", "quote"])
        );
        assert_eq!(stage.verified().await, verdicts.len());
    }
}

#[tokio::test]
async fn a_panic_in_a_skill_fails_one_turn_and_keeps_the_state() {
    let stage = Stage::new(None).await;
    let chat = stage.chat("tally").await;
    stage.say(&chat, "2").await;
    let broken = stage.say(&chat, "сломайся").await;
    assert_eq!(
        (broken.status, broken.error.unwrap().code),
        (Status::Failed, ErrorCode::Internal)
    );
    assert_eq!(stage.say(&chat, "3").await.answer(), "итого 5");
}

#[tokio::test]
async fn a_state_is_stored_again_along_a_stretch_of_turns_that_leave_it_alone() {
    let stage = Stage::new(None).await;
    let chat = stage.chat("tally").await;
    stage.say(&chat, "плюс 2").await;
    for _ in 0..20 {
        stage.say(&chat, "сломайся").await;
    }
    let stored = stage
        .database()
        .query_row("SELECT count(state) FROM variants", [], |row| row.get::<_, u8>(0));
    assert_eq!(stored.unwrap(), 2);
    assert_eq!(stage.say(&chat, "плюс 3").await.answer(), "итого 5");
}
