//! "Why": what the data shows, kept apart from what is commonly said of it.

use sufler_bars::{Clock, Direction, Grouping};
use sufler_domain::message;

use super::Teller;
use crate::{MESSAGES, answer::text, glossary};

impl Teller<'_> {
    /// `asked` is the time of day that the user asks about.
    pub(crate) fn explanation(&self, asked: Option<Clock>) -> String {
        let query = &self.answer.query;
        let wording = self.wording;
        let hour_of = |clock: Clock| format!("{:02}", clock.0 / 60);
        let mut finding = self.finding();
        let mut hours = self.outstanding_hours();
        if let Some(hour) = asked.map(hour_of) {
            let row = self.answer.rows.iter().find(|row| text(row, "key") == hour);
            if let Some(row) = row.filter(|_| !query.what.is_event_time()) {
                finding = format!(
                    "{}: {}. {finding}",
                    wording.key(&hour),
                    self.fact(row, query.main_key())
                );
            }
            hours = vec![hour];
        }
        let mut moments = Vec::new();
        for moment in &self.answer.legs[0].series.instrument.schedule {
            if hours.contains(&hour_of(moment.at)) {
                moments.push(format!("{} — {}", moment.at, wording.0.say(&moment.ru, &moment.en)));
            }
        }
        let reasons = if moments.is_empty() {
            message!(MESSAGES, "no_reasons")
        } else {
            message!(MESSAGES, "common_reasons", moments = moments.join("; "))
        };
        let mut paragraphs = vec![
            wording.say(&message!(MESSAGES, "data_shows", finding)),
            wording.say(&reasons),
        ];
        if !query.what.is_event_time() && query.measures.iter().all(|measure| measure.field.is_some()) {
            paragraphs.extend(glossary::definition(query.main_figure().name, wording.0).map(str::to_owned));
        }
        paragraphs.join("\n\n")
    }

    /// Gives the keys of the hours at the top and at the bottom, if the rows are hours.
    fn outstanding_hours(&self) -> Vec<String> {
        let query = &self.answer.query;
        let mut rows = Vec::new();
        if query.what.is_event_time() {
            rows.extend(self.extreme_row("count", Direction::Desc));
        } else if query.groupings() == [Grouping::Hour] {
            let column = query.main_key().column();
            rows.extend(
                [Direction::Desc, Direction::Asc]
                    .into_iter()
                    .filter_map(|dir| self.extreme_row(&column, dir)),
            );
        }
        rows.into_iter().map(|row| text(row, "key").to_owned()).collect()
    }
}
