//! The tool that lists the live series.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sufler_domain::{Message, Result, ToolContext, ToolOutput, message};

use crate::{DAY_MINUTES, MESSAGES, Resolution, Series, sql};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Input {}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "BarSeriesList")]
pub(super) struct Output {
    series: Vec<SeriesSummary>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "BarSeries")]
struct SeriesSummary {
    symbol: String,
    /// Whether its bars are made up, for the demo.
    synthetic: bool,
    #[schemars(with = "Option<String>", extend("format" = "date"))]
    first: Option<Date>,
    #[schemars(with = "Option<String>", extend("format" = "date"))]
    last: Option<Date>,
    days: usize,
    can_undo: bool,
    /// Whether some of its bars are on the wrong trading days.
    import_again: bool,
}

pub(super) async fn run(_input: Input, context: ToolContext) -> Result<ToolOutput<Output>> {
    let all = context.database.read(sql::series::live).await?;
    let mut text: String = all.iter().map(describe).collect();
    if all.is_empty() {
        let advice = message!(MESSAGES, "list_empty");
        text = format!("{advice}\n");
    }
    Ok(ToolOutput {
        text,
        value: Output {
            series: all.iter().map(summarize).collect(),
        },
    })
}

fn summarize(series: &Series) -> SeriesSummary {
    SeriesSummary {
        symbol: series.instrument.symbol.clone(),
        synthetic: series.synthetic,
        first: series.first_day(),
        last: series.last_day(),
        days: series.resolutions.iter().map(|resolution| resolution.days).sum(),
        can_undo: series.can_undo,
        import_again: series.is_outdated,
    }
}

/// Gives a heading, and an indented line for each resolution.
fn describe(series: &Series) -> String {
    let mut text = format!("{}\n", heading(series));
    for resolution in &series.resolutions {
        text += &format!("  {}\n", describe_resolution(resolution));
    }
    if series.is_outdated {
        let advice = message!(MESSAGES, "list_outdated");
        text += &format!("  {advice}\n");
    }
    text
}

fn heading(series: &Series) -> Message {
    let symbol = &series.instrument.symbol;
    let hours = series.instrument.day.to_string();
    let Some(zone) = &series.instrument.timezone else {
        // A made-up series is of a configured instrument, which always has a zone.
        return message!(MESSAGES, "list_series_without_zone", symbol, hours);
    };
    if series.synthetic {
        return message!(MESSAGES, "list_synthetic_series", symbol, zone, hours);
    }
    message!(MESSAGES, "list_series", symbol, zone, hours)
}

fn describe_resolution(resolution: &Resolution) -> Message {
    let first = resolution.first.to_string();
    let last = resolution.last.to_string();
    let days = resolution.days;
    if resolution.span == DAY_MINUTES {
        return message!(MESSAGES, "list_daily_bars", first, last, days);
    }
    message!(
        MESSAGES,
        "list_intraday_bars",
        first,
        last,
        days,
        minutes = resolution.span
    )
}
