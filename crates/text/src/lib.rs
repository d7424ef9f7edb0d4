//! The one place where a file's bytes become text, and where CSV becomes rows.

use std::io::{self, BufRead, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
pub use csv::{Error as CsvError, Reader as CsvReader, StringRecord};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// Gives a file's text as UTF-8, in whichever encoding it was saved. The encoding is told from all that the reader has
/// buffered, which for a slice is the whole file.
pub fn decode(mut file: impl BufRead) -> io::Result<impl Read> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(file.fill_buf()?, false);
    let encoding = detector.guess(Some(b"ru"), Utf8Detection::Allow);
    Ok(DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding))
        .bom_override(true)
        .strip_bom(true)
        .build(file))
}

/// Gives a whole file's text, with `\n` for line ends. It gives `None` if the bytes are not text.
pub fn to_text(bytes: &[u8]) -> Option<String> {
    let text = decode(bytes).and_then(io::read_to_string).ok()?;
    if text.contains('\0') {
        return None;
    }
    Some(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Reads decoded text as CSV. A header is a row like any other, rows may differ in length, and cells are trimmed.
pub fn csv_reader<R: Read>(text: R, delimiter: u8) -> CsvReader<R> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text)
}
