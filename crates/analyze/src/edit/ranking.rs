//! What the rows are, and how they are sorted and cut.

use sufler_bars::{Direction, Grouping, Metric, Order};

use super::{Editor, field};
use crate::{
    grammar::{Clause, unit},
    lexeme::{Lex, Tag},
    query::{ParsedQuery, What},
};

const MOST_ROWS: i16 = 1000;

#[derive(Debug, Default)]
pub(super) struct Ranking {
    asked: bool,
    /// What is ranked: the «час» of «самый тихий час».
    pub(super) unit: Option<Grouping>,
    pub(super) field: Option<Metric>,
    direction: Option<Direction>,
    reverse: bool,
    count: Option<usize>,
    /// Whether one row is asked for; `None` if the words don't say.
    singular: Option<bool>,
    /// «отсортируй» cuts nothing.
    sorts_only: bool,
}

impl Editor<'_> {
    pub(super) fn ranking(&mut self, previous: Option<&ParsedQuery>) -> Ranking {
        use Direction::{Asc, Desc};
        let mut ranking = Ranking::default();
        let is_dropped = |at: usize| {
            self.operator(at)
                .is_some_and(|(_, tag)| matches!(tag, Tag::Remove | Tag::Except))
        };
        let markers: Vec<(usize, Tag)> = self
            .free()
            .filter_map(|(at, clause)| match clause {
                Clause::Single(Lex::Tag(Tag::Top | Tag::Sort)) if is_dropped(at) => None,
                Clause::Single(Lex::Tag(Tag::Reverse))
                    if previous.is_none_or(|previous| previous.order_by.is_none()) =>
                {
                    None
                }
                Clause::Single(Lex::Tag(tag))
                    if (Tag::Most..=Tag::Reverse).contains(tag) && *tag != Tag::Pieces
                        || matches!(tag, Tag::Best | Tag::Worst) =>
                {
                    Some((at, *tag))
                }
                // «где вола больше», with no number to be more than.
                Clause::Single(Lex::Op(op)) => Some((at, if op.sign() == ">" { Tag::Most } else { Tag::Least }))
                    .filter(|_| self.says(&[Tag::Which, Tag::Where, Tag::When])),
                _ => None,
            })
            .collect();

        let mut turned = false;
        for &(at, tag) in &markers {
            let (field, direction) = match tag {
                Tag::Wild => (Some(Metric::Range), Some(Desc)),
                Tag::Calm => (None, Some(Asc)),
                Tag::Busy => (Some(Metric::Volume), Some(Desc)),
                Tag::Thin => (Some(Metric::Volume), Some(Asc)),
                Tag::Best => (Some(Metric::ChangePct), Some(Desc)),
                Tag::Worst => (Some(Metric::ChangePct), Some(Asc)),
                Tag::Large | Tag::Descending => (None, Some(Desc)),
                Tag::Small | Tag::Ascending | Tag::Bottom => (None, Some(Asc)),
                _ => (None, None),
            };
            (ranking.field, ranking.direction, self.used[at]) =
                (field.or(ranking.field), direction.or(ranking.direction), true);
            turned |= tag == Tag::Least;
            ranking.reverse |= tag == Tag::Reverse;
            ranking.singular = is_singular(&self.phrases[at].text).or(ranking.singular);
        }
        let has = |tags: &[Tag]| markers.iter().any(|(_, tag)| tags.contains(tag));
        let bare_count = previous.is_some_and(|previous| {
            previous.top_n.is_some() || previous.group_by.is_some() || previous.what == What::Days
        });
        if !markers.is_empty()
            || bare_count
                && self
                    .free()
                    .all(|(_, clause)| matches!(clause, Clause::Single(lex) if *lex != Lex::Unknown))
        {
            let count = |clause: &Clause| {
                if let Clause::Single(Lex::Number(number)) = clause {
                    number.within(1..=MOST_ROWS).filter(|_| !number.ordinal)
                } else {
                    None
                }
            };
            ranking.count = self.take(count).map(|(_, count)| count as usize);
        }
        // «а месяцы?» after the top weeks.
        let names_a_unit = matches!(self.phrases, [_, noun] | [_, noun, _] if matches!(&noun.clause, Clause::Single(lex) if unit(lex).is_some()));
        let reranks =
            self.is(0, &[Tag::GoOn]) && names_a_unit && previous.is_some_and(|previous| previous.top_n.is_some());
        ranking.count = ranking
            .count
            .or(previous.filter(|_| reranks).and_then(|previous| previous.top_n));
        ranking.asked = !markers.is_empty() || ranking.count.is_some() || self.turns_ranking(previous);
        if self.says(&[Tag::Except]) {
            // «наоборот, всё кроме пятниц».
            self.take_tag(&[Tag::Reverse]);
        }
        if !ranking.asked {
            return ranking;
        }
        if ranking.count.is_some() {
            // «первые три».
            self.take(|clause| {
                matches!(clause, Clause::Single(Lex::Number(number)) if number.ordinal && number.value == 1.0)
                    .then_some(())
            });
        }

        let is_label = |at: usize| {
            self.phrases[at].text == "дня" && ranking.count.is_none()
                || self.is(at + 1, &[Tag::Opex, Tag::QuadWitching])
                || at > 0 && self.is(at - 1, &[Tag::Opex, Tag::All])
        };
        let units = self.free().filter_map(|(at, clause)| {
            if let Clause::Single(lex) = clause {
                Some((at, unit(lex)?))
            } else {
                None
            }
        });
        if let Some((at, unit)) = units
            .filter(|(at, _)| !is_label(*at))
            .min_by_key(|(_, unit)| *unit == Grouping::Day)
        {
            (ranking.unit, self.used[at]) = (Some(unit), true);
            ranking.singular = ranking.singular.or(Some(!is_plural_noun(&self.phrases[at].text)));
        }
        ranking.singular = ranking.singular.or(self
            .phrases
            .iter()
            .filter(|phrase| phrase.clause == Clause::Single(Lex::Tag(Tag::Which)))
            .find_map(|which| is_singular(&which.text)));

        // The figure named after «по» or last is the one to rank by; a first one of several says what to compute.
        let named: Vec<_> = self
            .free()
            .filter_map(|(at, clause)| Some((at, field(clause)?)))
            .collect();
        let is_the_subject = |at: usize| {
            self.phrases[at + 1..]
                .iter()
                .any(|phrase| matches!(phrase.clause, Clause::Group(_)))
                && !(at > 0 && self.is(at - 1, &[Tag::By]))
        };
        if let Some(&(at, named)) = named.last() {
            ranking.field = if is_the_subject(at) {
                ranking.field.or(Some(named))
            } else {
                Some(named)
            };
            self.used[at] = !is_the_subject(at);
        }
        if let Some((_, direction)) = self.take_tag(&[Tag::Up, Tag::Down]) {
            let earlier = previous
                .filter(|_| self.turns_ranking(previous))
                .map(ParsedQuery::main_field);
            ranking.field = ranking
                .field
                .or(earlier)
                .filter(|field| *field == Metric::GapPct)
                .or(Some(Metric::ChangePct));
            (ranking.direction, turned) = (Some(if direction == Tag::Up { Desc } else { Asc }), false);
        }
        if has(&[Tag::Calm]) && previous.is_none_or(|previous| previous.main_field() != Metric::Volume) {
            ranking.field = ranking.field.or(Some(Metric::Range));
        }
        if has(&[Tag::Most, Tag::Least]) {
            ranking.direction = Some(if turned {
                opposite(ranking.direction.unwrap_or(Desc))
            } else {
                ranking.direction.unwrap_or(Desc)
            });
        }
        ranking.sorts_only = has(&[Tag::Sort, Tag::Ascending, Tag::Descending]);
        ranking
    }

    /// Sets what is computed, the grouping and the ranking. Returns whether the message said what to compute.
    pub(super) fn shape(&mut self, subject: Option<What>, ranking: Ranking) -> bool {
        let group = self
            .take(|clause| {
                if let Clause::Group(unit) = clause {
                    Some(*unit)
                } else {
                    None
                }
            })
            .map(|(_, unit)| unit);
        if let Some(unit) = group.or(ranking.unit) {
            self.take_all(|clause| {
                (*clause == Clause::Group(unit)
                    || matches!(clause, Clause::Single(lex) if self::unit(lex) == Some(unit)))
                .then_some(())
            });
        }
        let by_figure = self
            .phrases
            .windows(2)
            .any(|pair| pair[0].clause == Clause::Single(Lex::Tag(Tag::By)) && field(&pair[1].clause).is_some());
        let (before, query) = (self.query.clone(), &mut self.query);
        let mut ranking = ranking;
        match subject {
            // «а по объёму» ranks the same days by another figure.
            Some(what)
                if before.what == What::Days
                    && !self.fresh
                    && group.is_none()
                    && before.order_by.is_some()
                    && (by_figure || what != What::Statistics && what.field().is_some()) =>
            {
                (ranking.asked, ranking.sorts_only, ranking.field) =
                    (true, true, what.field().or(Some(Metric::GapPct)));
            }
            Some(what) if before.what == What::Compare && !self.fresh && what.field().is_some() && group.is_none() => {}
            Some(what) => {
                query.what = what;
                query.order_by = query
                    .order_by
                    .zip(what.field())
                    .map(|(order, metric)| Order { metric, ..order });
                query.top_n = query.top_n.filter(|_| query.order_by.is_some());
            }
            None => {}
        }
        match group.or(ranking.unit) {
            Some(Grouping::Day)
                if group.is_none() && query.group_by == Some(Grouping::Weekday) && query.what != What::Days => {}
            Some(Grouping::Day) if group.is_none() || query.what == What::Days => {
                (query.what, query.group_by) = (What::Days, None)
            }
            Some(unit) => {
                if query.what == What::Days && subject != Some(What::Days) || self.fresh && subject.is_none() {
                    query.what = ranking
                        .field
                        .or(before.order_by.map(|order| order.metric))
                        .map_or(What::Statistics, What::about);
                }
                if query.group_by != Some(unit) {
                    (query.top_n, query.order_by) = (None, None);
                }
                query.group_by = Some(unit);
            }
            None => {}
        }
        if query.what == What::Compare && before.what != What::Compare && group.is_none()
            || query.what.is_event_time() && group.is_none()
        {
            query.group_by = None;
        }

        if ranking.asked {
            let field = ranking.field.unwrap_or(if subject.is_some() {
                query.main_field()
            } else {
                ParsedQuery {
                    what: before.what,
                    ..query.clone()
                }
                .main_field()
            });
            // With nothing to group by, only days can be ranked; and a gap belongs to a day.
            if query.what != What::Compare
                && !query.what.is_event_time()
                && query
                    .group_by
                    .is_none_or(|unit| unit == Grouping::Day && field == Metric::GapPct)
            {
                (query.what, query.group_by) = (What::Days, None);
            } else if query.what.field().is_some() && subject.is_none() && !ranking.sorts_only {
                query.what = What::about(field);
            }
            let falls = query.what == What::Days
                && query
                    .filters
                    .conditions
                    .iter()
                    .any(|condition| condition.field == field && condition.value < 0.0);
            let earlier = before.order_by.map(|order| order.dir);
            let is_size = falls
                && !self.says(&[
                    Tag::Best,
                    Tag::Worst,
                    Tag::Up,
                    Tag::Down,
                    Tag::Ascending,
                    Tag::Descending,
                ]);
            let dir = match ranking.direction {
                // Among falls, the biggest is the most negative.
                Some(direction) if is_size => opposite(direction),
                Some(direction) => direction,
                None if ranking.reverse => opposite(earlier.unwrap_or(Direction::Desc)),
                None => earlier.unwrap_or(if is_size { Direction::Asc } else { Direction::Desc }),
            };
            let query = &mut self.query;
            query.order_by = Some(Order { metric: field, dir });
            query.top_n = match (ranking.count, ranking.singular) {
                (Some(count), _) => Some(count),
                _ if ranking.sorts_only => query.top_n,
                (None, Some(true)) => Some(1),
                (None, Some(false)) => query.top_n.filter(|count| *count > 1),
                (None, None) => query.top_n.or(Some(1).filter(|_| {
                    !self
                        .phrases
                        .iter()
                        .any(|phrase| phrase.clause == Clause::Single(Lex::Tag(Tag::Top)))
                })),
            };
        }
        subject.is_some() || ranking.field.is_some() || self.query.what == What::Compare
    }
}

fn opposite(direction: Direction) -> Direction {
    if direction == Direction::Desc {
        Direction::Asc
    } else {
        Direction::Desc
    }
}

/// By a Russian adjective's ending.
fn is_singular(word: &str) -> Option<bool> {
    let ends = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    match () {
        () if word.contains(' ') => None,
        () if ends(&["ые", "ие", "ых", "их", "ыми", "ими"]) => Some(false),
        () if ends(&["ый", "ий", "ой", "ая", "яя", "ое", "ом", "ую"]) => Some(true),
        () => None,
    }
}

fn is_plural_noun(phrase: &str) -> bool {
    let word = phrase.split(' ').next().unwrap_or_default();
    ["s", "ы", "и", "ов", "ев", "ей", "ам", "ям", "ах", "ях", "лет", "недель"]
        .iter()
        .any(|ending| word.ends_with(ending))
}
