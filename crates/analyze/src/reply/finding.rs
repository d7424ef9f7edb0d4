//! What a result shows, said first: the figure itself, or the rows that stand out.

use sufler_bars::{Comparison, Direction, Figure, Grouping, Measure, Row, SortKey, Stat};
use sufler_domain::{Message, Table, message};
use sufler_lang::capitalised;

use super::{Teller, wording::Wording};
use crate::{
    MESSAGES,
    answer::{text, value},
    query::{GroupBy, What, figure_of},
};

/// A share of fewer days than this comes with a warning.
const MIN_RELIABLE_SAMPLE: f64 = 30.0;
/// From this ratio up, a figure is so many times the mean, and below it so many percent above.
const MIN_TIMES: f64 = 1.5;
/// A figure that is nearer to the mean than this share of it isn't set against it.
const MIN_DEPARTURE: f64 = 0.02;

/// If more rows than this share the first place, none stands out.
const MAX_TIED: usize = 3;

impl Teller<'_> {
    pub(crate) fn finding(&self) -> String {
        let query = &self.answer.query;
        let rows = &self.answer.rows;
        let mut paragraphs = Vec::new();
        match &rows[..] {
            [] => paragraphs.push(self.wording.say(&message!(MESSAGES, "no_days"))),
            _ if query.what.is_event_time() => paragraphs.extend(self.extremes()),
            _ if query.group_by == Some(GroupBy::Steps) => paragraphs.extend(self.commonest_step()),
            [row] if text(row, "key") == "all" => paragraphs.push(self.whole_period(row)),
            _ => {
                let lead: Vec<String> = self.count_of_days().into_iter().chain(self.standings()).collect();
                paragraphs.extend(Some(lead.join(" ")).filter(|lead| !lead.is_empty()));
                let is_told = rows.len() == 1 && query.what != What::Days && query.order_by.is_some();
                if rows.len() <= Table::TOLD_ROWS && !is_told {
                    let lines: Vec<String> = rows.iter().map(|row| self.line(row)).collect();
                    paragraphs.push(lines.join("\n"));
                }
            }
        }
        paragraphs.extend(self.sample_warning());
        paragraphs.join("\n\n")
    }

    /// Gives the columns that the reply tells of, the chief one first.
    pub(super) fn told_columns(&self) -> Vec<SortKey> {
        let query = &self.answer.query;
        let mean = |name| SortKey::Measure(Measure::of(Stat::Mean, Figure::built_in(name)));
        let mut keys = vec![query.main_key()];
        if query.what == What::Days {
            let asked = query.measures.iter().filter_map(|measure| measure.field);
            let tested = query
                .filters
                .conditions
                .iter()
                .filter(|condition| condition.days_before == 0)
                .map(|condition| condition.figure);
            let is_candle = figure_of(keys[0]).is_some_and(|figure| figure.unit == sufler_bars::Unit::Price);
            let usual = if is_candle {
                ["open", "high", "low", "close"]
            } else {
                ["range", "change_pct", "gap_pct", "volume"]
            };
            let figures = asked.chain(tested).chain(usual.map(Figure::built_in));
            keys.extend(figures.filter(|figure| !figure.is_flag()).map(SortKey::Figure));
        } else if query.measures.is_empty() {
            match query.what {
                What::Volatility => keys.push(SortKey::Measure(Measure::of(Stat::Median, Figure::built_in("range")))),
                What::Change => keys.push(mean("change_pct")),
                What::Volume => {}
                _ => keys.extend([
                    mean("range"),
                    query.key_for(Some(Figure::built_in("change_pct"))),
                    mean("change_pct"),
                    mean("volume"),
                ]),
            }
        } else {
            keys.extend(query.measures.iter().copied().map(SortKey::Measure));
        }
        let mut distinct = Vec::new();
        for key in keys {
            if !distinct.contains(&key) {
                distinct.push(key);
            }
        }
        distinct
    }

    fn whole_period(&self, row: &Row) -> String {
        let query = &self.answer.query;
        let mut sentences = Vec::new();
        for (place, key) in self.told_columns().into_iter().enumerate() {
            let name = match key {
                SortKey::Measure(measure) if !measure.stat.takes_a_figure() => self.wording.asked(measure, query),
                _ => self.wording.column(key),
            };
            let emphasis = if place == 0 { "**" } else { "" };
            sentences.push(format!("{}: {}.", capitalised(&name), self.amount(row, key, emphasis)));
        }
        let mut lines = vec![sentences.join(" ")];
        let breakdown = self.answer.legs[0]
            .plan
            .breakdown()
            .into_iter()
            .filter(|_| query.has_stat(Stat::Share));
        for part in breakdown {
            let rate = self.rate(row, part.name, "");
            lines.extend(rate.map(|rate| format!("- {}: {rate}", self.wording.name(part.name))));
        }
        if lines.len() > 1 {
            lines.insert(1, String::new());
        }
        lines.join("\n")
    }

    fn line(&self, row: &Row) -> String {
        let mut facts = Vec::new();
        for key in self
            .told_columns()
            .into_iter()
            .filter(|key| value(row, &key.column()).is_some())
        {
            facts.push(self.fact(row, key));
        }
        let says_its_days = self.answer.query.has_stat(Stat::Share) || self.answer.query.has_stat(Stat::Count);
        if let Some(count) = value(row, "count").filter(|_| !says_its_days) {
            facts.push(self.wording.days(count as usize));
        }
        format!("- **{}**: {}", self.wording.key(text(row, "key")), facts.join("; "))
    }

    pub(super) fn fact(&self, row: &Row, key: SortKey) -> String {
        format!("{} {}", self.wording.column(key), self.amount(row, key, ""))
    }

    /// Writes a row's value in a column, with what it needs to be read rightly: its sample, or its dates.
    fn amount(&self, row: &Row, key: SortKey, emphasis: &str) -> String {
        let wording = self.wording;
        let Some(number) = value(row, &key.column()) else {
            return wording.say(&message!(MESSAGES, "no_value"));
        };
        let amount = format!("{emphasis}{}{emphasis}", wording.amount(key, number));
        let date = |column: &str| wording.key(text(row, column));
        let SortKey::Measure(measure) = key else { return amount };
        let dated = match measure.stat {
            Stat::Share => return self.rate(row, "share", emphasis).unwrap_or(amount),
            Stat::Streak if number > 0.0 => message!(
                MESSAGES,
                "streak_dates",
                days = amount,
                start = date("streak_start"),
                end = date("streak_end")
            ),
            Stat::Drawdown if number < 0.0 => {
                message!(MESSAGES, "on_date", value = amount, date = date("drawdown_date"))
            }
            Stat::Max | Stat::Min => message!(
                MESSAGES,
                "on_date",
                value = amount,
                date = date(&format!("{}_date", key.column()))
            ),
            _ => return amount,
        };
        wording.say(&dated)
    }

    /// Writes a share with its count, its sample and its interval.
    pub(super) fn rate(&self, row: &Row, name: &str, emphasis: &str) -> Option<String> {
        let wording = self.wording;
        let [share, low, high] = ["", "_low", "_high"].map(|end| value(row, &format!("{name}{end}_pct")));
        let hits = value(row, &format!("{name}_count")).or(value(row, "count"))?;
        let sample = value(row, "sample").unwrap_or((hits / share? * 100.0).round());
        Some(wording.say(&message!(
            MESSAGES,
            "rate",
            share = format!("{emphasis}{}%{emphasis}", wording.number(share?, 1)),
            hits,
            sample = wording.number(sample, 0),
            low = wording.number(low?, 0),
            high = format!("{}%", wording.number(high?, 0)),
        )))
    }

    fn sample_warning(&self) -> Option<String> {
        let query = &self.answer.query;
        let rows = &self.answer.rows;
        let is_distribution = query.what.is_event_time() || query.group_by == Some(GroupBy::Steps);
        let has_small_row = rows
            .iter()
            .any(|row| value(row, "sample").is_some_and(|sample| sample < MIN_RELIABLE_SAMPLE));
        let warning = if is_distribution && !rows.is_empty() && (self.answer.coverage.days as f64) < MIN_RELIABLE_SAMPLE
        {
            message!(MESSAGES, "small_sample")
        } else if !query.has_stat(Stat::Share) || !has_small_row {
            return None;
        } else if rows.len() == 1 {
            message!(MESSAGES, "small_sample")
        } else {
            message!(MESSAGES, "small_groups")
        };
        Some(self.wording.say(&warning))
    }

    fn count_of_days(&self) -> Option<String> {
        let query = &self.answer.query;
        let coverage = &self.answer.coverage;
        let count = coverage.days;
        let sentence = if query.what != What::Days {
            return None;
        } else if !self.answer.legs[0].plan.conditions.is_empty() {
            message!(MESSAGES, "days_found", count, candidates = coverage.candidates)
        } else if query.top_n.is_none() && count > 1 {
            message!(MESSAGES, "days_listed", count)
        } else {
            return None;
        };
        Some(self.wording.say(&sentence))
    }

    /// Gives the row with the highest (`Desc`) or the lowest (`Asc`) value in a column. A tie goes to the earlier row.
    pub(super) fn extreme_row(&self, column: &str, dir: Direction) -> Option<&Row> {
        let sign = if dir == Direction::Desc { -1.0 } else { 1.0 };
        let valued = self
            .answer
            .rows
            .iter()
            .filter_map(|row| Some((row, sign * value(row, column)?)));
        valued.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(row, _)| row)
    }

    /// Gives the key of the row that the finding leads with.
    pub(crate) fn leader(&self) -> Option<String> {
        let query = &self.answer.query;
        let column = if query.what.is_event_time() {
            "count".to_owned()
        } else {
            query.main_key().column()
        };
        let first = self.answer.rows.first().filter(|_| query.order_by.is_some());
        Some(text(first.or(self.extreme_row(&column, self.telling_end()))?, "key").to_owned())
    }

    /// Gives the end that stands out in rows that nobody ranked: the low one for drawdowns and for days chosen as low.
    fn telling_end(&self) -> Direction {
        let query = &self.answer.query;
        let is_low = match query.main_key() {
            SortKey::Measure(measure) => measure.stat == Stat::Drawdown,
            SortKey::Figure(figure) => query.filters.conditions.iter().any(|condition| {
                let is_capped = matches!(condition.op, Comparison::Below | Comparison::AtMost);
                condition.figure == figure && condition.days_before == 0 && is_capped
            }),
            _ => false,
        };
        if is_low { Direction::Asc } else { Direction::Desc }
    }

    /// Tells of the winner, and of the other end too if all the rows are there and too many to tell.
    fn standings(&self) -> Vec<String> {
        let query = &self.answer.query;
        let rows = &self.answer.rows;
        let is_ranked = query.order_by.is_some() && query.sort_key() != Some(SortKey::Date);
        let is_short_list = rows.len() <= Table::TOLD_ROWS && query.what == What::Days;
        if !is_ranked && (rows.len() == 1 || is_short_list || query.top_n.is_some()) {
            return Vec::new();
        }
        let first = query
            .order_by
            .as_ref()
            .filter(|_| is_ranked)
            .map_or(self.telling_end(), |order| order.dir);
        let mut dirs = vec![first];
        if query.top_n.is_none() && rows.len() > Table::TOLD_ROWS {
            dirs.push(first.reversed());
        }
        dirs.into_iter().filter_map(|dir| self.standing(dir)).collect()
    }

    fn standing(&self, dir: Direction) -> Option<String> {
        let wording = self.wording;
        let column = self.answer.query.main_key();
        let row = self.extreme_row(&column.column(), dir)?;
        let shared = value(row, &column.column());
        let mut keys = Vec::new();
        for tied in self
            .answer
            .rows
            .iter()
            .filter(|other| value(other, &column.column()) == shared)
        {
            keys.push(wording.key(text(tied, "key")));
        }
        if keys.len() > MAX_TIED {
            return None;
        }
        let mut fact = self.fact(row, column);
        if let Some(ratio) = value(row, "to_mean").filter(|ratio| (ratio - 1.0).abs() >= MIN_DEPARTURE) {
            let percent = wording.number((ratio - 1.0).abs() * 100.0, 0);
            fact = wording.say(&match ratio {
                MIN_TIMES.. => message!(
                    MESSAGES,
                    "times_the_mean",
                    fact,
                    ratio = wording.number(ratio, 1),
                    count = (ratio * 10.0).round() / 10.0
                ),
                1.0.. => message!(MESSAGES, "above_the_mean", fact, percent),
                _ => message!(MESSAGES, "below_the_mean", fact, percent),
            });
        }
        let title = self.title(column, dir);
        Some(wording.say(&message!(MESSAGES, "standing", title, key = wording.list(keys), fact)))
    }

    /// Says what the row at one end of a ranking is, as in "the calmest hour".
    fn title(&self, column: SortKey, dir: Direction) -> Message {
        let query = &self.answer.query;
        let grouping = match (query.what, query.groupings()) {
            (What::Days, _) => Some(Grouping::Day),
            (what, [only]) if what != What::Compare => Some(*only),
            _ => None,
        };
        let is_plain = !matches!(column, SortKey::Measure(measure) if measure.stat == Stat::Stdev);
        let id = figure_of(column)
            .filter(|_| is_plain && grouping.is_some())
            .map(Wording::id_of);
        let group = self.wording.name(grouping.map_or("", Grouping::name));
        let gender = Wording::gender(grouping.map_or("", Grouping::name));
        if let SortKey::Measure(measure) = column {
            match (measure.stat, dir) {
                (Stat::Share, Direction::Desc) => return message!(MESSAGES, "most_often"),
                (Stat::Share, Direction::Asc) => return message!(MESSAGES, "least_often"),
                (Stat::Drawdown, Direction::Asc) => return message!(MESSAGES, "deepest"),
                (Stat::Drawdown, Direction::Desc) => return message!(MESSAGES, "shallowest"),
                _ => {}
            }
        }
        match (id, dir) {
            (Some("range" | "true_range"), Direction::Desc) => message!(MESSAGES, "most_volatile", gender, group),
            (Some("range" | "true_range"), Direction::Asc) => message!(MESSAGES, "calmest", gender, group),
            (Some("volume"), Direction::Desc) => message!(MESSAGES, "busiest", gender, group),
            (Some("volume"), Direction::Asc) => message!(MESSAGES, "thinnest", gender, group),
            // Among days that were chosen for their change, the best may be a deep fall.
            (Some("change" | "return"), Direction::Desc) if query.filters.conditions.is_empty() => {
                message!(MESSAGES, "best", gender, group)
            }
            (Some("change" | "return"), Direction::Asc) if query.filters.conditions.is_empty() => {
                message!(MESSAGES, "worst", gender, group)
            }
            (_, Direction::Desc) => message!(MESSAGES, "highest"),
            (_, Direction::Asc) => message!(MESSAGES, "lowest"),
        }
    }

    fn commonest_step(&self) -> Option<String> {
        let wording = self.wording;
        let figure = self.answer.query.main_figure();
        let row = self.extreme_row("count", Direction::Desc)?;
        let [from, to] = [value(row, "step_from")?, value(row, "step_to")?].map(|end| wording.number(end, 4));
        let to = if figure.unit == sufler_bars::Unit::Percent {
            to + "%"
        } else {
            to
        };
        let rate = self.rate(row, "share", "")?;
        Some(wording.say(&message!(
            MESSAGES,
            "commonest_step",
            figure = wording.column(SortKey::Figure(figure)),
            from,
            to,
            rate
        )))
    }

    fn extremes(&self) -> Option<String> {
        let wording = self.wording;
        let (side, dir) = if self.answer.query.what == What::EventTimeHigh {
            ("high", Direction::Desc)
        } else {
            ("low", Direction::Asc)
        };
        let usual = self.extreme_row("count", Direction::Desc)?;
        let own = self.extreme_row("extreme", dir)?;
        let mut sentences = Vec::new();
        if self.answer.coverage.days > 1 {
            let rate = self.rate(usual, "share", "")?;
            sentences.push(wording.say(&message!(
                MESSAGES,
                "usual_extreme",
                side,
                hour = text(usual, "key"),
                rate
            )));
        }
        // The top hours may not hold the period's own extreme.
        if self.answer.query.top_n.is_none() {
            let price = wording.number(value(own, "extreme")?, 4);
            let day = wording.key(text(own, "extreme_date"));
            sentences.push(wording.say(&message!(
                MESSAGES,
                "own_extreme",
                side,
                price,
                day,
                time = text(own, "extreme_time")
            )));
        }
        Some(sentences.join(" "))
    }
}
