//! The likely ways to label a message.

use std::{collections::HashMap, fmt, ops::Range};

use ndarray::{Array1, Array2, ArrayView1, s};

use crate::{
    Model, Vocabulary, features,
    network::Input,
    token::{Kind, Token},
};

const MAX_READINGS: usize = 48;
/// A label, a mark or an act that is less likely than this isn't tried.
const MIN_PROBABILITY: f32 = 0.02;

pub struct Message<'a> {
    pub(crate) text: &'a str,
    pub(crate) model: &'a Model,
    vocabulary: &'a Vocabulary,
    pub(crate) tokens: Vec<Token>,
    /// Each network's scores: a row for the message, and then one for each token.
    pub(crate) scores: Vec<Array2<f32>>,
}

#[derive(Clone)]
pub struct Reading<'a> {
    pub act: &'a str,
    pub spans: Vec<Span<'a>>,
    /// Those of a message's readings add up to 1.
    pub probability: f32,
}

#[derive(Clone)]
pub struct Span<'a> {
    pub role: &'a str,
    /// It is empty if the role has no terms, or leaves them to the vocabulary.
    pub term: &'a str,
    pub mark: Mark<'a>,
    /// The places of its tokens in the message.
    pub place: Range<usize>,
    message: &'a Message<'a>,
}

/// The signs before a label, which say what is done with the span.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Mark<'a>(pub(crate) &'a str);

impl Mark<'_> {
    pub fn is_plain(self) -> bool {
        self.0.is_empty()
    }

    pub fn has(self, sign: char) -> bool {
        self.0.contains(sign)
    }
}

impl<'a> Reading<'a> {
    /// Gives a number or an unreadable word that has no role, though it stands in a clause whose other words have.
    pub fn stray(&self) -> Option<Span<'a>> {
        let message = self.spans.first()?.message;
        let has_role = |place: usize| self.spans.iter().any(|span| span.place.contains(&place));
        let mut start = 0;
        for clause in message.tokens.split_inclusive(Token::ends_clause) {
            let places = start..start + clause.len();
            start = places.end;
            let is_count = |span: &Span<'_>| {
                span.quantity()
                    .is_some_and(|number| number.value > 1.0 && !number.is_ordinal && !number.is_implied)
            };
            let is_unreadable = |span: &Span<'_>| message.model.is_unreadable(&span.tokens()[0], message.vocabulary);
            let mut strays = places
                .clone()
                .filter(|place| !has_role(*place))
                .map(|place| message.whole().with_place(place..place + 1));
            if places.clone().any(has_role)
                && let Some(stray) = strays.find(|span| span.is_numeral() && is_count(span) || is_unreadable(span))
            {
                return Some(stray);
            }
        }
        None
    }
}

impl fmt::Display for Reading<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} |", self.act)?;
        for span in &self.spans {
            let colon = if span.term.is_empty() { "" } else { ":" };
            write!(
                formatter,
                " {{{}{}{colon}{} {}}}",
                span.mark.0,
                span.role,
                span.term,
                span.text()
            )?;
        }
        Ok(())
    }
}

impl Model {
    pub fn read<'a>(&'a self, text: &'a str, vocabulary: &'a Vocabulary) -> Message<'a> {
        let mut tokens = vocabulary.tokens(text);
        for token in &mut tokens {
            self.correct(token, vocabulary);
        }
        let mut features: Vec<_> = tokens.iter().map(|token| self.features(token)).collect();
        features::add_proposals(&mut features, &tokens, vocabulary);
        let mut input = Input::default();
        self.add_message(&mut input, &tokens, &features);
        Message {
            text,
            model: self,
            vocabulary,
            tokens,
            scores: self
                .networks
                .iter()
                .map(|network| network.run(&input, || 1.0).0)
                .collect(),
        }
    }
}

impl<'a> Message<'a> {
    /// Gives the likeliest readings, the best first.
    pub fn readings(&'a self) -> Vec<Reading<'a>> {
        let names = &self.model.names;
        let [label_columns, mark_columns, act_columns] = names.columns();
        let mut known = HashMap::new();
        let mut probabilities = |row: usize, previous_label: usize| -> Array1<f32> {
            let compute = || self.model.probabilities(&self.scores, row, previous_label);
            known.entry((row, previous_label)).or_insert_with(compute).clone()
        };
        let labellings = likeliest(self.tokens.len(), |labels| {
            let previous = labels.last().copied().unwrap_or_default();
            if self.tokens[labels.len()].is_suffix {
                return vec![(previous, 1.0)];
            }
            options(probabilities(labels.len() + 1, previous).slice(s![label_columns.clone()]))
        });
        let mut readings = Vec::new();
        for (labels, of_labels) in labellings {
            let spans = self.spans(&labels);
            let mut choices = vec![options(probabilities(0, 0).slice(s![act_columns.clone()]))];
            for span in &spans {
                let mut marks = Array1::zeros(mark_columns.len());
                for place in span.place.clone() {
                    let previous = place.checked_sub(1).map_or(0, |before| labels[before]);
                    marks += &probabilities(place + 1, previous).slice(s![mark_columns.clone()]);
                }
                choices.push(options((marks / span.place.len() as f32).view()));
            }
            for (chosen, of_rest) in likeliest(choices.len(), |made| choices[made.len()].clone()) {
                let mut spans = spans.clone();
                for (span, mark) in spans.iter_mut().zip(&chosen[1..]) {
                    span.mark = Mark(&names.marks[*mark]);
                }
                readings.push(Reading {
                    act: &names.acts[chosen[0]],
                    spans,
                    probability: of_labels * of_rest,
                });
            }
        }
        readings.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        readings.truncate(MAX_READINGS);
        let total: f32 = readings.iter().map(|reading| reading.probability).sum();
        for reading in &mut readings {
            reading.probability /= total;
        }
        readings
    }

    /// Gives the whole message as a span with no role.
    pub fn whole(&'a self) -> Span<'a> {
        Span {
            role: "",
            term: "",
            mark: Mark::default(),
            place: 0..self.tokens.len(),
            message: self,
        }
    }

    fn spans(&'a self, labels: &[usize]) -> Vec<Span<'a>> {
        let mut spans = Vec::new();
        let mut start = 0;
        for run in labels.chunk_by(|a, b| a == b) {
            let label = &self.model.names.labels[run[0]];
            let (role, term) = label.split_once(':').unwrap_or((label, ""));
            let place = start..start + run.len();
            start = place.end;
            let is_punctuation = self.tokens[place.clone()].iter().all(Token::is_punctuation);
            if !label.is_empty() && !is_punctuation {
                spans.push(Span {
                    role,
                    term,
                    place,
                    ..self.whole()
                });
            }
        }
        spans
    }
}

impl<'a> Span<'a> {
    pub fn text(&self) -> &'a str {
        match (self.tokens().first(), self.tokens().last()) {
            (Some(first), Some(last)) => &self.message.text[first.bytes.start..last.bytes.end],
            _ => "",
        }
    }

    /// Gives the ids of the vocabulary's terms of a role that it names, in order.
    pub fn names(&self, role: &str) -> Vec<&'a str> {
        self.names_in(self.message.vocabulary, role)
    }

    /// Does the same with a vocabulary other than the one that the message was read with.
    pub fn names_in<'v>(&self, vocabulary: &'v Vocabulary, role: &str) -> Vec<&'v str> {
        let tokens = &if self.role == role {
            self.respelt(vocabulary)
        } else {
            self.tokens().to_vec()
        };
        let mut ids = Vec::new();
        let mut start = 0;
        while start < tokens.len() {
            let mut matches = vocabulary.matches_at(tokens, start).into_iter();
            match matches.find(|found| found.term.role == role && !found.is_guess(tokens)) {
                Some(found) => {
                    ids.push(found.term.id.as_str());
                    start = found.tokens.end;
                }
                None => start += 1,
            }
        }
        ids
    }

    /// Tells whether only signs and function words lie between it and a later span.
    pub fn adjoins(&self, later: &Self) -> bool {
        let between = self
            .message
            .tokens
            .get(self.place.end..later.place.start)
            .unwrap_or_default();
        between
            .iter()
            .all(|token| token.kind == Kind::Sign || !token.word().is_content())
    }

    /// Gives the span that runs on to the end of a later one.
    pub fn through(&self, later: &Self) -> Self {
        self.with_place(self.place.start..later.place.end)
    }

    pub(crate) fn with_place(&self, place: Range<usize>) -> Self {
        Self { place, ..self.clone() }
    }

    fn is_numeral(&self) -> bool {
        self.tokens()
            .iter()
            .all(|token| token.kind == Kind::Number || token.word().is_number())
    }

    /// Tells whether its message has only Latin letters.
    pub(crate) fn is_latin(&self) -> bool {
        self.message
            .text
            .chars()
            .all(|letter| letter.is_ascii() || !letter.is_alphabetic())
    }

    pub(crate) fn respelt(&self, vocabulary: &Vocabulary) -> Vec<Token> {
        let mut respelt: Vec<Token> = Vec::new();
        for token in self.tokens() {
            let follows_number = respelt
                .last()
                .is_some_and(|last| last.kind == Kind::Number || last.is_suffix);
            respelt.push(self.message.model.respelt(token, vocabulary, follows_number));
        }
        respelt
    }

    pub(crate) fn tokens(&self) -> &'a [Token] {
        &self.message.tokens[self.place.clone()]
    }
}

/// Gives the choices that are worth trying, which the best always is.
fn options(probabilities: ArrayView1<'_, f32>) -> Vec<(usize, f32)> {
    let least = probabilities
        .fold(0.0_f32, |best, other| best.max(*other))
        .min(MIN_PROBABILITY);
    let all = probabilities.iter().copied().enumerate();
    all.filter(|(_, probability)| *probability >= least).collect()
}

/// Gives the likeliest ways to make so many choices, each of whose options may depend on those before it. Their
/// probabilities add up to 1.
fn likeliest(count: usize, mut options_after: impl FnMut(&[usize]) -> Vec<(usize, f32)>) -> Vec<(Vec<usize>, f32)> {
    let mut paths = vec![(Vec::new(), 1.0)];
    for _ in 0..count {
        let mut longer: Vec<(Vec<usize>, f32)> = Vec::new();
        for (path, so_far) in &paths {
            for (option, probability) in options_after(path) {
                longer.push(([path, &[option][..]].concat(), so_far * probability));
            }
        }
        longer.sort_by(|a, b| b.1.total_cmp(&a.1));
        longer.truncate(MAX_READINGS);
        let total: f32 = longer.iter().map(|(_, probability)| probability).sum();
        paths = longer
            .into_iter()
            .map(|(path, probability)| (path, probability / total))
            .collect();
    }
    paths
}
