//! Finding the known words that a typed one is a slip away from.

use std::collections::HashSet;

use sufler_lang::Word;

pub(crate) const MAX_CORRECTIONS: usize = 3;
/// A word of this many letters may have two slips.
const LONG_WORD_LETTERS: usize = 6;

#[derive(Debug, Clone, Default)]
pub(crate) struct Speller {
    /// The commonest come first.
    words: Vec<Entry>,
    known: HashSet<String>,
}

#[derive(Debug, Clone)]
struct Entry {
    form: String,
    length: usize,
    letters: u64,
}

impl Entry {
    fn new(form: &str) -> Self {
        let mut letters = 0;
        for letter in form.chars() {
            letters |= 1 << (u32::from(letter) % 32 + 32 * u32::from(letter.is_ascii()));
        }
        Self {
            form: form.to_owned(),
            length: form.chars().count(),
            letters,
        }
    }
}

impl Speller {
    pub(crate) fn add(&mut self, form: &str) {
        if form.starts_with(char::is_alphabetic) && self.known.insert(form.to_owned()) {
            self.words.push(Entry::new(form));
        }
    }

    pub(crate) fn knows(&self, form: &str) -> bool {
        self.known.contains(form)
    }
}

/// Gives the spellers' other words that are nearest to a typed one, the commonest first. A real word is taken for a
/// misspelling only if it is one slip away.
pub(crate) fn nearest_words<'a>(typed: &Word, spellers: [&'a Speller; 2]) -> Vec<&'a str> {
    let own = Entry::new(&typed.form);
    if own.length < 2 {
        return Vec::new();
    }
    let mut fewest_slips = if own.length >= LONG_WORD_LETTERS && !typed.known {
        2
    } else {
        1
    };
    let mut nearest: Vec<&str> = Vec::new();
    for entry in spellers.iter().flat_map(|speller| &speller.words) {
        // A slip changes two members of the set of letters at most, which is far cheaper to test than the distance.
        let changed_letters = (entry.letters ^ own.letters).count_ones() as usize;
        if entry.length.abs_diff(own.length) > fewest_slips || changed_letters > 2 * fewest_slips {
            continue;
        }
        let slips = strsim::osa_distance(&own.form, &entry.form);
        if (1..fewest_slips).contains(&slips) {
            fewest_slips = slips;
            nearest.clear();
        }
        if slips == fewest_slips && !nearest.contains(&entry.form.as_str()) {
            nearest.push(&entry.form);
        }
    }
    nearest
}
