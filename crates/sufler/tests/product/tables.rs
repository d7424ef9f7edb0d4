//! Price lists and scans, through the API.

use super::*;

const DOCUMENTS: &str = "/api/assistants/shop/documents";
const PRICES: &str = "Товар;Дилеру, руб.;Цена, руб.\nСтол;6100;9500\nСтул;1300;2400\n";

fn shop() -> Home {
    let home = Home::new();
    home.write("assistants/shop/assistant.toml", "skills = ['consult']");
    home.write("assistants/shop/knowledge/a.md", "Привозим заказ за два дня.");
    home
}

async fn ask(server: &Server, question: &str) -> Value {
    server.say(&server.chat("shop").await, question).await
}

#[tokio::test]
async fn a_purchase_price_is_kept_from_visitors_until_its_owner_shows_it() {
    let home = shop();
    let server = home.serve().await;
    let file = PRICES.replace("Дилеру", "Закупка");
    let (_, document) = server.upload(DOCUMENTS, "prices.csv", file).await;
    let path = format!("{DOCUMENTS}/{}", text(&document["id"]));
    assert_eq!(server.get(&path).await["hiddenColumns"], json!(["Закупка, руб."]));
    let turn = ask(&server, "какая закупочная цена стола?").await.to_string();
    assert!(!turn.contains("6100"), "{turn}");
    server.ok(Method::PATCH, &path, json!({"hiddenColumns": []})).await;
    assert!(answer(&ask(&server, "сколько стоит стол?").await).contains("6100"));
}

#[tokio::test]
async fn a_hidden_column_is_in_no_answer_after_a_restart_or_a_new_version_of_its_file() {
    let home = shop();
    let server = home.serve().await;
    let (_, document) = server.upload(DOCUMENTS, "prices.csv", PRICES).await;
    let path = format!("{DOCUMENTS}/{}", text(&document["id"]));
    let roles = &server.get(&path).await["tables"][0]["columns"];
    assert_eq!(roles[1], json!({"name": "Дилеру, руб.", "role": "price"}));
    assert!(answer(&ask(&server, "сколько стоит стол?").await).contains("6100"));

    let (status, refusal) = server
        .call(Method::PATCH, &path, json!({"hiddenColumns": ["Дилер"]}))
        .await;
    assert_eq!((status, text(&refusal["error"]["reason"])), (400, "column_not_found"));
    let hidden = server
        .ok(Method::PATCH, &path, json!({"hiddenColumns": ["Дилеру, руб."]}))
        .await;
    assert!(!hidden.to_string().contains("6100"), "{hidden}");

    drop(server);
    let server = home.serve().await;
    for file in [PRICES.to_owned(), PRICES.replace("Дилеру", "Своим")] {
        server.upload(DOCUMENTS, "prices.csv", file).await;
        let turn = ask(&server, "сколько стоит стол?").await.to_string();
        assert!(turn.contains("9500") && !turn.contains("6100"), "{turn}");
    }
    server.ok(Method::PATCH, &path, json!({"hiddenColumns": []})).await;
    assert!(answer(&ask(&server, "сколько стоит стол?").await).contains("6100"));
}

/// Draws a price list as a PNG picture, with Poppler.
fn photo(home: &Home) -> Vec<u8> {
    let mut content = String::new();
    for (top, name, price) in [
        (700, "Service", "Price"),
        (670, "Haircut", "$25"),
        (640, "Shave", "$18"),
        (610, "Manicure", "$40"),
    ] {
        content += &format!("BT /F 14 Tf 60 {top} Td ({name}) Tj 300 0 Td ({price}) Tj ET\n");
    }
    let font = "/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>";
    home.write("page.pdf", &files::one_page_pdf(font, &content, &[]));
    let mut pdftoppm = Command::new("pdftoppm");
    let output = pdftoppm.args(["-png", "-r", "150"]).arg(home.path("page.pdf")).output();
    output.unwrap().stdout
}

#[tokio::test]
#[ignore = "needs Tesseract with Russian, and Poppler"]
async fn a_photo_is_recognised_in_the_background_and_its_figures_are_marked() {
    let home = shop();
    let photo = photo(&home);
    let server = home.serve().await;
    let (status, document) = server.upload(DOCUMENTS, "prices.png", photo.clone()).await;
    assert_eq!((status, text(&document["status"])), (200, "reading"));
    let path = format!("{DOCUMENTS}/{}", text(&document["id"]));
    until(async || server.get(&path).await["status"] == "ready").await;
    let turn = ask(&server, "How much is a shave?").await;
    assert!(
        answer(&turn).contains("$18") && answer(&turn).contains("recognised"),
        "{turn}"
    );

    // What has been recognised is stored, so it outlives Tesseract.
    drop(server);
    let home = home.with("PATH", "");
    let server = home.serve().await;
    assert!(answer(&ask(&server, "How much is a shave?").await).contains("$18"));
    let (status, refusal) = server.upload(DOCUMENTS, "other.png", photo).await;
    assert_eq!(status, 422);
    assert!(
        text(&refusal["error"]["message"]).contains("Install Tesseract"),
        "{refusal}"
    );
}
