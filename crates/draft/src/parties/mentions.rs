//! Finding the parties in a message, and the words that give them their roles.

use std::ops::Range;

use sufler_lang::{Case, Class, Word, capitalised, name_in_case};

use super::{HINT, Parties, Party, SURE, Status};
use crate::{
    phrase::Phrase,
    profile::{Kind, Profile},
    scan::Stance,
    vocabulary::{Cue, Patterns},
};

const FORMS: &str = "ооо ао пао зао оао нао ано нко тсж тсн снт муп гуп фгуп гбу мбу мау мбоу мбдоу гбоу чоу кфх спк чоп чоо llc ltd inc";
const OBLIQUE: &[&str] = &[
    "у",
    "для",
    "с",
    "со",
    "к",
    "от",
    "счет",
    "имени",
    "from",
    "to",
    "for",
    "with",
];

/// The weight of a role that a verb implies, and of one that is only customary for a party of that size.
const BY_VERB: f32 = 1.0;
const BY_CUSTOM: f32 = 0.05;

/// Gathers a message's parties, phrase by phrase.
#[derive(Default)]
pub(crate) struct Mentions {
    parties: Vec<Party>,
    /// «Завод», «знакомый»: used only if a party is still missing.
    vague: Vec<Party>,
    /// «Оба ИП»: what the parties are, whoever they turn out to be.
    both: Option<Party>,
    user_leans: f32,
    user_speaks: bool,
    mutual: bool,
    /// The last phrase ended in «мы» or «они», so this one may say who that is.
    awaited: Option<bool>,
}

impl Mentions {
    /// Returns how many parties the phrase names.
    pub(crate) fn read(&mut self, profile: &Profile, phrase: &Phrase, stance: Stance, taken: &mut [bool]) -> usize {
        let (mut found, mut at) = (Vec::<(Range<usize>, Party)>::new(), 0);
        while at < phrase.words.len() {
            // Unasked, a third name belongs to the description of the deal.
            let is_wanted = stance == Stance::Asked || self.parties.len() + found.len() < 2 || phrase.words.len() <= 3;
            let is_denied = (at.saturating_sub(2)..at).any(|before| phrase.is_at(before, &["без", "никакой"]))
                || phrase.is_before(at, &["не"]);
            let mention = mention(phrase, at, stance).filter(|_| !taken[at] && is_wanted && !is_denied);
            at = mention.as_ref().map_or(at + 1, |(words, _)| words.end);
            found.extend(mention);
        }
        for (words, party) in &mut found {
            taken[words.clone()].fill(true);
            party.is_user = side(phrase, words).or(self.awaited.take().filter(|_| words.start == 0));
            party.quote.clone_from(&phrase.text);
        }
        let last = phrase.words.last().filter(|_| found.is_empty());
        self.awaited = last
            .and_then(|last| {
                [(Cue::Us, true), (Cue::Them, false)]
                    .into_iter()
                    .find(|(cue, _)| cue.hold(last))
            })
            .map(|(_, side)| side);
        self.user_speaks |= phrase
            .words
            .iter()
            .any(|word| word.is_any(&["я", "мы"]) || word.has("Person", "1"));
        self.mutual |= phrase.has(Cue::Mutual);
        self.assign_roles(profile, phrase, &mut found, stance);

        if found.is_empty() && stance == Stance::Asked {
            let status = [(Cue::Person, Some(Status::Individual)), (Cue::Organisation, None)]
                .into_iter()
                .find(|(cue, _)| phrase.has(*cue));
            self.vague.extend(status.map(|(_, status)| Party {
                status,
                quote: phrase.text.clone(),
                ..Party::default()
            }));
        }
        if let [(words, party)] = &found[..]
            && party.name.is_none()
            && (phrase.has(Cue::Both)
                || phrase.words[words.start].form.starts_with("физик")
                    && phrase.words[words.start].has("Number", "Plur"))
        {
            self.both = Some(Party {
                is_user: None,
                leans: 0.0,
                ..party.clone()
            });
            return 2;
        }
        let count = found.len();
        let is_bare = count == 1
            && (0..phrase.words.len()).all(|at| found[0].0.contains(&at) || phrase.is_at(at, &["как", "это"]));
        for (_, party) in found {
            // «Иванов Пётр, самозанятый» is one party.
            match self.parties.last_mut() {
                Some(last) if is_bare && completes(last, &party) => last.absorb(Party {
                    status: party.status.filter(|_| party.name.is_none()).or(last.status),
                    ..party
                }),
                _ => self.parties.push(party),
            }
        }
        count
    }

    fn assign_roles(
        &mut self,
        profile: &Profile,
        phrase: &Phrase,
        found: &mut [(Range<usize>, Party)],
        stance: Stance,
    ) {
        let words = &phrase.words;
        let is_oblique = |mention: &Range<usize>| {
            (mention.start.saturating_sub(2)..mention.start)
                .any(|at| phrase.is_at(at, OBLIQUE) && (at + 1 == mention.start || !Cue::Us.hold(&words[at + 1])))
        };
        let sign = |word: &Word, list: fn(&crate::profile::Role) -> &Patterns| {
            f32::from(list(&profile.roles[0]).hold(word)) - f32::from(list(&profile.roles[1]).hold(word))
        };
        let pronoun = |forms: &[&str]| words.iter().position(|word| forms.contains(&&*word.form));
        let (user, other) = (pronoun(&["я", "мы", "i", "we"]), pronoun(&["он", "она", "они", "they"]));
        let in_first_person = words
            .iter()
            .any(|word| (word.class == Class::Verb || word.is("быть")) && word.has("Person", "1"));
        for (at, word) in words
            .iter()
            .enumerate()
            .filter(|(at, _)| !found.iter().any(|(mention, _)| mention.contains(at)))
            .collect::<Vec<_>>()
        {
            let (noun, verb) = (sign(word, |role| &role.nouns), sign(word, |role| &role.verbs));
            if noun != 0.0 {
                // A label usually stands before its party.
                let distance = |mention: &Range<usize>| {
                    if mention.start > at {
                        2 * (mention.start - at)
                    } else {
                        2 * (at + 1 - mention.end) + 1
                    }
                };
                let weight = noun
                    * if profile
                        .roles
                        .iter()
                        .any(|role| sufler_lang::fold(&role.name) == word.lemma())
                    {
                        SURE
                    } else {
                        BY_VERB
                    };
                match found.iter_mut().min_by_key(|(mention, _)| distance(mention)) {
                    Some((mention, party))
                        if distance(mention) <= 7
                            && !(user.is_some_and(|user| user + 1 == at)
                                && party.is_user != Some(true)
                                && mention.start != at + 1) =>
                    {
                        party.leans += weight
                    }
                    _ if user.is_some_and(|user| user.abs_diff(at) <= 2) => self.user_leans += weight,
                    None if words.len() <= 2 && stance != Stance::Passing => self
                        .parties
                        .last_mut()
                        .into_iter()
                        .for_each(|party| party.leans += weight),
                    _ => {}
                }
            } else if verb != 0.0 && (in_first_person || user.is_some() && !word.has("Person", "3")) {
                self.user_leans += BY_VERB * verb;
            } else if verb != 0.0 {
                let before = found
                    .iter()
                    .rposition(|(mention, _)| mention.start < at && !is_oblique(mention));
                let is_finite = words
                    .iter()
                    .any(|word| word.is("быть") || word.class == Class::Verb && word.has("VerbForm", "Fin"));
                match before.or(found
                    .iter()
                    .position(|(mention, _)| !is_oblique(mention))
                    .filter(|_| is_finite && other.is_none()))
                {
                    Some(subject) => found[subject].1.leans += BY_VERB * verb,
                    None if is_finite && words[..at].iter().any(|word| word.is_any(&["наш", "мой"])) => {
                        self.user_leans += BY_VERB * verb
                    }
                    None if is_finite && (other.is_some() || pronoun(&["нам", "нас", "мне", "меня"]).is_some()) => {
                        self.user_leans -= BY_VERB * verb
                    }
                    None if is_finite && stance != Stance::Passing && words.len() <= 3 => self
                        .parties
                        .last_mut()
                        .into_iter()
                        .for_each(|party| party.leans += HINT * verb),
                    None => {}
                }
            }
        }
        // Whatever the verb, work that someone does «нам» or «наш» is done for the user.
        let is_work = profile
            .field("subject")
            .is_some_and(|subject| subject.kind == Kind::Work);
        let is_for_user = words
            .iter()
            .any(|word| word.has("Person", "3") && word.has("VerbForm", "Fin"))
            && phrase.has(Cue::Us)
            && user.is_none();
        self.user_leans -= HINT * f32::from(is_work && is_for_user && stance != Stance::Asked);
        for (mention, party) in found {
            let size = party.status.map_or(0.0, |status| [2.0, 1.0, 0.0, 0.0][status as usize]);
            party.leans += BY_CUSTOM * if is_work { -size } else { size };
            party.leans += HINT
                * (f32::from(phrase.is_before(mention.start, &["у", "от", "from"]))
                    - f32::from(phrase.is_before(mention.start, &["для", "счет", "имени", "for"])));
            party.is_user = party
                .is_user
                .or((in_first_person && (is_oblique(mention) || mention.start > 0)).then_some(false));
        }
    }

    /// `asked` tells that the user was asked who the parties are.
    pub(crate) fn commit(mut self, parties: &mut Parties, asked: bool) {
        // A party told twice, as «сдаёт Иванов, он самозанятый».
        while let Some(index) = (1..self.parties.len()).find(|index| {
            self.parties.len() > 2
                && (completes(&self.parties[index - 1], &self.parties[*index])
                    || self.parties[*index].name.is_some()
                        && self.parties[..*index]
                            .iter()
                            .any(|earlier| earlier.name == self.parties[*index].name))
        }) {
            let again = self.parties.remove(index);
            let earlier = self
                .parties
                .iter()
                .position(|earlier| earlier.name.is_some() && earlier.name == again.name)
                .unwrap_or(index - 1);
            self.parties[earlier].absorb(again);
        }
        if let Some(both) = self.both {
            for party in self
                .parties
                .iter_mut()
                .filter(|party| party.form.is_none() && party.name.is_some())
            {
                (party.status, party.form) = (both.status, both.form.clone());
            }
            self.parties.resize(2, both);
        }
        parties.user_leans += self.user_leans;
        parties.mutual |= self.mutual;
        let is_told = !self.parties.is_empty();
        parties.update(self.parties);
        if asked && is_told && !parties.are_known() {
            let is_user_missing = self.user_speaks && parties.named.iter().all(|party| party.is_user != Some(true));
            let user = is_user_missing.then(|| Party {
                is_user: Some(true),
                quote: parties.named[0].quote.clone(),
                ..Party::default()
            });
            parties.named.extend(self.vague.pop().or(user));
        }
    }
}

/// Whether one gives only a person's name and the other only a status.
fn completes(first: &Party, second: &Party) -> bool {
    let are_persons = [first, second]
        .iter()
        .all(|party| party.status != Some(Status::Company));
    let named = [first, second].into_iter().find(|party| party.name.is_some());
    are_persons
        && first.name.is_some() != second.name.is_some()
        && named.is_some_and(|party| party.status == Some(Status::Individual))
}

/// Whether a pronoun beside a mention makes it the user, or the other side.
fn side(phrase: &Phrase, mention: &Range<usize>) -> Option<bool> {
    let mut before = (0..mention.start).rev().take(3).skip_while(|at| {
        phrase.is_at(*at, &["как", "тоже", "это", "are", "am"]) || Cue::Organisation.hold(&phrase.words[*at])
    });
    let near = before.next().map(|at| &phrase.words[at]).filter(|word| {
        !["нам", "нас", "мне", "меня"].contains(&&*word.form) || mention.start == 2 && phrase.is_at(0, &["у"])
    });
    let after = phrase
        .words
        .get(mention.end + 1)
        .filter(|_| phrase.is_at(mention.end, &["это"]));
    near.into_iter().chain(after).find_map(|word| {
        if Cue::Us.hold(word) {
            Some(true)
        } else {
            Cue::Them.hold(word).then_some(false)
        }
    })
}

fn mention(phrase: &Phrase, at: usize, stance: Stance) -> Option<(Range<usize>, Party)> {
    let (words, word) = (&phrase.words, &phrase.words[at]);
    let party = |status, name| Party {
        status: Some(status),
        name,
        ..Party::default()
    };
    let cue_end = |cue: Cue| {
        cue.matches(&words[at..])
            .filter(|found| found[0] == 0)
            .map(|found| at + found.len())
            .max()
    };
    if FORMS.split(' ').any(|form| word.form == form) {
        let name = company_name(phrase, at + 1, true);
        let is_named = name.is_some() || !["чоп", "ао"].contains(&&*word.form);
        let (end, name) = name.map_or((at + 1, None), |(end, name)| (end, Some(name)));
        let form = Some(word.form.to_uppercase());
        return is_named.then(|| {
            (
                at..end,
                Party {
                    form,
                    ..party(Status::Company, name)
                },
            )
        });
    }
    for (cue, status) in [
        (Cue::Trader, Status::Trader),
        (Cue::SelfEmployed, Status::SelfEmployed),
        (Cue::Individual, Status::Individual),
    ] {
        if let Some(end) = cue_end(cue) {
            let is_trade = |word: &Word| {
                word.class == Class::Noun && !phrase.is_capitalised(end) && phrase.is_capitalised(end + 1)
            };
            // A trade may stand before the name: «самозанятый дизайнер Анна Котова».
            let name = person_name(phrase, end + usize::from(words.get(end).is_some_and(is_trade)), 1);
            let (end, name) = name.map_or((end, None), |(end, name)| (end, Some(name)));
            return Some((at..end, party(status, name)));
        }
    }
    if let Some(end) = cue_end(Cue::Company) {
        return Some((at..end, party(Status::Company, None)));
    }
    let is_introduced = at > 0 && Cue::Organisation.hold(&words[at - 1]);
    if word.form == "«»" && (stance == Stance::Asked || is_introduced)
        || is_introduced && stance == Stance::Asked && phrase.is_capitalised(at) && !is_form(phrase, at)
    {
        return company_name(phrase, at, false).map(|(end, name)| (at..end, party(Status::Company, Some(name))));
    }
    let is_street = at > 0 && Cue::Street.hold(&words[at - 1]) || words.get(at + 1).is_some_and(Word::is_number);
    let is_personal = word.is_personal_name()
        || word.can_be_personal_name() && phrase.is_capitalised(at) && (at > 0 || phrase.is_capitalised(1));
    let person = person_name(phrase, at, if stance == Stance::Asked { 1 } else { 2 });
    if let Some((end, name)) = person.filter(|(end, _)| {
        !is_street && (is_personal && (*end > at + 1 || phrase.is_capitalised(at)) || !word.known && *end > at + 1)
    }) {
        return Some((at..end, party(Status::Individual, Some(name))));
    }
    // «Мы Станкоручей»: a name, of who knows what.
    let follows_pronoun =
        phrase.is_before(at, &["мы", "я", "они", "он", "она"]) && stance == Stance::Asked && phrase.is_capitalised(at);
    company_name(phrase, at, false)
        .filter(|_| follows_pronoun)
        .map(|(end, name)| {
            let name = if phrase.is_before(at, &["мы"]) || words[at - 1].form == "они" {
                name
            } else {
                name.replace(['«', '»'], "")
            };
            (
                at..end,
                Party {
                    name: Some(name),
                    ..Party::default()
                },
            )
        })
}

fn is_form(phrase: &Phrase, at: usize) -> bool {
    FORMS.split(' ').chain(["ип"]).any(|form| phrase.words[at].form == form)
}

/// In quotation marks, or else the capitalised words. After a legal form, one that is in lower case will do.
fn company_name(phrase: &Phrase, start: usize, after_form: bool) -> Option<(usize, String)> {
    let words = &phrase.words;
    let quoted = (start..words.len())
        .take(3)
        .take_while(|at| words[*at].form == "«»" || phrase.is_capitalised(*at))
        .find(|at| words[*at].form == "«»");
    if let Some(first) = quoted {
        let name = phrase
            .names
            .iter()
            .find(|name| name.contains(&words[first].span.start))?;
        let rest = &phrase.text[name.end..];
        let branch = rest
            .trim_start()
            .starts_with('<')
            .then(|| rest.find('>'))
            .flatten()
            .map_or("", |close| &rest[..=close]);
        let mut inside = phrase.text[name.clone()].chars();
        let (_, _) = (inside.next(), inside.next_back());
        let prefix = &phrase.text[words[start].span.start.min(name.start)..name.start];
        let end = words
            .iter()
            .position(|word| word.span.start >= name.end + branch.len())
            .unwrap_or(words.len());
        return Some((end, format!("{prefix}«{}»{branch}", inside.as_str())));
    }
    let first = words.get(start).filter(|first| {
        !is_form(phrase, start)
            && (phrase.is_capitalised(start)
                || after_form && first.is_subject() && first.class != Class::Verb && !Cue::Generic.hold(first))
    })?;
    let goes_on = |at: &usize| {
        let (word, gap) = (&words[*at], phrase.gap_before(*at));
        let completes_adjective = (words[at - 1].class == Class::Adjective
            || at + 1 == words.len() && word.form == word.lemma() && word.has("Animacy", "Inan") && start <= 2)
            && word.class == Class::Noun
            && !Cue::Generic.hold(word);
        ["", "-", "&", " №", " № "].contains(&gap)
            || gap == " "
                && !is_form(phrase, *at)
                && (phrase.is_capitalised(*at)
                    || completes_adjective
                    || word.is("плюс")
                    || word.is_number() && at + 1 == words.len())
    };
    let end = start + 1 + (start + 1..words.len()).take_while(goes_on).count();
    // «Хлеб и соль», «Дом у реки»: two words that end the phrase are still the name.
    let is_tail = |at: usize| {
        matches!(words[at].class, Class::Noun | Class::Adjective)
            && !is_form(phrase, at)
            && ![Cue::Trader, Cue::Individual, Cue::SelfEmployed, Cue::Generic]
                .iter()
                .any(|cue| cue.hold(&words[at]))
    };
    let end = if after_form && end + 2 == words.len() && phrase.is_at(end, &["и", "у", "на"]) && is_tail(end + 1) {
        words.len()
    } else {
        end
    };
    Some((
        end,
        format!(
            "«{}»",
            capitalised(&phrase.text[first.span.start..words[end - 1].span.end])
        ),
    ))
}

/// A surname, a first name, a patronymic or initials, in the nominative.
fn person_name(phrase: &Phrase, start: usize, least: usize) -> Option<(usize, String)> {
    let words = &phrase.words;
    let is_initial = |at: usize| {
        !words[at].is_number()
            && (words[at].form.chars().count() == 1 && phrase.gap_before(at + 1).starts_with('.')
                || words[at].form.chars().count() == 1 && at > start && phrase.gap_before(at).starts_with('.'))
    };
    let is_part = |at: &usize| {
        let word = &words[*at];
        let is_word = word.form != "«»"
            && !word.form.is_ascii()
            && word.is_content()
            && !word.is_number()
            && !is_form(phrase, *at)
            && !phrase.text[word.span.clone()].chars().skip(1).any(char::is_uppercase);
        // In lower case, an unknown word after «ИП» or before initials is a surname.
        let is_surname = *at == start
            && (!word.known && phrase.is_before(*at, &["ип"]) || at + 1 < words.len() && is_initial(at + 1));
        is_initial(*at)
            || is_word && is_surname
            || is_word && (word.is_personal_name() || phrase.is_capitalised(*at) && !word.has("NameType", "Geo"))
    };
    let end = start + (start..words.len()).take(4).take_while(is_part).count();
    if end < start + least {
        return None;
    }
    let parts = (start..end).map(|at| {
        let joint = if at == start {
            ""
        } else if phrase.gap_before(at) == "-" {
            "-"
        } else {
            " "
        };
        format!(
            "{joint}{}{}",
            capitalised(&phrase.text[words[at].span.clone()]),
            if is_initial(at) { "." } else { "" }
        )
    });
    let name: String = parts.collect();
    Some((end, name_in_case(&name, Case::Nominative)))
}
