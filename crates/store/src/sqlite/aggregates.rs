//! The functions that this build of SQLite lacks.

use rusqlite::{
    Connection, Result,
    functions::{Aggregate, Context, FunctionFlags},
};

pub(crate) fn register(connection: &Connection) -> Result<()> {
    let root = |context: &mut Context<'_>| Ok(context.get::<Option<f64>>(0)?.map(f64::sqrt));
    connection.create_scalar_function("sqrt", 1, FunctionFlags::SQLITE_DETERMINISTIC, root)?;
    connection.create_scalar_function("translate", 3, FunctionFlags::SQLITE_DETERMINISTIC, translate)?;
    connection.create_aggregate_function("median", 1, FunctionFlags::SQLITE_DETERMINISTIC, Median)?;
    connection.create_aggregate_function("first_by", 3, FunctionFlags::SQLITE_DETERMINISTIC, FirstBy)
}

/// As in PostgreSQL: replaces each letter of the second argument by the matching one of the third.
fn translate(context: &mut Context<'_>) -> Result<String> {
    let (text, from, to): (String, String, String) = (context.get(0)?, context.get(1)?, context.get(2)?);
    let replace = |letter| from.chars().zip(to.chars()).find(|(from, _)| *from == letter).map_or(letter, |(_, to)| to);
    Ok(text.chars().map(replace).collect())
}

struct Median;

impl Aggregate<Vec<f64>, Option<f64>> for Median {
    fn init(&self, _: &mut Context<'_>) -> Result<Vec<f64>> {
        Ok(Vec::new())
    }

    fn step(&self, context: &mut Context<'_>, values: &mut Vec<f64>) -> Result<()> {
        context.get(0).map(|value| values.push(value))
    }

    fn finalize(&self, _: &mut Context<'_>, values: Option<Vec<f64>>) -> Result<Option<f64>> {
        Ok(values.map(|mut values| {
            let middles = [(values.len() - 1) / 2, values.len() / 2];
            middles.map(|middle| *values.select_nth_unstable_by(middle, f64::total_cmp).1).iter().sum::<f64>() / 2.0
        }))
    }
}

/// `first_by(value, key, tiebreak)`: the value of the row that sorts first.
struct FirstBy;

impl Aggregate<((f64, f64), Option<f64>), Option<f64>> for FirstBy {
    fn init(&self, _: &mut Context<'_>) -> Result<((f64, f64), Option<f64>)> {
        Ok(((f64::INFINITY, 0.0), None))
    }

    fn step(&self, context: &mut Context<'_>, first: &mut ((f64, f64), Option<f64>)) -> Result<()> {
        let order = (context.get(1)?, context.get(2)?);
        if order < first.0 {
            *first = (order, context.get(0)?);
        }
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, first: Option<((f64, f64), Option<f64>)>) -> Result<Option<f64>> {
        Ok(first.and_then(|(_, value)| value))
    }
}
