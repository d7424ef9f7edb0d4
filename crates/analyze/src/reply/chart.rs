//! A result as SVG: bars for categories and short series, a line for prices and long ones, and whiskers for a share's
//! interval. Each point has a `<title>`, which is what hovering over it shows.

use sufler_bars::{Grouping, Measure, Row, Side, SortKey, Stat, Unit, round_step};
use sufler_domain::Table;
use sufler_lang::capitalised;

use super::Teller;
use crate::{
    answer::{text, value},
    query::{GroupBy, What, figure_of},
};

const WIDTH: f64 = 720.0;
const HEIGHT: f64 = 320.0;
const LEFT: f64 = 76.0;
const TOP: f64 = 36.0;
const PLOT_WIDTH: f64 = WIDTH - LEFT - 36.0;
const PLOT_HEIGHT: f64 = HEIGHT - TOP - 34.0;
const MAX_BARS: usize = 90;
/// With more points than this, only every few have a title.
const MAX_TITLES: usize = 600;
const GREY: &str = "#7a818c";
const BLUE: &str = "#3b74d1";
const RED: &str = "#d1543b";

struct Point {
    name: String,
    value: f64,
    /// The value as hovering shows it.
    amount: String,
    interval: Option<(f64, f64)>,
    /// Its place along the axis, from zero.
    slot: f64,
}

struct Chart {
    title: String,
    points: Vec<Point>,
    is_line: bool,
    /// The share of its slot that a bar fills.
    fill: f64,
    /// The axis runs from `floor` to `ceiling` times `step`.
    step: f64,
    floor: f64,
    ceiling: f64,
}

impl Teller<'_> {
    /// A result that the text tells whole has no chart, unless it is a share, whose intervals are best seen side by side.
    pub(super) fn chart(&self) -> Option<String> {
        let query = &self.answer.query;
        let is_histogram = query.group_by == Some(GroupBy::Steps);
        let share = SortKey::Measure(Measure::new(Stat::Share));
        let key = if is_histogram || query.what.is_event_time() {
            share
        } else {
            query.main_key()
        };
        let points = match &self.answer.rows[..] {
            [row] if key == share => self.sides(row, share),
            _ => self.points(key),
        };
        if points.len() <= if key == share { 1 } else { Table::TOLD_ROWS } {
            return None;
        }
        let is_series = query.order_by.is_none()
            && query.what != What::Compare
            && (query.what == What::Days
                || query
                    .groupings()
                    .iter()
                    .all(|grouping| grouping.is_period() || *grouping == Grouping::Day));
        let is_price = figure_of(key).is_some_and(|figure| figure.unit == Unit::Price);
        let is_line = is_series && !is_histogram && (is_price || points.len() > MAX_BARS && query.what != What::Days);
        let unit = if key.column().ends_with("_pct") { ", %" } else { "" };
        let title = capitalised(&self.wording.column(key)) + unit;
        let chart = Chart::new(title, points, is_line, if is_histogram { 0.96 } else { 0.72 });
        Some(chart.svg(|tick| self.wording.number(tick, 4)))
    }

    /// Gives a point for each side that a single row's share is broken down into.
    fn sides(&self, row: &Row, share: SortKey) -> Vec<Point> {
        let plan = &self.answer.legs[0].plan;
        let own = plan
            .counted
            .iter()
            .filter(|condition| condition.op.is_lower_bound())
            .map(|condition| ("share", condition.figure));
        let mut points = Vec::new();
        for (rate, figure) in own.chain(plan.breakdown().into_iter().map(|part| (part.name, part))) {
            let name = match figure.side {
                None => continue,
                Some(Side::Up) => "side_up",
                Some(Side::Down) => "side_down",
                Some(Side::UpOnly) => "side_up_only",
                Some(Side::DownOnly) => "side_down_only",
                Some(Side::Both) => "side_both",
                Some(Side::Neither) => "side_neither",
            };
            points.extend(self.point(row, share, rate, self.wording.name(name), points.len() as i64));
        }
        points
    }

    fn points(&self, key: SortKey) -> Vec<Point> {
        let rows = self.shown_rows();
        let first_step = rows.first().and_then(|row| text(row, "key").parse::<i64>().ok());
        let mut points = Vec::new();
        for (place, row) in (0..).zip(rows) {
            // A histogram keeps room for its empty steps.
            let step = text(row, "key")
                .parse::<i64>()
                .ok()
                .filter(|_| row.contains_key("step_from"));
            let slot = step.zip(first_step).map_or(place, |(step, first)| step - first);
            points.extend(self.point(row, key, "share", self.row_name(row), slot));
        }
        points
    }

    /// `rate` is the name of the row's share, if `key` is one.
    fn point(&self, row: &Row, key: SortKey, rate: &str, name: String, slot: i64) -> Option<Point> {
        let is_share = key == SortKey::Measure(Measure::new(Stat::Share));
        let number = value(row, &if is_share { format!("{rate}_pct") } else { key.column() })?;
        let ends = value(row, &format!("{rate}_low_pct")).zip(value(row, &format!("{rate}_high_pct")));
        Some(Point {
            name,
            value: number,
            amount: self
                .rate(row, rate, "")
                .filter(|_| is_share)
                .unwrap_or_else(|| self.wording.amount(key, number)),
            interval: ends.filter(|_| is_share && row.contains_key("sample")),
            slot: slot as f64,
        })
    }
}

impl Chart {
    fn new(title: String, points: Vec<Point>, is_line: bool, fill: f64) -> Self {
        // Bars grow from zero, and a line may float.
        let mut least = if is_line { f64::MAX } else { 0.0 };
        let mut most = if is_line { f64::MIN } else { 0.0 };
        for point in &points {
            least = least.min(point.value);
            most = most.max(point.interval.map_or(point.value, |(_, high)| high.min(100.0)));
        }
        let step = round_step((most - least).max(most.abs() * 1e-3).max(1e-9) / 4.0);
        let floor = (least / step).floor();
        Self {
            title,
            points,
            is_line,
            fill,
            step,
            floor,
            ceiling: (most / step).ceil().max(floor + 1.0),
        }
    }

    fn slot_width(&self) -> f64 {
        PLOT_WIDTH / self.points.last().map_or(1.0, |point| point.slot + 1.0)
    }

    fn x(&self, point: &Point) -> f64 {
        LEFT + self.slot_width() * (point.slot + 0.5)
    }

    fn y(&self, value: f64) -> f64 {
        TOP + PLOT_HEIGHT * (self.ceiling - value / self.step) / (self.ceiling - self.floor)
    }

    fn svg(&self, write_tick: impl Fn(f64) -> String) -> String {
        let title = escape(&self.title);
        let mut svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{title}" font-family="sans-serif" font-size="12" fill="{GREY}"><text x="{LEFT}" y="18" font-size="14">{title}</text>"#
        );
        for tick in (self.floor as i64..=self.ceiling as i64).map(|number| number as f64 * self.step) {
            let y = self.y(tick);
            let opacity = if tick == 0.0 { 0.7 } else { 0.2 };
            svg += &format!(r#"<path d="M{LEFT} {y:.1}h{PLOT_WIDTH}" stroke="{GREY}" opacity="{opacity}"/>"#);
            svg += &format!(
                r#"<text x="{}" y="{:.1}" text-anchor="end">{}</text>"#,
                LEFT - 8.0,
                y + 4.0,
                write_tick(tick)
            );
        }
        svg += &if self.is_line { self.line() } else { self.bars() };
        let widest = self
            .points
            .iter()
            .map(|point| point.name.chars().count())
            .max()
            .unwrap_or(1);
        let labelled_every = ((widest as f64 * 7.0 + 12.0) / self.slot_width()).ceil().max(1.0) as usize;
        for point in self.points.iter().step_by(labelled_every) {
            let name = escape(&point.name);
            svg += &format!(
                r#"<text x="{:.1}" y="{}" text-anchor="middle">{name}</text>"#,
                self.x(point),
                HEIGHT - 12.0
            );
        }
        let titled_every = self.points.len().div_ceil(MAX_TITLES);
        let width = self.slot_width() * titled_every as f64;
        for point in self.points.iter().step_by(titled_every) {
            svg += &format!(
                r#"<rect x="{:.1}" y="{TOP}" width="{width:.1}" height="{PLOT_HEIGHT}" opacity="0"><title>{}: {}</title></rect>"#,
                self.x(point) - width / 2.0,
                escape(&point.name),
                escape(&point.amount)
            );
        }
        svg + "</svg>"
    }

    fn line(&self) -> String {
        let points: Vec<String> = self
            .points
            .iter()
            .map(|point| format!("{:.1},{:.1}", self.x(point), self.y(point.value)))
            .collect();
        format!(
            r#"<polyline points="{}" fill="none" stroke="{BLUE}" stroke-width="1.5"/>"#,
            points.join(" ")
        )
    }

    fn bars(&self) -> String {
        let mut rising = String::new();
        let mut falling = String::new();
        let mut whiskers = String::new();
        for point in &self.points {
            let x = self.x(point);
            let path = if point.value < 0.0 { &mut falling } else { &mut rising };
            *path += &format!("M{x:.1} {:.1}V{:.1}", self.y(0.0), self.y(point.value));
            if let Some((low, high)) = point.interval {
                whiskers += &format!("M{:.1} {:.1}h8h-4V{:.1}h-4h8", x - 4.0, self.y(low), self.y(high));
            }
        }
        let width = (self.slot_width() * self.fill).clamp(0.5, 64.0);
        format!(
            r##"<path d="{rising}" stroke="{BLUE}" stroke-width="{width:.1}"/><path d="{falling}" stroke="{RED}" stroke-width="{width:.1}"/><path d="{whiskers}" fill="none" stroke="#e0a030" stroke-width="1.5"/>"##
        )
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}
