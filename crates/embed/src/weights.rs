//! Reading tensors from a safetensors file on demand. Four fifths of the default model are its table of word
//! vectors, which stays on disk.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    ops::Range,
    path::{Path, PathBuf},
};

use parking_lot::Mutex;
use safetensors::{Dtype, tensor::Metadata};
use sufler_domain::{ErrorCode, Result, message};

use crate::unreadable;

const LONGEST_HEADER: u64 = 16 << 20;
const FLOAT: usize = size_of::<f32>();

pub(crate) struct Weights {
    path: PathBuf,
    file: Mutex<File>,
    metadata: Metadata,
    data_start: usize,
}

impl Weights {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let open = || -> std::io::Result<Self> {
            let mut file = File::open(path)?;
            let mut length = [0; 8];
            file.read_exact(&mut length)?;
            let mut header = Vec::new();
            file.by_ref()
                .take(u64::from_le_bytes(length).min(LONGEST_HEADER))
                .read_to_end(&mut header)?;
            let metadata = serde_json::from_slice(&header)?;
            let data_start = length.len() + header.len();
            Ok(Self {
                path: path.to_owned(),
                file: Mutex::new(file),
                metadata,
                data_start,
            })
        };
        open().map_err(|error| unreadable(path, error))
    }

    /// Some rows of a tensor whose rows have `width` values. A vector is one row.
    pub(crate) fn rows(&self, name: &str, width: usize, rows: Range<usize>) -> Result<Vec<f32>> {
        let info = self
            .metadata
            .info(name)
            .or_else(|| self.metadata.info(&format!("bert.{name}")));
        let fits = |(start, end): (usize, usize)| start + rows.end * width * FLOAT <= end;
        let info = info
            .filter(|info| info.dtype == Dtype::F32 && info.shape.last() == Some(&width) && fits(info.data_offsets))
            .ok_or_else(|| {
                let file = self.path.display().to_string();
                ErrorCode::InvalidSettings.with(message!("embedding_tensor_missing", file, name))
            })?;
        let mut bytes = vec![0; rows.len() * width * FLOAT];
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(
            (self.data_start + info.data_offsets.0 + rows.start * width * FLOAT) as u64,
        ))
        .and_then(|_| file.read_exact(&mut bytes))
        .map_err(|error| unreadable(&self.path, error))?;
        Ok(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
    }
}
