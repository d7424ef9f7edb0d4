//! A result as SVG: bars for categories and short series, a line for a long one.

use sufler_bars::Grouping;

use crate::{
    responder::{Responder, figure, text, value},
    restate::key,
};

const WIDTH: f64 = 720.0;
const HEIGHT: f64 = 320.0;
const LEFT: f64 = 76.0;
const TOP: f64 = 36.0;
const PLOT: (f64, f64) = (WIDTH - LEFT - 36.0, HEIGHT - TOP - 34.0);
const MOST_BARS: usize = 90;
const BLUE: &str = "#3b74d1";
const RED: &str = "#d1543b";

impl Responder<'_> {
    pub(crate) fn chart(&self) -> String {
        let (column, language) = (self.main_column(), self.language);
        let mut points: Vec<(&str, f64)> = self
            .rows
            .iter()
            .filter_map(|row| Some((text(row, "key"), value(row, column)?)))
            .collect();
        // Hours run as the trading day does, from its evening open.
        if self.query.order_by.is_none()
            && (self.query.group_by == Some(Grouping::Hour) || self.query.what.is_event_time())
        {
            let opens = self.legs.first().map_or(0, |leg| leg.plan.day.start.0 / 60);
            points.sort_by_key(|(hour, _)| hour.parse::<u16>().map(|hour| (hour + 24 - opens) % 24).ok());
        }
        let (least, most) = points.iter().fold((0.0_f64, 0.0_f64), |(least, most), (_, value)| {
            (least.min(*value), most.max(*value))
        });
        let step = round_step((most - least).max(1e-9) / 4.0);
        let (floor, ceiling) = (
            (least / step).floor(),
            (most / step).ceil().max((least / step).floor() + 1.0),
        );
        let y = |value: f64| TOP + PLOT.1 * (ceiling - value / step) / (ceiling - floor);
        let slot = PLOT.0 / points.len().max(1) as f64;
        let x = |index: usize| LEFT + slot * (index as f64 + 0.5);

        let title = escape(self.label(column));
        let mut svg = format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{title}" font-family="sans-serif" font-size="12" fill="#7a818c"><text x="{LEFT}" y="18" font-size="14">{title}</text>"##
        );
        for tick in (floor as i32..=ceiling as i32).map(|number| f64::from(number) * step) {
            let label = figure(column, tick, language);
            let (number, unit) = label.split_at(label.trim_end_matches('%').len());
            let number = if number.contains(language.say(',', '.')) {
                number.trim_end_matches('0').trim_end_matches([',', '.'])
            } else {
                number
            };
            let (y, opacity) = (y(tick), if tick == 0.0 { 0.7 } else { 0.2 });
            svg += &format!(
                r##"<path d="M{LEFT} {y:.1}h{}" stroke="#7a818c" opacity="{opacity}"/><text x="{}" y="{:.1}" text-anchor="end">{number}{unit}</text>"##,
                PLOT.0,
                LEFT - 8.0,
                y + 4.0
            );
        }
        if points.len() > MOST_BARS && self.query.what != crate::query::What::Days {
            let line: Vec<_> = points
                .iter()
                .enumerate()
                .map(|(index, (_, value))| format!("{:.1},{:.1}", x(index), y(*value)))
                .collect();
            svg += &format!(
                r#"<polyline points="{}" fill="none" stroke="{BLUE}" stroke-width="1.5"/>"#,
                line.join(" ")
            );
        } else {
            for (color, rises) in [(BLUE, true), (RED, false)] {
                let bars = points
                    .iter()
                    .enumerate()
                    .filter(|(_, (_, value))| (*value >= 0.0) == rises);
                let path: String = bars
                    .map(|(index, (_, value))| format!("M{:.1} {:.1}V{:.1}", x(index), y(0.0), y(*value)))
                    .collect();
                svg += &format!(
                    r#"<path d="{path}" stroke="{color}" stroke-width="{:.1}"/>"#,
                    (slot * 0.72).clamp(0.5, 64.0)
                );
            }
        }
        let labels: Vec<String> = points.iter().map(|(name, _)| key(name, language)).collect();
        let widest = labels.iter().map(|label| label.chars().count()).max().unwrap_or(1) as f64 * 7.0 + 12.0;
        for (index, label) in labels
            .iter()
            .enumerate()
            .step_by((widest / slot).ceil().max(1.0) as usize)
        {
            svg += &format!(
                r#"<text x="{:.1}" y="{}" text-anchor="middle">{}</text>"#,
                x(index),
                HEIGHT - 12.0,
                escape(label)
            );
        }
        svg + "</svg>"
    }
}

/// The next 1, 2 or 5 times a power of ten.
fn round_step(rough: f64) -> f64 {
    let power = 10_f64.powf(rough.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|digit| digit * power)
        .find(|step| *step >= rough)
        .unwrap_or(10.0 * power)
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}
