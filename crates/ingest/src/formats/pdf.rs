//! A PDF stores letters and their places. Lines, paragraphs and running headers are worked out here.

use std::collections::HashMap;

use pdf_extract::{Document, MediaBox, OutputDev, OutputError, Transform};
use sufler_domain::message;
use sufler_lang::{Word, words};

use super::{Read, damaged, plain::starts_an_item};
use crate::structure::{Paragraph, Piece};

const MAX_PAGES: usize = 5_000;
/// How many lines at a page's top and bottom may be a running header.
const MARGIN_LINES: usize = 2;

struct Line {
    text: String,
    left: f64,
    right: f64,
    y: f64,
    size: f64,
}

#[derive(Default)]
struct Pages(Vec<Vec<Line>>);

pub(super) fn read(bytes: &[u8]) -> Read<Vec<Piece>> {
    let mut file = Document::load_mem(bytes).map_err(damaged)?;
    if file.is_encrypted() && file.decrypt("").is_err() {
        return Err(message!("file_protected"));
    }
    if file.get_pages().len() > MAX_PAGES {
        return Err(message!("file_too_many_pages", pages = MAX_PAGES));
    }
    let mut pages = Pages::default();
    pdf_extract::output_doc(&file, &mut pages).map_err(damaged)?;
    let mut pages = pages.0;
    pages
        .iter_mut()
        .for_each(|lines| lines.retain(|line| !line.text.trim().is_empty()));
    drop_running_lines(&mut pages);

    let sample: String = pages
        .iter()
        .flatten()
        .take(400)
        .flat_map(|line| [&line.text, " "])
        .collect();
    // A scanner's stamp is no text layer.
    if pages
        .iter()
        .flatten()
        .map(|line| line.text.matches(char::is_alphanumeric).count())
        .sum::<usize>()
        < 10 * pages.len().max(1)
        && !is_gibberish(&sample)
    {
        return Err(message!("file_no_text_layer"));
    }
    if is_gibberish(&sample) {
        return Err(message!("file_gibberish"));
    }
    Ok(paragraphs(&pages))
}

impl OutputDev for Pages {
    fn begin_page(&mut self, _: u32, _: &MediaBox, _: Option<(f64, f64, f64, f64)>) -> Result<(), OutputError> {
        self.0.push(Vec::new());
        Ok(())
    }

    fn output_character(
        &mut self,
        place: &Transform,
        width: f64,
        _: f64,
        size: f64,
        letter: &str,
    ) -> Result<(), OutputError> {
        let Some(lines) = self.0.last_mut() else { return Ok(()) };
        // Along the baseline and across it, however the page is turned.
        let (scale, height) = (
            place.m11.hypot(place.m12).max(f64::EPSILON),
            place.m21.hypot(place.m22) * size.abs(),
        );
        let (x, y) = (
            (place.m31 * place.m11 + place.m32 * place.m12) / scale,
            (place.m32 * place.m11 - place.m31 * place.m12) / scale,
        );
        let right = x + width * size * scale;
        match lines
            .last_mut()
            .filter(|line| (line.y - y).abs() < 0.6 * height.max(line.size) && x > line.right - 2.0 * height)
        {
            Some(line) => {
                line.text
                    .extend([if x > line.right + 0.12 * height { " " } else { "" }, letter]);
                if !letter.trim().is_empty() {
                    (line.right, line.size) = (
                        right,
                        if letter.contains(char::is_alphabetic) {
                            height
                        } else {
                            line.size
                        },
                    );
                }
            }
            None => lines.push(Line {
                text: letter.into(),
                left: x,
                right,
                y,
                size: height,
            }),
        }
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}

/// Drops what stands at the edge of most pages, its figures apart.
fn drop_running_lines(pages: &mut [Vec<Line>]) {
    let at_edges = |lines: &[Line]| {
        let mut heights: Vec<f64> = lines.iter().map(|line| line.y).collect();
        heights.sort_by(f64::total_cmp);
        let edge = |index: usize| heights.get(index).copied();
        let (low, high) = (edge(MARGIN_LINES - 1), edge(heights.len().wrapping_sub(MARGIN_LINES)));
        move |line: &Line| low.is_none_or(|low| line.y <= low) || high.is_none_or(|high| line.y >= high)
    };
    let key = |line: &Line| {
        (
            line.text.replace(|c: char| c.is_numeric() || c.is_whitespace(), ""),
            (line.y / 8.0).round() as i64,
        )
    };
    let mut counts = HashMap::<_, usize>::new();
    for lines in pages.iter() {
        let is_at_edge = at_edges(lines);
        let keys: std::collections::HashSet<_> = lines.iter().filter(|line| is_at_edge(line)).map(key).collect();
        keys.into_iter().for_each(|key| *counts.entry(key).or_default() += 1);
    }
    let least = (pages.len() * 2 / 5).max(2);
    for lines in pages {
        let is_at_edge = at_edges(lines);
        lines.retain(|line| !(is_at_edge(line) && counts.get(&key(line)).is_some_and(|count| *count >= least)));
    }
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

fn paragraphs(pages: &[Vec<Line>]) -> Vec<Piece> {
    let (mut pieces, mut open) = (Vec::new(), None::<(usize, &Line, f64)>);
    for (number, lines) in (1..).zip(pages) {
        pieces.push(Piece::Page(number));
        let margin = lines.iter().map(|line| line.right).fold(f64::MIN, f64::max);
        for (index, line) in lines.iter().enumerate() {
            let text = line.text.trim();
            let goes_on = |(_, last, margin): &(usize, &Line, f64)| {
                // A line was wrapped if the next one's first word would not have fitted on it.
                let first_word = text.split(' ').next().unwrap_or_default().chars().count() as f64
                    * (line.right - line.left)
                    / line.text.chars().count() as f64;
                let is_wrapped = last.right + first_word + 1.5 * line.size > *margin
                    && !last.text.trim_end().ends_with(['.', ':', ';', '!', '?']);
                let is_near = index == 0
                    || (0.0..1.7 * line.size).contains(&(last.y - line.y))
                    || text.starts_with(char::is_lowercase);
                is_near
                    && (last.size - line.size).abs() < 0.6
                    && !starts_an_item(text)
                    && (is_wrapped || text.starts_with(char::is_lowercase))
            };
            let continued = open.filter(goes_on).map(|(at, ..)| at);
            match continued.and_then(|at| pieces.get_mut(at)) {
                Some(Piece::Paragraph(paragraph)) => join(&mut paragraph.text, text),
                _ => pieces.push(Piece::Paragraph(Paragraph {
                    size: Some((line.size * 2.0).round() as f32 / 2.0),
                    ..text.to_owned().into()
                })),
            }
            open = Some((continued.unwrap_or(pieces.len() - 1), line, margin));
        }
    }
    pieces
}

/// A hyphen at a line's end goes, unless both sides of it are words and the whole is not: «бизнес-класс».
fn join(text: &mut String, next: &str) {
    let Some(head) = text
        .strip_suffix(['-', '\u{ad}', '\u{2010}'])
        .filter(|head| head.ends_with(char::is_alphabetic))
    else {
        return text.extend([" ", next]);
    };
    let (first, second) = (
        head.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default(),
        next.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default(),
    );
    let is_compound = !second.starts_with(char::is_lowercase)
        || matches!(second, "либо" | "нибудь")
        || !Word::new(&[first, second].concat()).known && Word::new(first).known && Word::new(second).known;
    *text = [head, if is_compound { "-" } else { "" }, next].concat();
}
