//! A provider's reply, over loopback. A form feed in the input ends a chunk.

use std::sync::LazyLock;

use parking_lot::Mutex;
use sufler_domain::Result;
use sufler_llm::{Client, Connection, Options, Parameters, Protocol};
use sufler_prompt::{Budget, PromptInput, Redactor, compose};
use sufler_testkit::{MockProvider, Script};

use crate::RUNTIME;

static INPUT: Mutex<Vec<u8>> = Mutex::new(Vec::new());

static CLIENTS: LazyLock<(MockProvider, [Client; 2])> = LazyLock::new(|| {
    let provider = RUNTIME.block_on(MockProvider::start(|_, _| {
        let input = INPUT.lock();
        let kind = if input.starts_with(b"{") {
            "application/json"
        } else {
            "text/event-stream"
        };
        Script::raw(200, kind, input.split(|byte| *byte == b'\x0c').map(Vec::from).collect())
    }));
    let client = |protocol| {
        Client::new(Connection {
            protocol,
            retries: 0,
            ..Connection::new(&provider.url, "test")
        })
    };
    let clients = [Protocol::OpenAi, Protocol::Anthropic].map(|protocol| client(protocol).expect("the URL is valid"));
    (provider, clients)
});

pub(crate) fn streams(input: &[u8]) {
    let (provider, clients) = &*CLIENTS;
    input.clone_into(&mut INPUT.lock());
    clients.iter().for_each(|client| _ = RUNTIME.block_on(hear(client)));
    provider.forget();
}

async fn hear(client: &Client) -> Result<()> {
    let ingredients = PromptInput {
        system: "Роль.",
        request: "Мой номер +7 916 000-00-01",
        ..Default::default()
    };
    let draft = compose(
        ingredients,
        &Budget {
            context_tokens: 512,
            reply_tokens: 64,
            margin: 0.0,
            history_messages: 0,
        },
    )?
    .draft;
    let (parameters, redactor) = (Parameters::default(), Redactor::default());
    let options = Options {
        model: "test",
        parameters: &parameters,
        reply_tokens: 64,
        hidden: Some(&redactor),
        max_silence: None,
    };
    let mut completion = client.complete(&draft, options).await?;
    while completion.next().await?.is_some() {}
    Ok(())
}
