//! Bookings: each request is a lead, and only words that mean to change it do.

use super::*;

fn studio() -> Home {
    let home = Home::new();
    home.write(
        "assistants/studio/assistant.toml",
        "skills = ['consult']\nbooking = true\npublic = true",
    );
    home.write(
        "assistants/studio/knowledge/a.md",
        "## Массаж\n### Коротко\nДелаем массаж спины.\n### Цена массажа\nСеанс стоит 2 500 ₽.",
    );
    home
}

/// Oldest first.
async fn leads_of(server: &Server, chat: &str) -> Vec<Value> {
    let leads = server.get("/api/leads").await["leads"].take();
    leads
        .as_array()
        .unwrap()
        .iter()
        .rev()
        .filter(|lead| chat.ends_with(text(&lead["chatId"])))
        .cloned()
        .collect()
}

async fn leads_after(server: &Server, messages: &[&str]) -> Vec<Value> {
    let chat = server.chat("studio").await;
    for message in messages {
        server.say(&chat, message).await;
    }
    leads_of(server, &chat).await
}

fn summary(leads: &[Value]) -> String {
    let line = |lead: &Value| {
        ["name", "phone", "status"]
            .map(|field| lead[field].as_str().unwrap_or("-"))
            .join(" ")
    };
    leads.iter().map(line).collect::<Vec<_>>().join("; ")
}

#[tokio::test]
async fn each_dialogue_ends_in_its_leads() {
    let home = studio();
    let server = home.serve().await;
    let ask = "хочу записаться на массаж";
    let vera = "Вера, 8 921 404-17-62";
    let as_given = "Вера +79214041762 open";
    let mut misses = Vec::new();
    for (messages, expected, wish) in [
        (
            vec![ask, vera, "и брата запишите, Глеб 89115550321"],
            "Вера +79214041762 open; Глеб +79115550321 open",
            "",
        ),
        (
            vec![ask, vera, "по вашему телефону +7 812 600-11-42 никто не отвечает"],
            as_given,
            "",
        ),
        (
            vec![ask, "Вера 89214041762, только не звоните до десяти"],
            as_given,
            "до десяти",
        ),
        (vec![ask, "Вера 89214041762 19:30"], as_given, "19"),
        (vec![ask, "Вера 812 404-17-62"], "Вера +78124041762 open", ""),
        (vec![ask, "Вера 375297654321"], "Вера +375297654321 open", ""),
        (vec!["Запишите меня на ЛФК, Вера, 8 921 404 17 62"], as_given, ""),
        (
            vec![ask, "89214041762", "Вотсап лучше"],
            "- +79214041762 open",
            "Вотсап",
        ),
        (
            vec![ask, vera, "ой, ошиблась, правильный 8 921 404-17-26"],
            "Вера +79214041726 open",
            "",
        ),
        (vec![ask, vera, "я передумала"], "Вера +79214041762 cancelled", ""),
        (
            vec![ask, vera, "отмените заявку", "нет, всё-таки приду, верните заявку"],
            as_given,
            "",
        ),
        (
            vec![ask, vera, "ой, последние цифры 17 26"],
            "Вера +79214041726 open",
            "",
        ),
        (
            vec!["запишите нас двоих: Вера и Глеб", "89214041762"],
            "Вера +79214041762 open; Глеб +79214041762 open",
            "",
        ),
        (
            vec![ask, vera, "его зовут Глеб, его номер 89115550321"],
            "Вера +79214041762 open; Глеб +79115550321 open",
            "",
        ),
        (vec![ask, "телефон давать не хочу"], "", ""),
    ] {
        let leads = leads_after(&server, &messages).await;
        let wishes = leads.first().map(|lead| lead["wishes"].to_string()).unwrap_or_default();
        if summary(&leads) != expected || !wishes.contains(wish) {
            misses.push(format!("{messages:?}: {} {wishes}", summary(&leads)));
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

#[tokio::test]
async fn a_yes_to_the_offer_is_a_request_for_the_topic() {
    let home = studio();
    let server = home.serve().await;
    let leads = leads_after(&server, &["расскажите про массаж", "да", "да", "Вера 89214041762"]).await;
    let request = text(&leads[0]["request"]);
    assert!(request.contains("Массаж") && !request.starts_with("да"), "{request}");
}

#[tokio::test]
async fn a_lead_keeps_its_history_and_regenerating_rolls_nothing_back() {
    let home = studio();
    let server = home.serve().await;
    let chat = server.chat("studio").await;
    let first = server.say(&chat, "запишите меня, Вера 89214041762").await;
    server.say(&chat, "ошиблась номером, верный 89214041726").await;
    server
        .post(
            &format!("/api/messages/{}/regenerate", text(&first["messageId"])),
            json!({}),
        )
        .await;
    let leads = leads_of(&server, &chat).await;
    assert_eq!(summary(&leads), "Вера +79214041726 open");
    assert_eq!(
        summary(leads[0]["history"].as_array().unwrap()),
        "Вера +79214041762 open; Вера +79214041726 open"
    );
}

#[tokio::test]
async fn consent_is_recorded_with_the_lead_and_said_if_it_had_not_been_shown() {
    let home = studio();
    let server = home.serve().await;
    let line = text(&server.get("/api/public/studio").await["consent"]["ru"]).to_owned();
    for (arrival, shown) in [(json!({"consentShown": "ru"}), "before"), (json!({}), "after")] {
        let chat = format!(
            "/api/chats/{}",
            text(&server.post("/api/public/studio/chats", arrival).await["id"])
        );
        let turn = server.say(&chat, "запишите меня, Вера 89214041762").await;
        assert_eq!(turn["blocks"].to_string().contains(&line), shown == "after");
        assert_eq!(
            leads_of(&server, &chat).await[0]["consent"],
            json!({"text": line, "shown": shown})
        );
    }
}

#[tokio::test]
async fn a_phone_and_an_emergency_count_while_an_operator_has_the_chat_until_the_operator_is_idle() {
    let home = studio();
    let server = home.serve().await;
    let chat = server.chat("studio").await;
    server.say(&chat, "привет").await;
    server
        .post(
            &format!("{chat}/operator"),
            json!({"text": "Оставьте, пожалуйста, телефон"}),
        )
        .await;
    server.say(&chat, "Вера, 89214041762").await;
    assert_eq!(summary(&leads_of(&server, &chat).await), "Вера +79214041762 open");
    assert!(answer(&server.say(&chat, "муж упал, он без сознания и не дышит").await).contains("112"));
    assert!(
        !server
            .say(&chat, "сколько стоит массаж?")
            .await
            .to_string()
            .contains("2 500")
    );

    let age = "UPDATE chats SET operator_at = operator_at - 3600000000";
    rusqlite::Connection::open(home.path("data/sufler.db"))
        .unwrap()
        .execute_batch(age)
        .unwrap();
    assert!(answer(&server.say(&chat, "сколько стоит массаж?").await).contains("2 500"));
}

#[tokio::test]
async fn a_plain_question_with_an_alarming_word_is_no_emergency() {
    let home = studio();
    let server = home.serve().await;
    for question in [
        "почём анализ на железо в крови?",
        "массаж помогает при боли в спине?",
        "срочный ремонт газовой плиты делаете?",
    ] {
        let turn = server.say(&server.chat("studio").await, question).await;
        assert_ne!(turn["output"]["outcome"], "handoff", "{question}");
    }
}
