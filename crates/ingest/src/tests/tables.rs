//! Tables, in whatever shape and format their owners keep them.

use rust_xlsxwriter::{Format, FormatScript, Workbook};

use super::*;

#[test]
fn a_letterhead_groups_and_a_second_table_are_told_apart() {
    let file = "ООО «Ромашка»;;\nтел. 8 800 100-20-30;;\n;;\nТовар;Ед. изм.;Цена, руб.\nКрупы;;\nРис;кг;95\nПшено;кг;48\n\
                Масло;;\nЛьняное;л;310\n;;\nУслуга;Срок, дней;Стоимость\nФасовка;2;500\nДоставка;1;от 300\n";
    insta::assert_snapshot!(text("a.csv", file));
}

#[test]
fn a_header_of_two_rows_names_each_price() {
    let page = "<table><tr><th rowspan=2>Услуга<th colspan=2>Легковой<th colspan=2>Джип<tr><th>R15<th>R17<th>R15<th>R17\
                <tr><td>Балансировка<td>200<td>260<td>300<td>360<tr><td>Подкачка<td colspan=4>50</table>";
    insta::assert_snapshot!(text("a.html", page));
}

#[test]
fn a_plain_number_among_sizes_does_not_end_a_header() {
    let page = "<table><tr><td><th colspan=2>Грузовое<th colspan=2>Легковое<tr><td>Колесо<td>Газель<td>17,5<td>R13<td>R14\
                <tr><td>Балансировка<td>150<td>320<td>90<td>100<tr><td>Разбортовка<td>130<td>240<td>70<td>75</table>";
    let text = text("a.html", page);
    assert!(text.contains("грузовое 17,5: 320; легковое R13: 90"), "{text}");
}

#[test]
fn a_workbooks_cells_read_as_they_are_shown() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["Тариф", "Цена", "Скидка", "Время"]).unwrap();
    sheet.write(1, 0, "Дилерский").unwrap();
    for (column, number, format) in [(1, 1000.0 / 3.0, "\"$\"0.00"), (2, 0.2, "0%"), (3, 1.5, "[h]:mm")] {
        let format = Format::new().set_num_format(format);
        sheet.write_with_format(1, column, number, &format).unwrap();
    }
    assert_eq!(
        text("a.xlsx", book.save_to_buffer().unwrap()),
        "<!-- sheet Sheet1 -->\n\n- Дилерский — $333,33; скидка: 20%; время: 36:00\n"
    );
}

#[test]
fn a_workbooks_struck_and_raised_figures_stay_out_of_the_price() {
    let plain = Format::new();
    let struck = Format::new().set_font_strikethrough();
    let raised = Format::new().set_font_script(FormatScript::Superscript);
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet
        .write_column(0, 0, ["Услуга", "Стрижка", "Укладка", "Маска"])
        .unwrap();
    sheet.write(0, 1, "Цена, руб.").unwrap();
    sheet
        .write_rich_string(1, 1, &[(&struck, "5000"), (&plain, "3900")])
        .unwrap();
    sheet
        .write_rich_string(2, 1, &[(&plain, "900"), (&raised, "1")])
        .unwrap();
    sheet.write(3, 1, 700).unwrap();
    sheet.write(5, 0, "¹ Для длинных волос дороже.").unwrap();
    let read = text("a.xlsx", book.save_to_buffer().unwrap());
    assert!(read.contains("- Стрижка — 3900 ₽\n"), "{read}");
    assert!(read.contains("- Укладка — 900 ₽ (для длинных волос дороже"), "{read}");
}

#[test]
fn one_price_list_reads_alike_in_each_format() {
    let rows = [["Товар", "Цена, руб."], ["Антифриз", "960"], ["Масло 5W-40", "2400"]];
    let table = |row: &dyn Fn(String) -> String, cell: &dyn Fn(&str) -> String| {
        rows.map(|cells| row(cells.map(cell).concat())).concat()
    };
    let open_document = table(&|row| format!("<t:table-row>{row}</t:table-row>"), &|cell| {
        format!("<t:table-cell><x:p>{cell}</x:p></t:table-cell>")
    });
    let open_document = |kind: &str| {
        let content = format!(
            "<o:d xmlns:o='urn:o' xmlns:t='urn:t' xmlns:x='urn:x'><o:body><o:{kind}><t:table>{open_document}</t:table></o:{kind}></o:body></o:d>"
        );
        let mime = format!("application/vnd.oasis.opendocument.{kind}");
        archive(&[("mimetype", &mime), ("content.xml", &content)])
    };
    let word = table(&|row| format!("<w:tr>{row}</w:tr>"), &|cell| {
        format!("<w:tc>{}</w:tc>", paragraph("", cell))
    });
    let xml = table(&|row| format!("<Row>{row}</Row>"), &|cell| {
        format!("<Cell><Data>{cell}</Data></Cell>")
    });
    let html = table(&|row| format!("<tr>{row}"), &|cell| format!("<td>{cell}"));
    let rtf = table(&|row| format!("\\trowd\\cellx1\\cellx2 {row}\\row "), &|cell| {
        let escaped: String = cell
            .chars()
            .map(|letter| format!("\\u{}?", u32::from(letter)))
            .collect();
        format!("\\intbl {escaped}\\cell ")
    });
    let namespace = "urn:schemas-microsoft-com:office:spreadsheet";
    for (name, bytes) in [
        ("a.ods", open_document("spreadsheet")),
        ("a.odt", open_document("text")),
        ("a.docx", docx(&format!("<w:tbl>{word}</w:tbl>"))),
        (
            "a.xls",
            format!("<?xml version='1.0'?><Workbook xmlns='{namespace}'><Worksheet><Table>{xml}</Table></Worksheet></Workbook>").into(),
        ),
        ("a.html", format!("<table>{html}</table>").into()),
        ("a.rtf", format!("{{\\rtf1 {rtf}}}").into()),
        ("a.md", "|Товар|Цена, руб.|\n|-|-|\n|Антифриз|960|\n|Масло 5W-40|2400|".into()),
    ] {
        let read = text(name, bytes);
        assert!(read.ends_with("- Антифриз — 960 ₽\n- Масло 5W-40 — 2400 ₽\n"), "{name}: {read}");
    }
}

#[test]
fn lines_with_dot_leaders_are_a_table() {
    let topic = topics("a.txt", "Стрижка ........ 900 ₽\nУкладка …… от 1 200 ₽\n".as_bytes()).remove(0);
    let dataset = &topic.tables[0].dataset;
    assert_eq!((dataset.name(1), dataset.cell(1, 1)), ("Укладка", "от 1 200 ₽"));
}

#[test]
fn a_page_reads_as_a_visitor_sees_it() {
    let page = "<!DOCTYPE html><div class='cookie-banner'>Мы используем cookie</div>\
        <ul><li><a href='/a'>Главная</a><li><a href='/b'>Цены</a><li><a href='/c'>Адреса</a></ul><h1>Салон</h1>\
        <div><div><h3>Маникюр</h3><p>60 минут</p><span class='price'><s>5000</s>3900 ₽</span><a href='/go'>Записаться</a></div>\
        <div><h3>Педикюр</h3><p>90 минут</p><span class='price'>900<sup>1</sup> ₽</span></div></div>\
        <p><sup>1</sup> Без покрытия.</p>\
        <details><summary>Есть парковка?</summary>Да, <a href='https://example.com/map'>во дворе</a>.</details>\
        <dl><dt>Можно с детьми?<dd>С шести лет.</dl>";
    insta::assert_snapshot!(text("a.html", page));
}

#[test]
fn a_block_of_names_beside_a_block_of_prices_is_a_table() {
    let page = "<div><div><p>Коррекция<p>Окрашивание<p>Укладка</div><div class='prices'><p>200<p>500<p>800</div></div>";
    assert!(text("a.html", page).contains("- Окрашивание — 500\n"));
}

#[test]
fn a_weight_does_not_run_into_the_price_beside_it() {
    let topic = topics(
        "a.txt",
        "Меню\n\nБорщ — 400 ₽\n\nКотлета      350      900 ₽\n".as_bytes(),
    )
    .remove(0);
    assert_eq!(topic.tables[0].dataset.cell(1, 1), "900 ₽");
}

#[test]
fn a_footnote_is_told_with_its_sentence() {
    let source = "Доставка бесплатная*. Подъём стоит 200 ₽.\n\nСборку делаем в тот же день.\n\n*При заказе от 5 000 ₽.";
    let read = text("a.txt", source);
    assert!(
        read.starts_with("Доставка бесплатная (при заказе от 5 000 ₽). Подъём"),
        "{read}"
    );
}

fn choice(hidden: &[&str], shown: &[&str]) -> ColumnChoice {
    let names = |names: &[&str]| names.iter().map(|name| (*name).to_owned()).collect();
    ColumnChoice {
        hidden: names(hidden),
        shown: names(shown),
    }
}

fn visible(file: &str, choice: &ColumnChoice) -> String {
    let outline = read("a.html", file.as_bytes()).unwrap();
    let topics = outline.visible_topics(&DocumentId::of("test", "a"), "a", choice);
    topics
        .iter()
        .flat_map(|topic| &topic.passages)
        .map(|passage| passage.text.as_str())
        .collect()
}

#[test]
fn what_the_goods_cost_their_seller_is_hidden_until_it_is_shown() {
    let shop = "<table><tr><th>Товар<th>Цена закуп.<th>Цена<th>Поставщик<tr><td>Рис<td>61<td>95<td>Колос</table>";
    let text = visible(shop, &ColumnChoice::default());
    assert!(
        text.contains("95") && !text.contains("61") && !text.contains("Колос"),
        "{text}"
    );
    assert!(visible(shop, &choice(&[], &["Цена закуп."])).contains("61"));
    let advice = lint(&read("a.html", shop.as_bytes()).unwrap(), &|_| false);
    assert_eq!(advice[0].message.reason, "private_columns");

    let scrap_yard = "<table><tr><th>Лом<th>Закупочная цена<tr><td>Медь<td>610<tr><td>Цинк<td>95</table>";
    assert!(visible(scrap_yard, &ColumnChoice::default()).contains("610"));
}

#[test]
fn a_table_that_was_not_understood_is_named_to_its_owner() {
    let file = "Изделие;Цена\nВизитки;900 1200 1500\nБланки;1400 1900 2600\n";
    let advice = lint(&read("a.csv", file.as_bytes()).unwrap(), &|_| false);
    assert_eq!(advice[0].message.reason, "muddled_table");
}

#[test]
fn a_question_under_a_bare_label_heads_its_answer() {
    let page = "<h3>Вопрос</h3><p>Не приходит письмо</p><h3>Ответ</h3><p>Проверьте папку «Спам».</p>\
                <h3>Вопрос</h3><p>Забыл пароль</p><h3>Ответ</h3><p>Нажмите «Восстановить».</p>";
    let text = text("a.html", page);
    assert!(text.contains("## Забыл пароль\n\nНажмите «Восстановить»."), "{text}");
}

#[test]
fn a_hidden_column_stays_hidden_when_it_is_renamed_or_goes_on_with_no_header() {
    let choice = choice(&["Закупка"], &["Товар", "Цена"]);
    let table = |name: &str| {
        format!("<table><tr><th>Товар<th>{name}<th>Цена<tr><td>Рис<td>61<td>95<tr><td>Мак<td>61<td>80</table>")
    };
    let continued = table("Закупка")
        + "<p>Дальше идут масла.</p><table><tr><td>Льняное<td>61<td>310<tr><td>Рыжиковое<td>61<td>280</table>";
    for file in [table("Закупка"), table("Цена поставщика"), continued] {
        let text = visible(&file, &choice);
        assert!(text.contains("95") && !text.contains("61"), "{text}");
    }
    let with_new_column = "<table><tr><th>Товар<th>Закупка<th>Цена<th>Опт<tr><td>Рис<td>61<td>95<td>88</table>";
    assert!(visible(with_new_column, &choice).contains("88"));
}
