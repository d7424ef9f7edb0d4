//! Finding what a message means at this point of a conversation: by a button, by a model, or by code's reader.

use jiff::tz::TimeZone;
use serde_json::json;
use sufler_bars::Figure;
use sufler_domain::{Claim, Phase};

use crate::{
    code_reader::{self, Verdict},
    conversation::Conversation,
    edit::Context,
    item::{Dimension, Item},
    model_reader::Parse,
    query::ParsedQuery,
    state::Setback,
    understanding::{Reason, Understanding},
};

impl Conversation<'_> {
    /// Judges a message by how sure code's reader is that it is a query, and by how much of one it holds.
    pub(crate) fn claim(&self) -> Claim {
        if self.pressed_button().is_some() {
            return Claim::Awaited;
        }
        let verdict = self.read_by_code();
        let is_current = self.turn.is_current;
        let likelihood = match verdict.understanding {
            Understanding::Query(_) if verdict.outline.is_new && verdict.outline.names_market => {
                return Claim::Explicit;
            }
            Understanding::Query(_) if !verdict.outline.is_new && is_current => return Claim::Explicit,
            Understanding::Yes | Understanding::No if is_current && self.state.pending.is_some() => {
                return Claim::Awaited;
            }
            Understanding::Query(_) => 0.6,
            Understanding::Define(_) => 0.85,
            Understanding::Explain(_) | Understanding::Thanks if is_current => 0.7,
            Understanding::Choice(_) | Understanding::Blocked(..) if verdict.outline.names_market => 0.75,
            Understanding::Choice(_) if is_current => 0.55,
            Understanding::Blocked(obstacle, _) if is_current && obstacle.reason != Reason::OffTopic => 0.45,
            Understanding::Choice(_) => 0.35,
            _ => return Claim::None,
        };
        Claim::Likely(likelihood)
    }

    /// Gives the meaning, and whether it is a new question.
    pub(crate) async fn listen(&self) -> (Understanding, bool) {
        if let Some(query) = self.pressed_button() {
            return (Understanding::Query(Box::new(query.clone())), false);
        }
        let verdict = self.read_by_code();
        let note = json!({"reading": verdict.outline.labels, "confidence": (f64::from(verdict.confidence) * 100.0).round() / 100.0});
        self.host.note(Phase::Pre, "parse", note);
        let answers_an_offer =
            self.state.pending.is_some() && matches!(verdict.understanding, Understanding::Yes | Understanding::No);
        if answers_an_offer || self.series.is_empty() {
            return (verdict.understanding, verdict.outline.is_new);
        }
        let parse = Parse {
            message: &self.turn.text,
            earlier_messages: &self.state.messages,
            previous: self.state.parsed_query.as_ref(),
            pending: self.state.pending.as_ref(),
            default_symbol: self.default_symbol.as_deref(),
            planner: self.planner(),
        };
        let understanding = match (self.host.ask(parse).await, verdict.understanding) {
            (Some(Understanding::Query(proposed)), Understanding::Query(own))
                if differ_in_a_threshold(&proposed, &own) =>
            {
                Understanding::Choice(vec![*proposed, *own])
            }
            (proposed, own) => proposed.unwrap_or(own),
        };
        (understanding, verdict.outline.is_new)
    }

    fn pressed_button(&self) -> Option<&ParsedQuery> {
        let same = |text: &str| text.split_whitespace().eq(self.turn.text.split_whitespace());
        self.state
            .buttons
            .iter()
            .find(|button| same(&button.text))
            .map(|button| &button.query)
    }

    /// After a request that didn't run, an edit may be meant for that one or for the query before it. It runs only if
    /// it is clear which.
    fn read_by_code(&self) -> Verdict {
        let state = &self.state;
        let on_last = self.read_against(state.parsed_query.as_ref());
        let is_edit = !on_last.outline.is_new || state.parsed_query.is_none();
        let setback = state.setback.or(state.pending.as_ref().map(|_| Setback::NoSubject));
        let Some(setback) = setback.filter(|_| is_edit && on_last.outline.is_request) else {
            return on_last;
        };
        let Some(pending) = &state.pending else {
            return if setback == Setback::Unclear {
                as_question(on_last, None)
            } else {
                on_last
            };
        };
        let on_pending = self.read_against(Some(pending));
        if on_pending.outline.is_new {
            return on_last;
        }
        let only_withdraws = on_pending.understanding == Understanding::Query(Box::new(pending.clone()));
        let has_no_rival = state.parsed_query.is_none() || on_last.understanding == on_pending.understanding;
        match setback {
            Setback::NoSubject if on_pending.outline.names_subject => on_pending,
            Setback::RefusedEdit | Setback::RefusedQuestion if only_withdraws => on_pending,
            Setback::UnknownSymbol if on_pending.outline.names_symbol => on_pending,
            Setback::RefusedEdit => on_last,
            Setback::RefusedQuestion if has_no_rival => on_pending,
            Setback::Unclear | Setback::NoSubject => as_question(on_pending, None),
            _ => as_question(on_pending, Some(on_last)),
        }
    }

    fn read_against(&self, previous: Option<&ParsedQuery>) -> Verdict {
        let loaded_symbols: Vec<String> = self
            .series
            .iter()
            .map(|series| series.instrument.symbol.clone())
            .collect();
        let today = TimeZone::UTC.to_datetime(self.turn.now).date();
        let symbol = previous
            .and_then(|query| query.symbol.as_ref())
            .or(self.default_symbol.as_ref());
        let series = self
            .series
            .iter()
            .find(|series| Some(&series.instrument.symbol) == symbol);
        let context = Context {
            previous,
            earlier: self.state.earlier_query.as_ref(),
            defined: &self.defined(),
            leader: &self.leader(),
            pronouns: &[],
            was_refused: self.state.setback.is_some_and(|setback| setback != Setback::Unclear)
                && previous == self.state.pending.as_ref(),
            instruments: &self.instruments,
            loaded_symbols: &loaded_symbols,
            default_symbol: self.default_symbol.as_deref(),
            today,
            end_of_data: series.and_then(|series| series.last_day()).unwrap_or(today),
        };
        code_reader::read(&self.turn.text, &self.vocabulary, &context)
    }

    fn defined(&self) -> Vec<Item> {
        let mut items = Vec::new();
        for concept in &self.state.concepts {
            let as_event = concept.to_lowercase().replace(' ', "_");
            let item = Item::parse(
                Figure::named(&as_event).map_or(concept, |event| event.name),
                &self.instruments,
            );
            items.extend(Some(item).filter(|item| matches!(item.dimension(), Dimension::Session | Dimension::Event)));
        }
        items
    }

    fn leader(&self) -> Vec<Item> {
        let mut items = Vec::new();
        for part in self
            .state
            .leader
            .iter()
            .flat_map(|key| key.split(crate::answer::KEY_SEPARATOR))
        {
            let hour = part
                .parse::<u8>()
                .ok()
                .map(|hour| format!("{hour:02}:00-{:02}:00", hour.saturating_add(1)));
            items.push(Item::parse(hour.as_deref().unwrap_or(part), &self.instruments));
        }
        items
    }
}

/// Turns the queries of one or two verdicts into an offer.
fn as_question(mut verdict: Verdict, other: Option<Verdict>) -> Verdict {
    let mut offers = Vec::new();
    for understanding in [Some(&verdict), other.as_ref()]
        .into_iter()
        .flatten()
        .map(|verdict| &verdict.understanding)
    {
        if let Understanding::Query(query) = understanding
            && !offers.contains(&**query)
        {
            offers.push(*query.clone());
        }
    }
    if !offers.is_empty() {
        verdict.understanding = Understanding::Choice(offers);
    }
    verdict
}

/// Tells whether two readings test the same figures against different thresholds.
fn differ_in_a_threshold(a: &ParsedQuery, b: &ParsedQuery) -> bool {
    let tested = |query: &ParsedQuery| {
        query
            .all_conditions()
            .map(|condition| (condition.figure, condition.op))
            .collect::<Vec<_>>()
    };
    tested(a) == tested(b)
        && a.all_conditions()
            .zip(b.all_conditions())
            .any(|(a, b)| a.value != b.value)
}
