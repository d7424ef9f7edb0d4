//! What tests share: a fake host for a skill, a scripted model provider, a recording server, and scratch PostgreSQL
//! databases. Nothing here ships.

mod conversation;
mod host;
mod loopback;
mod postgres;
mod provider;

pub use conversation::{Conversation, transcript};
pub use host::FakeHost;
pub use loopback::{Loopback, Seen};
pub use provider::{MockProvider, Script};

pub use crate::postgres::ScratchDatabase;
