//! The commands by which an owner tries an assistant and improves it. Each prints for people, or JSON.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Subcommand;
use serde_json::{Value, json};
use sufler_domain::Lookup;
use sufler_engine::{Finding, NewExample, NewMessage, Request, Shelf};

use crate::{
    assistants,
    settings::Settings,
    start::{start_engine, start_settled},
    terminal::{footer, print},
};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Ask an assistant one question
    Ask {
        assistant: String,
        #[arg(required = true)]
        question: Vec<String>,
    },
    /// Show the passages that a query finds
    Search {
        assistant: String,
        #[arg(required = true)]
        query: Vec<String>,
        #[arg(long, default_value_t = 5)]
        limit: usize,
    },
    /// List the assistants
    Assistants,
    /// List an assistant's files, with their status
    Documents { assistant: String },
    /// Print a file's text as Sufler reads it
    Read { file: PathBuf },
    /// Lint assistants. Fails on an error, and not on advice
    Check { assistant: Option<String> },
    /// List the unanswered and down-voted questions, the most frequent first
    Unanswered { assistant: String },
    /// Attach an example question to the section that answers it
    Teach {
        assistant: String,
        question: String,
        /// A file's name, as `sufler documents` lists it
        document: String,
        /// A heading, or a clause's number
        heading: String,
    },
}

/// What a command has to say, in both forms.
pub(crate) struct Output {
    pub(crate) text: String,
    pub(crate) json: Value,
    /// Why the command fails, after it has printed.
    pub(crate) failure: Option<String>,
}

impl Output {
    pub(crate) fn new(text: String, json: Value) -> Self {
        Self { text, json, failure: None }
    }

    pub(crate) fn lines(lines: impl Iterator<Item = String>, if_none: &str, json: Value) -> Self {
        let text: String = lines.map(|line| line + "\n").collect();
        Self::new(if text.is_empty() { format!("{if_none}\n") } else { text }, json)
    }

    pub(crate) fn print(self, as_json: bool) -> Result<()> {
        print(&if as_json { format!("{:#}\n", self.json) } else { self.text })?;
        self.failure.map_or(Ok(()), |failure| bail!(failure))
    }
}

pub(crate) async fn run(command: Command, settings: &Settings) -> Result<Output> {
    Ok(match command {
        Command::Ask { assistant, question } => {
            let engine = start_settled(settings, &assistant).await?;
            let (chat, message) = (
                engine.create_chat(&assistant).await?.id,
                NewMessage { text: question.join(" "), ..NewMessage::default() },
            );
            let turn = engine.begin(Request::Send(chat, message)).await?.finish().await?;
            let failure = turn.error.as_ref().filter(|_| turn.failed()).map(ToString::to_string);
            Output {
                failure,
                ..Output::new(
                    if turn.failed() { String::new() } else { turn.answer().to_owned() + &footer(&turn) },
                    json!(turn),
                )
            }
        }
        Command::Search { assistant, query, limit } => {
            let lookup =
                Lookup { query: query.join(" "), history: Vec::new(), selected: Vec::new(), limit, expand: true };
            let found = start_settled(settings, &assistant).await?.look_up(&assistant, lookup).await?;
            let hits = found.hits.iter().map(|hit| {
                format!(
                    "{:5.1}  {}\n       {}",
                    hit.score,
                    hit.passage.citation.label(),
                    sufler_prompt::clip(&hit.passage.text.replace('\n', " "), 200)
                )
            });
            Output::lines(hits, "Nothing was found.", json!(found))
        }
        Command::Assistants => {
            let all = start_engine(settings, None).await?.0.assistants();
            let lines = all.iter().map(|own| {
                format!("{:12} {} ({}; {} files)", own.id, own.name, own.skill_names().join(", "), own.files.len())
            });
            Output::lines(lines, "", json!({"assistants": all.iter().map(|own| own.summary()).collect::<Value>()}))
        }
        Command::Documents { assistant } => {
            let assistant = start_engine(settings, Some(&assistant)).await?.0.assistant(&assistant)?;
            let passages = |file: &sufler_engine::File| {
                assistant.topics_of(&file.id).map(|topic| topic.passages.len()).sum::<usize>()
            };
            let lines = assistant.files.iter().map(|file| {
                file.outline.as_ref().map_or_else(
                    |error| format!("failed  {error}"),
                    |_| format!("ready   {} (passages: {})", file.name, passages(file)),
                )
            });
            Output::lines(
                lines,
                "It has no files yet.",
                json!({"documents": assistant.files.iter().map(|file| assistant.describe(file)).collect::<Value>()}),
            )
        }
        Command::Read { file } => {
            let bytes = std::fs::read(&file).with_context(|| format!("Can't read {}", file.display()))?;
            let text = settings.reader()(&file.file_name().unwrap_or_default().to_string_lossy(), &bytes)?.text();
            Output::new(text.clone(), json!({"text": text}))
        }
        Command::Check { assistant } => check(settings, assistant.as_deref()).await?,
        Command::Unanswered { assistant } => {
            let groups = start_settled(settings, &assistant).await?.unanswered(&assistant).await?;
            let lines = groups.iter().map(|group| {
                let others = group.questions.iter().filter(|other| other.text != group.question).take(3);
                others.fold(format!("{:4}  {}", group.questions.len(), group.question), |line, other| {
                    format!("{line}\n      {}", other.text)
                })
            });
            Output::lines(lines, "Every question so far has had its answer.", json!({"groups": groups}))
        }
        Command::Teach { assistant, question, document, heading } => {
            let engine = start_engine(settings, Some(&assistant)).await?.0;
            let document_id =
                engine.current(&Shelf::Assistant(assistant.clone())).await?.file_named(&document)?.id.clone();
            let example =
                engine.teach(&assistant, NewExample { question, document_id, heading, run_ids: Vec::new() }).await?;
            Output::new(
                format!("«{}» and its like now lead to {document} › {}.\n", example.question, example.heading),
                json!(example),
            )
        }
    })
}

async fn check(settings: &Settings, only: Option<&str>) -> Result<Output> {
    let mut findings = Vec::new();
    for id in assistants::wanted(&assistants::root(settings)?, only)? {
        let own = match start_engine(settings, Some(&id)).await {
            Ok((engine, _)) => engine.assistant(&id)?.findings(),
            Err(error) => vec![Finding {
                file: assistants::MANIFEST.into(),
                line: None,
                severity: "error",
                code: "invalid_settings",
                message: format!("{error:#}"),
            }],
        };
        findings.extend(own.into_iter().map(|finding| Finding { file: format!("{id}: {}", finding.file), ..finding }));
    }
    let line = |Finding { file, line, severity, message, .. }: &Finding| {
        format!("{file}{}: {severity}: {message}", line.map(|line| format!(":{line}")).unwrap_or_default())
    };
    let errors = findings.iter().filter(|finding| finding.severity == "error").count();
    Ok(Output {
        failure: (errors > 0).then(|| format!("Errors to correct: {errors}.")),
        ..Output::lines(findings.iter().map(line), "Nothing to correct.", json!({"findings": findings}))
    })
}
