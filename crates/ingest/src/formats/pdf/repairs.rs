//! Restating what viewers understand and the PDF libraries don't, in forms that they do.

use pdf_extract::{Dictionary, Document, Object};

/// A font has no more glyphs than this.
const MAX_GLYPHS: usize = 1 << 16;

/// Some design tools end the entries of the table of objects with one byte where two are due. The table is the last thing
/// in such a file, so padding it moves nothing that it points to.
pub(super) fn with_padded_entries(bytes: &[u8]) -> Vec<u8> {
    let table = bytes
        .windows(6)
        .rposition(|window| window == b"\nxref\n")
        .unwrap_or(bytes.len());
    let mut padded = bytes[..table].to_vec();
    for line in bytes[table..].split_inclusive(|byte| *byte == b'\n') {
        if line.len() == 19 && (line.ends_with(b" n\n") || line.ends_with(b" f\n")) {
            padded.extend([&line[..18], b" \n"].concat());
        } else {
            padded.extend(line);
        }
    }
    padded
}

/// `pdf-extract` misreads a width that is given for a range of glyphs, and ignores the scale of a Type 3 font. Words
/// then land in the wrong places.
pub(super) fn restate_widths(file: &mut Document) {
    let mut changes = Vec::new();
    for (id, object) in &file.objects {
        let Ok(font) = object.as_dict() else { continue };
        if let Some(widths) = array(file, font, b"W").filter(|_| font.has(b"CIDSystemInfo")) {
            changes.push((*id, "W", listed(file, widths)));
        }
        let scale = array(file, font, b"FontMatrix").and_then(|matrix| matrix.first()?.as_float().ok());
        if let Some((widths, scale)) = array(file, font, b"Widths").zip(scale) {
            let scaled = |width: &Object| Object::Real(width.as_float().unwrap_or(0.0) * scale.abs() * 1e3);
            changes.push((*id, "Widths", widths.iter().map(scaled).collect()));
        }
    }
    for (id, key, widths) in changes {
        if let Ok(font) = file.get_dictionary_mut(id) {
            font.set(key, widths);
        }
    }
}

fn array<'a>(file: &'a Document, dictionary: &'a Dictionary, key: &[u8]) -> Option<&'a Vec<Object>> {
    dictionary.get_deref(key, file).ok()?.as_array().ok()
}

/// Turns each `first last width` into `first [width width …]`.
fn listed(file: &Document, widths: &[Object]) -> Vec<Object> {
    let mut entries = widths
        .iter()
        .map(|entry| file.dereference(entry).map_or(entry, |(_, own)| own));
    let mut listed = Vec::new();
    let mut room = MAX_GLYPHS;
    while let Some((first, second)) = entries.next().zip(entries.next()) {
        let Ok((start, last)) = first.as_i64().and_then(|start| Ok((start, second.as_i64()?))) else {
            listed.extend([first.clone(), second.clone()]);
            continue;
        };
        let count = usize::try_from(last.saturating_sub(start))
            .map_or(0, |span| span + 1)
            .min(room);
        room -= count;
        if let Some(width) = entries.next() {
            listed.extend([first.clone(), Object::Array(vec![width.clone(); count])]);
        }
    }
    listed
}
