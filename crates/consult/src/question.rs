//! Splitting a message into the questions that it asks.

use std::ops::Range;

use sufler_domain::Library;
use sufler_lang::{Class, Word};

use crate::{
    Consult,
    message::Message,
    terms::{self, Asked},
    triggers::Cue,
};

const MOST_PARTS: usize = 4;
/// Words that point back at the previous subject.
const ANAPHORS: &[&str] = &[
    "он",
    "она",
    "оно",
    "они",
    "это",
    "этот",
    "тот",
    "такой",
    "там",
    "туда",
    "его",
    "ее",
    "их",
    "потом",
    "it",
    "they",
    "them",
    "this",
    "that",
];

#[derive(Debug, Clone, Default)]
pub(crate) struct Question {
    /// The user's words, less the dialogue acts.
    pub(crate) text: String,
    pub(crate) terms: Vec<Asked>,
    pub(crate) aspects: Vec<Cue>,
    /// It leans on what came before: it starts with «а», or has a pronoun, or names no subject.
    pub(crate) elliptical: bool,
    /// The «4.2» of «пункт 4.2».
    pub(crate) clause: Option<String>,
    /// It has a pronoun.
    pub(crate) anaphoric: bool,
    /// It only swaps one thing in the previous question: «а для детей?».
    pub(crate) fragment: bool,
    /// It asks whether something is offered, rather than for a detail: «… делаете?», «… есть?».
    pub(crate) availability: bool,
}

impl Question {
    /// The whole message as one question.
    pub(crate) fn whole(message: &Message, consult: &Consult, library: &dyn Library) -> Self {
        Self::of(message, &(0..message.words.len()).collect::<Vec<_>>(), consult, library)
    }

    pub(crate) fn parts(message: &Message, consult: &Consult, library: &dyn Library) -> Vec<Self> {
        let asks = asks(message);
        let parts = match asks.as_slice() {
            [single] => conjuncts(message, single.clone()),
            _ => with_shared_subject(message, &asks),
        };
        let mut parts: Vec<_> = parts
            .iter()
            .take(MOST_PARTS)
            .map(|part| Self::of(message, part, consult, library))
            .collect();
        parts.iter_mut().skip(1).for_each(|later| later.elliptical = true);
        parts
    }

    fn of(message: &Message, part: &[usize], consult: &Consult, library: &dyn Library) -> Self {
        let kept: Vec<usize> = part.iter().copied().filter(|&word| !message.spent[word]).collect();
        let word = |index: &usize| &message.words[*index];
        let focus = focus(message, &kept);
        let terms = terms::of(message, &kept, |word| word >= focus, consult, library);

        let asked = message
            .cues
            .iter()
            .filter(|found| found.cue.is_aspect() && found.words.iter().all(|word| part.contains(word)));
        let mut aspects: Vec<Cue> = asked.map(|found| found.cue).collect();
        aspects.sort();
        aspects.dedup();

        let continues = kept.first().is_some_and(|first| word(first).is_any(&["а", "и", "and"]))
            || message.text.to_lowercase().contains(" about ");
        let anaphoric = kept.iter().any(|index| word(index).is_any(ANAPHORS));
        let names_nothing = terms.iter().all(|term| term.light);
        let asks_anew = kept
            .iter()
            .any(|index| word(index).class == Class::Verb || message.is_interrogative(*index));
        Self {
            text: text_of(message, &kept),
            clause: kept
                .windows(2)
                .find(|pair| word(&pair[0]).is_any(&["пункт", "п", "claus"]) && word(&pair[1]).is_number())
                .map(|pair| word(&pair[1]).form.clone()),
            elliptical: continues || names_nothing || anaphoric,
            anaphoric,
            availability: !kept
                .iter()
                .any(|index| message.is_interrogative(*index) && !word(index).is("ли"))
                && kept.iter().map(word).any(|word| {
                    word.form == "есть"
                        || word.class == Class::Verb && (word.form.ends_with("те") || word.form.ends_with("тесь"))
                }),
            fragment: continues && !asks_anew && aspects.is_empty() && terms.len() <= 3,
            terms,
            aspects,
        }
    }
}

fn text_of(message: &Message, kept: &[usize]) -> String {
    let mut text = String::new();
    for (order, &word) in kept.iter().enumerate() {
        let follows = order > 0 && kept[order - 1] + 1 == word;
        text.extend([
            if follows { message.gap_before(word) } else { " " },
            &message.text[message.words[word].span.clone()],
        ]);
    }
    text.trim().to_owned()
}

/// The first word of the question proper. What comes before it is the user's story: «мы переехали, где ваш офис?».
fn focus(message: &Message, kept: &[usize]) -> usize {
    let starts = kept
        .iter()
        .copied()
        .filter(|&word| message.gap_before(word).contains([',', '.', '!', '?', ':', '\n']));
    let names_a_subject = |start: &usize| {
        kept.iter()
            .any(|word| word >= start && message.words[*word].is_subject() && !message.in_aspect(*word))
    };
    let asked_earlier = |start: &usize| {
        kept.iter()
            .any(|word| word < start && (message.is_interrogative(*word) || message.gap_before(word + 1).contains('?')))
    };
    starts
        .rev()
        .find(|start| names_a_subject(start) && !asked_earlier(start))
        .unwrap_or(0)
}

/// The stretches that each ask something: «сколько стоит … и когда вы открыты».
fn asks(message: &Message) -> Vec<Range<usize>> {
    let count = message.words.len();
    let opens = |word: usize| {
        word < count
            && (message.is_interrogative(word)
                || message.in_aspect(word)
                || message.words[word].is_any(&["можно", "есть"]))
    };
    let asking = |range: Range<usize>| {
        range.clone().any(opens)
            && range
                .into_iter()
                .any(|word| message.words[word].is_content() && !message.spent[word] || message.in_aspect(word))
    };
    let (mut found, mut start) = (Vec::new(), 0);
    for at in 1..count {
        let has_subject =
            |mut range: Range<usize>| range.any(|word| !message.spent[word] && message.words[word].is_subject());
        let after_question = message.gap_before(at).contains('?')
            && has_subject(start..at)
            && (asking(at..count) || message.gap_before(count).contains('?') && has_subject(at..count));
        let next_ask = (at + 1..count)
            .take_while(|&word| !message.words[word].is_any(&["и", "and"]))
            .collect::<Vec<_>>();
        let opens_soon = next_ask.iter().take(2).any(|&word| opens(word));

        let joined = message.words[at].is_any(&["и", "and"])
            && asking(start..at)
            && asking(at + 1..count)
            && (opens_soon || has_subject(start..at) && !is_pair(message, at));
        if after_question || joined {
            found.push(start..at);
            start = at;
        }
    }
    found.push(start..count);
    found
}

fn is_pair(message: &Message, conjunction: usize) -> bool {
    let class = |word: usize| message.words.get(word).map(|word| word.class);
    class(conjunction - 1) == class(conjunction + 1)
        && !(conjunction + 2..message.words.len()).any(|word| message.is_interrogative(word))
}

/// In «на какую сумму и на какой срок кредит» the first question borrows the subject of the second.
fn with_shared_subject(message: &Message, asks: &[Range<usize>]) -> Vec<Vec<usize>> {
    let subject =
        |word: &usize| message.words[*word].is_subject() && !message.in_aspect(*word) && !message.spent[*word];
    let borrow = |(order, ask): (usize, &Range<usize>)| {
        let lender = asks.get(order + 1).filter(|_| !ask.clone().any(|word| subject(&word)));
        ask.clone()
            .chain(lender.into_iter().flat_map(|next| next.clone().filter(subject)))
            .collect()
    };
    asks.iter().enumerate().map(borrow).collect()
}

/// «сроки, цены и штрафы по договору» is three questions, each with the words that they share.
fn conjuncts(message: &Message, ask: Range<usize>) -> Vec<Vec<usize>> {
    let words = &message.words;
    let nominal = |word: &Word| matches!(word.class, Class::Noun | Class::Name | Class::Adjective);
    let everything: Vec<usize> = ask.clone().collect();
    let story_ends = focus(message, &everything);
    let joins = |&at: &usize| {
        at > story_ends
            && words[at].is_any(&["и", "или", "and", "or"])
            && nominal(&words[at - 1])
            && !message.spent[at - 1]
    };
    let Some(conjunction) = ask.clone().find(joins) else {
        return vec![everything];
    };
    let Some(head) = (conjunction + 1..ask.end)
        .take(2)
        .find(|&word| words[word].is_content())
        .filter(|&word| nominal(&words[word]))
    else {
        return vec![everything];
    };
    let same_kind = words[head].class == words[conjunction - 1].class;
    let last = if !same_kind && words[head].class == Class::Adjective {
        (head + 1).min(ask.end - 1)
    } else {
        head
    };

    let mut items = vec![conjunction - 1..conjunction, conjunction + 1..last + 1];
    while let Some(before) = items[0].start.checked_sub(1)
        && message.gap_before(before + 1).contains(',')
        && words[before].class == words[before + 1].class
        && !message.spent[before]
    {
        items.insert(0, before..before + 1);
    }
    let listed = items[0].start..last + 1;
    items
        .iter()
        .map(|item| {
            ask.clone()
                .filter(|word| item.contains(word) || !listed.contains(word))
                .collect()
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use sufler_domain::SkillContext;

    use super::*;
    use crate::Settings;

    #[test]
    fn a_message_is_split_into_what_it_asks() {
        let (consult, library) = (
            Consult::new(Settings::default(), SkillContext::default()).unwrap(),
            sufler_search::Index::from_topics(Vec::new(), &[]),
        );
        for (text, parts) in [
            (
                "Добрый день! Подскажите, сколько стоит стрижка?",
                vec!["сколько стоит стрижка"],
            ),
            (
                "сколько стоит стрижка и когда вы открыты",
                vec!["сколько стоит стрижка", "и когда вы открыты"],
            ),
            ("Есть доставка? А самовывоз?", vec!["Есть доставка", "А самовывоз"]),
            (
                "сроки, цены и штрафы по договору",
                vec!["сроки по договору", "цены по договору", "штрафы по договору"],
            ),
            (
                "почем и как долго длится массаж",
                vec!["почем массаж", "и как долго длится массаж"],
            ),
        ] {
            let found = Question::parts(&Message::read(text, &consult.triggers), &consult, &library);
            assert_eq!(found.iter().map(|part| part.text.as_str()).collect::<Vec<_>>(), parts);
        }
    }
}
