//! Tables that have no rules, and are told by their columns' alignment.

use std::ops::Range;

use sufler_tables::VOCABULARY;

use super::{Line, Part, Span, paragraphs::join};
use crate::{
    notes,
    table::{Cell, is_amount},
};

/// How many lines with no figure may stand between two rows of one table.
const MAX_LINES_BETWEEN: usize = 6;
/// The lines of one cell are no further apart than this many letter heights.
const LINE_SPACING: f64 = 1.6;

fn is_figure(span: &Span) -> bool {
    is_amount(&notes::extract(&span.text).text)
}

/// A row's price may also stand on a line of its own, between two lines of its name.
fn is_data(line: &Line) -> bool {
    line.spans.iter().skip(1).any(is_figure)
}

fn is_header(line: &Line) -> bool {
    line.spans.len() > 1
        && !is_data(line)
        && line
            .spans
            .iter()
            .skip(1)
            .any(|span| VOCABULARY.price.starts(&span.text))
}

fn is_near(upper: &Line, lower: &Line) -> bool {
    lower.y - upper.y < LINE_SPACING * upper.size.max(lower.size)
}

/// `lines` are of one column of the page.
pub(super) fn read(lines: Vec<Line>, parts: &mut Vec<Part>) {
    let margin = lines.iter().map(Line::right).fold(f64::MIN, f64::max);
    let lines = with_centred_prices(lines);
    let mut done = 0;
    let mut at = 0;
    while let Some(first) = (at..lines.len()).find(|line| is_data(&lines[*line])) {
        let mut last = first;
        for (next, line) in lines.iter().enumerate().skip(first + 1) {
            if next - last > MAX_LINES_BETWEEN + 1 || is_header(line) {
                break;
            }
            if is_data(line) {
                last = next;
            }
        }
        at = last + 1;
        let header = header_above(&lines, done..first);
        if last == first && header.is_empty() {
            continue;
        }
        let starts_above = first > done
            && is_near(&lines[first - 1], &lines[first])
            && !lines[first].spans[0].text.starts_with(char::is_uppercase)
            && !is_figure(&lines[first].spans[0]);
        let body = if header.is_empty() {
            first - usize::from(starts_above)
        } else {
            header.end
        };
        while lines
            .get(at)
            .is_some_and(|line| is_near(&lines[at - 1], line) && runs_on(line))
        {
            at += 1;
        }
        let start = if header.is_empty() { body } else { header.start };
        parts.extend(lines[done..start].iter().map(|line| Part::Line(line.clone(), margin)));
        parts.push(Part::Table(grid(&lines[header], &lines[body..at])));
        done = at;
    }
    parts.extend(lines[done..].iter().map(|line| Part::Line(line.clone(), margin)));
}

/// Gives a price that stands alone, right of the text, to the line above it.
fn with_centred_prices(lines: Vec<Line>) -> Vec<Line> {
    let mut joined: Vec<Line> = Vec::new();
    for line in lines {
        let takes_it = |above: &&mut Line| {
            is_figure(&line.spans[line.spans.len() - 1])
                && line.left() > above.right()
                && !is_data(above)
                && !is_header(above)
                && line.y - above.y < line.size.max(above.size)
        };
        match joined.last_mut().filter(takes_it) {
            Some(above) => above.spans.extend(line.spans),
            None => joined.push(line),
        }
    }
    joined
}

fn runs_on(line: &Line) -> bool {
    line.spans[0]
        .text
        .starts_with(|letter: char| letter.is_lowercase() || letter == '(')
}

/// A header has several cells on a line, and perhaps more lines close to that one.
fn header_above(lines: &[Line], above: Range<usize>) -> Range<usize> {
    let is_cell = |line: &Line| line.spans.iter().all(|span| span.text.chars().count() < 40);
    let Some(found) = above
        .clone()
        .rev()
        .take(MAX_LINES_BETWEEN)
        .find(|line| lines[*line].spans.len() > 1 && is_cell(&lines[*line]))
    else {
        return above.end..above.end;
    };
    let is_indented = |line: &Line| line.left() > lines[found].spans[0].right;
    let belongs = |line: &Line| is_cell(line) && (line.spans.len() > 1 || is_indented(line) || runs_on(line));
    let mut header = found..found + 1;
    while header.start > above.start
        && is_near(&lines[header.start - 1], &lines[header.start])
        && belongs(&lines[header.start - 1])
    {
        header.start -= 1;
    }
    while header.end < above.end && is_near(&lines[header.end - 1], &lines[header.end]) && belongs(&lines[header.end]) {
        header.end += 1;
    }
    header
}

/// Gives the stretches that the rows' cells cover. A few cells that run over a gap don't close it.
fn columns(rows: &[&Line]) -> Vec<Range<f64>> {
    let mut ends: Vec<(f64, isize)> = rows
        .iter()
        .flat_map(|line| &line.spans)
        .flat_map(|span| [(span.left, 1), (span.right, -1)])
        .collect();
    ends.sort_by(|a, b| a.0.total_cmp(&b.0));
    let stretches = |overruns: isize| {
        let mut stretches = Vec::new();
        let mut depth = 0;
        let mut start = 0.0;
        for (place, step) in &ends {
            if depth == overruns && *step > 0 {
                start = *place;
            }
            depth += step;
            if depth == overruns && *step < 0 {
                stretches.push(start..*place);
            }
        }
        stretches
    };
    let mut columns = Vec::new();
    let cores = stretches((rows.len() / 8) as isize);
    for whole in stretches(0) {
        let inner: Vec<_> = cores
            .iter()
            .filter(|core| core.start >= whole.start && core.end <= whole.end)
            .cloned()
            .collect();
        columns.extend(if inner.len() > 1 { inner } else { vec![whole] });
    }
    columns
}

fn overlap(span: &Span, column: &Range<f64>) -> f64 {
    span.right.min(column.end) - span.left.max(column.start)
}

fn column_of(span: &Span, columns: &[Range<f64>]) -> usize {
    (0..columns.len())
        .max_by(|a, b| overlap(span, &columns[*a]).total_cmp(&overlap(span, &columns[*b])))
        .unwrap_or(0)
}

fn grid(header: &[Line], body: &[Line]) -> Vec<Vec<Cell>> {
    let data: Vec<&Line> = body.iter().filter(|line| is_data(line)).collect();
    let columns = columns(&data);
    // Prices that follow their names at no fixed place still make a column.
    let is_ragged = columns.len() < 2
        || data.iter().all(|line| line.spans.len() == 2) && header.iter().all(|line| line.spans.len() <= 2);
    let width = if is_ragged { 2 } else { columns.len() };
    let cells = |line: &Line| {
        let mut cells = vec![String::new(); width];
        for (index, span) in line.spans.iter().enumerate() {
            let is_last = index > 0 && index + 1 == line.spans.len();
            let column = if is_ragged {
                usize::from(is_last)
            } else {
                column_of(span, &columns)
            };
            join(&mut cells[column], &span.text);
        }
        cells
    };

    let mut names = vec![String::new(); width];
    for span in header.iter().flat_map(|line| &line.spans) {
        let is_over = |column: &usize| {
            overlap(span, &columns[*column])
                > 0.3 * (columns[*column].end - columns[*column].start).min(span.right - span.left)
        };
        let mut under: Vec<usize> = (0..columns.len()).filter(is_over).collect();
        if is_ragged {
            under = vec![usize::from(column_of(span, &columns) > 0)];
        } else if under.is_empty() {
            under.push(column_of(span, &columns));
        }
        for column in under {
            join(&mut names[column], &span.text);
        }
    }
    let mut rows = vec![names];
    let mut awaits_rest = false;
    for (at, line) in body.iter().enumerate() {
        let mut own = cells(line);
        let goes_on = at > 0
            && !is_data(line)
            && is_near(&body[at - 1], line)
            && (runs_on(line)
                || line.size < 0.92 * body[at - 1].size
                || line.y - body[at - 1].y < line.size * 1.05 && is_data(&body[at - 1]));
        match rows.last_mut().filter(|_| goes_on || awaits_rest) {
            Some(row) => {
                // Smaller type under a name describes it.
                if !awaits_rest
                    && line.size
                        < 0.92
                            * body[..at]
                                .iter()
                                .rfind(|line| is_data(line))
                                .map_or(0.0, |line| line.size)
                {
                    own.iter_mut()
                        .filter(|text| !text.is_empty() && !text.starts_with('('))
                        .for_each(|text| *text = format!("({text})"));
                }
                for (cell, text) in row.iter_mut().zip(&own) {
                    join(cell, text);
                }
            }
            None => rows.push(own),
        }
        // Of several rows in lower case, the line above them is a group. One such row only ends a name.
        let ends_name = |next: &Line| {
            is_near(line, next)
                && runs_on(next)
                && !body.get(at + 2).is_some_and(|after| is_data(after) && runs_on(after))
        };
        awaits_rest =
            !is_data(line) && !goes_on && body.get(at + 1).is_some_and(|next| is_data(next) && ends_name(next));
    }
    rows.into_iter()
        .map(|row| row.into_iter().map(Cell::from).collect())
        .collect()
}
