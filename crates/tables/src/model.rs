//! What each column of a table means, inferred from its name and its cells.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;
use sufler_lang::fold;

use crate::{Figure, Table, Token, Unit, VOCABULARY, Value, WordList, tokens, vocabulary::forms};

/// A column is judged by at most this many cells, spread over its rows.
const SAMPLE_CELLS: usize = 300;
/// A column whose cells are longer than this on average holds prose.
const MAX_LABEL_CHARS: usize = 45;
/// Fewer zeros than this may be the prices of what is free.
const MIN_ZEROS: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ColumnRole")]
pub enum Role {
    /// A row's number, a link or a picture's name. It is never told.
    Ignored,
    Code,
    Name,
    /// What a price is charged by.
    Unit,
    Currency,
    Price,
    Stock,
    Duration,
    /// Opening hours.
    Hours,
    Address,
    /// A figure that tells rows apart, such as a size.
    Measure,
    /// A few words that tell rows apart, such as a make.
    Label,
    Description,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    pub role: Role,
    /// Its name, less the unit or the currency that goes with its figures.
    pub label: String,
    /// That unit, as it is written.
    pub suffix: String,
    pub currency: Option<&'static str>,
    /// The unit of a measure, or the amount that a price is for.
    pub unit: Option<Unit>,
    /// Whether it is a price for dealers or for large orders.
    pub is_wholesale: bool,
}

/// The shares of a column's filled cells that are of each kind.
#[derive(Default)]
struct Cells {
    filled: f32,
    figures: f32,
    /// Those that start with a word, as a name does.
    names: f32,
    money: f32,
    with_currency: f32,
    with_currency_word: f32,
    units: f32,
    currencies: f32,
    hours: f32,
    codes: f32,
    links: f32,
    distinct: f32,
    counts_up: bool,
    /// Whether it has nothing but zeros, as the sums of a blank order form do.
    are_zeros: bool,
    /// Whether most are whole numbers of one digit.
    are_counts: bool,
    mean_chars: usize,
}

impl Cells {
    /// Cells outweigh a header: «Прайс на работы» may stand above the works' names.
    fn are_names(&self) -> bool {
        self.names > 0.8 && self.distinct > 0.5 && self.money < 0.1 && self.with_currency_word < 0.1
    }

    fn of(table: &Table, column: usize) -> Self {
        let all = table.rows.iter().map(|row| row.cell(column));
        let filled: Vec<&str> = all
            .filter(|cell| cell.contains(|letter| !"-–— ".contains(letter)))
            .collect();
        if filled.is_empty() {
            return Self::default();
        }
        let sample: Vec<&str> = filled
            .iter()
            .copied()
            .step_by(filled.len().div_ceil(SAMPLE_CELLS))
            .collect();
        let share =
            |test: &dyn Fn(&str) -> bool| sample.iter().filter(|cell| test(cell)).count() as f32 / sample.len() as f32;
        let figure = |cell: &str, test: fn(&Figure) -> bool| Figure::parse(cell).is_some_and(|figure| test(&figure));
        Self {
            filled: filled.len() as f32 / table.rows.len() as f32,
            figures: share(&|cell| Figure::parse(cell).is_some()),
            names: share(&|cell| {
                cell.split([' ', ',', '-'])
                    .take(3)
                    .any(|word| word.matches(char::is_alphabetic).count() > 3)
            }),
            money: share(&|cell| figure(cell, Figure::may_be_money) || VOCABULARY.unpriced.is_in(cell)),
            with_currency: share(&|cell| figure(cell, |figure| figure.currency.is_some())),
            with_currency_word: share(&|cell| VOCABULARY.currency_in(cell).is_some()),
            units: share(&|cell| matches!(&tokens(cell)[..], [only] if matches!(only.value, Value::Per(_)))),
            currencies: share(&|cell| {
                cell.chars().count() <= 6 && !figure(cell, |_| true) && VOCABULARY.currency_in(cell).is_some()
            }),
            hours: share(&|cell| is_hours(cell) || VOCABULARY.closed.is_all_of(cell)),
            codes: share(&is_code),
            links: share(&|cell| {
                cell.contains("://") || [".jpg", ".png", ".jpeg", ".webp"].iter().any(|end| cell.ends_with(end))
            }),
            distinct: sample.iter().collect::<HashSet<_>>().len() as f32 / sample.len() as f32,
            counts_up: counts_up(&filled),
            are_zeros: filled.len() >= MIN_ZEROS && share(&|cell| figure(cell, |figure| figure.value == 0.0)) > 0.95,
            are_counts: share(&|cell| cell.len() == 1) > 0.5,
            mean_chars: sample.iter().map(|cell| cell.chars().count()).sum::<usize>() / sample.len(),
        }
    }
}

fn is_hours(cell: &str) -> bool {
    cell.contains(':') && tokens(cell).iter().any(|token| token.value.unit() == Some(Unit::CLOCK))
}

/// «KT-2041», «06-042», «A16.07.002».
fn is_code(cell: &str) -> bool {
    let digits = cell.matches(|letter: char| letter.is_ascii_digit()).count();
    let is_number = Figure::parse(cell).is_some_and(|figure| figure.is_bare()) && !cell.starts_with('0');
    digits >= 3 && !cell.contains([' ', ',']) && !is_number && !cell.contains(char::is_lowercase)
}

/// Tells whether cells number their rows, as «1», «2» or «1.1.», «1.2.» do.
fn counts_up(cells: &[&str]) -> bool {
    let last_part = |cell: &str| {
        cell.trim_end_matches(['.', ')'])
            .rsplit('.')
            .next()?
            .parse::<u32>()
            .ok()
    };
    let steps = cells.windows(2).filter(|pair| {
        let numbers = last_part(pair[0]).zip(last_part(pair[1]));
        numbers.is_some_and(|(this, next)| next == this.saturating_add(1) || next == 1 && this > 1)
    });
    cells.len() > 1 && steps.count() * 3 >= (cells.len() - 1) * 2
}

/// `context` is the text around the table, which may name its currency.
pub(crate) fn infer(table: &Table, context: &str) -> Vec<Column> {
    let cells: Vec<Cells> = (0..table.columns.len())
        .map(|column| Cells::of(table, column))
        .collect();
    let mut roles: Vec<Option<Role>> = Vec::new();
    for (index, (name, cells)) in table.columns.iter().zip(&cells).enumerate() {
        roles.push(evident_role(index, name, cells));
    }
    if let Some(name) = name_column(table, &cells, &roles) {
        roles[name] = Some(Role::Name);
    }
    settle_figures(table, &cells, &mut roles);

    // Beside prices, hours say when a price holds.
    if roles.contains(&Some(Role::Price)) {
        for role in roles.iter_mut().filter(|role| **role == Some(Role::Hours)) {
            *role = Some(Role::Label);
        }
    }

    let stated = table.columns.iter().find_map(|name| VOCABULARY.currency_in(name));
    let stated = stated.or_else(|| {
        context
            .lines()
            .filter(|line| VOCABULARY.price.is_in(line))
            .find_map(|line| VOCABULARY.currency_in(line))
    });
    let mut columns = Vec::new();
    for ((name, cells), role) in table.columns.iter().zip(&cells).zip(roles) {
        let is_prose = cells.mean_chars > MAX_LABEL_CHARS || VOCABULARY.description.is_in(name);
        let role = role.unwrap_or(if is_prose { Role::Description } else { Role::Label });
        let mut column = described(name, role);
        if role == Role::Price {
            column.currency = VOCABULARY.currency_in(name).or(stated);
        }
        columns.push(column);
    }
    shorten_price_labels(&mut columns);
    for column in columns.iter_mut().filter(|column| column.role == Role::Price) {
        let is_large_lot = |token: &Token| matches!(token.value, Value::Band(low, ..) if low > 1.0);
        column.is_wholesale =
            VOCABULARY.wholesale.is_in(&column.label) || tokens(&column.label).iter().any(is_large_lot);
    }
    columns
}

/// A header of several rows makes long names, of which only the words that differ need telling.
fn shorten_price_labels(columns: &mut [Column]) {
    let labels: Vec<String> = columns
        .iter()
        .filter(|column| column.role == Role::Price)
        .map(|column| column.label.clone())
        .collect();
    for column in columns
        .iter_mut()
        .filter(|column| column.role == Role::Price && column.label.chars().count() > 2 * MAX_LABEL_CHARS)
    {
        let differs = |word: &&str| labels.iter().any(|other| !other.split(' ').any(|own| own == *word));
        column.label = column.label.split(' ').filter(differs).collect::<Vec<_>>().join(" ");
    }
}

/// Gives the role that a column has whatever the other columns are.
fn evident_role(index: usize, name: &str, cells: &Cells) -> Option<Role> {
    let words = &*VOCABULARY;
    let names_money = words.price.is_in(name) || words.currency_in(name).is_some();
    // «НДС, %» is a rate, and «Price list ID» a number.
    let is_no_sum = name.trim_end_matches(')').ends_with('%')
        || name.rsplit(' ').next().is_some_and(|last| words.code.is_all_of(last));
    let numbers_rows = index == 0 && cells.counts_up && (name.is_empty() || words.ordinal.starts(name));
    let rules = [
        (cells.filled == 0.0 || cells.links > 0.5, Role::Ignored),
        (cells.are_zeros && !words.stock.is_in(name), Role::Ignored),
        (
            numbers_rows || words.ordinal.is_all_of(name) && cells.figures > 0.5 && name.chars().count() < 5,
            Role::Ignored,
        ),
        (cells.currencies > 0.7, Role::Currency),
        (cells.with_currency >= 0.5 && (index > 0 || names_money), Role::Price),
        (names_money && cells.money >= 0.3 && !is_no_sum, Role::Price),
        (
            words.price.starts(name) && index > 0 && cells.units < 0.5 && !is_no_sum && !cells.are_names(),
            Role::Price,
        ),
        (
            words.code.is_in(name) && (cells.mean_chars < 25 || cells.names < 0.2),
            Role::Code,
        ),
        (
            index > 0 && (cells.units > 0.6 || words.unit.starts(name) && cells.mean_chars < 20),
            Role::Unit,
        ),
        (words.stock.is_in(name), Role::Stock),
        (index > 0 && cells.hours > 0.6, Role::Hours),
        (index > 0 && words.duration.starts(name), Role::Duration),
        (index > 0 && words.address.is_in(name), Role::Address),
        (
            words.money.is_in(name) && cells.money > 0.6 && index > 0 && !is_no_sum,
            Role::Price,
        ),
        (name.is_empty() && cells.codes > 0.7 && cells.money < 0.5, Role::Code),
    ];
    rules.into_iter().find(|(holds, _)| *holds).map(|(_, role)| role)
}

/// The name is the column that is called so, or else the first whose words tell the rows apart.
fn name_column(table: &Table, cells: &[Cells], roles: &[Option<Role>]) -> Option<usize> {
    let open = || (0..roles.len()).filter(|column| roles[*column].is_none());
    let worded = || {
        open()
            .filter(|column| cells[*column].figures < 0.6 && cells[*column].codes < 0.7 && cells[*column].filled > 0.4)
    };
    let is_prose = |column: &usize| VOCABULARY.description.is_in(&table.columns[*column]);
    let called = |list: &WordList| {
        let columns = || worded().filter(|column| list.is_in(&table.columns[*column]));
        columns().find(|column| !is_prose(column)).or_else(|| columns().next())
    };
    let is_varied = |column: &usize| cells[*column].distinct > 0.5 && !is_prose(column);
    let first = || {
        let mut varied = worded().filter(is_varied);
        let has_header = table.columns.iter().any(|name| !name.is_empty());
        // With no header, a make in the first column gives way to a text that tells far more rows apart.
        let is_clearer = |column: &usize| {
            worded().next().is_none_or(|first| {
                cells[first].distinct < 0.3 && cells[*column].mean_chars > 2 * cells[first].mean_chars
            })
        };
        varied
            .find(|column| has_header || is_clearer(column))
            .or_else(|| worded().next())
    };
    let code = || roles.iter().position(|role| *role == Some(Role::Code));
    let by_kind = || called(&VOCABULARY.kind).filter(|column| is_varied(column) || worded().next() == Some(*column));
    called(&VOCABULARY.name)
        .or_else(by_kind)
        .or_else(first)
        // A lone row of figures is all prices, and its caption names it.
        .or_else(|| {
            open()
                .next()
                .filter(|column| table.rows.len() > 1 || cells[*column].money < 1.0)
        })
        .or_else(code)
}

/// Decides which of the remaining columns of figures hold prices.
fn settle_figures(table: &Table, cells: &[Cells], roles: &mut [Option<Role>]) {
    let first_price = roles.iter().position(|role| *role == Some(Role::Price));
    let name_at = roles.iter().position(|role| *role == Some(Role::Name));
    // With no header, the price is the last column of figures, unless that is a count or is mostly empty.
    let money = || (0..roles.len()).filter(|column| roles[*column].is_none() && cells[*column].money > 0.6);
    let is_likely = |column: &usize| cells[*column].filled > 0.5 && !cells[*column].are_counts;
    let last_money = money().rfind(is_likely).or(money().next_back());
    for (index, name) in table.columns.iter().enumerate() {
        if roles[index].is_some() || cells[index].figures.max(cells[index].money) <= 0.6 {
            continue;
        }
        let header = tokens(name);
        let names_band = header
            .iter()
            .any(|token| matches!(token.value, Value::Band(..) | Value::Number(..) | Value::Days(_)));
        let names_measure = VOCABULARY.measure.is_in(name) || !described(name, Role::Measure).suffix.is_empty();
        // «Радиус 15» and «Размер 140х200» say what a price is for, and «Вес 1 шт» names a measure.
        let names_size = header
            .iter()
            .any(|token| matches!(token.value, Value::Number(size, unit) if size > 1.0 || unit.is_none()));
        let is_price = match first_price {
            Some(first) if name.is_empty() => index > first && table.columns[first].is_empty(),
            Some(first) => index > first && names_band && (!VOCABULARY.measure.starts(name) || names_size),
            None if name.is_empty() => last_money == Some(index),
            None => {
                Some(index) > name_at
                    && (!names_measure || names_size || names_band && !VOCABULARY.measure.starts(name))
            }
        };
        // What stands beside a table under no name is its owner's scratch work.
        if name.is_empty() && first_price.is_some_and(|first| index > first && !table.columns[first].is_empty()) {
            roles[index] = Some(Role::Ignored);
            continue;
        }
        roles[index] = Some(if is_price && cells[index].money > 0.6 {
            Role::Price
        } else {
            Role::Measure
        });
    }
}

/// «Цена, руб.» is a price in roubles, and «Вес (кг)» is a weight in kilograms.
fn described(name: &str, role: Role) -> Column {
    let mut column = Column {
        role,
        label: name.trim_end_matches(':').to_owned(),
        suffix: String::new(),
        currency: None,
        unit: None,
        is_wholesale: false,
    };
    if role == Role::Price {
        column.label = without_currency(name);
        column.unit = charged_by(name);
        return column;
    }
    let parts = match name.strip_suffix(')') {
        Some(rest) => rest.rsplit_once('('),
        None => name.rsplit_once(','),
    };
    if let Some((label, suffix)) = parts
        && let [only] = &tokens(suffix.trim())[..]
        && let Value::Per(unit) = only.value
    {
        column.label = label.trim().to_owned();
        column.suffix = suffix.trim().to_owned();
        column.unit = Some(unit);
    }
    column
}

/// Gives the amount that a text such as «за час», «/100 г» or «1 м²» names.
pub(crate) fn charged_by(text: &str) -> Option<Unit> {
    tokens(text).into_iter().find_map(|token| match token.value {
        Value::Per(unit) => Some(unit),
        Value::Number(amount, Some(unit))
            if unit != Unit::MONEY && unit.kind != "percent" && unit.period().is_none() && amount > 0.0 =>
        {
            Some(Unit {
                size: unit.size * amount,
                ..unit
            })
        }
        _ => None,
    })
}

fn without_currency(name: &str) -> String {
    let mut kept: Vec<String> = Vec::new();
    // «От 50 тыс. руб.» is a condition, and keeps its currency.
    let is_condition = tokens(name).iter().any(|token| token.value.unit() == Some(Unit::MONEY));
    for word in name.split_whitespace() {
        let (head, per) = word.split_once('/').unwrap_or((word, ""));
        let folded = fold(head);
        let mut own = forms(&folded);
        let is_currency =
            own.next().is_some_and(|form| VOCABULARY.currency_sign(form).is_some()) && own.next().is_none();
        if !is_currency || is_condition {
            kept.push(word.to_owned());
            continue;
        }
        // The preposition of «в рублях» goes too.
        kept.pop_if(|last| {
            last.trim_start_matches('(').chars().count() <= 2
                && !last.contains(['.', ','])
                && !last.contains(char::is_numeric)
        });
        if let Some(last) = kept.last_mut() {
            last.truncate(last.trim_end_matches(',').len());
            if !per.is_empty() {
                last.extend(["/", per]);
            }
        } else if !per.is_empty() {
            kept.push(format!("/{per}"));
        }
    }
    let label = kept.join(" ");
    let is_balanced = label.matches('(').count() == label.matches(')').count();
    let label = if is_balanced {
        label
    } else {
        label.replace(['(', ')'], "")
    };
    label.trim_end_matches([',', ':', ' ']).to_owned()
}

#[cfg(test)]
mod tests {
    use super::{Role::*, *};

    fn roles(text: &str) -> Vec<Role> {
        infer(&Table::parse(text), "")
            .iter()
            .map(|column| column.role)
            .collect()
    }

    #[test]
    fn a_columns_role_comes_from_its_name_and_its_cells() {
        for (table, expected) in [
            (
                "№|Артикул|Товар|Ед. изм.|Остаток|Цена\n1|A-101|Брус|м3|40|720\n2|A-102|Доска|шт|5|185",
                vec![Ignored, Code, Name, Unit, Stock, Price],
            ),
            (
                "Крупа|Вес, кг|Цена 1 уп.|От 10 уп.\nРис|5|410|385\nПшено|3|170|158",
                vec![Name, Measure, Price, Price],
            ),
            (
                "Посетитель|Утро|Вечер\nВзрослый|400|650\nСтудент|300|450",
                vec![Name, Price, Price],
            ),
            (
                "Отделение|Адрес|Пн–Пт\nЮжное|Мира, 1|7:30–15:00",
                vec![Name, Address, Hours],
            ),
            ("||\nБорщ|250|320\nСолянка|300|390", vec![Name, Measure, Price]),
        ] {
            assert_eq!(roles(table), expected, "{table}");
        }
    }

    #[test]
    fn a_currency_leaves_the_columns_name() {
        for (name, label) in [
            ("Цена, руб.", "Цена"),
            ("Стоимость (в рублях)", "Стоимость"),
            ("Цена, руб./м2", "Цена/м2"),
            ("Опт от 50 000 руб.", "Опт от 50 000 руб."),
        ] {
            assert_eq!(without_currency(name), label);
        }
    }
}
