//! Tables that stay tables.
//!
//! A reader yields a [`Table`]: the text that an owner sees, in columns and groups. A [`Dataset`] adds what each column
//! means, and the words of each row. Rows are found by [`Term`]s, and a [`Plan`] filters and orders them. No I/O.

mod dataset;
mod figure;
mod line;
mod lookup;
mod model;
mod muddle;
mod plan;
mod spelling;
mod table;
mod term;
mod token;
mod vocabulary;

pub use dataset::Dataset;
pub use figure::{Figure, written};
pub use lookup::{Fit, Lookup, Neighbours};
pub use model::{Column, Role};
pub use plan::{Order, Plan, Price};
pub use table::{Row, Table};
pub use term::{Need, Term, Terms};
pub use token::{Token, Value, tokens};
pub use vocabulary::{Unit, VOCABULARY, WordList};
