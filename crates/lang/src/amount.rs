//! Figures with their units: what a price, a term or a time of day is, however it is written.

use std::{ops::Range, sync::LazyLock};

use crate::{Word, number::leading_number};

#[derive(Debug, Clone, PartialEq)]
pub struct Amount {
    /// For a time of day, hours since midnight.
    pub value: f64,
    pub unit: Unit,
    /// Indexes of its words, the unit's included.
    pub words: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Roubles,
    Dollars,
    Euros,
    Percent,
    Seconds,
    Minutes,
    Hours,
    Days,
    Weeks,
    Months,
    Quarters,
    Years,
    Clock,
    /// A day of a month.
    Date,
    /// A count of something else, or a bare number.
    Other,
}

const MONTHS: &str = "январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь \
    january february march april may june july august september october november december";

/// From 1 to 12.
pub fn month(word: &Word) -> Option<usize> {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| MONTHS.split(' ').collect());
    NAMES.iter().position(|name| word.is(name)).map(|index| index % 12 + 1)
}

const UNITS: &[(Unit, &[&str])] = &[
    (Unit::Roubles, &["рубль", "руб", "р", "rub", "roubl", "rubl"]),
    (Unit::Dollars, &["доллар", "usd", "dollar"]),
    (Unit::Euros, &["евро", "eur", "euro"]),
    (Unit::Percent, &["процент", "проц", "percent"]),
    (Unit::Seconds, &["секунда", "сек"]),
    (
        Unit::Minutes,
        &["минута", "минутка", "минуточка", "мин", "minut", "min"],
    ),
    (
        Unit::Hours,
        &["час", "часик", "часики", "часок", "часочек", "ч", "hour"],
    ),
    (Unit::Quarters, &["квартал", "quarter"]),
    (Unit::Days, &["день", "дн", "сутки", "day"]),
    (Unit::Weeks, &["неделя", "неделька", "нед", "week"]),
    (Unit::Months, &["месяц", "мес", "month"]),
    (Unit::Years, &["год", "годик", "лет", "year"]),
    (Unit::Date, &["число"]),
];

const SIGNS: &[(char, Unit)] = &[
    ('₽', Unit::Roubles),
    ('$', Unit::Dollars),
    ('€', Unit::Euros),
    ('%', Unit::Percent),
];

/// Words that are an amount by themselves.
const WHOLE: &[(&str, f64, Unit)] = &[
    ("полчас", 30.0, Unit::Minutes),
    ("получас", 30.0, Unit::Minutes),
    ("полдня", 0.5, Unit::Days),
    ("полмесяц", 15.0, Unit::Days),
    ("полгод", 6.0, Unit::Months),
    ("полугод", 6.0, Unit::Months),
    ("полпроцент", 0.5, Unit::Percent),
    ("половин", 50.0, Unit::Percent),
    ("дважды", 2.0, Unit::Other),
    ("трижды", 3.0, Unit::Other),
    ("полдень", 12.0, Unit::Clock),
    ("полудн", 12.0, Unit::Clock),
];

/// May stand between a number and its unit.
const QUALIFIERS: &[&str] = &[
    "рабочий",
    "раб",
    "кал",
    "календ",
    "календарный",
    "банковский",
    "полный",
    "академический",
    "working",
    "business",
    "calendar",
];

impl Unit {
    pub fn is_money(self) -> bool {
        matches!(self, Self::Roubles | Self::Dollars | Self::Euros)
    }

    /// Its length in minutes, if it is a length of time.
    pub fn minutes(self) -> Option<f64> {
        const DAY: f64 = 24.0 * 60.0;
        match self {
            Self::Seconds => Some(1.0 / 60.0),
            Self::Minutes => Some(1.0),
            Self::Hours => Some(60.0),
            Self::Days => Some(DAY),
            Self::Weeks => Some(7.0 * DAY),
            Self::Months => Some(30.0 * DAY),
            Self::Quarters => Some(90.0 * DAY),
            Self::Years => Some(360.0 * DAY),
            _ => None,
        }
    }

    /// The unit that a word names.
    pub fn named_by(word: &Word) -> Option<Self> {
        UNITS
            .iter()
            .find(|(_, names)| word.is_any(names))
            .map(|(unit, _)| *unit)
            .or_else(|| month(word).map(|_| Self::Date))
    }
}

impl Amount {
    /// Whether both can be the same fact: «90 минут» and «полтора часа», «9 вечера» and «21:00».
    pub fn agrees_with(&self, other: &Self) -> bool {
        let close = |a: f64, b: f64| (a - b).abs() < 1e-6;
        match (self.unit, other.unit) {
            (Unit::Clock, Unit::Clock) => close(self.value, other.value),
            (Unit::Clock, Unit::Other | Unit::Hours) | (Unit::Other | Unit::Hours, Unit::Clock) => {
                close(self.value % 12.0, other.value % 12.0)
            }
            (a, b) => match a.minutes().zip(b.minutes()) {
                Some((a, b)) => close(self.value * a, other.value * b),
                None => close(self.value, other.value) && (a == b || a == Unit::Other || b == Unit::Other),
            },
        }
    }
}

/// The amounts in `text`, whose words are `words`.
pub fn amounts(text: &str, words: &[Word]) -> Vec<Amount> {
    let (mut found, mut at) = (Vec::<Amount>::new(), 0);
    while at < words.len() {
        let amount = amount_at(text, words, at);
        at = amount.as_ref().map_or(at + 1, |amount| amount.words.end);
        found.extend(amount);
    }
    // In «от 3 до 6 месяцев» and «3–6 месяцев» both ends have the unit.
    for index in (1..found.len()).rev() {
        let (from, to) = (
            words[found[index - 1].words.end - 1].span.end,
            words[found[index].words.start].span.start,
        );
        if found[index - 1].unit == Unit::Other
            && found[index - 1].value <= found[index].value
            && ["-", "–", "—", "до", "и", "или", "to", "or"].contains(&text[from..to].trim())
        {
            found[index - 1].unit = found[index].unit;
        }
    }
    found
}

fn amount_at(text: &str, words: &[Word], at: usize) -> Option<Amount> {
    let first = &words[at];
    let single = |value, unit| {
        Some(Amount {
            value,
            unit,
            words: at..at + 1,
        })
    };
    if let Some((_, value, unit)) = WHOLE.iter().find(|(start, ..)| first.form.starts_with(start)) {
        return single(*value, *unit);
    }
    if first.is("четверть") && words.get(at + 1).is_some_and(|next| next.is("час")) {
        return Some(Amount {
            value: 15.0,
            unit: Unit::Minutes,
            words: at..at + 2,
        });
    }
    if let Some((hours, minutes)) = first.form.split_once(':') {
        return single(
            hours.parse::<f64>().ok()? + minutes.parse::<f64>().ok()? / 60.0,
            Unit::Clock,
        );
    }
    if first.is_number() && first.form.matches('.').count() == 2 {
        return single(first.form.replace('.', "").parse().ok()?, Unit::Date);
    }
    // Punctuation ends a numeral: «два, три».
    let joined = words[at..]
        .windows(2)
        .take(20)
        .take_while(|pair| text[pair[0].span.end..pair[1].span.start].trim().is_empty());
    let (value, taken) = leading_number(&words[at..=at + joined.count()])?;
    let (value, end) = with_suffix(text, words, value, at + taken);
    if words
        .get(end)
        .is_some_and(|next| next.form == "четверти" || next.form == "четверть")
        && words.get(end + 1).is_some_and(|next| next.is("час"))
    {
        return Some(Amount {
            value: value * 15.0,
            unit: Unit::Minutes,
            words: at..end + 2,
        });
    }
    if words[end - 1].form == "тр" {
        return Some(Amount {
            value,
            unit: Unit::Roubles,
            words: at..end,
        });
    }

    let after = text[words[end - 1].span.end..].trim_start_matches(['.', ' ', '\u{a0}']);
    let signed = SIGNS.iter().find(|(sign, _)| {
        after.starts_with(*sign)
            || (*sign != '%'
                && text[..first.span.start]
                    .trim_end()
                    .strip_suffix(*sign)
                    .is_some_and(|rest| {
                        !rest.trim_end().ends_with(char::is_alphanumeric) || text[..first.span.start].ends_with(*sign)
                    }))
    });
    if let Some((_, unit)) = signed {
        return Some(Amount {
            value,
            unit: *unit,
            words: at..end,
        });
    }
    let unit_at = end + words[end..].iter().take_while(|word| word.is_any(QUALIFIERS)).count();
    let named = words
        .get(unit_at)
        .filter(|_| after.starts_with(char::is_alphabetic))
        .and_then(Unit::named_by);
    Some(match named {
        // «до четырёх дня» is a time of day: four days would be «четырёх дней».
        Some(Unit::Days)
            if words[unit_at].form == "дня"
                && at > 0
                && words[at - 1].is_any(&["до", "с", "после"])
                && value > 1.0
                && value <= 12.0 =>
        {
            Amount {
                value: value % 12.0 + 12.0,
                unit: Unit::Clock,
                words: at..unit_at + 1,
            }
        }
        Some(Unit::Years) if value > 1900.0 => Amount {
            value,
            unit: Unit::Date,
            words: at..unit_at + 1,
        },
        Some(unit) => Amount {
            value,
            unit,
            words: at..unit_at + 1,
        },
        None => Amount {
            value,
            unit: Unit::Other,
            words: at..end,
        },
    })
}

/// Applies the «к» of «120к» and its like, if one is the word at `end`. Returns the value and its new end.
fn with_suffix(text: &str, words: &[Word], value: f64, end: usize) -> (f64, usize) {
    let Some(suffix) = words
        .get(end)
        .filter(|_| words[end - 1].form.starts_with(|c: char| c.is_ascii_digit()))
    else {
        return (value, end);
    };
    let (gap, next) = (&text[words[end - 1].span.end..suffix.span.start], words.get(end + 1));
    // With a space before it, «к» is a preposition if it has an object.
    let has_object = text[suffix.span.end..].starts_with(' ')
        && next.is_some_and(|next| !next.is_any(&["в", "за", "рубль", "руб", "на", "под"]));
    match &text[suffix.span.clone()] {
        _ if !gap.trim().is_empty() => (value, end),
        "к" | "К" | "k" | "K" if gap.is_empty() || !has_object => (value * 1e3, end + 1),
        "кк" | "kk" | "М" | "M" if gap.is_empty() => (value * 1e6, end + 1),
        "тр" => (value * 1e3, end + 1),
        "т" if next.is_some_and(|next| next.is_any(&["р", "руб"])) => (value * 1e3, end + 1),
        _ => (value, end),
    }
}

#[cfg(test)]
mod tests {
    use super::{Unit::*, *};

    fn read(text: &str) -> Vec<Amount> {
        amounts(text, &crate::words(text))
    }

    #[test]
    fn amounts_are_read_in_figures_and_in_words() {
        for (text, expected) in [
            ("от 38 000 ₽ или $5", vec![(38_000.0, Roubles), (5.0, Dollars)]),
            ("сто двадцать пять тысяч рублей", vec![(125_000.0, Roubles)]),
            (
                "18,5 млн руб., два с половиной миллиона",
                vec![(18.5e6, Roubles), (2.5e6, Other)],
            ),
            ("0,2% в течение 15 рабочих дней", vec![(0.2, Percent), (15.0, Days)]),
            (
                "от трёх до шести месяцев, раз в полгода",
                vec![(3.0, Months), (6.0, Months), (6.0, Months)],
            ),
            (
                "с 08:30 до 31 декабря 2027 года",
                vec![(8.5, Clock), (31.0, Date), (2027.0, Date)],
            ),
            (
                "два, три; twenty one days",
                vec![(2.0, Other), (3.0, Other), (21.0, Days)],
            ),
        ] {
            assert_eq!(
                read(text)
                    .iter()
                    .map(|amount| (amount.value, amount.unit))
                    .collect::<Vec<_>>(),
                expected,
                "{text}"
            );
        }
    }

    #[test]
    fn one_fact_agrees_with_itself_in_other_units() {
        for (a, b, agree) in [
            ("90 минут", "полтора часа", true),
            ("21:00", "девяти вечера", true),
            ("7 лет", "7 месяцев", false),
            ("7%", "7 ₽", false),
        ] {
            assert_eq!(read(a)[0].agrees_with(&read(b)[0]), agree, "{a} {b}");
        }
    }
}
