//! A message with the spans that the network finds in it, and its clauses. Nothing here depends on the deal.

use std::{ops::Range, sync::LazyLock};

use serde::Deserialize;
use sufler_lang::{Word, sentences, words};
use sufler_reader::{Model, Vocabulary};

use super::{MIN_CONFIDENCE, Order, named};
use crate::{
    catalog::Catalog,
    parties::{Detail, Side},
    term::{COMMON_TERMS, Term, Topic},
    vocabulary::{Cue, WORDS},
};

/// The network reads this many bytes at a time, in whole sentences if it can, so that work is linear in a message's length.
const WINDOW_BYTES: usize = 1200;
/// A clause with no punctuation is cut after this many bytes.
const CLAUSE_BYTES: usize = 400;
const DOUBT_OF_A_VALUE: f32 = 0.25;

static MODEL: LazyLock<Model> = LazyLock::new(|| {
    Model::from_bytes(include_bytes!("../../data/reader.bin")).expect("the built-in weights are whole")
});
static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(vocabulary);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Act {
    #[default]
    Tell,
    Question,
    Thanks,
    Hello,
    Yes,
    No,
}

pub(crate) struct Tagged {
    pub(crate) text: String,
    pub(crate) act: Act,
    pub(crate) spans: Vec<Span>,
    pub(super) untagged: Vec<Untagged>,
    pub(super) clauses: Vec<Range<usize>>,
    sentence_starts: Vec<usize>,
}

#[derive(Debug, Clone)]
pub(crate) struct Span {
    pub(crate) role: String,
    /// The role's terms with their probabilities, the likeliest first.
    pub(super) terms: Vec<(String, f32)>,
    pub(crate) bytes: Range<usize>,
    /// Its text, with slips put right.
    pub(super) text: String,
    /// Whether it is a value that is denied or replaced.
    pub(crate) is_old: bool,
    /// It is 1 or -1 if a figure is raised or lowered by it.
    pub(super) shift: Option<f64>,
    pub(super) is_own: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Untagged {
    pub(super) bytes: Range<usize>,
    /// The probability that it has a role after all, and the likeliest such role.
    pub(super) doubt: f32,
    pub(super) role: String,
    /// Whether the network has never seen it.
    pub(super) is_new: bool,
}

/// Gives the classes of words that are proposed to the network.
pub fn vocabulary() -> Vocabulary {
    let mut vocabulary = Vocabulary::default();
    vocabulary.chunker = Some(super::chunks::chunks);
    let mut add = |role: &str, id: &str, patterns: &[String]| {
        for pattern in patterns
            .iter()
            .map(|pattern| pattern.trim())
            .filter(|pattern| !pattern.contains([' ', '*']))
        {
            for name in pattern.split('|') {
                vocabulary.add(role, id, name.trim_start_matches('='));
            }
        }
    };
    for profile in Catalog::built_in() {
        for side in Side::BOTH {
            add("role", side.id(), &profile.role(side).nouns.sources);
            add("verb", side.id(), &profile.role(side).verbs.sources);
        }
    }
    for term in COMMON_TERMS.iter() {
        add("term", term.subject(), &term.words.sources);
    }
    for form in WORDS.forms.values() {
        add("form", "", &form.said.sources);
    }
    for unit in WORDS.units.values() {
        add("unit", "", &unit.said.sources);
    }
    vocabulary
}

/// Loads the weights, which the first message would otherwise wait for.
pub(crate) fn warm_up() {
    Tagged::new("1");
}

impl Span {
    pub(crate) fn term(&self) -> &str {
        self.terms.first().map_or("", |(term, _)| term)
    }

    pub(super) fn confidence(&self) -> f32 {
        self.terms.first().map_or(0.0, |(_, probability)| *probability)
    }

    pub(super) fn probability(&self, term: &str) -> f32 {
        let own = self.terms.iter().find(|(own, _)| own == term);
        own.map_or(0.0, |(_, probability)| *probability)
    }

    pub(super) fn move_probability(&mut self, from: &str, to: &str) {
        let moved = self.probability(from);
        for (term, probability) in &mut self.terms {
            if term == from {
                *probability = 0.0;
            } else if term == to {
                *probability += moved;
            }
        }
        self.terms.sort_by(|a, b| b.1.total_cmp(&a.1));
    }

    /// Gives the probability of its role, with any term.
    pub(super) fn role_confidence(&self) -> f32 {
        self.terms.iter().map(|(_, probability)| probability).sum()
    }
}

impl Tagged {
    pub(crate) fn new(text: &str) -> Self {
        let mut tagged = Self {
            text: text.to_owned(),
            act: Act::Tell,
            spans: Vec::new(),
            untagged: Vec::new(),
            clauses: Vec::new(),
            sentence_starts: sentences(text).into_iter().map(|sentence| sentence.start).collect(),
        };
        // The sentences that it learnt from have a semicolon for a line break.
        let flat = text.replace('\n', ";");
        let mut start = 0;
        while start < text.len() {
            let end = tagged.end_of_window(start);
            tagged.tag(&flat[start..end], start, end - start == text.len());
            start = end;
        }
        if tagged.act == Act::Tell && tagged.spans.len() <= 1 && Cue::LooksUp.occur_in(&words(text)) {
            tagged.act = Act::Question;
        }
        if tagged.act != Act::Tell {
            tagged.spans.clear();
        }
        tagged.find_clauses();
        tagged
    }

    fn end_of_window(&self, start: usize) -> usize {
        let limit = self.text.floor_char_boundary(start + WINDOW_BYTES);
        if limit == self.text.len() {
            return limit;
        }
        let of_sentence = self.sentence_starts[..self.sentence_starts.partition_point(|own| *own <= limit)].last();
        let of_piece = |marks: &[char]| self.text[start..limit].rfind(marks).map(|at| start + at + 1);
        let end = of_sentence.copied().filter(|end| *end > start);
        end.or(of_piece(&['\n', ';', ',']))
            .or(of_piece(&[' ']))
            .unwrap_or(limit)
    }

    fn tag(&mut self, window: &str, offset: usize, is_whole: bool) {
        let message = MODEL.read(window, &VOCABULARY);
        let tagging = message.tagging();
        if is_whole {
            self.act = named(tagging.act).unwrap_or_default();
        }
        for tag in tagging.tags {
            self.spans.push(Span {
                role: tag.role.to_owned(),
                terms: tag
                    .terms
                    .iter()
                    .map(|(term, probability)| (term.to_string(), *probability))
                    .collect(),
                bytes: offset + tag.bytes.start..offset + tag.bytes.end,
                text: tag.corrected,
                is_old: tag.mark.has('-'),
                shift: [('+', 1.0), ('<', -1.0)]
                    .into_iter()
                    .find(|(sign, _)| tag.mark.has(*sign))
                    .map(|(_, shift)| shift),
                is_own: tag.mark.has('@'),
            });
        }
        let chunks = super::chunks::chunks(window);
        for word in tagging.untagged {
            // A name, a date or a sum is never mere courtesy.
            let is_value = chunks
                .iter()
                .any(|chunk| chunk.bytes.start == word.bytes.start && chunk.kind != "year");
            self.untagged.push(Untagged {
                bytes: offset + word.bytes.start..offset + word.bytes.end,
                doubt: if is_value {
                    word.doubt.max(DOUBT_OF_A_VALUE)
                } else {
                    word.doubt
                },
                role: word.role.to_owned(),
                is_new: word.is_new,
            });
        }
    }

    /// Cuts the text at punctuation that lies within no span and no number.
    fn find_clauses(&mut self) {
        let mut start = 0;
        let mut spans = self.spans.iter().peekable();
        for (at, mark) in self.text.char_indices().chain([(self.text.len(), '\n')]) {
            while spans.next_if(|span| span.bytes.end <= at).is_some() {}
            let rest = self.text.get(at + mark.len_utf8()..).unwrap_or_default();
            let is_cut = match mark {
                _ if spans.peek().is_some_and(|span| span.bytes.contains(&at)) => false,
                '\n' | ';' | '!' | '?' => true,
                ',' => !rest.starts_with(|letter: char| letter.is_ascii_digit()),
                '.' => self.is_full_stop(at, rest),
                _ => mark == ' ' && at - start > CLAUSE_BYTES,
            };
            if is_cut {
                let clause = &self.text[start..at];
                let first = start + clause.len() - clause.trim_start().len();
                self.clauses
                    .extend(Some(first..first + clause.trim().len()).filter(|own| !own.is_empty()));
                start = (at + mark.len_utf8()).min(self.text.len());
            }
        }
    }

    /// A point after a short word may only end an abbreviation.
    fn is_full_stop(&self, at: usize, rest: &str) -> bool {
        let letters = self.text[..at]
            .chars()
            .rev()
            .take(5)
            .take_while(|letter| letter.is_alphabetic())
            .count();
        let next = at + 1 + rest.len() - rest.trim_start().len();
        rest.is_empty()
            || rest.starts_with(' ')
                && (letters == 0 || letters > 3 || self.sentence_starts.binary_search(&next).is_ok())
    }

    pub(crate) fn orders(&self) -> Vec<Order> {
        let sure = self
            .spans
            .iter()
            .filter(|span| span.role == "order" && span.confidence() >= MIN_CONFIDENCE);
        let mut orders: Vec<Order> = sure.filter_map(|span| named(span.term())).collect();
        // To the network, «по российскому праву» looks much like any other law.
        orders.retain(|order| *order != Order::Foreign || !Cue::OwnLaw.occur_in(&words(&self.text)));
        orders
    }

    pub(crate) fn has(&self, order: Order) -> bool {
        self.orders().contains(&order)
    }

    /// Tells whether it holds a party's numbers, such as an account.
    pub(crate) fn gives_details(&self) -> bool {
        super::details::DETAILS
            .iter()
            .any(|(detail, form)| *detail < Detail::Phone && form.is_match(&self.text))
    }

    /// Gives the text without the sums, dates and periods that any deal has, which would drown out what tells its type.
    pub(crate) fn gist(&self) -> String {
        let mut gist = self.text.clone();
        for span in self.spans.iter().rev() {
            let is_general = |term: &&Term| term.id == span.role && term.topic != Topic::Interest;
            let has_figure = span.text.contains(|letter: char| letter.is_ascii_digit());
            let term = COMMON_TERMS.iter().find(is_general);
            if term.is_some_and(|term| has_figure && !term.value_type.is_worded() && term.topic != Topic::Subject) {
                gist.replace_range(span.bytes.clone(), "");
            }
        }
        gist
    }

    /// Gives the words of each clause.
    pub(crate) fn phrases(&self) -> Vec<Vec<Word>> {
        self.clauses
            .iter()
            .map(|clause| words(&self.text[clause.clone()]))
            .collect()
    }

    pub(super) fn clause_index(&self, byte: usize) -> usize {
        self.clauses
            .partition_point(|clause| clause.start <= byte)
            .saturating_sub(1)
    }

    /// Gives the whole clauses that a stretch lies in.
    pub(super) fn quote(&self, bytes: &Range<usize>) -> &str {
        let clause = |byte: usize| {
            self.clauses
                .get(self.clause_index(byte))
                .cloned()
                .unwrap_or(bytes.clone())
        };
        let start = clause(bytes.start).start.min(bytes.start);
        &self.text[start..clause(bytes.end.saturating_sub(1)).end.max(bytes.end)]
    }

    /// Gives each span's words and label, for the debug report.
    pub(crate) fn report(&self) -> Vec<[String; 2]> {
        let mut report = Vec::new();
        for span in &self.spans {
            let mark = if span.is_old {
                "-"
            } else if span.is_own {
                "@"
            } else {
                ""
            };
            let colon = if span.term().is_empty() { "" } else { ":" };
            let label = format!("{mark}{}{colon}{} {:.2}", span.role, span.term(), span.confidence());
            report.push([self.text[span.bytes.clone()].to_owned(), label]);
        }
        report
    }
}
