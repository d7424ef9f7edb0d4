//! All the SQL of bars. Each function works inside a transaction that its caller has begun.

pub(crate) mod bars;
mod candles;
mod coverage;
mod days;
mod measures;
pub(crate) mod query_builder;
pub(crate) mod series;
