//! CSV with any usual separator.

use crate::structure::Piece;

const SAMPLE_ROWS: usize = 50;

/// `None` if the text is no table. Prose has commas too, so without a telling extension every row must agree.
pub(super) fn read(text: &str, extension: &str) -> Option<Piece> {
    let is_named = ["csv", "tsv"].contains(&extension);
    let text = text
        .strip_prefix("sep=")
        .and_then(|rest| rest.split_once('\n'))
        .map_or(text, |(_, rest)| rest);
    let rows = |separator: u8| {
        let reader = sufler_text::csv_reader(text.as_bytes(), separator);
        reader.into_records().flatten()
    };
    let agreement = |separator: u8| {
        let widths: Vec<_> = rows(separator)
            .filter(|row| row.iter().any(|cell| !cell.is_empty()))
            .take(SAMPLE_ROWS)
            .map(|row| row.len())
            .collect();
        let most = widths
            .iter()
            .filter(|width| **width > 1)
            .map(|width| widths.iter().filter(|other| *other == width).count())
            .max();
        most.filter(|most| {
            is_named
                || *most >= 3
                    && most + 1 >= widths.len()
                    && b"\t;".contains(&separator)
                    && !text.trim_end().ends_with('.')
        })
    };
    // The last of equals wins, and a comma is the likeliest to be a decimal one.
    let (separator, _) = b",|;\t"
        .iter()
        .filter_map(|separator| Some((*separator, agreement(*separator)?)))
        .max_by_key(|(_, rows)| *rows)?;
    Some(Piece::Table(
        rows(separator)
            .map(|row| row.iter().map(|cell| cell.to_owned().into()).collect())
            .collect(),
    ))
}
