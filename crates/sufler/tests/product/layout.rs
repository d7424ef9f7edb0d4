//! The rules of `docs/architecture.md` on what each crate may know.

use std::{fs, path::Path};

const SKILLS: &[&str] = &["analyze", "chat", "consult", "draft"];
const PURE: &[&str] = &[
    "domain", "lang", "prompt", "ingest", "search", "export", "analyze", "chat", "consult", "draft",
];
/// Libraries that only compute.
const PURE_LIBRARIES: &str = "async-trait calamine cfb chardetng csv docx-rs encoding_rs hex html5gum include_dir jiff liquid parking_lot \
    pdf-extract phonenumber pulldown-cmark quick-xml regex roxmltree rumorph zip \
    rust-stemmers rust_xlsxwriter schemars serde serde_json sha2 strsim thiserror tiktoken-rs toml unicode-normalization uuid";
const IMPURE_CALLS: &[&str] = &["fs::", "net::", "process::", "env::", "thread::", "println!", "::now()"];

fn crates() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn dependencies(name: &str) -> Vec<String> {
    let manifest: toml::Table =
        toml::from_str(&fs::read_to_string(crates().join(name).join("Cargo.toml")).unwrap()).unwrap();
    manifest["dependencies"].as_table().unwrap().keys().cloned().collect()
}

/// Each source file's path and its text, less its tests.
fn sources(name: &str) -> impl Iterator<Item = (String, String)> {
    let files = walkdir::WalkDir::new(crates().join(name).join("src"))
        .into_iter()
        .map(Result::unwrap);
    files
        .filter(|file| {
            file.path().extension().is_some_and(|extension| extension == "rs")
                && !["samples.rs", "tests.rs"].iter().any(|name| file.file_name() == *name)
        })
        .map(|file| {
            let text = fs::read_to_string(file.path()).unwrap();
            (
                file.path().display().to_string(),
                text.split("#[cfg(test)]\nmod tests").next().unwrap().to_owned(),
            )
        })
}

#[test]
fn the_core_and_the_skills_do_no_io() {
    for name in PURE {
        for dependency in dependencies(name) {
            let allowed = ["sufler-domain", "sufler-lang"].contains(&&*dependency)
                || PURE_LIBRARIES.split(' ').any(|pure| pure == dependency);
            assert!(allowed, "{name} depends on {dependency}");
        }
        for (file, text) in sources(name) {
            assert_eq!(IMPURE_CALLS.iter().find(|call| text.contains(*call)), None, "{file}");
        }
    }
}

#[test]
fn only_the_binary_knows_a_skill() {
    for name in fs::read_dir(crates())
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
    {
        let known: Vec<_> = SKILLS
            .iter()
            .filter(|skill| dependencies(&name).contains(&format!("sufler-{skill}")))
            .copied()
            .collect();
        assert_eq!(
            known,
            if name == "evals" || name == "fuzz" {
                &["analyze", "consult", "draft"]
            } else if name == "sufler" {
                SKILLS
            } else {
                &[]
            },
            "{name}"
        );
    }
    for (file, text) in sources("engine").chain(sources("server")) {
        assert!(!text.contains("consult"), "{file} names a skill");
    }
}

#[test]
fn every_task_can_be_given_a_model() {
    let listed: String = sources("sufler")
        .filter(|(file, _)| file.ends_with("skills.rs"))
        .map(|(_, text)| text)
        .collect();
    for (file, text) in SKILLS.iter().chain(&["engine"]).flat_map(|name| sources(name)) {
        for task in text.split("task: \"").skip(1).filter_map(|rest| rest.split('"').next()) {
            assert!(
                listed.contains(&format!("\"{task}\"")),
                "`{task}` of {file} is not among TASKS"
            );
        }
    }
}

#[test]
fn only_the_crates_made_for_it_speak_http_or_sql() {
    for name in ["embed", "engine", "server", "sufler"] {
        assert!(
            !dependencies(name)
                .iter()
                .any(|dependency| dependency == "reqwest" || dependency == "rusqlite"),
            "{name}"
        );
    }
}
