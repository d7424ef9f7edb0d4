//! The semantic model of price bars, from `data/model.toml`, and its terms' names, from `data/lexicon.toml`.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;
use sufler_bars::{Direction, Figure, Instrument, Side};
use sufler_reader::Vocabulary;

/// Each role's terms.
static TERMS: LazyLock<BTreeMap<String, BTreeMap<String, Term>>> =
    LazyLock::new(|| toml::from_str(include_str!("../data/model.toml")).expect("the built-in model is valid"));

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Term {
    pub(crate) figure: Option<Figure>,
    pub(crate) side: Option<Side>,
    /// The length of its opening range.
    pub(crate) minutes: Option<u16>,
    pub(crate) is_traded: bool,
    pub(crate) rivals: Vec<String>,
    pub(crate) dir: Option<Direction>,
    pub(crate) yields_to: Vec<String>,
    /// Whether it ranks by size, so that the biggest fall is the lowest change.
    pub(crate) is_size: bool,
    pub(crate) is_by_date: bool,
    pub(crate) is_reversal: bool,
    pub(crate) timezone: Option<String>,
}

pub(crate) fn term(role: &str, id: &str) -> Option<&'static Term> {
    TERMS.get(role)?.get(id)
}

pub(crate) fn add_instrument(vocabulary: &mut Vocabulary, instrument: &Instrument) {
    for name in instrument.aliases.iter().chain([&instrument.symbol]) {
        vocabulary.add("symbol", &instrument.symbol, name);
    }
    for session in instrument
        .sessions
        .keys()
        .filter(|session| term("session", session).is_none())
    {
        vocabulary.add("session", session, session);
    }
}

/// Gives the names of the model's terms, and of the instruments and their sessions.
pub fn vocabulary(instruments: &[Instrument]) -> Vocabulary {
    let mut vocabulary = Vocabulary::default();
    for instrument in instruments {
        add_instrument(&mut vocabulary, instrument);
    }
    let lexicon: BTreeMap<String, BTreeMap<String, Vec<String>>> =
        toml::from_str(include_str!("../data/lexicon.toml")).expect("the built-in lexicon is valid");
    for (role, terms) in &lexicon {
        for (id, names) in terms {
            for name in names {
                vocabulary.add(role, id, name);
            }
        }
    }
    vocabulary
}
