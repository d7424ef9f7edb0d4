//! An import's report, which the command line prints and the API gives as a field. Both take the English.

use jiff::civil::Date;
use sufler_domain::{Message, message};

use super::{file::SurveyedFile, merger::MergedFile, outcome::Outcome};
use crate::{DAY_MINUTES, Instrument, MESSAGES, vendor::Survey};

/// Says in two lines how a file was understood, and which days it has.
pub(super) fn describe_file(file: &SurveyedFile, merged: &MergedFile, instrument: &Instrument) -> String {
    let mut facts = vec![file.survey.vendor.name()];
    for fact in facts_of(&file.survey, merged, instrument) {
        facts.push(fact.english);
    }
    let days = message!(
        MESSAGES,
        "report_days",
        symbol = instrument.symbol,
        first = merged.first_day.to_string(),
        last = merged.last_day.to_string(),
        days = merged.days,
        changed = merged.new_or_changed_days,
    );
    format!("{}: {}.\n  {days}\n", file.input.name(), facts.join("; "))
}

/// Gives the lines that end the report: one on the jumps and one on the doubts, if there are any.
pub(super) fn describe_warnings(outcome: &Outcome) -> String {
    let mut text = String::new();
    if !outcome.jumps.is_empty() {
        let days = outcome.jumps.iter().map(Date::to_string).collect::<Vec<_>>().join(", ");
        let jumps = message!(MESSAGES, "report_jumps", days);
        text += &format!("{jumps}\n");
    }
    if let Some(doubts) = outcome.doubts() {
        text += &format!("{doubts}\n");
    }
    text
}

fn facts_of(survey: &Survey, merged: &MergedFile, instrument: &Instrument) -> Vec<Message> {
    let mut facts = vec![describe_bars(survey), describe_times(survey)];
    if survey.reading.stamped_at_close {
        facts.push(message!(MESSAGES, "report_stamped_at_close"));
    }
    if !survey.has_volume {
        facts.push(message!(MESSAGES, "report_no_volume"));
    } else if survey.counts_ticks {
        facts.push(message!(MESSAGES, "report_volume_in_ticks"));
    }
    if survey.blank_rows > 0 {
        facts.push(message!(MESSAGES, "report_blank_rows", count = survey.blank_rows));
    }
    if merged.rows_outside_day > 0 {
        let hours = instrument.day.to_string();
        facts.push(message!(
            MESSAGES,
            "report_rows_outside_day",
            count = merged.rows_outside_day,
            hours
        ));
    }
    facts
}

fn describe_bars(survey: &Survey) -> Message {
    if survey.reading.span == DAY_MINUTES {
        return message!(MESSAGES, "report_daily_bars", count = survey.rows);
    }
    message!(
        MESSAGES,
        "report_intraday_bars",
        count = survey.rows,
        minutes = survey.reading.span
    )
}

fn describe_times(survey: &Survey) -> Message {
    if survey.has_utc_days {
        return message!(MESSAGES, "report_utc_days");
    }
    if survey.reading.span == DAY_MINUTES {
        return message!(MESSAGES, "report_trading_days");
    }
    if let Some(zone) = &survey.reading.timezone {
        return message!(MESSAGES, "report_times_in_zone", zone);
    }
    if survey.absolute {
        return message!(MESSAGES, "report_times_with_offset");
    }
    message!(MESSAGES, "report_times_as_written")
}
