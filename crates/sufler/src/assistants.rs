//! Finding assistants' folders, and loading them.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use sufler_domain::{Error, ErrorCode, Message, SkillContext, message};
use sufler_engine::{AssistantConfig, AssistantSpec, SpecContext, api::Diagnostic};

use crate::{
    folder::{Folder, OutsideLinks, Stamps},
    knowledge_folder::KnowledgeFolder,
    settings::{Settings, variable},
    skills::REGISTRY,
};

pub(crate) const MANIFEST: &str = "assistant.toml";
pub(crate) const KNOWLEDGE_FOLDER: &str = "knowledge";
/// This file in the data folder says that the owner's assistants have been served from it.
const NO_DEMOS_MARK: &str = "no-demos";

/// Remembers that the data folder has assistants, so that the demos never stand in for them if they go missing.
pub(crate) fn note_own(settings: &Settings) -> Result<()> {
    if settings.assistants.is_none() && !root(settings)?.is_demo() {
        // A data folder that can't be written to is no reason not to serve.
        std::fs::write(settings.data.join(NO_DEMOS_MARK), "").ok();
    }
    Ok(())
}

/// Gives the folder that was named; else the data folder's own, once it has an assistant; else the demos.
pub(crate) fn root(settings: &Settings) -> Result<Folder> {
    let own = Folder::Disk(settings.own_assistants());
    if let Some(path) = &settings.assistants {
        ensure!(
            path.is_dir(),
            "{} is not a folder. Give --assistants the folder that holds your assistants' folders.",
            path.display()
        );
        return Ok(own);
    }
    if !ids(&own).is_empty() {
        return Ok(own);
    }
    let mark = settings.data.join(NO_DEMOS_MARK);
    ensure!(
        !mark.exists(),
        "Your assistants are gone from {}. Restore that folder; or delete {}, to be served the demos.",
        own.path_of(""),
        mark.display()
    );
    Ok(Folder::demos())
}

pub(crate) fn ids(root: &Folder) -> Vec<String> {
    let suffix = format!("/{MANIFEST}");
    root.files(2)
        .iter()
        .filter_map(|file| file.strip_suffix(&suffix))
        .map(String::from)
        .collect()
}

/// `only` names the one assistant that is wanted.
pub(crate) fn wanted(root: &Folder, only: Option<&str>) -> Result<Vec<String>> {
    let ids = ids(root);
    let example = root.join("NAME").path_of(MANIFEST);
    ensure!(
        !ids.is_empty(),
        "There are no assistants: no {example} exists. Make one with `sufler init NAME`."
    );
    let Some(only) = only else { return Ok(ids) };
    ensure!(
        ids.iter().any(|id| id == only),
        "There is no assistant `{only}`. Use one of: {}.",
        ids.join(", ")
    );
    Ok(vec![only.into()])
}

/// These change whenever anything that the assistant is made from does.
pub(crate) fn stamps(folder: &Folder) -> Stamps {
    let mut stamps = folder.stamps(OutsideLinks::Skip);
    if let Ok(spec) = folder.read_toml::<AssistantSpec>(MANIFEST) {
        stamps.extend(knowledge_folder_of(&spec, folder).stamps(outside_links(&spec)));
        if let Some(template) = spec.profile.template {
            stamps.push((template.clone(), folder.stamp(&template)));
        }
    }
    stamps
}

pub(crate) fn settings_diagnostic(message: Message) -> Diagnostic {
    Diagnostic::error(MANIFEST, "invalid_settings", message)
}

/// It remembers each assistant's files, so that a reload reads only those that have changed.
#[derive(Default)]
pub(crate) struct Loader {
    knowledge_folders: HashMap<String, KnowledgeFolder>,
}

impl Loader {
    pub(crate) fn load(
        &mut self,
        id: &str,
        folder: &Folder,
        server_files: &Folder,
        settings: &sufler_engine::Settings,
    ) -> Result<AssistantConfig, Error> {
        let in_folder = |cause: Error| {
            cause
                .code
                .with(message!("settings_in_folder", folder = folder.path_of(""), cause))
        };
        let spec: AssistantSpec = folder.read_toml(MANIFEST)?;
        let knowledge = knowledge_folder_of(&spec, folder);
        let links = outside_links(&spec);
        let known = self.knowledge_folders.entry(id.to_owned()).or_default();
        if let Some(named) = &spec.knowledge
            && !folder.has(named)
            && !known.has_files_from(&knowledge)
        {
            return Err(in_folder(
                ErrorCode::InvalidSettings.with(message!("knowledge_folder_not_found", folder = named)),
            ));
        }

        let skill = SkillContext {
            assistant_files: folder,
            server_files,
            is_demo: folder.is_demo(),
        };
        let context = SpecContext {
            registry: &REGISTRY,
            settings,
            skill,
            variable: &variable,
        };
        let mut config = spec
            .build(id, &context)
            .map_err(|error| in_folder(with_line_of_key(error, folder)))?;
        if config.reads_files() {
            known.refresh(&knowledge, links);
            config.folder_files = known.files();
            config.diagnostics = known.diagnostics.clone();
        }
        Ok(config)
    }
}

/// A spec has no lines, so an error about one of its keys is given its line here.
fn with_line_of_key(error: Error, folder: &Folder) -> Error {
    let Some(line) = error.message.params.get("key").and_then(|key| line_of_key(key, folder)) else {
        return error;
    };
    error.code.with(message!("setting_at_line", line, cause = error))
}

fn line_of_key(key: &str, folder: &Folder) -> Option<usize> {
    let text = folder.read_text(MANIFEST).ok()?;
    let table = toml::de::DeTable::parse(&text).ok()?.into_inner();
    let found = table.keys().find(|found| found.get_ref() == key)?;
    Some(text.get(..found.span().start)?.matches('\n').count() + 1)
}

fn knowledge_folder_of(spec: &AssistantSpec, folder: &Folder) -> Folder {
    folder.join(spec.knowledge.as_deref().unwrap_or(KNOWLEDGE_FOLDER))
}

fn outside_links(spec: &AssistantSpec) -> OutsideLinks {
    if spec.follow_links {
        OutsideLinks::Follow
    } else {
        OutsideLinks::Skip
    }
}
