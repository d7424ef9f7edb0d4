//! Every report, computed from the bars with loops and no SQL.

use std::collections::BTreeMap;

use jiff::civil::Date;
use sufler_bars::{Bar, Comparison, Condition, Grouping, Hours, Instrument, MONTHS, Measure, Stat};

use crate::query::{ParsedQuery, Weekday, What};

pub(super) type Row = BTreeMap<String, Option<f64>>;

#[derive(Clone, Copy)]
struct Candle {
    day: Date,
    hour: u16,
    open: f64,
    high: f64,
    low: f64,
    close: f64,
    volume: f64,
}

#[derive(Clone)]
struct Day {
    candle: Candle,
    hours: Vec<Candle>,
    previous: Option<Candle>,
    /// Whether a bar after the opening range went above it, and whether one went below.
    breaks: Option<(bool, bool)>,
}

fn candle(bars: &[&Bar], instrument: &Instrument) -> Option<Candle> {
    Some(Candle {
        day: bars.first()?.day,
        hour: instrument.day.clock(bars[0].minute).0 / 60,
        open: bars[0].open,
        high: bars.iter().map(|bar| bar.high).fold(f64::MIN, f64::max),
        low: bars.iter().map(|bar| bar.low).fold(f64::MAX, f64::min),
        close: bars.last()?.close,
        volume: bars.iter().map(|bar| bar.volume).sum(),
    })
}

fn days(query: &ParsedQuery, bars: &[Bar], instrument: &Instrument) -> Vec<Day> {
    let session = query.filters.session.iter().map(|name| instrument.sessions[name]);
    let windows: Vec<Hours> = session.chain(query.filters.time).collect();
    let counts = |minute: u16| windows.iter().all(|window| window.holds(instrument.day.clock(minute)));
    let start = (0..).find(|minute| counts(*minute)).unwrap();
    let opening_end = (start..)
        .find(|minute| !counts(*minute) || *minute == start + query.opening_minutes.unwrap_or(15))
        .unwrap();
    let mut days: Vec<Day> = Vec::new();
    for own in bars.chunk_by(|a, b| a.day == b.day) {
        let own: Vec<&Bar> = own.iter().filter(|bar| counts(bar.minute)).collect();
        let Some(whole) = candle(&own, instrument) else {
            continue;
        };
        let (first, later): (Vec<&Bar>, Vec<&Bar>) = own.iter().partition(|bar| bar.minute < opening_end);
        let hour = |bar: &Bar| instrument.day.clock(bar.minute).0 / 60;
        days.push(Day {
            candle: whole,
            hours: own
                .chunk_by(|a, b| hour(a) == hour(b))
                .filter_map(|bars| candle(bars, instrument))
                .collect(),
            previous: days
                .last()
                .map(|day| day.candle)
                .filter(|before| whole.day.duration_since(before.day).as_hours() <= 7 * 24),
            breaks: candle(&first, instrument).map(|range| {
                (
                    later.iter().any(|bar| bar.high > range.high),
                    later.iter().any(|bar| bar.low < range.low),
                )
            }),
        });
    }
    days
}

fn figure(day: &Day, name: &str) -> Option<f64> {
    let Candle {
        day: date,
        open,
        high,
        low,
        close,
        volume,
        ..
    } = day.candle;
    let flag = |holds: bool| Some(f64::from(holds));
    let (stem, is_percent) = name
        .strip_suffix("_pct")
        .map_or((name.trim_end_matches("_points"), false), |stem| (stem, true));
    let (points, base) = match stem.trim_end_matches("_size") {
        "open" => return Some(open),
        "high" => return Some(high),
        "low" => return Some(low),
        "close" => return Some(close),
        "volume" => return Some(volume),
        "opex" => return flag(date.nth_weekday_of_month(3, jiff::civil::Weekday::Friday).unwrap() == date),
        "fomc" => return flag(["2024-03-20", "2024-05-01"].contains(&date.to_string().as_str())),
        // 29 March was Good Friday.
        "month_end" => return flag(["2024-02-29", "2024-03-28", "2024-04-30"].contains(&date.to_string().as_str())),
        "range" => (high - low, open),
        "change" => (close - open, open),
        "true_range" => (
            day.previous
                .map_or(high - low, |before| high.max(before.close) - low.min(before.close)),
            open,
        ),
        "return" => (close - day.previous?.close, day.previous?.close),
        "gap" => (open - day.previous?.close, day.previous?.close),
        "gap_filled" if open > day.previous?.close => return flag(low <= day.previous?.close),
        "gap_filled" if open < day.previous?.close => return flag(high >= day.previous?.close),
        "gap_filled" => return None,
        "inside_day" => return flag(high < day.previous?.high && low > day.previous?.low),
        "outside_day" => return flag(high > day.previous?.high && low < day.previous?.low),
        _ => {
            let (family, side) = name.split_once('_').unwrap();
            let (up, down) = if family == "opening" {
                day.breaks?
            } else {
                (high > day.previous?.high, low < day.previous?.low)
            };
            return flag(match side {
                "any" => up || down,
                "up" | "high" => up,
                "down" | "low" => down,
                "up_only" | "high_only" => up && !down,
                "down_only" | "low_only" => down && !up,
                "both" => up && down,
                _ => !up && !down,
            });
        }
    };
    let points = if stem.ends_with("_size") { points.abs() } else { points };
    Some(if is_percent { points / base * 100.0 } else { points })
}

/// Gives the `count` days that end at a place, if no break lies among them.
fn chain(days: &[Day], end: usize, count: usize) -> Option<&[Day]> {
    let chain = &days[(end + 1).checked_sub(count)?..=end];
    chain[1..].iter().all(|day| day.previous.is_some()).then_some(chain)
}

fn holds(days: &[Day], place: usize, condition: &Condition) -> Option<bool> {
    let test = |day: &Day| {
        let value = figure(day, condition.figure.name)?;
        Some(match condition.op {
            Comparison::Above => value > condition.value,
            Comparison::AtLeast => value >= condition.value,
            Comparison::Below => value < condition.value,
            Comparison::AtMost => value <= condition.value,
        })
    };
    match usize::from(condition.days_before) {
        0 => test(&days[place]),
        count => Some(
            chain(days, place, count + 1).is_some_and(|chain| chain[..count].iter().all(|day| test(day) == Some(true))),
        ),
    }
}

fn key(candle: &Candle, grouping: Grouping) -> String {
    let day = candle.day;
    match grouping {
        Grouping::Hour => format!("{:02}", candle.hour),
        Grouping::Day => day.to_string(),
        Grouping::Weekday => day.strftime("%A").to_string().to_lowercase(),
        Grouping::Week => day.strftime("%G-W%V").to_string(),
        Grouping::Month => day.strftime("%Y-%m").to_string(),
        Grouping::MonthOfYear => MONTHS[day.month() as usize - 1].to_owned(),
        Grouping::Quarter => format!("{}-Q{}", day.year(), (day.month() + 2) / 3),
        Grouping::Year => day.year().to_string(),
    }
}

/// Gives the rows by their keys. `other` is the symbol that a correlation is with.
pub(super) fn rows(query: &ParsedQuery, bars: &[Bar], other: &[Bar], instrument: &Instrument) -> BTreeMap<String, Row> {
    let all = days(query, bars, instrument);
    let others = days(query, other, instrument);
    let filters = &query.filters;
    let period = query.period.unwrap_or_default();
    let mut groups = BTreeMap::<String, Vec<(usize, Day)>>::new();
    for (place, day) in all.iter().enumerate() {
        let date = day.candle.day;
        let weekday = Weekday::ALL[date.weekday().to_monday_zero_offset() as usize];
        let is_in_period = match query.last_days {
            Some(count) => place + count >= all.len(),
            None => period.start.is_none_or(|start| start <= date) && period.end.is_none_or(|end| date <= end),
        };
        let is_chosen = is_in_period
            && (filters.weekdays.is_empty() || filters.weekdays.contains(&weekday))
            && (filters.months.is_empty() || filters.months.contains(&(date.month() as usize)))
            && filters.event.is_none_or(|event| figure(day, event.name) == Some(1.0))
            && filters
                .conditions
                .iter()
                .all(|condition| holds(&all, place, condition) == Some(true));
        let candles = if query.groupings().contains(&Grouping::Hour) {
            day.hours.clone()
        } else {
            vec![day.candle]
        };
        for candle in candles.into_iter().filter(|_| is_chosen) {
            let keys: Vec<String> = query
                .groupings()
                .iter()
                .map(|grouping| key(&candle, *grouping))
                .collect();
            let key = match query.what {
                What::Days => date.to_string(),
                _ if keys.is_empty() => "all".to_owned(),
                _ => keys.join(" · "),
            };
            groups
                .entry(key)
                .or_default()
                .push((place, Day { candle, ..day.clone() }));
        }
    }
    let mut rows = BTreeMap::new();
    for (key, group) in groups {
        let mut row = Row::new();
        if query.what == What::Days {
            let asked = query.measures.iter().filter_map(|measure| Some(measure.field?.name));
            for name in asked.chain([
                "open",
                "close",
                "range",
                "change_pct",
                "gap_pct",
                "return_pct",
                "volume",
            ]) {
                row.insert(name.to_owned(), figure(&group[0].1, name));
            }
        } else {
            row.insert("count".to_owned(), Some(group.len() as f64));
            let usual = ["range", "change_pct", "volume"]
                .map(|name| Measure::of(Stat::Mean, sufler_bars::Figure::built_in(name)));
            for measure in usual.iter().chain(&query.measures) {
                add_measure(&mut row, *measure, &group, query, [&all, &others]);
            }
        }
        rows.insert(key, row);
    }
    rows
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

fn covariance(a: &[f64], b: &[f64]) -> Option<f64> {
    let (mean_a, mean_b) = (mean(a)?, mean(b)?);
    let products: f64 = a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b)).sum();
    (a.len() > 1).then(|| products / (a.len() - 1) as f64)
}

fn add_measure(
    row: &mut Row,
    measure: Measure,
    group: &[(usize, Day)],
    query: &ParsedQuery,
    [all, others]: [&[Day]; 2],
) {
    let name = measure.field.map_or("close", |figure| figure.name);
    let values: Vec<f64> = group.iter().filter_map(|(_, day)| figure(day, name)).collect();
    let mut sorted = values.clone();
    sorted.sort_by(f64::total_cmp);
    let percentile = |p: f64| {
        let place = sorted.len().checked_sub(1)? as f64 * p / 100.0;
        Some(sorted[place as usize] + (sorted[place.ceil() as usize] - sorted[place as usize]) * place.fract())
    };
    let hit = |place: usize| {
        let tests: Option<Vec<bool>> = query
            .counted
            .iter()
            .map(|condition| holds(all, place, condition))
            .collect();
        Some(tests?.iter().all(|holds| *holds))
    };
    let value = match measure.stat {
        Stat::Mean => mean(&values),
        Stat::Median => percentile(50.0),
        Stat::Percentile => percentile(measure.n.unwrap()),
        Stat::Sum => mean(&values).map(|_| values.iter().sum()),
        Stat::Stdev => covariance(&values, &values).map(f64::sqrt),
        Stat::Max => sorted.last().copied(),
        Stat::Min => sorted.first().copied(),
        Stat::First => values.first().copied(),
        Stat::Last => values.last().copied(),
        Stat::Count => Some(group.len() as f64),
        Stat::Atr => chain(all, group.last().unwrap().0, measure.atr_days().into())
            .and_then(|chain| mean(&chain.iter().filter_map(|day| figure(day, name)).collect::<Vec<_>>())),
        Stat::Share => {
            let hits: Vec<f64> = group
                .iter()
                .filter_map(|(place, _)| hit(*place).map(f64::from))
                .collect();
            let n = hits.len() as f64;
            let z: f64 = 1.959_964;
            for (end, sign) in [("share_low_pct", -1.0), ("share_high_pct", 1.0)] {
                let wilson = |p: f64| {
                    (p + z * z / (2.0 * n) + sign * z * (p * (1.0 - p) / n + z * z / (4.0 * n * n)).sqrt())
                        / (1.0 + z * z / n)
                };
                row.insert(end.to_owned(), mean(&hits).map(|p| wilson(p) * 100.0));
            }
            row.insert("sample".to_owned(), Some(n));
            row.insert("share_count".to_owned(), Some(hits.iter().sum()));
            mean(&hits).map(|share| share * 100.0)
        }
        Stat::Streak => {
            let mut longest = 0.0_f64;
            let mut run = 0.0;
            let mut before = 0;
            for (place, _) in group {
                let is_unbroken = chain(all, *place, place + 1 - before).is_some();
                run = if hit(*place) != Some(true) {
                    0.0
                } else if is_unbroken {
                    run + 1.0
                } else {
                    1.0
                };
                longest = longest.max(run);
                before = *place;
            }
            Some(longest)
        }
        Stat::Drawdown => {
            let falls =
                (0..values.len()).map(|end| values[end] / values[..=end].iter().copied().fold(0.0, f64::max) - 1.0);
            Some(falls.fold(0.0, f64::min) * 100.0)
        }
        Stat::Correlation => {
            let pair = |day: &Day| {
                let other = others.iter().find(|other| other.candle.day == day.candle.day)?;
                figure(day, "return_pct").zip(figure(other, "return_pct"))
            };
            let (a, b): (Vec<f64>, Vec<f64>) = group.iter().filter_map(|(_, day)| pair(day)).unzip();
            covariance(&a, &b).map(|both| both / (covariance(&a, &a).unwrap() * covariance(&b, &b).unwrap()).sqrt())
        }
    };
    row.insert(measure.column(), value);
}
