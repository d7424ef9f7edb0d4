//! The glossary, and "why": what the data shows, kept apart from what is commonly said of it.

use std::sync::LazyLock;

use serde::Deserialize;
use sufler_bars::{Clock, Direction, Grouping, Order, Plan, Row};
use sufler_domain::{Host, Result};
use sufler_lang::{Language, Pattern, Word, respell, words};

use crate::{
    composer::Leg,
    responder::{Responder, figure, text, value},
    restate::key,
};

#[derive(Deserialize)]
pub(crate) struct Term {
    pub(crate) name: String,
    aliases: Vec<String>,
    ru: String,
    en: String,
}

static GLOSSARY: LazyLock<Vec<(Term, Vec<Pattern>)>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        term: Vec<Term>,
    }
    let file: File = toml::from_str(include_str!("../data/glossary.toml")).expect("the built-in glossary is valid");
    let pattern = |alias: &String| {
        Pattern::new(
            &words(alias)
                .iter()
                .map(|word| format!("{}|{}", word.form, word.lemmas.join("|")))
                .collect::<Vec<_>>()
                .join(" "),
        )
    };
    let with_patterns = |term: Term| {
        let patterns = term.aliases.iter().chain([&term.name]).map(pattern).collect();
        (term, patterns)
    };
    file.term.into_iter().map(with_patterns).collect()
});

impl Term {
    pub(crate) fn definition(&self, language: Language) -> &str {
        language.say(&self.ru, &self.en)
    }
}

/// The terms that a message names, in its order. A longer name hides those inside it.
pub(crate) fn terms(message: &str) -> Vec<&'static Term> {
    let words: Vec<Word> = words(&respell(message)).into_iter().take(60).collect();
    let longest = |(term, patterns): &'static (Term, Vec<Pattern>)| {
        Some((
            patterns
                .iter()
                .filter_map(|pattern| pattern.find(&words))
                .max_by_key(|place| place.len())?,
            term,
        ))
    };
    let mut found: Vec<_> = GLOSSARY.iter().filter_map(longest).collect();
    found.sort_by_key(|(place, _)| (place.start, std::cmp::Reverse(place.end)));
    found.dedup_by(|later, earlier| later.0.start < earlier.0.end);
    found.into_iter().map(|(_, term)| term).take(3).collect()
}

impl Responder<'_> {
    /// Facts about the last result. The peak, the trough and the mean each come from SQL. `named` is the time that
    /// the user asks about.
    pub(crate) async fn explain(&self, host: &dyn Host, named: Option<Clock>) -> Result<String> {
        let (query, language, column) = (self.query, self.language, self.main_column());
        let mut shows = self.body();
        let mut hours: Vec<String> = Vec::new();
        if let [Leg { plan, .. }] = self.legs
            && self.rows.len() > 1
            && !query.what.is_event_time()
        {
            let metric = query.metric(query.main_field());
            let first = async |plan: Plan| {
                let found = sufler_bars::query(host.database(), Plan { limit: 1, ..plan }).await;
                found.map(|mut found| found.rows.pop().unwrap_or_default())
            };
            let ranked = |dir| Plan {
                order: Some(Order { metric, dir }),
                against_mean: true,
                ..plan.clone()
            };
            let (peak, trough) = (
                first(ranked(Direction::Desc)).await?,
                first(ranked(Direction::Asc)).await?,
            );
            let describe = |row: &Row| {
                format!(
                    "{} ({})",
                    key(text(row, "key"), language),
                    figure(column, value(row, column).unwrap_or_default(), language)
                )
            };
            let (label, most, least) = (self.label(column), describe(&peak), describe(&trough));
            shows = language.say(
                format!("Выше всего {label} — {most}, ниже всего — {least}."),
                format!("The {label} is highest at {most} and lowest at {least}."),
            );
            if let Some(ratio) = value(&peak, "to_mean").filter(|_| !column.ends_with("_pct")) {
                let ratio = figure("ratio", ratio, language);
                shows += &language.say(
                    format!(" Пик выше среднего по строкам в {ratio} раза."),
                    format!(" The peak is {ratio} times the rows' mean."),
                );
            }
            hours.extend(
                [&peak, &trough]
                    .map(|row| text(row, "key").to_owned())
                    .into_iter()
                    .filter(|_| query.group_by == Some(Grouping::Hour)),
            );
        }
        if query.what.is_event_time() {
            hours.extend(
                self.rows
                    .iter()
                    .max_by_key(|row| row["count"].as_u64())
                    .map(|row| text(row, "key").to_owned()),
            );
        }

        if let Some(hour) = named.map(|clock| format!("{:02}", clock.0 / 60)) {
            let row = self.rows.iter().find(|row| text(row, "key") == hour);
            if let Some(own) = row.and_then(|row| value(row, column)) {
                shows = format!(
                    "{}: {} {}. {shows}",
                    key(&hour, language),
                    self.label(column),
                    figure(column, own, language)
                );
            }
            hours = vec![hour];
        }

        let schedule = self.legs.iter().take(1).flat_map(|leg| &leg.series.instrument.schedule);
        let moments: Vec<_> = schedule
            .filter(|moment| hours.contains(&format!("{:02}", moment.at.0 / 60)))
            .map(|moment| format!("{} — {}", moment.at, language.say(&moment.ru, &moment.en)))
            .collect();
        let reasons = match moments.is_empty() {
            true => language
                .say(
                    "Причин бары не содержат, а в расписании инструмента подходящих событий нет.",
                    "Bars hold no reasons, and the instrument's schedule has nothing that fits.",
                )
                .to_owned(),
            false => format!(
                "{}. {}",
                moments.join("; "),
                language.say(
                    "Это совпадение по времени: причину сами бары не доказывают.",
                    "That is a match in time: the bars themselves prove no cause."
                )
            ),
        };
        let defined = terms(if query.what.is_event_time() {
            ""
        } else {
            query.main_field().column()
        });
        let mut paragraphs = vec![
            format!(
                "**{}** {shows}",
                language.say("Что показывают данные:", "What the data shows:")
            ),
            format!(
                "**{}** {reasons}",
                language.say("Чем это обычно объясняют:", "What is commonly given as the reason:")
            ),
        ];
        paragraphs.extend(defined.first().map(|term| term.definition(language).to_owned()));
        Ok(paragraphs.join("\n\n"))
    }
}
