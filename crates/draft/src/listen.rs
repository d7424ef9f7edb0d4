//! Taking in a message: which phrase is about which field, and what it settles. Only the user's words come here.

mod labels;

use std::collections::BTreeMap;

use jiff::civil::Date;
use labels::{Label, label};

use crate::{
    catalog::{Aside, Catalog},
    facts::{Facts, Note, Term, Value},
    parties::Mentions,
    phrase::{Message, Phrase},
    profile::{Field, Kind, Profile},
    readers::{self, settle_price},
    scan::{Context, Found, Scan, Stance},
    vocabulary::Cue,
};

/// How likely a phrase must be to answer its field for its bare words to settle it.
const CONVINCING: f32 = 0.7;

pub(crate) struct Listener<'a> {
    pub(crate) catalog: &'a Catalog,
    pub(crate) profile: &'a Profile,
    pub(crate) today: Date,
    /// The fields that the last question asked for, in its order.
    pub(crate) asked: &'a [String],
    /// Whether a term that is settled already may be changed without being named.
    pub(crate) editing: bool,
}

/// What a message did besides giving terms.
#[derive(Debug, Default)]
pub(crate) struct Heard {
    /// Fields that the user can't or won't settle.
    pub(crate) declined: Vec<String>,
    pub(crate) asks_back: bool,
    /// Phrases with figures that went nowhere.
    pub(crate) unplaced: Vec<String>,
    /// Each phrase with what it was taken for.
    pub(crate) labels: Vec<(String, String)>,
}

impl Heard {
    pub(crate) fn report(&self) -> serde_json::Value {
        const MOST_PHRASES: usize = 40;
        let brief =
            |(text, label): &(String, String)| serde_json::json!([text.chars().take(200).collect::<String>(), label]);
        self.labels.iter().take(MOST_PHRASES).map(brief).collect()
    }
}

/// A message's findings, until they are all in.
#[derive(Default)]
struct Findings {
    terms: Vec<Found>,
    notes: Vec<Note>,
    mentions: Mentions,
}

impl Listener<'_> {
    pub(crate) fn listen(&self, message: &Message, facts: &mut Facts) -> Heard {
        let context = Context {
            profile: self.profile,
            facts,
            today: self.today,
        };
        let labelled = label(self, context, message);
        let spoken_of = |field: &Field| labelled.iter().any(|(label, _)| label.is(field));
        let (mut findings, mut heard) = (Findings::default(), Heard::default());
        for (phrase, (label, certainty)) in message.phrases.iter().zip(&labelled) {
            heard.labels.push((phrase.text.clone(), label.to_string()));
            let main = match label {
                Label::Field(field) => Some((*field, self.stance(field))),
                Label::Aside(Aside::Talk) => None,
                Label::Aside(aside) => {
                    heard.asks_back |= *aside == Aside::Question;
                    continue;
                }
            };
            // An answer has a phrase of its own, and is not also looked for in passing. Parties turn up anywhere.
            let is_open = |field: &&Field| {
                !facts.covers(field) && (field.kind == Kind::Parties || self.asked.is_empty() || !spoken_of(field))
            };
            let others = self
                .profile
                .fields
                .iter()
                .filter(is_open)
                .filter(|field| !label.is(field));
            let is_placed = findings.read(context, phrase, main, *certainty, others.collect());
            // An opening is full of background; an answer seldom is.
            let telling = phrase
                .words
                .iter()
                .filter(|word| word.is_content() && !Cue::Padding.hold(word))
                .count();
            let is_about_parties = main.is_some_and(|(field, _)| field.kind == Kind::Parties);
            let has_figure = !phrase.days.is_empty()
                || phrase
                    .amounts
                    .iter()
                    .any(|amount| phrase.words[amount.words.start].is_number());
            if !is_placed && (has_figure || !self.asked.is_empty() && telling > 1 && !is_about_parties) {
                heard.unplaced.push(phrase.text.clone());
            }
        }
        findings.commit(self, facts);
        heard.declined = self.declined(message, &labelled, facts);
        heard
    }

    /// Reads words that a model has quoted as the answer for a field.
    pub(crate) fn take_quote(&self, field: &Field, quote: &str, facts: &mut Facts) {
        let (context, mut findings) = (
            Context {
                profile: self.profile,
                facts,
                today: self.today,
            },
            Findings::default(),
        );
        for phrase in &Message::new(quote).phrases {
            findings.read(context, phrase, Some((field, Stance::Asked)), 1.0, Vec::new());
        }
        findings.commit(
            &Listener {
                asked: std::slice::from_ref(&field.id),
                ..*self
            },
            facts,
        );
    }

    fn stance(&self, field: &Field) -> Stance {
        if self.asked.contains(&field.id) {
            Stance::Asked
        } else {
            Stance::Offered
        }
    }

    /// A refusal is about the field that it names; else about the one whose turn it is, or the only one left unanswered; else, if the message is
    /// nothing but a refusal, about all that was asked.
    fn declined(&self, message: &Message, labelled: &[(Label<'_>, f32)], facts: &Facts) -> Vec<String> {
        let is_refusal = |label: &Label<'_>| matches!(label, Label::Aside(Aside::Undecided));
        let refusals: Vec<_> = message
            .phrases
            .iter()
            .zip(labelled)
            .filter(|(_, (label, _))| is_refusal(label))
            .map(|(phrase, _)| phrase)
            .collect();
        let is_in_its_turn = |field: &Field| {
            refusals
                .iter()
                .any(|phrase| message.turn_of(phrase, self.asked) == Some(&field.id))
        };
        let is_open =
            |field: &&Field| !facts.covers(field) && (self.asked.is_empty() || self.asked.contains(&field.id));
        let open: Vec<_> = self.profile.fields.iter().filter(is_open).collect();
        let named: Vec<_> = open
            .iter()
            .filter(|field| refusals.iter().any(|phrase| field.is_named_in(phrase)))
            .copied()
            .collect();
        let named = if named.is_empty() {
            open.iter().filter(|field| is_in_its_turn(field)).copied().collect()
        } else {
            named
        };
        let covers_all = open.len() == 1
            || refusals.len() == labelled.len()
            || refusals.iter().any(|phrase| phrase.has(Cue::Remainder));
        let declined = if named.is_empty() && covers_all && !refusals.is_empty() && !self.asked.is_empty() {
            open
        } else {
            named
        };
        declined.iter().map(|field| field.id.clone()).collect()
    }
}

impl Field {
    pub(crate) fn is_named_in(&self, phrase: &Phrase) -> bool {
        self.kind == Kind::Price && phrase.has(Cue::Prepay)
            || self.kind.topic().occur_in(&phrase.words) && (self.kind != Kind::Text || self.id == "subject")
            || self
                .head()
                .is_some_and(|head| phrase.words.iter().any(|word| word.is(head)))
    }

    /// The lemma of its label's first word.
    fn head(&self) -> Option<&str> {
        self.head
            .get_or_init(|| {
                sufler_lang::words(&self.label)
                    .first()
                    .map(|head| head.lemma().to_owned())
            })
            .as_deref()
    }
}

impl Findings {
    /// Reads a phrase for its main field and, in passing, for others. Tells whether anything came of it.
    fn read(
        &mut self,
        context: Context<'_>,
        phrase: &Phrase,
        main: Option<(&Field, Stance)>,
        certainty: f32,
        others: Vec<&Field>,
    ) -> bool {
        // Parties go first, since a name may hold any word. A description goes last: it takes whatever is left.
        let mut turns: Vec<_> = main
            .into_iter()
            .chain(others.into_iter().map(|field| (field, Stance::Passing)))
            .collect();
        turns.sort_by_key(|(field, _)| {
            (
                field.kind != Kind::Parties,
                field.kind.is_worded(),
                field.id == "subject",
            )
        });
        let mut taken = vec![false; phrase.words.len()];
        let mut before_descriptions = taken.clone();
        for (field, stance) in turns {
            if field.kind == Kind::Parties {
                self.mentions.read(context.profile, phrase, stance, &mut taken);
            } else if field.id == "subject"
                && stance == Stance::Passing
                && main.is_some_and(|(main, _)| main.kind.is_worded())
            {
                // «Печатать «Лесных жителей» на открытках» tells both the work and its use.
                let (taken, found) = (&mut before_descriptions, &mut self.terms);
                (!phrase.names.is_empty()).then(|| {
                    readers::read(&mut Scan {
                        context,
                        field,
                        phrase,
                        stance,
                        taken,
                        found,
                    })
                });
            } else {
                readers::read(&mut Scan {
                    context,
                    field,
                    phrase,
                    stance,
                    taken: &mut taken,
                    found: &mut self.terms,
                });
            }
            if !field.kind.is_worded() {
                before_descriptions.clone_from(&taken);
            }
        }
        let is_read = taken.contains(&true);
        let Some((field, stance)) = main.filter(|(field, _)| field.kind != Kind::Parties && !field.kind.is_worded())
        else {
            return is_read;
        };
        let scan = Scan {
            context,
            field,
            phrase,
            stance,
            taken: &mut taken,
            found: &mut self.terms,
        };
        let is_topical = stance == Stance::Asked
            || is_read
            || field.is_named_in(phrase)
            || !field.critical && certainty > CONVINCING
            || field.kind == Kind::Price && phrase.has(Cue::Deposit);
        if let Some(remainder) = scan.remainder().filter(|_| is_topical) {
            // A price is a figure, or at least says where the figure is to be found.
            let is_answer = !matches!(field.kind, Kind::Price | Kind::Sum) || field.is_named_in(phrase) && !is_read;
            let settles = (stance == Stance::Asked || !field.critical) && certainty > CONVINCING && is_answer;
            self.notes.push(Note {
                settles,
                ..Note::new(Some(field), remainder)
            });
            return true;
        }
        is_read
    }

    fn commit(mut self, listener: &Listener<'_>, facts: &mut Facts) {
        for field in &listener.profile.fields {
            let is_asked = listener.asked.contains(&field.id);
            let has = |terms: &[Found], name: &str| terms.iter().any(|found| found.name == name);
            let has_figure = |found: &Found| matches!(&found.value, Value::Text(text) | Value::Words(text) if found.name == field.id && text.contains(|c: char| c.is_ascii_digit()));
            // Unasked, a mere mention is too little: «помещение под склад» doesn't say which.
            let is_whole = match field.kind {
                Kind::Parties => {
                    std::mem::take(&mut self.mentions).commit(&mut facts.parties, is_asked);
                    true
                }
                Kind::Price => {
                    let listed = settle_price(&mut self.terms, field, facts);
                    self.notes
                        .retain(|note| !listed.iter().any(|line| line.contains(&note.quote)));
                    true
                }
                Kind::Property => has(&self.terms, "address") || self.terms.iter().any(has_figure),
                Kind::Licence => has(&self.terms, "exclusive"),
                Kind::Workplace => {
                    has(&self.terms, "remote")
                        || self.terms.iter().any(|found| {
                            found.name == field.id && readers::address(&Phrase::new(&found.quote)).is_some()
                        })
                }
                Kind::Delivery => {
                    has(&self.terms, "delivery")
                        && ["schedule", "deadline", "lead_time"]
                            .iter()
                            .any(|name| has(&self.terms, name))
                        || self
                            .terms
                            .iter()
                            .any(|found| found.value == Value::Choice("pickup".into()))
                }
                _ => true,
            };
            let is_own = |found: &Found| field.terms().any(|term| term == found.name);
            if !is_whole
                && !is_asked
                && (field.critical || field.kind == Kind::Delivery && !has(&self.terms, "delivery"))
                && !listener.editing
                && !facts.covers(field)
            {
                self.terms.retain(|found| !is_own(found));
                self.notes.retain(|note| note.field.as_ref() != Some(&field.id));
            }
            // More words on a settled subject add to it, unless the user asked for a change.
            if let Some(index) = self
                .terms
                .iter()
                .position(|found| found.name == field.id && field.kind.is_worded())
                && facts.terms.contains_key(&field.id)
                && !listener.editing
            {
                self.notes.push(Note::new(Some(field), &self.terms.remove(index).quote));
            }
        }
        let terms: BTreeMap<_, _> = self
            .terms
            .into_iter()
            .map(|Found { name, value, quote }| (name, Term { value, quote }))
            .collect();
        facts.update(terms);
        self.notes
            .retain(|note| !facts.notes.iter().any(|known| known.quote == note.quote));
        facts.notes.extend(self.notes);
    }
}
