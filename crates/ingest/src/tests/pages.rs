//! PDFs, which are read by position, and scans.

use std::io;

use pdf_extract::{Object, Stream, dictionary};

use super::*;

/// Makes a PDF of these pages' drawing commands. `/F` is a font, and `/I` a picture.
pub(super) fn pdf(pages: &[String]) -> Vec<u8> {
    let mut file = pdf_extract::Document::with_version("1.5");
    let root = file.new_object_id();
    let font = file.add_object(
        dictionary! {"Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Courier", "Encoding" => "WinAnsiEncoding"},
    );
    let pixel = dictionary! {"Subtype" => "Image", "Width" => 1, "Height" => 1, "ColorSpace" => "DeviceGray", "BitsPerComponent" => 8};
    let picture = file.add_object(Stream::new(pixel, vec![b' ']));
    let mut kids: Vec<Object> = Vec::new();
    for commands in pages {
        let content = file.add_object(Stream::new(dictionary! {}, commands.clone().into()));
        kids.push(
            file.add_object(dictionary! {"Type" => "Page", "Parent" => root, "Contents" => content})
                .into(),
        );
    }
    let size = [0, 0, 595, 842].map(Object::from).to_vec();
    let resources = dictionary! {"Font" => dictionary! {"F" => font}, "XObject" => dictionary! {"I" => picture}};
    let tree = dictionary! {"Type" => "Pages", "Count" => kids.len() as i64, "Kids" => kids, "MediaBox" => size, "Resources" => resources};
    file.objects.insert(root, tree.into());
    let catalog = file.add_object(dictionary! {"Type" => "Catalog", "Pages" => root});
    file.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    file.save_to(&mut bytes).unwrap();
    bytes
}

/// Writes lines downwards from the top of the page, `left` points from its edge.
pub(super) fn column(left: u32, lines: &[&str]) -> String {
    let text: String = lines.iter().map(|line| format!("({line}) Tj T* ")).collect();
    format!("BT /F 12 Tf 14 TL {left} 800 Td {text}ET\n")
}

const SCAN: &str = "595 0 0 842 0 0 cm /I Do";

#[test]
fn a_pdf_loses_its_running_headers_and_its_hyphens_and_keeps_its_pages() {
    let page = |number: usize, what: &str| {
        let first = format!("1.{number}. The {what} is due on the day of deli-");
        column(
            50,
            &[
                "Acme terms",
                &first,
                &format!("very of the {what}."),
                &format!("Page {number}"),
            ],
        )
    };
    let file = pdf(&[page(1, "price"), page(2, "fee"), page(3, "tax")]);
    let passages = topics("a", &file).remove(0).passages;
    assert_eq!(
        (&*passages[1].text, passages[1].citation.page),
        ("The fee is due on the day of delivery of the fee.", Some(2))
    );
    assert_eq!(passages.len(), 3);
}

#[test]
fn a_table_drawn_column_by_column_keeps_its_rows_across_pages() {
    let first = column(420, &["Weekend", "$25", "$40", "$18"])
        + &column(50, &["Service", "Small car wash", "Van wash", "Wax"])
        + &column(300, &["Weekday", "$20", "$35", "$15"]);
    let second = column(50, &["Engine wash", "Polish", "Seats"])
        + &column(300, &["$50", "$70", "$30"])
        + &column(420, &["$55", "$80", "$33"]);
    insta::assert_snapshot!(text("a.pdf", pdf(&[first, second])));
}

#[test]
fn two_columns_of_prose_are_read_one_after_the_other() {
    let left = [
        "We deliver every order within",
        "two days of its payment, and",
        "the driver calls you one hour",
        "before he comes to your door,",
        "so that you need not wait at",
        "home for the whole of the day.",
    ];
    let right = [
        "Goods may be returned within",
        "two weeks if they are unused,",
        "and the money goes back to the",
        "card that paid for the order,",
        "which takes the bank up to ten",
        "days after we have sent it on.",
    ];
    let read = text("a.pdf", pdf(&[column(320, &right) + &column(50, &left)]));
    assert!(
        read.contains(&left.join(" ")) && read.contains(&right.join(" ")),
        "{read}"
    );
}

/// It finds the same two priced lines in every picture.
struct Recorded;

impl Recogniser for Recorded {
    fn draw(&self, _: &[u8], _: usize, _: u32) -> io::Result<Vec<u8>> {
        Ok(b"P5 2 2 255\n\xff\xff\xff\xff".into())
    }

    fn recognise(&self, _: &[u8]) -> io::Result<String> {
        let mut table = String::new();
        for (line, name, price) in [
            (1, "Услуга", "Цена"),
            (2, "Стрижка", "900"),
            (3, "Укладка", "1200"),
            (4, "Маска", "700"),
        ] {
            for (left, word) in [(200, name), (1500, price)] {
                table += &format!(
                    "5\t1\t1\t1\t{line}\t1\t{left}\t{}\t200\t40\t95\t{word}\n",
                    300 + line * 60
                );
            }
        }
        Ok(table)
    }
}

#[test]
fn a_scanned_page_is_named_as_unread_until_it_is_recognised() {
    let file = pdf(&[column(50, &["We are open every day from nine until six."]), SCAN.into()]);
    let advice = |outline: &Outline| -> Vec<String> {
        lint(outline, &|_| true)
            .into_iter()
            .map(|advice| advice.message.english)
            .collect()
    };
    let quick = read("a.pdf", &file).unwrap();
    assert!(quick.wants_recognition());
    assert!(advice(&quick)[0].contains("were not read: 2."), "{:?}", advice(&quick));

    let full = read_with("a.pdf", &file, Scans::Recognise(&Recorded)).unwrap();
    assert!(!full.wants_recognition());
    assert!(advice(&full)[0].contains("recognised from pictures: 2."));
    let passages = full.topics(&DocumentId::of("test", "a"), "a").remove(0).passages;
    let marks: Vec<_> = passages
        .iter()
        .map(|passage| {
            (
                passage.text.contains("Укладка — цена: 1200"),
                passage.citation.recognised,
            )
        })
        .collect();
    assert_eq!(marks, [(false, false), (true, true)], "{}", full.text());
}

#[test]
fn a_file_that_is_all_scans_is_refused_with_what_to_install() {
    let file = pdf(&[SCAN.into()]);
    assert!(
        read("a.pdf", &file)
            .unwrap_err()
            .to_string()
            .contains("Install Tesseract")
    );
    assert!(read_with("a.pdf", &file, Scans::Defer).unwrap().wants_recognition());
}
