//! Tests one contract for every protocol, against servers that check and answer as each provider documents.
#![cfg(test)]

use std::{
    pin::pin,
    task::{Context, Waker},
};

use serde_json::{Value, json};
use sufler_domain::{ErrorCode, Result};
use sufler_llm::{Client, Connection, Options, Parameters, Piece, Protocol, TokenCount};
use sufler_prompt::{Budget, PromptDraft, PromptInput, Redactor, compose};
use sufler_testkit::{Loopback, Script, Seen};

const KEY: &str = "the-right-key";
const MODEL: &str = "gpt://folder/model/latest";
const KINDS: [Kind; 4] = [Kind::OpenAi, Kind::Yandex, Kind::Anthropic, Kind::GigaChat];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    OpenAi,
    Yandex,
    Anthropic,
    GigaChat,
}

#[derive(Clone, Copy)]
enum Reply {
    Whole(&'static str),
    OutOfTokens,
    Filtered,
    BrokenOff,
    Status(u16, &'static str),
}

impl Kind {
    /// Asserts that a request has the provider's format, and tells whether it has the right credentials.
    fn is_authorized(self, request: &Seen) -> bool {
        let body = request.json();
        let authorization = request.header("authorization");
        let roles: Vec<_> = body["messages"]
            .as_array()
            .unwrap()
            .iter()
            .map(|message| &message["role"])
            .collect();
        match self {
            Self::OpenAi => authorization == format!("Bearer {KEY}"),
            Self::Yandex => authorization == format!("Api-Key {KEY}") && request.header("openai-project") == "folder",
            Self::Anthropic => {
                assert_eq!(request.path, "/v1/messages");
                assert_eq!(request.header("anthropic-version"), "2023-06-01");
                assert_eq!(roles, ["user"]);
                assert!(body["max_tokens"].is_u64());
                assert!(body["system"][0]["text"].is_string());
                request.header("x-api-key") == KEY
            }
            Self::GigaChat => {
                assert_eq!(roles, ["system", "user"]);
                assert!(body["stream_options"].is_null());
                authorization == "Bearer access"
            }
        }
    }

    fn script(self, reply: Reply) -> Script {
        let text = match reply {
            Reply::Status(status, message) => return self.error_script(status, message),
            Reply::Whole(text) => text,
            Reply::OutOfTokens | Reply::BrokenOff => "Нача",
            Reply::Filtered => "",
        };
        let finish_reason = self.finish_reason(reply);
        if self == Self::Anthropic {
            Script::events(&anthropic_events(text, finish_reason))
        } else {
            Script::events(&open_ai_events(text, finish_reason))
        }
    }

    fn error_script(self, status: u16, message: &str) -> Script {
        let body = match self {
            Self::Anthropic => json!({"type": "error", "error": {"type": "api_error", "message": message}}),
            Self::GigaChat => json!({"status": status, "message": message}),
            Self::OpenAi | Self::Yandex => json!({"error": {"message": message}}),
        };
        Script::json(status, &body).header("retry-after", "0")
    }

    fn finish_reason(self, reply: Reply) -> Option<&'static str> {
        match (reply, self) {
            (Reply::Whole(_), Self::Anthropic) => Some("end_turn"),
            (Reply::Whole(_), _) => Some("stop"),
            (Reply::OutOfTokens, Self::Anthropic) => Some("max_tokens"),
            (Reply::OutOfTokens, _) => Some("length"),
            (Reply::Filtered, Self::Anthropic) => Some("refusal"),
            (Reply::Filtered, Self::GigaChat) => Some("blacklist"),
            (Reply::Filtered, _) => Some("content_filter"),
            (Reply::BrokenOff | Reply::Status(..), _) => None,
        }
    }

    fn access_token_script(self, request: &Seen) -> Script {
        if request.header("authorization") != format!("Basic {KEY}") {
            return self.error_script(401, "Unauthorized");
        }
        assert_eq!(request.header("rquid").len(), 36);
        assert_eq!(request.body, "scope=GIGACHAT_API_PERS");
        Script::json(
            200,
            &json!({"access_token": "access", "expires_at": 32_000_000_000_000_i64}),
        )
    }

    /// Plays the replies in order, and repeats the last.
    async fn serve(self, key: &str, mut replies: Vec<Reply>) -> (Loopback, Client) {
        let server = Loopback::start(move |request| {
            if request.path == "/oauth" {
                return self.access_token_script(request);
            }
            if !self.is_authorized(request) {
                return self.error_script(401, "Unauthorized");
            }
            let reply = if replies.len() > 1 {
                replies.remove(0)
            } else {
                replies[0]
            };
            self.script(reply)
        })
        .await;
        let protocol = match self {
            Self::OpenAi => Protocol::OpenAi,
            Self::Yandex => Protocol::Yandex,
            Self::Anthropic => Protocol::Anthropic,
            Self::GigaChat => Protocol::GigaChat {
                auth_url: format!("{}/oauth", server.url),
                scope: "GIGACHAT_API_PERS".into(),
            },
        };
        let base = Connection::new(&format!("{}/v1", server.url), MODEL);
        let connection = Connection {
            api_key: Some(key.into()),
            protocol,
            retries: 1,
            concurrency: Some(1),
            ..base
        };
        (server, Client::new(connection).unwrap())
    }
}

fn anthropic_events(text: &str, finish_reason: Option<&str>) -> Vec<Value> {
    let mut events = vec![
        json!({"type": "message_start", "message": {"usage": {"input_tokens": 11, "output_tokens": 1}}}),
        json!({"type": "ping"}),
        json!({"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": "Хм."}}),
    ];
    for character in text.chars() {
        events.push(json!({"type": "content_block_delta", "delta": {"type": "text_delta", "text": character}}));
    }
    if let Some(reason) = finish_reason {
        events.push(json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 7}}));
    }
    events
}

fn open_ai_events(text: &str, finish_reason: Option<&str>) -> Vec<Value> {
    let mut events = Vec::new();
    for character in text.chars() {
        events.push(json!({"choices": [{"delta": {"content": character}}]}));
    }
    if let Some(reason) = finish_reason {
        let usage = json!({"prompt_tokens": 11, "completion_tokens": 7});
        events.push(json!({"choices": [{"delta": {}, "finish_reason": reason}], "usage": usage}));
    }
    events
}

fn draft(schema: Option<&Value>) -> PromptDraft {
    let request = "Мой номер +7 916 123-45-67";
    let input = PromptInput {
        system: "Роль.",
        request,
        schema,
        ..Default::default()
    };
    let budget = Budget {
        context_tokens: 512,
        reply_tokens: 64,
        margin: 0.0,
        history_messages: 0,
    };
    compose(input, &budget).unwrap().draft
}

fn options(hidden: Option<&Redactor>) -> Options<'_> {
    let parameters = &Parameters {
        temperature: None,
        top_p: None,
        seed: None,
    };
    Options {
        model: MODEL,
        parameters,
        reply_tokens: 64,
        hidden,
        max_silence: None,
    }
}

async fn ask(
    client: &Client,
    schema: Option<&Value>,
    hidden: Option<&Redactor>,
) -> Result<(String, Option<TokenCount>)> {
    let mut completion = client.complete(&draft(schema), options(hidden)).await?;
    let mut reply = String::new();
    while let Some(Piece::Text(text)) = completion.next().await? {
        reply.push_str(&text);
    }
    Ok((reply, completion.usage()))
}

#[tokio::test]
async fn a_reply_comes_whole_with_its_usage_even_after_a_rate_limit_or_when_empty() {
    for kind in KINDS {
        for text in ["Готово.", ""] {
            let (_server, client) = kind
                .serve(KEY, vec![Reply::Status(429, "Slow down"), Reply::Whole(text)])
                .await;
            let usage = Some(TokenCount {
                prompt_tokens: 11,
                completion_tokens: 7,
            });
            assert_eq!(ask(&client, None, None).await, Ok((text.into(), usage)), "{kind:?}");
        }
    }
}

#[tokio::test]
async fn each_failure_names_its_cause() {
    for kind in KINDS {
        for (key, reply, code, words) in [
            (
                "a-wrong-key",
                Reply::Whole(""),
                ErrorCode::ProviderRefused,
                "SUFLER_LLM_API_KEY",
            ),
            (KEY, Reply::OutOfTokens, ErrorCode::ProviderFailed, "limits.reply"),
            (KEY, Reply::Filtered, ErrorCode::ProviderFailed, "content filter"),
            (KEY, Reply::BrokenOff, ErrorCode::ProviderFailed, "broke off"),
            (
                KEY,
                Reply::Status(529, "Overloaded"),
                ErrorCode::ProviderFailed,
                ": Overloaded.",
            ),
            (
                KEY,
                Reply::Status(400, "prompt is too long"),
                ErrorCode::ContextOverflow,
                "window",
            ),
        ] {
            let (_server, client) = kind.serve(key, vec![reply]).await;
            let error = ask(&client, None, None).await.unwrap_err();
            assert_eq!(error.code, code, "{kind:?}: {error:?}");
            assert!(error.to_string().contains(words), "{kind:?}: {error:?}");
        }
    }
}

#[tokio::test]
async fn a_schema_goes_where_the_provider_wants_it_and_is_dropped_if_refused() {
    let places = [
        "/response_format/json_schema/schema",
        "/response_format/json_schema/schema",
        "/output_config/format/schema",
        "/response_format/schema",
    ];
    for (kind, place) in KINDS.into_iter().zip(places) {
        let (server, client) = kind
            .serve(
                KEY,
                vec![Reply::Status(400, "json_schema is not supported"), Reply::Whole("{}")],
            )
            .await;
        let schema = json!({"type": "object"});
        assert_eq!(ask(&client, Some(&schema), None).await.unwrap().0, "{}");
        let sent: Vec<_> = server
            .seen("s")
            .iter()
            .map(|request| request.json().pointer(place).cloned())
            .collect();
        assert_eq!(sent, [Some(schema), None], "{kind:?}");
    }
}

#[tokio::test]
async fn personal_data_leaves_as_a_placeholder_and_comes_back() {
    for kind in KINDS {
        let (server, client) = kind.serve(KEY, vec![Reply::Whole("Позвоним на [PHONE_1].")]).await;
        assert_eq!(
            ask(&client, None, Some(&Redactor::default())).await.unwrap().0,
            "Позвоним на +7 916 123-45-67."
        );
        let sent = &server.seen("s")[0].body;
        assert!(sent.contains("Мой номер [PHONE_1]"), "{sent}");
        assert!(!sent.contains("916"), "{sent}");
    }
}

#[tokio::test]
async fn gigachat_keeps_its_token_until_it_is_refused_and_takes_one_request_at_a_time() {
    let replies = vec![
        Reply::Whole("1"),
        Reply::Whole("2"),
        Reply::Status(401, "Token has expired"),
        Reply::Whole("3"),
    ];
    let (server, client) = Kind::GigaChat.serve(KEY, replies).await;
    let first = client.complete(&draft(None), options(None)).await.unwrap();
    let mut second = pin!(ask(&client, None, None));
    for _ in 0..200 {
        assert!(
            second
                .as_mut()
                .poll(&mut Context::from_waker(Waker::noop()))
                .is_pending()
        );
        tokio::task::yield_now().await;
    }
    assert_eq!(server.seen("completions").len(), 1);
    drop(first);
    assert_eq!(second.await.unwrap().0, "2");
    assert_eq!(server.seen("oauth").len(), 1);
    assert_eq!(ask(&client, None, None).await.unwrap().0, "3");
    assert_eq!(server.seen("oauth").len(), 2);
}
