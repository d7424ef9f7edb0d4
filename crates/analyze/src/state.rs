//! What the skill remembers between turns. This is a stored format, so a new field needs a default.

use serde::{Deserialize, Serialize};
use sufler_domain::Language;

use crate::query::ParsedQuery;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    /// The last query that ran.
    pub(crate) parsed_query: Option<ParsedQuery>,
    /// The one before it, which "compare the two" needs.
    pub(crate) earlier_query: Option<ParsedQuery>,
    /// One that waits for the user's word.
    pub(crate) pending: Option<ParsedQuery>,
    /// It is set if the last request didn't run.
    pub(crate) setback: Option<Setback>,
    /// The terms just defined, which "that session" may stand for.
    pub(crate) concepts: Vec<String>,
    /// The key of the row that the last reply led with, which "that month" may stand for.
    pub(crate) leader: Option<String>,
    /// The chips and choices on offer. Pressing one runs its query, with no reading.
    pub(crate) buttons: Vec<Button>,
    /// The user's last messages, which a model may quote.
    pub(crate) messages: Vec<String>,
    pub(crate) language: Language,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Setback {
    /// An edit, or a message that was no query at all, was refused. The last query stands.
    RefusedEdit,
    /// A new question was refused, so it isn't clear what the next message goes on from.
    RefusedQuestion,
    /// A question about an instrument that isn't loaded.
    UnknownSymbol,
    /// The user was asked what to compute over the pending query's scope.
    NoSubject,
    /// The message wasn't understood. The pending query, if any, is a guess.
    Unclear,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Button {
    pub(crate) text: String,
    pub(crate) query: ParsedQuery,
}
