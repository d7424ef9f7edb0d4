//! Filtering, ordering and adding up the prices of rows.

use crate::{Dataset, Figure, Unit, VOCABULARY, Value, model::charged_by};

/// A price that can be compared and added.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Price {
    pub value: f64,
    /// Whether the real price may be higher, as after «от» or in a range.
    pub is_minimum: bool,
    pub currency: Option<&'static str>,
    /// The amount that it is for, if the table says.
    pub per: Option<Unit>,
}

impl Dataset {
    /// It gives `None` for «договорная», and for a cell with several prices.
    pub fn price(&self, row: usize, column: usize) -> Option<Price> {
        let cell = self.cell(row, column);
        let free = || Figure::parse("0").filter(|_| VOCABULARY.free.is_all_of(cell));
        let figure = Figure::parse(cell)
            .or_else(free)
            .filter(|figure| figure.is_single() && figure.may_be_money())?;
        let in_name = || {
            self.figures_in_name(row).find_map(|value| match value {
                Value::Per(unit) => Some(unit),
                Value::Number(1.0, unit) => unit,
                _ => None,
            })
        };

        // «За документ» is by the piece, whatever the column says.
        let is_rate = figure.tail.starts_with('/') || VOCABULARY.per.starts(&figure.tail);
        let by_piece = Some(Unit::PIECE).filter(|_| {
            is_rate
                && !figure
                    .tail
                    .trim_start_matches(|letter: char| !letter.is_numeric())
                    .starts_with(['2', '3', '4', '5', '6', '7', '8', '9'])
        });
        Some(Price {
            value: figure.value,
            is_minimum: figure.is_minimum || figure.upper.is_some(),
            currency: figure.currency.or_else(|| self.currency(row, column)),
            per: charged_by(&figure.tail)
                .or(by_piece)
                .or(self.columns[column].unit.filter(|unit| *unit != Unit::PIECE))
                .or(self.row_items[row].charged_by)
                .or(self.columns[column].unit)
                .or_else(in_name),
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Ascending,
    Descending,
}

/// What to do with the rows that were found. Rows with no price, or a price of nothing, take no part.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Plan {
    /// The lowest and the highest price to keep.
    pub between: Option<(f64, f64)>,
    /// If it is set, only the first row in this order is kept, with those of the same price.
    pub first_by: Option<Order>,
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Gives the rows that are kept, the cheapest first, or `None` if their currencies differ.
    pub fn run<T>(&self, mut rows: Vec<(T, Price)>) -> Option<Vec<T>> {
        rows.retain(|(_, price)| price.value > 0.0);
        let currency = rows.iter().find_map(|(_, price)| price.currency);
        if rows
            .iter()
            .any(|(_, price)| price.currency.is_some_and(|own| Some(own) != currency))
        {
            return None;
        }
        if let Some((low, high)) = self.between {
            rows.retain(|(_, price)| (low..=high).contains(&price.value));
        }
        rows.sort_by(|(_, a), (_, b)| a.value.total_cmp(&b.value));
        let extreme = match self.first_by {
            Some(Order::Ascending) => rows.first(),
            Some(Order::Descending) => rows.last(),
            None => None,
        };
        if let Some(value) = extreme.map(|(_, price)| price.value) {
            rows.retain(|(_, price)| price.value == value);
        }
        Some(rows.into_iter().map(|(row, _)| row).collect())
    }
}

impl Price {
    /// Adds prices, each taken so many times. It gives `None` if their currencies differ.
    pub fn sum(parts: &[(Price, f64)]) -> Option<Price> {
        let currency = parts.iter().find_map(|(price, _)| price.currency);
        let mut sum = Price {
            value: 0.0,
            is_minimum: false,
            currency,
            per: None,
        };
        for (price, times) in parts {
            if price.currency.is_some() && price.currency != currency {
                return None;
            }
            sum.value += price.value * times;
            sum.is_minimum |= price.is_minimum;
        }
        Some(sum)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Table;

    fn prices(table: &str) -> Vec<(usize, Price)> {
        let dataset = Dataset::new(Table::parse(table), Vec::new(), "");
        (0..dataset.table.rows.len())
            .filter_map(|row| Some((row, dataset.price(row, 1)?)))
            .collect()
    }

    #[test]
    fn a_plan_keeps_ties_and_skips_what_has_no_price() {
        let rows = prices("Товар|Цена\nА|300\nБ|договорная\nВ|0\nГ|от 100\nД|100\nЕ|50/70");
        let cheapest = Plan {
            first_by: Some(Order::Ascending),
            ..Plan::default()
        };
        assert_eq!(cheapest.run(rows.clone()), Some(vec![3, 4]));
        let limited = Plan {
            between: Some((200.0, 300.0)),
            ..Plan::default()
        };
        assert_eq!(limited.run(rows), Some(vec![0]));
    }

    #[test]
    fn currencies_are_never_mixed() {
        let rows = prices("Тур|Цена\nКарелия|38 000 ₽\nЗанзибар|$1 900");
        assert_eq!(Price::sum(&[(rows[0].1, 1.0), (rows[1].1, 1.0)]), None);
        assert_eq!(Plan::default().run(rows), None);
    }
}
