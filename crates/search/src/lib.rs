//! Hybrid search over one assistant's documents, in memory.
//!
//! Every channel (lemmas, letter n-grams, vectors; of sentences, passages, headings or files) scores every passage.
//! Scores become z-scores and are summed with weights. Unlike fused ranks, that keeps how far a leader stands out.

mod bm25;
mod index;
mod layout;
mod lexical;
mod math;
mod shortlist;
mod vectors;

pub use index::{Index, NEAR_TEXTS};
pub use lexical::plain_query;
pub use shortlist::Shortlist;
