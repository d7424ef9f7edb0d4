//! Fields whose value is the user's own description, less the chat around it.

use std::ops::Range;

use sufler_lang::{Class, Word, capitalised, in_nominative, infinitive};

use crate::{
    facts::Value,
    phrase::Phrase,
    profile::{Kind, Profile},
    scan::{Scan, Stance},
    vocabulary::Cue,
};

/// Chat words, as a contract has them.
const PROPER: &[(&str, &str)] = &[
    ("квадрат", "кв. м"),
    ("м2", "кв. м"),
    ("м3", "куб. м"),
    ("куб", "куб. м"),
    ("однушка", "однокомнатная квартира"),
    ("двушка", "двухкомнатная квартира"),
    ("трешка", "трёхкомнатная квартира"),
];

pub(super) fn read(scan: &mut Scan<'_>) {
    scan.choices();
    let (kind, phrase) = (scan.field.kind, scan.phrase);
    if kind == Kind::Property
        && let Some(words) = address(phrase).or_else(|| continues_address(scan))
        && let words = (words.start..words.clone().find(|at| scan.taken[*at]).unwrap_or(words.end))
        && !words.is_empty()
    {
        scan.extend(
            "address",
            ", ",
            Value::Text(with_capital_towns(phrase.slice(words.clone()))),
        );
        scan.take_with_lead(words);
    }
    // In a phrase about something else, a subject stands after the verb of the deal.
    let is_deal_verb =
        |word: &Word| Cue::Transfer.hold(word) || scan.context.profile.roles.iter().any(|role| role.verbs.hold(word));
    let from = match scan.stance {
        Stance::Passing if scan.field.id != "subject" || scan.said("subject").is_some() => return,
        Stance::Passing => scan
            .words()
            .iter()
            .position(|word| is_deal_verb(word) || kind == Kind::Work && (word.class == Class::Verb || word.is("быть")))
            .unwrap_or(usize::MAX),
        Stance::Offered | Stance::Asked => 0,
    };
    let is_first = scan.said(&scan.field.id).is_none();
    let mut kept: Vec<usize> = (from..scan.words().len())
        .filter(|at| !scan.taken[*at] && !is_addressee(scan, *at))
        .collect();
    let start = opening_length(scan, &kept, is_first);
    kept.drain(..start);
    let is_dangling = |word: &Word| {
        !word.is_content() && !Cue::Them.hold(word) && !word.is_negation()
            || Cue::Padding.hold(word) && !word.is_any(&["день", "вечер", "утро"])
            || Cue::Change.hold(word)
            || scan.stance != Stance::Asked
                && (Kind::Price.topic().hold(word) && !word.has("Number", "Plur")
                    || word.is_any(&["процент", "штат", "партия"]))
    };
    while kept.last().is_some_and(|last| {
        (scan.stance != Stance::Asked || last + 1 < scan.words().len())
            && is_dangling(&scan.words()[*last])
            && scan.words()[*last].form.chars().count() + usize::from(!phrase.is_capitalised(*last)) > 1
            && phrase.gap_before(*last) != "/"
    }) {
        kept.pop();
    }
    let is_telling = |at: &usize| is_specific(scan.context.profile, &scan.words()[*at]);
    // Unasked, a story in the past tense is background, and so is a stray word or two.
    let verbs: Vec<_> = kept
        .iter()
        .map(|at| &scan.words()[*at])
        .filter(|word| word.class == Class::Verb && word.has("VerbForm", "Fin"))
        .collect();
    let is_story = verbs.iter().any(|verb| verb.has("Tense", "Past")) && !scan.words().iter().any(is_deal_verb);
    let is_stray = is_first && start == 0 && kept.len() == 1 && scan.words().len() == 1;
    let is_enough = match scan.stance {
        Stance::Asked => true,
        _ if is_story || is_stray => false,
        _ => kept.iter().any(is_telling) || !is_first && !scan.in_passing() && verbs.is_empty(),
    };
    if kept.iter().any(|at| scan.words()[*at].is_content()) && is_enough {
        let value = described(scan, &kept, is_first && kept[0] > 0);
        scan.extend(&scan.field.id, ", ", value);
        scan.take(from..scan.words().len());
    }
}

/// A word that names something in particular.
pub(crate) fn is_specific(profile: &Profile, word: &Word) -> bool {
    let is_general = || {
        [
            Cue::Generic,
            Cue::Padding,
            Cue::Transfer,
            Cue::Person,
            Cue::Trader,
            Cue::SelfEmployed,
            Cue::Individual,
        ]
        .iter()
        .any(|cue| cue.hold(word))
            || profile.names.hold(word)
            || profile.roles.iter().any(|role| role.nouns.hold(word))
    };
    matches!(word.class, Class::Noun | Class::Name)
        && word.is_subject()
        && !word.is_abstract()
        && sufler_lang::Unit::named_by(word).is_none()
        && !is_general()
}

/// «Нам», «им», «для нас»: the contract says itself who it is all for.
fn is_addressee(scan: &Scan<'_>, at: usize) -> bool {
    let is_pronoun = |at: usize| {
        scan.words()
            .get(at)
            .is_some_and(|word| ["нам", "мне", "им", "ему", "нас", "меня", "них", "себе"].contains(&&*word.form))
    };
    let is_party = |at: usize| is_pronoun(at) || scan.taken.get(at) == Some(&true);
    // Unasked, so are «у соседа» and «строителям».
    let is_someone = |at: usize| {
        scan.stance != Stance::Asked
            && scan.words().get(at).is_some_and(|word| {
                word.class == Class::Noun && (word.has("Animacy", "Anim") || Cue::Organisation.hold(word))
            })
    };
    let is_governed = at > 0 && !scan.words()[at - 1].is_content();
    is_pronoun(at)
        || scan.phrase.is_at(at, &["для", "у", "к"]) && is_party(at + 1)
        || scan.phrase.is_at(at, &["у"]) && is_someone(at + 1)
        || is_someone(at)
            && (scan.phrase.is_before(at, &["у"])
                || !is_governed && scan.words()[at].has("Case", "Dat") && scan.field.kind != Kind::Work)
}

/// How many of the words lead up to the description: «хотим закупать», «нужен договор на».
fn opening_length(scan: &Scan<'_>, kept: &[usize], is_first: bool) -> usize {
    let (profile, kind) = (scan.context.profile, scan.field.kind);
    let is_activity = matches!(kind, Kind::Work | Kind::Licence);
    let names: Vec<usize> = profile.names.matches(scan.words()).flatten().collect();
    let is_lead = |at: &usize| {
        let word = &scan.words()[*at];
        let is_deal = Cue::Transfer.hold(word) || profile.roles.iter().any(|role| role.verbs.hold(word));
        let is_someone = profile.roles.iter().any(|role| role.nouns.hold(word))
            || Cue::Person.hold(word)
            || word.class == Class::Noun && word.has("Case", "Dat");
        let is_unasked = scan.stance != Stance::Asked;
        Cue::Padding.hold(word)
            || Cue::Change.hold(word) && (!is_activity || word.has("Mood", "Imp"))
            || is_unasked
                && kind.topic().hold(word)
                && (scan.phrase.is_at(at + 1, &["на"]) && scan.phrase.has(Cue::Change)
                    || scan.phrase.gap_before(at + 1).contains([':', '—']))
            || is_first
                && !word.is_content()
                && !word.is_negation()
                && (is_unasked || kind == Kind::Text || kind == Kind::Property)
            || is_first
                && is_unasked
                && kind == Kind::Work
                && word.has("VerbForm", "Fin")
                && (word.has("Tense", "Past")
                    || scan.words().get(at + 1).is_some_and(|next| next.has("VerbForm", "Inf")))
            || is_first && !is_activity && is_deal && (is_unasked || word.class == Class::Verb)
            || is_first
                && is_unasked
                && (is_someone
                    || names.contains(at)
                        && (!is_activity || scan.phrase.has(Cue::Contract))
                        && !scan.phrase.is_before(*at, &["на"])
                    || word.class == Class::Adverb)
    };
    // Whoever «будет» do something is a party, and no part of the subject.
    let is_hinge = |at: &usize| {
        let word = &scan.words()[*at];
        word.class == Class::Verb && !is_activity && Cue::Transfer.hold(word)
            || word.is("быть") && scan.words().get(at + 1).is_some()
    };
    let is_followed = |index: usize| {
        kept[index + 1..]
            .iter()
            .any(|at| is_specific(profile, &scan.words()[*at]))
    };
    let hinges = (0..kept.len())
        .filter(|index| is_first && scan.stance != Stance::Asked && is_hinge(&kept[*index]) && is_followed(*index));
    let hinge = if is_activity { hinges.min() } else { hinges.max() }.unwrap_or(0);
    hinge + kept[hinge..].iter().take_while(|at| is_lead(at)).count()
}

/// `was_governed` tells that words before it were dropped, which may have left it in an oblique case.
fn described(scan: &Scan<'_>, kept: &[usize], was_governed: bool) -> Value {
    let (phrase, words) = (scan.phrase, scan.words());
    let runs: Vec<_> = kept
        .chunk_by(|a, b| a + 1 == *b)
        .map(|run| run[0]..run[run.len() - 1] + 1)
        .collect();
    let mut text = runs
        .iter()
        .map(|run| phrase.slice(run.clone()))
        .collect::<Vec<_>>()
        .join(" ");

    let is_finite = |word: &Word| word.class == Class::Verb && word.has("VerbForm", "Fin");
    if was_governed && !(scan.field.kind == Kind::Work && kept.iter().any(|at| words[*at].class == Class::Verb)) {
        text = in_nominative(&text);
    }
    for word in sufler_lang::words(&text).iter().rev() {
        // «Ищет покупателей и заключает договоры» is a duty: «искать… и заключать…».
        let starts_duty = word.span.start == 0 || text[..word.span.start].ends_with(" и ");
        if scan.field.kind == Kind::Work && starts_duty && is_finite(word) && !word.has("Tense", "Past") {
            text.replace_range(word.span.clone(), &infinitive(word));
            continue;
        }
        let is_counted = text[..word.span.start]
            .trim_end()
            .ends_with(|c: char| c.is_ascii_digit());
        if let Some((_, proper)) = PROPER.iter().find(|(chat, proper)| {
            word.is(chat)
                && if proper.contains('.') {
                    is_counted
                } else {
                    word.span.start == 0
                }
        }) {
            text.replace_range(word.span.clone(), proper);
        }
    }
    // What was cut out of a longer sentence may have been cut badly.
    let is_excerpt =
        scan.stance != Stance::Asked && was_governed && kept.iter().filter(|at| !words[**at].is_content()).count() > 1;
    let is_chat = |word: &Word| {
        is_finite(word)
            || Cue::Us.hold(word)
            || Cue::Them.hold(word)
            || word.is_any(&["свой", "чтоб", "короче", "типа", "там"])
    };
    if is_excerpt || runs.len() > 1 || sufler_lang::words(&text).iter().any(is_chat) {
        Value::Words(text)
    } else {
        Value::Text(text)
    }
}

/// From a street or a town to the end of the phrase: «ул. Мира 5», «Лесная 4 кв 12», «Тверь».
pub(crate) fn address(phrase: &Phrase) -> Option<Range<usize>> {
    let words = &phrase.words;
    let is_house = |at: usize| {
        words
            .get(at)
            .is_some_and(|word| word.form.len() < 4 && word.form.starts_with(|c: char| c.is_ascii_digit()))
            && !words.get(at + 1).is_some_and(|next| {
                next.is_content() && !Cue::Flat.hold(next) && next.form.chars().count() > 1
                    || Cue::Unit.hold(next) && !Cue::Flat.hold(next)
            })
    };
    let start = (0..words.len()).find(|&at| {
        let (word, is_name) = (
            &words[at],
            words[at].form.chars().all(|c| c.is_alphabetic() && !c.is_ascii()),
        );
        let is_town = word.class == Class::Name && word.has("NameType", "Geo");
        let is_street = is_name
            && word.form.chars().count() > 3
            && !Cue::Flat.hold(word)
            && is_house(at + 1)
            && (phrase.is_capitalised(at) && (at > 0 || word.class != Class::Noun)
                || word.class == Class::Name
                || word.class == Class::Adjective && word.has("Gender", "Fem"));
        is_street
            || Cue::Street.hold(word)
                && ([at + 1, at + 2]
                    .iter()
                    .any(|near| phrase.is_capitalised(*near) || is_house(*near))
                    || at > 0 && (phrase.is_capitalised(at - 1) || words[at - 1].class == Class::Adjective))
            || word.form == "г" && words.get(at + 1).is_some_and(|next| next.class == Class::Name)
            || is_town
                && (words.len() <= 2 && at == 0
                    || is_house(at + 2)
                    || words.get(at + 1).is_some_and(|next| Cue::Street.hold(next)))
    })?;
    // «Садовая улица», «Карла Маркса 5».
    let name = (0..start)
        .rev()
        .take_while(|at| phrase.is_capitalised(*at) && words[*at].form != "«»" && words[*at].class != Class::Noun)
        .count();
    Some(start - name..words.len())
}

fn with_capital_towns(address: &str) -> String {
    let mut written = address.to_owned();
    for town in sufler_lang::words(address)
        .iter()
        .rev()
        .filter(|word| word.class == Class::Name && word.has("NameType", "Geo"))
    {
        written.replace_range(town.span.clone(), &capitalised(&address[town.span.clone()]));
    }
    written
}

/// «Корпус 2» or «третий этаж», after an address has begun.
fn continues_address(scan: &Scan<'_>) -> Option<Range<usize>> {
    let words = scan.words();
    let is_part = |word: &Word| {
        Cue::Flat.hold(word)
            || word.is_number()
            || word.has("NumType", "Ord")
            || sufler_lang::leading_number(std::slice::from_ref(word)).is_some()
            || word.form.chars().count() == 1 && !Cue::Unit.hold(word)
    };
    (scan.said("address").is_some() && words.iter().all(is_part)).then_some(0..words.len())
}
