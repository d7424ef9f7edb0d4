//! Asking until no critical field is missing, the limit is reached, or the user has had enough.

use serde_json::json;
use sufler_domain::{Phase, escape_markdown};
use sufler_lang::{capitalised, respell};

use crate::{
    Style,
    catalog::FALLBACK,
    conversation::{Answer, Conversation, Exchange, Outcome, Reason},
    details::Card,
    facts::{Facts, Value},
    listen::Heard,
    model::{Extraction, Recognition, Wording},
    phrase::Message,
    profile::{Field, Profile},
    readers::is_specific,
    vocabulary::Cue,
};

const DOCUMENT_TYPE: &str = "document_type";
const MOST_FIELDS_ASKED: usize = 4;
const TYPES_OFFERED: usize = 4;
/// How likely a described type must be to go unconfirmed. A wrong guess costs a contract, and asking costs a question.
const SURE_OF_TYPE: f32 = 0.97;

impl Style {
    pub(crate) fn asked_for(message: &Message) -> Option<Self> {
        let cues = [
            (Cue::Short, Self::Short),
            (Cue::Plain, Self::Plain),
            (Cue::Formal, Self::Formal),
        ];
        cues.into_iter()
            .find(|(cue, _)| message.has(*cue))
            .map(|(_, style)| style)
    }
}

impl<'a> Conversation<'a> {
    pub(crate) async fn interview(&mut self, message: &Message) -> Answer {
        self.state.style = Style::asked_for(message).or(self.state.style);
        let pending = self.state.qa_context.last_mut().filter(|last| last.answer.is_none());
        let asked = pending
            .as_ref()
            .map(|pending| pending.fields.clone())
            .unwrap_or_default();
        pending
            .into_iter()
            .for_each(|pending| pending.answer = Some(self.text.into()));
        let stops = message.has(Cue::Enough) && !self.state.qa_context.is_empty();
        let is_last = self.state.qa_context.len() >= self.skill.hard_limit;
        let before = self.state.facts.clone();

        let corrected = self.skill.catalog.named(message, false).filter(|_| {
            message.has(Cue::Contract)
                && message
                    .words()
                    .iter()
                    .any(|word| word.is_negation() || word.is_any(&["нужен", "нужный", "лучше", "need"]))
        });
        let is_new = self
            .profile()
            .is_none_or(|known| corrected.is_some_and(|named| named.id != known.id));
        let (mut profile, mut heard) = match self.profile().filter(|_| !is_new) {
            Some(profile) => (profile, self.hear(profile, self.text, &asked).await),
            None => match self
                .recognise(message, asked == [DOCUMENT_TYPE], stops || is_last)
                .await
            {
                Ok(profile) => (profile, self.start(profile).await),
                Err(question) => return question,
            },
        };
        profile = self.narrowed(profile);
        self.state.document_type = Some(profile.id.clone());
        self.state.declined.extend(heard.declined.iter().cloned());

        // Local rules come first: a model looks only for what they left missing.
        if !self.missing(profile).is_empty() && !stops && !is_last && !heard.asks_back {
            self.extract(profile, self.missing(profile)).await;
            heard.unplaced.retain(|phrase| {
                !profile.fields.iter().any(|field| {
                    self.state
                        .facts
                        .quotes(field)
                        .iter()
                        .any(|quote| phrase.contains(quote))
                })
            });
        }
        // What has been passed over twice is not pressed. Answering one thing at a time passes nothing over.
        let is_settled_now = |field: &Field| self.state.facts.covers(field) && !before.covers(field);
        let passes_over = !heard.asks_back && !stops && !profile.fields.iter().any(is_settled_now);
        for field in self
            .missing(profile)
            .into_iter()
            .filter(|field| passes_over && asked.contains(&field.id))
        {
            if !self.state.passed_over.insert(field.id.clone()) {
                self.state.declined.insert(field.id.clone());
            }
        }
        let mut missing = self.missing(profile);
        self.state.reason = match () {
            () if profile
                .fields
                .iter()
                .all(|field| !field.critical || self.state.facts.covers(field)) =>
            {
                Some(Reason::Covered)
            }
            () if stops => Some(Reason::UserStopped),
            () if missing.is_empty() => Some(Reason::OnlyDeclinedLeft),
            () => is_last.then_some(Reason::HardLimit),
        };
        if self.state.reason.is_some() {
            self.word_notes(profile).await;
            return self.presentation(profile, &heard.unplaced);
        }
        missing.truncate(MOST_FIELDS_ASKED);
        let lead = if heard.asks_back && !is_new {
            self.explanation(profile, &missing, message)
        } else {
            self.acknowledgement(profile, &before, &heard, is_new)
        };
        self.ask(profile, &missing, lead).await
    }

    /// The type, or else the reply that asks for it.
    async fn recognise(
        &mut self,
        message: &Message,
        was_asked: bool,
        must_decide: bool,
    ) -> Result<&'a Profile, Answer> {
        let catalog = &self.skill.catalog;
        if let Some(named) = catalog.named(message, was_asked) {
            self.host.note(Phase::Pre, "document_type", json!({"named": named.id}));
            return Ok(named);
        }
        let story = respell(
            &self
                .state
                .opening
                .iter()
                .map(String::as_str)
                .chain([self.text])
                .collect::<Vec<_>>()
                .join(". "),
        );
        let words = Message::new(&story).words();
        let ranked = catalog.described(
            &story,
            &words,
            self.host.similarity_to_examples(&story).await.as_deref(),
        );
        let (likeliest, probability) = ranked[0];
        self.host.note(
            Phase::Pre,
            "document_type",
            ranked
                .iter()
                .take(TYPES_OFFERED)
                .map(|(profile, probability)| (profile.id.clone(), json!(probability)))
                .collect(),
        );
        let says_something = words.iter().any(|word| {
            is_specific(likeliest, word)
                || Cue::Transfer.hold(word)
                || likeliest.names.hold(word)
                || likeliest
                    .roles
                    .iter()
                    .any(|role| role.nouns.hold(word) || role.verbs.hold(word))
        });
        if says_something
            && probability >= SURE_OF_TYPE
            && (likeliest.id != FALLBACK || likeliest.names.occur_in(&words))
        {
            return Ok(likeliest);
        }
        if says_something && let Some(proposed) = self.host.ask(Recognition { catalog, said: &story }).await {
            return Ok(proposed);
        }
        if must_decide {
            return Ok(catalog.profile(FALLBACK).unwrap_or(likeliest));
        }

        let is_offered = |(rank, (profile, _)): &(usize, &(&Profile, f32))| {
            !says_something || *rank < TYPES_OFFERED || profile.id == FALLBACK
        };
        let mut offered: Vec<_> = ranked
            .iter()
            .enumerate()
            .filter(is_offered)
            .map(|(_, (profile, _))| *profile)
            .collect();
        offered.sort_by_key(|profile| (profile.id == FALLBACK, (!says_something).then_some(&profile.name)));
        let names: Vec<_> = offered
            .iter()
            .map(|profile| self.either(&profile.name, &profile.name_en))
            .collect();
        let choices = names.iter().map(|name| capitalised(name)).collect();
        if !says_something && !message.has(Cue::Contract) && !message.has(Cue::Need) && !was_asked && words.len() < 8 {
            let offer = self.say(
                "Я помогаю составить договор по российскому праву: задаю несколько вопросов и готовлю файл Word. Опишите сделку своими словами или выберите вид договора.",
                "I draft contracts under Russian law, in Russian: I ask a few questions and prepare a Word file. Describe the deal in your own words, or pick a type.",
            );
            return Err(Answer {
                choices,
                ..Outcome::SmallTalk.with(offer)
            });
        }
        let question = match says_something {
            true => self.say(
                format!("Какой договор здесь нужен: {}?", listed(&names, " или ")),
                format!("Which contract is it: {}?", listed(&names, " or ")),
            ),
            false => self
                .say("Какой договор вам нужен?", "Which contract do you need?")
                .to_owned(),
        };
        let hint = self.say(
            "Выберите вид или опишите сделку: кто, что и для кого делает.",
            "Pick one, or describe the deal: who does what, and for whom.",
        );
        let text = format!("{question} {hint}");
        self.state.opening.push(self.text.into());
        self.state.qa_context.push(Exchange {
            question,
            fields: vec![DOCUMENT_TYPE.into()],
            answer: None,
        });
        Err(Answer {
            choices,
            ..Outcome::Question.with(text)
        })
    }

    /// Reads everything said so far as a deal of this type.
    async fn start(&mut self, profile: &'a Profile) -> Heard {
        self.state.facts = Facts::default();
        let answers = self
            .state
            .qa_context
            .iter()
            .filter(|exchange| exchange.fields != [DOCUMENT_TYPE]);
        let answers: Vec<_> = answers
            .filter_map(|exchange| {
                Some((
                    exchange.answer.clone().filter(|answer| answer != self.text)?,
                    exchange.fields.clone(),
                ))
            })
            .collect();
        let openings = self.state.opening.clone().into_iter().map(|text| (text, Vec::new()));
        for (text, asked) in openings.chain(answers) {
            let declined = self.hear(profile, &text, &asked).await.declined;
            self.state.declined.extend(declined);
        }
        self.state.opening.push(self.text.into());
        if profile.id == FALLBACK {
            self.state.facts.title = self.state.opening.iter().find_map(|text| own_title(profile, text));
        }
        Heard {
            asks_back: false,
            ..self.hear(profile, self.text, &[]).await
        }
    }

    /// «Договор аренды» turns out to be for a flat.
    fn narrowed(&self, profile: &'a Profile) -> &'a Profile {
        let Some(Value::Text(subject) | Value::Words(subject)) = self.state.facts.value("subject") else {
            return profile;
        };
        let words = sufler_lang::words(subject);
        let takes_over = |other: &&Profile| {
            other
                .takes_over
                .as_ref()
                .is_some_and(|rule| rule.from == profile.id && rule.subjects.occur_in(&words))
        };
        self.skill.catalog.profiles.iter().find(takes_over).unwrap_or(profile)
    }

    async fn hear(&mut self, profile: &'a Profile, text: &str, asked: &[String]) -> Heard {
        let cards = Card::split(text, false);
        let mut message = Message::new(
            &cards
                .iter()
                .map(|card| card.rest.as_str())
                .collect::<Vec<_>>()
                .join("\n"),
        );
        let is_order = |phrase: &crate::phrase::Phrase| {
            phrase.words.len() < 6
                && [Cue::Enough, Cue::Short, Cue::Plain, Cue::Formal]
                    .into_iter()
                    .any(|cue| phrase.has(cue))
        };
        message.phrases.retain(|phrase| !is_order(phrase));
        self.weigh(&mut message).await;
        let mut heard = self.listener(profile, asked).listen(&message, &mut self.state.facts);
        self.host.note(Phase::Pre, "phrases", heard.report());
        for card in cards.into_iter().filter(|card| !card.is_empty()) {
            heard.unplaced.extend(
                card.wrong
                    .iter()
                    .map(|(detail, number)| format!("{} {number}", detail.label())),
            );
            if !self.file_card(profile, &card) {
                heard.unplaced.extend(
                    card.details
                        .iter()
                        .map(|(detail, value)| format!("{} {value}", detail.label())),
                );
            }
        }
        heard
    }

    pub(crate) async fn extract(&mut self, profile: &'a Profile, fields: Vec<&'a Field>) {
        let answers = self
            .state
            .qa_context
            .iter()
            .filter_map(|exchange| exchange.answer.as_deref());
        let said = match self.state.reason {
            Some(_) => vec![self.text],
            None => self.state.opening.iter().map(String::as_str).chain(answers).collect(),
        };
        let task = Extraction {
            listener: self.listener(profile, &[]),
            fields,
            said,
            facts: &self.state.facts,
        };
        self.state.facts = self.host.ask(task).await;
    }

    fn acknowledgement(&self, profile: &Profile, before: &Facts, heard: &Heard, is_new: bool) -> String {
        let name = self.either(&profile.name, &profile.name_en);
        let mut parts = Vec::new();
        parts.extend(is_new.then(|| {
            match profile.id == FALLBACK {
                true => self
                    .say(
                        "Составим договор по вашему описанию.",
                        "Let's draft a contract from your description.",
                    )
                    .to_owned(),
                false => self.say(format!("Составим {name}."), format!("Let's draft the {name}.")),
            }
        }));
        let settled = profile
            .fields
            .iter()
            .filter(|field| self.state.facts.covers(field) && (is_new || !before.covers(field)));
        parts.extend(settled.map(|field| {
            format!(
                "{}: {}.",
                self.label(field),
                self.summary(profile, field).trim_end_matches('.')
            )
        }));
        let declined: Vec<_> = heard
            .declined
            .iter()
            .filter_map(|id| profile.field(id))
            .map(|field| self.label(field).to_lowercase())
            .collect();
        parts.extend((!declined.is_empty()).then(|| {
            format!(
                "{} {}.",
                self.say("Пока оставлю пропуск:", "Left blank for now:"),
                declined.join("; ")
            )
        }));
        parts.extend(self.unplaced(&heard.unplaced));
        parts.join(" ")
    }

    /// A question back gets a word on the fields that it names, or else on all that are still asked.
    fn explanation(&self, profile: &Profile, missing: &[&Field], message: &Message) -> String {
        let mut meant: Vec<_> = profile
            .fields
            .iter()
            .filter(|field| message.phrases.iter().any(|phrase| field.is_named_in(phrase)))
            .collect();
        let is_personal = message
            .words()
            .iter()
            .any(|word| word.is_any(&["ты", "бот", "робот", "you", "bot"]))
            && message.words().len() <= 5;
        if is_personal {
            return self.say("Я программа, которая составляет договоры: спрашиваю главное и собираю текст из готовых пунктов.", "I'm a program that drafts contracts: I ask for the main terms and assemble the text from set clauses.").into();
        }
        if meant.is_empty() {
            meant = missing.to_vec();
        }
        meant
            .iter()
            .map(|field| self.either(&field.explain, &field.explain_en))
            .collect::<Vec<_>>()
            .join("\n\n")
    }

    async fn ask(&mut self, profile: &'a Profile, fields: &[&'a Field], lead: String) -> Answer {
        let asks: Vec<_> = fields
            .iter()
            .map(|field| self.either(&field.ask, &field.ask_en))
            .collect();
        let own = self.say(
            format!("Подскажите, {}?", joined(&asks, "а также")),
            format!("Could you tell me {}?", joined(&asks, "and")),
        );
        let said = self.state.opening.iter().cloned().chain(
            self.state
                .qa_context
                .iter()
                .filter_map(|exchange| exchange.answer.clone()),
        );
        let task = Wording {
            profile,
            fields,
            facts: &self.state.facts,
            said: said.collect::<Vec<_>>().join("\n"),
            language: self.state.language,
        };
        let question = self.host.ask(task).await.unwrap_or(own);

        let examples: Vec<_> = fields
            .iter()
            .map(|field| escape_markdown(self.either(&field.example, &field.example_en)))
            .collect();
        let mut example = format!(
            "{} *{}*.",
            self.say("Например:", "For example:"),
            examples.join("; ").trim_end_matches('.')
        );
        if self
            .state
            .qa_context
            .iter()
            .all(|exchange| exchange.fields == [DOCUMENT_TYPE])
        {
            example += self.say(
                " Если чего-то пока не знаете, так и напишите: оставлю пропуск.",
                " If you don't know something yet, say so and I'll leave a blank.",
            );
        }
        let text = [lead, escape_markdown(&question), example]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("\n\n");
        self.state.qa_context.push(Exchange {
            question,
            fields: fields.iter().map(|field| field.id.clone()).collect(),
            answer: None,
        });
        Answer {
            choices: vec![self.say("Хватит, делай", "Enough, just write it").into()],
            ..Outcome::Question.with(text)
        }
    }
}

/// «Договор хранения», if the user has called a deal of no known type so.
fn own_title(fallback: &Profile, text: &str) -> Option<String> {
    let words = sufler_lang::words(text);
    let name = fallback
        .names
        .matches(&words)
        .filter_map(|name| name.last().copied())
        .min()?;
    let is_title = name > 0 && Cue::Contract.hold(&words[name - 1]) && words[name].class == sufler_lang::Class::Noun;
    is_title.then(|| format!("{} {}", fallback.title, words[name].form))
}

/// «A, B или C».
fn listed(items: &[&str], last_joint: &str) -> String {
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{}{last_joint}{last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// The same for clauses that hold commas of their own.
fn joined(clauses: &[&str], last_joint: &str) -> String {
    match clauses {
        [first, last] => format!("{first}, {last_joint} {last}"),
        [rest @ .., last] if !rest.is_empty() => format!("{}; {last_joint} {last}", rest.join("; ")),
        _ => clauses.concat(),
    }
}
