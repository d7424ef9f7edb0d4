//! Reading a name and a phone from a message.

use sufler_lang::{Class, Word};

use crate::message::Message;

const INTRODUCTIONS: &[&str] = &["звать", "имя", "я", "это", "name", "i'm", "is", "am"];

#[derive(Debug, PartialEq)]
pub(crate) enum Phone {
    /// In international form.
    Valid(String),
    /// Enough digits to be meant as a phone, but not one.
    Malformed,
    Absent,
}

pub(crate) fn phone(text: &str) -> Phone {
    let in_number = |c: char| c.is_ascii_digit() || " \u{a0}+-–().".contains(c);
    let mut found = Phone::Absent;
    for run in text.split(|c| !in_number(c)) {
        // A time or a date may stand just before the number: try it from each of its groups.
        let starts = run
            .char_indices()
            .filter(|&(at, c)| c == '+' || at == 0 || run[..at].ends_with(' ') && !run[..at].contains('+'));
        if let Some(number) = starts.filter_map(|(at, _)| international(run[at..].trim())).next() {
            return Phone::Valid(number);
        }
        if run.bytes().filter(u8::is_ascii_digit).count() >= 5 && !run.trim_matches([' ', '.']).contains('.') {
            found = Phone::Malformed;
        }
    }
    found
}

fn international(written: &str) -> Option<String> {
    let digits: String = written.chars().filter(char::is_ascii_digit).collect();
    let national = match (written.starts_with('+'), digits.as_bytes()) {
        (true, [b'7', ..]) | (false, [b'7' | b'8', _, _, _, _, _, _, _, _, _, _]) => &digits[1..],
        (true, [b'1'..=b'9', ..]) => return (10..=15).contains(&digits.len()).then(|| format!("+{digits}")),
        (false, [b'9', ..]) => &digits,
        _ => return None,
    };
    (national.len() == 10 && national.starts_with(['3', '4', '7', '8', '9'])).then(|| format!("+7{national}"))
}

/// `asked` says that the last reply asked for it, so that a bare word can be a name.
pub(crate) fn name(message: &Message, asked: bool) -> Option<String> {
    let words = &message.words;
    let free = |index: &usize| words[*index].is_content() && !words[*index].is_number() && !message.spent[*index];
    let alone = asked && !message.is_question() && (0..words.len()).filter(free).count() <= 3;
    let is_name = |index: &usize| {
        let word: &Word = &words[*index];
        let introduced = *index > 0 && words[index - 1].is_any(INTRODUCTIONS);
        let capital = message.text[word.span.clone()].starts_with(char::is_uppercase);
        let foreign = word.form.is_ascii() || !word.known;
        free(index)
            && (word.is_personal_name() && (asked || introduced || capital)
                || word.can_be_first_name() && (alone || introduced && capital)
                || foreign && capital && !word.known && (alone || introduced))
    };
    // «Его зовут Петя, а меня Ольга».
    let own = words.iter().rposition(|word| word.form == "меня").and_then(|me| (me..words.len()).find(is_name));
    let first = own.or_else(|| (0..words.len()).find(is_name))?;
    let parts = (first..words.len()).take_while(|index| {
        *index == first
            || free(index)
                && !words[*index].is_light()
                && (words[*index].class == Class::Name || !words[*index].known || is_surname(&words[*index]))
    });
    let capitalised = |index: usize| {
        let mut letters = message.text[words[index].span.clone()].chars().take(40);
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    Some(parts.take(3).map(capitalised).collect::<Vec<_>>().join(" "))
}

fn is_surname(word: &Word) -> bool {
    ["ов", "ова", "ев", "ева", "ин", "ина", "ко", "ский", "ская"].iter().any(|ending| word.form.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::triggers::Triggers;

    #[test]
    fn phones_are_validated_and_made_international() {
        let valid = |number: &str| Phone::Valid(number.into());
        for (text, expected) in [
            ("Аня, 8 (900) 123-45-67", valid("+79001234567")),
            ("после 18 9001234567", valid("+79001234567")),
            ("+375 29 123 45 67.", valid("+375291234567")),
            ("+7 900 123-45", Phone::Malformed),
            ("8 900 123 45 678", Phone::Malformed),
            ("на 12.03.2027 в 15", Phone::Absent),
        ] {
            assert_eq!(phone(text), expected, "{text}");
        }
    }

    #[test]
    fn a_name_is_taken_and_other_words_are_not() {
        let triggers = Triggers::load(&|_| None).unwrap();
        for (text, asked, expected) in [
            ("меня зовут анна петрова, 89001234567", false, Some("Анна Петрова")),
            ("Надежда", true, Some("Надежда")),
            ("Его зовут Петя, а меня Ольга", true, Some("Ольга")),
            ("My name is Priya", false, Some("Priya")),
            ("Запишите на субботу", true, None),
            ("лучше вечером", true, None),
            ("я в Москве", true, None),
        ] {
            assert_eq!(name(&Message::read(text, &triggers), asked).as_deref(), expected, "{text}");
        }
    }
}
