//! What an import does to the days that are stored.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::civil::Date;

use crate::{Bar, DAY_MINUTES, model::is_jump, sql::bars::OpenAndClose};

const MONTH_HOURS: f64 = 31.0 * 24.0;

#[derive(Default)]
pub(super) struct SeriesDiff {
    /// Each day's open and close, as the import leaves them.
    prices: BTreeMap<Date, OpenAndClose>,
    stored_days: BTreeSet<Date>,
    /// The days for which the files have bars.
    pub(super) file_days: BTreeSet<Date>,
    /// The days whose bars the import changes, including the new days.
    pub(super) changed_days: BTreeSet<Date>,
    pub(super) replaced_bars: usize,
}

/// One day's bars, before and after.
pub(super) struct DayChange {
    pub(super) day: Date,
    pub(super) stored: Vec<Bar>,
    pub(super) merged: Vec<Bar>,
}

/// A day that opens far from the close of the day before it.
struct Jump {
    day_before: Date,
    day: Date,
    /// The open over that close.
    ratio: f64,
}

impl SeriesDiff {
    pub(super) fn new(stored_prices: BTreeMap<Date, OpenAndClose>) -> Self {
        Self {
            stored_days: stored_prices.keys().copied().collect(),
            prices: stored_prices,
            ..Self::default()
        }
    }

    pub(super) fn add(&mut self, change: &DayChange) {
        let DayChange { day, stored, merged } = change;
        if stored == merged {
            return;
        }
        self.changed_days.insert(*day);
        if let (Some(first), Some(last)) = (merged.first(), merged.last()) {
            self.prices.insert(
                *day,
                OpenAndClose {
                    open: first.open,
                    close: last.close,
                },
            );
        } else {
            self.prices.remove(day);
        }
        if self.stored_days.contains(day) {
            // The last bar of an export is often still forming, and the next export only completes it.
            let forming = if self.stored_days.last() == Some(day) {
                stored.last()
            } else {
                None
            };
            self.replaced_bars += count_replaced(stored, merged, forming);
        }
    }

    pub(super) fn count_new_days(&self) -> usize {
        self.changed_days.difference(&self.stored_days).count()
    }

    pub(super) fn jump_days(&self) -> Vec<Date> {
        self.jumps().iter().map(|jump| jump.day).collect()
    }

    /// Tells whether prices jump just where the files meet the stored bars, as another instrument's would.
    pub(super) fn jumps_next_to_stored_days(&self) -> bool {
        for Jump { day_before, day, ratio } in self.jumps() {
            let meets_stored_day = self.file_days.contains(&day_before) != self.file_days.contains(&day);
            // Over a longer pause prices drift further, as the square root of its length.
            let months = (day.duration_since(day_before).as_hours() as f64 / MONTH_HOURS).max(1.0);
            if meets_stored_day && is_jump(1.0, ratio.powf(1.0 / months.sqrt())) {
                return true;
            }
        }
        false
    }

    /// Gives the jumps that have one of the files' days on either side.
    fn jumps(&self) -> Vec<Jump> {
        let mut jumps = Vec::new();
        for ((&day_before, before), (&day, after)) in self.prices.iter().zip(self.prices.iter().skip(1)) {
            let touches_files = self.file_days.contains(&day_before) || self.file_days.contains(&day);
            if touches_files && is_jump(before.close, after.open) {
                jumps.push(Jump {
                    day_before,
                    day,
                    ratio: after.open / before.close,
                });
            }
        }
        jumps
    }
}

/// Counts the stored bars that lose their prices. One that gives way to finer bars of the same prices keeps them.
fn count_replaced(stored: &[Bar], merged: &[Bar], forming: Option<&Bar>) -> usize {
    let by_place: HashMap<_, _> = merged.iter().map(|bar| (place(bar), bar)).collect();
    let is_replaced = |old: &Bar| {
        let Some(new) = by_place.get(&place(old)) else {
            return !merged
                .iter()
                .any(|new| new.span != old.span && prices_overlap(new, old));
        };
        if forming == Some(old) {
            return new.open != old.open;
        }
        prices(new) != prices(old)
    };
    stored.iter().filter(|old| is_replaced(old)).count()
}

/// Gives the start and the length, which tell a bar from the others of its day.
fn place(bar: &Bar) -> (i64, u16) {
    // Vendors stamp one daily bar at different times.
    let start = if bar.span == DAY_MINUTES {
        i64::from(bar.minute)
    } else {
        bar.at
    };
    (start, bar.span)
}

fn prices(bar: &Bar) -> [f64; 4] {
    [bar.open, bar.high, bar.low, bar.close]
}

fn prices_overlap(a: &Bar, b: &Bar) -> bool {
    a.low <= b.high && b.low <= a.high
}
