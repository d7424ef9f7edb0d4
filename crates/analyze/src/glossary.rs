//! The terms that the skill can define, from `data/glossary.toml`.

use std::sync::LazyLock;

use serde::Deserialize;
use sufler_domain::Language;
use sufler_reader::{Span, Vocabulary};

const MAX_TERMS: usize = 3;
const ROLE: &str = "term";

#[derive(Deserialize)]
struct Glossary {
    term: Vec<Term>,
}

#[derive(Deserialize)]
struct Term {
    name: String,
    aliases: Vec<String>,
    ru: String,
    en: String,
}

static GLOSSARY: LazyLock<Glossary> =
    LazyLock::new(|| toml::from_str(include_str!("../data/glossary.toml")).expect("the built-in glossary is valid"));

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let mut vocabulary = Vocabulary::default();
    for term in &GLOSSARY.term {
        for alias in term.aliases.iter().chain([&term.name]) {
            vocabulary.add(ROLE, &term.name, alias);
        }
    }
    vocabulary
});

pub(crate) fn names() -> Vec<&'static str> {
    GLOSSARY.term.iter().map(|term| term.name.as_str()).collect()
}

pub(crate) fn definition(name: &str, language: Language) -> Option<&'static str> {
    let term = GLOSSARY.term.iter().find(|term| term.name == name)?;
    Some(language.say(&term.ru, &term.en))
}

/// Gives the terms that a span names, in its order. A longer name hides those inside it.
pub(crate) fn named_in(span: &Span<'_>) -> Vec<String> {
    let mut terms = Vec::new();
    let mut names = span.names_in(&VOCABULARY, ROLE);
    // The lexicon has more names for events and sessions, and their ids are among the glossary's aliases.
    if names.is_empty() {
        for id in [span.names("event"), span.names("session")].concat() {
            let is_named = |term: &&Term| term.aliases.iter().any(|alias| alias.eq_ignore_ascii_case(id));
            names.extend(GLOSSARY.term.iter().find(is_named).map(|term| term.name.as_str()));
        }
    }
    for name in names {
        if !terms.iter().any(|known| known == name) && terms.len() < MAX_TERMS {
            terms.push(name.to_owned());
        }
    }
    terms
}
