//! What an element's paragraphs are when taken together: an item with its price, or a menu.

use super::{MARKS, Part};
use crate::{
    items::{self, Item},
    structure::{Paragraph, Piece, tidy},
    table::{Cell, is_amount},
};

const MAX_CARD_PARTS: usize = 16;
const MAX_CARD_BYTES: usize = 1600;
const MIN_MENU_LINKS: usize = 3;

/// `start` is the place of the first part of an element that has just ended.
pub(super) fn settle(parts: &mut Vec<Part>, start: usize) {
    let own = &parts[start..];
    let is_menu_link = |part: &Part| {
        part.is_link
            && paragraph(part).is_some_and(|own| {
                !own.text.contains('?') && price(part).is_none() && items::priced_line(&own.text).is_none()
            })
    };
    if own.len() >= MIN_MENU_LINKS && own.iter().all(is_menu_link) {
        parts.truncate(start);
        return;
    }
    if let Some(rows) = side_by_side(own) {
        parts.truncate(parts.len() - 2 * rows.len());
        parts.push(Part {
            piece: Piece::Table(rows),
            is_price: false,
            is_link: false,
        });
        return;
    }
    if own.len() < 2 || own.len() > MAX_CARD_PARTS {
        return;
    }
    let piece = row(own).or_else(|| card(own).or_else(|| retitled(own)).map(Piece::Item));
    if let Some(piece) = piece {
        parts.truncate(start);
        // Rows of several prices that follow each other are one grid.
        if let Piece::Table(rows) = &piece
            && let Some(Part {
                piece: Piece::Table(above),
                is_price: true,
                ..
            }) = parts.last_mut()
        {
            above.extend(rows.iter().cloned());
            return;
        }
        parts.push(Part {
            is_price: matches!(piece, Piece::Table(_)),
            piece,
            is_link: false,
        });
    }
}

fn paragraph(part: &Part) -> Option<&Paragraph> {
    if let Piece::Paragraph(paragraph) = &part.piece {
        Some(paragraph)
    } else {
        None
    }
}

fn price(part: &Part) -> Option<String> {
    let text = &paragraph(part)?.text;
    let marked = || Some(tidy(text)).filter(|text| part.is_price && is_amount(text) && !text.starts_with('0'));
    items::lone_price(text).or_else(marked)
}

fn is_button(paragraph: &Paragraph) -> bool {
    let text = paragraph.text.to_lowercase();
    let mut words = text.split_whitespace();
    words.clone().count() <= 2 && words.any(|word| MARKS.actions.iter().any(|action| action == word))
}

fn is_short(parts: &[Part]) -> bool {
    parts
        .iter()
        .filter_map(paragraph)
        .map(|own| own.text.len())
        .sum::<usize>()
        <= MAX_CARD_BYTES
}

/// Reads a block of names beside a block of as many prices. A title may stand above them.
fn side_by_side(parts: &[Part]) -> Option<Vec<Vec<Cell>>> {
    let count = parts.iter().rev().map_while(price).count();
    let (title, both) = parts.split_at(parts.len().checked_sub(2 * count)?);
    let (names, prices) = both.split_at(count);
    if count < 2 || title.len() > 1 || names.iter().any(|name| price(name).is_some()) {
        return None;
    }
    let names: Vec<&Paragraph> = names.iter().map(paragraph).collect::<Option<_>>()?;
    let look = |name: &Paragraph| (name.level, name.bold);
    // A card with a title, a description and two prices has the same shape, but its texts are not alike.
    let are_alike = names
        .iter()
        .all(|name| look(name) == look(names[0]) && items::is_worded(&name.text));
    let rows = names.iter().zip(prices.iter().filter_map(price));
    (are_alike && (count > 2 || title.is_empty())).then(|| {
        rows.map(|(name, price)| vec![name.text.clone().into(), price.into()])
            .collect()
    })
}

/// Reads a header or a row of a grid that is made of blocks: a name, and then two prices or more.
fn row(parts: &[Part]) -> Option<Piece> {
    let texts: Vec<&Paragraph> = parts.iter().map(paragraph).collect::<Option<_>>()?;
    let prices: Vec<String> = parts.iter().rev().map_while(price).collect();
    let is_row = prices.len() > 1 && prices.len() + 1 == parts.len() && prices.iter().any(|price| *price != prices[0]);
    is_row.then(|| {
        Piece::Table(vec![
            texts
                .into_iter()
                .map(|text| Cell::Own(vec![Piece::Paragraph(text.clone())]))
                .collect(),
        ])
    })
}

fn card(parts: &[Part]) -> Option<Item> {
    let mut paragraphs = Vec::new();
    for part in parts {
        let own = paragraph(part)?;
        if is_button(own) {
            continue;
        }
        if price(part).is_none() && items::priced_line(&own.text).is_some() {
            return None;
        }
        // A link after the price only leads to an order form.
        if !part.is_link
            || price(part).is_some()
            || paragraphs
                .iter()
                .all(|(_, price): &(_, Option<String>)| price.is_none())
            || paragraphs.len() == 1
        {
            paragraphs.push((own, price(part)));
        }
    }
    items::card(&paragraphs).filter(|_| is_short(parts))
}

/// A price may share its own element with a weight or a remark, while the card's title stands outside that.
fn retitled(parts: &[Part]) -> Option<Item> {
    let at = parts.iter().position(|part| paragraph(part).is_none())?;
    let Piece::Item(inner) = &parts[at].piece else {
        return None;
    };
    let details: Vec<Paragraph> = [&inner.name]
        .into_iter()
        .chain(&inner.details)
        .map(|text| text.clone().into())
        .collect();
    let blank = Paragraph::default();
    let mut paragraphs = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        if index == at {
            paragraphs.extend(details.iter().map(|detail| (detail, None)));
            paragraphs.push((&blank, Some(inner.price.clone())));
        } else if paragraph(part).is_some_and(is_button) {
            continue;
        } else if price(part).is_none() {
            paragraphs.push((paragraph(part)?, None));
        } else {
            return None;
        }
    }
    let outer = items::card(&paragraphs).filter(|_| is_short(parts))?;
    (outer.is_titled && !inner.is_titled || !inner.has_worded_name()).then_some(outer)
}
