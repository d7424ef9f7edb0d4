//! Tables whose cells are drawn.

use super::{Page, Rule, Span, lines, paragraphs::join};
use crate::table::{Cell, is_amount};

/// Rules this close, in points, are one, or meet.
const TOUCH: f64 = 3.0;
/// A page with more rules than this is a drawing.
const MAX_RULES: usize = 1_500;

/// Programs draw a rule cell by cell.
pub(super) fn join_rules(rules: &mut Vec<Rule>) {
    rules.sort_by(|a, b| a.at.total_cmp(&b.at));
    let mut joined: Vec<Rule> = Vec::new();
    for level in rules.chunk_by_mut(|rule, next| next.at - rule.at < TOUCH / 2.0) {
        let at = level[0].at;
        level.sort_by(|a, b| a.start.total_cmp(&b.start));
        let first = joined.len();
        for rule in level {
            match joined[first..].last_mut().filter(|last| rule.start <= last.end + TOUCH) {
                Some(last) => last.end = last.end.max(rule.end),
                None => joined.push(Rule { at, ..*rule }),
            }
        }
    }
    joined.retain(|rule| rule.end - rule.start > 2.0 * TOUCH);
    *rules = if joined.len() > MAX_RULES { Vec::new() } else { joined };
}

fn covers(rule: &Rule, place: f64) -> bool {
    (rule.start - TOUCH..=rule.end + TOUCH).contains(&place)
}

#[derive(Default)]
struct Frame {
    horizontal: Vec<Rule>,
    vertical: Vec<Rule>,
}

/// Gives the sets of rules that meet each other.
fn frames(page: &Page) -> Vec<Frame> {
    let mut horizontal = page.horizontal.clone();
    let mut vertical = page.vertical.clone();
    let meet = |across: &Rule, down: &Rule| covers(across, down.at) && covers(down, across.at);
    let mut frames = Vec::new();
    while let Some(first) = vertical.pop() {
        let mut frame = Frame::default();
        let mut reached = vec![first];
        while !reached.is_empty() {
            let across: Vec<Rule> = horizontal
                .extract_if(.., |own| reached.iter().any(|down| meet(own, down)))
                .collect();
            frame.vertical.append(&mut reached);
            reached = vertical
                .extract_if(.., |own| across.iter().any(|across| meet(across, own)))
                .collect();
            frame.horizontal.extend(across);
        }
        frames.push(frame);
    }
    frames
}

/// Gives the places of some rules, and the ends of the rules across them, since a table may have no outer border.
fn edges(rules: &[Rule], across: &[Rule]) -> Vec<f64> {
    let mut edges: Vec<f64> = rules.iter().map(|rule| rule.at).collect();
    edges.extend(across.iter().map(|rule| rule.start).reduce(f64::min));
    edges.extend(across.iter().map(|rule| rule.end).reduce(f64::max));
    edges.sort_by(f64::total_cmp);
    edges.dedup_by(|next, kept| *next - *kept < 2.0 * TOUCH);
    edges
}

/// Takes the words of each table off the page. The tables come from the top down, each with the height of its top.
pub(super) fn take_tables(page: &mut Page) -> Vec<(f64, Vec<Vec<Cell>>)> {
    let mut tables = Vec::new();
    for frame in frames(page) {
        let xs = edges(&frame.vertical, &frame.horizontal);
        let ys = edges(&frame.horizontal, &frame.vertical);
        if xs.len() < 3 || ys.len() < 2 || frame.horizontal.is_empty() {
            continue;
        }
        let place = |word: &Span| {
            let (x, y) = word.middle();
            let index = |edges: &[f64], at: f64| {
                edges
                    .partition_point(|edge| *edge <= at)
                    .checked_sub(1)
                    .filter(|index| index + 1 < edges.len())
            };
            index(&ys, y).zip(index(&xs, x))
        };
        let anchors = anchors(&frame, &xs, &ys);
        let mut words = vec![vec![Vec::new(); xs.len() - 1]; ys.len() - 1];
        for word in &page.words {
            if let Some((row, column)) = place(word).map(|(row, column)| anchors[row][column]) {
                words[row][column].push(word.clone());
            }
        }
        // Boxes around parts of a page make no table.
        let filled_rows = words
            .iter()
            .filter(|row| row.iter().filter(|cell| !cell.is_empty()).count() > 1)
            .count();
        let is_page_frame = words.iter().flatten().any(|cell| cell.len() > 250) && filled_rows < 3;
        if filled_rows == 0 || is_page_frame {
            continue;
        }
        page.words.retain(|word| place(word).is_none());
        let mut grid = Vec::new();
        for (row, cells) in words.into_iter().enumerate() {
            grid.extend(rows_of_band(cells, row, &anchors[row]));
        }
        tables.push((ys[0], grid));
    }
    tables.sort_by(|a, b| a.0.total_cmp(&b.0));
    tables
}

/// Gives, for each box of the grid, the first box of the cell that it lies in. A missing rule merges two boxes.
fn anchors(frame: &Frame, xs: &[f64], ys: &[f64]) -> Vec<Vec<(usize, usize)>> {
    let is_drawn = |rules: &[Rule], at: f64, middle: f64| {
        rules
            .iter()
            .any(|rule| (rule.at - at).abs() < 2.0 * TOUCH && (rule.start..=rule.end).contains(&middle))
    };
    let mut anchors: Vec<Vec<(usize, usize)>> = Vec::new();
    for (row, band) in ys.windows(2).enumerate() {
        let mut own: Vec<(usize, usize)> = Vec::new();
        for (column, strip) in xs.windows(2).enumerate() {
            if column > 0 && !is_drawn(&frame.vertical, strip[0], (band[0] + band[1]) / 2.0) {
                own.push(own[column - 1]);
            } else if row > 0
                && !is_drawn(&frame.horizontal, band[0], (strip[0] + strip[1]) / 2.0)
                && anchors[row - 1][column].1 == column
            {
                own.push(anchors[row - 1][column]);
            } else {
                own.push((row, column));
            }
        }
        anchors.push(own);
    }
    anchors
}

/// Some tables have no rules between their rows. Each line of prices then starts a row, which takes the lines nearest to it.
fn rows_of_band(cells: Vec<Vec<Span>>, row: usize, anchors: &[(usize, usize)]) -> Vec<Vec<Cell>> {
    let cells: Vec<_> = cells.into_iter().map(lines).collect();
    let is_prices = |own: &&Vec<super::Line>| own.len() > 1 && own.iter().all(|line| is_amount(&line.text()));
    let prices = cells
        .iter()
        .rfind(is_prices)
        .filter(|prices| cells.iter().any(|own| !is_prices(&own) && own.len() >= prices.len()));
    let heights: Vec<f64> = prices.map_or(vec![0.0], |prices| prices.iter().map(|line| line.y).collect());

    let mut texts = vec![vec![String::new(); cells.len()]; heights.len()];
    for (column, own) in cells.iter().enumerate() {
        let mut previous = 0;
        for (index, line) in own.iter().enumerate() {
            let level = heights.iter().position(|y| (y - line.y).abs() < 0.4 * line.size);
            let below = heights.iter().position(|y| *y > line.y).unwrap_or(heights.len() - 1);
            let goes_on = index > 0 && !line.spans[0].text.starts_with(char::is_uppercase);
            previous = level.unwrap_or(if goes_on { previous } else { below });
            let text = &mut texts[previous][column];
            if is_amount(text) && is_amount(&line.text()) && line.text().contains(char::is_numeric) {
                text.extend(["\n", &line.text()]);
            } else {
                join(text, &line.text());
            }
        }
    }
    let mut rows = Vec::new();
    for (index, texts) in texts.into_iter().enumerate() {
        let cell = |(column, text): (usize, String)| match anchors[column] {
            (_, first) if first != column => Cell::Left,
            (top, _) if top != row || index > 0 && cells[column].len() == 1 && text.is_empty() && column == 0 => {
                Cell::Above
            }
            _ => Cell::from(text),
        };
        rows.push(texts.into_iter().enumerate().map(cell).collect());
    }
    rows
}
