//! The types of contract that an assistant knows, and telling which one a message is about.

use std::collections::BTreeMap;

use include_dir::{Dir, include_dir};
use serde::Deserialize;
use sufler_domain::{Argument, Error, ErrorCode, Result, message};
use sufler_lang::{Classifier, Word, normalized};

use crate::{
    MESSAGES,
    phrase::Message,
    profile::{Kind, Profile, Section},
    vocabulary::Cue,
};

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/contracts");

const COMMON: &str = "common";
pub(crate) const FALLBACK: &str = "other";

macro_rules! examples {
    ($($label:expr => $file:literal),*) => {
        [$(($label, include_str!(concat!("../data/examples/", $file, ".txt")))),*]
    };
}

const ANSWERS: [(Kind, &str); 6] = examples![
    Kind::Parties => "parties", Kind::Price => "price", Kind::Term => "term", Kind::Delivery => "delivery",
    Kind::Liability => "liability", Kind::Termination => "termination"
];
const ASIDES: [(Aside, &str); 3] =
    examples![Aside::Talk => "aside", Aside::Undecided => "undecided", Aside::Question => "question"];

/// How many words may part a type's name from «договор».
const NEAR: usize = 3;
/// What a type's name adds to its odds when it stands in a description, where it may mean something else.
const NAMED_IN_PASSING: f32 = 3.0;

/// What a phrase may be when it gives no term.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aside {
    Talk,
    Undecided,
    Question,
}

pub(crate) struct Catalog {
    pub(crate) profiles: Vec<Profile>,
    classifier: Classifier,
    /// For each profile, the classifier's classes: of its deals, and of each of its fields and then each aside.
    deals: Vec<Vec<usize>>,
    answers: Vec<Vec<Vec<usize>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Common {
    sections: Vec<Section>,
}

fn invalid(id: &str, cause: impl Argument) -> Error {
    ErrorCode::InvalidSettings.with(message!(MESSAGES, "contract_type_invalid", id, cause))
}

impl Catalog {
    /// `own` has the names and texts of an owner's files, which replace built-in ones of the same name.
    pub(crate) fn load(own: &[(String, String)]) -> Result<Self> {
        let built_in = BUILT_IN
            .files()
            .filter_map(|file| file.path().to_str().zip(file.contents_utf8()));
        let files = built_in.chain(own.iter().map(|(name, text)| (name.as_str(), text.as_str())));
        let mut files: BTreeMap<_, _> = files
            .filter_map(|(name, text)| Some((name.strip_suffix(".toml")?, text)))
            .collect();
        let common: Common = toml::from_str(files.remove(COMMON).unwrap_or_default())
            .map_err(|error| invalid(COMMON, error.to_string()))?;

        let mut classifier = Classifier::default();
        let general = ANSWERS.map(|(kind, list)| (kind, classifier.learn(list.lines())));
        let asides = ASIDES.map(|(_, list)| vec![classifier.learn(list.lines())]);
        let mut catalog = Self {
            profiles: Vec::new(),
            classifier,
            deals: Vec::new(),
            answers: Vec::new(),
        };
        for (id, text) in files {
            let mut profile: Profile = toml::from_str(text).map_err(|error| invalid(id, error.to_string()))?;
            profile.id = id.into();
            profile.complete(&common.sections).map_err(|cause| invalid(id, cause))?;
            let mut learn = |first: &String, rest: &[String]| {
                catalog
                    .classifier
                    .learn([first].into_iter().chain(rest).map(String::as_str))
            };
            catalog.deals.push(vec![learn(&profile.name, &profile.examples)]);
            let fields = profile.fields.iter().map(|field| {
                let shared = general
                    .iter()
                    .filter(|(kind, _)| *kind == field.kind)
                    .map(|(_, class)| *class);
                shared.chain([learn(&field.example, &field.answers)]).collect()
            });
            catalog.answers.push(fields.chain(asides.clone()).collect());
            catalog.profiles.push(profile);
        }
        Ok(catalog)
    }

    pub(crate) fn examples(&self) -> &[String] {
        self.classifier.examples()
    }

    pub(crate) fn profile(&self, id: &str) -> Option<&Profile> {
        self.profiles.iter().find(|profile| profile.id == id)
    }

    /// The logarithm of the probability that a phrase answers each of the profile's fields, and that it is each aside.
    pub(crate) fn weigh(
        &self,
        profile: &Profile,
        text: &str,
        resemblance: Option<&[f32]>,
    ) -> (Vec<f32>, Vec<(Aside, f32)>) {
        let index = self
            .profiles
            .iter()
            .position(|known| known.id == profile.id)
            .unwrap_or_default();
        let mut fields = self.classifier.weigh(text, resemblance, &self.answers[index]);
        let asides = fields.split_off(profile.fields.len());
        (fields, ASIDES.iter().map(|(aside, _)| *aside).zip(asides).collect())
    }

    /// The type that a message names. Unless the type was `asked` for, the name must stand by «договор», or alone.
    pub(crate) fn named(&self, message: &Message, asked: bool) -> Option<&Profile> {
        let mut best: Option<(&Profile, (usize, isize, bool))> = None;
        for (number, words) in message.phrases.iter().map(|phrase| &phrase.words).enumerate() {
            let is_idle = |at: usize| !words[at].is_content() || Cue::Padding.hold(&words[at]);
            for (profile, name) in self
                .profiles
                .iter()
                .flat_map(|profile| profile.names.matches(words).map(move |name| (profile, name)))
            {
                let around = name[0].saturating_sub(NEAR)..(name[name.len() - 1] + 2).min(words.len());
                let alone = (number == 0 || number + 1 == message.phrases.len() && words.len() > name.len())
                    && (0..words.len()).all(|at| name.contains(&at) || is_idle(at));
                let telling = name.iter().filter(|at| !Cue::Contract.hold(&words[**at])).count();
                // Of equals the earlier wins, and a type of its own beats the fallback.
                let rank = (
                    telling,
                    -((number * 100 + name[name.len() - 1]) as isize),
                    profile.id != FALLBACK,
                );
                if (asked || alone || Cue::Contract.occur_in(&words[around]))
                    && best.is_none_or(|(_, best)| rank > best)
                {
                    best = Some((profile, rank));
                }
            }
        }
        best.map(|(profile, _)| profile)
    }

    /// Of the nearest of a type's examples.
    pub(crate) fn closeness_to_a_deal(&self, profile: &Profile, resemblance: &[f32]) -> f32 {
        let deals = self
            .profiles
            .iter()
            .zip(&self.deals)
            .filter(|(known, _)| known.id == profile.id)
            .flat_map(|(_, classes)| classes);
        deals
            .flat_map(|class| self.classifier.indexes(*class))
            .map(|index| resemblance[*index])
            .fold(0.0, f32::max)
    }

    /// Every type with the probability that `text` describes it, the likeliest first.
    pub(crate) fn described(&self, text: &str, words: &[Word], resemblance: Option<&[f32]>) -> Vec<(&Profile, f32)> {
        let odds = self
            .classifier
            .weigh(text, resemblance, &self.deals)
            .into_iter()
            .zip(&self.profiles);
        let odds = odds.map(|(odds, profile)| odds + NAMED_IN_PASSING * f32::from(profile.names.occur_in(words)));
        let mut ranked: Vec<_> = self
            .profiles
            .iter()
            .zip(normalized(odds.collect()).into_iter().map(f32::exp))
            .collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }
}
