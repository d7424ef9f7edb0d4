//! The moves that tell something from the files.

use std::sync::Arc;

use sufler_domain::{Citation, Passage, Topic, TopicId};

use super::{Dialogue, Move, Outcome};
use crate::{
    evidence::Context,
    excerpt::{self, Excerpt},
    message::Message,
    phrases::Phrase,
    question::Question,
    research::{Research, research},
    state::{Awaiting, LastAnswer, Stage},
    topics,
    triggers::Cue,
    wording::{self, Worded},
};

/// This many questions in a row on one passage call for a person, if the last brings nothing new.
const REPEATS: usize = 3;
/// From this confidence a question is answered, even if it sounds like a complaint or a booking.
const OUTWEIGHS_A_SUSPICION: f32 = 0.7;

impl<'a> Dialogue<'a> {
    pub(super) async fn answer(&mut self) -> Move {
        let from_rows = self.look_in_rows().await;
        if let Some(answer) = from_rows.as_ref().filter(|answer| answer.is_sure) {
            return self.tell_rows(answer).await;
        }
        let found = self.search(true).await;
        if let Some(answer) =
            from_rows.filter(|answer| self.suspected.is_none() && !self.is_text_better(&found, answer))
        {
            return self.tell_rows(&answer).await;
        }
        self.state.rows.is_current = false;
        if self.needs_a_plan(&found) {
            return self.plain(Outcome::NotFound, Phrase::NotFound);
        }
        let is_answer = found.is_certain() || self.message.is_question() && found.confidence >= OUTWEIGHS_A_SUSPICION;
        if self.suspected.is_some() && !is_answer {
            return self.plain(Outcome::NotFound, Phrase::NotFound);
        }
        self.present(found).await
    }

    pub(super) async fn search(&self, may_ask_a_model: bool) -> Research {
        let last = &self.state.last;
        let previous = Question::whole(
            &Message::read(&last.question, &self.consult.triggers),
            self.consult,
            self.host.library(),
        );
        let passage = self
            .topic()
            .zip(last.passage)
            .and_then(|(topic, ordinal)| topic.passages.get(ordinal));
        let told = passage.into_iter().flat_map(|passage| {
            last.sentences
                .iter()
                .filter_map(|index| passage.text.get(passage.sentences.get(*index)?.clone()))
        });
        let context = Context {
            told_words: told
                .flat_map(sufler_lang::words)
                .filter(sufler_lang::Word::is_subject)
                .collect(),
            topic: self.topic().map(|topic| topic.id.clone()),
            passage: last.passage,
            told: last.sentences.clone(),
            previous: Question {
                aspects: last.aspects.clone(),
                ..previous
            },
            scope: self.turn.selected.clone(),
        };
        research(self.consult, self.host, &self.message, &context, may_ask_a_model).await
    }

    /// The reply to «which one?» completes the question that led to it.
    pub(super) async fn settle_choice(&mut self) -> Option<Move> {
        let Some(Awaiting::Choice { question, topics }) = &self.awaited else {
            return None;
        };
        let topics: Vec<_> = topics
            .iter()
            .filter(|id| self.turn.selected.is_empty() || self.turn.selected.contains(id))
            .cloned()
            .collect();
        let (chosen, is_offered) = match self.chosen(&topics) {
            chosen if chosen.is_empty() => (Vec::from_iter(self.named_instead()), false),
            chosen => (chosen, true),
        };
        let scope = Some(chosen).filter(|chosen| !chosen.is_empty())?;
        let question = Message::read(question, &self.consult.triggers);
        let found = research(
            self.consult,
            self.host,
            &question,
            &Context {
                scope,
                ..Context::default()
            },
            true,
        )
        .await;
        if is_offered || !found.excerpts.is_empty() {
            Some(self.present(found).await)
        } else {
            None
        }
    }

    /// The topic that a short reply names, though it was not among the choices.
    fn named_instead(&self) -> Option<TopicId> {
        let all = self.host.library().topics().into_iter().map(|topic| &topic.id);
        let open: Vec<_> = all
            .filter(|id| self.turn.selected.is_empty() || self.turn.selected.contains(id))
            .cloned()
            .collect();
        (self.message.words.len() <= 4 && !self.message.is_question()).then(|| self.named(&open))?
    }

    fn chosen(&self, topics: &[TopicId]) -> Vec<TopicId> {
        let message = &self.message;
        if message.has(Cue::Compare)
            || message.words.iter().any(|word| word.is_any(&["все", "весь", "all"])) && !message.asks()
        {
            return topics.to_vec();
        }
        if let [amount] = &sufler_lang::amounts(&message.text, &message.words)[..]
            && message.words.len() <= 2
        {
            return topics
                .get((amount.value as usize).wrapping_sub(1))
                .cloned()
                .into_iter()
                .collect();
        }
        self.named(topics).into_iter().collect()
    }

    /// The one whose title the message fits best, if it does no more than name it.
    fn named(&self, topics: &[TopicId]) -> Option<TopicId> {
        let library = self.host.library();
        let reply = Question::whole(&self.message, self.consult, library);
        let fit = |id: &TopicId| -> f32 {
            let title = library
                .topic(id)
                .map(|topic| sufler_lang::words(&topic.title))
                .unwrap_or_default();
            reply
                .terms
                .iter()
                .map(|term| term.mass * term.closeness(|lemma| title.iter().any(|word| word.is(lemma))))
                .sum()
        };
        let best = topics.iter().map(fit).fold(0.0, f32::max);
        let mut named = topics.iter().filter(|id| best > 0.0 && fit(id) >= best);
        named
            .next()
            .filter(|_| named.next().is_none() && reply.aspects.is_empty())
            .cloned()
    }

    /// Tells exactly the subsection that was offered, with no search.
    pub(super) async fn open(&mut self, topic: &'a Topic, heading: &str) -> Move {
        let excerpts = excerpt::subsection(topic, heading);
        let reading = excerpts.iter().map(|excerpt| excerpt.passage.clone()).collect();
        let text = match self.word(Some(heading), reading, &excerpts).await {
            Worded::Said { text, .. } => text,
            Worded::NoAnswer | Worded::Unworded => excerpt::render(&excerpts, self.voice),
        };
        let passages: Vec<_> = excerpts.into_iter().map(|excerpt| excerpt.passage).collect();
        self.state.last = LastAnswer {
            passage: passages.first().map(|passage| passage.ordinal),
            ..LastAnswer::default()
        };
        let mut made = self.told(text, &passages);
        // Its text may all lie under deeper headings.
        if made.citations.iter().all(|citation| citation.heading != heading)
            && let Some(first) = made.citations.first()
        {
            let path = first
                .path
                .iter()
                .take_while(|above| *above != heading)
                .cloned()
                .collect();
            made.citations.insert(
                0,
                Citation {
                    heading: heading.to_owned(),
                    path,
                    clause: None,
                    ..first.clone()
                },
            );
        }
        self.close(made)
    }

    /// «Ещё», with no offer on the table. «Подробнее» first finishes the passage that was quoted in part.
    pub(super) async fn go_on(&mut self, topic: &'a Topic) -> Move {
        let passage = self.state.last.passage.and_then(|ordinal| topic.passages.get(ordinal));
        if self.message.has(Cue::Detail)
            && let Some(rest) = passage.and_then(|passage| excerpt::rest(passage, &self.state.last.sentences))
        {
            self.state.last.sentences.extend(&rest.sentences);
            let (text, passages) = (excerpt::literal(&rest.text()), [rest.passage]);
            let made = self.told(text, &passages);
            return self.close(made);
        }
        match self.state.next_subsection(topic) {
            Some(heading) => self.open(topic, &heading).await,
            None => self.plain(Outcome::Exhausted, Phrase::Exhausted),
        }
    }

    async fn present(&mut self, found: Research) -> Move {
        if !found.choices.is_empty() {
            return self.clarify(&found.choices);
        }
        let (text, passages) = match self.word(None, found.reading, &found.excerpts).await {
            Worded::Said { text, cited } => (text, cited),
            Worded::Unworded if !found.excerpts.is_empty() => (
                excerpt::render(&found.excerpts, self.voice),
                found.excerpts.iter().map(|excerpt| excerpt.passage.clone()).collect(),
            ),
            Worded::Unworded | Worded::NoAnswer => {
                let phrase = if self.turn.selected.is_empty() {
                    Phrase::NotFound
                } else {
                    Phrase::NotFoundSelected
                };
                return self.plain(Outcome::NotFound, phrase);
            }
        };

        let (first, last) = (&passages[0], &self.state.last);
        let quoted = found.excerpts.iter().find(|excerpt| excerpt.passage == *first);
        let sentences: Vec<usize> = quoted
            .map(|excerpt| excerpt.sentences.iter().copied().collect())
            .unwrap_or_default();
        let same_passage = self.state.topic.as_ref() == Some(&first.topic) && last.passage == Some(first.ordinal);
        let streak = if same_passage { last.streak + 1 } else { 1 };
        // A reference file is one passage about many things, so there only the very same answer is a repeat.
        let is_subtopic = first.citation.clause.is_some()
            || first
                .subsection
                .as_ref()
                .is_some_and(|heading| !self.consult.is_summary(heading));
        let nothing_new = sentences.iter().all(|sentence| last.sentences.contains(sentence));
        let going_in_circles =
            streak >= REPEATS && nothing_new && (is_subtopic || sentences.len() == last.sentences.len());
        let mut told = if same_passage {
            last.sentences.clone()
        } else {
            Vec::new()
        };
        told.extend(
            sentences
                .into_iter()
                .filter(|sentence| !same_passage || !last.sentences.contains(sentence)),
        );
        self.state.last = LastAnswer {
            question: found.remainder,
            aspects: found.aspects,
            passage: Some(first.ordinal),
            sentences: told,
            streak,
        };

        let mut made = self.told(text, &passages);
        if passages
            .iter()
            .all(|passage| found.excerpts.iter().any(|excerpt| excerpt.passage == *passage))
        {
            made.paragraphs.extend(
                found
                    .unanswered
                    .iter()
                    .map(|part| self.voice.fill(Phrase::PartNotFound, &[("question", part)])),
            );
        }
        if going_in_circles {
            let staff = self.call_for_staff(Phrase::Repeated);
            made.paragraphs.extend(staff.paragraphs);
            return Move {
                handoff: staff.handoff,
                ..made
            };
        }
        self.close(made)
    }

    pub(super) async fn word(
        &mut self,
        subsection: Option<&str>,
        reading: Vec<Arc<Passage>>,
        own: &[Excerpt],
    ) -> Worded {
        let Some(topic) = reading
            .first()
            .and_then(|passage| self.host.library().topic(&passage.topic))
        else {
            return Worded::Unworded;
        };
        self.prompted = true;
        let mut state = self.state.clone();
        state.enter(topic, self.consult);
        let speaker = wording::Speaker {
            consult: self.consult,
            host: self.host,
            voice: self.voice,
            question: &self.turn.text,
        };
        speaker.word(wording::call(&state, subsection, reading), own).await
    }

    fn clarify(&mut self, choices: &[Excerpt]) -> Move {
        let titles: Vec<String> = choices.iter().map(|choice| choice.passage.title.clone()).collect();
        let list: Vec<_> = titles
            .iter()
            .zip(1..)
            .map(|(title, number)| format!("{number}. {title}"))
            .collect();
        let topics: Vec<_> = choices.iter().map(|choice| choice.passage.topic.clone()).collect();
        let quoted = topics.clone();
        self.state.awaiting = Some(Awaiting::Choice {
            question: self.message.text.clone(),
            topics,
        });
        Move {
            outcome: Outcome::Clarify,
            paragraphs: vec![self.voice.say(Phrase::Clarify), list.join("\n")],
            choices: titles,
            quoted,
            ..Move::default()
        }
    }

    /// Marks the passages as told, and makes the first one's file the current one.
    pub(super) fn told(&mut self, text: String, passages: &[Arc<Passage>]) -> Move {
        let mut citations: Vec<Citation> = Vec::new();
        for passage in passages {
            self.state.cover(passage, self.consult);
            citations.extend(
                (!citations.iter().any(|cited| cited.reads_as(&passage.citation))).then(|| passage.citation.clone()),
            );
        }
        if let Some(topic) = passages
            .first()
            .and_then(|passage| self.host.library().topic(&passage.topic))
        {
            self.state.enter(topic, self.consult);
        }
        let quoted = passages.iter().map(|passage| passage.topic.clone()).collect();
        Move {
            outcome: Outcome::Answered,
            paragraphs: vec![text],
            citations,
            quoted,
            ..Move::default()
        }
    }

    /// Ends an answer with at most one offer.
    pub(super) fn close(&mut self, mut made: Move) -> Move {
        let state = &self.state;
        let finished = !state.current_topics.is_empty() && state.covered_topics.len() == state.current_topics.len();
        let may_book = self.consult.booking && !state.upset && !state.booking_offered && !self.message.has(Cue::Doubt);
        if let Some(topic) = self.topic()
            && let Some(heading) = state.next_subsection(topic)
        {
            made.paragraphs.push(topics::offer(&heading, self.voice));
            made.choices.push(self.voice.say(Phrase::ChoiceYes));
            made.offered_topic = Some(heading.clone());
            self.state.note_offer(topic, &heading);
            self.state.awaiting = Some(Awaiting::Subsection { heading });
        } else if finished && may_book {
            made.paragraphs.push(self.voice.say(Phrase::OfferBooking));
            made.choices.push(self.voice.say(Phrase::ChoiceBook));
            (made.offers_booking, self.state.booking_offered) = (true, true);
            self.state.awaiting = Some(Awaiting::Booking);
        } else {
            made.paragraphs.push(self.voice.say(Phrase::AnythingElse));
        }
        if finished {
            self.state.stage = Stage::Ready;
        }
        made
    }
}
