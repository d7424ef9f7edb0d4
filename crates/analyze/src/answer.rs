//! Running a query: its plans, their rows, and the days that those rest on.

use serde_json::Value;
use sufler_bars::{Coverage, Direction, Plan, Row, Shape, Unit};
use sufler_domain::{Message, Result, message, sql::Database};

use crate::{
    MESSAGES,
    planner::{Leg, Planner},
    query::{ParsedQuery, Period, What},
};

/// It stands between the parts of a row's key.
pub(crate) const KEY_SEPARATOR: &str = " · ";

pub(crate) struct Answer<'a> {
    pub(crate) query: ParsedQuery,
    pub(crate) legs: Vec<Leg<'a>>,
    pub(crate) sql: String,
    pub(crate) rows: Vec<Row>,
    pub(crate) coverage: Coverage,
}

pub(crate) fn text<'a>(row: &'a Row, column: &str) -> &'a str {
    row.get(column).and_then(Value::as_str).unwrap_or_default()
}

pub(crate) fn value(row: &Row, column: &str) -> Option<f64> {
    row.get(column)?.as_f64()
}

impl<'a> Answer<'a> {
    /// The inner error is a refusal.
    pub(crate) async fn to(
        query: ParsedQuery,
        planner: Planner<'a>,
        database: &Database,
    ) -> Result<Result<Self, Message>> {
        let mut query = planner.with_default_session(query);
        if let Some(count) = query.last_days {
            // Only the last days' bars must be fine enough, and which days those are isn't known yet.
            let last_day = planner.series.iter().filter_map(|series| series.last_day()).max();
            query.period = Some(Period {
                start: last_day,
                end: None,
            });
            if let Some(leg) = planner.legs(&query).ok().and_then(|legs| legs.into_iter().next()) {
                let days = sufler_bars::last_days(database, leg.plan.source, count).await?;
                query.period = days.map(|(first, last)| Period::new(first, last));
            }
        }
        let legs = match planner.legs(&query) {
            Ok(legs) => legs,
            Err(refusal) => return Ok(Err(refusal)),
        };
        for leg in &legs {
            if lacks_volume(&query, &leg.plan, database).await? {
                return Ok(Err(message!(
                    MESSAGES,
                    "no_volume",
                    symbol = leg.series.instrument.symbol
                )));
            }
        }
        let mut answer = Self {
            query,
            legs,
            sql: String::new(),
            rows: Vec::new(),
            coverage: Coverage::default(),
        };
        answer.fetch(database).await?;
        Ok(Ok(answer))
    }

    /// A comparison's legs are run one by one, and their rows put together.
    async fn fetch(&mut self, database: &Database) -> Result<()> {
        // Symbols and sessions are compared on the same days; weekdays and years, on different ones.
        let share_days = self.legs.windows(2).any(|pair| {
            let [a, b] = [&pair[0].plan.source, &pair[1].plan.source];
            a.series != b.series || a.stretches != b.stretches
        });
        let mut statements = Vec::new();
        for leg in &self.legs {
            let found = sufler_bars::query(database, leg.plan.clone()).await?;
            for mut row in found.rows {
                match &leg.item {
                    Some(item) if self.query.group_by.is_some() => {
                        row["key"] = format!("{item}{KEY_SEPARATOR}{}", text(&row, "key")).into()
                    }
                    Some(item) => row["key"] = item.clone().into(),
                    None => {}
                }
                self.rows.push(row);
            }
            statements.push(found.sql);
            add_coverage(&mut self.coverage, found.coverage, share_days);
        }
        self.sql = statements.join(";\n\n");
        if let Some((key, dir)) = self.legs.get(1).and_then(|leg| leg.plan.order) {
            let sign = if dir == Direction::Desc { -1.0 } else { 1.0 };
            let rank = |row: &Row| value(row, &key.column()).map_or(f64::MAX, |value| sign * value);
            self.rows.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        }
        self.rows.truncate(self.query.top_n.unwrap_or(usize::MAX));
        Ok(())
    }
}

fn add_coverage(all: &mut Coverage, more: Coverage, share_days: bool) {
    let joined = |so_far: usize, more: usize| if share_days { so_far.max(more) } else { so_far + more };
    all.days = joined(all.days, more.days);
    all.candidates = joined(all.candidates, more.candidates);
    all.first = all.first.into_iter().chain(more.first).min();
    all.last = all.last.max(more.last);
    all.incomplete = joined(all.incomplete, more.incomplete);
    all.holes = all.holes.max(more.holes);
    all.without_volume = joined(all.without_volume, more.without_volume);
    all.jumps.extend(more.jumps);
    all.jumps.sort();
    all.jumps.dedup();
}

/// Tells whether a query is about volume, and its bars have none on any of the days in question.
async fn lacks_volume(query: &ParsedQuery, plan: &Plan, database: &Database) -> Result<bool> {
    if query.what != What::Volume && plan.figures().iter().all(|figure| figure.unit != Unit::Contracts) {
        return Ok(false);
    }
    let days = Plan {
        conditions: Vec::new(),
        counted: Vec::new(),
        measures: Vec::new(),
        shape: Shape::Days,
        order: None,
        limit: 0,
        ..plan.clone()
    };
    let coverage = sufler_bars::query(database, days).await?.coverage;
    Ok(coverage.days > 0 && coverage.without_volume == coverage.days)
}
