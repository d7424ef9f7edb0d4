//! A folder on disk, or one of the demo folders inside the binary.

use std::{
    borrow::Cow,
    fs,
    path::PathBuf,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};
use sufler_ingest::MOST_FILE_BYTES;
use walkdir::WalkDir;

static DEMO: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/demo");

/// Enough to tell that a file has changed. A demo's files have none of it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Stamp(u64, Option<SystemTime>);

impl Stamp {
    pub(crate) fn is_fresh(self) -> bool {
        self.1.and_then(|changed| changed.elapsed().ok()).is_some_and(|age| age < Duration::from_millis(200))
    }
}

#[derive(Clone)]
pub(crate) enum Folder {
    Disk(PathBuf),
    /// The path inside `demo/`.
    Demo(PathBuf),
}

impl Folder {
    pub(crate) fn join(&self, name: &str) -> Self {
        match self {
            Self::Disk(path) => Self::Disk(path.join(name)),
            Self::Demo(path) => match name.strip_prefix("../") {
                Some(beside) => Self::Demo(path.with_file_name(beside)),
                None => Self::Demo(path.join(name)),
            },
        }
    }

    /// A file's path, for messages.
    pub(crate) fn describe(&self, name: &str) -> String {
        let (Self::Disk(path) | Self::Demo(path)) = self.join(name);
        path.display().to_string()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        match self.join(name) {
            Self::Disk(path) => path.exists(),
            Self::Demo(path) => DEMO.contains(path),
        }
    }

    pub(crate) fn bytes(&self, name: &str) -> Result<Cow<'static, [u8]>> {
        let read = || match self.join(name) {
            Self::Disk(path) => {
                ensure!(
                    fs::metadata(&path)?.len() <= MOST_FILE_BYTES as u64,
                    "it is over {} MiB, so split it",
                    MOST_FILE_BYTES >> 20
                );
                Ok(fs::read(path)?.into())
            }
            Self::Demo(path) => Ok(DEMO.get_file(path).context("there is no such file")?.contents().into()),
        };
        read().with_context(|| format!("Can't read {}", self.describe(name)))
    }

    pub(crate) fn text(&self, name: &str) -> Result<String> {
        sufler_ingest::decode(&self.bytes(name)?)
            .with_context(|| format!("{} is not text. Save it as UTF-8.", self.describe(name)))
    }

    /// Every file below it, or itself if it is a file.
    pub(crate) fn stamps(&self) -> Vec<(String, Stamp)> {
        let stamp = |name: &str| match self {
            Self::Disk(root) => fs::metadata(if name.is_empty() { root.clone() } else { root.join(name) })
                .map_or(Stamp::default(), |file| Stamp(file.len(), file.modified().ok())),
            Self::Demo(_) => Stamp::default(),
        };
        self.files(usize::MAX).into_iter().map(|name| (name.clone(), stamp(&name))).collect()
    }

    /// The files at most `depth` levels down, as sorted paths with `/`. Hidden ones and editors' lock files are skipped.
    pub(crate) fn files(&self, depth: usize) -> Vec<String> {
        let (Self::Disk(root) | Self::Demo(root)) = self;
        let paths: Vec<PathBuf> = match self {
            Self::Disk(_) if !root.exists() => Vec::new(),
            Self::Disk(_) => {
                let visible = |entry: &walkdir::DirEntry| {
                    entry.depth() == 0
                        || !entry.file_name().to_string_lossy().starts_with(['.', '~'])
                            && !["Thumbs.db", "desktop.ini"].iter().any(|name| entry.file_name() == *name)
                };
                let entries = WalkDir::new(root).follow_links(true).max_depth(depth).into_iter().filter_entry(visible);
                let readable =
                    entries.filter_map(|entry| entry.inspect_err(|error| tracing::debug!("Skipped: {error}")).ok());
                readable.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
            }
            Self::Demo(_) => embedded_files(&DEMO),
        };
        let inside =
            paths.iter().filter_map(|path| path.strip_prefix(root).ok()).filter(|path| path.iter().count() <= depth);
        let mut names: Vec<_> =
            inside.map(|path| path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")).collect();
        names.sort();
        names
    }
}

fn embedded_files(folder: &Dir<'_>) -> Vec<PathBuf> {
    folder.files().map(|file| file.path().to_owned()).chain(folder.dirs().flat_map(embedded_files)).collect()
}
