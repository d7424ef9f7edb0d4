//! Which request each number of a message belongs to, and whether it replaces a phone or joins it.

use sufler_lang::phones;

use super::{
    Act, Form, Request, Response,
    correction::{Part, corrected},
    form::{LIKELY, SURE},
    reading::{Name, Number},
    request::add,
    tokens::is_slip_of,
};
use crate::{state::Awaiting, triggers::Cue};

/// From this probability that a number is no phone of the user's, staff are shown the message that gave it.
const DOUBT: f32 = 0.1;

/// The number to call first: the first person's, or the one that is least like a spare.
fn main_number<'a>(numbers: &'a [(&'a Number, &'a str)], people: usize) -> Option<&'a (&'a Number, &'a str)> {
    let not_main = |number: &Number| number.roles.probability("spare") + number.doubt;
    let first = numbers.first()?;
    let likeliest = numbers.iter().min_by(|a, b| not_main(a.0).total_cmp(&not_main(b.0)))?;
    let margin = if people > 1 { LIKELY } else { DOUBT };
    Some(if not_main(first.0) - not_main(likeliest.0) > margin {
        likeliest
    } else {
        first
    })
}

impl Form<'_> {
    pub(crate) fn take_phones(&mut self) -> Response {
        let reading = self.reading;
        let contacts = || reading.numbers.iter().filter(|number| number.is_contact);
        let whole: Vec<(&Number, &str)> = contacts()
            .filter_map(|number| Some((number, number.phone.number.as_deref()?)))
            .collect();
        let is_spare = |number: &Number| number.roles.best().0 == "spare";
        let Some(&(number, phone)) = main_number(&whole, reading.names.len()) else {
            return Response::Filled;
        };
        // Of a number and its slip in one message, the later is the correction.
        let is_corrected_at_once = whole.len() == 2 && reading.names.len() < 2 && is_slip_of(whole[0].1, whole[1].1);
        let (number, phone) = if is_corrected_at_once && !is_spare(whole[1].0) {
            whole[1]
        } else {
            (number, phone)
        };
        let is_correction = self.awaited == Some(&Awaiting::Correction);
        let response = match self.requests.get(*self.current) {
            Some(Request { phone: Some(_), .. }) if is_correction => self.replace_phone(phone),
            Some(Request {
                phone: Some(_),
                has_borrowed_phone: false,
                ..
            }) => self.take_further_phone(number, phone),
            Some(Request { phone: Some(_), .. }) if !self.is_for_current(number) => {
                self.take_further_phone(number, phone)
            }
            _ => self.fill(phone),
        };
        let first = *self.current;
        for other in contacts() {
            let written = other
                .phone
                .number
                .as_deref()
                .unwrap_or(&self.text[other.phone.span.clone()]);
            if self
                .requests
                .iter()
                .all(|request| request.phone.as_deref() != Some(written))
            {
                self.requests[first].add_phone(written);
            }
        }
        if number.doubt > DOUBT {
            self.note_message();
            let request = self.request();
            request.has_doubtful_phone |= request.phone.as_deref() == Some(phone);
        }
        if response == Response::Filled {
            let own_phones: Vec<_> = whole.iter().filter(|(number, _)| !is_spare(number)).copied().collect();
            self.add_companions(&own_phones, phone);
        }
        response
    }

    /// Whether a number is the one that a request with a borrowed phone was waiting for.
    pub(super) fn is_for_current(&self, number: &Number) -> bool {
        let request = &self.requests[*self.current];
        let names_another =
            request.name.is_some() && !self.reading.names.is_empty() && !request.is_named(&self.reading.words);
        !names_another && !self.message.has(Cue::Mine) && number.roles.probability("spare") < SURE
    }

    pub(super) fn fill(&mut self, phone: &str) -> Response {
        let request = self.request();
        request.set_phone(phone);
        request.is_cancelled = false;
        self.take_details();
        Response::Filled
    }

    /// Opens a request for each of the others who were named, with the phone that stands in their turn.
    pub(super) fn add_companions(&mut self, phones: &[(&Number, &str)], first_phone: &str) {
        let first = *self.current;
        let companions = std::mem::take(&mut self.request().companions);
        let subject = self.request().request.clone();
        for (index, name) in companions.iter().enumerate() {
            if self
                .requests
                .iter()
                .any(|request| request.name.as_ref() == Some(&name.text))
            {
                continue;
            }
            // With fewer phones than names, each person gets the last phone that is written before the next person.
            let next = companions.get(index + 1).map_or(usize::MAX, |next| next.at);
            let nearest = phones.iter().rfind(|(number, _)| number.phone.span.start < next);
            let own = if phones.len() > companions.len() {
                phones.get(index + 1)
            } else {
                nearest
            };
            let phone = own.map_or(first_phone, |(_, phone)| phone);
            if let Some(request) = self.requests.get_mut(first) {
                request.other_phones.retain(|other| other != phone);
            }
            self.push();
            let request = self.request();
            request.set_phone(phone);
            request.set_name(name);
            request.request.clone_from(&subject);
            request.has_borrowed_phone = phone == first_phone;
            request.is_for_another = true;
        }
    }

    /// The chat has a lead already, and the number is another request's, or a correction, or a spare one.
    pub(super) fn take_further_phone(&mut self, number: &Number, phone: &str) -> Response {
        let reading = self.reading;
        let role = |label| number.roles.probability(label);
        let act = |label| reading.acts.probability(label);
        let target = self.target(Some(phone));
        let names_another = target.is_none_or(|target| self.requests[target].name.is_some())
            && !reading.names.is_empty()
            && !self.requests.iter().any(|request| request.is_named(&reading.words));
        let as_new = (role("phone") + act("another") + if names_another { act("book") } else { 0.0 }) / 2.0;
        if let Some(own) = self
            .requests
            .iter()
            .position(|request| request.phone.as_deref() == Some(phone))
            && reading.act != Act::Another
            && !(names_another && as_new >= LIKELY)
        {
            *self.current = own;
            return self.fill(phone);
        }
        // A new name with a new number is a new person, unless the number is a spare, or is shown to be a correction by
        // the old one. A wrong guess then costs an extra lead, and never an overwritten one.
        let mends_a_slip = self
            .requests
            .iter()
            .flat_map(|request| &request.phone)
            .any(|old| is_slip_of(old, phone));
        let is_correction = (mends_a_slip || reading.quotes_a_phone) && role("fix").max(act("fix")) >= SURE;
        let is_of_another = names_another && role("spare") < SURE && !is_correction;
        if is_of_another || as_new >= LIKELY && (names_another || reading.act == Act::Another) {
            self.push();
            self.request().is_for_another = true;
            return self.fill(phone);
        }
        *self.current = target.unwrap_or(*self.current);
        let is_slip = self
            .request()
            .phone
            .as_deref()
            .is_some_and(|old| is_slip_of(old, phone));
        let as_fix =
            role("fix") + role("phone") * act("fix") + if reading.quotes_a_phone { role("wrong") } else { 0.0 };
        if as_fix >= SURE || is_slip && role("spare") < SURE {
            return self.replace_phone(phone);
        }
        if self.request().name.is_none() {
            self.take_details();
        }
        let request = self.request();
        if let Some(doubtful) = request
            .phone
            .clone()
            .filter(|_| request.has_doubtful_phone && number.doubt <= DOUBT)
        {
            request.set_phone(phone);
            request.add_phone(&doubtful);
            return Response::Corrected;
        }
        request.add_phone(phone);
        reading.wishes.iter().for_each(|wish| add(&mut request.wishes, wish));
        if role("spare") >= LIKELY {
            Response::Noted
        } else {
            Response::WhichPhone(phone.to_owned())
        }
    }

    pub(super) fn replace_phone(&mut self, phone: &str) -> Response {
        let old = self.request().phone.clone();
        for borrower in self
            .requests
            .iter_mut()
            .filter(|request| request.has_borrowed_phone && request.phone == old)
        {
            borrower.phone = Some(phone.to_owned());
        }
        let reading = self.reading;
        let request = self.request();
        request.set_phone(phone);
        let is_new = |name: &&Name| name.is_nominative && !request.name.iter().any(|own| own.contains(&name.text));
        if let Some(name) = reading
            .names
            .last()
            .filter(|name| request.name.is_none() || is_new(name))
        {
            request.set_name(name);
        }
        reading.wishes.iter().for_each(|wish| add(&mut request.wishes, wish));
        Response::Corrected
    }

    pub(super) fn take_bad_phone(&mut self) -> Response {
        // A city's code may be told apart from the rest of the number.
        let digits: String = self.text.chars().filter(char::is_ascii_digit).collect();
        if let Some(phone) = phones(&digits)
            .pop()
            .and_then(|phone| phone.number)
            .filter(|_| !self.has_leads())
        {
            self.open();
            self.fill(&phone);
            self.note_message();
            self.add_companions(&[], &phone);
            return Response::Filled;
        }
        if !self.has_leads() || self.reading.act == Act::Another {
            self.open();
        }
        if self.request().phone.is_none() {
            self.take_details();
        } else {
            *self.current = self.target(None).unwrap_or(*self.current);
            self.note_message();
        }
        Response::BadPhone
    }

    /// A correction with no whole phone in it.
    pub(super) fn correct(&mut self) -> Response {
        *self.current = self.target(None).unwrap_or(*self.current);
        let parts = [(Cue::LastDigits, Part::End), (Cue::AreaCode, Part::AreaCode)];
        let part = parts
            .into_iter()
            .find(|(cue, _)| self.message.has(*cue))
            .map(|(_, part)| part);
        let text = self.text;
        if let Some(phone) = self
            .request()
            .phone
            .as_deref()
            .and_then(|old| corrected(old, text, part))
        {
            return self.replace_phone(&phone);
        }
        if let Some(earlier) = self
            .request()
            .earlier_phone
            .clone()
            .filter(|_| self.message.has(Cue::EarlierPhone))
        {
            self.note_message();
            self.request().add_phone(&earlier);
            return Response::WhichPhone(earlier);
        }
        let known = self.request().name.clone();
        let Some(name) = self
            .reading
            .names
            .iter()
            .rfind(|name| Some(&name.text) != known.as_ref())
        else {
            self.note_message();
            return Response::BadPhone;
        };
        self.request().set_name(name);
        Response::Filled
    }
}
