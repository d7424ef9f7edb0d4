//! Typed model calls: propose, validate, repair once, fall back.

use async_trait::async_trait;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::de::DeserializeOwned;
use serde_json::{Deserializer, Value};

use crate::{Call, Host, Judge, Prompt, Rejection};

/// A question for a model, to which code always has an answer of its own.
pub trait Task: Send + Sync {
    const PROMPT: &'static Prompt;

    /// What the model returns. Untrusted.
    type Proposal: DeserializeOwned + JsonSchema;
    /// What the caller gets, whoever gave it.
    type Answer: Send;

    fn variables(&self) -> Value;
    fn validate(&self, proposal: Self::Proposal) -> Result<Self::Answer, Rejection>;
    fn fallback(self) -> Self::Answer;
}

impl dyn Host + '_ {
    /// The model's validated answer, or else code's own.
    pub async fn ask<T: Task>(&self, task: T) -> T::Answer {
        let call = Call { schema: Some(strict_schema::<T::Proposal>()), ..Call::new(T::PROMPT, task.variables()) };
        let mut judge = Validator { task: &task, answer: None };
        self.call(call, &mut judge).await;
        judge.answer.unwrap_or_else(|| task.fallback())
    }
}

struct Validator<'a, T: Task> {
    task: &'a T,
    answer: Option<T::Answer>,
}

#[async_trait]
impl<T: Task> Judge for Validator<'_, T> {
    async fn decide(&mut self, reply: &str) -> Result<(), Rejection> {
        self.answer = Some(self.task.validate(find_json(reply)?)?);
        Ok(())
    }
}

/// A schema in the subset that strict providers take: inlined, closed, every property required.
fn strict_schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let close = schemars::transform::RecursiveTransform(|schema: &mut schemars::Schema| {
        if let Some(properties) = schema.get("properties").and_then(Value::as_object) {
            let names = properties.keys().cloned().collect();
            schema.insert("required".into(), names);
            schema.insert("additionalProperties".into(), false.into());
        }
    });
    settings.with_transform(close).into_generator().into_root_schema_for::<T>().to_value()
}

/// The last object in `reply` that is a `T`. Prose and code fences may surround it.
fn find_json<T: DeserializeOwned>(reply: &str) -> Result<T, Rejection> {
    const MOST_CANDIDATES: usize = 64;
    let mut found = Err(Rejection::new("the reply holds no complete JSON object"));
    let mut rest = reply;
    for _ in 0..MOST_CANDIDATES {
        let Some(start) = rest.find('{') else { break };
        let mut values = Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let Some(Ok(value)) = values.next() else {
            rest = &rest[start + 1..];
            continue;
        };
        rest = &rest[start + values.byte_offset()..];
        match T::deserialize(value) {
            Ok(proposal) => found = Ok(proposal),
            Err(error) if found.is_err() => found = Err(Rejection(format!("the JSON doesn't fit the schema: {error}"))),
            Err(_) => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::json;

    use super::*;

    #[derive(Debug, Deserialize, JsonSchema)]
    struct Note {
        text: String,
        #[expect(dead_code)]
        tag: Option<String>,
    }

    #[test]
    fn json_is_found_among_prose_and_fences() {
        for (reply, text) in [
            (r#"Вот ответ: {"text": "да"} Готово."#, "да"),
            ("```json\n{\"text\": \"да\"}\n```", "да"),
            (r#"{"text": "код: ```{x}```"}"#, "код: ```{x}```"),
            (r#"Формат {такой}: {} и {"text": "да"} {"other": 1}"#, "да"),
        ] {
            assert_eq!(find_json::<Note>(reply).unwrap().text, text, "{reply}");
        }
    }

    #[test]
    fn a_rejection_says_what_to_repair() {
        assert!(find_json::<Note>(r#"{"text": "обры"#).unwrap_err().0.contains("no complete JSON"));
        assert!(find_json::<Note>(r#"{"txt": "да"}"#).unwrap_err().0.contains("missing field `text`"));
    }

    #[test]
    fn schemas_are_closed_and_require_every_property() {
        let schema = strict_schema::<Note>();
        assert_eq!(schema["required"], json!(["text", "tag"]));
        assert_eq!(schema["additionalProperties"], false);
    }
}
