//! Loading assistants from their folders.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use sufler_domain::{Document, DocumentId};
use sufler_engine::{Assistant, Profile};
use sufler_search::Index;

use crate::{
    folder::Folder,
    settings::{Settings, complete_profile, read_toml},
    skills,
};

const MANIFEST: &str = "assistant.toml";
const KNOWLEDGE: &str = "knowledge";

/// `assistant.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Manifest {
    pub(crate) skills: Vec<String>,
    name: Option<String>,
    knowledge: Option<String>,
    #[serde(default)]
    policies: Vec<String>,
    #[serde(default)]
    profile: Profile,
    #[serde(default)]
    pub(crate) booking: bool,
    pub(crate) symbol: Option<String>,
    pub(crate) summary_headings: Option<Vec<String>>,
    pub(crate) hard_limit: Option<usize>,
    #[serde(default)]
    pub(crate) style: sufler_draft::Style,
}

pub(crate) fn load(settings: &Settings, only: Option<&str>) -> Result<Vec<Assistant>> {
    let root = match &settings.assistants {
        Some(path) if !path.is_dir() => bail!(
            "{} is not a folder. Give --assistants the folder that holds your assistants' folders.",
            path.display()
        ),
        Some(path) => Folder::Disk(path.clone()),
        None => Folder::Demo("".into()),
    };
    let files = root.files(2);
    let mut ids: Vec<&str> = files.iter().filter_map(|file| file.strip_suffix(MANIFEST)?.strip_suffix('/')).collect();
    ensure!(
        !ids.is_empty(),
        "There are no assistants: no {} exists. Write one, with `skills = [\"consult\"]`.",
        root.join("NAME").describe(MANIFEST)
    );
    if let Some(only) = only {
        ensure!(ids.contains(&only), "There is no assistant `{only}`. Use one of: {}.", ids.join(", "));
        ids = vec![only];
    }
    ids.into_iter().map(|id| assistant(id, &root.join(id), settings)).collect()
}

fn assistant(id: &str, folder: &Folder, settings: &Settings) -> Result<Assistant> {
    let manifest: Manifest = read_toml(folder, MANIFEST)?;
    let in_folder = || format!("In {}", folder.describe(""));
    let skill = skills::build(&manifest, folder, settings).with_context(in_folder)?;
    let (profile, template_file) = complete_profile(manifest.profile, manifest.policies, folder)?;
    let resolved = profile.over(&settings.profile);
    resolved.check().with_context(in_folder)?;

    let knowledge = manifest.knowledge.as_deref().unwrap_or(KNOWLEDGE);
    ensure!(
        manifest.knowledge.is_none() || folder.has(knowledge),
        "{}: the `knowledge` folder {knowledge} doesn't exist. Correct its path.",
        folder.describe(MANIFEST)
    );
    let documents = if folder.has(knowledge) { documents(id, &folder.join(knowledge)) } else { Vec::new() };
    if documents.is_empty() && skill.name() == "consult" {
        tracing::warn!("`{id}` has nothing to answer from. Put Markdown files in {}.", folder.describe(knowledge));
    }

    let name = manifest.name.unwrap_or_else(|| id.to_owned());
    let knowledge = Index::new(documents, skill.examples()).into();
    let assistant = Assistant { id: id.to_owned(), name, skill, profile, knowledge };
    if let (Some(file), Some(source)) = (template_file.as_ref().or(settings.template_file.as_ref()), &resolved.template)
    {
        assistant.check_template(file, source)?;
    }
    Ok(assistant)
}

/// One bad file is skipped with its reason, and never hurts the rest.
fn documents(assistant: &str, folder: &Folder) -> Vec<Document> {
    let read = |name: &str| -> Result<Document> {
        Ok(sufler_ingest::read(DocumentId::of(assistant, name), name, &folder.bytes(name)?)?)
    };
    let files = folder.files(usize::MAX);
    files
        .iter()
        .filter_map(|name| read(name).inspect_err(|error| tracing::warn!("`{assistant}` skips a file: {error:#}")).ok())
        .collect()
}
