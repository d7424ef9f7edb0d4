//! Keeping personal data from a provider: placeholders on the way out, and the real values again on the way in.

use crate::Redactor;

/// The placeholders of one request. A value has the same one wherever it stands.
#[derive(Debug, Default)]
pub struct Masks {
    /// Each placeholder, with its value.
    pairs: Vec<(String, String)>,
    /// The end of the reply so far, if it may be the start of a placeholder.
    held: String,
}

impl Masks {
    pub fn hide(&mut self, redactor: &Redactor, text: &str) -> String {
        redactor.replace(text, |value, label| match self.pairs.iter().find(|(_, known)| known == value) {
            Some((placeholder, _)) => placeholder.clone(),
            None => {
                let placeholder = format!("[{}_{}]", label.to_uppercase(), self.pairs.len() + 1);
                self.pairs.push((placeholder.clone(), value.into()));
                placeholder
            }
        })
    }

    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    /// For a reply in JSON, where values come back inside strings.
    pub fn escape_values(&mut self) {
        for (_, value) in &mut self.pairs {
            let quoted = serde_json::Value::from(value.as_str()).to_string();
            *value = quoted[1..quoted.len() - 1].into();
        }
    }

    /// Takes the reply's next piece, and gives back as much as is certain.
    pub fn restore(&mut self, piece: &str) -> String {
        let mut text = self.rest() + piece;
        let is_unfinished = |tail: &str| self.pairs.iter().any(|(whole, _)| whole != tail && whole.starts_with(tail));
        if let Some(start) = text.rfind('[').filter(|start| is_unfinished(&text[*start..])) {
            self.held = text.split_off(start);
        }
        self.pairs.iter().fold(text, |text, (placeholder, value)| text.replace(placeholder, value))
    }

    /// What is still held back when the reply ends.
    pub fn rest(&mut self) -> String {
        std::mem::take(&mut self.held)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_is_restored_wherever_the_stream_cuts_it() {
        let mut masks = Masks::default();
        let hidden = masks.hide(&Redactor::default(), "+7 916 123-45-67, a@b.ru, снова +7 916 123-45-67");
        assert_eq!(hidden, "[PHONE_1], [EMAIL_2], снова [PHONE_1]");
        let reply = "Звоним на [PHONE_1] [1], пишем на [EMAIL_2] [";
        let restored: String = reply.chars().map(|letter| masks.restore(&letter.to_string())).collect();
        assert_eq!(restored + &masks.rest(), "Звоним на +7 916 123-45-67 [1], пишем на a@b.ru [");
    }
}
