//! What can be computed of a group of candles.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Figure;

const DEFAULT_ATR_DAYS: u16 = 14;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Measure {
    pub stat: Stat,
    /// The figure whose statistic it is. Those from `count` on have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<Figure>,
    /// The percentile, from 0 to 100, or the ATR's number of days.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub n: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stat {
    Mean,
    Median,
    Percentile,
    Sum,
    Stdev,
    Max,
    Min,
    First,
    Last,
    // The mean of a true range over the `n` days that end on the group's last.
    Atr,
    Count,
    // The share of the days that meet the counted conditions.
    Share,
    // The longest run of such days.
    Streak,
    Drawdown,
    Correlation,
}

impl Stat {
    pub fn takes_a_figure(self) -> bool {
        !matches!(
            self,
            Self::Count | Self::Share | Self::Streak | Self::Drawdown | Self::Correlation
        )
    }

    /// Tells whether it follows a group's days one after another.
    pub fn needs_days_in_order(self) -> bool {
        matches!(self, Self::Atr | Self::Streak | Self::Drawdown | Self::Correlation)
    }

    /// Tells whether it needs conditions to count.
    pub fn counts(self) -> bool {
        matches!(self, Self::Share | Self::Streak)
    }
}

impl Measure {
    pub fn new(stat: Stat) -> Self {
        Self {
            stat,
            field: None,
            n: None,
        }
    }

    pub fn of(stat: Stat, figure: Figure) -> Self {
        Self {
            field: Some(figure),
            ..Self::new(stat)
        }
    }

    pub fn with_field(self, figure: Figure) -> Self {
        Self {
            field: Some(figure),
            ..self
        }
    }

    pub fn with_n(self, n: f64) -> Self {
        Self { n: Some(n), ..self }
    }

    pub fn atr_days(self) -> u16 {
        self.n.map_or(DEFAULT_ATR_DAYS, |days| days as u16)
    }

    /// Gives the name of its column in a row.
    pub fn column(self) -> String {
        let figure = self.field.map_or("", |figure| figure.name);
        match self.stat {
            Stat::Mean => format!("avg_{figure}"),
            Stat::Median => format!("median_{figure}"),
            Stat::Percentile => format!("p{}_{figure}", self.n.unwrap_or_default()).replace('.', "_"),
            Stat::Sum => format!("sum_{figure}"),
            Stat::Stdev => format!("stdev_{figure}"),
            Stat::Max => format!("max_{figure}"),
            Stat::Min => format!("min_{figure}"),
            Stat::First => format!("first_{figure}"),
            Stat::Last => format!("last_{figure}"),
            Stat::Atr if figure.ends_with("_pct") => format!("atr{}_pct", self.atr_days()),
            Stat::Atr => format!("atr{}", self.atr_days()),
            Stat::Count => "count".to_owned(),
            Stat::Share => "share_pct".to_owned(),
            Stat::Streak => "streak_days".to_owned(),
            Stat::Drawdown => "drawdown_pct".to_owned(),
            Stat::Correlation => "correlation".to_owned(),
        }
    }
}
