//! Every format, from bytes to passages, on files made here.

mod hidden;
mod pages;
mod tables;

use std::io::{Cursor, Write};

use sufler_domain::{DocumentId, Language, Topic};

use self::pages::{column, pdf};
use super::*;

fn text(name: &str, bytes: impl AsRef<[u8]>) -> String {
    read(name, bytes.as_ref()).unwrap().text()
}

fn topics(name: &str, bytes: &[u8]) -> Vec<Topic> {
    read(name, bytes).unwrap().topics(&DocumentId::of("test", name), name)
}

fn outline(source: impl AsRef<[u8]>) -> String {
    let topic = topics("папка/Памятка.md", source.as_ref()).remove(0);
    let passages = topic.passages.iter().map(|passage| {
        let citation = &passage.citation;
        let clause = citation
            .clause
            .as_ref()
            .map(|clause| format!(" §{clause}"))
            .unwrap_or_default();
        format!(
            "\n{:?} {}{clause} = {}",
            citation.path,
            citation.heading,
            passage.text.replace('\n', "¶")
        )
    });
    format!("{} {:?}", topic.title, topic.subsections) + &passages.collect::<String>()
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
    assert_eq!(
        outline("# Договор\n## 1. Цена\n1.1. Сто.\n1.2. Двести:\n\n- за раз.\n"),
        expected
    );
}

#[test]
fn table_rows_keep_their_columns_and_code_makes_no_headings() {
    let source = "| Услуга | Цена |\n|-|-|\n| Стрижка | 900 ₽ |\n\n```\n# не заголовок\n```";
    assert_eq!(
        outline(source),
        "Памятка []\n[] Памятка = - Стрижка — 900 ₽¶`# не заголовок`"
    );
}

#[test]
fn encodings_and_line_ends_make_no_difference() {
    let source = "## Доставка\n##Сроки\nПривозим заказы по городу ежедневно.\n";
    let windows = source.replace('\n', "\r\n");
    let utf16: Vec<u8> = format!("\u{feff}{windows}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in [
        format!("\u{feff}{source}").into_bytes(),
        encoding_rs::WINDOWS_1251.encode(&windows).0.into(),
        utf16,
    ] {
        assert_eq!(outline(bytes), outline(source));
    }
    assert!(outline(source).contains("Сроки = Привозим"));
}

#[test]
fn a_long_section_is_split_between_sentences() {
    let source = format!("## Тема\n{}", "Поставщик передаёт товар в срок. ".repeat(200));
    let passages = topics("a.md", source.as_bytes()).remove(0).passages;
    assert!(passages.len() > 3 && passages.iter().all(|passage| passage.text.ends_with("срок.")));
    assert_eq!(
        passages.iter().map(|passage| passage.sentences.len()).sum::<usize>(),
        200
    );
}

#[test]
fn what_cannot_be_read_is_refused_with_its_name() {
    for (name, bytes) in [
        ("a.pdf", &b"%PDF"[..]),
        ("a.md", b"\x00\x01\x02\xff\x00\x00\x03"),
        ("a.md", b"# Only a title"),
    ] {
        assert!(read(name, bytes).unwrap_err().to_string().starts_with(name));
    }
}

fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn docx(body: &str) -> Vec<u8> {
    let wrap = |root: &str, inner: &str| format!("<w:{root} xmlns:w='urn:w'>{inner}</w:{root}>");
    let level = |level: usize, text: &str| {
        format!(
            "<w:lvl w:ilvl='{level}'><w:start w:val='1'/><w:numFmt w:val='decimal'/><w:lvlText w:val='{text}'/></w:lvl>"
        )
    };
    let numbering = format!(
        "<w:abstractNum w:abstractNumId='0'>{}{}</w:abstractNum><w:num w:numId='1'><w:abstractNumId w:val='0'/></w:num>",
        level(0, "%1."),
        level(1, "%1.%2.")
    );
    let styles = "<w:style w:styleId='1'><w:name w:val='heading 1'/></w:style><w:style w:styleId='2'><w:name w:val='heading 2'/></w:style>";
    archive(&[
        (
            "word/document.xml",
            &wrap("document", &format!("<w:body>{body}</w:body>")),
        ),
        ("word/numbering.xml", &wrap("numbering", &numbering)),
        ("word/styles.xml", &wrap("styles", styles)),
    ])
}

fn paragraph(properties: &str, text: &str) -> String {
    format!("<w:p><w:pPr>{properties}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>")
}

#[test]
fn a_figure_in_a_table_keeps_its_unit() {
    let source = "| Услуга | Цена, руб. | Срок (дней) | Цена (опт) |\n|-|-|-|-|\n| Стирка | от 900 | 2 | 700 |";
    assert_eq!(
        text("a.md", source),
        "- Стирка — от 900 ₽; цена (опт): 700 ₽; срок: 2 дня\n"
    );
}

const CONTRACT: &str = "[\"Договор\"] 1. Цена §1.1 = Сто рублей.\n[\"Договор\"] 1. Цена §1.2 = Без налога.\n[\"Договор\"] 2. Срок §2.1 = Один год.";

#[test]
fn a_contract_reads_alike_in_each_format_whatever_the_files_name() {
    let numbered = |level: usize, text| {
        paragraph(
            &format!("<w:numPr><w:ilvl w:val='{level}'/><w:numId w:val='1'/></w:numPr>"),
            text,
        )
    };
    let word = [
        paragraph("<w:pStyle w:val='1'/>", "Договор"),
        numbered(0, "Цена"),
        numbered(1, "Сто рублей."),
        numbered(1, "Без налога."),
        numbered(0, "Срок"),
        numbered(1, "Один год."),
    ];
    let item = |text: &str, inner: &str| format!("<t:list-item><t:p>{text}</t:p>{inner}</t:list-item>");
    let odt = format!(
        "<o:d xmlns:o='urn:o' xmlns:t='urn:t'><t:list-style t:name='L'><t:list-level-style-number t:level='1' t:num-format='1' t:num-suffix='.'/>\
         <t:list-level-style-number t:level='2' t:num-format='1' t:num-suffix='.' t:display-levels='2'/></t:list-style><o:body><o:text>\
         <t:h t:outline-level='1'>Договор</t:h><t:list t:style-name='L'>{}{}</t:list></o:text></o:body></o:d>",
        item(
            "Цена",
            &format!(
                "<t:list>{}{}</t:list>",
                item("Сто<t:s/>рублей.", ""),
                item("Без налога.", "")
            )
        ),
        item("Срок", &format!("<t:list>{}</t:list>", item("Один год.", "")))
    );
    let lines = [
        "1. Цена",
        "1.1. Сто рублей.",
        "1.2. Без налога.",
        "2. Срок",
        "2.1. Один год.",
    ];
    let escaped: String = encoding_rs::WINDOWS_1251
        .encode(&lines.join("\\par "))
        .0
        .iter()
        .map(|byte| {
            if byte.is_ascii() {
                char::from(*byte).into()
            } else {
                format!("\\'{byte:x}")
            }
        })
        .collect();
    let rtf = format!(
        "{{\\rtf1\\ansi\\ansicpg1251{{\\fonttbl{{\\f0 Arial;}}}}{{\\header стр}}{{\\b\\fs40 \\u1044?\\'ee\\'e3\\'ee\\'e2\\'ee\\'f0\\par}}{escaped}}}"
    );
    let html = format!(
        "<!DOCTYPE html><title>x</title><style>p{{}}</style><nav>Меню</nav><h1>Договор</h1><p>{}",
        lines.join("<br>")
    );
    let plain = format!("ДОГОВОР\n\n{}", lines.join("\n"));
    let koi8 = encoding_rs::KOI8_R.encode(&plain).0.into_owned();
    for bytes in [
        docx(&word.concat()),
        archive(&[
            ("mimetype", "application/vnd.oasis.opendocument.text"),
            ("content.xml", &odt),
        ]),
        rtf.into(),
        html.into(),
        koi8,
    ] {
        assert_eq!(
            outline(bytes).replace("ДОГОВОР", "Договор"),
            format!("Договор []\n{CONTRACT}")
        );
    }
}

#[test]
fn utf16_without_a_byte_order_mark_is_refused() {
    let bytes: Vec<u8> = "ДОГОВОР\n\n1.1. Сто рублей."
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let refusal = read("a.txt", &bytes).unwrap_err().message;
    assert!(
        refusal.english.starts_with("a.txt is neither text nor a document"),
        "{refusal}"
    );
    assert!(
        refusal
            .text(Language::Russian)
            .starts_with("a.txt: Формат файла не распознан."),
        "{refusal:?}"
    );
}

#[test]
fn a_cache_key_depends_on_the_content_and_the_extension_alone() {
    let content = Digest::of("Чай,100");
    let key = cache_key("цены.csv", &content);
    assert_eq!(key, cache_key("папка/прайс.CSV", &content));
    assert_ne!(key, cache_key("цены.txt", &content));
    assert_ne!(key, cache_key("цены.csv", &Digest::of("Чай,200")));
}

#[test]
fn merged_cells_are_told_once_and_each_price_stays_beside_its_item() {
    let cell =
        |properties: &str, text: &str| format!("<w:tc><w:tcPr>{properties}</w:tcPr>{}</w:tc>", paragraph("", text));
    let rows = [
        cell("", "Услуга") + &cell("", "Цена"),
        cell("<w:gridSpan w:val='2'/>", "Стрижки"),
        cell("", "Мужская") + &cell("<w:vMerge w:val='restart'/>", "900"),
        cell("", "Детская") + &cell("<w:vMerge/>", ""),
    ];
    let table = format!(
        "<w:tbl>{}</w:tbl>",
        rows.map(|row| format!("<w:tr>{row}</w:tr>")).concat()
    );
    assert_eq!(
        outline(docx(&table)),
        "Памятка []\n[] Стрижки = - Мужская — цена: 900¶- Детская — цена: 900"
    );
}

#[test]
fn a_price_list_reads_alike_however_it_was_saved() {
    let expected = topics("a.csv", "Товар,Цена\nЧай,\"101,5\"\nКофе,200\n".as_bytes())[0].passages[0]
        .text
        .clone();
    assert_eq!(expected, "- Чай — цена: 101,5\n- Кофе — цена: 200");
    for saved in [
        "Товар;Цена\r\nЧай;101,5\r\n;\r\nКофе;200\r\n",
        "\u{feff}sep=;\nТовар;Цена;\nЧай;101,5;\nКофе;200;",
        "Прайс\n\nТовар\tЦена\nЧай\t101,5\nКофе\t200",
    ] {
        let read = topics("a.CSV", saved.as_bytes())[0].passages[0].text.clone();
        assert_eq!(read.trim_start_matches("Прайс\n"), expected, "{saved}");
    }
    let windows = encoding_rs::WINDOWS_1251.encode("Товар;Цена\nЧай;101,5\nКофе;200").0;
    assert_eq!(topics("a.csv", &windows)[0].passages[0].text, expected);
}

#[test]
fn a_question_and_answer_sheet_gives_a_topic_a_row() {
    let found = topics(
        "faq.csv",
        "№;Вопрос;Ответ\n1;Есть парковка?;Да, во дворе.\n2;Можно с собакой?;Нет.".as_bytes(),
    );
    let entries: Vec<_> = found
        .iter()
        .map(|topic| (&*topic.title, &*topic.passages[0].text))
        .collect();
    assert_eq!(
        entries,
        [("Есть парковка?", "Да, во дворе."), ("Можно с собакой?", "Нет.")]
    );
}

#[test]
fn a_file_on_several_topics_is_split_and_keeps_its_name() {
    let heading = |level: usize, text| paragraph(&format!("<w:pStyle w:val='{level}'/>"), text);
    let topic = |title| {
        [
            heading(1, title),
            paragraph("", "Обзор."),
            heading(2, "Цены"),
            paragraph("", "Сто."),
        ]
        .concat()
    };
    let markdown = "# Справка\n## Доставка\nОбзор.\n### Цены\nСто.\n## Сборка\nОбзор.\n### Цены\nСто.";
    for bytes in [docx(&(topic("Доставка") + &topic("Сборка"))), markdown.into()] {
        let found = topics("Справка", &bytes);
        let shape: Vec<_> = found
            .iter()
            .map(|topic| format!("{} {:?} {}", topic.title, topic.subsections, topic.name))
            .collect();
        assert_eq!(shape, ["Доставка [\"Цены\"] Справка", "Сборка [\"Цены\"] Справка"]);
        assert!(found[0].id != found[1].id && found[0].document == found[1].document);
    }
}

#[test]
fn bold_lines_setext_and_front_matter_are_understood() {
    let source = "---\ntitle: x\nquestions:\n  - \"Привезёте?\"\n---\nДоставка\n========\n\n**Сроки**\n\nЗавтра.\n\n**Цены:**\nСто рублей.";
    assert_eq!(
        outline(source),
        "Доставка [\"Сроки\", \"Цены\"]\n[\"Доставка\"] Сроки = Завтра.\n[\"Доставка\"] Цены = Сто рублей."
    );
    assert_eq!(
        topics("a.md", source.as_bytes())[0].questions,
        [(0, "Привезёте?".to_owned())]
    );
}

#[test]
fn slides_keep_their_order_and_numbers() {
    let slide = |title: &str| {
        format!(
            "<s xmlns='urn:p'><sp><ph type='title'/><p><t>{title}</t></p></sp><sp><p><t>Про {title}.</t></p></sp></s>"
        )
    };
    let order = "<p xmlns:r='urn:r'><sldId id='7' r:id='b'/><sldId id='8' r:id='a'/></p>";
    let links =
        "<R><Relationship Id='a' Target='slides/slide1.xml'/><Relationship Id='b' Target='slides/slide2.xml'/></R>";
    let deck = archive(&[
        ("ppt/presentation.xml", order),
        ("ppt/_rels/presentation.xml.rels", links),
        ("ppt/slides/slide1.xml", &slide("Цены")),
        ("ppt/slides/slide2.xml", &slide("Сроки")),
    ]);
    let places: Vec<_> = topics("a", &deck)[0]
        .passages
        .iter()
        .map(|passage| (passage.citation.heading.clone(), passage.citation.page))
        .collect();
    assert_eq!(places, [("Сроки".into(), Some(1)), ("Цены".into(), Some(2))]);
}

#[test]
fn each_unreadable_file_gets_its_own_reason() {
    let gibberish: String = (0..40).map(|at| format!("\\3{at:02o}\\345\\356\\362\\350 ")).collect();
    let old_word = [
        &b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"[..],
        &"WordDocument"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    ]
    .concat();
    for (bytes, reason) in [
        (pdf(&[String::new()]), "has no text"),
        (pdf(&[column(50, &[&gibberish])]), "gibberish"),
        (old_word, "damaged"),
        (archive(&[("a.txt", "")]), "Unpack"),
        (Vec::new(), "empty"),
    ] {
        let message = read("файл", &bytes).unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn a_base_is_linted_with_lines() {
    let source = "## Доставка\n### Цены\nСто.\n### Цены\nДвести.\n### API_v2 params\nДа.\n";
    let findings = lint(&read("a.md", source.as_bytes()).unwrap(), &|heading| {
        heading == "Коротко"
    });
    let found: Vec<_> = findings
        .iter()
        .map(|finding| (finding.message.reason.as_str(), finding.line))
        .collect();
    assert_eq!(
        found,
        [
            ("no_summary", Some(1)),
            ("duplicate_heading", Some(4)),
            ("technical_heading", Some(6))
        ]
    );
}
