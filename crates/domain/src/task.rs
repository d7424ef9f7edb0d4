//! Typed model calls. The model proposes an answer and code validates it. A rejected answer gets one repair, and
//! after that code's own answer is used.

use async_trait::async_trait;
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::de::DeserializeOwned;
use serde_json::{Deserializer, Value};

use crate::{Call, Host, Judge, Prompt, Rejection};

/// A reply is searched for JSON at no more than this many opening braces.
const MAX_JSON_CANDIDATES: usize = 64;

/// A question for a model, to which code always has an answer of its own.
pub trait Task: Send + Sync {
    const PROMPT: &'static Prompt;

    /// What the model returns, which is not to be trusted.
    type Proposal: DeserializeOwned + JsonSchema;
    /// What the caller gets, whoever gave it.
    type Answer: Send;

    fn variables(&self) -> Value;
    fn validate(&self, proposal: Self::Proposal) -> Result<Self::Answer, Rejection>;
    fn fallback(self) -> Self::Answer;
}

impl dyn Host + '_ {
    /// Gives the model's validated answer, or else code's own.
    pub async fn ask<T: Task>(&self, task: T) -> T::Answer {
        let call = Call {
            schema: Some(strict_schema::<T::Proposal>()),
            ..Call::new(T::PROMPT, task.variables())
        };
        let mut judge = Validator {
            task: &task,
            answer: None,
        };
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
        let proposal = find_json::<T::Proposal>(reply)?;
        self.answer = Some(self.task.validate(proposal)?);
        Ok(())
    }
}

/// Gives a schema in the subset that strict providers take: it is inlined and closed, and requires every property.
fn strict_schema<T: JsonSchema>() -> Value {
    let mut settings = SchemaSettings::draft2020_12();
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let generator = settings
        .with_transform(RecursiveTransform(close_object))
        .into_generator();
    generator.into_root_schema_for::<T>().to_value()
}

/// Makes an object's schema require all of its properties, and allow no others.
fn close_object(schema: &mut Schema) {
    let Some(properties) = schema.get("properties").and_then(Value::as_object) else {
        return;
    };
    let names: Value = properties.keys().cloned().collect();
    schema.insert("required".into(), names);
    schema.insert("additionalProperties".into(), false.into());
}

/// Finds the last object in `reply` that is a `T`. Prose and code fences may surround it.
fn find_json<T: DeserializeOwned>(reply: &str) -> Result<T, Rejection> {
    let mut last_match = None;
    let mut last_error = None;
    let mut remaining = reply;
    for _ in 0..MAX_JSON_CANDIDATES {
        let Some(start) = remaining.find('{') else { break };
        let mut values = Deserializer::from_str(&remaining[start..]).into_iter::<Value>();
        let Some(Ok(value)) = values.next() else {
            remaining = &remaining[start + 1..];
            continue;
        };
        remaining = &remaining[start + values.byte_offset()..];
        match T::deserialize(value) {
            Ok(proposal) => last_match = Some(proposal),
            Err(error) => last_error = Some(error),
        }
    }
    if let Some(proposal) = last_match {
        return Ok(proposal);
    }
    match last_error {
        Some(error) => Err(Rejection(format!("the JSON doesn't fit the schema: {error}"))),
        None => Err(Rejection::new("the reply holds no complete JSON object")),
    }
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
        assert!(
            find_json::<Note>(r#"{"text": "обры"#)
                .unwrap_err()
                .0
                .contains("no complete JSON")
        );
        assert!(
            find_json::<Note>(r#"{"txt": "да"}"#)
                .unwrap_err()
                .0
                .contains("missing field `text`")
        );
    }

    #[test]
    fn schemas_are_closed_and_require_every_property() {
        let schema = strict_schema::<Note>();
        assert_eq!(schema["required"], json!(["text", "tag"]));
        assert_eq!(schema["additionalProperties"], false);
    }
}
