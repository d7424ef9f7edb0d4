//! What the trained readers see of a text. Any change here needs their weights fitted again.

use sufler_lang::{Class, Features, Word};

/// Only the start of a pasted page says what the message is.
pub(crate) const MOST_WORDS: usize = 120;
const LONGEST_WORD: usize = 24;

/// A word's lemma; for a number, only how long it is.
pub(crate) fn lemma(word: &Word) -> String {
    if word.form.starts_with(|c: char| c.is_ascii_digit()) {
        return format!("#{}", word.form.len().min(6));
    }
    word.lemma().chars().take(LONGEST_WORD).collect()
}

/// Lemmas and their pairs, the first and last words, verbs' endings, and letter n-grams, which survive a slip.
pub(crate) fn bag(words: &[Word]) -> Vec<String> {
    let words = &words[..words.len().min(MOST_WORDS)];
    let lemmas: Vec<String> = words.iter().map(lemma).collect();
    let mut names = lemmas.clone();
    names.extend(lemmas.windows(2).map(|pair| pair.join(" ")));
    names.extend(lemmas.first().map(|first| format!("^ {first}")));
    names.extend(lemmas.last().map(|last| format!("{last} $")));
    for word in words.iter().filter(|word| !word.is_number()) {
        let letters: Vec<char> = format!("<{}>", word.form).chars().take(LONGEST_WORD).collect();
        names.push(format!("={}", String::from_iter(&letters)));
        names.extend(letters.windows(4).map(|gram| format!("~{}", String::from_iter(gram))));
        if word.class == Class::Verb {
            names.push(format!(
                "verb {}",
                String::from_iter(&letters[letters.len().saturating_sub(3)..])
            ));
        }
    }
    names.push(format!("length {}", words.len().max(1).ilog2()));
    names
}

/// Gives each distinct name the same value, such that a long text says no more than a short one.
pub(crate) fn of_unit_length(mut names: Vec<String>) -> Features {
    names.sort_unstable();
    names.dedup();
    let value = 1.0 / (names.len() as f32).sqrt();
    names.into_iter().map(|name| (name, value)).collect()
}
