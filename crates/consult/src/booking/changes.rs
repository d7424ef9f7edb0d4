//! Wishes, cancellations and their undoing, and which of a chat's requests they are about.

use sufler_lang::{Word, words};

use super::{Context, Form, Request, Response, form::SURE, request::add, tokens::is_slip_of};
use crate::{state::Awaiting, triggers::Cue};

impl Form<'_> {
    pub(super) fn take_wish(&mut self) -> Response {
        *self.current = self.target(None).unwrap_or(*self.current);
        self.note_message();
        if self.request().is_cancelled {
            return Response::Cancelled;
        }
        if self.request().phone.is_some() {
            Response::Noted
        } else {
            Response::Filled
        }
    }

    pub(super) fn restore(&mut self) -> Response {
        if self.requests.iter().all(|request| !request.is_cancelled) {
            return self.take_wish();
        }
        let is_cancelled = |index: &usize| self.requests[*index].is_cancelled;
        let meant = self
            .target(None)
            .filter(is_cancelled)
            .or((0..self.requests.len()).rfind(is_cancelled));
        *self.current = meant.unwrap_or(*self.current);
        self.request().is_cancelled = false;
        self.note_message();
        Response::Filled
    }

    pub(super) fn note_for_staff(&mut self) -> Response {
        self.take_wish();
        Response::ForStaff
    }

    pub(super) fn cancel_or_ask(&mut self) -> Option<Response> {
        // «Не надо» answers an offer, or «что-нибудь ещё?», before it withdraws a request.
        let is_bare_no = self.message.has(Cue::No) && !self.message.asks();
        if is_bare_no && matches!(self.awaited, Some(Awaiting::Subsection { .. } | Awaiting::Booking))
            || self.is_all_cancelled()
        {
            return None;
        }
        if self.reading.confidence >= SURE || !self.has_leads() {
            return Some(self.cancel());
        }
        *self.current = self.target(None).unwrap_or(*self.current);
        self.note_message();
        Some(Response::ConfirmCancellation)
    }

    pub(super) fn cancel(&mut self) -> Response {
        let is_open = |request: &Request| request.phone.is_some() && !request.is_cancelled;
        let open: Vec<usize> = (0..self.requests.len())
            .filter(|index| is_open(&self.requests[*index]))
            .collect();
        let meant = match self.target(None) {
            _ if open.is_empty() && self.reading.context == Context::Asked => {
                self.requests.retain(|request| request.phone.is_some());
                *self.current = self.requests.len().saturating_sub(1);
                return Response::Cancelled;
            }
            _ if open.is_empty() => return Response::ForStaff,
            _ if open.len() == 1 || self.message.has(Cue::All) => open,
            Some(target) => vec![target],
            None => {
                open.iter()
                    .for_each(|index| add(&mut self.requests[*index].wishes, self.text));
                return Response::ForStaff;
            }
        };
        for index in meant {
            self.requests[index].is_cancelled = true;
            *self.current = index;
            self.note_message();
        }
        Response::Cancelled
    }

    /// The lead that the message is about, if the chat has one, or if the message shows which: by a number that it
    /// calls wrong or corrects, by a name, by «мою», or by a word such as «мужа» that only one request has.
    pub(super) fn target(&self, new_phone: Option<&str>) -> Option<usize> {
        let reading = self.reading;
        let leads: Vec<usize> = (0..self.requests.len())
            .filter(|index| self.requests[*index].phone.is_some())
            .collect();
        let only = |fits: &dyn Fn(&Request) -> bool| {
            let mut fitting = leads.iter().copied().filter(|index| fits(&self.requests[*index]));
            fitting.next().filter(|_| fitting.next().is_none())
        };
        let is_quoted = |request: &Request| {
            reading
                .numbers
                .iter()
                .any(|number| number.phone.number == request.phone)
        };
        let is_corrected = |request: &Request| {
            !request.has_borrowed_phone
                && request
                    .phone
                    .as_deref()
                    .zip(new_phone)
                    .is_some_and(|(old, new)| is_slip_of(old, new))
        };
        let shares_a_person = |request: &Request| {
            let own = words(&request.request);
            let is_person = |word: &&Word| {
                word.is_subject() && word.has("Animacy", "Anim") || word.form.is_ascii() && word.is_subject()
            };
            reading
                .words
                .iter()
                .take(crate::features::MOST_WORDS)
                .filter(is_person)
                .any(|word| own.iter().any(|other| other.resembles(word)))
        };
        only(&|_| true)
            .or_else(|| only(&is_quoted))
            .or_else(|| only(&is_corrected))
            .or_else(|| only(&|request| request.is_named(&reading.words)))
            .or_else(|| only(&shares_a_person))
            .or_else(|| leads.first().copied().filter(|_| self.is_about_own_request()))
    }

    /// In «дочка не пойдёт, а моя запись в силе» it is not, so «моя» counts only in the first clause.
    fn is_about_own_request(&self) -> bool {
        let message = self.message;
        let opening = message
            .text
            .match_indices([',', '.', ';', '!', '?'])
            .next()
            .map_or(message.text.len(), |(at, _)| at);
        message
            .cues
            .iter()
            .any(|found| found.cue == Cue::Mine && message.words[found.words[0]].span.start < opening)
    }
}
