//! A labelled sentence, written as `act | words {label words} words`.

#[derive(Debug, Clone, PartialEq)]
pub struct Sentence {
    pub(super) act: String,
    pub(super) pieces: Vec<Piece>,
}

/// A span, or the text between two, whose label is empty.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Piece {
    pub(super) mark: String,
    pub(super) label: String,
    pub(super) text: String,
}

impl Piece {
    pub(super) fn plain(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            ..Self::default()
        }
    }
}

impl Sentence {
    pub fn parse(line: &str) -> Option<Self> {
        let (act, mut rest) = line.split_once(" | ")?;
        let mut pieces = Vec::new();
        while let Some((before, opened)) = rest.split_once('{') {
            let (span, after) = opened.split_once('}')?;
            let (marked, text) = span.split_once(' ')?;
            let (mark, label) = marked.split_at(marked.find(char::is_alphabetic)?);
            pieces.push(Piece::plain(before));
            pieces.push(Piece {
                mark: mark.to_owned(),
                label: label.to_owned(),
                text: text.to_owned(),
            });
            rest = after;
        }
        pieces.push(Piece::plain(rest));
        Some(Self {
            act: act.to_owned(),
            pieces,
        })
    }

    pub fn text(&self) -> String {
        self.pieces.iter().map(|piece| piece.text.as_str()).collect()
    }

    pub(super) fn piece_at(&self, byte: usize) -> Option<&Piece> {
        let mut end = 0;
        self.pieces.iter().find(|piece| {
            end += piece.text.len();
            byte < end
        })
    }
}
