//! Counters since the start, in Prometheus's text format.

use std::{collections::BTreeMap, fmt::Write};

use parking_lot::Mutex;
use serde_json::Value;

const SECONDS: [f64; 11] = [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0, f64::INFINITY];

type Labels<'a> = &'a [(&'a str, &'a str)];

/// Each family's type and name, with its samples in the order in which they first came.
#[derive(Default)]
pub struct Metrics(Mutex<BTreeMap<(&'static str, &'static str), Samples>>);

type Samples = Vec<(String, f64)>;

impl Metrics {
    pub(crate) fn count(&self, name: &'static str, labels: Labels<'_>, amount: f64) {
        self.add((name, "counter"), "", labels, amount);
    }

    pub(crate) fn time(&self, name: &'static str, labels: Labels<'_>, seconds: f64) {
        let family = (name, "histogram");
        for most in SECONDS {
            let bound = if most.is_finite() { most.to_string() } else { "+Inf".into() };
            self.add(family, "_bucket", &[labels, &[("le", &bound)]].concat(), f64::from(seconds <= most));
        }
        self.add(family, "_sum", labels, seconds);
        self.add(family, "_count", labels, 1.0);
    }

    fn add(&self, family: (&'static str, &'static str), suffix: &str, labels: Labels<'_>, amount: f64) {
        // A JSON string is escaped as a label's value must be.
        let labels: Vec<_> = labels.iter().map(|(name, value)| format!("{name}={}", Value::from(*value))).collect();
        let series = format!("{}{suffix}{{{}}}", family.0, labels.join(","));
        let mut families = self.0.lock();
        let samples = families.entry(family).or_default();
        match samples.iter_mut().find(|(known, _)| *known == series) {
            Some((_, sum)) => *sum += amount,
            None => samples.push((series, amount)),
        }
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for ((name, kind), samples) in self.0.lock().iter() {
            _ = writeln!(text, "# TYPE {name} {kind}");
            samples.iter().for_each(|(series, value)| _ = writeln!(text, "{series} {value}"));
        }
        text
    }
}
