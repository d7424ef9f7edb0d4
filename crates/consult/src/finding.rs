//! Deciding what a search has found: an answer, two that disagree, or nothing.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock},
};

use serde::Deserialize;
use serde_json::{Value, json};
use sufler_domain::{Hit, Passage};
use sufler_lang::{Class, Unit, Word, amounts, language_of, words};
use sufler_tables::{Role, VOCABULARY};

use crate::{
    evidence::{AnswerFinder, Candidate, Measures},
    excerpt::{self, Excerpt},
    rows,
    triggers::Cue,
};

/// The confidence from which code answers.
const SURE: f32 = 0.5;
/// The weights were fitted on prose, and are too trusting of the scraps around a price list.
const SURE_BESIDE_PRICES: f32 = 0.9;
/// The confidence from which a model is asked to read the passages.
const PLAUSIBLE: f32 = 0.1;
/// Two topics whose scores are this close fit equally.
const TIE: f32 = 1.5;
/// Selected topics whose scores are this close are each answered from.
const COMPARABLE: f32 = 5.0;
/// A passage of the same topic whose score is this close is quoted too.
const RUNNER_UP: f32 = 1.8;
/// Across languages no word matches, and only this much closeness in meaning is an answer.
const SAME_MEANING: f32 = 0.55;
/// From this closeness in meaning, two questions in different words are one.
const SAME_QUESTION: f32 = 0.75;
const MAX_SCRAP_WORDS: usize = 4;
const MAX_UNPRICED_WORDS: usize = 8;
const MOST_SOURCES: usize = 4;
const PASSAGES_FOR_A_MODEL: usize = 6;

#[derive(Deserialize)]
struct Weights {
    rank: HashMap<String, f32>,
    confidence: HashMap<String, f32>,
}

/// By mode: `hybrid`, or `lexical` when there are no vectors.
static WEIGHTS: LazyLock<HashMap<String, Weights>> =
    LazyLock::new(|| toml::from_str(include_str!("../data/weights.toml")).expect("the built-in weights are valid"));

fn weigh(measures: &Measures, weights: &HashMap<String, f32>) -> f32 {
    measures
        .iter()
        .map(|(name, value)| value * weights.get(*name).unwrap_or(&0.0))
        .sum()
}

#[derive(Debug, Default)]
pub(crate) struct Finding {
    pub(crate) verdict: Verdict,
    pub(crate) confidence: f32,
    /// What a model may read, best first. Empty when nothing found is even plausible.
    pub(crate) reading: Vec<Arc<Passage>>,
    /// The question, less the words that named the topic.
    pub(crate) remainder: String,
    pub(crate) report: Value,
}

#[derive(Debug, Default)]
pub(crate) enum Verdict {
    Answer(Vec<Excerpt>),
    /// Sources that fit equally and disagree.
    Ambiguous(Vec<Excerpt>),
    #[default]
    Nothing,
}

impl Verdict {
    fn is_tie(&self) -> bool {
        match self {
            Self::Answer(excerpts) => excerpts
                .iter()
                .any(|excerpt| excerpt.passage.topic != excerpts[0].passage.topic),
            Self::Ambiguous(_) => true,
            Self::Nothing => false,
        }
    }
}

/// Tells whether an excerpt is a few words from the middle of a sentence, as the second line of a title is.
fn is_scrap(excerpt: &Excerpt) -> bool {
    let text = excerpt.text();
    text.starts_with(char::is_lowercase)
        && text.split(' ').count() <= MAX_SCRAP_WORDS
        && text.chars().all(|letter| letter.is_alphabetic() || letter == ' ')
        && !excerpt::is_entry(&excerpt.passage)
}

impl AnswerFinder<'_> {
    pub(crate) fn judge(&self, hits: &[Hit]) -> Finding {
        let hybrid = hits.iter().any(|hit| hit.similarity.is_some());
        let mode = if hybrid { "hybrid" } else { "lexical" };
        let weights = &WEIGHTS[mode];
        let mut ranked = self.candidates(hits);
        let repealed: Vec<bool> = hits.iter().map(|hit| self.is_repealed(&hit.passage)).collect();
        ranked.retain(|candidate| !repealed[candidate.hit]);
        ranked.retain(|candidate| !self.is_about_something_else(&hits[candidate.hit].passage, candidate));
        ranked
            .iter_mut()
            .for_each(|candidate| candidate.score = weigh(&candidate.measures, &weights.rank));
        ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
        // A clause asked for by its number needs no judging.
        let is_named = |candidate: &Candidate| {
            let clause = hits[candidate.hit].passage.citation.clause.as_deref();
            self.question.clause.is_some() && clause == self.question.clause.as_deref()
        };
        let by_number = ranked.iter().any(is_named);
        ranked.retain(|candidate| !by_number || is_named(candidate));
        // Nor does an entry whose own question the user has asked.
        let asked = words(&self.question.text);
        let is_asked = |candidate: &Candidate| self.is_own_question(&asked, &hits[candidate.hit].passage, candidate);
        let by_question = ranked.iter().any(is_asked);
        ranked.retain(|candidate| !by_question || is_asked(candidate));
        let Some(best) = ranked.first() else {
            return Finding {
                report: json!({"mode": mode, "passages": []}),
                ..Finding::default()
            };
        };

        let odds = |candidate: &Candidate| (candidate.score - best.score).exp();
        let of_its_topic = ranked
            .iter()
            .filter(|other| hits[other.hit].passage.topic == hits[best.hit].passage.topic);
        let doubts = self.doubts(
            best,
            of_its_topic.map(odds).sum::<f32>() / ranked.iter().map(odds).sum::<f32>(),
        );
        let languages = language_of(&self.question.text).zip(language_of(&hits[best.hit].passage.text));
        let confidence = match languages {
            _ if by_number || by_question => 1.0,
            Some((asked, written)) if asked != written => {
                SURE + best.measure("meaning").max(best.measure("meaning_of_passage")) - SAME_MEANING
            }
            _ => 1.0 / (1.0 + (-weigh(&doubts, &weights.confidence)).exp()),
        };
        // A tie takes away the lead, so whether the tied sources answer at all is judged as if there were one.
        let is_in_price_list = rows::has_prices(self.library, &hits[best.hit].passage);
        let (is_sure, is_all_there) = (confidence >= SURE_BESIDE_PRICES, self.is_all_there(best));
        let may_stand_beside_prices = if self.question.aspects.contains(&Cue::Price) {
            is_sure && is_all_there
        } else {
            is_sure || is_all_there
        };
        let verdict = match self.answer(hits, &ranked) {
            _ if is_in_price_list && !may_stand_beside_prices => Verdict::Nothing,
            Verdict::Answer(excerpts) if self.lacks_the_figure(&excerpts) || excerpts.iter().all(is_scrap) => {
                Verdict::Nothing
            }
            verdict if confidence >= SURE => verdict,
            verdict
                if verdict.is_tie() && is_all_there && weigh(&self.doubts(best, 1.0), &weights.confidence) >= 0.0 =>
            {
                verdict
            }
            _ => Verdict::Nothing,
        };
        let passages = leaders(&ranked, |candidate| candidate.hit);
        let unnamed = self
            .question
            .terms
            .iter()
            .zip(&best.terms)
            .filter(|(_, reach)| reach.title == 0.0);
        let mut finding = Finding {
            verdict,
            confidence,
            reading: passages
                .iter()
                .take(if confidence >= PLAUSIBLE {
                    PASSAGES_FOR_A_MODEL
                } else {
                    0
                })
                .map(|best| hits[best.hit].passage.clone())
                .collect(),
            remainder: unnamed
                .map(|(term, _)| term.word.form.as_str())
                .collect::<Vec<_>>()
                .join(" "),
            report: json!({
                "mode": mode,
                "confidence": rounded(confidence),
                "evidence": doubts.iter().filter(|(_, value)| *value != 0.0).map(|(name, value)| (*name, rounded(*value))).collect::<Value>(),
                "unknownWords": self.question.terms.iter().filter(|term| !term.light && term.term.spellings.is_empty()).map(|term| &term.word.form).collect::<Vec<_>>(),
                "passages": passages.iter().take(5).map(|best| json!({"source": hits[best.hit].passage.citation, "score": rounded(best.score)})).collect::<Value>(),
            }),
        };
        if self.consult.log_candidates {
            let describe = |candidate: &Candidate| {
                let (passage, doubts) = (
                    &hits[candidate.hit].passage,
                    if std::ptr::eq(candidate, best) {
                        &doubts[..]
                    } else {
                        &[]
                    },
                );
                json!({"document": passage.citation.document, "sentence": passage.sentence(candidate.sentence), "measures": candidate.measures, "doubts": doubts})
            };
            finding.report["candidates"] = ranked.iter().map(describe).collect();
        }
        finding
    }

    fn answer(&self, hits: &[Hit], ranked: &[Candidate]) -> Verdict {
        let best = &ranked[0];
        let passage = |candidate: &Candidate| &hits[candidate.hit].passage;
        let quote = |candidate: &Candidate| excerpt::around(passage(candidate), candidate, ranked);
        // The opening of a price list is its letterhead.
        if self.question.clause.is_none()
            && !rows::has_prices(self.library, passage(best))
            && self.only_names(best, |reach| reach.title)
            && let Some(topic) = self.library.topic(&passage(best).topic)
        {
            return Verdict::Answer(excerpt::opening(topic, self.consult));
        }

        let compares = self.library.document_count(&self.context.scope) > 1;
        let margin = if compares { COMPARABLE } else { TIE };
        let fits_equally = |rival: &&Candidate| {
            let as_named = rival
                .terms
                .iter()
                .zip(&best.terms)
                .all(|(rival, best)| rival.near() >= best.near() * 0.7 && rival.title >= best.title * 0.7);
            best.score - rival.score <= margin && as_named && rival.measure("aspect") >= best.measure("aspect")
        };
        let topics = leaders(ranked, |candidate| &passage(candidate).topic);
        let tied: Vec<Excerpt> = topics
            .into_iter()
            .filter(fits_equally)
            .take(MOST_SOURCES)
            .map(quote)
            .collect();
        let figures = |excerpt: &Excerpt| {
            words(&excerpt.text())
                .into_iter()
                .filter(Word::is_number)
                .map(|word| word.form)
                .collect::<Vec<_>>()
        };
        if tied.len() > 1 && compares {
            return Verdict::Answer(tied);
        }
        let continues = best.measure("same_document") > 0.0;
        if !continues
            && tied[1..].iter().any(|rival| {
                !figures(rival).is_empty() && !figures(&tied[0]).is_empty() && figures(rival) != figures(&tied[0])
            })
        {
            return Verdict::Ambiguous(tied);
        }

        let whole_section = passage(best).subsection.is_some()
            && self.question.aspects.is_empty()
            && self.only_names(best, |reach| reach.title.max(reach.heading));
        let second = leaders(ranked, |candidate| candidate.hit).get(1).copied();
        let second = second
            .filter(|second| best.score - second.score <= RUNNER_UP && passage(second).topic == passage(best).topic);
        let first = if whole_section || second.is_none() && excerpt::is_entry(passage(best)) {
            Excerpt::whole(passage(best))
        } else {
            quote(best)
        };
        Verdict::Answer([first].into_iter().chain(second.map(quote)).collect())
    }

    /// A «да» to another question, or a clause of a contract with another firm: these fit well, and mislead.
    fn is_about_something_else(&self, passage: &Passage, candidate: &Candidate) -> bool {
        let pairs = || {
            self.question
                .terms
                .iter()
                .zip(&candidate.terms)
                .filter(|(term, _)| term.focal)
        };
        let is_thing = |word: &Word| matches!(word.class, Class::Noun | Class::Name) && !word.is_abstract();
        let is_unasked = |word: &Word| {
            is_thing(word)
                && self
                    .question
                    .terms
                    .iter()
                    .all(|term| term.closeness(|lemma| word.is(lemma)) == 0.0)
        };
        let answers_another = excerpt::polar_question(passage).is_some_and(|own| words(own).iter().any(is_unasked))
            && pairs().any(|(term, reach)| is_thing(&term.word) && reach.around() == 0.0)
            && candidate
                .measure("meaning")
                .max(candidate.measure("meaning_of_heading"))
                < SAME_QUESTION;
        let names_another_firm =
            passage.citation.clause.is_some() && pairs().any(|(term, reach)| term.names_a_firm && reach.topic == 0.0);
        answers_another || names_another_firm || self.is_beside_a_price_list(passage, candidate)
    }

    /// A row is told only for the very item that was asked for. The lines around the rows, such as a letterhead, fit
    /// any question by the file's title, so one of them must have a subject of its own, and a price if that is asked.
    fn is_beside_a_price_list(&self, passage: &Passage, candidate: &Candidate) -> bool {
        let pairs = self.question.terms.iter().zip(&candidate.terms);
        let mut subjects = pairs
            .filter(|(term, _)| !term.light || term.word.is_number() && term.focal)
            .peekable();
        let row = rows::row_at(self.library, passage, candidate.sentence);
        if row.is_some_and(|(dataset, row)| dataset.is_muddled(row)) {
            return true;
        }
        if row.is_some_and(|(dataset, _)| dataset.has(Role::Price)) {
            return subjects.peek().is_none()
                || subjects.any(|(_, reach)| reach.sentence.max(reach.heading).max(reach.title) == 0.0);
        }
        let sentence = passage.sentence(candidate.sentence);
        let asks_price = self
            .question
            .aspects
            .iter()
            .any(|aspect| matches!(aspect, Cue::Price | Cue::Count));
        let tells_price = || {
            let words = words(sentence);
            let is_asked = |unit: Unit| {
                unit.is_money()
                    || unit == Unit::Percent
                    || !self.question.aspects.contains(&Cue::Price) && unit.minutes().is_some()
            };
            amounts(sentence, &words).iter().any(|amount| is_asked(amount.unit))
                || words.iter().any(Word::is_negation)
                || VOCABULARY.unpriced.is_in(sentence)
        };
        let subjects: Vec<_> = subjects.collect();
        let has_subject = subjects.is_empty()
            || subjects
                .iter()
                .any(|(_, reach)| reach.sentence.max(reach.heading) > 0.0);
        let lacks_subject = subjects
            .iter()
            .any(|(term, reach)| term.focal && term.word.class != Class::Verb && reach.around() == 0.0);
        if !rows::has_prices(self.library, passage) {
            let has_price = VOCABULARY.currency_in(&passage.text).is_some()
                || VOCABULARY.unpriced.is_in(&passage.text)
                || VOCABULARY.price.is_in(&passage.citation.heading);
            let is_priceless = lacks_subject || !(has_price || tells_price() && has_subject);
            return self.question.aspects == [Cue::Price] && is_priceless && passage.citation.clause.is_none();
        }
        // The passage may be a list of other goods, so a price must stand in the very sentence that names the item.
        let is_apart = subjects
            .iter()
            .any(|(term, reach)| term.focal && term.word.class != Class::Verb && reach.near() == 0.0);
        !has_subject || asks_price && (is_apart || !tells_price())
    }

    /// Tells whether the user's words hold all of an entry's question, and name nothing that its topic doesn't.
    fn is_own_question(&self, asked: &[Word], passage: &Passage, candidate: &Candidate) -> bool {
        let heading = &passage.citation.heading;
        if !heading.ends_with('?') {
            return false;
        }
        let mut own = words(heading);
        own.retain(|word| word.is_content() && !word.is_number());
        let mut terms = self.question.terms.iter().zip(&candidate.terms);
        own.iter().any(|word| !word.is_light())
            && own.iter().all(|word| asked.iter().any(|other| other.is_kin_of(word)))
            && terms.all(|(term, reach)| !term.focal || term.light || reach.topic.max(reach.around()) > 0.0)
    }

    /// Tells whether only a price, a count or a length of time is asked, and the answer has no figure, nor says why.
    fn lacks_the_figure(&self, excerpts: &[Excerpt]) -> bool {
        let earlier = &self.context.previous.aspects;
        let inherits = self.question.fragment && self.question.aspects.is_empty() && earlier == &[Cue::Price];
        let aspects = if inherits { earlier } else { &self.question.aspects };
        let may_tell_it = |excerpt: &Excerpt| {
            let text = excerpt.text();
            let words = words(&text);
            // In a long sentence, «индивидуальный» may be about anything.
            let is_unpriced = words.len() <= MAX_UNPRICED_WORDS && VOCABULARY.unpriced.is_in(&text);
            let speaks_of_price = is_unpriced || VOCABULARY.free.is_in(&text) || VOCABULARY.price.is_in(&text);
            // «За час» is a length of time, but «первый год» is no count.
            let is_time = |word: &Word| aspects == &[Cue::Duration] && VOCABULARY.unit_named(&word.form).is_some();
            let has_figure = words.iter().any(|word| word.is_number() || is_time(word));
            has_figure || aspects == &[Cue::Price] && (speaks_of_price || words.iter().any(Word::is_negation))
        };
        matches!(aspects[..], [Cue::Price | Cue::Duration | Cue::Count]) && !excerpts.iter().any(may_tell_it)
    }

    /// A file that is no longer in force answers only when it is selected.
    fn is_repealed(&self, passage: &Passage) -> bool {
        let topic = self.library.topic(&passage.topic);
        self.context.scope.is_empty() && topic.is_some_and(|topic| crate::topics::is_repealed(topic, self.consult))
    }

    /// Whether the question has a subject, and every word of it is found around the sentence.
    fn is_all_there(&self, best: &Candidate) -> bool {
        let mut subjects = self
            .question
            .terms
            .iter()
            .zip(&best.terms)
            .filter(|(term, _)| !term.light)
            .peekable();
        subjects.peek().is_some() && subjects.all(|(_, reach)| reach.around() > 0.7)
    }

    /// Whether the question does nothing but name a title or a heading.
    fn only_names(&self, best: &Candidate, named: fn(&crate::evidence::Reach) -> f32) -> bool {
        let question = self.question;
        let mut pairs = question.terms.iter().zip(&best.terms);
        let inherits =
            question.fragment && !(self.context.previous.terms.is_empty() && self.context.previous.aspects.is_empty());
        let specific = |term: &crate::terms::Asked, reach: &crate::evidence::Reach| {
            named(reach) == 0.0
                && if term.light {
                    reach.sentence > 0.0 && term.term.weight > 0.5
                } else {
                    term.focal && reach.around() > 0.0
                }
        };
        let asks_a_side = question.aspects.iter().any(|aspect| *aspect != Cue::Rate);
        !asks_a_side
            && !inherits
            && pairs.clone().any(|(_, reach)| named(reach) > 0.0)
            && !pairs.any(|(term, reach)| specific(term, reach))
    }
}

/// The best candidate of each group, best first.
fn leaders<'a, K: PartialEq>(ranked: &'a [Candidate], group: impl Fn(&'a Candidate) -> K) -> Vec<&'a Candidate> {
    let mut leaders: Vec<&Candidate> = Vec::new();
    for candidate in ranked {
        if leaders.iter().all(|leader| group(leader) != group(candidate)) {
            leaders.push(candidate);
        }
    }
    leaders
}

fn rounded(value: f32) -> f64 {
    (f64::from(value) * 100.0).round() / 100.0
}
