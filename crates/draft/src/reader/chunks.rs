//! Stretches that parsers find whole: a party's name, a date, a sum, a period. The network sees each as one token that
//! says only what kind of thing it is, so it has no ends to find, and the words around it are its neighbours.

use std::ops::Range;

use sufler_lang::{Amount, Unit, Word, amounts, words};
use sufler_reader::Chunk;

use crate::{
    calendar::days,
    legal::Period,
    vocabulary::{Cue, WORDS},
};

const MAX_NAME_WORDS: usize = 4;
/// A number with this many digits identifies something, and counts nothing.
const IDENTIFIER_DIGITS: usize = 9;

pub(super) fn chunks(text: &str) -> Vec<Chunk> {
    let words = &words(text);
    let mut found: Vec<(Range<usize>, String)> = Vec::new();
    let mut at = 0;
    while at < words.len() {
        let party = party_at(text, words, at);
        at = party.as_ref().map_or(at + 1, |(places, _)| places.end);
        found.extend(party);
    }
    found.extend(days(text, words).into_iter().map(|day| (day.words, "date".to_owned())));
    found.extend(
        amounts(text, words)
            .into_iter()
            .filter_map(|amount| figure(text, words, amount)),
    );

    // Where two overlap, the one that was found first stands.
    let mut is_taken = vec![false; words.len()];
    let mut chunks = Vec::new();
    for (places, kind) in found {
        if is_taken[places.clone()].contains(&true) {
            continue;
        }
        is_taken[places.clone()].fill(true);
        let end = words[places.end - 1].span.end;
        let sign = text[end..].trim_start_matches(' ').strip_prefix(['%', '₽', '$', '€']);
        let end = text.len() - sign.unwrap_or(&text[end..]).len();
        chunks.push(Chunk {
            bytes: words[places.start].span.start..end,
            kind,
        });
    }
    chunks.sort_by_key(|chunk| chunk.bytes.start);
    chunks
}

fn figure(text: &str, words: &[Word], amount: Amount) -> Option<(Range<usize>, String)> {
    let mut places = amount.words.clone();
    let own = &words[places.clone()];
    let after = &words[places.end..words.len().min(places.end + 2)];
    let is_joined = after
        .first()
        .is_some_and(|next| text[own[own.len() - 1].span.end..next.span.start].trim().is_empty());
    // The size of «250.000» is that of its thousands.
    let typed = super::values::ungrouped(&text[own[0].span.start..own[own.len() - 1].span.end]);
    let value = amounts(&typed, &sufler_lang::words(&typed))
        .first()
        .map_or(amount.value, |whole| whole.value);
    let size = value.max(0.1).log10().floor();
    let kind = match amount.unit {
        Unit::Roubles | Unit::Dollars | Unit::Euros => format!("sum size{size}"),
        Unit::Percent => format!(
            "percent percent{}",
            [1.0, 5.0, 23.0, 100.0].partition_point(|step| *step <= amount.value)
        ),
        Unit::Date if amount.value <= 31.0 => "day".to_owned(),
        Unit::Date => "year".to_owned(),
        Unit::Other if own[0].form.len() >= IDENTIFIER_DIGITS && !own[0].form.contains('.') && own.len() == 1 => {
            "identifier".to_owned()
        }
        Unit::Other => {
            let units = WORDS
                .units
                .values()
                .filter(|_| is_joined)
                .flat_map(|unit| unit.said.matches(after).map(move |said| (said, unit)));
            match units
                .filter(|(said, _)| said[0] == 0)
                .max_by_key(|(said, _)| said.len())
            {
                Some((said, unit)) => {
                    places.end += said.len();
                    format!("quantity {}", unit.measure)
                }
                None if own.len() > 1 || amount.value >= 1e4 => format!("sum bare size{size}"),
                None => return None,
            }
        }
        _ => {
            let period = Period::of(&amount, WORDS.kind_of_days(own))?;
            format!(
                "period of{} length{}",
                period.with_count(1).days(),
                period.days().log2().floor()
            )
        }
    };
    Some((places, kind))
}

/// Finds a legal form or a status with the name after it, or a person's full name.
fn party_at(text: &str, words: &[Word], at: usize) -> Option<(Range<usize>, String)> {
    let rest = &words[at..words.len().min(at + MAX_NAME_WORDS)];
    let length = |patterns: &crate::vocabulary::Patterns| {
        patterns
            .matches(rest)
            .filter(|said| said[0] == 0)
            .map(|said| said.len())
            .max()
    };
    if let Some(length) = WORDS.forms.values().filter_map(|form| length(&form.said)).max() {
        let end = end_of_company(text, words, at + length);
        return Some((
            at..end,
            if end > at + length { "party company" } else { "company" }.to_owned(),
        ));
    }
    let status = length(&Cue::Trader)
        .map(|length| (length, "trader"))
        .or(length(&Cue::SelfEmployed).map(|length| (length, "self-employed")));
    let (start, kind) = status.map_or((at, "person"), |(length, kind)| (at + length, kind));
    let end = end_of_person(text, words, start, status.is_some());
    let names = &words[start..end];
    if names.is_empty() || status.is_none() && names.len() < 2 {
        return None;
    }
    let is_oblique = names
        .iter()
        .any(|name| name.has("NameType", "Giv") && !name.has("Case", "Nom"));
    Some((
        at..end,
        format!("party {kind} {}", if is_oblique { "oblique" } else { "direct" }),
    ))
}

fn gap<'t>(text: &'t str, words: &[Word], at: usize) -> &'t str {
    at.checked_sub(1).map_or("", |before| {
        text[words[before].span.end..words[at].span.start].trim_matches(' ')
    })
}

fn is_capitalised(text: &str, word: &Word) -> bool {
    text[word.span.clone()].starts_with(char::is_uppercase)
}

fn opens_another(word: &Word) -> bool {
    Cue::Trader.hold(word) || Cue::Number.hold(word) || WORDS.forms.values().any(|form| form.said.hold(word))
}

fn end_of_company(text: &str, words: &[Word], start: usize) -> usize {
    let mut end = start;
    while end < words.len().min(start + 2 * MAX_NAME_WORDS) {
        let word = &words[end];
        if gap(text, words, end).ends_with(['«', '"', '“']) {
            let closing = text[word.span.start..]
                .find(['»', '"', '”'])
                .map(|length| word.span.start + length);
            let inside = closing.map(|closing| words[end..].partition_point(|word| word.span.start < closing));
            return end + inside.filter(|count| *count <= 2 * MAX_NAME_WORDS).unwrap_or(1);
        }
        // With no capitals to go by, the name is taken to be one word, and the network may find more of it.
        let goes_on = match gap(text, words, end) {
            "-" => end > start,
            "" => {
                is_capitalised(text, word)
                    || end == start && word.is_content() && word.class != sufler_lang::Class::Verb
            }
            _ => false,
        };
        if !goes_on || opens_another(word) {
            break;
        }
        end += 1;
    }
    end
}

fn end_of_person(text: &str, words: &[Word], start: usize, follows_status: bool) -> usize {
    let is_patronymic = |word: &Word| word.has("NameType", "Pat");
    let mut end = start;
    while end < words.len().min(start + MAX_NAME_WORDS) {
        let word = &words[end];
        let is_initial =
            |word: &Word| word.form.chars().count() == 1 && !word.is_number() && text[word.span.end..].starts_with('.');
        let is_joined = end == start && !follows_status
            || ["", "-"].contains(&gap(text, words, end))
            || end > start && is_initial(&words[end - 1]) && is_initial(word);
        let precedes_name = words
            .get(end + 1)
            .is_some_and(|next| next.has("NameType", "Giv") || is_initial(next));
        let is_name = if is_capitalised(text, word) {
            word.can_be_personal_name()
                || is_patronymic(word)
                || !word.known && (follows_status || precedes_name)
                || end == start && follows_status
        } else {
            word.is_personal_name()
                || is_patronymic(word)
                || end == start && follows_status && (precedes_name || !word.known)
        };
        if !is_joined || opens_another(word) || !(is_name || end > start && is_initial(word)) {
            break;
        }
        end += 1;
        if is_patronymic(word) && end - start >= 3 {
            break;
        }
    }
    end
}
