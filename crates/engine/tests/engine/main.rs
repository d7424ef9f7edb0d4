//! The engine through its public face, with a toy skill and the plain `chat` one.
#![cfg(test)]

mod branches;
mod prompts;
mod runs;
mod toy;

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use sufler_domain::{BranchId, ChatId, Result, Skill};
use sufler_engine::{Definition, Engine, NewMessage, Profile, Request, Settings, Setup, TurnView};
use sufler_llm::{Connection, Price, Provider, Providers};

use sufler_store::{IfMissing, Store};
use sufler_testkit::MockProvider;
use tempfile::TempDir;

/// An engine with two assistants, `chat` and `tally`.
struct Stage {
    engine: Arc<Engine>,
    store: Store,
    folder: Arc<TempDir>,
}

impl Stage {
    async fn new(provider: Option<&MockProvider>) -> Self {
        Self::in_folder(Arc::new(tempfile::tempdir().unwrap()), provider, json!({}), json!({})).await
    }

    async fn in_folder(folder: Arc<TempDir>, provider: Option<&MockProvider>, global: Value, own: Value) -> Self {
        let assistant = |id: &str, skill: Arc<dyn Skill>| Definition {
            id: id.into(),
            name: "Тест".into(),
            skills: vec![skill],
            profile: profile(own.clone()),
            ..Definition::default()
        };
        let connect = |provider: &MockProvider| {
            let connection = Connection { timeout: Duration::from_secs(600), ..Connection::new(&provider.url, "test") };
            Provider::new("default", connection, Price::default()).unwrap()
        };
        let store = Store::open(folder.path(), IfMissing::Create).unwrap();
        let assistants = vec![assistant("chat", Arc::new(sufler_chat::Chat)), assistant("tally", Arc::new(toy::Tally))];
        let settings = Settings {
            profile: profile(global),
            providers: Providers(provider.map(connect).into_iter().collect()),
            ..Settings::default()
        };
        let setup = Setup { settings, ..Setup::new(store.clone(), assistants) };
        Self { engine: Engine::start(setup).await.unwrap(), store, folder }
    }

    async fn chat(&self, assistant: &str) -> ChatId {
        self.engine.create_chat(assistant).await.unwrap().id
    }

    async fn run(&self, request: Request) -> Result<TurnView> {
        self.engine.begin(request).await?.finish().await
    }

    async fn say(&self, chat: &ChatId, text: &str) -> TurnView {
        self.run(send(chat, text)).await.unwrap()
    }

    async fn say_on(&self, chat: &ChatId, branch: &BranchId, text: &str) -> TurnView {
        self.run(Request::Send(chat.clone(), NewMessage { branch_id: Some(branch.clone()), ..message(text) }))
            .await
            .unwrap()
    }

    async fn regenerate(&self, turn: &TurnView) -> TurnView {
        self.run(Request::Regenerate(turn.ids.message_id.clone(), None)).await.unwrap()
    }

    /// The active branch's messages.
    async fn messages(&self, chat: &ChatId) -> Vec<sufler_engine::MessageView> {
        self.engine.messages(chat.clone(), None, usize::MAX, 1000).await.unwrap().1
    }

    async fn report(&self, chat: &ChatId) -> Value {
        json!(self.engine.report_of_chat(chat.clone(), None).await.unwrap())
    }

    /// How many prompts there are, all of which must verify.
    async fn verified(&self) -> usize {
        let audit = sufler_engine::verify(&self.store).await.unwrap();
        assert!(audit.mismatches.is_empty(), "{audit:?}");
        audit.prompts
    }

    fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.folder.path().join("sufler.db")).unwrap()
    }
}

fn profile(fields: Value) -> Profile {
    serde_json::from_value(fields).unwrap()
}

fn message(text: &str) -> NewMessage {
    NewMessage { text: text.into(), ..NewMessage::default() }
}

fn send(chat: &ChatId, text: &str) -> Request {
    Request::Send(chat.clone(), message(text))
}
