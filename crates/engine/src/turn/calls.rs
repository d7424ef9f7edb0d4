//! The only path to a provider: choose a model, log the prompt, send it, judge the reply, and repair it once.

use std::{collections::BTreeMap, time::Duration};

use jiff::Timestamp;
use sufler_domain::{Call, CallOutcome, Error, ErrorCode, Judge, Message, Rejection, Result, StepStatus, message};
use sufler_llm::{Options, Piece, Target, TokenCount};
use sufler_prompt::{Repair, clip, count_tokens};
use sufler_store::Usage;

use super::{
    host::RunHost,
    journal::usage_day,
    prompt_log::{LoggedPrompt, usage_of},
};
use crate::api::CallResult;

/// This much of a rejected reply goes back to the model, and this much of any proposal is kept for the report.
const MAX_PROPOSAL_CHARS: usize = 2_000;

/// One model's chance to answer a call.
#[derive(Clone, Copy)]
struct Attempt<'a> {
    call: &'a Call,
    target: Target<'a>,
    /// `None` leaves the limit to the connection's own timeout.
    max_silence: Option<Duration>,
}

/// What has come from the model so far.
#[derive(Default)]
struct Received {
    text: String,
    tokens: Option<TokenCount>,
}

impl RunHost {
    pub(super) async fn call_models(&self, call: &Call, judge: &mut dyn Judge) -> Result<CallOutcome> {
        let targets = match self.targets(call.prompt.task) {
            Ok(targets) => targets,
            Err(error) => return Ok(self.decline(call, error).await),
        };
        if targets.is_empty() {
            self.log_unsent(call, message!("unsent_no_model")).await;
            return Ok(CallOutcome::NoModel);
        }
        let budget_error = self.budget_error().await?;
        let mut outcome = CallOutcome::NoModel;
        for (index, target) in targets.iter().copied().enumerate() {
            let targets_left = targets.len() - index;
            let attempt = Attempt {
                call,
                target,
                max_silence: self.max_silence(target, targets_left),
            };
            outcome = match budget_error
                .clone()
                .or_else(|| self.reason_to_skip(attempt, targets_left))
            {
                Some(error) => self.decline(call, error).await,
                None => self.call_and_repair(attempt, judge).await?,
            };
            if !matches!(outcome, CallOutcome::Failed(_)) {
                break;
            }
        }
        Ok(outcome)
    }

    async fn decline(&self, call: &Call, error: Error) -> CallOutcome {
        self.log_unsent(call, Message::clone(&error.message)).await;
        CallOutcome::Failed(error)
    }

    /// Gives the task's model, and then the fallback.
    pub(super) fn targets(&self, task: &str) -> Result<Vec<Target<'_>>> {
        let providers = &self.settings.providers;
        let profile = &self.profile.profile;
        let choice = profile.tasks.get(task).or(profile.model.as_ref());
        let mut targets = Vec::from_iter(providers.target(choice.map(String::as_str))?);
        if let Some(fallback) = &profile.fallback {
            targets.extend(providers.target(Some(fallback))?);
        }
        Ok(targets)
    }

    /// Gives an error if today's budget is spent.
    async fn budget_error(&self) -> Result<Option<Error>> {
        let limits = self.profile.profile.limits;
        if limits.daily_tokens.is_none() && limits.daily_cost.is_none() {
            return Ok(None);
        }
        let days = self
            .pipeline
            .store
            .read(|db| db.usage_since(usage_day(Timestamp::now())))
            .await?;
        let own = days.iter().find(|day| day.assistant == self.assistant.config.id);
        let used = own.map(|day| day.usage).unwrap_or_default();
        let has_spent_tokens = limits
            .daily_tokens
            .is_some_and(|max| used.prompt_tokens + used.completion_tokens >= max);
        let has_spent_money = limits.daily_cost.is_some_and(|max| used.cost >= max);
        if has_spent_tokens || has_spent_money {
            return Ok(Some(ErrorCode::RateLimited.with(message!("daily_budget_spent"))));
        }
        Ok(None)
    }

    /// The wait that is left is shared among the models that are left to try.
    fn max_silence(&self, target: Target<'_>, targets_left: usize) -> Option<Duration> {
        if target.provider.client.connection().has_own_timeout || self.skill().needs_model() {
            return None;
        }
        Some(self.wait_left() / targets_left as u32)
    }

    fn reason_to_skip(&self, attempt: Attempt<'_>, targets_left: usize) -> Option<Error> {
        if attempt.max_silence == Some(Duration::ZERO) {
            return Some(ErrorCode::ProviderTimeout.with(message!("turn_waited_enough")));
        }
        let is_the_only_chance = targets_left == 1 && self.skill().needs_model();
        attempt.target.provider.outage().filter(|_| !is_the_only_chance)
    }

    /// A rejected reply earns one repair, unless a part of it has been shown.
    async fn call_and_repair(&self, attempt: Attempt<'_>, judge: &mut dyn Judge) -> Result<CallOutcome> {
        let shown_before = self.journal.shown();
        let (outcome, reply) = self.call_once(attempt, None, judge).await?;
        let CallOutcome::Rejected(Rejection(reason)) = &outcome else {
            return Ok(outcome);
        };
        if self.journal.shown() != shown_before {
            return Ok(outcome);
        }
        let repair = Repair {
            reply: clip(reply.trim(), MAX_PROPOSAL_CHARS),
            instruction: format!(
                "Your reply was rejected: {reason}. Write it again, corrected, in the required format."
            ),
        };
        let (outcome, _) = self.call_once(attempt, Some(repair), judge).await?;
        Ok(outcome)
    }

    /// Also returns the model's text.
    async fn call_once(
        &self,
        attempt: Attempt<'_>,
        repair: Option<Repair>,
        judge: &mut dyn Judge,
    ) -> Result<(CallOutcome, String)> {
        let logged = self.log_prompt(attempt.call, repair, Some(attempt.target)).await?;
        let mut received = Received::default();
        let ending = self.stream_reply(attempt, &logged, judge, &mut received).await;
        self.account_for(attempt, &logged, &ending, &received);

        let outcome = match ending {
            Ok(()) => match judge.decide(&received.text).await {
                Ok(()) => CallOutcome::Accepted,
                Err(rejection) => CallOutcome::Rejected(rejection),
            },
            Err(error) if received.text.is_empty() => CallOutcome::Failed(error),
            Err(error) => CallOutcome::Incomplete(error),
        };
        let (status, reason) = match &outcome {
            CallOutcome::Rejected(Rejection(reason)) => (StepStatus::Rejected, Some(reason.clone())),
            CallOutcome::Incomplete(error) => (StepStatus::Incomplete, Some(error.to_string())),
            CallOutcome::Failed(error) => (StepStatus::Failed, Some(error.to_string())),
            CallOutcome::Accepted | CallOutcome::NoModel => (StepStatus::Accepted, None),
        };
        // The proposal is redacted before it is cut and stored, since no prompt is rebuilt from it.
        let proposal = Some(clip(&self.settings.redactor.text(&received.text), MAX_PROPOSAL_CHARS));
        self.log_result(
            attempt.call,
            logged.ordinal,
            CallResult {
                status,
                reason,
                translations: BTreeMap::new(),
                proposal,
                usage: received.tokens,
            },
        );
        Ok((outcome, received.text))
    }

    /// Notes the provider's health, the time that it was silent, and what the call has cost.
    fn account_for(&self, attempt: Attempt<'_>, logged: &LoggedPrompt, ending: &Result<()>, received: &Received) {
        let provider = attempt.target.provider;
        // A provider that has begun to answer is up, and will send a bill.
        let has_begun = !received.text.is_empty();
        provider.record_outcome(if has_begun { &Ok(()) } else { ending });
        if ending
            .as_ref()
            .is_err_and(|error| error.code == ErrorCode::ProviderTimeout)
        {
            self.count_wait(attempt.max_silence.unwrap_or_default());
        }
        let mut usage = Usage::default();
        if ending.is_ok() || has_begun || received.tokens.is_some() {
            let estimate = || TokenCount {
                prompt_tokens: logged.draft.tokens() as u64,
                completion_tokens: count_tokens(&received.text) as u64,
            };
            usage = usage_of(provider, received.tokens.unwrap_or_else(estimate));
        }
        self.update_charge(logged.ordinal, usage);
    }

    async fn stream_reply(
        &self,
        attempt: Attempt<'_>,
        logged: &LoggedPrompt,
        judge: &mut dyn Judge,
        received: &mut Received,
    ) -> Result<()> {
        let Target { provider, model } = attempt.target;
        let profile = &self.profile.profile;
        let options = Options {
            model,
            parameters: &profile.parameters,
            reply_tokens: profile.budget().reply_tokens,
            hidden: profile
                .hides_from(provider.client.connection())
                .then_some(&self.settings.redactor),
            max_silence: attempt.max_silence,
        };
        let shown_before = self.journal.shown();
        let mut so_far = TokenCount {
            prompt_tokens: logged.draft.tokens() as u64,
            completion_tokens: 0,
        };
        judge.begin(logged.passages_kept);
        let mut completion = provider.client.complete(&logged.draft, options).await?;
        loop {
            let piece = completion.next().await;
            received.tokens = completion.usage();
            match piece? {
                Some(Piece::Text(text)) => {
                    // The run may be stopped before the provider has said what it used.
                    so_far.completion_tokens += count_tokens(&text) as u64;
                    self.update_charge(logged.ordinal, usage_of(provider, so_far));
                    judge.read(&text).await;
                    received.text.push_str(&text);
                }
                Some(Piece::Restart) => {
                    received.text.clear();
                    self.journal.show_exactly(&shown_before);
                    judge.begin(logged.passages_kept);
                }
                None => return Ok(()),
            }
        }
    }
}
