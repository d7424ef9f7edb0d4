//! Price bars: importing them from vendors' files, storing them, and querying them.
//!
//! The crate opens no files and knows no particular database. Its [`tools()`] are handed their files, and its SQL runs
//! on the [`Database`](sufler_domain::sql::Database) that the caller gives.

mod dataset;
mod import;
mod instruments;
mod model;
mod sql;
mod synthetic;
mod tools;
pub mod vendor;

use std::sync::LazyLock;

use include_dir::include_dir;
use sufler_domain::Catalogue;

pub use self::{
    dataset::{DATASET, imported_series, last_days, query, store_series},
    instruments::{INSTRUMENTS_FILE, instruments, load_instruments},
    model::{
        Bar, Calendar, Clock, Comparison, Condition, Coverage, DAY_MINUTES, Definition, Direction, Evening, EventDays,
        Expiry, Figure, Grouping, Hours, Instrument, MONTHS, Measure, Moment, Plan, Resolution, Row, Rows, Series,
        Shape, Side, SortKey, Source, Stat, Unit, round_step,
    },
    synthetic::DemoBars,
    tools::tools,
};

pub(crate) static MESSAGES: LazyLock<Catalogue> =
    LazyLock::new(|| Catalogue::new(&include_dir!("$CARGO_MANIFEST_DIR/locales")));
