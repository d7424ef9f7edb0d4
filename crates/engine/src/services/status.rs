//! The state of the server: readiness, usage, providers and metrics.

use std::{sync::Arc, time::Instant};

use jiff::{Span, Timestamp};
use sufler_domain::{Access, Error, ErrorCode, Result, message};
use sufler_store::Store;

use crate::{
    Caller,
    api::{DayOfUsage, ProviderCheck, ProviderCheckList, Readiness, TaskAcceptance, UsageList, UsageQuery},
    knowledge::Knowledge,
    metrics::Metrics,
    settings::SharedSettings,
    turn::usage_day,
};

const DAYS_OF_USAGE: i64 = 31;
/// Acceptance is counted over this many of the latest calls.
const COUNTED_CALLS: usize = 1000;

pub struct ServerStatus {
    pub(super) store: Store,
    pub(super) knowledge: Arc<Knowledge>,
    pub(super) settings: SharedSettings,
    pub(super) metrics: Metrics,
}

impl ServerStatus {
    /// Fails until the first scans are read and the first vectors are made, and while a turn could not be stored. Anyone
    /// may ask, so it names no cause that may hold a path or an address.
    pub async fn readiness(&self) -> Result<Readiness> {
        if !self.knowledge.has_read_first_scans() {
            return Err(ErrorCode::NotReady.with(message!("scans_not_ready")));
        }
        if !self.knowledge.vectors.has_warmed_up() {
            return Err(ErrorCode::NotReady.with(message!("vectors_not_ready")));
        }
        if self.store.probe().await.is_err() {
            return Err(ErrorCode::NotReady.with(message!("not_ready_for_writes")));
        }
        Ok(Readiness {
            ready: true,
            vectors: self.knowledge.vectors.status().borrow().state(),
        })
    }

    pub async fn usage(&self, caller: &Caller, query: UsageQuery) -> Result<UsageList> {
        let permit = caller.require(Access::Operator)?;
        let first_day = usage_day(Timestamp::now()).saturating_sub(Span::new().days(DAYS_OF_USAGE - 1));
        let mut usage = Vec::new();
        for row in self.store.read(move |db| db.usage_since(first_day)).await? {
            let is_wanted = query.assistant.as_ref().is_none_or(|id| *id == row.assistant);
            if is_wanted && permit.reaches(&row.assistant) {
                usage.push(DayOfUsage {
                    day: row.day,
                    assistant: row.assistant,
                    usage: row.usage,
                });
            }
        }
        Ok(UsageList { usage })
    }

    /// Makes one tiny call to each provider.
    pub async fn check_providers(&self, caller: &Caller) -> Result<ProviderCheckList> {
        caller.check(Access::Owner)?;
        let settings = self.settings.get();
        let mut providers = Vec::new();
        for provider in &settings.providers.0 {
            let started = Instant::now();
            let problem = provider.check().await.err().map(|error| settings.redactor.error(error));
            providers.push(ProviderCheck {
                name: provider.name.clone(),
                model: provider.client.default_model().into(),
                ok: problem.is_none(),
                error: problem.as_ref().map(Error::to_string),
                problem,
                milliseconds: started.elapsed().as_millis() as u64,
            });
        }
        Ok(ProviderCheckList { providers })
    }

    pub async fn acceptance(&self, caller: &Caller) -> Result<Vec<TaskAcceptance>> {
        caller.check(Access::Owner)?;
        let mut tasks = Vec::new();
        for row in self.store.read(|db| db.acceptance(COUNTED_CALLS)).await? {
            tasks.push(TaskAcceptance {
                model: row.model,
                task: row.task,
                accepted: row.accepted,
                proposed: row.proposed,
            });
        }
        Ok(tasks)
    }

    /// Gives the metrics in Prometheus's text format.
    pub async fn metrics(&self, caller: &Caller) -> Result<String> {
        caller.check(Access::Owner)?;
        let (waiting, undelivered) = self
            .store
            .read(|db| Ok((db.outbox_length()?, db.undelivered_alerts()?.len())))
            .await?;
        self.metrics.outbox_length.set(waiting as i64);
        self.metrics.undelivered_alerts.set(undelivered as i64);
        self.metrics.text()
    }
}
