//! Composing a call's prompt and logging it. Its recipe, its sources and the price of its tokens are in the database
//! before it leaves, so a crash can't hide a call.

use sufler_domain::{Call, Digest, Error, Host, Message, Purpose, Result, StepStatus};
use sufler_llm::{Provider, Target, TokenCount};
use sufler_prompt::{Composition, PromptDraft, PromptInput, Repair, compose};
use sufler_store::{Durability, Generation, Usage};

use super::{
    host::RunHost,
    journal::{Charge, usage_day},
    steps::{EngineStep, ModelCallStep, PromptStep, TemplateSource, TemplateUsed},
};
use crate::api::CallResult;

const HELPER_HISTORY_MESSAGES: usize = 6;

pub(super) struct LoggedPrompt {
    pub(super) ordinal: usize,
    pub(super) draft: PromptDraft,
    /// How many of the call's passages have survived trimming.
    pub(super) passages_kept: usize,
}

impl RunHost {
    /// Logs a prompt that goes to no model. The reply doesn't depend on it, so a failure is only a step in the journal.
    pub(super) async fn log_unsent(&self, call: &Call, reason: Message) {
        if self.is_stored
            && let Ok(logged) = self.log_prompt(call, None, None).await
        {
            let result = CallResult {
                status: StepStatus::NotSent,
                reason: Some(reason.english),
                translations: reason.translations,
                proposal: None,
                usage: None,
            };
            self.log_result(call, logged.ordinal, result);
        }
    }

    pub(super) async fn log_prompt(
        &self,
        call: &Call,
        repair: Option<Repair>,
        target: Option<Target<'_>>,
    ) -> Result<LoggedPrompt> {
        let (composition, step) = self.compose(call, repair)?;
        for passage in &call.passages {
            self.draw_on(&passage.topic);
        }
        let logged = self.store_prompt(call, composition, target).await?;
        self.journal.record(EngineStep::Prompt(step));
        Ok(logged)
    }

    fn compose(&self, call: &Call, repair: Option<Repair>) -> Result<(Composition, PromptStep)> {
        let task = call.prompt.task;
        let profile = &self.profile.profile;
        let mut budget = profile.budget();
        let mut system = call.prompt.system;
        let mut source = TemplateSource::BuiltIn;
        let mut policies: &[String] = &[];
        match call.prompt.purpose {
            Purpose::Helper => budget.history_messages = budget.history_messages.min(HELPER_HISTORY_MESSAGES),
            Purpose::Reply => {
                policies = &profile.policies;
                if let (Some(template), Some(level)) = (&profile.template, self.profile.template_source) {
                    system = template;
                    source = TemplateSource::Profile(level);
                }
            }
        }
        let input = PromptInput {
            system,
            request: call.prompt.request,
            policies,
            variables: self
                .assistant
                .config
                .template_variables(self.now, call.variables.clone()),
            passages: &call.passages,
            history: &self.history,
            earlier_messages: self.earlier_messages,
            message: self.message.as_ref(),
            schema: call.schema.as_ref(),
            repair,
        };
        match compose(input, &budget) {
            Ok(composition) => {
                let template = TemplateUsed {
                    source,
                    revision: Digest::of(system).short(),
                };
                let step = PromptStep {
                    task,
                    template,
                    policies: policies.len(),
                    budget,
                    trimming: composition.trimming.clone(),
                };
                Ok((composition, step))
            }
            Err(error) => {
                self.journal.record(EngineStep::PromptFailed {
                    task,
                    error: error.clone(),
                });
                Err(error)
            }
        }
    }

    async fn store_prompt(
        &self,
        call: &Call,
        composition: Composition,
        target: Option<Target<'_>>,
    ) -> Result<LoggedPrompt> {
        let Composition {
            draft,
            recipe,
            sources,
            trimming,
        } = composition;
        let unanswered = TokenCount {
            prompt_tokens: draft.tokens() as u64,
            completion_tokens: 0,
        };
        let prepaid = target.map(|target| usage_of(target.provider, unanswered));
        let ordinal = self.next_ordinal();
        if let (Some(target), Some(prepaid)) = (target, prepaid) {
            let charge = Charge {
                provider: target.provider.name.clone(),
                prepaid,
                total: prepaid,
            };
            self.journal.records.lock().charges.insert(ordinal, charge);
        }
        let generation = Generation {
            run_id: self.run.clone(),
            ordinal,
            task: call.prompt.task.to_owned(),
            purpose: call.prompt.purpose,
            model: target.map(|target| target.model.to_owned()),
            recipe: serde_json::to_string(&recipe).map_err(Error::internal)?,
            prompt_hash: draft.hash(),
            result: None,
        };
        let documents = Vec::from_iter(self.journal.records.lock().sources.values().cloned());
        let assistant = self.assistant.config.id.clone();
        let day = usage_day(self.now);
        let write = self.pipeline.store.write(Durability::Crash, move |db| {
            for (digest, body) in &sources.revisions {
                db.pin_revision(digest, body)?;
            }
            db.log_generation(&generation)?;
            db.note_sources(&generation.run_id, &documents)?;
            if let Some(prepaid) = prepaid {
                db.charge(&assistant, day, &prepaid, &Usage::default())?;
            }
            Ok(())
        });
        if let Err(error) = write.await {
            self.journal.records.lock().charges.remove(&ordinal);
            return Err(error);
        }
        Ok(LoggedPrompt {
            ordinal,
            draft,
            passages_kept: trimming.passages_kept,
        })
    }

    fn next_ordinal(&self) -> usize {
        let mut records = self.journal.records.lock();
        records.prompt_count += 1;
        records.prompt_count
    }

    pub(super) fn log_result(&self, call: &Call, ordinal: usize, result: CallResult) {
        let task = call.prompt.task;
        let details = ModelCallStep {
            generation: ordinal,
            reason: result.reason.clone(),
            usage: result.usage,
        };
        self.journal.record(EngineStep::ModelCall {
            task,
            status: result.status,
            details,
        });
        let labels = [self.assistant.config.id.as_str(), task, result.status.as_str()];
        self.pipeline.metrics.proposals.with_label_values(&labels).inc();
        self.journal.records.lock().results.insert(ordinal, result);
    }

    pub(super) fn update_charge(&self, ordinal: usize, total: Usage) {
        if let Some(charge) = self.journal.records.lock().charges.get_mut(&ordinal) {
            charge.total = total;
        }
    }
}

/// Gives what one call comes to.
pub(super) fn usage_of(provider: &Provider, tokens: TokenCount) -> Usage {
    // A provider's own count is not trusted to be a sane number.
    let capped = |count: u64| count.min(u32::MAX.into()) as usize;
    Usage {
        calls: 1,
        prompt_tokens: capped(tokens.prompt_tokens),
        completion_tokens: capped(tokens.completion_tokens),
        cost: provider.cost(tokens),
    }
}
