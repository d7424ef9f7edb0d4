//! Phrases to a complete query: an edit of the previous one, or a fresh one. Every phrase must be used.

mod clearing;
mod comparison;
mod conditions;
mod dates;
mod filters;
mod ranking;
mod substitution;

use sufler_bars::{Instrument, Metric};

use crate::{
    grammar::{Clause, Phrase},
    lexeme::{Lex, Tag},
    query::{ParsedQuery, What},
};

/// Words that join others, and may be left over with nothing lost.
#[rustfmt::skip]
const GLUE: &[Tag] = &[
    Tag::By, Tag::From, Tag::And, Tag::Only, Tag::Add, Tag::Restore, Tag::All, Tag::Same, Tag::GoOn, Tag::Fresh, Tag::When,
    Tag::Which, Tag::Where, Tag::List, Tag::HowMany, Tag::Day, Tag::Session, Tag::Dates, Tag::Time, Tag::Filter, Tag::Condition, Tag::Percent,
    Tag::Points, Tag::Contracts, Tag::Pieces, Tag::Thanks, Tag::Greeting, Tag::Yes, Tag::Define, Tag::This, Tag::Total,
    Tag::Grouping, Tag::Statistics, Tag::To, Tag::But,
];

#[derive(Debug)]
pub(crate) struct Reading {
    pub(crate) query: ParsedQuery,
    /// Whether the query says what to compute, by itself or by inheritance.
    pub(crate) has_subject: bool,
    /// Whether the message set anything at all.
    pub(crate) said_something: bool,
    /// The words that found no place in the query.
    pub(crate) leftover: Vec<String>,
}

/// A message's phrases, with those that have been used marked.
pub(crate) struct Editor<'a> {
    phrases: &'a [Phrase],
    used: Vec<bool>,
    instruments: &'a [Instrument],
    query: ParsedQuery,
    fresh: bool,
}

pub(crate) fn read(
    phrases: &[Phrase],
    previous: Option<&ParsedQuery>,
    default_symbol: Option<&str>,
    instruments: &[Instrument],
) -> Reading {
    let phrases = &substitution::resolve(phrases.to_vec(), previous);
    let mut editor = Editor {
        phrases,
        used: vec![false; phrases.len()],
        instruments,
        query: ParsedQuery::default(),
        fresh: true,
    };
    let conditions = editor.conditions(previous);
    let ranking = editor.ranking(previous);
    let subject = editor.subject(previous.is_none(), !conditions.is_empty(), &ranking);
    if let Some(previous) =
        previous.filter(|previous| !editor.starts_afresh(previous, subject, &ranking, !conditions.is_empty()))
    {
        (editor.query, editor.fresh) = (previous.clone(), false);
    }
    editor.query.symbol = editor.query.symbol.take().or(default_symbol.map(String::from));
    if editor.take_tag(&[Tag::Reset]).is_some() {
        editor.query.filters = Default::default();
    }
    editor.comparison(subject);
    editor.filters();
    editor.clear();
    editor.add_conditions(conditions);
    let has_subject = editor.shape(subject, ranking) || !editor.fresh;

    let is_glue = |clause: &Clause| {
        matches!(clause, Clause::Single(Lex::Break | Lex::Dash))
            || matches!(clause, Clause::Single(Lex::Tag(tag)) if GLUE.contains(tag))
    };
    let leftover = editor
        .free()
        .filter(|(_, clause)| !is_glue(clause))
        .map(|(at, _)| phrases[at].text.clone())
        .collect();
    Reading {
        said_something: editor.used.contains(&true),
        query: editor.query.tidy(),
        has_subject,
        leftover,
    }
}

pub(crate) fn field(clause: &Clause) -> Option<Metric> {
    match clause {
        Clause::Single(Lex::Tag(Tag::Range)) => Some(Metric::Range),
        Clause::Single(Lex::Tag(Tag::Volume)) => Some(Metric::Volume),
        Clause::Single(Lex::Tag(Tag::Change)) => Some(Metric::ChangePct),
        Clause::Single(Lex::Tag(Tag::Gap)) => Some(Metric::GapPct),
        _ => None,
    }
}

impl<'a> Editor<'a> {
    /// The phrases not yet used, with their places.
    fn free(&self) -> impl DoubleEndedIterator<Item = (usize, &'a Clause)> + use<'a> {
        let phrases = self.phrases;
        let free: Vec<_> = (0..phrases.len())
            .filter(|at| !self.used[*at])
            .map(|at| (at, &phrases[at].clause))
            .collect();
        free.into_iter()
    }

    fn is(&self, at: usize, tags: &[Tag]) -> bool {
        matches!(self.phrases.get(at), Some(Phrase { clause: Clause::Single(Lex::Tag(tag)), .. }) if tags.contains(tag))
    }

    /// Used or not.
    fn says(&self, tags: &[Tag]) -> bool {
        (0..self.phrases.len()).any(|at| self.is(at, tags))
    }

    /// Uses every free phrase that `read` makes something of.
    fn take_all<T>(&mut self, read: impl Fn(&Clause) -> Option<T>) -> Vec<(usize, T)> {
        let found: Vec<_> = self
            .free()
            .filter_map(|(at, clause)| Some((at, read(clause)?)))
            .collect();
        found.iter().for_each(|(at, _)| self.used[*at] = true);
        found
    }

    /// Uses the first such phrase only, so that a second is left over.
    fn take<T>(&mut self, read: impl Fn(&Clause) -> Option<T>) -> Option<(usize, T)> {
        self.free()
            .find_map(|(at, clause)| Some((at, read(clause)?)))
            .inspect(|(at, _)| self.used[*at] = true)
    }

    fn take_tag(&mut self, tags: &[Tag]) -> Option<(usize, Tag)> {
        self.take(|clause| {
            tags.iter()
                .copied()
                .find(|tag| *clause == Clause::Single(Lex::Tag(*tag)))
        })
    }

    /// What the message itself asks to compute.
    fn subject(&mut self, is_first: bool, has_conditions: bool, ranking: &ranking::Ranking) -> Option<What> {
        if let Some((_, extreme)) = self.take_tag(&[Tag::High, Tag::Low]) {
            // «в какой час ставят хай».
            self.take(|clause| {
                matches!(
                    clause,
                    Clause::Single(Lex::Tag(Tag::Hour)) | Clause::Group(sufler_bars::Grouping::Hour)
                )
                .then_some(())
            });
            return Some(if extreme == Tag::High {
                What::EventTimeHigh
            } else {
                What::EventTimeLow
            });
        }
        let starts_one = self.says(&[Tag::Compare]) && self.query.what != What::Compare;
        if self.compared().is_some() && (starts_one || !self.says(&[Tag::Add])) {
            return Some(What::Compare);
        }
        let is_dropped = |at: usize| {
            self.operator(at)
                .is_some_and(|(_, tag)| tag == Tag::Remove || tag == Tag::Except)
                && self.says(&[Tag::Filter, Tag::Condition, Tag::Remove])
        };
        if let Some((at, field)) = self
            .free()
            .find_map(|(at, clause)| Some((at, field(clause)?)).filter(|_| !is_dropped(at)))
        {
            self.used[at] = true;
            self.take_all(|clause| (self::field(clause) == Some(field)).then_some(()));
            return Some(What::about(field));
        }
        if self.take_tag(&[Tag::Statistics]).is_some() {
            return Some(What::Statistics);
        }
        let narrows = self.says(&[Tag::Only, Tag::Except, Tag::Remove, Tag::Add]) || self.is(0, &[Tag::And]);
        let names_days = self.says(&[Tag::HowMany, Tag::List])
            || self.says(&[Tag::Day, Tag::When]) && has_conditions && !narrows && !self.says(&[Tag::GoOn])
            || is_first && self.is(0, &[Tag::Day]) && self.says(&[Tag::Opex, Tag::QuadWitching]);
        (names_days && ranking.unit.is_none()).then_some(What::Days)
    }

    /// A message that says what to compute, and of what, is a new question unless it points back.
    fn starts_afresh(
        &self,
        previous: &ParsedQuery,
        subject: Option<What>,
        ranking: &ranking::Ranking,
        has_conditions: bool,
    ) -> bool {
        let has = |test: fn(&Clause) -> bool| self.phrases.iter().any(|phrase| test(&phrase.clause));
        let (has_period, has_group) = (
            has(|clause| matches!(clause, Clause::Period(_))),
            has(|clause| matches!(clause, Clause::Group(_))),
        );
        let has_scope = has_period
            || has_group
            || has_conditions
            || has(|clause| {
                !matches!(clause, Clause::Single(_))
                    || matches!(
                        clause,
                        Clause::Single(Lex::Symbol(_) | Lex::Session(_) | Lex::Tag(Tag::Opex | Tag::QuadWitching))
                    )
            });
        let goes_on = self.says(&[Tag::GoOn]) || self.is(0, &[Tag::And]);
        match (subject, ranking.unit) {
            _ if self.says(&[Tag::Fresh]) || self.says(&[Tag::Reset]) && subject.is_some() => true,
            _ if self.says(&[Tag::Same]) => false,
            (Some(What::Compare), _) => !(goes_on && previous.what == What::Compare),
            (_, Some(unit)) => {
                let same_rows = previous.group_by == Some(unit)
                    || previous.what == What::Days && unit == sufler_bars::Grouping::Day;
                let is_whole = ranking.field.is_some() || subject.is_some();
                is_whole
                    && (has_period && !goes_on
                        || !same_rows
                            && (previous.group_by.is_some()
                                || previous.what.is_event_time()
                                || previous.what == What::Compare
                                || previous.what == What::Days)
                            && !goes_on)
            }
            (Some(what), None) if goes_on => {
                has_period && has_group
                    || what.is_event_time() != previous.what.is_event_time() && has_scope
                    || has_group && what != previous.what && previous.group_by.is_none() && previous.what == What::Days
            }
            (Some(What::Days), None) => has_conditions || has_period && previous.what != What::Days,
            (Some(what), None) => has_scope || what.is_event_time() != previous.what.is_event_time(),
            (None, None) => false,
        }
    }
}
