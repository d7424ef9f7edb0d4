//! The owner's example questions: one that means what the user asked leads straight to its section.

use serde_json::json;
use sufler_domain::{ExampleQuestion, Host, Phase, TopicId};
use sufler_lang::{shared_subjects, words};

use crate::message::Message;

/// From this likeness an example stands in for an answer that is in doubt.
const ALIKE: f32 = 0.55;
/// From this one it overrules even a sure answer, which its owner may have attached it to correct.
const THE_SAME: f32 = 0.85;
/// Short questions are close in meaning merely by their form, so without a shared subject they must be very close.
const MEANING_ALONE: f32 = 0.82;
const NEAREST: usize = 200;

pub(crate) async fn example(
    host: &dyn Host,
    message: &Message,
    scope: &[TopicId],
    is_in_doubt: bool,
) -> Option<ExampleQuestion> {
    let likeness = |example: &ExampleQuestion| {
        let own = words(&sufler_lang::respell(&example.question));
        let by_words = if own
            .iter()
            .map(|word| &word.form)
            .eq(message.words.iter().map(|word| &word.form))
        {
            1.0
        } else {
            shared_subjects(&own, &message.words)
        };
        match example.closeness {
            Some(closeness) if by_words > 0.0 => by_words.max((by_words + 2.0 * closeness) / 3.0),
            Some(closeness) if closeness >= MEANING_ALONE => ALIKE,
            _ => by_words,
        }
    };
    let examples = host
        .example_questions(&message.text)
        .await
        .into_iter()
        .filter(|example| scope.is_empty() || scope.contains(&example.passage.topic));
    let scored = examples
        .enumerate()
        .take_while(|(rank, example)| *rank < NEAREST || example.closeness.is_none())
        .map(|(_, example)| (likeness(&example), example));
    let (likeness, example) = scored
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|(likeness, _)| *likeness >= if is_in_doubt { ALIKE } else { THE_SAME })?;
    host.note(Phase::Pre, "example", json!({"question": example.question, "source": example.passage.citation, "percentAlike": (likeness * 100.0) as u8}));
    Some(example)
}
