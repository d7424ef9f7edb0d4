//! One turn: what kind of message it is, and which stage it goes to.

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use sufler_bars::{Clock, Coverage, Direction, Instrument, Plan, Row, Series, Shape};
use sufler_domain::{Block, Call, Claim, Host, Phase, Reply, Result, Task, Turn, message};
use sufler_lang::{Language, language_of};

use crate::{
    Analyze, MESSAGES, ParsedQuery,
    cautions::needs_volume,
    composer::{Composer, Leg},
    edit::{self, Reading},
    explain::terms,
    grammar::{Clause, phrases},
    lexeme::{Lex, Lexeme, Tag, lexemes},
    model::{Parse, Summary},
    responder::{PREVIEW_ROWS, Responder, text, value},
    restate::{chips, restate},
};

const OUTPUT_ROWS: usize = 1000;

/// This is a stored format: a new field needs a default.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct State {
    /// The last query that ran.
    parsed_query: Option<ParsedQuery>,
    /// One that waits for the user's word.
    pending: Option<ParsedQuery>,
    /// The terms just defined, which a pronoun may stand for.
    concepts: Vec<String>,
    /// The words just refused, which the user may now withdraw.
    refused: Vec<String>,
    language: Language,
}

pub(crate) struct Conversation<'a> {
    turn: &'a Turn,
    host: &'a dyn Host,
    state: State,
    series: Vec<Series>,
    /// Those that are loaded, and those that are only known.
    instruments: Vec<Instrument>,
    default_symbol: Option<String>,
}

impl<'a> Conversation<'a> {
    pub(crate) async fn new(analyze: &Analyze, turn: &'a Turn, host: &'a dyn Host) -> Result<Self> {
        let mut state: State = turn.state()?;
        state.language = language_of(&turn.text)
            .filter(|language| *language == Language::Russian || turn.text.split(' ').count() > 1)
            .unwrap_or(state.language);
        let mut series = analyze.series(host.database()).await?;
        let mut instruments = analyze.instruments.clone();
        for Series { instrument: stored, .. } in &mut series {
            // Sessions and aliases may be edited at any time; the days that the bars were cut into may not.
            match instruments.iter_mut().find(|known| known.symbol == stored.symbol) {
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
        let loaded = |symbol: &String| series.iter().any(|series| series.instrument.symbol == *symbol);
        let default_symbol = analyze
            .symbol
            .clone()
            .filter(loaded)
            .or(series.first().map(|series| series.instrument.symbol.clone()));
        Ok(Self {
            turn,
            host,
            state,
            series,
            instruments,
            default_symbol,
        })
    }

    /// Judges a message by how much of it the grammar reads, and by whether that is a whole query.
    pub(crate) fn claim(mut self) -> Claim {
        let lexemes = self.lexemes();
        let previous = self.state.pending.take().or(self.state.parsed_query.take());
        let phrases = phrases(
            &lexemes,
            TimeZone::UTC.to_datetime(self.turn.now).date(),
            previous.as_ref(),
        );
        let alone = edit::read(&phrases, None, self.default_symbol.as_deref(), &self.instruments);
        let as_edit = edit::read(
            &phrases,
            previous.as_ref(),
            self.default_symbol.as_deref(),
            &self.instruments,
        );
        let has = |tag| lexemes.iter().any(|lexeme| lexeme.lex == Lex::Tag(tag));
        let read_share = 1.0 - as_edit.leftover.len() as f32 / lexemes.len().max(1) as f32;
        let names_a_market = lexemes
            .iter()
            .any(|lexeme| matches!(lexeme.lex, Lex::Session(_) | Lex::Symbol(_)));

        let asks_for_a_definition = has(Tag::Define) && !terms(&self.turn.text).is_empty();
        if asks_for_a_definition && as_edit.leftover.len() < 2 {
            return Claim::Likely(0.85);
        }
        if self.turn.is_current && as_edit.leftover.is_empty() {
            if as_edit.said_something || has(Tag::Why) {
                return Claim::Explicit;
            }
            return Claim::Likely(0.7);
        }
        if alone.has_subject && alone.leftover.is_empty() {
            if phrases.len() > 1 || names_a_market {
                return Claim::Explicit;
            }
            // A bare subject («сколько стоит?») may be about anything.
            return Claim::Likely(0.6);
        }
        if names_a_market && (alone.has_subject || previous.is_some() || read_share > 0.7) {
            return Claim::Likely(0.5 + 0.4 * read_share);
        }
        if previous.is_some() && as_edit.said_something && as_edit.leftover.is_empty() {
            return Claim::Likely(0.55);
        }
        let is_partial_edit = self.turn.is_current && as_edit.said_something;
        if (alone.has_subject || is_partial_edit) && read_share > 0.0 {
            return Claim::Likely(0.65 * read_share);
        }
        Claim::None
    }

    pub(crate) async fn reply(mut self) -> Result<Reply> {
        let reply = self.choose().await?;
        if reply.output["outcome"] != "data" {
            let nothing = Summary {
                query: String::new(),
                rows: &[],
                language: self.state.language,
                own: String::new(),
            };
            self.host.record(Call::new(Summary::PROMPT, nothing.variables())).await;
        }
        Ok(Reply {
            state: Some(json!(self.state)),
            ..reply
        })
    }

    async fn choose(&mut self) -> Result<Reply> {
        let (language, pending) = (self.state.language, self.state.pending.take());
        let previous = pending.clone().or(self.state.parsed_query.clone());
        let lexemes = self.lexemes();
        let phrases = phrases(
            &lexemes,
            TimeZone::UTC.to_datetime(self.turn.now).date(),
            previous.as_ref(),
        );
        let reading = edit::read(
            &phrases,
            previous.as_ref(),
            self.default_symbol.as_deref(),
            &self.instruments,
        );
        self.host.note(
            Phase::Pre,
            "parse",
            json!({"query": reading.query, "leftover": reading.leftover}),
        );

        let said = |tag: Tag| {
            lexemes
                .iter()
                .find(|lexeme| lexeme.lex == Lex::Tag(tag))
                .map(|lexeme| lexeme.text.as_str())
        };
        let scoped = phrases.iter().any(|phrase| {
            !matches!(phrase.clause, Clause::Single(_))
                || matches!(
                    phrase.clause,
                    Clause::Single(Lex::Tag(
                        Tag::Most | Tag::Least | Tag::Top | Tag::Best | Tag::Worst | Tag::When
                    ))
                )
        });
        let defined = terms(if said(Tag::QuadWitching).is_some() {
            "quad witching"
        } else {
            &self.turn.text
        });
        let asks_for_a_mean = said(Tag::Define).is_some_and(str::is_ascii)
            && ["average", "avg", "typical"]
                .iter()
                .any(|word| self.turn.text.contains(word));
        if said(Tag::Define).is_some()
            && !scoped
            && !asks_for_a_mean
            && said(Tag::Advice).is_none()
            && !defined.is_empty()
        {
            let definitions: Vec<_> = defined.iter().map(|term| term.definition(language)).collect();
            self.state.concepts = defined.iter().map(|term| term.name.clone()).collect();
            return Ok(plain(
                "concept",
                json!({"what": "concept", "concept": defined[0].name}),
                definitions.join("\n\n"),
            ));
        }
        if said(Tag::Why).is_some() {
            let time = |clause: &Clause| {
                if let Clause::Time(hours) = clause {
                    Some(hours.start)
                } else {
                    None
                }
            };
            return self
                .explain(phrases.iter().find_map(|phrase| time(&phrase.clause)))
                .await;
        }
        if said(Tag::Advice).is_some() && (said(Tag::Thanks).is_none() || self.turn.text.contains('?')) {
            let refusal = language.say("Прогнозов и советов я не даю: считаю только то, что уже было. Могу показать статистику за прошлые периоды.", "I give no forecasts or advice: I only count what has happened. I can show statistics for past periods.");
            return Ok(plain("unsupported", Value::Null, refusal));
        }
        let is_thanks =
            said(Tag::Thanks).is_some() && (!reading.said_something || !scoped && !reading.leftover.is_empty());
        if !reading.said_something && reading.leftover.is_empty() || is_thanks {
            return match pending.filter(|_| {
                !is_thanks
                    && said(Tag::Greeting).is_none()
                    && (said(Tag::Yes).is_some() || self.turn.text.to_lowercase().starts_with(['о', 'д', 'o']))
            }) {
                Some(agreed) => self.run(agreed, &[]).await,
                None if is_thanks => Ok(plain(
                    "small_talk",
                    json!({"what": "greeting"}),
                    language.say("Пожалуйста! Спрашивайте ещё.", "You're welcome! Ask away."),
                )),
                None => Ok(self.introduce(
                    if lexemes.is_empty() || said(Tag::Greeting).or(said(Tag::Yes)).is_some() {
                        "small_talk"
                    } else {
                        "clarify"
                    },
                )),
            };
        }
        if self.series.is_empty() {
            let advice = language.say(
                "Бары ещё не загружены. Загрузите их командой",
                "No bars are loaded yet. Load some with",
            );
            return Ok(plain(
                "unsupported",
                Value::Null,
                format!("{advice} `sufler bars import FILE --symbol NQ`."),
            ));
        }
        if let Some(phrase) = phrases
            .iter()
            .find(|phrase| phrase.clause == Clause::Single(Lex::Impossible))
        {
            let text = &phrase.text;
            return Ok(plain(
                "clarify",
                Value::Null,
                language.say(
                    format!("«{text}» — такой даты или времени нет. Проверьте, пожалуйста."),
                    format!("“{text}” is no real date or time. Please check it."),
                ),
            ));
        }
        if reading.leftover.is_empty() && reading.has_subject {
            return self.run(reading.query, &[]).await;
        }
        if !reading.leftover.is_empty() && said(Tag::Beyond).is_none() {
            let composer = Composer {
                series: &self.series,
                language,
            };
            let parse = Parse {
                message: &self.turn.text,
                previous: previous.as_ref(),
                default_symbol: self.default_symbol.as_deref(),
                leftover: &reading.leftover,
                composer: &composer,
            };
            if let Some(parsed) = self.host.ask(parse).await {
                return self.run(parsed.query, &parsed.unused).await;
            }
        }
        Ok(self.clarify(reading, said(Tag::Beyond)))
    }

    /// The message, with what it leaves to the previous turn: «покажи её по годам», «ладно, без RSI».
    fn lexemes(&mut self) -> Vec<Lexeme> {
        const PRONOUNS: [&str; 15] = [
            "там",
            "ней",
            "нее",
            "ее",
            "нем",
            "нему",
            "его",
            "их",
            "эту",
            "этой",
            "такие",
            "those",
            "them",
            "it",
            "that",
        ];
        let (concepts, refused) = (
            std::mem::take(&mut self.state.concepts),
            std::mem::take(&mut self.state.refused),
        );
        let mut found = lexemes(&self.turn.text, &self.instruments);
        let meant = lexemes(&concepts.join(" and "), &self.instruments);
        let has_pronoun = sufler_lang::words(&self.turn.text)
            .iter()
            .any(|word| PRONOUNS.contains(&&*word.form));
        if has_pronoun
            && meant
                .iter()
                .all(|lexeme| lexeme.lex != Lex::Unknown && lexeme.lex != Lex::Tag(Tag::Beyond))
            && !meant.is_empty()
        {
            found.retain(|lexeme| lexeme.lex != Lex::Tag(Tag::Same));
            found.extend(meant);
        }
        let is_withdrawal = |pair: &[Lexeme]| {
            matches!(pair[0].lex, Lex::Tag(Tag::Except | Tag::Remove)) && refused.contains(&pair[1].text)
        };
        if let Some(at) = found.windows(2).position(is_withdrawal) {
            found.drain(at..at + 2);
        }
        found
    }

    /// Runs nothing: names what it couldn't place, and offers what it could.
    fn clarify(&mut self, reading: Reading, beyond: Option<&str>) -> Reply {
        let language = self.state.language;
        let words = quoted(&reading.leftover, language);
        self.state.refused = reading.leftover.iter().take(8).cloned().collect();
        let mut answer = match beyond {
            Some(word) => language.say(format!("«{word}» я учесть не могу: у меня есть только цены и объёмы, а условия проверяются по одному дню."), format!("I can't take “{word}” into account: I have only prices and volumes, and conditions test one day at a time.")),
            None if reading.leftover.is_empty() => language.say("Что посчитать: волатильность, объём, изменение цены или всю статистику?", "What should I compute: volatility, volume, price change, or all the statistics?").into(),
            None => language.say(format!("Не понимаю, как учесть {words}, поэтому ничего не считаю."), format!("I don't see how to apply {words}, so I've run nothing.")),
        };
        let mut choices: Vec<String> = Vec::new();
        if reading.leftover.is_empty() {
            choices.extend(
                language
                    .say(
                        ["Волатильность", "Объём", "Изменение цены", "Статистика"],
                        ["Volatility", "Volume", "Price change", "Statistics"],
                    )
                    .map(String::from),
            );
            self.state.pending = Some(reading.query);
        } else if reading.has_subject
            && reading.said_something
            && self.state.parsed_query.as_ref() != Some(&reading.query)
        {
            let understood = restate(&reading.query, language);
            answer += &language.say(
                format!(" Остальное понято так: **{understood}**. Посчитать это?"),
                format!(" The rest I read as: **{understood}**. Shall I run that?"),
            );
            choices.push(understood);
            self.state.pending = Some(reading.query);
        }
        let blocks = (!choices.is_empty())
            .then_some(Block::Choices { choices })
            .into_iter()
            .collect();
        Reply {
            blocks,
            ..plain(
                if beyond.is_some() { "unsupported" } else { "clarify" },
                json!(self.state.pending),
                answer,
            )
        }
    }

    fn introduce(&self, outcome: &str) -> Reply {
        let language = self.state.language;
        let answer = language.say("Я считаю статистику по загруженным барам: волатильность, объём, изменение цены, время максимумов и минимумов. Что показать?", "I compute statistics from the loaded bars: volatility, volume, price change, and the times of highs and lows. What shall I show?");
        let choices = language.say(
            ["Волатильность по часам", "Топ 5 дней по объёму", "Доходность по годам"],
            ["Volatility by hour", "Top 5 days by volume", "Returns by year"],
        );
        Reply {
            blocks: vec![Block::Choices {
                choices: choices.map(String::from).into(),
            }],
            ..plain(outcome, json!({"what": "greeting"}), answer)
        }
    }

    async fn run(&mut self, query: ParsedQuery, unused: &[String]) -> Result<Reply> {
        let language = self.state.language;
        let legs = match (Composer {
            series: &self.series,
            language,
        })
        .compose(&query)
        {
            Ok(legs) => legs,
            Err(refusal) => return Ok(plain("unsupported", json!(query), refusal)),
        };
        if let Some(symbol) = self.lacking_volume(&query, &legs).await? {
            let refusal = message!(MESSAGES, "no_volume", symbol).text(language);
            return Ok(plain("unsupported", json!(query), refusal));
        }
        let (sql, rows, coverage) = self.fetch(&query, &legs).await?;
        self.host.note(
            Phase::Pre,
            "query",
            json!({"previous": self.state.parsed_query, "query": query, "rows": rows.len(), "days": coverage.days}),
        );
        let responder = Responder {
            query: &query,
            legs: &legs,
            rows: &rows,
            coverage,
            language,
        };

        let summary = Summary {
            query: restate(&query, language),
            rows: &rows,
            language,
            own: responder.body(),
        };
        let is_short = (1..=PREVIEW_ROWS).contains(&rows.len()) && !query.what.is_event_time();
        let body = match is_short {
            true => self.host.ask(summary).await,
            false => {
                self.host.record(Call::new(Summary::PROMPT, summary.variables())).await;
                summary.own
            }
        };
        let mut paragraphs = vec![
            responder.heading(self.state.parsed_query.as_ref()),
            body,
            responder.footing(),
        ];
        if !unused.is_empty() {
            paragraphs.insert(
                1,
                format!(
                    "{} {}.",
                    language.say("В запросе не учтено:", "The query leaves out:"),
                    quoted(unused, language)
                ),
            );
        }
        let mut reply = plain("data", json!(query), paragraphs.join("\n\n"));
        reply.blocks.push(Block::Chips {
            chips: chips(&query, language),
        });
        reply
            .blocks
            .extend((!rows.is_empty()).then(|| Block::Table(responder.table())));
        if rows.len() > PREVIEW_ROWS {
            reply.blocks.extend([
                Block::Chart { svg: responder.chart() },
                Block::Choices {
                    choices: responder.next_steps(),
                },
            ]);
        }
        reply.output.extend(
            [
                ("sql", json!(sql)),
                ("row_count", json!(rows.len())),
                ("rows", json!(rows[..rows.len().min(OUTPUT_ROWS)])),
            ]
            .map(|(name, value)| (name.to_owned(), value)),
        );
        self.state.parsed_query = Some(query);
        Ok(reply)
    }

    /// The symbol whose bars have no volume on any of the days in question, if the query is about volume.
    async fn lacking_volume<'l>(&self, query: &ParsedQuery, legs: &[Leg<'l>]) -> Result<Option<&'l str>> {
        for Leg { series, plan, .. } in legs.iter().filter(|_| needs_volume(query)) {
            let days = Plan {
                conditions: Vec::new(),
                shape: Shape::Days,
                order: None,
                limit: 0,
                ..plan.clone()
            };
            let coverage = sufler_bars::query(self.host.database(), days).await?.coverage;
            if coverage.days > 0 && coverage.without_volume == coverage.days {
                return Ok(Some(&series.instrument.symbol));
            }
        }
        Ok(None)
    }

    /// A comparison's legs are run one by one, and their rows put together.
    async fn fetch(&self, query: &ParsedQuery, legs: &[Leg<'_>]) -> Result<(String, Vec<Row>, Coverage)> {
        let (mut statements, mut rows, mut all) = (Vec::new(), Vec::new(), Coverage::default());
        // Symbols and sessions are compared on the same days; weekdays and years, on different ones.
        let share_days = legs.windows(2).any(|pair| {
            (pair[0].plan.series, &pair[0].plan.stretches) != (pair[1].plan.series, &pair[1].plan.stretches)
        });
        let joined = |so_far: usize, more: usize| if share_days { so_far.max(more) } else { so_far + more };
        for Leg { item, plan, .. } in legs {
            let found = sufler_bars::query(self.host.database(), plan.clone()).await?;
            for mut row in found.rows {
                if let Some(item) = item {
                    row["key"] = if query.group_by.is_some() {
                        format!("{item} · {}", text(&row, "key"))
                    } else {
                        item.clone()
                    }
                    .into();
                }
                rows.push(row);
            }
            statements.push(found.sql);
            let Coverage {
                days,
                first,
                last,
                incomplete,
                holes,
                without_volume,
                mut jumps,
            } = found.coverage;
            jumps.extend(all.jumps);
            jumps.sort();
            jumps.dedup();
            all = Coverage {
                days: joined(all.days, days),
                first: all.first.into_iter().chain(first).min(),
                last: all.last.max(last),
                incomplete: joined(all.incomplete, incomplete),
                holes: all.holes.max(holes),
                without_volume: joined(all.without_volume, without_volume),
                jumps,
            };
        }
        if let Some(order) = query.order_by.filter(|_| legs.len() > 1) {
            let rank = |row: &Row| {
                value(row, order.metric.column()).unwrap_or_default()
                    * if order.dir == Direction::Desc { -1.0 } else { 1.0 }
            };
            rows.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        }
        rows.truncate(query.top_n.unwrap_or(usize::MAX));
        Ok((statements.join(";\n\n"), rows, all))
    }

    async fn explain(&self, named: Option<Clock>) -> Result<Reply> {
        let language = self.state.language;
        let composed = self.state.parsed_query.as_ref().and_then(|query| {
            Some((
                query,
                Composer {
                    series: &self.series,
                    language,
                }
                .compose(query)
                .ok()?,
            ))
        });
        let Some((query, legs)) = composed else {
            return Ok(self.introduce("clarify"));
        };
        let (_, rows, coverage) = self.fetch(query, &legs).await?;
        let responder = Responder {
            query,
            legs: &legs,
            rows: &rows,
            coverage,
            language,
        };
        let paragraphs = [
            responder.heading(None),
            responder.explain(self.host, named).await?,
            responder.footing(),
        ];
        Ok(plain("explain", json!({"what": "explain"}), paragraphs.join("\n\n")))
    }
}

/// A reply with no rows.
fn plain(outcome: &str, parsed_query: Value, answer: impl Into<String>) -> Reply {
    let fields = [
        ("outcome", json!(outcome)),
        ("parsed_query", parsed_query),
        ("sql", Value::Null),
        ("row_count", json!(0)),
        ("rows", json!([])),
    ];
    Reply {
        output: Map::from_iter(fields.map(|(name, value)| (name.to_owned(), value))),
        ..Reply::text(answer)
    }
}

fn quoted(words: &[String], language: Language) -> String {
    words
        .iter()
        .take(8)
        .map(|word| language.say(format!("«{word}»"), format!("“{word}”")))
        .collect::<Vec<_>>()
        .join(", ")
}
