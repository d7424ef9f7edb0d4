//! A chat's attachments. Each is a segment of its own, which is laid over the assistant's index for that chat alone.

use std::sync::Arc;

use hashlink::LinkedHashMap;
use parking_lot::Mutex;
use sufler_domain::{ChatId, Result};
use sufler_search::Segment;
use sufler_store::Upload;

use super::{Assistant, Document, Knowledge, update::build_segment};
use crate::api::Origin;

/// The cache keeps the attachments of the latest chats, up to about this much memory.
const MAX_CACHED_BYTES: usize = 200 << 20;
/// These estimate an attachment's memory: its index and outline by its text, and a vector for each distinct text.
const BYTES_PER_TEXT_BYTE: usize = 6;
const BYTES_PER_VECTOR: usize = 2 << 10;
const BYTES_PER_FILE: usize = 32 << 10;

#[derive(Clone)]
struct Attachment {
    document: Arc<Document>,
    segment: Arc<Segment>,
    weight: usize,
}

impl Attachment {
    fn new(document: Arc<Document>, segment: Arc<Segment>) -> Self {
        let vectors: usize = segment.text_sets().iter().map(|set| set.texts().len()).sum();
        let weight = BYTES_PER_FILE + segment.text_bytes() * BYTES_PER_TEXT_BYTE + vectors * BYTES_PER_VECTOR;
        Self {
            document,
            segment,
            weight,
        }
    }
}

#[derive(Default)]
pub(super) struct AttachmentCache(Mutex<CachedChats>);

#[derive(Default)]
struct CachedChats {
    /// The chat that was used longest ago comes first.
    chats: LinkedHashMap<ChatId, Vec<Attachment>>,
    weight: usize,
}

impl AttachmentCache {
    fn get(&self, chat: &ChatId) -> Vec<Attachment> {
        self.0.lock().chats.get(chat).cloned().unwrap_or_default()
    }

    /// The latest chat stays even if it is over the limit by itself.
    fn put(&self, chat: &ChatId, attachments: Vec<Attachment>) {
        let mut cache = self.0.lock();
        if let Some(replaced) = cache.chats.remove(chat) {
            cache.weight -= weight(&replaced);
        }
        if attachments.is_empty() {
            return;
        }
        cache.weight += weight(&attachments);
        while cache.weight > MAX_CACHED_BYTES
            && let Some((_, oldest)) = cache.chats.pop_front()
        {
            cache.weight -= weight(&oldest);
        }
        cache.chats.insert(chat.clone(), attachments);
    }
}

fn weight(attachments: &[Attachment]) -> usize {
    attachments.iter().map(|attachment| attachment.weight).sum()
}

impl Knowledge {
    pub(super) async fn overlay(
        &self,
        assistant: Arc<Assistant>,
        chat: &ChatId,
        uploads: Vec<Upload>,
    ) -> Result<Arc<Assistant>> {
        if uploads.is_empty() {
            self.forget_attachments(chat);
            return Ok(assistant);
        }
        let cached = self.attachments.get(chat);
        let mut attachments = Vec::new();
        let mut has_new = false;
        for upload in uploads {
            let is_same =
                |known: &&Attachment| known.document.id == upload.id && known.document.digest == upload.digest;
            if let Some(known) = cached.iter().find(is_same) {
                attachments.push(known.clone());
                continue;
            }
            let document = self.parser.open_upload(upload, Origin::Chat).await?;
            let segment = build_segment(vec![document.clone()], Arc::default(), Arc::default()).await?;
            attachments.push(Attachment::new(document, segment));
            has_new = true;
        }

        let mut overlaid = Assistant::clone(&assistant);
        for attachment in &attachments {
            overlaid.attachments.push(attachment.document.clone());
            overlaid.index.add(attachment.segment.clone());
        }
        self.attachments.put(chat, attachments);
        if has_new {
            self.vectors
                .embed_and_wait_briefly(&overlaid.config, &overlaid.index)
                .await;
        }
        Ok(overlaid.into())
    }

    pub(crate) fn forget_attachments(&self, chat: &ChatId) {
        self.attachments.put(chat, Vec::new());
    }
}
