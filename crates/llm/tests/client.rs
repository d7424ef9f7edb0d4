//! Tests the client against a loopback provider that misbehaves as real ones do.
#![cfg(test)]

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use sufler_domain::{ErrorCode, Result};
use sufler_llm::{Client, Connection, Embeddings, Options, Parameters, Piece, TokenCount};
use sufler_prompt::{Budget, PromptInput, compose};
use sufler_testkit::{MockProvider, Script};

const KEY: &str = "plain key of no known shape";

fn connection(url: &str) -> Connection {
    Connection {
        api_key: Some(KEY.into()),
        retries: 2,
        ..Connection::new(url, "test")
    }
}

struct Reply {
    pieces: Vec<Piece>,
    outcome: Result<Option<TokenCount>>,
}

impl Reply {
    fn text(&self) -> String {
        let mut text = String::new();
        for piece in &self.pieces {
            match piece {
                Piece::Text(part) => text.push_str(part),
                Piece::Restart => text.push('↺'),
            }
        }
        text
    }
}

async fn ask(client: &Client, schema: Option<&Value>) -> Reply {
    let mut pieces = Vec::new();
    let outcome = read_pieces(client, schema, &mut pieces).await;
    Reply { pieces, outcome }
}

async fn read_pieces(client: &Client, schema: Option<&Value>, pieces: &mut Vec<Piece>) -> Result<Option<TokenCount>> {
    let policies = ["Правило.".to_owned()];
    let input = PromptInput {
        system: "Роль.",
        request: "Вопрос",
        policies: &policies,
        schema,
        ..Default::default()
    };
    let budget = Budget {
        context_tokens: 512,
        reply_tokens: 64,
        margin: 0.0,
        history_messages: 0,
    };
    let draft = compose(input, &budget).unwrap().draft;
    let parameters = Parameters::default();
    let options = Options {
        model: "test",
        parameters: &parameters,
        reply_tokens: 64,
        hidden: None,
        max_silence: None,
    };
    let mut completion = client.complete(&draft, options).await?;
    while let Some(piece) = completion.next().await? {
        pieces.push(piece);
    }
    Ok(completion.usage())
}

/// Asks a provider that plays these scripts, and gives the reply with the requests that the provider got.
async fn play(scripts: Vec<Script>) -> (Reply, Vec<Value>) {
    let provider = MockProvider::playing(scripts).await;
    let client = Client::new(connection(&provider.url)).unwrap();
    let reply = ask(&client, None).await;
    (reply, provider.requests())
}

#[tokio::test]
async fn a_reply_sent_one_byte_at_a_time_arrives_whole_with_its_usage() {
    let (reply, requests) = play(vec![Script::text("Привет").byte_by_byte()]).await;
    assert_eq!(reply.text(), "Привет");
    assert_eq!(
        reply.outcome,
        Ok(Some(TokenCount {
            prompt_tokens: 11,
            completion_tokens: 7
        }))
    );
    let messages = json!([{"role": "system", "content": "Роль.\n\nПравило."}, {"role": "user", "content": "Вопрос"}]);
    assert_eq!(requests[0]["messages"], messages);
}

#[tokio::test]
async fn a_stream_with_no_finish_reason_is_an_error_after_its_text() {
    let (reply, _) = play(vec![Script::unfinished(["Нача", "ло"])]).await;
    assert_eq!(reply.text(), "Начало");
    assert!(reply.outcome.unwrap_err().to_string().contains("broke off"));
}

#[tokio::test]
async fn comments_reasoning_fields_and_errors_inside_a_200_are_told_apart() {
    let body = ": PROCESSING\r\n\r\n\
        data: {\"choices\":[{\"delta\":{\"reasoning_content\":\"хм\",\"content\":\"Да\"}}]}\r\n\r\n\
        data: {\"error\":{\"message\":\"upstream died\"}}\r\n\r\n";
    let (reply, _) = play(vec![Script::raw(200, "text/event-stream", vec![body.into()])]).await;
    assert_eq!(reply.text(), "Да");
    assert!(reply.outcome.unwrap_err().to_string().contains("upstream died"));
}

#[tokio::test]
async fn a_server_that_ignores_streaming_is_understood() {
    let whole = json!({"choices": [{"message": {"content": "Целиком"}, "finish_reason": "stop"}]});
    let (reply, _) = play(vec![Script::json(200, &whole)]).await;
    assert_eq!(reply.text(), "Целиком");
    assert_eq!(reply.outcome, Ok(None));
}

#[tokio::test]
async fn retries_are_bounded_and_only_for_what_may_pass() {
    let busy = |status, wait| Script::error(status, "busy").header("retry-after", wait);
    for (scripts, calls, code) in [
        (vec![busy(429, "0"), busy(503, "0"), Script::text("Да")], 3, None),
        (vec![busy(500, "0")], 3, Some(ErrorCode::ProviderFailed)),
        (vec![busy(429, "3600")], 1, Some(ErrorCode::ProviderFailed)),
        (vec![busy(401, "0")], 1, Some(ErrorCode::ProviderRefused)),
        (
            vec![Script::error(500, "the request exceeds the context size")],
            1,
            Some(ErrorCode::ContextOverflow),
        ),
    ] {
        let (reply, requests) = play(scripts).await;
        assert_eq!(requests.len(), calls);
        assert_eq!(reply.outcome.err().map(|error| error.code), code);
    }
}

#[tokio::test]
async fn an_echoed_key_is_not_repeated() {
    let (reply, _) = play(vec![Script::error(403, &format!("bad key {KEY}"))]).await;
    let error = reply.outcome.unwrap_err();
    assert!(error.to_string().contains("SUFLER_LLM_API_KEY"), "{error}");
    // The debug form has every wording and every parameter.
    assert!(!format!("{error:?}").contains(KEY), "{error:?}");
}

#[tokio::test]
async fn silence_times_out() {
    let provider = MockProvider::playing(vec![Script::text("Никогда").paused(0, &Arc::default())]).await;
    let client = Client::new(Connection {
        timeout: Duration::from_millis(50),
        ..connection(&provider.url)
    })
    .unwrap();
    assert_eq!(
        ask(&client, None).await.outcome.unwrap_err().code,
        ErrorCode::ProviderTimeout
    );
}

#[tokio::test]
async fn a_providers_request_format_is_learnt_once() {
    let provider = MockProvider::start(|request, _| {
        if request.get("max_tokens").is_some() {
            return Script::error(400, "Use 'max_completion_tokens' instead.");
        }
        if request["response_format"]["type"] == "json_schema" {
            return Script::error(400, "This response_format type is unavailable now");
        }
        Script::text("{}")
    })
    .await;
    let client = Client::new(connection(&provider.url)).unwrap();
    for calls in [3, 4] {
        assert_eq!(ask(&client, Some(&json!({"type": "object"}))).await.text(), "{}");
        assert_eq!(provider.requests().len(), calls);
    }
}

#[tokio::test]
async fn reasoning_with_only_a_closing_tag_is_taken_back_once_and_held_afterwards() {
    let provider = MockProvider::playing(vec![Script::text("хм, хм</think>Ответ")]).await;
    let client = Client::new(connection(&provider.url)).unwrap();
    assert_eq!(ask(&client, None).await.text(), "хм, хм↺Ответ");
    assert_eq!(ask(&client, None).await.text(), "Ответ");
}

#[tokio::test]
async fn embeddings_come_back_in_order_and_complete() {
    let data = json!({"data": [{"index": 1, "embedding": [2.0]}, {"index": 0, "embedding": [1.0]}]});
    let provider = MockProvider::playing(vec![Script::json(200, &data)]).await;
    let embeddings = Embeddings::new(connection(&provider.url)).unwrap();
    assert_eq!(
        embeddings.embed(&["а".into(), "б".into()]).await.unwrap(),
        [[1.0], [2.0]]
    );
    assert_eq!(
        embeddings.embed(&["а".into()]).await.unwrap_err().code,
        ErrorCode::ProviderFailed
    );
}
