//! What a message is read against: the last queries, the last reply, and the loaded bars.

use jiff::civil::Date;
use sufler_bars::Instrument;

use crate::{
    item::{Dimension, Item},
    operation::{Operation, Part},
    query::ParsedQuery,
};

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) previous: Option<&'a ParsedQuery>,
    /// The query before that one.
    pub(crate) earlier: Option<&'a ParsedQuery>,
    /// The sessions and events that the last reply defined.
    pub(crate) defined: &'a [Item],
    /// The parts of the key of the row that the last result led with.
    pub(crate) leader: &'a [Item],
    /// What the message's pronouns stand for, by the lexicon's ids.
    pub(crate) pronouns: &'a [&'a str],
    /// Whether `previous` is the rest of a refused message, whose other words may now be taken back.
    pub(crate) was_refused: bool,
    pub(crate) instruments: &'a [Instrument],
    pub(crate) loaded_symbols: &'a [String],
    pub(crate) default_symbol: Option<&'a str>,
    pub(crate) today: Date,
    pub(crate) end_of_data: Date,
}

impl<'a> Context<'a> {
    /// Gives what "that month" or "that session" stands for. `kind` is the term of a `that` label.
    pub(crate) fn mentioned(&self, kind: &str) -> Option<Item> {
        let mut items = [self.defined, self.leader].concat();
        for dimension in Dimension::ALL {
            items.extend(self.previous.iter().flat_map(|query| query.selection(dimension)));
        }
        items.into_iter().find_map(|item| match (kind, item) {
            ("hour", item @ Item::Hours(_))
            | ("weekday" | "day", item @ Item::Weekday(_))
            | ("session", item @ Item::Session(_))
            | ("event" | "day", item @ Item::Event(_))
            | ("month", item @ Item::Month(_)) => Some(item),
            (unit, Item::Period(period)) => period.enclosing(unit).map(Item::Period),
            _ => None,
        })
    }

    /// Tells whether the message has a pronoun that may stand for days, as "there" doesn't.
    pub(crate) fn points_at_days(&self) -> bool {
        self.pronouns.iter().any(|id| *id != "place")
    }

    /// Gives the instrument that a message is about.
    pub(crate) fn instrument(&self, operations: &[Operation<'_>]) -> Option<&'a Instrument> {
        let said = operations.iter().find_map(|operation| match &operation.part {
            Part::Item(Item::Symbol(symbol)) if !operation.takes_away() => Some(symbol.as_str()),
            _ => None,
        });
        let asked = self.previous.and_then(|query| query.symbol.as_deref());
        let symbol = said.or(asked).or(self.default_symbol)?;
        self.instruments.iter().find(|instrument| instrument.symbol == symbol)
    }
}
