//! The engine through its services, with a toy skill and the plain `chat` one.
#![cfg(test)]

mod access;
mod branches;
mod knowledge;
mod prompts;
mod runs;
mod skills;
mod toy;

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use sufler_domain::{BranchId, ChatId, MessageId, Registry, Result, SkillContext};
use sufler_engine::{
    AssistantConfig, AssistantSpec, Caller, Profile, Services, Settings, Setup, SpecContext, TurnRequest,
    api::{Channel, Fork, MessageQuery, MessageView, NewChat, NewMessage, Rewording, TurnView},
};
use sufler_llm::{Connection, Price, Provider, Providers};
use sufler_store::{IfMissing, Store};
use sufler_testkit::MockProvider;
use tempfile::TempDir;

fn registry() -> Registry {
    Registry::new(vec![sufler_chat::factory(), toy::factory()])
}

fn build(id: &str, spec: Value) -> Result<AssistantConfig> {
    let context = SpecContext {
        registry: &registry(),
        settings: &Settings::default(),
        skill: SkillContext::default(),
        variable: &|_| None,
    };
    serde_json::from_value::<AssistantSpec>(spec)
        .unwrap()
        .build(id, &context)
}

/// An engine with two assistants, `chat` and `tally`.
struct Stage {
    services: Arc<Services>,
    store: Store,
    folder: Arc<TempDir>,
}

impl Stage {
    async fn new(provider: Option<&MockProvider>) -> Self {
        Self::in_folder(Arc::new(tempfile::tempdir().unwrap()), provider, json!({}), json!({})).await
    }

    async fn in_folder(folder: Arc<TempDir>, provider: Option<&MockProvider>, global: Value, own: Value) -> Self {
        let assistant = |skill: &str| AssistantConfig {
            profile: profile(own.clone()),
            ..build(skill, json!({"skills": [skill], "name": "Тест"})).unwrap()
        };
        let connect = |provider: &MockProvider| {
            let connection = Connection {
                timeout: Duration::from_secs(600),
                ..Connection::new(&provider.url, "test")
            };
            Provider::new("default", connection, Price::default()).unwrap()
        };
        let settings = Settings {
            profile: profile(global),
            providers: Providers(provider.map(connect).into_iter().collect()),
            ..Settings::default()
        };
        let store = Store::open(folder.path(), IfMissing::Create).unwrap();
        let store = store.with_datasets(registry().datasets()).await.unwrap();
        let setup = Setup {
            settings: settings.into(),
            registry: registry().into(),
            ..Setup::new(store.clone(), vec![assistant("chat"), assistant("tally")])
        };
        Self {
            services: Services::start(setup).await.unwrap(),
            store,
            folder,
        }
    }

    async fn chat(&self, assistant: &str) -> ChatId {
        let request = NewChat {
            assistant: assistant.into(),
            consent_shown: None,
        };
        self.services
            .chats
            .create(&Caller::Owner, Channel::Api, request)
            .await
            .unwrap()
            .id
    }

    async fn run(&self, request: TurnRequest) -> Result<TurnView> {
        self.services.turns.begin(&Caller::Owner, request).await?.finish().await
    }

    async fn say(&self, chat: &ChatId, text: &str) -> TurnView {
        self.run(send(chat, text)).await.unwrap()
    }

    async fn say_on(&self, chat: &ChatId, branch: &BranchId, text: &str) -> TurnView {
        let message = NewMessage {
            branch_id: Some(branch.clone()),
            ..NewMessage::text(text)
        };
        self.run(TurnRequest::Send(chat.clone(), message)).await.unwrap()
    }

    async fn regenerate(&self, turn: &TurnView) -> TurnView {
        self.run(TurnRequest::Regenerate(turn.ids.message_id.clone(), None))
            .await
            .unwrap()
    }

    async fn fork(&self, chat: &ChatId, from_message_id: MessageId) -> Result<BranchId> {
        Ok(self
            .services
            .chats
            .fork(
                &Caller::Owner,
                chat.clone(),
                Fork {
                    from_message_id,
                    branch_id: None,
                },
            )
            .await?
            .id)
    }

    async fn reword(&self, message: MessageId, text: String) {
        self.services
            .chats
            .reword(&Caller::Owner, message, Rewording { text, branch_id: None })
            .await
            .unwrap();
    }

    /// Gives the active branch's messages.
    async fn messages(&self, chat: &ChatId) -> Vec<MessageView> {
        self.services
            .chats
            .messages(&Caller::Owner, chat.clone(), MessageQuery::default())
            .await
            .unwrap()
            .messages
    }

    async fn report(&self, chat: &ChatId) -> Value {
        json!(
            self.services
                .reports
                .of_chat(&Caller::Owner, chat.clone(), None)
                .await
                .unwrap()
        )
    }

    /// Counts the prompts, all of which must verify.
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

fn send(chat: &ChatId, text: &str) -> TurnRequest {
    TurnRequest::Send(chat.clone(), NewMessage::text(text))
}
