//! The only place that knows the skills by name.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use sufler_analyze::Analyze;
use sufler_consult::Consult;
use sufler_domain::Skill;
use sufler_draft::Draft;

use crate::{assistants::Manifest, folder::Folder, settings::Settings};

type Build = fn(&Manifest, &Folder, &Settings) -> Result<Arc<dyn Skill>>;

const SKILLS: &[(&str, Build)] = &[
    ("chat", |_, _, _| Ok(Arc::new(sufler_chat::Chat))),
    ("consult", consult),
    ("draft", draft),
    ("analyze", |manifest, _, settings| {
        Ok(Arc::new(Analyze::new(manifest.symbol.clone(), settings.instruments.clone())))
    }),
];

/// The names of the prompts that the skills and the engine send.
pub(crate) const TASKS: [&str; 11] =
    ["answer", "chat", "clauses", "expand", "extract", "parse", "question", "recognise", "rewrite", "route", "summary"];

pub(crate) fn names() -> Vec<&'static str> {
    SKILLS.iter().map(|(name, _)| *name).collect()
}

pub(crate) fn build(manifest: &Manifest, folder: &Folder, settings: &Settings) -> Result<Vec<Arc<dyn Skill>>> {
    let known = names().join(", ");
    ensure!(!manifest.skills.is_empty(), "`skills` is empty. Name some of: {known}.");
    let build = |(index, wanted): (usize, &String)| match SKILLS
        .iter()
        .find(|(name, _)| wanted.trim().eq_ignore_ascii_case(name))
    {
        Some(_) if manifest.skills[..index].contains(wanted) => bail!("`skills` names `{wanted}` twice. Remove one."),
        Some((_, build)) => build(manifest, folder, settings),
        None => bail!("`skills` names `{wanted}`, which this version doesn't have. The skills are: {known}."),
    };
    manifest.skills.iter().enumerate().map(build).collect()
}

fn draft(manifest: &Manifest, folder: &Folder, _: &Settings) -> Result<Arc<dyn Skill>> {
    let own = folder.join("contracts");
    let names = own.files(1);
    let contracts = names
        .into_iter()
        .filter(|name| name.ends_with(".toml"))
        .map(|name| Ok((name.clone(), own.text(&name)?)))
        .collect::<Result<_>>()?;
    Ok(Arc::new(Draft::new(sufler_draft::Settings {
        hard_limit: manifest.hard_limit,
        style: manifest.style,
        contracts,
    })?))
}

fn consult(manifest: &Manifest, folder: &Folder, _: &Settings) -> Result<Arc<dyn Skill>> {
    let settings = sufler_consult::Settings {
        booking: manifest.booking,
        summary_headings: manifest.summary_headings.clone(),
        log_candidates: false,
    };
    let own_file = |name: &str| {
        folder.has(name).then(|| folder.text(name).inspect_err(|error| tracing::warn!("Skipped: {error:#}")).ok())?
    };
    Ok(Arc::new(Consult::new(settings, &own_file)?))
}
