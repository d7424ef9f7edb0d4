//! The parts of a reply that come after its text.

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{Citation, Error, Result};

/// A part of a reply that is drawn after its text.
// This is a stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Block {
    Sources {
        sources: Vec<Citation>,
    },
    /// Each choice is a message that the user can send with one press.
    Choices {
        choices: Vec<String>,
    },
    /// The parts of the current query.
    Chips {
        chips: Vec<Chip>,
    },
    /// What the user agrees to by sending a phone number.
    Consent {
        text: String,
    },
    Table(Table),
    /// A self-contained picture, with no scripts or links.
    Chart {
        svg: String,
    },
    // The OpenAPI document gets the schemas of these from the skills' factories.
    #[serde(untagged)]
    #[schemars(skip)]
    Skill(SkillBlock),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Table {
    /// What the table answers. Its file is named after this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub columns: Vec<Column>,
    /// Each row has text, numbers and nulls, in the order of the columns.
    #[schemars(extend("items" = {"type": "array", "items": {"type": ["string", "number", "null"]}}))]
    pub rows: Vec<Vec<Value>>,
}

impl Table {
    /// An answer puts at most this many rows into words. A channel need not show so short a table again.
    pub const TOLD_ROWS: usize = 5;
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Column {
    pub key: String,
    pub label: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Chip {
    pub label: String,
    /// The message that takes this part away.
    pub remove: Option<String>,
}

/// A block of a skill's own. Only its [`BlockType`] knows its fields, and channels deliver it as a file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SkillBlock {
    #[serde(rename = "type")]
    pub type_name: String,
    #[serde(flatten)]
    pub fields: Map<String, Value>,
}

impl SkillBlock {
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.fields).map_err(Error::internal)
    }
}

/// How a skill describes and exports a block of its own.
#[derive(Clone, Copy)]
pub struct BlockType {
    pub name: &'static str,
    /// Gives the schema of its fields, as `SchemaGenerator::subschema_for::<Fields>` does.
    pub schema: fn(&mut SchemaGenerator) -> Schema,
    /// The extensions of the files that it can become. Messengers get the first, and text-only clients get `md`.
    pub formats: &'static [&'static str],
    /// Writes the block in one of the formats.
    pub export: fn(&SkillBlock, &str) -> Result<ExportedFile>,
}

impl BlockType {
    /// Makes a block of this type from a struct.
    pub fn block(&self, fields: &impl Serialize) -> Block {
        let fields = match serde_json::to_value(fields) {
            Ok(Value::Object(fields)) => fields,
            _ => Map::new(),
        };
        Block::Skill(SkillBlock {
            type_name: self.name.to_owned(),
            fields,
        })
    }
}

pub struct ExportedFile {
    pub name: String,
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

/// Escapes text so that Markdown shows it as it is.
pub fn escape_markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        if "\\`*_[]<>|~&#".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(if letter.is_control() { ' ' } else { letter });
    }
    escaped
}
