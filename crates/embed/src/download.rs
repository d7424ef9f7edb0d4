//! Fetches the default model, once for all of a user's processes.

use std::{
    fs::File,
    path::{Path, PathBuf},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};
use sufler_domain::{Digest, Error, ErrorCode, Result, message};
use sufler_llm::{http_client, root_cause};
use tokio::{fs, io::AsyncWriteExt};

const DEFAULT_MODEL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
/// The revision is pinned, because the thresholds for declining were measured with these weights.
const REVISION: &str = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42";
const FILES: [ModelFile; 4] = [
    ModelFile {
        name: "config.json",
        length: 645,
        sha256: "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
    },
    ModelFile {
        name: "sentence_bert_config.json",
        length: 53,
        sha256: "70f4448f31320443fe3557cacea5abf2dcc4915dda8c80646bec9f3bb0aa5a1f",
    },
    ModelFile {
        name: "tokenizer.json",
        length: 9_081_518,
        sha256: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    },
    ModelFile {
        name: "model.safetensors",
        length: 470_641_600,
        sha256: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
];
const MAX_SILENCE: Duration = Duration::from_secs(120);

type BoxedError = Box<dyn std::error::Error + Send + Sync>;

/// A file of the default model, as it is at the pinned revision.
struct ModelFile {
    name: &'static str,
    length: u64,
    sha256: &'static str,
}

impl ModelFile {
    /// The checksum is taken when a file arrives. Its length is enough to tell an error page that was cached instead.
    fn is_cached(&self, folder: &Path) -> bool {
        folder
            .join(self.name)
            .metadata()
            .is_ok_and(|metadata| metadata.len() == self.length)
    }
}

/// Fetches the files that the cache lacks, and gives the model's folder.
pub(crate) async fn fetch(hub: &str, cache: &Path) -> Result<PathBuf> {
    let folder = cache.join("models").join(DEFAULT_MODEL);
    if FILES.iter().all(|file| file.is_cached(&folder)) {
        return Ok(folder);
    }
    let _lock = lock_folder(&folder).await.map_err(fetch_failed)?;
    for file in &FILES {
        if !file.is_cached(&folder) {
            fetch_file(hub.trim_end_matches('/'), &folder, file).await?;
        }
    }
    Ok(folder)
}

/// Waits until no other process is fetching into the folder. The lock lasts for as long as the file is open.
async fn lock_folder(folder: &Path) -> Result<File, BoxedError> {
    fs::create_dir_all(folder).await?;
    let lock_file = File::create(folder.join(".lock"))?;
    let locking = tokio::task::spawn_blocking(move || -> std::io::Result<File> {
        lock_file.lock()?;
        Ok(lock_file)
    });
    Ok(locking.await??)
}

async fn fetch_file(hub: &str, folder: &Path, file: &ModelFile) -> Result<()> {
    let url = format!("{hub}/{DEFAULT_MODEL}/resolve/{REVISION}/{}", file.name);
    let partial = folder.join(format!("{}.part", file.name));
    resume_download(&url, &partial, file.name).await.map_err(fetch_failed)?;
    let checksum = checksum_of(&partial).await.map_err(fetch_failed)?;
    if checksum.as_str() != file.sha256 {
        fs::remove_file(partial).await.map_err(fetch_failed)?;
        let message = message!("embedding_checksum_mismatch", model = DEFAULT_MODEL, file = file.name);
        return Err(ErrorCode::ProviderUnreachable.with(message));
    }
    fs::rename(partial, folder.join(file.name)).await.map_err(fetch_failed)
}

async fn checksum_of(path: &Path) -> Result<Digest, BoxedError> {
    let file = File::open(path)?;
    let checksum = tokio::task::spawn_blocking(move || Digest::of_stream(file)).await??;
    Ok(checksum)
}

/// Adds to `partial` whatever it still lacks of the file at `url`.
async fn resume_download(url: &str, partial: &Path, file_name: &str) -> Result<(), BoxedError> {
    let stored_length = fs::metadata(partial).await.map_or(0, |metadata| metadata.len());
    // Asking for the last byte again keeps the range valid when the file is complete already.
    let requested_offset = stored_length.saturating_sub(1);
    let mut request = http_client(url, MAX_SILENCE)?.get(url);
    if requested_offset > 0 {
        request = request.header("range", format!("bytes={requested_offset}-"));
    }
    let mut response = request.send().await?.error_for_status()?;
    let is_range_granted = response.status() == 206;
    let offset = if is_range_granted { requested_offset } else { 0 };
    let mut output = fs::OpenOptions::new().create(true).append(true).open(partial).await?;
    output.set_len(offset).await?;

    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}")?;
    let label = message!("embedding_fetch_progress", file = file_name).to_string();
    let length = offset + response.content_length().unwrap_or(0);
    let bar = ProgressBar::new(length)
        .with_style(style)
        .with_message(label)
        .with_position(offset);
    while let Some(chunk) = response.chunk().await? {
        output.write_all(&chunk).await?;
        bar.inc(chunk.len() as u64);
    }
    bar.finish_and_clear();
    output.sync_all().await?;
    Ok(())
}

fn fetch_failed(error: impl Into<BoxedError>) -> Error {
    let error: BoxedError = error.into();
    let cause = root_cause(&*error);
    ErrorCode::ProviderUnreachable.with(message!("embedding_fetch_failed", model = DEFAULT_MODEL, cause))
}
