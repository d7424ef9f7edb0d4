//! Finding the place of a number whose words don't tell its role, as in «а 20?», or that may be an opening range's length.

use sufler_bars::{Figure, Hours, Stat};
use sufler_reader::values::{Quantity, Unit};

use super::Editor;
use crate::{
    item::Item,
    operation::{Operation, Part, Report, Slot},
    query::{DEFAULT_OPENING_MINUTES, MAIN_SESSION},
    understanding::{Obstacle, Reason},
};

/// Of several places, a number takes the one whose value is this many times nearer to it than any other's.
const MIN_LEAD: f64 = 2.0;

/// What a number would be in a place that holds one already, and the value that it would replace.
struct Place {
    part: Part,
    old_value: f64,
}

impl Editor<'_> {
    pub(super) fn place_numbers(&mut self) -> Result<(), Obstacle> {
        let has_opening_range = self.tests_opening_range() || self.request.tests(Figure::needs_opening_range);
        let is_alone = self
            .request
            .find(|part| !matches!(part, Part::Number(..)) && !part.is_scope())
            .is_none();
        for (place, operation) in self.request.clone().0.into_iter().enumerate() {
            self.request.0[place].part = match operation.part {
                Part::FirstMinutes(minutes, _) if has_opening_range => {
                    Part::Number(Slot::Length, Quantity::of(minutes.into()))
                }
                Part::FirstMinutes(_, hours) => Part::Item(Item::Hours(hours)),
                Part::Number(slot, quantity) if slot == Slot::Number || is_alone && !self.is_new => {
                    self.place(slot, quantity).ok_or(operation.obstacle(Reason::Unclear))?
                }
                other => other,
            };
        }
        self.measure_opening_range();
        Ok(())
    }

    pub(super) fn edit_opening_minutes(&mut self) -> Result<(), Obstacle> {
        let Some(length) = self.request.numbers(Slot::Length).pop() else {
            return Ok(());
        };
        if self.tests_opening_range() {
            self.query.opening_minutes = Some(length as u16);
        } else if self.measure(Stat::Atr).is_none() {
            return Err(self
                .request
                .obstacle(Reason::Unclear, |part| part.is_number(Slot::Length)));
        }
        Ok(())
    }

    fn tests_opening_range(&self) -> bool {
        self.tests(|criterion| criterion.figure.needs_opening_range())
    }

    /// The opening range's own size, high or low is that of the session's first minutes.
    fn measure_opening_range(&mut self) -> Option<()> {
        let request = &self.request;
        let is_opening = |operation: &Operation<'_>| operation.tested().is_some_and(Figure::needs_opening_range);
        let head = request.0.iter().find(|operation| is_opening(operation))?.clone();
        let asks_of_breaks =
            request.says(|part| matches!(part, Part::Side(_) | Part::Report(_))) || request.marks_an_outcome();
        let mut shown = request.0.iter().filter_map(Operation::shown);
        let shows_its_size = shown.any(|figure| ["range", "high", "low"].iter().any(|family| figure.is(family)));
        if !self.is_new || !shows_its_size || asks_of_breaks || head.is_previous {
            return None;
        }
        let session = self.instrument()?.sessions.get(MAIN_SESSION)?;
        let said = request.numbers(Slot::Length).first().map(|minutes| *minutes as u16);
        let minutes = said.or(head.term()?.minutes).unwrap_or(DEFAULT_OPENING_MINUTES);
        let hours = Hours {
            start: session.start,
            end: session.clock(minutes.min(session.length())),
        };
        self.request.0.retain(|operation| !is_opening(operation));
        self.request.consume(|part| part.is_number(Slot::Length));
        self.request.0.push(Operation {
            part: Part::Item(Item::Hours(hours)),
            ..head
        });
        Some(())
    }

    fn place(&self, slot: Slot, quantity: Quantity) -> Option<Part> {
        let mut places = self.filled_places(quantity);
        let is_filled = |slot: Slot| places.iter().any(|place| place.part.is_number(slot));
        // "The second" is no number of rows.
        if quantity.is_ordinal && matches!(slot, Slot::Top | Slot::Number) {
            return is_filled(Slot::Nth).then_some(Part::Number(Slot::Nth, quantity));
        }
        let has_telling_unit = !matches!(quantity.unit, None | Some(Unit::Days | Unit::Minutes));
        let fits_its_label =
            is_filled(slot) || has_telling_unit || slot == Slot::Nth || slot == Slot::Top && self.has_rows();
        if slot != Slot::Number && (fits_its_label || places.is_empty()) {
            return Some(Part::Number(slot, quantity));
        }
        let remoteness = |place: &Place| (place.old_value / quantity.value).abs().ln().abs();
        places.sort_by(|a, b| remoteness(a).total_cmp(&remoteness(b)));
        match &places[..] {
            [] if self.request.asks(Report::Atr) => Some(Part::Number(Slot::Length, quantity)),
            [] if self.has_rows() && quantity.unit.is_none() => Some(Part::Number(Slot::Top, quantity)),
            [only] => Some(only.part.clone()),
            [best, second, ..] if remoteness(second) - remoteness(best) >= MIN_LEAD.ln() => Some(best.part.clone()),
            _ => None,
        }
    }

    fn filled_places(&self, quantity: Quantity) -> Vec<Place> {
        let is_bare = quantity.unit.is_none() && !quantity.is_ordinal;
        let may_be_days = is_bare || quantity.unit == Some(Unit::Days);
        let may_be_minutes = is_bare || quantity.unit == Some(Unit::Minutes);
        let may_be_threshold = !matches!(quantity.unit, Some(Unit::Days | Unit::Minutes));
        let mut places = Vec::new();
        let mut add = |fits: bool, part: Part, old_value: Option<f64>| {
            places.extend(old_value.filter(|_| fits).map(|old_value| Place { part, old_value }));
        };
        let number = |slot: Slot| Part::Number(slot, quantity);
        for criterion in &self.criteria {
            add(
                may_be_threshold,
                number(Slot::Value),
                criterion.bounds.first().map(|(_, value)| *value),
            );
            add(
                may_be_days && criterion.days_before > 1,
                number(Slot::Run),
                Some(criterion.days_before.into()),
            );
        }
        let query = &self.query;
        add(
            may_be_days,
            number(Slot::Length),
            self.measure(Stat::Atr).map(|atr| atr.atr_days().into()),
        );
        add(
            true,
            number(Slot::Nth),
            self.measure(Stat::Percentile).and_then(|percentile| percentile.n),
        );
        add(
            may_be_minutes,
            number(Slot::Length),
            query.opening_minutes.map(f64::from),
        );
        add(may_be_days, number(Slot::Top), query.top_n.map(|count| count as f64));
        add(
            may_be_days,
            Part::LastDays(quantity.value as usize),
            query.last_days.map(|count| count as f64),
        );
        places
    }
}
