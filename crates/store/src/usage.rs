//! Tokens and cost, summed by assistant and day (UTC).

use std::iter::Sum;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sufler_domain::Result;

use crate::Db;

/// What some calls to models have cost.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub calls: usize,
    pub prompt_tokens: usize,
    pub completion_tokens: usize,
    pub cost: f64,
}

#[derive(Debug, Clone)]
pub struct DailyUsage {
    pub day: Date,
    pub assistant: String,
    pub usage: Usage,
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut total = Self::default();
        for usage in all {
            total.calls += usage.calls;
            total.prompt_tokens = total.prompt_tokens.saturating_add(usage.prompt_tokens);
            total.completion_tokens = total.completion_tokens.saturating_add(usage.completion_tokens);
            total.cost += usage.cost;
        }
        total
    }
}

impl Db<'_> {
    /// Charges what was spent, less what has been charged for it in advance.
    pub fn charge(&self, assistant: &str, day: Date, spent: &Usage, prepaid: &Usage) -> Result<()> {
        let calls = spent.calls as i64 - prepaid.calls as i64;
        let prompt_tokens = spent.prompt_tokens as i64 - prepaid.prompt_tokens as i64;
        let completion_tokens = spent.completion_tokens as i64 - prepaid.completion_tokens as i64;
        let cost = spent.cost - prepaid.cost;
        let sql = "INSERT INTO usage VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (assistant, day) DO UPDATE SET
            calls = usage.calls + ?3, prompt_tokens = usage.prompt_tokens + ?4,
            completion_tokens = usage.completion_tokens + ?5, cost = usage.cost + ?6";
        self.execute(
            sql,
            &[&day, &assistant, &calls, &prompt_tokens, &completion_tokens, &cost],
        )?;
        Ok(())
    }

    /// Lists the days from `first` on, the latest first.
    pub fn usage_since(&self, first: Date) -> Result<Vec<DailyUsage>> {
        let sql = "SELECT day, assistant, calls, prompt_tokens, completion_tokens, cost FROM usage
            WHERE day >= ?1 AND calls > 0 ORDER BY day DESC, assistant";
        self.all(sql, &[&first], |row| {
            Ok(DailyUsage {
                day: row.take()?,
                assistant: row.take()?,
                usage: Usage {
                    calls: row.take()?,
                    prompt_tokens: row.take()?,
                    completion_tokens: row.take()?,
                    cost: row.take()?,
                },
            })
        })
    }
}
