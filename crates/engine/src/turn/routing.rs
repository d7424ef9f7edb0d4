//! Choosing which of an assistant's skills takes a message. Each makes a claim, and a model may break a tie.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use sufler_domain::{Claim, Host, Prompt, Purpose, Rejection, Result, Skill, Task, Turn};

use super::{
    host::RunHost,
    steps::{Chooser, EngineStep, RouteStep},
};

/// Claims whose strengths are closer than this are tied.
const TIE: f32 = 0.08;

/// Puts every claim on the scale of a likelihood.
fn strength(claim: Claim, turn: &Turn) -> f32 {
    match claim {
        Claim::Explicit => 0.95,
        Claim::Awaited => 0.9,
        Claim::Likely(likelihood) => likelihood,
        // A fallback beats the claim of a skill that knows nothing of the message, and keeps a conversation that it has.
        Claim::Fallback if turn.is_current => 0.5,
        Claim::Fallback => 0.42,
        Claim::None => 0.0,
    }
}

impl RunHost {
    /// Leaves the host set to the chosen skill.
    pub(super) async fn route(&mut self, turn_for: impl Fn(&dyn Skill) -> Turn) -> Result<()> {
        let config = self.assistant.config.clone();
        if config.skills.len() == 1 {
            return Ok(());
        }
        let mut candidates = Vec::new();
        let mut fits = Map::new();
        self.is_routing = true;
        for (index, skill) in config.skills.iter().enumerate() {
            self.skill_index = index;
            let turn = turn_for(&**skill);
            let strength = strength(skill.claim(&turn, self).await?, &turn);
            fits.insert(
                skill.name().into(),
                json!((f64::from(strength) * 100.0).round() / 100.0),
            );
            candidates.push(Candidate {
                index,
                skill: &**skill,
                strength,
            });
        }
        self.is_routing = false;

        candidates.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        let strongest = candidates[0];
        candidates.retain(|candidate| strongest.strength - candidate.strength < TIE);
        let mut proposed = None;
        if candidates.len() > 1 {
            proposed = (self as &dyn Host).ask(BreakTie(candidates)).await;
        }
        self.skill_index = proposed.unwrap_or(strongest.index);
        self.journal.set_skill(self.skill_index);
        let by = if proposed.is_some() {
            Chooser::Model
        } else {
            Chooser::Code
        };
        self.journal.record(EngineStep::Route(RouteStep {
            skill: self.skill().name(),
            fits,
            by,
        }));
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    index: usize,
    skill: &'a dyn Skill,
    strength: f32,
}

struct BreakTie<'a>(Vec<Candidate<'a>>);

#[derive(Deserialize, JsonSchema)]
struct Choice {
    skill: String,
}

impl Task for BreakTie<'_> {
    const PROMPT: &'static Prompt = &Prompt {
        task: "route",
        purpose: Purpose::Helper,
        system: include_str!("../../prompts/route.liquid"),
        request: include_str!("../../prompts/route.request.liquid"),
    };
    type Proposal = Choice;
    type Answer = Option<usize>;

    fn variables(&self) -> Value {
        let describe =
            |candidate: &Candidate<'_>| json!({"name": candidate.skill.name(), "purpose": candidate.skill.purpose()});
        json!({"skills": self.0.iter().map(describe).collect::<Value>()})
    }

    fn validate(&self, choice: Choice) -> Result<Option<usize>, Rejection> {
        match self.0.iter().find(|candidate| candidate.skill.name() == choice.skill) {
            Some(chosen) => Ok(Some(chosen.index)),
            None => Err(Rejection::new("`skill` is not one of those listed")),
        }
    }

    fn fallback(self) -> Option<usize> {
        None
    }
}
