//! What a model may propose. Each proposal shows its evidence, and code checks it.

mod audit;
mod clauses;
mod evidence;
mod extraction;
mod recognition;
mod wording;

pub(crate) use audit::Audit;
pub(crate) use clauses::Clauses;
pub(crate) use extraction::Extraction;
pub(crate) use recognition::Recognition;
use sufler_domain::Rejection;
use sufler_lang::{amounts, fold, words};
pub(crate) use wording::{Wording, sample_variables, unsent_reply};

/// The stretch of `text` that a quotation stands for, whatever its letter case, quotation marks and spacing.
fn find_quote<'t>(text: &'t str, quote: &str) -> Option<&'t str> {
    let (own, quoted) = (words(text), words(quote));
    let found = own.windows(quoted.len().max(1)).find(|window| {
        window
            .iter()
            .map(|word| &word.form)
            .eq(quoted.iter().map(|word| &word.form))
    })?;
    let start = text[..found[0].span.start].trim_end_matches(['«', '"', '(', '$']).len();
    let rest = text[found[found.len() - 1].span.end..].trim_start_matches(['»', '"', ')', '%', '₽']);
    let rest = rest.strip_prefix(" %").unwrap_or(rest);
    Some(&text[start..text.len() - rest.len()])
}

/// The figures and the proper names of a model's text must be the user's. `terms` are capitalised words that are no names.
fn check_facts(text: &str, said: &str, terms: &str) -> Result<(), Rejection> {
    let (own, users) = (words(text), words(said));
    let known = sufler_lang::spoken_amounts(said, &users);
    for amount in amounts(text, &own) {
        let written = &text[own[amount.words.start].span.start..own[amount.words.end - 1].span.end];
        let is_known = known.iter().any(|said| {
            said.agrees_with(&amount) || said.value == amount.value && amount.unit == sufler_lang::Unit::Other
        }) || users
            .iter()
            .any(|word| word.form == own[amount.words.start].form && amount.unit == sufler_lang::Unit::Other);
        // «Одна из Сторон», «третьи лица» and «Сторона 2» count nothing.
        let is_idle = amount.unit == sufler_lang::Unit::Other
            && amount.value <= 3.0
            && (!written.starts_with(|c: char| c.is_ascii_digit())
                || amount.words.start > 0 && own[amount.words.start - 1].is("сторона"));
        if !is_known && !is_idle && !written.starts_with("00") {
            return Err(Rejection(format!("«{written}» is a figure that the user never gave")));
        }
    }
    let terms = words(terms);
    for word in own
        .iter()
        .filter(|word| text[word.span.clone()].starts_with(char::is_uppercase))
    {
        let starts_sentence = text[..word.span.start]
            .trim_end()
            .chars()
            .next_back()
            .is_none_or(|mark| ".?!:;".contains(mark));
        let is_name =
            word.class == sufler_lang::Class::Name || !word.known || text[..word.span.start].ends_with(['«', '"']);
        let is_known = users.iter().chain(&terms).any(|known| known.resembles(word))
            || ["рф", "ндс", "ндфл", "ооо", "ип", "i"].contains(&&*fold(&word.form));
        if is_name && !is_known && !(starts_sentence && word.form.is_ascii()) {
            return Err(Rejection(format!(
                "«{}» is a name that the user never gave",
                &text[word.span.clone()]
            )));
        }
    }
    Ok(())
}
