//! The admin token.

use std::{fs, io::Write, path::Path};

use anyhow::{Context, Result};

use crate::settings::Settings;

const TOKEN_FILE: &str = "admin-token";

/// Gives the token from the environment, or else the one in the data folder, which is made on first use.
pub(crate) fn admin_token(settings: &Settings) -> Result<String> {
    if let Some(token) = &settings.admin_token {
        return Ok(token.clone());
    }
    let path = settings.data.join(TOKEN_FILE);
    let stored = fs::read_to_string(&path).unwrap_or_default();
    if !stored.trim().is_empty() {
        return Ok(stored.trim().to_owned());
    }
    let token = sufler_engine::new_token()?;
    store(&settings.data, &token)
        .with_context(|| format!("Set SUFLER_ADMIN_TOKEN, or make {} writable", path.display()))?;
    Ok(token)
}

fn store(data_folder: &Path, token: &str) -> Result<()> {
    sufler_store::create_folder(data_folder)?;
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options
        .write(true)
        .create(true)
        .truncate(true)
        .open(data_folder.join(TOKEN_FILE))?;
    Ok(writeln!(file, "{token}")?)
}
