use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
    sync::{Arc, OnceLock},
};

use sufler_domain::{Document, DocumentId, Hit, Library, Passage, Query, Result, Similarity, Taught};

use crate::{
    lexical::{Field, Grams},
    vectors::{Layout, Vectors},
};

/// How many passages each favoured document may add beyond the limit.
const FAVOURED_PASSAGES: usize = 40;

pub struct Index {
    documents: Vec<Document>,
    numbers: HashMap<DocumentId, usize>,
    /// Each with its document's number.
    passages: Vec<(usize, Arc<Passage>)>,
    text: Field,
    headings: Field,
    whole_documents: Field,
    grams: Grams,
    /// Sorted.
    vocabulary: Vec<String>,
    questions: Vec<Taught>,
    layout: Layout,
    vectors: OnceLock<Vectors>,
}

impl Index {
    /// `examples` are a skill's own texts: they are embedded with the passages, and never found.
    pub fn new(documents: Vec<Document>, examples: &[String]) -> Self {
        let numbered = documents.iter().enumerate();
        let passages: Vec<_> = numbered
            .clone()
            .flat_map(|(number, document)| document.passages.iter().map(move |passage| (number, passage.clone())))
            .collect();
        let heading = |passage: &Passage| {
            [passage.title.as_str()].into_iter().chain(passage.headings()).collect::<Vec<_>>().join(". ")
        };
        let headings: Vec<_> = passages.iter().map(|(_, passage)| heading(passage)).collect();
        let texts: Vec<_> = passages
            .iter()
            .zip(&headings)
            .map(|((_, passage), heading)| {
                format!("{heading}\n{}\n{}\n", passage.citation.clause.as_deref().unwrap_or_default(), passage.text)
            })
            .collect();
        let mut wholes = vec![String::new(); documents.len()];
        passages.iter().zip(&texts).for_each(|((number, _), text)| wholes[*number].push_str(text));

        let taught = |document: &Document| -> Vec<Taught> {
            let each = |(ordinal, question): &(usize, String)| Taught {
                question: question.clone(),
                passage: document.passages[*ordinal].clone(),
                closeness: None,
            };
            document.questions.iter().map(each).collect()
        };
        let questions: Vec<_> = documents.iter().flat_map(taught).collect();
        let asked: Vec<_> = questions.iter().map(|taught| taught.question.clone()).collect();
        let text = Field::new(&texts);
        let mut vocabulary: Vec<_> = text.lemmas.keys().cloned().collect();
        vocabulary.sort_unstable();
        Self {
            numbers: numbered.map(|(number, document)| (document.id.clone(), number)).collect(),
            layout: Layout::new(passages.iter().map(|(_, passage)| &**passage).zip(&headings), examples, &asked),
            questions,
            headings: Field::new(&headings),
            whole_documents: Field::new(&wholes),
            grams: Grams::new(&texts),
            vectors: OnceLock::new(),
            documents,
            passages,
            text,
            vocabulary,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.passages.is_empty()
    }

    pub fn texts_to_embed(&self) -> &[String] {
        &self.layout.texts
    }

    /// Takes one unit vector for each of [`Self::texts_to_embed`].
    pub fn attach(&self, vectors: Vec<Vec<f32>>) -> Result<()> {
        let vectors = Vectors::new(&self.layout, vectors)?;
        self.vectors.get_or_init(|| vectors);
        Ok(())
    }

    pub fn has_vectors(&self) -> bool {
        self.vectors.get().is_some()
    }

    /// Whether vectors would add anything.
    pub fn wants_vectors(&self) -> bool {
        !self.is_empty() || self.layout.has_examples()
    }

    /// The closeness of a unit vector to each of some examples.
    pub fn resemblance(&self, meaning: &[f32], among: Range<usize>) -> Option<Vec<f32>> {
        self.vectors.get()?.compare_examples(&self.layout, meaning, among)
    }

    pub fn has_questions(&self) -> bool {
        !self.questions.is_empty()
    }

    /// The owner's example questions, the nearest first if there are vectors.
    pub fn taught(&self, meaning: Option<&[f32]>) -> Vec<Taught> {
        let mut questions = self.questions.clone();
        if let Some(closeness) = self
            .vectors
            .get()
            .zip(meaning)
            .and_then(|(vectors, meaning)| vectors.closeness(meaning, self.layout.questions.clone()))
        {
            questions.iter_mut().zip(closeness).for_each(|(taught, closeness)| taught.closeness = Some(closeness));
            questions.sort_by(|a, b| b.closeness.unwrap_or(0.0).total_cmp(&a.closeness.unwrap_or(0.0)));
        }
        questions
    }

    /// Best first. `meaning` is the unit vector of the query's text.
    pub fn search(&self, query: &Query, meaning: Option<&[f32]>) -> Vec<Hit> {
        let similarities =
            self.vectors.get().zip(meaning).and_then(|(vectors, meaning)| vectors.compare(&self.layout, meaning));
        let channels = self.channels(query, similarities.as_deref());
        let matched = |number: usize| channels.iter().any(|(_, scores)| scores[number] > 0.0);
        let scores = fuse(&channels);

        let numbers = |ids: &[DocumentId]| -> BTreeSet<usize> {
            ids.iter().filter_map(|id| self.numbers.get(id).copied()).collect()
        };
        let (scope, favoured) = (numbers(&query.scope), numbers(&query.favoured));
        let mut ranked: Vec<usize> = (0..self.passages.len()).collect();
        ranked.retain(|&number| {
            let document = &self.passages[number].0;
            (query.scope.is_empty() || scope.contains(document)) && (matched(number) || favoured.contains(document))
        });
        ranked.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        let beyond = ranked.split_off(query.limit.min(ranked.len()));
        for document in favoured {
            ranked.extend(beyond.iter().filter(|number| self.passages[**number].0 == document).take(FAVOURED_PASSAGES));
        }
        let hit = |number: usize| Hit {
            passage: self.passages[number].1.clone(),
            score: scores[number],
            similarity: similarities.as_ref().map(|all| all[number].clone()),
        };
        ranked.into_iter().map(hit).collect()
    }

    /// Each channel's weight, and its score for every passage.
    fn channels(&self, query: &Query, similarities: Option<&[Similarity]>) -> Vec<(f32, Vec<f32>)> {
        let spread = |by_document: Vec<f32>| self.passages.iter().map(|(number, _)| by_document[*number]).collect();
        let mut channels = vec![
            (1.0, self.text.by_terms(&query.terms)),
            (1.0, self.headings.by_terms(&query.terms)),
            (1.0, spread(self.whole_documents.by_terms(&query.terms))),
            (1.0, self.grams.score(&query.text)),
            (0.25, self.text.by_lemmas(&query.phrases.join("\n"))),
        ];
        if let Some(all) = similarities {
            channels.extend([
                (1.5, all.iter().map(|similarity| similarity.passage).collect()),
                (1.25, all.iter().map(|similarity| similarity.heading).collect()),
                (2.0, all.iter().map(|similarity| similarity.sentences.iter().copied().fold(0.0, f32::max)).collect()),
            ]);
        }
        channels
    }
}

/// The weighted mean of the channels' z-scores.
fn fuse(channels: &[(f32, Vec<f32>)]) -> Vec<f32> {
    let total: f32 = channels.iter().map(|(weight, _)| weight).sum();
    let mut fused = vec![0.0; channels.first().map_or(0, |(_, scores)| scores.len())];
    for (weight, scores) in channels {
        let mean = scores.iter().sum::<f32>() / scores.len() as f32;
        let deviation = (scores.iter().map(|score| (score - mean).powi(2)).sum::<f32>() / scores.len() as f32).sqrt();
        if deviation > 1e-6 {
            fused.iter_mut().zip(scores).for_each(|(sum, score)| *sum += weight / total * (score - mean) / deviation);
        }
    }
    fused
}

impl Library for Index {
    fn documents(&self) -> &[Document] {
        &self.documents
    }

    fn document(&self, id: &DocumentId) -> Option<&Document> {
        self.numbers.get(id).map(|number| &self.documents[*number])
    }

    fn passages(&self, lemma: Option<&str>) -> usize {
        lemma.map_or(self.passages.len(), |lemma| self.text.lemmas.postings(lemma).len())
    }

    fn mentions(&self, document: &DocumentId, lemma: &str) -> bool {
        let postings = self.whole_documents.lemmas.postings(lemma);
        self.numbers
            .get(document)
            .is_some_and(|number| postings.binary_search_by_key(number, |(other, _)| *other as usize).is_ok())
    }

    fn lemmas_from(&self, prefix: &str) -> Vec<&str> {
        let first = self.vocabulary.partition_point(|lemma| lemma.as_str() < prefix);
        self.vocabulary[first..].iter().map(String::as_str).take_while(|lemma| lemma.starts_with(prefix)).collect()
    }
}

#[cfg(test)]
mod tests {
    use sufler_domain::{Spelling, Term};

    use super::*;

    fn index() -> Index {
        let files = [
            ("a.md", "## Ответственность\nНеустойка — 1 500 ₽."),
            ("b.md", "## График\nПриём с утра, 15 000 ₽."),
            ("c.md", "Парковка во дворе."),
        ];
        Index::new(
            files
                .map(|(name, text)| {
                    sufler_ingest::read(name, text.as_bytes()).unwrap().topics(&DocumentId::of("", name), name)
                })
                .concat(),
            &[],
        )
    }

    fn query(text: &str) -> Query {
        let term = |word: sufler_lang::Word| Term {
            weight: 1.0,
            spellings: word.lemmas.into_iter().map(|lemma| Spelling { lemmas: vec![lemma], closeness: 1.0 }).collect(),
        };
        Query {
            text: text.into(),
            terms: sufler_lang::words(text).into_iter().map(term).collect(),
            limit: 5,
            ..Query::default()
        }
    }

    fn names(hits: Vec<Hit>) -> Vec<String> {
        hits.iter().map(|hit| hit.passage.citation.document.clone()).collect()
    }

    #[test]
    fn words_are_found_in_any_form_and_numbers_only_exactly() {
        for (text, found) in
            [("неустойки", "a.md"), ("прием", "b.md"), ("парковвка", "c.md"), ("15000", "b.md"), ("150", "")]
        {
            assert_eq!(names(index().search(&query(text), None)).concat(), found, "{text}");
        }
    }

    #[test]
    fn nothing_widens_the_scope() {
        let (scope, favoured) = (vec![DocumentId::of("", "b.md")], vec![DocumentId::of("", "a.md")]);
        let query = Query {
            scope, favoured, phrases: vec!["парковка".into()], ..query("неустойка прием")
        };
        assert_eq!(names(index().search(&query, None)), ["b.md"]);
    }

    #[test]
    fn vectors_find_what_words_cannot() {
        let index = index();
        let texts = index.texts_to_embed().iter().enumerate();
        let axis = |axis: usize| (0..40).map(|at| f32::from(at == axis)).collect::<Vec<_>>();
        index
            .attach(texts.map(|(row, text)| axis(if text.contains("Парковка") { 39 } else { row })).collect())
            .unwrap();
        assert_eq!(names(index.search(&query("машина"), Some(&axis(39)))), ["c.md"]);
    }
}
