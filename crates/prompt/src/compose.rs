//! Deciding what enters a prompt.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value, json};
use sufler_domain::{ErrorCode, Passage, Result, Role, VariantId};

use crate::{PromptDraft, Recipe, Repair, Sources, assemble, recipe::ASSEMBLER, tokens::message_tokens};

/// While there is history to show, passages after the first may take this share of the free room.
const PASSAGE_SHARE: f64 = 0.75;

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

#[derive(Debug, Default)]
pub struct Ingredients<'a> {
    pub system: &'a str,
    pub request: &'a str,
    pub policies: &'a [String],
    pub variables: Map<String, Value>,
    /// Best first.
    pub passages: &'a [Arc<Passage>],
    /// Oldest first.
    pub history: &'a [Exchange],
    /// Messages before `history`, which were too old even to be loaded.
    pub earlier_messages: usize,
    pub message: Option<&'a Utterance>,
    pub schema: Option<&'a Value>,
    pub repair: Option<Repair>,
}

#[derive(Debug, Clone, Copy, Serialize)]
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
        (self.context_tokens.saturating_sub(self.reply_tokens) as f64 * (1.0 - self.margin)) as usize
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
#[derive(Debug, Default, Serialize)]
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

/// Fits the ingredients to the budget. Instructions and the current message always stay, or the call is refused.
pub fn compose(ingredients: Ingredients<'_>, budget: &Budget) -> Result<Composition> {
    let Ingredients { system, request, policies, variables, passages, history, message, schema, repair, .. } =
        ingredients;
    let mut sources = Sources::default();
    sources.variants.extend(message.map(|message| (message.variant.clone(), message.text.clone())));
    let mut recipe = Recipe {
        assembler: ASSEMBLER,
        system: sources.pin(system),
        request: sources.pin(request),
        policies: policies.iter().map(|policy| sources.pin(policy)).collect(),
        variables,
        passages: Vec::new(),
        history: Vec::new(),
        message: message.map(|message| message.variant.clone()),
        schema: schema.map(|schema| sources.pin(&schema.to_string())),
        repair,
    };
    let allowed = budget.prompt_tokens();
    let mut trimming = Trimming {
        tokens: assemble(&recipe, &sources)?.tokens(),
        allowed_tokens: allowed,
        dropped_by_message_limit: ingredients.earlier_messages,
        ..Trimming::default()
    };
    if trimming.tokens > allowed {
        return Err(ErrorCode::ContextOverflow.with(format!(
            "The message and the instructions take {} tokens, and a window of {} leaves room for {allowed}. \
             Shorten the message, or raise SUFLER_LLM_CONTEXT if the model's window is larger.",
            trimming.tokens, budget.context_tokens
        )));
    }

    let share = if history.is_empty() { 1.0 } else { PASSAGE_SHARE };
    let passage_room = trimming.tokens + ((allowed - trimming.tokens) as f64 * share) as usize;
    for (index, passage) in passages.iter().enumerate() {
        recipe.passages.push(sources.pin(&passage_revision(passage)));
        let tokens = assemble(&recipe, &sources)?.tokens();
        if tokens > if index == 0 { allowed } else { passage_room } {
            recipe.passages.pop();
            break;
        }
        trimming.tokens = tokens;
    }
    trimming.passages_kept = recipe.passages.len();
    trimming.passages_dropped = passages.len() - recipe.passages.len();

    for (role, utterance) in fit_history(history, budget, &mut trimming) {
        sources.variants.insert(utterance.variant.clone(), utterance.text.clone());
        recipe.history.push((role, utterance.variant.clone()));
        trimming.history_kept.push(utterance.variant.clone());
    }
    sources.revisions.retain(|digest, _| recipe.revisions().any(|used| used == digest));
    Ok(Composition { draft: assemble(&recipe, &sources)?, recipe, sources, trimming })
}

fn passage_revision(passage: &Passage) -> String {
    let heading = passage.headings().collect::<Vec<_>>().join(" › ");
    json!({"document": passage.citation.document, "title": passage.title, "heading": heading, "text": passage.text})
        .to_string()
}

/// The newest exchanges that fit, oldest first.
fn fit_history<'a>(history: &'a [Exchange], budget: &Budget, trimming: &mut Trimming) -> Vec<(Role, &'a Utterance)> {
    let (mut kept, mut seen, mut full) = (Vec::new(), 0, false);
    for exchange in history.iter().rev() {
        let answer = exchange.answer.iter().map(|answer| (Role::Assistant, answer));
        let parts: Vec<_> = answer.chain([(Role::User, &exchange.question)]).collect();
        seen += parts.len();
        if seen > budget.history_messages {
            trimming.dropped_by_message_limit += parts.len();
            continue;
        }
        if !full {
            let tokens: usize = parts.iter().map(|(_, part)| message_tokens(&part.text)).sum();
            if trimming.tokens + tokens <= trimming.allowed_tokens {
                trimming.tokens += tokens;
                kept.extend(parts);
                continue;
            }
            // A message that was refused as too large must not evict everything before it.
            full = exchange.answer.is_some();
        }
        trimming.dropped_by_tokens.extend(parts.iter().map(|(_, part)| part.variant.clone()));
    }
    kept.reverse();
    trimming.dropped_by_tokens.reverse();
    kept
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use sufler_domain::{Citation, DocumentId};

    use super::*;
    use crate::Origin;

    const REQUEST: &str = "{% for passage in passages %}{{ passage.text }}\n{% endfor %}{{ message }}";

    fn said(text: &str) -> Utterance {
        Utterance { variant: VariantId::generate(), text: text.to_owned() }
    }

    fn passage(text: &str) -> Arc<Passage> {
        Arc::new(Passage {
            document: DocumentId::of("test", "a.md"),
            ordinal: 0,
            title: "А".into(),
            citation: Citation { document: "a.md".into(), heading: "А".into(), ..Citation::default() },
            subsection: None,
            text: text.into(),
            sentences: vec![],
        })
    }

    fn fit(history: &[Exchange], passages: &[Arc<Passage>], message: &str, budget: Budget) -> Result<Composition> {
        let (policies, message) = (["Правило.".to_owned()], said(message));
        let ingredients = Ingredients {
            system: "Инструкция.",
            request: REQUEST,
            policies: &policies,
            passages,
            history,
            message: Some(&message),
            ..Ingredients::default()
        };
        compose(ingredients, &budget)
    }

    fn window(context_tokens: usize, history_messages: usize) -> Budget {
        Budget { context_tokens, reply_tokens: context_tokens / 4, margin: 0.1, history_messages }
    }

    #[test]
    fn a_refused_giant_does_not_evict_the_history_before_it() {
        let history = [
            Exchange { question: said("меня зовут Аня"), answer: Some(said("приятно")) },
            Exchange { question: said(&"очень длинно ".repeat(900)), answer: None },
        ];
        let composed = fit(&history, &[], "как меня зовут?", window(512, 10)).unwrap();
        assert_eq!(composed.trimming.history_kept.len(), 2);
        assert_eq!(composed.trimming.dropped_by_tokens, [history[1].question.variant.clone()]);
    }

    /// Old runs must verify in every later version.
    #[test]
    fn the_hash_of_a_known_draft_never_changes() {
        let history = [Exchange { question: said("раз"), answer: Some(said("два")) }];
        let draft = fit(&history, &[passage("Текст.")], "три", window(512, 10)).unwrap().draft;
        assert_eq!(draft.hash().as_str(), "3f5880c2394ea2b7fc8626f19323b5655031efc8c83a828426ce43a5809f8824");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::with_cases(128) })]

        #[test]
        fn trimming_never_exceeds_the_budget(
            pairs in prop::collection::vec(("[а-яa-z 0-9😀]{1,200}", "[а-я .]{1,200}"), 0..20),
            passages in prop::collection::vec("[а-я ]{1,300}", 0..5),
            message in "[а-я]{1,9}( [а-я]{1,9}){0,40}",
            context in 64usize..3000,
            most_messages in 0usize..30,
        ) {
            let history: Vec<_> = pairs.iter().map(|(q, a)| Exchange { question: said(q), answer: Some(said(a)) }).collect();
            let passages: Vec<_> = passages.iter().map(|text| passage(text)).collect();
            let budget = window(context, most_messages);
            match fit(&history, &passages, &message, budget) {
                Err(error) => prop_assert_eq!(error.code, ErrorCode::ContextOverflow),
                Ok(Composition { draft, recipe, sources, trimming }) => {
                    prop_assert!(draft.tokens() <= budget.prompt_tokens());
                    prop_assert_eq!(draft.tokens(), trimming.tokens);
                    let messages = draft.messages();
                    prop_assert_eq!((messages[0].role, messages[1].role), (Role::System, Role::Developer));
                    prop_assert!(messages[messages.len() - 1].content.ends_with(&message));

                    let kept: Vec<_> = messages.iter().filter(|m| matches!(m.origin, Origin::History { .. })).map(|m| &m.content).collect();
                    let all: Vec<_> = pairs.iter().flat_map(|(q, a)| [q, a]).collect();
                    prop_assert!(kept.len() % 2 == 0 && kept.len() <= most_messages && all.ends_with(&kept));
                    prop_assert_eq!(kept.len() + trimming.dropped_by_tokens.len() + trimming.dropped_by_message_limit, all.len());
                    prop_assert_eq!(assemble(&recipe, &sources).unwrap(), draft);
                }
            }
        }
    }
}
