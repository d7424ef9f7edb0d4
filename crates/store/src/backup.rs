//! Copies of the database: consistent, and made while others write.

use std::{fs, path::Path};

use rusqlite::{Connection, OpenFlags};
use sufler_domain::{ErrorCode, Result};

use crate::{
    Db, Store,
    db::storage,
    migrate::format_of,
    store::{FILE, connect, create_folder},
};

impl Store {
    /// `file` must not exist.
    pub fn back_up(&self, file: &Path) -> Result<()> {
        copy(&connect(self.folder())?, file)
    }

    /// Into a folder that has no database, so that nothing is ever overwritten.
    pub fn restore(file: &Path, folder: &Path) -> Result<Self> {
        if ["", "-wal"].iter().any(|suffix| folder.join(format!("{FILE}{suffix}")).exists()) {
            let cure = format!("Stop the server and move {FILE}* away, or name another folder with --data.");
            return Err(ErrorCode::InvalidRequest.with(format!("{} has a database already. {cure}", folder.display())));
        }
        let no_backup = || {
            ErrorCode::InvalidRequest
                .with(format!("{} is no backup. Give a file that `sufler backup` wrote.", file.display()))
        };
        let source = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(|_| no_backup())?;
        source.prepare("SELECT recipe FROM generations").map_err(|_| no_backup())?;
        format_of(&source)?;
        Db(&source).check()?;
        create_folder(folder)?;
        copy(&source, &folder.join(FILE))?;
        Self::open(folder)
    }
}

/// The file appears only once it is whole and on the disk.
pub(crate) fn copy(source: &Connection, file: &Path) -> Result<()> {
    let refusal = |cause: &dyn std::fmt::Display| {
        ErrorCode::Storage
            .with(format!("Can't write {}: {cause}. Choose a new name in a folder with room.", file.display()))
    };
    if file.exists() {
        return Err(refusal(&"it exists"));
    }
    let partial = file.with_added_extension(format!("{}.part", std::process::id()));
    let handle = private_file(&partial).map_err(|error| refusal(&error))?;
    let copied = source.execute("VACUUM INTO ?1", [partial.to_string_lossy()]).map_err(storage);
    let kept = copied
        .and_then(|_| handle.sync_all().and_then(|()| fs::rename(&partial, file)).map_err(|error| refusal(&error)));
    kept.inspect_err(|_| drop(fs::remove_file(&partial)))
}

/// A new file that only its owner can read: a database holds chats and phone numbers.
pub(crate) fn private_file(path: &Path) -> std::io::Result<fs::File> {
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}
