//! Tokens and cost, summed by assistant and day (UTC).

use jiff::civil::Date;
use serde::Serialize;
use sufler_domain::Result;

use crate::Db;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Spent {
    pub calls: usize,
    pub prompt_tokens: usize,
    pub completion_tokens: usize,
    pub cost: f64,
}

#[derive(Debug, Clone, Serialize)]
pub struct DailyUsage {
    pub day: Date,
    pub assistant: String,
    #[serde(flatten)]
    pub spent: Spent,
}

impl Db<'_> {
    pub fn add_usage(&self, assistant: &str, day: Date, spent: &Spent) -> Result<()> {
        self.execute(
            "INSERT INTO usage VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (assistant, day) DO UPDATE SET calls = usage.calls + ?3,
             prompt_tokens = usage.prompt_tokens + ?4, completion_tokens = usage.completion_tokens + ?5, cost = usage.cost + ?6",
            &[&day, &assistant, &spent.calls, &spent.prompt_tokens, &spent.completion_tokens, &spent.cost],
        )
        .map(drop)
    }

    /// The latest day first.
    pub fn usage_since(&self, first: Date) -> Result<Vec<DailyUsage>> {
        self.all("SELECT * FROM usage WHERE day >= ?1 ORDER BY day DESC, assistant", &[&first], |row| {
            let (day, assistant) = (row.take()?, row.take()?);
            Ok(DailyUsage {
                day,
                assistant,
                spent: Spent {
                    calls: row.take()?,
                    prompt_tokens: row.take()?,
                    completion_tokens: row.take()?,
                    cost: row.take()?,
                },
            })
        })
    }
}
