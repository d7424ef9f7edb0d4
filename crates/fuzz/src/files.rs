//! Bar files and documents.

use std::io::{Cursor, Write};

use sufler_bars::{
    Instrument,
    vendor::{self, Hints},
};
use sufler_domain::DocumentId;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

pub(crate) fn bars(input: &[u8]) {
    let zoned = Instrument {
        timezone: Some("America/New_York".into()),
        ..Instrument::default()
    };
    for (instrument, span) in [(Instrument::default(), None), (zoned, Some(5))] {
        let hints = Hints {
            timezone: instrument.timezone.clone(),
            span,
            ..Hints::default()
        };
        let Ok(survey) = vendor::survey(input, &instrument, &hints) else {
            continue;
        };
        let mut read = Vec::new();
        let keep = |bar| {
            read.push(bar);
            Ok(())
        };
        survey.reading.read(input, &instrument, keep).ok();
        for bar in vendor::merge(&[], &read) {
            assert!(
                bar.low <= bar.high
                    && [bar.open, bar.close, bar.volume]
                        .iter()
                        .all(|figure| figure.is_finite())
            );
        }
    }
}

/// An input that starts with `ZIP` is an archive's parts: a name, a line break and the content, apart by form feeds.
pub(crate) fn documents(input: &[u8]) {
    let archive = input.strip_prefix(b"ZIP").and_then(archive);
    let bytes = archive.as_deref().unwrap_or(input);
    // PDF and workbooks are other crates' work, and run in a process that may crash.
    let is_pdf = bytes.windows(5).any(|window| window == b"%PDF-");
    if archive.is_none() && (is_pdf || bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0")) {
        return;
    }
    for name in ["a.md", "a.txt", "a.csv"] {
        let Ok(outline) = sufler_ingest::read(name, bytes) else {
            continue;
        };
        for passage in outline
            .topics(&DocumentId::of("fuzz", name), name)
            .iter()
            .flat_map(|topic| &topic.passages)
        {
            assert!(
                passage
                    .sentences
                    .iter()
                    .all(|sentence| passage.text.get(sentence.clone()).is_some())
            );
        }
    }
}

fn archive(parts: &[u8]) -> Option<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for part in parts.split(|byte| *byte == b'\x0c') {
        let (name, content) = part.split_at(part.iter().position(|byte| *byte == b'\n')?);
        let name = str::from_utf8(name)
            .ok()
            .filter(|name| !name.starts_with("xl/") && *name != "mimetype")?;
        zip.start_file(
            name,
            SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
        )
        .ok()?;
        zip.write_all(&content[1..]).ok()?;
    }
    Some(zip.finish().ok()?.into_inner())
}
