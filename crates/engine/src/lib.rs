//! Everything that Sufler does, apart from how it is reached. The engine knows no skill by name.
//!
//! The HTTP server, the messengers and the command line are adapters: they call [`Services`] with a [`Caller`] and the
//! typed requests of [`api`]. Below the services lie `turn`, which answers a message, and `knowledge`, which keeps each
//! assistant's files indexed.

pub mod api;
mod assistant;
mod audit;
mod caller;
mod knowledge;
mod metrics;
mod profile;
pub mod services;
mod settings;
mod turn;

pub use assistant::{AssistantConfig, AssistantSpec, FolderFile, SpecContext, TelegramBot, Webhook};
pub use audit::{Audit, Mismatch, verify};
pub use caller::{Caller, new_token};
pub use knowledge::{Effort, Reader};
pub use profile::{Limits, Profile, Transform, TransformKind};
pub use services::{Services, Setup};
pub use settings::Settings;
pub use turn::{MAX_MESSAGE_CHARS, RunHandle, TurnEvent, TurnRequest};
