//! The requests that the services take and the replies that they give. These types are the wire format: the HTTP API
//! sends them as they are, and the OpenAPI document and the web app's types are made from their schemas. So their doc
//! comments are for the API's users.

mod assistants;
mod chats;
mod documents;
mod feedback;
mod keys;
mod reports;
mod staff;
mod status;
mod turns;

use schemars::JsonSchema;
use serde::Serialize;
pub use sufler_store::{
    Channel, Consent, ConsentShown, KeyRole, Lease, OutboxMessage, OutboxPayload, Status, UnansweredReason, Usage,
    VariantKind, Vote,
};

pub use self::{
    assistants::*, chats::*, documents::*, feedback::*, keys::*, reports::*, staff::*, status::*, turns::*,
};

/// Which part of a listing is wanted.
#[derive(Debug, Clone, Default)]
pub struct Page {
    /// With none, the listing has all the assistants that the caller may reach.
    pub assistant: Option<String>,
    pub limit: Option<usize>,
    pub offset: usize,
    /// An export of leads or handoffs is whole, unless it has a limit.
    pub is_export: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Deleted {
    pub id: String,
    pub deleted: bool,
}

impl Deleted {
    pub(crate) fn new(id: &impl ToString) -> Self {
        Self {
            id: id.to_string(),
            deleted: true,
        }
    }
}

/// This stands for a `jiff::Timestamp` in schemas, since schemars doesn't know that type.
#[derive(JsonSchema)]
#[schemars(inline, description = "", extend("format" = "date-time"))]
#[expect(dead_code, reason = "it only describes another type")]
struct TimestampSchema(String);
