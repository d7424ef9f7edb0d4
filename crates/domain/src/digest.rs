//! Content addresses.

use std::{fmt, io};

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

/// A SHA-256 in hex: the address of an immutable text.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
#[schemars(inline)]
#[serde(transparent)]
pub struct Digest(String);

impl Digest {
    pub fn of(text: &(impl AsRef<[u8]> + ?Sized)) -> Self {
        Self(hex::encode(Sha256::digest(text)))
    }

    /// Hashes what is too large to hold in memory.
    pub fn of_stream(mut stream: impl io::Read) -> io::Result<Self> {
        let mut hasher = Sha256::new();
        let mut buffer = vec![0; 1 << 16];
        loop {
            let read = stream.read(&mut buffer)?;
            if read == 0 {
                return Ok(Self(hex::encode(hasher.finalize())));
            }
            hasher.update(&buffer[..read]);
        }
    }

    /// Each part is prefixed by its length, so moving a boundary changes the digest.
    pub fn of_parts<'a>(parts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut hasher = Sha256::new();
        for part in parts {
            hasher.update((part.len() as u64).to_be_bytes());
            hasher.update(part);
        }
        Self(hex::encode(hasher.finalize()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Gives enough of it to tell revisions apart in a report.
    pub fn short(&self) -> String {
        format!("rev_{}", self.0.get(..12).unwrap_or(&self.0))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
