//! The rules of `docs/architecture.md` on what each crate may know.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use regex::Regex;
use sufler_domain::SkillFactory;

/// These crates do no I/O, and neither do the skills.
const PURE: &str = "messages domain lang text tables prompt ingest search export";
const PURE_LIBRARIES: &str = "async-trait base64 calamine cfb chardetng codepage csv docx-rs encoding_rs encoding_rs_io \
    fluent-bundle hex image include_dir jiff liquid office_oxide parking_lot pdf-extract phonenumber pulldown-cmark quick-xml \
    regex roxmltree rumorph rust-stemmers rust_xlsxwriter schemars scraper serde serde_json serde_path_to_error sha2 ssfmt \
    strsim tiktoken-rs toml unicode-normalization uuid zip";
const IMPURE_CALLS: [&str; 7] = ["fs::", "net::", "process::", "env::", "thread::", "println!", "::now()"];
/// These crates serve every skill, and so must not know any.
const PLATFORM: &str = "messages domain text prompt search export llm embed store engine channels server sufler";
/// These are the words of the skills' trades.
const TRADE_WORDS: &str = r"(?i)\b(bars|candles?|rollups?|instruments?|tickers?|contracts?|signator\w+|bookings?)\b";

#[allow(dead_code)]
#[path = "../../src/skills.rs"]
mod skills;

fn factories() -> &'static [SkillFactory] {
    skills::REGISTRY.factories()
}

pub(crate) fn crates() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub(crate) fn crate_names() -> Vec<String> {
    fs::read_dir(crates())
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect()
}

fn dependencies(name: &str) -> Vec<String> {
    let manifest: toml::Table =
        toml::from_str(&fs::read_to_string(crates().join(name).join("Cargo.toml")).unwrap()).unwrap();
    manifest["dependencies"].as_table().unwrap().keys().cloned().collect()
}

/// Gives each source file's path and its text, less its tests.
pub(crate) fn sources(name: &str) -> Vec<(String, String)> {
    let mut sources = Vec::new();
    for entry in walkdir::WalkDir::new(crates().join(name).join("src")) {
        let path = entry.unwrap().into_path();
        let is_test = path
            .iter()
            .any(|part| ["tests", "tests.rs", "samples.rs"].iter().any(|name| part == *name));
        if path.extension().is_some_and(|extension| extension == "rs") && !is_test {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            sources.push((path.display().to_string(), code.to_owned()));
        }
    }
    sources
}

#[test]
fn each_crate_uses_exactly_the_crates_that_the_architecture_says() {
    let page = fs::read_to_string(crates().join("../docs/architecture.md")).unwrap();
    let section = page
        .split("\n## ")
        .find(|section| section.starts_with("The crates"))
        .unwrap();
    let name = Regex::new(r"`(\w+)`").unwrap();
    let names_in = |cell: &str| {
        name.captures_iter(cell)
            .map(|found| found[1].to_owned())
            .collect::<BTreeSet<_>>()
    };
    let mut documented = BTreeMap::new();
    for row in section.lines().filter(|line| line.starts_with("| `")) {
        let cells: Vec<_> = row.split('|').collect();
        documented.insert(names_in(cells[1]).pop_first().unwrap(), names_in(cells[3]));
    }

    let mut actual = BTreeMap::new();
    for name in crate_names() {
        let used = dependencies(&name)
            .into_iter()
            .filter_map(|used| Some(used.strip_prefix("sufler-")?.to_owned()));
        // Every crate may use `domain`, and those that don't ship may use anything.
        let is_for_development = ["testkit", "evals", "fuzz"].contains(&name.as_str());
        actual.insert(
            name,
            used.filter(|used| used != "domain" && !is_for_development).collect(),
        );
    }
    assert_eq!(documented, actual);
}

#[test]
fn the_core_and_the_skills_do_no_io() {
    for name in PURE.split(' ').chain(skills::REGISTRY.skill_names()) {
        for dependency in dependencies(name) {
            let is_pure = dependency.starts_with("sufler-") || PURE_LIBRARIES.split(' ').any(|pure| pure == dependency);
            assert!(is_pure, "{name} depends on {dependency}");
        }
        for (file, text) in sources(name) {
            assert_eq!(IMPURE_CALLS.iter().find(|call| text.contains(*call)), None, "{file}");
        }
    }
}

#[test]
fn the_platform_names_nothing_that_a_skill_declares_and_no_word_of_its_trade() {
    let mut declared = Vec::new();
    for factory in factories() {
        declared.push(factory.name.to_owned());
        declared.extend(factory.setting_names().into_iter().map(String::from));
        declared.extend(factory.server_files.iter().map(|name| name.to_string()));
        declared.extend(factory.tools.iter().map(|group| group.name.to_owned()));
        declared.extend(
            factory
                .dataset
                .iter()
                .flat_map(|dataset| dataset.tables)
                .map(|name| name.to_string()),
        );
    }
    // "chat" is also what the platform calls a conversation.
    declared.retain(|name| name != "chat");
    let as_literal = Regex::new(&format!("\"({})\"", declared.join("|"))).unwrap();
    let trade_word = Regex::new(TRADE_WORDS).unwrap();
    for (file, text) in PLATFORM.split(' ').flat_map(sources) {
        // A migration describes the data as it was, and never changes.
        if !file.ends_with("sufler/src/skills.rs") && !file.contains("/migrate") {
            assert_eq!(
                as_literal
                    .find(&text)
                    .or(trade_word.find(&text))
                    .map(|found| found.as_str()),
                None,
                "{file}"
            );
        }
    }
}

#[test]
fn a_factory_lists_every_task_that_its_skill_sends() {
    let task = Regex::new(r#"task: "(\w+)""#).unwrap();
    for factory in factories() {
        let mut sent = BTreeSet::new();
        for (_, text) in sources(factory.name) {
            sent.extend(task.captures_iter(&text).map(|found| found[1].to_owned()));
        }
        assert_eq!(
            sent,
            factory.tasks.iter().map(|task| task.to_string()).collect(),
            "{}",
            factory.name
        );
    }
}

#[test]
fn each_kind_of_plumbing_has_one_home() {
    let homes = [
        ("reqwest", "channels llm"),
        ("rusqlite", "store"),
        ("postgres", "store testkit"),
        ("chardetng", "text"),
        ("encoding_rs_io", "text"),
        ("fluent-bundle", "messages"),
    ];
    for (library, expected) in homes {
        let mut users = crate_names();
        users.retain(|name| dependencies(name).iter().any(|used| used == library));
        users.sort();
        assert_eq!(users.join(" "), expected, "{library}");
    }
    for (file, text) in crate_names()
        .iter()
        .filter(|name| *name != "text")
        .flat_map(|name| sources(name))
    {
        assert!(!text.contains("csv::Reader"), "{file} reads CSV by itself");
    }
}
