//! Reading who the parties are, and which is on which side.

use std::ops::Range;

use sufler_lang::{Case, Word, capitalised, name_in_case, words};

use super::{MIN_CONFIDENCE_OF_WORDS, Reader, Span, descriptions::balanced, named, renaming::with_word_replaced};
use crate::{
    deal::{Guess, Operation, Unplaced},
    parties::{Parties, Party, Side, Status},
    term::Topic,
    vocabulary::{Cue, WORDS},
};

/// A side is taken as shown if its probability exceeds the other's by this much, summed over what the message says.
const MIN_LEAD: f32 = 0.45;
/// With this lead, the reader contradicts a model.
const SURE_LEAD: f32 = 5.0;

struct Mention {
    party: Party,
    span: Span,
    /// How much likelier it is the provider than the client.
    lead: f32,
    is_named_by_role: bool,
}

/// Reads a party's legal form or status, and its name.
pub(crate) fn party_from(text: &str) -> Party {
    let text = &balanced(text);
    let own = words(text);
    let quoted_from = text.find(['«', '"']).unwrap_or(text.len());
    let outside = &own[..own.partition_point(|word| word.span.start < quoted_from)];
    let mut party = Party::default();
    let mut spent: Vec<usize> = Vec::new();
    let forms = WORDS
        .forms
        .iter()
        .filter_map(|(form, said)| Some((form, said.said.matches(outside).next()?)));
    if let Some((form, places)) = forms.max_by_key(|(_, places)| places.len()) {
        party.form = Some(form.clone());
        party.status = Some(Status::Company);
        spent = places;
    }
    let statuses = [
        (Cue::SelfEmployed, Status::SelfEmployed),
        (Cue::Trader, Status::Trader),
        (Cue::Company, Status::Company),
        (Cue::Individual, Status::Individual),
    ];
    for (cue, status) in statuses.into_iter().filter(|_| party.form.is_none()) {
        for places in cue.matches(outside) {
            party.status = party.status.or(Some(status));
            spent.extend(places);
        }
    }
    let mut name = text.to_owned();
    for (_, word) in own.iter().enumerate().rev().filter(|(place, _)| spent.contains(place)) {
        name.replace_range(word.span.clone(), "");
    }
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    let name = name.trim_matches([' ', ',', '-', '—']).trim_start_matches(['.', ' ']);
    let rest = words(name);
    let is_personal = !name.contains(['«', '"']) && rest.iter().any(Word::can_be_personal_name);
    party.status = party.status.or(is_personal.then_some(Status::Individual));
    party.name = match party.status {
        _ if rest.is_empty() => None,
        None | Some(Status::Company) if name.ends_with('»') => Some(name.to_owned()),
        Some(Status::Company) => Some(format!("«{}»", capitalised(name.replace('"', "").trim()))),
        None => Some(capitalised(name)),
        Some(_) => Some(personal_name(name, &rest)),
    };
    party
}

fn personal_name(name: &str, own: &[Word]) -> String {
    let mut written = name.to_owned();
    for word in own.iter().rev() {
        written.replace_range(word.span.clone(), &capitalised(&name[word.span.clone()]));
    }
    let has_initial_last = own.last().is_some_and(|last| last.form.chars().count() == 1) && !name.ends_with('.');
    name_in_case(&written, Case::Nominative) + if has_initial_last { "." } else { "" }
}

impl Reader<'_> {
    pub(super) fn read_parties(&mut self) {
        self.set_banks_apart();
        let details = self.find_details();
        let mut owners: Vec<(usize, usize)> = Vec::new();
        let mut mentions = self.mentions();
        let olds: Vec<Mention> = mentions.extract_if(.., |mention| mention.span.is_old).collect();
        let marked = olds.into_iter().find_map(|old| {
            let mut known = self.deal.parties.named.iter();
            Some((known.position(|party| party.has_name_of(&old.party))?, old.party))
        });
        let denied = self.denied_party().filter(|_| mentions.len() == 1);
        let (replaced, old) = marked
            .or(denied.map(|(index, name)| (index, party_from(&name))))
            .unzip();
        for span in self.take(|span| span.role == "we" && span.role_confidence() >= MIN_CONFIDENCE_OF_WORDS) {
            let lead = span.probability("provider") - span.probability("client");
            for mention in mentions.iter_mut().filter(|mention| mention.party.is_user) {
                mention.lead += lead;
            }
            let is_news =
                self.deal.parties.side_of_user().is_none() && mentions.iter().all(|mention| !mention.party.is_user);
            if let Some(side) = side_by(lead).filter(|_| is_news) {
                self.perform(Operation::SetUserSide(side));
            }
        }
        let is_pair = mentions.len() == 2;
        let lead = mentions.first().map_or(0.0, |first| first.lead) - mentions.get(1).map_or(0.0, |second| second.lead);
        self.heard.is_sure_of_sides = lead.abs() >= SURE_LEAD;
        for (place, mut mention) in mentions.into_iter().enumerate() {
            mention.party.side = side_by(if is_pair {
                lead * [1.0, -1.0][place]
            } else {
                mention.lead
            });
            let taken: Vec<usize> = owners.iter().map(|(_, index)| *index).collect();
            let index = self
                .index_for(&mention.party, replaced, &taken)
                .or(self.misnamed(&mention.party).filter(|_| !is_pair));
            let known = index.and_then(|index| self.deal.parties.named.get(index));
            let is_other = known.is_some_and(|known| {
                known.name.is_some() && mention.party.name.is_some() && !known.has_name_of(&mention.party)
            });
            // A name that is only mentioned, such as a tenant's wife's, takes no party's place.
            let is_edit = replaced.is_some()
                || mention.is_named_by_role
                || mention.party.is_user
                || is_pair
                || self.tagged.spans.len() <= 2;
            if let (Some(known), Some(old)) = (known.filter(|_| index == replaced), &old) {
                mention.party.name = with_word_replaced(known, old, &mention.party).or(mention.party.name);
                mention.party.status = mention
                    .party
                    .status
                    .filter(|status| *status != Status::Individual)
                    .or(known.status);
            }
            match index.filter(|_| !is_other || is_edit) {
                Some(index) => {
                    owners.push((mention.span.bytes.start, index));
                    let name = mention.party.name.clone().filter(|_| Some(index) == replaced);
                    let mut party = joined(&self.deal.parties, index, mention.party);
                    // A corrected name may differ from the old by a single letter, and so pass for it.
                    party.name = name.filter(|_| !is_other).or(party.name);
                    self.perform(Operation::PutParty(index, party));
                }
                None => self.ask_which_party(mention.party, true),
            }
        }
        self.read_respelling();
        for span in self.take(|span| span.role == "parties") {
            for index in 0..2 {
                let party = Party {
                    status: named(span.term()),
                    quote: self.tagged.quote(&span.bytes).to_owned(),
                    ..Party::default()
                };
                self.put_party(index, party);
            }
        }
        self.settle_sides_by_status();
        self.read_self_employment();
        self.file_details(details, owners);
    }

    /// Gives the parties that the message names. Mentions of one party are joined: «я самозанятый, Щукин Денис».
    fn mentions(&mut self) -> Vec<Mention> {
        let mut mentions: Vec<Mention> = Vec::new();
        for span in self.take(|span| span.role == "party" && span.role_confidence() >= MIN_CONFIDENCE_OF_WORDS) {
            let name = self.name_within(&span);
            let mut party = party_from(&self.tagged.text[self.with_quotation_marks(&name)]);
            // «Я не предприниматель» gives no status.
            if party.name.is_none()
                && words(self.surroundings(&span).0)
                    .last()
                    .is_some_and(|word| Cue::Denial.hold(word))
            {
                continue;
            }
            party.is_user = span.is_own || self.is_called_own(&span);
            party.quote = self.tagged.quote(&span.bytes).to_owned();
            // The network hasn't learnt the roles of an owner's own type.
            let by_network = if self.context.profile.is_owners {
                0.0
            } else {
                span.probability("provider") - span.probability("client")
            };
            let by_words = self.lead_by_words(&span);
            let by_own_verbs = if party.is_user { self.lead_of_user() } else { 0.0 };
            let lead = by_network + by_words + by_own_verbs;
            let is_same = |other: &&mut Mention| {
                let completes = other.party.name.is_none() != party.name.is_none() && may_be_one(&other.party, &party);
                let are_opposed = other.lead * lead < -MIN_LEAD * MIN_LEAD;
                other.span.is_old == span.is_old && (other.party.has_name_of(&party) || completes && !are_opposed)
            };
            match mentions.iter_mut().rev().find(is_same) {
                Some(other) => {
                    other.party.absorb(party);
                    other.lead = if lead.abs() > other.lead.abs() {
                        lead
                    } else {
                        other.lead
                    };
                }
                None => mentions.push(Mention {
                    party,
                    span,
                    lead,
                    is_named_by_role: by_words != 0.0,
                }),
            }
        }
        mentions
    }

    /// A name that is written with capitals ends with them, whatever else its span has taken in.
    fn name_within(&mut self, span: &Span) -> Range<usize> {
        let text = &self.tagged.text[span.bytes.clone()];
        let own = words(text);
        let is_kept = |word: &Word| {
            let is_status = [Cue::SelfEmployed, Cue::Trader, Cue::Individual, Cue::Company]
                .iter()
                .any(|cue| cue.occur_in(&own));
            is_status && party_from(&text[..word.span.end]).name.is_none()
                || !text[word.span.clone()].starts_with(char::is_lowercase)
                || !word.known
        };
        let has_capitals = own
            .iter()
            .skip(1)
            .any(|word| text[word.span.clone()].starts_with(char::is_uppercase));
        let has_form = party_from(text).form.is_some();
        let start = own
            .iter()
            .find(|word| has_form || is_kept(word))
            .filter(|_| has_capitals)
            .map_or(0, |word| word.span.start);
        let end = own
            .last()
            .filter(|word| has_capitals && word.class == sufler_lang::Class::Verb && !is_kept(word))
            .map_or(text.len(), |word| word.span.start);
        for left_out in [0..start, end..text.len()]
            .into_iter()
            .filter(|bytes| !bytes.is_empty())
        {
            self.untagged.push(super::tagged::Untagged {
                bytes: span.bytes.start + left_out.start..span.bytes.start + left_out.end,
                doubt: 1.0,
                role: String::new(),
                is_new: false,
            });
        }
        span.bytes.start + start..span.bytes.start + end
    }

    pub(super) fn with_quotation_marks(&self, bytes: &Range<usize>) -> Range<usize> {
        let text = &self.tagged.text;
        let start = text[..bytes.start].trim_end_matches(['«', '"']).len();
        start..text.len() - text[bytes.end..].trim_start_matches(['»', '"']).len()
    }

    /// Finds a party's place in the deal. `taken` are the places of the message's other party.
    fn index_for(&self, party: &Party, replaced: Option<usize>, taken: &[usize]) -> Option<usize> {
        let parties = &self.deal.parties;
        let free = || (0..parties.named.len()).filter(|index| !taken.contains(index));
        let by_name = free().find(|index| parties.named[*index].has_name_of(party));
        let by_side = free().find(|index| party.side.is_some() && parties.side_of(*index) == party.side);
        let by_user = free().find(|index| party.is_user && parties.named[*index].is_user);
        let by_status = free().find(|index| {
            let known = &parties.named[*index];
            let has_other_side = parties.side_of(*index).zip(party.side).is_some_and(|(a, b)| a != b);
            known.name.is_none()
                && party.name.is_some()
                && may_be_one(known, party)
                && !has_other_side
                && (!known.is_user || parties.are_known())
        });
        let vacant = Some(parties.named.len()).filter(|count| *count < 2);
        let last = free().next().filter(|_| taken.len() == 1);
        by_name
            .or(replaced.filter(|index| !taken.contains(index)))
            .or(by_user)
            .or(by_side)
            .or(by_status)
            .or(vacant)
            .or(last)
    }

    pub(super) fn put_party(&mut self, index: usize, party: Party) {
        let party = joined(&self.deal.parties, index, party);
        self.perform(Operation::PutParty(index, party));
    }

    /// A business can't be an employee, so that settles the sides if nothing else has.
    fn settle_sides_by_status(&mut self) {
        let parties = &self.deal.parties;
        let personal = Side::BOTH
            .into_iter()
            .find(|side| self.context.profile.role(*side).is_person);
        let business = parties
            .named
            .iter()
            .position(Party::is_business)
            .filter(|_| !parties.named.iter().all(Party::is_business) || parties.named.len() == 1);
        if let (Some(personal), Some(index)) = (personal, business)
            && parties.side_of(index) != Some(personal.other())
        {
            let party = Party {
                side: Some(personal.other()),
                ..parties.named[index].clone()
            };
            self.perform(Operation::PutParty(index, party));
        }
    }

    /// Only the provider of a contract can be self-employed, so the word needs no name beside it.
    fn read_self_employment(&mut self) {
        let is_said =
            |word: &super::tagged::Untagged| Cue::SelfEmployed.hold(&Word::new(&self.tagged.text[word.bytes.clone()]));
        let said = self
            .untagged
            .iter()
            .position(is_said)
            .filter(|_| self.context.contract.is_none());
        let parties = &self.deal.parties;
        let (Some(place), Some(index)) = (said, parties.index_of(Side::Provider)) else {
            return;
        };
        let is_denied = words(self.tagged.quote(&self.untagged[place].bytes))
            .iter()
            .any(Word::is_negation);
        if !parties.named[index].is_business() && !is_denied {
            self.untagged.remove(place);
            self.put_party(
                index,
                Party {
                    status: Some(Status::SelfEmployed),
                    ..Party::default()
                },
            );
        }
    }

    pub(super) fn ask_which_party(&mut self, party: Party, is_named: bool) {
        let mut guesses = Vec::new();
        for side in self.context.profile.sides() {
            let parties = &self.deal.parties;
            let index = parties.index_of(side).unwrap_or(
                parties
                    .named
                    .len()
                    .min(usize::from(side == Side::Client))
                    .max(usize::from(parties.index_of(side.other()) == Some(0))),
            );
            let mut own = Party {
                side: Some(side),
                ..party.clone()
            };
            own.quote.truncate(if is_named { own.quote.len() } else { 0 });
            guesses.push(Guess {
                label: capitalised(self.context.profile.role(side).name_in(self.context.language)),
                operations: vec![Operation::PutParty(index, joined(parties, index, own))],
            });
        }
        self.leave(Unplaced {
            guesses,
            ..Unplaced::new(&party.quote, Topic::Parties)
        });
    }
}

fn side_by(lead: f32) -> Option<Side> {
    let side = if lead > 0.0 { Side::Provider } else { Side::Client };
    (lead.abs() >= MIN_LEAD).then_some(side)
}

/// A bare personal name may be a trader's or a self-employed person's.
fn may_be_one(a: &Party, b: &Party) -> bool {
    let is_bare = |party: &Party| party.status == Some(Status::Individual) && party.name.is_some();
    match a.status.zip(b.status) {
        Some((own, other)) if own != other => {
            (is_bare(a) || is_bare(b)) && own != Status::Company && other != Status::Company
        }
        _ => true,
    }
}

/// Gives the party at an index with more said of it. Another name is another party, which keeps only the side.
pub(crate) fn joined(parties: &Parties, index: usize, mut party: Party) -> Party {
    let Some(known) = parties.named.get(index) else {
        return party;
    };
    if known.name.is_some() && party.name.is_some() && !known.has_name_of(&party) {
        party.side = parties.side_of(index).or(party.side);
        party.is_user |= known.is_user;
        if party.status.is_none() && known.status == Some(Status::Company) {
            party.name = party.name.map(|name| format!("«{}»", name.trim_matches(['«', '»'])));
            party.status = known.status;
            party.form.clone_from(&known.form);
        }
        return party;
    }
    let mut known = known.clone();
    known.absorb(party);
    known
}
