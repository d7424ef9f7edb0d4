//! A skill's tools: what its owner can do outside a chat, such as importing data.
//!
//! A tool is declared once, as a function from a typed input to a typed output. The command line makes a subcommand
//! from the input's schema, and the server makes a route.

use std::{io, pin::Pin, sync::Arc};

use schemars::{JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{Error, ErrorCode, OwnerFiles, Result, excerpt, message, sql::Database};

/// The least that a caller must be. Each level can do all that the one before it can.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Anyone,
    Visitor,
    Chat,
    Operator,
    Admin,
    /// An admin who is not limited to some assistants.
    Owner,
}

/// A skill's tools, which the command line offers as `sufler GROUP TOOL`.
pub struct ToolGroup {
    pub name: &'static str,
    pub summary: &'static str,
    pub tools: Vec<Tool>,
}

type Running = Pin<Box<dyn Future<Output = Result<ToolOutput<Value>>> + Send>>;

#[derive(Clone)]
pub struct Tool {
    pub name: &'static str,
    pub summary: &'static str,
    pub access: Access,
    /// It is `None` for a tool that only the command line offers.
    pub route: Option<ToolRoute>,
    /// The parameters that the command line takes by position. The rest are flags.
    pub positional: &'static [&'static str],
    /// The size of the largest file that can be uploaded to it, if it takes files.
    pub max_upload_bytes: Option<usize>,
    /// Each of its properties is a parameter: a string, an integer or a boolean.
    pub input_schema: Schema,
    pub output_schema: fn(&mut SchemaGenerator) -> Schema,
    pub run: Arc<dyn Fn(Value, ToolContext) -> Running + Send + Sync>,
}

#[derive(Clone, Copy)]
pub struct ToolRoute {
    pub method: &'static str,
    /// A part in braces is the parameter of that name. The other parameters go in the query string.
    pub path: &'static str,
    /// If this is false, the route answers 204 and leaves the output out.
    pub has_body: bool,
}

/// What a tool works with, besides its input.
#[derive(Clone)]
pub struct ToolContext {
    pub database: Database,
    /// The files beside `sufler.toml`.
    pub server_files: Arc<dyn OwnerFiles>,
    /// The files that were named on the command line, or the one that was uploaded.
    pub files: Vec<Arc<dyn InputFile>>,
    pub frontend: Arc<dyn Frontend>,
}

pub trait InputFile: Send + Sync {
    /// Gives the name by which the user knows the file.
    fn name(&self) -> &str;

    /// Opens the file from its start, and may block. A terminal shows `activity` beside a progress bar.
    fn open(&self, activity: &'static str) -> io::Result<Box<dyn io::Read>>;
}

/// The command line or the HTTP API, as far as a tool has to tell them apart.
pub trait Frontend: Send + Sync {
    /// Spells a parameter as the user writes it: `--date-order`, or `dateOrder`.
    fn option_name(&self, parameter: &str) -> String;

    /// Spells a boolean parameter that is switched on: `--replace`, or `replace=true`.
    fn switch_name(&self, parameter: &str) -> String;

    /// Asks the user, if there is one to ask, and tells whether they said yes. It may block.
    fn confirm(&self, question: &str) -> bool;
}

pub struct ToolOutput<T> {
    /// What the command line prints for people.
    pub text: String,
    /// What programs get.
    pub value: T,
}

impl Tool {
    /// Makes a tool that only the server's owner can run, from the command line. Set the other fields as needed.
    pub fn new<Input, Output, Work>(
        name: &'static str,
        summary: &'static str,
        run: fn(Input, ToolContext) -> Work,
    ) -> Self
    where
        Input: DeserializeOwned + JsonSchema + 'static,
        Output: Serialize + JsonSchema,
        Work: Future<Output = Result<ToolOutput<Output>>> + Send + 'static,
    {
        let run = move |input: Value, context: ToolContext| -> Running {
            let input = serde_path_to_error::deserialize(input).map_err(|error| {
                let cause = error.to_string();
                ErrorCode::InvalidRequest.with(message!("tool_input_invalid", cause))
            });
            let work = input.map(|input| run(input, context));
            Box::pin(async move {
                let output = work?.await?;
                let value = serde_json::to_value(&output.value).map_err(Error::internal)?;
                Ok(ToolOutput {
                    text: output.text,
                    value,
                })
            })
        };
        let mut settings = SchemaSettings::draft2020_12();
        settings.inline_subschemas = true;
        settings.meta_schema = None;
        Self {
            name,
            summary,
            access: Access::Owner,
            route: None,
            positional: &[],
            max_upload_bytes: None,
            input_schema: settings.into_generator().into_root_schema_for::<Input>(),
            output_schema: SchemaGenerator::subschema_for::<Output>,
            run: Arc::new(run),
        }
    }

    /// Gives each parameter's name and schema.
    pub fn parameters(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.input_schema
            .get("properties")
            .and_then(Value::as_object)
            .into_iter()
            .flatten()
    }

    pub fn requires(&self, parameter: &str) -> bool {
        let required = self.input_schema.get("required").and_then(Value::as_array);
        required.is_some_and(|required| required.iter().any(|name| name == parameter))
    }

    /// Tells whether a parameter is of a JSON type, such as `boolean`.
    pub fn has_type(&self, parameter: &str, json_type: &str) -> bool {
        let Some((_, schema)) = self.parameters().find(|(name, _)| *name == parameter) else {
            return false;
        };
        match &schema["type"] {
            Value::Array(types) => types.iter().any(|own| own == json_type),
            own => own == json_type,
        }
    }

    /// Makes the input from parameters that were written as text, in a URL or on the command line.
    pub fn input_from_text(&self, parameters: Vec<(String, String)>) -> Result<Value> {
        let mut input = Map::new();
        for (name, text) in parameters {
            let Some((_, schema)) = self.parameters().find(|(known, _)| **known == name) else {
                return Err(ErrorCode::InvalidRequest.with(message!("tool_parameter_unknown", name = excerpt(&name))));
            };
            let choices = schema["enum"].as_array().into_iter().flatten();
            let choice = choices
                .filter_map(Value::as_str)
                .find(|choice| choice.eq_ignore_ascii_case(&text));
            let value = if self.has_type(&name, "string") {
                Value::from(choice.unwrap_or(&text))
            } else if let Ok(integer) = text.parse::<i64>() {
                Value::from(integer)
            } else {
                // What is neither a number nor a boolean stays text, and the input's type then refuses it by name.
                serde_json::from_str(&text).unwrap_or(Value::String(text))
            };
            if input.contains_key(&name) {
                return Err(ErrorCode::InvalidRequest.with(message!("tool_parameter_repeated", name)));
            }
            input.insert(name, value);
        }
        Ok(Value::Object(input))
    }
}
