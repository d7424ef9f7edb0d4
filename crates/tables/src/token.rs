//! A row's name or a question as the things that are compared: words, numbers with their units, bands and weekdays.
//!
//! Both sides are read alike, so «3х2,5» meets «3*2.5», «0,5 л» meets «500 мл», and «20 км» lies in «от 15 до 30 км».

mod pieces;

use std::ops::Range;

use sufler_lang::{Class, Word, month};

pub(crate) use self::pieces::date_range_length;
use self::pieces::{Piece, pieces};
use crate::{Unit, VOCABULARY};

#[derive(Debug, Clone, PartialEq)]
pub struct Token {
    pub value: Value,
    /// The word itself, if the value is [`Value::Word`].
    pub word: Option<Word>,
    pub span: Range<usize>,
    /// Whether it stands in brackets.
    pub is_aside: bool,
    /// Whether it follows «без» or «не».
    pub is_negated: bool,
    /// Whether it is a number that goes on with a size or a code: the second of «80 на 80».
    pub is_joined: bool,
    /// Whether it is a number that is written onto letters: that of «М300» or «KT-2041».
    pub is_code: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value {
    Word,
    Number(f64, Option<Unit>),
    /// From and to, both included. An open end is infinite.
    Band(f64, f64, Option<Unit>),
    /// A unit with no number, as in «за час».
    Per(Unit),
    /// Days of the week, with Monday as the lowest bit.
    Days(u8),
}

impl Value {
    pub fn unit(self) -> Option<Unit> {
        match self {
            Self::Number(_, unit) | Self::Band(_, _, unit) => unit,
            Self::Per(unit) => Some(unit),
            Self::Word | Self::Days(_) => None,
        }
    }
}

/// Function words are left out.
pub fn tokens(text: &str) -> Vec<Token> {
    let pieces = pieces(text);
    let mut tokens: Vec<Token> = Vec::new();
    let mut is_negated = false;
    let mut at = 0;
    while let Some(piece) = pieces.get(at) {
        let rest = &pieces[at..];
        let after_number = tokens.last().is_some_and(|last| {
            matches!(last.value, Value::Number(..)) && at > 0 && last.span.end == pieces[at - 1].span.end
        });
        let is_by =
            after_number && VOCABULARY.by.has(&piece.form) && rest.get(1).is_some_and(|next| next.number.is_some());
        // «20 августа на 3 суток» is no size.
        let is_length = |unit: Option<Unit>| unit.is_none_or(|unit| unit.kind == "length");
        let is_size = || {
            tokens.last().is_some_and(|last| is_length(last.value.unit()))
                && amount(&rest[1..]).is_some_and(|(_, unit, _)| is_length(unit))
        };
        let is_by = is_by && (piece.form.chars().count() == 1 || is_size());
        let rest = &rest[usize::from(is_by)..];
        let is_code = piece.number.is_some() && at > 0 && !after_number && ["", "-", "‑"].contains(&&*piece.gap);
        let read = band(rest)
            .filter(|_| !(is_by || is_code || after_number && piece.joins()))
            .or_else(|| number(rest))
            .or_else(|| days(rest))
            .or_else(|| whole_month(rest))
            .or_else(|| per(&pieces, at));
        let (value, length) = read.unwrap_or((Value::Word, 1));
        at += length + usize::from(is_by);
        is_negated &= !piece.gap.contains([',', ';', '.', ')', '(']);

        let mut word = None;
        if value == Value::Word {
            let mut own = Word::new(&piece.form);
            if piece.is_code || VOCABULARY.by.has(&piece.form) && piece.form.chars().count() == 1 {
                own.class = Class::Name;
                own.lemmas = vec![own.form.clone()];
                own.known = false;
            } else if !own.is_content() && is_in_a_name(text, piece) {
                own.class = Class::Name;
            } else if VOCABULARY.negation.has(&piece.form) {
                is_negated = true;
                continue;
            } else if !own.is_content() || !piece.form.contains(char::is_alphabetic) {
                is_negated &= own.is_conjunction();
                continue;
            }
            word = Some(own);
        }
        tokens.push(Token {
            value,
            word,
            span: rest[0].span.start..rest[length - 1].span.end,
            is_aside: piece.is_aside,
            is_negated,
            is_code,
            is_joined: matches!(value, Value::Number(..)) && (is_by || after_number && piece.joins()),
        });
    }
    tokens
}

/// Tells the «Plus» of «iPhone 7 Plus» from an English sentence's own.
fn is_in_a_name(text: &str, piece: &Piece) -> bool {
    let is_capitalised = text[piece.span.clone()].starts_with(char::is_uppercase)
        && piece.span.start > 0
        && !piece.gap.contains(['.', '!', '?']);
    let is_foreign = text.contains(|letter| ('а'..='я').contains(&letter));
    piece.form.is_ascii() && piece.form.len() > 1 && (is_capitalised || is_foreign)
}

/// Reads a number with its multiplier and its unit, and tells how many pieces they take.
fn amount(pieces: &[Piece]) -> Option<(f64, Option<Unit>, usize)> {
    let first = pieces.first()?;
    let mut value = first.number?;
    if first.unit.is_some() {
        return Some((value, first.unit, 1));
    }
    let follows = |at: usize| {
        pieces
            .get(at)
            .filter(|next| next.gap.trim_matches([' ', '.', '-']).is_empty())
    };
    let mut length = 1;
    if follows(length).is_some_and(|next| VOCABULARY.thousand.has(&next.form)) {
        value *= 1e3;
        length += 1;
    }
    let unit = follows(length).and_then(|next| {
        let money = VOCABULARY.currency_sign(&next.form).map(|_| Unit::MONEY);
        VOCABULARY.unit_named(&next.form).or(money)
    });
    Some((value, unit, length + usize::from(unit.is_some())))
}

fn number(pieces: &[Piece]) -> Option<(Value, usize)> {
    if let Some((value, unit, length)) = amount(pieces) {
        return Some((Value::Number(value, unit), length));
    }
    // A currency's sign may come first.
    VOCABULARY
        .currency_sign(&pieces[0].form)
        .filter(|sign| **sign == pieces[0].form)?;
    let (value, _, length) = amount(&pieces[1..])?;
    Some((Value::Number(value, Some(Unit::MONEY)), length + 1))
}

fn band(pieces: &[Piece]) -> Option<(Value, usize)> {
    let is_negated = VOCABULARY.negation.has(&pieces[0].form);
    let lead = pieces.get(usize::from(is_negated))?;
    let says_from = VOCABULARY.from.has(&lead.form) || lead.gap.contains(['>', '≥']);
    let says_up_to = VOCABULARY.up_to.has(&lead.form) || lead.gap.contains(['<', '≤']);
    let is_worded = lead.number.is_none() && (says_from || says_up_to || VOCABULARY.range_start.has(&lead.form));
    let start = usize::from(is_negated) + usize::from(is_worded);
    let first = pieces.get(start)?;
    let (Value::Number(low, unit), length) = number(&pieces[start..])? else {
        return None;
    };
    let end = start + length;
    let next = pieces.get(end);

    let is_dashed = next.is_some_and(|next| ["-", "–", "—", "..", "…"].contains(&next.gap.trim()));
    let says_to = next.is_some_and(|next| VOCABULARY.range_end.has(&next.form));
    let top_at = end + usize::from(says_to);
    // «06-042» and «1-2-3» are codes.
    let is_code = |top_end: usize| {
        let is_padded = |piece: &Piece| piece.unit.is_none() && piece.is_padded();
        is_padded(first) || is_padded(&pieces[top_at]) || pieces.get(top_end).is_some_and(Piece::joins)
    };
    if (is_dashed || says_to)
        && let Some((high, top_unit, length)) = amount(&pieces[top_at..])
        && !is_code(top_at + length)
    {
        let scale = unit.zip(top_unit).map_or(1.0, |(own, top)| own.size / top.size);
        // «С 1 по 15 июня» names its month once.
        let low = if unit.is_none() && top_unit == Some(Unit::DATE) {
            low + (high / 100.0).floor() * 100.0
        } else {
            low
        };
        // Hours may end after midnight, and a season in the next year.
        let high = high + top_unit.and_then(Unit::period).filter(|_| high < low).unwrap_or(0.0);
        if low * scale < high {
            return Some((Value::Band(low * scale, high, top_unit.or(unit)), top_at + length));
        }
    }
    let is_hour_from = is_worded && unit.and_then(Unit::period).is_some() && !says_up_to;
    if says_from || says_up_to || is_hour_from {
        let value = if says_up_to != is_negated {
            Value::Band(f64::NEG_INFINITY, low, unit)
        } else {
            Value::Band(low, f64::INFINITY, unit)
        };
        return Some((value, end));
    }
    if !is_worded
        && pieces
            .get(start + 1)
            .is_some_and(|after| after.gap.starts_with("+ ") && after.number.is_none())
    {
        let unit = VOCABULARY.unit_named(&pieces[start + 1].form)?;
        return Some((Value::Band(low, f64::INFINITY, Some(unit)), start + 2));
    }
    // «10 и более».
    let onwards = pieces
        .get(end + 1)
        .filter(|_| !is_worded && next.is_some_and(|and| and.form.chars().count() <= 3));
    onwards.filter(|word| VOCABULARY.onwards.has(&word.form))?;
    Some((Value::Band(low, f64::INFINITY, unit), end + 2))
}

fn whole_month(pieces: &[Piece]) -> Option<(Value, usize)> {
    let start = |piece: &Piece| {
        month(&Word::new(&piece.form))
            .filter(|_| !piece.form.is_ascii())
            .map(|month| month as f64 * 100.0)
    };
    let first = start(&pieces[0])?;
    let last = pieces
        .get(1)
        .filter(|next| next.gap.contains(['-', '–', '—']))
        .and_then(start);
    let end = last.map_or(first, |last| if last < first { last + 1200.0 } else { last });
    Some((
        Value::Band(first + 1.0, end + 31.0, Some(Unit::DATE)),
        1 + usize::from(last.is_some()),
    ))
}

fn days(pieces: &[Piece]) -> Option<(Value, usize)> {
    let first = VOCABULARY.days_named(&pieces[0].form)?;
    let says_to = pieces.get(1).is_some_and(|next| VOCABULARY.range_end.has(&next.form));
    let last_at = 1 + usize::from(says_to);
    let last = pieces
        .get(last_at)
        .filter(|last| says_to || last.gap.contains(['-', '–', '—']))
        .and_then(|last| VOCABULARY.days_named(&last.form))
        .filter(|last| last.is_power_of_two() && first.is_power_of_two());
    let Some(last) = last else {
        return Some((Value::Days(first), 1));
    };
    let mut days = last;
    let mut day = first;
    while day != last {
        days |= day;
        day = if day == 1 << 6 { 1 } else { day << 1 };
    }
    Some((Value::Days(days), last_at + 1))
}

/// A unit of one letter is a unit only where nothing else could stand.
fn per(pieces: &[Piece], at: usize) -> Option<(Value, usize)> {
    let piece = &pieces[at];
    let starts_code = piece.is_code
        && pieces
            .get(at + 1)
            .is_some_and(|next| next.number.is_some() && !next.gap.contains(' '));
    let unit = VOCABULARY.unit_named(&piece.form).filter(|_| !starts_code)?;
    let is_expected = pieces.len() == 1
        || piece.gap.contains('/')
        || piece.gap.contains(',') && at + 1 == pieces.len()
        || at > 0 && VOCABULARY.per.has(&pieces[at - 1].form);
    (piece.form.chars().count() > 1 || is_expected).then_some((Value::Per(unit), 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> String {
        let unit = |unit: Option<Unit>| unit.map_or(String::new(), |unit| format!(":{}×{}", unit.kind, unit.size));
        let show = |token: &Token| match token.value {
            Value::Word => format!(
                "{}{}",
                if token.is_negated { "!" } else { "" },
                token.word.as_ref().unwrap().form
            ),
            Value::Number(value, own) => format!("{}{value}{}", if token.is_joined { "×" } else { "" }, unit(own)),
            Value::Band(low, high, own) => format!("{low}..{high}{}", unit(own)),
            Value::Per(own) => format!("per{}", unit(Some(own))),
            Value::Days(days) => format!("{days:07b}"),
        };
        tokens(text).iter().map(show).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn sizes_bands_and_days_are_read_however_they_are_typed() {
        for (texts, expected) in [
            (
                &["ВВГ 3х2,5", "ввг 3*2.5", "ВВГ 3 x 2,50", "ввг три на 2.5"][..],
                "ввг 3 ×2.5",
            ),
            (&["от 15 до 30 км", "15-30 км", "15–30км"], "15..30:length×1000000"),
            (&["не дороже 5 000 рублей", "до 5 тыс. руб."], "-inf..5000:money×1"),
            (&["10 шт и более", "от 10 штук"], "10..inf:pieces×1"),
            (&["Пн–Пт", "в будни", "с понедельника по пятницу"], "0011111"),
            (&["за кв. м", "за м2", "за квадратный метр"], "per:area×1"),
            (&["двухместный", "2-х местный"], "2 местный"),
            (&["06-042"], "6 ×42"),
            (&["витамин В12", "витамин в12"], "витамин в 12"),
            (&["маникюр без покрытия, в салоне"], "маникюр !покрытия салоне"),
        ] {
            for text in texts {
                assert_eq!(shown(text), expected, "{text}");
            }
        }
    }
}
