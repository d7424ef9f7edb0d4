//! Which models a call may go to, and what it costs.

use std::time::Instant;

use serde::Serialize;
use sufler_domain::{Error, ErrorCode, Result};
use sufler_llm::{Provider, Target, Usage};

use crate::{Engine, Limits, host::RunHost, today};

#[derive(Debug, Serialize)]
pub struct ProviderCheck {
    pub name: String,
    pub model: String,
    pub ok: bool,
    pub error: Option<String>,
    pub milliseconds: u128,
}

impl Engine {
    pub fn model_name(&self) -> Option<String> {
        let settings = self.settings();
        settings.providers.target(settings.profile.model.as_deref()).map(|target| target.model.into())
    }

    /// Makes one tiny call to each.
    pub async fn check_providers(&self) -> Vec<ProviderCheck> {
        let settings = self.settings();
        let mut checks = Vec::new();
        for provider in &settings.providers.0 {
            let started = Instant::now();
            let error = provider.check().await.err().map(|error| settings.redactor.text(&error.message));
            let (name, model) = (provider.name.clone(), provider.client.default_model().into());
            let milliseconds = started.elapsed().as_millis();
            checks.push(ProviderCheck { name, model, ok: error.is_none(), error, milliseconds });
        }
        checks
    }
}

impl RunHost {
    /// The task's model, and then the fallback.
    pub(crate) fn targets(&self, task: &str) -> Vec<Target<'_>> {
        let (providers, profile) = (&self.settings.providers, &self.profile.profile);
        let own = providers.target(profile.tasks.get(task).or(profile.model.as_ref()).map(String::as_str));
        let fallback = profile.fallback.as_deref().and_then(|name| providers.target(Some(name)));
        own.into_iter().chain(fallback).collect()
    }

    /// Why no more calls may be made today.
    pub(crate) async fn overdraft(&self) -> Result<Option<Error>> {
        let Limits { daily_tokens, daily_cost, .. } = self.profile.profile.limits;
        if daily_tokens.is_none() && daily_cost.is_none() {
            return Ok(None);
        }
        let days = self.engine.store.read(|db| db.usage_since(today())).await?;
        let spent = days.iter().find(|day| day.assistant == self.assistant.id).map(|day| day.spent).unwrap_or_default();
        let is_over = daily_tokens.is_some_and(|most| spent.prompt_tokens + spent.completion_tokens >= most)
            || daily_cost.is_some_and(|most| spent.cost >= most);
        Ok(is_over.then(|| {
            ErrorCode::RateLimited.with(
                "This assistant has spent today's budget for its model. It renews at 00:00 UTC; `limits.daily_tokens` and `limits.daily_cost` set it.",
            )
        }))
    }

    pub(crate) fn charge(&self, provider: &Provider, usage: Usage) {
        let spent = &mut self.journal.lock().spent;
        spent.calls += 1;
        spent.prompt_tokens += usage.prompt_tokens as usize;
        spent.completion_tokens += usage.completion_tokens as usize;
        spent.cost += provider.cost(usage);
        for (kind, tokens) in [("prompt", usage.prompt_tokens), ("completion", usage.completion_tokens)] {
            let labels = [("assistant", &*self.assistant.id), ("provider", &provider.name), ("kind", kind)];
            self.engine.metrics.count("sufler_tokens_total", &labels, tokens as f64);
        }
    }
}
