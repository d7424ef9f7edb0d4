//! The client for model providers. A chat request is made from a [`PromptDraft`](sufler_prompt::PromptDraft) and
//! nothing else.

mod client;
mod completion;
mod connection;
mod credentials;
mod embeddings;
mod endpoint;
mod error_response;
mod http;
mod providers;
mod reasoning;
mod request;
mod retry;
mod sse;

pub use client::Client;
pub use completion::{Completion, Piece, TokenCount};
pub use connection::{Connection, Protocol, SettingNames};
pub use embeddings::Embeddings;
pub use http::{http_builder, http_client, root_cause};
pub use providers::{Price, Provider, Providers, Target};
pub use request::{Options, Parameters};
