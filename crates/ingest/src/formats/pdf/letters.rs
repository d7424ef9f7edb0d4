//! Gathering a page's letters into words, however the page is turned.

use pdf_extract::{MediaBox, OutputDev, OutputError, Transform};

use crate::formats::page::Span;

/// The direction in which a text runs, in quarter turns anticlockwise.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Turn(u8);

impl Turn {
    /// Gives a point of the PDF as the text's reader has it: rightwards and downwards.
    pub(super) fn apply(self, (x, y): (f64, f64)) -> (f64, f64) {
        [(x, -y), (y, x), (-x, y), (-y, -x)][usize::from(self.0)]
    }
}

struct Word {
    /// It is placed in its own direction.
    span: Span,
    turn: Turn,
    /// Where it starts in the PDF.
    origin: (f64, f64),
}

#[derive(Default)]
pub(super) struct Letters(Vec<Vec<Word>>);

impl Letters {
    /// Gives each page's words, placed in the direction that most of them have.
    pub(super) fn into_pages(self) -> Vec<(Vec<Span>, Turn)> {
        let mut pages = Vec::new();
        for mut words in self.0 {
            words.retain(|word| !word.span.text.trim().is_empty());
            let count = |turn: &Turn| words.iter().filter(|word| word.turn == *turn).count();
            let turn = (0..4).rev().map(Turn).max_by_key(count).unwrap_or_default();
            let place = |word: Word| {
                if word.turn == turn {
                    return word.span;
                }
                let (left, y) = turn.apply(word.origin);
                Span {
                    left,
                    right: left + 1.0,
                    y,
                    ..word.span
                }
            };
            pages.push((words.into_iter().map(place).collect(), turn));
        }
        pages
    }
}

impl OutputDev for Letters {
    fn begin_page(&mut self, _: u32, _: &MediaBox, _: Option<(f64, f64, f64, f64)>) -> Result<(), OutputError> {
        self.0.push(Vec::new());
        Ok(())
    }

    fn output_character(
        &mut self,
        place: &Transform,
        width: f64,
        spacing: f64,
        size: f64,
        letter: &str,
    ) -> Result<(), OutputError> {
        let Some(words) = self.0.last_mut() else { return Ok(()) };
        let quarters = place.m12.atan2(place.m11) / std::f64::consts::FRAC_PI_2;
        // Slanted text is a watermark.
        if (quarters - quarters.round()).abs() > 0.15 {
            return Ok(());
        }
        let turn = Turn(quarters.round().rem_euclid(4.0) as u8 % 4);
        let origin = (place.m31, place.m32);
        let (left, y) = turn.apply(origin);
        let scale = place.m11.hypot(place.m12);
        let height = place.m21.hypot(place.m22) * size.abs();
        let right = left + width * size * scale;
        if !(right.is_finite() && y.is_finite() && height.is_finite() && height > 0.0) {
            return Ok(());
        }
        let goes_on = |word: &&mut Word| {
            let gap = left - word.span.right - (spacing * scale).clamp(0.0, 0.5 * height);
            let is_level = (word.span.y - y).abs() < 0.15 * height && (word.span.size - height).abs() < 0.15 * height;
            let is_open = !word.span.text.ends_with(' ');
            word.turn == turn && is_level && is_open && (-0.8 * height..0.12 * height).contains(&gap)
        };
        match words.last_mut().filter(goes_on) {
            Some(word) if letter.trim().is_empty() => word.span.text.push(' '),
            Some(word) => {
                word.span.text += letter;
                word.span.right = right;
            }
            None if letter.trim().is_empty() => {}
            None => words.push(Word {
                span: Span {
                    text: letter.into(),
                    left,
                    right,
                    y,
                    size: height,
                },
                turn,
                origin,
            }),
        }
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}
