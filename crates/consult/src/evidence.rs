//! What speaks for a sentence as the answer to a question. Each measure is a named number, mostly from 0 to 1;
//! `data/weights.toml` says what each is worth.

use std::collections::HashSet;

use sufler_domain::{Hit, Library, TopicId};
use sufler_lang::{Class, Unit, Word, amounts, words};

use crate::{Consult, question::Question, terms::Asked, triggers::Cue};

pub(crate) type Measures = Vec<(&'static str, f32)>;

/// Keeps one weak word from being a whole match.
const MASS_FLOOR: f32 = 0.15;

/// What the conversation adds to a question.
#[derive(Debug, Clone, Default)]
pub(crate) struct Context {
    pub(crate) topic: Option<TopicId>,
    /// The ordinal of the passage that answered last.
    pub(crate) passage: Option<usize>,
    /// The sentences of it that were told.
    pub(crate) told: Vec<usize>,
    /// The subject words of those sentences. «А у второго?» asks for their twin in another topic.
    pub(crate) told_words: Vec<Word>,
    /// The previous question, less the words that named its topic.
    pub(crate) previous: Question,
    pub(crate) scope: Vec<TopicId>,
}

/// One sentence of one hit.
#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub(crate) hit: usize,
    pub(crate) sentence: usize,
    pub(crate) measures: Measures,
    /// How well each of the question's terms is matched there.
    pub(crate) terms: Vec<Reach>,
    pub(crate) score: f32,
}

/// A term's closeness in each circle around a sentence.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reach {
    pub(crate) sentence: f32,
    pub(crate) heading: f32,
    pub(crate) title: f32,
    passage: f32,
    pub(crate) topic: f32,
    anywhere: f32,
}

impl Reach {
    pub(crate) fn near(self) -> f32 {
        self.sentence.max(self.heading).max(self.title)
    }

    pub(crate) fn around(self) -> f32 {
        self.near().max(self.passage)
    }
}

impl Candidate {
    pub(crate) fn measure(&self, name: &str) -> f32 {
        self.measures
            .iter()
            .find(|(own, _)| *own == name)
            .map_or(0.0, |(_, value)| *value)
    }
}

struct Text {
    words: Vec<Word>,
    lemmas: HashSet<String>,
}

impl Text {
    fn new(text: &str) -> Self {
        let words = words(text);
        Self {
            lemmas: words.iter().flat_map(|word| word.lemmas.clone()).collect(),
            words,
        }
    }

    fn closeness(&self, term: &Asked) -> f32 {
        term.closeness(|lemma| self.lemmas.contains(lemma))
    }

    /// Whether two terms stand within a few words of each other.
    fn has_together(&self, first: &Asked, second: &Asked) -> bool {
        let holds =
            |words: &[Word], term: &Asked| term.closeness(|lemma| words.iter().any(|word| word.is(lemma))) > 0.0;
        self.words
            .windows(3)
            .any(|words| holds(words, first) && holds(words, second))
    }

    /// The share of its own subject words that the question has, by rarity.
    fn named_by(&self, terms: &[Asked], library: &dyn Library) -> f32 {
        let subjects = self.words.iter().filter(|word| word.is_subject());
        let (named, all) = subjects.fold((0.0, 0.0), |(named, all), word| {
            let rarity = 1.0 / (library.passages_with(word.lemma()).max(1) as f32).sqrt();
            let closeness = terms
                .iter()
                .map(|term| term.closeness(|lemma| word.is(lemma)))
                .fold(0.0, f32::max);
            (named + rarity * closeness, all + rarity)
        });
        if all > 0.0 { named / all } else { 0.0 }
    }
}

/// Measures the sentences that a search has found, and decides whether one of them answers the question.
pub(crate) struct AnswerFinder<'a> {
    pub(crate) consult: &'a Consult,
    pub(crate) library: &'a dyn Library,
    pub(crate) question: &'a Question,
    pub(crate) context: &'a Context,
}

impl AnswerFinder<'_> {
    pub(crate) fn candidates(&self, hits: &[Hit]) -> Vec<Candidate> {
        hits.iter()
            .enumerate()
            .flat_map(|(number, hit)| self.sentences(number, hit))
            .collect()
    }

    fn sentences(&self, number: usize, hit: &Hit) -> Vec<Candidate> {
        let Self {
            consult,
            library,
            question,
            context,
        } = *self;
        let passage = &hit.passage;
        let headings = passage
            .headings()
            .filter(|heading| !consult.is_summary(heading))
            .collect::<Vec<_>>()
            .join(". ");
        let (title, heading, whole) = (
            Text::new(&passage.title),
            Text::new(&headings),
            Text::new(&passage.text),
        );

        let (title_named, heading_named) = (
            title.named_by(&question.terms, library),
            heading.named_by(&question.terms, library),
        );

        let flag = |holds: bool| f32::from(holds);
        let same_document = flag(context.topic.as_ref() == Some(&passage.topic));
        let same_passage = same_document * flag(context.passage == Some(passage.ordinal));
        let (elliptical, fragment) = (flag(question.elliptical), flag(question.fragment));
        let own_mass: f32 = question
            .terms
            .iter()
            .filter(|term| !term.light)
            .map(|term| term.mass)
            .sum();
        let summary = flag(
            passage
                .subsection
                .as_deref()
                .is_some_and(|heading| consult.is_summary(heading)),
        );

        let candidate = |index: usize| {
            let text = passage.sentence(index);
            let sentence = Text::new(text);
            let reach = |term: &Asked| Reach {
                sentence: sentence.closeness(term),
                heading: heading.closeness(term),
                title: title.closeness(term),
                passage: whole.closeness(term),
                topic: term.closeness(|lemma| library.mentions(&passage.topic, lemma)),
                anywhere: term.presence(&context.scope, library),
            };
            let terms: Vec<Reach> = question.terms.iter().map(reach).collect();
            let share = |pick: fn(Reach) -> f32| share(&question.terms, &terms, pick);
            let carried = self::share(
                &context.previous.terms,
                &context.previous.terms.iter().map(reach).collect::<Vec<_>>(),
                Reach::near,
            );
            let gives =
                |aspects: &[Cue]| mean(aspects.iter().map(|aspect| flag(gives(*aspect, text, &sentence.words))));
            let similarity = hit.similarity.as_ref();
            let measures = vec![
                ("near", share(Reach::near)),
                ("in_sentence", share(|reach| reach.sentence)),
                ("in_passage", share(Reach::around)),
                ("in_document", share(|reach| reach.topic)),
                ("in_title", share(|reach| reach.title)),
                ("in_heading", share(|reach| reach.heading)),
                (
                    "beyond_title",
                    share(|reach| (reach.sentence.max(reach.heading) - reach.title).max(0.0)),
                ),
                ("title_named", title_named),
                ("heading_named", heading_named),
                ("aspect", gives(&question.aspects)),
                (
                    "noun_missing",
                    question
                        .terms
                        .iter()
                        .zip(&terms)
                        .filter(|(term, _)| term.focal && !term.light && term.word.class != Class::Verb)
                        .map(|(_, reach)| reach.anywhere - reach.topic)
                        .fold(0.0, f32::max),
                ),
                (
                    "rarest_term",
                    question
                        .terms
                        .iter()
                        .zip(&terms)
                        .map(|(term, reach)| term.mass * reach.around())
                        .fold(0.0, f32::max),
                ),
                ("opening_sentence", flag(index == 0)),
                (
                    "neighbours",
                    mean(
                        question
                            .terms
                            .windows(2)
                            .map(|pair| flag(sentence.has_together(&pair[0], &pair[1]))),
                    ),
                ),
                (
                    "dense",
                    mean(
                        sentence
                            .words
                            .iter()
                            .filter(|word| word.is_subject())
                            .map(|word| {
                                flag(
                                    question
                                        .terms
                                        .iter()
                                        .any(|term| term.closeness(|lemma| word.is(lemma)) > 0.0),
                                )
                            })
                            .collect::<Vec<_>>()
                            .into_iter(),
                    ),
                ),
                ("has_figure", flag(sentence.words.iter().any(Word::is_number))),
                ("summary", summary),
                ("search", hit.score / 3.0),
                (
                    "meaning",
                    similarity.map_or(0.0, |similarity| similarity.sentences[index]),
                ),
                (
                    "meaning_of_passage",
                    similarity.map_or(0.0, |similarity| similarity.passage),
                ),
                (
                    "meaning_of_heading",
                    similarity.map_or(0.0, |similarity| similarity.heading),
                ),
                ("same_document", same_document),
                ("same_document_if_elliptical", same_document * elliptical),
                ("same_document_if_pronoun", same_document * flag(question.anaphoric)),
                ("same_document_if_vague", same_document / (1.0 + 2.0 * own_mass)),
                ("same_passage", same_passage * elliptical),
                ("just_told", same_passage * flag(context.told.contains(&index))),
                (
                    "twin_of_told",
                    fragment
                        * (1.0 - same_document)
                        * mean(
                            context
                                .told_words
                                .iter()
                                .map(|word| flag(sentence.lemmas.contains(word.lemma()))),
                        ),
                ),
                ("carried", carried * elliptical),
                ("carried_by_fragment", carried * fragment),
                ("carried_aspect", gives(&context.previous.aspects) * fragment),
            ];
            Candidate {
                hit: number,
                sentence: index,
                measures,
                terms,
                score: 0.0,
            }
        };
        (0..passage.sentences.len()).map(candidate).collect()
    }

    /// What says whether the best sentence is an answer at all. Rank can't: noise has a best sentence too.
    /// `lead` is the share of the ranking's probability that its topic has.
    pub(crate) fn doubts(&self, best: &Candidate, lead: f32) -> Measures {
        let question = self.question;
        let pairs = || question.terms.iter().zip(best.terms.iter().copied());
        let subjects =
            || pairs().filter(|(term, reach)| !term.light && (reach.anywhere > 0.0 || !term.word.is_abstract()));
        let is_noun = |term: &Asked| matches!(term.word.class, Class::Noun | Class::Name);
        let count = |pick: &dyn Fn(&Asked, Reach) -> f32| {
            subjects().map(|(term, reach)| pick(term, reach)).sum::<f32>().min(2.0)
        };
        let lack = |closeness: f32| (1.0 - closeness / 0.75).max(0.0);
        let when = |holds: bool, value: f32| if holds { value } else { 0.0 };
        let (found, all) = subjects().fold((0.0, 0.0), |(found, all), (term, reach)| {
            (
                found + term.term.weight * (1.0 - lack(reach.around())),
                all + term.term.weight,
            )
        });
        let is_thing = |term: &Asked| term.focal && (is_noun(term) || term.word.class == Class::Adjective);
        let unknown = count(&|term, reach| when(is_thing(term), lack(reach.anywhere)));
        let absent = count(&|term, reach| when(is_thing(term), lack(reach.topic))).min(1.0);
        let mut measures = vec![
            ("bias", 1.0),
            ("lead", lead),
            (
                "unknown_in_any_wording",
                count(&|term, reach| when(is_thing(term) && !term.synonyms.is_empty(), lack(reach.anywhere))),
            ),
            (
                "unknown_narrowing",
                count(&|term, reach| when(term.focal && term.narrows, lack(reach.anywhere))),
            ),
            (
                "unknown_slang",
                count(&|term, reach| when(is_thing(term) && !term.word.known, lack(reach.anywhere))),
            ),
            ("unknown_in_fragment", when(question.fragment, unknown.min(1.0))),
            ("unknown_and_asked_for", when(question.availability, unknown.min(1.0))),
            (
                "unknown_and_priced",
                when(question.aspects.contains(&Cue::Price), unknown.min(1.0)),
            ),
            (
                "unknown_and_nothing_else",
                unknown.min(1.0) * (1.0 - f32::min(found, 1.0)),
            ),
            (
                "outside_selection",
                count(&|term, reach| {
                    when(
                        is_thing(term),
                        lack(reach.anywhere) - lack(term.presence(&[], self.library)),
                    )
                }),
            ),
            (
                "continues",
                best.measure("same_document_if_elliptical") * (1.0 - absent),
            ),
            (
                "unknown_nouns",
                count(&|term, reach| when(term.focal && is_noun(term), lack(reach.anywhere))),
            ),
            (
                "unknown_adjectives",
                count(&|term, reach| when(term.focal && term.word.class == Class::Adjective, lack(reach.anywhere))),
            ),
            (
                "unknown_verbs",
                count(&|term, reach| when(term.focal && term.word.class == Class::Verb, lack(reach.anywhere))),
            ),
            // In a long message some words are always unknown, and each says less.
            ("unknown_share", unknown / subjects().count().max(1) as f32),
            (
                "found_in_story",
                count(&|term, reach| when(!term.focal, term.term.weight * reach.around())),
            ),
            (
                "subjects_matched",
                subjects().map(|(_, reach)| reach.around()).sum::<f32>().ln_1p(),
            ),
            (
                "unknown_in_story",
                count(&|term, reach| when(!term.focal, lack(reach.anywhere))),
            ),
            (
                "nouns_elsewhere",
                count(&|term, reach| when(term.focal && is_noun(term), lack(reach.topic) - lack(reach.anywhere))),
            ),
            (
                "nouns_out_of_passage",
                count(&|term, reach| when(term.focal && is_noun(term), lack(reach.around()) - lack(reach.topic))),
            ),
            (
                "subjects_found",
                if all > 0.0 {
                    found / all
                } else {
                    best.measure("same_document").max(best.measure("near"))
                },
            ),
            (
                "mass_found",
                pairs()
                    .map(|(term, reach)| term.mass * reach.near())
                    .sum::<f32>()
                    .min(2.0),
            ),
            (
                "mass_beyond_title",
                pairs()
                    .map(|(term, reach)| term.mass * (reach.near() - reach.title))
                    .sum::<f32>()
                    .min(1.0),
            ),
            (
                "aspect_missed",
                when(!question.aspects.is_empty(), 1.0 - best.measure("aspect")),
            ),
            ("selected", when(!self.context.scope.is_empty(), 1.0)),
        ];
        let shared = [
            "aspect",
            "title_named",
            "search",
            "meaning",
            "meaning_of_passage",
            "same_document",
            "carried",
        ];
        measures.extend(shared.map(|name| (name, best.measure(name))));
        measures
    }
}

/// The share of the terms' mass that is matched, among those that the files have at all.
fn share(terms: &[Asked], reaches: &[Reach], pick: fn(Reach) -> f32) -> f32 {
    let pairs = terms.iter().zip(reaches);
    let (matched, possible) = pairs.fold((0.0, 0.0), |(matched, possible), (term, reach)| {
        (
            matched + term.mass * pick(*reach),
            possible + term.mass * reach.anywhere,
        )
    });
    matched / (possible + MASS_FLOOR)
}

fn mean(values: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = values.len().max(1) as f32;
    values.sum::<f32>() / count
}

/// Whether a sentence holds the kind of thing that was asked for.
fn gives(aspect: Cue, text: &str, words: &[Word]) -> bool {
    let units: Vec<Unit> = amounts(text, words)
        .into_iter()
        .filter(|amount| amount.unit != Unit::Other || words[amount.words.start].is_number())
        .map(|amount| amount.unit)
        .collect();
    let says = |lemmas: &[&str]| words.iter().any(|word| word.is_any(lemmas));
    let spans_time = || {
        units.iter().any(|unit| unit.minutes().is_some())
            || words
                .iter()
                .any(|word| Unit::named_by(word).and_then(Unit::minutes).is_some())
                && !units.iter().any(|unit| unit.is_money())
    };
    match aspect {
        Cue::Price => units.iter().any(|unit| unit.is_money()) || says(&["бесплатно", "бесплатный", "free"]),
        Cue::Duration => spans_time(),
        Cue::When => units.iter().any(|unit| matches!(unit, Unit::Clock | Unit::Date)) || spans_time(),
        Cue::Place => says(&[
            "адрес",
            "улица",
            "ул",
            "проспект",
            "переулок",
            "шоссе",
            "метро",
            "остановка",
            "address",
            "street",
        ]),
        Cue::Rate => units.contains(&Unit::Percent),
        _ => !units.is_empty(),
    }
}
