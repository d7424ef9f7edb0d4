//! What the network sees of each token. Any change here needs the weights fitted again.

use sufler_lang::{Word, leading_number};

use crate::{
    Vocabulary,
    spelling::MAX_CORRECTIONS,
    token::{Kind, Token},
    values,
};

/// The feature of a word's form starts so. These features are also the words that spelling is corrected against.
pub(crate) const FORM: &str = "=";

/// Each feature's name and weight.
pub(crate) type Features = Vec<(String, f32)>;

/// Gives the features that come from how a token is spelt. `has_feature` tells which features have been learnt.
pub(crate) fn of_spelling(token: &Token, has_feature: &dyn Fn(&str) -> bool) -> Features {
    let word = token.word();
    match token.kind {
        Kind::Word => {}
        Kind::Sign => return vec![(format!("{FORM}{}", word.form), 1.0)],
        Kind::Number => return vec![("Number".to_owned(), 1.0), (number_shape(&word.form), 1.0)],
        Kind::Chunk => {
            return word.form[1..]
                .split(' ')
                .map(|kind| (format!("chunk {kind}"), 1.0))
                .collect();
        }
        other => return vec![(format!("{other:?}"), 1.0)],
    }
    let mut features = of_word(word, 1.0);
    let letters: Vec<char> = format!("<{}>", word.form).chars().collect();
    let weight = 1.0 / (letters.len() as f32).sqrt();
    for trigram in letters.windows(3) {
        features.push((format!("~{}", String::from_iter(trigram)), weight));
    }
    if has_feature(&format!("{FORM}{}", word.form)) {
        return features;
    }
    features.push((format!("new {} {}", word.known, token.spellings.len()), 1.0));
    if !word.known || !has_feature(&format!("lemma {}", word.lemma())) {
        let corrections = &token.spellings[1..];
        for correction in corrections {
            features.extend(of_word(correction, 1.0 / corrections.len() as f32));
        }
    }
    features
}

/// Gives what is left of a word that has never been seen. Training hides some words so.
pub(crate) fn of_unseen_word(word: &Word) -> Features {
    vec![(format!("new {} 1", word.known), 1.0), (class(word), 1.0)]
}

/// Gives the features that only words outside the training sentences have.
pub(crate) fn of_new_words() -> Vec<String> {
    let mut names = Vec::new();
    for spellings in 1..=1 + MAX_CORRECTIONS {
        names.extend([false, true].map(|is_real| format!("new {is_real} {spellings}")));
    }
    names
}

/// Adds to each token's features the terms that the vocabularies propose for it.
pub(crate) fn add_proposals(features: &mut [Features], tokens: &[Token], vocabulary: &Vocabulary) {
    for start in 0..tokens.len() {
        let mut matches = vocabulary.matches_at(tokens, start);
        matches.retain(|found| !found.is_guess(tokens));
        // A word that is listed as it is typed is no misspelling of another.
        let is_listed = matches.iter().any(|found| found.distance <= 1);
        for found in matches
            .iter()
            .filter(|found| !is_listed || found.distance <= found.tokens.len())
        {
            for own in &mut features[found.tokens.clone()] {
                let role = &found.term.role;
                for name in [format!("names {role}"), format!("names {role}:{}", found.term.id)] {
                    if own.iter().all(|(known, _)| *known != name) {
                        own.push((name, 1.0));
                    }
                }
            }
        }
        if vocabulary.chunker.is_some() {
            features[start].extend(of_proper_name(&tokens[start]));
        }
        if let Some(found) = values::WORDS.matches_at(tokens, start).first() {
            let kind = found.term.id.trim_end_matches(|c: char| c.is_ascii_digit());
            features[start].push((format!("value {kind}"), 1.0));
        }
    }
}

fn of_proper_name(token: &Token) -> Features {
    let signs = [
        ("capital", token.is_capitalised),
        ("after a quotation mark", token.quotes[0]),
        ("before a quotation mark", token.quotes[1]),
        (
            "personal name",
            token.kind == Kind::Word && token.word().is_personal_name(),
        ),
    ];
    let shown = signs.into_iter().filter(|(_, holds)| *holds);
    shown.map(|(name, _)| (name.to_owned(), 1.0)).collect()
}

fn of_word(word: &Word, weight: f32) -> Features {
    let mut names = vec![
        format!("{FORM}{}", word.form),
        format!("lemma {}", word.lemma()),
        class(word),
    ];
    if leading_number(std::slice::from_ref(word)).is_some() {
        names.push("Number".to_owned());
    }
    names.into_iter().map(|name| (name, weight)).collect()
}

fn class(word: &Word) -> String {
    format!("class {:?} {}", word.class, word.form.is_ascii())
}

/// A number's role shows in its size: an hour, a day of the month, a year, a price.
fn number_shape(digits: &str) -> String {
    const STEPS: [f64; 11] = [2.0, 5.0, 13.0, 19.0, 27.0, 32.0, 100.0, 1990.0, 2040.0, 4000.0, 50000.0];
    let value = values::figures(digits).unwrap_or_default();
    let step = STEPS.partition_point(|step| *step <= value);
    format!("size {step} {}", value.fract() == 0.0)
}
