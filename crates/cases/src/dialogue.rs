//! Fixed messages, each with what its reply must be.

use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use sufler_domain::{ChatId, Result, Role};
use sufler_engine::{
    Caller, Services,
    api::{DocumentOwner, MessageQuery, MessageView},
};

use crate::{Miss, Played, Stage, holds, query::is_meant};

const MAX_DRAINED: usize = 12;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dialogue {
    id: String,
    /// The base that it was written for. The command names the assistant.
    kb: String,
    turns: Vec<Line>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Line {
    say: String,
    /// Repeated until nothing is offered, and once more.
    drain: Option<String>,
    select: Vec<String>,
    expect: Expect,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    #[serde(deserialize_with = "one_or_more")]
    pub outcome: Vec<String>,
    #[serde(deserialize_with = "one_or_more")]
    pub document: Vec<String>,
    #[serde(deserialize_with = "one_or_more")]
    pub contains: Vec<String>,
    #[serde(deserialize_with = "one_or_more")]
    lacks: Vec<String>,
    #[serde(deserialize_with = "one_or_more")]
    query: Vec<Value>,
    skill: Option<String>,
    offer: Option<bool>,
    accepts_offer: bool,
    handoff: Option<bool>,
}

fn one_or_more<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a value, or a list of them")]
    enum Either<T> {
        More(Vec<T>),
        One(T),
    }
    Either::deserialize(deserializer).map(|either| match either {
        Either::More(all) => all,
        Either::One(one) => vec![one],
    })
}

impl Dialogue {
    pub(crate) async fn play(self, stage: &Stage<'_>) -> Result<Vec<Played>> {
        let mut played = Vec::new();
        let mut offered = Value::Null;
        for mut line in self.turns {
            if let Some(text) = line.drain {
                for _ in 0..MAX_DRAINED {
                    if !offered.is_null() {
                        offered = stage.say(&text, &[]).await?.output["offered_topic"].clone();
                    }
                }
                (line.say, line.expect.outcome) = (text, vec!["exhausted".into()]);
            }
            let turn = stage.say(&line.say, &line.select).await?;
            let miss = line.expect.miss(&turn.output, &offered);
            offered = turn.output["offered_topic"].clone();
            played.push(Played {
                case: self.id.clone(),
                miss,
                expect: line.expect,
                ..turn
            });
        }
        Ok(played)
    }

    /// Writes a real chat's active branch as a case in JSON, which expects what its replies were.
    pub async fn record(services: &Services, chat: ChatId) -> Result<Value> {
        let assistant = services.chats.get(&Caller::Owner, chat.clone()).await?.chat.assistant;
        let documents = services
            .documents
            .list(&Caller::Owner, &DocumentOwner::Assistant(assistant))
            .await?
            .documents;
        let mut turns = Vec::new();
        for pair in all_messages(services, &chat)
            .await?
            .windows(2)
            .filter(|pair| pair[0].role == Role::User)
        {
            let Some(reply) = pair[1]
                .variants
                .iter()
                .find(|variant| variant.id == pair[1].selected_variant_id)
            else {
                continue;
            };
            let (Some(run), Some(output)) = (&reply.run_id, &reply.output) else {
                continue;
            };
            let output = json!(output);
            let query = Some(&output["parsed_query"]).filter(|_| output["outcome"] == "data");
            let mut expect = json!({
                "skill": reply.skill,
                "outcome": output["outcome"],
                "document": output["citations"][0]["document"],
                "query": query,
            });
            if let Some(fields) = expect.as_object_mut() {
                fields.retain(|_, value| !value.is_null());
            }
            let report = services.reports.of_run(&Caller::Owner, run.clone()).await?;
            let selected = report.run.map(|run| run.selected).unwrap_or_default();
            let select: Vec<_> = documents
                .iter()
                .filter(|document| selected.contains(&document.id))
                .map(|document| &document.name)
                .collect();
            turns.push(json!({"say": pair[0].text, "select": select, "expect": expect}));
        }
        Ok(json!({"id": chat, "turns": turns}))
    }
}

async fn all_messages(services: &Services, chat: &ChatId) -> Result<Vec<MessageView>> {
    let mut messages: Vec<MessageView> = Vec::new();
    loop {
        let query = MessageQuery {
            before: messages.first().map(|first| first.position),
            ..MessageQuery::default()
        };
        let earlier = services
            .chats
            .messages(&Caller::Owner, chat.clone(), query)
            .await?
            .messages;
        if earlier.is_empty() {
            return Ok(messages);
        }
        messages.splice(0..0, earlier);
    }
}

impl Expect {
    fn miss(&self, output: &Value, offered: &Value) -> Option<Miss> {
        let outcome = &output["outcome"];
        let source = &output["citations"][0]["document"];
        let answer = output["answer"].as_str().unwrap_or_default();
        let is_confident = outcome == "answered" || outcome == "data";
        let is_among =
            |value: &Value, allowed: &[String]| allowed.is_empty() || allowed.iter().any(|allowed| value == allowed);
        let opens_offer = output["citations"]
            .as_array()
            .is_some_and(|all| all.iter().any(|citation| citation["heading"] == *offered));
        let flags = [
            ("offer", self.offer, !output["offered_topic"].is_null()),
            ("handoff", self.handoff, output["meta_shouldHandoff"] == true),
        ];
        let (what, silent) = if let Some(error) = output["error"]["message"].as_str() {
            (format!("fails: {error}"), false)
        } else if !is_among(&output["skill"], self.skill.as_slice()) {
            (format!("goes to the skill {}", output["skill"]), is_confident)
        } else if !is_among(outcome, &self.outcome) {
            (format!("the outcome is {outcome}"), is_confident)
        } else if (is_confident || self.outcome.is_empty()) && !is_among(source, &self.document) {
            (format!("cites {source}, not {:?}", self.document), is_confident)
        } else if is_confident && self.accepts_offer && !opens_offer {
            ("doesn't open the offered subsection".into(), true)
        } else if (is_confident || self.outcome.is_empty())
            && !self.query.is_empty()
            && !self.query.iter().any(|label| is_meant(&output["parsed_query"], label))
        {
            (format!("reads it as {}", output["parsed_query"]), is_confident)
        } else if let Some(fact) = self.contains.iter().find(|fact| !holds(answer, fact)) {
            (format!("lacks «{fact}»"), false)
        } else if let Some(fact) = self.lacks.iter().find(|fact| holds(answer, fact)) {
            (format!("says «{fact}»"), true)
        } else {
            let (name, _, actual) = flags
                .into_iter()
                .find(|(_, expected, actual)| *expected == Some(!actual))?;
            (format!("{name} is {actual}"), false)
        };
        Some(Miss { what, silent })
    }
}
