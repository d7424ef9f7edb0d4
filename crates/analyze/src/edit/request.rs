//! The operations of one message, and the questions that the steps of an edit ask of them.

use sufler_bars::{Figure, Grouping};

use crate::{
    item::{Dimension, Item},
    operation::{Operation, Part, Report, Slot, Verb},
    understanding::{Obstacle, Reason},
};

/// They are in the order of their words.
#[derive(Clone)]
pub(super) struct Request<'a>(pub(super) Vec<Operation<'a>>);

impl<'a> Request<'a> {
    /// Gives the operations that set or add something.
    pub(super) fn wanted(&self) -> impl DoubleEndedIterator<Item = &Operation<'a>> {
        self.0.iter().filter(|operation| !operation.takes_away())
    }

    pub(super) fn unwanted(&self) -> impl Iterator<Item = &Operation<'a>> {
        self.0.iter().filter(|operation| operation.takes_away())
    }

    /// Finds the first operation on such a part, whatever it does with it.
    pub(super) fn find(&self, test: impl Fn(&Part) -> bool) -> Option<&Operation<'a>> {
        self.0.iter().find(|operation| test(&operation.part))
    }

    pub(super) fn says(&self, test: impl Fn(&Part) -> bool) -> bool {
        self.wanted().any(|operation| test(&operation.part))
    }

    pub(super) fn has(&self, part: &Part) -> bool {
        self.says(|own| own == part)
    }

    pub(super) fn asks(&self, report: Report) -> bool {
        self.has(&Part::Report(report))
    }

    pub(super) fn ranks(&self) -> bool {
        self.says(Part::is_ranking)
    }

    pub(super) fn tests(&self, test: impl Fn(Figure) -> bool) -> bool {
        self.0.iter().filter_map(Operation::tested).any(test)
    }

    pub(super) fn marks_an_outcome(&self) -> bool {
        self.0.iter().any(|operation| operation.is_counted)
    }

    pub(super) fn names_subject(&self) -> bool {
        self.0.iter().any(|operation| match operation.part {
            Part::Report(_) | Part::Show(_) | Part::Test(_) => true,
            Part::Rank(term) | Part::Winner(term) => term.figure.is_some() || term.is_by_date,
            Part::Group(grouping) => grouping == Grouping::MonthOfYear,
            _ => false,
        })
    }

    pub(super) fn numbers(&self, slot: Slot) -> Vec<f64> {
        let mut numbers = Vec::new();
        for operation in self.wanted() {
            if let Part::Number(own, quantity) = operation.part
                && own == slot
            {
                numbers.push(quantity.value);
                numbers.extend(quantity.up_to);
            }
        }
        numbers
    }

    /// Gives the values of a dimension that it names with these verbs. Those of the day before are conditions instead.
    pub(super) fn items(&self, dimension: Dimension, verbs: &[Verb]) -> Vec<Item> {
        let mut items = Vec::new();
        for operation in &self.0 {
            if let Part::Item(item) = &operation.part
                && item.dimension() == dimension
                && verbs.contains(&operation.verb)
                && !operation.is_previous
                && !items.contains(item)
            {
                items.push(item.clone());
            }
        }
        items
    }

    pub(super) fn wanted_items(&self, dimension: Dimension) -> Vec<Item> {
        self.items(dimension, &[Verb::Set, Verb::Add])
    }

    /// Gives the dimension of each value that it names.
    pub(super) fn dimensions(&self) -> Vec<Dimension> {
        self.0
            .iter()
            .filter_map(|operation| operation.part.dimension())
            .collect()
    }

    /// Applies "in percent", "by size" and "close to close" to a figure, if it has such a form.
    pub(super) fn restyled(&self, mut figure: Figure) -> Figure {
        for operation in self.0.iter().rev() {
            let restyled = match operation.part {
                Part::Size => figure.with_sign(operation.takes_away()),
                _ if operation.takes_away() => None,
                Part::Unit(unit) => figure.in_unit(unit),
                Part::Basis(family) if figure.is_change() => figure.in_family(family),
                _ => None,
            };
            figure = restyled.unwrap_or(figure);
        }
        figure
    }

    /// Forgets operations that a step has dealt with.
    pub(super) fn consume(&mut self, test: impl Fn(&Part) -> bool) {
        self.0.retain(|operation| !test(&operation.part));
    }

    /// Makes an obstacle that quotes the words of the last operation on such a part.
    pub(super) fn obstacle(&self, reason: Reason, test: impl Fn(&Part) -> bool) -> Obstacle {
        let operation = self.0.iter().rfind(|operation| test(&operation.part));
        Obstacle::new(reason, operation.map_or("", |operation| operation.words))
    }

    pub(super) fn obstacle_in(&self, dimension: Dimension, reason: Reason) -> Obstacle {
        self.obstacle(reason, |part| part.dimension() == Some(dimension))
    }
}
