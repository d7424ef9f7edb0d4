//! What a file hides from its readers is left out, and what it only folds away is not.

use rust_xlsxwriter::Workbook;

use super::*;

const SHOWN: &str = "Кресло стоит 9900";
const HIDDEN: &str = "закупка 4100";

fn workbook() -> Vec<u8> {
    let mut book = Workbook::new();
    let rows = [["Товар", "Заметка"], [SHOWN, HIDDEN], [HIDDEN, HIDDEN]];
    let sheet = book.add_worksheet().write_row_matrix(0, 0, rows).unwrap();
    sheet.set_column_hidden(1).unwrap().set_row_hidden(2).unwrap();
    book.add_worksheet().set_hidden(true).write(0, 0, HIDDEN).unwrap();
    book.save_to_buffer().unwrap()
}

fn open_document(kind: &str, styles: &str, body: &str) -> Vec<u8> {
    let spaces = ["office", "text", "table", "style"]
        .map(|name| format!("xmlns:{name}='urn:oasis:names:tc:opendocument:xmlns:{name}:1.0'"))
        .join(" ");
    let content = format!(
        "<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles>\
         <office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    );
    archive(&[
        ("mimetype", &format!("application/vnd.oasis.opendocument.{kind}")),
        ("META-INF/manifest.xml", "<manifest/>"),
        ("content.xml", &content),
    ])
}

#[test]
fn every_format_leaves_out_what_it_hides_and_says_so() {
    let row = |attribute: &str, text: &str| {
        format!(
            "<table:table-row {attribute}><table:table-cell office:value-type='string'><text:p>{text}</text:p></table:table-cell></table:table-row>"
        )
    };
    let rows = row("", "Товар") + &row("", SHOWN) + &row("table:visibility='collapse'", HIDDEN);
    let unseen = "<style:style style:name='T1'><style:text-properties text:display='none'/></style:style>";
    let escaped = |text: &str| {
        text.chars()
            .map(|letter| format!("\\u{}?", u32::from(letter)))
            .collect::<String>()
    };
    let files: [(&str, Vec<u8>); 11] = [
        ("a.md", format!("{SHOWN} <span hidden>**{HIDDEN}**</span>").into()),
        ("a.md", format!("<div hidden>\n\n{HIDDEN}\n\n</div>\n\n{SHOWN}").into()),
        ("a.xlsx", workbook()),
        (
            "a.ods",
            open_document(
                "spreadsheet",
                "",
                &format!("<table:table table:name='a'>{rows}</table:table>"),
            ),
        ),
        (
            "a.odt",
            open_document(
                "text",
                unseen,
                &format!("<text:p>{SHOWN} <text:span text:style-name='T1'>{HIDDEN}</text:span></text:p>"),
            ),
        ),
        (
            "a.docx",
            docx(&format!(
                "<w:p><w:r><w:t>{SHOWN}</w:t></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t>{HIDDEN}</w:t></w:r></w:p>"
            )),
        ),
        (
            "a.rtf",
            format!(r"{{\rtf1 {}{{\v {}}}\par}}", escaped(SHOWN), escaped(HIDDEN)).into(),
        ),
        (
            "a.html",
            format!("<p>{SHOWN}<span style='display: none'>{HIDDEN}</span></p>").into(),
        ),
        (
            "a.html",
            format!("<style>.staff {{ display:none }}</style><p>{SHOWN}</p><div class='staff'><p>{HIDDEN}</p></div>")
                .into(),
        ),
        (
            "a.html",
            format!("<table><tr><td>{SHOWN}<tr hidden><td>{HIDDEN}</table>").into(),
        ),
        (
            "a.md",
            format!("{SHOWN}\n\n<div style='display:none'>{HIDDEN}</div>").into(),
        ),
    ];
    for (index, (name, bytes)) in files.iter().enumerate() {
        let outline = read(name, bytes).unwrap();
        let text = format!("{outline:?}");
        assert!(
            text.contains("9900") && !text.contains("4100") && outline.has_hidden,
            "{index}: {text}"
        );
    }
}

#[test]
fn a_collapsed_answer_stays() {
    for page in [
        "<details><summary>Есть ли парковка?</summary><p>Да, во дворе.</p></details>",
        "<div class='faq-item'><h3>Есть ли парковка?</h3><div class='faq-answer' style='display:none'>Да, во дворе.</div></div>",
        "<button aria-controls='a1' aria-expanded='false'>Есть ли парковка?</button><div id='a1' hidden>Да, во дворе.</div>",
    ] {
        assert!(
            format!("{:?}", read("a.html", page.as_bytes()).unwrap()).contains("во дворе"),
            "{page}"
        );
    }
}

#[test]
fn asterisks_between_figures_stay() {
    assert!(outline("Коробка 25*35*45 см, **новая**.").contains("25*35*45 см, новая"));
}
