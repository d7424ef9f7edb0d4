//! Interviews, contracts and their files, through the API.

use std::io::{Cursor, Read, Write};

use reqwest::Method;
use serde_json::{Value, json};
use sufler_testkit::{MockProvider, Script};

use crate::{Home, Server, text};

const WHOLE_DEAL: &str = "Договор поставки: ООО «А&Б <филиал> Юг» (поставщик) и ИП Лосев (покупатель). Кирпич М150. \
    Возим сами раз в неделю. 18 руб за штуку, предоплата половина";
const TWO_ITEMS: &str = "Договор поставки. Поставщик ООО «Колос», покупатель ИП Орлова. Мука 100 кг по 45 руб, \
    сахар 50 кг по 70 руб. Самовывоз";

async fn file(server: &Server, chat: &str, format: &str) -> Vec<u8> {
    server
        .request(Method::GET, &format!("{chat}/document?format={format}"), "")
        .send()
        .await
        .unwrap()
        .bytes()
        .await
        .unwrap()
        .into()
}

async fn markdown(server: &Server, chat: &str) -> String {
    String::from_utf8(file(server, chat, "md").await)
        .unwrap()
        .replace('\u{a0}', " ")
}

fn part_of(docx: Vec<u8>, name: &str) -> String {
    let mut archive = zip::ZipArchive::new(Cursor::new(docx)).unwrap();
    let mut xml = String::new();
    archive.by_name(name).unwrap().read_to_string(&mut xml).unwrap();
    xml.replace('\u{a0}', " ")
}

async fn say(server: &Server, chat: &str, text: &str) -> Value {
    server.say(chat, text).await["output"].take()
}

#[tokio::test]
async fn a_question_back_settles_nothing_and_regenerating_uses_no_question_up() {
    let home = Home::new();
    let server = home.serve().await;
    let chat = server.chat("contracts").await;
    let first = server.say(&chat, "нужен договор поставки").await;
    assert_eq!(
        first["output"]["asked_fields"],
        json!(["parties", "subject", "delivery_terms", "price"])
    );
    for _ in 0..5 {
        let again = server
            .post(
                &format!("/api/messages/{}/regenerate", text(&first["messageId"])),
                json!({}),
            )
            .await;
        assert_eq!(again["output"], first["output"]);
    }
    let back = say(&server, &chat, "а ты кто?").await;
    assert_eq!(
        (&back["covered_fields"], &back["asked_fields"]),
        (&json!([]), &first["output"]["asked_fields"])
    );
    assert_eq!(server.call(Method::GET, &format!("{chat}/document"), "").await.0, 404);

    let third = say(&server, &chat, "кирпич М150. про цену пока не решили").await;
    assert_eq!(third["asked_fields"], json!(["parties", "delivery_terms"]));
    let done = say(&server, &chat, "хватит, делай").await;
    assert_eq!(
        [&done["question"], &done["is_complete"], &done["reason"]],
        [&json!(null), &json!(true), &json!("user_stopped")]
    );
    assert!(text(&done["answer"]).contains("цена (п."), "{done}");
    let state = &server.get(&format!("{chat}/pipeline-debug")).await["state"];
    assert_eq!(state["qa_context"].as_array().unwrap().len(), 3);
}

#[tokio::test]
async fn the_limit_ends_an_interview_with_a_warning_and_another_law_is_refused() {
    let home = Home::new();
    home.write(
        "assistants/law/assistant.toml",
        "skills = [\"draft\"]\nhard_limit = 2\nstyle = \"short\"",
    );
    let server = home.serve().await;
    let chat = server.chat("law").await;
    assert_eq!(
        say(&server, &chat, "договор займа по праву Казахстана").await["outcome"],
        "unsupported"
    );
    assert_eq!(
        say(&server, &chat, "нужен договор").await["asked_fields"],
        json!(["document_type"])
    );
    assert_eq!(say(&server, &chat, "подряд").await["document_type"], "works");
    let done = say(&server, &chat, "300к").await;
    assert_eq!([&done["reason"], &done["style"]], ["hard_limit", "short"]);
    assert!(text(&done["answer"]).contains("незаключённым"), "{done}");
}

#[tokio::test]
async fn a_name_with_markup_stays_text_in_a_word_file_that_numbers_itself() {
    let home = Home::new();
    let server = home.serve().await;
    let chat = server.chat("contracts").await;
    assert_eq!(say(&server, &chat, WHOLE_DEAL).await["reason"], "covered");
    let xml = part_of(file(&server, &chat, "docx").await, "word/document.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    assert!(
        document
            .descendants()
            .filter_map(|node| node.text())
            .any(|text| text.contains("ООО «А&Б <филиал> Юг»"))
    );
    for part in ["Heading1", "<w:numPr>", "<w:tbl>", "footerReference", "w:w=\"11906\""] {
        assert!(xml.contains(part), "{part}");
    }
    assert!(markdown(&server, &chat).await.contains("«А\\&Б \\<филиал\\> Юг»"));
}

#[tokio::test]
async fn edits_say_what_changed_and_keep_the_numbering_whole() {
    let home = Home::new();
    let server = home.serve().await;
    let chat = server.chat("contracts").await;
    say(&server, &chat, WHOLE_DEAL).await;
    for (order, outcome, told) in [
        (
            "поменяй цену с 18 на 20 рублей",
            "edited",
            "**20 (двадцать)** рублей 00 копеек за 1 шт.",
        ),
        ("добавь пеню 0,1%", "edited", "за каждый день просрочки"),
        (
            "убери раздел о конфиденциальности",
            "edited",
            "Убран раздел «Конфиденциальность»",
        ),
        ("убери раздел о предмете", "clarify", "обязательный"),
        ("если партия больше вагона, то по 16", "clarify", "ничего не изменилось"),
        ("где тут про предоплату", "clarify", "пункт 5."),
        ("срок ответа на претензию 5 дней", "edited", "5 (пят"),
        ("Добавь пункт: Поддоны возвращаются Поставщику", "edited", "Поддоны"),
        ("верни как было", "edited", "Убран прежний пункт"),
        ("ИНН 7701234561", "clarify", "не проходит проверку"),
        ("р/с 40702810900000012345", "clarify", "Чьи это"),
        ("Покупатель", "edited", "40702810900000012345"),
        (
            "ИНН 7701234560, директор Шубин Олег Ильич",
            "edited",
            "директора Шубина Олега Ильича",
        ),
    ] {
        let output = say(&server, &chat, order).await;
        assert!(
            output["outcome"] == outcome && text(&output["answer"]).contains(told),
            "{order}: {}",
            output["answer"]
        );
    }
    let contract = markdown(&server, &chat).await;
    assert!(
        !contract.contains("восемнадцать") && contract.contains("## 9. Разрешение споров"),
        "{contract}"
    );
    for (at, _) in contract.match_indices("п. ") {
        let number = contract[at..]
            .split(' ')
            .nth(1)
            .unwrap()
            .trim_end_matches(['.', ',', ')']);
        assert!(
            !number.contains('.') || contract.contains(&format!("\n{number}. ")),
            "{number}"
        );
    }
}

#[tokio::test]
async fn an_owner_adds_a_type_with_the_documented_file() {
    let example = include_str!("../../../../docs/contract-types.md")
        .split("```")
        .nth(1)
        .unwrap()
        .trim_start_matches("toml");
    let home = Home::new();
    home.write("assistants/law/assistant.toml", "skills = [\"draft\"]");
    home.write("assistants/law/contracts/storage.toml", example);
    let server = home.serve().await;
    let chat = server.chat("law").await;
    assert_eq!(
        say(&server, &chat, "нужен договор хранения").await["document_type"],
        "storage"
    );
    say(&server, &chat, "хранит ООО «Ангар», сдаёт ИП Лосев. 140 самокатов").await;
    assert!(
        markdown(&server, &chat)
            .await
            .contains("возвратить их в сохранности: *самокаты, 140 шт.*")
    );
}

#[tokio::test]
async fn words_that_fit_no_clause_stay_listed_and_marked_until_they_are_settled() {
    let home = Home::new();
    let server = home.serve().await;
    let chat = server.chat("contracts").await;
    say(&server, &chat, TWO_ITEMS).await;
    let condition = "влажность муки не больше 14%";
    assert_eq!(say(&server, &chat, condition).await["unplaced"], json!([condition]));
    let later = say(&server, &chat, "гарантия 6 месяцев").await;
    assert!(text(&later["answer"]).contains("влажность муки"), "{later}");
    let docx = file(&server, &chat, "docx").await;
    assert!(part_of(docx.clone(), "word/comments.xml").contains(condition));
    assert!(!part_of(docx, "word/document.xml").contains("влажность"));
    assert_eq!(say(&server, &chat, "Это можно не вносить").await["unplaced"], json!([]));
}

#[tokio::test]
async fn a_row_of_the_terms_is_edited_by_its_label_and_a_paper_comes_from_the_same_deal() {
    let home = Home::new();
    let server = home.serve().await;
    let chat = server.chat("contracts").await;
    say(&server, &chat, TWO_ITEMS).await;
    let output = say(&server, &chat, "гарантия 6 месяцев").await;
    let mut rows = output["terms"].as_array().unwrap().iter();
    let row = rows.find(|row| row["words"] == "гарантия 6 месяцев").unwrap();
    say(&server, &chat, &format!("«{}» → 9 месяцев", text(&row["label"]))).await;
    assert!(markdown(&server, &chat).await.contains("9 (девять) месяцев"));

    let reply = server.say(&chat, "сделай счёт").await;
    assert_eq!(reply["output"]["outcome"], "paper");
    let run = format!("/api/runs/{}", text(&reply["runId"]));
    let invoice = markdown(&server, &run).await;
    assert!(invoice.starts_with("# Счёт") && invoice.contains("8 000"), "{invoice}");
    assert!(markdown(&server, &chat).await.starts_with("# Договор поставки"));
}

#[tokio::test]
async fn an_owners_word_template_is_filled_in_place_with_the_owners_details() {
    let body = "<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>ИНН {{provider.</w:t></w:r><w:r><w:t>inn}}, {{client.name}}</w:t></w:r></w:p>\
        <w:tbl><w:tr><w:tc><w:p><w:r><w:t>{{item.number}}. {{item.name}}</w:t></w:r></w:p></w:tc></w:tr></w:tbl>";
    let namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
    let mut template = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    template.start_file("word/document.xml", options).unwrap();
    let xml = format!("<w:document xmlns:w=\"{namespace}\"><w:body>{body}</w:body></w:document>");
    template.write_all(xml.as_bytes()).unwrap();
    let home = Home::new();
    let settings = "skills = [\"draft\"]\nown_details = \"ООО «Колос», ИНН 7701234560\"";
    home.write("assistants/law/assistant.toml", settings);
    std::fs::create_dir(home.path("assistants/law/contracts")).unwrap();
    let path = home.path("assistants/law/contracts/supply.docx");
    std::fs::write(path, template.finish().unwrap().into_inner()).unwrap();

    let server = home.serve().await;
    let chat = server.chat("law").await;
    say(&server, &chat, TWO_ITEMS).await;
    let xml = part_of(file(&server, &chat, "docx").await, "word/document.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let texts = document.descendants().filter(|node| node.is_text());
    let filled: String = texts.filter_map(|node| node.text()).collect();
    assert_eq!(filled, "ИНН 7701234560, ИП Орлова1. Мука2. сахар");
    assert_eq!((xml.matches("<w:tr>").count(), xml.contains("<w:b/>")), (2, true));
}

#[tokio::test]
async fn a_model_words_the_question_and_a_clause_and_its_inventions_never_show() {
    let provider = MockProvider::start(|request, _| {
        let reply = match text(&request["response_format"]["json_schema"]["schema"]["required"][0]) {
            "question" => {
                json!({"question": "Почём отдаёте кирпич?", "covers": [{"field": "price", "words": "Почём"}]})
            }
            "clauses" => json!({"clauses": [{"condition": 1, "text": "Покупатель возвращает поддоны за свой счёт."}]}),
            _ => json!({"operations": [{"action": "set", "term": "price", "value": "777", "quote": "777 рублей"}]}),
        };
        Script::text(&reply.to_string())
    })
    .await;
    let home = Home::new().with_model(&provider);
    let server = home.serve().await;
    let chat = server.chat("contracts").await;
    let first = say(&server, &chat, WHOLE_DEAL.split(" 18 руб").next().unwrap()).await;
    assert_eq!(
        (&first["question"], &first["missing_fields"]),
        (&json!("Почём отдаёте кирпич?"), &json!(["price"]))
    );
    say(&server, &chat, "18 руб за штуку").await;
    say(&server, &chat, "поддоны сами возвращают").await;
    let contract = markdown(&server, &chat).await;
    assert!(
        contract.contains("*Покупатель возвращает поддоны за свой счёт.*") && !contract.contains("777"),
        "{contract}"
    );
    assert!(home.run(&["verify"], "").is_ok());
}
