//! The small language of trigger phrases.

use std::ops::Range;

use crate::{Word, fold};

/// How many words a `..` may skip.
const GAP: usize = 3;

/// Words in a row. Each matches by form or by lemma; `a|b` is either; `запис*` is any word that starts so;
/// `=стоит` is that form alone; `..` skips up to three words; `^` and `$` are the start and the end.
#[derive(Debug, Clone)]
pub struct Pattern(Vec<Element>);

#[derive(Debug, Clone)]
enum Element {
    Word(Vec<Spelling>),
    Gap,
    Start,
    End,
}

#[derive(Debug, Clone)]
enum Spelling {
    Form(String),
    Start(String),
    Lemma(String),
}

impl Spelling {
    fn new(source: &str) -> Self {
        match (source.strip_prefix('='), source.strip_suffix('*')) {
            (Some(form), _) => Self::Form(fold(form)),
            (_, Some(start)) => Self::Start(fold(start)),
            _ => Self::Lemma(fold(source)),
        }
    }

    fn fits(&self, word: &Word) -> bool {
        match self {
            Self::Form(form) => word.form == *form,
            Self::Start(start) => word.form.starts_with(start),
            Self::Lemma(lemma) => word.is(lemma),
        }
    }
}

impl Pattern {
    pub fn new(source: &str) -> Self {
        let element = |token: &str| match token {
            ".." => Element::Gap,
            "^" => Element::Start,
            "$" => Element::End,
            _ => Element::Word(token.split('|').map(Spelling::new).collect()),
        };
        Self(source.split_whitespace().map(element).collect())
    }

    /// Each match, as the indexes of the words that it names. Skipped words are not among them.
    pub fn matches<'a>(&'a self, words: &'a [Word]) -> impl Iterator<Item = Vec<usize>> + 'a {
        (0..words.len())
            .filter_map(|start| follow(&self.0, words, start))
            .filter(|named| !named.is_empty())
    }

    pub fn find(&self, words: &[Word]) -> Option<Range<usize>> {
        self.matches(words)
            .find_map(|named| Some(*named.first()?..named.last()? + 1))
    }
}

fn follow(elements: &[Element], words: &[Word], at: usize) -> Option<Vec<usize>> {
    let Some((element, rest)) = elements.split_first() else {
        return Some(Vec::new());
    };
    match element {
        Element::Start => (at == 0).then(|| follow(rest, words, at))?,
        Element::End => (at == words.len()).then(|| follow(rest, words, at))?,
        Element::Gap => (at..=at + GAP).find_map(|next| follow(rest, words, next)),
        Element::Word(options) => {
            let word = words.get(at)?;
            let mut named = options
                .iter()
                .any(|option| option.fits(word))
                .then(|| follow(rest, words, at + 1))??;
            named.insert(0, at);
            Some(named)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words;

    #[test]
    fn each_element_matches_as_documented() {
        for (pattern, text, found) in [
            (
                "позвать .. человек|оператор",
                "ну позовите мне живого человека",
                Some(1..5),
            ),
            ("^ да", "ну да", None),
            ("запис* $", "хочу записаться", Some(1..2)),
            ("=стоит", "стоят", None),
        ] {
            assert_eq!(Pattern::new(pattern).find(&words(text)), found, "{pattern}");
        }
    }
}
