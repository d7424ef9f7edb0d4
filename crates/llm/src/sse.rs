/// Splits server-sent events into their `data` lines. It decodes whole lines only, so a chunk may end mid-character.
#[derive(Default)]
pub(crate) struct Events {
    line: Vec<u8>,
}

impl Events {
    pub(crate) fn push(&mut self, bytes: &[u8]) -> Vec<String> {
        let mut payloads = Vec::new();
        for &byte in bytes {
            if !matches!(byte, b'\n' | b'\r') {
                self.line.push(byte);
                continue;
            }
            let data = self.line.strip_prefix(b"data:").map(<[u8]>::trim_ascii).filter(|data| !data.is_empty());
            payloads.extend(data.map(|data| String::from_utf8_lossy(data).into_owned()));
            self.line.clear();
        }
        payloads
    }
}
