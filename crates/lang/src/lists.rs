//! The word lists in `data/`: comma-separated entries, `#` comments, and `>` for one-way rules.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use crate::fold;

macro_rules! both {
    ($name:literal) => {
        concat!(
            include_str!(concat!("../data/", $name, ".ru.txt")),
            "\n",
            include_str!(concat!("../data/", $name, ".en.txt"))
        )
    };
}

pub(crate) const THESAURUS: &str = concat!(both!("thesaurus"), "\n", include_str!("../data/trades.ru.txt"));

/// How customers name what a price list offers.
pub(crate) const GOODS: &str = include_str!("../data/goods.ru.txt");

/// Content words with no subject of their own.
pub(crate) static LIGHT: LazyLock<HashSet<String>> = LazyLock::new(|| set(both!("light")));

pub(crate) static ABSTRACT: LazyLock<HashSet<String>> = LazyLock::new(|| set(include_str!("../data/abstract.txt")));

pub(crate) const OPPOSITES: &str = include_str!("../data/opposites.txt");

pub(crate) static ENGLISH_FUNCTION: LazyLock<HashSet<String>> =
    LazyLock::new(|| set(include_str!("../data/function.en.txt")));

/// Common English words: all those that any list holds.
pub(crate) static ENGLISH: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let listed = lines(concat!(
        include_str!("../data/light.en.txt"),
        "\n",
        include_str!("../data/thesaurus.en.txt")
    ));
    let words = listed
        .flat_map(|line| line.split(|c: char| !c.is_ascii_alphabetic()))
        .filter(|word| word.len() > 1);
    words.map(crate::word::english_stem).collect()
});

/// Chat spellings, with their standard forms.
pub(crate) static SPOKEN: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
    let rules = lines(both!("spoken")).filter_map(|line| line.split_once('>'));
    rules
        .flat_map(|(spoken, standard)| entries(spoken).map(|form| (fold(form), standard.trim())))
        .collect()
});

pub(crate) fn lines(list: &str) -> impl Iterator<Item = &str> {
    list.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
}

pub(crate) fn entries(line: &str) -> impl Iterator<Item = &str> {
    line.split(',').map(str::trim).filter(|entry| !entry.is_empty())
}

fn set(list: &str) -> HashSet<String> {
    lines(list).flat_map(entries).map(fold).collect()
}
