//! Making an assistant's next snapshot. Only the files that have changed are opened and indexed.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use sufler_domain::{Digest, DocumentId, Error, Result, Topic};
use sufler_ingest::ColumnChoice;
use sufler_search::Segment;
use sufler_store::{Example, Upload};

use super::{Assistant, Document, Knowledge, folder::FolderDocument, snapshot::ColumnChoices};
use crate::{AssistantConfig, api::Origin};

/// What owners have added to an assistant, or taken from it, through the API.
struct StoredChanges {
    version: usize,
    uploads: Vec<Upload>,
    removals: HashSet<(DocumentId, Digest)>,
    examples: Vec<Example>,
    column_choices: ColumnChoices,
}

type DocumentsById<'a> = HashMap<&'a DocumentId, &'a Arc<Document>>;

impl Knowledge {
    /// The caller holds the assistant's update lock. `recognised` replaces the earlier reading of the same file.
    pub(super) async fn update(
        self: &Arc<Self>,
        previous: &Assistant,
        config: Arc<AssistantConfig>,
        folder: Arc<[FolderDocument]>,
        recognised: Option<Arc<Document>>,
    ) -> Result<Arc<Assistant>> {
        let stored = self.stored_changes(&config.id).await?;
        let mut outdated: DocumentsById<'_> = previous
            .documents
            .iter()
            .map(|document| (&document.id, document))
            .collect();
        let mut documents = self.current_documents(&stored, &folder, &outdated).await?;
        if let Some(recognised) = recognised {
            let is_same = |other: &&mut Arc<Document>| other.id == recognised.id && other.digest == recognised.digest;
            if let Some(earlier) = documents.iter_mut().find(is_same) {
                *earlier = recognised;
            }
        }

        // A file's example questions are indexed with it, so a new one makes the file count as changed.
        let old_examples = examples_by_document(&previous.examples);
        let new_examples = examples_by_document(&stored.examples);
        let mut changed = Vec::new();
        for document in &documents {
            let is_same_file = outdated
                .get(&document.id)
                .is_some_and(|known| Arc::ptr_eq(known, document));
            let hides_the_same = previous.column_choices.get(&document.id) == stored.column_choices.get(&document.id);
            if is_same_file && hides_the_same && old_examples.get(&document.id) == new_examples.get(&document.id) {
                outdated.remove(&document.id);
            } else {
                changed.push(document.clone());
            }
        }

        let examples: Arc<[Example]> = stored.examples.into();
        let column_choices = Arc::new(stored.column_choices);
        let mut index = previous.index.clone();
        index.remove(&outdated.into_keys().cloned().collect::<Vec<_>>());
        index.add(build_segment(changed, examples.clone(), column_choices.clone()).await?);
        if !Arc::ptr_eq(&config, &previous.config) {
            index.set_examples(&config.skill_examples());
        }
        self.vectors.embed_and_wait_briefly(&config, &index).await;

        let assistant = self.publish(Assistant {
            config,
            version: stored.version,
            folder,
            examples,
            column_choices,
            documents: documents.into(),
            attachments: Vec::new(),
            index,
        });
        self.merge_in_background(&assistant);
        self.recognise_in_background(&assistant);
        Ok(assistant)
    }

    async fn stored_changes(&self, assistant: &str) -> Result<StoredChanges> {
        let id = assistant.to_owned();
        let read = self.store.read(move |db| {
            let mut column_choices = ColumnChoices::new();
            for (document, name, is_hidden) in db.column_choices(&id)? {
                let choice = column_choices.entry(document).or_default();
                if is_hidden {
                    choice.hidden.insert(name);
                } else {
                    choice.shown.insert(name);
                }
            }
            Ok(StoredChanges {
                column_choices,
                version: db.documents_version(&id)?,
                uploads: db.uploads(&id)?,
                removals: db.removals(&id)?.into_iter().collect(),
                examples: db.examples(&id)?,
            })
        });
        read.await
    }

    /// An upload takes the place of the folder's file of the same name.
    async fn current_documents(
        &self,
        stored: &StoredChanges,
        folder: &[FolderDocument],
        known: &DocumentsById<'_>,
    ) -> Result<Vec<Arc<Document>>> {
        let mut documents = Vec::new();
        for upload in &stored.uploads {
            match known.get(&upload.id) {
                Some(&known) if known.origin == Origin::Upload && known.digest == upload.digest => {
                    documents.push(known.clone())
                }
                _ => documents.push(self.parser.open_upload(upload.clone(), Origin::Upload).await?),
            }
        }
        let uploaded: HashSet<_> = stored.uploads.iter().map(|upload| &upload.id).collect();
        for FolderDocument { document, .. } in folder {
            let is_removed = stored
                .removals
                .contains(&(document.id.clone(), document.digest.clone()));
            if !is_removed && !uploaded.contains(&document.id) {
                documents.push(document.clone());
            }
        }
        documents.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(documents)
    }
}

fn examples_by_document(examples: &[Example]) -> HashMap<&DocumentId, Vec<&Example>> {
    let mut by_document: HashMap<_, Vec<_>> = HashMap::new();
    for example in examples {
        by_document.entry(&example.document_id).or_default().push(example);
    }
    by_document
}

pub(super) async fn build_segment(
    documents: Vec<Arc<Document>>,
    examples: Arc<[Example]>,
    column_choices: Arc<ColumnChoices>,
) -> Result<Arc<Segment>> {
    let build = move || {
        let examples = examples_by_document(&examples);
        let mut all_topics = Vec::new();
        for document in documents {
            let mut topics = document.topics(column_choices.get(&document.id).unwrap_or(&ColumnChoice::default()));
            for example in examples.get(&document.id).into_iter().flatten() {
                Topic::attach_question(&mut topics, Some(&example.heading), &example.question);
            }
            all_topics.extend(topics);
        }
        Arc::new(Segment::new(all_topics))
    };
    tokio::task::spawn_blocking(build).await.map_err(Error::internal)
}
