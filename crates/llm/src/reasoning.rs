//! Removing `<think>…</think>` from a stream whose chunks may split a tag.
//!
//! Some chat templates put the opening tag in the prompt, so the reply holds only the closing one. The first time, that
//! shows too late and the reader gets a [`Piece::Restart`]. From then on the model's text is held until the tag comes.

use crate::Piece;

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

#[derive(Default)]
pub(crate) struct ReasoningFilter {
    pending: String,
    inside: bool,
    /// Text is held in case a closing tag follows.
    wary: bool,
    released: bool,
    after_backtick: bool,
    closed_unopened: bool,
}

impl ReasoningFilter {
    pub(crate) fn new(wary: bool) -> Self {
        Self { wary, ..Self::default() }
    }

    pub(crate) fn closed_unopened(&self) -> bool {
        self.closed_unopened
    }

    pub(crate) fn push(&mut self, text: &str) -> Vec<Piece> {
        self.pending.push_str(text);
        let mut pieces = Vec::new();
        loop {
            match (self.find(OPEN), self.find(CLOSE)) {
                (Some(open), close) if !self.inside && close.is_none_or(|close| open < close) => {
                    pieces.extend(self.release(open));
                    self.inside = true;
                }
                (_, Some(close)) => {
                    if !self.inside {
                        self.closed_unopened = true;
                        pieces.extend(std::mem::take(&mut self.released).then_some(Piece::Restart));
                    }
                    self.pending.drain(..close + CLOSE.len());
                    (self.inside, self.wary) = (false, false);
                }
                _ => break,
            }
        }
        let starts_a_tag = |at: &usize| [OPEN, CLOSE].iter().any(|tag| tag.starts_with(&self.pending[*at..]));
        let settled = self.pending.rfind('<').filter(starts_a_tag).unwrap_or(self.pending.len());
        if self.inside {
            self.pending.drain(..settled);
        } else if !self.wary {
            pieces.extend(self.release(settled));
        }
        pieces
    }

    /// Outside reasoning, a tag after a backtick is being quoted.
    fn find(&self, tag: &str) -> Option<usize> {
        let is_quoted = |at: usize| if at == 0 { self.after_backtick } else { self.pending[..at].ends_with('`') };
        self.pending.match_indices(tag).map(|(at, _)| at).find(|at| self.inside || !is_quoted(*at))
    }

    /// What was held back. If the reply broke off, held text may be reasoning, and is dropped.
    pub(crate) fn finish(&mut self, complete: bool) -> Option<Piece> {
        if self.inside || (self.wary && !complete) { None } else { self.release(self.pending.len()) }
    }

    fn release(&mut self, length: usize) -> Option<Piece> {
        let text: String = self.pending.drain(..length).collect();
        let text = if self.released { &text } else { text.trim_start() };
        self.released |= !text.is_empty();
        self.after_backtick = text.ends_with('`') || text.is_empty() && self.after_backtick;
        (!text.is_empty()).then(|| Piece::Text(text.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reasoning_is_removed_however_the_stream_is_split() {
        for (reply, answer) in [
            (r#"<think>{"a": 1}</think>{"a": 2}"#, r#"{"a": 2}"#),
            ("думаю вслух</think>\n\nОтвет", "Ответ"),
            ("<think>не закончил", ""),
            ("Теги `<think>` и `</think>`.", "Теги `<think>` и `</think>`."),
            ("До <think>раз</think>и после", "До и после"),
            ("a < b, <t> и <thin", "a < b, <t> и <thin"),
        ] {
            for (size, wary) in (1..12).flat_map(|size| [(size, false), (size, true)]) {
                let mut filter = ReasoningFilter::new(wary);
                let characters: Vec<_> = reply.chars().collect();
                let mut pieces: Vec<_> =
                    characters.chunks(size).flat_map(|c| filter.push(&String::from_iter(c))).collect();
                pieces.extend(filter.finish(true));
                assert!(!wary || !pieces.contains(&Piece::Restart), "a wary filter takes nothing back");
                let shown = pieces.iter().fold(String::new(), |shown, piece| match piece {
                    Piece::Text(text) => shown + text,
                    Piece::Restart => String::new(),
                });
                assert_eq!(shown, answer, "{reply} in chunks of {size}");
            }
        }
    }
}
