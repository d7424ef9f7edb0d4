//! Hybrid search over one assistant's files, in memory.
//!
//! An [`Index`] is a list of immutable [`Segment`]s. Adding a file adds a segment, and removing one marks it in its
//! segment, so a change costs as much as the file and not as much as the index. Statistics are summed over the live
//! passages when a query runs, so scores don't depend on how the files are spread over segments.
//!
//! Every channel (lemmas, letter n-grams, vectors; of sentences, passages, headings or topics) scores every passage.
//! Scores become z-scores and are summed with weights. Unlike fused ranks, that keeps how far a leader stands out.

mod bm25;
mod index;
mod layout;
mod lexical;
mod live;
mod math;
mod matrix;
mod merge;
mod segment;
mod shortlist;
#[cfg(test)]
mod tests;
mod text_set;

pub use index::Index;
pub use lexical::plain_query;
pub use merge::Merge;
pub use segment::Segment;
pub use shortlist::{NEAREST_TEXTS, Shortlist};
pub use text_set::TextSet;
