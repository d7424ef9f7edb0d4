use std::{fmt, time::Duration};

use serde::Serialize;

use crate::Played;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Score {
    /// Turns of dialogues, and whole interviews.
    pub checks: usize,
    pub right: f64,
    pub silently_wrong: f64,
    /// The mean of an interview.
    pub questions: Option<f64>,
    #[serde(skip)]
    median: Duration,
}

impl Score {
    pub fn of(played: &[Played]) -> Self {
        let share = |pick: fn(&&Played) -> bool| played.iter().filter(pick).count() as f64 / played.len().max(1) as f64;
        let mut times: Vec<_> = played.iter().map(|turn| turn.took).collect();
        times.sort();
        let questions: Vec<_> = played.iter().filter_map(|interview| interview.questions).collect();
        Self {
            checks: played.len(),
            right: share(|turn| turn.miss.is_none()),
            silently_wrong: share(|turn| turn.miss.as_ref().is_some_and(|miss| miss.silent)),
            questions: (!questions.is_empty()).then(|| questions.iter().sum::<usize>() as f64 / questions.len() as f64),
            median: times.get(times.len() / 2).copied().unwrap_or_default(),
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            checks,
            right,
            silently_wrong,
            questions,
            median,
        } = self;
        write!(f, "{right:.3} of {checks} right, {silently_wrong:.3} silently wrong")?;
        match questions {
            Some(questions) => write!(f, "; {questions:.2} questions a contract"),
            None => write!(f, "; the median turn took {median:.1?}"),
        }
    }
}

impl fmt::Display for Played {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} «{}»: {}",
            self.case,
            self.said,
            self.miss.as_ref().map_or("right", |miss| &miss.what)
        )
    }
}
