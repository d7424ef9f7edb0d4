//! Decides what enters a prompt.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};
use sufler_domain::{ErrorCode, Passage, Result, Role, VariantId, message};

use crate::{PromptDraft, Recipe, Repair, Sources, assemble, recipe::ASSEMBLER_VERSION, tokens::message_tokens};

/// While there is history to show, passages after the first may take this share of the free room.
const MAX_PASSAGE_SHARE: f64 = 0.75;

/// The `promptText` of a selected variant.
#[derive(Debug, Clone)]
pub struct Utterance {
    pub variant: VariantId,
    pub text: String,
}

/// A user's message with its reply. They are kept or dropped together.
#[derive(Debug, Clone)]
pub struct Exchange {
    pub question: Utterance,
    pub answer: Option<Utterance>,
}

/// Everything that may enter a prompt, before it is fitted to a budget.
#[derive(Debug, Default)]
pub struct PromptInput<'a> {
    pub system: &'a str,
    pub request: &'a str,
    pub policies: &'a [String],
    pub variables: Map<String, Value>,
    /// The best come first.
    pub passages: &'a [Arc<Passage>],
    /// The oldest come first.
    pub history: &'a [Exchange],
    /// The number of messages before `history`, which were too old even to be loaded.
    pub earlier_messages: usize,
    pub message: Option<&'a Utterance>,
    pub schema: Option<&'a Value>,
    pub repair: Option<Repair>,
}

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Budget {
    pub context_tokens: usize,
    pub reply_tokens: usize,
    /// The share held back because the model's tokenizer is not ours.
    pub margin: f64,
    pub history_messages: usize,
}

impl Budget {
    pub fn prompt_tokens(&self) -> usize {
        let tokens_left = self.context_tokens.saturating_sub(self.reply_tokens);
        (tokens_left as f64 * (1.0 - self.margin)) as usize
    }
}

#[derive(Debug)]
pub struct Composition {
    pub draft: PromptDraft,
    pub recipe: Recipe,
    pub sources: Sources,
    pub trimming: Trimming,
}

/// What went in, what was left out, and why.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Trimming {
    pub tokens: usize,
    pub allowed_tokens: usize,
    pub passages_kept: usize,
    pub passages_dropped: usize,
    pub history_kept: Vec<VariantId>,
    pub dropped_by_tokens: Vec<VariantId>,
    pub dropped_by_message_limit: usize,
}

/// Fits the input to the budget. Instructions and the current message always stay, or the call is refused.
pub fn compose(input: PromptInput<'_>, budget: &Budget) -> Result<Composition> {
    let PromptInput {
        passages,
        history,
        earlier_messages,
        ..
    } = input;
    let mut sources = Sources::default();
    let mut recipe = minimal_recipe(input, &mut sources);
    let mut trimming = Trimming {
        tokens: assemble(&recipe, &sources)?.tokens(),
        allowed_tokens: budget.prompt_tokens(),
        dropped_by_message_limit: earlier_messages,
        ..Trimming::default()
    };
    if trimming.tokens > trimming.allowed_tokens {
        return Err(ErrorCode::ContextOverflow.with(message!(
            "prompt_exceeds_window",
            tokens = trimming.tokens,
            window = budget.context_tokens,
            allowed = trimming.allowed_tokens,
        )));
    }

    let passage_share = if history.is_empty() { 1.0 } else { MAX_PASSAGE_SHARE };
    add_passages(passages, passage_share, &mut recipe, &mut sources, &mut trimming)?;

    for (role, utterance) in fit_history(history, budget, &mut trimming) {
        sources
            .variants
            .insert(utterance.variant.clone(), utterance.text.clone());
        recipe.history.push((role, utterance.variant.clone()));
        trimming.history_kept.push(utterance.variant.clone());
    }
    // A passage that was tried and didn't fit has left its text among the sources.
    sources
        .revisions
        .retain(|digest, _| recipe.revisions().any(|used| used == digest));
    let draft = assemble(&recipe, &sources)?;
    Ok(Composition {
        draft,
        recipe,
        sources,
        trimming,
    })
}

/// Writes the recipe of what is never trimmed, which is all but the passages and the history.
fn minimal_recipe(input: PromptInput<'_>, sources: &mut Sources) -> Recipe {
    let mut recipe = Recipe {
        assembler: ASSEMBLER_VERSION,
        system: sources.add_revision(input.system),
        request: sources.add_revision(input.request),
        policies: Vec::new(),
        variables: input.variables,
        passages: Vec::new(),
        history: Vec::new(),
        message: None,
        schema: None,
        repair: input.repair,
    };
    for policy in input.policies {
        recipe.policies.push(sources.add_revision(policy));
    }
    if let Some(message) = input.message {
        sources.variants.insert(message.variant.clone(), message.text.clone());
        recipe.message = Some(message.variant.clone());
    }
    if let Some(schema) = input.schema {
        recipe.schema = Some(sources.add_revision(&schema.to_string()));
    }
    recipe
}

/// Adds passages until one doesn't fit. The first may take all the free room, and the others only `share` of it.
fn add_passages(
    passages: &[Arc<Passage>],
    share: f64,
    recipe: &mut Recipe,
    sources: &mut Sources,
    trimming: &mut Trimming,
) -> Result<()> {
    let free_tokens = trimming.allowed_tokens - trimming.tokens;
    let max_tokens_within_share = trimming.tokens + (free_tokens as f64 * share) as usize;
    for (index, passage) in passages.iter().enumerate() {
        let max_tokens = if index == 0 {
            trimming.allowed_tokens
        } else {
            max_tokens_within_share
        };
        recipe.passages.push(sources.add_revision(&passage_revision(passage)));
        let tokens = assemble(recipe, sources)?.tokens();
        if tokens > max_tokens {
            recipe.passages.pop();
            break;
        }
        trimming.tokens = tokens;
    }
    trimming.passages_kept = recipe.passages.len();
    trimming.passages_dropped = passages.len() - recipe.passages.len();
    Ok(())
}

/// Writes a passage as it is stored, and as a template sees it.
fn passage_revision(passage: &Passage) -> String {
    let heading = passage.headings().collect::<Vec<_>>().join(" › ");
    json!({"document": passage.citation.document, "title": passage.title, "heading": heading, "text": passage.text})
        .to_string()
}

/// Gives the messages of the newest exchanges that fit, oldest first.
fn fit_history<'a>(history: &'a [Exchange], budget: &Budget, trimming: &mut Trimming) -> Vec<(Role, &'a Utterance)> {
    let mut kept = Vec::new();
    let mut messages_seen = 0;
    let mut is_full = false;
    for exchange in history.iter().rev() {
        let messages = messages_newest_first(exchange);
        messages_seen += messages.len();
        if messages_seen > budget.history_messages {
            trimming.dropped_by_message_limit += messages.len();
            continue;
        }
        if !is_full {
            let tokens: usize = messages
                .iter()
                .map(|(_, utterance)| message_tokens(&utterance.text))
                .sum();
            if trimming.tokens + tokens <= trimming.allowed_tokens {
                trimming.tokens += tokens;
                kept.extend(messages);
                continue;
            }
            // A message that was refused as too large must not evict everything before it.
            is_full = exchange.answer.is_some();
        }
        for (_, utterance) in messages {
            trimming.dropped_by_tokens.push(utterance.variant.clone());
        }
    }
    kept.reverse();
    trimming.dropped_by_tokens.reverse();
    kept
}

fn messages_newest_first(exchange: &Exchange) -> Vec<(Role, &Utterance)> {
    match &exchange.answer {
        Some(answer) => vec![(Role::Assistant, answer), (Role::User, &exchange.question)],
        None => vec![(Role::User, &exchange.question)],
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use sufler_domain::{Citation, DocumentId, TopicId};

    use super::*;
    use crate::Origin;

    const REQUEST: &str = "{% for passage in passages %}{{ passage.text }}\n{% endfor %}{{ message }}";

    fn utterance(text: &str) -> Utterance {
        Utterance {
            variant: VariantId::generate(),
            text: text.to_owned(),
        }
    }

    fn passage(text: &str) -> Arc<Passage> {
        Arc::new(Passage {
            topic: TopicId::from(DocumentId::of("test", "a.md")),
            ordinal: 0,
            title: "А".into(),
            citation: Citation {
                document: "a.md".into(),
                heading: "А".into(),
                ..Citation::default()
            },
            subsection: None,
            text: text.into(),
            sentences: vec![],
        })
    }

    fn fit(history: &[Exchange], passages: &[Arc<Passage>], message: &str, budget: Budget) -> Result<Composition> {
        let policies = ["Правило.".to_owned()];
        let message = utterance(message);
        let input = PromptInput {
            system: "Инструкция.",
            request: REQUEST,
            policies: &policies,
            passages,
            history,
            message: Some(&message),
            ..PromptInput::default()
        };
        compose(input, &budget)
    }

    fn window(context_tokens: usize, history_messages: usize) -> Budget {
        Budget {
            context_tokens,
            reply_tokens: context_tokens / 4,
            margin: 0.1,
            history_messages,
        }
    }

    #[test]
    fn a_message_refused_as_too_large_does_not_evict_the_history_before_it() {
        let history = [
            Exchange {
                question: utterance("меня зовут Аня"),
                answer: Some(utterance("приятно")),
            },
            Exchange {
                question: utterance(&"очень длинно ".repeat(900)),
                answer: None,
            },
        ];
        let composed = fit(&history, &[], "как меня зовут?", window(512, 10)).unwrap();
        assert_eq!(composed.trimming.history_kept.len(), 2);
        assert_eq!(
            composed.trimming.dropped_by_tokens,
            [history[1].question.variant.clone()]
        );
    }

    /// Old runs must verify in every later version.
    #[test]
    fn the_hash_of_a_known_draft_never_changes() {
        let history = [Exchange {
            question: utterance("раз"),
            answer: Some(utterance("два")),
        }];
        let draft = fit(&history, &[passage("Текст.")], "три", window(512, 10))
            .unwrap()
            .draft;
        assert_eq!(
            draft.hash().as_str(),
            "3f5880c2394ea2b7fc8626f19323b5655031efc8c83a828426ce43a5809f8824"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::with_cases(128) })]

        #[test]
        fn trimming_never_exceeds_the_budget(
            pairs in prop::collection::vec(("[а-яa-z 0-9😀]{1,200}", "[а-я .]{1,200}"), 0..20),
            passages in prop::collection::vec("[а-я ]{1,300}", 0..5),
            message in "[а-я]{1,9}( [а-я]{1,9}){0,40}",
            context in 64usize..3000,
            max_messages in 0usize..30,
        ) {
            let mut history = Vec::new();
            let mut all_texts: Vec<&String> = Vec::new();
            for (question, answer) in &pairs {
                history.push(Exchange { question: utterance(question), answer: Some(utterance(answer)) });
                all_texts.extend([question, answer]);
            }
            let passages: Vec<_> = passages.iter().map(|text| passage(text)).collect();
            let budget = window(context, max_messages);
            let Composition { draft, recipe, sources, trimming } = match fit(&history, &passages, &message, budget) {
                Ok(composition) => composition,
                Err(error) => {
                    prop_assert_eq!(error.code, ErrorCode::ContextOverflow);
                    return Ok(());
                }
            };
            prop_assert!(draft.tokens() <= budget.prompt_tokens());
            prop_assert_eq!(draft.tokens(), trimming.tokens);
            let messages = draft.messages();
            prop_assert_eq!(messages[0].role, Role::System);
            prop_assert_eq!(messages[1].role, Role::Developer);
            prop_assert!(messages[messages.len() - 1].content.ends_with(&message));

            let kept = messages.iter().filter(|message| matches!(message.origin, Origin::History { .. }));
            let kept_texts: Vec<_> = kept.map(|message| &message.content).collect();
            prop_assert_eq!(kept_texts.len() % 2, 0);
            prop_assert!(kept_texts.len() <= max_messages);
            prop_assert!(all_texts.ends_with(&kept_texts));
            let dropped = trimming.dropped_by_tokens.len() + trimming.dropped_by_message_limit;
            prop_assert_eq!(kept_texts.len() + dropped, all_texts.len());
            prop_assert_eq!(assemble(&recipe, &sources).unwrap(), draft);
        }
    }
}
