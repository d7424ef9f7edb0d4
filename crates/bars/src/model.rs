//! Price bars, the instruments that they belong to, and the typed plan of a query over them.

mod calendar;
mod clock;
mod instrument;
mod plan;
mod series;

pub(crate) use self::series::is_jump;
pub use self::{
    calendar::{Calendar, Expiry},
    clock::{Clock, DAY_MINUTES, Hours},
    instrument::{Evening, Instrument, Moment},
    plan::{Comparison, Condition, Coverage, Direction, Grouping, Metric, Order, Plan, Row, Rows, Shape},
    series::{Bar, Resolution, Series},
};
