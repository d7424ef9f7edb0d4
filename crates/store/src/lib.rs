//! The database. All SQL lives here, as methods of [`Db`]; callers compose them inside [`Store::read`] and
//! [`Store::write`]. It knows rows, and nothing of prompts, models or skills.

mod backup;
mod bars;
mod chats;
mod coverage;
mod db;
mod dialect;
mod erasure;
mod feedback;
mod filter;
mod generations;
mod keys;
mod leads;
mod lease;
mod letters;
mod messages;
mod migrate;
mod pg;
mod query_builder;
mod runs;
mod shelf;
mod sqlite;
mod store;
mod threads;
mod transfer;
mod usage;
mod value;
mod vectors;

pub use chats::{Branch, Channel, Chat};
pub use db::Db;
pub use erasure::Erasure;
pub use feedback::{Lack, Unanswered, Vote};
pub use filter::Filter;
pub use generations::{Acceptance, Generation};
pub use keys::{Key, KeyRole};
pub use leads::{Handoff, StoredLead};
pub use lease::Lease;
pub use letters::{Errand, Letter};
pub use messages::{Entry, Place, Status, Variant, VariantKind};
pub use runs::Run;
pub use shelf::{Example, Upload};
pub use sqlite::files::create_folder;
pub use store::{Durability, IfMissing, Store};
pub use usage::{DailyUsage, Spent};
