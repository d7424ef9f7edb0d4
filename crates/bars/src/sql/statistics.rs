//! The figures of a group of candles, as each database computes them.

use sufler_domain::sql::Dialect;

/// SQLite runs a repeated aggregate once, and pays for each distinct one on every row, so one serves all the figures.
const DESCRIBE: &str = "describe(range, change_pct, volume)";

const COUNT_AS_REAL: &str = "CAST(count(*) AS DOUBLE PRECISION)";

/// Writes the columns of a `SELECT` that groups candles, which have `range`, `change_pct` and `volume`.
pub(super) fn statistics(dialect: Dialect) -> String {
    let spell = |path_in_description: &str, in_postgres: &str| match dialect {
        Dialect::Sqlite => format!("{DESCRIBE} ->> '{path_in_description}'"),
        Dialect::Postgres => in_postgres.to_owned(),
    };
    let rising = spell("$[1].positive", "count(*) FILTER (WHERE change_pct > 0)");
    let figures = [
        ("avg_range", spell("$[0].avg", "avg(range)")),
        ("avg_change_pct", spell("$[1].avg", "avg(change_pct)")),
        ("avg_volume", spell("$[2].avg", "avg(volume)")),
        (
            "median_range",
            spell("$[0].median", "percentile_cont(0.5) WITHIN GROUP (ORDER BY range)"),
        ),
        ("stdev_change_pct", spell("$[1].stdev", "stddev_samp(change_pct)")),
        // SQLite's `->>` binds more tightly than a division.
        ("up_pct", format!("{rising} / {COUNT_AS_REAL} * 100")),
    ];
    let mut columns = String::from("count(*) AS count");
    for (name, expression) in figures {
        columns += &format!(",\n  {expression} AS {name}");
    }
    columns
}
