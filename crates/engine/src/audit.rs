//! Rebuilding logged prompts from the database alone.

use serde::Serialize;
use sufler_domain::{ErrorCode, Message, Result, RunId, message};
use sufler_prompt::{PromptDraft, Recipe, Sources, assemble};
use sufler_store::{Db, Generation, Store};

use crate::api::ErasureView;

const PAGE_SIZE: usize = 256;

#[derive(Debug, Default, Serialize)]
pub struct Audit {
    pub prompts: usize,
    pub mismatches: Vec<Mismatch>,
    pub erased: Vec<ErasureView>,
}

#[derive(Debug, Serialize)]
pub struct Mismatch {
    pub run: RunId,
    pub task: String,
    pub reason: String,
}

pub(crate) enum Rebuilt {
    Verified(PromptDraft),
    /// The message says why the prompt no longer has its logged hash.
    Mismatch(Message),
}

/// Checks every logged prompt. It reads a page at a time, so a running server is not held up.
pub async fn verify(store: &Store) -> Result<Audit> {
    let erasures = store.read(|db| db.erasures()).await?;
    let mut audit = Audit {
        erased: erasures.into_iter().map(ErasureView::from).collect(),
        ..Audit::default()
    };
    let mut last = None;
    loop {
        let (mut page, mismatches) = store.read(move |db| verify_page(db, last.as_ref())).await?;
        audit.prompts += page.len();
        audit.mismatches.extend(mismatches);
        last = page.pop();
        if last.is_none() {
            return Ok(audit);
        }
    }
}

fn verify_page(db: &Db<'_>, after: Option<&Generation>) -> Result<(Vec<Generation>, Vec<Mismatch>)> {
    let page = db.generations_after(after, PAGE_SIZE)?;
    let mut mismatches = Vec::new();
    for generation in &page {
        if let Rebuilt::Mismatch(reason) = rebuild(db, generation)? {
            mismatches.push(Mismatch {
                run: generation.run_id.clone(),
                task: generation.task.clone(),
                reason: reason.english,
            });
        }
    }
    Ok((page, mismatches))
}

pub(crate) fn rebuild(db: &Db<'_>, generation: &Generation) -> Result<Rebuilt> {
    let Ok(recipe) = serde_json::from_str::<Recipe>(&generation.recipe) else {
        return Ok(Rebuilt::Mismatch(message!("audit_recipe_unreadable")));
    };
    let mut sources = Sources::default();
    for digest in recipe.revisions() {
        if let Some(body) = db.revision(digest)? {
            sources.revisions.insert(digest.clone(), body);
        }
    }
    for variant in recipe.variants() {
        if let Some(text) = db.prompt_text(variant)? {
            sources.variants.insert(variant.clone(), text);
        }
    }
    Ok(match assemble(&recipe, &sources) {
        Ok(draft) if draft.hash() == generation.prompt_hash => Rebuilt::Verified(draft),
        Ok(_) => Rebuilt::Mismatch(message!("audit_hash_differs")),
        Err(error) if error.code == ErrorCode::Unverifiable => Rebuilt::Mismatch(error.message),
        Err(cause) => Rebuilt::Mismatch(message!("audit_no_longer_renders", cause)),
    })
}
