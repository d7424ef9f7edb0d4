//! A reply's blocks as files or as Markdown, for any channel. Nothing here does I/O.

mod appendix;
mod table;

pub use appendix::appendix;
pub use table::{csv, xlsx};
