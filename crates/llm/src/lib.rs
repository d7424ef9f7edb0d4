//! Model providers. A chat request is made from a [`PromptDraft`](sufler_prompt::PromptDraft) and nothing else.

mod client;
mod completion;
mod embeddings;
mod endpoint;
mod reasoning;
mod request;
mod sse;

pub use client::Client;
pub use completion::{Completion, Piece, Usage};
pub use embeddings::Embeddings;
pub use endpoint::{Connection, http_client, root_cause};
pub use request::{Options, Parameters};
