//! Texts that want vectors. The engine embeds them in the background, and until then search goes by words.

use std::{collections::HashMap, sync::OnceLock};

use sufler_domain::{Digest, Result};

use crate::matrix::Matrix;

/// Up to this many texts, every vector is compared with a query's.
pub(crate) const MAX_SCANNED_TEXTS: usize = 20_000;

/// A text's place in its set is called its row.
pub struct TextSet {
    texts: Vec<String>,
    is_of_passages: bool,
    vectors: OnceLock<Vectors>,
}

pub(crate) enum Vectors {
    InMemory(Matrix),
    /// The database keeps and compares them. It knows a text by its digest.
    External {
        digests: Vec<Digest>,
        rows: HashMap<Digest, usize>,
    },
}

impl TextSet {
    pub(crate) fn new(texts: Vec<String>) -> Self {
        Self {
            texts,
            is_of_passages: false,
            vectors: OnceLock::new(),
        }
    }

    pub(crate) fn of_passages(texts: Vec<String>) -> Self {
        Self {
            is_of_passages: true,
            ..Self::new(texts)
        }
    }

    pub fn texts(&self) -> &[String] {
        &self.texts
    }

    pub fn is_embedded(&self) -> bool {
        self.texts.is_empty() || self.vectors.get().is_some()
    }

    /// Takes one unit vector for each text.
    pub fn attach(&self, vectors: Vec<Vec<f32>>) -> Result<()> {
        if !self.is_embedded() {
            let matrix = Matrix::new(vectors)?;
            self.vectors.get_or_init(|| Vectors::InMemory(matrix));
        }
        Ok(())
    }

    /// Tells whether the set is large enough to leave its vectors in a database that can search them.
    pub fn may_stay_external(&self) -> bool {
        self.is_of_passages && self.texts.len() > MAX_SCANNED_TEXTS
    }

    pub fn is_external(&self) -> bool {
        matches!(self.vectors.get(), Some(Vectors::External { .. }))
    }

    /// Notes that the database has all the vectors. See [`Shortlist::external_texts`](crate::Shortlist::external_texts).
    pub fn attach_external(&self) {
        self.vectors.get_or_init(|| {
            let digests: Vec<_> = self.texts.iter().map(Digest::of).collect();
            let rows = digests.iter().cloned().zip(0..).collect();
            Vectors::External { digests, rows }
        });
    }

    pub(crate) fn vectors(&self) -> Option<&Vectors> {
        self.vectors.get()
    }

    /// Gives the vectors, if they are in memory and can be compared with this one.
    pub(crate) fn matrix_for(&self, embedding: &[f32]) -> Option<&Matrix> {
        match self.vectors.get()? {
            Vectors::InMemory(matrix) if matrix.dimensions() == embedding.len() => Some(matrix),
            _ => None,
        }
    }
}
