//! The moves that lead to a person: a handoff, and a booking.

use sufler_domain::{Handoff, escape_markdown};

use super::{Dialogue, Move, Outcome};
use crate::{
    booking::{Act, Context, Form, Response},
    phrases::Phrase,
    state::{Awaiting, Stage},
    triggers::Cue,
};

pub(super) const REQUEST_CHARS: usize = 300;
/// An assistant that takes no bookings may be shown a phone for any reason, so it must be this sure of a request.
const SURE_OF_A_REQUEST: f32 = 0.8;

impl Dialogue<'_> {
    pub(super) fn hand_off(&mut self) -> Option<Move> {
        let reasons = [
            (Cue::Emergency, Phrase::Emergency),
            (Cue::Complaint, Phrase::Complaint),
            (Cue::Person, Phrase::Handoff),
        ];
        // «Что делать?» after an emergency is still about the emergency.
        let still_urgent = self.awaited == Some(Awaiting::UrgentCallback)
            && self.message.is_question()
            && !self.message.names_anything();
        let (cue, phrase) = reasons
            .into_iter()
            .find(|(cue, _)| self.message.has(*cue) || still_urgent)?;
        self.state.upset |= cue != Cue::Person;
        let known_phone = self
            .state
            .requests
            .get(self.state.current_request)
            .and_then(|request| request.phone.clone());
        let mut made = self.call_for_staff(phrase);
        if let Some(phone) = known_phone.filter(|_| cue == Cue::Person) {
            made.paragraphs = vec![self.voice.fill(Phrase::HandoffWithPhone, &[("phone", &phone)])];
        }
        if cue == Cue::Emergency {
            self.state.awaiting = Some(Awaiting::UrgentCallback);
        }
        if self.message.has(Cue::Emergency) {
            made.handoff = Some(Handoff::Urgent);
        }
        if self.reading.gives_a_phone() {
            self.form().take_phones();
            self.state.awaiting = None;
            let thanks = self.about_request(Phrase::Callback);
            made.paragraphs = if cue == Cue::Emergency {
                vec![self.voice.say(Phrase::EmergencyWithPhone), thanks]
            } else {
                vec![thanks]
            };
        }
        Some(made)
    }

    /// Adds a question to the reply to what may be an emergency. Staff are told at once, since it may go unanswered.
    pub(super) fn ask_about_danger(&mut self, mut made: Move) -> Move {
        let is_answered = made.outcome == Outcome::Answered && self.message.is_question();
        if self.suspected != Some(Cue::Emergency) || is_answered || made.outcome == Outcome::Lead {
            return made;
        }
        if made.offered_topic.take().is_some() || std::mem::take(&mut made.offers_booking) {
            made.paragraphs.pop();
        }
        made.paragraphs.push(self.voice.say(Phrase::IsItUrgent));
        made.handoff.get_or_insert(Handoff::Ordinary);
        self.state.awaiting = Some(Awaiting::Danger);
        made
    }

    pub(super) fn call_for_staff(&mut self, phrase: Phrase) -> Move {
        self.form().open();
        self.state.awaiting = Some(Awaiting::Callback);
        Move {
            handoff: Some(Handoff::Ordinary),
            ..self.plain(Outcome::Handoff, phrase)
        }
    }

    /// The move for a message that gives, changes or withdraws a request.
    pub(super) fn take_contact(&mut self) -> Option<Move> {
        let reading = &self.reading;
        let is_request = reading.act != Act::Other && reading.confidence >= SURE_OF_A_REQUEST;
        if reading.context == Context::New
            && !self.consult.booking
            && !is_request
            && !self.message.has(Cue::Cancellation)
        {
            return None;
        }
        let response = self.form().apply()?;
        Some(self.respond(response))
    }

    /// Takes what the message gives, and asks for the rest. A lead is stored as soon as it has a phone.
    pub(super) fn book(&mut self) -> Move {
        let response = self.form().book();
        self.respond(response)
    }

    pub(super) fn form(&mut self) -> Form<'_> {
        let subject = self.subject();
        Form {
            requests: &mut self.state.requests,
            current: &mut self.state.current_request,
            reading: &self.reading,
            message: &self.message,
            text: &self.turn.text,
            awaited: self.awaited.as_ref(),
            key: self.turn.message.as_str(),
            subject,
        }
    }

    /// What the person who calls back should know: the user's words, and the topic at hand.
    fn subject(&self) -> String {
        let only_agrees = self.awaited == Some(Awaiting::Booking) && !self.message.asks();
        let words = if only_agrees {
            self.voice.say(Phrase::ChoiceBook)
        } else if self.reading.context == Context::New
            && self.reading.gives_a_phone()
            && !self.message.has(Cue::Booking)
        {
            let own: String = self.turn.text.chars().take(REQUEST_CHARS).collect();
            format!("{}\n{own}", self.state.previous_message)
                .trim_start()
                .to_owned()
        } else {
            self.turn.text.chars().take(REQUEST_CHARS).collect()
        };
        words
            + &self
                .topic()
                .map(|topic| format!(" ({})", topic.title))
                .unwrap_or_default()
    }

    fn respond(&mut self, response: Response) -> Move {
        if self.consult.booking && self.message.has(Cue::Booking) {
            self.awaited.take_if(|awaited| *awaited == Awaiting::Callback);
        }
        let is_for_staff =
            !self.consult.booking || matches!(self.awaited, Some(Awaiting::Callback | Awaiting::UrgentCallback));
        let request = self
            .state
            .requests
            .get(self.state.current_request)
            .cloned()
            .unwrap_or_default();
        let same_question = self.awaited.clone().filter(Awaiting::is_a_phone);
        let a_phone = same_question.clone().unwrap_or(if is_for_staff {
            Awaiting::Callback
        } else {
            Awaiting::Contact
        });
        let can_address = request.caller.is_some() || request.name.is_some() && !request.is_for_another;
        let (phrase, awaiting) = match response {
            Response::Filled if request.phone.is_none() && can_address => (Phrase::AskPhone, Some(a_phone)),
            Response::Filled if request.phone.is_none() && request.name.is_some() => {
                (Phrase::AskPhoneOnly, Some(a_phone))
            }
            Response::Filled if request.phone.is_none() && is_for_staff => (Phrase::AskPhoneOnly, Some(a_phone)),
            Response::Filled if request.phone.is_none() => (Phrase::AskContact, Some(a_phone)),
            Response::Filled if is_for_staff => (Phrase::Callback, None),
            Response::Filled if request.name.is_none() && request.is_for_another => {
                (Phrase::AskWhom, Some(Awaiting::Contact))
            }
            Response::Filled if request.name.is_none() => (Phrase::AskName, Some(Awaiting::Contact)),
            Response::Filled if can_address => (Phrase::Booked, None),
            Response::Filled => (Phrase::BookedFor, None),
            Response::SamePhone => (Phrase::SamePhone, Some(Awaiting::Contact)),
            Response::Corrected => (Phrase::Corrected, None),
            Response::Noted => (Phrase::Noted, same_question),
            Response::WhichPhone(phone) => (Phrase::WhichPhone, Some(Awaiting::WhichPhone { phone })),
            Response::ConfirmPhone(phone) => (Phrase::ConfirmPhone, Some(Awaiting::OwnPhone { phone })),
            Response::BadPhone if request.phone.is_some() => (Phrase::RetypePhone, Some(Awaiting::Correction)),
            Response::BadPhone => (Phrase::BadPhone, Some(a_phone)),
            Response::Cancelled if request.phone.is_none() => (Phrase::Declined, None),
            Response::Cancelled => (Phrase::Cancelled, None),
            Response::ConfirmCancellation => (Phrase::ConfirmCancellation, Some(Awaiting::Cancellation)),
            Response::ForStaff => (Phrase::Cancellation, None),
            Response::Refused if request.phone.is_some() => (Phrase::Declined, None),
            Response::Refused => (Phrase::WhyPhone, same_question),
            Response::Waiting => (Phrase::Waiting, same_question),
        };
        self.state.awaiting = awaiting;
        let mut made = Move {
            outcome: Outcome::Lead,
            paragraphs: vec![self.about_request(phrase)],
            ..Move::default()
        };
        if phrase == Phrase::Declined {
            made.outcome = Outcome::SmallTalk;
        } else if phrase == Phrase::ConfirmPhone {
            made.outcome = Outcome::Clarify;
        } else if is_for_staff || matches!(phrase, Phrase::Cancelled | Phrase::Cancellation) {
            made.outcome = Outcome::Handoff;
            made.handoff = Some(Handoff::Ordinary);
        } else {
            self.state.stage = Stage::Ready;
            self.state.booking_offered = true;
            made.offers_booking = phrase == Phrase::AskContact && !self.state.upset;
        }
        made
    }

    fn about_request(&self, phrase: Phrase) -> String {
        let request = self
            .state
            .requests
            .get(self.state.current_request)
            .cloned()
            .unwrap_or_default();
        let name = if phrase == Phrase::BookedFor {
            request.name
        } else {
            request.caller.or(request.name)
        };
        let other = match &self.state.awaiting {
            Some(Awaiting::WhichPhone { phone } | Awaiting::OwnPhone { phone }) => phone,
            _ => "",
        };
        let values = [
            ("name", &*escape_markdown(&name.unwrap_or_default())),
            ("phone", &request.phone.unwrap_or_default()),
            ("other", other),
        ];
        self.voice.fill(phrase, &values)
    }
}
