//! Checking a query against the loaded bars, and turning it into plans. Whoever wrote the query, it passes here.

use std::ops::Range;

use jiff::civil::Date;
use sufler_bars::{
    Condition, DAY_MINUTES, Direction, Figure, Grouping, Hours, Measure, Plan, Series, Shape, SortKey, Source, Stat,
    Unit,
};
use sufler_domain::{Language, Message, escape_markdown, excerpt, message};

use crate::{
    MESSAGES,
    item::Item,
    query::{DEFAULT_OPENING_MINUTES, GroupBy, ParsedQuery, What},
    reply::Wording,
};

const MAX_ROWS: usize = 20_000;
const MAX_ITEMS: usize = 12;
const MAX_CONDITIONS: usize = 8;
const MAX_MEASURES: usize = 12;
/// An ATR or a run of days is no longer than this.
const MAX_LOOK_BACK_DAYS: u16 = 500;

/// One plan of a query: its only one, or that of one compared item.
pub(crate) struct Leg<'a> {
    pub(crate) item: Option<String>,
    pub(crate) series: &'a Series,
    pub(crate) plan: Plan,
}

#[derive(Clone, Copy)]
pub(crate) struct Planner<'a> {
    pub(crate) series: &'a [Series],
    /// Dates in a refusal are written for this language.
    pub(crate) language: Language,
}

impl<'a> Planner<'a> {
    /// Gives a report its usual session, if the query names no hours and the bars are fine enough to have one.
    pub(crate) fn with_default_session(&self, mut query: ParsedQuery) -> ParsedQuery {
        let measured = query
            .measures
            .iter()
            .filter_map(|measure| measure.field)
            .filter(|_| query.what != What::Days);
        let flags = query
            .all_conditions()
            .map(|condition| condition.figure)
            .filter(|figure| figure.is_flag());
        let usual = measured.chain(flags).find_map(|figure| figure.session.clone());
        let compares_hours = self
            .items(&query)
            .iter()
            .any(|item| matches!(item, Item::Session(_) | Item::Hours(_)));
        if usual.is_none() || query.filters.session.is_some() || query.filters.time.is_some() || compares_hours {
            return query;
        }
        let has_session = |series: &Series| {
            let is_daily = series.resolutions.iter().all(|part| part.span == DAY_MINUTES);
            !is_daily
                && usual
                    .as_ref()
                    .is_some_and(|name| series.instrument.sessions.contains_key(name))
        };
        if self.find_series(query.symbol.as_deref()).is_ok_and(has_session) {
            query.filters.session = usual;
            query.has_default_session = true;
        }
        query
    }

    /// Refuses a query that is meaningless, or that names an instrument or a session that there isn't.
    pub(crate) fn check(&self, query: &ParsedQuery) -> Result<(), Message> {
        match self.legs(query) {
            Err(refusal) if !["coarse_bars", "hours_outside"].contains(&refusal.reason.as_str()) => Err(refusal),
            _ => Ok(()),
        }
    }

    /// The error is a refusal.
    pub(crate) fn legs(&self, query: &ParsedQuery) -> Result<Vec<Leg<'a>>, Message> {
        check(query, &self.items(query))?;
        if query.what != What::Compare {
            return Ok(vec![self.leg(query, None)?]);
        }
        let mut legs = Vec::new();
        for (name, item) in query.items.iter().zip(self.items(query)) {
            let mut narrowed = query.clone();
            narrowed.select(item.dimension(), &[item]);
            narrowed.top_n = None;
            legs.push(self.leg(&narrowed, Some(name.clone()))?);
        }
        Ok(legs)
    }

    fn items(&self, query: &ParsedQuery) -> Vec<Item> {
        let instruments: Vec<_> = self.series.iter().map(|series| series.instrument.clone()).collect();
        query.items.iter().map(|item| Item::parse(item, &instruments)).collect()
    }

    fn find_series(&self, symbol: Option<&str>) -> Result<&'a Series, Message> {
        let symbol = symbol.unwrap_or_default();
        let found = self.series.iter().find(|series| series.instrument.symbol == symbol);
        found.ok_or_else(|| self.unknown_symbol(symbol))
    }

    pub(crate) fn unknown_symbol(&self, symbol: &str) -> Message {
        let loaded: Vec<&str> = self
            .series
            .iter()
            .map(|series| series.instrument.symbol.as_str())
            .collect();
        let symbol = escape_markdown(&excerpt(symbol));
        message!(MESSAGES, "unknown_symbol", symbol, loaded = loaded.join(", "))
    }

    fn leg(&self, query: &ParsedQuery, item: Option<String>) -> Result<Leg<'a>, Message> {
        let series = self.find_series(query.symbol.as_deref())?;
        let filters = &query.filters;
        let period = query.period.unwrap_or_default();
        let mut conditions = filters.conditions.clone();
        conditions.extend(filters.event.map(|event| Condition::flag(event, true)));
        let mut events = Vec::new();
        for condition in conditions
            .iter()
            .chain(&query.counted)
            .filter(|condition| condition.figure.unit == Unit::Event)
        {
            let [first, last] = [series.first_day(), series.last_day()].map(Option::unwrap_or_default);
            events.push(series.instrument.calendar.event_days(condition.figure, first, last));
        }
        let main = match query.main_key() {
            SortKey::Measure(measure) => Some(measure),
            _ => None,
        };
        let is_positive = |figure: Figure| !figure.is_signed && figure.unit != Unit::Price;
        let mut plan = Plan {
            source: source(series, query)?,
            other_source: None,
            start: period.start,
            end: period.end,
            weekdays: filters.weekdays.iter().map(|day| *day as usize + 1).collect(),
            months: filters.months.clone(),
            conditions,
            counted: query.counted.clone(),
            events,
            opening_minutes: query.opening_minutes.unwrap_or(DEFAULT_OPENING_MINUTES),
            shape: match query.what {
                What::Days => Shape::Days,
                What::EventTimeHigh => Shape::Extremes(Direction::Desc),
                What::EventTimeLow => Shape::Extremes(Direction::Asc),
                _ if query.group_by == Some(GroupBy::Steps) => Shape::Histogram(query.main_figure()),
                _ => Shape::Groups(query.groupings().to_vec()),
            },
            measures: query.measures.clone(),
            order: query.sort_key().zip(query.order_by.as_ref().map(|order| order.dir)),
            against_mean: main.filter(|measure| item.is_none() && measure.field.is_some_and(is_positive)),
            limit: query.top_n.unwrap_or(MAX_ROWS).min(MAX_ROWS),
        };
        if query.what.is_event_time() && query.top_n.is_some() {
            plan.order = Some((SortKey::Measure(Measure::new(Stat::Count)), Direction::Desc));
        }
        if query.has_stat(Stat::Correlation) {
            let other = self.find_series(query.correlated_with.as_deref())?;
            let other_source = source(other, query)?;
            self.check_resolution(other, &plan, &other_source.cuts())?;
            plan.other_source = Some(other_source);
        }
        self.check_resolution(series, &plan, &plan.cuts())?;
        Ok(Leg { item, series, plan })
    }

    /// No bar may lie across a cut: half of it would be counted on the wrong side.
    fn check_resolution(&self, series: &Series, plan: &Plan, cuts: &[u16]) -> Result<(), Message> {
        for part in &series.resolutions {
            let is_asked =
                plan.start.is_none_or(|start| start <= part.last) && plan.end.is_none_or(|end| part.first <= end);
            if is_asked && cuts.iter().any(|cut| cut % part.span != part.phase) {
                let [first, last] = [part.first, part.last].map(|day| Wording(self.language).date(day));
                return Err(message!(
                    MESSAGES,
                    "coarse_bars",
                    symbol = series.instrument.symbol,
                    first,
                    last,
                    span = part.span
                ));
            }
        }
        Ok(())
    }
}

/// Works out which minutes of a series' days a query's session and hours leave.
fn source(series: &Series, query: &ParsedQuery) -> Result<Source, Message> {
    let instrument = &series.instrument;
    let filters = &query.filters;
    let stretches_in = |session: Option<Hours>| -> Vec<Range<u16>> {
        let windows: Vec<Hours> = session.into_iter().chain(filters.time).collect();
        let counts = |minute: &u16| windows.iter().all(|window| window.holds(instrument.day.clock(*minute)));
        let minutes: Vec<u16> = (0..instrument.day.length()).filter(counts).collect();
        minutes
            .chunk_by(|a, b| a + 1 == *b)
            .map(|run| run[0]..run[run.len() - 1] + 1)
            .collect()
    };
    let mut stretches = stretches_in(None);
    let mut later_stretches = Vec::new();
    if let Some(name) = &filters.session {
        let no_session = || message!(MESSAGES, "no_session", symbol = instrument.symbol, name = excerpt(name));
        stretches = stretches_in(Some(*instrument.sessions.get(name).ok_or_else(no_session)?));
        let period = query.period.unwrap_or_default();
        let first: Option<Date> = period.start.max(series.first_day());
        let last = period
            .end
            .into_iter()
            .chain(series.last_day())
            .min()
            .unwrap_or_default();
        for (since, sessions) in instrument.sessions_since.range(..=last) {
            match sessions.get(name) {
                Some(hours) if Some(*since) <= first => stretches = stretches_in(Some(*hours)),
                Some(hours) => later_stretches.push((*since, stretches_in(Some(*hours)))),
                None => {}
            }
        }
    }
    if stretches.is_empty() && later_stretches.iter().all(|(_, later)| later.is_empty()) {
        return Err(message!(MESSAGES, "hours_outside"));
    }
    Ok(Source {
        series: series.id,
        day: instrument.day,
        stretches,
        later_stretches,
    })
}

/// Refuses a query that is meaningless, whatever bars there are.
fn check(query: &ParsedQuery, items: &[Item]) -> Result<(), Message> {
    let period = query.period.unwrap_or_default();
    if period.start.zip(period.end).is_some_and(|(start, end)| start > end) {
        return Err(message!(MESSAGES, "backwards_period"));
    }
    if !has_possible_values(query) {
        return Err(message!(MESSAGES, "impossible_value"));
    }
    let are_alike = items.windows(2).all(|pair| pair[0].dimension() == pair[1].dimension());
    if query.what == What::Compare && !(are_alike && (2..=MAX_ITEMS).contains(&items.len())) {
        return Err(message!(MESSAGES, "too_few_items", limit = MAX_ITEMS));
    }
    let is_regrouped = query.group_by.is_some() && query.groupings() != [Grouping::Hour];
    if query.what.is_event_time() && (is_regrouped || query.order_by.is_some() || !query.measures.is_empty()) {
        return Err(message!(MESSAGES, "extremes_by_hour_only"));
    }
    let summarizes = query
        .measures
        .iter()
        .any(|measure| !measure.stat.takes_a_figure() || measure.stat == Stat::Atr);
    if query.what == What::Days && (query.group_by.is_some() || summarizes) {
        return Err(message!(MESSAGES, "days_not_grouped"));
    }
    let sorted_figure = query.sort_key().and_then(crate::query::figure_of);
    let mut figures = query
        .measures
        .iter()
        .filter_map(|measure| measure.field)
        .chain(sorted_figure);
    let is_sequential = query
        .measures
        .iter()
        .any(|measure| matches!(measure.stat, Stat::First | Stat::Last));
    let needs_days =
        summarizes && !query.has_stat(Stat::Count) || is_sequential || figures.any(Figure::needs_previous_day);
    if query.groupings().contains(&Grouping::Hour) && !query.what.is_event_time() && needs_days {
        return Err(message!(MESSAGES, "not_by_hour"));
    }
    let is_sortable = match query.sort_key() {
        None => query.order_by.is_none(),
        Some(_) if query.group_by == Some(GroupBy::Steps) => false,
        Some(SortKey::Date) => query.what != What::Compare,
        Some(SortKey::Figure(_)) => query.what == What::Days,
        Some(SortKey::TotalChange) => query.groupings().iter().all(|grouping| grouping.is_period()),
        Some(SortKey::Measure(_)) => query.what != What::Days,
    };
    if !is_sortable {
        return Err(message!(MESSAGES, "not_sortable"));
    }
    Ok(())
}

fn has_possible_values(query: &ParsedQuery) -> bool {
    let is_sound = |measure: &Measure| {
        let is_in_range = match measure.stat {
            Stat::Percentile => measure.n.is_some_and(|n| (0.0..=100.0).contains(&n)),
            Stat::Atr => (1..=MAX_LOOK_BACK_DAYS).contains(&measure.atr_days()),
            _ => true,
        };
        let has_its_figure = measure.field.is_some_and(|figure| !figure.is_flag()) == measure.stat.takes_a_figure();
        let is_alone = query
            .measures
            .iter()
            .filter(|other| other.column() == measure.column())
            .count()
            == 1;
        is_in_range && has_its_figure && is_alone && !(measure.stat.counts() && query.counted.is_empty())
    };
    let groupings = query.groupings();
    let rules = [
        query.filters.months.iter().all(|month| (1..=12).contains(month)),
        query.filters.event.is_none_or(|event| event.unit == Unit::Event),
        query.all_conditions().count() <= MAX_CONDITIONS,
        query
            .all_conditions()
            .all(|condition| condition.value.is_finite() && condition.days_before <= MAX_LOOK_BACK_DAYS),
        query.measures.len() <= MAX_MEASURES && query.measures.iter().all(is_sound),
        groupings.len() <= 1 || matches!(groupings, [first, second] if first != second),
        query.top_n != Some(0),
        query.last_days.is_none_or(|count| (1..=MAX_ROWS).contains(&count)),
        query
            .opening_minutes
            .is_none_or(|minutes| (1..DAY_MINUTES).contains(&minutes)),
    ];
    rules.into_iter().all(|holds| holds)
}
