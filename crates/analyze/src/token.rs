//! Splitting a message into words, numbers, dates, times and signs.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;
use sufler_bars::{Clock, Comparison};
use sufler_lang::{Word, fold, leading_number, respell};

use crate::lexeme::{Lex, Number, Tag};

#[derive(Debug, Clone)]
pub(crate) struct Token {
    pub(crate) word: Word,
    /// Set for whatever the vocabulary has no say in.
    pub(crate) lex: Option<Lex>,
}

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        (?<date> [0-9]{4}[-./][0-9]{1,2}[-./][0-9]{1,2} | [0-9]{1,2}[./][0-9]{1,2}[./](?:[0-9]{4}|[0-9]{2}) | [0-9]{2}-[0-9]{2}-[0-9]{4} )
      | (?<month> [0-9]{1,2}[./](?:19|20)[0-9]{2}\b | (?:19|20)[0-9]{2}-(?:0[1-9]|1[0-2])\b )
      | (?<clock> [0-9]{1,2}:[0-9]{2} | \b[0-9]{1,2}-00\b | \b[0-9]{1,2}-30\b\s*(?:до|утра) )
      | (?<part> \b[qhк][1-4]\b | \b[1-4][qh]\b )
      | (?<number> '?[0-9]{1,3}(?:[\x20\u{a0},][0-9]{3})+\b | '?[0-9]+(?:[.,][0-9]+)? ) (?: -?(?<suffix> ого|ому|ый|ой|ий|ое|ая|го|ом|му|ти|ми|ех|ух|[йемях]|kk|кк|[kкm]|st|nd|rd|th )\b )?
      | (?<word> \p{L}[\p{L}0-9]*(?:[&'’]\p{L}[\p{L}0-9]*|-(?:то|за|нибудь)\b)? )
      | (?<sign> >=|<=|\.\.|[<>≥≤%+&/,;:.!?—–−-] )";
    Regex::new(pattern).expect("the pattern is valid")
});

pub(crate) fn tokens(text: &str) -> Vec<Token> {
    let text = fold(&respell(text))
        .replace("полпроцента", "0,5%")
        .replace("полупроцента", "0,5%")
        .replace("half a percent", "0.5%");
    let (mut tokens, mut at) = (Vec::<Token>::new(), 0);
    while let Some(found) = TOKEN.captures_at(&text, at) {
        let part = |name| found.name(name).map(|part| part.as_str());
        let whole = found.get_match();
        at = whole.end();
        let mut word = Word::new(whole.as_str());
        // A stem would take "hourly" for "hour".
        if word.form.is_ascii() {
            word.lemmas = vec![word.form.clone()];
        }
        let mut push = |lex| {
            tokens.push(Token {
                word: word.clone(),
                lex,
            })
        };
        let numbers = |text: &str| -> Vec<i16> {
            text.split(|c: char| !c.is_ascii_digit())
                .filter_map(|part| part.parse().ok())
                .collect()
        };
        if let Some(date) = part("date") {
            push(Some(read_date(&numbers(date), date.contains('/'), &text)));
        } else if let [a, b] = numbers(part("month").unwrap_or_default())[..] {
            push(Some(Lex::Month(a.min(b) as i8)));
            push(Some(Lex::Number(Number::plain(a.max(b).into()))));
        } else if let [hour, minute] = numbers(part("clock").unwrap_or_default())[..] {
            push(Some(
                Clock::try_from(format!("{hour}:{minute}")).map_or(Lex::Impossible, Lex::Clock),
            ));
            at = whole.start() + whole.as_str().trim_end_matches(|c: char| !c.is_ascii_digit()).len();
        } else if let [number] = numbers(part("part").unwrap_or_default())[..] {
            push(Some(Lex::Number(Number {
                ordinal: true,
                ..Number::plain(number.into())
            })));
            push(Some(Lex::Tag(if whole.as_str().contains('h') {
                Tag::Half
            } else {
                Tag::Quarter
            })));
        } else if let Some(number) = part("number") {
            push(Some(read_number(number, part("suffix"))));
        } else if let Some(sign) = part("sign") {
            let glued = |text: Option<char>| text.is_some_and(char::is_alphanumeric);
            let (before, after) = (text[..whole.start()].chars().next_back(), text[at..].chars().next());
            match sign {
                ">" | "<" | ">=" | "<=" | "≥" | "≤" => push(Some(Lex::Op(match sign {
                    ">" => Comparison::Above,
                    "<" => Comparison::Below,
                    ">=" | "≥" => Comparison::AtLeast,
                    _ => Comparison::AtMost,
                }))),
                "%" => push(Some(Lex::Tag(Tag::Percent))),
                "+" if glued(before) || before == Some('%') => push(Some(Lex::Tag(Tag::OrMore))),
                "+" => push(Some(Lex::Tag(
                    if glued(after) && after.is_some_and(|c| c.is_ascii_digit()) {
                        Tag::Up
                    } else {
                        Tag::Add
                    },
                ))),
                "&" | "/" => push(Some(Lex::Tag(Tag::And))),
                "-" | "−" if !glued(before) && after.is_some_and(|c| c.is_ascii_digit()) => push(Some(Lex::Minus)),
                // «нью-йорк» and «топ-5» are phrases of two words; «пн-ср» is a range.
                "-" if text[..whole.start()].ends_with("нью")
                    || text[..whole.start()].ends_with("топ")
                    || text[..whole.start()].ends_with("top") => {}
                "-" | "−" | "–" | "—" | ".." => push(Some(Lex::Dash)),
                "." if before.is_some_and(char::is_alphabetic)
                    && tokens.last().is_some_and(|last| last.word.form.chars().count() <= 4) => {}
                _ => tokens.push(Token {
                    word: Word::new(sign),
                    lex: Some(Lex::Break),
                }),
            }
        } else {
            push(None);
        }
    }
    tokens
}

/// A date with slashes is read month first in an English message, unless that is impossible.
fn read_date(parts: &[i16], slashes: bool, message: &str) -> Lex {
    let (year, month, day) = match *parts {
        [year @ (1000..), month, day] => (year, month, day),
        [a, b, year] if slashes && (b > 12 || a <= 12 && message.is_ascii()) => (year, a, b),
        [day, month, year] => (year, month, day),
        _ => return Lex::Impossible,
    };
    Date::new(if year < 100 { 2000 + year } else { year }, month as i8, day as i8).map_or(Lex::Impossible, Lex::Date)
}

fn read_number(written: &str, suffix: Option<&str>) -> Lex {
    let digits = written.trim_start_matches('\'');
    let grouped = digits
        .rsplit_once(',')
        .is_some_and(|(head, tail)| tail.len() == 3 && head != "0");
    let Ok(value) = digits
        .replace([' ', '\u{a0}'], "")
        .replace(',', if grouped { "" } else { "." })
        .parse::<f64>()
    else {
        return Lex::Impossible;
    };
    let scale = match suffix {
        Some("k" | "к") => 1e3,
        Some("kk" | "кк" | "m") => 1e6,
        Some("м") if value < 10.0 && value.fract() != 0.0 => 1e6,
        _ => 1.0,
    };
    let ordinal = written.starts_with('\'')
        || scale == 1.0 && suffix.is_some_and(|suffix| !["ти", "ми", "ех", "ух", "х"].contains(&suffix));
    let dotted = digits
        .split_once('.')
        .filter(|(_, tail)| tail.len() == 2)
        .and_then(|(head, tail)| head.parse().ok().zip(tail.parse().ok()));
    Lex::Number(Number {
        value: value * scale,
        ordinal,
        dotted,
    })
}

/// The number that these tokens start with, in words or with a word for its scale, and how many tokens it takes.
pub(crate) fn spelt_number(tokens: &[Token]) -> Option<(Number, usize)> {
    let word = |(index, token): (usize, &Token)| match token.lex {
        None => Some(token.word.clone()),
        Some(Lex::Number(number)) if index == 0 => Some(Word {
            form: number.value.to_string(),
            ..token.word.clone()
        }),
        Some(_) => None,
    };
    let words: Vec<Word> = tokens.iter().take(8).enumerate().map_while(word).collect();
    let (value, taken) = leading_number(&words).filter(|(_, taken)| *taken > usize::from(tokens[0].lex.is_some()))?;
    let last = &words[taken - 1];
    let ordinal = ["ый", "ой", "ий"].iter().any(|ending| last.lemma().ends_with(ending))
        || ["first", "second", "third"].contains(&&*last.form)
        || last.form.ends_with("th");
    Some((
        Number {
            value,
            ordinal,
            dotted: None,
        },
        taken,
    ))
}
