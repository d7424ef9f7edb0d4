//! The manual names only commands, flags, variables, settings and pages that exist, and leaves out no command.

use std::{collections::BTreeSet, fs, path::Path};

use regex::Regex;

use crate::Home;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

fn read(path: &str) -> String {
    fs::read_to_string(root().join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// The paths, from the root, of the files under `folder` that have one of the extensions.
fn files(folder: &str, extensions: &[&str]) -> Vec<String> {
    let all = walkdir::WalkDir::new(root().join(folder))
        .into_iter()
        .map(|file| file.unwrap().into_path());
    all.filter(|path| {
        extensions
            .iter()
            .any(|wanted| path.extension().is_some_and(|own| own == *wanted))
    })
    .map(|path| path.strip_prefix(root()).unwrap().display().to_string())
    .collect()
}

fn pages() -> Vec<String> {
    [
        files("docs", &["md"]),
        ["README.md", "CHANGELOG.md", "THIRD-PARTY.md"].map(String::from).into(),
    ]
    .concat()
}

/// The first group of each match.
fn find(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern)
        .unwrap()
        .captures_iter(text)
        .map(|found| found[1].to_owned())
        .collect()
}

fn help(command: &[&str]) -> String {
    Home::new()
        .run(&[command, &["--help"]].concat(), "")
        .unwrap_or_else(|refusal| panic!("{command:?}: {refusal}"))
}

fn subcommands(help: &str) -> BTreeSet<String> {
    let listed = help
        .split_once("Commands:\n")
        .and_then(|(_, rest)| rest.split("\n\n").next());
    find(r"(?m)^  ([a-z-]+)", listed.unwrap_or_default())
}

#[test]
fn every_command_and_flag_in_the_manual_exists() {
    let manual: String = pages().iter().map(|page| read(page)).collect();
    let lines = find(r"(?m)(?:^|`|^SUFLER_.* )sufler ([a-z][^`#\n]*)", &manual);
    assert!(lines.len() > 30, "{lines:?}");
    for line in &lines {
        let mut command = Vec::new();
        let mut usage = help(&[]);
        for word in line.split_whitespace() {
            if subcommands(&usage).is_empty() {
                break;
            }
            command.push(word);
            usage = help(&command);
        }
        let known = find("(--[a-z-]+)", &usage);
        assert!(
            find("(--[a-z-]+)", line).is_subset(&known),
            "`sufler {line}` takes only {known:?}"
        );
    }
}

#[test]
fn every_command_and_variable_is_in_the_manual() {
    let settings = read("docs/settings.md");
    let variable = r"\b(SUFLER_[A-Z_]*[A-Z])\b";
    let listed = find(r"`(?:sufler )?([a-z-]+)[ `]", &settings);
    let commands = subcommands(&help(&[]));
    assert_eq!(Vec::from_iter(commands.difference(&listed)), ["help"]);

    let source = |folder| -> String {
        files(folder, &["rs", "sh", "py", "js"])
            .iter()
            .map(|file| read(file))
            .collect()
    };
    let mut read_by_sufler = find(variable, &source("crates/sufler/src"));
    // These two name a family of variables each.
    read_by_sufler.remove("SUFLER_LLM");
    for family in ["LLM", "EMBEDDINGS"] {
        read_by_sufler.extend(["URL", "MODEL", "API_KEY"].map(|name| format!("SUFLER_{family}_{name}")));
    }
    assert_eq!(find(variable, &settings), read_by_sufler);

    let known = &read_by_sufler | &find(variable, &source("scripts"));
    for page in pages() {
        assert_eq!(find(variable, &read(&page)).difference(&known).next(), None, "{page}");
    }
}

#[test]
fn the_settings_in_the_manual_load() {
    let examples = |page: &str| find(r"(?s)```toml\n(.*?)```", &read(&format!("docs/{page}.md")));
    let secrets: BTreeSet<_> = pages()
        .iter()
        .flat_map(|page| find(r#"(?:_env = "|key is in )(\w+)"#, &read(page)))
        .collect();
    for example in ["settings", "providers", "integrations", "web", "analyze"]
        .into_iter()
        .flat_map(examples)
    {
        let mut home = Home::new();
        home.variables.extend(
            secrets
                .iter()
                .map(|name| (&*name.clone().leak(), "1:a-secret-of-some-length".into())),
        );
        home.write("docs/a.md", "## Доставка\nПривозим за два дня.");
        home.write("assistants/a/prompt.liquid", "Ты {{ assistant }}.");
        home.write("assistants/a/assistant.toml", "skills = ['chat']");
        match example.split([' ', '\n']).next().unwrap() {
            "policies" | "[[providers]]" => home.write("data/sufler.toml", &example),
            "[[instrument]]" => home.write("data/instruments.toml", &example),
            "skills" => home.write("assistants/a/assistant.toml", &example),
            _ => home.write("assistants/a/assistant.toml", &format!("skills = ['chat']\n{example}")),
        }
        home.run(&["check"], "")
            .unwrap_or_else(|refusal| panic!("{example}\n{refusal}"));
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &String| -> String {
        let kept = heading
            .chars()
            .filter(|letter| letter.is_alphanumeric() || " -_".contains(*letter));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for page in pages() {
        for link in find(r"\]\(([^):]+)\)", &read(&page)) {
            let (file, heading) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() {
                root().join(&page)
            } else {
                root().join(&page).with_file_name(file)
            };
            assert!(target.exists(), "{page}: {link}");
            if !heading.is_empty() {
                let headings = find(r"(?m)^#+ (.*)", &fs::read_to_string(target).unwrap());
                assert!(headings.iter().any(|own| anchor(own) == heading), "{page}: {link}");
            }
        }
    }
}

#[test]
fn the_architecture_lists_every_crate_and_migration() {
    let named = find(r"`(\w+)`", &read("docs/architecture.md"));
    for folder in ["crates", "crates/store/migrations"] {
        for entry in fs::read_dir(root().join(folder)).unwrap() {
            let path = entry.unwrap().path();
            assert!(
                named.contains(path.file_stem().unwrap().to_str().unwrap()),
                "{}",
                path.display()
            );
        }
    }
}
