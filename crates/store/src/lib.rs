//! The database. The platform's SQL lives here, as methods of [`Db`], which callers compose inside [`Store::read`] and
//! [`Store::write`]. It knows rows, and nothing of prompts, models or skills.
//!
//! A skill keeps its own tables as a [`Dataset`](sufler_domain::sql::Dataset), and reaches them through
//! [`Store::database`].

mod backup;
mod chats;
mod datasets;
mod db;
mod documents;
mod erasure;
mod examples;
mod feedback;
mod filter;
mod generations;
mod handoffs;
mod health;
mod keys;
mod leads;
mod lease;
mod messages;
mod migrate;
mod outbox;
mod outlines;
mod pg;
mod runs;
mod sqlite;
mod states;
mod store;
mod telegram;
mod threads;
mod transfer;
mod usage;
mod vectors;

pub use chats::{Branch, Channel, Chat};
pub use db::Db;
pub use documents::Upload;
pub use erasure::{Erasure, RunSource};
pub use examples::Example;
pub use feedback::{Unanswered, UnansweredReason, Vote};
pub use filter::ChatFilter;
pub use generations::{Acceptance, Generation};
pub use handoffs::StoredHandoff;
pub use keys::{Key, KeyRole};
pub use leads::{Consent, ConsentShown, LeadVersion, StoredLead};
pub use lease::Lease;
pub use messages::{MessageLocation, Status, TimelineEntry, Variant, VariantKind};
pub use outbox::{OutboxMessage, OutboxPayload, UndeliveredAlert};
pub use runs::Run;
pub use sqlite::files::create_folder;
pub use states::{StateIndex, StoredState};
pub use store::{IfMissing, Store};
pub use sufler_domain::sql::Durability;
pub use usage::{DailyUsage, Usage};
