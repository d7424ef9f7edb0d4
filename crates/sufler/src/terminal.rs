//! `sufler chat`: a conversation in the terminal, with an engine of its own on the same database.

use std::{
    io::{self, IsTerminal, Write},
    path::Path,
    sync::Arc,
};

use anyhow::{Context, Result, bail};

use serde_json::Value;
use sufler_domain::{Block, ChatId, Table};
use sufler_engine::{Engine, Event, NewMessage, Request, TurnView};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::{explain::explain, settings::Settings, start::start_settled};

const HELP: &str = "/why explains the last reply, /again regenerates it, /save FILE writes the contract as .docx or .md, /new starts over, /quit leaves.\n";

/// Writes to standard output at once. Control characters are dropped: a document must not steer the terminal.
pub(crate) fn print(text: &str) -> Result<()> {
    let mut output = io::stdout().lock();
    output.write_all(text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "").as_bytes())?;
    Ok(output.flush()?)
}

pub(crate) async fn chat(settings: &Settings, assistant: &str) -> Result<()> {
    let engine = start_settled(settings, assistant).await?;
    let interactive = io::stdin().is_terminal();
    if interactive {
        print(&format!("{}\n{HELP}", engine.assistant(assistant)?.name))?;
    }
    let (mut chat, mut last): (Option<ChatId>, Option<TurnView>) = (None, None);
    // Bytes, since some terminals leave half a letter behind after a backspace.
    let mut lines = BufReader::new(tokio::io::stdin()).split(b'\n');
    loop {
        print(if interactive { "\n> " } else { "" })?;
        let Some(line) = lines.next_segment().await? else { return Ok(()) };
        let line = String::from_utf8_lossy(&line).replace(char::REPLACEMENT_CHARACTER, "");
        if !interactive {
            print(&format!("\n> {line}\n"))?;
        }
        match (line.trim(), &last) {
            ("", _) => {}
            ("/quit" | "/exit", _) => return Ok(()),
            ("/new", _) => (chat, last) = (None, None),
            ("/why", Some(turn)) => print(&explain(&engine.report_of_run(turn.ids.run_id.clone()).await?))?,
            ("/again", Some(turn)) => {
                last = speak(&engine, Request::Regenerate(turn.ids.message_id.clone(), None)).await?.or(last)
            }
            (command, Some(_)) if let Some((file, chat)) = command.strip_prefix("/save ").zip(chat.clone()) => print(
                &save(&engine, chat, Path::new(file.trim())).await.unwrap_or_else(|error| format!("! {error:#}\n")),
            )?,
            (command, _) if command.starts_with('/') => print(HELP)?,
            (text, _) => {
                let id = match &chat {
                    Some(id) => id,
                    None => chat.insert(engine.create_chat(assistant).await?.id),
                };
                last = speak(
                    &engine,
                    Request::Send(id.clone(), NewMessage { text: text.into(), ..NewMessage::default() }),
                )
                .await?
                .or(last);
            }
        }
    }
}

async fn save(engine: &Arc<Engine>, chat: ChatId, path: &Path) -> Result<String> {
    let paper = engine.paper(chat, None).await?;
    let file = match path.extension().and_then(|extension| extension.to_str()) {
        Some("md") => sufler_export::markdown(&paper),
        Some("docx") => sufler_export::docx(&paper)?,
        _ => bail!("Name a file that ends in .docx or .md."),
    };
    std::fs::write(path, file.bytes).with_context(|| format!("Can't write {}", path.display()))?;
    Ok(format!("Saved {}.\n", path.display()))
}

async fn speak(engine: &Arc<Engine>, request: Request) -> Result<Option<TurnView>> {
    let mut handle = match engine.begin(request).await {
        Ok(handle) => handle,
        Err(error) => return print(&format!("! {error}\n")).map(|()| None),
    };
    while let Some(event) = handle.events.recv().await {
        match event {
            Event::Delta(text) => print(&text)?,
            Event::Reset => print("\n[that was the model thinking aloud; its reply follows]\n")?,
            Event::Done(turn) => {
                let turn = (*turn)?;
                return print(&(footer(&turn) + hint(&turn))).map(|()| Some(turn));
            }
        }
    }
    Ok(None)
}

/// The command that is of use after this turn.
fn hint(turn: &TurnView) -> &'static str {
    if turn.error.is_some() {
        "  /again retries.\n"
    } else if turn.content.blocks.iter().any(|block| matches!(block, Block::Document(_))) {
        "  /save contract.docx writes it.\n"
    } else {
        ""
    }
}

pub(crate) fn footer(turn: &TurnView) -> String {
    let mut footer = String::from(if turn.answer().is_empty() { "" } else { "\n" });
    for block in &turn.content.blocks {
        if let Block::Table(table) = block {
            footer += &grid(table);
        }
        if let Block::Document(paper) = block {
            footer += &format!("  ↳ {}\n", paper.title);
        }
        if let Block::Sources { sources } = block {
            footer.extend(sources.iter().map(|source| format!("  ↳ {}\n", source.label())));
        }
    }
    footer + &turn.error.as_ref().map(|error| format!("! {error}\n")).unwrap_or_default()
}

/// A table too long for the answer to have told, with its columns under their keys, which are short.
fn grid(table: &Table) -> String {
    const MOST_ROWS: usize = 40;
    if table.rows.len() <= Table::TOLD_ROWS {
        return String::new();
    }
    let cell = |value: &Value| match value {
        Value::Number(number) if number.is_f64() => format!("{:.2}", number.as_f64().unwrap_or_default()),
        other => other.as_str().map_or(other.to_string(), String::from),
    };
    let header: Vec<String> = table.columns.iter().map(|column| column.key.clone()).collect();
    let rows: Vec<Vec<String>> = [header]
        .into_iter()
        .chain(table.rows.iter().take(MOST_ROWS).map(|row| row.iter().map(cell).collect()))
        .collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let line = |row: &Vec<String>| {
        row.iter().enumerate().map(|(column, cell)| format!("  {cell:>0$}", width(column))).collect::<String>() + "\n"
    };
    let rest = table.rows.len().saturating_sub(MOST_ROWS);
    format!(
        "\n{}{}",
        rows.iter().map(line).collect::<String>(),
        if rest > 0 { format!("  … {rest} more\n") } else { String::new() }
    )
}
