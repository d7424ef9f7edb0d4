//! Code's reader: from a message to operations on the deal.
//!
//! A network that is learnt from `data/sentences` labels the message's spans. Each step below then turns some of them
//! into operations. Whatever is left over, or in doubt, becomes an operation too: it is left on the list of the unplaced.

mod answers;
mod chunks;
mod company;
mod corrections;
mod descriptions;
mod details;
mod edits;
mod extents;
mod grouping;
mod leftovers;
mod mending;
mod named;
mod parties;
mod records;
mod renaming;
mod roles;
mod statements;
mod tagged;
pub(crate) mod values;

use std::ops::Range;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use sufler_domain::Message;
use sufler_lang::Language;

pub use self::tagged::vocabulary;
pub(crate) use self::{
    edits::{removal_of_clause, removal_of_section},
    parties::{joined, party_from},
    tagged::{Act, Span, Tagged, warm_up},
};
use crate::{
    assemble::Contract,
    catalog::Catalog,
    deal::{Deal, Operation, Stated, Unplaced},
    profile::Profile,
    term::Topic,
    value::Value,
};

/// A figure or a choice that is less likely than this is asked about. Set on batches of contracts, like the next.
const MIN_CONFIDENCE: f32 = 0.5;
/// In a long message, a value replaces an earlier one only if it is this likely.
const MIN_CONFIDENCE_TO_REPLACE: f32 = 0.85;
/// A message with more spans than this is long.
const SHORT_MESSAGE_SPANS: usize = 4;
/// The ends of a description are seldom sure, and the contract marks it for review in any case.
const MIN_CONFIDENCE_OF_WORDS: f32 = 0.35;

/// What a user may ask for besides a change of the deal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[rustfmt::skip]
pub(crate) enum Order {
    Stop, Show, New, Undo, Swap, Formal, Plain, Short, Act, Invoice, Specification, Addendum, Dismiss, Review, Foreign,
}

/// What a message means. Code's reader and the model's both give this.
#[derive(Default)]
pub(crate) struct Heard {
    pub(crate) act: Act,
    pub(crate) operations: Vec<Operation>,
    pub(crate) orders: Vec<Order>,
    pub(crate) undecided: Vec<Topic>,
    /// These say why something that was asked for can't be done.
    pub(crate) remarks: Vec<Message>,
    pub(crate) is_button: bool,
    pub(crate) is_dictation: bool,
    /// Whether the message leaves code's reader no doubt of which party is which.
    pub(crate) is_sure_of_sides: bool,
}

/// What a message is read against.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) catalog: &'a Catalog,
    pub(crate) profile: &'a Profile,
    pub(crate) deal: &'a Deal,
    /// It is there once the contract has been written.
    pub(crate) contract: Option<&'a Contract<'a>>,
    /// The ids of the fields that the message answers.
    pub(crate) asked: &'a [String],
    pub(crate) message: usize,
    pub(crate) today: Date,
    pub(crate) language: Language,
}

struct Reader<'a> {
    context: Context<'a>,
    tagged: &'a Tagged,
    /// The spans that no step has taken yet.
    spans: Vec<Span>,
    /// The words outside them.
    untagged: Vec<tagged::Untagged>,
    /// The stretches that were read by something other than their spans.
    taken: Vec<Range<usize>>,
    /// The deal with the operations so far.
    deal: Deal,
    heard: Heard,
}

pub(crate) fn named<T: for<'de> Deserialize<'de>>(id: &str) -> Option<T> {
    serde_json::from_value(json!(id)).ok()
}

pub(crate) fn read(tagged: &Tagged, context: Context<'_>) -> Heard {
    let mut reader = Reader {
        context,
        tagged,
        spans: tagged.spans.clone(),
        untagged: tagged.untagged.clone(),
        taken: Vec::new(),
        deal: context.deal.clone(),
        heard: Heard {
            act: tagged.act,
            ..Heard::default()
        },
    };
    reader.heard.is_dictation = reader.read_dictation();
    if reader.heard.is_dictation {
        reader.heard.act = Act::Tell;
    }
    if reader.heard.is_dictation || tagged.act != Act::Tell {
        return reader.heard;
    }
    reader.heard.orders = tagged.orders();
    reader.take(|span| span.role == "order");
    reader.check_old_values();
    reader.mend_parties();
    reader.read_parties();
    reader.mend_spans();
    reader.read_named_values();
    reader.read_removals();
    reader.read_statements();
    reader.read_leftovers();
    reader.heard
}

impl Heard {
    pub(crate) fn has(&self, order: Order) -> bool {
        self.orders.contains(&order)
    }
}

impl Context<'_> {
    pub(crate) fn stated(&self, value: Value, quote: &str) -> Stated {
        Stated {
            value,
            quote: quote.to_owned(),
            message: self.message,
        }
    }

    /// Tells whether the message answers a question on a topic.
    pub(crate) fn asks_about(&self, topic: Topic) -> bool {
        let mut fields = self.asked.iter().filter_map(|id| self.profile.field(id));
        fields.any(|field| self.profile.topic_of(field) == topic)
    }
}

impl Reader<'_> {
    fn perform(&mut self, operation: Operation) {
        self.deal.apply(operation.clone(), self.context.profile);
        self.heard.operations.push(operation);
    }

    /// If the words name a term, its standard clause is withheld, since they may say otherwise.
    fn leave(&mut self, mut unplaced: Unplaced) {
        let named = self.open_term_named(&unplaced.words);
        unplaced.about = unplaced.about.or(named.map(|term| term.id.clone()));
        if !unplaced.is_answer && self.answers_on_agency(&unplaced.words) {
            unplaced.topic = Topic::Agency;
            unplaced.is_answer = true;
        }
        unplaced.message = self.context.message;
        self.perform(Operation::Leave(unplaced));
    }

    fn take(&mut self, test: impl Fn(&Span) -> bool) -> Vec<Span> {
        self.spans.extract_if(.., |span| test(span)).collect()
    }

    /// Marks a stretch as read, whatever spans lie in it.
    fn take_stretch(&mut self, bytes: Range<usize>) {
        self.take(|span| bytes.start <= span.bytes.start && span.bytes.end <= bytes.end);
        self.taken.push(bytes);
    }
}
