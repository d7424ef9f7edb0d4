//! Words that are nearly the same: misspellings, and relatives with one root.

use crate::{Word, is_cyrillic, word::DICTIONARY};

/// One slip in a word of five letters, or two in one of nine.
pub fn is_typo_of(typed: &str, meant: &str) -> bool {
    let (a, b) = (typed.chars().count(), meant.chars().count());
    let allowed = match a.min(b) {
        ..5 => return false,
        5..9 => 1,
        9.. => 2,
    };
    // A slip takes one letter away and brings in another at most, and that is far cheaper to test than the distance.
    let letters = |word: &str| {
        word.chars()
            .fold(0_u64, |set, letter| set | 1 << (u32::from(letter) % 64))
    };
    a.abs_diff(b) <= allowed
        && (letters(typed) ^ letters(meant)).count_ones() as usize <= 2 * allowed
        && !typed.contains(|c: char| c.is_ascii_digit())
        && strsim::osa_distance(typed, meant) <= allowed
}

/// The dictionary's words that are one slip away from a Russian word.
pub fn corrections(form: &str) -> Vec<Word> {
    let letters: Vec<char> = form.chars().collect();
    if !(4..=24).contains(&letters.len()) || !letters.iter().all(|&letter| is_cyrillic(letter)) {
        return Vec::new();
    }
    let splice = |from: usize, to: usize, put: &[char]| -> String {
        letters[..from].iter().chain(put).chain(&letters[to..]).collect()
    };
    let mut edits = Vec::new();
    for at in 0..=letters.len() {
        edits.extend(('а'..='я').map(|letter| splice(at, at, &[letter])));
        if at < letters.len() {
            edits.extend(('а'..='я').map(|letter| splice(at, at + 1, &[letter])));
            edits.push(splice(at, at + 1, &[]));
        }
        if at + 1 < letters.len() {
            edits.push(splice(at, at + 2, &[letters[at + 1], letters[at]]));
        }
    }
    edits.sort();
    edits.dedup();
    edits
        .iter()
        .filter(|edit| *edit != form && DICTIONARY.is_known(edit))
        .map(|edit| Word::new(edit))
        .collect()
}

/// Derivational suffixes, with the endings of dictionary forms.
const SUFFIXES: &str = "ироваться ирование ировать ировка ационный ация ический ика ия иваться ываться ивание ывание \
    ивать ывать оваться ование овать ительный ательный ельный итель атель ление ение ание яние тие аться яться иться \
    еться уться нуть ать ять ить еть уть очный ечный альный енный анный янный овый евый ской ский ный ной ний ость \
    ство овка вка очка ечка ька чик щик ник ист ок ик ец ка ть но ый ий ой а я о е ь ы и";

/// Whether two lemmas differ only in suffixes: «удалить» and «удаление», «имплант» and «имплантация».
pub fn same_root(a: &str, b: &str) -> bool {
    let shared = a.chars().zip(b.chars()).take_while(|(x, y)| x == y).count();
    let (short, long) = (
        a.chars().count().min(b.chars().count()),
        a.chars().count().max(b.chars().count()),
    );
    if shared < 3 || !a.starts_with(is_cyrillic) {
        return false;
    }
    // A three-letter root is too little to go on, except between a verb and its noun: «лечить», «лечение».
    let verbal = |lemma: &str| ["ть", "ться", "ние"].iter().any(|ending| lemma.ends_with(ending));
    let shortest_root = if verbal(a) && verbal(b) { 3 } else { 4 };
    let long_prefix = shared >= 6 && shared + 2 >= short && shared + 6 >= long;
    long_prefix || roots(a).any(|root| root.chars().count() >= shortest_root && roots(b).any(|other| other == root))
}

fn roots(lemma: &str) -> impl Iterator<Item = &str> {
    SUFFIXES
        .split(' ')
        .filter_map(|suffix| lemma.strip_suffix(suffix))
        .chain([lemma])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relatives_share_a_root_and_lookalikes_do_not() {
        for (a, b) in [
            ("удалить", "удаление"),
            ("лечить", "лечение"),
            ("керамика", "керамический"),
            ("аренда", "арендный"),
        ] {
            assert!(same_root(a, b), "{a} {b}");
        }
        for (a, b) in [
            ("пол", "полный"),
            ("карта", "картина"),
            ("страх", "страница"),
            ("автобус", "автомобиль"),
        ] {
            assert!(!same_root(a, b), "{a} {b}");
        }
    }

    #[test]
    fn a_slip_is_corrected() {
        assert!(corrections("дставка").iter().any(|word| word.is("доставка")));
        assert!(is_typo_of("гарантя", "гарантия") && !is_typo_of("кот", "кит") && !is_typo_of("12345", "12346"));
    }
}
