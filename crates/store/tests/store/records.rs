//! What is kept beside the chats.

use std::collections::HashMap;

use jiff::{SignedDuration, civil::date};
use serde_json::Value;
use sufler_domain::{KeyId, Lead, LeadChange};
use sufler_store::{Key, KeyRole, OutboxPayload, UnansweredReason, Usage};

use super::*;

on_both_databases!(
    a_chat_has_a_lead_for_each_request_and_one_open_handoff,
    messages_to_one_peer_go_in_order_and_hold_up_no_other,
    a_revoked_key_is_unknown,
    usage_and_proposals_add_up,
    a_run_is_noted_once_as_unanswered_and_as_the_end_of_a_thread,
    vectors_come_back_exactly_for_their_own_model,
);

async fn a_chat_has_a_lead_for_each_request_and_one_open_handoff(postgres: Option<ScratchDatabase>) {
    let check = |db: &Db<'_>| {
        let chat = new_chat(db)?.id;
        for (key, phone, is_news) in [
            ("a", "+79160000001", true),
            ("a", "+79160000002", true),
            ("b", "+79160000003", true),
            ("b", "+79160000003", false),
        ] {
            let after = Lead {
                phone: phone.into(),
                ..Lead::default()
            };
            let change = LeadChange {
                key: key.into(),
                before: None,
                after,
            };
            assert_eq!(
                db.change_lead(&chat, &MessageId::generate(), &change, None)?.is_some(),
                is_news
            );
        }
        let leads = db.leads(&everything())?;
        let summary: Vec<_> = leads
            .iter()
            .map(|stored| (stored.lead.phone.as_str(), stored.history.len()))
            .collect();
        assert_eq!(summary, [("+79160000003", 1), ("+79160000002", 2)]);

        assert!(db.open_handoff(&chat, "оператора")?);
        assert!(!db.open_handoff(&chat, "ау")?);
        db.close_handoff(&chat)?;
        assert!(!db.handoffs(&everything())?[0].open);
        assert!(db.open_handoff(&chat, "снова")?);
        Ok(())
    };
    Scratch::new(postgres).await.write(check).await;
}

fn due_texts(db: &Db<'_>) -> Vec<Value> {
    let due = db.due_outbox_messages().unwrap();
    due.iter()
        .map(|message| json!(message.payload)["say"]["text"].take())
        .collect()
}

async fn messages_to_one_peer_go_in_order_and_hold_up_no_other(postgres: Option<ScratchDatabase>) {
    let check = |db: &Db<'_>| {
        for (peer, text) in [(1, "первое"), (1, "второе"), (2, "другому")] {
            db.enqueue(
                "shop",
                None,
                &OutboxPayload::Text {
                    peer,
                    text: text.into(),
                    buttons: Vec::new(),
                },
            )?;
        }
        assert_eq!(due_texts(db), ["первое", "другому"]);
        let first = db.due_outbox_messages()?[0].id;
        db.postpone_delivery(first, Timestamp::now() + SignedDuration::from_hours(1), "no answer")?;
        assert_eq!(due_texts(db), ["другому"]);
        db.dequeue(first)?;
        assert_eq!(due_texts(db), ["второе", "другому"]);
        assert_eq!(db.outbox_length()?, 2);

        db.expect_update("bot", 5)?;
        db.expect_update("bot", 1 << 40)?;
        assert_eq!(db.next_update("bot", Timestamp::UNIX_EPOCH)?, Some(1 << 40));
        Ok(())
    };
    Scratch::new(postgres).await.write(check).await;
}

async fn a_revoked_key_is_unknown(postgres: Option<ScratchDatabase>) {
    let check = |db: &Db<'_>| {
        let digest = Digest::of("secret");
        let key = Key {
            id: KeyId::generate(),
            name: "site".into(),
            role: KeyRole::Chat,
            assistants: Some(vec!["shop".into()]),
            created_at: Timestamp::now(),
        };
        db.create_key(&key, &digest)?;
        assert!(
            db.create_key(&key, &digest)
                .unwrap_err()
                .to_string()
                .contains("already")
        );
        let found = db.key(&digest)?.unwrap();
        assert_eq!(found.role, key.role);
        assert_eq!(found.assistants, key.assistants);
        db.revoke_key("site")?;
        assert!(db.key(&digest)?.is_none());
        assert!(db.keys()?.is_empty());
        Ok(())
    };
    Scratch::new(postgres).await.write(check).await;
}

fn usage_of(calls: usize) -> Usage {
    Usage {
        calls,
        prompt_tokens: calls << 31,
        completion_tokens: 0,
        cost: calls as f64 / 4.0,
    }
}

async fn usage_and_proposals_add_up(postgres: Option<ScratchDatabase>) {
    let check = |db: &Db<'_>| {
        for day in [1, 2, 2] {
            db.charge("shop", date(2024, 3, day), &usage_of(3), &usage_of(2))?;
        }
        let days = db.usage_since(date(2024, 3, 2))?;
        assert_eq!(days.iter().map(|day| day.usage).collect::<Vec<_>>(), [usage_of(2)]);

        for status in ["accepted", "rejected"] {
            let run = open_run(db, &new_chat(db)?, WorkerId::generate())?;
            log_prompt(db, &run, "один шаблон")?;
            db.settle_generation(&run.id, 0, &json!({"status": status}))?;
        }
        let tasks = db.acceptance(10)?;
        assert_eq!(
            tasks
                .iter()
                .map(|task| (task.accepted, task.proposed))
                .collect::<Vec<_>>(),
            [(1, 2)]
        );
        let page = db.generations_after(None, 1)?;
        assert_eq!(page.len(), 1);
        assert_eq!(db.generations_after(page.last(), 10)?.len(), 1);
        Ok(())
    };
    Scratch::new(postgres).await.write(check).await;
}

async fn a_run_is_noted_once_as_unanswered_and_as_the_end_of_a_thread(postgres: Option<ScratchDatabase>) {
    let check = |db: &Db<'_>| {
        let run = open_run(db, &new_chat(db)?, WorkerId::generate())?.id;
        let history = Digest::of("привет");
        for reason in [UnansweredReason::NotFound, UnansweredReason::DownVoted] {
            db.note_unanswered(&run, "есть парковка?", reason)?;
            db.note_thread(&history, &run)?;
        }
        db.dismiss_unanswered("shop", &run, Some(UnansweredReason::DownVoted))?;
        assert_eq!(db.unanswered("shop", 10)?.len(), 1);
        db.dismiss_unanswered("shop", &run, None)?;
        assert!(db.unanswered("shop", 10)?.is_empty());
        assert_eq!(db.take_thread(&history)?, Some((run.clone(), false)));
        assert_eq!(db.take_thread(&history)?, Some((run, true)));
        Ok(())
    };
    Scratch::new(postgres).await.write(check).await;
}

fn at_angle(degrees: u16) -> (Digest, Vec<f32>) {
    let (sine, cosine) = f32::from(degrees).to_radians().sin_cos();
    (Digest::of(&degrees.to_string()), vec![cosine, sine])
}

async fn vectors_come_back_exactly_for_their_own_model(postgres: Option<ScratchDatabase>) {
    let check = |db: &Db<'_>| {
        let vectors = HashMap::from([at_angle(1), at_angle(2)]);
        let wanted = [at_angle(2).0, at_angle(3).0];
        db.save_vectors("flat", &vectors)?;
        db.save_vectors("flat", &vectors)?;
        assert_eq!(db.vectors("flat", &wanted)?, HashMap::from([at_angle(2)]));
        assert!(db.vectors("other", &wanted)?.is_empty());
        Ok(())
    };
    Scratch::new(postgres).await.write(check).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL with pgvector: see docs/postgres.md"]
async fn on_postgres_an_hnsw_index_finds_the_nearest_vectors() {
    let scratch = Scratch::new(Some(ScratchDatabase::create())).await;
    let check = |db: &Db<'_>| {
        db.save_vectors("flat", &(0..360).step_by(10).map(at_angle).collect())?;
        db.index_vectors(2)?;
        db.save_vectors("wider", &HashMap::from([(Digest::of("a"), vec![1.0, 0.0, 0.0])]))?;
        let query = at_angle(42).1;
        let near = [at_angle(40).0, at_angle(50).0];
        assert_eq!(db.nearest("flat", &query, 2)?, near);
        let cosines = db.cosines("flat", &query, &near)?;
        assert!((cosines[&near[1]] - 8f64.to_radians().cos()).abs() < 1e-6);
        Ok(())
    };
    scratch.write(check).await;
    assert_eq!(
        scratch
            .postgres
            .unwrap()
            .run("SELECT count(*) FROM pg_indexes WHERE indexdef LIKE '%hnsw%'"),
        ["1"]
    );
}
