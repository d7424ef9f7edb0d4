//! Typed ids. Each reads as `prefix_hex`, so an id in a log says what it names.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sufler_messages::{Argument, Parameter, excerpt};
use uuid::Uuid;

use crate::Digest;

macro_rules! ids {
    ($($name:ident $prefix:literal),* $(,)?) => {
        const PREFIXES: &[&str] = &[$($prefix),*];
        $(
            #[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
            #[serde(transparent)]
            #[schemars(inline)]
            pub struct $name(String);

            impl $name {
                /// Makes a new id, which sorts after those made before it.
                pub fn generate() -> Self {
                    Self(format!("{}_{}", $prefix, Uuid::now_v7().simple()))
                }

                pub fn as_str(&self) -> &str {
                    &self.0
                }
            }

            impl From<String> for $name {
                fn from(text: String) -> Self {
                    Self(text)
                }
            }

            impl Argument for $name {
                fn to_parameter(&self) -> Parameter {
                    Parameter::Text(excerpt(&self.0))
                }
            }

            impl fmt::Display for $name {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    f.write_str(&self.0)
                }
            }
        )*
    };
}

ids!(
    ChatId "chat",
    BranchId "br",
    MessageId "msg",
    VariantId "var",
    RunId "run",
    DocumentId "doc",
    TopicId "doc",
    WorkerId "wrk",
    ExampleId "ex",
    KeyId "key",
    LeadId "lead",
);

impl DocumentId {
    /// Gives the id of a file from its name and its owner, an assistant or a chat. It survives edits and restarts,
    /// because skills' states refer to it.
    pub fn of(owner: &str, name: &str) -> Self {
        Self(format!("doc_{}", &Digest::of_parts([owner, name]).as_str()[..32]))
    }
}

/// The first topic of a file has the file's own id.
impl From<DocumentId> for TopicId {
    fn from(document: DocumentId) -> Self {
        Self(document.0)
    }
}

/// Tells whether `text` is one of our ids, which look like secret tokens but are safe to show.
pub fn is_id(text: &str) -> bool {
    text.split_once('_').is_some_and(|(prefix, hex)| {
        PREFIXES.contains(&prefix) && hex.len() == 32 && hex.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}
