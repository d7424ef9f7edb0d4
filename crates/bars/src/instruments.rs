//! The instruments that the settings describe: the built-in ones, and an owner's.

use std::{collections::BTreeMap, sync::Arc};

use jiff::civil::Date;
use serde::{Deserialize, de::DeserializeOwned};
use sufler_domain::{ErrorCode, OwnerFiles, Result, excerpt, message};

use crate::{Calendar, Evening, Expiry, Hours, Instrument, MESSAGES, Moment};

/// An owner's instruments are in this file, beside `sufler.toml`.
pub const INSTRUMENTS_FILE: &str = "instruments.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    instrument: Vec<Entry>,
    #[serde(default)]
    calendar: BTreeMap<String, Calendar>,
}

/// Instruments that share everything but their names.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    /// Each symbol with its aliases.
    symbols: BTreeMap<String, Vec<String>>,
    timezone: String,
    #[serde(default)]
    day: Hours,
    #[serde(default)]
    sessions: BTreeMap<String, Hours>,
    #[serde(default)]
    schedule: Vec<Moment>,
    #[serde(default)]
    sessions_since: BTreeMap<Date, BTreeMap<String, Hours>>,
    evening: Option<Evening>,
    calendar: Option<String>,
    /// It takes the place of its calendar's.
    expiry: Option<Expiry>,
}

/// Gives the [`instruments`] of a server, whose owner may have written an [`INSTRUMENTS_FILE`].
pub fn load_instruments(server_files: &dyn OwnerFiles) -> Result<Vec<Instrument>> {
    let own = server_files.text(INSTRUMENTS_FILE)?.unwrap_or_default();
    instruments(&own).map_err(|cause| {
        let file = server_files.describe(INSTRUMENTS_FILE);
        ErrorCode::InvalidSettings.with(message!(MESSAGES, "instruments_file_invalid", file, cause))
    })
}

/// Gives the built-in instruments. The instruments and calendars in `own`, which is the text of an owner's file, take
/// the place of their namesakes.
pub fn instruments(own: &str) -> Result<Vec<Instrument>> {
    let mut calendars: BTreeMap<String, Calendar> = parse(include_str!("../data/calendars.toml"))?;
    let mut entries = Vec::new();
    for text in [include_str!("../data/instruments.toml"), own] {
        let file: File = parse(text)?;
        calendars.extend(file.calendar);
        entries.extend(file.instrument);
    }
    let mut by_symbol = BTreeMap::<String, Instrument>::new();
    for entry in entries {
        let shared = entry.unnamed_instrument(&calendars)?;
        // An owner who changes a built-in instrument's sessions has not moved it to another exchange.
        let keeps_calendar = entry.calendar.is_none() && entry.expiry.is_none();
        for (symbol, aliases) in entry.symbols {
            let mut instrument = Instrument {
                symbol: symbol.to_uppercase(),
                aliases,
                ..shared.clone()
            };
            if keeps_calendar && let Some(built_in) = by_symbol.get(&instrument.symbol) {
                instrument.exchange = built_in.exchange.clone();
                instrument.calendar = built_in.calendar.clone();
            }
            by_symbol.insert(instrument.symbol.clone(), instrument);
        }
    }
    Ok(by_symbol.into_values().collect())
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        ErrorCode::InvalidSettings.with(message!(
            MESSAGES,
            "instruments_toml_invalid",
            cause = error.to_string()
        ))
    })
}

impl Entry {
    fn unnamed_instrument(&self, calendars: &BTreeMap<String, Calendar>) -> Result<Instrument> {
        let mut calendar = match &self.calendar {
            Some(name) => find_calendar(calendars, name)?,
            None => Calendar::default(),
        };
        if let Some(expiry) = self.expiry {
            calendar.expiry = expiry;
        }
        let sessions_since = self
            .sessions_since
            .iter()
            .map(|(since, sessions)| (*since, in_upper_case(sessions)));
        Ok(Instrument {
            timezone: Some(self.timezone.clone()),
            day: self.day,
            sessions: in_upper_case(&self.sessions),
            sessions_since: sessions_since.collect(),
            schedule: self.schedule.clone(),
            evening: self.evening,
            exchange: self.calendar.clone(),
            calendar: Arc::new(calendar),
            ..Instrument::default()
        })
    }
}

fn in_upper_case(sessions: &BTreeMap<String, Hours>) -> BTreeMap<String, Hours> {
    sessions
        .iter()
        .map(|(name, hours)| (name.to_uppercase(), *hours))
        .collect()
}

fn find_calendar(calendars: &BTreeMap<String, Calendar>, name: &str) -> Result<Calendar> {
    if let Some(calendar) = calendars.get(name) {
        return Ok(calendar.clone());
    }
    let known = calendars.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
    Err(ErrorCode::InvalidSettings.with(message!(MESSAGES, "calendar_unknown", name = excerpt(name), known)))
}
