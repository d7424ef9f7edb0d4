use proptest::{prelude::*, test_runner::RngSeed};
use sufler_domain::Role;
use sufler_engine::{
    Caller, TurnRequest,
    api::{NewMessage, Selection},
};
use sufler_testkit::MockProvider;

use crate::Stage;

#[tokio::test]
async fn two_branches_give_two_prices_and_neither_sees_the_other() {
    let provider = MockProvider::counting().await;
    let stage = Stage::new(Some(&provider)).await;
    let chat = stage.chat("tally").await;
    let shared = stage.say(&chat, "аванс 1").await;
    stage.say(&chat, "цена 100").await;
    let fork = stage.fork(&chat, shared.ids.message_id).await.unwrap();

    assert_eq!(stage.say_on(&chat, &fork, "цена 200").await.answer(), "итого 201");
    assert!(provider.last_prompt().contains("аванс 1") && !provider.last_prompt().contains("100"));
    assert_eq!(
        stage.say_on(&chat, &shared.ids.branch_id, "и 0").await.answer(),
        "итого 101"
    );
    assert!(provider.last_prompt().contains("цена 100") && !provider.last_prompt().contains("200"));
}

#[tokio::test]
async fn regenerating_a_shared_reply_changes_only_its_own_branch() {
    let provider = MockProvider::counting().await;
    let stage = Stage::new(Some(&provider)).await;
    let chat = stage.chat("chat").await;
    let shared = stage.say(&chat, "раз").await;
    stage.fork(&chat, shared.ids.message_id.clone()).await.unwrap();
    stage.regenerate(&shared).await;
    assert_eq!(stage.messages(&chat).await[1].text, "ответ-2");

    stage.say_on(&chat, &shared.ids.branch_id, "два").await;
    assert!(
        provider
            .last_prompt()
            .ends_with("user: раз\nassistant: ответ-1\nuser: два\n")
    );
}

#[tokio::test]
async fn editing_a_question_forks_and_rewording_a_reply_keeps_its_state() {
    let stage = Stage::new(None).await;
    let chat = stage.chat("tally").await;
    stage.say(&chat, "1").await;
    let second = stage.say(&chat, "10").await;
    let question = stage.messages(&chat).await.remove(2).id;
    let edited = stage
        .run(TurnRequest::Edit(question, NewMessage::text("20")))
        .await
        .unwrap();
    assert_eq!(edited.answer(), "итого 21");

    stage.reword(edited.ids.message_id, "двадцать один".into()).await;
    assert_eq!(stage.say(&chat, "1").await.answer(), "итого 22");
    assert_eq!(stage.messages(&chat).await[3].text, "двадцать один");
    assert_eq!(
        stage.say_on(&chat, &second.ids.branch_id, "1").await.answer(),
        "итого 12"
    );
}

#[derive(Debug, Clone)]
enum Step {
    Send,
    Regenerate,
    Edit,
    Select,
    Fork,
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(24) })]

    #[test]
    fn any_sequence_of_actions_verifies_and_sends_exactly_the_selected_history(
        steps in prop::collection::vec((prop::sample::select(vec![Step::Send, Step::Regenerate, Step::Edit, Step::Select, Step::Fork]), 0usize..100), 1..16),
    ) {
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let provider = MockProvider::counting().await;
            let stage = Stage::new(Some(&provider)).await;
            let chat = stage.chat("chat").await;
            stage.say(&chat, "начало").await;
            for (number, (step, pick)) in steps.into_iter().enumerate() {
                let messages = stage.messages(&chat).await;
                let text = format!("текст  {number}");
                let target = &messages[pick % messages.len()];
                let id = target.id.clone();
                let variant = target.variants[pick % target.variants.len()].id.clone();
                match (step, target.role) {
                    (Step::Send, _) | (Step::Regenerate, Role::User) => drop(stage.say(&chat, &text).await),
                    (Step::Regenerate, _) => drop(stage.run(TurnRequest::Regenerate(id, None)).await.unwrap()),
                    (Step::Edit, Role::User) => drop(stage.run(TurnRequest::Edit(id, NewMessage::text(&text))).await.unwrap()),
                    (Step::Edit, _) => stage.reword(id, text).await,
                    (Step::Select, _) => drop(stage.services.chats.select(&Caller::Owner, id, Selection { variant_id: variant, branch_id: None }).await.unwrap()),
                    (Step::Fork, _) => drop(stage.fork(&chat, id).await.unwrap()),
                }
            }
            let selected: Vec<_> = stage.messages(&chat).await.into_iter().map(|message| message.text).chain(["конец".into()]).collect();
            stage.say(&chat, "конец").await;
            let request = provider.requests().pop().unwrap();
            let sent = request["messages"].as_array().unwrap()[1..].iter().flat_map(|message| message["content"].as_str().unwrap().split("\n\n"));
            assert_eq!(sent.collect::<Vec<_>>(), selected);
            assert_eq!(stage.verified().await, provider.requests().len());
        });
    }
}
