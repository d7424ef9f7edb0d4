//! From paragraphs and tables to blocks. Where an author used no heading styles, headings are told by their looks.

use sufler_lang::clause_number;

use crate::{
    Block, Outline, captions,
    items::{self, Item},
    notes,
    table::{self, Cell},
};

const MOST_HEADING_CHARS: usize = 120;
/// A file with this many paragraphs that are questions is a list of questions and answers.
const MIN_QUESTIONS: usize = 3;
/// Below all that a style or a look can give: the caption of a group of rows.
pub(crate) const CAPTION_LEVEL: u8 = 20;

#[derive(Debug, Clone)]
pub(crate) enum Piece {
    Paragraph(Paragraph),
    Table(Vec<Vec<Cell>>),
    /// A name with its price, from a page that lays them out with no table.
    Item(Item),
    Page(usize),
    Sheet(String),
    /// What a table has become.
    Block(Block),
    /// Something that the file hides from its readers was left out here.
    Hidden,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Paragraph {
    pub(crate) text: String,
    /// A heading style's level; 0 for a title.
    pub(crate) level: Option<u8>,
    /// All of it.
    pub(crate) bold: bool,
    /// In points.
    pub(crate) size: Option<f32>,
}

impl From<String> for Paragraph {
    fn from(text: String) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }
}

pub(crate) fn tidy(text: &str) -> String {
    let visible = text
        .replace(['\u{ad}', '\u{200b}', '\u{feff}'], "")
        // Some fonts' tables give this look-alike for «ё».
        .replace('ѐ', "ё")
        .replace(['\u{f0b7}', '\u{f02d}', '\u{f0a7}', '•', '·'], "-");
    visible
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// «3. Цена», «II. Цена», «Статья 3», but not «3.1. …».
pub(crate) fn section_number(text: &str) -> Option<&str> {
    let named = [
        "Статья ",
        "Раздел ",
        "Глава ",
        "СТАТЬЯ ",
        "РАЗДЕЛ ",
        "Article ",
        "Section ",
    ]
    .iter()
    .find_map(|lead| text.strip_prefix(lead));
    let rest = named.unwrap_or(text);
    let (number, rest) = rest.split_at(
        rest.find(|c: char| !c.is_ascii_digit() && !"IVX".contains(c))
            .unwrap_or(rest.len()),
    );
    let is_titled = rest
        .strip_prefix('.')
        .is_some_and(|title| title.trim_start().starts_with(char::is_uppercase));
    ((1..=4).contains(&number.len()) && (is_titled || named.is_some())).then_some(number)
}

/// What sets a heading apart. The one that sorts first stands highest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Styled(u8),
    Looks {
        smallness: i32,
        is_numbered: bool,
        is_lower_case: bool,
    },
    Question,
}

pub(crate) fn outline(pieces: Vec<Piece>) -> Outline {
    let has_hidden = pieces.iter().any(|piece| matches!(piece, Piece::Hidden));
    let mut flat = Vec::new();
    flatten(pieces, &mut flat);
    let mut pieces = Vec::new();
    flatten(items::tabbed_grids(flat), &mut pieces);
    let mut pieces = items::gather(pieces);
    for piece in &mut pieces {
        if let Piece::Paragraph(paragraph) = piece {
            paragraph.text = spaced(tidy(&paragraph.text));
        }
    }
    let mut ranks = ranks(&pieces);
    // A heading with nothing under it is a line of text, such as the second line of a title.
    let mut next: Option<Option<Rank>> = None;
    for (piece, rank) in pieces
        .iter()
        .zip(&mut ranks)
        .rev()
        .filter(|(piece, _)| !matches!(piece, Piece::Page(_) | Piece::Sheet(_)))
    {
        let is_first = std::ptr::eq(piece, &pieces[0]) && next.is_some();
        rank.take_if(|own| next.is_none_or(|next| next.is_some_and(|next| next <= *own)) && !is_first);
        next = Some(*rank);
    }
    let mut order: Vec<Rank> = ranks.iter().flatten().copied().collect();
    order.sort();
    order.dedup();
    let block =
        |(piece, rank): (Piece, Option<Rank>)| match (piece, rank.and_then(|rank| order.binary_search(&rank).ok())) {
            (Piece::Paragraph(paragraph), Some(place)) => Some(Block::Heading {
                level: (place + 1).min(9) as u8,
                text: paragraph.text.trim_end_matches(':').into(),
                line: None,
            }),
            (Piece::Paragraph(paragraph), None) => Some(Block::Text(paragraph.text)),
            (Piece::Page(number), _) => Some(Block::Page(number)),
            (Piece::Sheet(name), _) => Some(Block::Sheet(name)),
            (Piece::Block(block), _) => Some(block),
            (Piece::Table(_) | Piece::Item(_) | Piece::Hidden, _) => None,
        };
    let mut blocks = crate::labelled_entries::gather(pieces.into_iter().zip(ranks).filter_map(block).collect());
    notes::resolve(&mut blocks);
    captions::complete_tables(&mut blocks);
    Outline {
        blocks,
        has_hidden,
        ..Outline::default()
    }
}

/// Gives pieces with no grids left, and a paragraph for each line that says something.
fn flatten(pieces: Vec<Piece>, flat: &mut Vec<Piece>) {
    for piece in pieces {
        match piece {
            Piece::Table(rows) => flatten(table::read(rows), flat),
            Piece::Paragraph(paragraph) => {
                let is_heading = paragraph.level.is_some();
                let lines = paragraph.text.split(|letter| letter == '\n' && !is_heading);
                for line in lines.filter(|line| line.contains(char::is_alphanumeric)) {
                    flat.push(Piece::Paragraph(Paragraph {
                        text: line.to_owned(),
                        ..paragraph
                    }));
                }
            }
            Piece::Block(Block::Text(text)) if text.lines().any(|line| items::priced_line(line).is_some()) => {
                flat.extend(text.lines().map(|line| Piece::Block(Block::Text(line.to_owned()))));
            }
            Piece::Hidden => {}
            other => flat.push(other),
        }
    }
}

/// People type «1.1.Текст».
fn spaced(mut text: String) -> String {
    let label = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(0);
    if label > 1 && text[..label].ends_with('.') && text[label..].starts_with(char::is_uppercase) {
        text.insert(label, ' ');
    }
    text
}

fn ranks(pieces: &[Piece]) -> Vec<Option<Rank>> {
    let paragraphs = || {
        pieces.iter().filter_map(|piece| {
            if let Piece::Paragraph(paragraph) = piece {
                Some(paragraph)
            } else {
                None
            }
        })
    };
    let mut sizes: Vec<_> = paragraphs()
        .filter_map(|paragraph| Some((paragraph.size?, paragraph.text.len())))
        .collect();
    sizes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (all, mut below) = (paragraphs().map(|paragraph| paragraph.text.len()).sum::<usize>(), 0);
    let unsized_text = all - sizes.iter().map(|(_, length)| length).sum::<usize>();
    let median = sizes.iter().find(|(_, length)| {
        below += length;
        2 * (below + unsized_text) >= all
    });
    let body = median
        .filter(|_| 2 * unsized_text < all)
        .map_or(12.0, |(size, _)| *size);
    let is_all_bold = 3 * paragraphs()
        .filter(|paragraph| paragraph.bold)
        .map(|paragraph| paragraph.text.len())
        .sum::<usize>()
        > 2 * all;
    let is_styled = paragraphs()
        .filter(|paragraph| paragraph.level.is_some_and(|level| level > 0))
        .count()
        > 1;

    let lists_questions = paragraphs().filter(|paragraph| paragraph.text.ends_with('?')).count() >= MIN_QUESTIONS;

    let rank = |at: usize| {
        let Piece::Paragraph(Paragraph {
            text,
            level,
            bold,
            size,
        }) = &pieces[at]
        else {
            return None;
        };
        let (length, number) = (text.chars().count(), section_number(text));
        // A heading's style is often borrowed for the clauses under it.
        let is_clause = clause_number(text).is_some() && (length > 60 || text.ends_with(['.', ';', ':']));
        if is_clause || length > MOST_HEADING_CHARS * if level.is_some() { 2 } else { 1 } {
            return None;
        }
        let next = pieces[at + 1..].iter().find(|piece| !matches!(piece, Piece::Page(_)));
        let heads_clauses = matches!(next, Some(Piece::Paragraph(next)) if clause_number(&next.text).is_some_and(|(clause, _)| clause.split('.').next() == number));
        let is_capitals = !text.contains(char::is_lowercase)
            && sufler_lang::words(text)
                .iter()
                .any(|word| word.known && word.is_subject() && word.form.chars().count() > 4);
        let extra = size.map_or(0.0, |size| size - body).max(0.0);
        let stands_out = *bold && !is_all_bold || extra >= 1.0 || is_capitals && !is_styled;
        let is_sentence = text.ends_with([',', ';'])
            || text.ends_with('.') && number.is_none()
            || text.starts_with(|c: char| c.is_lowercase() || matches!(c, '-' | '('))
            || text.contains("__")
            || notes::definition(text).is_some()
            || clause_number(text).is_some();
        let looks = match number {
            Some(_) => Rank::Looks {
                smallness: 0,
                is_numbered: true,
                is_lower_case: false,
            },
            None => Rank::Looks {
                smallness: -(extra as i32),
                is_numbered: false,
                is_lower_case: !is_capitals,
            },
        };
        // A question that stands alone heads its answer, however it looks.
        let is_asked = lists_questions && text.ends_with('?');
        let asked = is_asked.then_some(Rank::Question);
        level
            .map(Rank::Styled)
            .or((heads_clauses || stands_out && !is_sentence).then_some(looks))
            .or(asked)
    };
    let mut ranks: Vec<_> = (0..pieces.len()).map(rank).collect();
    // Authors give a style to some of a contract's sections and only bold type to others. They are of one rank.
    let is_section = |piece: &Piece| matches!(piece, Piece::Paragraph(Paragraph { text, .. }) if text.starts_with(char::is_numeric) && section_number(text).is_some());
    let mut sections: Vec<_> = pieces
        .iter()
        .zip(&mut ranks)
        .filter(|(piece, _)| is_section(piece))
        .filter_map(|(_, rank)| rank.as_mut())
        .collect();
    if let Some(lowest @ Rank::Looks { .. }) = sections.iter().map(|rank| **rank).max() {
        sections.iter_mut().for_each(|rank| **rank = lowest);
    }
    ranks
}
