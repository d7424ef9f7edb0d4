//! Cutting a text into runs of letters and runs of digits.

use std::ops::Range;

use sufler_lang::{Class, Word, fold, leading_number, month};

use crate::{
    Unit, VOCABULARY,
    vocabulary::{SIGNS, is_letter},
};

const ROMAN: [&str; 4] = ["I", "II", "III", "IV"];

#[derive(Clone, Default)]
pub(super) struct Piece {
    pub(super) form: String,
    pub(super) number: Option<f64>,
    /// The unit that its own spelling gives it: that of a time of day, or of a date.
    pub(super) unit: Option<Unit>,
    pub(super) span: Range<usize>,
    /// What stands between it and the piece before it.
    pub(super) gap: String,
    pub(super) is_aside: bool,
    /// Whether it is a letter or two of a code, though they may spell a preposition: the «В» of «витамин В12».
    pub(super) is_code: bool,
}

impl Piece {
    /// Tells whether it is a number that a sign ties to the piece before it.
    pub(super) fn joins(&self) -> bool {
        self.number.is_some() && (["*", "×"].contains(&self.gap.trim()) || ["-", "/", ".", "\\"].contains(&&*self.gap))
    }

    pub(super) fn is_padded(&self) -> bool {
        self.form.starts_with('0') && self.form[1..].starts_with(|letter: char| letter.is_ascii_digit())
    }
}

pub(super) fn pieces(text: &str) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    let mut depth = 0_usize;
    let mut end = 0;
    let mut dates_end = 0;
    while let Some(gap_length) = text[end..].find(|letter: char| letter.is_ascii_digit() || is_letter(letter)) {
        let gap = &text[end..end + gap_length];
        let start = end + gap_length;
        let rest = &text[start..];
        depth = (depth + gap.matches(['(', '[']).count()).saturating_sub(gap.matches([')', ']']).count());
        let mut piece = Piece {
            gap: gap.to_owned(),
            is_aside: depth > 0,
            ..Piece::default()
        };
        if let Some((length, standard)) = spelling(rest) {
            end = start + length;
            for form in standard.split(' ') {
                piece.form = form.to_owned();
                piece.number = form.replace(',', ".").parse().ok();
                piece.span = start..end;
                pieces.push(piece.clone());
                piece.gap.clear();
            }
            continue;
        }
        if rest.starts_with(|letter: char| letter.is_ascii_digit()) {
            dates_end = date_range_length(rest).map_or(dates_end, |length| start + length);
            end = start
                + match date(rest).filter(|_| start < dates_end) {
                    Some((day, length)) => {
                        piece.number = Some(day);
                        piece.unit = Some(Unit::DATE);
                        length
                    }
                    None => read_number(rest, &mut piece),
                };
            piece.span = start..end;
            pieces.push(piece);
            continue;
        }
        end = start + word_length(rest);
        piece.span = start..end;
        piece.form = fold(&text[start..end]);
        let after = &text[end..];
        let follows_number = pieces.last().is_some_and(|last| last.number.is_some());
        if follows_number && is_numeral_ending(&piece, after) || ["'", "’"].contains(&gap) && !follows_number {
            continue;
        }
        piece.number = ROMAN
            .iter()
            .position(|numeral| *numeral == &text[start..end] && start > 0 && !text.is_ascii())
            .map(|place| place as f64 + 1.0);
        if piece.number.is_some() {
            pieces.push(piece);
            continue;
        }
        piece.is_code = is_code(text, &piece, pieces.is_empty()) && !(follows_number && VOCABULARY.by.has(&piece.form));
        push_word(&mut pieces, piece);
    }
    pieces
}

/// Reads «15.06» or «15.06.2026», and gives its length too.
fn date(text: &str) -> Option<(f64, usize)> {
    let length = text
        .find(|letter: char| !letter.is_ascii_digit() && letter != '.')
        .unwrap_or(text.len());
    let written = text[..length].trim_end_matches('.');
    let mut parts = written.split('.');
    let day: u8 = parts.next()?.parse().ok().filter(|day| (1..=31).contains(day))?;
    let month: u8 = parts
        .next()
        .filter(|month| month.len() == 2)?
        .parse()
        .ok()
        .filter(|month| (1..=12).contains(month))?;
    Some((f64::from(month) * 100.0 + f64::from(day), written.len()))
}

/// One date looks like a decimal, and only two in a row are told from those.
pub(crate) fn date_range_length(text: &str) -> Option<usize> {
    let (_, first) = date(text)?;
    let gap = text[first..].find(|letter: char| letter.is_ascii_digit())?;
    let joint = text[first..first + gap].trim_matches([' ', '.', 'г']);
    let (_, second) =
        date(&text[first + gap..]).filter(|_| ["-", "–", "—"].contains(&joint) || VOCABULARY.range_end.has(joint))?;
    Some(first + gap + second)
}

/// Finds a listed spelling, such as «кв. м», at the start of a text.
fn spelling(text: &str) -> Option<(usize, &'static str)> {
    for (written, standard) in &VOCABULARY.spellings {
        let Some(start) = text.get(..written.len()) else {
            continue;
        };
        let is_whole = !text[written.len()..].starts_with(char::is_alphanumeric);
        // A capital «М3» is a thread or a grade.
        let may_be_capital = written.chars().count() > 2;
        if is_whole
            && (start == written || may_be_capital && start.chars().flat_map(char::to_lowercase).eq(written.chars()))
        {
            return Some((written.len(), standard));
        }
    }
    None
}

fn word_length(text: &str) -> usize {
    if let Some(sign) = text.chars().next().filter(|first| SIGNS.contains(first)) {
        return sign.len_utf8();
    }
    let ends = |letter: char| !is_letter(letter) && letter != '\u{301}' || SIGNS.contains(&letter);
    text.find(ends).unwrap_or(text.len())
}

/// Returns the number's length. A space groups thousands only before round ones, since «57 108» may be two sizes.
fn read_number(text: &str, piece: &mut Piece) -> usize {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let mut end = digits(text);
    piece.form = text[..end].to_owned();
    while end <= 7 && text[end..].starts_with(' ') && digits(&text[end + 1..]) == 3 && text[end + 2..].starts_with("00")
    {
        if piece.form.len() > 2 && !text[end + 1..].starts_with('0') {
            break;
        }
        piece.form += &text[end + 1..end + 4];
        end += 4;
    }
    piece.number = piece.form.parse().ok();
    let Some(separator) = text[end..]
        .chars()
        .next()
        .filter(|next| matches!(next, '.' | ',' | ':'))
    else {
        return end;
    };
    let count = digits(&text[end + 1..]);
    let fraction = &text[end + 1..end + 1 + count];
    let after = &text[end + 1 + count..];
    if separator == ':' && count == 2 {
        piece.unit = Some(Unit::CLOCK);
        piece.number = piece
            .number
            .zip(fraction.parse::<f64>().ok())
            .map(|(hours, minutes)| hours + minutes / 60.0);
        return end + 3;
    }
    // «1.2.3» is a code, and «1,2,3» is a list.
    let goes_on = after.starts_with(separator) && digits(&after[1..]) > 0;
    if separator == ':'
        || count == 0
        || goes_on
        || piece.gap.starts_with(separator) && piece.gap.len() == 1 && separator == ','
    {
        return end;
    }
    piece.number = format!("{}.{fraction}", piece.form).parse().ok();
    end + 1 + count
}

/// Tells the «х» of «2-х местный» from that of «2х3».
fn is_numeral_ending(piece: &Piece, after: &str) -> bool {
    let is_before_number = after.trim_start().starts_with(|letter: char| letter.is_ascii_digit());
    let is_attached = piece.gap == "-" || piece.gap.is_empty() && VOCABULARY.unit_named(&piece.form).is_none();
    is_attached && !is_before_number && VOCABULARY.numeral_endings.has(&piece.form)
}

fn is_code(text: &str, piece: &Piece, is_first: bool) -> bool {
    let written = &text[piece.span.clone()];
    let after = &text[piece.span.end..];
    let length = written.chars().count();
    if length > 3 || !written.starts_with(char::is_alphabetic) {
        return false;
    }
    let touches_number = after
        .trim_start_matches('-')
        .starts_with(|letter: char| letter.is_ascii_digit());
    let starts_sentence = is_first || piece.gap.contains(['.', '!', '?']);
    let is_capital = !written.contains(char::is_lowercase) && text.contains(char::is_lowercase);
    let ends_phrase = !after
        .trim_start()
        .starts_with(|letter: char| letter.is_alphanumeric() || "«\"".contains(letter));
    touches_number || is_capital && (length > 1 || !starts_sentence) || length == 1 && ends_phrase && !is_first
}

/// A numeral becomes a number, also at the start of a compound.
fn push_word(pieces: &mut Vec<Piece>, mut piece: Piece) {
    let word = Word::new(&piece.form);
    if let Some(month) = month(&word).filter(|_| word.form != "may")
        && let Some(day) = pieces
            .last_mut()
            .filter(|last| last.unit.is_none() && last.number.is_some_and(|day| day <= 31.0))
    {
        day.number = day.number.map(|day| month as f64 * 100.0 + day);
        day.unit = Some(Unit::DATE);
        day.span.end = piece.span.end;
        return;
    }
    let may_be_numeral = matches!(word.class, Class::Number | Class::Adjective)
        || piece.form.is_ascii()
        || VOCABULARY.numeral_nouns.has(&piece.form);
    if may_be_numeral && !piece.is_code && !VOCABULARY.thousand.has(&piece.form) {
        piece.number = leading_number(std::slice::from_ref(&word)).map(|(value, _)| value);
    }
    // «Двадцать пять».
    if let Some(value) = piece.number
        && let Some(last) = pieces
            .last_mut()
            .filter(|last| last.form.starts_with(char::is_alphabetic) && piece.gap == " ")
        && let Some(round) = last
            .number
            .filter(|round| *round >= 20.0 && round % 10.0 == 0.0 && value < *round)
    {
        last.number = Some(round + value);
        last.span.end = piece.span.end;
        return;
    }
    for (count, prefix) in (1..).zip(&VOCABULARY.numeral_prefixes) {
        if let Some(rest) = piece.form.strip_prefix(prefix).map(String::from)
            && word.class == Class::Adjective
            && rest.chars().count() > 4
        {
            pieces.push(Piece {
                number: Some(f64::from(count)),
                ..piece.clone()
            });
            piece.form = rest;
            piece.gap.clear();
            break;
        }
    }
    pieces.push(piece);
}
