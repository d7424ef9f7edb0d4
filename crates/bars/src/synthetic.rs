//! Made-up NQ and ES for the demo, with quiet nights, a burst at the cash open, and a livelier close.

use jiff::{
    Timestamp, ToSpan,
    civil::{Date, Weekday, date},
};
use sufler_domain::{
    Result,
    sql::{Database, Durability},
};
use tokio::sync::{Mutex, OnceCell};

use crate::{Bar, Clock, Instrument, Series, sql, vendor};

const FIRST_DAY: Date = date(2020, 1, 2);
const SPAN: u16 = 15;
const YEARLY_DRIFT: f64 = 0.14;
/// A transaction stores about a month, so that other assistants' turns are not held up.
const MAX_TRANSACTION_DAYS: usize = 21;

const MARKETS: [Market; 2] = [
    Market {
        symbol: "NQ",
        first_price: 8800.0,
        daily_volatility: 0.013,
        daily_volume: 600_000.0,
    },
    Market {
        symbol: "ES",
        first_price: 3240.0,
        daily_volatility: 0.010,
        daily_volume: 1_500_000.0,
    },
];

/// Several demos share the bars. They take turns, so that only the first has any to store.
static TOP_UP_LOCK: Mutex<()> = Mutex::const_new(());

/// The bars as a demo sees them: made-up ones, until real ones are imported.
pub struct DemoBars {
    instruments: Vec<Instrument>,
    prepared: OnceCell<()>,
}

impl DemoBars {
    pub fn new(instruments: Vec<Instrument>) -> Self {
        Self {
            instruments,
            prepared: OnceCell::new(),
        }
    }

    /// Stores the made-up bars, or waits for the call that is storing them. A failure is logged and not retried.
    pub async fn prepare(&self, database: &Database) {
        let prepare = || async move {
            if let Err(error) = top_up(database, &self.instruments).await {
                tracing::warn!("The demo's bars could not be made. {error}");
            }
        };
        self.prepared.get_or_init(prepare).await;
    }

    /// Gives the real series if any have been imported, and otherwise the made-up ones. It never gives both.
    pub async fn series(&self, database: &Database) -> Result<Vec<Series>> {
        self.prepare(database).await;
        let mut all = database.read(sql::series::live).await?;
        if has_real_bars(&all) {
            all.retain(|series| !series.synthetic);
        }
        Ok(all)
    }
}

fn has_real_bars(all: &[Series]) -> bool {
    all.iter().any(|series| !series.synthetic)
}

/// Adds the days up to yesterday that are not there yet, unless real bars have been imported.
async fn top_up(database: &Database, instruments: &[Instrument]) -> Result<()> {
    let _guard = TOP_UP_LOCK.lock().await;
    let stored = database.read(sql::series::live).await?;
    if has_real_bars(&stored) {
        return Ok(());
    }
    for market in MARKETS {
        let Some(instrument) = instruments.iter().find(|instrument| instrument.symbol == market.symbol) else {
            continue;
        };
        let series = stored.iter().find(|series| series.instrument.symbol == market.symbol);
        let days = missing_days(market, instrument, series.and_then(Series::last_day))?;
        for chunk in days.chunks(MAX_TRANSACTION_DAYS) {
            store_days(database, instrument.clone(), chunk.to_vec()).await?;
        }
    }
    Ok(())
}

/// Makes up the bars of each weekday that lies after the last stored day and before today.
fn missing_days(market: Market, instrument: &Instrument, last_stored: Option<Date>) -> Result<Vec<Vec<Bar>>> {
    let zone = vendor::zone(instrument.timezone.as_deref().unwrap_or("UTC"))?;
    let today = zone.to_datetime(Timestamp::now()).date();
    let is_weekday = |day: &Date| !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday);
    let weekdays: Vec<Date> = FIRST_DAY
        .series(1.day())
        .take_while(|day| *day < today)
        .filter(is_weekday)
        .collect();
    if weekdays.last().copied() <= last_stored {
        return Ok(Vec::new());
    }
    // The whole path is walked, so that later days go on from the stored ones.
    let mut walk = RandomWalk::new(market);
    let mut days = Vec::new();
    for day in weekdays {
        let bars = walk.next_day(day, instrument);
        if Some(day) > last_stored {
            days.push(bars);
        }
    }
    Ok(days)
}

async fn store_days(database: &Database, instrument: Instrument, days: Vec<Vec<Bar>>) -> Result<()> {
    let write = database.write(Durability::Crash, move |transaction| {
        let series = sql::series::find_or_add_synthetic(transaction, &instrument)?;
        for bars in &days {
            sql::bars::save_day(transaction, series, bars[0].day, bars)?;
        }
        Ok(())
    });
    write.await
}

#[derive(Clone, Copy)]
struct Market {
    symbol: &'static str,
    first_price: f64,
    daily_volatility: f64,
    daily_volume: f64,
}

struct RandomWalk {
    market: Market,
    random: fastrand::Rng,
    price: f64,
    /// The level to which the price slowly returns.
    trend: f64,
    /// The logarithm of today's volatility over the usual one. It lingers for weeks.
    log_volatility: f64,
}

impl RandomWalk {
    fn new(market: Market) -> Self {
        let random = fastrand::Rng::with_seed(2020);
        Self {
            market,
            random,
            price: market.first_price,
            trend: market.first_price,
            log_volatility: 0.0,
        }
    }

    /// Draws from the standard normal distribution, by the Box–Muller transform.
    fn normal(&mut self) -> f64 {
        let radius = (-2.0 * (1.0 - self.random.f64()).ln()).sqrt();
        let angle = std::f64::consts::TAU * self.random.f64();
        radius * angle.cos()
    }

    fn next_day(&mut self, day: Date, instrument: &Instrument) -> Vec<Bar> {
        self.log_volatility = 0.96 * self.log_volatility + 0.1 * self.normal();
        self.trend *= 1.0 + YEARLY_DRIFT / 260.0;
        let gap_scale = if day.weekday() == Weekday::Monday { 0.4 } else { 0.08 };
        let gap = gap_scale * self.market.daily_volatility * self.normal();
        let pull_to_trend = 0.01 * (self.trend / self.price).ln();
        self.price *= 1.0 + gap + pull_to_trend;

        let minutes: Vec<u16> = (0..instrument.day.length()).step_by(SPAN.into()).collect();
        let total_activity: f64 = minutes
            .iter()
            .map(|minute| activity(instrument.day.clock(*minute)))
            .sum();
        let mut bars = Vec::with_capacity(minutes.len());
        for minute in minutes {
            let share = activity(instrument.day.clock(minute)) / total_activity;
            bars.push(self.next_bar(day, minute, share));
        }
        bars
    }

    /// Makes up a bar that has this share of the day's activity.
    fn next_bar(&mut self, day: Date, minute: u16, share: f64) -> Bar {
        let swing = self.price * self.market.daily_volatility * self.log_volatility.exp() * share.sqrt();
        let open = self.price;
        let close = open + swing * self.normal();
        let high = open.max(close) + swing * self.normal().abs() / 2.0;
        let low = open.min(close) - swing * self.normal().abs() / 2.0;
        let volume_factor = (self.log_volatility / 2.0 + self.normal() / 4.0).exp();
        self.price = close;
        Bar {
            day,
            minute,
            at: day.duration_since(date(1970, 1, 1)).as_mins() + i64::from(minute),
            span: SPAN,
            open: round_to_tick(open),
            high: round_to_tick(high),
            low: round_to_tick(low),
            close: round_to_tick(close),
            volume: (self.market.daily_volume * share * volume_factor).round(),
        }
    }
}

fn round_to_tick(price: f64) -> f64 {
    (price * 4.0).round() / 4.0
}

/// Gives the relative activity at a time of New York's day.
fn activity(clock: Clock) -> f64 {
    match (clock.0 / 60, clock.0 % 60) {
        (9, 30..) => 22.0,
        (10, _) | (15, 45..) => 15.0,
        (11 | 14 | 15, _) => 9.0,
        (12 | 13, _) | (8, 30..) => 6.5,
        (8 | 9 | 16, _) => 3.5,
        (3..=7, _) => 1.8,
        _ => 0.8,
    }
}
