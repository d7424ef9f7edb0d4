//! Names and numbers as a reader of one language expects them. The names are in `data/names.toml`.

use std::{collections::BTreeMap, sync::LazyLock};

use jiff::civil::Date;
use serde::Deserialize;
use sufler_bars::{Figure, Measure, SortKey, Stat, Unit};
use sufler_domain::{Language, Message, message};

use crate::{MESSAGES, answer::KEY_SEPARATOR, item::Item, query::Period};

static NAMES: LazyLock<BTreeMap<String, Name>> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/names.toml")).expect("the built-in names are valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Name {
    ru: String,
    of: Option<String>,
    gender: Option<String>,
    not: Option<String>,
    en: String,
    not_en: Option<String>,
}

#[derive(Clone, Copy)]
pub(crate) struct Wording(pub(crate) Language);

impl Wording {
    pub(crate) fn say(self, message: &Message) -> String {
        message.text(self.0)
    }

    pub(super) fn find_name(self, id: &str) -> Option<&'static str> {
        NAMES.get(id).map(|name| self.0.say(name.ru.as_str(), &name.en))
    }

    pub(super) fn name(self, id: &str) -> String {
        self.find_name(id).unwrap_or(id).to_owned()
    }

    /// Gives the form of a name that depends on another word.
    pub(super) fn dependent_name(self, id: &str) -> String {
        let russian = NAMES.get(id).and_then(|name| name.of.clone());
        self.0.say(russian, None).unwrap_or_else(|| self.name(id))
    }

    pub(super) fn gender(id: &str) -> &'static str {
        NAMES.get(id).and_then(|name| name.gender.as_deref()).unwrap_or("m")
    }

    pub(super) fn denial(self, id: &str) -> String {
        let own = NAMES
            .get(id)
            .and_then(|name| self.0.say(&name.not, &name.not_en).clone());
        own.unwrap_or_else(|| self.say(&message!(MESSAGES, "is_false", clause = self.name(id))))
    }

    /// Gives the id of a figure's name, which is the same in every unit.
    pub(super) fn id_of(figure: Figure) -> &'static str {
        figure.name.trim_end_matches("_pct").trim_end_matches("_points")
    }

    pub(super) fn measure(self, measure: Measure) -> String {
        let id = measure.field.map_or("", Self::id_of);
        let figure = self.name(id);
        let of = self.dependent_name(id);
        let gender = Self::gender(id);
        match measure.stat {
            Stat::Mean => self.say(&message!(MESSAGES, "stat_mean", gender, figure)),
            Stat::Median => self.say(&message!(MESSAGES, "stat_median", of)),
            Stat::Percentile => self.say(&message!(
                MESSAGES,
                "stat_percentile",
                n = self.number(measure.n.unwrap_or_default(), 2),
                of
            )),
            Stat::Sum => self.say(&message!(MESSAGES, "stat_sum", gender, figure)),
            Stat::Stdev => self.say(&message!(MESSAGES, "stat_stdev", of)),
            Stat::Max if id != "high" => format!("{} {of}", self.name("high")),
            Stat::Min if id != "low" => format!("{} {of}", self.name("low")),
            Stat::Max | Stat::Min | Stat::First | Stat::Last => figure,
            Stat::Atr => format!("ATR({})", measure.atr_days()),
            Stat::Count => self.name("day_count"),
            Stat::Share => self.name("share"),
            Stat::Streak => self.name("streak"),
            Stat::Drawdown => self.name("drawdown"),
            Stat::Correlation => self.name("correlation"),
        }
    }

    pub(super) fn column(self, key: SortKey) -> String {
        match key {
            SortKey::Date => self.name("date"),
            SortKey::Figure(figure) => self.name(Self::id_of(figure)),
            SortKey::Measure(measure) => self.measure(measure),
            SortKey::TotalChange => self.name("total_change"),
        }
    }

    /// Writes a column's value with its unit, and with its sign if it is a change.
    pub(super) fn amount(self, key: SortKey, value: f64) -> String {
        let stat = if let SortKey::Measure(measure) = key {
            Some(measure.stat)
        } else {
            None
        };
        match (stat, crate::query::figure_of(key)) {
            (Some(Stat::Stdev), Some(figure)) => self.in_unit(figure.unit, value),
            (_, Some(figure)) if figure.is_signed && value > 0.0 => format!("+{}", self.in_unit(figure.unit, value)),
            (_, Some(figure)) => self.in_unit(figure.unit, value),
            (Some(Stat::Share), _) => format!("{}%", self.number(value, 1)),
            (Some(Stat::Drawdown), _) => self.in_unit(Unit::Percent, value),
            (Some(Stat::Streak), _) => self.days(value as usize),
            _ => self.number(value, 2),
        }
    }

    pub(super) fn in_unit(self, unit: Unit, value: f64) -> String {
        let decimals = if value.abs() < 0.1 { 4 } else { 2 };
        match unit {
            Unit::Percent => format!("{}%", self.number(value, decimals.min(3))),
            Unit::Points => {
                let count = (value.abs() * 100.0).round() / 100.0;
                self.say(&message!(
                    MESSAGES,
                    "points",
                    number = self.number(value, decimals),
                    count
                ))
            }
            Unit::Contracts if value >= 100.0 => self.number(value, 0),
            _ => self.number(value, decimals),
        }
    }

    pub(super) fn days(self, count: usize) -> String {
        self.say(&message!(MESSAGES, "day_count", count))
    }

    /// Writes a number with its thousands apart, rounded to so many decimals, and with no zeros at its end.
    pub(super) fn number(self, value: f64, decimals: usize) -> String {
        let plain = format!("{:.decimals$}", value.abs());
        let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
        let fraction = fraction.trim_end_matches('0');
        let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        let is_zero = whole == "0" && fraction.is_empty();
        let sign = if value < 0.0 && !is_zero { "−" } else { "" };
        let point = if fraction.is_empty() { "" } else { self.0.say(",", ".") };
        format!("{sign}{}{point}{fraction}", groups.join(self.0.say("\u{a0}", ",")))
    }

    pub(crate) fn date(self, day: Date) -> String {
        day.strftime(self.0.say("%d.%m.%Y", "%Y-%m-%d")).to_string()
    }

    pub(super) fn list(self, mut items: Vec<String>) -> String {
        let Some(second) = items.pop() else {
            return String::new();
        };
        if items.is_empty() {
            return second;
        }
        self.say(&message!(MESSAGES, "both", first = items.join(", "), second))
    }

    /// Writes a row's key or a compared item as a person would say it.
    pub(super) fn key(self, key: &str) -> String {
        let parts: Vec<String> = key.split(KEY_SEPARATOR).map(|part| self.key_part(part)).collect();
        parts.join(KEY_SEPARATOR)
    }

    fn key_part(self, key: &str) -> String {
        match Item::parse(key, &[]) {
            _ if key.len() == 2 && key.parse::<u8>().is_ok() => format!("{key}:00"),
            Item::Period(Period {
                start: Some(monday), ..
            }) if key.contains('W') => self.say(&message!(MESSAGES, "week", monday = self.date(monday))),
            Item::Period(period) => self.stretch(period).unwrap_or_else(|| self.period(period)),
            Item::Hours(hours) => hours.to_string(),
            Item::Event(event) => self.say(&message!(MESSAGES, "event_days", event = self.name(event.name))),
            _ => self.name(key),
        }
    }

    /// Names a period that is one day, month, quarter or year.
    fn stretch(self, period: Period) -> Option<String> {
        if period.is_one_day() {
            return period.start.map(|day| self.date(day));
        }
        match period.as_months()? {
            (year, 1, 12) => Some(year.to_string()),
            (year, first, last) if first == last => Some(format!(
                "{} {year}",
                self.name(&Item::Month(first as usize).to_string())
            )),
            (year, first, last) if first + 2 == last && last % 3 == 0 => Some(self.say(&message!(
                MESSAGES,
                "quarter",
                number = i32::from(last / 3),
                year = year.to_string()
            ))),
            _ => None,
        }
    }

    pub(super) fn period(self, period: Period) -> String {
        let start = period.start.map(|day| self.date(day));
        let end = period.end.map(|day| self.date(day));
        self.say(&match (self.stretch(period), start, end) {
            (Some(year), ..) if matches!(period.as_months(), Some((_, 1, 12))) => message!(MESSAGES, "in_year", year),
            (Some(stretch), ..) => message!(MESSAGES, "in_stretch", stretch),
            (_, Some(start), Some(end)) => message!(MESSAGES, "from_to", start, end),
            (_, Some(start), None) => message!(MESSAGES, "since", start),
            (_, None, end) => message!(MESSAGES, "through", end = end.unwrap_or_default()),
        })
    }
}
