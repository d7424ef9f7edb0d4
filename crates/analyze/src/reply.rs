//! Putting an answer into words, a table and a chart. The text tells at most five rows, so no more ever reach a model.

mod chart;
mod explain;
mod finding;
mod footing;
mod restate;
mod table;
mod wording;

use serde_json::{Map, Value, json};
use sufler_bars::{Grouping, Stat};
use sufler_domain::{Block, Reply, Table, message};

pub(crate) use self::wording::Wording;
use crate::{MESSAGES, answer::Answer, query::What};

const OUTPUT_ROWS: usize = 1000;

/// An answer, and the language that it is told in.
#[derive(Clone, Copy)]
pub(crate) struct Teller<'a> {
    pub(crate) answer: &'a Answer<'a>,
    pub(crate) wording: Wording,
}

/// Makes a reply with no rows.
pub(crate) fn plain(outcome: &str, parsed_query: Value, answer: impl Into<String>) -> Reply {
    let fields = [
        ("outcome", json!(outcome)),
        ("parsed_query", parsed_query),
        ("sql", Value::Null),
        ("row_count", json!(0)),
        ("rows", json!([])),
    ];
    Reply {
        output: Map::from_iter(fields.map(|(name, value)| (name.to_owned(), value))),
        ..Reply::text(answer)
    }
}

impl Teller<'_> {
    /// Makes the reply that has the rows. `text` is all that it says.
    pub(crate) fn reply(&self, text: String) -> Reply {
        let Answer { query, rows, sql, .. } = self.answer;
        let mut reply = plain("data", json!(query), text);
        reply.output["sql"] = json!(sql);
        reply.output["row_count"] = json!(rows.len());
        reply.output["rows"] = json!(rows[..rows.len().min(OUTPUT_ROWS)]);
        if !rows.is_empty() {
            reply.blocks.push(Block::Table(self.table()));
        }
        reply.blocks.extend(self.chart().map(|svg| Block::Chart { svg }));
        let choices = self.next_steps();
        if !choices.is_empty() {
            reply.blocks.push(Block::Choices { choices });
        }
        reply
    }

    /// Gives what can be asked next of a rate, or of a result too long to read.
    fn next_steps(&self) -> Vec<String> {
        let Answer { query, rows, legs, .. } = self.answer;
        let mut steps = Vec::new();
        if rows.len() == 1
            && query.has_stat(Stat::Share)
            && query.group_by.is_none()
            && query.filters.weekdays.is_empty()
        {
            steps.push(message!(MESSAGES, "ask_weekdays"));
        }
        if rows.len() > Table::TOLD_ROWS {
            if query.what == What::Days || !query.groupings().is_empty() {
                steps.push(message!(MESSAGES, "ask_top"));
            }
            let name = crate::query::MAIN_SESSION;
            if query.filters.session.is_none()
                && legs.iter().all(|leg| leg.series.instrument.sessions.contains_key(name))
            {
                steps.push(message!(MESSAGES, "ask_session", name));
            }
            if query.filters.weekdays.is_empty() && !query.groupings().contains(&Grouping::Weekday) {
                steps.push(message!(MESSAGES, "ask_fridays"));
            }
            steps.push(message!(MESSAGES, "ask_meaning"));
        }
        steps.iter().map(|step| self.wording.say(step)).collect()
    }
}
