//! Loading assistants from their folders.

use std::{collections::HashMap, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use sufler_domain::ErrorCode;
use sufler_engine::{Contacts, Definition, Face, File, Profile, Reader};

use crate::{
    contacts::{TelegramTable, WebhookTable},
    folder::{Folder, Stamp},
    settings::{Settings, complete_profile, read_toml},
    skills,
};

pub(crate) const MANIFEST: &str = "assistant.toml";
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
    starters: Vec<String>,
    #[serde(default)]
    public: bool,
    #[serde(default)]
    origins: Vec<String>,
    telegram: Option<TelegramTable>,
    webhook: Option<WebhookTable>,
    #[serde(default)]
    pub(crate) booking: bool,
    pub(crate) symbol: Option<String>,
    pub(crate) summary_headings: Option<Vec<String>>,
    pub(crate) hard_limit: Option<usize>,
    #[serde(default)]
    pub(crate) style: sufler_draft::Style,
}

/// Where the assistants are: the folder that was named; else the data folder's, once it has one; else the demos.
pub(crate) fn root(settings: &Settings) -> Result<Folder> {
    let own = Folder::Disk(settings.own_assistants());
    match &settings.assistants {
        Some(path) if !path.is_dir() => bail!(
            "{} is not a folder. Give --assistants the folder that holds your assistants' folders.",
            path.display()
        ),
        None if ids(&own).is_empty() => Ok(Folder::Demo("".into())),
        _ => Ok(own),
    }
}

pub(crate) fn ids(root: &Folder) -> Vec<String> {
    root.files(2).iter().filter_map(|file| Some(file.strip_suffix(MANIFEST)?.strip_suffix('/')?.to_owned())).collect()
}

/// `only` names the one assistant that is wanted.
pub(crate) fn wanted(root: &Folder, only: Option<&str>) -> Result<Vec<String>> {
    let ids = ids(root);
    ensure!(
        !ids.is_empty(),
        "There are no assistants: no {} exists. Make one with `sufler init NAME`.",
        root.join("NAME").describe(MANIFEST)
    );
    let Some(only) = only else { return Ok(ids) };
    ensure!(ids.iter().any(|id| id == only), "There is no assistant `{only}`. Use one of: {}.", ids.join(", "));
    Ok(vec![only.into()])
}

/// Reads a file again only when it has changed.
pub(crate) struct Loader {
    reader: Reader,
    /// By assistant.
    files: HashMap<String, HashMap<String, (Stamp, Arc<File>)>>,
}

impl Loader {
    pub(crate) fn new(reader: Reader) -> Self {
        Self { reader, files: HashMap::new() }
    }

    /// Changes whenever anything that the assistant is made from does.
    pub(crate) fn stamps(folder: &Folder) -> Vec<(String, Stamp)> {
        let manifest = read_toml::<Manifest>(folder, MANIFEST).ok();
        let named = manifest.into_iter().flat_map(|manifest| [manifest.knowledge, manifest.profile.template]).flatten();
        named.chain([String::new()]).flat_map(|name| folder.join(&name).stamps()).collect()
    }

    pub(crate) fn load(&mut self, id: &str, folder: &Folder, settings: &Settings) -> Result<Definition> {
        let manifest: Manifest = read_toml(folder, MANIFEST)?;
        let in_folder = || format!("In {}", folder.describe(""));
        let skills = skills::build(&manifest, folder, settings).with_context(in_folder)?;
        let (profile, template_file) = complete_profile(manifest.profile, manifest.policies, folder)?;
        let resolved = profile.over(&settings.profile);
        resolved.check().with_context(in_folder)?;
        let origins: Vec<_> =
            manifest.origins.iter().map(|origin| origin.trim_end_matches('/').to_lowercase()).collect();
        let is_origin = |origin: &&String| {
            *origin == "*"
                || origin.split_once("://").is_some_and(|(scheme, host)| {
                    scheme.starts_with("http") && host.chars().all(|c| c.is_ascii_alphanumeric() || ".-:*".contains(c))
                })
        };
        if let Some(odd) = origins.iter().find(|origin| !is_origin(origin)) {
            bail!(
                "{}: `origins` has `{odd}`. Write a scheme and a host in Latin letters or Punycode, such as https://example.com.",
                folder.describe(MANIFEST)
            );
        }
        let knowledge = manifest.knowledge.as_deref().unwrap_or(KNOWLEDGE);
        ensure!(
            manifest.knowledge.is_none() || folder.has(knowledge),
            "{}: the `knowledge` folder {knowledge} doesn't exist. Correct its path.",
            folder.describe(MANIFEST)
        );

        let summaries =
            manifest.summary_headings.unwrap_or_else(|| sufler_consult::SUMMARY_HEADINGS.map(String::from).into());
        let mut definition = Definition {
            id: id.to_owned(),
            name: manifest.name.unwrap_or_else(|| id.to_owned()),
            skills,
            profile,
            summary_headings: summaries.iter().map(|heading| sufler_lang::fold(heading)).collect(),
            face: Face { starters: manifest.starters, public: manifest.public, origins },
            contacts: Contacts {
                bot: manifest.telegram.map(TelegramTable::resolve).transpose().with_context(in_folder)?,
                webhook: manifest.webhook.map(WebhookTable::resolve).transpose().with_context(in_folder)?,
            },
            ..Definition::default()
        };
        if let (Some(file), Some(source)) =
            (template_file.as_ref().or(settings.template_file.as_ref()), &resolved.template)
        {
            definition.check_template(file, source)?;
        }
        if definition.skills.iter().any(|skill| skill.reads_files()) {
            (definition.files, definition.error) = self.read_files(id, &folder.join(knowledge));
        }
        Ok(definition)
    }

    /// One bad file never hurts the rest. One that was good keeps its last good text, and the second value says why.
    fn read_files(&mut self, assistant: &str, folder: &Folder) -> (Vec<Arc<File>>, Option<String>) {
        let (known, stamps) = (self.files.remove(assistant).unwrap_or_default(), folder.stamps());
        let read = |(name, stamp): &(String, Stamp)| match known.get(name) {
            Some((seen, file)) if seen == stamp => (*stamp, file.clone(), None),
            earlier => {
                let file = self.read_file(assistant, folder, name);
                let error = file.outline.as_ref().err().inspect(|error| tracing::warn!("In `{assistant}`: {error}"));
                match earlier.filter(|(_, earlier)| earlier.outline.is_ok()).zip(error) {
                    Some(((seen, good), error)) => {
                        (*seen, good.clone(), Some(format!("{error} Its last good version is in use.")))
                    }
                    None => (*stamp, file.into(), None),
                }
            }
        };
        let share = stamps.len().div_ceil(std::thread::available_parallelism().map_or(1, usize::from)).max(1);
        let read: Vec<_> = std::thread::scope(|scope| {
            let workers: Vec<_> =
                stamps.chunks(share).map(|part| scope.spawn(|| part.iter().map(read).collect::<Vec<_>>())).collect();
            workers.into_iter().flat_map(|worker| worker.join().unwrap_or_default()).collect()
        });
        self.files.insert(
            assistant.into(),
            read.iter().map(|(stamp, file, _)| (file.name.clone(), (*stamp, file.clone()))).collect(),
        );
        (read.iter().map(|(_, file, _)| file.clone()).collect(), read.into_iter().find_map(|(.., error)| error))
    }

    fn read_file(&self, assistant: &str, folder: &Folder, name: &str) -> File {
        let (folder, path) = (folder.clone(), name.to_owned());
        let open = move || {
            folder.bytes(&path).map(Vec::from).map_err(|error| ErrorCode::UnreadableFile.with(format!("{error:#}.")))
        };
        let bytes = open();
        let outline = bytes.as_ref().map_err(Clone::clone).and_then(|bytes| (self.reader)(name, bytes));
        File { reopen: Some(Box::new(open)), ..File::new(assistant, name, &bytes.unwrap_or_default(), outline) }
    }
}
