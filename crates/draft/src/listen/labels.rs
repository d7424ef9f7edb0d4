//! Telling what each phrase of a message is about.
//!
//! A phrase is scored for each field by how much it resembles the field's examples, and by how much of it the field's
//! reader can account for. The best path through those scores prefers not to change the topic within a sentence.

use std::{fmt, ops::Range};

use sufler_lang::normalized;

use super::Listener;
use crate::{
    catalog::Aside,
    parties::Mentions,
    phrase::{Message, Phrase},
    profile::{Field, Kind},
    readers::{self, address, is_specific},
    scan::{Context, Scan, Stance},
    vocabulary::Cue,
};

/// Examples alone never rule a label out.
const LEAST_LOG_ODDS: f32 = -6.0;
const GIVES_A_TERM: f32 = 2.0;
const ALL_WORDS_READ: f32 = 4.0;
const GIVES_NOTHING: f32 = -1.5;
const ASKED: f32 = 1.5;
/// People tend to answer in the order of the question.
const IN_ITS_TURN: f32 = 2.0;
const SETTLED_ALREADY: f32 = -2.0;
const NAMED_IN_AN_EDIT: f32 = 3.0;
const SAME_TOPIC_IN_A_REPLY: f32 = 2.5;
const SAME_TOPIC_UNASKED: f32 = 1.0;

#[derive(Clone, Copy)]
pub(super) enum Label<'a> {
    Field(&'a Field),
    Aside(Aside),
}

impl Label<'_> {
    pub(super) fn is(&self, field: &Field) -> bool {
        matches!(self, Self::Field(own) if own.id == field.id)
    }
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Field(field) => &field.id,
            Self::Aside(Aside::Talk) => "aside",
            Self::Aside(Aside::Undecided) => "undecided",
            Self::Aside(Aside::Question) => "question",
        })
    }
}

/// Each phrase's label, with how sure the examples are of it.
pub(super) fn label<'a>(listener: &Listener<'a>, context: Context<'_>, message: &Message) -> Vec<(Label<'a>, f32)> {
    let (profile, phrases) = (listener.profile, &message.phrases);

    let mut labels: Vec<Label<'a>> = profile.fields.iter().map(Label::Field).collect();
    let (mut scores, mut certainties, mut has_terms) = (Vec::new(), Vec::new(), Vec::new());
    for phrase in phrases {
        let (fields, asides) = listener
            .catalog
            .weigh(profile, &phrase.text, phrase.resemblance.as_deref());
        labels.splice(
            profile.fields.len()..,
            asides.iter().map(|(aside, _)| Label::Aside(*aside)),
        );
        let turn = message.turn_of(phrase, listener.asked);
        let evidence = evidence(listener, context, phrase);
        let prior = |field: &Field| match listener.asked.iter().find(|asked| **asked == field.id) {
            Some(asked) => ASKED + IN_ITS_TURN * f32::from(turn == Some(asked)),
            None if listener.editing => NAMED_IN_AN_EDIT * f32::from(field.is_named_in(phrase)),
            None => SETTLED_ALREADY * f32::from(context.facts.covers(field)),
        };
        let by_examples = fields
            .iter()
            .chain(asides.iter().map(|(_, odds)| odds))
            .map(|odds| odds.max(LEAST_LOG_ODDS));
        let priors: Vec<f32> = profile
            .fields
            .iter()
            .map(prior)
            .chain(asides.iter().map(|_| ASKED * f32::from(!listener.asked.is_empty())))
            .collect();
        let expected: Vec<f32> = by_examples.zip(priors).map(|(odds, prior)| odds + prior).collect();
        scores.push(
            expected
                .iter()
                .zip(evidence.iter().chain(std::iter::repeat(&0.0)))
                .map(|(a, b)| a + b)
                .collect::<Vec<_>>(),
        );
        certainties.push(normalized(expected));
        has_terms.push(evidence);
    }
    let stay = if listener.asked.is_empty() {
        SAME_TOPIC_UNASKED
    } else {
        SAME_TOPIC_IN_A_REPLY
    };
    let path = best_path(&scores, |index| {
        if phrases[index].sentence == phrases[index - 1].sentence {
            stay
        } else {
            0.0
        }
    });
    let mut labelled: Vec<_> = path
        .iter()
        .zip(&certainties)
        .map(|(label, certainty)| (labels[*label], certainty[*label].exp()))
        .collect();
    let is_firm = |index: usize| {
        has_terms[index]
            .get(path[index])
            .is_some_and(|evidence| *evidence > GIVES_A_TERM + ALL_WORDS_READ / 4.0)
    };
    // In a finished contract a settled term changes only if it is named, or if the phrase says nothing else.
    for (index, (label, _)) in labelled.iter_mut().enumerate().filter(|_| listener.editing) {
        let Label::Field(field) = *label else { continue };
        let is_plain = !field.kind.is_worded() && has_terms[index][path[index]] >= GIVES_A_TERM + ALL_WORDS_READ;
        let is_named = phrases[sentence_of(phrases, index)]
            .iter()
            .any(|phrase| field.is_named_in(phrase));
        if context.facts.covers(field)
            && (!is_plain && !is_named && field.kind != Kind::Parties
                || field.kind.is_worded() && phrases[index].has(Cue::Add))
        {
            *label = Label::Aside(Aside::Talk);
        }
    }
    overrule(listener, phrases, &mut labelled, is_firm);
    labelled
}

/// The phrases of the sentence that one of them is in.
fn sentence_of(phrases: &[Phrase], index: usize) -> Range<usize> {
    let sentence = phrases[index].sentence;
    phrases.partition_point(|phrase| phrase.sentence < sentence)
        ..phrases.partition_point(|phrase| phrase.sentence <= sentence)
}

/// A question back and a refusal settle nothing, whatever else they hold.
fn overrule<'a>(
    listener: &Listener<'a>,
    phrases: &[Phrase],
    labelled: &mut [(Label<'a>, f32)],
    is_firm: impl Fn(usize) -> bool,
) {
    for (index, phrase) in phrases.iter().enumerate() {
        let names: Vec<usize> = listener.profile.names.matches(&phrase.words).flatten().collect();
        let is_idle = phrase
            .words
            .iter()
            .enumerate()
            .all(|(at, word)| !word.is_content() || Cue::Padding.hold(word) || names.contains(&at));
        // Without a word of refusal, only a whole sentence that sounds like one, in reply to a question, is one.
        let stands_alone = !listener.asked.is_empty()
            && sentence_of(phrases, index).all(|other| matches!(labelled[other].0, Label::Aside(_)));
        match labelled[index].0 {
            Label::Aside(_) if !stands_alone => labelled[index].0 = Label::Aside(Aside::Talk),
            Label::Field(_)
                if is_idle
                    && listener.asked.is_empty()
                    && !listener.editing
                    && (phrase.has(Cue::Padding) || !names.is_empty()) =>
            {
                labelled[index].0 = Label::Aside(Aside::Talk)
            }
            // «Она физлицо, 19 лет» gives no term.
            Label::Field(field)
                if field.kind == Kind::Term
                    && index > 0
                    && phrase.words.len() == 2
                    && phrase.is_at(1, &["год"])
                    && phrases[index - 1].sentence == phrase.sentence
                    && matches!(labelled[index - 1].0, Label::Field(before) if before.kind == Kind::Parties)
                    && phrase.amounts.iter().any(|age| age.value > 15.0) =>
            {
                labelled[index].0 = labelled[index - 1].0
            }
            // Unasked, a place of work is known by its address, and other words are more likely the job.
            Label::Field(field)
                if field.kind == Kind::Workplace
                    && listener.asked.is_empty()
                    && !listener.editing
                    && !is_firm(index)
                    && phrase.has(Cue::Transfer) =>
            {
                labelled[index].0 = listener
                    .profile
                    .field("subject")
                    .map_or(labelled[index].0, Label::Field);
            }
            _ => {}
        }
        // An opening may well end in «поможете?».
        if phrase.has(Cue::AsksBack)
            || phrase.asks
                && (!listener.asked.is_empty() || listener.editing && !is_firm(index))
                && !(is_firm(index)
                    && phrases
                        .get(index + 1)
                        .is_some_and(|next| next.sentence == phrase.sentence))
        {
            labelled[index].0 = Label::Aside(Aside::Question);
        }
    }
    for (index, refusal) in phrases
        .iter()
        .enumerate()
        .filter(|(_, phrase)| phrase.has(Cue::Undecided))
    {
        labelled[index].0 = Label::Aside(Aside::Undecided);
        let topics: Vec<_> = listener
            .profile
            .fields
            .iter()
            .filter(|field| field.is_named_in(refusal))
            .collect();
        let is_bare = topics.is_empty() && !refusal.has(Cue::Remainder) && !listener.asked.is_empty();
        for other in sentence_of(phrases, index) {
            // «Тысяч сорок, но пока не решили» takes its figure back.
            let is_taken_back =
                topics.iter().any(|field| labelled[other].0.is(field)) || is_bare && other.abs_diff(index) == 1;
            if is_taken_back || !is_firm(other) && !listener.asked.is_empty() {
                labelled[other].0 = Label::Aside(Aside::Undecided);
            }
        }
    }
}

/// For each field, what its reader makes of the phrase.
fn evidence(listener: &Listener<'_>, context: Context<'_>, phrase: &Phrase) -> Vec<f32> {
    let (profile, words) = (context.profile, &phrase.words);
    let telling = words.iter().filter(|word| word.is_content()).count().max(1) as f32;
    let mut read_by_any = vec![false; words.len()];
    let mut typed = |field: &Field| {
        let (mut taken, mut found, stance) = (vec![false; words.len()], Vec::new(), listener.stance(field));
        let mut scan = Scan {
            context,
            field,
            phrase,
            stance,
            taken: &mut taken,
            found: &mut found,
        };
        let gives = if field.kind == Kind::Parties {
            let count = Mentions::default().read(profile, phrase, stance, scan.taken);
            let is_role = |at: &usize| {
                profile
                    .roles
                    .iter()
                    .any(|role| role.verbs.hold(&words[*at]) || role.nouns.hold(&words[*at]))
            };
            let roles: Vec<_> = (0..words.len()).filter(is_role).collect();
            let is_about_user =
                !roles.is_empty() && words.iter().any(|word| word.is_any(&["я", "мы"])) && words.len() <= 4;
            scan.take(roles);
            count > 0 || is_about_user
        } else {
            readers::read(&mut scan);
            !scan.found.is_empty()
        };
        let unread = scan.left_over().count() as f32 / telling;
        read_by_any
            .iter_mut()
            .zip(taken)
            .for_each(|(any, taken)| *any |= taken && gives);
        if gives {
            GIVES_A_TERM + ALL_WORDS_READ * (1.0 - unread).max(0.0)
        } else {
            GIVES_NOTHING
        }
    };
    let typed: Vec<_> = profile
        .fields
        .iter()
        .map(|field| (!field.kind.is_worded()).then(|| typed(field)))
        .collect();
    let unread = |test: &dyn Fn(&sufler_lang::Word) -> bool| {
        words
            .iter()
            .zip(&read_by_any)
            .filter(|(word, read)| !**read && test(word))
            .count() as f32
    };
    let worded = |field: &Field| {
        let is_marked = field
            .kind
            .choices()
            .iter()
            .any(|choice| choice.patterns.occur_in(words))
            || matches!(field.kind, Kind::Property | Kind::Workplace) && address(phrase).is_some()
            || field.id == "subject" && phrase.has_quantity() && unread(&|word| word.is_number()) > 0.0;
        match unread(&|word| is_specific(profile, word)) > 0.0 {
            _ if is_marked => GIVES_A_TERM + ALL_WORDS_READ,
            true => GIVES_A_TERM / 2.0 + ALL_WORDS_READ / 2.0 * unread(&|word| word.is_content()) / telling,
            false if listener.stance(field) == Stance::Asked => GIVES_NOTHING / 2.0,
            false => GIVES_NOTHING,
        }
    };
    profile
        .fields
        .iter()
        .zip(typed)
        .map(|(field, typed)| typed.unwrap_or_else(|| worded(field)))
        .collect()
}

/// Viterbi's algorithm. `stay` is the reward for giving a phrase the label of the one before it.
fn best_path(scores: &[Vec<f32>], stay: impl Fn(usize) -> f32) -> Vec<usize> {
    let best = |totals: &[f32]| {
        (0..totals.len())
            .max_by(|a, b| totals[*a].total_cmp(&totals[*b]))
            .unwrap_or(0)
    };
    let Some(mut totals) = scores.first().cloned() else {
        return Vec::new();
    };
    let mut came_from = Vec::new();
    for (index, row) in scores.iter().enumerate().skip(1) {
        let leader = best(&totals);
        let step = |label: usize| {
            if totals[label] + stay(index) >= totals[leader] {
                (label, totals[label] + stay(index))
            } else {
                (leader, totals[leader])
            }
        };
        let (from, reached): (Vec<_>, Vec<_>) = (0..row.len()).map(step).unzip();
        totals = reached.iter().zip(row).map(|(total, score)| total + score).collect();
        came_from.push(from);
    }
    let mut path = vec![best(&totals)];
    came_from
        .iter()
        .rev()
        .for_each(|from| path.push(from[path[path.len() - 1]]));
    path.reverse();
    path
}
