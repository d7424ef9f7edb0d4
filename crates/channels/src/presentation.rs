//! A reply as a messenger shows it: plain text in parts, buttons, pictures and files.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use resvg::{tiny_skia, usvg};
use sufler_domain::{Block, Error, ExportedFile, Registry, Result, Table};
use sufler_engine::api::{OutboxPayload, TurnView};

/// Telegram counts a message's length in UTF-16 units.
const MAX_MESSAGE_UNITS: usize = 4096;
const PICTURE_SCALE: f32 = 2.0;

/// It gives nothing for the empty reply of a chat that an operator has.
pub(crate) fn payloads(peer: i64, turn: &TurnView) -> Vec<OutboxPayload> {
    let mut text = plain_text(turn.answer());
    let mut buttons = Vec::new();
    let mut attachments = Vec::new();
    for (index, block) in turn.content.blocks.iter().enumerate() {
        match block {
            Block::Sources { sources } => {
                text.push('\n');
                text.extend(sources.iter().map(|source| format!("\n↳ {}", source.label())));
            }
            Block::Consent { text: consent } => text += &format!("\n\n{consent}"),
            Block::Choices { choices } => buttons.clone_from(choices),
            Block::Chips { .. } => {}
            Block::Table(table) if table.rows.len() <= Table::TOLD_ROWS => {}
            Block::Table(_) | Block::Chart { .. } | Block::Skill(_) => {
                attachments.push(OutboxPayload::Attachment {
                    peer,
                    run: turn.ids.run_id.clone(),
                    block: index,
                });
            }
        }
    }
    let texts = split_for_telegram(&text).into_iter().map(|text| OutboxPayload::Text {
        peer,
        text,
        buttons: buttons.clone(),
    });
    texts.chain(attachments).collect()
}

pub(crate) fn block_as_file(block: &Block, registry: &Registry) -> Result<ExportedFile> {
    match block {
        Block::Table(table) => sufler_export::xlsx(table),
        Block::Skill(block) => registry.export(block, None),
        Block::Chart { svg } => Ok(ExportedFile {
            name: "chart.png".into(),
            media_type: "image/png",
            bytes: png(svg)?,
        }),
        _ => Err(Error::internal("that block is no file")),
    }
}

/// It brings a font of its own, since a server may have none.
fn png(svg: &str) -> Result<Vec<u8>> {
    let font = &usvg::FontdbResolver::new(|| {
        let mut fonts = usvg::fontdb::Database::new();
        fonts.load_font_data(dejavu::sans::regular().into());
        fonts.set_sans_serif_family("DejaVu Sans");
        fonts
    });
    let resolvers = usvg::Resolvers {
        font,
        ..Default::default()
    };
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers).map_err(Error::internal)?;
    let side = |length: f32| (length * PICTURE_SCALE) as u32;
    let canvas = tiny_skia::Pixmap::new(side(tree.size().width()), side(tree.size().height()));
    let mut canvas = canvas.ok_or_else(|| Error::internal("the chart has no size"))?;
    canvas.fill(tiny_skia::Color::WHITE);
    resvg::render(
        &tree,
        tiny_skia::Transform::from_scale(PICTURE_SCALE, PICTURE_SCALE),
        &mut canvas.as_mut(),
    );
    canvas.encode_png().map_err(Error::internal)
}

fn plain_text(markdown: &str) -> String {
    let mut text = String::new();
    // For each open list, this has the number of its next item, if it is numbered.
    let mut numbers = Vec::new();
    // For each open link, this has its address and where its words start.
    let mut links = Vec::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::Link { dest_url, .. }) => links.push((dest_url, text.len())),
            Event::End(TagEnd::Link) => {
                if let Some((address, _)) = links
                    .pop()
                    .filter(|(address, start)| !address.ends_with(&text[*start..]))
                {
                    text += &format!(" ({address})");
                }
            }
            Event::Text(words) | Event::Code(words) | Event::Html(words) | Event::InlineHtml(words) => text += &words,
            Event::Start(Tag::List(first)) => numbers.push(first),
            Event::Start(Tag::Item) => {
                if !text.is_empty() && !text.ends_with('\n') {
                    text.push('\n');
                }
                if let Some(Some(number)) = numbers.last_mut() {
                    text += &format!("{number}. ");
                    *number += 1;
                } else {
                    text += "• ";
                }
            }
            Event::End(TagEnd::List(_)) => {
                numbers.pop();
                text += "\n\n";
            }
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_)) => text += "\n\n",
            Event::SoftBreak | Event::HardBreak => text.push('\n'),
            _ => {}
        }
    }
    text.trim().into()
}

pub(crate) fn split_for_telegram(text: &str) -> Vec<String> {
    let mut parts = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let (part, after) = rest.split_at(end_of_first_part(rest));
        parts.push(part.trim_end().into());
        rest = after.trim_start();
    }
    parts
}

/// A text that is too long is cut between lines if possible, and else between words.
fn end_of_first_part(text: &str) -> usize {
    let mut units = 0;
    for (offset, letter) in text.char_indices() {
        units += letter.len_utf16();
        if units > MAX_MESSAGE_UNITS {
            let fitting = &text[..offset];
            return fitting.rfind('\n').or(fitting.rfind(' ')).unwrap_or(offset);
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_reply_is_split_within_the_limit_and_loses_nothing() {
        for text in ["строка текста\n".repeat(900), "слово ".repeat(2000), "🦷".repeat(5000)] {
            let parts = split_for_telegram(&text);
            assert!(
                parts.len() > 2
                    && parts
                        .iter()
                        .all(|part| part.encode_utf16().count() <= MAX_MESSAGE_UNITS)
            );
            assert_eq!(
                parts.concat().replace(char::is_whitespace, ""),
                text.replace(char::is_whitespace, "")
            );
        }
    }

    #[test]
    fn a_link_keeps_its_address() {
        let markdown = "[схема проезда](https://example.com/map), <https://example.com>";
        assert_eq!(
            plain_text(markdown),
            "схема проезда (https://example.com/map), https://example.com"
        );
    }

    #[test]
    fn markdown_becomes_plain_text() {
        assert_eq!(
            plain_text("**Цена**:\n\n- раз\n- два\n\n3. три\n4. <b>\\*"),
            "Цена:\n\n• раз\n• два\n\n3. три\n4. <b>*"
        );
    }
}
