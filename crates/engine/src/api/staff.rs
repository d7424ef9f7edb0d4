//! Leads, handoffs, undelivered alerts and operators' replies.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sufler_domain::{ChatId, Lead, LeadId};
use sufler_store::{Consent, StoredHandoff, StoredLead, UndeliveredAlert};

#[derive(Debug, Serialize, JsonSchema)]
pub struct LeadList {
    /// The newest come first.
    pub leads: Vec<LeadView>,
}

/// A request to be called back. A webhook gets it in this shape too.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Lead")]
pub struct LeadView {
    pub id: LeadId,
    pub chat_id: ChatId,
    pub assistant: String,
    #[serde(flatten)]
    pub lead: Lead,
    pub consent: Option<Consent>,
    #[schemars(with = "super::TimestampSchema")]
    pub created_at: Timestamp,
    #[schemars(with = "super::TimestampSchema")]
    pub updated_at: Timestamp,
    /// Every state that it has had, oldest first. The last is the present one.
    pub history: Vec<LeadState>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LeadState {
    #[schemars(with = "super::TimestampSchema")]
    pub at: Timestamp,
    #[serde(flatten)]
    pub lead: Lead,
}

impl From<StoredLead> for LeadView {
    fn from(stored: StoredLead) -> Self {
        let StoredLead {
            id,
            chat_id,
            assistant,
            lead,
            consent,
            created_at,
            updated_at,
            history,
        } = stored;
        let history = history
            .into_iter()
            .map(|version| LeadState {
                at: version.at,
                lead: version.lead,
            })
            .collect();
        Self {
            id,
            chat_id,
            assistant,
            lead,
            consent,
            created_at,
            updated_at,
            history,
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct HandoffList {
    /// The newest come first.
    pub handoffs: Vec<HandoffView>,
}

/// A chat that has called for a person.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Handoff")]
pub struct HandoffView {
    pub chat_id: ChatId,
    pub assistant: String,
    /// The message that called for a person.
    pub request: String,
    pub open: bool,
    #[schemars(with = "super::TimestampSchema")]
    pub created_at: Timestamp,
}

impl From<StoredHandoff> for HandoffView {
    fn from(stored: StoredHandoff) -> Self {
        let StoredHandoff {
            chat_id,
            assistant,
            request,
            open,
            created_at,
        } = stored;
        Self {
            chat_id,
            assistant,
            request,
            open,
            created_at,
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct UndeliveredList {
    /// The newest come first.
    pub undelivered: Vec<UndeliveredView>,
}

/// An alert about a lead or a handoff that has not reached the owner.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Undelivered")]
pub struct UndeliveredView {
    pub id: i64,
    pub assistant: String,
    pub chat_id: Option<ChatId>,
    #[schemars(extend("enum" = ["webhook", "telegram"]))]
    pub destination: &'static str,
    pub text: String,
    /// Why the last attempt failed.
    pub error: String,
    #[schemars(with = "super::TimestampSchema")]
    pub failed_at: Timestamp,
}

impl From<UndeliveredAlert> for UndeliveredView {
    fn from(alert: UndeliveredAlert) -> Self {
        let UndeliveredAlert {
            id,
            assistant,
            chat_id,
            destination,
            text,
            error,
            failed_at,
        } = alert;
        Self {
            id,
            assistant,
            chat_id,
            destination,
            text,
            error,
            failed_at,
        }
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OperatorReply {
    pub text: String,
}
