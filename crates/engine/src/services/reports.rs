//! The debug report: why a reply came out as it did. Every free text in it passes the redactor.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value};
use sufler_domain::{Access, BranchId, ChatId, Error, Purpose, Result, Role, RunId, Step};
use sufler_prompt::Redactor;
use sufler_store::{Db, Generation, Run, StateIndex, Store};

use crate::{
    Caller,
    api::{CallResult, GenerationReport, ProfileSummary, Report, RunReport},
    audit::{Rebuilt, rebuild},
    knowledge::Knowledge,
    profile::ResolvedProfile,
    settings::SharedSettings,
};

/// Pieces of the secrets in this many of the last messages are hidden too.
const MESSAGES_WITH_SECRETS: usize = 100;

pub struct Reports {
    pub(super) store: Store,
    pub(super) knowledge: Arc<Knowledge>,
    pub(super) settings: SharedSettings,
}

impl Reports {
    /// Describes the branch's last run, with the profile and the state that its next turn would get.
    pub async fn of_chat(&self, caller: &Caller, chat: ChatId, branch: Option<BranchId>) -> Result<Report> {
        let permit = caller.require(Access::Operator)?;
        let knowledge = self.knowledge.clone();
        let settings = self.settings.get();
        let read = self.store.read(move |db| {
            let chat = permit.chat(db, &chat)?;
            let branch = db.branch_of(&chat, branch.as_ref())?;
            let mut report = match last_run(db, &branch)? {
                Some(run) => build(db, &settings.redactor, run)?,
                None => Report::default(),
            };
            if let Ok(assistant) = knowledge.assistant(&chat.assistant) {
                report.resolved_active_profile =
                    Some(ResolvedProfile::of_chat(&settings, &assistant.config, &chat)?.summary());
            }
            let redactor = redactor_for_derived_text(db, &settings.redactor, &branch, usize::MAX)?;
            report.state = merged_states(db, &db.state_before(&branch, usize::MAX)?, &redactor)?;
            Ok(Report {
                chat_id: Some(chat.id),
                branch_id: Some(branch),
                ..report
            })
        });
        read.await
    }

    pub async fn of_run(&self, caller: &Caller, run: RunId) -> Result<Report> {
        report_of_run(&self.store, self.settings.get().redactor.clone(), caller, run).await
    }

    /// Gives a run's steps whole, as measurements need them. No route offers them.
    pub async fn unredacted_steps(&self, caller: &Caller, run: RunId) -> Result<Vec<Step>> {
        caller.check(Access::Owner)?;
        self.store.read(move |db| Ok(db.run(&run)?.steps)).await
    }
}

/// It needs only the database, so a command can use it without loading any assistant.
pub async fn report_of_run(store: &Store, redactor: Redactor, caller: &Caller, run: RunId) -> Result<Report> {
    let permit = caller.require(Access::Operator)?;
    store.read(move |db| build(db, &redactor, permit.run(db, &run)?)).await
}

/// A fork with no run of its own shows the one that wrote its last reply.
fn last_run(db: &Db<'_>, branch: &BranchId) -> Result<Option<Run>> {
    if let Some(run) = db.last_run(branch)? {
        return Ok(Some(run));
    }
    for entry in db.timeline(branch, usize::MAX, 2)?.iter().rev() {
        if let Some(run) = db.variant(&entry.variant_id)?.run_id {
            return db.run(&run).map(Some);
        }
    }
    Ok(None)
}

/// A skill logs a message word by word, so this redactor also hides the pieces of the secrets in the user's messages
/// before a position.
fn redactor_for_derived_text(db: &Db<'_>, base: &Redactor, branch: &BranchId, before: usize) -> Result<Redactor> {
    let mut redactor = base.clone();
    for entry in db
        .timeline(branch, before, MESSAGES_WITH_SECRETS)?
        .iter()
        .filter(|entry| entry.role == Role::User)
    {
        for variant in db.variants(&entry.message_id)? {
            redactor.add_pieces_from(&variant.prompt_text);
        }
    }
    Ok(redactor)
}

fn build(db: &Db<'_>, redactor: &Redactor, run: Run) -> Result<Report> {
    let mut generations = Vec::new();
    for generation in db.generations_of(&run.id)? {
        generations.push(generation_report(db, redactor, generation)?);
    }

    let mut for_derived = redactor.clone();
    let mut answer = None;
    let mut states = StateIndex::default();
    if let (Some(variant), Some(branch)) = (&run.variant_id, &run.branch_id) {
        let reply = db.variant(variant)?;
        let position = db.locate(&reply.message_id, Some(branch))?.entry.position;
        for_derived = redactor_for_derived_text(db, redactor, branch, position)?;
        answer = Some(redacted_and_cut(&for_derived, reply.prompt_text));
        states = reply.state.unwrap_or_default();
    }

    let profile = ProfileSummary::deserialize(&run.profile).map_err(Error::internal)?;
    Ok(Report {
        chat_id: run.chat_id,
        branch_id: run.branch_id,
        resolved_active_profile: Some(profile.clone()),
        steps: run
            .steps
            .into_iter()
            .map(|step| Step {
                output: for_derived.json(&step.output),
                ..step
            })
            .collect(),
        generation: generations
            .iter()
            .rfind(|generation| generation.purpose == Purpose::Reply)
            .cloned(),
        generations,
        state: merged_states(db, &states, &for_derived)?,
        run: Some(RunReport {
            id: run.id,
            assistant: run.assistant,
            variant_id: run.variant_id,
            status: run.status,
            error: run.error.map(|error| redactor.error(error)),
            profile,
            answer,
            started_at: run.started_at,
            finished_at: run.finished_at,
            selected: run.selected,
        }),
    })
}

fn generation_report(db: &Db<'_>, redactor: &Redactor, generation: Generation) -> Result<GenerationReport> {
    let (snapshot, mismatch) = match rebuild(db, &generation)? {
        Rebuilt::Verified(draft) => (Some(draft.snapshot(redactor)), None),
        Rebuilt::Mismatch(reason) => (None, Some(reason.english)),
    };
    let mut result = generation
        .result
        .map(CallResult::deserialize)
        .transpose()
        .map_err(Error::internal)?;
    if let Some(result) = &mut result {
        result.reason = result.reason.take().map(|text| redacted_and_cut(redactor, text));
        for text in result.translations.values_mut() {
            *text = redactor.text(text);
        }
        result.proposal = result.proposal.take().map(|text| redacted_and_cut(redactor, text));
    }
    Ok(GenerationReport {
        ordinal: generation.ordinal,
        task: generation.task,
        purpose: generation.purpose,
        sent: generation.model.is_some(),
        model: generation.model,
        result,
        prompt_hash: generation.prompt_hash,
        prompt_snapshot_json: snapshot,
        mismatch,
    })
}

fn redacted_and_cut(redactor: &Redactor, text: String) -> String {
    redactor
        .json(&Value::String(text))
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

fn merged_states(db: &Db<'_>, index: &StateIndex, redactor: &Redactor) -> Result<Value> {
    let mut merged = Map::new();
    for (skill, state) in db.states(index)? {
        if let Value::Object(fields) = state {
            merged.extend(fields);
        } else {
            merged.insert(skill, state);
        }
    }
    if let Some(skill) = &index.last_skill {
        merged.insert("skill".into(), skill.as_str().into());
    }
    Ok(redactor.json(&Value::Object(merged)))
}
