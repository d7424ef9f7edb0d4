//! Turns: a message and its reply.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sufler_domain::{Block, BranchId, DocumentId, Error, ErrorCode, MessageId, Result, RunId, VariantId, message};
use sufler_store::{Db, Run, Status, Usage, Variant};

use crate::Caller;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewMessage {
    pub text: String,
    /// A request that repeats it gets the first one's result.
    pub request_id: Option<String>,
    pub branch_id: Option<BranchId>,
    /// The answer comes from these files alone.
    pub selected_document_ids: Option<Vec<DocumentId>>,
}

impl NewMessage {
    pub fn text(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct OnBranch {
    /// With none, it is the active branch.
    pub branch_id: Option<BranchId>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TurnIds {
    pub run_id: RunId,
    pub branch_id: BranchId,
    /// The id of the reply's message.
    pub message_id: MessageId,
    pub variant_id: VariantId,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "Turn")]
pub struct TurnView {
    #[serde(flatten)]
    pub ids: TurnIds,
    pub status: Status,
    #[serde(flatten)]
    pub content: ReplyContent,
    /// Why the status is not `complete`.
    pub error: Option<Error>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TurnList {
    pub turns: Vec<TurnView>,
}

/// What a reply holds.
// This is a stored format, less `output.answer`, which is stored as the variant's text.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ReplyContent {
    pub skill: Option<String>,
    #[schemars(with = "OutputSchema")]
    pub output: Map<String, Value>,
    pub blocks: Vec<Block>,
    /// What all of the turn's calls to models have used.
    #[serde(default)]
    pub usage: Usage,
}

/// The answer, and the fields of the skill that gave it.
#[derive(JsonSchema)]
#[schemars(rename = "Output")]
#[expect(dead_code, reason = "it only describes a map")]
pub(super) struct OutputSchema {
    /// The reply, in Markdown.
    answer: String,
    #[schemars(flatten)]
    of_skill: Map<String, Value>,
}

impl ReplyContent {
    pub(crate) fn of(variant: &Variant) -> Result<Self> {
        let mut content = match &variant.content {
            Some(stored) => Self::deserialize(stored).map_err(Error::internal)?,
            None => Self::default(),
        };
        content
            .output
            .shift_insert(0, "answer".into(), variant.prompt_text.as_str().into());
        Ok(content)
    }
}

impl TurnView {
    pub fn answer(&self) -> &str {
        self.content.output["answer"].as_str().unwrap_or_default()
    }

    /// Tells whether the run ended with no reply at all.
    pub fn has_failed(&self) -> bool {
        matches!(self.status, Status::Failed | Status::Interrupted)
    }

    pub(crate) fn load(db: &Db<'_>, run: Run) -> Result<Self> {
        let (Some(branch_id), Some(variant_id)) = (run.branch_id, run.variant_id) else {
            return Err(ErrorCode::NotFound.with(message!("run_is_a_search", id = run.id)));
        };
        let variant = db.variant(&variant_id)?;
        let content = ReplyContent::of(&variant)?;
        let ids = TurnIds {
            run_id: run.id,
            branch_id,
            message_id: variant.message_id,
            variant_id,
        };
        Ok(Self {
            ids,
            status: run.status,
            content,
            error: run.error,
        })
    }

    pub(crate) fn visible_to(self, caller: &Caller) -> Self {
        Self {
            error: self.error.map(|error| caller.visible_error(error)),
            ..self
        }
    }
}
