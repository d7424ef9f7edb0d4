//! Sums, periods and dates as a Russian contract writes them.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use sufler_lang::{Amount, Case, Gender, Unit, counted, counted_genitive, in_words};

use crate::vocabulary::WORDS;

/// Beyond this a sum is a slip of the finger.
const LARGEST_SUM: f64 = 1e12 - 1.0;

const MONTHS: [&str; 12] = [
    "января",
    "февраля",
    "марта",
    "апреля",
    "мая",
    "июня",
    "июля",
    "августа",
    "сентября",
    "октября",
    "ноября",
    "декабря",
];

pub(crate) fn date(date: Date) -> String {
    format!(
        "{} {} {} г.",
        date.day(),
        MONTHS[date.month() as usize - 1],
        date.year()
    )
}

// This is a stored format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Money {
    pub(crate) hundredths: u64,
    pub(crate) currency: Currency,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Currency {
    Roubles,
    Dollars,
    Euros,
}

impl Money {
    /// Rounds to a hundredth. It gives `None` for nothing, and for a sum that is too large.
    pub(crate) fn new(value: f64, currency: Currency) -> Option<Self> {
        (0.005..=LARGEST_SUM).contains(&value).then(|| Self {
            hundredths: (value * 100.0).round() as u64,
            currency,
        })
    }

    pub(crate) fn value(self) -> f64 {
        self.hundredths as f64 / 100.0
    }

    pub(crate) fn times(self, factor: f64) -> Option<Self> {
        Self::new(self.hundredths as f64 * factor / 100.0, self.currency)
    }

    pub(crate) fn plus(self, other: Self) -> Option<Self> {
        Self::new(self.value() + other.value(), self.currency).filter(|_| self.currency == other.currency)
    }

    /// Gives «18 500 (восемнадцать тысяч пятьсот) рублей 00 копеек».
    pub(crate) fn written(self) -> String {
        const CENTS: [&str; 3] = ["цент", "цента", "центов"];
        let (whole_name, part_name) = match self.currency {
            Currency::Roubles => (["рубль", "рубля", "рублей"], ["копейка", "копейки", "копеек"]),
            Currency::Dollars => (["доллар США", "доллара США", "долларов США"], CENTS),
            Currency::Euros => (["евро"; 3], CENTS),
        };
        let whole = self.hundredths / 100;
        let part = self.hundredths % 100;
        let words = in_words(whole, Gender::Masculine, Case::Nominative);
        format!(
            "{} ({words}) {} {part:02} {}",
            grouped(whole),
            counted(whole, whole_name),
            counted(part, part_name)
        )
    }

    /// Gives «18 500 руб.» or «38,50 руб.».
    pub(crate) fn in_short(self) -> String {
        let sign = match self.currency {
            Currency::Roubles => "руб.",
            Currency::Dollars => "долл. США",
            Currency::Euros => "евро",
        };
        match self.hundredths % 100 {
            0 => format!("{}\u{a0}{sign}", grouped(self.hundredths / 100)),
            part => format!("{},{part:02}\u{a0}{sign}", grouped(self.hundredths / 100)),
        }
    }
}

fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{}\u{a0}{:03}", grouped(number / 1000), number % 1000)
    }
}

pub(crate) fn number(value: f64) -> String {
    let rounded = (value * 1e4).round() / 1e4;
    if rounded.fract() == 0.0 && rounded >= 10_000.0 {
        return grouped(rounded as u64);
    }
    rounded.to_string().replace('.', ",")
}

/// Thirds have no exact percentage, so they are written as fractions.
pub(crate) fn percent(value: f64) -> String {
    let thirds = value * 3.0 / 100.0;
    if value < 100.0 && value > 1.0 && (thirds - thirds.round()).abs() < 1e-9 {
        return format!("{}/3", thirds.round());
    }
    format!("{}\u{a0}%", number(value))
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Period {
    Hours(u32),
    Days(u32),
    CalendarDays(u32),
    WorkingDays(u32),
    BankingDays(u32),
    Weeks(u32),
    Months(u32),
    Years(u32),
}

impl Period {
    /// A fraction goes into a smaller unit: «полтора года» is 18 months.
    pub(crate) fn of(amount: &Amount, days: fn(u32) -> Self) -> Option<Self> {
        let whole = |count: f64| (count.fract() == 0.0 && (1.0..10_000.0).contains(&count)).then_some(count as u32);
        let count = amount.value;
        match amount.unit {
            Unit::Hours => whole(count).map(Self::Hours),
            Unit::Days => whole(count).map(days),
            Unit::Weeks => whole(count).map(Self::Weeks),
            Unit::Months => whole(count).map(Self::Months).or(whole(count * 30.0).map(Self::Days)),
            Unit::Quarters => whole(count * 3.0).map(Self::Months),
            Unit::Years => whole(count).map(Self::Years).or(whole(count * 12.0).map(Self::Months)),
            _ => None,
        }
    }

    pub(crate) fn count(self) -> u32 {
        self.parts().0
    }

    /// Gives its length, with a year of 360 days, so that months and years compare exactly.
    pub(crate) fn days(self) -> f64 {
        let (count, days_in_unit, _) = self.parts();
        f64::from(count) * days_in_unit
    }

    /// Gives another count of the same unit.
    pub(crate) fn with_count(self, count: u32) -> Self {
        self.parts().2(count)
    }

    fn parts(self) -> (u32, f64, fn(u32) -> Self) {
        match self {
            Self::Hours(count) => (count, 1.0 / 24.0, Self::Hours),
            Self::Days(count) => (count, 1.0, Self::Days),
            Self::CalendarDays(count) => (count, 1.0, Self::CalendarDays),
            Self::WorkingDays(count) => (count, 1.4, Self::WorkingDays),
            Self::BankingDays(count) => (count, 1.4, Self::BankingDays),
            Self::Weeks(count) => (count, 7.0, Self::Weeks),
            Self::Months(count) => (count, 30.0, Self::Months),
            Self::Years(count) => (count, 360.0, Self::Years),
        }
    }

    /// In the accusative, «одну неделю», or the genitive, «одной недели».
    pub(crate) fn written(self, case: Case) -> String {
        let (count, forms) = match self {
            Self::Hours(count) => (count, ["час", "часа", "часов"]),
            Self::Days(count) => (count, ["день", "дня", "дней"]),
            Self::WorkingDays(count) if case == Case::Genitive => (count, ["", "рабочего дня", "рабочих дней"]),
            Self::WorkingDays(count) => (count, ["рабочий день", "рабочих дня", "рабочих дней"]),
            Self::CalendarDays(count) if case == Case::Genitive => {
                (count, ["", "календарного дня", "календарных дней"])
            }
            Self::CalendarDays(count) => (count, ["календарный день", "календарных дня", "календарных дней"]),
            Self::BankingDays(count) if case == Case::Genitive => (count, ["", "банковского дня", "банковских дней"]),
            Self::BankingDays(count) => (count, ["банковский день", "банковских дня", "банковских дней"]),
            Self::Weeks(count) => (count, ["неделю", "недели", "недель"]),
            Self::Months(count) => (count, ["месяц", "месяца", "месяцев"]),
            Self::Years(count) => (count, ["год", "года", "лет"]),
        };
        let (count, gender) = (
            count.into(),
            if matches!(self, Self::Weeks(_)) {
                Gender::Feminine
            } else {
                Gender::Masculine
            },
        );
        let noun = if case == Case::Genitive {
            counted_genitive(count, forms)
        } else {
            counted(count, forms)
        };
        format!("{count} ({}) {noun}", in_words(count, gender, case))
    }
}

/// Whether a period such as «5 (пяти) дней» is written in the genitive.
pub(crate) fn is_genitive(period: &str) -> bool {
    let count = period.split(' ').next().and_then(|count| count.parse().ok());
    count.is_some_and(|count| {
        [Gender::Masculine, Gender::Feminine]
            .iter()
            .any(|gender| period.contains(&format!("({})", in_words(count, *gender, Case::Genitive))))
    })
}

/// «2 (двух) недель» as a list would have it: «2 недели». Any other text stays.
pub(crate) fn in_short(text: &str) -> String {
    let Some((count, (_, unit))) = text
        .split_once(" (")
        .and_then(|(count, rest)| Some((count, rest.split_once(") ")?)))
    else {
        return text.into();
    };
    let bare = format!("{count} {unit}");
    let words = sufler_lang::words(&bare);
    let whole = sufler_lang::amounts(&bare, &words)
        .into_iter()
        .find(|amount| amount.words.len() == words.len());
    let period = whole
        .and_then(|amount| Period::of(&amount, WORDS.kind_of_days(&words)))
        .map(|period| period.written(Case::Accusative));
    period
        .and_then(|written| {
            Some(format!(
                "{count} {}",
                written.split_once(") ")?.1.replace("неделю", "неделя")
            ))
        })
        .unwrap_or(bare)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn nouns_agree_with_their_numbers() {
        assert_eq!(
            Money::new(21_002.5, Currency::Roubles).unwrap().written(),
            "21\u{a0}002 (двадцать одна тысяча два) рубля 50 копеек"
        );
        assert_eq!(Period::Weeks(1).written(Case::Accusative), "1 (одну) неделю");
        assert_eq!(
            Period::WorkingDays(21).written(Case::Genitive),
            "21 (двадцати одного) рабочего дня"
        );
        assert_eq!(Period::Years(3).written(Case::Genitive), "3 (трёх) лет");
        assert_eq!(Money::new(1e15, Currency::Roubles), None);
    }

    proptest! {
        #[test]
        fn a_sum_in_words_reads_back(digits in 1_u64..1_000_000_000_000, shift in 0_u32..12, round in 0_u32..7) {
            let number = (digits / 10_u64.pow(shift) / 10_u64.pow(round) * 10_u64.pow(round)).max(1);
            let written = Money::new(number as f64, Currency::Roubles).unwrap().written();
            let (figures, words) = written.split_once('(').unwrap();
            for text in [figures.to_owned(), words.replace(')', "")] {
                let read = sufler_lang::amounts(&text, &sufler_lang::words(&text));
                prop_assert_eq!(read[0].value, number as f64, "{}", text);
            }
        }
    }
}
