//! What a message asks of a table: its terms, the clauses that they stand in, and what to do with the rows.

mod wording;

use std::ops::Range;

use sufler_lang::{Class, Word, words};
use sufler_tables::{Need, Order, Plan, Role, Term, Terms, Token, Unit, VOCABULARY, Value};

use self::wording::{respelt, terms};
use super::{
    Tables,
    labels::{self, Label},
};
use crate::{message::Message, triggers::Cue};

/// The rest of the places are for the earlier question's terms.
const MAX_OWN_TERMS: usize = 48;
/// A limit with no unit is a price from this figure up.
const MIN_BARE_LIMIT: f64 = 200.0;
const MAX_COUNT: f64 = 100_000.0;
/// A word has a label from this probability, and may have it from the lower one.
const LIKELY: f32 = 0.5;
const POSSIBLE: f32 = 0.1;
/// A word that the files have names an item from this probability.
const POSSIBLE_IF_KNOWN: f32 = 0.25;

#[derive(Debug, Default)]
pub(super) struct Clause {
    pub(super) terms: Terms,
    pub(super) span: Range<usize>,
    /// Whether it has a question word of its own.
    pub(super) asks: bool,
    pub(super) asks_price: bool,
    /// Whether it tells something: «у меня ферритин 8».
    is_statement: bool,
    /// Whether «и» or «плюс» stands before it.
    pub(super) is_added: bool,
}

pub(super) struct Request {
    pub(super) text: String,
    /// The message's own terms, and then those of the earlier question.
    pub(super) terms: Vec<Term>,
    /// The words of each term, as they were typed.
    pub(super) typed: Vec<String>,
    pub(super) earlier: Terms,
    /// The own terms that neither name nor count what is to be priced.
    pub(super) story: Terms,
    /// One for each of the own terms.
    pub(super) labels: Vec<Label>,

    pub(super) clauses: Vec<Clause>,
    pub(super) asks_price: bool,
    /// The other kinds of column that it asks for.
    pub(super) roles: Vec<Role>,
    /// Whether it asks how, why or the like, which no row tells.
    pub(super) asks_otherwise: bool,
    pub(super) plan: Plan,
    pub(super) cues: Vec<Cue>,
}

/// A way to read a message. The others are tried if the plain one finds no row.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Plain,
    /// Each number of a size such as «35×140» may stand in a column of its own, or be a column's name.
    SizesApart,
    /// The clause that asks names the item, and common words in the others only describe it.
    QuestionAlone,
}

impl Request {
    /// `earlier` has the words that a follow-up leans on.
    pub(super) fn read(message: &Message, earlier: &str, reading: Reading, tables: &Tables<'_>) -> Self {
        let message = &Message::read(&respelt(message, tables), &tables.consult.triggers);
        let cues: Vec<Cue> = message.cues.iter().map(|found| found.cue).collect();
        let mut roles = Vec::new();
        for (cue, role) in [
            (Cue::Duration, Role::Duration),
            (Cue::When, Role::Duration),
            (Cue::When, Role::Hours),
            (Cue::Place, Role::Address),
            (Cue::Stock, Role::Stock),
        ] {
            roles.extend(message.has(cue).then_some(role));
        }
        let order = [(Cue::Cheapest, Order::Ascending), (Cue::Dearest, Order::Descending)]
            .into_iter()
            .find(|(cue, _)| message.has(*cue));
        let mut request = Self {
            text: message.text.clone(),
            terms: Vec::new(),
            typed: Vec::new(),
            earlier: Terms::default(),

            story: Terms::default(),
            labels: Vec::new(),

            clauses: clauses(message),
            asks_price: message.has_any(&[Cue::Price, Cue::Total, Cue::Tariff]) || order.is_some(),
            asks_otherwise: false,
            roles,
            plan: Plan {
                between: None,
                first_by: order.map(|(_, order)| order),
            },
            cues,
        };
        let labels = labels::label(&message.text, &message.words);
        let mut known = Terms::default();
        for mut term in terms(&message.text, &message.words, reading, tables) {
            let span = term.tokens[0].span.start..term.tokens[term.tokens.len() - 1].span.end;
            let word = message.words.iter().position(|word| word.span.end > span.start);
            if request.terms.len() == MAX_OWN_TERMS || word.is_none_or(|word| message.spent[word]) {
                continue;
            }
            if request
                .clauses
                .iter()
                .any(|clause| clause.is_added && clause.span.start == span.start)
                && term.word().is_some_and(|word| word.is_any(&["плюс", "plus"]))
            {
                request.cues.push(Cue::Total);
                continue;
            }
            if let Some(limit) = price_limit(&term) {
                request.plan.between = Some(limit);
                request.asks_price = true;
                continue;
            }
            let within = (0..labels.len()).filter(|word| {
                let own = &message.words[*word].span;
                own.end > span.start && own.start < span.end
            });
            let label = within.map(|word| labels[word]).fold(Label::default(), Label::max);
            request.labels.push(label);
            if term
                .word()
                .is_some_and(|word| word.lemmas.iter().any(|lemma| tables.library.passages_with(lemma) > 0))
            {
                known.add(request.terms.len());
            }
            // A number after a name is more often its model than a count, so the table is asked first.
            let clause = request.clauses.iter().rfind(|clause| clause.span.start <= span.start);
            let is_name_before = |(other, label): (&Term, &Label)| {
                clause.is_some_and(|clause| other.tokens[0].span.start >= clause.span.start)
                    && label.item >= LIKELY
                    && other.word().is_none_or(|word| word.class != Class::Verb)
            };
            term.is_count = label.count >= POSSIBLE
                && !request.terms.iter().zip(&request.labels).any(is_name_before)
                && word.is_some_and(|word| counts_next(&term, &message.words[word..]));
            let is_currency = label.item < LIKELY
                && term
                    .word()
                    .is_some_and(|word| VOCABULARY.currency_sign(&word.form).is_some());
            term.need = need(
                &term,
                is_currency || word.is_some_and(|word| is_cue_word(message, word)),
            );
            request.terms.push(term);
            request.typed.push(message.text[span].to_owned());
        }
        request.sort_terms(known);
        if reading == Reading::QuestionAlone {
            request.keep_to_the_question();
        }

        let asks_how = |word: usize| {
            message.is_interrogative(word)
                && !is_cue_word(message, word)
                && !message.words[word].is_any(&["ли", "что", "какой", "what", "which"])
        };
        request.asks_otherwise = (0..message.words.len()).any(asks_how);
        let may_pick = tables.memory.is_current && tables.memory.has_listed && !message.has(Cue::Price);
        let is_about_all_rows = !request.plan.is_empty() && message.has(Cue::WholeList);
        if (request.is_follow_up(message) || may_pick) && !is_about_all_rows {
            for term in terms(earlier, &words(earlier), reading, tables)
                .into_iter()
                .take(Terms::MAX - MAX_OWN_TERMS)
            {
                request.earlier.add(request.terms.len());
                request
                    .typed
                    .push(earlier[term.tokens[0].span.start..term.tokens[term.tokens.len() - 1].span.end].to_owned());
                let is_generic = term.word().is_some_and(|word| {
                    !tables
                        .consult
                        .triggers
                        .find(std::slice::from_ref(word), |cue| cue == Cue::Generic)
                        .is_empty()
                });
                request.terms.push(Term {
                    need: need(&term, is_generic),
                    ..term
                });
            }
        }
        // «Сколько у вас стрижка?» asks for a price, and so does «а детская?» after one.
        let asks_how_much = request.has(Cue::Count)
            || !request.earlier.is_empty() && tables.memory.is_current && tables.was_about_prices();
        request.asks_price |= asks_how_much && request.roles.is_empty() && !request.asks_otherwise;
        request
    }

    /// Gives each of the message's terms its part, by its label. `known` are those that the files have.
    fn sort_terms(&mut self, known: Terms) {
        let is_name = |term: &Term| term.need == Need::Required && term.word().is_some();
        let pairs = self.terms.iter().zip(&self.labels);
        let likeliest = pairs
            .filter(|(term, _)| is_name(term))
            .map(|(_, label)| label.item)
            .fold(0.0, f32::max);
        for (place, (term, label)) in self.terms.iter_mut().zip(&self.labels).enumerate() {
            let is_figure = term.word().is_none();
            let usual = if known.has(place) || is_figure {
                POSSIBLE_IF_KNOWN
            } else {
                LIKELY
            };
            // If no word is likely to name an item, those that come nearest are tried.
            let least = if likeliest >= LIKELY {
                usual
            } else {
                usual.min(likeliest / 2.0)
            };
            // Whether a figure is a size or a count is for the table to say.
            let likelihood = if is_figure {
                label.item + label.count
            } else {
                label.item
            };
            if likelihood < least {
                self.story.add(place);
                if term.need == Need::Required {
                    term.need = Need::Preferred;
                }
                continue;
            }
            let start = term.tokens[0].span.start;
            if let Some(clause) = self.clauses.iter_mut().rfind(|clause| clause.span.start <= start) {
                clause.terms.add(place);
            }
        }
    }

    fn keep_to_the_question(&mut self) {
        let is_common = |term: &usize| {
            self.terms[*term]
                .word()
                .is_some_and(|word| word.known && word.class != Class::Name)
                && !self.is_capitalised(*term)
        };
        let is_thing = |term: usize| {
            let own = &self.terms[term];
            own.need == Need::Required
                && own
                    .word()
                    .is_some_and(|word| matches!(word.class, Class::Noun | Class::Name))
        };
        let Some(question) = self
            .clauses
            .iter()
            .position(|clause| clause.asks_price && clause.terms.iter().any(is_thing))
        else {
            return;
        };
        let before = self.clauses[..question].iter().filter(|clause| clause.is_statement);
        let told: Terms = before
            .flat_map(|clause| clause.terms.iter())
            .filter(is_common)
            .collect();
        self.story = self.story.or(told);
        for clause in &mut self.clauses {
            clause.terms = clause.terms.without(told);
        }
        for term in self.with_need(told, Need::Required).iter() {
            self.terms[term].need = Need::Preferred;
        }
    }

    pub(super) fn has_statement(&self) -> bool {
        self.clauses.iter().any(|clause| clause.is_statement)
    }

    /// Tells whether a term says how many are wanted.
    pub(super) fn is_a_count(&self, term: usize) -> bool {
        let is_several = matches!(self.terms[term].value(), Value::Number(count, _) if count != 1.0);
        is_several && self.labels.get(term).is_some_and(|label| label.count >= LIKELY)
    }

    pub(super) fn has(&self, cue: Cue) -> bool {
        self.cues.contains(&cue)
    }

    pub(super) fn with_need(&self, terms: Terms, need: Need) -> Terms {
        terms.iter().filter(|term| self.terms[*term].need == need).collect()
    }

    /// Tells whether a term is written with a capital inside a sentence, as a name is.
    pub(super) fn is_capitalised(&self, term: usize) -> bool {
        let is_inside = || {
            self.text[..self.terms[term].tokens[0].span.start]
                .trim_end()
                .ends_with(|letter: char| !".!?".contains(letter))
        };
        !self.earlier.has(term) && self.typed[term].starts_with(char::is_uppercase) && is_inside()
    }

    /// Tells whether an own term may name an item by itself, as an adjective or a word after a preposition can't.
    pub(super) fn is_subject(&self, term: usize) -> bool {
        let token = &self.terms[term].tokens[0];
        let Some(word) = &token.word else {
            return token.is_code;
        };
        let before = words(&self.text[..token.span.start]);
        let is_governed = before.last().is_some_and(Word::is_preposition);
        word.class != Class::Adjective && !is_governed
    }

    /// Gives the own terms that name or count what is to be priced.
    pub(super) fn named(&self) -> Terms {
        self.own().without(self.story)
    }

    /// Gives the figures that may say how many are wanted.
    pub(super) fn counts(&self) -> Terms {
        let may_count =
            |term: &usize| self.labels[*term].count >= POSSIBLE || self.terms[*term].value().unit().is_some();
        self.own()
            .iter()
            .filter(|term| self.terms[*term].word().is_none())
            .filter(may_count)
            .collect()
    }

    pub(super) fn own(&self) -> Terms {
        (0..self.terms.len()).collect::<Terms>().without(self.earlier)
    }

    /// Gives the terms' words, for a later question to lean on.
    pub(super) fn words(&self, terms: Terms) -> String {
        terms
            .iter()
            .map(|term| self.typed[term].as_str())
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// Gives the stretch of the message from the first of the terms to the last.
    pub(super) fn phrase(&self, terms: Terms) -> &str {
        let spans = || {
            terms
                .without(self.earlier)
                .iter()
                .flat_map(|term| &self.terms[term].tokens)
                .map(|token| &token.span)
        };
        let range = spans()
            .next()
            .zip(spans().last())
            .map(|(first, last)| first.start..last.end);
        range.map_or("", |range| &self.text[range])
    }

    fn is_follow_up(&self, message: &Message) -> bool {
        let first = (0..message.words.len()).find(|word| !message.spent[*word]);
        let goes_on = first.is_some_and(|first| message.words[first].is_any(&["а", "и", "and"]))
            || message.text.to_lowercase().contains(" about ");
        let is_noun = |term: &Term| {
            term.need == Need::Required
                && term
                    .word()
                    .is_some_and(|word| matches!(word.class, Class::Noun | Class::Name))
        };
        goes_on || !self.terms.iter().any(is_noun)
    }
}

impl Tables<'_> {
    fn was_about_prices(&self) -> bool {
        self.told().last().is_none_or(|pick| !pick.columns.is_empty())
    }
}

/// Tells whether a word only frames the question. A rate's name («скидка») is a subject too.
fn is_cue_word(message: &Message, word: usize) -> bool {
    let frames = |cue: Cue| {
        matches!(
            cue,
            Cue::Cheapest
                | Cue::Dearest
                | Cue::Total
                | Cue::Both
                | Cue::HowMany
                | Cue::Listing
                | Cue::Stock
                | Cue::Generic
        )
    };
    message.in_aspect(word)
        || message
            .cues
            .iter()
            .any(|found| frames(found.cue) && found.words.contains(&word))
}

fn need(term: &Term, is_cue_word: bool) -> Need {
    let Token { word, is_negated, .. } = &term.tokens[0];
    let Some(word) = word else {
        if term.is_count && term.value() == Value::Number(1.0, None) {
            return Need::Generic;
        }
        let is_optional = term.is_count || matches!(term.value(), Value::Per(_) | Value::Number(_, Some(Unit::MONEY)));
        return if is_optional { Need::Preferred } else { Need::Required };
    };
    if is_cue_word {
        return Need::Generic;
    }
    let is_finite = word.class == Class::Verb && word.known && word.has("VerbForm", "Fin");
    let names_a_measure = VOCABULARY.measure.has(&word.form) || VOCABULARY.measure.has(word.lemma());
    if *is_negated || is_finite || names_a_measure || word.is_light() || word.class == Class::Adverb && word.known {
        return Need::Preferred;
    }
    Need::Required
}

/// `words` start with the term's own.
fn counts_next(term: &Term, words: &[Word]) -> bool {
    let is_small = matches!(term.value(), Value::Number(count, None) if count.fract() == 0.0 && count <= MAX_COUNT);
    let is_apart = |next: &Word| {
        next.span.start > term.tokens[0].span.end
            && !next.is_number()
            && next.is_content()
            && next.form.chars().count() > 2
    };
    term.tokens.len() == 1 && is_small && words[0].span == term.tokens[0].span && words.get(1).is_some_and(is_apart)
}

fn price_limit(term: &Term) -> Option<(f64, f64)> {
    let Value::Band(low, high, unit) = term.value() else {
        return None;
    };
    let is_bare_price =
        unit.is_none() && (low.is_infinite() && high >= MIN_BARE_LIMIT || high.is_infinite() && low >= MIN_BARE_LIMIT);
    (unit == Some(Unit::MONEY) || is_bare_price).then_some((low, high))
}

fn clauses(message: &Message) -> Vec<Clause> {
    let words = &message.words;
    let adds = |word: usize| {
        // After a number, «плюс» is part of a model's name.
        let is_plus = words[word].is_any(&["плюс", "plus"]) && word > 0 && !words[word - 1].is_number();
        is_plus || words[word].is_any(&["и", "или", "and", "or"]) && word > 0 || message.gap_before(word).contains('+')
    };
    let is_break = |word: usize| {
        let gap = message.gap_before(word);
        let ends_sentence = gap.contains('.')
            && gap.contains(' ')
            && message.text[words[word].span.start..].starts_with(char::is_uppercase);
        gap.contains([',', ';', ':', '!', '?', '\n', '—']) && gap.contains(char::is_whitespace) || ends_sentence
    };
    let starts: Vec<usize> = (0..words.len())
        .filter(|word| *word == 0 || is_break(*word) || adds(*word))
        .collect();
    let mut clauses: Vec<Clause> = Vec::new();
    for (index, start) in starts.iter().copied().enumerate() {
        let end = starts.get(index + 1).copied().unwrap_or(words.len());
        let is_asking =
            |word: usize| message.is_interrogative(word) && !words[word].is("что") || message.in_aspect(word);
        let asks = (start..end).any(is_asking);
        let is_told = (start..end).any(|word| !message.spent[word] && tells_a_story(&words[word]));
        clauses.push(Clause {
            is_statement: is_told && !asks && !message.gap_before(end).contains('?'),
            terms: Terms::default(),
            span: if index == 0 { 0 } else { words[start].span.start }..words[end - 1].span.end,
            asks,
            asks_price: message
                .cues
                .iter()
                .any(|found| matches!(found.cue, Cue::Price | Cue::Count) && (start..end).contains(&found.words[0])),
            is_added: adds(start),
        });
    }
    clauses
}

/// Tells whether a word is a personal verb or pronoun.
fn tells_a_story(word: &Word) -> bool {
    let is_personal = word.form == "i" || word.is_any(&["я", "мы", "we", "my", "our", "i'm", "i've", "we're", "we've"]);
    is_personal
        || word.known
            && (word.has("VerbForm", "Fin") && !word.has("Mood", "Imp")
                || word.has("Case", "Dat") && word.has("Animacy", "Anim"))
}
