//! The services refuse a caller by themselves, with no HTTP gate before them.

use sufler_domain::{ErrorCode, KeyId};
use sufler_engine::api::{DocumentOwner, DocumentToErase, KeyRole, OperatorReply, Page};

use super::*;

fn key(role: KeyRole, assistant: &str) -> Caller {
    Caller::Key {
        id: KeyId::generate(),
        role,
        assistants: Some(vec![assistant.into()]),
    }
}

fn is_forbidden<T>(result: Result<T>) -> bool {
    result.err().is_some_and(|error| error.code == ErrorCode::Forbidden)
}

#[tokio::test]
async fn a_role_that_is_too_low_is_refused_even_in_its_own_chat() {
    let services = Stage::new(None).await.services;
    let caller = key(KeyRole::Chat, "tally");
    let request = NewChat {
        assistant: "tally".into(),
        consent_shown: None,
    };
    let chat = services.chats.create(&caller, Channel::Api, request).await.unwrap().id;
    let turn = services
        .turns
        .send(&caller, &chat, NewMessage::text("1"))
        .await
        .unwrap();
    let files = DocumentOwner::Assistant("tally".into());

    assert!(is_forbidden(services.reports.of_run(&caller, turn.ids.run_id).await));
    assert!(is_forbidden(
        services.reports.of_chat(&caller, chat.clone(), None).await
    ));
    assert!(is_forbidden(
        services.chats.set_profile(&caller, chat.clone(), None).await
    ));
    assert!(is_forbidden(
        services
            .staff
            .answer_as_operator(&caller, chat.clone(), OperatorReply { text: "да".into() })
            .await
    ));
    assert!(is_forbidden(services.staff.leads(&caller, &Page::default()).await));
    assert!(is_forbidden(services.erasures.erase_chat(&caller, chat).await));
    assert!(is_forbidden(
        services
            .erasures
            .erase_document(
                &caller,
                "tally",
                DocumentToErase {
                    document: "a.md".into()
                }
            )
            .await
    ));
    assert!(is_forbidden(
        services.documents.upload(&caller, &files, "a.md", b"text".into()).await
    ));
    assert!(is_forbidden(services.feedback.examples(&caller, "tally").await));
    assert!(is_forbidden(
        services.status.metrics(&key(KeyRole::Admin, "tally")).await
    ));
    assert!(is_forbidden(services.assistants.list(&Caller::Anonymous)));
}

#[tokio::test]
async fn a_chat_is_closed_to_other_keys_and_visitors_and_to_the_staff_of_other_assistants() {
    let stage = Stage::new(None).await;
    let chat = stage.chat("tally").await;
    let turn = stage.say(&chat, "1").await;
    let services = &stage.services;
    for caller in [
        key(KeyRole::Chat, "tally"),
        key(KeyRole::Admin, "chat"),
        Caller::Visitor { owner: "other".into() },
    ] {
        assert!(is_forbidden(
            services.turns.send(&caller, &chat, NewMessage::text("2")).await
        ));
        assert!(is_forbidden(services.turns.get(&caller, turn.ids.run_id.clone()).await));
        assert!(is_forbidden(
            services
                .chats
                .messages(&caller, chat.clone(), MessageQuery::default())
                .await
        ));
        assert!(is_forbidden(
            services
                .documents
                .list(&caller, &DocumentOwner::Chat(chat.clone()))
                .await
        ));
    }
    assert!(services.chats.get(&key(KeyRole::Operator, "tally"), chat).await.is_ok());
}
