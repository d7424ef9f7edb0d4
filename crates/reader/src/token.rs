//! Splitting a message into words, numbers, dates, times and signs.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use sufler_lang::Word;

const MAX_ENDING_LETTERS: usize = 3;
const QUOTATION_MARKS: [char; 6] = ['«', '»', '"', '“', '”', '„'];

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
    pub(crate) is_capitalised: bool,
    /// Whether a quotation mark stands just before it, and just after it.
    pub(crate) quotes: [bool; 2],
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
    /// Its form is the kind of its [`Chunk`].
    Chunk,
}

/// A stretch that a skill's parser has found whole, such as a date or a company's name.
#[derive(Debug, Clone)]
pub struct Chunk {
    pub bytes: Range<usize>,
    /// Each of its words is a feature.
    pub kind: String,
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

/// Puts one token in the place of all that start within a chunk. The chunks must be in order.
pub(crate) fn with_chunks(tokens: Vec<Token>, chunks: &[Chunk]) -> Vec<Token> {
    let mut joined: Vec<Token> = Vec::new();
    let mut chunks = chunks.iter().peekable();
    for mut token in tokens {
        while chunks.next_if(|chunk| chunk.bytes.end <= token.bytes.start).is_some() {}
        let Some(chunk) = chunks.peek().filter(|chunk| chunk.bytes.contains(&token.bytes.start)) else {
            joined.push(token);
            continue;
        };
        match joined.last_mut() {
            Some(last) if last.kind == Kind::Chunk && chunk.bytes.contains(&last.bytes.start) => {
                last.bytes.end = token.bytes.end
            }
            _ => {
                token.kind = Kind::Chunk;
                token.is_suffix = false;
                token.spellings[0].form = format!("#{}", chunk.kind);
                token.spellings[0].lemmas = vec![String::new()];
                joined.push(token);
            }
        }
    }
    joined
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
            is_capitalised: whole.as_str().starts_with(char::is_uppercase),
            quotes: [
                text[..whole.start()].ends_with(QUOTATION_MARKS),
                text[whole.end()..].starts_with(QUOTATION_MARKS),
            ],
            spellings: vec![Word::new(&whole.as_str().to_lowercase())],
        });
    }
    tokens
}
