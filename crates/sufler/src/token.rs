use std::{fs, io::Write};

use anyhow::{Context, Result};

use crate::settings::Settings;

/// The token from the environment, or else the one in the data folder, made on first use.
pub(crate) fn admin_token(settings: &Settings) -> Result<String> {
    if let Some(token) = &settings.admin_token {
        return Ok(token.clone());
    }
    let path = settings.data.join("admin-token");
    if let Some(token) = fs::read_to_string(&path).ok().filter(|token| !token.trim().is_empty()) {
        return Ok(token.trim().to_owned());
    }
    let token = sufler_engine::new_token()?;

    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let written = sufler_store::create_folder(&settings.data).map_err(std::io::Error::other).and_then(|()| {
        options.write(true).create(true).truncate(true).open(&path).and_then(|mut file| writeln!(file, "{token}"))
    });
    written.with_context(|| format!("Set SUFLER_ADMIN_TOKEN, or make {} writable", path.display()))?;
    Ok(token)
}
