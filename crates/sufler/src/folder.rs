//! A folder on the disk, or one of the demo folders inside the binary.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use include_dir::{Dir, include_dir};
use serde::de::DeserializeOwned;
use sufler_domain::{ErrorCode, OwnerFiles, Result, message};
use sufler_ingest::MAX_FILE_BYTES;
use walkdir::{DirEntry, WalkDir};

static DEMO: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/demo");

/// A file that was changed more recently than this may still be being written.
const SETTLING_TIME: Duration = Duration::from_millis(200);
const SYSTEM_FILES: [&str; 2] = ["Thumbs.db", "desktop.ini"];

/// Enough to tell that a file has changed. A demo's files have none of it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
}

/// Files' names, with their stamps.
pub(crate) type Stamps = Vec<(String, Stamp)>;

impl Stamp {
    pub(crate) fn of(path: &Path) -> Self {
        match fs::metadata(path) {
            Ok(metadata) => Self {
                size: metadata.len(),
                modified: metadata.modified().ok(),
            },
            Err(_) => Self::default(),
        }
    }

    pub(crate) fn is_settling(self) -> bool {
        self.modified
            .and_then(|modified| modified.elapsed().ok())
            .is_some_and(|age| age < SETTLING_TIME)
    }
}

/// What to do with a symbolic link that leads out of the folder being listed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum OutsideLinks {
    Follow,
    Skip,
}

/// Sorted paths under a folder, with `/` between their parts.
#[derive(Default)]
pub(crate) struct Listing {
    pub(crate) files: Vec<String>,
    pub(crate) skipped_links: Vec<String>,
}

#[derive(Clone)]
pub(crate) enum Folder {
    Disk(PathBuf),
    /// The path is inside `demo/`.
    Demo(PathBuf),
}

impl Folder {
    pub(crate) fn demos() -> Self {
        Self::Demo(PathBuf::new())
    }

    pub(crate) fn is_demo(&self) -> bool {
        matches!(self, Self::Demo(_))
    }

    pub(crate) fn join(&self, name: &str) -> Self {
        match self {
            Self::Disk(path) => Self::Disk(path.join(name)),
            Self::Demo(path) => match name.strip_prefix("../") {
                Some(sibling) => Self::Demo(path.with_file_name(sibling)),
                None => Self::Demo(path.join(name)),
            },
        }
    }

    /// Gives a file's path, for messages.
    pub(crate) fn path_of(&self, name: &str) -> String {
        let (Self::Disk(path) | Self::Demo(path)) = self.join(name);
        path.display().to_string()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        match self.join(name) {
            Self::Disk(path) => path.exists(),
            Self::Demo(path) => DEMO.contains(path),
        }
    }

    pub(crate) fn read_bytes(&self, name: &str) -> Result<Vec<u8>> {
        let file = self.path_of(name);
        if self.stamp(name).size > MAX_FILE_BYTES as u64 {
            return Err(ErrorCode::UnreadableFile.with(message!(
                "folder_file_too_large",
                file,
                mebibytes = MAX_FILE_BYTES >> 20
            )));
        }
        let bytes = match self.join(name) {
            Self::Disk(path) => fs::read(path),
            Self::Demo(path) => DEMO
                .get_file(path)
                .map(|file| file.contents().to_vec())
                .ok_or(std::io::ErrorKind::NotFound.into()),
        };
        bytes.map_err(|error| {
            ErrorCode::UnreadableFile.with(message!("folder_file_unreadable", file, cause = error.to_string()))
        })
    }

    pub(crate) fn read_text(&self, name: &str) -> Result<String> {
        let text = sufler_text::to_text(&self.read_bytes(name)?);
        text.ok_or_else(|| ErrorCode::UnreadableFile.with(message!("folder_file_not_text", file = self.path_of(name))))
    }

    pub(crate) fn read_toml<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        toml::from_str(&self.read_text(name)?).map_err(|error| {
            ErrorCode::InvalidSettings.with(message!(
                "settings_file_malformed",
                file = self.path_of(name),
                cause = error.to_string()
            ))
        })
    }

    /// The empty name is for a "folder" that is really one file.
    pub(crate) fn stamp(&self, name: &str) -> Stamp {
        match self {
            Self::Disk(root) if name.is_empty() => Stamp::of(root),
            Self::Disk(root) => Stamp::of(&root.join(name)),
            Self::Demo(_) => Stamp::default(),
        }
    }

    /// Gives the stamps of every file and skipped link below it.
    pub(crate) fn stamps(&self, links: OutsideLinks) -> Stamps {
        let Listing { files, skipped_links } = self.list(usize::MAX, links);
        files
            .into_iter()
            .chain(skipped_links)
            .map(|name| (name.clone(), self.stamp(&name)))
            .collect()
    }

    pub(crate) fn files(&self, depth: usize) -> Vec<String> {
        self.list(depth, OutsideLinks::Follow).files
    }

    /// Lists the files at most `depth` levels down. Hidden ones and editors' lock files are left out.
    pub(crate) fn list(&self, depth: usize, links: OutsideLinks) -> Listing {
        match self {
            Self::Disk(root) => walk(root, depth, links),
            Self::Demo(root) => Listing {
                files: relative_names(root, embedded_files(&DEMO), depth),
                skipped_links: Vec::new(),
            },
        }
    }
}

impl OwnerFiles for Folder {
    fn text(&self, name: &str) -> Result<Option<String>> {
        if !self.has(name) {
            return Ok(None);
        }
        let text = self.read_text(name);
        // A skill may do without the file, and its owner should still learn why.
        if let Err(error) = &text {
            tracing::warn!("{error}");
        }
        text.map(Some)
    }

    fn bytes(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.has(name).then(|| self.read_bytes(name)).transpose()
    }

    fn names_in(&self, subfolder: &str) -> Vec<String> {
        self.join(subfolder).files(1)
    }

    fn describe(&self, name: &str) -> String {
        self.path_of(name)
    }
}

fn walk(root: &Path, depth: usize, links: OutsideLinks) -> Listing {
    let Ok(real_root) = root.canonicalize() else {
        return Listing::default();
    };
    let mut files = Vec::new();
    let mut skipped_links = Vec::new();
    let is_wanted = |entry: &DirEntry| {
        if entry.depth() == 0 {
            return true;
        }
        let name = entry.file_name().to_string_lossy();
        if name.starts_with(['.', '~']) || SYSTEM_FILES.contains(&&*name) {
            return false;
        }
        let leads_out = entry.path_is_symlink()
            && !entry
                .path()
                .canonicalize()
                .is_ok_and(|real| real.starts_with(&real_root));
        if leads_out && links == OutsideLinks::Skip {
            skipped_links.push(entry.path().to_owned());
            return false;
        }
        true
    };
    for entry in WalkDir::new(root)
        .follow_links(true)
        .max_depth(depth)
        .into_iter()
        .filter_entry(is_wanted)
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => tracing::debug!("Skipped: {error}"),
        }
    }
    Listing {
        files: relative_names(root, files, depth),
        skipped_links: relative_names(root, skipped_links, depth),
    }
}

fn relative_names(root: &Path, paths: Vec<PathBuf>, depth: usize) -> Vec<String> {
    let mut names = Vec::new();
    for relative in paths.iter().filter_map(|path| path.strip_prefix(root).ok()) {
        let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
        if parts.len() <= depth {
            names.push(parts.join("/"));
        }
    }
    names.sort();
    names
}

fn embedded_files(folder: &Dir<'_>) -> Vec<PathBuf> {
    let mut files: Vec<_> = folder.files().map(|file| file.path().to_owned()).collect();
    files.extend(folder.dirs().flat_map(embedded_files));
    files
}
