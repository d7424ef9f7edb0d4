//! A cell's value as its number format shows it.

use std::collections::HashMap;

use calamine::{Data, Style};
use ssfmt::{FormatOptions, NumberFormat};

use crate::{
    structure::{Paragraph, Piece},
    table::Cell,
};

#[derive(Clone, Copy, Default)]
pub(super) struct Format<'a> {
    pub(super) code: &'a str,
    pub(super) is_bold: bool,
    pub(super) is_struck: bool,
}

impl<'a> Format<'a> {
    pub(super) fn of(style: &'a Style) -> Self {
        Self {
            code: style.number_format.as_ref().map_or("", |format| &format.format_code),
            is_bold: style.font.as_ref().is_some_and(|font| font.is_bold()),
            is_struck: style.font.as_ref().is_some_and(|font| font.has_strikethrough()),
        }
    }
}

pub(super) struct Formatter {
    options: FormatOptions,
    parsed: HashMap<String, Option<NumberFormat>>,
}

impl Formatter {
    /// A file doesn't say which separators its owner's Excel shows, so they follow the language of the sheet.
    pub(super) fn for_texts<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut options = FormatOptions::default();
        if texts
            .take(200)
            .any(|text| text.contains(|letter| ('А'..='я').contains(&letter)))
        {
            options.locale.decimal_separator = ',';
            options.locale.thousands_separator = ' ';
        }
        Self {
            options,
            parsed: HashMap::new(),
        }
    }

    pub(super) fn cell(&mut self, value: &Data, format: Format<'_>) -> Cell {
        let text = self.text(value, format.code);
        if format.is_struck || text.is_empty() {
            return Cell::Own(Vec::new());
        }
        Cell::Own(vec![Piece::Paragraph(Paragraph {
            bold: format.is_bold,
            ..text.into()
        })])
    }

    fn text(&mut self, value: &Data, code: &str) -> String {
        match value {
            _ if code == ";;;" => String::new(),
            Data::Float(number) => self.number(*number, code),
            Data::Int(number) => self.number(*number as f64, code),
            Data::DateTime(moment)
                if moment.is_duration() || !code.is_empty() && !code.contains(['d', 'D', 'y', 'Y']) =>
            {
                self.number(moment.as_f64(), if code.is_empty() { "[h]:mm" } else { code })
            }
            // The order of a day and a month is the viewer's own, so it is always written one way.
            Data::DateTime(moment) => match moment.to_ymd_hms_milli() {
                (.., hour, minute, _, _) if moment.as_f64() < 1.0 => format!("{hour:02}:{minute:02}"),
                (year, month, ..) if !code.is_empty() && !code.contains(['d', 'D']) => format!("{month:02}.{year}"),
                (year, month, day, 0, 0, ..) => format!("{day:02}.{month:02}.{year}"),
                (year, month, day, hour, minute, ..) => format!("{day:02}.{month:02}.{year} {hour:02}:{minute:02}"),
            },
            Data::Error(_) => String::new(),
            other => other.to_string(),
        }
    }

    fn number(&mut self, number: f64, code: &str) -> String {
        let is_general = code.is_empty() || code == "@" || code.eq_ignore_ascii_case("general");
        if !self.parsed.contains_key(code) {
            self.parsed
                .insert(code.to_owned(), NumberFormat::parse(code).ok().filter(|_| !is_general));
        }
        if let Some(Some(format)) = self.parsed.get(code)
            && let Ok(text) = format.try_format(number, &self.options)
        {
            return text.trim().to_owned();
        }
        // Sums that a formula gave carry the noise of binary fractions.
        let text = ((number * 1e6).round() / 1e6).to_string();
        // A zero keeps «1,125» from being read as a thousand and more.
        let is_ambiguous = text
            .split_once('.')
            .is_some_and(|(whole, fraction)| fraction.len() == 3 && whole != "0");
        text.replace('.', &self.options.locale.decimal_separator.to_string()) + if is_ambiguous { "0" } else { "" }
    }
}
