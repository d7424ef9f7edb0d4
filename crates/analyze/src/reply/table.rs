//! The table that is shown and downloaded: the columns that bear on the question, with labels and keys in words.

use serde_json::Value;
use sufler_bars::{Figure, Grouping, Measure, Row, SortKey, Stat};
use sufler_domain::{Column, Table};

use super::Teller;
use crate::{
    answer::{KEY_SEPARATOR, text, value},
    item::Item,
    query::{GroupBy, What},
};

impl Teller<'_> {
    pub(super) fn table(&self) -> Table {
        let mut columns: Vec<Column> = Vec::new();
        for (key, label) in self.labelled_columns() {
            let is_there = self.answer.rows.first().is_some_and(|row| row.contains_key(&key));
            if is_there && columns.iter().all(|column| column.key != key) {
                let unit = if key.ends_with("_pct") { ", %" } else { "" };
                columns.push(Column {
                    key,
                    label: label + unit,
                });
            }
        }
        let mut rows = Vec::new();
        for row in self.shown_rows() {
            let mut cells: Vec<Value> = columns.iter().map(|column| row[&column.key].clone()).collect();
            cells[0] = self.table_key(row).into();
            rows.push(cells);
        }
        Table {
            title: Some(self.wording.restate(&self.answer.query)),
            columns,
            rows,
        }
    }

    /// Gives the rows in the order that they are shown in. Hours run as the trading day does, from its evening open.
    pub(super) fn shown_rows(&self) -> Vec<&Row> {
        let query = &self.answer.query;
        let mut rows: Vec<&Row> = self.answer.rows.iter().collect();
        let is_by_hour = query.groupings() == [Grouping::Hour] || query.what.is_event_time();
        if is_by_hour && query.what != What::Compare && query.order_by.is_none() && query.top_n.is_none() {
            let opens = self.answer.legs[0].plan.source.day.start.0 / 60;
            rows.sort_by_key(|row| {
                text(row, "key")
                    .parse::<u16>()
                    .map(|hour| (hour + 24 - opens) % 24)
                    .ok()
            });
        }
        rows
    }

    /// Writes a row's key in words.
    pub(super) fn row_name(&self, row: &Row) -> String {
        let (Some(from), Some(to)) = (value(row, "step_from"), value(row, "step_to")) else {
            return self.wording.key(text(row, "key"));
        };
        let step = format!("{} … {}", self.wording.number(from, 6), self.wording.number(to, 6));
        match text(row, "key").split_once(KEY_SEPARATOR) {
            Some((item, _)) => format!("{}{KEY_SEPARATOR}{step}", self.wording.key(item)),
            None => step,
        }
    }

    /// Dates stay as they are, so that a spreadsheet can sort them.
    fn table_key(&self, row: &Row) -> String {
        if row.contains_key("step_from") {
            return self.row_name(row);
        }
        let mut parts = Vec::new();
        for part in text(row, "key").split(KEY_SEPARATOR) {
            let is_date = matches!(Item::parse(part, &[]), Item::Period(_));
            parts.push(if is_date {
                part.to_owned()
            } else {
                self.wording.key(part)
            });
        }
        parts.join(KEY_SEPARATOR)
    }

    /// Lists columns with their labels. One may come twice, or not be among the rows'.
    fn labelled_columns(&self) -> Vec<(String, String)> {
        let query = &self.answer.query;
        let wording = self.wording;
        let named = |key: &str, id: &str| (key.to_owned(), wording.name(id));
        let of_key = |key: SortKey| (key.column(), wording.column(key));
        let rate = |name: &str, id: &str| {
            [("", id), ("_low", "interval_low"), ("_high", "interval_high")]
                .map(|(end, id)| named(&format!("{name}{end}_pct"), id))
        };
        let is_histogram = query.group_by == Some(GroupBy::Steps);
        let mut columns = vec![match (query.what, query.groupings()) {
            _ if is_histogram => ("key".to_owned(), wording.column(SortKey::Figure(query.main_figure()))),
            (What::Days, _) => named("key", "date"),
            (What::EventTimeHigh | What::EventTimeLow, _) => named("key", "hour"),
            (what, [only]) if what != What::Compare => named("key", only.name()),
            _ => named("key", "group"),
        }];
        if query.what == What::Days {
            let usual = [
                "open",
                "high",
                "low",
                "close",
                "range",
                "change_pct",
                "return_pct",
                "gap_pct",
                "volume",
            ];
            let keys = usual.map(|name| SortKey::Figure(Figure::built_in(name)));
            columns.extend(keys.into_iter().chain(self.told_columns()).map(of_key));
            return columns;
        }
        let count = named(
            "count",
            if query.groupings().contains(&Grouping::Hour) {
                "candles"
            } else {
                "count"
            },
        );
        if is_histogram || query.what.is_event_time() {
            columns.push(count);
            columns.extend(rate("share", "share"));
            columns.extend([
                named("extreme", "extreme"),
                named("extreme_date", "its_date"),
                named("extreme_time", "extreme_time"),
            ]);
            return columns;
        }
        for key in self.told_columns() {
            columns.push(of_key(key));
            let SortKey::Measure(measure) = key else { continue };
            match measure.stat {
                Stat::Share => {
                    columns.extend(rate("share", "share"));
                    columns.extend([named("share_count", "share_count"), named("sample", "sample")]);
                    for part in self.answer.legs[0].plan.breakdown() {
                        columns.extend(rate(part.name, part.name));
                    }
                }
                Stat::Streak => columns.extend(["streak_start", "streak_end"].map(|end| named(end, end))),
                Stat::Drawdown => columns.push(named("drawdown_date", "its_date")),
                Stat::Max | Stat::Min => columns.push(named(&format!("{}_date", key.column()), "its_date")),
                Stat::Correlation => columns.push(named("sample", "sample")),
                Stat::Atr => columns.extend(
                    measure
                        .field
                        .map(|figure| of_key(SortKey::Measure(Measure::of(Stat::Mean, figure)))),
                ),
                _ => {}
            }
        }
        if !query.has_stat(Stat::Share) {
            columns.push(count);
        }
        if query.measures.is_empty() {
            let usual = [
                (Stat::Mean, "range"),
                (Stat::Median, "range"),
                (Stat::Mean, "volume"),
                (Stat::Mean, "change_pct"),
                (Stat::Mean, "return_pct"),
                (Stat::Stdev, "change_pct"),
            ];
            columns
                .extend(usual.map(|(stat, name)| of_key(SortKey::Measure(Measure::of(stat, Figure::built_in(name))))));
            columns.extend(rate("up", "up"));
        }
        columns
    }
}
