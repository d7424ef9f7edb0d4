//! The channel that matches meaning: a flat scan over unit vectors.

use std::{collections::HashMap, ops::Range};

use sufler_domain::{ErrorCode, Passage, Result, Similarity};

/// Texts with nothing in common. Their mean cosine is this model's zero: about 0 for some models, 0.7 for others.
const UNRELATED: [&str; 6] = [
    "Сколько стоит доставка в другой город?",
    "Кошка спит на подоконнике.",
    "Стороны несут ответственность по закону.",
    "Как сбросить пароль от почты?",
    "Температура плавления меди выше, чем у олова.",
    "Концерт перенесли из-за дождя.",
];

/// The distinct texts to embed, and which of them stand for each passage.
pub(crate) struct Layout {
    pub(crate) texts: Vec<String>,
    rows: Vec<Rows>,
    /// The examples follow the unrelated texts, and are followed by the owner's questions and the passages' texts.
    examples: Range<usize>,
    pub(crate) questions: Range<usize>,
}

struct Rows {
    passage: usize,
    heading: usize,
    sentences: Vec<usize>,
}

impl Layout {
    pub(crate) fn has_examples(&self) -> bool {
        !self.examples.is_empty()
    }
    pub(crate) fn new<'a>(
        passages: impl Iterator<Item = (&'a Passage, &'a String)>,
        examples: &[String],
        questions: &[String],
    ) -> Self {
        let (mut texts, mut seen) = ([&UNRELATED.map(String::from), examples, questions].concat(), HashMap::new());
        let examples = UNRELATED.len()..UNRELATED.len() + examples.len();
        let questions = examples.end..texts.len();
        let mut row = |text: &str| {
            *seen.entry(text.to_owned()).or_insert_with(|| {
                texts.push(text.to_owned());
                texts.len() - 1
            })
        };
        let rows = passages.map(|(passage, heading)| Rows {
            passage: row(&format!("{heading}. {}", passage.text)),
            heading: row(heading),
            sentences: (0..passage.sentences.len()).map(|index| row(passage.sentence(index))).collect(),
        });
        Self { rows: rows.collect(), texts, examples, questions }
    }
}

pub(crate) struct Vectors {
    values: Vec<f32>,
    dimensions: usize,
    zero: f32,
}

impl Vectors {
    pub(crate) fn new(layout: &Layout, vectors: Vec<Vec<f32>>) -> Result<Self> {
        let dimensions = vectors.first().map_or(0, Vec::len);
        if dimensions == 0
            || vectors.len() != layout.texts.len()
            || vectors.iter().any(|vector| vector.len() != dimensions)
        {
            return Err(ErrorCode::InvalidSettings.with(
                "The stored vectors differ in size, so the model has changed under its name. Give it a new name.",
            ));
        }
        let probes = &vectors[..UNRELATED.len()];
        let pairs: Vec<f32> =
            (0..probes.len()).flat_map(|a| (0..a).map(move |b| dot(&probes[a], &probes[b]))).collect();
        let zero = (pairs.iter().sum::<f32>() / pairs.len() as f32).min(0.95);
        Ok(Self { values: vectors.concat(), dimensions, zero })
    }

    pub(crate) fn closeness(&self, query: &[f32], rows: Range<usize>) -> Option<Vec<f32>> {
        let values = &self.values[rows.start * self.dimensions..rows.end * self.dimensions];
        let scale = |row| (dot(row, query) - self.zero) / (1.0 - self.zero);
        (query.len() == self.dimensions).then(|| values.chunks_exact(self.dimensions).map(scale).collect())
    }

    pub(crate) fn compare_examples(&self, layout: &Layout, query: &[f32], among: Range<usize>) -> Option<Vec<f32>> {
        self.closeness(query, layout.examples.start + among.start..layout.examples.start + among.end)
    }

    /// One for each passage.
    pub(crate) fn compare(&self, layout: &Layout, query: &[f32]) -> Option<Vec<Similarity>> {
        let all = self.closeness(query, layout.examples.end..layout.texts.len())?;
        let at = |row: usize| all[row - layout.examples.end];
        let similarity = |rows: &Rows| Similarity {
            passage: at(rows.passage),
            heading: at(rows.heading),
            sentences: rows.sentences.iter().copied().map(at).collect(),
        };
        Some(layout.rows.iter().map(similarity).collect())
    }
}

/// Sums in lanes, which lets the compiler vectorise it.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    const LANES: usize = 16;
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}
