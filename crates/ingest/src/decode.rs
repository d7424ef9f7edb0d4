use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Without a BOM it shows in the high bytes, which are 0 for Latin letters and 4 for Cyrillic ones.
fn is_utf16(bytes: &[u8], high: usize) -> bool {
    let pairs = bytes.as_chunks::<2>().0.iter().take(500);
    10 * pairs.clone().filter(|pair| pair[high] == 4 || pair[high] == 0 && pair[1 - high] > 8).count() > 9 * pairs.len()
}

/// Text in whichever encoding it was saved, with `\n` for line ends. `None` if the bytes are not text.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let encoding = match Encoding::for_bom(bytes) {
        Some((encoding, _)) => encoding,
        None if is_utf16(bytes, 1) => UTF_16LE,
        None if is_utf16(bytes, 0) => UTF_16BE,
        None if str::from_utf8(bytes).is_ok() => UTF_8,
        None => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            detector.guess(Some(b"ru"), Utf8Detection::Deny)
        }
    };
    let text = encoding.decode(bytes).0;
    (!text.contains('\0')).then(|| text.replace("\r\n", "\n").replace('\r', "\n"))
}
