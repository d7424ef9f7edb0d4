//! Dialogues with a model and without one, as transcripts in `snapshots/`.
#![cfg(test)]

use sufler_chat::Chat;
use sufler_testkit::{FakeHost, transcript};

#[tokio::test]
async fn a_reply_an_empty_one_and_no_model() {
    let host = FakeHost::new(&[], None).await;
    host.queue_model_reply("Здравствуйте!");
    host.queue_model_reply(" ");
    insta::assert_snapshot!(transcript(&Chat, &host, &["привет", "как дела?", "ты здесь?", "are you there?"]).await);
}
