//! Conditions on a day's figures.

use sufler_bars::{Comparison, Condition, Metric};

use super::{Editor, field, filters::NEGATIONS};
use crate::{
    grammar::{Clause, Threshold},
    lexeme::{Lex, Tag},
    query::ParsedQuery,
};

/// A bare threshold above this can only be a volume.
const LARGEST_RANGE: f64 = 10_000.0;

impl Editor<'_> {
    /// Each threshold with the figure named nearest before it, or after it, or tested last time.
    pub(super) fn conditions(&mut self, previous: Option<&ParsedQuery>) -> Vec<Condition> {
        let earlier = previous.and_then(|previous| previous.filters.conditions.last().copied());
        let (mut conditions, mut floor) = (Vec::<Condition>::new(), 0);
        for (at, Threshold { op, value, hint }) in self.free().filter_map(|(at, clause)| {
            if let Clause::Threshold(found) = clause {
                Some((at, *found))
            } else {
                None
            }
        }) {
            let fits = |named: Metric| {
                hint.is_none_or(|hint| hint == named || hint == Metric::ChangePct && named == Metric::GapPct)
            };
            let near: Vec<usize> = (floor.max(at.saturating_sub(5))..at)
                .rev()
                .chain(at + 1..self.phrases.len().min(at + 3))
                .filter(|place| !self.used[*place])
                .collect();
            let direction = near
                .iter()
                .copied()
                .find(|place| self.is(*place, &[Tag::Up, Tag::Down]));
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
            let before = conditions
                .last()
                .copied()
                .or(earlier)
                .filter(|before| fits(before.field));
            let guessed = if direction.is_some() && before.is_none_or(|before| before.field != Metric::GapPct) {
                Some(Metric::ChangePct).filter(|change| fits(*change))
            } else {
                before
                    .map(|before| before.field)
                    .or(hint.filter(|_| direction.is_none()))
            };
            let Some(field) = named
                .map(|(_, field)| field)
                .or(guessed)
                .or((value > LARGEST_RANGE).then_some(Metric::Volume))
            else {
                continue;
            };

            let is_signed = matches!(field, Metric::ChangePct | Metric::GapPct);
            let inherited = before
                .filter(|before| before.field == field && direction.is_none() && (named.is_none() || op.is_none()));
            let falls = is_signed
                && value > 0.0
                && direction.map_or(inherited.is_some_and(|before| before.value < 0.0), |place| {
                    self.is(place, &[Tag::Down])
                });
            let op = match (op, inherited) {
                (None, Some(before)) => before.op,
                (None, None) if value < 0.0 => Comparison::AtMost,
                (op, _) if falls => mirrored(op.unwrap_or(Comparison::AtLeast)),
                (op, _) => op.unwrap_or(Comparison::AtLeast),
            };
            conditions.push(Condition {
                field,
                op,
                value: if falls { -value } else { value },
            });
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
            conditions.push(Condition {
                value: number.value.copysign(before.value),
                ..before
            });
            self.used[*at] = true;
        }

        // «красные дни», «гэп вверх»; but in «самое сильное падение» the direction is the ranking's.
        if !self.says(&[
            Tag::Most,
            Tag::Least,
            Tag::Top,
            Tag::Large,
            Tag::Sort,
            Tag::Best,
            Tag::Worst,
        ]) && !self.turns_ranking(previous)
            && let Some((at, direction)) = self.take_tag(&[Tag::Up, Tag::Down])
        {
            let gap = self.take_tag(&[Tag::Gap]).map(|_| Metric::GapPct);
            let op = if direction == Tag::Up {
                Comparison::Above
            } else {
                Comparison::Below
            };
            // «а вниз?» turns the previous condition round.
            let turned = earlier.filter(|before| {
                matches!(before.field, Metric::ChangePct | Metric::GapPct)
                    && gap.is_none_or(|gap| gap == before.field)
                    && self.says(&[Tag::GoOn, Tag::Same])
            });
            self.used[at] = self.operator(at).is_none_or(|(_, tag)| !NEGATIONS.contains(&tag));
            conditions.push(match turned {
                Some(before) if (before.value < 0.0) == (direction == Tag::Up) && before.value != 0.0 => Condition {
                    op: mirrored(before.op),
                    value: -before.value,
                    ..before
                },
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
        let has_threshold = self
            .phrases
            .iter()
            .any(|phrase| matches!(phrase.clause, Clause::Threshold(_)));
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
        self.query.filters.conditions.retain(|old| {
            conditions
                .iter()
                .all(|new| new.field != old.field || narrows && closes(old, new))
        });
        self.query.filters.conditions.extend(conditions);
    }
}

fn mirrored(op: Comparison) -> Comparison {
    [
        Comparison::Below,
        Comparison::AtMost,
        Comparison::Above,
        Comparison::AtLeast,
    ][op as usize]
}
