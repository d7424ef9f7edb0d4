use std::ops::Range;

use crate::fold;

/// After these a full stop ends no sentence, even before a capital or a digit.
const ABBREVIATIONS: &[&str] = &[
    "ул",
    "пр",
    "просп",
    "пер",
    "наб",
    "пл",
    "обл",
    "корп",
    "стр",
    "кв",
    "оф",
    "каб",
    "им",
    "ст",
    "пп",
    "гл",
    "см",
    "тел",
    "доб",
    "рис",
    "табл",
    "напр",
    "mr",
    "mrs",
    "ms",
    "dr",
    "no",
    "st",
    "vs",
];

/// The sentences of a text, trimmed. A line break always ends one.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), 0);
    let ends = text
        .char_indices()
        .filter(|(_, c)| c.is_whitespace())
        .chain([(text.len(), '\n')]);
    for (at, space) in ends {
        let sentence = text[start..at].trim();
        if space == '\n' || ends_sentence(sentence, &text[at..]) {
            let end = start + text[start..at].trim_end().len();
            found.extend((!sentence.is_empty()).then(|| end - sentence.len()..end));
            start = at;
        }
    }
    found
}

fn ends_sentence(sentence: &str, rest: &str) -> bool {
    let body = sentence.trim_end_matches(['»', '"', ')']);
    if !body.ends_with(['.', '!', '?', '…']) || rest.trim_start().starts_with(char::is_lowercase) {
        return false;
    }
    let Some(body) = body.strip_suffix('.') else {
        return true;
    };
    let last = body.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let after_figure = body[..body.len() - last.len()]
        .trim_end()
        .ends_with(|c: char| c.is_ascii_digit());
    let initial = last.chars().count() == 1 && last.starts_with(char::is_alphabetic);
    let abbreviation = (initial || ABBREVIATIONS.contains(&&*fold(last))) && !after_figure;
    !abbreviation && body.contains(char::is_alphabetic)
}

/// The «4.1» of a line that starts «4.1. За просрочку», and the rest of the line.
pub fn clause_number(line: &str) -> Option<(&str, &str)> {
    let (label, rest) = line.split_once(char::is_whitespace)?;
    let (number, rest) = (label.strip_suffix('.').unwrap_or(label), rest.trim_start());
    let is_part = |part: &str| (1..=2).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit());
    let marked = label.ends_with('.') || rest.starts_with(char::is_uppercase);
    (number.contains('.') && number.split('.').all(is_part) && marked).then_some((number, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn abbreviations_and_clause_numbers_end_no_sentence() {
        let text =
            "4.1. Адрес: г. Тверь, ул. Мира, д. 5. Высота 2 м. Цена 1,5 тыс. руб. за шт. Ясно?\n- пункт\n\nКонец";
        let found: Vec<_> = sentences(text).into_iter().map(|range| &text[range]).collect();
        let first = "4.1. Адрес: г. Тверь, ул. Мира, д. 5.";
        assert_eq!(
            found,
            [
                first,
                "Высота 2 м.",
                "Цена 1,5 тыс. руб. за шт.",
                "Ясно?",
                "- пункт",
                "Конец"
            ]
        );
    }

    #[test]
    fn a_decimal_or_a_date_is_no_clause_number() {
        assert_eq!(clause_number("2.10. Текст"), Some(("2.10", "Текст")));
        assert_eq!(
            [
                clause_number("2.5 кг муки"),
                clause_number("01.02.2025 Москва"),
                clause_number("1. Раз")
            ],
            [None; 3]
        );
    }
}
