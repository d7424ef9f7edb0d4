//! Reads server-sent events.

/// Splits a stream into its `data` lines. It decodes whole lines only, so a chunk may end in the middle of a character.
#[derive(Default)]
pub(crate) struct EventSplitter {
    line: Vec<u8>,
}

impl EventSplitter {
    /// Gives the payloads of the lines that these bytes complete.
    pub(crate) fn push(&mut self, bytes: &[u8]) -> Vec<String> {
        let mut payloads = Vec::new();
        for &byte in bytes {
            if !matches!(byte, b'\n' | b'\r') {
                self.line.push(byte);
                continue;
            }
            let data = self.line.strip_prefix(b"data:").unwrap_or_default().trim_ascii();
            if !data.is_empty() {
                payloads.push(String::from_utf8_lossy(data).into_owned());
            }
            self.line.clear();
        }
        payloads
    }
}
