//! Finding phone numbers in text. Booking and redaction both read them here, so a number that is taken is also hidden.
//!
//! People group digits as they please, and put a time or a date right beside them. So the text is cut into runs of digit
//! groups, and the `phonenumber` crate says which stretch of a run is a number.

use std::{collections::HashMap, ops::Range};

use phonenumber::{Metadata, Mode, metadata::DATABASE};

const FEWEST_DIGITS: usize = 10;
const MOST_DIGITS: usize = 15;
/// Fewer digits than this are not taken even for a mistyped number.
const FEWEST_MISTYPED_DIGITS: usize = 5;
const LONGEST_SEPARATOR: usize = 3;
const SPACES: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\u{2009}'];
const MARKS: [char; 8] = ['(', ')', '-', '–', '‑', '—', '.', '_'];
/// The countries whose numbers Russian speakers write with no plus. Any other long number is more likely an order's.
const NEIGHBOURS: [&str; 13] = [
    "375", "380", "998", "996", "995", "994", "993", "992", "374", "373", "372", "371", "370",
];

#[derive(Debug, Clone, PartialEq)]
pub struct Phone {
    pub span: Range<usize>,
    pub digits: String,
    /// In international form. `None` if the digits look like a phone but are not one.
    pub number: Option<String>,
}

/// In the order of the text.
pub fn phones(text: &str) -> Vec<Phone> {
    let mut reader = Reader {
        text,
        verdicts: HashMap::new(),
        found: Vec::new(),
    };
    let groups = groups(text);
    for run in groups.chunk_by(|a, b| is_separator(&text[a.end..b.start])) {
        reader.read_run(run);
    }
    reader.found
}

fn is_separator(gap: &str) -> bool {
    gap.chars().count() <= LONGEST_SEPARATOR && gap.chars().all(|c| SPACES.contains(&c) || MARKS.contains(&c))
}

/// The groups of digits that may be parts of a phone: not those of a time, a date, or a code with Latin letters.
fn groups(text: &str) -> Vec<Range<usize>> {
    let mut groups = Vec::new();
    let mut at = 0;
    while let Some(gap) = text[at..].find(|c: char| c.is_ascii_alphanumeric()) {
        let start = at + gap;
        let rest = &text[start..];
        if let Some(length) = date_or_time_length(rest) {
            at = start + length;
            continue;
        }
        let token = &rest[..rest.bytes().take_while(u8::is_ascii_alphanumeric).count()];
        at = start + token.len();
        let digits = token.trim_matches(|c: char| c.is_ascii_alphabetic());
        let is_whole_phone = (FEWEST_DIGITS..=MOST_DIGITS).contains(&digits.len());
        if digits.bytes().all(|byte| byte.is_ascii_digit()) && (digits == token || is_whole_phone) {
            let first = start + token.bytes().take_while(u8::is_ascii_alphabetic).count();
            groups.push(first..first + digits.len());
        }
    }
    groups
}

/// The length of the date or the time that a text starts with.
fn date_or_time_length(text: &str) -> Option<usize> {
    const SHAPES: [&str; 5] = ["00.00.0000", "0.00.0000", "2000-00-00", "00:00", "0:00"];
    let fits = |shape: &&str| {
        let matches = |(wanted, byte): (u8, u8)| wanted == byte || wanted == b'0' && byte.is_ascii_digit();
        let is_shaped = shape.bytes().zip(text.bytes()).filter(|pair| matches(*pair)).count() == shape.len();
        is_shaped && !text[shape.len()..].starts_with(|c: char| c.is_ascii_digit())
    };
    SHAPES.into_iter().find(fits).map(str::len)
}

struct Reader<'a> {
    text: &'a str,
    /// The library's verdict on each international number that it was asked about.
    verdicts: HashMap<String, Option<String>>,
    found: Vec<Phone>,
}

impl Reader<'_> {
    fn read_run(&mut self, run: &[Range<usize>]) {
        let mut first_unread = 0;
        let mut start = 0;
        while start < run.len() {
            let Some((length, number)) = self.number_at(&run[start..]) else {
                start += 1;
                continue;
            };
            self.add_mistyped(&run[first_unread..start]);
            self.add(&run[start..start + length], Some(number));
            start += length;
            first_unread = start;
        }
        self.add_mistyped(&run[first_unread..]);
    }

    /// The shortest number that these groups start with, and how many of them it takes.
    fn number_at(&mut self, groups: &[Range<usize>]) -> Option<(usize, String)> {
        let has_plus = self.plus_before(groups[0].start).is_some();
        let mut digits = String::new();
        for (length, group) in (1..).zip(groups) {
            digits += &self.text[group.clone()];
            if digits.len() > MOST_DIGITS {
                return None;
            }
            let is_sum = !has_plus && digits.len() != 11 && self.is_grouped_in_thousands(&groups[..length]);
            if digits.len() >= FEWEST_DIGITS && !is_sum {
                for international in readings(&digits, has_plus, groups[0].len()) {
                    if let Some(number) = self.verdict(international) {
                        return Some((length, number));
                    }
                }
            }
        }
        // Other countries open new ranges faster than the library learns of them, and a plus leaves no doubt.
        let is_foreign = has_plus && digits.len() > FEWEST_DIGITS && !digits.starts_with(['0', '7', '8', '9']);
        let is_neighbour = NEIGHBOURS.iter().any(|code| digits.starts_with(code));
        (is_foreign && !is_neighbour).then(|| (groups.len(), format!("+{digits}")))
    }

    fn verdict(&mut self, international: String) -> Option<String> {
        let ask = |international: &String| {
            if let Some(national) = international.strip_prefix("+7") {
                return is_in_zone_7(national).then(|| international.clone());
            }
            let number = phonenumber::parse(None, international)
                .ok()
                .filter(phonenumber::is_valid)?;
            Some(number.format().mode(Mode::E164).to_string())
        };
        self.verdicts.entry(international).or_insert_with_key(ask).clone()
    }

    fn plus_before(&self, at: usize) -> Option<usize> {
        let before = self.text[..at].strip_suffix([' ', '(']).unwrap_or(&self.text[..at]);
        before.strip_suffix('+').map(str::len)
    }

    fn is_grouped_in_thousands(&self, groups: &[Range<usize>]) -> bool {
        let is_thousand = |pair: &[Range<usize>]| {
            pair[1].len() == 3
                && self.text[pair[0].end..pair[1].start]
                    .chars()
                    .all(|c| SPACES.contains(&c))
        };
        groups.len() > 1 && groups[0].len() <= 3 && groups.windows(2).all(is_thousand)
    }

    fn add_mistyped(&mut self, groups: &[Range<usize>]) {
        let digits: usize = groups.iter().map(Range::len).sum();
        let has_a_point = groups
            .windows(2)
            .any(|pair| self.text[pair[0].end..pair[1].start].contains('.'));
        if (FEWEST_MISTYPED_DIGITS..=MOST_DIGITS).contains(&digits) && !has_a_point {
            let has_plus = self.plus_before(groups[0].start).is_some();
            if has_plus || !self.is_grouped_in_thousands(groups) {
                self.add(groups, None);
            }
        }
    }

    fn add(&mut self, groups: &[Range<usize>], number: Option<String>) {
        let (Some(first), Some(last)) = (groups.first(), groups.last()) else {
            return;
        };
        let closes_a_bracket = groups.len() > 1 && self.text[first.end..].starts_with(')');
        let bracket = self.text[..first.start]
            .strip_suffix('(')
            .filter(|_| closes_a_bracket)
            .map(str::len);
        let start = self.plus_before(first.start).or(bracket).unwrap_or(first.start);
        let digits = groups.iter().map(|group| &self.text[group.clone()]).collect();
        self.found.push(Phone {
            span: start..last.end,
            digits,
            number,
        });
    }
}

/// The library's parser drops the 8 of St Petersburg's 812 as a trunk prefix, so its ranges are asked directly.
fn is_in_zone_7(national: &str) -> bool {
    let has_it = |country: &&Metadata| {
        let ranges = country.descriptors();
        [ranges.mobile(), ranges.fixed_line(), ranges.toll_free()]
            .into_iter()
            .flatten()
            .any(|range| range.is_match(national))
    };
    national.len() == FEWEST_DIGITS && DATABASE.by_code(&7).unwrap_or_default().iter().any(has_it)
}

/// The international numbers that these digits may stand for, the likeliest first.
fn readings(digits: &str, has_plus: bool, first_group: usize) -> Vec<String> {
    let mut readings = Vec::new();
    if has_plus || NEIGHBOURS.iter().any(|code| digits.starts_with(code)) && digits.len() > FEWEST_DIGITS {
        readings.push(format!("+{digits}"));
    }
    if digits.len() == 11 && digits.starts_with("80") {
        readings.push(format!("+375{}", &digits[2..]));
    } else if digits.len() == 11 && digits.starts_with(['7', '8']) {
        readings.push(format!("+7{}", &digits[1..]));
    }
    // A first digit that stands alone is a trunk prefix, and the number after it is a digit short.
    if digits.len() == FEWEST_DIGITS && !has_plus && first_group > 1 && !digits.starts_with("79") {
        readings.push(format!("+7{digits}"));
    }
    readings
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(text: &str) -> Vec<Option<String>> {
        phones(text).into_iter().map(|phone| phone.number).collect()
    }

    #[test]
    fn a_number_is_read_however_its_digits_are_grouped() {
        for (text, number) in [
            ("Аня, 8 (900) 123-45-67", "+79001234567"),
            ("после 18 9001234567", "+79001234567"),
            ("921 40 41 762", "+79214041762"),
            ("921-4041-762", "+79214041762"),
            ("(4822) 45-67-89", "+74822456789"),
            ("812 600-11-40", "+78126001140"),
            ("+7 (843) 200-11-40", "+78432001140"),
            ("8 800 555-11-40", "+78005551140"),
            ("89214041762 19:30", "+79214041762"),
            ("12.03.2027 8.921.404.17.62", "+79214041762"),
            ("+375 29 123 45 67.", "+375291234567"),
            ("998901234567", "+998901234567"),
            ("8 029 123 45 67", "+375291234567"),
            ("+44 20 7946 0958 5 раз", "+442079460958"),
            ("8 701 555 12 34", "+77015551234"),
        ] {
            assert_eq!(numbers(text), [Some(number.to_owned())], "{text}");
        }
        assert_eq!(numbers("89214041762 89214041763").len(), 2);
    }

    #[test]
    fn a_digit_too_few_or_too_many_is_no_number() {
        for text in [
            "+7 900 123-45",
            "8 900 123 45 678",
            "8 921 404 17 6",
            "8921404176",
            "+7 8 921 404 17 6",
        ] {
            assert_eq!(numbers(text), [None], "{text}");
        }
    }

    #[test]
    fn prices_dates_and_codes_are_not_phones() {
        for text in [
            "на 12.03.2027 в 15:30",
            "4 950 000 000 ₽",
            "18 500 ₽",
            "192.168.100.200",
            "run_0a9214041762bc77",
        ] {
            assert_eq!(phones(text), [], "{text}");
        }
    }
}
