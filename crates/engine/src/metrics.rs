//! Counters since the start, for Prometheus. `docs/integrations.md` lists them.

use prometheus::{HistogramOpts, HistogramVec, IntCounter, IntCounterVec, IntGauge, Opts, Registry, TextEncoder};
use sufler_domain::{Error, Result};

const TURN_SECONDS_BUCKETS: [f64; 10] = [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0];

#[derive(Clone)]
pub(crate) struct Metrics {
    registry: Registry,
    pub(crate) turns: IntCounterVec,
    pub(crate) turn_seconds: HistogramVec,
    pub(crate) proposals: IntCounterVec,
    pub(crate) tokens: IntCounterVec,
    pub(crate) files_parsed: IntCounter,
    pub(crate) outbox_length: IntGauge,
    pub(crate) undelivered_alerts: IntGauge,
}

impl Metrics {
    pub(crate) fn new() -> prometheus::Result<Self> {
        let counters = |name: &str, help: &str, labels: &[&str]| IntCounterVec::new(Opts::new(name, help), labels);
        let seconds =
            HistogramOpts::new("sufler_turn_seconds", "How long turns took").buckets(TURN_SECONDS_BUCKETS.into());
        let metrics = Self {
            registry: Registry::new(),
            turns: counters("sufler_turns_total", "Turns", &["assistant", "skill", "outcome"])?,
            turn_seconds: HistogramVec::new(seconds, &["assistant", "skill"])?,
            proposals: counters("sufler_proposals_total", "Prompts", &["assistant", "task", "verdict"])?,
            tokens: counters("sufler_tokens_total", "Tokens", &["assistant", "provider", "kind"])?,
            files_parsed: IntCounter::new("sufler_files_parsed_total", "Files that were handed to a reader")?,
            outbox_length: IntGauge::new("sufler_letters_waiting", "Messages in the outbox")?,
            undelivered_alerts: IntGauge::new("sufler_alerts_undelivered", "Alerts that have not reached the owner")?,
        };
        metrics.registry.register(Box::new(metrics.turns.clone()))?;
        metrics.registry.register(Box::new(metrics.turn_seconds.clone()))?;
        metrics.registry.register(Box::new(metrics.proposals.clone()))?;
        metrics.registry.register(Box::new(metrics.tokens.clone()))?;
        metrics.registry.register(Box::new(metrics.files_parsed.clone()))?;
        metrics.registry.register(Box::new(metrics.outbox_length.clone()))?;
        metrics
            .registry
            .register(Box::new(metrics.undelivered_alerts.clone()))?;
        Ok(metrics)
    }

    pub(crate) fn text(&self) -> Result<String> {
        TextEncoder::new()
            .encode_to_string(&self.registry.gather())
            .map_err(Error::internal)
    }
}
