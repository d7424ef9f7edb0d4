//! A message, and the values that can be its parameters.

use std::{collections::BTreeMap, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Language;

const MAX_EXCERPT_CHARS: usize = 80;

/// A reason with its parameters, worded in every language.
// This is a stored format. Errors of formats up to 7 have only `message`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Message {
    /// Says exactly what happened, such as `chat_not_found`.
    #[serde(default)]
    pub reason: String,
    #[serde(default)]
    pub params: BTreeMap<String, String>,
    /// The English wording.
    #[serde(rename = "message")]
    pub english: String,
    /// The wording in other languages, by their codes.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, String>")]
    pub translations: BTreeMap<Language, String>,
}

impl Message {
    pub fn text(&self, language: Language) -> String {
        self.translations.get(&language).unwrap_or(&self.english).clone()
    }

    /// Passes every wording and parameter through a function, such as a redactor.
    pub fn map_texts(mut self, change: impl Fn(&str) -> String) -> Self {
        self.english = change(&self.english);
        for text in self.params.values_mut().chain(self.translations.values_mut()) {
            *text = change(text);
        }
        self
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.english)
    }
}

pub enum Parameter {
    Text(String),
    /// A number chooses among plural forms.
    Number(f64),
    /// A message within a message is worded in the language of the outer one.
    Message(Message),
}

impl Parameter {
    pub(crate) fn text(&self, language: Language) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
            Self::Message(message) => message.text(language),
        }
    }
}

/// A value that can be a message's parameter. Give anything else, such as a library's error, as its `to_string()`.
pub trait Argument {
    fn to_parameter(&self) -> Parameter;
}

impl<T: Argument + ?Sized> Argument for &T {
    fn to_parameter(&self) -> Parameter {
        (**self).to_parameter()
    }
}

impl Argument for str {
    fn to_parameter(&self) -> Parameter {
        Parameter::Text(self.to_owned())
    }
}

impl Argument for String {
    fn to_parameter(&self) -> Parameter {
        Parameter::Text(self.clone())
    }
}

impl Argument for Message {
    fn to_parameter(&self) -> Parameter {
        Parameter::Message(self.clone())
    }
}

macro_rules! number_arguments {
    ($($type:ty),*) => {$(
        impl Argument for $type {
            fn to_parameter(&self) -> Parameter {
                Parameter::Number(*self as f64)
            }
        }
    )*};
}

number_arguments!(u16, u32, u64, usize, i32, i64, f64);

/// Gives the start of a name that a user has sent, which is enough for a message to quote.
pub fn excerpt(name: &str) -> String {
    name.chars().take(MAX_EXCERPT_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use crate::{Language, message};

    #[test]
    fn a_nested_message_follows_the_language_of_the_outer_one_and_a_parameter_stays_text() {
        let cause = message!("chat_not_found", id = "{ $id }");
        let outer = message!("last_good_file_in_use", cause);
        assert_eq!((&*outer.reason, &*outer.params["id"]), ("chat_not_found", "{ $id }"));
        assert!(outer.english.starts_with("There is no chat `{ $id }`."), "{outer}");
        assert!(outer.text(Language::Russian).starts_with("Чат не найден"), "{outer:?}");
    }
}
