//! Setting, adding to, negating and clearing a query's filters.

use jiff::civil::Date;
use sufler_domain::market::{Comparison, Condition, Hours, Metric};

use super::{Editor, field};
use crate::{
    grammar::{Clause, Threshold},
    lexeme::{Lex, Tag},
    query::{Event, ParsedQuery, Period, Weekday, What},
};

const OPERATORS: [Tag; 5] = [Tag::Only, Tag::Except, Tag::Remove, Tag::Add, Tag::Restore];
const NEGATIONS: [Tag; 2] = [Tag::Except, Tag::Remove];
/// A bare threshold above this can only be a volume.
const LARGEST_RANGE: f64 = 10_000.0;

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
        let operator = |place: usize| OPERATORS.into_iter().find(|tag| self.is(place, &[*tag])).map(|tag| (place, tag));
        let reaches = |place: &usize| !ends_clause(place) && !is_other_kind(place);
        let is_last = |(place, _): &(usize, Tag)| {
            let mut rest = (place + 1..self.phrases.len())
                .filter(|next| !self.is(*next, &[Tag::Add, Tag::Filter, Tag::Same, Tag::From]));
            rest.next().is_none_or(|next| self.phrases[next].clause == Clause::Single(Lex::Break))
        };
        let trailing = (at + 1..self.phrases.len()).take_while(reaches).find_map(operator).filter(is_last);
        trailing.filter(|(_, tag)| *tag != Tag::Only).or_else(|| (0..at).rev().take_while(reaches).find_map(operator))
    }

    /// Whether the phrase is negated; if so the negation is used.
    fn negated(&mut self, at: usize) -> Option<Tag> {
        self.operator(at).filter(|(_, tag)| NEGATIONS.contains(tag)).map(|(place, tag)| {
            self.used[place] = true;
            tag
        })
    }

    fn adds(&self, at: usize) -> bool {
        let opens_with_and =
            self.phrases.iter().take(2).any(|phrase| phrase.text == "и") && at <= 3 || self.phrases[0].text == "and";
        !self.fresh && self.operator(at).map_or(opens_with_and, |(_, tag)| matches!(tag, Tag::Add | Tag::Restore))
    }

    /// Each threshold with the figure named nearest before it, or after it, or tested last time.
    pub(super) fn conditions(&mut self, previous: Option<&ParsedQuery>) -> Vec<Condition> {
        let earlier = previous.and_then(|previous| previous.filters.conditions.last().copied());
        let (mut conditions, mut floor) = (Vec::<Condition>::new(), 0);
        for (at, Threshold { op, value, hint }) in self
            .free()
            .filter_map(|(at, clause)| if let Clause::Threshold(found) = clause { Some((at, *found)) } else { None })
        {
            let fits = |named: Metric| {
                hint.is_none_or(|hint| hint == named || hint == Metric::ChangePct && named == Metric::GapPct)
            };
            let near: Vec<usize> = (floor.max(at.saturating_sub(5))..at)
                .rev()
                .chain(at + 1..self.phrases.len().min(at + 3))
                .filter(|place| !self.used[*place])
                .collect();
            let direction = near.iter().copied().find(|place| self.is(*place, &[Tag::Up, Tag::Down]));
            let is_subject = |place: usize| {
                self.phrases[place.min(at)..at.max(place)].iter().any(|phrase| {
                    matches!(phrase.clause, Clause::Group(_) | Clause::Single(Lex::Tag(Tag::Day)))
                        && phrase.text != "дня"
                })
            };
            let named = near.iter().find_map(|place| {
                Some((*place, field(&self.phrases[*place].clause)?))
                    .filter(|(place, named)| fits(*named) && !is_subject(*place))
            });
            let before = conditions.last().copied().or(earlier).filter(|before| fits(before.field));
            let guessed = if direction.is_some() && before.is_none_or(|before| before.field != Metric::GapPct) {
                Some(Metric::ChangePct).filter(|change| fits(*change))
            } else {
                before.map(|before| before.field).or(hint.filter(|_| direction.is_none()))
            };
            let Some(field) =
                named.map(|(_, field)| field).or(guessed).or((value > LARGEST_RANGE).then_some(Metric::Volume))
            else {
                continue;
            };

            let is_signed = matches!(field, Metric::ChangePct | Metric::GapPct);
            let inherited = before
                .filter(|before| before.field == field && direction.is_none() && (named.is_none() || op.is_none()));
            let falls = is_signed
                && value > 0.0
                && direction
                    .map_or(inherited.is_some_and(|before| before.value < 0.0), |place| self.is(place, &[Tag::Down]));
            let op = match (op, inherited) {
                (None, Some(before)) => before.op,
                (None, None) if value < 0.0 => Comparison::AtMost,
                (op, _) if falls => mirrored(op.unwrap_or(Comparison::AtLeast)),
                (op, _) => op.unwrap_or(Comparison::AtLeast),
            };
            conditions.push(Condition { field, op, value: if falls { -value } else { value } });
            [Some(at), named.map(|(place, _)| place), direction.filter(|_| is_signed)]
                .into_iter()
                .flatten()
                .for_each(|place| self.used[place] = true);
            floor = at + 1;
        }

        // «а 450?» moves the previous threshold, unless rows are being counted.
        let counts_rows = |value: f64| {
            previous.is_some_and(|previous| previous.top_n.is_some() && value <= 100.0)
                || self.says(&[Tag::Only, Tag::Pieces]) && value <= 30.0
        };
        let things: Vec<_> = self
            .free()
            .filter(|(_, clause)| {
                !matches!(clause, Clause::Single(Lex::Break))
                    && !matches!(clause, Clause::Single(Lex::Tag(tag)) if super::GLUE.contains(tag))
            })
            .collect();
        if let (Some(before), [(at, Clause::Single(Lex::Number(number)))]) = (earlier, &things[..])
            && !counts_rows(number.value)
        {
            conditions.push(Condition { value: number.value.copysign(before.value), ..before });
            self.used[*at] = true;
        }

        // «красные дни», «гэп вверх»; but in «самое сильное падение» the direction is the ranking's.
        if !self.says(&[Tag::Most, Tag::Least, Tag::Top, Tag::Large, Tag::Sort, Tag::Best, Tag::Worst])
            && !self.turns_ranking(previous)
            && let Some((at, direction)) = self.take_tag(&[Tag::Up, Tag::Down])
        {
            let gap = self.take_tag(&[Tag::Gap]).map(|_| Metric::GapPct);
            let op = if direction == Tag::Up { Comparison::Above } else { Comparison::Below };
            // «а вниз?» turns the previous condition round.
            let turned = earlier.filter(|before| {
                matches!(before.field, Metric::ChangePct | Metric::GapPct)
                    && gap.is_none_or(|gap| gap == before.field)
                    && self.says(&[Tag::GoOn, Tag::Same])
            });
            self.used[at] = self.operator(at).is_none_or(|(_, tag)| !NEGATIONS.contains(&tag));
            conditions.push(match turned {
                Some(before) if (before.value < 0.0) == (direction == Tag::Up) && before.value != 0.0 => {
                    Condition { op: mirrored(before.op), value: -before.value, ..before }
                }
                _ => Condition {
                    field: gap.or(turned.map(|before| before.field)).unwrap_or(Metric::ChangePct),
                    op,
                    value: 0.0,
                },
            });
        }
        conditions
    }

    /// «а вниз?» after the biggest gaps up.
    pub(super) fn turns_ranking(&self, previous: Option<&ParsedQuery>) -> bool {
        let by_a_move = |previous: &ParsedQuery| {
            previous.order_by.is_some()
                && matches!(previous.main_field(), Metric::ChangePct | Metric::GapPct)
                && previous.filters.conditions.is_empty()
        };
        let has_threshold = self.phrases.iter().any(|phrase| matches!(phrase.clause, Clause::Threshold(_)));
        self.says(&[Tag::Up, Tag::Down])
            && !has_threshold
            && !self.says(&[Tag::Only, Tag::Day])
            && previous.is_some_and(by_a_move)
    }

    /// A new condition replaces those on its figure, unless it closes their range: «но меньше 500».
    pub(super) fn add_conditions(&mut self, conditions: Vec<Condition>) {
        let is_lower = |condition: &Condition| matches!(condition.op, Comparison::Above | Comparison::AtLeast);
        let closes = |old: &Condition, new: &Condition| {
            is_lower(old) != is_lower(new) && is_lower(old) == (old.value < new.value) && old.value * new.value > 0.0
        };
        let narrows = !self.says(&[Tag::GoOn]);
        self.query
            .filters
            .conditions
            .retain(|old| conditions.iter().all(|new| new.field != old.field || narrows && closes(old, new)));
        self.query.filters.conditions.extend(conditions);
    }

    /// Two or more things of one kind that are set side by side, each with its place.
    pub(super) fn compared(&self) -> Option<Vec<(usize, String)>> {
        let items = self.items();
        let of_a_kind = |first: &(usize, String)| -> Vec<_> {
            items
                .iter()
                .filter(|item| kind(&self.phrases[item.0].clause) == kind(&self.phrases[first.0].clause))
                .cloned()
                .collect()
        };
        // Two weekdays or years make a filter, unless they are compared; two symbols or sessions can't.
        let or_between = |list: &[(usize, String)]| {
            self.phrases[list[0].0..list[1].0].iter().any(|phrase| phrase.text == "или" || phrase.text == "or")
        };
        let is_compared = |list: &Vec<(usize, String)>| {
            list.len() >= 2
                && (self.says(&[Tag::Compare])
                    || or_between(list)
                    || !self.says(&[Tag::Same, Tag::Except])
                        && matches!(self.phrases[list[0].0].clause, Clause::Single(_)))
        };
        items.iter().map(of_a_kind).find(is_compared)
    }

    fn items(&self) -> Vec<(usize, String)> {
        let name = |clause: &Clause| match clause {
            Clause::Single(Lex::Symbol(name) | Lex::Session(name)) => Some(name.clone()),
            Clause::Weekdays(days) if days.len() == 1 => Some(days[0].key()),
            Clause::Period(period) => {
                period.only_year().filter(|year| Period::year(*year) == Some(*period)).map(|year| year.to_string())
            }
            _ => None,
        };
        let mut items: Vec<(usize, String)> =
            self.free().filter_map(|(at, clause)| Some((at, name(clause)?))).collect();
        items.dedup_by(|a, b| a.1 == b.1);
        items
    }

    pub(super) fn comparison(&mut self, subject: Option<What>) {
        let kind_of = |item: &str| {
            (
                item.parse::<i16>().is_ok(),
                Weekday::of(item).is_some(),
                self.instruments.iter().any(|instrument| instrument.symbol == item),
            )
        };
        let alike: Vec<_> = self
            .items()
            .into_iter()
            .filter(|(_, item)| self.query.items.first().is_some_and(|first| kind_of(first) == kind_of(item)))
            .collect();
        if let Some(items) = self
            .compared()
            .filter(|_| subject == Some(What::Compare))
            .or(Some(alike.clone()).filter(|alike| alike.len() >= 2 && self.operator(alike[0].0).is_none()))
        {
            items.iter().for_each(|(at, _)| self.used[*at] = true);
            // «три года: …».
            self.take(|clause| {
                matches!(clause, Clause::Single(Lex::Number(count)) if count.value == items.len() as f64).then_some(())
            });
            self.take_tag(&[Tag::Year, Tag::Weekday]);
            self.query.items = items.into_iter().map(|(_, item)| item).collect();
            self.take_all(|clause| {
                (field(clause).is_some() || matches!(clause, Clause::Single(Lex::Tag(Tag::Compare | Tag::Between))))
                    .then_some(())
            });
            return;
        }
        for (at, item) in alike {
            if self.negated(at).is_some() {
                self.query.items.retain(|other| *other != item);
            } else if self.adds(at) {
                self.query.items.extend((!self.query.items.contains(&item)).then_some(item));
                self.take_tag(&[Tag::Compare]);
            } else {
                continue;
            }
            self.used[at] = true;
        }
        // «сравни с ES»: the other side is what the previous query had.
        if let ([(at, item)], true) =
            (&self.items()[..], self.says(&[Tag::Compare]) && self.query.what != What::Compare)
        {
            let (query, filters) = (&self.query, &self.query.filters);
            let own = match &self.phrases[*at].clause {
                Clause::Single(Lex::Symbol(_)) => query.symbol.clone(),
                Clause::Single(_) => filters.session.clone(),
                Clause::Weekdays(_) => {
                    filters.weekdays.first().filter(|_| filters.weekdays.len() == 1).map(|day| day.key())
                }
                _ => query.period.and_then(Period::only_year).map(|year| year.to_string()),
            };
            if let Some(own) = own.filter(|own| own != item) {
                (self.query.what, self.query.items, self.used[*at]) = (What::Compare, vec![own, item.clone()], true);
                self.take_tag(&[Tag::Compare]);
            }
        }
    }

    /// «убери даты», «все дни недели», «без топа», «за всё время».
    pub(super) fn clear(&mut self) {
        let names_a_period = self.phrases.iter().any(|phrase| matches!(phrase.clause, Clause::Period(_)));
        if self.take_tag(&[Tag::AllTime]).is_some() && !names_a_period {
            self.query.period = None;
        }
        if self.says(&[Tag::Total])
            && !self.phrases.iter().any(|phrase| matches!(phrase.clause, Clause::Group(_)))
            && self.take_tag(&[Tag::Total]).is_some()
        {
            (self.query.group_by, self.query.top_n, self.query.order_by) = (None, None, None);
        }
        let mut named_any = false;
        for (at, clause) in self.free().collect::<Vec<_>>().into_iter().rev() {
            let every = at > 0 && self.is(at - 1, &[Tag::All])
                || at > 1 && self.is(at - 2, &[Tag::All]) && self.is(at - 1, &[Tag::By]);
            let is_dropped = self.operator(at).is_some_and(|(_, tag)| NEGATIONS.contains(&tag));
            let is_label = at > 0
                && matches!(self.phrases[at - 1].clause, Clause::Single(Lex::Session(_) | Lex::Tag(Tag::Opex)))
                || self.phrases.get(at + 1).is_some_and(|next| {
                    matches!(
                        next.clause,
                        Clause::Threshold(_) | Clause::Single(Lex::Tag(Tag::Opex | Tag::QuadWitching))
                    )
                });
            let names_a_kind = self.says(&[Tag::Filter, Tag::Grouping]) && is_dropped;
            let (grouped, query) = (self.query_group(), &mut self.query);
            let tag = match clause {
                _ if !every && !is_dropped || is_label => continue,
                Clause::Group(_)
                    if self.phrases[..at]
                        .iter()
                        .any(|phrase| phrase.clause == Clause::Single(Lex::Tag(Tag::Grouping))) =>
                {
                    Tag::Grouping
                }
                Clause::Group(unit) if names_a_kind => {
                    [Tag::Hour, Tag::Day, Tag::Weekday, Tag::Week, Tag::Month, Tag::Quarter, Tag::Year][*unit as usize]
                }
                Clause::Single(Lex::Tag(tag)) => *tag,
                _ => continue,
            };
            // In «все дни, кроме среды» the exception is the filter, and it has been set.
            let names = |test: fn(&Clause) -> bool| self.phrases.iter().any(|phrase| test(&phrase.clause));
            let filters = &mut query.filters;
            match tag {
                Tag::Dates | Tag::Year if names_a_period => {}
                Tag::Day | Tag::Weekday
                    if !self.phrases[..at].iter().any(|phrase| phrase.clause == Clause::Single(Lex::Break))
                        && names(|clause| {
                            matches!(
                                clause,
                                Clause::Weekdays(_) | Clause::Single(Lex::Tag(Tag::Opex | Tag::QuadWitching))
                            )
                        }) => {}
                Tag::Month if names(|clause| matches!(clause, Clause::Months(_))) => {}
                Tag::Dates | Tag::Year => query.period = None,
                Tag::Session => filters.session = None,
                Tag::Hour if every && grouped == Some(Tag::Hour) && query.top_n.is_some() => {
                    (query.top_n, query.order_by) = (None, None)
                }
                Tag::Time | Tag::Hour => filters.time = None,
                Tag::Month | Tag::Week | Tag::Quarter | Tag::Weekday
                    if every && grouped == Some(tag) && query.top_n.is_some() =>
                {
                    (query.top_n, query.order_by) = (None, None)
                }
                Tag::Weekday => filters.weekdays.clear(),
                Tag::Day if every || names_a_kind => (filters.weekdays, filters.event) = (Vec::new(), None),
                Tag::Month => filters.months.clear(),
                Tag::Top | Tag::Sort => (query.top_n, query.order_by) = (None, None),
                Tag::Grouping => (query.group_by, query.top_n, query.order_by) = (None, None, None),
                Tag::Filter if !named_any && self.phrases[at].text.starts_with(['у', 'п', 'c', 't']) => {
                    filters.conditions.clear()
                }
                Tag::Filter if !named_any && self.phrases[at].text.starts_with(['о']) && query.top_n.is_some() => {
                    (query.top_n, query.order_by) = (None, None)
                }
                Tag::Filter
                    if !named_any
                        && self.phrases.iter().all(|phrase| {
                            matches!(phrase.clause, Clause::Single(Lex::Tag(_) | Lex::Break))
                                && field(&phrase.clause).is_none()
                                && phrase.clause != Clause::Single(Lex::Tag(Tag::Opex))
                        }) =>
                {
                    *filters = Default::default()
                }
                _ => match field(clause)
                    .filter(|field| filters.conditions.iter().any(|condition| condition.field == *field))
                {
                    Some(field) => filters.conditions.retain(|condition| condition.field != field),
                    None => continue,
                },
            }
            (self.used[at], named_any) = (true, true);
            if !every {
                self.negated(at);
            }
        }
    }

    fn query_group(&self) -> Option<Tag> {
        self.query.group_by.map(|unit| {
            [Tag::Hour, Tag::Day, Tag::Weekday, Tag::Week, Tag::Month, Tag::Quarter, Tag::Year][unit as usize]
        })
    }

    pub(super) fn filters(&mut self) {
        if let Some((_, symbol)) = self.take_unnegated(|clause| {
            if let Clause::Single(Lex::Symbol(symbol)) = clause { Some(symbol.clone()) } else { None }
        }) {
            self.query.symbol = Some(symbol);
        }
        let session = self.take_unnegated(|clause| {
            if let Clause::Single(Lex::Session(name)) = clause { Some(name.clone()) } else { None }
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

        let weekdays =
            self.take_all(|clause| if let Clause::Weekdays(days) = clause { Some(days.clone()) } else { None });
        self.query.filters.weekdays = self.edited(self.query.filters.weekdays.clone(), weekdays, &Weekday::ALL[..5]);
        self.dates();
    }

    fn take_unnegated<T>(&mut self, read: impl Fn(&Clause) -> Option<T>) -> Option<(usize, T)> {
        let is_plain = |at: usize| self.operator(at).is_none_or(|(_, tag)| !NEGATIONS.contains(&tag));
        let (at, found) =
            self.free().filter(|(at, _)| is_plain(*at)).find_map(|(at, clause)| Some((at, read(clause)?)))?;
        let same = &self.phrases[at].clause;
        self.take_all(|clause| (clause == same).then_some(()));
        Some((at, found))
    }

    /// With no name, the trading day.
    fn session_hours(&self, name: Option<&str>) -> Option<Hours> {
        let instrument =
            self.instruments.iter().find(|instrument| Some(&instrument.symbol) == self.query.symbol.as_ref())?;
        name.map_or(Some(instrument.day), |name| instrument.sessions.get(name).copied())
    }

    fn time(&mut self) {
        let session = self.query.filters.session.clone();
        let (bounds, main) =
            (self.session_hours(session.as_deref()), self.session_hours(session.as_deref().or(Some("RTH"))));
        let bounds_so_far = self.query.filters.time.filter(|_| self.says(&[Tag::Same])).or(bounds);
        if self.phrases.iter().any(|phrase| matches!(phrase.clause, Clause::Time(_))) {
            // «последний час, 15:00–16:00» says one thing twice.
            self.take(|clause| matches!(clause, Clause::Edge { .. }).then_some(()));
        }
        let window = self.take_unnegated(|clause| match *clause {
            Clause::Time(hours) => Some(hours),
            Clause::Edge { first: true, minutes } => {
                main.map(|main| Hours { start: main.start, end: main.clock(minutes) })
            }
            Clause::Edge { minutes, .. } => {
                main.map(|main| Hours { start: main.clock(main.length().saturating_sub(minutes)), end: main.end })
            }
            Clause::Until { from: true, clock } => bounds_so_far.map(|bounds| Hours { start: clock, ..bounds }),
            Clause::Until { clock, .. } => bounds_so_far.map(|bounds| Hours { end: clock, ..bounds }),
            _ => None,
        });
        if let Some((_, hours)) = window {
            let is_named = self.phrases.iter().any(|phrase| matches!(phrase.clause, Clause::Single(Lex::Session(_))));
            self.query
                .filters
                .session
                .take_if(|_| !is_named && bounds.is_some_and(|bounds| !bounds.holds(hours.start)));
            self.query.filters.time = Some(hours);
        }
    }

    /// A list of weekdays or months after the message's additions, removals and replacements. Empty means `all`.
    fn edited<T: Copy + PartialEq>(&mut self, mut list: Vec<T>, said: Vec<(usize, Vec<T>)>, all: &[T]) -> Vec<T> {
        let mut replaced = false;
        for (at, values) in said {
            match self.negated(at) {
                // «убери пятницы», when only Fridays are shown, takes the filter away.
                Some(Tag::Remove) if list == values => list.clear(),
                Some(_) => {
                    let from = if list.is_empty() || list == values { all.to_vec() } else { list };
                    list = from.into_iter().filter(|value| !values.contains(value)).collect();
                }
                None if replaced || self.adds(at) && !list.is_empty() => list.extend(values),
                None => (list, replaced) = (values, true),
            }
        }
        if all.iter().all(|value| list.contains(value)) && list.len() == all.len() { Vec::new() } else { list }
    }

    fn dates(&mut self) {
        let mut months =
            self.take_all(|clause| if let Clause::Months(months) = clause { Some(months.clone()) } else { None });
        let old = self.query.period;
        let mut period: Option<Period> = None;
        for (at, new) in self
            .free()
            .filter_map(|(at, clause)| if let Clause::Period(new) = clause { Some((at, *new)) } else { None })
        {
            let is_negated = self.operator(at).is_some_and(|(_, tag)| NEGATIONS.contains(&tag));
            let next = match period.or(old.filter(|_| self.adds(at) && self.says(&[Tag::Add]))) {
                _ if is_negated => old.and_then(|old| without(old, new)),
                Some(so_far) => joined(so_far, new),
                // «за те же даты 2023 года».
                None if self.says(&[Tag::Same])
                    && new.only_year().is_some()
                    && self.take_tag(&[Tag::Dates, Tag::Month, Tag::Quarter]).is_some() =>
                {
                    old.zip(new.only_year()).and_then(|(old, year)| moved(old, year))
                }
                None if at > 0
                    && self.is(at - 1, &[Tag::By])
                    && old.is_some_and(|old| old.end.is_none() && old.start < new.end) =>
                {
                    old.map(|old| Period { end: new.end, ..old })
                }
                // «по 2024» after «с 2020», or «до конца 2023» after a start, completes the period.
                None => Some(Period {
                    start: new.start.or(old.and_then(|old| old.start).filter(|start| Some(*start) < new.end)),
                    ..new
                }),
            };
            if next.is_some() {
                (period, self.used[at]) = (next, true);
                self.negated(at);
            }
        }
        let month_of =
            |period: Period| period.start.filter(|start| start.day() == 1 && period.end == Some(start.last_of_month()));
        match (period, &months[..]) {
            // «январь и февраль 2024».
            (Some(last), [.., (at, _)])
                if month_of(last).is_some() && self.operator(*at).is_none_or(|(_, tag)| tag == Tag::Only) =>
            {
                months.extend(month_of(last).map(|start| (*at, vec![start.month() as usize])));
                period = last.only_year().and_then(Period::year);
            }
            // «а за апрель» after «март 2023».
            (None, [(at, said)])
                if !self.says(&[Tag::AllTime, Tag::All])
                    && self.operator(*at).is_none_or(|(_, tag)| tag == Tag::Only)
                    && old.is_some_and(|old| old.only_year().is_some_and(|year| Period::year(year) != Some(old))) =>
            {
                let first_of = |month: Option<&usize>| Date::new(old?.only_year()?, *month? as i8, 1).ok();
                period =
                    Some(Period { start: first_of(said.first()), end: first_of(said.last()).map(Date::last_of_month) });
                months.clear();
            }
            _ => {}
        }
        if period.is_some_and(|period| period.only_year().is_some_and(|year| Period::year(year) != Some(period))) {
            self.query.filters.months.clear();
        }
        self.query.period = period.or(old);
        self.query.filters.months = self.edited(self.query.filters.months.clone(), months, &Vec::from_iter(1..=12));
    }
}

/// Tells apart the kinds of thing that an operator or a comparison can govern.
pub(super) fn kind(clause: &Clause) -> (std::mem::Discriminant<Clause>, Option<std::mem::Discriminant<Lex>>) {
    (
        std::mem::discriminant(clause),
        if let Clause::Single(lex) = clause { Some(std::mem::discriminant(lex)) } else { None },
    )
}

fn mirrored(op: Comparison) -> Comparison {
    [Comparison::Below, Comparison::AtMost, Comparison::Above, Comparison::AtLeast][op as usize]
}

/// Two periods as one, if they touch: the query has no room for a hole.
fn joined(a: Period, b: Period) -> Option<Period> {
    if a == b || a.end.is_none() && b.start.is_none() {
        return Some(Period { start: a.start, end: b.end });
    }
    let touch = b.start? <= a.end?.tomorrow().ok()? && a.start? <= b.end?.tomorrow().ok()?;
    touch.then(|| Period { start: a.start.min(b.start), end: a.end.max(b.end) })
}

/// The same dates of another year.
fn moved(period: Period, year: i16) -> Option<Period> {
    let years = jiff::Span::new().try_years(year - period.only_year()?).ok()?;
    Some(Period { start: period.start?.checked_add(years).ok(), end: period.end?.checked_add(years).ok() })
}

/// A period less one of its ends.
fn without(whole: Period, part: Period) -> Option<Period> {
    match (whole.start == part.start, whole.end == part.end) {
        (true, true) => Some(Period::default()),
        (true, false) => Some(Period { start: part.end?.tomorrow().ok(), ..whole }),
        (false, true) => Some(Period { end: part.start?.yesterday().ok(), ..whole }),
        (false, false) => None,
    }
}
