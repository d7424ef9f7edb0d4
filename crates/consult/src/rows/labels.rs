//! Which words of a message name what is to be priced, and which only tell a story around it. A trained classifier
//! decides; `data/items/README.md` explains its labels. Any change to the features needs its weights fitted again.

use std::{ops::Range, sync::LazyLock};

use sufler_lang::{Class, Features, Linear, Thesaurus, Word};
use sufler_tables::VOCABULARY;

use crate::features::lemma;

static LABELLER: LazyLock<Linear> = LazyLock::new(|| Linear::parse(include_str!("../../data/models/item-words.tsv")));

const FEATURE_VALUE: f32 = 0.3;
/// A word this far from another, or further, is just far from it.
const FAR: usize = 5;

/// How likely a word is to be of each kind.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Label {
    pub(super) item: f32,
    pub(super) count: f32,
}

impl Label {
    pub(super) fn max(self, other: Self) -> Self {
        Self {
            item: self.item.max(other.item),
            count: self.count.max(other.count),
        }
    }
}

pub(super) fn label(text: &str, words: &[Word]) -> Vec<Label> {
    let mut labels = Vec::new();
    for features in features(text, words) {
        let guess = LABELLER.guess(&features);
        labels.push(Label {
            item: guess.probability("item"),
            count: guess.probability("count"),
        });
    }
    labels
}

/// Gives what the classifier sees of each word.
pub fn features(text: &str, words: &[Word]) -> Vec<Features> {
    let sight = Sight::new(text, words);
    (0..words.len()).map(|word| sight.of_word(word)).collect()
}

struct Sight<'a> {
    words: &'a [Word],
    lemmas: Vec<String>,
    kinds: Vec<String>,
    /// The first mark of punctuation before each word, and after the last.
    marks: Vec<char>,
    clauses: Vec<Range<usize>>,
    /// For each clause, whether it asks, tells or only names.
    moods: Vec<String>,
}

impl<'a> Sight<'a> {
    fn new(text: &str, words: &'a [Word]) -> Self {
        let mut marks = Vec::new();
        let mut clauses: Vec<Range<usize>> = Vec::new();
        for at in 0..=words.len() {
            let start = at.checked_sub(1).map_or(0, |previous| words[previous].span.end);
            let gap = &text[start..words.get(at).map_or(text.len(), |word| word.span.start)];
            marks.push(gap.trim().chars().next().unwrap_or(' '));
            let is_break = gap.contains([',', '.', '!', '?', ';', ':', '—']) && gap.contains(char::is_whitespace);
            match clauses.last_mut() {
                _ if at == words.len() => {}
                Some(clause) if !is_break => clause.end += 1,
                _ => clauses.push(at..at + 1),
            }
        }
        Self {
            words,
            lemmas: words.iter().map(lemma).collect(),
            kinds: words.iter().map(|word| kind(word, &text[word.span.clone()])).collect(),
            moods: clauses
                .iter()
                .map(|clause| mood(&words[clause.clone()], marks[clause.end]))
                .collect(),
            marks,
            clauses,
        }
    }

    fn of_word(&self, at: usize) -> Features {
        let near = |list: &'_ [String], offset: isize| {
            let found = at.checked_add_signed(offset).and_then(|place| list.get(place));
            found.map_or("|".to_owned(), String::clone)
        };
        let own = &self.kinds[at];
        let mut names = vec![
            "bias".to_owned(),
            format!("is {own}"),
            format!("={}", self.words[at].form),
            format!("0 {}", self.lemmas[at]),
            format!("-1 0 {} {}", near(&self.lemmas, -1), self.lemmas[at]),
            format!("-2 -1 {} {}", near(&self.lemmas, -2), near(&self.lemmas, -1)),
            format!("+1 +2 {} {}", near(&self.lemmas, 1), near(&self.lemmas, 2)),
            format!("{own} after {}", self.marks[at]),
            format!("{own} before {}", self.marks[at + 1]),
            format!("length {} {:?}", self.words.len().ilog2(), self.words[at].class),
        ];
        for offset in [-3, -2, -1, 1, 2, 3] {
            names.push(format!("{offset} {}", near(&self.lemmas, offset)));
        }
        for offset in [-2, -1, 1, 2] {
            names.push(format!("{offset} is {}", near(&self.kinds, offset)));
        }
        for offset in [-1, 1] {
            names.push(format!("{own} {offset} is {}", near(&self.kinds, offset)));
            names.push(format!(
                "{:?} {offset} {}",
                self.words[at].class,
                near(&self.lemmas, offset)
            ));
        }
        let letters: Vec<char> = format!("<{}>", self.lemmas[at]).chars().collect();
        names.extend(letters.windows(4).map(|gram| format!("~{}", String::from_iter(gram))));
        names.extend(self.of_clause(at));
        names.into_iter().map(|name| (name, FEATURE_VALUE)).collect()
    }

    /// A story names the item if the question doesn't, so a word is also seen beside the other clauses.
    fn of_clause(&self, at: usize) -> Vec<String> {
        let place = self.clauses.partition_point(|clause| clause.end <= at);
        let clause = &self.clauses[place];
        let own = &self.moods[place];
        let question =
            (0..self.clauses.len()).find(|other| self.words[self.clauses[*other].clone()].iter().any(asks_price));
        let question = question.map_or("none".to_owned(), |other| {
            format!(
                "{} {}",
                (other as isize - place as isize).clamp(-1, 3),
                self.moods[other]
            )
        });
        let before = || (clause.start..at).rev();
        let last = |test: fn(&Word) -> bool| {
            let found = before().find(|other| test(&self.words[*other]));
            found.map_or("|", |other| &self.lemmas[other])
        };
        let distance = |other: Option<usize>| other.map(|other| other.abs_diff(at).min(FAR));
        let asks = |other: &usize| asks_price(&self.words[*other]);
        let mut names = vec![
            format!("clause {own}"),
            format!("clause {own} {}", self.kinds[at]),
            format!("question {question}"),
            format!("clause {own}, question {question}"),
            format!("clause {own}, next {:?}", self.moods.get(place + 1)),
            format!("opens {}", self.lemmas[clause.start]),
            format!("verb {}", last(|word| word.class == Class::Verb)),
            format!("link {}", last(|word| !word.is_content())),
            format!("asked {:?} before", distance(before().find(asks))),
            format!("asked {:?} after", distance((at + 1..clause.end).find(asks))),
            format!("left {} {own}", (clause.end - at).min(FAR)),
        ];
        names.extend(
            before()
                .take(FAR)
                .map(|other| format!("earlier {}", self.lemmas[other])),
        );
        names
    }
}

fn asks_price(word: &Word) -> bool {
    VOCABULARY.price.has(&word.form) || VOCABULARY.how_much.has(&word.form)
}

fn is_finite(word: &Word) -> bool {
    word.class == Class::Verb && word.known && word.has("VerbForm", "Fin")
}

/// Says how a word is written, and what the dictionaries make of it.
fn kind(word: &Word, written: &str) -> String {
    let mut kind = format!("{:?}", word.class);
    let is_unit = VOCABULARY.unit_named(&word.form).is_some();
    for (holds, name) in [
        (!word.known && !word.is_number(), " unknown"),
        (word.form.is_ascii() && !word.is_number(), " latin"),
        (written.chars().skip(1).any(char::is_uppercase), " capitals"),
        (is_finite(word), " finite"),
        (word.known && word.has("Animacy", "Anim"), " animate"),
        (is_unit, " unit"),
        (!is_unit && Thesaurus::goods().knows(word), " goods"),
        (word.is_light(), " light"),
    ] {
        if holds {
            kind += name;
        }
    }
    kind
}

/// `mark` ends the clause.
fn mood(words: &[Word], mark: char) -> String {
    let is_thing =
        |word: &Word| matches!(word.class, Class::Noun | Class::Name) && !asks_price(word) && !word.is_light();
    let mut mood = String::new();
    for (holds, sign) in [
        (words.iter().any(asks_price), '$'),
        (words.iter().any(is_finite), 'v'),
        (words.iter().any(is_thing), 'n'),
        (mark == '?', '?'),
    ] {
        mood.extend(holds.then_some(sign));
    }
    mood
}
