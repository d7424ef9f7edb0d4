//! `message_transform`: a tidier variant of the current message. The original always stays.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_domain::{Host, Prompt, Purpose, Rejection, Result, Task};
use sufler_lang::{Word, normalize, respell, words};
use sufler_prompt::{Exchange, Utterance};
use sufler_store::{Durability, Variant, VariantKind};

use super::{
    host::RunHost,
    open::Job,
    steps::{EngineStep, TransformStep},
};
use crate::TransformKind;

impl RunHost {
    pub(super) async fn transform(&mut self, job: &Job) -> Result<()> {
        let settings = self.profile.profile.transform;
        let wanted = settings.kind.unwrap_or_default();
        if wanted == TransformKind::None {
            return Ok(());
        }
        let mut kind = VariantKind::Normalized;
        let mut text = normalize(&job.question.prompt_text);
        if wanted == TransformKind::Rewritten
            && let Some(rewritten) = (self as &dyn Host)
                .ask(Rewrite {
                    message: &text,
                    history: &self.history,
                })
                .await
        {
            kind = VariantKind::Rewritten;
            text = rewritten;
        }
        if text == job.question.prompt_text {
            self.journal.record(EngineStep::MessageUnchanged(kind));
            return Ok(());
        }

        let selected = settings.select.unwrap_or(true);
        let variant = Variant::new(job.question.message_id.clone(), kind, text);
        let step = TransformStep {
            kind,
            variant_id: variant.id.clone(),
            selected,
        };
        if selected {
            self.message = Some(Utterance {
                variant: variant.id.clone(),
                text: variant.prompt_text.clone(),
            });
        }
        let branch = job.branch.clone();
        let write = self.pipeline.store.write(Durability::Crash, move |db| {
            db.add_variant(&variant)?;
            if selected {
                db.select(&branch, &variant)?;
            }
            Ok(())
        });
        write.await?;
        self.journal.record(EngineStep::MessageTransformed(step));
        Ok(())
    }
}

struct Rewrite<'a> {
    message: &'a str,
    history: &'a [Exchange],
}

#[derive(Deserialize, JsonSchema)]
struct Rewritten {
    text: String,
}

impl Task for Rewrite<'_> {
    const PROMPT: &'static Prompt = &Prompt {
        task: "rewrite",
        purpose: Purpose::Helper,
        system: include_str!("../../prompts/rewrite.liquid"),
        request: include_str!("../../prompts/rewrite.request.liquid"),
    };
    type Proposal = Rewritten;
    type Answer = Option<String>;

    fn variables(&self) -> Value {
        json!({})
    }

    /// The rewrite will pass for the user's own words, so it may hold nothing that nobody said.
    fn validate(&self, proposal: Rewritten) -> Result<Option<String>, Rejection> {
        let before = words(self.message);
        let after = words(&proposal.text);
        let said = self
            .history
            .iter()
            .flat_map(|exchange| [&exchange.question].into_iter().chain(&exchange.answer));
        // The respelt message counts as said too, so that «скока» may become «сколько».
        let context: Vec<Word> = said
            .flat_map(|utterance| words(&utterance.text))
            .chain(words(&respell(self.message)))
            .collect();
        let has = |words: &[Word], word: &Word| words.iter().any(|other| other.resembles(word));
        let negations = |words: &[Word]| words.iter().filter(|word| word.is_negation()).count();
        let numbers = |words: &[Word]| -> HashSet<String> {
            words
                .iter()
                .filter(|word| word.is_number())
                .map(|word| word.form.clone())
                .collect()
        };
        if let Some(new) = after
            .iter()
            .find(|word| word.is_content() && !has(&before, word) && !has(&context, word))
        {
            return Err(Rejection(format!(
                "«{}» is in neither the message nor the conversation",
                new.form
            )));
        }
        if let Some(lost) = before
            .iter()
            .find(|word| word.is_subject() && word.known && !has(&after, word))
        {
            return Err(Rejection(format!("«{}» was dropped", lost.form)));
        }
        if after.is_empty() || numbers(&before) != numbers(&after) || negations(&before) != negations(&after) {
            return Err(Rejection::new(
                "the message, its numbers and its negations must all be kept",
            ));
        }
        Ok(Some(proposal.text.trim().to_owned()))
    }

    fn fallback(self) -> Option<String> {
        None
    }
}
