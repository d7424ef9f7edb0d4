//! One turn: the state that it starts from, and which part of the skill answers it.

use jiff::{civil::Date, tz::TimeZone};
use serde::Serialize;
use sufler_domain::{Block, ErrorCode, Host, Message, Reply, Result, Turn, message};
use sufler_lang::language_of;

use crate::{
    Draft, MESSAGES, Style,
    assemble::{Contract, assemble},
    deal::Deal,
    migration, model,
    profile::{Field, Kind, Profile},
    reader::{Order, Tagged},
    state::{Addendum, State},
    vocabulary::Cue,
};

/// Every reply stores the whole contract, so without an end to its length a chat would grow with the square of its own.
const MAX_OWN_CHARS: usize = 40_000;
const MAX_RECORDS: usize = 300;
const MAX_MESSAGE_CHARS: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Question,
    Skeleton,
    Edited,
    Paper,
    Clarify,
    SmallTalk,
    Unsupported,
}

pub(crate) struct Answer {
    pub(crate) outcome: Outcome,
    pub(crate) text: String,
    pub(crate) choices: Vec<String>,
    /// A paper other than the contract.
    pub(crate) paper: Option<Block>,
    /// Whether the reply carries the contract.
    pub(crate) has_contract: bool,
}

impl Outcome {
    pub(crate) fn with(self, text: impl Into<String>) -> Answer {
        Answer {
            outcome: self,
            text: text.into(),
            choices: Vec::new(),
            paper: None,
            has_contract: matches!(self, Self::Skeleton | Self::Edited),
        }
    }
}

pub(crate) struct Conversation<'a> {
    pub(crate) skill: &'a Draft,
    pub(crate) host: &'a dyn Host,
    pub(crate) text: &'a str,
    /// It is empty for a message that is too long to read.
    pub(crate) tagged: Tagged,
    pub(crate) today: Date,
    pub(crate) state: State,
}

impl<'a> Conversation<'a> {
    pub(crate) fn new(skill: &'a Draft, turn: &'a Turn, host: &'a dyn Host) -> Result<Self> {
        let today = TimeZone::system().to_datetime(turn.now).date();
        let mut state: State = turn.state()?;
        if let Some(id) = &state.document_type
            && skill.catalog.profile(id).is_none()
        {
            return Err(ErrorCode::NotFound.with(message!(MESSAGES, "contract_type_gone", id)));
        }
        if turn.state.as_ref().is_some_and(migration::is_needed) {
            migration::upgrade(turn.state()?, &mut state, &skill.catalog, today);
        }
        // A name or a figure in another script is no change of language.
        if state.document_type.is_none() || turn.text.split_whitespace().count() > 3 {
            state.language = language_of(&turn.text).unwrap_or(state.language);
        }
        let is_readable = turn.text.chars().count() <= MAX_MESSAGE_CHARS;
        Ok(Self {
            skill,
            host,
            text: &turn.text,
            tagged: Tagged::new(if is_readable { &turn.text } else { "" }),
            today,
            state,
        })
    }

    pub(crate) async fn reply(mut self) -> Result<Reply> {
        let before = self.state.clone();
        let mut answer = self.answer().await;
        let is_too_long = self.state.deal.own_text_length() > MAX_OWN_CHARS.max(before.deal.own_text_length());
        if is_too_long || self.state.deal.records.len() > MAX_RECORDS {
            self.state = before;
            answer = Outcome::Clarify.with(self.say(message!(
                MESSAGES,
                "too_much_text",
                limit = MAX_OWN_CHARS,
                records = MAX_RECORDS
            )));
        }
        if answer.outcome != Outcome::Question || self.profile().is_none() {
            self.host.record(model::unsent_reply()).await;
        }
        Ok(self.finish(answer))
    }

    async fn answer(&mut self) -> Answer {
        if self.text.chars().count() > MAX_MESSAGE_CHARS {
            return Outcome::Clarify.with(self.say(message!(MESSAGES, "message_too_long", limit = MAX_MESSAGE_CHARS)));
        }
        if self.tagged.has(Order::Foreign) {
            return Outcome::Unsupported.with(self.say(message!(MESSAGES, "foreign_law")));
        }
        if self.tagged.has(Order::Review) {
            return Outcome::Unsupported.with(self.say(message!(MESSAGES, "no_review")));
        }
        if self.wants_another() {
            self.state = State {
                language: self.state.language,
                style: self.state.style,
                ..State::default()
            };
        }
        if self.tagged.has(Order::Addendum) && self.state.reason.is_none() {
            self.state.addendum = Some(Addendum { signed: None });
        }
        self.state.message_count += 1;
        match self
            .profile()
            .filter(|_| self.state.reason.is_some() && self.corrected_type().is_none())
        {
            Some(profile) => self.revise(profile).await,
            None => self.interview().await,
        }
    }

    /// «Новый договор» starts over. So does naming another type, or another contract to amend, once one is written.
    fn wants_another(&self) -> bool {
        let phrases = self.tagged.phrases();
        let named = self.skill.catalog.named(&phrases, false);
        let names_another = named.is_some_and(|named| self.state.document_type.as_ref() != Some(&named.id))
            && phrases.iter().any(|words| {
                Cue::WantsContract.occur_in(words) || Cue::Contract.occur_in(&words[..words.len().min(2)])
            });
        let number = self.state.deal.value("number").and_then(|number| number.text());
        let mut numbers = self.tagged.spans.iter().filter(|span| span.role == "number");
        let amends_another = self.tagged.has(Order::Addendum)
            && (number.is_some_and(|own| numbers.any(|span| !self.text[span.bytes.clone()].contains(own)))
                || named.is_some_and(|named| self.state.document_type.as_ref() != Some(&named.id)));
        let is_edit = self
            .tagged
            .spans
            .iter()
            .any(|span| span.role == "remove" || span.role == "add");
        self.tagged.has(Order::New) && self.state.document_type.is_some()
            || self.state.reason.is_some()
                && !is_edit
                && self.corrected_type().is_none()
                && (names_another || amends_another)
    }

    pub(crate) fn profile(&self) -> Option<&'a Profile> {
        self.skill.catalog.profile(self.state.document_type.as_ref()?)
    }

    pub(crate) fn say(&self, message: Message) -> String {
        message.text(self.state.language)
    }

    /// Gives a type's text in the user's language, if it has one.
    pub(crate) fn either<'t>(&self, russian: &'t str, english: &'t Option<String>) -> &'t str {
        self.state.language.say(russian, english.as_deref().unwrap_or(russian))
    }

    pub(crate) fn style(&self) -> Style {
        self.state.style.unwrap_or(self.skill.style)
    }

    pub(crate) fn contract(&self, profile: &'a Profile) -> Contract<'a> {
        self.contract_of(profile, &self.state.deal)
    }

    pub(crate) fn contract_of(&self, profile: &'a Profile, deal: &Deal) -> Contract<'a> {
        assemble(profile, deal, self.style(), self.today)
    }

    /// An addendum to a contract that was made elsewhere needs only its parties.
    pub(crate) fn is_critical(&self, field: &Field) -> bool {
        field.critical && (!self.state.amends_another() || field.kind == Kind::Parties)
    }

    /// Gives the critical fields that nothing covers yet, less those that the user has declined.
    pub(crate) fn missing(&self, profile: &'a Profile) -> Vec<&'a Field> {
        let is_open =
            |field: &&Field| !self.state.deal.covers(field, profile) && !self.state.declined.contains(&field.id);
        profile
            .fields
            .iter()
            .filter(|field| self.is_critical(field))
            .filter(is_open)
            .collect()
    }
}
