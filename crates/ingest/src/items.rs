//! Price lists that have no cells: lines with dashes, tabs or dot leaders, and cards of a few paragraphs.

use sufler_lang::{Class, Word, words};
use sufler_tables::{Figure, Row, Table, Unit, VOCABULARY, Value, tokens};

use crate::{
    Block, notes,
    structure::{Paragraph, Piece, tidy},
    table::{Cell, is_amount},
};

const MAX_LINE_CHARS: usize = 260;
const MAX_NAME_CHARS: usize = 200;
const MAX_LABEL_CHARS: usize = 30;
/// A file with this many priced lines is a price list, so that even a lone one is a row.
const MANY_LINES: usize = 6;
/// A smaller number with no currency is as likely a page or a count.
const MIN_BARE_PRICE: f64 = 30.0;

#[derive(Debug, Clone)]
pub(crate) struct Item {
    pub(crate) name: String,
    pub(crate) price: String,
    pub(crate) details: Vec<String>,
    /// Whether its name is a title, and not just the text nearest to its price.
    pub(crate) is_titled: bool,
    /// The line that it was read from, if it was one line.
    written: Option<String>,
}

impl Item {
    pub(crate) fn line(&self) -> String {
        let composed = || {
            let details: String = self
                .details
                .iter()
                .map(|detail| format!("; {}", detail.trim_end_matches('.')))
                .collect();
            format!("- {} — {}{details}", self.name, self.price)
        };
        self.written.clone().unwrap_or_else(composed)
    }

    fn has_currency(&self) -> bool {
        VOCABULARY.currency_in(&self.price).is_some()
    }

    pub(crate) fn has_worded_name(&self) -> bool {
        is_worded(&self.name)
    }
}

/// Tells whether a text has a word that is neither a unit nor a name for a price.
pub(crate) fn is_worded(text: &str) -> bool {
    let is_word = |form: &str| form.chars().count() > 1 && !VOCABULARY.price.has(form) && !VOCABULARY.from.has(form);
    tokens(text)
        .iter()
        .filter_map(|token| token.word.as_ref())
        .any(|word| is_word(&word.form) && VOCABULARY.currency_sign(&word.form).is_none())
}

fn figure(text: &str) -> Option<Figure> {
    Figure::parse(&notes::extract(&tidy(text)).text).filter(|figure| figure.may_be_money() && figure.value > 0.0)
}

/// Gives the price that a paragraph is, as «от 500 ₽» and «Цена: 500» are.
pub(crate) fn lone_price(text: &str) -> Option<String> {
    let text = tidy(text);
    let text = text.trim_start_matches(['-', '–', '—', ' ']);
    let (label, rest) = text.split_once([':', ' ']).unwrap_or_default();
    let is_labelled = VOCABULARY.price.is_all_of(label) && !label.contains(char::is_numeric);
    let price = if is_labelled {
        rest.trim_start_matches(['-', '–', '—', ':', ' '])
    } else {
        text
    };
    let figure = figure(price)?;
    let is_sentence = figure.tail.contains(['—', '–']) || figure.tail.contains(" - ");
    ((figure.currency.is_some() || is_labelled) && !is_sentence).then(|| price.to_owned())
}

/// Reads the paragraphs of one card. Its prices must stand together, and something else must name it.
pub(crate) fn card(paragraphs: &[(&Paragraph, Option<String>)]) -> Option<Item> {
    let first = paragraphs.iter().position(|(_, price)| price.is_some())?;
    let last = paragraphs.iter().rposition(|(_, price)| price.is_some())?;
    let prices: Option<Vec<String>> = paragraphs[first..=last]
        .iter()
        .map(|(_, price)| price.clone())
        .collect();
    let mut prices = prices?;
    prices.dedup();
    let mut price = prices.join(" / ");
    let mut texts = Vec::new();
    for (at, (paragraph, _)) in paragraphs
        .iter()
        .enumerate()
        .filter(|(at, _)| !(first..=last).contains(at))
    {
        let text = tidy(&paragraph.text);
        let is_unit = matches!(&tokens(&text)[..], [only] if matches!(only.value, Value::Per(_)))
            || !is_worded(&text) && VOCABULARY.currency_in(&text).is_some();
        if at == last + 1 && is_unit && text.chars().count() < 20 {
            price = format!("{price} {text}");
        } else if at + 1 == first && VOCABULARY.from.is_all_of(&text) {
            price = format!("{text} {price}");
        } else if text.contains(char::is_alphanumeric) && !VOCABULARY.price.is_all_of(&text) {
            texts.push((paragraph.level.is_some(), paragraph.bold, text));
        }
    }
    let can_name = |text: &String| text.chars().count() <= MAX_NAME_CHARS && !text.ends_with('?');
    let heading = texts
        .iter()
        .position(|(is_heading, _, text)| *is_heading && can_name(text));
    let title = heading.or(texts
        .iter()
        .position(|(_, is_bold, text)| *is_bold && can_name(text) && is_worded(text)));
    let worded = texts.iter().position(|(.., text)| is_worded(text));
    let name = title
        .or(worded)
        .or(texts.iter().position(|(.., text)| text.contains(char::is_alphabetic)))?;
    let name = texts.remove(name).2;
    can_name(&name).then(|| Item {
        name,
        price,
        details: texts
            .into_iter()
            .map(|(.., text)| text.trim_start_matches("- ").to_owned())
            .collect(),
        is_titled: title.is_some(),
        written: None,
    })
}

/// Gives the places at which a line may be cut, with whether a mark stands there or only a space.
fn cuts(line: &str) -> Vec<(usize, usize, bool)> {
    let is_filler = |letter: char| letter.is_whitespace() || ".…_-–—:=|·".contains(letter);
    let mut cuts = Vec::new();
    let mut at = 0;
    while let Some(found) = line[at..].find(is_filler) {
        let start = at + found;
        at = line[start..]
            .find(|letter| !is_filler(letter))
            .map_or(line.len(), |length| start + length);
        let filler = &line[start..at];
        let is_between_digits =
            line[..start].ends_with(char::is_numeric) && filler.chars().count() == 1 && filler != "\t";
        let is_mark = filler.contains(['\t', '…', '_', '-', '–', '—', ':', '=', '|'])
            || filler.contains("..")
            || filler.contains("   ");
        if !is_between_digits || filler == " " {
            cuts.push((
                start,
                at,
                is_mark && (filler != "-" || !line[..start].ends_with(char::is_uppercase)),
            ));
        }
    }
    cuts
}

/// Reads a line such as «Стрижка ….. 900 ₽» or «900 ₽ — стрижка».
pub(crate) fn priced_line(line: &str) -> Option<Item> {
    price_first(line).or_else(|| price_last(line, Cut::AtMark))
}

/// Reads a line such as «Обрешётка — 1800 ₽, усиленная — 2500 ₽». All that follows its name is told as its price.
fn line_of_several_prices(line: &str) -> Option<Item> {
    let line = tidy(line);
    let tokens = tokens(&line);
    let mut prices = tokens
        .iter()
        .filter(|token| matches!(token.value, Value::Number(_, Some(Unit::MONEY))));
    let start = prices.next().zip(prices.next())?.0.span.start;
    let (name, price) = line.split_at(line[..start].rfind(' ')?);
    let name = name.trim_matches([' ', '-', '–', '—', ':']);
    let is_sentence = words(&line).iter().any(is_finite);
    (is_worded(name) && !is_sentence && line.chars().count() <= MAX_LINE_CHARS).then(|| Item {
        name: without_list_number(name).to_owned(),
        price: price.trim().to_owned(),
        details: Vec::new(),
        is_titled: false,
        written: Some(line.clone()),
    })
}

fn is_finite(word: &Word) -> bool {
    word.class == Class::Verb && word.known && word.has("VerbForm", "Fin")
}

fn without_list_number(name: &str) -> &str {
    let (label, rest) = name.split_once(' ').unwrap_or_default();
    let is_listed = label == "-"
        || label.ends_with(['.', ')']) && label.starts_with(char::is_numeric) && !label.contains(char::is_alphabetic);
    if is_listed { rest } else { name }
}

/// Where a number with no currency may be cut from a name.
#[derive(Clone, Copy, PartialEq)]
enum Cut {
    AtMark,
    AtSpace,
}

fn price_first(line: &str) -> Option<Item> {
    let body = line.trim().trim_start_matches("- ");
    let at = [" — ", " – ", " - ", " / ", "\t"]
        .iter()
        .filter_map(|mark| body.find(mark))
        .min()?;
    let (price, name) = body.split_at(at);
    let name = tidy(name.trim_start_matches([' ', '—', '–', '-', '/', '\t']));
    let is_named =
        name.starts_with(char::is_alphabetic) && is_worded(&name) && line.chars().count() <= 2 * MAX_LINE_CHARS;
    figure(price).filter(|figure| figure.currency.is_some() && is_named)?;
    Some(Item {
        name,
        price: tidy(price),
        details: Vec::new(),
        is_titled: false,
        written: Some(tidy(line)),
    })
}

fn price_last(line: &str, cut: Cut) -> Option<Item> {
    let line = line.trim();
    let body = line.trim_end_matches(';');
    if line.chars().count() > MAX_LINE_CHARS || !line.contains(|letter: char| letter.is_ascii_digit()) {
        return None;
    }
    let cuts = cuts(body);
    let priced = |(start, end, is_mark): &(usize, usize, bool)| {
        // Two figures that a wide gap parts are two columns, such as a weight and a price.
        let parts_figures = |(own, after, _): &(usize, usize, bool)| {
            own > end
                && (after - own > 2 || &body[*own..*after] == "\t")
                && body[*own..*after].trim().is_empty()
                && body[..*own].ends_with(char::is_numeric)
                && body[*after..].starts_with(char::is_numeric)
        };
        let figure = figure(&body[*end..]).filter(|_| !cuts.iter().any(parts_figures))?;
        let is_bare_price = (*is_mark || cut == Cut::AtSpace && figure.is_bare())
            && figure.value >= MIN_BARE_PRICE
            && !body[*start..*end].starts_with(':');
        (body[..*start].contains(char::is_alphabetic) && (figure.currency.is_some() || is_bare_price))
            .then_some((*start, *end, *is_mark, figure))
    };
    let leftmost = cuts.iter().find_map(priced)?;
    // «Стрижка 500 – 700 ₽» has a range, and «Тип 1 – 700 ₽» has not.
    let is_range = leftmost.3.upper.is_some_and(|upper| upper <= leftmost.3.value * 4.0);
    let marked = cuts
        .iter()
        .filter(|(.., is_mark)| *is_mark && !is_range)
        .find_map(priced);
    let (start, end, is_mark, _) = marked.unwrap_or(leftmost);

    let name = tidy(&body[..start]);
    let name_words = words(&name);

    let is_cut_short = name_words
        .last()
        .is_some_and(|last| !is_mark && !last.is_content() && last.form.chars().count() > 1);
    let outside_brackets = name.find('(').unwrap_or(name.len());
    let is_sentence = name_words
        .iter()
        .any(|word| word.span.start < outside_brackets && is_finite(word));
    let has_own_price = tokens(&name)
        .iter()
        .any(|token| token.value.unit() == Some(Unit::MONEY) && matches!(token.value, Value::Number(..)));
    if is_sentence || is_cut_short || has_own_price || !is_mark && name_words.len() > 12 {
        return None;
    }
    let has_leader = body[start..end].chars().count() > 3 || body[start..end].contains('\t');
    let price = tidy(&body[end..]);
    Some(Item {
        written: Some(if has_leader {
            format!("{name} — {price}")
        } else {
            tidy(line)
        }),
        name: without_list_number(&name).to_owned(),
        price: price
            .strip_suffix('.')
            .filter(|rest| !rest.ends_with(char::is_alphabetic))
            .unwrap_or(&price)
            .to_owned(),
        details: Vec::new(),
        is_titled: false,
    })
}

fn text_of(piece: &Piece) -> Option<&str> {
    match piece {
        Piece::Paragraph(Paragraph { text, .. }) | Piece::Block(Block::Text(text)) => Some(text),
        _ => None,
    }
}

/// Lines that tabs or runs of spaces cut into the same three cells or more are a grid.
pub(crate) fn tabbed_grids(pieces: Vec<Piece>) -> Vec<Piece> {
    let cells = |piece: &Piece| -> Vec<String> {
        let text = text_of(piece).unwrap_or_default().replace("   ", "\t");
        text.split('\t')
            .map(str::trim)
            .filter(|cell| !cell.is_empty())
            .map(String::from)
            .collect()
    };
    let rows: Vec<Vec<String>> = pieces.iter().map(cells).collect();
    let mut pieces = pieces.into_iter();
    let mut gridded = Vec::new();
    for run in rows.chunk_by(|row, next| row.len() == next.len()) {
        let own: Vec<Piece> = pieces.by_ref().take(run.len()).collect();
        let priced = run
            .iter()
            .filter(|row| row.iter().skip(1).any(|cell| is_amount(cell)))
            .count();
        if run[0].len() > 2 && priced > 1 {
            gridded.push(Piece::Table(
                run.iter()
                    .map(|row| row.iter().cloned().map(Cell::from).collect())
                    .collect(),
            ));
        } else {
            gridded.extend(own);
        }
    }
    gridded
}

/// Turns the priced lines and cards among a file's pieces into tables. Each piece is one line.
pub(crate) fn gather(pieces: Vec<Piece>) -> Vec<Piece> {
    let pieces = pair_with_names(pieces);
    let mut items: Vec<Option<Item>> = Vec::new();
    for piece in &pieces {
        items.push(match piece {
            Piece::Item(item) => Some(item.clone()),
            other => text_of(other).and_then(priced_line),
        });
    }
    let bare = items.iter().flatten().filter(|item| !item.has_currency()).count();
    let names_prices = |piece: &Piece| match piece {
        Piece::Block(Block::Heading { text, .. }) => VOCABULARY.price.is_in(text),
        other => text_of(other).is_some_and(|text| text.chars().count() < 100 && VOCABULARY.price.is_in(text)),
    };
    // A file that is little else than lines with a number at the end needs no other sign.
    let spaced: Vec<Option<Item>> = pieces
        .iter()
        .map(|piece| price_last(text_of(piece)?, Cut::AtSpace))
        .collect();
    let is_round = |item: &&Item| {
        item.price
            .trim_end_matches(|letter: char| !letter.is_numeric())
            .ends_with('0')
    };
    let round = spaced.iter().flatten().filter(is_round).count();
    if round >= MANY_LINES - 1 && round * 3 >= pieces.len() * 2 {
        for (item, spaced) in items.iter_mut().zip(spaced) {
            *item = item.take().or(spaced);
        }
    } else if items.iter().flatten().count() < MANY_LINES
        || bare * 2 > items.iter().flatten().count() && !pieces.iter().any(names_prices)
    {
        for item in &mut items {
            item.take_if(|item| item.written.is_some() && !item.has_currency());
        }
    }
    let is_price_list = items.iter().flatten().count() >= MANY_LINES;
    if is_price_list {
        for (item, piece) in items.iter_mut().zip(&pieces) {
            *item = item.take().or_else(|| line_of_several_prices(text_of(piece)?));
        }
    }

    let mut pieces = pieces.into_iter();
    let mut gathered = Vec::new();
    for run in items.chunk_by(|item, next| item.is_some() == next.is_some()) {
        let own: Vec<Piece> = pieces.by_ref().take(run.len()).collect();
        let is_list = run[0]
            .as_ref()
            .is_some_and(|item| run.len() > 1 || is_price_list || item.written.is_none());
        if is_list {
            gathered.push(Piece::Block(Block::Table(table(run.iter().flatten()))));
        } else {
            gathered.extend(own);
        }
    }
    gathered
}

/// A price that is a paragraph of its own belongs to the name above it, which a description may follow.
fn pair_with_names(pieces: Vec<Piece>) -> Vec<Piece> {
    let mut paired: Vec<Piece> = Vec::new();
    for piece in pieces {
        let Some(price) = text_of(&piece).and_then(lone_price) else {
            paired.push(piece);
            continue;
        };
        let paragraph = |piece: &Piece| match piece {
            Piece::Paragraph(paragraph) => Some(paragraph.clone()),
            other => text_of(other).map(|text| text.to_owned().into()),
        };
        let is_unpriced = |own: &Paragraph| priced_line(&own.text).is_none() && lone_price(&own.text).is_none();
        let mut above: Vec<Paragraph> = paired
            .iter()
            .rev()
            .take(2)
            .map_while(|piece| paragraph(piece).filter(is_unpriced))
            .collect();
        if let [nearest, farther] = &above[..] {
            let stands_out = |own: &Paragraph| own.bold || own.level.is_some();
            let is_description = !nearest.text.trim_start().starts_with(char::is_uppercase)
                || stands_out(farther) && nearest.text.len() > 2 * farther.text.len().max(40);
            if stands_out(nearest) || !is_description {
                above.pop();
            }
        }
        let blank = Paragraph::default();
        let mut parts: Vec<_> = above.iter().rev().map(|own| (own, None)).collect();
        parts.push((&blank, Some(price)));
        match card(&parts) {
            Some(item) => {
                paired.truncate(paired.len() - above.len());
                paired.push(Piece::Item(item));
            }
            None => paired.push(piece),
        }
    }
    paired
}

fn table<'a>(items: impl Iterator<Item = &'a Item>) -> Table {
    let mut table = Table {
        columns: vec![String::new(); 4],
        ..Table::default()
    };
    for item in items {
        let mut row = Row {
            line: Some(item.line()),
            ..Row::default()
        };
        // A short line under a card's title tells it from its neighbours, as a size does.
        let is_label = item
            .details
            .first()
            .is_some_and(|first| first.chars().count() <= MAX_LABEL_CHARS);
        let (label, description) = item.details.split_at(usize::from(is_label));
        for cell in [&item.name, &item.price, &label.concat(), &description.join("; ")] {
            let marked = notes::extract(cell);
            row.cells.push(marked.text);
            row.notes.extend(marked.notes);
        }
        table.rows.push(row);
    }
    table
}
