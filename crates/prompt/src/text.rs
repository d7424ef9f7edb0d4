//! Small operations on text that the other modules share.

use regex::Regex;

/// Gives at most `max_chars` characters, of which the last is an ellipsis if any were cut.
///
/// Redact the text first, because half a secret matches no pattern.
pub fn clip(text: &str, max_chars: usize) -> String {
    let fits = text.chars().nth(max_chars).is_none();
    if fits {
        return text.to_owned();
    }
    let mut clipped: String = text.chars().take(max_chars.saturating_sub(1)).collect();
    clipped.push('…');
    clipped
}

pub(crate) fn built_in_regex(source: &str) -> Regex {
    Regex::new(source).expect("built-in patterns are valid")
}
