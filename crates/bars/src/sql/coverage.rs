//! Finding out which days a query's rows rest on.

use jiff::civil::Date;
use sufler_domain::{
    Result,
    sql::{Params, Transaction},
};

use super::days::Days;
use crate::{Coverage, model::is_jump};

/// A day is incomplete if its bars span less than this share of the usual time.
const MIN_COMPLETE_SHARE: f64 = 0.9;
/// Two days that lie further apart than this have a hole between them.
const MAX_PAUSE_DAYS: i64 = 5;

struct Day {
    date: Date,
    /// The minutes from the start of its first bar to the end of its last.
    extent: i64,
    open: f64,
    close: f64,
    volume: Option<f64>,
    is_candidate: bool,
    is_chosen: bool,
}

pub(super) fn coverage(transaction: Transaction<'_>, days: &Days, params: Params<'_>) -> Result<Coverage> {
    let Days {
        with,
        dates_filter,
        figures_filter,
        ..
    } = days;
    let sql = format!(
        "{with} SELECT day, extent, open, close, volume, CASE WHEN {dates_filter} THEN 1 ELSE 0 END,
           CASE WHEN {dates_filter} AND {figures_filter} THEN 1 ELSE 0 END
         FROM days JOIN calendar USING (day) ORDER BY day"
    );
    let days = transaction.all(&sql, params, |row| {
        Ok(Day {
            date: row.take()?,
            extent: row.take()?,
            open: row.take()?,
            close: row.take()?,
            volume: row.take()?,
            is_candidate: row.take()?,
            is_chosen: row.take()?,
        })
    })?;
    Ok(Coverage {
        candidates: days.iter().filter(|day| day.is_candidate).count(),
        ..summarize(&days).unwrap_or_default()
    })
}

/// Gives `None` if no day is chosen.
fn summarize(days: &[Day]) -> Option<Coverage> {
    let first = days.iter().position(|day| day.is_chosen)?;
    let last = days.iter().rposition(|day| day.is_chosen)?;
    let chosen: Vec<&Day> = days.iter().filter(|day| day.is_chosen).collect();
    let usual_extent = median(days.iter().map(|day| day.extent as f64).collect())?;
    let pauses = days[first..=last]
        .windows(2)
        .map(|pair| pair[1].date.duration_since(pair[0].date));
    // The first day's gap is measured from the day before it.
    let jumps = days[first.saturating_sub(1)..=last]
        .windows(2)
        .filter(|pair| is_jump(pair[0].close, pair[1].open));
    Some(Coverage {
        days: chosen.len(),
        first: Some(days[first].date),
        last: Some(days[last].date),
        incomplete: chosen
            .iter()
            .filter(|day| (day.extent as f64) < MIN_COMPLETE_SHARE * usual_extent)
            .count(),
        holes: pauses.filter(|pause| pause.as_hours() / 24 > MAX_PAUSE_DAYS).count(),
        without_volume: chosen.iter().filter(|day| day.volume.is_none()).count(),
        jumps: jumps.map(|pair| pair[1].date).collect(),
        ..Coverage::default()
    })
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    let count = values.len();
    let low = *values
        .select_nth_unstable_by(count.checked_sub(1)? / 2, f64::total_cmp)
        .1;
    let high = *values.select_nth_unstable_by(count / 2, f64::total_cmp).1;
    Some(low.midpoint(high))
}
