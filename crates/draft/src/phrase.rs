//! A message cut at its punctuation, with the dates and amounts of each piece.

use std::ops::Range;

use sufler_lang::{Amount, Class, Unit, Word, corrections, fold, spoken_amounts, words};

use crate::{
    calendar::{Day, days},
    vocabulary::Cue,
};

/// The readers weigh each word of a phrase against its others, so a phrase has an end even where its writer put none.
/// That keeps the work linear in a message's length.
const MOST_PHRASE_CHARS: usize = 500;
/// The same holds for the phrases of a sentence.
const MOST_SENTENCE_PHRASES: usize = 40;

/// After these a full stop ends nothing.
const ABBREVIATIONS: &[&str] = &[
    "г",
    "ул",
    "д",
    "кв",
    "корп",
    "стр",
    "оф",
    "пр",
    "просп",
    "пер",
    "наб",
    "пос",
    "обл",
    "им",
    "пом",
    "каб",
    "т",
    "физ",
    "юр",
    "п",
    "ст",
    "зав",
    "гос",
    "эт",
    "мкр",
];
/// After these it ends a sentence, unless the sum goes on.
const UNITS: &[&str] = &["тыс", "млн", "руб", "р", "шт"];
const SUM_GOES_ON: &[&str] = &["руб", "рублей", "р", "за", "в", "без"];

pub(crate) struct Message {
    pub(crate) phrases: Vec<Phrase>,
}

pub(crate) struct Phrase {
    /// Verbatim, without the mark that ends it.
    pub(crate) text: String,
    /// Those inside quotation marks are blanked: a name means nothing.
    pub(crate) words: Vec<Word>,
    /// With their quotation marks.
    pub(crate) names: Vec<Range<usize>>,
    pub(crate) days: Vec<Day>,
    pub(crate) amounts: Vec<Amount>,
    pub(crate) sentence: usize,
    /// Whether its sentence ends in a question mark.
    pub(crate) asks: bool,
    /// Its closeness to each of the catalog's examples.
    pub(crate) resemblance: Option<Vec<f32>>,
}

impl Message {
    pub(crate) fn new(text: &str) -> Self {
        let names = quoted(text);
        let (mut phrases, mut start, mut sentence, mut depth) = (Vec::<Phrase>::new(), 0, 0, 0_usize);
        let last_closing_bracket = text.rfind(')');
        let mut length = 0;
        for (at, mark) in text.char_indices().chain([(text.len(), '\n')]) {
            length += 1;
            if length > MOST_PHRASE_CHARS && start < at {
                let cut = start + end_of_run_on(&text[start..at]);
                if text[start..cut].contains(char::is_alphanumeric) {
                    phrases.push(Phrase {
                        sentence,
                        ..Phrase::new(text[start..cut].trim())
                    });
                }
                start = cut;
                length = text[start..at].chars().count();
            }
            let (before, after) = (&text[start..at], text.get(at + mark.len_utf8()..).unwrap_or_default());
            depth = if mark == '(' && last_closing_bracket > Some(at) {
                depth + 1
            } else {
                depth.saturating_sub(usize::from(mark == ')'))
            };
            let in_figure =
                before.ends_with(|c: char| c.is_ascii_digit()) && after.starts_with(|c: char| c.is_ascii_digit());
            let ends_sentence = match mark {
                '\n' => true,
                _ if in_figure || depth > 0 || is_within(&names, at) => continue,
                '!' | '?' | ';' => true,
                '.' if is_full_stop(before, after) => true,
                ',' if !continues_address(before, after) => false,
                ':' if before.trim().contains(' ') => false,
                _ => continue,
            };
            if before.contains(char::is_alphanumeric) {
                phrases.push(Phrase {
                    sentence,
                    ..Phrase::new(before.trim())
                });
            }
            if mark == '?' {
                phrases
                    .iter_mut()
                    .rev()
                    .take_while(|phrase| phrase.sentence == sentence)
                    .for_each(|phrase| phrase.asks = true);
            }
            let is_full = phrases
                .iter()
                .nth_back(MOST_SENTENCE_PHRASES)
                .is_some_and(|far| far.sentence == sentence);
            start = (at + mark.len_utf8()).min(text.len());
            sentence += usize::from(ends_sentence || is_full);
            length = 0;
        }
        Self { phrases }
    }

    pub(crate) fn has(&self, cue: Cue) -> bool {
        self.phrases.iter().any(|phrase| phrase.has(cue))
    }

    /// If there is a sentence for each field that was asked, the field that stands where this phrase's sentence does.
    pub(crate) fn turn_of<'f>(&self, phrase: &Phrase, asked: &'f [String]) -> Option<&'f String> {
        let sentences = self
            .phrases
            .chunk_by(|a, b| a.sentence == b.sentence)
            .take(asked.len() + 1);
        let place = sentences
            .clone()
            .position(|sentence| sentence[0].sentence == phrase.sentence)?;
        asked.get(place).filter(|_| sentences.count() == asked.len())
    }

    pub(crate) fn words(&self) -> Vec<Word> {
        self.phrases
            .iter()
            .flat_map(|phrase| phrase.words.iter().cloned())
            .collect()
    }
}

/// Where to cut words that run on with no punctuation: before the last conjunction of their second half, so that a figure
/// keeps its unit and a verb its «не»; or else at the last space.
fn end_of_run_on(text: &str) -> usize {
    let words = words(text);
    let late = || words.iter().rev().take_while(|word| word.span.start > text.len() / 2);
    late()
        .find(|word| word.is_conjunction())
        .or(late().next())
        .map_or(text.len(), |word| word.span.start)
}

/// `ranges` are in order, and don't overlap.
fn is_within(ranges: &[Range<usize>], at: usize) -> bool {
    ranges
        .get(ranges.partition_point(|range| range.end <= at))
        .is_some_and(|range| range.contains(&at))
}

/// «Горная, 12», «д. 12, кв. 3».
fn continues_address(before: &str, after: &str) -> bool {
    let head: String = after.chars().take(40).take_while(|c| !",;\n".contains(*c)).collect();
    let last = before.rsplit(' ').next().unwrap_or_default();
    let is_house = |word: &Word| word.form.len() < 4 && word.form.starts_with(|c: char| c.is_ascii_digit());
    let follows_a_name = last.starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit()) || before.contains("ул");
    follows_a_name
        && match &words(&head)[..] {
            [part, number, ..] if Cue::Flat.hold(part) && is_house(number) => {
                part.form.chars().count() < 5 && !part.is_any(&["офис", "бокс"])
            }
            [number, ..] => {
                is_house(number)
                    && !last.starts_with(|c: char| c.is_ascii_digit())
                    && head[number.span.end..]
                        .trim_start_matches(char::is_alphabetic)
                        .chars()
                        .next()
                        .is_none_or(|c| c == '.')
                    && head[number.span.end..]
                        .split('.')
                        .next()
                        .is_some_and(|letter| letter.chars().count() < 2 && letter != "к")
            }
            [] => false,
        }
}

fn is_full_stop(before: &str, after: &str) -> bool {
    let last = before.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let next = fold(
        after
            .trim_start()
            .split(|c: char| !c.is_alphanumeric())
            .next()
            .unwrap_or_default(),
    );
    let ahead = before[..before.len() - last.len()].trim_end();
    let after_figure = ahead.ends_with(|c: char| c.is_ascii_digit());
    if last.chars().count() == 1 && last.starts_with(char::is_uppercase) {
        // The second of two initials may end a sentence too.
        let is_letter_of_house = words(ahead)
            .last()
            .is_some_and(|word| Cue::Flat.hold(word) || word.is_number());
        return (ahead.ends_with('.') || is_letter_of_house) && after.trim_start().starts_with(char::is_lowercase);
    }
    match &*fold(last) {
        _ if after.starts_with(char::is_alphanumeric) && last.chars().count() < 4 => false,

        "г" if after_figure => !["по", "до"].contains(&&*next),
        "т" if after_figure => next != "р",
        unit if UNITS.contains(&unit) => !SUM_GOES_ON.contains(&&*next) && !after.starts_with('/'),
        other => !ABBREVIATIONS.contains(&other),
    }
}

/// The outermost quotations, with their marks.
fn quoted(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut open) = (Vec::new(), Vec::new());
    for (at, mark) in text.char_indices() {
        let after_space = text[..at]
            .chars()
            .next_back()
            .is_none_or(|c| c.is_whitespace() || c == '(');
        match mark {
            '«' | '„' => open.push(at),
            '"' | '“' if after_space || open.is_empty() => open.push(at),
            '»' | '"' | '“' | '”' => {
                let Some(start) = open.pop() else { continue };
                // Nested names often share their closing mark.
                let start = if text[at + mark.len_utf8()..].starts_with(['»', '"']) {
                    start
                } else {
                    open.drain(..).next().unwrap_or(start)
                };
                found.truncate(found.partition_point(|inner: &Range<usize>| inner.start < start));
                found.push(start..at + mark.len_utf8());
            }
            _ => {}
        }
    }
    found
}

impl Phrase {
    pub(crate) fn new(text: &str) -> Self {
        let (names, mut words) = (quoted(text), words(text));
        for word in &mut words {
            if is_within(&names, word.span.start) {
                *word = Word {
                    form: "«»".into(),
                    lemmas: vec!["«»".into()],
                    span: word.span.clone(),
                    class: Class::Name,
                    known: true,
                };
            } else if !word.known
                && word.form.chars().count() > 5
                && text[word.span.clone()].starts_with(char::is_lowercase)
            {
                word.lemmas
                    .extend(corrections(&word.form).iter().map(|meant| meant.lemma().to_owned()));
            }
        }
        // A dictated clause or a quotation may be of any length, and only its start is searched for figures.
        let head = &words[..words.len().min(MOST_PHRASE_CHARS / 2)];
        let (days, mut amounts) = (days(text, head), spoken_amounts(text, head));
        amounts.retain(|amount| {
            !days
                .iter()
                .any(|day| day.words.start < amount.words.end && amount.words.start < day.words.end)
        });
        // In a deal, a dash before a figure is punctuation.
        amounts.iter_mut().for_each(|amount| amount.value = amount.value.abs());
        Self {
            text: text.into(),
            words,
            names,
            days,
            amounts,
            sentence: 0,
            asks: false,
            resemblance: None,
        }
    }

    pub(crate) fn has(&self, cue: Cue) -> bool {
        cue.occur_in(&self.words)
    }

    /// The text of some words, with the quotation marks, brackets and signs that belong to them.
    pub(crate) fn slice(&self, words: Range<usize>) -> &str {
        let (mut start, mut end) = (self.words[words.start].span.start, self.words[words.end - 1].span.end);
        for name in &self.names {
            start = if name.contains(&start) { name.start } else { start };
            end = if name.contains(&end) { name.end } else { end };
        }
        start = self.text[..start].trim_end_matches(['(', '<', '№', '$']).len();
        let rest = &self.text[end..];
        end += rest.len() - rest.trim_start_matches([')', '>', '%', '₽', '+', '²']).len();
        &self.text[start..end]
    }

    /// Whether it counts goods: «5000 шт», «200 мл».
    pub(crate) fn has_quantity(&self) -> bool {
        self.amounts.iter().any(|amount| {
            amount.unit == Unit::Other
                && self
                    .words
                    .get(amount.words.end)
                    .is_some_and(|next| Cue::Measure.hold(next))
        })
    }

    pub(crate) fn is_capitalised(&self, word: usize) -> bool {
        self.words
            .get(word)
            .is_some_and(|word| self.text[word.span.clone()].starts_with(char::is_uppercase))
    }

    /// What stands between a word and the one before it.
    pub(crate) fn gap_before(&self, word: usize) -> &str {
        let start = word.checked_sub(1).map_or(0, |previous| self.words[previous].span.end);
        &self.text[start..self.words.get(word).map_or(self.text.len(), |word| word.span.start)]
    }

    pub(crate) fn is_at(&self, word: usize, lemmas: &[&str]) -> bool {
        self.words.get(word).is_some_and(|word| word.is_any(lemmas))
    }

    pub(crate) fn is_before(&self, word: usize, lemmas: &[&str]) -> bool {
        word > 0 && self.is_at(word - 1, lemmas)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_figures_and_abbreviations_are_not_cut() {
        let message = Message::new(
            "мы ООО «Раз, два» (г. Тверь, центр). 1,5 тыс. руб. за кг, 12 шт. а срок? ИП Лосев А. Б. везёт",
        );
        let cut: Vec<_> = message
            .phrases
            .iter()
            .map(|phrase| (&*phrase.text, phrase.sentence, phrase.asks))
            .collect();
        assert_eq!(
            cut[..4],
            [
                ("мы ООО «Раз, два» (г. Тверь, центр)", 0, false),
                ("1,5 тыс. руб. за кг", 1, false),
                ("12 шт", 1, false),
                ("а срок", 2, true)
            ]
        );
        assert_eq!(cut[4].0, "ИП Лосев А. Б");
    }
}
