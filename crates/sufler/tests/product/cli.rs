use crate::Home;

#[test]
fn the_demo_clinic_talks_in_the_terminal_and_explains_itself() {
    let talk = Home::new()
        .run(&["chat", "clinic"], "сколько стоит имплантация?\n/why\n")
        .unwrap();
    for expected in [
        "38 000 ₽",
        "↳ implants.md › Стоимость имплантации",
        "rebuilt and verified",
        "[developer]",
    ] {
        assert!(talk.contains(expected), "{expected} in {talk}");
    }
}

#[test]
fn verify_outlives_changed_files_and_names_a_tampered_run() {
    let home = Home::new();
    assert!(home.run(&["verify"], "").unwrap_err().contains("no database"));
    for (price, policy) in [("300", "Первое."), ("500", "Второе.")] {
        home.write("assistants/shop/assistant.toml", &format!("skills = ['consult']\nknowledge = '../../docs'\npolicies = ['{policy}']\n[profile]\ntemplate = 'own.liquid'"));
        home.write(
            "assistants/shop/own.liquid",
            &format!("{policy} {{{{ current_topics | join: ', ' }}}}"),
        );
        home.write("docs/Доставка.md", &format!("## Доставка\nДоставка стоит {price} ₽."));
        home.write("docs/скан.pdf", "%PDF");
        let talk = home.run(&["chat", "shop"], "сколько стоит доставка?\n").unwrap();
        assert!(
            talk.contains(&format!("{price} ₽")) && talk.contains("скан.pdf is damaged"),
            "{talk}"
        );
    }
    std::fs::remove_dir_all(home.path("assistants")).unwrap();
    assert!(home.run(&["verify"], "").unwrap().contains("Every hash matches"));

    let database = rusqlite::Connection::open(home.path("data/sufler.db")).unwrap();
    database
        .execute("UPDATE revisions SET body = replace(body, '300', '100')", [])
        .unwrap();
    let runs: (String, String) = database
        .query_row("SELECT min(id), max(id) FROM runs", [], |row| {
            Ok((row.get(0)?, row.get(1)?))
        })
        .unwrap();
    let failure = home.run(&["verify"], "").unwrap_err();
    assert!(failure.contains(&runs.0) && !failure.contains(&runs.1), "{failure}");
}

#[test]
fn a_mistake_in_the_settings_is_named_with_its_place() {
    let manifest = "assistants/a/assistant.toml";
    for (file, text, hints) in [
        (
            manifest,
            "skills = ['chat']\npolices = []",
            ["assistant.toml", "line 2", "`policies`"],
        ),
        (
            manifest,
            "skills = ['cnosult']",
            ["assistants/a", "cnosult", "chat, consult"],
        ),
        (
            manifest,
            "skills = ['chat']\n[profile.limits]\nreply = 0",
            ["assistants/a", "limits.reply", "above 0"],
        ),
        (
            manifest,
            "skills = ['chat']\nprofile.template = 'p.liquid'",
            ["p.liquid:2:", "asistant", "assistant, date"],
        ),
        (
            "data/sufler.toml",
            "[llm]\ntimeuot = 5",
            ["sufler.toml", "line 2", "`timeout`"],
        ),
    ] {
        let home = Home::new();
        home.write("assistants/a/p.liquid", "Раз\n{{ asistant }}");
        home.write(file, text);
        let failure = home.run(&["chat", "a"], "").unwrap_err();
        assert!(hints.iter().all(|hint| failure.contains(hint)), "{failure}");
    }
}

#[test]
fn a_port_in_use_is_named_with_the_flag_that_changes_it() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let failure = Home::new()
        .run(&["serve", "--listen", &taken.local_addr().unwrap().to_string()], "")
        .unwrap_err();
    assert!(
        failure.contains("already in use") && failure.contains("--listen"),
        "{failure}"
    );
}
