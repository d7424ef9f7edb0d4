//! The vocabulary that every other crate shares, and the seam between skills and the engine.
//!
//! Nothing here does I/O, and nothing here knows a particular skill. To write a skill, start with [`SkillFactory`].

mod block;
mod call;
mod digest;
mod error;
mod factory;
mod host;
mod id;
mod knowledge;
mod lead;
mod skill;
pub mod sql;
mod step;
mod task;
mod tool;

pub use block::{Block, BlockType, Chip, Column, ExportedFile, SkillBlock, Table, escape_markdown};
pub use call::{Call, CallOutcome, Judge, Prompt, Purpose, Rejection};
pub use digest::Digest;
pub use error::{Error, ErrorCode, Result};
pub use factory::{NoSettings, OwnerFiles, Registry, SkillContext, SkillFactory};
pub use host::Host;
pub use id::{
    BranchId, ChatId, DocumentId, ExampleId, KeyId, LeadId, MessageId, RunId, TopicId, VariantId, WorkerId, is_id,
};
pub use knowledge::{
    Citation, ExampleQuestion, Hit, Library, Passage, Query, Similarity, Spelling, Term, Topic, TopicTable,
};
pub use lead::{Lead, LeadChange, LeadStatus};
pub use skill::{Claim, Handoff, Lookup, LookupResult, Reply, Skill, Turn};
pub use step::{Phase, Step, StepStatus};
pub use sufler_messages::{Argument, Catalogue, Language, Message, excerpt, message};
pub use task::Task;
pub use tool::{Access, Frontend, InputFile, Tool, ToolContext, ToolGroup, ToolOutput, ToolRoute};

use serde::{Deserialize, Serialize};

/// Who speaks in a prompt. Providers never see `Developer`: it leaves as `System`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    System,
    Developer,
    User,
    Assistant,
}

impl Role {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::Developer => "developer",
            Self::User => "user",
            Self::Assistant => "assistant",
        }
    }
}
