//! The database. All SQL lives here, as methods of [`Db`]; callers compose them inside [`Store::read`] and
//! [`Store::write`]. It knows rows, and nothing of prompts, models or skills.

mod aggregates;
mod bars;
mod chats;
mod db;
mod generations;
mod leads;
mod messages;
mod migrate;
mod query_builder;
mod runs;
mod store;
mod vectors;
mod workers;

pub use chats::{Branch, Chat};
pub use db::Db;
pub use generations::Generation;
pub use leads::StoredLead;
pub use messages::{Entry, Place, Status, Variant, VariantKind};
pub use runs::Run;
pub use store::{Durability, Store};
pub use workers::Worker;
