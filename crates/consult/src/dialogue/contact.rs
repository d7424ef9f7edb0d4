//! The moves that lead to a person: a handoff, and a booking.

use sufler_domain::Lead;

use super::{Dialogue, Move, Outcome};
use crate::{
    booking::{self, Phone},
    phrases::Phrase,
    state::{Awaiting, Stage},
    triggers::Cue,
};

const REQUEST_CHARS: usize = 300;

impl Dialogue<'_> {
    pub(super) fn hand_off(&mut self) -> Option<Move> {
        let reasons =
            [(Cue::Emergency, Phrase::Emergency), (Cue::Complaint, Phrase::Complaint), (Cue::Person, Phrase::Handoff)];
        // «Что делать?» after an emergency is still about the emergency.
        let still_urgent = self.awaited == Some(Awaiting::UrgentCallback)
            && self.message.is_question()
            && !self.message.names_anything();
        let Some((cue, phrase)) = reasons.into_iter().find(|(cue, _)| self.message.has(*cue) || still_urgent) else {
            return self.message.has(Cue::Cancellation).then(|| self.cancel());
        };
        self.state.upset |= cue != Cue::Person;
        let made = self.call_for_staff(phrase);
        if cue == Cue::Emergency {
            self.state.awaiting = Some(Awaiting::UrgentCallback);
        }
        match booking::phone(&self.turn.text) {
            Phone::Valid(phone) if cue == Cue::Emergency => {
                Some(Move { paragraphs: made.paragraphs, ..self.call_back(phone) })
            }
            Phone::Valid(phone) => Some(self.call_back(phone)),
            _ => Some(made),
        }
    }

    /// The lead, if there is one, now carries this request in place of the booking.
    fn cancel(&mut self) -> Move {
        self.note_request();
        Move { hands_off: true, ..self.with_lead(Outcome::Handoff, Phrase::Cancellation) }
    }

    pub(super) fn call_for_staff(&mut self, phrase: Phrase) -> Move {
        self.note_request();
        self.state.awaiting = Some(Awaiting::Callback);
        Move { hands_off: true, ..self.plain(Outcome::Handoff, phrase) }
    }

    /// A name or a phone, if that is what the message gives.
    pub(super) fn take_contact(&mut self) -> Option<Move> {
        let (for_booking, for_staff) = (
            self.awaited == Some(Awaiting::Contact),
            matches!(self.awaited, Some(Awaiting::Callback | Awaiting::UrgentCallback)),
        );
        // The user may have asked something else between our request and the phone.
        let requested = !self.state.contact.request.is_empty() && !self.message.is_question();
        let lacks_name = requested
            && self.consult.booking
            && !for_staff
            && self.state.contact.name.is_none()
            && self.message.words.len() <= 3;
        match booking::phone(&self.turn.text) {
            Phone::Valid(phone) if for_staff || requested && !self.consult.booking => Some(self.call_back(phone)),
            Phone::Valid(_) if self.consult.booking && (for_booking || !self.message.is_question()) => {
                Some(self.book())
            }
            Phone::Malformed if (for_booking || for_staff) && !self.message.is_question() => {
                self.state.awaiting = self.awaited.take();
                Some(Move {
                    hands_off: for_staff,
                    ..self.plain(if for_staff { Outcome::Handoff } else { Outcome::Lead }, Phrase::BadPhone)
                })
            }
            _ if (for_booking || lacks_name)
                && !self.message.is_question()
                && booking::name(&self.message, true).is_some() =>
            {
                self.awaited = Some(Awaiting::Contact);
                Some(self.book())
            }
            _ if for_booking => self.stall(),
            _ => None,
        }
    }

    /// «Минуту», «зачем вам номер?»: about our request, and nothing to look up.
    fn stall(&mut self) -> Option<Move> {
        let says = |lemmas: &[&str]| self.message.words.iter().any(|word| word.is_any(lemmas));
        let phrase = match says(&["телефон", "номер", "phone", "number"]) {
            true if says(&["зачем", "не", "без", "обязательно", "why", "won't", "don't"]) => {
                Phrase::WhyPhone
            }
            false
                if self.message.asks()
                    && !self.message.is_question()
                    && !self.message.names_anything()
                    && !self.message.has(Cue::Booking) =>
            {
                Phrase::Waiting
            }
            _ => return None,
        };
        self.state.awaiting = self.awaited.take();
        Some(self.plain(Outcome::Lead, phrase))
    }

    /// Takes what the message gives, and asks for the rest. The lead is stored as soon as it has a phone.
    pub(super) fn book(&mut self) -> Move {
        let asked = self.awaited == Some(Awaiting::Contact);
        if self.message.has(Cue::Booking) || self.state.contact.request.is_empty() {
            self.note_request();
        }
        let (given, contact) = (booking::phone(&self.turn.text), &mut self.state.contact);
        contact.name = booking::name(&self.message, asked || given != Phone::Absent)
            .filter(|_| asked || !self.message.words.iter().any(|word| word.form == "к"))
            .or(contact.name.take());
        if let Phone::Valid(phone) = &given {
            contact.phone = Some(phone.clone());
        }
        let phrase = match (&contact.name, &contact.phone) {
            _ if given == Phone::Malformed => Phrase::BadPhone,
            (Some(_), Some(_)) => Phrase::Booked,
            (None, Some(_)) => Phrase::AskName,
            (Some(_), None) => Phrase::AskPhone,
            (None, None) => Phrase::AskContact,
        };
        self.state.awaiting = (phrase != Phrase::Booked).then_some(Awaiting::Contact);
        (self.state.stage, self.state.booking_offered) = (Stage::Ready, true);
        Move {
            offers_booking: phrase == Phrase::AskContact && !self.state.upset,
            ..self.with_lead(Outcome::Lead, phrase)
        }
    }

    fn call_back(&mut self, phone: String) -> Move {
        self.state.contact.name = booking::name(&self.message, true).or(self.state.contact.name.take());
        self.state.contact.phone = Some(phone);
        self.state.awaiting = None;
        Move { hands_off: true, ..self.with_lead(Outcome::Handoff, Phrase::Callback) }
    }

    fn with_lead(&self, outcome: Outcome, phrase: Phrase) -> Move {
        let contact = &self.state.contact;
        let values = [("name", &contact.name), ("phone", &contact.phone)]
            .map(|(key, value)| (key, value.as_deref().unwrap_or_default()));
        let lead = contact.phone.clone().map(|phone| Lead {
            name: contact.name.clone(),
            phone,
            request: contact.request.clone(),
        });
        Move { outcome, paragraphs: vec![self.voice.fill(phrase, &values)], lead, ..Move::default() }
    }

    /// What the person who calls back should know: the user's words, and the topic at hand.
    fn note_request(&mut self) {
        let topic = self.document().map(|document| format!(" ({})", document.title)).unwrap_or_default();
        self.state.contact.request = self.turn.text.chars().take(REQUEST_CHARS).collect::<String>() + &topic;
    }
}
