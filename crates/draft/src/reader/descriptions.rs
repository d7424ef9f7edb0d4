//! Turning the user's words for a thing, an activity or a place into a phrase that a contract can hold.

use sufler_lang::{Class, Word, capitalised, in_nominative, infinitive, words};

use crate::{
    term::ValueType,
    vocabulary::{Cue, WORDS},
};

/// A description that is longer than this is a story, and no name.
const MAX_CHARS: usize = 400;
const MIN_ROOT_LETTERS: usize = 5;

pub(super) fn describe(text: &str, value_type: ValueType) -> Option<String> {
    let text = balanced(&plain(text));
    let own = words(&text);
    let first = own.first().filter(|_| text.chars().count() <= MAX_CHARS)?;
    let is_verb = first.class == Class::Verb && first.known && !first.has("VerbForm", "Part");
    Some(match value_type {
        ValueType::Thing | ValueType::Activity if is_verb => in_infinitive(&text, &own),
        ValueType::Activity if !text.is_ascii() => return None,
        // A name doesn't start in the instrumental, so «кроем крышу» starts with a verb.
        ValueType::Thing
            if first.has("Case", "Ins")
                && let Some(verb) = first.lemmas.iter().find(|lemma| Word::new(lemma).class == Class::Verb) =>
        {
            format!("{verb}{}", &text[first.span.end..])
        }
        ValueType::Thing if first.class == Class::Noun && first.lemma() == first.form => text,
        ValueType::Thing => in_nominative(&text),
        ValueType::Place => with_capitals(&place_in_nominative(&text)),
        ValueType::Court => capitalised(&with_capitals(&in_nominative(&text))),
        _ => text,
    })
}

/// Leaves out pronouns and fillers, and puts a plain word in the place of a colloquial one. Quoted names stay.
fn plain(text: &str) -> String {
    let own = words(text);
    let mut plain = String::new();
    let mut copied = 0;
    for (index, word) in own.iter().enumerate() {
        let before = &text[..word.span.start];
        let is_quoted =
            before.matches('«').count() > before.matches('»').count() || before.matches('"').count() % 2 == 1;
        let is_initial = text[word.span.end..].starts_with(['.', '-']) || before.ends_with('-');
        if is_quoted || is_initial {
            continue;
        }
        if Cue::Us.hold(word) || Cue::Them.hold(word) || Cue::Filler.hold(word) {
            // «Для нас» goes whole, where «в нашем офисе» loses only its pronoun.
            let is_governed =
                index > 0 && own[index - 1].is_preposition() && !word.has("Poss", "Yes") && !Cue::Possessive.hold(word);
            let start = if is_governed {
                own[index - 1].span.start
            } else {
                word.span.start
            };
            plain += &text[copied.min(start)..start];
            copied = word.span.end;
        } else if let Some(replacement) = word
            .lemmas
            .iter()
            .chain([&word.form])
            .find_map(|lemma| WORDS.plain_words.get(lemma))
        {
            plain += &text[copied..word.span.start];
            plain += replacement;
            copied = word.span.end;
        }
    }
    plain += &text[copied..];
    plain
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .trim_matches([',', ' '])
        .to_owned()
}

/// A span starts and ends at a word, so it may have lost a quotation mark or a bracket.
pub(super) fn balanced(text: &str) -> String {
    let mut text = text.to_owned();
    for (opening, closing) in [('«', '»'), ('(', ')')] {
        let opened = text.matches(opening).count();
        let closed = text.matches(closing).count();
        if opened > closed {
            text.push(closing);
        } else if closed > opened {
            text.insert(0, opening);
        }
    }
    if text.matches('"').count() % 2 == 1 {
        let is_opening = text.contains(" \"") || text.starts_with('"');
        text.insert(if is_opening { text.len() } else { 0 }, '"');
    }
    text
}

/// «Убирает офис и моет окна» gives «убирать офис и мыть окна».
fn in_infinitive(text: &str, words: &[Word]) -> String {
    let mut inflected = text.to_owned();
    for (index, word) in words.iter().enumerate().rev() {
        let opens =
            index == 0 || words[index - 1].is_conjunction() || text[..word.span.start].trim_end().ends_with(',');
        if opens && word.class == Class::Verb && word.known && !word.has("VerbForm", "Part") && !word.form.is_ascii() {
            inflected.replace_range(word.span.clone(), &infinitive(word));
        }
    }
    inflected
}

/// «Твери, Советская 1» gives «Тверь, Советская 1», and «России и Казахстану» gives «Россия и Казахстан».
fn place_in_nominative(text: &str) -> String {
    let mut inflected = in_nominative(text);
    let own = words(&inflected);
    for (index, word) in own.iter().enumerate().rev() {
        let opens = index == 0 || own[index - 1].is_conjunction();
        if opens
            && word.has("NameType", "Geo")
            && !inflected[word.span.end..].starts_with('-')
            && word.lemma() != word.form
        {
            inflected.replace_range(word.span.clone(), &capitalised(word.lemma()));
        }
    }
    inflected
}

fn with_capitals(text: &str) -> String {
    let mut written = text.to_owned();
    let own = words(text);
    for (index, word) in own.iter().enumerate().rev() {
        let names_region =
            own.get(index + 1).is_some_and(|next| Cue::Region.hold(next)) && word.class == Class::Adjective;
        if word.class == Class::Name || names_region {
            written.replace_range(word.span.clone(), &capitalised(&text[word.span.clone()]));
        }
    }
    written
}

/// «Короб» is short for «гофрокороб».
fn ends_with(compound: &Word, word: &Word) -> bool {
    word.lemma().chars().count() >= MIN_ROOT_LETTERS
        && compound.lemmas.iter().any(|lemma| lemma.ends_with(word.lemma()))
}

/// Tells whether every telling word of one description is in another.
pub(super) fn is_within(part: &str, whole: &str) -> bool {
    let whole = words(whole);
    let mut telling = words(part).into_iter().filter(Word::is_content).peekable();
    telling.peek().is_some()
        && telling.all(|word| {
            whole
                .iter()
                .any(|other| other.resembles(&word) || other.is_kin_of(&word) || ends_with(other, &word))
        })
}
