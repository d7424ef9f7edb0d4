//! Russian and English: words and their lemmas, sentences, numbers, typos, and general word lists.
//!
//! No I/O, and no knowledge of any trade or skill beyond the lists in `data/`.

mod amount;
mod classifier;
mod inflect;
mod linear;
mod lists;
mod normalize;
mod number;
mod pattern;
mod phone;
mod sentence;
mod spell;
mod spelling;
mod spoken;
mod thesaurus;
mod word;

pub use amount::{Amount, Unit, amounts, month};
pub use classifier::{Classifier, normalized};
pub use inflect::{Case, accusative, in_nominative, in_plural, infinitive, name_in_case};
pub use linear::{Features, Guess, Linear};
pub use normalize::{capitalised, composed, is_blank, normalize, respell};
pub use number::leading_number;
pub use pattern::Pattern;
pub use phone::{Phone, phones};
pub use sentence::{clause_number, sentences};
pub use spell::{Gender, counted, counted_genitive, in_words};
pub use spelling::{corrections, is_typo_of, same_root};
pub use spoken::spoken_amounts;
pub use sufler_messages::Language;
pub use thesaurus::{Synonym, Thesaurus, shared_subjects};
pub use word::{Class, Word, fold, words};

/// Tells a text's language. It gives `None` when the text doesn't tell, as with a number, a brand or «ok».
pub fn language_of(text: &str) -> Option<Language> {
    let words = words(text);
    let is_english =
        |word: &&Word| word.known && word.form.is_ascii() && !word.is_number() && !word.form.starts_with("ok");
    let russian = words.iter().filter(|word| word.form.starts_with(is_cyrillic)).count();
    let english = words.iter().filter(is_english).count();
    if russian == 0 && english == 0 {
        return None;
    }
    Some(if english > 2 * russian {
        Language::English
    } else {
        Language::Russian
    })
}

fn is_cyrillic(letter: char) -> bool {
    ('\u{400}'..='\u{4ff}').contains(&letter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn language_is_told_by_words_and_not_by_brands() {
        for (text, language) in [
            ("есть Apple Pay?", Some(Language::Russian)),
            ("How much is «Оптима»?", Some(Language::English)),
            ("ok", None),
            ("+7 900", None),
        ] {
            assert_eq!(language_of(text), language, "{text}");
        }
    }
}
