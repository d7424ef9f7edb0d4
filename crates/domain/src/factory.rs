//! How a skill is plugged in. Its crate exports a [`SkillFactory`], and the binary lists that in its [`Registry`].

use std::{collections::BTreeMap, sync::Arc};

use schemars::{JsonSchema, Schema, schema_for};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{
    BlockType, Error, ErrorCode, ExportedFile, Result, Skill, SkillBlock, ToolGroup, excerpt, message, sql::Dataset,
};

/// The files that an owner has written in one folder.
pub trait OwnerFiles: Send + Sync {
    /// Gives a file's text, or `None` if there is no such file.
    fn text(&self, name: &str) -> Result<Option<String>>;

    /// Gives a file as it is, or `None` if there is no such file.
    fn bytes(&self, name: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.text(name)?.map(String::into_bytes))
    }

    /// Gives the names of the files directly inside a subfolder, sorted.
    fn names_in(&self, subfolder: &str) -> Vec<String>;

    /// Gives a file's path as its owner knows it, for messages.
    fn describe(&self, name: &str) -> String;
}

/// Files held in memory, by their paths.
impl OwnerFiles for BTreeMap<String, String> {
    fn text(&self, name: &str) -> Result<Option<String>> {
        Ok(self.get(name).cloned())
    }

    fn names_in(&self, subfolder: &str) -> Vec<String> {
        let prefix = format!("{subfolder}/");
        let below = self.keys().filter_map(|path| path.strip_prefix(&prefix));
        below.filter(|name| !name.contains('/')).map(String::from).collect()
    }

    fn describe(&self, name: &str) -> String {
        name.to_owned()
    }
}

/// What a skill is built from, besides its settings.
#[derive(Clone, Copy)]
pub struct SkillContext<'a> {
    /// The files beside the assistant's `assistant.toml`.
    pub assistant_files: &'a dyn OwnerFiles,
    /// The files beside `sufler.toml`, which all assistants share.
    pub server_files: &'a dyn OwnerFiles,
    /// Whether the assistant is one of the demos, which may answer from made-up data.
    pub is_demo: bool,
}

impl Default for SkillContext<'_> {
    fn default() -> Self {
        static NO_FILES: BTreeMap<String, String> = BTreeMap::new();
        Self {
            assistant_files: &NO_FILES,
            server_files: &NO_FILES,
            is_demo: false,
        }
    }
}

/// The settings of a skill that has none.
#[derive(Deserialize, JsonSchema)]
pub struct NoSettings {}

type Build = dyn Fn(Value, SkillContext<'_>) -> Result<Arc<dyn Skill>> + Send + Sync;

/// All that the rest of Sufler knows of a skill.
pub struct SkillFactory {
    pub name: &'static str,
    /// The names of the prompts that it sends. A profile can give each a model of its own.
    pub tasks: &'static [&'static str],
    /// The files beside `sufler.toml` that it reads. Assistants are built again when one of them changes.
    pub server_files: &'static [&'static str],
    pub dataset: Option<Dataset>,
    pub blocks: &'static [BlockType],
    pub tools: Option<ToolGroup>,
    /// Each of its properties is a key of `assistant.toml`.
    pub settings_schema: Schema,
    pub build: Box<Build>,
}

impl SkillFactory {
    /// Makes a factory with settings of the type that `build` takes, and nothing else. Set the other fields as needed.
    pub fn new<Settings, Built>(name: &'static str, build: fn(Settings, SkillContext<'_>) -> Result<Built>) -> Self
    where
        Settings: DeserializeOwned + JsonSchema + 'static,
        Built: Skill + 'static,
    {
        let build = move |settings: Value, context: SkillContext<'_>| -> Result<Arc<dyn Skill>> {
            let settings = serde_path_to_error::deserialize(settings).map_err(|error| {
                let key = error.path().to_string();
                ErrorCode::InvalidSettings.with(message!("setting_invalid", key, cause = error.inner().to_string()))
            })?;
            Ok(Arc::new(build(settings, context)?))
        };
        Self {
            name,
            tasks: &[],
            server_files: &[],
            dataset: None,
            blocks: &[],
            tools: None,
            settings_schema: schema_for!(Settings),
            build: Box::new(build),
        }
    }

    pub fn setting_names(&self) -> Vec<&str> {
        let properties = self.settings_schema.get("properties").and_then(Value::as_object);
        properties.into_iter().flat_map(Map::keys).map(String::as_str).collect()
    }

    /// Builds the skill from those of an assistant's settings that are its own.
    pub fn build_skill(&self, settings: &Map<String, Value>, context: SkillContext<'_>) -> Result<Arc<dyn Skill>> {
        let names = self.setting_names();
        let mut own = settings.clone();
        own.retain(|name, _| names.contains(&name.as_str()));
        (self.build)(Value::Object(own), context)
    }
}

/// The skills that this program has.
#[derive(Default)]
pub struct Registry {
    factories: Vec<SkillFactory>,
}

impl Registry {
    pub fn new(factories: Vec<SkillFactory>) -> Self {
        Self { factories }
    }

    pub fn factories(&self) -> &[SkillFactory] {
        &self.factories
    }

    pub fn skill_names(&self) -> Vec<&'static str> {
        self.factories.iter().map(|factory| factory.name).collect()
    }

    pub fn datasets(&self) -> Vec<Dataset> {
        self.factories.iter().filter_map(|factory| factory.dataset).collect()
    }

    pub fn tool_groups(&self) -> impl Iterator<Item = &ToolGroup> {
        self.factories.iter().filter_map(|factory| factory.tools.as_ref())
    }

    pub fn block_types(&self) -> impl Iterator<Item = &BlockType> {
        self.factories.iter().flat_map(|factory| factory.blocks)
    }

    /// Writes a skill's block as a file. With no format, it is the first that the block's type has.
    pub fn export(&self, block: &SkillBlock, format: Option<&str>) -> Result<ExportedFile> {
        let Some(block_type) = self.block_types().find(|known| known.name == block.type_name) else {
            return Err(Error::internal(format!(
                "no skill knows the block `{}`",
                block.type_name
            )));
        };
        let format = format.or(block_type.formats.first().copied()).unwrap_or_default();
        if !block_type.formats.contains(&format) {
            let formats = block_type.formats.join(", ");
            return Err(ErrorCode::InvalidRequest.with(message!("format_unknown", format = excerpt(format), formats)));
        }
        (block_type.export)(block, format)
    }
}
