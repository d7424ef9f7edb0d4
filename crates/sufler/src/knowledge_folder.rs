//! Listing an assistant's knowledge folder for the engine, which parses the files. The files of a folder that has been
//! unmounted stay in the list, so that the assistant goes on answering from them.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use sufler_domain::message;
use sufler_engine::{FolderFile, api::Diagnostic};

use crate::folder::{Folder, OutsideLinks, Stamp};

/// A folder's device and inode.
type Identity = (u64, u64);

#[derive(Default)]
pub(crate) struct KnowledgeFolder {
    path: String,
    files: BTreeMap<String, (Stamp, Arc<FolderFile>)>,
    /// This has each folder that has held files.
    identities: HashMap<PathBuf, Identity>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl KnowledgeFolder {
    pub(crate) fn files(&self) -> Vec<Arc<FolderFile>> {
        self.files.values().map(|(_, file)| file.clone()).collect()
    }

    pub(crate) fn has_files_from(&self, folder: &Folder) -> bool {
        self.path == folder.path_of("") && !self.files.is_empty()
    }

    /// Only the files whose stamps have changed are read.
    pub(crate) fn refresh(&mut self, folder: &Folder, links: OutsideLinks) {
        let mut earlier = std::mem::take(self);
        if !earlier.has_files_from(folder) {
            earlier = Self::default();
        }
        self.path = folder.path_of("");
        let listing = folder.list(usize::MAX, links);
        for name in listing.files {
            let stamp = folder.stamp(&name);
            let file = match earlier.files.get(&name) {
                Some((known, file)) if *known == stamp => file.clone(),
                _ => open(folder, &name),
            };
            self.files.insert(name, (stamp, file));
        }
        for link in listing.skipped_links {
            self.diagnostics
                .push(Diagnostic::advice(&link, message!("outside_link")));
        }

        let Folder::Disk(root) = folder else { return };
        self.note_identities(root);
        self.keep_unmounted(root, &earlier);
        if self.files.is_empty() && root.is_dir() {
            self.diagnostics.push(Diagnostic::advice(
                &root.display().to_string(),
                message!("folder_empty"),
            ));
        }
    }

    fn note_identities(&mut self, root: &Path) {
        for parent in self.files.keys().flat_map(|name| parents(root, name)) {
            if !self.identities.contains_key(&parent)
                && let Some(identity) = identity(&parent)
            {
                self.identities.insert(parent, identity);
            }
        }
    }

    /// Tells files that were deleted from those whose folder was unmounted, and keeps the second kind.
    fn keep_unmounted(&mut self, root: &Path, earlier: &Self) {
        let mut last_unmounted = None;
        for (name, known) in &earlier.files {
            if self.files.contains_key(name) {
                continue;
            }
            let Some(unmounted) = parents(root, name).find(|parent| earlier.is_unmounted(parent, root)) else {
                continue;
            };
            self.files.insert(name.clone(), known.clone());
            if let Some(identity) = earlier.identities.get(&unmounted) {
                self.identities.insert(unmounted.clone(), *identity);
            }
            last_unmounted = Some(unmounted);
        }
        if let Some(unmounted) = last_unmounted {
            let folder = unmounted.display().to_string();
            self.diagnostics.push(Diagnostic::error(
                &folder,
                "folder_missing",
                message!("folder_missing", folder),
            ));
        }
    }

    /// A mount that has gone leaves another, empty folder in its place, or a dangling link, or one that can't be read.
    fn is_unmounted(&self, folder: &Path, root: &Path) -> bool {
        match fs::read_dir(folder) {
            Ok(mut entries) => entries.next().is_none() && identity(folder).as_ref() != self.identities.get(folder),
            // A subfolder that is simply not there was deleted by its owner.
            Err(_) => folder == root || folder.symlink_metadata().is_ok(),
        }
    }
}

fn open(folder: &Folder, name: &str) -> Arc<FolderFile> {
    let folder = folder.clone();
    let own_name = name.to_owned();
    Arc::new(FolderFile::new(name, move || folder.read_bytes(&own_name)))
}

/// Gives the folders that hold a file, from its own up to the root.
fn parents<'a>(root: &'a Path, name: &'a str) -> impl Iterator<Item = PathBuf> + 'a {
    Path::new(name).ancestors().skip(1).map(|folder| root.join(folder))
}

#[cfg(unix)]
fn identity(folder: &Path) -> Option<Identity> {
    use std::os::unix::fs::MetadataExt;
    fs::metadata(folder)
        .ok()
        .map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn identity(_: &Path) -> Option<Identity> {
    None
}
