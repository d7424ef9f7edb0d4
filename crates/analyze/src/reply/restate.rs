//! A query in words: its parts, how it differs from the last one, and the chips that take a part away.

use sufler_bars::{Comparison, Condition, Measure, SortKey, Stat, Unit};
use sufler_domain::message;
use sufler_lang::capitalised;

use super::wording::Wording;
use crate::{
    MESSAGES,
    item::{Dimension, Item},
    query::{GroupBy, ParsedQuery, What},
};

/// A part of a query, in words.
pub(crate) struct Part {
    pub(crate) label: String,
    /// The query that lacks it, if there can be one.
    pub(crate) without: Option<ParsedQuery>,
}

impl Wording {
    pub(crate) fn restate(self, query: &ParsedQuery) -> String {
        self.labels(query).join(", ")
    }

    /// Says which parts the new query has that the old one lacked, and the other way round.
    pub(crate) fn changes(self, old: &ParsedQuery, new: &ParsedQuery) -> Vec<String> {
        let old = self.labels(old);
        let new = self.labels(new);
        let only_in = |a: &[String], b: &[String]| {
            let parts: Vec<&str> = a.iter().filter(|part| !b.contains(part)).map(String::as_str).collect();
            Some(parts.join(", ")).filter(|parts| !parts.is_empty())
        };
        let added = only_in(&new, &old).map(|parts| message!(MESSAGES, "now_has", parts));
        let removed = only_in(&old, &new).map(|parts| message!(MESSAGES, "used_to_have", parts));
        added
            .iter()
            .chain(&removed)
            .map(|sentence| self.say(sentence))
            .collect()
    }

    fn labels(self, query: &ParsedQuery) -> Vec<String> {
        self.parts(query).into_iter().map(|part| part.label).collect()
    }

    pub(crate) fn parts(self, query: &ParsedQuery) -> Vec<Part> {
        let mut parts = Vec::new();
        let mut add = |label: String, remove: &dyn Fn(&mut ParsedQuery)| {
            let mut lesser = query.clone();
            remove(&mut lesser);
            parts.push(Part {
                label,
                without: Some(lesser).filter(|lesser| lesser != query),
            });
        };
        add(capitalised(&self.subject(query)), &|_| {});
        if query.what == What::Compare {
            let items = self.list(query.items.iter().map(|item| self.key(item)).collect());
            add(self.say(&message!(MESSAGES, "comparison", items)), &|_| {});
        }
        if let Some(symbol) = query.symbol.clone().filter(|symbol| !query.items.contains(symbol)) {
            add(symbol, &|_| {});
        }
        if !query.groupings().is_empty() {
            let grouping = self.list(
                query
                    .groupings()
                    .iter()
                    .map(|grouping| self.dependent_name(grouping.name()))
                    .collect(),
            );
            add(self.say(&message!(MESSAGES, "by", grouping)), &|query| {
                query.group_by = None;
                query.order_by = None;
                query.top_n = None;
            });
        }
        for dimension in Dimension::ALL {
            let is_fixed = dimension == Dimension::Session && query.has_default_session;
            if let Some(label) = self.selection(query, dimension) {
                add(label, &|query| {
                    if !is_fixed {
                        query.select(dimension, &[]);
                        query.last_days.take_if(|_| dimension == Dimension::Period);
                    }
                });
            }
        }
        if let Some(minutes) = query.opening_minutes {
            add(self.say(&message!(MESSAGES, "opening_minutes", minutes)), &|_| {});
        }
        for (place, condition) in query.filters.conditions.iter().enumerate() {
            let label = match condition.figure.unit {
                Unit::Event if condition.days_before == 0 && !condition.op.is_lower_bound() => {
                    message!(MESSAGES, "except_event_days", event = self.name(condition.figure.name))
                }
                _ => message!(MESSAGES, "when", condition = self.condition(condition)),
            };
            add(self.say(&label), &|query| _ = query.filters.conditions.remove(place));
        }
        if let (Some(key), Some(order)) = (query.sort_key(), &query.order_by) {
            let key = self.column(key);
            let label = match order.dir {
                sufler_bars::Direction::Desc => message!(MESSAGES, "descending", key),
                sufler_bars::Direction::Asc => message!(MESSAGES, "ascending", key),
            };
            add(self.say(&label), &|query| {
                query.order_by = None;
                query.top_n = None;
            });
        }
        if let Some(count) = query.top_n {
            add(self.say(&message!(MESSAGES, "top", count)), &|query| query.top_n = None);
        }
        parts
    }

    fn subject(self, query: &ParsedQuery) -> String {
        if query.group_by == Some(GroupBy::Steps) {
            let figure = self.with_unit(SortKey::Figure(query.main_figure()));
            return self.say(&message!(MESSAGES, "histogram", figure));
        }
        let id = match query.what {
            What::Days => "days",
            What::EventTimeHigh => "event_time_high",
            What::EventTimeLow => "event_time_low",
            _ if !query.measures.is_empty() => {
                return self.list(
                    query
                        .measures
                        .iter()
                        .map(|measure| self.asked(*measure, query))
                        .collect(),
                );
            }
            What::Volatility => "volatility",
            What::Volume => "volume",
            What::Change => "price_change",
            What::Statistics | What::Compare => "statistics",
        };
        self.name(id)
    }

    /// Names a measure with all that it depends on.
    pub(super) fn asked(self, measure: Measure, query: &ParsedQuery) -> String {
        let name = self.with_unit(SortKey::Measure(measure));
        match (measure.stat, &query.correlated_with) {
            (Stat::Share | Stat::Streak, _) => {
                let outcome = self.list(
                    query
                        .counted
                        .iter()
                        .map(|condition| self.condition(condition))
                        .collect(),
                );
                self.say(&message!(MESSAGES, "counting", measure = name, outcome))
            }
            (Stat::Correlation, Some(symbol)) => {
                self.say(&message!(MESSAGES, "correlation_with", measure = name, symbol))
            }
            _ => name,
        }
    }

    /// Names a column, with its unit if that isn't the usual one.
    fn with_unit(self, key: SortKey) -> String {
        let figure = self.column(key);
        match crate::query::figure_of(key) {
            Some(own) if own.name.ends_with("_points") => self.say(&message!(MESSAGES, "in_points", figure)),
            Some(own) if own.unit == Unit::Percent && own.with_sign(true).is_none() => {
                self.say(&message!(MESSAGES, "in_percent", figure))
            }
            _ => figure,
        }
    }

    fn selection(self, query: &ParsedQuery, dimension: Dimension) -> Option<String> {
        if let Some(count) = query.last_days.filter(|_| dimension == Dimension::Period) {
            return Some(self.say(&message!(MESSAGES, "last_days", count)));
        }
        let items = query.selection(dimension);
        let label = match items.first()? {
            Item::Symbol(_) | Item::OtherDays => return None,
            Item::Period(period) => return Some(self.period(*period)),
            Item::Session(name) => message!(MESSAGES, "session", name),
            Item::Hours(hours) => message!(
                MESSAGES,
                "hours",
                start = hours.start.to_string(),
                end = hours.end.to_string()
            ),
            Item::Event(event) => message!(MESSAGES, "on_event_days", event = self.name(event.name)),
            Item::Month(_) | Item::Weekday(_) => {
                let items = self.list(items.iter().map(|item| self.name(&item.to_string())).collect());
                message!(MESSAGES, "only", items)
            }
        };
        Some(self.say(&label))
    }

    fn condition(self, test: &Condition) -> String {
        let figure = test.figure;
        let id = Self::id_of(figure);
        let side = match test.op {
            Comparison::Above if test.value == 0.0 => self.find_name(&format!("{id}_up")),
            Comparison::Below if test.value == 0.0 => self.find_name(&format!("{id}_down")),
            _ => None,
        };
        let mut condition = match figure.unit {
            Unit::Event => self.say(&message!(MESSAGES, "is_event_day", event = self.name(id))),
            Unit::Flag if test.op.is_lower_bound() => self.name(id),
            Unit::Flag => self.denial(id),
            unit => {
                let sign = test.op.sign().replace(">=", "≥").replace("<=", "≤");
                side.map_or_else(
                    || format!("{} {sign} {}", self.name(id), self.in_unit(unit, test.value)),
                    str::to_owned,
                )
            }
        };
        if figure.unit == Unit::Event && !test.op.is_lower_bound() {
            condition = self.say(&message!(MESSAGES, "is_false", clause = condition));
        }
        match test.days_before {
            0 => condition,
            1 => self.say(&message!(MESSAGES, "day_before", condition)),
            days => self.say(&message!(
                MESSAGES,
                "days_before",
                days = self.days(days.into()),
                condition
            )),
        }
    }
}
