//! Turns texts into unit vectors, with a BERT model in this process or at an OpenAI-compatible endpoint.

mod bert;
mod download;
mod linear;
mod local;
mod math;
mod weights;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use sufler_domain::{Error, ErrorCode, Result, message};
use sufler_llm::{Connection, Embeddings};

use crate::local::Local;

#[derive(Clone)]
pub enum Source {
    /// The default model, fetched once into this cache folder from a Hugging Face hub.
    Hub {
        cache: PathBuf,
        hub: String,
    },
    /// A folder with `config.json`, `tokenizer.json` and `model.safetensors`.
    Folder(PathBuf),
    Endpoint(Box<Connection>),
}

impl Source {
    /// Chooses the default model, which comes from huggingface.co unless a mirror is named.
    pub fn hub(cache: PathBuf, mirror: Option<String>) -> Self {
        Self::Hub {
            cache,
            hub: mirror.unwrap_or("https://huggingface.co".into()),
        }
    }
}

pub struct Embedder {
    id: String,
    backend: Backend,
}

enum Backend {
    Local(Arc<Local>),
    Remote(Box<Embeddings>),
}

impl Embedder {
    pub async fn open(source: Source) -> Result<Self> {
        let folder = match source {
            Source::Endpoint(connection) => {
                let remote = Embeddings::new(*connection)?;
                let id = format!("endpoint:{}", remote.model());
                return Ok(Self {
                    id,
                    backend: Backend::Remote(Box::new(remote)),
                });
            }
            Source::Hub { cache, hub } => download::fetch(&hub, &cache).await?,
            Source::Folder(folder) => folder,
        };
        let local = tokio::task::spawn_blocking(move || Local::open(&folder))
            .await
            .map_err(Error::internal)??;
        let id = format!("local:{}", local.fingerprint);
        Ok(Self {
            id,
            backend: Backend::Local(Arc::new(local)),
        })
    }

    /// Names the model in stored vectors.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Tells where its texts are sent, unless it works in this process.
    pub fn connection(&self) -> Option<&Connection> {
        match &self.backend {
            Backend::Remote(remote) => Some(remote.connection()),
            Backend::Local(_) => None,
        }
    }

    pub async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>> {
        let mut vectors = match &self.backend {
            Backend::Remote(remote) => remote.embed(&texts).await?,
            Backend::Local(local) => {
                let local = local.clone();
                tokio::task::spawn_blocking(move || local.embed(&texts))
                    .await
                    .map_err(Error::internal)??
            }
        };
        for vector in &mut vectors {
            normalize(vector);
        }
        Ok(vectors)
    }
}

fn normalize(vector: &mut [f32]) {
    let sum_of_squares: f32 = vector.iter().map(|value| value * value).sum();
    let length = sum_of_squares.sqrt().max(f32::MIN_POSITIVE);
    for value in vector {
        *value /= length;
    }
}

/// Makes the error for a model's file that a library or the OS can't read.
fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    let file = path.display().to_string();
    ErrorCode::InvalidSettings.with(message!("embedding_file_unreadable", file, cause = cause.to_string()))
}
