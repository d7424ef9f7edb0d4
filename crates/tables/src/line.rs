//! A row as a person would say it: «Ферритин — 220 ₽, срок выполнения: 1 сутки».

use crate::{Dataset, Figure, Role, VOCABULARY, figure::is_foreign_letter};

impl Dataset {
    /// Gives a row's own name, less a list's marker.
    pub fn name(&self, row: usize) -> &str {
        let name = self.cell_of(row, Role::Name).or_else(|| self.cell_of(row, Role::Code));
        name.unwrap_or_default().trim_matches(['-', '–', '—', ' ', ':', ';'])
    }

    /// Gives the group row or the heading that a row stands right under.
    pub fn group(&self, row: usize) -> Option<&str> {
        let group = self.table.rows[row].groups.last().or(self.headings.last());
        group.map(|group| group.trim_end_matches([':', '.']))
    }

    /// Tells whether a name says nothing without its group, as «до 5 кг» and «с покрытием» don't.
    pub fn needs_group(&self, row: usize) -> bool {
        let name = self.name(row);
        let is_all_lower_case =
            self.table.rows.len() > 3 && (0..4).all(|row| self.name(row).starts_with(char::is_lowercase));
        let is_fragment =
            name.starts_with(char::is_lowercase) && (!is_all_lower_case || !self.table.rows[row].groups.is_empty());
        is_fragment
            || self.row_items[row]
                .name
                .iter()
                .all(|item| item.value != crate::Value::Word)
    }

    /// Gives a cell with the unit or the currency that its column or its row gives it.
    pub fn cell_with_unit(&self, row: usize, column: usize) -> String {
        let cell = self.cell(row, column);
        let own = &self.columns[column];
        let Some(figure) = Figure::parse(cell) else {
            return cell.to_owned();
        };
        let ends_in_digit = cell.ends_with(|letter: char| letter.is_ascii_digit());
        if own.role != Role::Price {
            let last = figure.upper.unwrap_or(figure.value);
            let suffix = if ends_in_digit { agreed(&own.suffix, last) } else { "" };
            return format!("{cell} {suffix}").trim_end().to_owned();
        }
        let mut text = cell.to_owned();
        if figure.is_bare() {
            text = without_zero_cents(cell.trim_end_matches("-.").trim_end_matches([',', '-', '=']));
        }
        let is_sums_only = figure.is_bare()
            || !figure
                .tail
                .contains(|letter: char| letter.is_alphabetic() || letter == '%');
        if let Some(currency) = self
            .currency(row, column)
            .filter(|_| figure.currency.is_none() && is_sums_only)
        {
            text.extend([" ", currency]);
        }
        if let Some(unit) = self
            .cell_of(row, Role::Unit)
            .filter(|unit| is_sums_only && unit.contains(char::is_alphabetic))
        {
            text.extend([" / ", unit]);
        }
        text
    }

    pub(crate) fn currency(&self, row: usize, column: usize) -> Option<&'static str> {
        let in_row = self
            .cell_of(row, Role::Currency)
            .and_then(|cell| VOCABULARY.currency_in(cell));
        in_row.or(self.columns[column].currency)
    }

    /// Gives a cell after its column's name, unless it is plainly a price.
    pub fn labelled(&self, row: usize, column: usize) -> String {
        let own = &self.columns[column];
        let value = self.cell_with_unit(row, column);
        let is_plain_price =
            own.role == Role::Price && VOCABULARY.price.is_all_of(&own.label) && !own.label.contains(char::is_numeric);
        if own.label.is_empty()
            || is_plain_price && (VOCABULARY.currency_in(&value).is_some() || Figure::parse(&value).is_none())
        {
            return value;
        }
        format!("{}: {value}", in_lower_case(&own.label))
    }

    /// Tells the filled ones of these cells after `title`, and then the row's footnotes.
    pub fn line(&self, title: &str, row: usize, columns: &[usize]) -> String {
        let filled = columns.iter().filter(|column| !self.cell(row, **column).is_empty());
        let mut cells: Vec<String> = filled.map(|column| self.labelled(row, *column)).collect();
        cells.dedup();
        let mut line = title.to_owned();
        if !line.is_empty() && !cells.is_empty() {
            line += " — ";
        }
        line += &cells.join(if cells.len() > 2 { "; " } else { ", " });
        for note in &self.table.rows[row].notes {
            line += &format!(" ({note})");
        }
        line
    }

    /// Tells all of a row, its prices first.
    pub fn whole_line(&self, row: usize) -> String {
        if let Some(line) = &self.table.rows[row].line {
            return line.clone();
        }
        let has_prices = self.has(Role::Price);
        let is_told = |column: &usize| match self.columns[*column].role {
            Role::Name => false,
            Role::Unit | Role::Currency => !has_prices,
            Role::Ignored => self.cell(row, *column).contains("://"),
            _ => true,
        };
        let mut columns: Vec<usize> = (0..self.columns.len()).filter(is_told).collect();
        columns.sort_by_key(|column| self.columns[*column].role != Role::Price);
        format!(
            "- {}",
            self.line(self.cell_of(row, Role::Name).unwrap_or_default(), row, &columns)
        )
    }
}

/// Under «Срок, дней», a 1 is «1 день».
fn agreed(unit: &str, number: f64) -> &str {
    let mut all_forms = VOCABULARY.counted.iter();
    let Some([one, few, many]) = all_forms.find(|forms| forms.iter().any(|form| form == unit)) else {
        return unit;
    };
    if number.fract() == 0.0 {
        sufler_lang::counted(number as u64, [one, few, many])
    } else {
        few
    }
}

/// «240,00₽» is said as «240 ₽».
fn without_zero_cents(cell: &str) -> String {
    let end = cell
        .rfind(|letter: char| letter.is_ascii_digit())
        .map_or(0, |last| last + 1);
    let (number, rest) = cell.split_at(end);
    let number = number
        .strip_suffix(",00")
        .or(number.strip_suffix(".00"))
        .unwrap_or(number);
    let rest = rest.trim();
    let is_drawn_sign =
        rest.chars().count() == 1 && rest.starts_with(is_foreign_letter) && VOCABULARY.currency_in(rest).is_none();
    let rest = if is_drawn_sign { "" } else { rest };
    format!("{number} {rest}").trim_end().to_owned()
}

/// An abbreviation or a code keeps its capitals.
fn in_lower_case(label: &str) -> String {
    let first = label
        .split(|letter: char| !letter.is_alphanumeric())
        .next()
        .unwrap_or_default();
    let is_ordinary = first.chars().count() > 2 && first.chars().skip(1).all(char::is_lowercase);
    let mut letters = label.chars();
    match letters.next() {
        Some(initial) if is_ordinary => initial.to_lowercase().chain(letters).collect(),
        _ => label.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use crate::{Dataset, Table};

    #[test]
    fn a_row_is_told_with_its_units_and_no_currency_is_invented() {
        for (table, line) in [
            (
                "Услуга|Цена, руб.|Срок (дней)\nСтирка|от 900,00|2",
                "- Стирка — от 900 ₽, срок: 2 дня",
            ),
            (
                "Работа|Ед. изм.|Цена|Валюта\nПокос|сотка|650|руб",
                "- Покос — 650 ₽ / сотка",
            ),
            ("Товар|Остаток|Цена\nБрус|340|720", "- Брус — цена: 720, остаток: 340"),
        ] {
            assert_eq!(Dataset::new(Table::parse(table), Vec::new(), "").whole_line(0), line);
        }
    }
}
