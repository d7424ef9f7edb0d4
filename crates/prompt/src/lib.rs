//! Builds a [`PromptDraft`] from a [`PromptInput`], and builds the same draft again from a stored [`Recipe`].
//!
//! [`compose`] decides what fits and writes the recipe. [`assemble`] turns a recipe into a draft, and is the only
//! way to get one: a live call and a later verification run the same code. Nothing here does I/O.

mod compose;
mod draft;
mod mask;
mod recipe;
mod redact;
mod template;
mod text;
mod tokens;

pub use compose::{Budget, Composition, Exchange, PromptInput, Trimming, Utterance, compose};
pub use draft::{Message, Origin, PromptDraft, Snapshot};
pub use mask::Masks;
pub use recipe::{Recipe, Repair, Sources, assemble};
pub use redact::Redactor;
pub use template::check_template;
pub use text::clip;
pub use tokens::count_tokens;
