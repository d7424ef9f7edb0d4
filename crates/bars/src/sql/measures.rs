//! The columns of a group of candles, as each database computes them.

use sufler_domain::sql::Dialect;

use crate::{Grouping, Measure, Plan, SortKey, Stat};

/// SQLite runs a repeated aggregate once, and pays for each distinct one on every row, so one serves all the usual
/// columns.
const DESCRIBE: &str = "describe(range, change_pct, volume)";
/// This many standard errors on each side hold 95% of a normal distribution.
const Z: f64 = 1.959_963_984_540_054;

/// The columns of a `SELECT` that groups candles. A name that comes again is left out.
pub(super) struct Columns {
    dialect: Dialect,
    named: Vec<(String, String)>,
}

impl Columns {
    pub(super) fn new(dialect: Dialect) -> Self {
        let mut columns = Self {
            dialect,
            named: Vec::new(),
        };
        columns.add("count", "count(*)");
        columns
    }

    pub(super) fn of_groups(plan: &Plan, groupings: &[Grouping], dialect: Dialect) -> Self {
        let mut columns = Self::new(dialect);
        columns.add_usual();
        if !plan.is_by_hour() {
            columns.add("avg_return_pct", "avg(return_pct)");
        }
        if groupings.iter().all(|grouping| grouping.is_period()) {
            let open = dialect.first_by("open", "day", "0");
            let close = dialect.first_by("close", "-day", "0");
            columns.add(
                "total_change_pct",
                &format!("({close} - {open}) / nullif({open}, 0) * 100"),
            );
        }
        for measure in &plan.measures {
            columns.add_measure(*measure, plan);
        }
        if let Some((SortKey::Measure(measure), _)) = plan.order {
            columns.add_measure(measure, plan);
        }
        if let Some(measure) = plan.against_mean.filter(|_| !groupings.is_empty())
            && let Some((_, sql)) = columns.named.iter().find(|(name, _)| *name == measure.column())
        {
            columns.add("to_mean", &format!("({sql}) / nullif(avg({sql}) OVER (), 0)"));
        }
        columns
    }

    pub(super) fn add(&mut self, name: &str, sql: &str) {
        if self.named.iter().all(|(known, _)| known != name) {
            self.named.push((name.to_owned(), sql.to_owned()));
        }
    }

    /// Adds `{name}_pct` and the ends of its 95% Wilson interval, `{name}_low_pct` and `{name}_high_pct`.
    pub(super) fn add_rate(&mut self, name: &str, hits: &str, sample: &str) {
        let hits = format!("CAST({hits} AS DOUBLE PRECISION)");
        let sample = format!("nullif({sample}, 0)");
        self.add(&format!("{name}_pct"), &format!("{hits} / {sample} * 100"));
        let centre = format!("{hits} + {}", Z * Z / 2.0);
        let margin = format!("{Z} * sqrt({hits} * ({sample} - {hits}) / {sample} + {})", Z * Z / 4.0);
        let scale = format!("({sample} + {}) * 100", Z * Z);
        // With no hits, rounding would leave the lower end a hair below zero.
        self.add(
            &format!("{name}_low_pct"),
            &format!("abs({centre} - {margin}) / {scale}"),
        );
        self.add(&format!("{name}_high_pct"), &format!("({centre} + {margin}) / {scale}"));
    }

    pub(super) fn sql(&self) -> String {
        let columns: Vec<String> = self
            .named
            .iter()
            .map(|(name, sql)| format!("{sql} AS {name}"))
            .collect();
        columns.join(",\n  ")
    }

    fn add_usual(&mut self) {
        let dialect = self.dialect;
        let spell = |path_in_description: &str, in_postgres: &str| match dialect {
            Dialect::Sqlite => format!("{DESCRIBE} ->> '{path_in_description}'"),
            Dialect::Postgres => in_postgres.to_owned(),
        };
        self.add("avg_range", &spell("$[0].avg", "avg(range)"));
        self.add("avg_change_pct", &spell("$[1].avg", "avg(change_pct)"));
        self.add("avg_volume", &spell("$[2].avg", "avg(volume)"));
        self.add("median_range", &spell("$[0].median", &dialect.percentile("range", 0.5)));
        self.add("stdev_change_pct", &spell("$[1].stdev", "stddev_samp(change_pct)"));
        let rising = spell("$[1].positive", "count(*) FILTER (WHERE change_pct > 0)");
        self.add_rate("up", &rising, "count(*)");
    }

    fn add_measure(&mut self, measure: Measure, plan: &Plan) {
        let dialect = self.dialect;
        let column = measure.column();
        let figure = measure.field.map_or("", |figure| figure.name);
        let date_where_least = |key: &str| dialect.date(&dialect.first_by("day", key, "day"));
        match measure.stat {
            Stat::Mean => self.add(&column, &format!("avg({figure})")),
            Stat::Median => self.add(&column, &dialect.percentile(figure, 0.5)),
            Stat::Percentile => self.add(
                &column,
                &dialect.percentile(figure, measure.n.unwrap_or_default() / 100.0),
            ),
            Stat::Sum => self.add(&column, &format!("sum({figure})")),
            Stat::Stdev => self.add(&column, &dialect.stdev(figure)),
            Stat::Max => self.add(&column, &format!("max({figure})")),
            Stat::Min => self.add(&column, &format!("min({figure})")),
            Stat::First => self.add(&column, &dialect.first_by(figure, "day", "0")),
            Stat::Last => self.add(&column, &dialect.first_by(figure, "-day", "0")),
            Stat::Atr => {
                self.add(
                    &column,
                    &format!("max(CASE WHEN day = last_day THEN daily_{column} END)"),
                );
                self.add(&format!("avg_{figure}"), &format!("avg({figure})"));
            }
            Stat::Count => {}
            Stat::Share => {
                self.add_share("share", "hit");
                self.add("sample", "count(hit)");
                for part in plan.breakdown() {
                    self.add_share(part.name, part.name);
                }
            }
            Stat::Streak => {
                let longest = |day: &str| dialect.date(&dialect.first_by(day, "-run", "day"));
                self.add(&column, "CAST(max(run) AS BIGINT)");
                for (name, day) in [("streak_start", "coalesce(run_start, day)"), ("streak_end", "day")] {
                    self.add(name, &format!("CASE WHEN max(run) > 0 THEN {} END", longest(day)));
                }
            }
            Stat::Drawdown => {
                self.add(&column, "min(close / peak - 1) * 100");
                self.add("drawdown_date", &date_where_least("close / peak"));
            }
            Stat::Correlation => {
                self.add(&column, "corr(return_pct, other_return_pct)");
                self.add("sample", "count(return_pct + other_return_pct)");
            }
        }
        match (measure.stat, measure.field) {
            (Stat::Max, _) => self.add(
                &format!("{column}_date"),
                &date_where_least(&format!("coalesce(-{figure}, 1e300)")),
            ),
            (Stat::Min, _) => self.add(
                &format!("{column}_date"),
                &date_where_least(&format!("coalesce({figure}, 1e300)")),
            ),
            _ => {}
        }
    }

    fn add_share(&mut self, name: &str, flag: &str) {
        let hits = format!("count(*) FILTER (WHERE {flag} > 0)");
        self.add(&format!("{name}_count"), &hits);
        self.add_rate(name, &hits, &format!("count({flag})"));
    }
}
