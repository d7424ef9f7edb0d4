//! Signs that a layout was not understood, so that a figure may stand in the wrong row or under the wrong name.
//!
//! No reader knows every layout. What it makes of an unknown one seldom looks like a price list, and that can be seen
//! with no question at hand.

use sufler_lang::fold;

use crate::{Column, Figure, Role, Row, Table, Unit, VOCABULARY, Value, model, tokens};

/// A table is judged by at most this many rows, spread over it.
const SAMPLE_ROWS: usize = 300;
/// From this share of muddled rows, the others can't be trusted either.
const MUDDLED_SHARE: f32 = 0.4;
const MIN_NUMBERS_IN_RUN: usize = 3;
const MIN_GLUED_LETTERS: usize = 5;
const MIN_RIVAL_FIGURES: usize = 3;

impl Table {
    /// Tells whether none of its figures can be trusted.
    pub fn is_muddled(&self) -> bool {
        is_muddled(self, &model::infer(self, ""))
    }
}

pub(crate) fn is_muddled(table: &Table, columns: &[Column]) -> bool {
    if table.rows.is_empty() {
        return false;
    }
    let sample: Vec<&Row> = table
        .rows
        .iter()
        .step_by(table.rows.len().div_ceil(SAMPLE_ROWS))
        .collect();
    let muddled = sample
        .iter()
        .filter(|row| is_row_muddled(row, columns) || has_namesakes(row, &table.columns, columns));
    muddled.count() as f32 >= MUDDLED_SHARE * sample.len() as f32
}

/// Tells whether a row's figures have run together, or have run into its words.
pub(crate) fn is_row_muddled(row: &Row, columns: &[Column]) -> bool {
    let cells = || row.cells.iter().zip(columns);
    let has_prices = columns.iter().any(|column| column.role == Role::Price);
    // Beside a price, «42 44 46» are sizes.
    let may_be_price = |role: Role| role == Role::Price || !has_prices && matches!(role, Role::Measure | Role::Label);
    let is_muddled = |(cell, column): (&String, &Column)| {
        may_be_price(column.role) && has_run_of_numbers(cell)
            || matches!(column.role, Role::Price | Role::Measure) && has_glued_word(cell)
    };
    row.line.is_none() && (cells().any(is_muddled) || is_price_a_guess(row, columns))
}

/// With no header, a bare figure is taken for the price. That fails if the name has a sum of its own, or if many of the
/// row's figures would do as well.
fn is_price_a_guess(row: &Row, columns: &[Column]) -> bool {
    let unnamed = || {
        row.cells
            .iter()
            .zip(columns)
            .filter(|(_, column)| column.label.is_empty())
    };
    let is_bare =
        |cell: &str| Figure::parse(cell).is_some_and(|figure| figure.currency.is_none() && figure.may_be_money());
    let bare_count = |role: Role| {
        unnamed()
            .filter(|(cell, column)| column.role == role && is_bare(cell))
            .count()
    };
    let has_sum = |cell: &str| {
        tokens(cell)
            .iter()
            .any(|token| matches!(token.value, Value::Number(_, Some(Unit::MONEY))))
    };
    bare_count(Role::Price) == 1
        && (bare_count(Role::Measure) >= MIN_RIVAL_FIGURES
            || unnamed().any(|(cell, column)| column.role == Role::Name && has_sum(cell)))
}

/// A price and another figure under one name are of two tables, or under a header that was missed.
fn has_namesakes(row: &Row, names: &[String], columns: &[Column]) -> bool {
    let figures = || (0..names.len()).filter(|column| Figure::parse(row.cell(*column)).is_some());
    let is_named_price = |column: &usize| columns[*column].role == Role::Price && !names[*column].is_empty();
    figures()
        .filter(is_named_price)
        .any(|price| figures().any(|other| names[other] == names[price] && row.cell(other) != row.cell(price)))
}

/// «900 1200 1500» is several cells in one. «1 200 500» is one number.
fn has_run_of_numbers(text: &str) -> bool {
    let pieces: Vec<&str> = text.split(' ').collect();
    let is_number = |piece: &&str| !piece.is_empty() && piece.bytes().all(|byte| byte.is_ascii_digit());
    pieces.split(|piece| !is_number(piece)).any(|run| {
        let is_one_number = || run[0].len() <= 2 && run[1..].iter().all(|group| group.len() == 3);
        run.len() >= MIN_NUMBERS_IN_RUN && !is_one_number()
    })
}

/// «23,41металлами» has the end of another cell's line.
fn has_glued_word(cell: &str) -> bool {
    let rest = cell.trim_start_matches(|letter: char| letter.is_ascii_digit() || ",. ".contains(letter));
    let is_glued = cell[..cell.len() - rest.len()].ends_with(|letter: char| letter.is_ascii_digit());
    let word = rest
        .split(|letter: char| !letter.is_alphabetic())
        .next()
        .unwrap_or_default();
    let is_unit = || VOCABULARY.currency_in(word).is_some() || VOCABULARY.unit_named(&fold(word)).is_some();
    is_glued && word.chars().count() >= MIN_GLUED_LETTERS && !is_unit()
}

#[cfg(test)]
mod tests {
    use crate::{Dataset, Table};

    #[test]
    fn a_table_is_muddled_if_its_prices_cannot_be_told_apart() {
        for (table, is_muddled) in [
            ("Товар|Цена|Цена\nБрус|720|4100\nДоска|185|3900", true),
            ("Тираж|Цена\nВизитки|900 1200 1500\nБланки|1400 1900 2600", true),
            ("|\nБорщ 130 рублей|4\nЩи 100 рублей|7", true),
            ("||||\nРубашка|59|89|129|12\nДжинсы|69|99|149|15", true),
            ("||\nБорщ|250|320\nСолянка|300|390", false),
            ("Товар|Цена|Цена\nБрус|720|720\nДоска|185|185", false),
            (
                "Товар|Опт|Цена\nДом|1 150 000|1 200 000\nБаня|640 000рублей|700 000",
                false,
            ),
        ] {
            assert_eq!(Table::parse(table).is_muddled(), is_muddled, "{table}");
        }
    }

    #[test]
    fn one_muddled_row_leaves_the_others_in_use() {
        let table = Table::parse("Лом|Цена\nЦинк|2,39\nМедь|23,41металлами\nЛатунь|14,02\nСвинец|3,49");
        let dataset = Dataset::new(table, Vec::new(), "");
        let muddled: Vec<usize> = (0..4).filter(|row| dataset.is_muddled(*row)).collect();
        assert_eq!(muddled, [1]);
    }
}
