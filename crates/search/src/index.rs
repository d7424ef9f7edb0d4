use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, OnceLock},
};

use sufler_domain::{Document, DocumentId, Hit, Library, Passage, Query, Result, Taught};

use crate::{
    layout::Layout,
    lexical::{Field, Grams},
    vectors::Vectors,
};

/// Up to this many texts, every vector is compared with a query's.
const MOST_SCANNED: usize = 20_000;
/// Beyond it, this many of the nearest are enough.
pub const NEAR_TEXTS: usize = 400;

pub struct Index {
    documents: Vec<Document>,
    pub(crate) numbers: HashMap<DocumentId, usize>,
    /// Each with its document's number.
    pub(crate) passages: Vec<(usize, Arc<Passage>)>,
    text: Field,
    headings: Field,
    whole_documents: Field,
    grams: Grams,
    /// Sorted.
    vocabulary: Vec<String>,
    questions: Vec<Taught>,
    pub(crate) layout: Layout,
    pub(crate) vectors: OnceLock<Vectors>,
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

    /// Whether searches go by a [`Shortlist`](crate::Shortlist) that is shorter than the index.
    pub fn is_large(&self) -> bool {
        self.layout.texts.len() > MOST_SCANNED
    }

    /// How many of [`Self::texts_to_embed`] come before those of the passages.
    pub fn own_texts(&self) -> usize {
        self.layout.questions.end
    }

    /// Takes one unit vector for each of [`Self::texts_to_embed`]; or only for its [`Self::own_texts`], if the caller
    /// is going to compare the passages' vectors itself.
    pub fn attach(&self, vectors: Vec<Vec<f32>>) -> Result<()> {
        let vectors = Vectors::new(vectors)?;
        self.vectors.get_or_init(|| vectors);
        Ok(())
    }

    pub fn has_vectors(&self) -> bool {
        self.vectors.get().is_some()
    }

    /// Whether vectors would add anything.
    pub fn wants_vectors(&self) -> bool {
        !self.is_empty() || !self.layout.examples.is_empty()
    }

    /// The closeness of a unit vector to each of some examples.
    pub fn resemblance(&self, meaning: &[f32], among: Range<usize>) -> Option<Vec<f32>> {
        let first = self.layout.examples.start;
        self.vectors.get()?.compare(meaning, first + among.start..first + among.end)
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
            .and_then(|(vectors, meaning)| vectors.compare(meaning, self.layout.questions.clone()))
        {
            questions.iter_mut().zip(closeness).for_each(|(taught, closeness)| taught.closeness = Some(closeness));
            questions.sort_by(|a, b| b.closeness.unwrap_or(0.0).total_cmp(&a.closeness.unwrap_or(0.0)));
        }
        questions
    }

    /// Best first. `meaning` is the unit vector of the query's text.
    pub fn search(&self, query: &Query, meaning: Option<&[f32]>) -> Vec<Hit> {
        let vectors = self.vectors.get().zip(meaning);
        let vectors =
            vectors.filter(|(vectors, meaning)| vectors.fits(meaning) && vectors.len() == self.layout.texts.len());
        let near = vectors.filter(|_| self.is_large()).map(|(vectors, meaning)| vectors.nearest(meaning, NEAR_TEXTS));
        let shortlist = self.shortlist(query, &near.unwrap_or_default());
        let cosines: Option<Vec<_>> =
            vectors.map(|(vectors, meaning)| shortlist.rows().map(|row| vectors.cosine(meaning, row)).collect());
        shortlist.rank(cosines.as_deref())
    }

    /// The weight of each channel that matches words, and its score for every passage.
    pub(crate) fn channels(&self, query: &Query) -> [(f32, Vec<f32>); 5] {
        let spread = |by_document: Vec<f32>| self.passages.iter().map(|(number, _)| by_document[*number]).collect();
        [
            (1.0, self.text.by_terms(&query.terms)),
            (1.0, self.headings.by_terms(&query.terms)),
            (1.0, spread(self.whole_documents.by_terms(&query.terms))),
            (1.0, self.grams.score(&query.text)),
            (0.25, self.text.by_lemmas(&query.phrases.join("\n"))),
        ]
    }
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
        Query { limit: 5, ..crate::plain_query(text) }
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
    fn a_large_index_finds_by_words_by_meaning_and_within_a_scope() {
        let file = |file: usize| {
            let (name, numbers) = (format!("{file}.md"), file * 100..(file + 1) * 100);
            let text: String = numbers.map(|number| format!("### Товар {number}\nАртикул {number}.\n\n")).collect();
            sufler_ingest::read(&name, text.as_bytes()).unwrap().topics(&DocumentId::of("", &name), &name)
        };
        let index = Index::new((0..70).flat_map(file).collect(), &[]);
        let vector = |text: &str| -> Vec<f32> {
            let digits = sufler_domain::Digest::of(text);
            digits.as_str().bytes().map(|digit| if digit < b'8' { 0.125 } else { -0.125 }).collect()
        };
        let found =
            |query: Query, meaning: &str| index.search(&query, Some(&vector(meaning))).remove(0).passage.text.clone();
        index.attach(index.texts_to_embed().iter().map(|text| vector(text)).collect()).unwrap();
        assert!(index.is_large());
        assert_eq!(found(query("4321"), "ни на что не похоже"), "Артикул 4321.");
        assert_eq!(found(query("машина"), "Артикул 6543."), "Артикул 6543.");
        let scoped = found(Query { scope: vec![DocumentId::of("", "12.md")], ..query("4321") }, "Артикул 6543.");
        assert!(scoped.starts_with("Артикул 12"), "{scoped}");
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
