//! One turn: the state that it starts from, and the output that every reply has.

use std::collections::BTreeSet;

use jiff::{civil::Date, tz::TimeZone};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sufler_domain::{Block, ErrorCode, Host, Phase, Reply, Result, Turn, message};
use sufler_lang::{Language, language_of, respell};

use crate::{
    Draft, MESSAGES, Style,
    assemble::{Contract, assemble},
    export::DOCUMENT_BLOCK,
    facts::Facts,
    listen::Listener,
    model,
    paper::Section,
    phrase::Message,
    profile::{Field, Profile},
    vocabulary::Cue,
};

/// A pasted page is sorted by its words alone beyond this many phrases.
const MOST_EMBEDDED_PHRASES: usize = 40;
/// Every reply stores the whole contract, so without an end to its length a chat would grow with the square of its own.
const MAX_OWN_CHARS: usize = 40_000;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    pub(crate) document_type: Option<String>,
    pub(crate) style: Option<Style>,
    pub(crate) language: Language,
    /// What was said before the type was known, to be read once it is.
    pub(crate) opening: Vec<String>,
    /// One for each question asked.
    pub(crate) qa_context: Vec<Exchange>,
    pub(crate) facts: Facts,
    /// The facts before the last edit, for «верни как было».
    pub(crate) earlier: Option<Facts>,
    pub(crate) declined: BTreeSet<String>,
    /// Fields that were asked for and passed over once.
    pub(crate) passed_over: BTreeSet<String>,
    /// Why the interview ended, once it has.
    pub(crate) reason: Option<Reason>,
    /// Pasted details that wait for the user to say whose they are.
    pub(crate) unclaimed: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Exchange {
    pub(crate) question: String,
    pub(crate) fields: Vec<String>,
    pub(crate) answer: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reason {
    Covered,
    OnlyDeclinedLeft,
    HardLimit,
    UserStopped,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Question,
    Skeleton,
    Edited,
    Clarify,
    SmallTalk,
    Unsupported,
}

pub(crate) struct Answer {
    pub(crate) outcome: Outcome,
    pub(crate) text: String,
    pub(crate) choices: Vec<String>,
}

impl Outcome {
    pub(crate) fn with(self, text: impl Into<String>) -> Answer {
        Answer {
            outcome: self,
            text: text.into(),
            choices: Vec::new(),
        }
    }
}

pub(crate) struct Conversation<'a> {
    pub(crate) skill: &'a Draft,
    pub(crate) host: &'a dyn Host,
    pub(crate) text: &'a str,
    pub(crate) today: Date,
    pub(crate) state: State,
}

impl<'a> Conversation<'a> {
    pub(crate) fn new(skill: &'a Draft, turn: &'a Turn, host: &'a dyn Host) -> Result<Self> {
        let mut state: State = turn.state()?;
        // A name or a figure in another script is no change of language.
        if state.document_type.is_none() || turn.text.split_whitespace().count() > 3 {
            state.language = language_of(&turn.text).unwrap_or(state.language);
        }
        if let Some(id) = state
            .document_type
            .as_ref()
            .filter(|id| skill.catalog.profile(id).is_none())
        {
            return Err(ErrorCode::NotFound.with(message!(MESSAGES, "contract_type_gone", id)));
        }
        Ok(Self {
            skill,
            host,
            text: &turn.text,
            today: TimeZone::system().to_datetime(turn.now).date(),
            state,
        })
    }

    pub(crate) async fn reply(mut self) -> Result<Reply> {
        let message = Message::new(self.text);
        if self.wants_another(&message) {
            self.state = State {
                language: self.state.language,
                style: self.state.style,
                ..State::default()
            };
        }
        let before = self.state.clone();
        let mut answer = match self.profile().filter(|_| self.state.reason.is_some()) {
            _ if message.has(Cue::ForeignLaw) => Outcome::Unsupported.with(self.say(
                "Я составляю договоры только по праву Российской Федерации. Для другой юрисдикции нужен местный юрист. Если подойдёт российское право, опишите сделку ещё раз.",
                "I only draft contracts under Russian law. Another jurisdiction needs a local lawyer. If Russian law will do, describe the deal again.",
            )),
            Some(profile) => self.revise(profile, &message).await,
            None => self.interview(&message).await,
        };
        if self.state.facts.own_text_length() > MAX_OWN_CHARS.max(before.facts.own_text_length()) {
            let refusal = message!(MESSAGES, "too_much_text", limit = MAX_OWN_CHARS);
            answer = Outcome::Clarify.with(refusal.text(self.state.language));
            self.state = before;
        }
        if answer.outcome != Outcome::Question || self.profile().is_none() {
            self.host.record(model::unsent_reply()).await;
        }
        Ok(self.finish(answer))
    }

    /// «Новый договор», or, once one is written, «теперь нужен договор аренды».
    fn wants_another(&self, message: &Message) -> bool {
        let is_edit = [Cue::Add, Cue::Remove, Cue::Show, Cue::Done]
            .into_iter()
            .any(|cue| message.has(cue));
        let names_another = self
            .skill
            .catalog
            .named(message, false)
            .is_some_and(|named| self.state.document_type.as_ref() != Some(&named.id));
        self.state.reason.is_some()
            && !is_edit
            && (message.has(Cue::Anew) || names_another && message.has(Cue::Contract))
    }

    pub(crate) fn profile(&self) -> Option<&'a Profile> {
        self.skill.catalog.profile(self.state.document_type.as_ref()?)
    }

    pub(crate) fn say<T>(&self, russian: T, english: T) -> T {
        self.state.language.say(russian, english)
    }

    /// A profile's text in the user's language, if it has one.
    pub(crate) fn either<'t>(&self, russian: &'t str, english: &'t Option<String>) -> &'t str {
        self.say(russian, english.as_deref().unwrap_or(russian))
    }

    pub(crate) fn label<'t>(&self, field: &'t Field) -> &'t str {
        self.either(&field.label, &field.label_en)
    }

    pub(crate) fn style(&self) -> Style {
        self.state.style.unwrap_or(self.skill.style)
    }

    pub(crate) fn contract(&self, profile: &'a Profile) -> Contract<'a> {
        assemble(profile, &self.state.facts, self.style())
    }

    pub(crate) fn listener<'l>(&self, profile: &'l Profile, asked: &'l [String]) -> Listener<'l>
    where
        'a: 'l,
    {
        Listener {
            catalog: &self.skill.catalog,
            profile,
            today: self.today,
            asked,
            editing: self.state.reason.is_some(),
        }
    }

    pub(crate) async fn weigh(&self, message: &mut Message) {
        for phrase in message.phrases.iter_mut().take(MOST_EMBEDDED_PHRASES) {
            phrase.resemblance = self.host.similarity_to_examples(&respell(&phrase.text)).await;
        }
    }

    /// The critical fields that nothing covers yet, less those that the user has declined.
    pub(crate) fn missing(&self, profile: &'a Profile) -> Vec<&'a Field> {
        let is_open = |field: &&Field| !self.state.facts.covers(field) && !self.state.declined.contains(&field.id);
        profile
            .fields
            .iter()
            .filter(|field| field.critical)
            .filter(is_open)
            .collect()
    }

    fn finish(self, Answer { outcome, text, choices }: Answer) -> Reply {
        let (state, profile) = (&self.state, self.profile());
        let fields = profile.map_or(&[][..], |profile| &profile.fields);
        let ids = |test: &dyn Fn(&Field) -> bool| {
            fields
                .iter()
                .filter(|field| test(field))
                .map(|field| field.id.as_str())
                .collect::<Vec<_>>()
        };
        let (covered, missing) = (
            ids(&|field| state.facts.covers(field)),
            ids(&|field| field.critical && !state.facts.covers(field)),
        );
        self.host.note(Phase::Post, "fields", json!({"type": state.document_type, "covered": covered, "missing": missing, "declined": state.declined, "questions": state.qa_context.len(), "limit": self.skill.hard_limit}));

        let checklist = fields.iter().map(|field| {
            let status = if state.facts.covers(field) { "covered" } else if state.declined.contains(&field.id) { "declined" } else { "missing" };
            json!({"id": field.id, "label": self.label(field), "critical": field.critical, "status": status, "quotes": state.facts.quotes(field)})
        });
        let paper = profile
            .filter(|_| state.reason.is_some())
            .map(|profile| self.contract(profile).paper);
        let skeleton = paper.as_ref().map(|paper| {
            let section = |section: &Section| {
                json!({"id": section.id, "title": section.title, "items": section.clauses.iter().map(|clause| clause.text()).collect::<Vec<_>>()})
            };
            json!({"sections": paper.sections.iter().map(section).collect::<Vec<_>>()})
        });
        let question = state.qa_context.last().filter(|_| outcome == Outcome::Question);
        let output = [
            ("outcome", json!(outcome)),
            ("document_type", json!(state.document_type)),
            ("jurisdiction", json!("РФ")),
            ("style", json!(self.style())),
            ("question", json!(question.map(|asked| &asked.question))),
            ("asked_fields", json!(question.map_or(&[][..], |asked| &asked.fields))),
            ("covered_fields", json!(covered)),
            ("missing_fields", json!(missing)),
            ("fields", checklist.collect()),
            ("is_complete", json!(state.reason.is_some())),
            ("reason", json!(state.reason)),
            ("skeleton", json!(skeleton)),
        ];
        let shows_paper = matches!(outcome, Outcome::Skeleton | Outcome::Edited);
        let blocks = paper.filter(|_| shows_paper).map(|paper| DOCUMENT_BLOCK.block(&paper));
        Reply {
            blocks: blocks
                .into_iter()
                .chain((!choices.is_empty()).then_some(Block::Choices { choices }))
                .collect(),
            output: output.into_iter().map(|(key, value)| (key.to_owned(), value)).collect(),
            state: Some(json!(state)),
            ..Reply::text(text)
        }
    }
}
