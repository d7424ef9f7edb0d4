//! A table with the meanings of its columns and the words of its rows.

use std::collections::HashMap;

use sufler_lang::Class;

use crate::{Column, Role, Row, Table, Unit, VOCABULARY, Value, model, muddle, spelling::Lexicon, tokens};

/// Only the start of a long cell is compared with questions.
const MAX_INDEXED_BYTES: usize = 600;
const MAX_PLAIN_PRICE_BYTES: usize = 24;

#[derive(Debug)]
pub struct Dataset {
    pub table: Table,
    /// There is one for each of the table's columns.
    pub columns: Vec<Column>,
    /// The headings above the table, with its caption last.
    pub headings: Vec<String>,
    is_all_muddled: bool,
    pub(crate) lexicon: Lexicon,
    /// The file's title and the headings.
    pub(crate) heading_items: Vec<Item>,
    pub(crate) column_items: Vec<Vec<Item>>,
    /// The group rows, or else the nearest heading, for each run of rows that share them.
    pub(crate) group_items: Vec<Vec<Item>>,
    pub(crate) row_items: Vec<RowItems>,
    /// For each entry of the lexicon, the rows that have it in their own cells.
    pub(crate) rows_of_words: Vec<Vec<usize>>,
}

/// A token as it is kept.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Item {
    pub(crate) value: Value,
    /// Its entry in the lexicon, if it is a word.
    pub(crate) word: usize,
    pub(crate) is_aside: bool,
    /// Whether it is the first noun of its text, or comes before that.
    pub(crate) is_head: bool,
}

#[derive(Debug, Default)]
pub(crate) struct RowItems {
    pub(crate) group: usize,
    pub(crate) name: Box<[Item]>,
    pub(crate) code: Box<[Item]>,
    pub(crate) labels: Box<[Item]>,
    pub(crate) description: Box<[Item]>,
    /// The amount that its unit's cell names.
    pub(crate) charged_by: Option<Unit>,
}

#[derive(Default)]
struct Indexer {
    lexicon: Lexicon,
    /// What each text in a column of units names.
    units: HashMap<String, Option<Unit>>,
}

impl Indexer {
    /// `unit` is that of the text's column.
    fn items(&mut self, text: &str, unit: Option<Unit>) -> Vec<Item> {
        let text = &text[..text.floor_char_boundary(MAX_INDEXED_BYTES)];
        let mut items = Vec::new();
        let mut is_head = true;
        for token in tokens(text) {
            let is_noun = token
                .word
                .as_ref()
                .is_some_and(|word| matches!(word.class, Class::Noun | Class::Name));
            items.push(Item {
                value: match token.value {
                    Value::Number(value, None) => Value::Number(value, unit),
                    Value::Band(low, high, None) => Value::Band(low, high, unit),
                    other => other,
                },
                word: token.word.map_or(0, |word| self.lexicon.add(word, token.is_negated)),
                is_aside: token.is_aside || token.is_negated,
                is_head,
            });
            is_head &= !is_noun;
        }
        items
    }

    fn row(&mut self, row: &Row, columns: &[Column], group: usize) -> RowItems {
        let [mut name, mut code, mut labels, mut description] = Default::default();
        for (cell, column) in row.cells.iter().zip(columns) {
            let field: &mut Vec<Item> = match column.role {
                Role::Name => &mut name,
                Role::Code => &mut code,
                Role::Label | Role::Measure | Role::Unit | Role::Address | Role::Duration => &mut labels,
                Role::Description => &mut description,
                // A price may come with its conditions: «2200 ₽, по городу бесплатно».
                Role::Price if cell.len() > MAX_PLAIN_PRICE_BYTES => {
                    let words = self
                        .items(cell, None)
                        .into_iter()
                        .filter(|item| item.value == Value::Word);
                    Vec::extend(&mut description, words);
                    continue;
                }
                Role::Ignored | Role::Currency | Role::Price | Role::Stock | Role::Hours => continue,
            };
            field.extend(self.items(cell, column.unit));
        }
        let mut cells = row.cells.iter().zip(columns);
        let unit = cells.find(|(cell, column)| column.role == Role::Unit && !cell.is_empty());
        RowItems {
            charged_by: unit.and_then(|(cell, _)| {
                *self
                    .units
                    .entry(cell.clone())
                    .or_insert_with(|| model::charged_by(cell))
            }),
            group,
            name: name.into(),
            code: code.into(),
            labels: labels.into(),
            description: description.into(),
        }
    }
}

fn rows_of_words(rows: &[RowItems], word_count: usize) -> Vec<Vec<usize>> {
    let mut lists = vec![Vec::new(); word_count];
    for (row, items) in rows.iter().enumerate() {
        for field in [&items.name, &items.code, &items.labels, &items.description] {
            for item in field.iter().filter(|item| item.value == Value::Word) {
                lists[item.word].push(row);
            }
        }
    }
    lists
}

impl Dataset {
    /// `headings` are those above the table, the outermost first. `context` is text near it, which may name its currency.
    pub fn new(table: Table, mut headings: Vec<String>, context: &str) -> Self {
        let columns = model::infer(&table, &format!("{}\n{context}", table.caption));
        let mut near_count = 1;
        if !table.caption.is_empty() && headings.last() != Some(&table.caption) {
            near_count += 1;
            headings.push(table.caption.clone());
        }
        let mut indexer = Indexer::default();
        let (outer, nearest) = headings.split_at(headings.len().saturating_sub(near_count));
        let mut heading_items = Vec::new();
        for heading in outer {
            heading_items.extend(indexer.items(heading, None));
        }
        let mut shared_items = Vec::new();
        for heading in nearest {
            shared_items.extend(indexer.items(heading, None));
        }
        let mut column_items = Vec::new();
        for (name, column) in table.columns.iter().zip(&columns) {
            let items = indexer.items(name, None);
            if column.role == Role::Name {
                shared_items.extend(items);
                column_items.push(Vec::new());
            } else {
                column_items.push(items);
            }
        }
        heading_items.extend(&shared_items);

        let mut group_items = Vec::new();
        let mut row_items = Vec::new();
        for run in table.rows.chunk_by(|row, next| row.groups == next.groups) {
            // Above group rows, a heading speaks of the whole table and not of each row.
            let mut items = if run[0].groups.is_empty() {
                shared_items.clone()
            } else {
                Vec::new()
            };
            for group in &run[0].groups {
                items.extend(indexer.items(group, None));
            }
            for row in run {
                row_items.push(indexer.row(row, &columns, group_items.len()));
            }
            group_items.push(items);
        }
        Self {
            rows_of_words: rows_of_words(&row_items, indexer.lexicon.len()),
            is_all_muddled: muddle::is_muddled(&table, &columns),
            table,
            columns,
            headings,
            lexicon: indexer.lexicon,
            heading_items,
            column_items,
            group_items,
            row_items,
        }
    }

    pub fn columns_of(&self, role: Role) -> impl Iterator<Item = usize> + '_ {
        (0..self.columns.len()).filter(move |column| self.columns[*column].role == role)
    }

    pub fn has(&self, role: Role) -> bool {
        self.columns_of(role).next().is_some()
    }

    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.table.rows[row].cell(column)
    }

    /// Gives a row's first filled cell of this role.
    pub fn cell_of(&self, row: usize, role: Role) -> Option<&str> {
        self.columns_of(role)
            .map(|column| self.cell(row, column))
            .find(|cell| !cell.is_empty())
    }

    /// Tells whether a row's prices can't be trusted, as the layout around them was not understood.
    pub fn is_muddled(&self, row: usize) -> bool {
        self.is_all_muddled || muddle::is_row_muddled(&self.table.rows[row], &self.columns)
    }

    pub fn is_total(&self, row: usize) -> bool {
        self.table.rows[row]
            .cells
            .iter()
            .take(3)
            .any(|cell| VOCABULARY.total.starts(cell))
    }

    /// Gives the numbers, bands and units that a row's name and labels hold.
    pub fn figures_in_name(&self, row: usize) -> impl Iterator<Item = Value> + '_ {
        let items = &self.row_items[row];
        let values = items.name.iter().chain(&items.labels).map(|item| item.value);
        values.filter(|value| *value != Value::Word)
    }
}
