//! Text that is set in columns, each of which is read to its end before the next.

use std::ops::Range;

use super::{Line, Span};
use crate::{items::priced_line, table::is_amount};

const MIN_LINES: usize = 3;

/// Gives runs of lines, each from one column.
pub(super) fn in_reading_order(mut lines: Vec<Line>) -> Vec<Vec<Line>> {
    let Some((run, gutter)) = longest_gutter(&lines) else {
        return vec![lines];
    };
    let below = lines.split_off(run.end);
    let both = lines.split_off(run.start);
    let parts = [
        lines,
        side(&both, |span| span.left < gutter),
        side(&both, |span| span.left >= gutter),
        below,
    ];
    parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .flat_map(in_reading_order)
        .collect()
}

fn side(lines: &[Line], is_on_it: impl Fn(&Span) -> bool) -> Vec<Line> {
    let mut own = Vec::new();
    for line in lines {
        let spans: Vec<Span> = line.spans.iter().filter(|span| is_on_it(span)).cloned().collect();
        if let Some(longest) = spans.iter().max_by_key(|span| span.text.len()) {
            own.push(Line {
                y: longest.y,
                size: longest.size,
                spans,
            });
        }
    }
    own
}

/// Finds the most lines that no word crosses at some place, and that are text of their own on both sides of it.
fn longest_gutter(lines: &[Line]) -> Option<(Range<usize>, f64)> {
    let starts = lines
        .iter()
        .flat_map(|line| &line.spans)
        .filter(|span| !is_amount(&span.text));
    let mut places: Vec<f64> = starts.map(|span| span.left - 0.5 * span.size).collect();
    places.sort_by(f64::total_cmp);
    let repeated = places
        .chunk_by(|place, next| next - place < 1.5)
        .filter(|run| run.len() >= MIN_LINES);
    let mut best: Option<(Range<usize>, f64)> = None;
    for gutter in repeated.map(|run| run[0]) {
        let is_clear = |line: &Line| line.spans.iter().all(|span| span.right < gutter || span.left >= gutter);
        let mut start = 0;
        for run in lines.chunk_by(|line, next| is_clear(line) == is_clear(next)) {
            let range = start..start + run.len();
            start = range.end;
            if !is_clear(&run[0]) || best.as_ref().is_some_and(|(best, _)| best.len() >= run.len()) {
                continue;
            }
            let left = side(run, |span| span.left < gutter);
            let right = side(run, |span| span.left >= gutter);
            if is_prose(&left) && is_prose(&right) || is_price_list(&left) && is_price_list(&right) {
                best = Some((range, gutter));
            }
        }
    }
    best
}

/// The cells of a table are short, and start with capitals. A paragraph's lines fill their column.
fn is_prose(lines: &[Line]) -> bool {
    let is_full = |line: &&Line| line.spans.iter().all(|span| span.text.split(' ').count() >= 3);
    let runs_on = |line: &&Line| line.spans[0].text.starts_with(char::is_lowercase);
    lines.len() >= MIN_LINES
        && lines.iter().filter(is_full).count() * 10 >= lines.len() * 7
        && lines.iter().filter(runs_on).count() * 3 >= lines.len()
}

fn is_price_list(lines: &[Line]) -> bool {
    let name = |line: &Line| {
        priced_line(&line.text())
            .map(|item| item.name)
            .filter(|name| name.chars().count() > 3 && crate::items::is_worded(name))
    };
    let mut names: Vec<String> = lines.iter().filter_map(name).collect();
    let count = names.len();
    names.sort();
    names.dedup();
    count >= MIN_LINES && count * 4 >= lines.len() && names.len() * 2 > count
}
