//! What Sufler says in its own words, in Russian and in English.
//!
//! Code never writes a sentence for a user. It names a reason and gives parameters, as in
//! `message!("chat_not_found", id)`, and the catalogue words it in both languages. The catalogue is the Fluent files
//! under `locales/`. A skill keeps its own in the same layout, and names it: `message!(MESSAGES, "no_volume", symbol)`.

mod catalogue;
mod message;

use std::sync::LazyLock;

pub use catalogue::Catalogue;
use include_dir::include_dir;
pub use message::{Argument, Message, Parameter, excerpt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The messages of everything but the skills.
pub static PLATFORM: LazyLock<Catalogue> =
    LazyLock::new(|| Catalogue::new(&include_dir!("$CARGO_MANIFEST_DIR/locales")));

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum Language {
    #[default]
    #[serde(rename = "ru")]
    Russian,
    #[serde(rename = "en")]
    English,
}

impl Language {
    /// Picks the one of two values that is for this language.
    pub fn say<T>(self, russian: T, english: T) -> T {
        match self {
            Self::Russian => russian,
            Self::English => english,
        }
    }
}

/// Makes a [`Message`] from a reason and its parameters. A parameter is `name = value`, or the name of a variable.
#[macro_export]
macro_rules! message {
    ($reason:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $crate::PLATFORM.message($reason, vec![$($crate::message!(@parameter $name $($value)?)),*])
    };
    ($catalogue:ident, $reason:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $catalogue.message($reason, vec![$($crate::message!(@parameter $name $($value)?)),*])
    };
    (@parameter $name:ident) => {
        (stringify!($name), $crate::Argument::to_parameter(&$name))
    };
    (@parameter $name:ident $value:expr) => {
        (stringify!($name), $crate::Argument::to_parameter(&$value))
    };
}
