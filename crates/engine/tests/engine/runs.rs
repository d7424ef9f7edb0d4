use std::sync::Arc;

use serde_json::json;
use sufler_domain::ErrorCode;
use sufler_engine::{
    Caller, RunHandle, TurnEvent, TurnRequest,
    api::{NewMessage, Status},
};
use sufler_testkit::{MockProvider, Script};
use tokio::sync::Notify;

use crate::{Stage, send};

/// A provider whose first reply stops after «Начал» until the gate opens.
async fn gated() -> (MockProvider, Arc<Notify>) {
    let gate = Arc::default();
    (
        MockProvider::playing(vec![
            Script::text("Начало и конец").paused(1, &gate),
            Script::text("Снова"),
        ])
        .await,
        gate,
    )
}

async fn until_first_words(stage: &Stage, request: TurnRequest) -> RunHandle {
    let mut handle = stage.services.turns.begin(&Caller::Owner, request).await.unwrap();
    assert!(matches!(handle.events.recv().await, Some(TurnEvent::Delta(text)) if text == "Начал"));
    handle
}

#[tokio::test]
async fn a_repeat_joins_the_run_another_message_is_refused_and_leaving_loses_nothing() {
    let (provider, gate) = gated().await;
    let stage = Stage::new(Some(&provider)).await;
    let chat = stage.chat("chat").await;
    let request = |text| {
        TurnRequest::Send(
            chat.clone(),
            NewMessage {
                request_id: Some("r-1".into()),
                ..NewMessage::text(text)
            },
        )
    };
    let first = until_first_words(&stage, request("раз")).await.ids;

    assert_eq!(
        stage.run(send(&chat, "два")).await.unwrap_err().code,
        ErrorCode::BranchBusy
    );
    assert_eq!(
        stage.fork(&chat, first.message_id).await.unwrap_err().code,
        ErrorCode::BranchBusy
    );
    assert_eq!(
        stage.run(request("иное")).await.unwrap_err().code,
        ErrorCode::RequestIdReused
    );
    let repeat = stage
        .services
        .turns
        .begin(&Caller::Owner, request("раз"))
        .await
        .unwrap();
    gate.notify_one();
    let turn = repeat.finish().await.unwrap();
    assert_eq!((turn.answer(), &turn.ids.run_id), ("Начало и конец", &first.run_id));
    assert_eq!((provider.requests().len(), stage.messages(&chat).await.len()), (1, 2));
}

#[tokio::test]
async fn an_aborted_run_keeps_what_was_shown_and_frees_the_branch() {
    let (provider, _gate) = gated().await;
    let stage = Stage::new(Some(&provider)).await;
    let chat = stage.chat("chat").await;
    let handle = until_first_words(&stage, send(&chat, "раз")).await;
    let turn = stage
        .services
        .turns
        .abort(&Caller::Owner, handle.ids.run_id)
        .await
        .unwrap();
    assert_eq!((turn.status, turn.answer()), (Status::Aborted, "Начал"));
    assert_eq!(stage.say(&chat, "два").await.answer(), "Снова");
    assert_eq!(stage.verified().await, 2);
}

#[tokio::test]
async fn deleting_a_chat_stops_its_run_and_leaves_no_rows() {
    let (provider, _gate) = gated().await;
    let stage = Stage::new(Some(&provider)).await;
    let chat = stage.chat("chat").await;
    until_first_words(&stage, send(&chat, "раз")).await;
    stage.services.chats.delete(&Caller::Owner, chat).await.unwrap();
    for table in [
        "chats",
        "branches",
        "messages",
        "variants",
        "timeline",
        "runs",
        "generations",
    ] {
        assert_eq!(
            stage
                .database()
                .query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0)),
            Ok(0),
            "{table}"
        );
    }
}

#[tokio::test]
async fn a_second_engine_on_the_database_leaves_a_live_run_alone() {
    let (provider, gate) = gated().await;
    let stage = Stage::new(Some(&provider)).await;
    let chat = stage.chat("chat").await;
    let handle = until_first_words(&stage, send(&chat, "раз")).await;
    let other = Stage::in_folder(stage.folder.clone(), None, json!({}), json!({})).await;
    assert_eq!(
        other.run(send(&chat, "два")).await.unwrap_err().code,
        ErrorCode::BranchBusy
    );
    gate.notify_one();
    assert_eq!(handle.finish().await.unwrap().status, Status::Complete);
}

#[tokio::test]
async fn a_stream_with_no_finish_reason_is_marked_and_can_be_retried() {
    let provider = MockProvider::playing(vec![Script::unfinished(["Обры"]), Script::text("Целиком")]).await;
    let stage = Stage::new(Some(&provider)).await;
    let cut = stage.say(&stage.chat("chat").await, "раз").await;
    assert_eq!((cut.status, cut.answer()), (Status::Incomplete, "Обры"));
    let retried = stage.regenerate(&cut).await;
    assert_eq!((retried.status, retried.answer()), (Status::Complete, "Целиком"));
}

#[tokio::test]
async fn a_failure_loses_neither_the_question_nor_the_earlier_reply() {
    let down = Script::error(500, "down");
    let provider = MockProvider::playing(vec![down.clone(), Script::text("Есть"), down]).await;
    let stage = Stage::new(Some(&provider)).await;
    let chat = stage.chat("chat").await;
    let failed = stage.say(&chat, "раз").await;
    assert!(failed.has_failed());
    assert_eq!(stage.regenerate(&failed).await.answer(), "Есть");
    assert!(stage.regenerate(&failed).await.has_failed());
    assert_eq!(
        stage
            .messages(&chat)
            .await
            .iter()
            .map(|message| &message.text)
            .collect::<Vec<_>>(),
        ["раз", "Есть"]
    );
}

#[tokio::test]
async fn reasoning_with_only_a_closing_tag_is_taken_back_and_never_stored() {
    let provider = MockProvider::playing(vec![Script::text("черновик</think>Ответ")]).await;
    let stage = Stage::new(Some(&provider)).await;
    let chat = stage.chat("chat").await;
    let mut handle = stage
        .services
        .turns
        .begin(&Caller::Owner, send(&chat, "раз"))
        .await
        .unwrap();
    let mut shown = String::new();
    while let Some(event) = handle.events.recv().await {
        match event {
            TurnEvent::Delta(text) => shown += &text,
            TurnEvent::Reset => shown.clear(),
            TurnEvent::Done(turn) => assert_eq!(turn.unwrap().answer(), "Ответ"),
        }
    }
    assert_eq!(shown, "Ответ");
    assert!(
        !json!([stage.report(&chat).await, stage.messages(&chat).await])
            .to_string()
            .contains("черновик")
    );
}
