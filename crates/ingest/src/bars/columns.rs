//! Which field of a row is which.

use std::borrow::Cow;

use jiff::{Timestamp, civil::Date};
use sufler_domain::market::Bar;

use super::stamp::{DateOrder, Stamp};

const SEPARATORS: [char; 5] = ['\t', ';', '|', ',', ' '];

/// Each role's names, the likeliest first.
const STAMP: &[&str] = &[
    "date",
    "datetime",
    "timestamp",
    "tsevent",
    "opentime",
    "tradedate",
    "gmttime",
    "localtime",
    "dtyyyymmdd",
    "begin",
    "дата",
    "датаивремя",
    "датавремя",
    "unix",
    "time",
    "время",
];
const TIME: &[&str] = &["time", "время"];
const PRICES: [&[&str]; 4] = [
    &["open", "o", "openprice", "открытие", "откр", "ценаоткрытия"],
    &["high", "h", "highprice", "max", "максимум", "макс"],
    &["low", "l", "lowprice", "min", "минимум", "мин"],
    &["close", "c", "closeprice", "last", "closelast", "закрытие", "закр", "ценазакрытия", "price", "цена"],
];
/// MetaTrader's `VOL` is zero wherever it counts ticks.
const VOLUME: &[&str] = &["tickvol", "volume", "vol", "v", "totalvolume", "tickvolume", "объем"];
const SYMBOL: &[&str] = &["ticker", "symbol", "secid", "тикер"];

#[derive(Debug)]
pub(super) struct Columns {
    pub(super) vendor: &'static str,
    /// The zone that the vendor stamps in.
    pub(super) timezone: Option<&'static str>,
    separator: char,
    date: usize,
    time: Option<usize>,
    prices: [usize; 4],
    volume: Option<usize>,
    /// Its place, and its value in the first row.
    symbol: Option<(usize, String)>,
    /// Databento writes prices in billionths.
    scale: f64,
}

pub(super) struct Record<'a> {
    pub(super) date: &'a str,
    pub(super) time: &'a str,
    prices: [f64; 4],
    volume: f64,
}

impl Record<'_> {
    pub(super) fn bar(&self, day: Date, minute: u16, opening: Timestamp, span: u16) -> Bar {
        let [open, high, low, close] = self.prices;
        Bar { day, minute, at: opening.as_second().div_euclid(60), span, open, high, low, close, volume: self.volume }
    }
}

impl Columns {
    /// The columns, if `line` is the first row of bars. `heading` holds the lines above it.
    pub(super) fn find(heading: &[String], line: &str) -> Result<Option<Self>, String> {
        let is_stamp = |field: &&str| DateOrder::ALL.iter().any(|order| Stamp::read(field, "", *order).is_some());
        let split = |separator| (separator, fields(line, separator));
        let Some((separator, row)) =
            SEPARATORS.into_iter().map(split).find(|(_, row)| row.len() >= 5 && row.iter().any(is_stamp))
        else {
            return Ok(None);
        };
        let simplify = |name: &str| sufler_lang::fold(name).replace(|c: char| !c.is_alphanumeric(), "");
        let mut headers =
            heading.iter().map(|line| fields(line, separator).into_iter().map(simplify).collect::<Vec<_>>());
        let first_stamp = row.iter().position(is_stamp).unwrap_or(0);
        let is_time = |index: &usize| {
            row.get(*index).is_some_and(|field| {
                field.contains(':')
                    || field.len() == 6
                        && row.len() > index + 5
                        && Stamp::read("20200101", field, DateOrder::Ymd).is_some()
            })
        };
        let mut columns = Self {
            vendor: "CSV",
            timezone: None,
            separator,
            date: first_stamp,
            time: None,
            prices: [0; 4],
            volume: None,
            symbol: None,
            scale: 1.0,
        };

        match headers.find(|names| {
            PRICES[..3].iter().any(|known| names.iter().any(|name| name.len() > 1 && known.contains(&&**name)))
                || names.concat().contains("ohlc")
        }) {
            Some(names) => {
                let place = |known: &[&str]| known.iter().find_map(|known| names.iter().position(|name| name == known));
                for (role, known) in PRICES.iter().enumerate() {
                    columns.prices[role] =
                        place(known).ok_or(format!("the header above it has no `{}` column", known[0]))?;
                }
                columns.date = place(STAMP).unwrap_or(first_stamp);
                columns.time = place(TIME).filter(|time| *time != columns.date);
                columns.volume = place(VOLUME).or_else(|| names.iter().position(|name| name.starts_with("volume")));
                columns.symbol = place(SYMBOL).and_then(|index| Some((index, (*row.get(index)?).to_owned())));
                let has = |name: &str| names.iter().any(|own| own == name);
                (columns.vendor, columns.timezone) = match () {
                    () if has("tickvol") => ("MetaTrader 5", None),
                    () if has("per") || has("vol") && heading.iter().any(|line| line.contains("<VOL>")) => {
                        ("Finam", Some("Europe/Moscow"))
                    }
                    () if has("tsevent") => ("Databento", Some("UTC")),
                    () if has("opentime") => ("Binance", Some("UTC")),
                    () if has("gmttime") => ("CSV", Some("UTC")),
                    () if has("adjclose") => ("Yahoo", None),
                    () => ("CSV", None),
                };
                if has("tsevent")
                    && row.get(columns.prices[0]).is_some_and(|open| open.len() >= 10 && !open.contains('.'))
                {
                    columns.scale = 1e9;
                }
            }
            None => {
                columns.time = Some(first_stamp + 1).filter(is_time);
                let open = columns.time.unwrap_or(first_stamp) + 1;
                columns.prices = [open, open + 1, open + 2, open + 3];
                columns.volume = Some(open + 4).filter(|volume| *volume < row.len());
                (columns.vendor, columns.timezone) = match row[first_stamp].as_bytes() {
                    [_, _, _, _, b'.', ..] => ("MetaTrader 4", None),
                    stamp if separator == ';' && stamp.len() == 15 && stamp[8] == b' ' => ("NinjaTrader", Some("UTC")),
                    _ if first_stamp == 2 && columns.time.is_some() => ("Finam", Some("Europe/Moscow")),
                    _ => ("CSV with no header", None),
                };
            }
        }
        Ok(Some(columns))
    }

    pub(super) fn has_volume(&self) -> bool {
        self.volume.is_some()
    }

    pub(super) fn record(
        &self,
        line: &str,
        take: &mut impl FnMut(Record<'_>) -> Result<(), String>,
    ) -> Result<(), String> {
        let row = fields(line, self.separator);
        let field = |index: usize| {
            row.get(index).copied().ok_or_else(|| format!("it has {} fields, and more were expected", row.len()))
        };
        // Yahoo marks a holiday so.
        if self.prices.iter().all(|index| matches!(field(*index), Ok("null"))) {
            return Ok(());
        }
        let mut prices = [0.0; 4];
        for (price, index) in prices.iter_mut().zip(self.prices) {
            *price = self.number(field(index)?, false)? / self.scale;
        }
        let [open, high, low, close] = prices;
        if high < open.max(close) * (1.0 - 1e-6) || low > open.min(close) * (1.0 + 1e-6) || low <= 0.0 {
            return Err(format!(
                "open {open}, high {high}, low {low} and close {close} are not a bar with positive prices"
            ));
        }
        if let Some((index, first)) = &self.symbol
            && field(*index)? != first
        {
            return Err(format!(
                "it is for {}, and the rows above are for {first}; a file must hold one instrument",
                field(*index)?
            ));
        }
        let volume = self.volume.map_or(Ok(0.0), |index| self.number(field(index)?, true))?;
        take(Record { date: field(self.date)?, time: self.time.map_or(Ok(""), field)?, prices, volume })
    }

    /// A lone comma is decimal, except before three digits in a volume or in a file that commas separate.
    fn number(&self, text: &str, is_volume: bool) -> Result<f64, String> {
        let plain = match text.contains(|c: char| !c.is_ascii_digit() && c != '.') {
            false => Cow::from(text),
            true => {
                let text = text.replace(|c: char| c.is_whitespace() || "'$₽".contains(c), "");
                let grouped = |tail: &str| {
                    tail.len() == 3
                        && !text.starts_with("0,")
                        && (self.separator == ',' || is_volume && self.separator != ';')
                };
                match text.rsplit_once(',') {
                    Some((head, tail))
                        if tail.contains('.') || head.contains(',') || grouped(tail) && !head.contains('.') =>
                    {
                        text.replace(',', "").into()
                    }
                    Some(_) => text.replace('.', "").replace(',', ".").into(),
                    None => text.into(),
                }
            }
        };
        plain
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite() && *number >= 0.0)
            .ok_or_else(|| format!("«{text}» is not a price or a volume"))
    }
}

/// Splits outside double quotes, and trims each field of them.
fn fields(line: &str, separator: char) -> Vec<&str> {
    let mut quoted = false;
    let ends_field = |c: char| {
        quoted ^= c == '"';
        c == separator && !quoted
    };
    let fields = line.split(ends_field).map(|field| field.trim().trim_matches('"').trim());
    fields.filter(|field| separator != ' ' || !field.is_empty()).collect()
}
