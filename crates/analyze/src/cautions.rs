//! What in the bars should make one doubt an answer, or read it otherwise.

use jiff::civil::Date;
use sufler_bars::{Coverage, Metric, Series};
use sufler_domain::{Message, message};
use sufler_lang::Language;

use crate::{
    MESSAGES,
    query::{ParsedQuery, What, day_field},
    restate::date,
};

const MAX_NAMED_JUMPS: usize = 10;

/// Whether the query can't be answered from bars with no volume.
pub(crate) fn needs_volume(query: &ParsedQuery) -> bool {
    query.what == What::Volume
        || query
            .order_by
            .is_some_and(|order| day_field(order.metric) == Metric::Volume)
        || query
            .filters
            .conditions
            .iter()
            .any(|condition| condition.field == Metric::Volume)
}

/// Gives each caution once, even if it applies to several of the series.
pub(crate) fn cautions(all_series: &[&Series], coverage: &Coverage, language: Language) -> Vec<String> {
    let mut messages = Vec::new();
    if let Some(caution) = volume_caution(coverage) {
        messages.push(caution);
    }
    for series in all_series {
        messages.extend(trading_day_cautions(series, coverage, language));
    }
    if !coverage.jumps.is_empty() {
        messages.push(jump_caution(&coverage.jumps, language));
    }
    let mut cautions = Vec::new();
    for message in messages {
        let caution = message.text(language);
        if !cautions.contains(&caution) {
            cautions.push(caution);
        }
    }
    cautions
}

fn volume_caution(coverage: &Coverage) -> Option<Message> {
    if coverage.without_volume == 0 {
        return None;
    }
    if coverage.without_volume == coverage.days {
        return Some(message!(MESSAGES, "all_without_volume"));
    }
    Some(message!(
        MESSAGES,
        "some_without_volume",
        count = coverage.without_volume
    ))
}

/// Says how the series' days differ from what a trader would take them for.
fn trading_day_cautions(series: &Series, coverage: &Coverage, language: Language) -> Vec<Message> {
    let instrument = &series.instrument;
    if series.is_outdated {
        return vec![message!(MESSAGES, "outdated", symbol = instrument.symbol)];
    }
    let mut cautions = Vec::new();
    if series.has_utc_days {
        cautions.push(message!(MESSAGES, "utc_days", symbol = instrument.symbol));
    }
    if instrument
        .calendar
        .weekend_sessions_since
        .is_some_and(|since| coverage.last >= Some(since))
    {
        cautions.push(message!(MESSAGES, "weekends"));
    }
    if let Some(evening) = instrument.evening
        && coverage.first.is_some_and(|first| first <= evening.until)
    {
        cautions.push(message!(MESSAGES, "evenings", until = date(evening.until, language)));
    }
    cautions
}

fn jump_caution(jumps: &[Date], language: Language) -> Message {
    let mut days: Vec<String> = jumps
        .iter()
        .take(MAX_NAMED_JUMPS)
        .map(|day| date(*day, language))
        .collect();
    if jumps.len() > MAX_NAMED_JUMPS {
        days.push("…".to_owned());
    }
    message!(MESSAGES, "jumps", days = days.join(", "))
}
