//! The little SQL that the two databases spell differently. Arguments and results are SQL expressions.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Sqlite,
    Postgres,
}

impl Dialect {
    /// Writes an aggregate that gives `value` in the row that sorts first by `key`, and then by `tiebreak`.
    pub fn first_by(self, value: &str, key: &str, tiebreak: &str) -> String {
        match self {
            Self::Sqlite => format!("first_by({value}, {key}, {tiebreak})"),
            Self::Postgres => format!("(min(ARRAY[{key}, {tiebreak}, {value}]))[3]"),
        }
    }

    /// Writes an aggregate that interpolates between the two values nearest to a fraction of the way through them.
    pub fn percentile(self, value: &str, fraction: f64) -> String {
        match self {
            Self::Sqlite => format!("percentile_cont({value}, {fraction:?})"),
            Self::Postgres => format!("percentile_cont({fraction:?}) WITHIN GROUP (ORDER BY {value})"),
        }
    }

    /// Writes the aggregate for a sample's standard deviation.
    pub fn stdev(self, value: &str) -> String {
        match self {
            Self::Sqlite => format!("describe({value}) ->> '$[0].stdev'"),
            Self::Postgres => format!("stddev_samp({value})"),
        }
    }

    pub fn two_digits(self, number: &str) -> String {
        match self {
            Self::Sqlite => format!("printf('%02d', {number})"),
            Self::Postgres => format!("to_char({number}, 'FM00')"),
        }
    }

    /// Writes a date such as `2024-03-08`, from days since 1970.
    pub fn date(self, day: &str) -> String {
        match self {
            Self::Sqlite => format!("date({day} * 86400, 'unixepoch')"),
            Self::Postgres => format!("to_char(to_timestamp({day} * 86400) AT TIME ZONE 'UTC', 'YYYY-MM-DD')"),
        }
    }

    /// Writes a time such as `09:30`, from minutes since a midnight.
    pub fn clock(self, minutes: &str) -> String {
        match self {
            Self::Sqlite => format!("strftime('%H:%M', ({minutes}) * 60, 'unixepoch')"),
            Self::Postgres => format!("to_char(to_timestamp(({minutes}) * 60) AT TIME ZONE 'UTC', 'HH24:MI')"),
        }
    }

    pub fn contains(self, text: &str, part: &str) -> String {
        match self {
            Self::Sqlite => format!("instr({text}, {part}) > 0"),
            Self::Postgres => format!("strpos({text}, {part}) > 0"),
        }
    }

    /// Writes a query for the strings of a JSON array.
    pub fn items(self, array: &str) -> String {
        match self {
            Self::Sqlite => format!("SELECT value FROM json_each({array})"),
            Self::Postgres => format!("SELECT json_array_elements_text(CAST({array} AS json))"),
        }
    }
}
