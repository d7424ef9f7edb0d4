//! The loop by which an owner improves an assistant: votes, unanswered questions, and examples.

use std::{cmp::Reverse, sync::Arc};

use sufler_domain::{Access, ErrorCode, ExampleId, Result, RunId, Topic, excerpt, message};
use sufler_lang::{Word, respell, shared_subjects, words};
use sufler_prompt::clip;
use sufler_store::{Durability::PowerLoss, Example, Store, UnansweredReason, Vote};

use super::documents::own_document;
use crate::{
    Caller,
    api::{
        Deleted, Dismissal, DocumentOwner, ExampleList, ExampleView, NewExample, NewVote, RecordedVote,
        UnansweredGroup, UnansweredList,
    },
    knowledge::Knowledge,
    profile::ResolvedProfile,
    settings::SharedSettings,
    turn::check_text,
};

const MAX_LISTED: usize = 500;
/// Every pair of questions is compared, so only the start of a pasted page is.
const COMPARED_CHARS: usize = 200;
/// Two questions ask the same if they are this close in meaning and share some subject.
const SAME_MEANING: f32 = 0.78;
/// They also do if they share this much of their subjects.
const SAME_SUBJECTS: f32 = 0.6;

pub struct Feedback {
    pub(super) store: Store,
    pub(super) knowledge: Arc<Knowledge>,
    pub(super) settings: SharedSettings,
}

impl Feedback {
    /// A vote down also lists the question among the unanswered ones.
    pub async fn vote(&self, caller: &Caller, run: RunId, request: NewVote) -> Result<RecordedVote> {
        let permit = caller.require(Access::Visitor)?;
        let vote = request.vote;
        let write = self.store.write(PowerLoss, move |db| {
            let run = permit.run(db, &run)?;
            let (Some(variant), Some(branch)) = (&run.variant_id, &run.branch_id) else {
                return Err(ErrorCode::NotFound.with(message!("run_is_a_search", id = run.id)));
            };
            db.vote(variant, vote)?;
            let position = db
                .locate(&db.variant(variant)?.message_id, Some(branch))?
                .entry
                .position;
            match db.timeline(branch, position, 1)?.pop() {
                Some(question) if vote == Some(Vote::Down) => {
                    db.note_unanswered(&run.id, &question.prompt_text, UnansweredReason::DownVoted)?;
                }
                _ => db.dismiss_unanswered(&run.assistant, &run.id, Some(UnansweredReason::DownVoted))?,
            }
            Ok(RecordedVote { run_id: run.id, vote })
        });
        write.await
    }

    pub async fn unanswered(&self, caller: &Caller, assistant: &str) -> Result<UnansweredList> {
        let id = self.checked_id(caller, Access::Operator, assistant)?;
        let questions = self.store.read(move |db| db.unanswered(&id, MAX_LISTED)).await?;
        let texts: Vec<_> = questions
            .iter()
            .map(|question| respell(&clip(&question.text, COMPARED_CHARS)))
            .collect();
        let profile =
            ResolvedProfile::of_assistant(&self.settings.get(), &self.knowledge.assistant(assistant)?.config).profile;
        let mut embeddings = self
            .knowledge
            .vectors
            .embed_unstored(&profile, texts.clone())
            .await
            .unwrap_or_default()
            .into_iter();

        let mut groups: Vec<(Compared, UnansweredGroup)> = Vec::new();
        for (question, text) in questions.into_iter().zip(texts) {
            let compared = Compared {
                words: words(&text),
                embedding: embeddings.next().unwrap_or_default(),
                text,
            };
            match groups.iter_mut().find(|(first, _)| first.asks_the_same_as(&compared)) {
                Some((_, group)) => group.questions.push(question.into()),
                None => groups.push((
                    compared,
                    UnansweredGroup {
                        question: question.text.clone(),
                        questions: vec![question.into()],
                    },
                )),
            }
        }
        groups.sort_by_key(|(_, group)| Reverse(group.questions.len()));
        Ok(UnansweredList {
            groups: groups.into_iter().map(|(_, group)| group).collect(),
        })
    }

    pub async fn dismiss(&self, caller: &Caller, assistant: &str, dismissal: Dismissal) -> Result<Dismissal> {
        let id = self.checked_id(caller, Access::Operator, assistant)?;
        let write = self.store.write(PowerLoss, move |db| {
            for run in &dismissal.run_ids {
                db.dismiss_unanswered(&id, run, None)?;
            }
            Ok(dismissal)
        });
        write.await
    }

    pub async fn examples(&self, caller: &Caller, assistant: &str) -> Result<ExampleList> {
        let id = self.checked_id(caller, Access::Operator, assistant)?;
        let examples = self.store.read(move |db| db.examples(&id)).await?;
        Ok(ExampleList {
            examples: examples.into_iter().map(ExampleView::from).collect(),
        })
    }

    /// It also dismisses the unanswered questions that have the same words.
    pub async fn add_example(&self, caller: &Caller, assistant: &str, request: NewExample) -> Result<ExampleView> {
        let id = self.checked_id(caller, Access::Admin, assistant)?;
        let NewExample {
            question,
            document_id,
            heading,
            mut run_ids,
        } = request;
        check_text(&question)?;
        let assistant = self.knowledge.current(&id).await?;
        let document = own_document(&assistant, &DocumentOwner::Assistant(id.clone()), &document_id)?;
        if !Topic::attach_question(&mut document.topics(&Default::default()), Some(&heading), &question) {
            let missing = message!("heading_not_found", heading = excerpt(&heading), file = document.name);
            return Err(ErrorCode::NotFound.with(missing));
        }
        let example = Example {
            id: ExampleId::generate(),
            question: question.trim().into(),
            document_id,
            heading,
        };
        let write = self.store.write(PowerLoss, move |db| {
            let same = db
                .unanswered(&id, MAX_LISTED)?
                .into_iter()
                .filter(|open| open.text == example.question);
            run_ids.extend(same.map(|open| open.run_id));
            for run in &run_ids {
                db.dismiss_unanswered(&id, run, None)?;
            }
            db.save_example(&id, &example)?;
            Ok(example.into())
        });
        write.await
    }

    pub async fn remove_example(&self, caller: &Caller, assistant: &str, example: ExampleId) -> Result<Deleted> {
        let id = self.checked_id(caller, Access::Admin, assistant)?;
        let deleted = Deleted::new(&example);
        self.store
            .write(PowerLoss, move |db| db.delete_example(&id, &example))
            .await?;
        Ok(deleted)
    }

    fn checked_id(&self, caller: &Caller, needed: Access, assistant: &str) -> Result<String> {
        caller.require(needed)?.check_assistant(assistant)?;
        Ok(self.knowledge.assistant(assistant)?.config.id.clone())
    }
}

struct Compared {
    text: String,
    words: Vec<Word>,
    /// It is empty if there are no vectors.
    embedding: Vec<f32>,
}

impl Compared {
    fn asks_the_same_as(&self, other: &Self) -> bool {
        let closeness: f32 = self.embedding.iter().zip(&other.embedding).map(|(a, b)| a * b).sum();
        let shared = shared_subjects(&self.words, &other.words);
        let means_the_same = closeness >= SAME_MEANING && shared > 0.0;
        self.text == other.text || shared >= SAME_SUBJECTS || means_the_same
    }
}
