//! Telling a message for this skill from one for another, when an assistant has several.

use serde::Deserialize;
use serde_json::Value;
use sufler_domain::{Claim, Turn, escape_markdown};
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
    pub(crate) async fn claim(&self, turn: &Turn) -> Claim {
        let message = Message::new(self.text);
        let asks = message.phrases.iter().any(|phrase| phrase.asks)
            || message
                .phrases
                .first()
                .is_some_and(|first| first.has(Cue::Where) || first.has(Cue::Interrogative));

        let is_waiting = self.state.qa_context.last().is_some_and(|last| last.answer.is_none());
        if is_waiting && (message.has(Cue::Enough) || message.has(Cue::Undecided)) {
            return Claim::Explicit;
        }
        if is_waiting && !asks {
            return if turn.is_current {
                Claim::Awaited
            } else {
                Claim::Likely(0.75)
            };
        }
        if message.phrases.iter().any(|phrase| phrase.has(Cue::WantsContract)) {
            // With a question in it, the message may be about a contract that exists.
            return if asks { Claim::Likely(0.8) } else { Claim::Explicit };
        }
        if asks && !turn.is_current {
            return Claim::None;
        }
        if asks {
            return Claim::Likely(if message.has(Cue::AsksBack) { 0.7 } else { 0.42 });
        }
        let is_written = self.state.reason.is_some();
        if is_written && self.orders_an_edit(&message) {
            return if turn.is_current {
                Claim::Awaited
            } else {
                Claim::Likely(0.6)
            };
        }
        let names_a_type = self.skill.catalog.named(&message, false).is_some();
        if names_a_type && message.phrases[0].words.len() <= 4 {
            return Claim::Likely(0.92);
        }
        match self.count_signs_of_a_deal(&message).await {
            0..=2 if turn.is_current => Claim::Likely(0.55),
            0 => Claim::None,
            1 => Claim::Likely(0.2),
            2 => Claim::Likely(0.45),
            3 => Claim::Likely(0.7),
            4 => Claim::Likely(0.85),
            _ => Claim::Explicit,
        }
    }

    fn orders_an_edit(&self, message: &Message) -> bool {
        [Cue::Add, Cue::Remove, Cue::Undo, Cue::Swap]
            .into_iter()
            .any(|cue| message.has(cue))
            || message.words().first().is_some_and(|first| Cue::Change.hold(first))
            || Style::asked_for(message).is_some()
            || Card::split(self.text, false).iter().any(|card| !card.is_empty())
    }

    /// A deal is told in the first person or by its parties' names, with the verbs of some type of contract.
    async fn count_signs_of_a_deal(&self, message: &Message) -> usize {
        let catalog = &self.skill.catalog;
        let words = message.words();
        let text = respell(self.text);
        let resemblance = self.host.similarity_to_examples(&text).await;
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
        signs.into_iter().filter(|sign| *sign).count()
    }
}

/// The question that still waits for its answer.
pub(crate) fn reminder(state: &Value) -> Option<String> {
    let state = State::deserialize(state).ok()?;
    let waiting = state.qa_context.last().filter(|last| last.answer.is_none())?;
    Some(format!(
        "{} {}",
        state.language.say("Вернёмся к договору.", "Back to the contract."),
        escape_markdown(&waiting.question)
    ))
}
