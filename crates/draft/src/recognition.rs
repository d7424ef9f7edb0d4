//! Telling which type of contract is wanted, and asking if that isn't clear.

use serde_json::json;
use sufler_domain::{Phase, message};
use sufler_lang::{Class, Word, capitalised, respell, words};

use crate::{
    MESSAGES,
    catalog::FALLBACK,
    conversation::{Answer, Conversation, Outcome},
    model::Recognition,
    profile::Profile,
    reader::{Act, Order, Tagged},
    state::Exchange,
    vocabulary::Cue,
};

pub(crate) const DOCUMENT_TYPE: &str = "document_type";
const TYPES_OFFERED: usize = 4;
/// How likely a described type must be to go unconfirmed. A wrong guess costs a contract, and asking costs a question.
const SURE_OF_TYPE: f32 = 0.97;
/// With no questions left, a type that is this likely is better than the general frame.
const LIKELY_TYPE: f32 = 0.5;
/// A message with fewer words than this, and none about a contract, is only talk.
const MIN_STORY_WORDS: usize = 8;

impl<'a> Conversation<'a> {
    /// Gives the type that the message puts in the place of the current one. Once a contract is written, only a type
    /// that was guessed can be corrected, and only by a message that says nothing else.
    pub(crate) fn corrected_type(&self) -> Option<&'a Profile> {
        let catalog = &self.skill.catalog;
        let phrases = self.tagged.phrases();
        let current = self.state.document_type.as_ref()?;
        let named = catalog.named(&phrases, false).filter(|named| named.id != *current)?;
        let is_narrowed = self
            .profile()?
            .takes_over
            .as_ref()
            .is_some_and(|rule| rule.from == named.id);
        if is_narrowed || !phrases.iter().any(|words| Cue::Contract.occur_in(words)) {
            return None;
        }
        let was_named = || {
            self.state.said.iter().any(|said| {
                catalog
                    .named(&Tagged::new(&said.text).phrases(), said.asked == [DOCUMENT_TYPE])
                    .is_some()
            })
        };
        let insists = phrases
            .iter()
            .flatten()
            .any(|word| word.is_negation() || Cue::Need.hold(word));
        let is_correction = match self.state.reason {
            None => insists || !was_named(),
            Some(_) => self.tagged.spans.is_empty() && !insists && !was_named(),
        };
        is_correction.then_some(named)
    }

    /// Gives the type, or else the reply that asks for it.
    pub(crate) async fn recognise(&mut self, was_asked: bool, must_decide: bool) -> Result<&'a Profile, Answer> {
        let catalog = &self.skill.catalog;
        if let Some(named) = catalog.named(&self.tagged.phrases(), was_asked) {
            self.host.note(Phase::Pre, "document_type", json!({"named": named.id}));
            return Ok(named);
        }
        let story = respell(&self.state.texts().join(". "));
        let words = words(&story);
        let gists: Vec<String> = self.state.texts().iter().map(|text| Tagged::new(text).gist()).collect();
        let gist = respell(&gists.join(". "));
        let ranked = catalog.described(&gist, &words, self.host.similarity_to_examples(&gist).await.as_deref());
        let (likeliest, probability) = ranked[0];
        let odds = ranked
            .iter()
            .take(TYPES_OFFERED)
            .map(|(profile, probability)| (profile.id.clone(), json!(probability)));
        self.host.note(Phase::Pre, "document_type", odds.collect());
        let tells = self.tagged.act == Act::Tell || self.state.said.len() > 1;
        let says_something = tells && words.iter().any(|word| tells_of_a_deal(likeliest, word));
        if says_something
            && probability >= SURE_OF_TYPE
            && (likeliest.id != FALLBACK || likeliest.names.occur_in(&words))
        {
            return Ok(likeliest);
        }
        if says_something && let Some(proposed) = self.host.ask(Recognition { catalog, said: &story }).await {
            return Ok(proposed);
        }
        if must_decide {
            let is_likely = says_something && probability >= LIKELY_TYPE;
            return Ok(catalog.profile(FALLBACK).filter(|_| !is_likely).unwrap_or(likeliest));
        }
        let mut offered: Vec<&Profile> = Vec::new();
        for (rank, (profile, _)) in ranked.iter().enumerate() {
            if !says_something || rank < TYPES_OFFERED || profile.id == FALLBACK {
                offered.push(profile);
            }
        }
        offered.sort_by_key(|profile| (profile.id == FALLBACK, (!says_something).then_some(&profile.name)));
        let wants_one = Cue::Contract.occur_in(&words) || Cue::Need.occur_in(&words) || self.state.addendum.is_some();
        let is_talk =
            !says_something && !was_asked && (!wants_one && words.len() < MIN_STORY_WORDS || self.asks_for_a_paper());
        Err(self.ask_for_type(&offered, says_something, is_talk))
    }

    fn asks_for_a_paper(&self) -> bool {
        [Order::Act, Order::Invoice, Order::Specification]
            .into_iter()
            .any(|order| self.tagged.has(order))
    }

    fn ask_for_type(&mut self, offered: &[&Profile], says_something: bool, is_talk: bool) -> Answer {
        let names: Vec<&str> = offered
            .iter()
            .map(|profile| profile.name_in(self.state.language))
            .collect();
        let choices = names.iter().map(|name| capitalised(name)).collect();
        if is_talk {
            self.state.said.pop();
            let offer = if self.asks_for_a_paper() {
                message!(MESSAGES, "paper_needs_contract")
            } else {
                message!(MESSAGES, "introduction")
            };
            return Answer {
                choices,
                ..Outcome::SmallTalk.with(self.say(offer))
            };
        }
        let question = self.say(match names.split_last() {
            _ if self.state.addendum.is_some() => message!(MESSAGES, "ask_type_to_amend"),
            Some((last, rest)) if says_something => {
                message!(MESSAGES, "ask_type_among", types = rest.join(", "), last = *last)
            }
            _ => message!(MESSAGES, "ask_type"),
        });
        let text = format!("{question} {}", self.say(message!(MESSAGES, "ask_type_hint")));
        self.state.qa_context.push(Exchange {
            question,
            fields: vec![DOCUMENT_TYPE.into()],
            answer: None,
        });
        Answer {
            choices,
            ..Outcome::Question.with(text)
        }
    }

    /// «Договор аренды» turns out to be for a flat, and for someone who can live in one.
    pub(crate) fn narrowed(&self, profile: &'a Profile) -> &'a Profile {
        let deal = &self.state.deal;
        let names: Vec<&str> = deal
            .records("item")
            .filter_map(|item| item.value("item.name")?.text())
            .collect();
        let subject = words(&names.join("; "));
        let takes_over = |other: &&Profile| {
            let fits =
                |side| !other.role(side).is_person || deal.parties.on(side).is_none_or(|party| !party.is_business());
            let rule = other
                .takes_over
                .as_ref()
                .filter(|_| other.sides().into_iter().all(fits));
            rule.is_some_and(|rule| rule.from == profile.id && rule.subjects.occur_in(&subject))
        };
        self.skill.catalog.profiles.iter().find(takes_over).unwrap_or(profile)
    }
}

fn tells_of_a_deal(likeliest: &Profile, word: &Word) -> bool {
    let is_general = [
        Cue::Generic,
        Cue::Padding,
        Cue::Trader,
        Cue::SelfEmployed,
        Cue::Individual,
    ]
    .iter()
    .any(|cue| cue.hold(word));
    let is_of_type = likeliest.names.hold(word)
        || likeliest
            .roles
            .iter()
            .any(|role| role.nouns.hold(word) || role.verbs.hold(word));
    let is_thing = matches!(word.class, Class::Noun | Class::Name) && word.is_subject();
    is_of_type || Cue::Transfer.hold(word) || is_thing && !is_general
}

/// Gives «Договор хранения», if the user has called a deal of no known type so.
pub(crate) fn own_title(fallback: &Profile, text: &str) -> Option<String> {
    let words = words(text);
    let name = fallback
        .names
        .matches(&words)
        .filter_map(|name| name.last().copied())
        .min()?;
    let is_title = name > 0 && Cue::Contract.hold(&words[name - 1]) && words[name].class == Class::Noun;
    is_title.then(|| format!("{} {}", fallback.title, words[name].form))
}
