//! A reader that is learnt from labelled sentences. It turns a message into an act and labelled spans.
//!
//! It works in three steps. `spelling` corrects words against those that it has learnt. A [`Vocabulary`], which a skill
//! fills from its semantic model, proposes terms for them. A small `network` then gives each word a role. The reader
//! returns every likely [`Reading`], so that a skill can compose each and see whether they agree, or one [`Tagging`]
//! with a confidence for each span. [`values`] parses the numbers, dates and times within a span.
//!
//! The crate knows no trade, and its words are in `data/`. A skill brings its labels, its sentences and the weights that
//! [`training`] fits to them.

mod features;
mod model;
mod network;
mod reading;
mod spelling;
mod tagging;
mod token;
pub mod training;
pub mod values;
mod vocabulary;

pub use self::{
    model::Model,
    reading::{Mark, Message, Reading, Span},
    tagging::{Tag, Tagging, Untagged},
    token::Chunk,
    vocabulary::{Term, Vocabulary},
};

/// A longer message is not read.
pub const MAX_MESSAGE_CHARS: usize = 1500;
