//! `sufler init`: it writes a commented assistant.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::{
    assistants::{KNOWLEDGE_FOLDER, MANIFEST},
    folder::Folder,
    output::print,
    settings::Settings,
    skills::{DEFAULT_SKILL, REGISTRY},
};

const MAX_NAME_CHARS: usize = 64;

#[derive(Args)]
pub(super) struct Init {
    /// Its id: Latin letters, digits, - and _
    name: String,
    /// A folder of documents. It is read where it is, and watched for changes
    #[arg(long, value_name = "FOLDER")]
    from: Option<PathBuf>,
    #[arg(long, value_delimiter = ',', num_args = 1.., default_value = DEFAULT_SKILL, value_parser = REGISTRY.skill_names())]
    skills: Vec<String>,
}

impl Init {
    pub(super) fn run(self, settings: &Settings) -> Result<()> {
        let name = &self.name;
        let is_name_letter = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_');
        ensure!(
            (1..=MAX_NAME_CHARS).contains(&name.len()) && name.chars().all(is_name_letter),
            "A name is up to {MAX_NAME_CHARS} Latin letters, digits, - and _, such as `shop`: it goes into addresses."
        );
        let folder = settings.own_assistants().join(name);
        let manifest = folder.join(MANIFEST);
        ensure!(
            !manifest.exists(),
            "{} exists already. Edit it, or choose another name.",
            manifest.display()
        );

        let from = self.from.as_deref().map(existing_folder).transpose()?;
        let text = self.manifest_text(from.as_deref());
        let knowledge = from.unwrap_or_else(|| folder.join(KNOWLEDGE_FOLDER));
        write(&folder, &knowledge, &text).with_context(|| {
            format!(
                "Can't write to {}. Choose another folder with --assistants",
                folder.display()
            )
        })?;

        print(&format!("Wrote {}.\n", manifest.display()))?;
        let file_count = Folder::Disk(knowledge.clone()).files(usize::MAX).len();
        if file_count > 0 {
            print(&format!("Files in {}: {file_count}.\n", knowledge.display()))?;
        } else if self.skills.iter().any(|skill| skill == DEFAULT_SKILL) {
            print(&format!("Put your documents in {}.\n", knowledge.display()))?;
        }
        let flag = settings
            .assistants
            .as_ref()
            .map(|folder| format!(" --assistants {}", folder.display()))
            .unwrap_or_default();
        print(&format!(
            "\n  sufler serve{flag}        serves it; one that is running needs no restart\n"
        ))?;
        print(&format!(
            "  sufler check {name}{flag}   says which files can't be read\n"
        ))
    }

    fn manifest_text(&self, knowledge: Option<&Path>) -> String {
        let knowledge = match knowledge {
            Some(path) => format!("knowledge = {}", toml::Value::from(path.to_string_lossy().as_ref())),
            None => format!("# knowledge = \"{KNOWLEDGE_FOLDER}\""),
        };
        include_str!("assistant.toml")
            .replace("{skills}", &toml::Value::from(self.skills.clone()).to_string())
            .replace("{name}", &self.name)
            .replace("{knowledge}", &knowledge)
    }
}

fn existing_folder(path: &Path) -> Result<PathBuf> {
    let folder = path.canonicalize().ok().filter(|path| path.is_dir());
    folder.with_context(|| {
        format!(
            "{} is not a folder. Give --from the folder that holds your documents.",
            path.display()
        )
    })
}

fn write(folder: &Path, knowledge: &Path, manifest: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    fs::create_dir_all(knowledge)?;
    fs::write(folder.join(MANIFEST), manifest)
}
