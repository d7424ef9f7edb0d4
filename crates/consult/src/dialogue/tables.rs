//! The moves that tell rows of a table.

use std::sync::Arc;

use serde_json::json;
use sufler_domain::{Passage, Phase};

use super::{Dialogue, Move, Outcome};
use crate::{
    evidence::Context,
    excerpt::{self, Excerpt},
    message::Message,
    phrases::Phrase,
    research::{Research, research},
    rows::{self, Answer, Tables, Verdict},
    state::LastAnswer,
    triggers::Cue,
    wording::Worded,
};

/// From this confidence a text's answer beats rows that the message may not be about.
const TEXT_OUTWEIGHS_ROWS: f32 = 0.6;

impl Dialogue<'_> {
    fn tables(&self) -> Option<Tables<'_>> {
        Tables::new(
            self.consult,
            self.host.library(),
            &self.turn.selected,
            &self.state.rows,
            self.voice,
        )
    }

    /// Gives the words that a follow-up leans on when the last answer was not from rows.
    fn subject_of_rows(&self) -> String {
        let request = self
            .state
            .requests
            .get(self.state.current_request)
            .filter(|_| self.follows_a_lead());
        match (request, self.topic()) {
            (Some(request), _) => request.request.clone(),
            (None, Some(topic)) if !topic.tables.is_empty() => self.state.last.question.clone(),
            _ => String::new(),
        }
    }

    pub(super) async fn look_in_rows(&self) -> Option<Answer> {
        let answer = self
            .tables()?
            .with_model(&self.message, &self.subject_of_rows(), self.host)
            .await?;
        let sources: Vec<_> = answer.passages.iter().map(|passage| &passage.citation).collect();
        let verdict = format!("{:?}", answer.verdict).to_lowercase();
        self.host.note(
            Phase::Pre,
            "rows",
            json!({"verdict": verdict, "sure": answer.is_sure, "asked": answer.asked, "sources": sources}),
        );
        Some(answer)
    }

    pub(super) fn confidence_in_rows(&self) -> f32 {
        let answer = self.tables().and_then(|tables| tables.by_code(&self.message, ""));
        f32::from(answer.is_some_and(|answer| answer.is_sure))
    }

    /// A code or a size alone has no word to look up, and yet it asks for its row.
    pub(super) fn picks_a_row(&self) -> bool {
        let has_figure = self.message.text.contains(|letter: char| letter.is_ascii_digit());
        has_figure
            && self
                .tables()
                .and_then(|tables| tables.by_code(&self.message, ""))
                .is_some()
    }

    /// Only a plan can tell the cheapest row of a price list. The text around the rows can't.
    pub(super) fn needs_a_plan(&self, found: &Research) -> bool {
        let is_price_list = |excerpt: &Excerpt| rows::has_prices(self.host.library(), &excerpt.passage);
        self.message.has_any(&[Cue::Cheapest, Cue::Dearest]) && found.excerpts.first().is_some_and(is_price_list)
    }

    pub(super) fn is_text_better(&self, found: &Research, rows: &Answer) -> bool {
        let is_prose = |excerpt: &Excerpt| {
            let mut sentences = excerpt.sentences.iter();
            sentences.all(|sentence| rows::row_at(self.host.library(), &excerpt.passage, *sentence).is_none())
        };
        let least = if rows.verdict == Verdict::Found {
            TEXT_OUTWEIGHS_ROWS
        } else {
            0.0
        };
        found.confidence >= least && found.excerpts.first().is_some_and(is_prose)
    }

    pub(super) async fn tell_rows(&mut self, answer: &Answer) -> Move {
        self.state.rows = answer.memory.clone();
        self.state.last = LastAnswer::default();
        let quoted = answer.passages.iter().map(|passage| passage.topic.clone()).collect();
        if answer.verdict != Verdict::Found {
            return Move {
                outcome: if answer.verdict == Verdict::Absent {
                    Outcome::NotFound
                } else {
                    Outcome::Clarify
                },
                paragraphs: vec![answer.text.clone()],
                table: answer.table.clone(),
                quoted,
                ..Move::default()
            };
        }
        let mut text = match (&answer.line, &answer.passages[..]) {
            (Some(line), [passage]) => self
                .word_row(line, passage)
                .await
                .unwrap_or_else(|| answer.text.clone()),
            _ => answer.text.clone(),
        };
        let mut passages = answer.passages.clone();
        if let Some(question) = &answer.leftover {
            let message = Message::read(question, &self.consult.triggers);
            let context = Context {
                scope: self.turn.selected.clone(),
                ..Context::default()
            };
            let found = research(self.consult, self.host, &message, &context, false).await;
            text += "\n\n";
            if found.excerpts.is_empty() {
                text += &self
                    .voice
                    .fill(Phrase::PartNotFound, &[("question", question.trim_start_matches("и "))]);
            } else {
                text += &excerpt::render(&found.excerpts, self.voice);
            }
            passages.extend(found.excerpts.into_iter().map(|excerpt| excerpt.passage));
        }
        let mut made = Move {
            table: answer.table.clone(),
            ..self.told(text, &passages)
        };
        self.state.last.passage = passages.first().map(|passage| passage.ordinal);
        // Only a file that was written with a summary has headings that make good offers.
        if self
            .topic()
            .is_some_and(|topic| topic.subsections.iter().any(|heading| self.consult.is_summary(heading)))
        {
            return self.close(made);
        }
        made.paragraphs.push(self.voice.say(Phrase::AnythingElse));
        made
    }

    /// A model is given that one row alone, so no neighbour's figure can pass the guard.
    async fn word_row(&mut self, line: &str, passage: &Passage) -> Option<String> {
        let row = Arc::new(Passage {
            topic: passage.topic.clone(),
            ordinal: passage.ordinal,
            title: passage.title.clone(),
            citation: passage.citation.clone(),
            subsection: passage.subsection.clone(),
            text: line.to_owned(),
            sentences: std::iter::once(0..line.len()).collect(),
        });
        match self.word(None, vec![row.clone()], &[Excerpt::whole(&row)]).await {
            Worded::Said { text, .. } => Some(text),
            Worded::NoAnswer | Worded::Unworded => None,
        }
    }
}
