//! RTF. The crates for it don't decode Windows code pages, in which nearly all Russian files are written.

use std::collections::HashMap;

use encoding_rs::{Encoding, WINDOWS_1251, WINDOWS_1252};

use crate::{
    notes,
    structure::{Paragraph, Piece},
    table::Cell,
};

/// Groups that hold no text of the body.
const SKIPPED: &str = "colortbl stylesheet info pict object header headerl headerr headerf footer footerl footerr footerf fldinst sp shprslt nonesttables";

/// What a group inherits.
#[derive(Clone, Copy)]
struct Group {
    skipped: bool,
    in_fonts: bool,
    bold: bool,
    hidden: bool,
    is_struck: bool,
    is_raised: bool,
    in_note: bool,
    size: Option<f32>,
    font: i32,
    /// How many characters follow a `\u` for readers that don't know it.
    substitutes: usize,
}

#[derive(Default)]
struct Reader {
    pieces: Vec<Piece>,
    paragraph: Paragraph,
    is_plain: bool,
    in_table: bool,
    cell: Vec<Piece>,
    row: Vec<Cell>,
    rows: Vec<Vec<Cell>>,
    /// For each cell of the row, and for the one being defined: the neighbour that it is merged into.
    merges: Vec<Option<Cell>>,
    merge: Option<Cell>,
    code_page: Option<&'static Encoding>,
    fonts: HashMap<i32, &'static Encoding>,
    default_font: i32,
    /// The footnote and the superscript that are being read.
    note: String,
    raised: String,
    to_skip: usize,
    has_hidden: bool,
}

pub(super) fn read(mut rest: &[u8]) -> Vec<Piece> {
    let mut group = Group {
        skipped: false,
        in_fonts: false,
        bold: false,
        hidden: false,
        is_struck: false,
        is_raised: false,
        in_note: false,
        size: None,
        font: 0,
        substitutes: 1,
    };
    let (mut reader, mut outer) = (Reader::default(), Vec::new());
    while let Some((byte, tail)) = rest.split_first() {
        rest = tail;
        match (byte, tail) {
            (b'{', _) => outer.push(group),
            (b'}', _) => (group, reader.to_skip) = (outer.pop().unwrap_or(group), 0),
            (b'\r' | b'\n', _) => {}
            (b'\\', [b'\'', high, low, tail @ ..]) => {
                rest = tail;
                str::from_utf8(&[*high, *low])
                    .ok()
                    .and_then(|hex| u8::from_str_radix(hex, 16).ok())
                    .into_iter()
                    .for_each(|byte| reader.byte(byte, &group));
            }
            (b'\\', [first, ..]) if first.is_ascii_alphabetic() => {
                let (word, tail) = tail.split_at(tail.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
                let (number, tail) = tail.split_at(
                    tail.iter()
                        .enumerate()
                        .take_while(|(at, byte)| byte.is_ascii_digit() || *at == 0 && **byte == b'-')
                        .count(),
                );
                let number = str::from_utf8(number)
                    .ok()
                    .and_then(|number| number.parse::<i32>().ok());
                rest = tail.strip_prefix(b" ").unwrap_or(tail);
                match str::from_utf8(word).unwrap_or_default() {
                    "bin" => rest = rest.get(number.unwrap_or(0).max(0) as usize..).unwrap_or_default(),
                    word => reader.word(word, number, &mut group),
                }
            }
            (b'\\', [symbol, tail @ ..]) => {
                rest = tail;
                match symbol {
                    b'*' => group.skipped |= !tail.starts_with(b"\\shpinst") && !tail.starts_with(b"\\footnote"),
                    b'~' => reader.letter(' ', &group),
                    b'_' => reader.letter('-', &group),
                    b'\n' | b'\r' => reader.word("par", None, &mut group),
                    b'\\' | b'{' | b'}' => reader.byte(*symbol, &group),
                    _ => {}
                }
            }
            _ => reader.byte(*byte, &group),
        }
    }
    reader.in_table = false;
    reader.end_paragraph();
    reader.pieces.extend(reader.has_hidden.then_some(Piece::Hidden));
    reader.pieces
}

impl Reader {
    fn word(&mut self, word: &str, number: Option<i32>, group: &mut Group) {
        match word {
            _ if group.skipped => {}
            "fonttbl" => group.in_fonts = true,
            "ansicpg" => self.code_page = number.and_then(|page| codepage::to_encoding(page.try_into().ok()?)),
            "deff" => {
                self.default_font = number.unwrap_or(0);
                group.font = self.default_font;
            }
            "strike" | "striked" | "deleted" => group.is_struck = number != Some(0),
            "super" => group.is_raised = true,
            "nosupersub" => group.is_raised = false,
            "footnote" => group.in_note = true,
            "par" | "pard" if group.in_note => self.note.push(' '),
            "fcharset" if number == Some(204) => _ = self.fonts.insert(group.font, WINDOWS_1251),
            "f" => group.font = number.unwrap_or(0),
            "b" => group.bold = number != Some(0),
            "fs" => group.size = number.map(|halves| halves as f32 / 2.0),
            "v" => group.hidden = number != Some(0),
            "plain" => {
                *group = Group {
                    bold: false,
                    hidden: false,
                    is_struck: false,
                    is_raised: false,
                    size: None,
                    font: self.default_font,
                    ..*group
                }
            }
            "uc" => group.substitutes = number.unwrap_or(1).max(0) as usize,
            "u" => {
                char::from_u32(u32::from(number.unwrap_or(0) as u16))
                    .into_iter()
                    .for_each(|letter| self.letter(letter, group));
                self.to_skip = group.substitutes;
            }
            "outlinelevel" => {
                self.paragraph.level = number
                    .filter(|level| (0..9).contains(level))
                    .map(|level| level as u8 + 1)
            }
            "pard" => (self.paragraph.level, self.in_table) = (None, false),
            "intbl" => self.in_table = true,
            "par" | "sect" | "page" | "nestcell" => self.end_paragraph(),
            "trowd" => self.merges.clear(),
            "clvmrg" => self.merge = Some(Cell::Above),
            "clmrg" => self.merge = Some(Cell::Left),
            "cellx" => self.merges.push(self.merge.take()),
            "cell" => {
                self.in_table = true;
                self.end_paragraph();
                self.row.push(Cell::Own(std::mem::take(&mut self.cell)));
            }
            "row" => {
                let merge = |(index, cell)| self.merges.get(index).cloned().flatten().unwrap_or(cell);
                self.rows.push(self.row.drain(..).enumerate().map(merge).collect());
            }
            _ => {
                let letters = [
                    ("tab", '\t'),
                    ("line", '\n'),
                    ("emdash", '—'),
                    ("endash", '–'),
                    ("bullet", '•'),
                    ("ldblquote", '“'),
                    ("rdblquote", '”'),
                    ("lquote", '‘'),
                    ("rquote", '’'),
                ];
                letters
                    .into_iter()
                    .filter(|(name, _)| *name == word)
                    .for_each(|(_, letter)| self.letter(letter, group));
                group.skipped = SKIPPED.split(' ').any(|skipped| skipped == word);
            }
        }
    }

    fn byte(&mut self, byte: u8, group: &Group) {
        if self.to_skip > 0 {
            self.to_skip -= 1;
        } else if !group.skipped {
            let encoding = self
                .fonts
                .get(&group.font)
                .copied()
                .or(self.code_page)
                .unwrap_or(WINDOWS_1252);
            encoding
                .decode_without_bom_handling(&[byte])
                .0
                .chars()
                .for_each(|letter| self.letter(letter, group));
        }
    }

    fn letter(&mut self, letter: char, group: &Group) {
        if group.skipped || group.in_fonts || group.is_struck {
            return;
        }
        if group.hidden {
            self.has_hidden |= letter.is_alphanumeric();
            return;
        }
        if group.in_note {
            return self.note.push(letter);
        }
        if group.is_raised {
            return self.raised.push(letter);
        }
        self.end_marks();
        self.paragraph.text.push(letter);
        if letter.is_alphabetic() {
            self.is_plain |= !group.bold;
            self.paragraph.size = group.size;
        }
    }

    fn end_marks(&mut self) {
        if !self.raised.is_empty() {
            self.paragraph.text += &notes::raised(&std::mem::take(&mut self.raised), &self.paragraph.text);
        }
        if !self.note.is_empty() {
            let note = std::mem::take(&mut self.note);
            self.paragraph.text +=
                &notes::inline(note.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == ' '));
        }
    }

    fn end_paragraph(&mut self) {
        self.end_marks();
        let next = Paragraph {
            level: self.paragraph.level,
            ..Paragraph::default()
        };
        let paragraph = Piece::Paragraph(Paragraph {
            bold: !std::mem::take(&mut self.is_plain),
            ..std::mem::replace(&mut self.paragraph, next)
        });
        if self.in_table {
            return self.cell.push(paragraph);
        }
        self.rows
            .extend((!self.row.is_empty()).then(|| std::mem::take(&mut self.row)));
        self.pieces
            .extend((!self.rows.is_empty()).then(|| Piece::Table(std::mem::take(&mut self.rows))));
        self.pieces.extend(self.cell.drain(..).chain([paragraph]));
    }
}
