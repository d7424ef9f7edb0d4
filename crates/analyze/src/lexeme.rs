//! Giving each token a meaning from the vocabulary. A word with none is kept as unknown, and never dropped.

use std::{collections::BTreeMap, sync::LazyLock};

use jiff::civil::Date;
use serde::Deserialize;
use sufler_bars::{Clock, Comparison, Instrument};
use sufler_lang::{Class, Pattern, Word, corrections, fold, is_typo_of};

use crate::{
    query::Weekday,
    token::{Token, spelt_number, tokens},
};

/// A question is short; a pasted page is no query.
const MOST_TOKENS: usize = 120;

/// The keys of `data/vocabulary.toml`. Of two phrases of one length, the earlier kind wins.
#[rustfmt::skip]
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Tag {
    Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday,
    January, February, March, April, May, June, July, August, September, October, November, December,
    Spring, Summer, Autumn, Winter, Am, Pm, Noon, Midnight,
    Rth, Eth, Overnight, Asian, European, Morning, Evening, QuadWitching, Opex,
    Range, Volume, Change, Gap, Statistics, High, Low,
    Minute, HalfHour, Hour, Day, Weekday, Week, Month, Quarter, Half, HalfYear, Year,
    ByHour, ByDay, ByWeek, ByMonth, ByQuarter, ByYear,
    Best, Worst, Above, AtLeast, Below, AtMost, OrMore, OrLess, Up, Down, Percent, Points, Contracts,
    Most, Least, Large, Small, Wild, Calm, Busy, Thin, Top, Bottom, Pieces, Sort, Descending, Ascending, Reverse,
    By, From, To, Before, After, Between, And, Start, End, Last, Previous, This, Today, Yesterday, ToDate, Now,
    Only, Except, Remove, Add, Restore, All, AllTime, Total, Filter, Condition, Dates, Session, Time, Grouping,
    Compare, Same, GoOn, But, Instead, Reset, Fresh, When, HowMany, List, Which, Where,
    Why, Define, Thanks, Greeting, Yes, Advice, Beyond, Filler,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Number {
    pub(crate) value: f64,
    /// «23-й», «третий», `'23`.
    pub(crate) ordinal: bool,
    /// «15.03» may be a date, and «9.30» a time.
    pub(crate) dotted: Option<(i8, i8)>,
}

impl Number {
    pub(crate) fn plain(value: f64) -> Self {
        Self {
            value,
            ordinal: false,
            dotted: None,
        }
    }

    /// Its value, if it is a whole number in this range.
    pub(crate) fn within(self, range: std::ops::RangeInclusive<i16>) -> Option<i16> {
        Some(self.value as i16).filter(|whole| f64::from(*whole) == self.value && range.contains(whole))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Lex {
    Tag(Tag),
    Number(Number),
    Date(Date),
    Clock(Clock),
    Month(i8),
    Weekday(Weekday),
    Session(String),
    Symbol(String),
    Op(Comparison),
    Minus,
    Dash,
    Break,
    /// A date or a time that doesn't exist.
    Impossible,
    Unknown,
}

#[derive(Debug, Clone)]
pub(crate) struct Lexeme {
    pub(crate) lex: Lex,
    pub(crate) text: String,
    /// The filler just before it: a preposition can settle what a number is.
    pub(crate) after: String,
}

struct Vocabulary {
    phrases: Vec<(Tag, Pattern)>,
    /// The single words that a typo is compared with.
    words: Vec<String>,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let mut lists: BTreeMap<Tag, Vec<String>> = BTreeMap::new();
    for file in [
        include_str!("../data/vocabulary.toml"),
        include_str!("../data/colloquial.toml"),
    ] {
        let more: BTreeMap<Tag, Vec<String>> = toml::from_str(file).expect("the built-in vocabulary is valid");
        more.into_iter()
            .for_each(|(tag, list)| lists.entry(tag).or_default().extend(list));
    }
    let words = lists
        .values()
        .flatten()
        .flat_map(|phrase| phrase.split([' ', '|']))
        .map(|word| fold(word.trim_matches(['=', '*'])));
    Vocabulary {
        words: words.collect(),
        phrases: lists
            .iter()
            .flat_map(|(tag, list)| list.iter().map(|phrase| (*tag, Pattern::new(phrase))))
            .collect(),
    }
});

/// Fillers are left out.
pub(crate) fn lexemes(text: &str, instruments: &[Instrument]) -> Vec<Lexeme> {
    let mut tokens = tokens(text);
    if let Some(beyond) = tokens.get_mut(MOST_TOKENS) {
        beyond.lex = Some(Lex::Unknown);
        tokens.truncate(MOST_TOKENS + 1);
    }
    let names: Vec<(Lex, Pattern)> = instruments.iter().flat_map(names).collect();
    let mut meanings = meanings(&tokens, &names);
    let misspelt: Vec<usize> = (0..tokens.len())
        .filter(|&at| is_unexplained(at, &tokens, &meanings))
        .collect();
    for &at in &misspelt {
        tokens[at].word = corrected(&tokens[at].word, &names, instruments).unwrap_or_else(|| tokens[at].word.clone());
    }
    if !misspelt.is_empty() {
        meanings = self::meanings(&tokens, &names);
    }

    let (mut found, mut after, mut taken) = (Vec::new(), String::new(), vec![false; tokens.len()]);
    for at in 0..tokens.len() {
        if taken[at] {
            continue;
        }
        let number = spelt_number(&tokens[at..])
            .map(|(number, length)| (Lex::Number(number), (at..at + length).collect::<Vec<_>>()));
        let phrase = meanings[at]
            .iter()
            .find(|(_, words)| words.iter().all(|word| !taken[*word]))
            .cloned();
        let (lex, words) = match (number, phrase) {
            (Some(number), Some(phrase)) if phrase.1.len() <= number.1.len() && !is_pronoun(at, &tokens) => number,
            (_, Some(phrase)) => phrase,
            (Some(number), None) => number,
            // «не, я про ES» opens with a "no" that negates nothing.
            (None, None)
                if tokens[at].lex == Some(Lex::Break)
                    && found.len() == 1
                    && found.iter().all(|first: &Lexeme| first.lex == Lex::Tag(Tag::Except)) =>
            {
                found.clear();
                continue;
            }
            (None, None)
                if tokens[at].lex.is_none() && tokens[at].word.class == Class::Verb && tokens[at].word.is_light() =>
            {
                (Lex::Tag(Tag::Filler), vec![at])
            }
            (None, None) => (tokens[at].lex.clone().unwrap_or(Lex::Unknown), vec![at]),
        };
        words.iter().for_each(|word| taken[*word] = true);
        let text = words
            .iter()
            .map(|word| tokens[*word].word.form.as_str())
            .collect::<Vec<_>>()
            .join(" ");
        match lex {
            Lex::Tag(Tag::Filler) => after = text,
            // «ок, а по годам»: an «а» that opens a clause goes on from the last question.
            Lex::Tag(Tag::But)
                if found
                    .iter()
                    .all(|earlier: &Lexeme| matches!(earlier.lex, Lex::Break | Lex::Tag(Tag::Thanks | Tag::Yes))) =>
            {
                found.push(Lexeme {
                    lex: Lex::Tag(Tag::GoOn),
                    text,
                    after: String::new(),
                })
            }
            lex => found.push(Lexeme {
                lex,
                text,
                after: std::mem::take(&mut after),
            }),
        }
    }
    found
}

/// "Which one", "biggest first".
fn is_pronoun(at: usize, tokens: &[Token]) -> bool {
    let is_last = tokens.get(at + 1).is_none_or(|next| next.lex == Some(Lex::Break));
    let follows = |words: &[&str]| at > 0 && words.contains(&&*tokens[at - 1].word.form);
    tokens[at].word.form == "first" && is_last
        || tokens[at].word.form == "one" && !follows(&["top", "than", "over", "under", "above", "below", "least"])
}

fn names(instrument: &Instrument) -> impl Iterator<Item = (Lex, Pattern)> {
    let symbols = instrument.aliases.iter().chain([&instrument.symbol]).map(|name| {
        // An alias is seldom in the dictionary, so its endings are listed.
        let stem = name.strip_suffix("ый").or(name.strip_suffix('а')).unwrap_or(name);
        let declines = !name.is_ascii() && !name.contains(' ') && name.chars().count() > 3;
        let forms = ["а", "у", "е", "и", "ы", "ом", "ой", "ого", "ому", "ым"]
            .iter()
            .filter(|_| declines)
            .map(|ending| format!("|={stem}{ending}"));
        let words = name.replace(['.', '_', '-', '='], " ").replace(' ', " =");
        (
            Lex::Symbol(instrument.symbol.clone()),
            Pattern::new(&format!("={words}{}", forms.collect::<String>())),
        )
    });
    symbols.chain(
        instrument
            .sessions
            .keys()
            .map(|name| (Lex::Session(name.clone()), Pattern::new(&format!("={name}")))),
    )
}

/// For each token, the phrases that start there, the longest first.
fn meanings(tokens: &[Token], names: &[(Lex, Pattern)]) -> Vec<Vec<(Lex, Vec<usize>)>> {
    let words: Vec<Word> = tokens.iter().map(|token| token.word.clone()).collect();
    let phrases = names
        .iter()
        .map(|(lex, pattern)| (lex.clone(), pattern))
        .chain(VOCABULARY.phrases.iter().map(|(tag, pattern)| (lex_of(*tag), pattern)));
    let mut meanings = vec![Vec::new(); tokens.len()];
    for (lex, pattern) in phrases {
        for matched in pattern
            .matches(&words)
            .filter(|matched| tokens[matched[0]].lex.is_none())
        {
            meanings[matched[0]].push((lex.clone(), matched));
        }
    }
    meanings
        .iter_mut()
        .for_each(|list| list.sort_by_key(|(_, matched)| std::cmp::Reverse(matched.len())));
    meanings
}

fn lex_of(tag: Tag) -> Lex {
    match tag {
        _ if tag <= Tag::Sunday => Lex::Weekday(Weekday::ALL[tag as usize]),
        _ if tag <= Tag::December => Lex::Month(tag as i8 - Tag::Sunday as i8),
        _ if (Tag::Rth..=Tag::Evening).contains(&tag) => Lex::Session(format!("{tag:?}").to_uppercase()),
        Tag::Above => Lex::Op(Comparison::Above),
        Tag::AtLeast => Lex::Op(Comparison::AtLeast),
        Tag::Below => Lex::Op(Comparison::Below),
        Tag::AtMost => Lex::Op(Comparison::AtMost),
        tag => Lex::Tag(tag),
    }
}

fn is_unexplained(at: usize, tokens: &[Token], meanings: &[Vec<(Lex, Vec<usize>)>]) -> bool {
    let is_matched = meanings.iter().flatten().any(|(_, words)| words.contains(&at));
    tokens[at].lex.is_none()
        && (!tokens[at].word.known || tokens[at].word.form.chars().count() >= 9)
        && !is_matched
        && spelt_number(&tokens[at..]).is_none()
}

/// A word that no dictionary has, replaced by one of ours that is a slip away.
fn corrected(word: &Word, names: &[(Lex, Pattern)], instruments: &[Instrument]) -> Option<Word> {
    let is_ours = |word: &Word| {
        word.lemmas
            .iter()
            .chain([&word.form])
            .any(|form| VOCABULARY.words.contains(form))
    };
    let alone = |word: &Word| {
        meanings(
            &[Token {
                word: word.clone(),
                lex: None,
            }],
            names,
        )
        .remove(0)
        .first()
        .map(|(lex, _)| lex.clone())
    };
    let mut candidates: Vec<Word> = corrections(&word.form).into_iter().filter(is_ours).collect();
    let listed = VOCABULARY
        .words
        .iter()
        .chain(instruments.iter().flat_map(|instrument| &instrument.aliases));
    candidates.extend(
        listed
            .filter(|listed| {
                word.lemmas
                    .iter()
                    .chain([&word.form])
                    .any(|form| is_typo_of(form, listed))
            })
            .map(|listed| Word::new(listed)),
    );
    // Taking a meaningful word for a filler would drop it in silence, so a filler is the last resort, and needs a long word.
    candidates.retain(|candidate| word.form.chars().count() >= 6 || alone(candidate) != Some(Lex::Tag(Tag::Filler)));
    candidates.into_iter().min_by_key(|candidate| {
        matches!(
            alone(candidate),
            None | Some(Lex::Tag(Tag::Filler | Tag::Beyond | Tag::Advice))
        )
    })
}
