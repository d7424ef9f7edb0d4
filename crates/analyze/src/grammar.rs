//! Lexemes to clauses: the phrases whose words only mean something together.

mod period;
mod time;

use jiff::civil::Date;
use sufler_bars::{Comparison, Grouping, Hours, Metric};

use crate::{
    lexeme::{Lex, Lexeme, Tag},
    query::{ParsedQuery, Period, Weekday},
};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Clause {
    Period(Period),
    Months(Vec<usize>),
    Weekdays(Vec<Weekday>),
    Time(Hours),
    /// The first or last minutes of a session.
    Edge {
        first: bool,
        minutes: u16,
    },
    /// An open stretch of the day: «после 14:00».
    Until {
        from: bool,
        clock: sufler_bars::Clock,
    },
    Threshold(Threshold),
    Group(Grouping),
    /// A lexeme that stands by itself.
    Single(Lex),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Threshold {
    /// `None` in «на 2%», which names no comparison.
    pub(crate) op: Option<Comparison>,
    pub(crate) value: f64,
    /// What its unit says it is about; a percentage gives `ChangePct`.
    pub(crate) hint: Option<Metric>,
}

#[derive(Debug, Clone)]
pub(crate) struct Phrase {
    pub(crate) clause: Clause,
    pub(crate) text: String,
}

/// The lexemes from some place on, with what a follow-up may lean on.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    rest: &'a [Lexeme],
    today: Date,
    previous: Option<&'a ParsedQuery>,
}

impl<'a> Cursor<'a> {
    fn peek(&self, ahead: usize) -> Option<&'a Lex> {
        self.rest.get(ahead).map(|lexeme| &lexeme.lex)
    }

    fn is(&self, ahead: usize, tags: &[Tag]) -> bool {
        matches!(self.peek(ahead), Some(Lex::Tag(tag)) if tags.contains(tag))
    }

    /// Takes the next lexeme if `read` makes something of it.
    fn take<T>(&mut self, read: impl FnOnce(&Lex) -> Option<T>) -> Option<T> {
        read(self.peek(0)?).inspect(|_| self.rest = &self.rest[1..])
    }

    fn tag(&mut self, tags: &[Tag]) -> Option<Tag> {
        self.take(|lex| tags.iter().copied().find(|tag| *lex == Lex::Tag(*tag)))
    }

    fn number(&mut self) -> Option<crate::lexeme::Number> {
        self.take(|lex| {
            if let Lex::Number(number) = lex {
                Some(*number)
            } else {
                None
            }
        })
    }

    /// The word between the two ends of a range.
    fn link(&mut self, opened_by: Option<Tag>) -> Option<()> {
        self.take(|lex| match lex {
            Lex::Dash | Lex::Minus | Lex::Tag(Tag::To | Tag::Before) => Some(()),
            Lex::Tag(Tag::By) => opened_by.map(drop),
            Lex::Tag(Tag::And) => (opened_by == Some(Tag::Between)).then_some(()),
            _ => None,
        })
    }

    /// Runs `parse`, and moves on only if it succeeds.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        parse(&mut ahead).inspect(|_| *self = ahead)
    }
}

pub(crate) fn phrases(lexemes: &[Lexeme], today: Date, previous: Option<&ParsedQuery>) -> Vec<Phrase> {
    let (mut cursor, mut phrases) = (
        Cursor {
            rest: lexemes,
            today,
            previous,
        },
        Vec::<Phrase>::new(),
    );
    while let Some(first) = cursor.rest.first() {
        let start = cursor.rest;
        let measuring = phrases.last().is_some_and(|last| {
            matches!(
                last.clause,
                Clause::Single(Lex::Tag(
                    Tag::Range | Tag::Volume | Tag::Change | Tag::Gap | Tag::Up | Tag::Down
                ))
            )
        });
        let single = |clause| vec![clause];
        let clauses = None
            .or_else(|| cursor.attempt(|cursor| thresholds(cursor, measuring)))
            .or_else(|| cursor.attempt(time::window).map(single))
            .or_else(|| cursor.attempt(period::period).map(single))
            .or_else(|| cursor.attempt(weekdays).map(single))
            .or_else(|| cursor.attempt(grouping).map(single))
            .unwrap_or_else(|| {
                cursor.rest = &start[1..];
                vec![Clause::Single(first.lex.clone())]
            });
        let text = start[..start.len() - cursor.rest.len()]
            .iter()
            .map(|lexeme| lexeme.text.as_str())
            .collect::<Vec<_>>()
            .join(" ");
        phrases.extend(clauses.into_iter().map(|clause| Phrase {
            clause,
            text: text.clone(),
        }));
    }
    phrases
}

/// «больше 300 пунктов», «на 2% и больше», «от 200 до 300». `measuring` says that a figure's name came just before.
fn thresholds(cursor: &mut Cursor<'_>, measuring: bool) -> Option<Vec<Clause>> {
    let amount = |cursor: &mut Cursor<'_>| {
        let negative = cursor.take(|lex| (*lex == Lex::Minus).then_some(())).is_some()
            || cursor.rest.first().is_some_and(|next| next.text == "минус") && cursor.tag(&[Tag::Down]).is_some();
        let number = cursor.number().filter(|number| !number.ordinal)?;
        let hint = cursor
            .tag(&[Tag::Percent, Tag::Points, Tag::Contracts])
            .map(|unit| match unit {
                Tag::Percent => Metric::ChangePct,
                Tag::Points => Metric::Range,
                _ => Metric::Volume,
            });
        Some((if negative { -number.value } else { number.value }, hint))
    };
    let threshold = |op, value, hint| Clause::Threshold(Threshold { op, value, hint });
    if let Some(op) = cursor.take(|lex| if let Lex::Op(op) = lex { Some(*op) } else { None }) {
        cursor.tag(&[Tag::Up]);
        // «больше процента».
        let (value, hint) = cursor
            .attempt(amount)
            .or_else(|| cursor.tag(&[Tag::Percent]).map(|_| (1.0, Some(Metric::ChangePct))))?;
        return Some(vec![threshold(Some(op), value, hint)]);
    }

    let opener = cursor.tag(&[Tag::From, Tag::Between, Tag::Before]);
    let (value, hint) = amount(cursor)?;
    let upper = cursor.attempt(|cursor| cursor.link(opener).and_then(|()| amount(cursor)));
    let hint = hint.or(upper.and_then(|(_, hint)| hint));
    let could_be_a_time_or_a_date = (1990.0..2100.0).contains(&value) || value <= 31.0;
    let bound = cursor.tag(&[Tag::OrMore, Tag::OrLess]);
    if hint.is_none() && (could_be_a_time_or_a_date || !measuring && bound.is_none() && opener.is_none()) {
        return None;
    }
    let op = match (opener, bound) {
        (Some(Tag::Before), _) | (_, Some(Tag::OrLess)) => Some(Comparison::AtMost),
        (None, None) if upper.is_none() => None,
        _ => Some(Comparison::AtLeast),
    };
    Some(
        [threshold(op, value, hint)]
            .into_iter()
            .chain(upper.map(|(value, _)| threshold(Some(Comparison::AtMost), value, hint)))
            .collect(),
    )
}

/// One weekday, or «со вторника по четверг».
fn weekdays(cursor: &mut Cursor<'_>) -> Option<Clause> {
    let weekday = |cursor: &mut Cursor<'_>| {
        cursor.take(|lex| {
            if let Lex::Weekday(day) = lex {
                Some(*day as usize)
            } else {
                None
            }
        })
    };
    let opener = cursor.tag(&[Tag::From]);
    let first = weekday(cursor)?;
    let last = cursor
        .attempt(|cursor| cursor.link(opener).and_then(|()| weekday(cursor)))
        .unwrap_or(first);
    Some(Clause::Weekdays(Weekday::ALL.get(first..=last)?.to_vec())).filter(|_| first <= last)
}

pub(crate) fn unit(lex: &Lex) -> Option<Grouping> {
    let Lex::Tag(tag) = lex else { return None };
    Some(match tag {
        Tag::Hour | Tag::ByHour => Grouping::Hour,
        Tag::Day | Tag::ByDay => Grouping::Day,
        Tag::Weekday => Grouping::Weekday,
        Tag::Week | Tag::ByWeek => Grouping::Week,
        Tag::Month | Tag::ByMonth => Grouping::Month,
        Tag::Quarter | Tag::ByQuarter => Grouping::Quarter,
        Tag::Year | Tag::ByYear => Grouping::Year,
        _ => return None,
    })
}

fn grouping(cursor: &mut Cursor<'_>) -> Option<Clause> {
    if cursor.is(
        0,
        &[
            Tag::ByHour,
            Tag::ByDay,
            Tag::ByWeek,
            Tag::ByMonth,
            Tag::ByQuarter,
            Tag::ByYear,
        ],
    ) {
        return cursor.take(unit).map(Clause::Group);
    }
    cursor.tag(&[Tag::By])?;
    // In «по дням экспирации» and «по дням с гэпом» the days are being chosen, not listed.
    let chooses = cursor.peek(1) == Some(&Lex::Break) && cursor.is(2, &[Tag::Where, Tag::When, Tag::Which])
        || cursor.is(1, &[Tag::Opex, Tag::QuadWitching, Tag::Where, Tag::When])
        || cursor.is(1, &[Tag::From])
            && cursor.is(2, &[Tag::Range, Tag::Volume, Tag::Change, Tag::Gap, Tag::Up, Tag::Down]);
    cursor
        .take(unit)
        .filter(|unit| *unit != Grouping::Day || !chooses)
        .map(Clause::Group)
}
