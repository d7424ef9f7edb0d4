//! Keeps personal data from a provider: placeholders go out, and the real values are put back into the reply.

use crate::Redactor;

/// The placeholders of one request. A value has the same one wherever it stands.
#[derive(Debug, Default)]
pub struct Masks {
    masks: Vec<Mask>,
    /// The end of the reply so far, if it may be the start of a placeholder.
    held: String,
}

#[derive(Debug)]
struct Mask {
    placeholder: String,
    value: String,
}

impl Masks {
    pub fn hide(&mut self, redactor: &Redactor, text: &str) -> String {
        redactor.replace(text, |value, label| self.placeholder_for(value, label))
    }

    pub fn is_empty(&self) -> bool {
        self.masks.is_empty()
    }

    /// Prepares the values for a reply in JSON, where they come back inside strings.
    pub fn escape_values(&mut self) {
        for mask in &mut self.masks {
            let quoted = serde_json::Value::from(mask.value.as_str()).to_string();
            mask.value = quoted[1..quoted.len() - 1].to_owned();
        }
    }

    /// Takes the reply's next piece, and gives back as much as is certain.
    pub fn restore(&mut self, piece: &str) -> String {
        let mut text = self.rest() + piece;
        if let Some(start) = text.rfind('[')
            && self.is_partial_placeholder(&text[start..])
        {
            self.held = text.split_off(start);
        }
        for mask in &self.masks {
            text = text.replace(&mask.placeholder, &mask.value);
        }
        text
    }

    /// Takes what is still held back when the reply ends.
    pub fn rest(&mut self) -> String {
        std::mem::take(&mut self.held)
    }

    fn placeholder_for(&mut self, value: &str, label: &str) -> String {
        if let Some(mask) = self.masks.iter().find(|mask| mask.value == value) {
            return mask.placeholder.clone();
        }
        let placeholder = format!("[{}_{}]", label.to_uppercase(), self.masks.len() + 1);
        self.masks.push(Mask {
            placeholder: placeholder.clone(),
            value: value.to_owned(),
        });
        placeholder
    }

    fn is_partial_placeholder(&self, text: &str) -> bool {
        self.masks
            .iter()
            .any(|mask| mask.placeholder != text && mask.placeholder.starts_with(text))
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
        let mut restored = String::new();
        for character in reply.chars() {
            restored.push_str(&masks.restore(&character.to_string()));
        }
        restored.push_str(&masks.rest());
        assert_eq!(restored, "Звоним на +7 916 123-45-67 [1], пишем на a@b.ru [");
    }
}
