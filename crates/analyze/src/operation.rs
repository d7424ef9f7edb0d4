//! A typed operation on a query. The steps of an edit see only these, and look at the user's words only to quote them.

use serde::Deserialize;
use sufler_bars::{Comparison, Direction, Figure, Grouping, Hours, Side, Stat, Unit};
use sufler_reader::values::Quantity;

use crate::{
    item::{Dimension, Item},
    semantics::Term,
    understanding::{Obstacle, Reason},
};

#[derive(Debug, Clone)]
pub(crate) struct Operation<'a> {
    pub(crate) verb: Verb,
    pub(crate) part: Part,
    /// Whether a condition is what a share counts.
    pub(crate) is_counted: bool,
    /// Whether a condition is about the day before.
    pub(crate) is_previous: bool,
    /// The family that the change which it names is said to be of.
    pub(crate) basis: Option<&'static str>,
    pub(crate) words: &'a str,
    /// The places of its first and last token.
    pub(crate) place: [usize; 2],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Verb {
    Set,
    Add,
    Remove,
    Exclude,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Part {
    Item(Item),
    /// The data's last days.
    LastDays(usize),
    /// The session's first minutes, which are either hours or an opening range.
    FirstMinutes(u16, Hours),
    Clear(Clearing),
    Report(Report),
    Show(&'static Term),
    Stat(Stat),
    Quartile,
    Size,
    Unit(Unit),
    /// The family of figures that a change is to be taken from.
    Basis(&'static str),
    Group(Grouping),
    EachSession,
    Rank(&'static Term),
    /// A ranking that asks for its winner alone.
    Winner(&'static Term),
    Sort(Option<Direction>),
    Test(&'static Term),
    Side(Side),
    Op(Comparison),
    /// A threshold moves by a number times this.
    Shift(f64),
    Number(Slot, Quantity),
    Timezone(&'static str),
    /// Only the start of a stretch is edited, or only its end.
    Start,
    End,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[rustfmt::skip]
pub(crate) enum Clearing {
    Period, Session, Hours, Weekday, Month, Event, Conditions, Top, Sort, Group, Days, Filters,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[rustfmt::skip]
pub(crate) enum Report {
    Stats, Days, Count, Share, Time, Compare, Streak, Atr, Drawdown, Correlation, Distribution, Next,
}

/// What a number is for.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[rustfmt::skip]
pub(crate) enum Slot {
    Value, Level, Top, Length, Nth, Run, Number,
}

impl Part {
    pub(crate) fn dimension(&self) -> Option<Dimension> {
        match self {
            Self::Item(item) => Some(item.dimension()),
            _ => None,
        }
    }

    /// Tells whether it says where or when.
    pub(crate) fn is_scope(&self) -> bool {
        matches!(self, Self::Item(_) | Self::LastDays(_) | Self::FirstMinutes(..))
    }

    pub(crate) fn is_show(&self) -> bool {
        matches!(self, Self::Show(_))
    }

    pub(crate) fn is_stat(&self) -> bool {
        matches!(self, Self::Stat(_) | Self::Quartile | Self::Number(Slot::Nth, _))
    }

    pub(crate) fn is_group(&self) -> bool {
        matches!(self, Self::Group(_))
    }

    pub(crate) fn is_sort(&self) -> bool {
        matches!(self, Self::Sort(_))
    }

    pub(crate) fn is_ranking(&self) -> bool {
        matches!(self, Self::Rank(_) | Self::Winner(_) | Self::Sort(_))
    }

    pub(crate) fn is_edge(&self) -> bool {
        matches!(self, Self::Start | Self::End)
    }

    pub(crate) fn is_number(&self, slot: Slot) -> bool {
        matches!(self, Self::Number(own, _) if *own == slot)
    }

    pub(crate) fn is_threshold(&self) -> bool {
        self.is_number(Slot::Value) || self.is_number(Slot::Level)
    }
}

impl Operation<'_> {
    pub(crate) fn obstacle(&self, reason: Reason) -> Obstacle {
        Obstacle::new(reason, self.words)
    }

    /// Counts the tokens from it to another.
    pub(crate) fn distance(&self, other: &Self) -> usize {
        other.place[0].saturating_sub(self.place[1]) + self.place[0].saturating_sub(other.place[1])
    }

    pub(crate) fn term(&self) -> Option<&'static Term> {
        match self.part {
            Part::Show(term) | Part::Test(term) | Part::Rank(term) | Part::Winner(term) => Some(term),
            _ => None,
        }
    }

    pub(crate) fn shown(&self) -> Option<Figure> {
        self.figure().filter(|_| self.part.is_show())
    }

    pub(crate) fn tested(&self) -> Option<Figure> {
        self.figure().filter(|_| matches!(self.part, Part::Test(_)))
    }

    fn figure(&self) -> Option<Figure> {
        let figure = self.term()?.figure?;
        self.basis.and_then(|family| figure.in_family(family)).or(Some(figure))
    }

    pub(crate) fn takes_away(&self) -> bool {
        matches!(self.verb, Verb::Remove | Verb::Exclude)
    }
}
