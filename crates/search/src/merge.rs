//! Merging segments, so that queries visit few of them and removed files give their memory back.
//!
//! A merge is planned on one index, built at leisure, and applied to whatever the index has become by then.

use std::{collections::HashSet, sync::Arc};

use crate::{Index, Segment, live::LiveSegment};

const MAX_SEGMENTS: usize = 8;
/// A segment joins a merge only if it is at most this many times larger than the rest of it. So a file is indexed again
/// a number of times that grows only as the logarithm of the index.
const MAX_SIZE_RATIO: usize = 2;

pub struct Merge {
    sources: Vec<Arc<LiveSegment>>,
}

impl Merge {
    /// Indexes the live files of the sources as one segment. It takes as long as they are large.
    pub fn build(&self) -> Segment {
        let mut topics: Vec<_> = self
            .sources
            .iter()
            .flat_map(|live| live.live_topics())
            .cloned()
            .collect();
        topics.sort_by(|a, b| a.name.cmp(&b.name));
        Segment::new(topics)
    }
}

impl Index {
    /// Plans a merge if there are too many segments, or if most of one has been removed.
    pub fn plan_merge(&self) -> Option<Merge> {
        let is_mostly_removed = |live: &&Arc<LiveSegment>| 2 * live.passages.len() < live.segment.passages.len();
        if let Some(wasteful) = self.segments.iter().find(is_mostly_removed) {
            return Some(Merge {
                sources: vec![wasteful.clone()],
            });
        }
        if self.segments.len() <= MAX_SEGMENTS {
            return None;
        }
        let mut by_size = self.segments.clone();
        by_size.sort_by_key(|live| live.passages.len());
        let mut sources = Vec::new();
        let mut size = 0;
        for live in by_size {
            if sources.len() >= 2 && live.passages.len() > MAX_SIZE_RATIO * size {
                break;
            }
            size += live.passages.len();
            sources.push(live);
        }
        Some(Merge { sources })
    }

    /// Plans a merge that leaves no text of a removed file in the index, if there is any.
    pub fn plan_purge(&self) -> Option<Merge> {
        let sources: Vec<_> = self
            .segments
            .iter()
            .filter(|live| !live.removed.is_empty())
            .cloned()
            .collect();
        if sources.is_empty() {
            None
        } else {
            Some(Merge { sources })
        }
    }

    /// Puts the merged segment in place of its sources. Files that have been removed or replaced meanwhile stay so.
    pub fn apply_merge(&mut self, merge: &Merge, merged: Arc<Segment>) {
        let is_source = |live: &Arc<LiveSegment>| {
            merge
                .sources
                .iter()
                .any(|source| Arc::ptr_eq(&source.segment, &live.segment))
        };
        let (sources, others): (Vec<_>, Vec<_>) = std::mem::take(&mut self.segments).into_iter().partition(is_source);
        self.segments = others;
        let mut removed = HashSet::new();
        for document in merged.topics_of_document.keys() {
            if !sources.iter().any(|source| source.holds(document)) {
                removed.insert(document.clone());
            }
        }
        self.push(LiveSegment::new(merged, removed));
    }
}
