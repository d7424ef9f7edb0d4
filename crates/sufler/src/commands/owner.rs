//! The commands by which an owner tries an assistant and improves it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Subcommand;
use serde_json::json;
use sufler_engine::{
    Caller, Effort,
    api::{Channel, DocumentOwner, NewChat, NewExample, NewMessage, SearchRequest},
};
use sufler_prompt::clip;

use super::reply_text;
use crate::{
    output::Output,
    settings::Settings,
    start::{start_services, start_settled},
};

const HIT_CHARS: usize = 200;
/// A group of unanswered questions shows this many other wordings.
const OTHER_WORDINGS: usize = 3;

#[derive(Subcommand)]
pub(super) enum Command {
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

pub(super) async fn run(command: Command, settings: &Settings) -> Result<Output> {
    match command {
        Command::Ask { assistant, question } => ask(settings, assistant, question.join(" ")).await,
        Command::Search {
            assistant,
            query,
            limit,
        } => search(settings, &assistant, query.join(" "), limit).await,
        Command::Assistants => list_assistants(settings).await,
        Command::Documents { assistant } => list_documents(settings, assistant).await,
        Command::Read { file } => read(settings, &file),
        Command::Unanswered { assistant } => list_unanswered(settings, &assistant).await,
        Command::Teach {
            assistant,
            question,
            document,
            heading,
        } => teach(settings, &assistant, question, &document, heading).await,
    }
}

async fn ask(settings: &Settings, assistant: String, question: String) -> Result<Output> {
    let services = start_settled(settings, &assistant).await?;
    let chat = services
        .chats
        .create(
            &Caller::Owner,
            Channel::Api,
            NewChat {
                assistant,
                consent_shown: None,
            },
        )
        .await?;
    let turn = services
        .turns
        .send(&Caller::Owner, &chat.id, NewMessage::text(question))
        .await?;
    if turn.has_failed() {
        let failure = turn.error.as_ref().map(ToString::to_string);
        return Ok(Output {
            text: String::new(),
            json: json!(turn),
            failure,
        });
    }
    Ok(Output::new(
        turn.answer().to_owned() + &reply_text::footer(&turn),
        json!(turn),
    ))
}

async fn search(settings: &Settings, assistant: &str, query: String, limit: usize) -> Result<Output> {
    let services = start_settled(settings, assistant).await?;
    let request = SearchRequest {
        query,
        limit: Some(limit),
        ..SearchRequest::default()
    };
    let found = services.assistants.search(&Caller::Owner, assistant, request).await?;
    let mut lines = Vec::new();
    for hit in &found.hits {
        lines.push(format!("{:5.1}  {}", hit.score, hit.citation.label()));
        lines.push(format!("       {}", clip(&hit.text.replace('\n', " "), HIT_CHARS)));
    }
    Ok(Output::lines(lines, "Nothing was found.", json!(found)))
}

async fn list_assistants(settings: &Settings) -> Result<Output> {
    let assistants = start_services(settings, None)
        .await?
        .assistants
        .list(&Caller::Owner)?
        .assistants;
    let mut lines = Vec::new();
    for assistant in &assistants {
        let skills = assistant.skills.join(", ");
        lines.push(format!(
            "{:12} {} ({skills}; {} files)",
            assistant.id, assistant.name, assistant.documents
        ));
    }
    Ok(Output::lines(lines, "", json!({"assistants": assistants})))
}

async fn list_documents(settings: &Settings, assistant: String) -> Result<Output> {
    let services = start_services(settings, Some(&assistant)).await?;
    let list = services
        .documents
        .list(&Caller::Owner, &DocumentOwner::Assistant(assistant))
        .await?;
    let lines = list.documents.iter().map(|document| match &document.error {
        Some(error) => format!("failed  {error}"),
        None => format!("ready   {} (passages: {})", document.name, document.passage_count),
    });
    Ok(Output::lines(lines, "It has no files yet.", json!(list)))
}

fn read(settings: &Settings, file: &Path) -> Result<Output> {
    let bytes = std::fs::read(file).with_context(|| format!("Can't read {}", file.display()))?;
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let reader = settings.reader();
    let mut outline = reader(&name, &bytes, Effort::Quick)?;
    if outline.wants_recognition() {
        match reader(&name, &bytes, Effort::Full) {
            Ok(recognised) => outline = recognised,
            Err(error) if outline.is_empty() => return Err(error.into()),
            Err(_) => {}
        }
    }
    let text = outline.text();
    Ok(Output::new(text.clone(), json!({"text": text})))
}

async fn list_unanswered(settings: &Settings, assistant: &str) -> Result<Output> {
    let list = start_settled(settings, assistant)
        .await?
        .feedback
        .unanswered(&Caller::Owner, assistant)
        .await?;
    let mut lines = Vec::new();
    for group in &list.groups {
        lines.push(format!("{:4}  {}", group.questions.len(), group.question));
        for other in group
            .questions
            .iter()
            .filter(|other| other.text != group.question)
            .take(OTHER_WORDINGS)
        {
            lines.push(format!("      {}", other.text));
        }
    }
    Ok(Output::lines(
        lines,
        "Every question so far has had its answer.",
        json!(list),
    ))
}

async fn teach(
    settings: &Settings,
    assistant: &str,
    question: String,
    document: &str,
    heading: String,
) -> Result<Output> {
    let services = start_services(settings, Some(assistant)).await?;
    let document_id = services.documents.named(&Caller::Owner, assistant, document).await?.id;
    let request = NewExample {
        question,
        document_id,
        heading,
        run_ids: Vec::new(),
    };
    let example = services
        .feedback
        .add_example(&Caller::Owner, assistant, request)
        .await?;
    let text = format!(
        "«{}» and its like now lead to {document} › {}.\n",
        example.question, example.heading
    );
    Ok(Output::new(text, json!(example)))
}
