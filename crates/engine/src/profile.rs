//! Profiles: how prompts are built and sent. Each level overrides the fields that it sets; policies add up.

mod resolved;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sufler_domain::{ErrorCode, Message, OwnerFiles, Registry, Result, message};
use sufler_llm::{Connection, Parameters, Providers};
use sufler_prompt::Budget;

pub(crate) use self::resolved::ResolvedProfile;
use crate::turn::ENGINE_TASKS;

const DEFAULT_CONTEXT: usize = 8192;
const DEFAULT_REPLY: usize = 2048;
const DEFAULT_HISTORY: usize = 100;
const DEFAULT_MARGIN: f64 = 0.1;
const MIN_CONTEXT: usize = 256;
const MAX_HISTORY: usize = 1000;

/// One level of a profile: global, an assistant's, or a chat's.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    /// Liquid, in place of the skill's own instructions for the reply.
    pub template: Option<String>,
    pub policies: Vec<String>,
    /// `provider` or `provider:model`; with one provider, a model's name is enough.
    pub model: Option<String>,
    /// Models for single tasks, by the task's name.
    pub tasks: BTreeMap<String, String>,
    /// The model to call when the first one fails.
    pub fallback: Option<String>,
    /// Whether what the redactor finds is kept from the provider. By default it is, unless the provider is on this host
    /// or in a private network.
    pub hide_personal_data: Option<bool>,
    pub parameters: Parameters,
    pub limits: Limits,
    pub transform: Transform,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The model's window, in tokens.
    pub context: Option<usize>,
    /// Tokens kept for the reply.
    pub reply: Option<usize>,
    /// How many messages a prompt may hold.
    pub history: Option<usize>,
    pub margin: Option<f64>,
    /// The budget of one assistant for a day, by UTC.
    pub daily_tokens: Option<usize>,
    pub daily_cost: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Transform {
    pub kind: Option<TransformKind>,
    /// Whether the new variant replaces the original in prompts.
    pub select: Option<bool>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TransformKind {
    None,
    #[default]
    Normalized,
    Rewritten,
}

impl Profile {
    /// Completes a profile as a settings file has it: there, policies may stand at the top level, and `template` names
    /// a file. It returns that file's path, for messages.
    pub fn complete_from_file(
        &mut self,
        policies: Vec<String>,
        files: &dyn OwnerFiles,
        registry: &Registry,
    ) -> Result<Option<String>> {
        let mut known_tasks = Vec::from(ENGINE_TASKS);
        known_tasks.extend(registry.factories().iter().flat_map(|factory| factory.tasks));
        known_tasks.sort_unstable();
        if let Some(task) = self.tasks.keys().find(|task| !known_tasks.contains(&task.as_str())) {
            return Err(invalid(message!(
                "profile_task_unknown",
                task,
                tasks = known_tasks.join(", ")
            )));
        }
        self.policies.splice(0..0, policies);

        let Some(name) = self.template.take() else {
            return Ok(None);
        };
        let file = files.describe(&name);
        self.template = files.text(&name)?;
        if self.template.is_none() {
            return Err(invalid(message!("profile_template_missing", file)));
        }
        Ok(Some(file))
    }

    /// Lays this level over a more general one.
    pub fn over(&self, base: &Self) -> Self {
        let added = self.policies.iter().filter(|policy| !base.policies.contains(policy));
        Self {
            template: self.template.clone().or_else(|| base.template.clone()),
            policies: base.policies.iter().chain(added).cloned().collect(),
            model: self.model.clone().or_else(|| base.model.clone()),
            tasks: base.tasks.clone().into_iter().chain(self.tasks.clone()).collect(),
            fallback: self.fallback.clone().or_else(|| base.fallback.clone()),
            hide_personal_data: self.hide_personal_data.or(base.hide_personal_data),
            parameters: Parameters {
                temperature: self.parameters.temperature.or(base.parameters.temperature),
                top_p: self.parameters.top_p.or(base.parameters.top_p),
                seed: self.parameters.seed.or(base.parameters.seed),
            },
            limits: Limits {
                context: self.limits.context.or(base.limits.context),
                reply: self.limits.reply.or(base.limits.reply),
                history: self.limits.history.or(base.limits.history),
                margin: self.limits.margin.or(base.limits.margin),
                daily_tokens: self.limits.daily_tokens.or(base.limits.daily_tokens),
                daily_cost: self.limits.daily_cost.or(base.limits.daily_cost),
            },
            transform: Transform {
                kind: self.transform.kind.or(base.transform.kind),
                select: self.transform.select.or(base.transform.select),
            },
        }
    }

    /// Lays this level over a more general one, whose daily budget and hiding of personal data it may only tighten.
    fn tightening(&self, base: &Self) -> Self {
        let mut profile = self.over(base);
        profile.hide_personal_data = self
            .hide_personal_data
            .filter(|hides| *hides)
            .or(base.hide_personal_data);
        profile.limits.daily_tokens = self
            .limits
            .daily_tokens
            .into_iter()
            .chain(base.limits.daily_tokens)
            .min();
        profile.limits.daily_cost = self
            .limits
            .daily_cost
            .into_iter()
            .chain(base.limits.daily_cost)
            .reduce(f64::min);
        profile
    }

    pub(crate) fn hides_from(&self, provider: &Connection) -> bool {
        self.hide_personal_data.unwrap_or_else(|| !provider.is_private())
    }

    /// Checks that every model that it names belongs to a provider.
    pub fn check_models(&self, providers: &Providers) -> Result<()> {
        for choice in self.model.iter().chain(&self.fallback).chain(self.tasks.values()) {
            providers.target(Some(choice))?;
        }
        Ok(())
    }

    pub(crate) fn budget(&self) -> Budget {
        let context_tokens = self.limits.context.unwrap_or(DEFAULT_CONTEXT);
        Budget {
            context_tokens,
            reply_tokens: self.limits.reply.unwrap_or(DEFAULT_REPLY.min(context_tokens / 4)),
            margin: self.limits.margin.unwrap_or(DEFAULT_MARGIN),
            history_messages: self.limits.history.unwrap_or(DEFAULT_HISTORY),
        }
    }

    /// Checks the numbers of a profile that has been laid over its bases.
    pub fn check(&self) -> Result<()> {
        let budget = self.budget();
        if budget.context_tokens < MIN_CONTEXT {
            return Err(invalid(message!("profile_context_too_small", min = MIN_CONTEXT)));
        }
        if !(1..budget.context_tokens).contains(&budget.reply_tokens) {
            return Err(invalid(message!(
                "profile_reply_out_of_range",
                context = budget.context_tokens
            )));
        }
        if budget.history_messages > MAX_HISTORY {
            return Err(invalid(message!("profile_history_too_long", max = MAX_HISTORY)));
        }
        check_range("limits.margin", Some(budget.margin), 0.5)?;
        check_range("parameters.temperature", self.parameters.temperature, 2.0)?;
        check_range("parameters.top_p", self.parameters.top_p, 1.0)
    }
}

fn check_range(key: &str, value: Option<f64>, max: f64) -> Result<()> {
    if value.is_some_and(|value| !(0.0..=max).contains(&value)) {
        return Err(invalid(message!("profile_number_out_of_range", key, max)));
    }
    Ok(())
}

fn invalid(message: Message) -> sufler_domain::Error {
    ErrorCode::InvalidSettings.with(message)
}
