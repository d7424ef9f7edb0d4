//! One of an import's files: unpacking it, and surveying it.

use std::{
    io::{BufRead, BufReader, Read},
    sync::Arc,
};

use flate2::bufread::MultiGzDecoder;
use sufler_domain::{Digest, Error, ErrorCode, InputFile, Result, message};

use crate::{
    Instrument, MESSAGES,
    vendor::{self, Hints, Survey, unreadable},
};

const BUFFER_BYTES: usize = 1 << 16;
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

/// A terminal shows these beside its progress bar.
const CHECKING: &str = "Checking";
const IMPORTING: &str = "Importing";

pub(super) struct SurveyedFile {
    pub(super) input: Arc<dyn InputFile>,
    /// The digest of its bytes, by which a later import knows the file again.
    pub(super) digest: String,
    pub(super) survey: Survey,
}

impl SurveyedFile {
    pub(super) fn new(input: Arc<dyn InputFile>, instrument: &Instrument, hints: &Hints) -> Result<Self> {
        let survey = vendor::survey(open_unpacked(&*input, CHECKING)?, instrument, hints)?;
        let digest = Digest::of_stream(open(&*input, CHECKING)?).map_err(unreadable)?;
        Ok(Self {
            input,
            digest: digest.to_string(),
            survey,
        })
    }

    pub(super) fn reopen(&self) -> Result<Box<dyn BufRead>> {
        open_unpacked(&*self.input, IMPORTING)
    }
}

/// Puts a file's name before an error that reading it gave.
pub(super) fn blame_file(input: &dyn InputFile, cause: Error) -> Error {
    cause
        .code
        .with(message!(MESSAGES, "file_refused", file = input.name(), cause))
}

fn open(input: &dyn InputFile, activity: &'static str) -> Result<Box<dyn Read>> {
    input.open(activity).map_err(|error| {
        ErrorCode::InvalidRequest.with(message!(MESSAGES, "file_not_opened", cause = error.to_string()))
    })
}

/// Opens a file, and unpacks it if it is gzipped.
fn open_unpacked(input: &dyn InputFile, activity: &'static str) -> Result<Box<dyn BufRead>> {
    let mut file: Box<dyn BufRead> = Box::new(BufReader::with_capacity(BUFFER_BYTES, open(input, activity)?));
    if file.fill_buf().map_err(unreadable)?.starts_with(GZIP_MAGIC) {
        file = Box::new(BufReader::with_capacity(BUFFER_BYTES, MultiGzDecoder::new(file)));
    }
    if file.fill_buf().map_err(unreadable)?.starts_with(ZIP_MAGIC) {
        return Err(ErrorCode::InvalidRequest.with(message!(MESSAGES, "file_is_zip")));
    }
    Ok(file)
}
