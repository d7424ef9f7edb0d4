//! Removes `<think>…</think>` from a stream whose chunks may split a tag.
//!
//! Some chat templates put the opening tag in the prompt, so the reply holds only the closing one. The first time, that
//! shows too late and the reader gets a [`Piece::Restart`]. From then on the model's text is held until the tag comes.

use crate::Piece;

const OPENING_TAG: &str = "<think>";
const CLOSING_TAG: &str = "</think>";

/// What is known of how a model starts its reasoning.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum OpeningTag {
    Expected,
    /// The model may start its reply in the middle of reasoning.
    Omitted,
}

#[derive(Default)]
pub(crate) struct ReasoningFilter {
    pending: String,
    is_in_reasoning: bool,
    /// While this is set, text is held in case a closing tag follows.
    awaits_closing_tag: bool,
    has_released_text: bool,
    released_text_ends_in_backtick: bool,
    saw_unopened_closing_tag: bool,
}

impl ReasoningFilter {
    pub(crate) fn new(opening_tag: OpeningTag) -> Self {
        Self {
            awaits_closing_tag: opening_tag == OpeningTag::Omitted,
            ..Self::default()
        }
    }

    pub(crate) fn saw_unopened_closing_tag(&self) -> bool {
        self.saw_unopened_closing_tag
    }

    pub(crate) fn push(&mut self, text: &str) -> Vec<Piece> {
        self.pending.push_str(text);
        let mut pieces = self.consume_whole_tags();
        let settled_length = self.partial_tag_start().unwrap_or(self.pending.len());
        if self.is_in_reasoning {
            self.pending.drain(..settled_length);
        } else if !self.awaits_closing_tag
            && let Some(piece) = self.release(settled_length)
        {
            pieces.push(piece);
        }
        pieces
    }

    /// Gives what was held back, at the end of a complete reply.
    pub(crate) fn finish(&mut self) -> Option<Piece> {
        if self.is_in_reasoning {
            None
        } else {
            self.release(self.pending.len())
        }
    }

    /// Does the same for a reply that broke off. Text that awaited a closing tag may be reasoning, so it is dropped.
    pub(crate) fn finish_broken_off(&mut self) -> Option<Piece> {
        if self.awaits_closing_tag { None } else { self.finish() }
    }

    fn consume_whole_tags(&mut self) -> Vec<Piece> {
        let mut pieces = Vec::new();
        loop {
            let closing = self.find_tag(CLOSING_TAG);
            if !self.is_in_reasoning
                && let Some(opening) = self.find_tag(OPENING_TAG)
                && closing.is_none_or(|closing| opening < closing)
            {
                if let Some(piece) = self.release(opening) {
                    pieces.push(piece);
                }
                self.is_in_reasoning = true;
                continue;
            }
            let Some(closing) = closing else { return pieces };
            if !self.is_in_reasoning {
                self.saw_unopened_closing_tag = true;
                if self.has_released_text {
                    pieces.push(Piece::Restart);
                    self.has_released_text = false;
                }
            }
            self.pending.drain(..closing + CLOSING_TAG.len());
            self.is_in_reasoning = false;
            self.awaits_closing_tag = false;
        }
    }

    /// Outside reasoning, a tag after a backtick is being quoted, and doesn't count.
    fn find_tag(&self, tag: &str) -> Option<usize> {
        let mut starts = self.pending.match_indices(tag).map(|(start, _)| start);
        starts.find(|&start| self.is_in_reasoning || !self.follows_backtick(start))
    }

    fn follows_backtick(&self, offset: usize) -> bool {
        if offset == 0 {
            self.released_text_ends_in_backtick
        } else {
            self.pending[..offset].ends_with('`')
        }
    }

    /// Finds the end of the pending text that the next chunk may turn into a tag.
    fn partial_tag_start(&self) -> Option<usize> {
        let start = self.pending.rfind('<')?;
        let tail = &self.pending[start..];
        let may_become_tag = OPENING_TAG.starts_with(tail) || CLOSING_TAG.starts_with(tail);
        may_become_tag.then_some(start)
    }

    /// Takes the first `length` bytes of the pending text as a part of the answer.
    fn release(&mut self, length: usize) -> Option<Piece> {
        let drained: String = self.pending.drain(..length).collect();
        let text = if self.has_released_text {
            drained.as_str()
        } else {
            drained.trim_start()
        };
        if text.is_empty() {
            return None;
        }
        self.has_released_text = true;
        self.released_text_ends_in_backtick = text.ends_with('`');
        Some(Piece::Text(text.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filter_in_chunks(reply: &str, chunk_chars: usize, opening_tag: OpeningTag) -> Vec<Piece> {
        let mut filter = ReasoningFilter::new(opening_tag);
        let characters: Vec<char> = reply.chars().collect();
        let mut pieces = Vec::new();
        for chunk in characters.chunks(chunk_chars) {
            pieces.extend(filter.push(&String::from_iter(chunk)));
        }
        if let Some(piece) = filter.finish() {
            pieces.push(piece);
        }
        pieces
    }

    fn shown_text(pieces: &[Piece]) -> String {
        let mut shown = String::new();
        for piece in pieces {
            match piece {
                Piece::Text(text) => shown.push_str(text),
                Piece::Restart => shown.clear(),
            }
        }
        shown
    }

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
            for chunk_chars in 1..12 {
                for opening_tag in [OpeningTag::Expected, OpeningTag::Omitted] {
                    let pieces = filter_in_chunks(reply, chunk_chars, opening_tag);
                    if opening_tag == OpeningTag::Omitted {
                        assert!(
                            !pieces.contains(&Piece::Restart),
                            "a filter that holds text takes nothing back"
                        );
                    }
                    assert_eq!(shown_text(&pieces), answer, "{reply} in chunks of {chunk_chars}");
                }
            }
        }
    }
}
