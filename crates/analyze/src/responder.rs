//! Rows to words, a table and next steps. More than five rows never enter the text, and so never reach a model.

use jiff::civil::Date;
use serde_json::Value;
use sufler_bars::{Coverage, Grouping, Hours, Metric, Row};
use sufler_domain::{Column, Table, message};
use sufler_lang::Language;

use crate::{
    MESSAGES,
    cautions::cautions,
    composer::Leg,
    query::{ParsedQuery, What},
    restate::{changes, date, key, restate},
};

pub(crate) const PREVIEW_ROWS: usize = Table::TOLD_ROWS;

#[rustfmt::skip]
const LABELS: &[(&str, &str, &str)] = &[
    ("count", "свечей", "candles"), ("avg_range", "средний диапазон", "average range"), ("median_range", "медианный диапазон", "median range"),
    ("avg_change_pct", "среднее изменение за свечу", "average change per candle"), ("stdev_change_pct", "отклонение изменения", "deviation of change"),
    ("total_change_pct", "изменение за весь период", "change over the whole period"), ("up_pct", "доля растущих", "share that rose"),
    ("avg_volume", "средний объём", "average volume"), ("open", "открытие", "open"), ("high", "максимум", "high"), ("low", "минимум", "low"),
    ("close", "закрытие", "close"), ("range", "диапазон", "range"), ("change_pct", "изменение", "change"), ("gap_pct", "гэп", "gap"),
    ("volume", "объём", "volume"), ("share_pct", "доля дней", "share of days"), ("extreme", "экстремум", "extreme"),
    ("extreme_date", "его дата", "its date"), ("extreme_time", "его время", "its time"),
];

pub(crate) struct Responder<'a> {
    pub(crate) query: &'a ParsedQuery,
    pub(crate) legs: &'a [Leg<'a>],
    pub(crate) rows: &'a [Row],
    pub(crate) coverage: Coverage,
    pub(crate) language: Language,
}

pub(crate) fn text<'a>(row: &'a Row, column: &str) -> &'a str {
    row.get(column).and_then(Value::as_str).unwrap_or_default()
}

pub(crate) fn value(row: &Row, column: &str) -> Option<f64> {
    row.get(column)?.as_f64()
}

/// A figure as people read it: grouped, rounded, and signed if it is a change.
pub(crate) fn figure(column: &str, value: f64, language: Language) -> String {
    let decimals = match value.abs() {
        _ if column == "count" || column.ends_with("volume") && value >= 100.0 => 0,
        _ if matches!(column, "up_pct" | "share_pct") => 1,
        0.0..0.1 => 4,
        _ => 2,
    };
    let plain = format!("{:.decimals$}", value.abs());
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    let is_change = column.ends_with("change_pct") && !column.starts_with("stdev") || column == "gap_pct";
    let sign = if value < 0.0 {
        "−"
    } else if is_change {
        "+"
    } else {
        ""
    };
    let point = if fraction.is_empty() {
        ""
    } else {
        language.say(",", ".")
    };
    format!(
        "{sign}{}{point}{fraction}{}",
        groups.join(language.say("\u{a0}", ",")),
        if column.ends_with("_pct") { "%" } else { "" }
    )
}

impl Responder<'_> {
    pub(crate) fn label(&self, column: &str) -> &'static str {
        let by_day = self.query.group_by != Some(Grouping::Hour);
        match column {
            "count" if by_day => self.language.say("дней", "days"),
            "avg_change_pct" if by_day => self.language.say("среднее изменение за день", "average daily change"),
            _ => LABELS
                .iter()
                .find(|(name, ..)| *name == column)
                .map_or("", |(_, russian, english)| self.language.say(*russian, *english)),
        }
    }

    /// The column that the question is about.
    pub(crate) fn main_column(&self) -> &'static str {
        if self.query.what.is_event_time() {
            "share_pct"
        } else {
            self.query.metric(self.query.main_field()).column()
        }
    }

    /// The query, and how it differs from the last one.
    pub(crate) fn heading(&self, previous: Option<&ParsedQuery>) -> String {
        let mut heading = format!("**{}**", restate(self.query, self.language));
        let (added, removed) = previous
            .map(|previous| changes(previous, self.query, self.language))
            .unwrap_or_default();
        let lists = [
            (self.language.say("Теперь", "Now"), added),
            (self.language.say("Было", "Was"), removed),
        ];
        let said: Vec<_> = lists
            .iter()
            .filter(|(_, parts)| !parts.is_empty())
            .map(|(label, parts)| format!("{label}: {}.", parts.join(", ")))
            .collect();
        if !said.is_empty() {
            heading += &format!("\n\n{}", said.join(" "));
        }
        heading
    }

    /// Code's own wording of the result.
    pub(crate) fn body(&self) -> String {
        let (language, count) = (self.language, self.rows.len());
        match count {
            0 => language
                .say(
                    "Под эти условия не подошёл ни один день.",
                    "No day meets these conditions.",
                )
                .into(),
            _ if self.query.what.is_event_time() => self.extremes().unwrap_or_default(),
            1..=PREVIEW_ROWS => self
                .rows
                .iter()
                .map(|row| self.line(row))
                .collect::<Vec<_>>()
                .join("\n"),
            _ if self.query.what == What::Days => language.say(
                format!("Найдено дней: {count}. Они в таблице."),
                format!("{count} days were found. They are in the table."),
            ),
            _ => language.say(
                format!("Строк в результате: {count}. Они в таблице и на графике."),
                format!("The result has {count} rows. They are in the table and the chart."),
            ),
        }
    }

    fn line(&self, row: &Row) -> String {
        let others: &[&str] = match self.query.what {
            What::Days => &["range", "change_pct", "gap_pct", "volume"],
            What::Volatility => &["median_range", "count"],
            What::Volume => &["count"],
            What::Change => &["total_change_pct", "avg_change_pct", "up_pct", "count"],
            _ => &[
                "avg_range",
                "median_range",
                "total_change_pct",
                "avg_change_pct",
                "up_pct",
                "avg_volume",
                "count",
            ],
        };
        // From the first open to the last close, it would take in all that the filters have left out.
        let is_unbroken = self.legs.iter().all(|leg| leg.plan.is_unbroken());
        let is_ranked_by = self.query.order_by.is_some() && self.main_column() == "total_change_pct";
        let tells_total = row.contains_key(Metric::TotalChangePct.column()) && (is_unbroken || is_ranked_by);
        let others = others
            .iter()
            .copied()
            .filter(|column| tells_total || *column != "total_change_pct");
        let main = if self.query.what == What::Change && tells_total {
            "total_change_pct"
        } else {
            self.main_column()
        };
        let columns = [main].into_iter().chain(others.filter(|column| *column != main));
        let facts: Vec<_> = columns
            .filter_map(|column| {
                Some(format!(
                    "{} {}",
                    self.label(column),
                    figure(column, value(row, column)?, self.language)
                ))
            })
            .collect();
        format!("- **{}**: {}", key(text(row, "key"), self.language), facts.join("; "))
    }

    fn extremes(&self) -> Option<String> {
        let (language, is_high) = (self.language, self.query.what == What::EventTimeHigh);
        let best = |column: &str, sign: f64| {
            self.rows.iter().rev().max_by(|a, b| {
                (sign * value(a, column).unwrap_or(0.0)).total_cmp(&(sign * value(b, column).unwrap_or(0.0)))
            })
        };
        let (usual, own) = (best("count", 1.0)?, best("extreme", if is_high { 1.0 } else { -1.0 })?);
        let (hour, share) = (
            text(usual, "key"),
            figure("share_pct", value(usual, "share_pct")?, language),
        );
        let (price, day, time) = (
            figure("extreme", value(own, "extreme")?, language),
            key(text(own, "extreme_date"), language),
            text(own, "extreme_time"),
        );
        let name = if is_high {
            language.say("Максимум", "high")
        } else {
            language.say("Минимум", "low")
        };
        Some(language.say(
            format!("{name} дня чаще всего приходится на {hour}:00–{hour}:59: так было в {share} дней. {name} всего периода — {price}, торговый день {day}, бар {time}."),
            format!("The day's {name} most often comes at {hour}:00–{hour}:59: on {share} of days. The whole period's {name} was {price}, on trading day {day}, in the {time} bar."),
        ))
    }

    /// The hours, the zone and the dates that the figures really rest on, and whatever should make one doubt them.
    pub(crate) fn footing(&self) -> String {
        let (language, coverage) = (self.language, &self.coverage);
        let mut hours: Vec<String> = Vec::new();
        for Leg { series, plan, .. } in self.legs {
            let written = |stretches: &[std::ops::Range<u16>]| {
                let hours = stretches.iter().map(|part| Hours {
                    start: plan.day.clock(part.start),
                    end: plan.day.clock(part.end),
                });
                hours.map(|hours| hours.to_string()).collect::<Vec<_>>().join(", ")
            };
            let mut stretches = vec![written(&plan.stretches)];
            for (since, later) in &plan.later_stretches {
                let since = date(*since, language);
                stretches.push(message!(MESSAGES, "later_hours", since, hours = written(later)).text(language));
            }
            let zone = series
                .instrument
                .timezone
                .as_deref()
                .unwrap_or(language.say("время как в файле", "the file's own clock"));
            let said = format!("{} ({})", stretches.join(", "), zone.replace('_', " "));
            hours.extend((!hours.contains(&said)).then_some(said));
        }
        let mut notes = vec![format!("{} {}.", language.say("Часы:", "Hours:"), hours.join("; "))];
        let span = |first: Date, last: Date| format!("{} — {}", date(first, language), date(last, language));
        let loaded = || self.legs.iter().flat_map(|leg| &leg.series.resolutions);
        match coverage.first.zip(coverage.last) {
            Some((first, last)) => notes.push(format!(
                "{} {} ({} {}).",
                language.say("Даты:", "Dates:"),
                span(first, last),
                language.say("торговых дней:", "trading days:"),
                coverage.days
            )),
            None => notes.extend(
                loaded()
                    .map(|part| part.first)
                    .min()
                    .zip(loaded().map(|part| part.last).max())
                    .map(|(first, last)| {
                        format!(
                            "{} {}.",
                            language.say("Загружены даты:", "Loaded dates:"),
                            span(first, last)
                        )
                    }),
            ),
        }
        let (incomplete, holes) = (coverage.incomplete, coverage.holes);
        notes.extend((incomplete > 0).then(|| {
            language.say(
                format!("Из них неполных: {incomplete}."),
                format!("{incomplete} of them incomplete."),
            )
        }));
        notes.extend((holes > 0).then(|| {
            language.say(
                format!("Пропусков в данных от пяти дней: {holes}."),
                format!("Holes of five days or more in the data: {holes}."),
            )
        }));
        notes.extend(cautions(
            &self.legs.iter().map(|leg| leg.series).collect::<Vec<_>>(),
            coverage,
            language,
        ));
        if self.legs.iter().any(|leg| leg.series.synthetic) {
            notes.push(
                language
                    .say(
                        "**Данные синтетические**: это демонстрация, а не история рынка.",
                        "**The data is synthetic**: a demonstration, not market history.",
                    )
                    .into(),
            );
        }
        notes.join(" ")
    }

    pub(crate) fn table(&self) -> Table {
        let names: Vec<&String> = self.rows.first().into_iter().flat_map(Row::keys).collect();
        let column = |name: &&String| {
            let label = if *name == "key" {
                self.language.say("группа", "group")
            } else {
                self.label(name)
            };
            Column {
                key: (*name).clone(),
                label: format!("{label}{}", if name.ends_with("_pct") { ", %" } else { "" }),
            }
        };
        Table {
            columns: names.iter().map(column).collect(),
            rows: self.rows.iter().map(|row| row.values().cloned().collect()).collect(),
        }
    }

    /// What can be asked next of a result too long to read.
    pub(crate) fn next_steps(&self) -> Vec<String> {
        let (query, language) = (self.query, self.language);
        let steps = [
            (
                !query.what.is_event_time() && query.top_n.is_none_or(|count| count > PREVIEW_ROWS),
                "Топ 5",
                "Top 5",
            ),
            (
                query.filters.session.is_none()
                    && self
                        .legs
                        .iter()
                        .all(|leg| leg.series.instrument.sessions.contains_key("RTH")),
                "Только RTH",
                "RTH only",
            ),
            (query.filters.weekdays.is_empty(), "Только пятницы", "Fridays only"),
            (true, "Что означают эти данные?", "What does this mean?"),
        ];
        steps
            .into_iter()
            .filter(|(fits, ..)| *fits)
            .map(|(_, russian, english)| language.say(russian, english).to_owned())
            .collect()
    }
}
