//! `sufler init`: a commented assistant.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::{assistants::MANIFEST, folder::Folder, settings::Settings, skills, terminal::print};

#[derive(Args)]
pub(crate) struct Init {
    /// Its id: Latin letters, digits, - and _
    name: String,
    /// A folder of documents. It is read where it is, and watched for changes
    #[arg(long, value_name = "FOLDER")]
    from: Option<PathBuf>,
    #[arg(long, value_delimiter = ',', num_args = 1.., default_value = "consult", value_parser = skills::names())]
    skills: Vec<String>,
}

impl Init {
    pub(crate) fn run(self, settings: &Settings) -> Result<()> {
        let Self { name, from, skills } = self;
        ensure!(
            (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)),
            "A name is up to 64 Latin letters, digits, - and _, such as `shop`: it goes into addresses."
        );
        let folder = settings.own_assistants().join(&name);
        ensure!(
            !folder.join(MANIFEST).exists(),
            "{} exists already. Edit it, or choose another name.",
            folder.join(MANIFEST).display()
        );
        let from = from
            .map(|path| {
                path.canonicalize().ok().filter(|path| path.is_dir()).with_context(|| {
                    format!("{} is not a folder. Give --from the folder that holds your documents.", path.display())
                })
            })
            .transpose()?;
        let knowledge = from.clone().unwrap_or_else(|| folder.join("knowledge"));
        let setting = from.map_or("# knowledge = \"knowledge\"".into(), |path| {
            format!("knowledge = {}", toml::Value::from(path.to_string_lossy().as_ref()))
        });
        let manifest = include_str!("assistant.toml")
            .replace("{skills}", &toml::Value::from(skills.clone()).to_string())
            .replace("{name}", &name)
            .replace("{knowledge}", &setting);
        let write = || {
            [&folder, &knowledge]
                .into_iter()
                .try_for_each(fs::create_dir_all)
                .and_then(|()| fs::write(folder.join(MANIFEST), manifest))
        };
        write()
            .with_context(|| format!("Can't write to {}. Choose another folder with --assistants", folder.display()))?;

        let flag = settings
            .assistants
            .as_ref()
            .map(|folder| format!(" --assistants {}", folder.display()))
            .unwrap_or_default();
        let files = match Folder::Disk(knowledge.clone()).files(usize::MAX).len() {
            _ if !skills.iter().any(|skill| skill == "consult") => String::new(),
            0 => format!("Put your documents in {}.\n", knowledge.display()),
            count => format!("Files in {}: {count}.\n", knowledge.display()),
        };
        print(&format!(
            "Wrote {}.\n{files}\n  sufler serve{flag}        serves it; one that is running needs no restart\n  sufler check {name}{flag}   says which files can't be read\n",
            folder.join(MANIFEST).display()
        ))
    }
}
