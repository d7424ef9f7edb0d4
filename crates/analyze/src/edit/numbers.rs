//! Finding the place of a number that came with little or nothing to tell its role: «а 20?».

use sufler_bars::{Figure, Hours, Stat};
use sufler_reader::values::{Quantity, Unit};

use super::Editor;
use crate::{
    item::Item,
    operation::{Operation, Part, Report, Slot},
    query::{DEFAULT_OPENING_MINUTES, MAIN_SESSION, What},
    understanding::{Obstacle, Reason},
};

/// Of several places, a number takes the one whose value is this many times nearer to it than any other's.
const MIN_LEAD: f64 = 2.0;

impl Editor<'_> {
    pub(super) fn place_numbers(&mut self) -> Result<(), Obstacle> {
        let has_opening_range = self.criteria.iter().any(|criterion| criterion.figure.needs_opening_range())
            || self.find(|part| matches!(part, Part::Test(term) if term.figure.is_some_and(|figure| figure.needs_opening_range()))).is_some();
        let has_company = self
            .find(|part| !matches!(part, Part::Number(..) | Part::Item(_) | Part::LastDays(_)))
            .is_some();
        for place in 0..self.operations.len() {
            let operation = &self.operations[place];
            let part = match operation.part {
                Part::FirstMinutes(minutes, _) if has_opening_range => Part::Number(
                    Slot::Length,
                    Quantity {
                        value: minutes.into(),
                        ..Quantity::default()
                    },
                ),
                Part::FirstMinutes(_, hours) => Part::Item(Item::Hours(hours)),
                Part::Number(slot, quantity) if slot == Slot::Number || !has_company && !self.is_new => {
                    self.place(slot, quantity).ok_or(operation.obstacle(Reason::Unclear))?
                }
                _ => continue,
            };
            self.operations[place].part = part;
        }
        Ok(())
    }

    /// The opening range's own size, high or low is that of the session's first minutes.
    pub(super) fn measure_opening_range(&mut self) {
        let is_opening = |operation: &Operation<'_>| operation.figure().is_some_and(Figure::needs_opening_range);
        let asks_of_breaks = self
            .find(|part| matches!(part, Part::Side(_) | Part::Report(_)))
            .is_some()
            || self
                .operations
                .iter()
                .any(|operation| operation.is_counted || operation.is_previous);
        let shows_size = self.find(|part| matches!(part, Part::Show(term) if term.side.is_some() || term.figure.is_some_and(|figure| figure.family == "range"))).is_some();
        let Some(head) = self
            .operations
            .iter()
            .find(|operation| is_opening(operation))
            .cloned()
            .filter(|_| shows_size && !asks_of_breaks && self.is_new)
        else {
            return;
        };
        let Some(session) = self
            .context
            .instrument(&self.operations)
            .and_then(|instrument| instrument.sessions.get(MAIN_SESSION))
        else {
            return;
        };
        let usual = if let Part::Test(term) = head.part {
            term.minutes
        } else {
            None
        };
        let minutes = self
            .numbers(Slot::Length)
            .first()
            .map(|minutes| *minutes as u16)
            .or(usual)
            .unwrap_or(DEFAULT_OPENING_MINUTES);
        let hours = Hours {
            start: session.start,
            end: session.clock(minutes.min(session.length())),
        };
        self.operations
            .retain(|operation| !is_opening(operation) && !matches!(operation.part, Part::Number(Slot::Length, _)));
        self.operations.push(Operation {
            part: Part::Item(Item::Hours(hours)),
            ..head
        });
    }

    fn place(&self, slot: Slot, quantity: Quantity) -> Option<Part> {
        let mut places = self.filled_places(quantity);
        // "The second" is no number of rows.
        if quantity.is_ordinal && matches!(slot, Slot::Top | Slot::Number) {
            return places
                .into_iter()
                .map(|(part, _)| part)
                .find(|part| matches!(part, Part::Number(Slot::Nth, _)));
        }
        let is_rankable = self.query.what == What::Days || self.query.group_by.is_some() || self.compared.is_some();
        let is_plain = matches!(quantity.unit, None | Some(Unit::Days | Unit::Minutes));
        let has_own_place = places
            .iter()
            .any(|(part, _)| matches!(part, Part::Number(filled, _) if *filled == slot));
        if slot != Slot::Number && (has_own_place || places.is_empty() || !is_plain || slot == Slot::Top && is_rankable)
        {
            return Some(Part::Number(slot, quantity));
        }
        let remoteness = |value: f64| (value / quantity.value).abs().ln().abs();
        places.sort_by(|a, b| remoteness(a.1).total_cmp(&remoteness(b.1)));
        match &places[..] {
            [] if self.asks(Report::Atr) => Some(Part::Number(Slot::Length, quantity)),
            [] => (is_rankable && quantity.unit.is_none()).then_some(Part::Number(Slot::Top, quantity)),
            [(part, _)] => Some(part.clone()),
            [(part, best), (_, second), ..] => {
                (remoteness(*second) - remoteness(*best) >= MIN_LEAD.ln()).then(|| part.clone())
            }
        }
    }

    /// Gives what the number would be in each place that holds one already, and the value that it would replace.
    fn filled_places(&self, quantity: Quantity) -> Vec<(Part, f64)> {
        let is_bare = quantity.unit.is_none() && !quantity.is_ordinal;
        let is_days = is_bare || quantity.unit == Some(Unit::Days);
        let mut slots = Vec::new();
        for criterion in &self.criteria {
            if quantity.unit != Some(Unit::Days) && quantity.unit != Some(Unit::Minutes) {
                slots.extend(criterion.bounds.first().map(|(_, value)| (Slot::Value, *value)));
            }
            if criterion.days_before > 1 && is_days {
                slots.push((Slot::Run, criterion.days_before.into()));
            }
        }
        for measure in &self.measures {
            match measure.stat {
                Stat::Atr if is_days => slots.push((Slot::Length, measure.atr_days().into())),
                Stat::Percentile => slots.push((Slot::Nth, measure.n.unwrap_or_default())),
                _ => {}
            }
        }
        let minutes = self
            .query
            .opening_minutes
            .filter(|_| is_bare || quantity.unit == Some(Unit::Minutes));
        slots.extend(minutes.map(|minutes| (Slot::Length, minutes.into())));
        slots.extend(
            self.query
                .top_n
                .filter(|_| is_days)
                .map(|count| (Slot::Top, count as f64)),
        );
        let mut places: Vec<_> = slots
            .into_iter()
            .map(|(slot, value)| (Part::Number(slot, quantity), value))
            .collect();
        let last_days = self.query.last_days.filter(|_| is_days);
        places.extend(last_days.map(|count| (Part::LastDays(quantity.value as usize), count as f64)));
        places
    }

    /// Gives the message's numbers for a slot.
    pub(super) fn numbers(&self, slot: Slot) -> Vec<f64> {
        let mut numbers = Vec::new();
        for operation in self.operations.iter().filter(|operation| !operation.takes_away()) {
            match operation.part {
                Part::Number(own, quantity) if own == slot => {
                    numbers.extend([quantity.value].into_iter().chain(quantity.up_to))
                }
                _ => {}
            }
        }
        numbers
    }
}
