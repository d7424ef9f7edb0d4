//! `current_topics`: what a file can still tell, and how that is offered.

use sufler_domain::{Document, DocumentId, Passage};
use sufler_lang::{Language, accusative, words};

use crate::{
    Consult,
    phrases::{Phrase, Voice},
    state::{Progress, Stage, State},
};

const OPENS_A_QUESTION: &[&str] = &["как", "какой", "что", "кто", "когда", "сколько", "где", "куда", "почему", "зачем"];

impl State {
    /// Makes a file the current one.
    pub(crate) fn enter(&mut self, document: &Document, consult: &Consult) {
        self.document = Some(document.id.clone());
        self.current_topics =
            document.subsections.iter().filter(|heading| !consult.is_summary(heading)).cloned().collect();
        let covered = self.progress.get(&document.id).map(|progress| progress.covered.as_slice()).unwrap_or_default();
        self.covered_topics = self.current_topics.iter().filter(|topic| covered.contains(topic)).cloned().collect();
    }

    /// Telling a subsection covers it; offering it doesn't.
    pub(crate) fn cover(&mut self, passage: &Passage, consult: &Consult) {
        if let Some(heading) = passage.subsection.as_ref().filter(|heading| !consult.is_summary(heading)) {
            add(&mut self.progress_of(&passage.document).covered, heading);
            self.stage = self.stage.max(Stage::Interest);
        }
    }

    pub(crate) fn decline(&mut self, document: &Document, heading: &str) {
        add(&mut self.progress_of(&document.id).declined, heading);
    }

    /// The first topic neither told nor declined. One that was offered and passed over waits until the others have been.
    pub(crate) fn next_topic(&self, document: &Document) -> Option<String> {
        let progress = self.progress.get(&document.id).cloned().unwrap_or_default();
        let open = self
            .current_topics
            .iter()
            .filter(|topic| !progress.covered.contains(topic) && !progress.declined.contains(topic));
        open.min_by_key(|topic| progress.offered.iter().position(|offered| offered == *topic)).cloned()
    }

    pub(crate) fn note_offer(&mut self, document: &Document, heading: &str) {
        let offered = &mut self.progress_of(&document.id).offered;
        offered.retain(|earlier| earlier != heading);
        offered.push(heading.to_owned());
    }

    fn progress_of(&mut self, topic: &DocumentId) -> &mut Progress {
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
        if words(heading).first().is_some_and(|first| first.span.start == 0 && first.is_any(OPENS_A_QUESTION)) {
            let mut letters = heading.trim_end_matches(['?', '.']).chars();
            let question: String = letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect();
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
