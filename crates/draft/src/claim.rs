//! Telling a message for this skill from one for another, when an assistant has several.

use serde::Deserialize;
use serde_json::Value;
use sufler_domain::{Claim, Turn, escape_markdown, message};
use sufler_lang::{respell, words};

use crate::{
    MESSAGES,
    conversation::Conversation,
    reader::{Act, Order},
    state::State,
    vocabulary::Cue,
};

/// How close in meaning to an example of a deal a message must be to be taken for one.
const LIKE_A_DEAL: f32 = 0.45;
/// A message of no more words than this that names a type asks for it.
const BARE_NAME_WORDS: usize = 4;

impl Conversation<'_> {
    pub(crate) async fn claim(&self, turn: &Turn) -> Claim {
        let tagged = &self.tagged;
        let phrases = tagged.phrases();
        let asks = tagged.act == Act::Question || self.text.trim_end().ends_with('?') && tagged.orders().is_empty();
        let is_waiting = self.state.waiting_question().is_some();
        let is_written = self.state.reason.is_some();
        let has_role = |role: &str| tagged.spans.iter().any(|span| span.role == role);
        if is_waiting && (tagged.has(Order::Stop) || has_role("undecided")) {
            return Claim::Explicit;
        }
        if is_waiting && !asks || self.is_button() {
            return if turn.is_current {
                Claim::Awaited
            } else {
                Claim::Likely(0.75)
            };
        }
        if phrases.iter().any(|words| Cue::WantsContract.occur_in(words)) || tagged.has(Order::Addendum) && !asks {
            // With a question in it, the message may be about a contract that exists.
            return if asks { Claim::Likely(0.8) } else { Claim::Explicit };
        }
        if asks && !turn.is_current {
            return Claim::None;
        }
        if asks {
            return Claim::Likely(if is_waiting && Cue::AsksBack.occur_in(&words(self.text)) {
                0.7
            } else {
                0.42
            });
        }
        if is_written && self.edits_the_deal() {
            return if turn.is_current {
                Claim::Awaited
            } else {
                Claim::Likely(0.85)
            };
        }
        if self.skill.catalog.named(&phrases, false).is_some() && phrases[0].len() <= BARE_NAME_WORDS {
            return Claim::Likely(0.92);
        }
        match self.count_signs_of_a_deal().await {
            0..=2 if turn.is_current => Claim::Likely(0.55),
            0 => Claim::None,
            1 => Claim::Likely(0.2),
            2 => Claim::Likely(0.45),
            3 => Claim::Likely(0.7),
            4 => Claim::Likely(0.85),
            _ => Claim::Explicit,
        }
    }

    /// A bare description or a date may be any skill's, so it takes an order, or a term that only a contract has.
    fn edits_the_deal(&self) -> bool {
        const COMMONPLACE: [&str; 12] = [
            "item.name",
            "item.detail",
            "item.quantity",
            "other",
            "figure",
            "place",
            "start",
            "end",
            "duration",
            "schedule",
            "per",
            "order",
        ];
        let has_own_term = self
            .tagged
            .spans
            .iter()
            .any(|span| span.is_old || !COMMONPLACE.contains(&span.role.as_str()));
        has_own_term || self.tagged.orders().iter().any(|order| *order != Order::Show) || self.tagged.gives_details()
    }

    /// A deal is told by its parties' names, with the verbs of some type of contract.
    async fn count_signs_of_a_deal(&self) -> usize {
        let catalog = &self.skill.catalog;
        let text = respell(&self.tagged.text);
        let words = words(&text);
        let resemblance = self.host.similarity_to_examples(&text).await;
        let (likeliest, probability) = catalog.described(&text, &words, resemblance.as_deref())[0];
        let names_status = crate::vocabulary::WORDS
            .forms
            .values()
            .any(|form| form.said.occur_in(&words))
            || [Cue::Trader, Cue::SelfEmployed, Cue::Individual]
                .iter()
                .any(|cue| cue.occur_in(&words));
        let signs = [
            words
                .iter()
                .any(|word| Cue::Transfer.hold(word) || likeliest.roles.iter().any(|role| role.verbs.hold(word))),
            names_status,
            Cue::Contract.occur_in(&words) || likeliest.names.occur_in(&words),
            probability > 0.9 && words.len() > 5,
            resemblance.is_some_and(|all| catalog.closeness_to_a_deal(likeliest, &all) > LIKE_A_DEAL),
        ];
        signs.into_iter().filter(|sign| *sign).count()
    }
}

/// Gives the question that still waits for its answer.
pub(crate) fn reminder(state: &Value) -> Option<String> {
    let state = State::deserialize(state).ok()?;
    let question = escape_markdown(&state.waiting_question()?.question);
    Some(message!(MESSAGES, "back_to_contract", question).text(state.language))
}
