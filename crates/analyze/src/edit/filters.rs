//! Setting, adding to and negating a query's filters.

use sufler_bars::Hours;

use super::Editor;
use crate::{
    grammar::Clause,
    lexeme::{Lex, Tag},
    query::{Event, Weekday},
};

const OPERATORS: [Tag; 5] = [Tag::Only, Tag::Except, Tag::Remove, Tag::Add, Tag::Restore];
pub(super) const NEGATIONS: [Tag; 2] = [Tag::Except, Tag::Remove];

impl Editor<'_> {
    /// The nearest operator before a phrase in its clause («без пятниц»), or else the one that ends it («среды выкинь»).
    pub(super) fn operator(&self, at: usize) -> Option<(usize, Tag)> {
        let is_listed = |place: usize| matches!(self.phrases[place].clause, Clause::Weekdays(_) | Clause::Months(_));
        let ends_clause = |place: &usize| {
            self.is(*place, &[Tag::But])
                || self.phrases[*place].clause == Clause::Single(Lex::Break)
                    && !(*place > 0 && is_listed(place - 1) && is_listed(at))
        };
        // An operator governs things of one kind: in «без пятниц за 2023» it doesn't reach the year.
        let is_other_kind = |place: &usize| {
            let clause = &self.phrases[*place].clause;
            let is_thing = !matches!(clause, Clause::Single(Lex::Tag(_) | Lex::Break | Lex::Dash))
                || self.is(*place, &[Tag::Opex, Tag::QuadWitching, Tag::Top]);
            is_thing && kind(clause) != kind(&self.phrases[at].clause)
        };
        let operator = |place: usize| {
            OPERATORS
                .into_iter()
                .find(|tag| self.is(place, &[*tag]))
                .map(|tag| (place, tag))
        };
        let reaches = |place: &usize| !ends_clause(place) && !is_other_kind(place);
        let is_last = |(place, _): &(usize, Tag)| {
            let mut rest = (place + 1..self.phrases.len())
                .filter(|next| !self.is(*next, &[Tag::Add, Tag::Filter, Tag::Same, Tag::From]));
            rest.next()
                .is_none_or(|next| self.phrases[next].clause == Clause::Single(Lex::Break))
        };
        let trailing = (at + 1..self.phrases.len())
            .take_while(reaches)
            .filter_map(operator)
            .filter(is_last)
            .min_by_key(|(_, tag)| !NEGATIONS.contains(tag));
        trailing
            .filter(|(_, tag)| *tag != Tag::Only)
            .or_else(|| (0..at).rev().take_while(reaches).find_map(operator))
    }

    /// Whether the phrase is negated; if so the negation is used.
    pub(super) fn negated(&mut self, at: usize) -> Option<Tag> {
        self.operator(at)
            .filter(|(_, tag)| NEGATIONS.contains(tag))
            .map(|(place, tag)| {
                self.used[place] = true;
                tag
            })
    }

    pub(super) fn adds(&self, at: usize) -> bool {
        let opens_with_and =
            self.phrases.iter().take(2).any(|phrase| phrase.text == "и") && at <= 3 || self.phrases[0].text == "and";
        !self.fresh
            && self
                .operator(at)
                .map_or(opens_with_and, |(_, tag)| matches!(tag, Tag::Add | Tag::Restore))
    }

    pub(super) fn filters(&mut self) {
        if let Some((_, symbol)) = self.take_unnegated(|clause| {
            if let Clause::Single(Lex::Symbol(symbol)) = clause {
                Some(symbol.clone())
            } else {
                None
            }
        }) {
            self.query.symbol = Some(symbol);
        }
        let session = self.take_unnegated(|clause| {
            if let Clause::Single(Lex::Session(name)) = clause {
                Some(name.clone())
            } else {
                None
            }
        });
        let event = |clause: &Clause| match clause {
            Clause::Single(Lex::Tag(Tag::Opex)) => Some(Event::Opex),
            Clause::Single(Lex::Tag(Tag::QuadWitching)) => Some(Event::QuadWitching),
            _ => None,
        };
        let new_event = self.take_unnegated(event).map(|(_, event)| event);
        // Only a filter that is set can be taken away: "everything but RTH" is beyond the query.
        for (at, clause) in self.free() {
            let is_set_session = matches!(clause, Clause::Single(Lex::Session(name)) if Some(name) == self.query.filters.session.as_ref());
            let is_set_event = event(clause).is_some() && self.query.filters.event.is_some();
            if (is_set_session || is_set_event) && self.negated(at).is_some() {
                self.query.filters.session.take_if(|_| is_set_session);
                self.query.filters.event.take_if(|_| is_set_event);
                self.used[at] = true;
            }
        }
        self.query.filters.event = new_event.or(self.query.filters.event);
        if let Some((_, name)) = session {
            // A session that the old hours lie outside replaces them.
            let hours = self.session_hours(Some(&name));
            self.query
                .filters
                .time
                .take_if(|time| name == "ETH" || hours.is_some_and(|hours| !hours.holds(time.start)));
            self.query.filters.session = Some(name);
        }
        self.time();

        let weekdays = self.take_all(|clause| {
            if let Clause::Weekdays(days) = clause {
                Some(days.clone())
            } else {
                None
            }
        });
        self.query.filters.weekdays = self.edited(self.query.filters.weekdays.clone(), weekdays, &Weekday::ALL[..5]);
        self.dates();
    }

    fn take_unnegated<T>(&mut self, read: impl Fn(&Clause) -> Option<T>) -> Option<(usize, T)> {
        let is_plain = |at: usize| self.operator(at).is_none_or(|(_, tag)| !NEGATIONS.contains(&tag));
        let (at, found) = self
            .free()
            .filter(|(at, _)| is_plain(*at))
            .find_map(|(at, clause)| Some((at, read(clause)?)))?;
        let same = &self.phrases[at].clause;
        self.take_all(|clause| (clause == same).then_some(()));
        Some((at, found))
    }

    /// With no name, the trading day.
    fn session_hours(&self, name: Option<&str>) -> Option<Hours> {
        let instrument = self
            .instruments
            .iter()
            .find(|instrument| Some(&instrument.symbol) == self.query.symbol.as_ref())?;
        name.map_or(Some(instrument.day), |name| instrument.sessions.get(name).copied())
    }

    fn time(&mut self) {
        let session = self.query.filters.session.clone();
        let (bounds, main) = (
            self.session_hours(session.as_deref()),
            self.session_hours(session.as_deref().or(Some("RTH"))),
        );
        let bounds_so_far = self.query.filters.time.filter(|_| self.says(&[Tag::Same])).or(bounds);
        if self
            .phrases
            .iter()
            .any(|phrase| matches!(phrase.clause, Clause::Time(_)))
        {
            // «последний час, 15:00–16:00» says one thing twice.
            self.take(|clause| matches!(clause, Clause::Edge { .. }).then_some(()));
        }
        let window = self.take_unnegated(|clause| match *clause {
            Clause::Time(hours) => Some(hours),
            Clause::Edge { first: true, minutes } => main.map(|main| Hours {
                start: main.start,
                end: main.clock(minutes),
            }),
            Clause::Edge { minutes, .. } => main.map(|main| Hours {
                start: main.clock(main.length().saturating_sub(minutes)),
                end: main.end,
            }),
            Clause::Until { from: true, clock } => bounds_so_far.map(|bounds| Hours { start: clock, ..bounds }),
            Clause::Until { clock, .. } => bounds_so_far.map(|bounds| Hours { end: clock, ..bounds }),
            _ => None,
        });
        if let Some((_, hours)) = window {
            let is_named = self
                .phrases
                .iter()
                .any(|phrase| matches!(phrase.clause, Clause::Single(Lex::Session(_))));
            self.query
                .filters
                .session
                .take_if(|_| !is_named && bounds.is_some_and(|bounds| !bounds.holds(hours.start)));
            self.query.filters.time = Some(hours);
        }
    }

    /// A list of weekdays or months after the message's additions, removals and replacements. Empty means `all`.
    pub(super) fn edited<T: Copy + PartialEq>(
        &mut self,
        mut list: Vec<T>,
        said: Vec<(usize, Vec<T>)>,
        all: &[T],
    ) -> Vec<T> {
        let mut replaced = false;
        for (at, values) in said {
            match self.negated(at) {
                // «убери пятницы», when only Fridays are shown, takes the filter away.
                Some(Tag::Remove) if list == values => list.clear(),
                Some(_) => {
                    let from = if list.is_empty() || list == values {
                        all.to_vec()
                    } else {
                        list
                    };
                    list = from.into_iter().filter(|value| !values.contains(value)).collect();
                }
                None if replaced || self.adds(at) && !list.is_empty() => list.extend(values),
                None => (list, replaced) = (values, true),
            }
        }
        if all.iter().all(|value| list.contains(value)) && list.len() == all.len() {
            Vec::new()
        } else {
            list
        }
    }
}

/// Tells apart the kinds of thing that an operator or a comparison can govern.
pub(super) fn kind(clause: &Clause) -> (std::mem::Discriminant<Clause>, Option<std::mem::Discriminant<Lex>>) {
    (
        std::mem::discriminant(clause),
        if let Clause::Single(lex) = clause {
            Some(std::mem::discriminant(lex))
        } else {
            None
        },
    )
}
