//! Hides personal data and secrets in whatever is shown or logged. When in doubt, it hides.

use std::{ops::Range, sync::LazyLock};

use regex::{Match, Regex};
use serde_json::Value;
use sufler_domain::{Error, ErrorCode, Result, is_id, message};
use sufler_lang::{Phone, phones};

use crate::text::{built_in_regex, clip};

const MAX_JSON_STRING_CHARS: usize = 1_000;
const MAX_JSON_ITEMS: usize = 100;
const MIN_SECRET_BYTES: usize = 6;
/// Of the values whose pieces are hidden, only the latest are kept, which bounds the work for each piece.
const MAX_REMEMBERED_VALUES: usize = 200;
/// Within a longer text, fewer digits or letters of a value than these are there by chance, as «000» is in a price.
const MIN_FRAGMENT_DIGITS: usize = 7;
const MIN_FRAGMENT_LETTERS: usize = 5;

/// Where two overlap, the earlier names the place. If a pattern has a group, only the group is hidden.
/// `<` and `>` stand for ASCII word bounds, so that digits glued to a Russian word are found; `_` is one separator.
const BUILT_IN_PATTERNS: &[(&str, &str)] = &[
    (
        "secret",
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)",
    ),
    ("secret", r"://[^\s/:@]+:([^\s/@]+)@"),
    ("secret", r"(?i)<(?:bearer|basic|api-key)\s+([a-z0-9\x5f.~+/=-]{12,})"),
    (
        "secret",
        r#"(?i)(?:password|passwd|secret|token|api.?key|пароль|токен)["']?\s*[:=]\s*["']?([^\s"',;]{4,})"#,
    ),
    (
        "secret",
        r"<(?:sk|pk|rk|ghp|gho|glpat|hf|xox[a-z]|sufler)[-\x5f][A-Za-z0-9\x5f-]{12,}",
    ),
    ("secret", r"<(?:AKIA|AIza|AQVN|eyJ)[A-Za-z0-9\x5f.-]{16,}"),
    ("secret", r"[0-9]{6,12}:[A-Za-z0-9\x5f-]{30,}"),
    ("secret", r"[A-Za-z0-9\x5f]*[A-Za-z0-9]{32,}[A-Za-z0-9\x5f]*={0,2}"),
    ("email", r"[\w.%+-]+@[\w-]+(?:\.[\w-]+)+"),
    (
        "account",
        r"<[0-9]{5}_?[0-9]{3}_?[0-9]_?[0-9]{4}_?[0-9]{7}>|<(?:[0-9]{4}_){4}[0-9]{4}>",
    ),
    (
        "account",
        r"<[A-Z]{2}[0-9]{2}(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?>",
    ),
    (
        "card",
        r"<(?:[0-9]{4}_?){3}[0-9]{4}(?:[0-9]{2,3})?>|<3[0-9]{3}_?[0-9]{6}_?[0-9]{5}>",
    ),
    ("snils", r"<[0-9]{3}_[0-9]{3}_[0-9]{3}_[0-9]{2}>"),
    ("inn", r"(?i)(?:инн|inn)\W{0,3}([0-9]{10}(?:[0-9]{2})?)>"),
    ("passport", r"(?i)<[0-9]{2} ?[0-9]{2}(?:,? ?(?:№|n|номер) ?|_)[0-9]{6}>"),
    ("passport", r"(?i)(?:паспорт|passport)\D{0,20}([0-9](?:_?[0-9]){8,9})>"),
];

static BUILT_IN_RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let mut rules = Vec::new();
    for &(label, shorthand) in BUILT_IN_PATTERNS {
        let source = shorthand
            .replace(['<', '>'], r"(?-u:\b)")
            .replace('_', r"[ \u{a0}\u{202f}.–‑-]");
        rules.push(Rule {
            label,
            regex: built_in_regex(&source),
        });
    }
    rules
});
/// This is looked for last, after the phones.
static LONG_NUMBER: LazyLock<Regex> = LazyLock::new(|| built_in_regex(r"(?-u:\b)[0-9]{10,}(?-u:\b)"));
static PIECE: LazyLock<Regex> = LazyLock::new(|| built_in_regex(r"[\p{L}0-9]+"));

#[derive(Debug, Clone)]
struct Rule {
    label: &'static str,
    regex: Regex,
}

/// A part of a text that must be hidden, and the kind of thing that it is.
struct HiddenSpan {
    range: Range<usize>,
    label: &'static str,
}

#[derive(Debug, Clone, Default)]
pub struct Redactor {
    added_rules: Vec<Rule>,
    /// The letters and digits of the values whose pieces are hidden too, in lower case.
    remembered_values: Vec<String>,
}

impl Redactor {
    /// Adds an owner's regular expression.
    pub fn add_pattern(&mut self, source: &str) -> Result<()> {
        let regex = Regex::new(source).map_err(|error| {
            ErrorCode::InvalidSettings.with(message!("redact_pattern_invalid", cause = error.to_string()))
        })?;
        self.added_rules.push(Rule {
            label: "redacted",
            regex,
        });
        Ok(())
    }

    /// Adds a known secret, such as the provider's key, whatever it looks like.
    pub fn add_secret(&mut self, secret: &str) {
        if secret.len() < MIN_SECRET_BYTES {
            return;
        }
        if let Ok(regex) = Regex::new(&regex::escape(secret)) {
            self.added_rules.push(Rule { label: "secret", regex });
        }
    }

    /// Also hides the pieces of whatever it would hide in `text`. A skill logs a message's words one by one, and
    /// «916», «123» or «petrov» matches no pattern.
    pub fn add_pieces_from(&mut self, text: &str) {
        for span in self.find_whole_values(text) {
            let mut value = text[span.range].to_lowercase();
            value.retain(char::is_alphanumeric);
            self.remembered_values.push(value);
        }
        let surplus = self.remembered_values.len().saturating_sub(MAX_REMEMBERED_VALUES);
        self.remembered_values.drain(..surplus);
    }

    pub fn text(&self, text: &str) -> String {
        self.replace(text, |_, label| format!("[{label}]"))
    }

    /// Redacts every wording and every parameter of an error's message.
    pub fn error(&self, error: Error) -> Error {
        let message = error.message.map_texts(|text| self.text(text));
        error.code.with(message)
    }

    /// Redacts every string, then bounds strings and lists.
    pub fn json(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => clip(&self.text(text), MAX_JSON_STRING_CHARS).into(),
            Value::Array(items) => items.iter().take(MAX_JSON_ITEMS).map(|item| self.json(item)).collect(),
            Value::Object(fields) => fields
                .iter()
                .take(MAX_JSON_ITEMS)
                .map(|(key, field)| (key.clone(), self.json(field)))
                .collect(),
            other => other.clone(),
        }
    }

    /// Replaces each hidden part with what `replacement` gives for its text and its label.
    pub(crate) fn replace(&self, text: &str, mut replacement: impl FnMut(&str, &str) -> String) -> String {
        let mut spans = self.find_whole_values(text);
        spans.extend(self.find_fragments(text));

        let mut shown = String::with_capacity(text.len());
        let mut position = 0;
        for HiddenSpan { range, label } in merge_overlapping(spans) {
            shown.push_str(&text[position..range.start]);
            position = range.end;
            shown.push_str(&replacement(&text[range], label));
        }
        shown.push_str(&text[position..]);
        shown
    }

    fn find_whole_values(&self, text: &str) -> Vec<HiddenSpan> {
        let mut spans = Vec::new();
        for rule in self.added_rules.iter().chain(BUILT_IN_RULES.iter()) {
            for groups in rule.regex.captures_iter(text) {
                let Some(found) = groups.get(1).or(groups.get(0)) else {
                    continue;
                };
                if !found.is_empty() && !is_id(found.as_str()) {
                    spans.push(HiddenSpan {
                        range: found.range(),
                        label: rule.label,
                    });
                }
            }
        }
        for phone in phones(text) {
            if is_personal(&phone, text) {
                spans.push(HiddenSpan {
                    range: phone.span,
                    label: "phone",
                });
            }
        }
        for number in LONG_NUMBER.find_iter(text) {
            spans.push(HiddenSpan {
                range: number.range(),
                label: "number",
            });
        }
        spans
    }

    /// Finds where a fragment of a remembered value shows: as the whole text, or at a length that is not chance.
    fn find_fragments(&self, text: &str) -> Vec<HiddenSpan> {
        if self.remembered_values.is_empty() {
            return Vec::new();
        }
        let pieces: Vec<Match<'_>> = PIECE.find_iter(text).collect();
        let mut spans = Vec::new();
        let mut next = 0;
        while next < pieces.len() {
            let (fragment, piece_count) = self.longest_fragment(&pieces[next..]);
            if piece_count == 0 {
                next += 1;
                continue;
            }
            let range = pieces[next].start()..pieces[next + piece_count - 1].end();
            let is_whole_text = fragment.len() > 1 && range.len() == text.len();
            if is_whole_text || is_too_long_for_chance(&fragment) {
                spans.push(HiddenSpan {
                    range,
                    label: "redacted",
                });
            }
            next += piece_count;
        }
        spans
    }

    /// Joins the first pieces for as long as a remembered value holds the result. It also tells how many it joined.
    fn longest_fragment(&self, pieces: &[Match<'_>]) -> (String, usize) {
        let mut fragment = String::new();
        for (index, piece) in pieces.iter().enumerate() {
            let longer = fragment.clone() + &piece.as_str().to_lowercase();
            if !self.remembered_values.iter().any(|value| value.contains(&longer)) {
                return (fragment, index);
            }
            fragment = longer;
        }
        (fragment, pieces.len())
    }
}

/// Sorts the spans, and joins those that overlap under the label of the first.
fn merge_overlapping(mut spans: Vec<HiddenSpan>) -> Vec<HiddenSpan> {
    spans.sort_by_key(|span| span.range.start);
    let mut merged: Vec<HiddenSpan> = Vec::with_capacity(spans.len());
    for span in spans {
        if let Some(previous) = merged.last_mut()
            && span.range.start < previous.range.end
        {
            previous.range.end = previous.range.end.max(span.range.end);
            continue;
        }
        merged.push(span);
    }
    merged
}

fn is_too_long_for_chance(fragment: &str) -> bool {
    let is_number = fragment.bytes().all(|byte| byte.is_ascii_digit());
    let min_chars = if is_number {
        MIN_FRAGMENT_DIGITS
    } else {
        MIN_FRAGMENT_LETTERS
    };
    fragment.chars().count() >= min_chars
}

/// A number with a slip in it still tells whose it is, and so does a local one such as «123-45-67».
fn is_personal(phone: &Phone, text: &str) -> bool {
    let written = &text[phone.span.clone()];
    let is_local = matches!(phone.digits.len(), 6 | 7) && written.matches('-').count() == 2;
    let has_phone_punctuation = written.contains(['+', '(']) || written.matches(['-', ' ']).count() != 1;
    let is_nearly_whole = phone.digits.len() >= 9 && has_phone_punctuation;
    phone.number.is_some() || is_local || is_nearly_whole
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn personal_data_and_secrets_are_hidden() {
        for (text, shown) in [
            ("тел. 8 (900) 123-45-67, +7 900 000-00-11", "тел. [phone], [phone]"),
            ("мой89001234567 или 900 123 45 67", "мой[phone] или [phone]"),
            (
                "8 (4852) 12-34-56; +44 20 7946 0958; (415) 555-0100",
                "[phone]; [phone]; [phone]",
            ),
            (
                "921 40 41 762, 921-4041-762 или (4822) 45-67-89",
                "[phone], [phone] или [phone]",
            ),
            (
                "с опечаткой 8 921 404 17 6, городской 45-67-89",
                "с опечаткой [phone], городской [phone]",
            ),
            (
                "пишите ivan.p@example.com или почта@пример.рф",
                "пишите [email] или [email]",
            ),
            ("карта 4111 1111 1111 1111.", "карта [card]."),
            ("СНИЛС 112-233-445 95", "СНИЛС [snils]"),
            ("ИНН 7707083893, ИНН: 500100732259", "ИНН [inn], ИНН: [inn]"),
            (
                "паспорт 45 09 123456, серия 4509 № 123456",
                "паспорт [passport], серия [passport]",
            ),
            (
                "р/с 40702810900000012345, DE89 3704 0044 0532 0130 00",
                "р/с [account], [account]",
            ),
            ("ключ sk-live-0a1b2c3d4e5f6a7b", "ключ [secret]"),
            (
                "Authorization: Bearer abcdef0123456789",
                "Authorization: Bearer [secret]",
            ),
            ("пароль: кот2024", "пароль: [secret]"),
            ("postgres://app:hunter2@db/x", "postgres://app:[secret]@db/x"),
            (
                "/bot123456789:AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw/getMe",
                "/bot[secret]/getMe",
            ),
        ] {
            assert_eq!(Redactor::default().text(text), shown);
        }
    }

    #[test]
    fn prices_dates_and_our_ids_stay() {
        let id = sufler_domain::RunId::generate();
        let text = format!("18 500 000 ₽ до 31.12.2027, 2026-03-08T14:30:00.123456Z, п. 4.1, 127.0.0.1:8787, {id}");
        assert_eq!(Redactor::default().text(&text), text);
    }

    #[test]
    fn the_pieces_of_a_phone_are_hidden_and_a_price_that_shares_its_digits_is_not() {
        let mut redactor = Redactor::default();
        redactor.add_pieces_from("мой номер +7 930 000-14-15");
        assert_eq!(
            redactor.text("чистка стоит 7 000 ₽, приём 14 мая"),
            "чистка стоит 7 000 ₽, приём 14 мая"
        );
        assert_eq!(redactor.text("930"), "[redacted]");
        assert_eq!(redactor.text("номер, 930000, 14, 15"), "номер, [redacted]");
    }

    #[test]
    fn owners_patterns_and_known_secrets_are_hidden() {
        let mut redactor = Redactor::default();
        redactor.add_pattern(r"МК-\d+").unwrap();
        redactor.add_secret("plain.word");
        assert_eq!(
            redactor.text("карта МК-17, ключ plain.word"),
            "карта [redacted], ключ [secret]"
        );
        assert_eq!(redactor.add_pattern("(").unwrap_err().code, ErrorCode::InvalidSettings);
    }

    #[test]
    fn an_error_is_redacted_in_every_wording_and_parameter() {
        let error = ErrorCode::InvalidTemplate.with(message!("template_unknown_filter", name = "ivan@example.com"));
        let redacted = Redactor::default().error(error);
        assert_eq!(redacted.code, ErrorCode::InvalidTemplate);
        assert!(redacted.to_string().contains("[email]"), "{redacted}");
        assert!(!format!("{redacted:?}").contains("ivan"), "{redacted:?}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn redaction_and_clipping_keep_characters_whole(
            before in r"[\PC0-9 +()@.-]{0,60}",
            after in r"\PC{0,60}",
            max_chars in 1usize..90,
        ) {
            let text = format!("{before} ; +7 900 123-45-67 ; {after}");
            let shown = clip(&Redactor::default().text(&text), max_chars);
            prop_assert!(!shown.contains("900 123"));
            prop_assert!(shown.chars().count() <= max_chars);
            prop_assert!(shown.chars().all(|c| text.contains(c) || c.is_ascii() || c == '…'));
        }
    }
}
