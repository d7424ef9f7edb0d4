//! A cell that holds a figure: «900», «от 1 200 ₽/м²», «$4.50», «500–700 руб.».

use sufler_lang::{Language, fold};

use crate::{
    VOCABULARY,
    vocabulary::{SIGNS, forms, is_letter},
};

/// A figure may be followed by this many words, such as «за один зуб».
const MAX_TRAILING_WORDS: usize = 4;

#[derive(Debug, Clone, PartialEq)]
pub struct Figure {
    pub value: f64,
    /// The top of a range.
    pub upper: Option<f64>,
    /// Whether the real figure may be higher, as after «от».
    pub is_minimum: bool,
    /// Its currency's sign.
    pub currency: Option<&'static str>,
    /// What follows the figure and its currency, folded: «/м²», «за час», «сутки».
    pub tail: String,
}

impl Figure {
    pub fn parse(cell: &str) -> Option<Self> {
        let text = fold(cell);
        let (lead, rest) = text.split_at(text.find(|letter: char| letter.is_ascii_digit())?);
        let mut currency = None;
        let mut is_minimum = false;
        for form in forms(lead) {
            if VOCABULARY.from.has(form) {
                is_minimum = true;
            } else if form.starts_with(SIGNS) || form.len() > 2 && form.is_ascii() {
                currency = Some(VOCABULARY.currency_sign(form)?);
            } else if !VOCABULARY.up_to.has(form) {
                return None;
            }
        }
        if crate::token::date_range_length(rest).is_some() {
            return None;
        }
        let (mut value, mut rest) = leading_number(rest)?;
        if lead.ends_with(['-', '−']) {
            value = -value;
        }
        let mut upper = None;
        if let Some((top, after)) = range_top(rest) {
            // Accountants write «1500-00» for roubles and kopecks.
            upper = Some(top).filter(|top| *top > value);
            rest = if upper.is_some() || top == 0.0 { after } else { rest };
        }
        let (word, after) = leading_word(rest);
        if VOCABULARY.thousand.has(word) {
            value *= 1e3;
            upper = upper.map(|top| top * 1e3);
            rest = after;
        }
        let (word, after) = leading_word(rest);
        if let Some(sign) = VOCABULARY.currency_sign(word) {
            currency = Some(sign);
            rest = after;
        }
        let tail = rest.trim_matches([' ', '.', ',', ';', '=', '-', '*']).to_owned();
        let may_have_remark = currency.is_some() || tail.starts_with('(');
        let outside_brackets = tail
            .split(|letter| letter == '(' && may_have_remark)
            .next()
            .unwrap_or_default();
        if forms(outside_brackets).count() > MAX_TRAILING_WORDS {
            return None;
        }
        Some(Self {
            value,
            upper,
            is_minimum,
            currency: currency.or_else(|| VOCABULARY.currency_in(&tail).filter(|_| tail.starts_with('/'))),
            tail,
        })
    }

    /// Tells whether nothing but a currency stands by the number.
    pub fn is_bare(&self) -> bool {
        // For want of a rouble sign, people use a font that draws it in place of a letter, or a letter that looks like it.
        let is_drawn_sign = self.tail.chars().count() == 1
            && self.tail.starts_with(is_foreign_letter)
            && VOCABULARY.unit_named(&self.tail).is_none();
        is_drawn_sign || !self.tail.contains(char::is_alphanumeric) && !self.tail.contains('%')
    }

    /// Tells whether it may be a price: it has a currency, or no unit but one that it is charged by.
    pub fn may_be_money(&self) -> bool {
        let is_rate = self.tail.starts_with(['/', '(', '+']) || VOCABULARY.per.starts(&self.tail);
        self.currency.is_some() || self.is_bare() || is_rate
    }

    /// Tells whether it is one sum, and not «500/700» or «500 + 10%».
    pub fn is_single(&self) -> bool {
        let rest = self.tail.trim_start_matches(['/', ' ', '\\']);
        let is_per_amount = rest.contains(char::is_alphabetic) && VOCABULARY.currency_in(rest).is_none();
        !rest.starts_with(['+', '%']) && (!rest.starts_with(|letter: char| letter.is_ascii_digit()) || is_per_amount)
    }
}

pub(crate) fn is_foreign_letter(letter: char) -> bool {
    letter.is_alphabetic() && !('А'..='я').contains(&letter)
}

fn leading_word(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches([' ', '.']);
    text.split_at(text.find(|letter| !is_letter(letter)).unwrap_or(text.len()))
}

fn range_top(text: &str) -> Option<(f64, &str)> {
    let (word, after) = leading_word(text);
    let text = if VOCABULARY.currency_sign(word).is_some() {
        after.trim_start_matches('.')
    } else {
        text
    };
    let (word, after) = leading_word(text);
    let top = match text.trim_start().strip_prefix(['-', '–', '—']) {
        Some(top) => top,
        None if VOCABULARY.range_end.has(word) => after,
        None => return None,
    };
    leading_number(top.trim_start().trim_start_matches(SIGNS))
}

/// Reads «1 200,50», «1,200.50» and «1.200». Three digits after a point or a comma are thousands, as they are in prices.
fn leading_number(text: &str) -> Option<(f64, &str)> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let mut end = digits(text);
    let mut number = text[..end].to_owned();
    let may_group = (1..=3).contains(&end) && !text.starts_with('0');
    let mut grouped_by = None;
    while let Some(separator) = text[end..].chars().next() {
        let start = end + separator.len_utf8();
        let count = digits(&text[start..]);
        let is_group = may_group && count == 3 && grouped_by.is_none_or(|earlier| earlier == separator);
        if is_group && matches!(separator, ' ' | '\u{a0}' | '\u{202f}' | '\'' | '’' | '‘' | '.' | ',') {
            grouped_by = Some(separator);
            end = start + count;
            number += &text[start..end];
            continue;
        }
        // People type «80=50» and «80, 00» too.
        if separator == '=' && count == 2 {
            end = start + count;
            number.extend([".", &text[start..end]]);
        } else if separator == ',' && text[start..].starts_with(" 00") && digits(&text[start + 1..]) == 2 {
            end = start + " 00".len();
        } else if count > 0 && matches!(separator, '.' | ',') {
            end = start + count;
            number.extend([".", &text[start..end]]);
        }
        break;
    }
    Some((number.parse().ok()?, &text[end..]))
}

/// Writes a number with hundredths only if it has them. Russian sets its thousands apart.
pub fn written(value: f64, language: Language) -> String {
    let (thousands, point) = match language {
        Language::Russian => (" ", ','),
        Language::English => ("", '.'),
    };
    let rounded = format!("{:.2}", (value.abs() * 100.0 + 1e-6).round() / 100.0);
    let (whole, hundredths) = rounded.split_once('.').unwrap_or((&rounded, "00"));
    let mut text = String::from(if value < 0.0 { "−" } else { "" });
    for (index, digit) in whole.chars().enumerate() {
        if index > 0 && (whole.len() - index) % 3 == 0 {
            text += thousands;
        }
        text.push(digit);
    }
    if hundredths != "00" {
        text.push(point);
        text += hundredths;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_price_is_read_however_it_is_written() {
        for (cell, value, upper, currency, tail) in [
            ("1 200,50", 1200.5, None, None, ""),
            ("$1,200.50", 1200.5, None, Some("$"), ""),
            ("1.200 руб.", 1200.0, None, Some("₽"), ""),
            ("0,125", 0.125, None, None, ""),
            ("1500-00", 1500.0, None, None, ""),
            ("от 500 до 700 р.", 500.0, Some(700.0), Some("₽"), ""),
            ("500р - 700р", 500.0, Some(700.0), Some("₽"), ""),
            ("350 руб./м2", 350.0, None, Some("₽"), "/м2"),
            ("1,5 тыс. руб. за час", 1500.0, None, Some("₽"), "за час"),
        ] {
            let figure = Figure::parse(cell).unwrap();
            assert_eq!(
                (figure.value, figure.upper, figure.currency, &*figure.tail),
                (value, upper, currency, tail),
                "{cell}"
            );
        }
        for cell in ["Цена от 10 шт", "R13", "договорная", "5 причин прийти к нам ещё раз"]
        {
            assert_eq!(Figure::parse(cell), None, "{cell}");
        }
    }

    #[test]
    fn two_prices_in_a_cell_are_no_sum() {
        let is_single = |cell| Figure::parse(cell).unwrap().is_single();
        assert!(is_single("500 ₽/100 г") && is_single("от 500"));
        assert!(!is_single("500/700") && !is_single("500/700 руб.") && !is_single("500 + 10%"));
    }

    #[test]
    fn a_sum_is_written_as_its_language_writes_it() {
        assert_eq!(written(1_234_567.005, Language::Russian), "1 234 567,01");
        assert_eq!(written(1200.5, Language::English), "1200.50");
    }
}
