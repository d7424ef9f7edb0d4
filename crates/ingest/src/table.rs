//! A table as lines of text, each row with its columns' names.

use crate::{
    Block,
    structure::{CAPTION_LEVEL, Paragraph, Piece, flattened, tidy},
};

/// A cell longer than this holds prose, so its table only lays out the page.
const MOST_CELL_PARAGRAPHS: usize = 4;
const MOST_NAME_CHARS: usize = 80;
/// How far down the header may stand, under a title and a firm's details.
const MOST_TITLE_ROWS: usize = 30;

#[derive(Debug, Clone)]
pub(crate) enum Cell {
    Own(Vec<Piece>),
    /// Merged into the cell on its left.
    Left,
    /// Merged into the cell above it.
    Above,
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Own(Vec::from_iter(
            (!text.is_empty()).then(|| Piece::Paragraph(text.replace('\n', " ").into())),
        ))
    }
}

struct Row {
    /// A cell that is merged downwards is repeated, so that each row is whole. One merged sideways is not.
    cells: Vec<String>,
    /// Which cells continue the one on their left.
    spanned: Vec<bool>,
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = (usize, &String)> {
        self.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    fn is_names(&self) -> bool {
        let is_name = |cell: &String| {
            cell.chars().count() <= MOST_NAME_CHARS && !is_figure(cell) && !cell.contains("__") && !cell.ends_with(':')
        };
        self.filled().count() > 1 && self.filled().all(|(_, cell)| is_name(cell))
    }

    fn plain(&self) -> String {
        self.filled()
            .map(|(_, cell)| cell.as_str())
            .collect::<Vec<_>>()
            .join(" — ")
    }
}

/// «900», «от 1 200 ₽», «9:00–18:00», but not «Цена от 10 шт».
fn is_figure(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit())
        && cell.matches(char::is_alphabetic).count() <= 5
        && !cell.contains(['м', 'M'])
}

pub(crate) fn read(table: Vec<Vec<Cell>>) -> Vec<Piece> {
    let contents = |cell: &Cell| if let Cell::Own(pieces) = cell { pieces.len() } else { 0 };
    let is_layout = table.iter().all(|row| row.len() < 2)
        || table.len() < 3 && table.iter().flatten().any(|cell| contents(cell) > MOST_CELL_PARAGRAPHS);
    if is_layout {
        return table
            .into_iter()
            .flatten()
            .flat_map(|cell| {
                if let Cell::Own(pieces) = cell {
                    pieces
                } else {
                    Vec::new()
                }
            })
            .flat_map(flattened)
            .collect();
    }
    let rows = rows(table);
    let widest = rows
        .iter()
        .take(2 * MOST_TITLE_ROWS)
        .map(|row| row.filled().count())
        .max()
        .unwrap_or(0);
    let first_full = rows.iter().take(MOST_TITLE_ROWS).position(|row| {
        row.filled().count() > 1
            && 5 * (row.filled().count()
                + row
                    .spanned
                    .iter()
                    .filter(|spanned| **spanned)
                    .count()
                    .min(row.filled().count()))
                >= 3 * widest
    });
    let header = first_full.filter(|at| rows[*at].is_names() && at + 1 < rows.len());
    let Some(header) = header else {
        return rows.iter().map(|row| text(row.plain())).collect();
    };

    let mut pieces: Vec<_> = rows[..header]
        .iter()
        .enumerate()
        .map(|(at, row)| {
            Piece::Paragraph(Paragraph {
                bold: at == 0 && row.filled().count() == 1,
                ..row.plain().into()
            })
        })
        .collect();
    let (names, height) = names(&rows[header..]);
    let column = |stems: &[&str]| {
        names
            .iter()
            .position(|name| stems.iter().any(|stem| name.to_lowercase().contains(stem)))
    };
    let pair = column(&["вопрос", "question"])
        .zip(column(&["ответ", "answer"]))
        .filter(|(question, answer)| question != answer && !names[*answer].to_lowercase().contains("ответствен"));
    let body = &rows[header + height..];
    for (at, row) in body
        .iter()
        .enumerate()
        .filter(|(_, row)| row.cells != rows[header].cells)
    {
        let cell = |column: usize| row.cells.get(column).filter(|cell| !cell.is_empty()).cloned();
        let cells = row
            .filled()
            .map(|(column, cell)| named(names.get(column).map_or("", String::as_str), cell));
        let heads_a_group = row.filled().count() == 1
            && row.plain().chars().count() <= MOST_NAME_CHARS
            && body.get(at + 1).is_some_and(|next| next.filled().count() > 1);
        pieces.push(
            match pair.and_then(|(question, answer)| cell(question).zip(cell(answer))) {
                Some((question, answer)) => Piece::Block(Block::Entry { question, answer }),
                None if heads_a_group && pair.is_none() => Piece::Block(Block::Heading {
                    level: CAPTION_LEVEL,
                    text: row.plain(),
                    line: None,
                }),
                None if row.filled().count() == 1 => text(row.plain()),
                None => text(format!("- {}", cells.collect::<Vec<_>>().join("; "))),
            },
        );
    }
    pieces
}

/// A unit goes from the column's name to the figure: «Цена, руб.» and «500» make «Цена: 500 руб.».
pub(crate) fn named(column: &str, cell: &str) -> String {
    const UNITS: &str =
        "руб рублей р ₽ $ € % usd eur rub тыс кг г т л м мм см км м2 м² м3 м³ шт мин минут ч часов дн дней мес";
    let parts = column
        .strip_suffix(')')
        .map_or(column.rsplit_once(", "), |rest| rest.rsplit_once(" ("));
    let is_unit = |unit: &str| {
        UNITS
            .split(' ')
            .any(|known| unit.to_lowercase().split(['.', '/', ' ']).next() == Some(known))
    };
    match parts.filter(|(_, unit)| is_unit(unit) && is_figure(cell) && cell.ends_with(|c: char| c.is_ascii_digit())) {
        Some((name, unit)) => format!("{name}: {cell} {unit}"),
        None if column.is_empty() => cell.to_owned(),
        None => format!("{column}: {cell}"),
    }
}

fn text(line: String) -> Piece {
    Piece::Block(Block::Text(line))
}

/// Without the rows that have nothing of their own.
fn rows(table: Vec<Vec<Cell>>) -> Vec<Row> {
    let (mut rows, mut above) = (Vec::new(), Vec::<String>::new());
    for cells in table {
        let spanned = cells.iter().map(|cell| matches!(cell, Cell::Left)).collect();
        let mut has_own = false;
        let cell = |(column, cell): (usize, Cell)| match cell {
            Cell::Above => above.get(column).cloned().unwrap_or_default(),
            Cell::Left => String::new(),
            Cell::Own(pieces) => {
                let text = |piece| match piece {
                    Piece::Paragraph(Paragraph { text, .. })
                    | Piece::Block(Block::Text(text) | Block::Heading { text, .. }) => text + " ",
                    _ => String::new(),
                };
                let text = tidy(&pieces.into_iter().flat_map(flattened).map(text).collect::<String>());
                has_own |= !text.is_empty();
                text
            }
        };
        above = cells.into_iter().enumerate().map(cell).collect();
        rows.extend(has_own.then(|| Row {
            cells: above.clone(),
            spanned,
        }));
    }
    rows
}

/// The columns' names, and how many rows they take: «Цена» over «опт» and «розница» makes two.
fn names(rows: &[Row]) -> (Vec<String>, usize) {
    let (top, below) = (&rows[0], &rows[1]);
    let mut names = top.cells.clone();
    let splits = below.filled().any(|(column, _)| top.spanned.get(column) == Some(&true));
    let repeats = below.filled().any(|(column, cell)| top.cells.get(column) == Some(cell));
    if !((splits || repeats) && below.is_names() && rows.len() > 2) {
        return (names, 1);
    }
    for column in (1..names.len()).filter(|column| top.spanned[*column]) {
        names[column] = names[column - 1].clone();
    }
    for (name, lower) in names.iter_mut().zip(&below.cells).filter(|(name, lower)| name != lower) {
        *name = format!("{name} {lower}").trim().into();
    }
    (names, 2)
}
