//! An owner's files, and the tools that improve an assistant.

use std::io::Cursor;

use super::*;

const DOCUMENTS: &str = "/api/assistants/shop/documents";
const DELIVERY: &str = "## Доставка\n### Сроки доставки\nПривозим заказ за два дня.\n";

fn shop() -> Home {
    let home = Home::new();
    home.write("assistants/shop/assistant.toml", "skills = ['consult']");
    home.write("assistants/shop/knowledge/a.md", DELIVERY);
    home
}

async fn ask(server: &Server, question: &str) -> Value {
    server.say(&server.chat("shop").await, question).await
}

fn docx(text: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive
        .start_file("word/document.xml", zip::write::SimpleFileOptions::default())
        .unwrap();
    let space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
    write!(
        archive,
        r#"<w:document xmlns:w="{space}"><w:body><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:body></w:document>"#
    )
    .unwrap();
    archive.finish().unwrap().into_inner()
}

fn stream(head: &str, body: &str) -> String {
    format!("<< {head} /Length {} >>\nstream\n{body}\nendstream", body.len())
}

/// A page that draws a form, which draws the next one twice, and so on: 2 to the power of `depth` times in all.
/// With `is_loop` the last form draws the first.
fn nested_pdf(depth: usize, is_loop: bool) -> String {
    let resources = |next: usize| format!("/Resources << /XObject << /X {next} 0 R >> >>");
    let form = |next: usize, body| stream(&format!("/Subtype /Form /BBox [0 0 9 9] {}", resources(next)), body);
    let mut forms: Vec<String> = (0..depth).map(|level| form(6 + level, "/X Do /X Do")).collect();
    forms.push(form(5, if is_loop { "/X Do" } else { "q Q" }));
    one_page_pdf(&resources(5), "/X Do", &forms)
}

/// The objects in `more` are numbered from 5.
pub(crate) fn one_page_pdf(resources: &str, content: &str, more: &[String]) -> String {
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        "<< /Type /Pages /Count 1 /Kids [3 0 R] >>".to_owned(),
        format!("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R {resources} >>"),
        stream("", content),
    ];
    objects.extend_from_slice(more);
    let mut file = "%PDF-1.4\n".to_owned();
    let mut table = String::new();
    for (number, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let size = objects.len() + 1;
    let at = file.len();
    file + &format!(
        "xref\n0 {size}\n0000000000 65535 f \n{table}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{at}\n%%EOF"
    )
}

#[tokio::test]
async fn an_upload_keeps_its_name_and_once_removed_is_never_cited_while_old_runs_verify() {
    let home = shop();
    let name = "Договор №5.docx";
    let server = home.serve().await;
    let file = docx("Гарантия на диваны составляет 18 месяцев.");
    let (status, document) = server.upload(DOCUMENTS, name, file.clone()).await;
    assert_eq!((status, text(&document["name"])), (200, name));
    assert!(server.get(DOCUMENTS).await.to_string().contains(name));
    assert!(
        ask(&server, "какая гарантия на диваны?").await["blocks"]
            .to_string()
            .contains(name)
    );
    let path = format!("{DOCUMENTS}/{}", text(&document["id"]));
    let download = server
        .request(Method::GET, &format!("{path}/file"), "")
        .send()
        .await
        .unwrap();
    let disposition = download.headers()["content-disposition"].to_str().unwrap().to_owned();
    assert!(
        percent_encoding::percent_decode_str(&disposition)
            .decode_utf8()
            .unwrap()
            .contains(name),
        "{disposition}"
    );
    assert_eq!(download.bytes().await.unwrap(), file);

    server.ok(Method::DELETE, &path, "").await;
    assert!(
        !ask(&server, "какая гарантия на диваны?")
            .await
            .to_string()
            .contains("18 месяцев")
    );
    assert!(home.run(&["verify"], "").unwrap().contains("Every hash matches"));
}

#[tokio::test]
async fn an_attachment_is_found_by_its_own_chat_alone() {
    let home = shop();
    let server = home.serve().await;
    let chat = server.chat("shop").await;
    assert_eq!(
        server
            .upload(
                &format!("{chat}/documents"),
                "a.docx",
                docx("Гарантия на диваны составляет 18 месяцев.")
            )
            .await
            .0,
        200
    );
    assert!(answer(&server.say(&chat, "какая гарантия на диваны?").await).contains("18 месяцев"));
    assert!(
        !ask(&server, "какая гарантия на диваны?")
            .await
            .to_string()
            .contains("18 месяцев")
    );
}

#[tokio::test]
async fn a_pdf_that_hangs_or_crashes_the_parser_fails_alone() {
    let home = shop();
    home.write("data/sufler.toml", "files.timeout = 3");
    home.write("assistants/shop/knowledge/hangs.pdf", &nested_pdf(60, false));
    home.write("assistants/shop/knowledge/loops.pdf", &nested_pdf(0, true));
    let server = home.serve().await;
    let documents = server.get(DOCUMENTS).await["documents"].clone();
    assert!(
        text(&documents[1]["error"]).contains("hangs.pdf took over 3 s"),
        "{documents}"
    );
    assert_eq!(documents[2]["status"], "failed");
    let (status, refusal) = server.upload(DOCUMENTS, "blank.pdf", one_page_pdf("", "", &[])).await;
    assert!(
        status == 422 && text(&refusal["error"]["message"]).contains("has no text"),
        "{refusal}"
    );
    assert!(answer(&ask(&server, "сроки доставки").await).contains("два дня"));
    assert!(home.run(&["check"], "").unwrap_err().contains("loops.pdf"));
}

#[tokio::test]
async fn changes_on_disk_take_effect_and_a_broken_one_keeps_the_last_good_version() {
    let home = shop();
    let server = home.serve().await;
    home.write(
        "assistants/shop/knowledge/a.md",
        &DELIVERY.replace("два дня", "четыре дня"),
    );
    until(async || answer(&ask(&server, "сроки доставки").await).contains("четыре дня")).await;
    home.write("assistants/shop/assistant.toml", "skills = [consult");
    until(async || server.get("/api/assistants").await["assistants"][0]["error"].is_string()).await;
    assert!(answer(&ask(&server, "сроки доставки").await).contains("четыре дня"));
}

#[test]
fn an_owner_goes_from_a_folder_to_a_taught_assistant_with_a_regression_case() {
    let home = Home::new();
    home.write("papers/a.md", DELIVERY);
    home.write(
        "papers/b.md",
        "## Оплата\n### Способы оплаты\nПринимаем карты и наличные.\n",
    );
    home.run(&["init", "shop", "--from", "papers"], "").unwrap();
    let question = "когда придёт моя прелесть";
    let case = json!({"id": "courier", "turns": [{"say": "моя прелесть когда придет?", "expect": {"outcome": ["answered"], "contains": ["два дня"]}}]});
    home.write("cases.jsonl", &case.to_string());
    assert!(!home.run(&["ask", "shop", question], "").unwrap().contains("два дня"));
    assert!(home.run(&["unanswered", "shop"], "").unwrap().contains(question));
    assert!(
        home.run(&["eval", "shop", "cases.jsonl"], "")
            .unwrap_err()
            .contains("courier")
    );

    home.run(&["teach", "shop", question, "a.md", "Сроки доставки"], "")
        .unwrap();
    home.run(&["eval", "shop", "cases.jsonl"], "").unwrap();
    let turn: Value = serde_json::from_str(&home.run(&["ask", "shop", question, "--json"], "").unwrap()).unwrap();
    assert!(answer(&turn).contains("два дня"));
}
