//! The distinct texts to embed, and which of them stand for each passage. A text's place is its row.

use std::{collections::HashMap, ops::Range};

use sufler_domain::{Passage, Similarity};

/// Texts with nothing in common. Their mean cosine is this model's zero: about 0 for some models, 0.7 for others.
pub(crate) const UNRELATED: [&str; 6] = [
    "Сколько стоит доставка в другой город?",
    "Кошка спит на подоконнике.",
    "Стороны несут ответственность по закону.",
    "Как сбросить пароль от почты?",
    "Температура плавления меди выше, чем у олова.",
    "Концерт перенесли из-за дождя.",
];

/// Boilerplate may stand in thousands of passages, and says nothing of any.
const MOST_PASSAGES_A_ROW: usize = 4;

pub(crate) struct Layout {
    /// The unrelated texts, the examples, the owner's questions, and then the passages' texts.
    pub(crate) texts: Vec<String>,
    pub(crate) examples: Range<usize>,
    pub(crate) questions: Range<usize>,
    /// For each passage: its own row, its heading's, and its sentences'.
    rows: Vec<Vec<usize>>,
    /// Each row with each passage that has it, sorted.
    users: Vec<(usize, usize)>,
}

impl Layout {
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
        let rows_of = |(passage, heading): (&Passage, &String)| -> Vec<usize> {
            let whole = format!("{heading}. {}", passage.text);
            let sentences = (0..passage.sentences.len()).map(|index| passage.sentence(index));
            [whole.as_str(), heading].into_iter().chain(sentences).map(&mut row).collect()
        };
        let rows: Vec<_> = passages.map(rows_of).collect();
        let mut users: Vec<_> =
            rows.iter().enumerate().flat_map(|(passage, rows)| rows.iter().map(move |row| (*row, passage))).collect();
        users.sort_unstable();
        Self { texts, examples, questions, rows, users }
    }

    pub(crate) fn rows_of(&self, passage: usize) -> impl Iterator<Item = usize> {
        self.rows[passage].iter().copied()
    }

    pub(crate) fn passages_of(&self, row: usize) -> impl Iterator<Item = usize> {
        let from_first = &self.users[self.users.partition_point(|(other, _)| *other < row)..];
        from_first.iter().take(MOST_PASSAGES_A_ROW).filter(move |(other, _)| *other == row).map(|(_, passage)| *passage)
    }

    /// `closeness` has one value for each row of each of these passages.
    pub(crate) fn similarities(&self, passages: &[usize], mut closeness: impl Iterator<Item = f32>) -> Vec<Similarity> {
        let mut next = || closeness.next().unwrap_or_default();
        let similarity = |number: &usize| Similarity {
            passage: next(),
            heading: next(),
            sentences: self.rows[*number][2..].iter().map(|_| next()).collect(),
        };
        passages.iter().map(similarity).collect()
    }
}
