//! Files of named lists, with an owner's file laid over the built-in one.

use std::{collections::HashMap, hash::Hash};

use serde::de::DeserializeOwned;
use sufler_domain::{ErrorCode, Result};

/// In an owner's list, this stands for the built-in one.
const INHERITED: &str = "...";

pub(crate) type OwnFile<'a> = &'a dyn Fn(&str) -> Option<String>;

pub(crate) fn load<K: DeserializeOwned + Eq + Hash>(
    file: &str,
    built_in: &str,
    own_file: OwnFile<'_>,
) -> Result<HashMap<K, Vec<String>>> {
    let parse = |text: &str| -> Result<HashMap<K, Vec<String>>> {
        toml::from_str(text).map_err(|error| ErrorCode::InvalidSettings.with(format!("{file}: {error}")))
    };
    let mut lists = parse(built_in)?;
    for (name, own) in parse(&own_file(file).unwrap_or_default())? {
        let inherited = lists.remove(&name).unwrap_or_default();
        lists.insert(
            name,
            own.into_iter()
                .flat_map(|entry| if entry == INHERITED { inherited.clone() } else { vec![entry] })
                .collect(),
        );
    }
    Ok(lists)
}
