//! Telling a message for this skill from one for another, when an assistant has several.

use serde::Deserialize;
use serde_json::Value;
use sufler_domain::paper::inert;
use sufler_lang::respell;

use crate::{
    Style,
    conversation::{Conversation, State},
    details::Card,
    phrase::Message,
    vocabulary::Cue,
};

/// How close in meaning to an example of a deal a message must be to be taken for one.
const LIKE_A_DEAL: f32 = 0.45;

impl Conversation<'_> {
    pub(crate) async fn fit(&self, is_current: bool) -> f32 {
        let message = Message::new(self.text);
        let words = message.words();
        let asks = message.phrases.iter().any(|phrase| phrase.asks)
            || message.phrases.first().is_some_and(|first| first.has(Cue::Where) || first.has(Cue::Interrogative));
        let named = self.skill.catalog.named(&message, false).is_some();
        let wants_one = message.phrases.iter().any(|phrase| phrase.has(Cue::WantsContract));
        let is_waiting = self.state.qa_context.last().is_some_and(|last| last.answer.is_none());
        let is_order = [Cue::Add, Cue::Remove, Cue::Undo, Cue::Swap].into_iter().any(|cue| message.has(cue))
            || words.first().is_some_and(|first| Cue::Change.hold(first))
            || Style::asked_for(&message).is_some()
            || Card::split(self.text, false).iter().any(|card| !card.is_empty());
        let is_written = self.state.reason.is_some();
        match () {
            () if is_waiting && (message.has(Cue::Enough) || message.has(Cue::Undecided)) => 0.95,
            () if is_waiting && !asks => {
                if is_current {
                    0.9
                } else {
                    0.75
                }
            }
            // With a question in it, the message may be about a contract that exists.
            () if wants_one && asks => 0.8,
            () if wants_one => 0.95,
            () if is_written && is_order && !asks => {
                if is_current {
                    0.9
                } else {
                    0.6
                }
            }
            () if is_current && asks => {
                if message.has(Cue::AsksBack) {
                    0.7
                } else {
                    0.42
                }
            }
            () if asks => 0.0,
            () if named && message.phrases[0].words.len() <= 4 => 0.92,
            () => self.likeness_to_a_deal(&message).await.max(0.55 * f32::from(is_current)),
        }
    }

    /// A deal is told in the first person or by its parties' names, with the verbs of some type of contract.
    async fn likeness_to_a_deal(&self, message: &Message) -> f32 {
        let (catalog, words, text) = (&self.skill.catalog, message.words(), respell(self.text));
        let resemblance = self.host.resemblance(&text).await;
        let (likeliest, probability) = catalog.described(&text, &words, resemblance.as_deref())[0];
        let signs = [
            words
                .iter()
                .any(|word| Cue::Transfer.hold(word) || likeliest.roles.iter().any(|role| role.verbs.hold(word))),
            words.iter().any(|word| word.is_any(&["ооо", "ип"]))
                || message.has(Cue::SelfEmployed)
                || message.has(Cue::Individual),
            message.has(Cue::Contract) || likeliest.names.occur_in(&words),
            probability > 0.9 && words.len() > 5,
            resemblance.is_some_and(|all| catalog.closeness_to_a_deal(likeliest, &all) > LIKE_A_DEAL),
        ];
        [0.0, 0.2, 0.45, 0.7, 0.85, 0.95][signs.into_iter().filter(|sign| *sign).count()]
    }
}

/// The question that still waits for its answer.
pub(crate) fn reminder(state: &Value) -> Option<String> {
    let state = State::deserialize(state).ok()?;
    let waiting = state.qa_context.last().filter(|last| last.answer.is_none())?;
    Some(format!(
        "{} {}",
        state.language.say("Вернёмся к договору.", "Back to the contract."),
        inert(&waiting.question)
    ))
}
