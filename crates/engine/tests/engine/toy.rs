//! A skill that the engine has never heard of: it sums the numbers that the user names.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_domain::{ErrorCode, Host, Prompt, Purpose, Rejection, Reply, Result, Skill, Task, Turn};
use sufler_store::Status;
use sufler_testkit::{MockProvider, Script};

use crate::Stage;

pub(crate) struct Tally;

#[async_trait]
impl Skill for Tally {
    fn name(&self) -> &'static str {
        "tally"
    }

    async fn reply(&self, turn: &Turn, host: &dyn Host) -> Result<Reply> {
        assert_ne!(turn.text, "сломайся");
        let total = turn.state::<i64>()? + host.ask(FindNumber(&turn.text)).await;
        Ok(Reply { state: Some(total.into()), ..Reply::text(format!("итого {total}")) })
    }
}

struct FindNumber<'a>(&'a str);

#[derive(Deserialize, JsonSchema)]
struct Found {
    number: i64,
    quote: String,
}

impl Task for FindNumber<'_> {
    const PROMPT: &'static Prompt =
        &Prompt {
            task: "find_number", purpose: Purpose::Helper, system: "Найди число.", request: "{{ message }}"
        };
    type Proposal = Found;
    type Answer = i64;

    fn variables(&self) -> Value {
        json!({})
    }

    fn validate(&self, found: Found) -> Result<i64, Rejection> {
        if self.0.contains(&found.quote) {
            Ok(found.number)
        } else {
            Err(Rejection::new("the quote is not the user's"))
        }
    }

    fn fallback(self) -> i64 {
        self.0.split(' ').find_map(|word| word.parse().ok()).unwrap_or(0)
    }
}

#[tokio::test]
async fn a_new_skill_plugs_in_and_keeps_state_with_no_model() {
    let stage = Stage::new(None).await;
    let chat = stage.chat("tally").await;
    stage.say(&chat, "плюс 2").await;
    let turn = stage.say(&chat, "плюс 3").await;
    assert_eq!((turn.answer(), turn.content.skill.as_deref()), ("итого 5", Some("tally")));
    assert_eq!(stage.regenerate(&turn).await.answer(), "итого 5", "regeneration starts from the parent's state");
    assert_eq!(stage.report(&chat).await["generations"][0]["result"]["status"], "not_sent");
    assert_eq!(stage.verified().await, 3);
}

#[tokio::test]
async fn a_proposal_is_accepted_repaired_once_or_replaced_by_codes_answer() {
    let (good, bad) = (r#"{"number": 12, "quote": "дюжину"}"#, r#"{"number": 99, "quote": "сотню"}"#);
    for (replies, answer, verdicts) in [
        (vec![format!("Конечно!\n```json\n{good}\n```")], "итого 12", vec!["accepted"]),
        (vec![format!("<think>{}</think>{good}", good.replace("12", "77"))], "итого 12", vec!["accepted"]),
        (
            vec![format!("{}</think>нет", good.replace("12", "77")), good.into()],
            "итого 12",
            vec!["rejected", "accepted"],
        ),
        (vec![bad.into(), good.into()], "итого 12", vec!["rejected", "accepted"]),
        (vec![bad.into()], "итого 1", vec!["rejected", "rejected"]),
    ] {
        let provider = MockProvider::playing(replies.iter().map(|reply| Script::text(reply)).collect()).await;
        let stage = Stage::new(Some(&provider)).await;
        let chat = stage.chat("tally").await;
        assert_eq!(stage.say(&chat, "дюжину и 1").await.answer(), answer);

        let report = stage.report(&chat).await;
        let results: Vec<_> = report["generations"].as_array().unwrap().iter().map(|call| &call["result"]).collect();
        assert_eq!(results.iter().map(|result| &result["status"]).collect::<Vec<_>>(), verdicts);
        assert!(!json!(results).to_string().contains("77"), "reasoning is not stored");
        assert_eq!(provider.last_prompt().contains("was rejected"), verdicts.len() == 2);
        assert_eq!(
            provider.requests()[0]["response_format"]["json_schema"]["schema"]["required"],
            json!(["number", "quote"])
        );
        assert_eq!(stage.verified().await, verdicts.len());
    }
}

#[tokio::test]
async fn a_panic_in_a_skill_fails_one_turn_and_keeps_the_state() {
    let stage = Stage::new(None).await;
    let chat = stage.chat("tally").await;
    stage.say(&chat, "2").await;
    let broken = stage.say(&chat, "сломайся").await;
    assert_eq!((broken.status, broken.error.unwrap().code), (Status::Failed, ErrorCode::Internal));
    assert_eq!(stage.say(&chat, "3").await.answer(), "итого 5");
}

#[tokio::test]
async fn a_state_is_stored_again_along_a_stretch_of_turns_that_leave_it_alone() {
    let stage = Stage::new(None).await;
    let chat = stage.chat("tally").await;
    stage.say(&chat, "плюс 2").await;
    for _ in 0..20 {
        stage.say(&chat, "сломайся").await;
    }
    let stored = stage.database().query_row("SELECT count(state) FROM variants", [], |row| row.get::<_, u8>(0));
    assert_eq!(stored.unwrap(), 2);
    assert_eq!(stage.say(&chat, "плюс 3").await.answer(), "итого 5");
}
