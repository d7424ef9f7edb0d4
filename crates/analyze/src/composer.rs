//! Checking a query against the loaded bars, and turning it into plans. Whoever wrote the query, it passes here.

use sufler_bars::{DAY_MINUTES, Direction, Grouping, Hours, Metric, Plan, Resolution, Series, Shape};
use sufler_lang::Language;

use crate::{
    query::{Event, ParsedQuery, Period, Weekday, What, day_field},
    restate::date,
};

const MOST_ROWS: usize = 20_000;
const MOST_ITEMS: usize = 12;

/// One plan of a query: its only one, or that of one compared item.
pub(crate) struct Leg<'a> {
    pub(crate) item: Option<String>,
    pub(crate) series: &'a Series,
    pub(crate) plan: Plan,
}

pub(crate) struct Composer<'a> {
    pub(crate) series: &'a [Series],
    pub(crate) language: Language,
}

impl<'a> Composer<'a> {
    /// The error is a refusal, in the user's language.
    pub(crate) fn compose(&self, query: &ParsedQuery) -> Result<Vec<Leg<'a>>, String> {
        if let Some((russian, english)) = flaw(query) {
            return Err(self.language.say(russian, english).to_owned());
        }
        if query.what != What::Compare {
            return Ok(vec![self.leg(query, None)?]);
        }
        let narrowed = |item: &String| {
            let mut query = ParsedQuery {
                what: What::Statistics,
                order_by: None,
                top_n: None,
                ..query.clone()
            };
            match (Weekday::of(item), item.parse().ok().and_then(Period::year)) {
                (Some(day), _) => query.filters.weekdays = vec![day],
                (_, Some(year)) => query.period = Some(year),
                _ if self
                    .series
                    .iter()
                    .any(|series| series.instrument.sessions.contains_key(item)) =>
                {
                    query.filters.session = Some(item.clone())
                }
                _ => query.symbol = Some(item.clone()),
            }
            self.leg(&query, Some(item.clone()))
        };
        query.items.iter().map(narrowed).collect()
    }

    fn leg(&self, query: &ParsedQuery, item: Option<String>) -> Result<Leg<'a>, String> {
        let (language, filters) = (self.language, &query.filters);
        let symbol = query.symbol.as_deref().unwrap_or_default();
        let series = self
            .series
            .iter()
            .find(|series| series.instrument.symbol == symbol)
            .ok_or_else(|| {
                let loaded = self
                    .series
                    .iter()
                    .map(|series| series.instrument.symbol.as_str())
                    .collect::<Vec<_>>()
                    .join(", ");
                language.say(
                    format!("Баров {symbol} у меня нет. Загружены: {loaded}."),
                    format!("I have no bars of {symbol}. Loaded: {loaded}."),
                )
            })?;
        let instrument = &series.instrument;
        let session = filters.session.as_ref().map(|name| {
            instrument.sessions.get(name).copied().ok_or_else(|| {
                language.say(
                    format!("У {symbol} не задана сессия {name}."),
                    format!("{symbol} has no {name} session."),
                )
            })
        });
        let stretches_in = |session: Option<Hours>| {
            let windows: Vec<Hours> = session.into_iter().chain(filters.time).collect();
            let counts = |minute: &u16| windows.iter().all(|window| window.holds(instrument.day.clock(*minute)));
            let minutes: Vec<u16> = (0..instrument.day.length()).filter(counts).collect();
            minutes
                .chunk_by(|a, b| a + 1 == *b)
                .map(|run| run[0]..run[run.len() - 1] + 1)
                .collect::<Vec<_>>()
        };
        let loaded_first = series
            .resolutions
            .iter()
            .map(|part| part.first)
            .min()
            .unwrap_or_default();
        let loaded_last = series
            .resolutions
            .iter()
            .map(|part| part.last)
            .max()
            .unwrap_or_default();
        let first = query
            .period
            .and_then(|period| period.start)
            .map_or(loaded_first, |start| start.max(loaded_first));
        let last = query
            .period
            .and_then(|period| period.end)
            .map_or(loaded_last, |end| end.min(loaded_last));
        let mut stretches = stretches_in(session.transpose()?);
        let mut later_stretches = Vec::new();
        for (since, sessions) in instrument.sessions_since.range(..=last) {
            match filters.session.as_ref().and_then(|name| sessions.get(name)) {
                Some(hours) if *since <= first => stretches = stretches_in(Some(*hours)),
                Some(hours) => later_stretches.push((*since, stretches_in(Some(*hours)))),
                None => {}
            }
        }
        if stretches.is_empty() && later_stretches.iter().all(|(_, later)| later.is_empty()) {
            return Err(language
                .say(
                    "Эти часы не попадают в выбранную сессию или торговый день.",
                    "Those hours lie outside the chosen session or the trading day.",
                )
                .into());
        }

        let quarterly = filters.event == Some(Event::QuadWitching);
        let months: Vec<usize> = (1..=12)
            .filter(|month| {
                (filters.months.is_empty() || filters.months.contains(month)) && (!quarterly || month % 3 == 0)
            })
            .collect();
        let plan = Plan {
            series: series.id,
            day: instrument.day,
            stretches,
            later_stretches,
            start: query.period.and_then(|period| period.start),
            end: query.period.and_then(|period| period.end),
            weekdays: filters.weekdays.iter().map(|day| *day as usize + 1).collect(),
            months: match months.len() {
                12 => Vec::new(),
                // No month passes, and an empty list would mean that all do.
                0 => vec![0],
                _ => months,
            },
            dates: filters.event.map(|_| instrument.calendar.expiries(first, last)),
            conditions: filters.conditions.clone(),
            shape: match query.what {
                What::Days => Shape::Days,
                What::EventTimeHigh => Shape::Extremes(Direction::Desc),
                What::EventTimeLow => Shape::Extremes(Direction::Asc),
                _ => Shape::Groups(query.group_by),
            },
            order: query.order_by,
            against_mean: false,
            limit: query.top_n.unwrap_or(MOST_ROWS).min(MOST_ROWS),
        };
        self.check_resolution(series, &plan)?;
        Ok(Leg { item, series, plan })
    }

    /// No bar may lie across a cut: half of it would be counted on the wrong side.
    fn check_resolution(&self, series: &Series, plan: &Plan) -> Result<(), String> {
        let cuts = plan.cuts();
        let is_asked = |part: &&Resolution| {
            plan.start.is_none_or(|start| start <= part.last) && plan.end.is_none_or(|end| part.first <= end)
        };
        let Some(coarse) = series
            .resolutions
            .iter()
            .filter(is_asked)
            .find(|part| cuts.iter().any(|cut| cut % part.span != part.phase))
        else {
            return Ok(());
        };
        let (language, symbol, span) = (self.language, &series.instrument.symbol, coarse.span);
        let [first, last] = [coarse.first, coarse.last].map(|day| date(day, language));
        let bars = if span == DAY_MINUTES {
            language.say("дневные бары", "daily bars").to_owned()
        } else {
            language.say(format!("бары по {span} мин"), format!("{span}-minute bars"))
        };
        Err(language.say(
            format!("Для такого вопроса бары слишком крупные: по {symbol} с {first} по {last} загружены {bars}, а их нельзя разрезать в нужное время. Загрузите более мелкие или выберите другой период."),
            format!("The bars are too coarse for that: {symbol} from {first} to {last} has {bars}, which can't be cut at those times. Import finer ones, or choose another period."),
        ))
    }
}

/// What makes a query meaningless, whatever bars there are.
fn flaw(query: &ParsedQuery) -> Option<(&'static str, &'static str)> {
    let (what, filters) = (query.what, &query.filters);
    let is_backwards = query
        .period
        .is_some_and(|period| period.start.zip(period.end).is_some_and(|(start, end)| start > end));
    let is_unsound = filters.months.iter().any(|month| !(1..=12).contains(month))
        || filters.conditions.len() > 8
        || query.top_n == Some(0)
        || filters
            .conditions
            .iter()
            .any(|condition| day_field(condition.field) != condition.field || !condition.value.is_finite());
    let flaws = [
        (
            is_backwards,
            "Начало периода позже его конца.",
            "The period starts after it ends.",
        ),
        (
            is_unsound,
            "В запросе есть невозможное значение.",
            "The query has an impossible value.",
        ),
        (
            what == What::Compare && !(2..=MOST_ITEMS).contains(&query.items.len()),
            "Для сравнения нужны хотя бы две сессии, два дня недели, года или инструмента.",
            "A comparison needs at least two sessions, weekdays, years or symbols.",
        ),
        (
            what.is_event_time()
                && (query.group_by.is_some_and(|unit| unit != Grouping::Hour) || query.order_by.is_some()),
            "Время максимума и минимума я считаю только по часам дня, без другой разбивки и сортировки.",
            "I count the time of the high or low by hour of the day only, with no other grouping or sorting.",
        ),
        (
            what == What::Days && query.group_by.is_some(),
            "Список дней нельзя разбить на группы. Спросите статистику по этим дням: в ней есть их число.",
            "A list of days can't be grouped. Ask for statistics on those days: they include the count.",
        ),
        (
            what != What::Days && query.order_by.is_some_and(|order| order.metric == Metric::GapPct),
            "По гэпу можно сортировать только отдельные дни.",
            "Only single days can be sorted by their gap.",
        ),
    ];
    flaws
        .into_iter()
        .find(|(holds, ..)| *holds)
        .map(|(_, russian, english)| (russian, english))
}
