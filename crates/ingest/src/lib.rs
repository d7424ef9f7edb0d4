//! An owner's file, from bytes to a [`Document`] of passages or to price [`bars`]. It reads no disk: callers bring the bytes.

pub mod bars;
mod decode;
mod markdown;
mod passages;

pub use decode::decode;
use sufler_domain::{Document, DocumentId, ErrorCode, Result};

const EXTENSIONS: &[&str] = &["md", "markdown", "txt"];

/// `name` is the file's path under `knowledge/`.
pub fn read(id: DocumentId, name: &str, bytes: &[u8]) -> Result<Document> {
    let refuse = |why: &str| ErrorCode::InvalidRequest.with(format!("{name} {why}"));
    let file = name.rsplit('/').next().unwrap_or(name);
    let (stem, extension) = file.rsplit_once('.').unwrap_or((file, ""));
    if !EXTENSIONS.contains(&&*extension.to_lowercase()) {
        return Err(refuse("is not Markdown. Save it as .md or .txt."));
    }
    let text = decode(bytes).ok_or_else(|| refuse("is not text. Save it as UTF-8."))?;
    let document = passages::document(id, name, stem, &markdown::blocks(&text));
    if document.passages.is_empty() { Err(refuse("has no text outside its headings. Add some.")) } else { Ok(document) }
}

/// What a reader of any format yields.
#[derive(Debug, PartialEq)]
enum Block {
    Heading {
        level: u8,
        text: String,
    },
    /// A paragraph, a list or a table, with a line for each item or row.
    Text(String),
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(source: impl AsRef<[u8]>) -> String {
        let document = read(DocumentId::of("test", "a"), "папка/Памятка.md", source.as_ref()).unwrap();
        let passages = document.passages.iter().map(|passage| {
            let citation = &passage.citation;
            let clause = citation.clause.as_ref().map(|clause| format!(" §{clause}")).unwrap_or_default();
            format!("\n{:?} {}{clause} = {}", citation.path, citation.heading, passage.text.replace('\n', "¶"))
        });
        format!("{} {:?}", document.title, document.subsections) + &passages.collect::<String>()
    }

    #[test]
    fn sections_carry_their_title_and_path() {
        let source = "---\ntag: x\n---\n## Тема\n### Коротко\nЭто **текст**,\nв две строки.\n### Цены, сроки\n#### Опт\n- раз\n- два\n### Пусто\n";
        let expected = "Тема [\"Коротко\", \"Цены, сроки\"]\n[\"Тема\"] Коротко = Это текст, в две строки.\n[\"Тема\", \"Цены, сроки\"] Опт = - раз¶- два";
        assert_eq!(outline(source), expected);
    }

    #[test]
    fn each_numbered_clause_is_a_passage() {
        let expected = "Договор []\n[\"Договор\"] 1. Цена §1.1 = Сто.\n[\"Договор\"] 1. Цена §1.2 = Двести:¶- за раз.";
        assert_eq!(outline("# Договор\n## 1. Цена\n1.1. Сто.\n1.2. Двести:\n\n- за раз.\n"), expected);
    }

    #[test]
    fn table_rows_keep_their_columns_and_code_makes_no_headings() {
        let source = "| Услуга | Цена |\n|-|-|\n| Стрижка | 900 ₽ |\n\n```\n# не заголовок\n```";
        assert_eq!(outline(source), "Памятка []\n[] Памятка = - Услуга: Стрижка; Цена: 900 ₽¶`# не заголовок`");
    }

    #[test]
    fn encodings_and_line_ends_make_no_difference() {
        let source = "## Доставка\n##Сроки\nПривозим заказы по городу ежедневно.\n";
        let windows = source.replace('\n', "\r\n");
        let utf16: Vec<u8> = format!("\u{feff}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in
            [format!("\u{feff}{source}").into_bytes(), encoding_rs::WINDOWS_1251.encode(&windows).0.into(), utf16]
        {
            assert_eq!(outline(bytes), outline(source));
        }
        assert!(outline(source).contains("Сроки = Привозим"));
    }

    #[test]
    fn a_long_section_is_split_between_sentences() {
        let source = format!("## Тема\n{}", "Поставщик передаёт товар в срок. ".repeat(200));
        let passages = read(DocumentId::of("test", "a"), "a.md", source.as_bytes()).unwrap().passages;
        assert!(passages.len() > 3 && passages.iter().all(|passage| passage.text.ends_with("срок.")));
        assert_eq!(passages.iter().map(|passage| passage.sentences.len()).sum::<usize>(), 200);
    }

    #[test]
    fn what_cannot_be_read_is_refused_with_its_name() {
        for (name, bytes) in
            [("a.pdf", &b"%PDF"[..]), ("a.md", b"\x00\x01\x02\xff\x00\x00\x03"), ("a.md", b"# Only a title")]
        {
            assert!(read(DocumentId::of("test", name), name, bytes).unwrap_err().message.starts_with(name));
        }
    }
}
