//! The SQL functions that this build of SQLite lacks.

use rusqlite::{
    Connection, Result,
    functions::{Aggregate, Context, FunctionFlags},
};
use serde::Serialize;

/// SQLite takes this count for any number of arguments.
const VARIADIC: i32 = -1;

pub(super) fn register(connection: &Connection) -> Result<()> {
    connection.create_scalar_function("translate", 3, FunctionFlags::SQLITE_DETERMINISTIC, translate)?;
    for (name, function) in [("sqrt", f64::sqrt as fn(f64) -> f64), ("floor", f64::floor)] {
        connection.create_scalar_function(name, 1, FunctionFlags::SQLITE_DETERMINISTIC, move |context| {
            Ok(context.get::<Option<f64>>(0)?.map(function))
        })?;
    }
    connection.create_aggregate_function(
        "percentile_cont",
        2,
        FunctionFlags::SQLITE_DETERMINISTIC,
        OfPairs(percentile),
    )?;
    connection.create_aggregate_function("corr", 2, FunctionFlags::SQLITE_DETERMINISTIC, OfPairs(correlation))?;
    connection.create_aggregate_function("describe", VARIADIC, FunctionFlags::SQLITE_DETERMINISTIC, Describe)?;
    connection.create_aggregate_function("first_by", 3, FunctionFlags::SQLITE_DETERMINISTIC, FirstBy)
}

/// Replaces each letter of the second argument by the matching one of the third, as PostgreSQL's `translate` does.
fn translate(context: &mut Context<'_>) -> Result<String> {
    let text: String = context.get(0)?;
    let from: String = context.get(1)?;
    let to: String = context.get(2)?;
    let mut translated = String::with_capacity(text.len());
    for letter in text.chars() {
        match from.chars().zip(to.chars()).find(|(original, _)| *original == letter) {
            Some((_, replacement)) => translated.push(replacement),
            None => translated.push(letter),
        }
    }
    Ok(translated)
}

type Pairs = Vec<(f64, f64)>;

/// An aggregate of two arguments, which leaves out the rows where either is null.
struct OfPairs(fn(Pairs) -> Option<f64>);

impl Aggregate<Pairs, Option<f64>> for OfPairs {
    fn init(&self, _: &mut Context<'_>) -> Result<Pairs> {
        Ok(Vec::new())
    }

    fn step(&self, context: &mut Context<'_>, pairs: &mut Pairs) -> Result<()> {
        pairs.extend(context.get::<Option<f64>>(0)?.zip(context.get::<Option<f64>>(1)?));
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, pairs: Option<Pairs>) -> Result<Option<f64>> {
        Ok(pairs.and_then(self.0))
    }
}

/// Each pair is a value and the fraction that is asked for, which is the same in all.
fn percentile(mut pairs: Pairs) -> Option<f64> {
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let place = pairs.first()?.1 * (pairs.len() - 1) as f64;
    let below = pairs.get(place.floor() as usize)?.0;
    let above = pairs.get(place.ceil() as usize)?.0;
    Some(below + (above - below) * place.fract())
}

/// Gives Pearson's coefficient, unless one of the variables never changes.
fn correlation(pairs: Pairs) -> Option<f64> {
    let mean_x = pairs.iter().map(|(x, _)| x).sum::<f64>() / pairs.len() as f64;
    let mean_y = pairs.iter().map(|(_, y)| y).sum::<f64>() / pairs.len() as f64;
    let mut products = 0.0;
    let mut squares_x = 0.0;
    let mut squares_y = 0.0;
    for (x, y) in pairs {
        products += (x - mean_x) * (y - mean_y);
        squares_x += (x - mean_x).powi(2);
        squares_y += (y - mean_y).powi(2);
    }
    Some(products / (squares_x * squares_y).sqrt()).filter(|coefficient| coefficient.is_finite())
}

/// `describe(x, y, …)` gives a JSON array with the [`Statistics`] of each argument's values, leaving out nulls. Over no
/// rows at all it gives an empty array, because SQLite then doesn't say how many arguments there were.
///
/// It takes several columns because SQLite runs a repeated aggregate once, but pays for each distinct one on every row.
struct Describe;

impl Aggregate<Vec<Vec<f64>>, String> for Describe {
    fn init(&self, context: &mut Context<'_>) -> Result<Vec<Vec<f64>>> {
        Ok(vec![Vec::new(); context.len()])
    }

    fn step(&self, context: &mut Context<'_>, columns: &mut Vec<Vec<f64>>) -> Result<()> {
        for (argument, column) in columns.iter_mut().enumerate() {
            if let Some(value) = context.get::<Option<f64>>(argument)? {
                column.push(value);
            }
        }
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, columns: Option<Vec<Vec<f64>>>) -> Result<String> {
        let statistics: Vec<Statistics> = columns.unwrap_or_default().into_iter().map(Statistics::of).collect();
        serde_json::to_string(&statistics).map_err(|error| rusqlite::Error::UserFunctionError(Box::new(error)))
    }
}

/// The figures of one column. A figure of too few values comes out as NaN, which is null in JSON.
#[derive(Serialize)]
struct Statistics {
    avg: f64,
    median: f64,
    /// The sample's standard deviation.
    stdev: f64,
    /// How many values are above zero.
    positive: usize,
}

impl Statistics {
    fn of(mut values: Vec<f64>) -> Self {
        // The sums come before the median, which reorders the values and so would change their rounding.
        let avg = values.iter().sum::<f64>() / values.len() as f64;
        let squares: f64 = values.iter().map(|value| (value - avg).powi(2)).sum();
        let stdev = (squares / values.len().saturating_sub(1) as f64).sqrt();
        let positive = values.iter().filter(|value| **value > 0.0).count();
        Self {
            avg,
            median: median(&mut values),
            stdev,
            positive,
        }
    }
}

/// Gives NaN if there are no values.
fn median(values: &mut [f64]) -> f64 {
    let count = values.len();
    if count == 0 {
        return f64::NAN;
    }
    let (below, middle, _) = values.select_nth_unstable_by(count / 2, f64::total_cmp);
    let upper = *middle;
    if count % 2 == 1 {
        return upper;
    }
    let lower = below.iter().copied().max_by(f64::total_cmp).unwrap_or(upper);
    lower.midpoint(upper)
}

/// `first_by(value, key, tiebreak)` gives the value of the row that sorts first.
struct FirstBy;

struct FirstRow {
    /// Its key and its tiebreak.
    order: (f64, f64),
    value: Option<f64>,
}

impl Aggregate<FirstRow, Option<f64>> for FirstBy {
    fn init(&self, _: &mut Context<'_>) -> Result<FirstRow> {
        Ok(FirstRow {
            order: (f64::INFINITY, 0.0),
            value: None,
        })
    }

    fn step(&self, context: &mut Context<'_>, first: &mut FirstRow) -> Result<()> {
        let order: (f64, f64) = (context.get(1)?, context.get(2)?);
        if order < first.order {
            *first = FirstRow {
                order,
                value: context.get(0)?,
            };
        }
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, first: Option<FirstRow>) -> Result<Option<f64>> {
        Ok(first.and_then(|first| first.value))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn query_json(sql: &str) -> Value {
        let connection = Connection::open_in_memory().unwrap();
        register(&connection).unwrap();
        let text: String = connection.query_row(sql, [], |row| row.get(0)).unwrap();
        serde_json::from_str(&text).unwrap()
    }

    #[test]
    fn describe_gives_each_argument_its_own_figures_and_leaves_out_nulls() {
        let rows = "VALUES (5, 4, NULL, NULL), (-3, NULL, 7, NULL), (1, 0, NULL, NULL), (NULL, 0, NULL, NULL), (NULL, 8, NULL, NULL)";
        let figures = query_json(&format!(
            "WITH t(a, b, c, d) AS ({rows}) SELECT describe(a, b, c, d) FROM t"
        ));
        assert_eq!(
            figures[0],
            json!({"avg": 1.0, "median": 1.0, "stdev": 4.0, "positive": 2})
        );
        assert_eq!(figures[1]["median"], 2.0);
        assert_eq!(figures[1]["positive"], 2);
        assert_eq!(
            figures[2],
            json!({"avg": 7.0, "median": 7.0, "stdev": null, "positive": 1})
        );
        assert_eq!(
            figures[3],
            json!({"avg": null, "median": null, "stdev": null, "positive": 0})
        );
    }

    #[test]
    fn describe_gives_nothing_over_no_rows() {
        assert_eq!(query_json("SELECT describe(1, 2) WHERE 0"), json!([]));
    }
}
