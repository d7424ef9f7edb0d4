//! Price bars, the instruments that they belong to, and the typed plan of a query over them.

mod calendar;
mod clock;
mod condition;
mod event;
mod figure;
mod instrument;
mod measure;
mod plan;
mod series;

pub(crate) use self::series::is_jump;
pub use self::{
    calendar::{Calendar, Expiry},
    clock::{Clock, DAY_MINUTES, Hours},
    condition::{Comparison, Condition},
    event::EventDays,
    figure::{Definition, Figure, Side, Unit},
    instrument::{Evening, Instrument, Moment},
    measure::{Measure, Stat},
    plan::{Coverage, Direction, Grouping, MONTHS, Plan, Row, Rows, Shape, SortKey, Source, round_step},
    series::{Bar, Resolution, Series},
};
