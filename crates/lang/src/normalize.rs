//! Tidying what a user typed.

use unicode_normalization::UnicodeNormalization;

use crate::{Word, fold, is_cyrillic, lists};

const QWERTY: &str = "qwertyuiop[]asdfghjkl;'zxcvbnm,.`QWERTYUIOP{}ASDFGHJKL:\"ZXCVBNM<>~&?/";
const JCUKEN: &str = "йцукенгшщзхъфывапролджэячсмитьбюёЙЦУКЕНГШЩЗХЪФЫВАПРОЛДЖЭЯЧСМИТЬБЮЁ?,.";

/// The zero-width joiner is not among them: emoji need it.
fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{ad}' | '\u{200b}' | '\u{200c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}'
    ) || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
        || (c.is_control() && !c.is_whitespace())
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

/// With «й» as one character, which some systems write as two.
pub fn composed(text: &str) -> String {
    text.nfc().collect()
}

pub fn is_blank(text: &str) -> bool {
    text.chars()
        .all(|c| c.is_whitespace() || is_invisible(c) || c == '\u{200d}')
}

/// Removes invisible characters and stray spaces, and retypes a line typed in the wrong keyboard layout.
/// Text of several lines keeps its inner spacing: it may be code or a table.
pub fn normalize(text: &str) -> String {
    let visible: String = text.chars().filter(|&c| !is_invisible(c)).nfc().collect();
    if visible.trim().contains('\n') {
        return visible
            .lines()
            .map(str::trim_end)
            .collect::<Vec<_>>()
            .join("\n")
            .trim_matches('\n')
            .to_owned();
    }
    let line = visible.split_whitespace().collect::<Vec<_>>().join(" ");
    retype(&line, QWERTY, JCUKEN)
        .or_else(|| retype(&line, JCUKEN, QWERTY))
        .unwrap_or(line)
}

/// The line in the other layout, if it makes sense there and not as it stands.
fn retype(line: &str, from: &str, to: &str) -> Option<String> {
    let typed_cyrillic = from.starts_with(is_cyrillic);
    if line
        .chars()
        .any(|c| c.is_alphabetic() && is_cyrillic(c) != typed_cyrillic)
        || !line.contains(char::is_lowercase)
    {
        return None;
    }
    let swap = |c| {
        from.chars()
            .position(|key| key == c)
            .and_then(|key| to.chars().nth(key))
            .unwrap_or(c)
    };
    // A closing question mark was most likely typed as one.
    let body = line.trim_end_matches('?');
    let retyped = body.chars().map(swap).collect::<String>() + &line[body.len()..];

    let sense = |text: &str| {
        let tokens = text
            .split_whitespace()
            .map(|token| token.trim_matches(|c: char| !c.is_alphanumeric()));
        let lengths = tokens
            .filter(|token| token.contains(char::is_alphabetic))
            .map(|token| (token.chars().count(), Word::new(token).known));
        let (known, all) = lengths.fold((0, 0), |(known, all), (length, is_known)| {
            (known + length * usize::from(is_known), all + length)
        });
        (known as f32 / all.max(1) as f32, all)
    };
    if sense(line).0 >= 0.25 {
        return None;
    }
    let (after, letters) = sense(&retyped);
    // Too many short abbreviations spell something in the other layout.
    let telling = letters >= 4 || ["да", "нет", "еще"].contains(&&*fold(&retyped));
    (telling && after >= 0.7).then_some(retyped)
}

/// Replaces chat spellings with standard ones: «скока» becomes «сколько».
pub fn respell(text: &str) -> String {
    let in_word = |c: char| c.is_alphanumeric() || c == '-' || c == '\'';
    let mut respelt = String::with_capacity(text.len());
    for piece in text.split_inclusive(|c| !in_word(c)) {
        let word = piece.trim_end_matches(|c| !in_word(c));
        respelt.push_str(lists::SPOKEN.get(&fold(word)).copied().unwrap_or(word));
        respelt.push_str(&piece[word.len()..]);
    }
    respelt
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typing_slips_are_undone() {
        for (typed, meant) in [
            ("  при\u{200b}вет,\u{a0} мир ", "привет, мир"),
            ("ghbdtn", "привет"),
            ("Crjkmrj cnjbn ljcnfdrf&", "Сколько стоит доставка?"),
            ("[jxe pfgbcfnmcz yf ce,,jne", "хочу записаться на субботу"),
            ("lf", "да"),
            ("руддщ", "hello"),
            ("и\u{306}од", "йод"),
        ] {
            assert_eq!(normalize(typed), meant);
        }
    }

    #[test]
    fn what_was_meant_is_left_alone() {
        for text in [
            "here",
            "hello there",
            "NQ vs ES",
            "git rebase -i",
            "iPhone 15",
            "ок",
            "x => x + 1",
            "fn f() {\n    1  + 1\n}",
        ] {
            assert_eq!(normalize(text), text);
        }
    }

    #[test]
    fn chat_spellings_become_standard() {
        assert_eq!(respell("Скока, щас?"), "сколько, сейчас?");
    }
}
