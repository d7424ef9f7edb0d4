//! The types of contract that an assistant knows, and telling which one a message is about.

use std::collections::BTreeMap;

use include_dir::{Dir, include_dir};
use serde::Deserialize;
use sufler_domain::{Argument, Error, ErrorCode, Result, message};
use sufler_lang::{Class, Classifier, Word, normalized};

use crate::{
    MESSAGES,
    profile::{Profile, Section},
    vocabulary::Cue,
    word_template::WordTemplate,
};

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/contracts");

const COMMON: &str = "common";
pub(crate) const FALLBACK: &str = "other";

/// How many words may part a type's name from «договор».
const NEAR: usize = 3;
/// What a type's name, a role's name or a role's verb adds to its odds when it stands in a description, where it may mean something else.
const NAMED_IN_PASSING: f32 = 3.0;

pub(crate) struct Catalog {
    pub(crate) profiles: Vec<Profile>,
    classifier: Classifier,
    /// For each profile, the classifier's classes of its deals.
    deals: Vec<Vec<usize>>,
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

        let mut catalog = Self {
            profiles: Vec::new(),
            classifier: Classifier::default(),
            deals: Vec::new(),
        };
        for (id, text) in files {
            let mut profile: Profile = toml::from_str(text).map_err(|error| invalid(id, error.to_string()))?;
            profile.id = id.into();
            profile.is_owners = !BUILT_IN.contains(format!("{id}.toml"));
            profile.complete(&common.sections).map_err(|cause| invalid(id, cause))?;
            let examples = [&profile.name].into_iter().chain(&profile.examples);
            catalog
                .deals
                .push(vec![catalog.classifier.learn(examples.map(String::as_str))]);
            catalog.profiles.push(profile);
        }
        Ok(catalog)
    }

    /// Gives the built-in types as their files have them, with no shared clauses.
    pub(crate) fn built_in() -> Vec<Profile> {
        let texts = BUILT_IN.files().filter_map(|file| file.contents_utf8());
        texts.filter_map(|text| toml::from_str(text).ok()).collect()
    }

    /// Gives a type an owner's Word template. `id` is the file's name without its extension.
    pub(crate) fn add_word_template(&mut self, id: &str, file: Vec<u8>) -> Result<()> {
        let invalid = |cause: sufler_domain::Message| {
            ErrorCode::InvalidSettings.with(message!(MESSAGES, "template_invalid", id, cause))
        };
        let profile = self.profiles.iter_mut().find(|profile| profile.id == id);
        let profile = profile.ok_or_else(|| invalid(message!(MESSAGES, "template_type_unknown")))?;
        WordTemplate::read(file)
            .and_then(|template| profile.set_word_template(template))
            .map_err(invalid)
    }

    pub(crate) fn examples(&self) -> &[String] {
        self.classifier.examples()
    }

    pub(crate) fn profile(&self, id: &str) -> Option<&Profile> {
        self.profiles.iter().find(|profile| profile.id == id)
    }

    /// Gives the id of the asked field whose example answers some words are most like.
    pub(crate) fn likeliest_field<'p>(&self, profile: &'p Profile, asked: &[String], text: &str) -> Option<&'p String> {
        let fields: Vec<_> = profile
            .fields
            .iter()
            .filter(|field| asked.contains(&field.id))
            .collect();
        let mut classifier = Classifier::default();
        let mut classes = Vec::new();
        for field in &fields {
            classes.push(vec![
                classifier.learn([&field.example].into_iter().chain(&field.answers).map(String::as_str)),
            ]);
        }
        let odds = fields.into_iter().zip(classifier.weigh(text, None, &classes));
        odds.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(field, _)| &field.id)
    }

    /// The type that a message names. Unless the type was `asked` for, the name must stand by «договор», or alone.
    pub(crate) fn named(&self, phrases: &[Vec<Word>], asked: bool) -> Option<&Profile> {
        let mut best: Option<(&Profile, (usize, isize, bool))> = None;
        for (number, words) in phrases.iter().enumerate() {
            let is_idle = |at: usize| !words[at].is_content() || Cue::Padding.hold(&words[at]);
            for (profile, name) in self
                .profiles
                .iter()
                .flat_map(|profile| profile.names.matches(words).map(move |name| (profile, name)))
            {
                let around = name[0].saturating_sub(NEAR)..(name[name.len() - 1] + 2).min(words.len());
                let alone = (number == 0 || number + 1 == phrases.len() && words.len() > 1)
                    && (0..words.len()).all(|at| name.contains(&at) || is_idle(at));
                // «Аренда склада…» and «Услуги: …» open a message with the type's name.
                let opens = number == 0
                    && name[0] <= 1
                    && (0..name[0]).all(is_idle)
                    && words[name[0]].class != Class::Verb
                    && !words[name[0]].has("Case", "Acc");
                let telling = name.iter().filter(|at| !Cue::Contract.hold(&words[**at])).count();
                // Of equals the earlier wins, and a type of its own beats the fallback.
                let rank = (
                    telling,
                    -((number * 100 + name[name.len() - 1]) as isize),
                    profile.id != FALLBACK,
                );
                if (asked || alone || opens || Cue::Contract.occur_in(&words[around]))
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
        let odds = odds.map(|(odds, profile)| {
            let is_named =
                |role: &&crate::profile::Role| words.iter().any(|word| word.is(&sufler_lang::fold(&role.name)));
            let named_roles = profile.roles.iter().filter(is_named).count() as f32;
            let has_verb = profile.roles.iter().any(|role| role.verbs.occur_in(words));
            odds + NAMED_IN_PASSING * (f32::from(profile.names.occur_in(words)) + named_roles + f32::from(has_verb))
        });
        let mut ranked: Vec<_> = self
            .profiles
            .iter()
            .zip(normalized(odds.collect()).into_iter().map(f32::exp))
            .collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }
}
