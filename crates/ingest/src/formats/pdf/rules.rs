//! The straight lines that a page draws. The library that reads its letters misses several ways to paint them.

use pdf_extract::{Document, ObjectId, Transform, content::Content};

use super::letters::Turn;
use crate::formats::page::Rule;

/// A filled box no thicker than this many points is a rule.
const MAX_THICKNESS: f64 = 3.0;
/// A page that draws this many curves and has no text has its letters as outlines.
const MANY_CURVES: usize = 300;

#[derive(Default)]
pub(super) struct Drawing {
    pub(super) horizontal: Vec<Rule>,
    pub(super) vertical: Vec<Rule>,
    pub(super) has_picture: bool,
}

type Point = (f64, f64);

pub(super) fn read(file: &Document, page: ObjectId, turn: Turn) -> Drawing {
    let mut drawing = Drawing::default();
    let Ok(content) = file
        .get_page_content(page)
        .and_then(|content| Content::decode(&content))
    else {
        return drawing;
    };
    let mut matrix = Transform::identity();
    let mut saved = Vec::new();
    let mut paths: Vec<Vec<Point>> = Vec::new();
    let mut curves = 0;
    for operation in content.operations {
        let numbers: Vec<f64> = operation
            .operands
            .iter()
            .filter_map(|operand| operand.as_float().ok())
            .map(f64::from)
            .collect();
        let point = |x: f64, y: f64| {
            turn.apply((
                x * matrix.m11 + y * matrix.m21 + matrix.m31,
                x * matrix.m12 + y * matrix.m22 + matrix.m32,
            ))
        };
        match (operation.operator.as_str(), &numbers[..]) {
            ("q", _) => saved.push(matrix),
            ("Q", _) => matrix = saved.pop().unwrap_or(matrix),
            ("cm", &[a, b, c, d, e, f]) => matrix = matrix.pre_transform(&Transform::row_major(a, b, c, d, e, f)),
            ("m", &[x, y]) => paths.push(vec![point(x, y)]),
            ("l", &[x, y]) => paths.last_mut().into_iter().for_each(|path| path.push(point(x, y))),
            ("c" | "v" | "y", &[.., x, y]) => {
                curves += 1;
                paths.push(vec![point(x, y)]);
            }
            ("h", _) => paths.last_mut().into_iter().for_each(|path| path.push(path[0])),
            ("re", &[x, y, width, height]) => {
                paths.push(
                    [(x, y), (x + width, y), (x + width, y + height), (x, y + height), (x, y)]
                        .map(|(x, y)| point(x, y))
                        .into(),
                );
            }
            ("S" | "s" | "B" | "B*" | "b" | "b*", _) => {
                for side in std::mem::take(&mut paths).iter().flat_map(|path| path.windows(2)) {
                    drawing.add(side);
                }
            }
            ("f" | "F" | "f*", _) => std::mem::take(&mut paths).iter().for_each(|path| drawing.add(path)),
            ("n", _) => paths.clear(),
            ("Do" | "BI", _) => drawing.has_picture = true,
            _ => {}
        }
    }
    drawing.has_picture |= curves > MANY_CURVES;
    drawing
}

impl Drawing {
    /// Adds the box around some points, if it is thin.
    fn add(&mut self, points: &[Point]) {
        let extent = |of: fn(&Point) -> f64| {
            points
                .iter()
                .map(of)
                .fold((f64::MAX, f64::MIN), |(low, high), own| (low.min(own), high.max(own)))
        };
        let (left, right) = extent(|point| point.0);
        let (top, bottom) = extent(|point| point.1);
        if bottom - top <= MAX_THICKNESS && right - left > bottom - top {
            self.horizontal.push(Rule {
                at: (top + bottom) / 2.0,
                start: left,
                end: right,
            });
        } else if right - left <= MAX_THICKNESS && bottom > top {
            self.vertical.push(Rule {
                at: (left + right) / 2.0,
                start: top,
                end: bottom,
            });
        }
    }
}
