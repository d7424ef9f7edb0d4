//! Asks a provider for the vectors of texts.

use serde::Deserialize;
use serde_json::json;
use sufler_domain::{ErrorCode, Result, message};

use crate::{Connection, endpoint::Endpoint};

/// An OpenAI-compatible `/embeddings` endpoint.
pub struct Embeddings {
    endpoint: Endpoint,
}

#[derive(Deserialize)]
struct Response {
    data: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Embeddings {
    pub fn new(connection: Connection) -> Result<Self> {
        Ok(Self {
            endpoint: Endpoint::new(connection, "/embeddings")?,
        })
    }

    pub fn model(&self) -> &str {
        &self.endpoint.connection.model
    }

    pub fn connection(&self) -> &Connection {
        &self.endpoint.connection
    }

    /// Gives one vector for each text, in order.
    pub async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let body = json!({"model": self.model(), "input": texts});
        let response = self.endpoint.post(&body).await.map_err(|failure| failure.error)?;
        let bytes = response
            .bytes()
            .await
            .map_err(|error| self.endpoint.transport_error(error))?;
        let mut items = match serde_json::from_slice::<Response>(&bytes) {
            Ok(response) => response.data,
            Err(_) => Vec::new(),
        };
        let is_complete = items.len() == texts.len() && items.iter().all(|item| !item.embedding.is_empty());
        if !is_complete {
            return Err(ErrorCode::ProviderFailed.with(message!("provider_vectors_missing")));
        }
        items.sort_by_key(|item| item.index);
        Ok(items.into_iter().map(|item| item.embedding).collect())
    }
}
