//! Files of named lists, with an owner's file laid over the built-in one.

use std::{collections::HashMap, hash::Hash};

use serde::de::DeserializeOwned;
use sufler_domain::{ErrorCode, OwnerFiles, Result, message};

use crate::MESSAGES;

/// In an owner's list, this stands for the built-in one.
const INHERITED: &str = "...";

/// Gives the text of a file beside `assistant.toml`. It is empty if the file is absent or can't be read.
pub(crate) fn own_text(files: &dyn OwnerFiles, name: &str) -> String {
    files.text(name).ok().flatten().unwrap_or_default()
}

pub(crate) fn load<K: DeserializeOwned + Eq + Hash>(
    file: &str,
    built_in: &str,
    files: &dyn OwnerFiles,
) -> Result<HashMap<K, Vec<String>>> {
    let parse = |text: &str| -> Result<HashMap<K, Vec<String>>> {
        toml::from_str(text).map_err(|error| {
            ErrorCode::InvalidSettings.with(message!(MESSAGES, "list_file_invalid", file, cause = error.to_string()))
        })
    };
    let mut lists = parse(built_in)?;
    for (name, own) in parse(&own_text(files, file))? {
        let inherited = lists.remove(&name).unwrap_or_default();
        lists.insert(
            name,
            own.into_iter()
                .flat_map(|entry| {
                    if entry == INHERITED {
                        inherited.clone()
                    } else {
                        vec![entry]
                    }
                })
                .collect(),
        );
    }
    Ok(lists)
}
