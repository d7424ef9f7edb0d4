//! «Вместо X — Y», «замени X на Y» and «не X, а Y», rewritten as the plain edits that they mean.

use super::filters::kind;
use crate::{
    grammar::{Clause, Phrase},
    lexeme::{Lex, Tag},
    query::{ParsedQuery, What},
};

pub(super) fn resolve(mut phrases: Vec<Phrase>, previous: Option<&ParsedQuery>) -> Vec<Phrase> {
    let is = |phrase: &Phrase, tag: Tag| phrase.clause == Clause::Single(Lex::Tag(tag));
    // In «сравни 2020 с 2022» the «с» is "with", and not "since".
    if let [
        ..,
        verb,
        Phrase {
            clause: Clause::Period(first),
            ..
        },
        Phrase {
            clause: Clause::Period(second),
            ..
        },
    ] = &mut phrases[..]
        && is(verb, Tag::Compare)
        && first.only_year().is_some()
        && let Some(start) = second
            .start
            .filter(|start| second.end.is_none() && *start == start.first_of_year())
    {
        second.end = Some(start.last_of_year());
    }
    let has_but = |from: usize| phrases[from..].iter().any(|phrase| is(phrase, Tag::But));
    let opens = |at: &usize| {
        is(&phrases[*at], Tag::Instead)
            || matches!(&*phrases[*at].text, "не" | "not")
                && (has_but(*at) || *at > 0 && is(&phrases[at - 1], Tag::But))
    };
    let Some(marker) = (0..phrases.len()).find(opens) else {
        return phrases;
    };
    let tag = |tag: Tag| Phrase {
        clause: Clause::Single(Lex::Tag(tag)),
        text: String::new(),
    };
    let is_thing = |phrase: &Phrase| {
        !matches!(phrase.clause, Clause::Single(Lex::Break | Lex::Dash))
            && !matches!(phrase.clause, Clause::Single(Lex::Tag(tag)) if super::GLUE.contains(&tag) || tag == Tag::Instead)
    };
    let things: Vec<usize> = (0..phrases.len())
        .filter(|at| *at != marker && is_thing(&phrases[*at]))
        .collect();
    // «замени на ES» names only the new thing.
    let Some(old) = things
        .iter()
        .copied()
        .find(|at| *at > marker)
        .filter(|_| things.len() > 1)
    else {
        phrases[marker] = tag(Tag::Same);
        return phrases;
    };

    let twin = things
        .into_iter()
        .find(|at| *at != old && kind(&phrases[*at].clause) == kind(&phrases[old].clause));
    let is_compared = previous.is_some_and(|previous| previous.what == What::Compare);
    let is_listed =
        twin.is_some() && (is_compared || matches!(phrases[old].clause, Clause::Weekdays(_) | Clause::Months(_)));
    let is_taken_away = is_listed
        || twin.is_none()
            && matches!(
                phrases[old].clause,
                Clause::Single(Lex::Session(_) | Lex::Tag(Tag::Opex))
            );
    let mut edits = vec![tag(Tag::Same)];
    if is_taken_away {
        edits.extend([tag(Tag::Remove), phrases[old].clone(), tag(Tag::But)]);
    }
    edits.extend(is_listed.then(|| tag(Tag::Add)));
    let rest = phrases.into_iter().enumerate().filter(|(at, phrase)| {
        *at != marker && *at != old && !is(phrase, Tag::But) && phrase.clause != Clause::Single(Lex::Break)
    });
    edits.into_iter().chain(rest.map(|(_, phrase)| phrase)).collect()
}
