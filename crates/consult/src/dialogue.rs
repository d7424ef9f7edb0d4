//! One turn: which move the message calls for. Code alone decides it.

mod answering;
mod contact;
mod tables;

use std::sync::Arc;

use serde::Serialize;
use serde_json::json;
use sufler_domain::{Block, Citation, Claim, Handoff, Host, Phase, Reply, Result, Table, Topic, TopicId, Turn};
use sufler_lang::{language_of, respell};

use crate::{
    Consult,
    alarm::{Alarm, alarm},
    booking::{Act, Context, Reading, Request},
    classifier::FITTED_EMBEDDER,
    intent::Intent,
    message::Message,
    phrases::{Phrase, Voice},
    state::{Awaiting, Stage, State},
    triggers::Cue,
    wording,
};

/// The probabilities from which a guessed intent is acted on.
const LIKELY: f32 = 0.6;
const SURE_OF_AN_ACT: f32 = 0.7;
const SURE_OF_A_STATEMENT: f32 = 0.85;
const SURE_OF_A_QUESTION: f32 = 0.995;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Answered,
    NotFound,
    Exhausted,
    #[default]
    SmallTalk,
    Lead,
    Handoff,
    Clarify,
}

/// A reply in the making. What it awaits from the user is in the state.
#[derive(Debug, Default)]
struct Move {
    outcome: Outcome,
    paragraphs: Vec<String>,
    citations: Vec<Citation>,
    offered_topic: Option<String>,
    offers_booking: bool,
    handoff: Option<Handoff>,
    choices: Vec<String>,
    table: Option<Table>,
    /// The topics whose words it has.
    quoted: Vec<TopicId>,
}

pub(crate) struct Dialogue<'a> {
    consult: &'a Consult,
    host: &'a dyn Host,
    turn: &'a Turn,
    message: Message,
    /// The message's vector, if the classifiers can read it.
    vector: Option<Arc<[f32]>>,
    /// What the message does to a booking.
    reading: Reading,
    /// The chat's requests before the message.
    earlier_requests: Vec<Request>,
    voice: Voice<'a>,
    state: State,
    /// What the previous reply asked.
    awaited: Option<Awaiting>,
    /// What the message probably is, unless the files have a sure answer to it.
    suspected: Option<Cue>,
    /// Whether the reply's prompt has been logged.
    prompted: bool,
}

impl<'a> Dialogue<'a> {
    pub(crate) async fn new(consult: &'a Consult, turn: &'a Turn, host: &'a dyn Host) -> Result<Self> {
        let mut state: State = turn.state()?;
        state.language = language_of(&respell(&turn.text)).unwrap_or(state.language);
        let (message, voice) = (
            Message::read(&turn.text, &consult.triggers),
            consult.phrases.voice(state.language, state.turns),
        );
        let context = Context::of(&state.requests, state.current_request, state.awaiting.as_ref());
        let vector = host.embedding(&message.text, FITTED_EMBEDDER).await;
        let mut reading = Reading::of(&turn.text, context, vector.as_deref());
        reading.compare_with(&state.requests);
        let mut dialogue = Self {
            reading,
            vector,
            earlier_requests: state.requests.clone(),
            consult,
            host,
            turn,
            message,
            voice,
            awaited: state.awaiting.take(),
            state,
            suspected: None,
            prompted: false,
        };
        // The file may have been edited, removed or deselected since the last turn.
        match dialogue.topic() {
            Some(topic) => {
                host.draw_on(&topic.id);
                dialogue.state.enter(topic, consult);
            }
            None => (dialogue.state.current_topics, dialogue.state.covered_topics) = Default::default(),
        }
        let headings = &dialogue.state.current_topics;
        dialogue
            .awaited
            .take_if(|awaited| matches!(awaited, Awaiting::Subsection { heading } if !headings.contains(heading)));
        Ok(dialogue)
    }

    /// It takes whatever no other skill wants, since it knows how to say that it doesn't know.
    pub(crate) async fn claim(mut self) -> Claim {
        const ANYTHING: f32 = 0.3;
        self.read_alarm().await;
        if self.answers_what_was_asked() {
            return Claim::Awaited;
        }
        if !self.turn.selected.is_empty() {
            return Claim::Likely(0.8);
        }
        let confidence = if self.message.asks() {
            self.search(false).await.confidence.max(self.confidence_in_rows())
        } else {
            0.0
        };
        let weight = if self.message.is_question() { 0.6 } else { 0.35 };
        let likelihood = ANYTHING + weight * confidence + 0.05 * f32::from(self.turn.is_current);
        if self.wants_staff() {
            return Claim::Likely(likelihood.max(0.65));
        }
        Claim::Likely(likelihood)
    }

    fn answers_what_was_asked(&self) -> bool {
        if !self.turn.is_current {
            return false;
        }
        match self.awaited {
            None => false,
            Some(Awaiting::Subsection { .. }) => !self.message.asks(),
            Some(_) => !self.message.asks() || !self.message.is_question(),
        }
    }

    fn wants_staff(&self) -> bool {
        let wants_booking = self.consult.booking && self.message.has(Cue::Booking);
        let changes_a_lead = self.turn.is_current
            && self.reading.context != Context::New
            && self.reading.act != Act::Other
            && self.reading.confidence >= SURE_OF_AN_ACT;
        self.message.has_any(&[Cue::Person, Cue::Emergency]) || wants_booking || changes_a_lead
    }

    pub(crate) async fn reply(mut self) -> Result<Reply> {
        let alarm = self.read_alarm().await;
        let (intent, probability) = self.read_intent().await;
        let mut cues: Vec<_> = self.message.cues.iter().map(|found| found.cue).collect();
        cues.sort();
        cues.dedup();
        self.host.note(
            Phase::Pre,
            "reading",
            json!({"cues": cues, "intent": intent, "percentSure": (probability * 100.0) as u8, "asks": self.message.asks(), "awaited": self.awaited, "alarm": alarm, "booking": self.reading.act}),
        );
        let made = self.choose().await;
        let made = self.ask_about_danger(made);
        if !self.prompted {
            self.host.record(wording::call(&self.state, None, Vec::new())).await;
        }
        Ok(self.finish(made))
    }

    /// While an operator has the chat, it still warns in an emergency, and takes a phone down in silence.
    pub(crate) async fn overhear(mut self) -> Option<Reply> {
        if self.reading.context == Context::New {
            // The operator may well have asked for it.
            self.reading = Reading::of(&self.turn.text, Context::Asked, self.vector.as_deref());
        }
        self.read_alarm().await;
        if self.message.has(Cue::Emergency) {
            let made = self.hand_off()?;
            return Some(self.finish(made));
        }
        if !self.reading.gives_a_phone() {
            return None;
        }
        self.form().take_phones();
        let leads = Request::changes(&self.earlier_requests, &self.state.requests);
        Some(Reply {
            leads,
            state: Some(json!(self.state)),
            ..Reply::default()
        })
    }

    /// Asks whether the message calls for a person. An owner's own example has the last word.
    async fn read_alarm(&mut self) -> Option<Alarm> {
        let text = &self.message.text;
        let resemblance = self.host.similarity_to_examples(text).await;
        let sure = |cue| {
            Some(Alarm {
                cue,
                is_sure: true,
                percent: 100,
            })
        };
        let found = match self.consult.intents.taught(&self.message.words, resemblance.as_deref()) {
            Some(Intent::Emergency) => sure(Cue::Emergency),
            Some(Intent::Complaint) => sure(Cue::Complaint),
            Some(Intent::Person) => sure(Cue::Person),
            _ if self.awaited == Some(Awaiting::Danger) && self.message.has(Cue::Yes) => sure(Cue::Emergency),
            Some(_) => None,
            None => alarm(text, self.vector.as_deref()),
        }?;
        // «Ваш номер не отвечает, отмените заявку» is about the request, whatever its tone.
        let is_about_a_request = self.reading.act != Act::Other && self.reading.confidence >= SURE_OF_AN_ACT;
        if found.cue != Cue::Emergency && is_about_a_request && self.reading.context != Context::New {
            return None;
        }
        if found.is_sure && (found.cue != Cue::Complaint || !self.message.is_question()) {
            self.message.take_as(found.cue);
        } else {
            self.suspected = Some(found.cue);
        }
        Some(found)
    }

    /// Lets the examples speak where the triggers are silent. The form of a question raises the bar.
    async fn read_intent(&mut self) -> (Intent, f32) {
        let resemblance = self.host.similarity_to_examples(&self.message.text).await;
        let (intent, probability) = self.consult.intents.guess(&self.message.text, resemblance.as_deref());
        let (message, library) = (&self.message, self.host.library());
        let names_a_topic = message
            .words
            .iter()
            .any(|word| word.is_subject() && word.lemmas.iter().any(|lemma| library.passages_with(lemma) > 0));
        let is_small_talk = message.asks() && !names_a_topic && !message.cues.iter().any(|found| found.cue.is_aspect());
        let wants_to_know =
            (0..message.words.len()).any(|word| message.is_interrogative(word) || message.in_aspect(word));
        let offered = matches!(self.awaited, Some(Awaiting::Subsection { .. } | Awaiting::Booking));
        let cue = match intent {
            Intent::Yes if is_small_talk && offered => Some(Cue::Yes),
            Intent::No if is_small_talk && offered => Some(Cue::No),
            Intent::Social if is_small_talk && !message.text.contains('?') => Some(Cue::Acknowledgement),
            Intent::Booking if self.consult.booking && message.asks() && !wants_to_know => Some(Cue::Booking),
            _ => None,
        };
        let is_statement = !message.is_question();
        let is_read_as_booking =
            self.consult.booking && self.reading.act == Act::Book && self.reading.context == Context::New;
        match cue {
            Some(cue) if cue.is_act() && probability >= SURE_OF_AN_ACT => self.message.take_as(cue),
            _ if is_read_as_booking && is_statement && self.reading.confidence >= SURE_OF_A_STATEMENT => {
                self.message.take_as(Cue::Booking)
            }
            Some(Cue::Booking) if is_statement && probability >= SURE_OF_A_STATEMENT => {
                self.message.take_as(Cue::Booking)
            }
            Some(Cue::Booking) if probability >= if is_statement { LIKELY } else { SURE_OF_A_QUESTION } => {
                self.suspected.get_or_insert(Cue::Booking);
            }
            _ if is_read_as_booking && is_statement && self.reading.confidence >= LIKELY => {
                self.suspected.get_or_insert(Cue::Booking);
            }
            _ => {}
        }
        (intent, probability)
    }

    async fn choose(&mut self) -> Move {
        if let Some(made) = self.hand_off() {
            return made;
        }
        // An item's code may look like a mistyped phone.
        let is_a_code = self.reading.context == Context::New
            && !self.reading.gives_a_phone()
            && !self.message.names_anything()
            && self.picks_a_row();
        if is_a_code {
            self.suspected = None;
            return self.answer().await;
        }
        if let Some(made) = self.take_contact() {
            return made;
        }
        if let Some(made) = self.settle_choice().await {
            return made;
        }
        if self.message.has(Cue::No)
            && let (Some(topic), Some(Awaiting::Subsection { heading })) = (self.topic(), &self.awaited)
        {
            self.state.decline(topic, heading);
        }
        let wants_booking = self.message.has(Cue::Booking) && !self.message.has(Cue::AboutBooking);
        if wants_booking && self.consult.booking {
            return self.book();
        }
        if wants_booking && !self.message.is_question() {
            return self.call_for_staff(Phrase::NoBooking);
        }
        // «Дорого» after a price doesn't ask for it again.
        if self.message.has(Cue::Doubt)
            && !self.message.is_question()
            && self.state.last.aspects.contains(&Cue::Price)
            && self.names_nothing()
        {
            return self.plain(Outcome::SmallTalk, Phrase::Doubt);
        }
        if self.message.asks() || self.picks_a_row() {
            let made = self.answer().await;
            // «спасибо, загляну на днях» has words to look up, but it is no question that went unanswered.
            let is_remark = !self.message.is_question()
                && self
                    .message
                    .has_any(&[Cue::Thanks, Cue::Farewell, Cue::No, Cue::Acknowledgement]);
            match (made.outcome, self.suspected) {
                (Outcome::NotFound, Some(Cue::Booking)) => return self.book(),
                (Outcome::NotFound, Some(cue @ (Cue::Complaint | Cue::Person))) => {
                    self.message.take_as(cue);
                    return self.hand_off().unwrap_or(made);
                }
                (Outcome::NotFound, _) if wants_booking => return self.call_for_staff(Phrase::NoBooking),
                (Outcome::NotFound, _) if is_remark => {}
                (Outcome::NotFound, _) if self.message.has(Cue::Doubt) && !self.message.is_question() => {
                    return self.plain(Outcome::SmallTalk, Phrase::Doubt);
                }
                (Outcome::NotFound, _) if self.follows_a_lead() && !self.message.is_question() => {
                    self.form().note_message();
                    return Move {
                        paragraphs: vec![self.voice.say(Phrase::PassedOn)],
                        ..made
                    };
                }
                (Outcome::NotFound, _) if self.topic().is_none() && self.names_nothing() && made.quoted.is_empty() => {
                    return self.plain(Outcome::Clarify, Phrase::WhatExactly);
                }
                _ => return made,
            }
        }
        self.react().await
    }

    fn follows_a_lead(&self) -> bool {
        matches!(self.reading.context, Context::Naming | Context::Done)
    }

    /// «Сколько стоит?», with nothing to say of what.
    fn names_nothing(&self) -> bool {
        let message = &self.message;
        let mut content =
            (0..message.words.len()).filter(|&word| message.words[word].is_content() && !message.spent[word]);
        content.all(|word| message.in_aspect(word))
    }

    /// The message is a dialogue act and nothing more.
    async fn react(&mut self) -> Move {
        let has = |cue| self.message.has(cue);
        let leaving = has(Cue::Thanks) || has(Cue::Farewell);
        let agrees = !has(Cue::No)
            && !has(Cue::Farewell)
            && (has(Cue::Yes) || has(Cue::Assent) && !leaving && !has(Cue::Greeting));
        let wants_more = has(Cue::More)
            && !has(Cue::No)
            && !has(Cue::Farewell)
            && (!leaving || has(Cue::Yes) || self.message.is_question());
        let phrase = match (self.awaited.clone(), self.topic()) {
            _ if has(Cue::Identity) => Phrase::Identity,
            _ if has(Cue::Confusion) => Phrase::WhatExactly,
            (Some(Awaiting::Subsection { heading }), Some(topic)) if agrees || wants_more => {
                return self.open(topic, &heading).await;
            }
            (_, Some(topic)) if wants_more => return self.go_on(topic).await,
            (Some(Awaiting::Booking), _) if agrees => return self.book(),
            _ if has(Cue::Farewell) => Phrase::Farewell,
            _ if has(Cue::No) => Phrase::Declined,
            _ if has(Cue::Thanks) => Phrase::Thanks,
            _ if has(Cue::Greeting) => Phrase::Greeting,
            _ => Phrase::Listening,
        };
        if !has(Cue::No) {
            self.state.awaiting = self.awaited.take();
        }
        self.plain(Outcome::SmallTalk, phrase)
    }

    /// Gives the current topic, unless the user's selection leaves it out.
    fn topic(&self) -> Option<&'a Topic> {
        let id = self
            .state
            .topic
            .as_ref()
            .filter(|id| self.turn.selected.is_empty() || self.turn.selected.contains(id))?;
        self.host.library().topic(id)
    }

    fn plain(&self, outcome: Outcome, phrase: Phrase) -> Move {
        Move {
            outcome,
            paragraphs: vec![self.voice.say(phrase)],
            ..Move::default()
        }
    }

    fn finish(mut self, mut made: Move) -> Reply {
        if self.message.has(Cue::Price) {
            self.state.stage = self.state.stage.max(Stage::Interest);
        }
        let objects = self.message.has_any(&[Cue::Doubt, Cue::Complaint]) && made.outcome != Outcome::Lead;
        self.state.turns += 1;
        self.state.previous_message = self.turn.text.chars().take(contact::REQUEST_CHARS).collect();
        let mut output = serde_json::Map::new();
        for (name, value) in [
            ("outcome", json!(made.outcome)),
            ("citations", json!(made.citations)),
            ("offered_topic", json!(made.offered_topic)),
            (
                "ui_ctaIntent",
                json!(if made.offers_booking { "booking" } else { "none" }),
            ),
            (
                "meta_stage",
                json!(if objects { Stage::Objection } else { self.state.stage }),
            ),
            ("meta_shouldHandoff", json!(made.handoff.is_some())),
        ] {
            output.insert(name.to_owned(), value);
        }
        self.host.note(Phase::Post, "decision", json!(output));

        if made.citations.iter().any(|citation| citation.recognised) {
            let before_offer = made.paragraphs.len().saturating_sub(1).max(1);
            made.paragraphs.insert(before_offer, self.voice.say(Phrase::Recognised));
        }
        made.paragraphs.retain(|paragraph| !paragraph.is_empty());
        let sources = (!made.citations.is_empty()).then_some(Block::Sources {
            sources: made.citations,
        });
        let choices = (!made.choices.is_empty()).then_some(Block::Choices { choices: made.choices });
        let leads = Request::changes(&self.earlier_requests, &self.state.requests);
        let has_phone = self
            .state
            .requests
            .get(self.state.current_request)
            .is_some_and(|request| request.phone.is_some());
        let asks_for_a_phone = !has_phone && self.state.awaiting.as_ref().is_some_and(Awaiting::is_a_phone);
        let needs_consent = asks_for_a_phone || !leads.is_empty() && !self.turn.has_seen_consent;
        let consent = needs_consent.then(|| Block::Consent {
            text: self.voice.say(Phrase::Consent),
        });
        Reply {
            handoff: made.handoff,
            quoted: made.quoted,
            unanswered: made.outcome == Outcome::NotFound,
            answer: made.paragraphs.join("\n\n"),
            blocks: made
                .table
                .map(Block::Table)
                .into_iter()
                .chain(sources)
                .chain(choices)
                .chain(consent)
                .collect(),
            output,
            state: Some(json!(self.state)),
            leads,
            incomplete: None,
        }
    }
}
