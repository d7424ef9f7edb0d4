//! Telling a file's type by its content, and handing it to its reader.

mod archive;
mod delimited;
mod doc;
mod docx;
mod html;
mod markdown;
mod numbering;
mod odt;
mod page;
mod pdf;
mod plain;
mod pptx;
mod rtf;
pub(crate) mod scan;
mod sheets;

use archive::Archive;
use sufler_domain::{Message, message};

use crate::{
    MAX_FILE_BYTES, Outline, Scans,
    structure::{Piece, outline},
};

/// In English, the error completes a sentence that starts with the file's name.
type Read<T> = Result<T, Message>;

const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND: &[u8] = b"\xd0\xcf\x11\xe0";
const RTF: &[u8] = b"{\\rtf";
const MIN_WORDS: usize = 4;
const PICTURES: [&[u8]; 2] = [b"\x89PNG", b"\xff\xd8\xff"];
const OTHER_MEDIA: [&[u8]; 3] = [b"GIF8", b"II*\0", b"RIFF"];

fn is_pdf(bytes: &[u8]) -> bool {
    // Some programs put a few bytes of their own first.
    bytes[..bytes.len().min(64)]
        .windows(7)
        .any(|window| window.starts_with(b"%PDF-") && window[6] == b'.')
}

/// `extension` is in lower case.
pub(crate) fn read(extension: &str, bytes: &[u8], scans: Scans<'_>) -> Read<Outline> {
    if bytes.is_empty() {
        return Err(message!("file_empty"));
    }
    if bytes.len() > MAX_FILE_BYTES {
        return Err(message!("file_over_size_limit", mebibytes = MAX_FILE_BYTES >> 20));
    }
    if is_pdf(bytes) {
        return pdf::read(bytes, scans);
    }
    if bytes.starts_with(RTF) {
        return Ok(outline(rtf::read(bytes)));
    }
    if bytes.starts_with(ZIP) {
        return Ok(outline(read_zip(bytes)?));
    }
    if bytes.starts_with(COMPOUND) {
        return Ok(outline(read_compound(bytes)?));
    }
    if PICTURES.iter().any(|magic| bytes.starts_with(magic)) {
        return scan::read_picture(bytes, scans);
    }
    if OTHER_MEDIA.iter().any(|magic| bytes.starts_with(magic)) {
        return Err(message!("file_is_picture"));
    }
    let Some(text) = sufler_text::to_text(bytes) else {
        return Err(message!("file_format_unknown"));
    };
    read_text(extension, &text)
}

fn read_zip(bytes: &[u8]) -> Read<Vec<Piece>> {
    let mut archive = Archive::open(bytes)?;
    if archive.text("mimetype")?.contains("spreadsheet") {
        return sheets::ods::read(&archive.text("content.xml")?);
    }
    if archive.has("word/") {
        return docx::read(&mut archive);
    }
    if archive.has("ppt/") {
        return pptx::read(&mut archive);
    }
    if archive.has("xl/") {
        return sheets::read(bytes);
    }
    if archive.has("content.xml") {
        return odt::read(&mut archive);
    }
    Err(message!("file_is_archive"))
}

/// Reads the container of Microsoft's older formats, which also holds newer files that have a password.
fn read_compound(bytes: &[u8]) -> Read<Vec<Piece>> {
    let has_stream = |name: &str| {
        let name: Vec<u8> = name.encode_utf16().flat_map(u16::to_le_bytes).collect();
        bytes.windows(name.len()).any(|window| window == name)
    };
    if has_stream("EncryptedPackage") {
        return Err(message!("file_protected"));
    }
    // A workbook may have a Word document inside it, so only the outer streams count.
    let file = cfb::CompoundFile::open(std::io::Cursor::new(bytes));
    if file.map_or_else(|_| has_stream("WordDocument"), |file| file.is_stream("/WordDocument")) {
        return doc::read(bytes);
    }
    if has_stream("PowerPoint Document") {
        return Err(message!("file_old_ppt"));
    }
    sheets::read(bytes)
}

fn read_text(extension: &str, text: &str) -> Read<Outline> {
    // A download that failed leaves a few words under a document's name.
    let is_named_as_document = ["pdf", "docx", "xlsx", "pptx", "odt"].contains(&extension);
    if is_named_as_document && text.split_whitespace().nth(MIN_WORDS - 1).is_none() {
        return Err(message!("file_not_as_named", format = extension.to_uppercase()));
    }
    if sheets::xml::is_spreadsheet(text) {
        return Ok(outline(sheets::xml::read(text)?));
    }
    if html::is_html(text, extension) {
        return Ok(outline(html::read(text)?));
    }
    if let Some(table) = delimited::read(text, extension) {
        return Ok(outline(vec![table]));
    }
    if markdown::is_markdown(text) {
        return markdown::read(text);
    }
    Ok(outline(plain::read(text)))
}

/// Words the error of a library that could not parse the file.
fn damaged(error: impl std::fmt::Display) -> Message {
    message!("file_damaged", cause = error.to_string())
}
