//! `current_topics`: what a file can still tell, and how that is offered.

use sufler_domain::{Passage, Topic, TopicId};
use sufler_lang::{Language, accusative, words};

use crate::{
    Consult,
    phrases::{Phrase, Voice},
    state::{Progress, Stage, State},
    triggers::Cue,
};

const OPENS_A_QUESTION: &[&str] = &[
    "как",
    "какой",
    "что",
    "кто",
    "когда",
    "сколько",
    "где",
    "куда",
    "почему",
    "зачем",
];

/// Tells whether a file's first sentence says that it is no longer in force.
pub(crate) fn is_repealed(topic: &Topic, consult: &Consult) -> bool {
    let opening = topic
        .passages
        .first()
        .filter(|opening| opening.citation.passage == 0 && opening.citation.clause.is_none());
    opening.is_some_and(|opening| {
        !consult
            .triggers
            .find(&words(opening.sentence(0)), |cue| cue == Cue::Repealed)
            .is_empty()
    })
}

impl State {
    /// Makes a topic the current one.
    pub(crate) fn enter(&mut self, topic: &Topic, consult: &Consult) {
        self.topic = Some(topic.id.clone());
        self.current_topics = topic
            .subsections
            .iter()
            .filter(|heading| !consult.is_summary(heading))
            .cloned()
            .collect();
        let covered = self
            .progress
            .get(&topic.id)
            .map(|progress| progress.covered.as_slice())
            .unwrap_or_default();
        self.covered_topics = self
            .current_topics
            .iter()
            .filter(|heading| covered.contains(heading))
            .cloned()
            .collect();
    }

    /// Telling a subsection covers it; offering it doesn't.
    pub(crate) fn cover(&mut self, passage: &Passage, consult: &Consult) {
        if let Some(heading) = passage
            .subsection
            .as_ref()
            .filter(|heading| !consult.is_summary(heading))
        {
            add(&mut self.progress_of(&passage.topic).covered, heading);
            self.stage = self.stage.max(Stage::Interest);
        }
    }

    pub(crate) fn decline(&mut self, topic: &Topic, heading: &str) {
        add(&mut self.progress_of(&topic.id).declined, heading);
    }

    /// Gives the first subsection neither told nor declined. One that was offered and passed over waits for the others.
    pub(crate) fn next_subsection(&self, topic: &Topic) -> Option<String> {
        let progress = self.progress.get(&topic.id).cloned().unwrap_or_default();
        let open = self
            .current_topics
            .iter()
            .filter(|heading| !progress.covered.contains(heading) && !progress.declined.contains(heading));
        open.min_by_key(|heading| progress.offered.iter().position(|offered| offered == *heading))
            .cloned()
    }

    pub(crate) fn note_offer(&mut self, topic: &Topic, heading: &str) {
        let offered = &mut self.progress_of(&topic.id).offered;
        offered.retain(|earlier| earlier != heading);
        offered.push(heading.to_owned());
    }

    fn progress_of(&mut self, topic: &TopicId) -> &mut Progress {
        self.progress.entry(topic.clone()).or_default()
    }
}

fn add(list: &mut Vec<String>, heading: &str) {
    if !list.iter().any(|known| known == heading) {
        list.push(heading.to_owned());
    }
}

/// Weaves the heading into a sentence where Russian grammar allows, and quotes it otherwise.
pub(crate) fn offer(heading: &str, voice: Voice<'_>) -> String {
    if voice.language == Language::Russian {
        if words(heading)
            .first()
            .is_some_and(|first| first.span.start == 0 && first.is_any(OPENS_A_QUESTION))
        {
            let mut letters = heading.trim_end_matches(['?', '.']).chars();
            let question: String = letters
                .next()
                .into_iter()
                .flat_map(char::to_lowercase)
                .chain(letters)
                .collect();
            return voice.fill(Phrase::OfferQuestion, &[("question", &question)]);
        }
        if let Some(mut about) = accusative(heading) {
            if let Some(comma) = about.rfind(", ").filter(|_| !about.contains(" и ")) {
                about.replace_range(comma..=comma, " и");
            }
            return voice.fill(Phrase::OfferAbout, &[("about", &about)]);
        }
    }
    voice.fill(Phrase::Offer, &[("topic", heading)])
}
