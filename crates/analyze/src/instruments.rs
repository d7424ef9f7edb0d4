use std::collections::BTreeMap;

use serde::Deserialize;
use sufler_domain::{
    ErrorCode, Result,
    market::{Hours, Instrument, Moment},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    instrument: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    /// Each with its aliases.
    symbols: BTreeMap<String, Vec<String>>,
    timezone: String,
    #[serde(default)]
    day: Hours,
    #[serde(default)]
    sessions: BTreeMap<String, Hours>,
    #[serde(default)]
    schedule: Vec<Moment>,
}

/// The built-in instruments, with those of an owner's `instruments.toml` in place of their namesakes.
pub fn instruments(own: &str) -> Result<Vec<Instrument>> {
    let mut by_symbol = BTreeMap::new();
    for text in [include_str!("../data/instruments.toml"), own] {
        let file: File = toml::from_str(text).map_err(|error| ErrorCode::InvalidSettings.with(error.to_string()))?;
        for Entry { symbols, timezone, day, sessions, schedule } in file.instrument {
            let sessions: BTreeMap<_, _> =
                sessions.into_iter().map(|(name, hours)| (name.to_uppercase(), hours)).collect();
            for (symbol, aliases) in symbols {
                let (symbol, timezone) = (symbol.to_uppercase(), Some(timezone.clone()));
                by_symbol.insert(
                    symbol.clone(),
                    Instrument {
                        symbol,
                        aliases,
                        timezone,
                        day,
                        sessions: sessions.clone(),
                        schedule: schedule.clone(),
                    },
                );
            }
        }
    }
    Ok(by_symbol.into_values().collect())
}
