//! Model providers. A chat request is made from a [`PromptDraft`](sufler_prompt::PromptDraft) and nothing else.

mod client;
mod completion;
mod connection;
mod credentials;
mod embeddings;
mod endpoint;
mod providers;
mod reasoning;
mod request;
mod sse;

pub use client::Client;
pub use completion::{Completion, Piece, Usage};
pub use connection::{Connection, Names, Protocol};
pub use embeddings::Embeddings;
pub use endpoint::{http_builder, http_client, root_cause};
pub use providers::{Price, Provider, Providers, Target};
pub use request::{Options, Parameters};
