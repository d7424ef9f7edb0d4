//! Chats, their runs, and erasing them.

use std::collections::HashSet;

use jiff::SignedDuration;
use sufler_domain::{BranchId, DocumentId, Error};
use sufler_store::RunSource;

use super::*;

on_both_databases!(
    any_text_comes_back_as_it_was,
    a_fork_shares_its_past_and_chooses_its_own_variants,
    a_listing_finds_words_in_any_letter_case_and_takes_no_wildcards,
    a_write_that_fails_leaves_nothing,
    a_run_is_closed_once,
    erasure_takes_the_texts_that_only_its_subject_used,
);

async fn any_text_comes_back_as_it_was(postgres: Option<ScratchDatabase>) {
    let check = |db: &Db<'_>| {
        let chat = new_chat(db)?;
        let texts = [
            "",
            "ноль\0внутри",
            "\\u0000 \\ \u{1}\u{ffff}0",
            "'); DROP TABLE chats; -- ?1 $1",
            "👩‍👩‍👧 İß",
        ];
        for text in texts {
            let said = say(db, &chat, text)?;
            assert_eq!(db.variant(&said.id)?.prompt_text, text);
        }
        Ok(())
    };
    Scratch::new(postgres).await.write(check).await;
}

fn texts_on(db: &Db<'_>, branch: &BranchId) -> Vec<String> {
    db.timeline(branch, 10, 10)
        .unwrap()
        .into_iter()
        .map(|entry| entry.prompt_text)
        .collect()
}

async fn a_fork_shares_its_past_and_chooses_its_own_variants(postgres: Option<ScratchDatabase>) {
    let check = |db: &Db<'_>| {
        let chat = new_chat(db)?;
        let main = &chat.active_branch_id;
        let first = say(db, &chat, "раз")?;
        say(db, &chat, "два")?;
        let fork = db.fork(&chat.id, main, 1)?;
        let edited = Variant::new(first.message_id.clone(), VariantKind::Edited, "один");
        db.add_variant(&edited)?;
        db.select(&fork, &edited)?;
        assert_eq!(texts_on(db, main), ["раз", "два"]);
        assert_eq!(texts_on(db, &fork), ["один"]);
        assert_eq!(db.branches(&chat.id)?.len(), 2);
        assert_eq!(db.variants(&first.message_id)?.len(), 2);
        Ok(())
    };
    Scratch::new(postgres).await.write(check).await;
}

async fn a_listing_finds_words_in_any_letter_case_and_takes_no_wildcards(postgres: Option<ScratchDatabase>) {
    let check = |db: &Db<'_>| {
        say(db, &new_chat(db)?, "ДОСТАВКА Ёлок, Express")?;
        say(
            db,
            &db.create_chat("clinic", Channel::Widget, Some("visitor"))?,
            "скидка 5%",
        )?;
        let count = |filter: ChatFilter| db.chats(&filter).unwrap().len();
        for (words, expected) in [("доставка ёлок", 1), ("EXPRESS", 1), ("%", 1), ("_", 0), ("к", 2)] {
            assert_eq!(
                count(ChatFilter {
                    text: Some(words.into()),
                    ..everything()
                }),
                expected,
                "{words}"
            );
        }
        assert_eq!(
            count(ChatFilter {
                assistants: Some(Vec::new()),
                ..everything()
            }),
            0
        );
        assert_eq!(
            count(ChatFilter {
                assistants: Some(vec!["shop".into()]),
                ..everything()
            }),
            1
        );
        let visitors = ChatFilter {
            owner: Some("visitor".into()),
            channel: Some("widget".into()),
            ..everything()
        };
        assert_eq!(count(visitors), 1);
        assert_eq!(
            count(ChatFilter {
                offset: 1,
                ..everything()
            }),
            1
        );
        Ok(())
    };
    Scratch::new(postgres).await.write(check).await;
}

async fn a_write_that_fails_leaves_nothing(postgres: Option<ScratchDatabase>) {
    let scratch = Scratch::new(postgres).await;
    let refused = scratch.store.write(Durability::Crash, |db| {
        new_chat(db)?;
        db.revoke_key("absent")
    });
    let panicked = scratch.store.write(Durability::Crash, |db| -> Result<()> {
        new_chat(db)?;
        panic!("a bug")
    });
    let (refused, panicked, kept) = tokio::join!(refused, panicked, scratch.write(new_chat));
    assert_eq!(refused.unwrap_err().code, ErrorCode::NotFound);
    assert_eq!(panicked.unwrap_err().code, ErrorCode::Internal);
    let chats = scratch.store.read(|db| db.chats(&everything())).await.unwrap();
    assert_eq!(chats.into_iter().map(|chat| chat.id).collect::<Vec<_>>(), [kept.id]);
}

async fn a_run_is_closed_once(postgres: Option<ScratchDatabase>) {
    let check = |db: &Db<'_>| {
        let chat = new_chat(db)?;
        let run = open_run(db, &chat, WorkerId::generate())?;
        db.ask_to_stop(&run.id)?;
        assert_eq!(db.asked_to_stop()?.first(), Some(&run.id));
        assert!(db.running_on(&chat.active_branch_id)?.is_some());
        assert!(db.run_of_request(&chat.id, "first")?.is_some());

        let error = Error::internal("it was given up");
        db.close_run(&Run {
            status: Status::Interrupted,
            error: Some(error.clone()),
            ..run.clone()
        })?;
        assert_eq!(
            db.close_run(&Run {
                status: Status::Complete,
                ..run
            }),
            Err(error)
        );
        assert_eq!(
            db.last_run(&chat.active_branch_id)?.map(|run| run.status),
            Some(Status::Interrupted)
        );
        assert!(db.running()?.is_empty());
        assert!(db.asked_to_stop()?.is_empty());
        Ok(())
    };
    Scratch::new(postgres).await.write(check).await;
}

async fn erasure_takes_the_texts_that_only_its_subject_used(postgres: Option<ScratchDatabase>) {
    let check = |db: &Db<'_>| {
        let mut chats = Vec::new();
        let mut digests = Vec::new();
        for text in ["личное", "из файла", "обычное"] {
            let chat = new_chat(db)?;
            let run = open_run(db, &chat, WorkerId::generate())?;
            digests.push(log_prompt(db, &run, text)?);
            let source = RunSource {
                document: DocumentId::of("shop", text),
                skill: "toy",
                is_quoted: true,
            };
            db.note_sources(&run.id, &[source])?;
            db.close_run(&Run {
                status: Status::Complete,
                ..run
            })?;
            chats.push(chat.id);
        }
        assert_eq!(db.erase_chat(&chats[0])?.prompts, 1);
        assert_eq!(db.erase_document(&DocumentId::of("shop", "из файла"))?.prompts, 1);
        db.sweep(&HashSet::new(), &HashSet::new())?;
        let left: Vec<String> = digests
            .iter()
            .filter_map(|digest| db.revision(digest).unwrap())
            .collect();
        assert_eq!(left, ["обычное"]);
        assert_eq!(db.erasures()?.len(), 2);
        assert_eq!(db.expire(Timestamp::UNIX_EPOCH)?, 0);
        assert_eq!(db.expire(Timestamp::now() + SignedDuration::from_hours(1))?, 2);
        Ok(())
    };
    let scratch = Scratch::new(postgres).await;
    scratch.store.write_alone(check).await.unwrap();
    scratch.store.compact().await.unwrap();
}
