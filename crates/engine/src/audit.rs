//! Rebuilding logged prompts from the database alone.

use sufler_domain::{ErrorCode, Result, RunId};
use sufler_prompt::{PromptDraft, Recipe, Sources, assemble};
use sufler_store::{Db, Erasure, Generation, Store};

const PAGE: usize = 256;

#[derive(Debug, Default, serde::Serialize)]
pub struct Audit {
    pub prompts: usize,
    pub mismatches: Vec<Mismatch>,
    pub erased: Vec<Erasure>,
}

#[derive(Debug, serde::Serialize)]
pub struct Mismatch {
    pub run: RunId,
    pub task: String,
    pub reason: String,
}

/// Checks every logged prompt. It reads a page at a time, so a running server is not held up.
pub async fn verify(store: &Store) -> Result<Audit> {
    let (mut audit, mut last) = (Audit { erased: store.read(|db| db.erasures()).await?, ..Audit::default() }, None);
    loop {
        (audit, last) = store
            .read(move |db| {
                let mut page = db.generations_after(last.as_ref(), PAGE)?;
                for generation in &page {
                    audit.prompts += 1;
                    if let Err(reason) = rebuild(db, generation)? {
                        audit.mismatches.push(Mismatch {
                            run: generation.run_id.clone(),
                            task: generation.task.clone(),
                            reason,
                        });
                    }
                }
                Ok((audit, page.pop()))
            })
            .await?;
        if last.is_none() {
            return Ok(audit);
        }
    }
}

/// The draft, if it still has the logged hash; otherwise why not. The outer error is the database's.
pub(crate) fn rebuild(db: &Db<'_>, generation: &Generation) -> Result<Result<PromptDraft, String>> {
    let Ok(recipe) = serde_json::from_str::<Recipe>(&generation.recipe) else {
        return Ok(Err("its recipe is unreadable".into()));
    };
    let mut sources = Sources::default();
    for digest in recipe.revisions() {
        sources.revisions.extend(db.revision(digest)?.map(|body| (digest.clone(), body)));
    }
    for variant in recipe.variants() {
        sources.variants.extend(db.prompt_text(variant)?.map(|text| (variant.clone(), text)));
    }
    Ok(match assemble(&recipe, &sources) {
        Ok(draft) if draft.hash() == generation.prompt_hash => Ok(draft),
        Ok(_) => Err("it rebuilds to another hash, so a message, template, policy or passage was altered".into()),
        Err(error) if error.code == ErrorCode::Unverifiable => Err(error.message),
        Err(error) => Err(format!("it no longer renders. {error}")),
    })
}
