//! A set of Fluent files in both languages.

use std::collections::BTreeMap;

use fluent_bundle::{FluentArgs, FluentResource, concurrent::FluentBundle};
use include_dir::Dir;

use crate::{Language, Message, Parameter};

pub struct Catalogue {
    english: FluentBundle<FluentResource>,
    russian: FluentBundle<FluentResource>,
}

impl Catalogue {
    /// Loads a built-in folder that has the subfolders `en` and `ru`.
    pub fn new(locales: &Dir<'_>) -> Self {
        Self {
            english: bundle(locales, "en"),
            russian: bundle(locales, "ru"),
        }
    }

    /// Use the [`message!`](crate::message) macro, whose calls a test compares with the files.
    ///
    /// A message whose `cause` is another message only says where that happened, so it keeps the cause's reason.
    pub fn message(&self, reason: &str, parameters: Vec<(&str, Parameter)>) -> Message {
        let mut root_reason = reason;
        let mut params = BTreeMap::new();
        for (name, parameter) in &parameters {
            if let ("cause", Parameter::Message(cause)) = (*name, parameter) {
                root_reason = &cause.reason;
                params.extend(cause.params.clone());
            } else {
                params.insert((*name).to_owned(), parameter.text(Language::English));
            }
        }
        let russian = self.word(Language::Russian, reason, &parameters);
        Message {
            reason: root_reason.to_owned(),
            params,
            english: self.word(Language::English, reason, &parameters),
            translations: BTreeMap::from([(Language::Russian, russian)]),
        }
    }

    fn word(&self, language: Language, reason: &str, parameters: &[(&str, Parameter)]) -> String {
        let bundle = language.say(&self.russian, &self.english);
        let pattern = bundle.get_message(reason).and_then(|message| message.value());
        debug_assert!(pattern.is_some(), "the catalogue lacks {reason}");
        let Some(pattern) = pattern else {
            return reason.to_owned();
        };
        let mut arguments = FluentArgs::new();
        for (name, parameter) in parameters {
            match parameter {
                Parameter::Number(number) => arguments.set(*name, *number),
                other => arguments.set(*name, other.text(language)),
            }
        }
        let mut errors = Vec::new();
        let text = bundle.format_pattern(pattern, Some(&arguments), &mut errors);
        debug_assert!(errors.is_empty(), "{reason}: {errors:?}");
        text.into_owned()
    }
}

fn bundle(locales: &Dir<'_>, locale: &str) -> FluentBundle<FluentResource> {
    let mut bundle = FluentBundle::new_concurrent(vec![locale.parse().expect("a built-in locale is valid")]);
    // The marks that isolate a parameter are for right-to-left scripts, and would end up in logs and terminals.
    bundle.set_use_isolating(false);
    for file in locales.get_dir(locale).expect("a catalogue has both languages").files() {
        let source = file.contents_utf8().expect("a built-in file is UTF-8").to_owned();
        let resource = FluentResource::try_new(source).expect("a built-in file is valid Fluent");
        bundle.add_resource(resource).expect("no reason is defined twice");
    }
    bundle
}
