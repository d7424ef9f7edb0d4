//! Splitting a message into words, numbers, dates, times and signs.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use sufler_lang::Word;

const MAX_ENDING_LETTERS: usize = 3;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        (?<date> [0-9]{4}[-./][0-9]{1,2}[-./][0-9]{1,2} | [0-9]{1,2}[./][0-9]{1,2}[./](?:[0-9]{4}|[0-9]{2}) | [0-9]{2}-[0-9]{2}-[0-9]{4} )
      | (?<month> [0-9]{1,2}[./](?:19|20)[0-9]{2}\b | (?:19|20)[0-9]{2}-(?:0[1-9]|1[0-2])\b )
      | (?<clock> [0-9]{1,2}:[0-9]{2} )
      | (?<number> [0-9]{4,}(?:[.,][0-9]{1,2}\b)? | [1-9][0-9]{0,2}(?:[\x20\u{a0}\u{202f},][0-9]{3})+\b | [0-9]+(?:[.,][0-9]+)? | \B\.[0-9]+ )
      | (?<word> \p{L}[\p{L}\p{M}]*(?:['’]\p{L}+)? )
      | >= | <= | \.\. | [<>≥≤%+&/,;:.!?—–−()'’=|×*$-]";
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Debug, Clone)]
pub(crate) struct Token {
    pub(crate) kind: Kind,
    pub(crate) bytes: Range<usize>,
    /// Whether it is written together with a number before it, whose role it shares: `%`, `k`, or an ending.
    pub(crate) is_suffix: bool,
    /// The word as it was typed, and then what it may be a misspelling of.
    pub(crate) spellings: Vec<Word>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Word,
    Number,
    Date,
    /// A month with its year.
    Month,
    Clock,
    Sign,
}

impl Token {
    pub(crate) fn word(&self) -> &Word {
        &self.spellings[0]
    }

    pub(crate) fn form(&self) -> &str {
        &self.word().form
    }

    pub(crate) fn is_punctuation(&self) -> bool {
        self.ends_clause() || self.kind == Kind::Sign && self.form().starts_with(['-', '–', '(', ')', ':', '/'])
    }

    pub(crate) fn ends_clause(&self) -> bool {
        self.kind == Kind::Sign && self.form().starts_with([',', ';', '.', '!', '?', '—'])
    }
}

pub(crate) fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    for found in TOKEN.captures_iter(text) {
        let kinds = [
            ("word", Kind::Word),
            ("number", Kind::Number),
            ("date", Kind::Date),
            ("month", Kind::Month),
            ("clock", Kind::Clock),
        ];
        let kind = kinds.into_iter().find(|(name, _)| found.name(name).is_some());
        let whole = found.get_match();
        let follows_number = tokens
            .last()
            .is_some_and(|last| last.bytes.end == whole.start() && (last.kind == Kind::Number || last.is_suffix));
        let is_ending = found.name("word").is_some() && whole.as_str().chars().count() <= MAX_ENDING_LETTERS;
        tokens.push(Token {
            is_suffix: follows_number && (is_ending || ["%", "-"].contains(&whole.as_str())),
            kind: kind.map_or(Kind::Sign, |(_, kind)| kind),
            bytes: whole.range(),
            spellings: vec![Word::new(&whole.as_str().to_lowercase())],
        });
    }
    tokens
}
