//! A chat's requests, and how a message changes them. Nothing is overwritten on a guess: where a message can be read in
//! two ways, both numbers are kept and the user is asked.

use sufler_lang::{Word, words};

use super::{
    Act, Context, Reading, Request,
    request::{MOST_ITEMS, add},
};
use crate::{message::Message, state::Awaiting, triggers::Cue};

/// The oldest of more requests than this can't be corrected any more.
const MOST_REQUESTS: usize = 20;
/// The probability from which a phone is replaced, or a request cancelled, with no question.
pub(super) const SURE: f32 = 0.7;
/// The probability from which a cancellation is taken back. A call too many costs less than a customer.
const POSSIBLE: f32 = 0.25;
/// The probability from which a message with no phone in it is taken to be about the request.
pub(super) const LIKELY: f32 = 0.5;

/// What the user is to be told. All but the last three are about the current request.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Response {
    /// It has taken what was given, and may still lack a name or a phone.
    Filled,
    /// It is a new one, with the phone of an earlier one.
    SamePhone,
    Corrected,
    Noted,
    /// This number is kept beside its phone, and may be meant to replace it.
    WhichPhone(String),
    /// This number may or may not be the user's.
    ConfirmPhone(String),
    BadPhone,
    Cancelled,
    ConfirmCancellation,
    /// Only staff can do what is asked.
    ForStaff,
    Refused,
    Waiting,
}

pub(crate) struct Form<'a> {
    pub(crate) requests: &'a mut Vec<Request>,
    /// The index of the request that the chat is about.
    pub(crate) current: &'a mut usize,
    pub(crate) reading: &'a Reading,
    pub(crate) message: &'a Message,
    /// The message as it was typed.
    pub(crate) text: &'a str,
    pub(crate) awaited: Option<&'a Awaiting>,
    /// The key and the text of a request that this message opens.
    pub(crate) key: &'a str,
    pub(crate) subject: String,
}

impl Context {
    pub(crate) fn of(requests: &[Request], current: usize, awaited: Option<&Awaiting>) -> Self {
        let has_phone = |request: &Request| request.phone.is_some();
        match awaited {
            Some(Awaiting::Contact) if requests.get(current).is_some_and(has_phone) => Self::Naming,
            Some(awaited) if awaited.is_a_phone() => Self::Asked,
            _ if requests.iter().any(has_phone) => Self::Done,
            _ if requests.is_empty() => Self::New,
            // The user has asked something else between our request and the phone.
            _ => Self::Asked,
        }
    }
}

impl Form<'_> {
    /// Applies the message, unless it is not about the chat's requests.
    pub(crate) fn apply(&mut self) -> Option<Response> {
        if self.message.has(Cue::Keep) && self.has_leads() && !self.reading.gives_a_phone() {
            return Some(self.restore());
        }
        if let Some(response) = self.settle_question() {
            return Some(response);
        }
        let Reading {
            act,
            confidence,
            context,
            ..
        } = *self.reading;
        let is_withdrawal = matches!(act, Act::Cancel | Act::Move) && confidence >= SURE;
        if self.reading.gives_a_phone() && !(is_withdrawal && self.has_leads()) {
            let response = self.take_phones();
            return Some(if is_withdrawal { Response::ForStaff } else { response });
        }
        if let Some(phone) = self
            .reading
            .doubtful_phone()
            .filter(|_| !self.has_leads() && !self.message.is_question())
        {
            self.open();
            self.take_details();
            return Some(Response::ConfirmPhone(phone.to_owned()));
        }
        if self.message.has(Cue::Cancellation) && act != Act::Move {
            return Some(self.cancel());
        }
        let is_expected = context != Context::New || act == Act::Book;
        let is_waiting = self.awaited.is_some_and(Awaiting::is_a_phone);
        let has_only_digits = context == Context::Asked
            && self.text.contains(|c: char| c.is_ascii_digit())
            && !self.text.contains(char::is_alphabetic);
        if is_waiting && has_only_digits || is_expected && self.reading.numbers.iter().any(|number| number.is_contact) {
            return Some(self.take_bad_phone());
        }
        if self.is_all_cancelled() && self.reading.acts.probability("restore") >= POSSIBLE {
            return Some(self.restore());
        }
        let gives_a_name = !self.reading.names.is_empty();
        if self.reading.is_only_a_name && (is_waiting || context == Context::Asked) {
            return Some(self.book());
        }
        let adds_a_person = self.reading.acts.probability("another") >= POSSIBLE && self.names_a_stranger();
        if adds_a_person && self.has_leads() && act != Act::Fix {
            self.push();
            return Some(self.book());
        }
        if confidence < LIKELY && !(is_waiting && gives_a_name && act == Act::Book) {
            // It may be plain that a message is about the request, and not what it does to it. Staff will understand.
            let is_about_it = self.reading.acts.probability("other") < 1.0 - SURE && !self.message.is_question();
            return (is_about_it && self.has_leads()).then(|| self.take_wish());
        }
        match act {
            // With no request in the chat, it is about an appointment only if it is no plain refusal and no booking.
            Act::Cancel | Act::Move if context == Context::New => {
                let books = self.message.has(Cue::Booking) && !self.message.has(Cue::AboutBooking);
                (confidence >= SURE && self.message.asks() && !books).then_some(Response::ForStaff)
            }
            _ if context == Context::New => None,
            Act::Cancel => self.cancel_or_ask(),
            Act::Restore if self.has_leads() => Some(self.restore()),
            Act::Move => Some(self.note_for_staff()),
            Act::Another if self.has_leads() => Some(self.book()),
            Act::Fix => Some(self.correct()),
            Act::Wish => Some(self.take_wish()),
            Act::Book if gives_a_name || self.is_all_cancelled() => Some(self.book()),
            Act::Refuse if is_waiting => Some(Response::Refused),
            Act::Wait if is_waiting => Some(Response::Waiting),
            _ => None,
        }
    }

    /// The message asks for a booking, and has no phone.
    pub(crate) fn book(&mut self) -> Response {
        let reading = self.reading;
        let is_new_person = |request: &Request| {
            !reading.names.is_empty() && request.name.is_some() && !request.is_named(&reading.words)
        };
        let lacks_phone = self
            .requests
            .get(*self.current)
            .is_none_or(|request| request.phone.is_none());
        let lender = self.requests.iter().rev().find_map(|request| request.phone.clone());
        if lacks_phone {
            self.open();
        } else if self.is_all_cancelled() && !is_new_person(self.request()) {
            self.request().is_cancelled = false;
        } else if reading.act == Act::Another || is_new_person(self.request()) && self.message.has(Cue::Booking) {
            self.push();
        } else if reading.names.is_empty() {
            self.note_message();
        }
        self.take_details();
        let request = self.request();
        if let Some(lender) = lender.filter(|_| request.phone.is_none()) {
            request.phone = Some(lender.clone());
            request.has_borrowed_phone = true;
            request.is_for_another = true;
            self.add_companions(&[], &lender);
            return Response::SamePhone;
        }
        Response::Filled
    }

    /// Makes sure that the current request is one that still waits for its phone.
    pub(crate) fn open(&mut self) {
        if self
            .requests
            .get(*self.current)
            .is_none_or(|request| request.phone.is_some())
        {
            self.push();
        } else if self.message.has_any(&[Cue::Booking, Cue::Complaint, Cue::Emergency])
            && self.requests[*self.current].request != self.subject
        {
            self.note_message();
        }
    }

    pub(super) fn push(&mut self) {
        // The oldest is in the database already, and only can't be corrected any more.
        self.requests
            .drain(..(self.requests.len() + 1).saturating_sub(MOST_REQUESTS));
        let opened_now = self
            .requests
            .iter()
            .filter(|request| request.key.starts_with(self.key))
            .count();
        self.requests.push(Request {
            key: format!("{}-{opened_now}", self.key),
            request: self.subject.clone(),
            ..Request::default()
        });
        *self.current = self.requests.len() - 1;
    }

    pub(super) fn request(&mut self) -> &mut Request {
        if *self.current >= self.requests.len() {
            self.push();
        }
        &mut self.requests[*self.current]
    }

    pub(super) fn has_leads(&self) -> bool {
        self.requests.iter().any(|request| request.phone.is_some())
    }

    /// Whether the message has a name, and none of a request's.
    pub(super) fn names_a_stranger(&self) -> bool {
        !self.reading.names.is_empty()
            && self
                .requests
                .iter()
                .all(|request| request.name.is_some() && !request.is_named(&self.reading.words))
    }

    pub(super) fn is_all_cancelled(&self) -> bool {
        self.has_leads() && self.requests.iter().all(|request| request.is_cancelled)
    }

    pub(crate) fn note_message(&mut self) {
        let text = self.text;
        add(&mut self.request().wishes, text);
    }

    /// Takes the message's name and wishes for the current request.
    pub(super) fn take_details(&mut self) {
        let reading = self.reading;
        let request = self.request();
        if let Some((name, others)) = reading.names.split_first() {
            // After «запишите Алису», «я Ирина» names the writer.
            let has_its_person = request.name.is_some() && !request.is_named(&reading.words);
            if has_its_person && name.is_nominative && words(&name.text).iter().any(Word::can_be_first_name) {
                request.caller = Some(name.text.clone());
            } else if request.companions.is_empty() {
                request.set_name(name);
            }
            request.companions.extend_from_slice(others);
            request.companions.truncate(MOST_ITEMS);
        }
        if let Some(caller) = &reading.caller {
            request.caller = Some(caller.text.clone());
            request.is_for_another = true;
        }
        reading.wishes.iter().for_each(|wish| add(&mut request.wishes, wish));
    }

    /// The answer to a question of ours.
    pub(super) fn settle_question(&mut self) -> Option<Response> {
        let says_no = self.message.has(Cue::No) && !self.message.asks();
        let says_yes = self.message.has_any(&[Cue::Yes, Cue::Assent]) && !self.message.has(Cue::No);
        match self.awaited? {
            Awaiting::Cancellation if self.reading.acts.probability("restore") >= POSSIBLE && self.message.asks() => {
                self.note_message();
                Some(Response::Filled)
            }
            // Anything less plain than a yes is read as any other message is.
            Awaiting::Cancellation
                if says_yes
                    && (!self.message.asks() || self.message.has(Cue::Yes) && self.reading.act == Act::Cancel) =>
            {
                self.request().is_cancelled = true;
                Some(Response::Cancelled)
            }
            Awaiting::Cancellation if says_no => Some(Response::Filled),
            Awaiting::WhichPhone { .. } | Awaiting::OwnPhone { .. } if self.reading.gives_a_phone() => None,
            Awaiting::OwnPhone { .. } if says_no => Some(Response::Refused),
            Awaiting::OwnPhone { phone } if says_yes => {
                self.fill(phone);
                self.add_companions(&[], phone);
                Some(Response::Filled)
            }
            Awaiting::WhichPhone { phone } if self.reading.act == Act::Another => {
                self.request().other_phones.retain(|other| other != phone);
                self.push();
                self.request().set_phone(phone);
                self.take_details();
                Some(Response::Filled)
            }
            Awaiting::WhichPhone { .. } if says_no => Some(Response::Noted),
            Awaiting::WhichPhone { phone } if says_yes => {
                self.request().set_phone(phone);
                Some(Response::Corrected)
            }
            _ => None,
        }
    }
}
