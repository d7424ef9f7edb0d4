//! Other wordings of a question, by code or by a model. They add to the search; the user's own words stay in it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sufler_domain::{Prompt, Purpose, Rejection, Task};
use sufler_lang::{Class, Language, Thesaurus, Word, amounts, language_of, same_root, words};

use crate::{message::Message, question::Question, terms::Asked};

const MOST_REFINEMENTS: usize = 3;
const MOST_SUBQUERIES: usize = 6;
const MOST_PHRASE_WORDS: usize = 12;
const MOST_NOTE_CHARS: usize = 400;

const QUESTION_WORDS: &[&str] = &[
    "как",
    "где",
    "почему",
    "какой",
    "когда",
    "зачем",
    "сколько",
    "что",
    "кто",
    "куда",
    "ли",
    "how",
    "what",
    "when",
    "where",
    "why",
    "which",
    "who",
];
/// Nouns that ask about a side of something, so that a phrase with one is a question and not a term.
const SIDES: &[&str] = &[
    "размер",
    "сумма",
    "условие",
    "порядок",
    "правило",
    "основание",
    "последствие",
    "причина",
    "способ",
    "вид",
    "amount",
    "term",
    "condit",
    "rule",
];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Expansion {
    pub(crate) refinements: Vec<String>,
    pub(crate) subqueries: Vec<String>,
    pub(crate) notes: String,
}

/// What an expansion is made from.
pub(crate) struct Expand<'a> {
    pub(crate) message: &'a Message,
    pub(crate) whole: &'a Question,
    pub(crate) parts: &'a [Question],
    /// The subject that the conversation supplies to an elliptical question.
    pub(crate) subject: Option<&'a str>,
    /// Earlier messages, where no chat holds them.
    pub(crate) earlier: &'a [String],
    /// The titles of the selected topics.
    pub(crate) selected: Vec<&'a str>,
}

impl Expansion {
    pub(crate) fn phrases(&self) -> Vec<String> {
        self.refinements.iter().chain(&self.subqueries).cloned().collect()
    }

    /// Drops question words, repeats and the original, and keeps to the limits.
    fn tidy(self, original: &str) -> Self {
        let key = |phrase: &str| words(phrase).into_iter().map(|word| word.form).collect::<String>();
        let mut seen = vec![key(original), String::new()];
        let mut keep = |phrases: Vec<String>, most: usize| -> Vec<String> {
            let statements = phrases.iter().map(|phrase| statement(phrase));
            let fresh = statements.filter(|phrase| {
                !seen.contains(&key(phrase)) && {
                    seen.push(key(phrase));
                    true
                }
            });
            fresh.take(most).collect()
        };
        let (refinements, subqueries) = (
            keep(self.refinements, MOST_REFINEMENTS),
            keep(self.subqueries, MOST_SUBQUERIES),
        );
        Self {
            refinements,
            subqueries,
            notes: self.notes.trim().chars().take(MOST_NOTE_CHARS).collect(),
        }
    }

    fn is_whole(&self) -> bool {
        !self.refinements.is_empty() && self.subqueries.len() >= 2
    }
}

fn statement(phrase: &str) -> String {
    let first = words(phrase).into_iter().find(|word| !word.is_any(QUESTION_WORDS));
    phrase[first.map_or(phrase.len(), |word| word.span.start)..]
        .trim_end_matches(['?', '.', '!', ' '])
        .to_owned()
}

impl Expand<'_> {
    /// Why this needs no expansion, if it doesn't.
    pub(crate) fn needless(&self) -> Option<Expansion> {
        let notes = match self.message.asks() && !self.whole.terms.is_empty() {
            false => self.note(
                "Реплика без вопроса: искать нечего.",
                "No question was asked: there is nothing to search for.",
            ),
            true if self.is_term() => self.note(
                "Это устойчивый термин: другие слова не нужны.",
                "This is a set term, and needs no other words.",
            ),
            true => return None,
        };
        Some(Expansion {
            notes: notes.into(),
            ..Expansion::default()
        })
    }

    /// Two words that name a thing, not an action or a side of something: «уставный капитал», but not «возврат товара».
    fn is_term(&self) -> bool {
        let names_a_thing = |word: &Word| {
            let of_a_verb = |(_, synonym): (_, &sufler_lang::Synonym)| {
                synonym.words[0].class == Class::Verb && same_root(word.lemma(), synonym.words[0].lemma())
            };
            let action = word.lemma().ends_with("ние")
                || word.lemma().ends_with("врат")
                || Thesaurus::general().at(std::slice::from_ref(word)).any(of_a_verb);
            word.class != Class::Verb
                && word.is_content()
                && !word.is_any(SIDES)
                && !(word.class == Class::Noun && action)
        };
        let asks_about_a_side = self
            .whole
            .aspects
            .iter()
            .any(|aspect| *aspect != crate::triggers::Cue::Rate);
        matches!(&self.message.words[..], [first, second] if names_a_thing(first) && second.is_content() && second.class != Class::Verb && !second.is_any(SIDES))
            && !asks_about_a_side
    }

    pub(crate) fn by_code(&self) -> Expansion {
        if let Some(needless) = self.needless() {
            return needless;
        }
        let terms = key_terms(self.whole);
        let subject = self.subject.unwrap_or_default();
        let with_subject = |phrase: String| format!("{phrase} {subject}").trim().to_owned();
        let reworded = |round: usize| {
            let words = terms.iter().map(|term| {
                term.synonyms
                    .get(round)
                    .filter(|_| term.word.class != Class::Name)
                    .map_or(name(term), String::as_str)
            });
            // The words of one phrase share its synonym.
            let mut words: Vec<_> = words.collect();
            words.dedup();
            with_subject(words.join(" "))
        };
        let refinements = [with_subject(keywords(self.whole)), reworded(0), reworded(1)];

        let by_part = self
            .parts
            .iter()
            .filter(|_| self.parts.len() > 1)
            .map(|part| with_subject(keywords(part)));
        let mut weightiest = terms.clone();
        weightiest.sort_by(|a, b| b.mass.total_cmp(&a.mass));
        let by_synonym = weightiest.iter().filter(|term| !term.synonyms.is_empty());
        let by_synonym = by_synonym.map(|term| {
            [name(term)]
                .into_iter()
                .chain(term.synonyms.iter().take(2).map(String::as_str))
                .collect::<Vec<_>>()
                .join(" ")
        });
        let by_pair = terms
            .windows(2)
            .map(|pair| format!("{} {}", name(pair[0]), name(pair[1])));
        let by_word = terms.iter().map(|term| with_subject(name(term).to_owned()));
        let subqueries = by_part
            .chain(self.entities())
            .chain(self.subject.map(String::from))
            .chain(by_synonym)
            .chain(by_pair)
            .chain(by_word);

        let draft = Expansion {
            refinements: refinements.into(),
            subqueries: subqueries.collect(),
            notes: self.notes(&terms),
        };
        Some(draft.tidy(&self.message.text))
            .filter(Expansion::is_whole)
            .unwrap_or_else(|| Expansion {
                notes: self
                    .note(
                        "Других слов для этого запроса нет.",
                        "There are no other words for this query.",
                    )
                    .into(),
                ..Expansion::default()
            })
    }

    /// Runs of capitalised words after the first: «ООО Ромашка».
    fn entities(&self) -> Vec<String> {
        let message = self.message;
        let capital = |word: &Word| {
            word.span.start > 0 && word.is_content() && message.text[word.span.clone()].starts_with(char::is_uppercase)
        };
        let runs = message
            .words
            .chunk_by(|a, b| capital(a) == capital(b))
            .filter(|run| capital(&run[0]));
        runs.map(|run| {
            run.iter()
                .map(|word| &message.text[word.span.clone()])
                .collect::<Vec<_>>()
                .join(" ")
        })
        .collect()
    }

    fn notes(&self, terms: &[&Asked]) -> String {
        let facts = [
            (
                self.note("Ключевые слова", "Key words"),
                terms.iter().map(|term| name(term)).collect::<Vec<_>>().join(", "),
            ),
            (
                self.note("Частей в вопросе", "Parts"),
                if self.parts.len() > 1 {
                    self.parts.len().to_string()
                } else {
                    String::new()
                },
            ),
            (
                self.note("Тема из диалога", "Subject from the dialogue"),
                self.subject.unwrap_or_default().to_owned(),
            ),
            (
                self.note("Поиск только в документах", "Searched only in"),
                self.selected.join("; "),
            ),
        ];
        facts
            .iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(label, value)| format!("{label}: {value}. "))
            .collect()
    }

    fn note(&self, russian: &'static str, english: &'static str) -> &'static str {
        if language_of(&self.message.text) == Some(Language::English) {
            english
        } else {
            russian
        }
    }
}

/// A lemma reads well, unless it is a stem or a guess.
fn name(term: &Asked) -> &str {
    if term.word.known && !term.word.form.is_ascii() {
        term.word.lemma()
    } else {
        &term.word.form
    }
}

fn key_terms(question: &Question) -> Vec<&Asked> {
    let any_subject = question.terms.iter().any(|term| !term.light);
    let matters = |term: &&Asked| !any_subject || !term.light || matches!(term.word.class, Class::Noun | Class::Number);
    question
        .terms
        .iter()
        .filter(matters)
        .take(MOST_PHRASE_WORDS / 2)
        .collect()
}

fn keywords(question: &Question) -> String {
    key_terms(question).into_iter().map(name).collect::<Vec<_>>().join(" ")
}

impl Task for Expand<'_> {
    const PROMPT: &'static Prompt = &Prompt {
        task: "expand",
        purpose: Purpose::Helper,
        system: include_str!("../prompts/expand.liquid"),
        request: include_str!("../prompts/expand.request.liquid"),
    };
    type Proposal = Expansion;
    type Answer = Expansion;

    fn variables(&self) -> Value {
        json!({"question": self.message.text, "earlier": self.earlier, "selected": self.selected})
    }

    fn validate(&self, mut proposal: Expansion) -> Result<Expansion, Rejection> {
        if proposal.refinements.is_empty() && proposal.subqueries.is_empty() {
            return Ok(self.by_code());
        }
        let given = [self.message.text.as_str(), self.subject.unwrap_or_default()].into_iter();
        let given = given
            .chain(self.earlier.iter().map(String::as_str))
            .chain(self.selected.iter().copied())
            .collect::<Vec<_>>()
            .join("\n");
        let given_words = words(&given);
        let given_amounts = amounts(&given, &given_words);
        let is_sound = |phrase: &String| {
            let words = words(phrase);
            let in_figures = amounts(phrase, &words)
                .into_iter()
                .filter(|amount| words[amount.words.start].form.starts_with(|c: char| c.is_ascii_digit()));
            words.len() <= MOST_PHRASE_WORDS
                && in_figures
                    .into_iter()
                    .all(|amount| given_amounts.iter().any(|given| given.value == amount.value))
        };
        proposal.refinements.retain(is_sound);
        proposal.subqueries.retain(is_sound);
        let mut expansion = proposal.tidy(&self.message.text);
        if !expansion.is_whole() {
            return Err(Rejection::new(
                "give at least 1 refinement and 2 subqueries: short, distinct, and with no number that the user didn't give",
            ));
        }

        let related = |word: &Word| {
            let mut synonyms = Thesaurus::general()
                .at(std::slice::from_ref(word))
                .flat_map(|(_, synonym)| &synonym.words);
            let is_given = |word: &Word| {
                word.is_content()
                    && given_words
                        .iter()
                        .any(|given| given.resembles(word) || same_root(given.lemma(), word.lemma()))
            };
            is_given(word) || synonyms.any(is_given)
        };
        if !words(&expansion.phrases().join("\n")).iter().any(related) {
            return Err(Rejection::new("no phrase has anything to do with the question"));
        }
        if expansion.notes.is_empty() {
            expansion.notes = self.notes(&key_terms(self.whole));
        }
        Ok(expansion)
    }

    fn fallback(self) -> Expansion {
        self.by_code()
    }
}
