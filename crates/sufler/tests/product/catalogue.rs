//! The message catalogues and the code agree, in both languages.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use super::{
    layout::{crate_names, crates, sources},
    *,
};

/// The parameters of each reason.
type Reasons = BTreeMap<String, BTreeSet<String>>;

/// Gives the reasons of a crate's `locales` in one language, and those that other messages quote.
fn defined(name: &str, language: &str) -> (Reasons, BTreeSet<String>) {
    let variable = Regex::new(r"\$(\w+)").unwrap();
    let quotation = Regex::new(r"\{ (\w+) \}").unwrap();
    let start = Regex::new(r"^(\w+) =").unwrap();
    let mut reasons = Reasons::new();
    let mut quoted = BTreeSet::new();
    for file in fs::read_dir(crates().join(name).join("locales").join(language)).unwrap() {
        let mut current = String::new();
        for line in fs::read_to_string(file.unwrap().path())
            .unwrap()
            .lines()
            .filter(|line| !line.starts_with('#'))
        {
            if let Some(found) = start.captures(line) {
                current = found[1].to_owned();
                assert!(
                    reasons.insert(current.clone(), BTreeSet::new()).is_none(),
                    "{current} is defined twice"
                );
            }
            for found in variable.captures_iter(line) {
                reasons.get_mut(&current).unwrap().insert(found[1].to_owned());
            }
            quoted.extend(quotation.captures_iter(line).map(|found| found[1].to_owned()));
        }
    }
    (reasons, quoted)
}

/// Gives the names of the parameters in what follows a call's reason.
fn parameter_names(arguments: &str) -> BTreeSet<String> {
    let mut outermost = String::new();
    let mut depth = 0;
    for letter in Regex::new(r#""[^"]*""#).unwrap().replace_all(arguments, "").chars() {
        match letter {
            '(' | '[' | '{' => depth += 1,
            ')' if depth == 0 => break,
            ')' | ']' | '}' => depth -= 1,
            _ if depth == 0 => outermost.push(letter),
            _ => {}
        }
    }
    let names = outermost
        .split(',')
        .map(|argument| argument.split('=').next().unwrap().trim().to_owned());
    names.filter(|name| !name.is_empty()).collect()
}

#[test]
fn every_reason_is_worded_in_both_languages_with_the_parameters_that_the_code_gives() {
    let call = Regex::new(r#"message!\(\s*(MESSAGES,\s*)?"(\w+)""#).unwrap();
    let mut calls = BTreeMap::<String, Vec<(String, BTreeSet<String>)>>::new();
    for name in crate_names().into_iter().filter(|name| name != "messages") {
        for (_, text) in sources(&name) {
            for found in call.captures_iter(&text) {
                let catalogue = if found.get(1).is_some() {
                    name.as_str()
                } else {
                    "messages"
                };
                let rest: String = text[found.get(0).unwrap().end()..].lines().take(20).collect();
                calls
                    .entry(catalogue.into())
                    .or_default()
                    .push((found[2].to_owned(), parameter_names(&rest)));
            }
        }
    }

    assert!(calls["messages"].len() > 200);
    for (catalogue, calls) in calls {
        let (english, mut used) = defined(&catalogue, "en");
        let (russian, _) = defined(&catalogue, "ru");
        assert_eq!(
            Vec::from_iter(english.keys()),
            Vec::from_iter(russian.keys()),
            "{catalogue}"
        );
        for (reason, given) in calls {
            assert_eq!(english.get(&reason), Some(&given), "{catalogue}: {reason}");
            assert!(russian[&reason].is_subset(&given), "{catalogue}: {reason} in Russian");
            used.insert(reason);
        }
        assert_eq!(
            english.keys().find(|reason| !used.contains(*reason)),
            None,
            "{catalogue} has an unused reason"
        );
    }
}

#[tokio::test]
async fn an_error_has_its_reason_its_parameters_and_its_russian() {
    let home = Home::new();
    let server = home.serve().await;
    let (status, reply) = server.upload("/api/assistants/clinic/documents", "цены.txt", "").await;
    assert_eq!(status, 422);
    assert_eq!(
        reply["error"],
        json!({
            "code": "unreadable_file",
            "reason": "file_empty",
            "params": {"name": "цены.txt"},
            "message": "цены.txt is empty. Copy it again.",
            "translations": {"ru": "цены.txt: Файл пустой. Скопируйте или сохраните его заново."},
        })
    );
    let (_, reply) = server.call(Method::GET, "/api/chats/anna@example.com", "").await;
    assert_eq!(reply["error"]["reason"], "chat_not_found");
    assert!(
        !reply.to_string().contains("anna@"),
        "parameters and translations are redacted too: {reply}"
    );
}
