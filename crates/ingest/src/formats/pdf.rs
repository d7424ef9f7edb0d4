//! A PDF stores letters and rules with their places. `page` makes paragraphs and tables of those.

mod letters;
mod repairs;
mod rules;

use pdf_extract::Document;
use sufler_domain::message;
use sufler_lang::{Word, words};

use super::{
    Read, damaged,
    page::{self, Page},
    scan,
};
use crate::{Outline, Scans, structure::outline};

const MAX_PAGES: usize = 5_000;
/// Recognition takes seconds a page, so the pages after this many stay unread.
const MAX_RECOGNISED_PAGES: usize = 100;
/// A page with a picture and fewer letters than this is a scan. A scanner's stamp is no text layer.
const MIN_LETTERS: usize = 40;

pub(super) fn read(bytes: &[u8], scans: Scans<'_>) -> Read<Outline> {
    let mut file = Document::load_mem(&repairs::with_padded_entries(bytes)).map_err(damaged)?;
    if file.is_encrypted() && file.decrypt("").is_err() {
        return Err(message!("file_protected"));
    }
    let ids: Vec<_> = file.get_pages().into_values().collect();
    if ids.len() > MAX_PAGES {
        return Err(message!("file_too_many_pages", pages = MAX_PAGES));
    }
    repairs::restate_widths(&mut file);
    let mut letters = letters::Letters::default();
    pdf_extract::output_doc(&file, &mut letters).map_err(damaged)?;
    let written = letters.into_pages();
    let sample: String = written
        .iter()
        .flat_map(|(words, _)| words)
        .take(4_000)
        .map(|word| format!("{} ", word.text))
        .collect();
    let has_no_letters = is_gibberish(&sample);
    if has_no_letters && matches!(scans, Scans::Skip) {
        return Err(message!("file_gibberish"));
    }

    let mut pages = Vec::new();
    let mut unread_pages = Vec::new();
    let mut recognised_pages = Vec::new();
    for (number, (id, (words, turn))) in (1..).zip(ids.into_iter().zip(written)) {
        let drawing = rules::read(&file, id, turn);
        let letter_count: usize = words
            .iter()
            .map(|word| word.text.matches(char::is_alphanumeric).count())
            .sum();
        if !has_no_letters && (letter_count >= MIN_LETTERS || !drawing.has_picture) {
            pages.push(
                Page {
                    words,
                    horizontal: drawing.horizontal,
                    vertical: drawing.vertical,
                }
                .parts(),
            );
            continue;
        }
        let recognised = match scans {
            Scans::Recognise(recogniser) if recognised_pages.len() < MAX_RECOGNISED_PAGES => {
                scan::read_page(recogniser, bytes, number)?
            }
            _ => None,
        };
        if recognised.is_some() {
            &mut recognised_pages
        } else {
            &mut unread_pages
        }
        .push(number);
        pages.push(recognised.unwrap_or_default().parts());
    }
    if unread_pages.is_empty() && pages.iter().all(Vec::is_empty) {
        return Err(message!("file_no_text"));
    }
    Ok(Outline {
        unread_pages,
        recognised_pages,
        ..outline(page::pieces(pages))
    })
}

fn is_gibberish(text: &str) -> bool {
    let letters = text.chars().filter(|c| !c.is_whitespace()).count();
    let is_odd = |c: &char| {
        c.is_control() && !c.is_whitespace() || matches!(c, '\u{c0}'..='\u{2ff}' | '\u{e000}'..='\u{f8ff}' | '\u{fffd}')
    };
    let words = words(text);
    let long = || {
        words
            .iter()
            .filter(|word| word.form.chars().count() > 4 && !word.is_number())
    };
    let (russian, latin): (Vec<&Word>, Vec<&Word>) = long().partition(|word| !word.form.is_ascii());
    let is_misspelt = |word: &&&Word| {
        word.form.contains(|c: char| c.is_ascii_digit()) || !word.form.contains(['a', 'e', 'i', 'o', 'u', 'y'])
    };
    let symbols = text.matches(|c: char| "!#$%&*+<=>?@[\\]^`{|}~".contains(c)).count();
    text.chars().filter(is_odd).count() * 3 > letters
        || symbols * 4 > letters
        || russian.len() > 30
            && russian.iter().filter(|word| word.known).count() * 10 < russian.len()
            && text.contains(['а', 'о', 'е'])
        || latin.len() > 30 && russian.is_empty() && latin.iter().filter(is_misspelt).count() * 5 > latin.len() * 3
}
