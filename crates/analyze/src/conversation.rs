//! One turn: from what a message means to the reply and the next state.

use std::borrow::Cow;

use serde_json::{Value, json};
use sufler_bars::{Clock, Instrument, Series};
use sufler_domain::{
    Block, Call, Chip, Host, Language, Message, Phase, Reply, Result, Table, Task, Turn, escape_markdown, message,
};
use sufler_lang::language_of;
use sufler_reader::{MAX_MESSAGE_CHARS, Vocabulary};

use crate::{
    Analyze, MESSAGES,
    answer::Answer,
    code_reader, glossary,
    planner::Planner,
    query::ParsedQuery,
    reply::{Teller, Wording, plain},
    semantics,
    state::{Button, Setback, State},
    summary::Summary,
    understanding::{Obstacle, Reason, Understanding},
};

const REMEMBERED_MESSAGES: usize = 6;
const MAX_BUTTONS: usize = 20;

pub(crate) struct Conversation<'a> {
    pub(crate) turn: &'a Turn,
    pub(crate) host: &'a dyn Host,
    pub(crate) state: State,
    pub(crate) series: Vec<Series>,
    /// Those that are loaded, and those that are only known.
    pub(crate) instruments: Vec<Instrument>,
    pub(crate) vocabulary: Cow<'a, Vocabulary>,
    pub(crate) default_symbol: Option<String>,
    words_results: bool,
}

impl<'a> Conversation<'a> {
    pub(crate) async fn new(analyze: &'a Analyze, turn: &'a Turn, host: &'a dyn Host) -> Result<Self> {
        let mut state: State = turn.state()?;
        // One Latin word, such as a ticker, doesn't change the language.
        let is_telling = |language: &Language| *language == Language::Russian || turn.text.contains(' ');
        state.language = language_of(&turn.text).filter(is_telling).unwrap_or(state.language);
        let mut series = analyze.series(host.database()).await?;
        let mut instruments = analyze.instruments.clone();
        for Series { instrument: stored, .. } in &mut series {
            // Sessions and aliases may be edited at any time; the days that the bars were cut into may not.
            match instruments.iter().find(|known| known.symbol == stored.symbol) {
                Some(known) => {
                    *stored = Instrument {
                        timezone: stored.timezone.clone(),
                        day: stored.day,
                        evening: stored.evening,
                        ..known.clone()
                    }
                }
                None => instruments.push(stored.clone()),
            }
        }
        let mut vocabulary = Cow::Borrowed(analyze.vocabulary());
        for instrument in &instruments[analyze.instruments.len()..] {
            semantics::add_instrument(vocabulary.to_mut(), instrument);
        }
        let mut loaded = series.iter().map(|series| series.instrument.symbol.clone());
        let default_symbol = loaded
            .clone()
            .find(|symbol| Some(symbol) == analyze.symbol.as_ref())
            .or(loaded.next());
        Ok(Self {
            turn,
            host,
            state,
            series,
            instruments,
            vocabulary,
            default_symbol,
            words_results: analyze.words_results,
        })
    }

    pub(crate) fn planner(&self) -> Planner<'_> {
        Planner {
            series: &self.series,
            language: self.state.language,
        }
    }

    fn wording(&self) -> Wording {
        Wording(self.state.language)
    }

    fn say(&self, message: &Message) -> String {
        self.wording().say(message)
    }

    pub(crate) async fn reply(mut self) -> Result<Reply> {
        let (understanding, is_new) = self.listen().await;
        let reply = self.respond(understanding, is_new).await?;
        if reply.output["outcome"] != "data" {
            self.host
                .record(Call::new(Summary::PROMPT, self.summary(None, &|_| false).variables()))
                .await;
        }
        let messages = &mut self.state.messages;
        messages.push(self.turn.text.chars().take(MAX_MESSAGE_CHARS).collect());
        messages.drain(..messages.len().saturating_sub(REMEMBERED_MESSAGES));
        Ok(Reply {
            state: Some(json!(self.state)),
            ..reply
        })
    }

    async fn respond(&mut self, understanding: Understanding, is_new: bool) -> Result<Reply> {
        let small_talk = |text: String| plain("small_talk", json!({"what": "greeting"}), text);
        Ok(match understanding {
            Understanding::Thanks => small_talk(self.say(&message!(MESSAGES, "welcome"))),
            Understanding::Hello => self.introduce("small_talk"),
            Understanding::Define(terms) => self.define(terms),
            Understanding::Yes => match self
                .state
                .pending
                .clone()
                .filter(|_| self.state.setback != Some(Setback::NoSubject))
            {
                Some(agreed) => self.run(agreed, false).await?,
                None => self.introduce("small_talk"),
            },
            Understanding::No => {
                self.state.pending = None;
                self.state.setback = None;
                small_talk(self.say(&message!(MESSAGES, "declined")))
            }
            _ if self.series.is_empty() => plain("unsupported", Value::Null, self.say(&message!(MESSAGES, "no_bars"))),
            Understanding::Explain(time) => self.explain(time).await?,
            Understanding::Query(query) => self.run(*query, is_new).await?,
            Understanding::Choice(offers) => self.offer(offers),
            Understanding::Blocked(obstacle, rest) => self.refuse(&obstacle, rest.map(|rest| *rest), is_new),
        })
    }

    fn introduce(&self, outcome: &str) -> Reply {
        let mut reply = plain(
            outcome,
            json!({"what": "greeting"}),
            self.say(&message!(MESSAGES, "introduction")),
        );
        reply.blocks.push(self.listed_choices(&message!(MESSAGES, "starters")));
        reply
    }

    fn listed_choices(&self, lines: &Message) -> Block {
        Block::Choices {
            choices: self.say(lines).lines().map(str::to_owned).collect(),
        }
    }

    fn define(&mut self, terms: Vec<String>) -> Reply {
        let definitions: Vec<&str> = terms
            .iter()
            .filter_map(|term| glossary::definition(term, self.state.language))
            .collect();
        let reply = plain(
            "concept",
            json!({"what": "concept", "concept": terms.first()}),
            definitions.join("\n\n"),
        );
        self.state.concepts = terms;
        reply
    }

    /// Puts queries on buttons, and makes the first the one that a yes runs.
    fn hold_out(&mut self, offers: Vec<ParsedQuery>, setback: Setback) -> Vec<Block> {
        self.state.pending = offers.first().cloned();
        self.state.setback = Some(setback);
        let mut choices = Vec::new();
        for query in offers {
            let text = self.wording().restate(&query);
            self.state.buttons.retain(|button| button.text != text);
            choices.push(text.clone());
            self.state.buttons.push(Button { text, query });
        }
        self.state
            .buttons
            .drain(..self.state.buttons.len().saturating_sub(MAX_BUTTONS));
        (!choices.is_empty())
            .then_some(Block::Choices { choices })
            .into_iter()
            .collect()
    }

    fn offer(&mut self, offers: Vec<ParsedQuery>) -> Reply {
        let question = match &offers[..] {
            [only] => message!(MESSAGES, "offer_one", query = self.wording().restate(only)),
            _ => message!(MESSAGES, "offer_several"),
        };
        let mut text = self.say(&question);
        for query in offers.iter().filter(|_| offers.len() > 1) {
            text += &format!("\n- {}", self.wording().restate(query));
        }
        let mut reply = plain("clarify", json!(offers.first()), text);
        reply.blocks = self.hold_out(offers, Setback::Unclear);
        reply
    }

    /// Runs nothing: says what stands in the way, and offers what the rest of the message asks for.
    fn refuse(&mut self, obstacle: &Obstacle, rest: Option<ParsedQuery>, is_new: bool) -> Reply {
        let mut text = self.say(&self.explain_obstacle(obstacle));
        let outcome = if obstacle.reason.is_a_question() {
            "clarify"
        } else {
            "unsupported"
        };
        let setback = match obstacle.reason {
            Reason::NoSubject => Setback::NoSubject,
            Reason::UnknownSymbol if is_new => Setback::UnknownSymbol,
            Reason::Unclear | Reason::Unfit | Reason::TooLong => Setback::Unclear,
            Reason::UnclearTime if !is_new => Setback::Unclear,
            _ if is_new => Setback::RefusedQuestion,
            _ => Setback::RefusedEdit,
        };
        let rest = rest.filter(|rest| {
            Some(&self.planner().with_default_session(rest.clone())) != self.state.parsed_query.as_ref()
        });
        let mut blocks = self.hold_out(rest.iter().cloned().collect(), setback);
        if setback == Setback::NoSubject {
            blocks = vec![self.listed_choices(&message!(MESSAGES, "subjects"))];
        } else if let Some(rest) = &rest {
            text += &format!(
                " {}",
                self.say(&message!(MESSAGES, "offer_rest", query = self.wording().restate(rest)))
            );
        }
        Reply {
            blocks,
            ..plain(outcome, json!(rest), text)
        }
    }

    fn explain_obstacle(&self, obstacle: &Obstacle) -> Message {
        let words = escape_markdown(&obstacle.words);
        match obstacle.reason {
            Reason::Forecast => message!(MESSAGES, "no_forecasts"),
            Reason::OffTopic => message!(MESSAGES, "off_topic"),
            Reason::Inexpressible | Reason::Unfit if words.is_empty() => message!(MESSAGES, "inexpressible_whole"),
            Reason::Inexpressible => message!(MESSAGES, "inexpressible", words),
            Reason::UnknownSymbol => self.planner().unknown_symbol(&format!("«{}»", obstacle.words)),
            Reason::Unfit => message!(MESSAGES, "unfit", words),
            Reason::UnknownTerm => message!(MESSAGES, "unknown_term"),
            Reason::UnclearTime => message!(MESSAGES, "unclear_time", words),
            Reason::Unclear if words.is_empty() => message!(MESSAGES, "unclear"),
            Reason::Unclear => message!(MESSAGES, "unclear_words", words),
            Reason::NoSubject => message!(MESSAGES, "no_subject"),
            Reason::TooLong => message!(MESSAGES, "too_long", limit = MAX_MESSAGE_CHARS),
        }
    }

    async fn run(&mut self, query: ParsedQuery, is_new: bool) -> Result<Reply> {
        let planner = Planner {
            series: &self.series,
            language: self.state.language,
        };
        let answer = match Answer::to(query.clone(), planner, self.host.database()).await? {
            Ok(answer) => answer,
            Err(refusal) => {
                let reply = plain("unsupported", json!(query), self.say(&refusal));
                let is_unloaded = refusal.reason == "unknown_symbol";
                self.state.pending = is_new.then_some(query);
                self.state.setback = Some(match (is_new, is_unloaded) {
                    (false, _) => Setback::RefusedEdit,
                    (true, true) => Setback::UnknownSymbol,
                    (true, false) => Setback::RefusedQuestion,
                });
                return Ok(reply);
            }
        };
        let note = json!({"previous": self.state.parsed_query, "query": answer.query, "rows": answer.rows.len(), "days": answer.coverage.days});
        self.host.note(Phase::Pre, "query", note);
        let wording = self.wording();
        let teller = Teller {
            answer: &answer,
            wording,
        };
        let mut about = vec![format!("*{}.*", wording.restate(&answer.query))];
        if let Some(previous) = self.state.parsed_query.as_ref().filter(|_| !is_new) {
            if self.state.setback == Some(Setback::RefusedEdit) {
                about.push(self.say(&message!(MESSAGES, "goes_back")));
            }
            about.extend(wording.changes(previous, &answer.query));
        }
        let paragraphs = [self.word(teller).await, about.join(" "), teller.footing()];
        let mut reply = teller.reply(paragraphs.join("\n\n"));

        let mut chips = Vec::new();
        let mut buttons = Vec::new();
        for part in wording.parts(&answer.query) {
            let text = self.say(&message!(MESSAGES, "drop_part", part = part.label));
            chips.push(Chip {
                remove: part.without.is_some().then(|| text.clone()),
                label: part.label,
            });
            buttons.extend(part.without.map(|query| Button {
                text,
                query: query.tidy(),
            }));
        }
        reply.blocks.insert(0, Block::Chips { chips });
        self.state = State {
            leader: teller.leader(),
            earlier_query: self.state.parsed_query.take(),
            parsed_query: Some(answer.query),
            buttons,
            messages: std::mem::take(&mut self.state.messages),
            language: self.state.language,
            ..State::default()
        };
        Ok(reply)
    }

    /// Gives code's finding, or a model's wording of a few rows if the owner has asked for that.
    async fn word(&self, teller: Teller<'_>) -> String {
        let advises = |text: &str| code_reader::is_forecast(text, &self.vocabulary);
        let summary = self.summary(Some(teller), &advises);
        let is_short = (1..=Table::TOLD_ROWS).contains(&summary.rows.len());
        // A rate must keep its sample and its interval, which only code's wording is sure to.
        let has_rates = summary.rows.iter().any(|row| row.contains_key("share_pct"));
        if self.words_results && is_short && !has_rates {
            return self.host.ask(summary).await;
        }
        self.host.record(Call::new(Summary::PROMPT, summary.variables())).await;
        summary.finding
    }

    fn summary<'t>(&self, teller: Option<Teller<'t>>, advises: &'t (dyn Fn(&str) -> bool + Sync)) -> Summary<'t> {
        Summary {
            query: teller
                .map(|teller| self.wording().restate(&teller.answer.query))
                .unwrap_or_default(),
            rows: teller.map_or(&[], |teller| &teller.answer.rows),
            language: self.state.language,
            finding: teller.map(|teller| teller.finding()).unwrap_or_default(),
            advises,
        }
    }

    async fn explain(&self, time: Option<Clock>) -> Result<Reply> {
        let Some(query) = self.state.parsed_query.clone() else {
            return Ok(self.introduce("clarify"));
        };
        let Ok(answer) = Answer::to(query, self.planner(), self.host.database()).await? else {
            return Ok(self.introduce("clarify"));
        };
        let wording = self.wording();
        let teller = Teller {
            answer: &answer,
            wording,
        };
        let paragraphs = [
            teller.explanation(time),
            format!("*{}.*", wording.restate(&answer.query)),
            teller.footing(),
        ];
        Ok(plain("explain", json!({"what": "explain"}), paragraphs.join("\n\n")))
    }
}
