//! Asking until no critical field is missing, the limit is reached, or the user has had enough.

use sufler_domain::{escape_markdown, message};
use sufler_lang::{Word, words};

use crate::{
    MESSAGES, Style,
    catalog::FALLBACK,
    conversation::{Answer, Conversation, Outcome},
    deal::Deal,
    model::Wording,
    profile::{Field, Profile},
    reader::{Act, Heard, Order, Tagged},
    recognition::{DOCUMENT_TYPE, own_title},
    state::{Exchange, Reason},
    term::Topic,
};

const MOST_FIELDS_ASKED: usize = 4;

impl Style {
    pub(crate) fn asked_for(orders: &[Order]) -> Option<Self> {
        let styles = [
            (Order::Short, Self::Short),
            (Order::Plain, Self::Plain),
            (Order::Formal, Self::Formal),
        ];
        styles
            .into_iter()
            .find(|(order, _)| orders.contains(order))
            .map(|(_, style)| style)
    }
}

impl<'a> Conversation<'a> {
    pub(crate) async fn interview(&mut self) -> Answer {
        let asked = self
            .state
            .waiting_question()
            .map(|question| question.fields.clone())
            .unwrap_or_default();
        let corrected = self.corrected_type();
        if let Some(question) = self.state.qa_context.last_mut().filter(|last| last.answer.is_none()) {
            question.answer = Some(self.text.into());
        }
        self.state.remember(self.text, &asked);
        let is_last = self.state.qa_context.len() >= self.skill.hard_limit;
        let before = self.state.deal.clone();
        let known = self.profile().filter(|_| corrected.is_none());
        let must_decide = is_last || self.tagged.has(Order::Stop) && self.state.said.len() > 1;
        let mut profile = match known.or(corrected) {
            Some(profile) => profile,
            None => match self.recognise(asked == [DOCUMENT_TYPE], must_decide).await {
                Ok(profile) => profile,
                Err(question) => return question,
            },
        };
        let is_new = known.is_none();
        let stopped_earlier = is_new && self.start(profile).await;
        let heard = self.hear(profile, None, &asked).await;
        profile = self.narrowed(profile);
        self.state.document_type = Some(profile.id.clone());
        self.state.style = Style::asked_for(&heard.orders).or(self.state.style);
        let declined = self.decline(profile, &heard, &asked);
        let stops = heard.has(Order::Stop) || stopped_earlier;
        if heard.act != Act::Question && !heard.is_button && !stops {
            self.pass_over(profile, &before, &asked);
        }

        let mut missing = self.missing(profile);
        let is_covered = profile
            .fields
            .iter()
            .all(|field| !self.is_critical(field) || self.state.deal.covers(field, profile));
        let reasons = [
            (is_covered, Reason::Covered),
            (stops, Reason::UserStopped),
            (missing.is_empty(), Reason::OnlyDeclinedLeft),
            (is_last && !heard.is_button, Reason::HardLimit),
        ];
        self.state.reason = reasons.into_iter().find(|(holds, _)| *holds).map(|(_, reason)| reason);
        if self.state.reason.is_some() {
            self.write_missing_clauses(profile, &Deal::default()).await;
            if self.state.addendum.is_some() {
                return self.present_addendum(profile);
            }
            self.audit(profile).await;
            return self.presentation(profile, &heard);
        }
        // Settling a doubt leaves the question as it was, and uses none up.
        if heard.is_button && !asked.is_empty() {
            self.state.qa_context.pop();
        }
        missing.truncate(MOST_FIELDS_ASKED);
        let lead = if heard.act == Act::Question && !is_new {
            self.explanation(profile, &missing)
        } else {
            self.acknowledgement(profile, Some(&before).filter(|_| !is_new), &declined, &heard)
        };
        self.ask(profile, &missing, lead).await
    }

    /// Reads all the earlier messages as a deal of this type. It tells whether one of them asked for no questions.
    async fn start(&mut self, profile: &'a Profile) -> bool {
        self.state.deal = Deal::default();
        self.state.reason = None;
        if profile.id == FALLBACK {
            self.state.deal.title = self.state.said.iter().find_map(|said| own_title(profile, &said.text));
        }
        let mut stops = false;
        let earlier = self.state.said[..self.state.said.len().saturating_sub(1)].to_vec();
        for said in earlier {
            let heard = self.hear(profile, Some(&Tagged::new(&said.text)), &said.asked).await;
            self.state.message_count += 1;
            self.state.style = Style::asked_for(&heard.orders).or(self.state.style);
            self.decline(profile, &heard, &said.asked);
            stops |= heard.has(Order::Stop);
        }
        stops
    }

    /// Gives the fields that the message says aren't decided. With no topic, that can only be said of a single field.
    fn decline(&mut self, profile: &'a Profile, heard: &Heard, asked: &[String]) -> Vec<&'a Field> {
        let open = self.missing(profile);
        let unanswered = open.iter().filter(|field| asked.contains(&field.id)).count();
        let is_meant = |field: &&Field| {
            let is_the_only_one =
                unanswered == 1 && asked.contains(&field.id) && heard.undecided.contains(&Topic::Misc);
            heard.undecided.contains(&profile.topic_of(field)) || is_the_only_one
        };
        let declined: Vec<&Field> = open.iter().copied().filter(is_meant).collect();
        self.state
            .declined
            .extend(declined.iter().map(|field| field.id.clone()));
        declined
    }

    /// What has been passed over twice is not pressed. Answering one thing at a time passes nothing over.
    fn pass_over(&mut self, profile: &'a Profile, before: &Deal, asked: &[String]) {
        if profile
            .fields
            .iter()
            .any(|field| self.state.deal.covers(field, profile) && !before.covers(field, profile))
        {
            return;
        }
        for field in self
            .missing(profile)
            .into_iter()
            .filter(|field| asked.contains(&field.id))
        {
            if !self.state.passed_over.insert(field.id.clone()) {
                self.state.declined.insert(field.id.clone());
            }
        }
    }

    /// `before` is `None` in the turn that settles the type.
    fn acknowledgement(&self, profile: &Profile, before: Option<&Deal>, declined: &[&Field], heard: &Heard) -> String {
        let language = self.state.language;
        let mut parts = Vec::new();
        if before.is_none() {
            parts.push(self.say(if self.state.addendum.is_some() {
                message!(MESSAGES, "start_addendum")
            } else if profile.id == FALLBACK {
                message!(MESSAGES, "start_other")
            } else {
                message!(MESSAGES, "start_contract", name = profile.name_in(language))
            }));
        }
        let summary = self.summary(profile, before);
        if !summary.is_empty() {
            parts.push(summary);
        }
        if !declined.is_empty() {
            let labels: Vec<String> = declined
                .iter()
                .map(|field| field.label_in(language).to_lowercase())
                .collect();
            parts.push(self.say(message!(MESSAGES, "left_blank", fields = labels.join("; "))));
        }
        parts.extend(
            heard
                .remarks
                .iter()
                .map(|remark| escape_markdown(&remark.text(language))),
        );
        parts.join("\n\n")
    }

    /// A question back gets a word on the fields that it names, or else on all that are still asked.
    fn explanation(&self, profile: &Profile, missing: &[&Field]) -> String {
        let said = words(self.text);
        if crate::vocabulary::Cue::Bot.occur_in(&said) {
            return self.say(message!(MESSAGES, "who_i_am"));
        }
        let is_named = |field: &&Field| {
            let label = words(field.label_in(self.state.language));
            let by_label = label
                .iter()
                .filter(|own| own.is_subject())
                .any(|own| said.iter().any(|word: &Word| word.is_kin_of(own)));
            by_label
                || profile
                    .all_terms()
                    .any(|term| term.topic == profile.topic_of(field) && term.words.occur_in(&said))
        };
        let mut meant: Vec<&Field> = profile.fields.iter().filter(is_named).collect();
        if meant.is_empty() {
            meant = missing.to_vec();
        }
        let explanations: Vec<&str> = meant
            .iter()
            .map(|field| self.either(&field.explain, &field.explain_en))
            .collect();
        explanations.join("\n\n")
    }

    async fn ask(&mut self, profile: &'a Profile, fields: &[&'a Field], lead: String) -> Answer {
        let asks: Vec<&str> = fields
            .iter()
            .map(|field| self.either(&field.ask, &field.ask_en))
            .collect();
        let own = self.say(match asks[..] {
            [first, last] => message!(MESSAGES, "ask_two", first, last),
            [ref rest @ .., last] if !rest.is_empty() => {
                message!(MESSAGES, "ask_several", rest = rest.join("; "), last)
            }
            _ => message!(MESSAGES, "ask_one", ask = asks.concat()),
        });
        let task = Wording {
            profile,
            fields,
            deal: &self.state.deal,
            said: self.state.texts().join("\n"),
            language: self.state.language,
        };
        let question = self.host.ask(task).await.unwrap_or(own);
        let examples: Vec<String> = fields
            .iter()
            .map(|field| escape_markdown(self.either(&field.example, &field.example_en)))
            .collect();
        let mut example = self.say(message!(
            MESSAGES,
            "for_example",
            examples = examples.join("; ").trim_end_matches('.')
        ));
        if self
            .state
            .qa_context
            .iter()
            .all(|exchange| exchange.fields == [DOCUMENT_TYPE])
        {
            example = format!("{example} {}", self.say(message!(MESSAGES, "may_leave_blank")));
        }
        let text = format!("{lead}\n\n{}\n\n{example}", escape_markdown(&question));
        self.state.qa_context.push(Exchange {
            question,
            fields: fields.iter().map(|field| field.id.clone()).collect(),
            answer: None,
        });
        Answer {
            choices: vec![self.say(message!(MESSAGES, "button_stop"))],
            ..Outcome::Question.with(text.trim())
        }
    }
}
