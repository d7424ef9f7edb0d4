//! `sufler chat`: a conversation in the terminal, with an engine of its own on the same database.

use std::{
    io::{self, IsTerminal},
    path::Path,
    sync::Arc,
};

use anyhow::{Context, Result};
use sufler_domain::{Block, ChatId};
use sufler_engine::{
    Caller, Services, TurnEvent, TurnRequest,
    api::{Channel, NewChat, NewMessage, TurnView},
};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::{explain::explain, reply_text};
use crate::{output::print, settings::Settings, start::start_settled};

const HELP: &str = "/why explains the last reply, /again regenerates it, /save FILE writes the document as .docx or .md, \
    /new starts over, /quit leaves.\n";

pub(super) async fn run(settings: &Settings, assistant: &str) -> Result<()> {
    let services = start_settled(settings, assistant).await?;
    let is_interactive = io::stdin().is_terminal();
    if is_interactive {
        print(&format!("{}\n{HELP}", services.lifecycle.config(assistant)?.name))?;
    }
    let mut session = Session {
        services,
        assistant: assistant.to_owned(),
        chat: None,
        last_turn: None,
    };
    // Lines are read as bytes, since some terminals leave half a letter behind after a backspace.
    let mut lines = BufReader::new(tokio::io::stdin()).split(b'\n');
    loop {
        if is_interactive {
            print("\n> ")?;
        }
        let Some(line) = lines.next_segment().await? else {
            return Ok(());
        };
        let line: String = line.utf8_chunks().map(|chunk| chunk.valid()).collect();
        if !is_interactive {
            print(&format!("\n> {line}\n"))?;
        }
        match line.trim() {
            "" => {}
            "/quit" | "/exit" => return Ok(()),
            command if command.starts_with('/') => session.obey(command).await?,
            text => session.send(text).await?,
        }
    }
}

struct Session {
    services: Arc<Services>,
    assistant: String,
    chat: Option<ChatId>,
    last_turn: Option<TurnView>,
}

impl Session {
    async fn send(&mut self, text: &str) -> Result<()> {
        let chat = match self.chat.clone() {
            Some(chat) => chat,
            None => {
                let request = NewChat {
                    assistant: self.assistant.clone(),
                    consent_shown: None,
                };
                self.services
                    .chats
                    .create(&Caller::Owner, Channel::Api, request)
                    .await?
                    .id
            }
        };
        self.chat = Some(chat.clone());
        self.show_turn(TurnRequest::Send(chat, NewMessage::text(text))).await
    }

    async fn obey(&mut self, command: &str) -> Result<()> {
        if command == "/new" {
            self.chat = None;
            self.last_turn = None;
            return Ok(());
        }
        let (Some(chat), Some(last_turn)) = (self.chat.clone(), &self.last_turn) else {
            return print(HELP);
        };
        let ids = last_turn.ids.clone();
        if command == "/why" {
            return print(&explain(
                &self.services.reports.of_run(&Caller::Owner, ids.run_id).await?,
            ));
        }
        if command == "/again" {
            return self.show_turn(TurnRequest::Regenerate(ids.message_id, None)).await;
        }
        let Some(path) = command.strip_prefix("/save ").map(|path| Path::new(path.trim())) else {
            return print(HELP);
        };
        match self.save(chat, path).await {
            Ok(()) => print(&format!("Saved {}.\n", path.display())),
            Err(error) => print(&format!("! {error:#}\n")),
        }
    }

    async fn save(&self, chat: ChatId, path: &Path) -> Result<()> {
        let block = self
            .services
            .chats
            .latest_skill_block(&Caller::Owner, chat, None, None)
            .await?;
        let format = path.extension().unwrap_or_default().to_string_lossy();
        let file = self.services.registry.export(&block, Some(&format))?;
        std::fs::write(path, file.bytes).with_context(|| format!("Can't write {}", path.display()))
    }

    async fn show_turn(&mut self, request: TurnRequest) -> Result<()> {
        let mut handle = match self.services.turns.begin(&Caller::Owner, request).await {
            Ok(handle) => handle,
            Err(error) => return print(&format!("! {error}\n")),
        };
        while let Some(event) = handle.events.recv().await {
            match event {
                TurnEvent::Delta(text) => print(&text)?,
                TurnEvent::Reset => print("\n[that was the model thinking aloud; its reply follows]\n")?,
                TurnEvent::Done(turn) => {
                    let turn = (*turn)?;
                    print(&(reply_text::footer(&turn) + &self.hint(&turn)))?;
                    self.last_turn = Some(turn);
                    break;
                }
            }
        }
        Ok(())
    }

    /// Names the command that is of use after this turn.
    fn hint(&self, turn: &TurnView) -> String {
        if turn.error.is_some() {
            return "  /again retries.\n".into();
        }
        for block in &turn.content.blocks {
            if let Block::Skill(block) = block
                && let Some(block_type) = self
                    .services
                    .registry
                    .block_types()
                    .find(|known| known.name == block.type_name)
                && let Some(format) = block_type.formats.first()
            {
                return format!("  /save {}.{format} writes it.\n", block_type.name);
            }
        }
        String::new()
    }
}
