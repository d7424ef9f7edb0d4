//! A party's details, as they are pasted from a company card.

use std::{collections::BTreeMap, ops::Range, sync::LazyLock};

use regex::Regex;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Detail {
    Address,
    Passport,
    Inn,
    Kpp,
    Ogrn,
    Account,
    Bank,
    Bik,
    CorrespondentAccount,
    Phone,
    Email,
    /// Their post and name.
    Signer,
    /// What gives the signer the right to sign.
    Authority,
}

/// Each detail's label, and the form of its value. A value in words runs to the next label, or to the end of its line.
static FORMS: LazyLock<Vec<(Detail, Regex)>> = LazyLock::new(|| {
    const WORDS: &str = r"[^\n;]+";
    let forms = [
        (Detail::Inn, r"инн(?:\s*/\s*кпп)?", r"\d{8,14}"),
        (Detail::Kpp, r"(?:инн\s*/\s*кпп\W*\d+\s*/|кпп)", r"\d{9}\b"),
        (Detail::Ogrn, "огрн(?:ип)?", r"\d{11,17}"),
        (
            Detail::CorrespondentAccount,
            r"(?:к\s*/\s*с|кор\w*\.?\s*/?\s*сч[её]т|кс)",
            r"\d[\d ]{18,26}\d",
        ),
        (
            Detail::Account,
            r"(?:р\s*/\s*сч?|рс|расч[её]тный\s+сч[её]т|р\.\s*сч[её]т|сч[её]т)",
            r"\d[\d ]{18,26}\d",
        ),
        (Detail::Bik, "бик", r"\d{9}\b"),
        (Detail::Bank, r"(?:банк\s*:|банк получателя|в банке)", WORDS),
        (Detail::Passport, "паспорт", r"(?:серия\s*)?\d[^\n;]+"),
        (Detail::Phone, r"тел(?:ефон|\.)?", r"[+\d][\d ()-]{8,}\d"),
        (Detail::Email, r"(?:e-?mail|почта)?", r"[\w.+-]+@[\w.-]+\w"),
        (
            Detail::Address,
            r"(?:(?:юр\w*\.?|почтовый)\s*)?адрес(?:\s+регистрации)?",
            WORDS,
        ),
        (Detail::Address, "", r"\d{6},? (?:г\.|[А-ЯЁ])[^\n;]+"),
        (Detail::Authority, r"(?:действу\w+\s+)?на основании", WORDS),
        (
            Detail::Signer,
            r"(?:в лице\s+)?",
            r"(?:(?:генеральн\w+|ген\.?|исполнительн\w+|коммерческ\w+)\s*)?директор\w*[\s:—-]+(?-i:(?:[А-ЯЁ][\w-]*\.? ?){1,4})",
        ),
    ];
    let compile = |(detail, label, value)| {
        (
            detail,
            Regex::new(&format!(r"(?i)\b{label}[\s:№—–-]*({value})")).expect("the forms are valid"),
        )
    };
    forms.map(compile).into()
});

#[derive(Debug, Default)]
pub(crate) struct Card {
    pub(crate) details: BTreeMap<Detail, String>,
    /// Numbers that fail their checksum.
    pub(crate) wrong: Vec<(Detail, String)>,
    /// The text around the details.
    pub(crate) rest: String,
}

impl Card {
    /// One card, or two if the text has a second ИНН. The second then starts where its party is named.
    pub(crate) fn split(text: &str, expected: bool) -> Vec<Self> {
        static PARTY: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i)(?:\b\w+[ :—-]+)?\b(?:ооо|ао|пао|зао|ано|ип)\b|\n\s*\n|(?m:^)\w+:\s*\n")
                .expect("the pattern is valid")
        });
        let numbers: Vec<_> = FORMS[0].1.find_iter(text).take(2).collect();
        let [first, second] = numbers[..] else {
            return vec![Self::read(text, expected)];
        };
        let between = &text[first.end()..second.start()];
        let line = between.trim_end().rfind(['\n', ';', ',', '.']).unwrap_or(0);
        let (one, other) =
            text.split_at(first.end() + PARTY.find_iter(between).last().map_or(line, |party| party.start()));
        vec![Self::read(one, true), Self::read(other, true)]
    }
    /// An address or a director alone may be about the deal, so they count only beside a number, or if `expected`.
    fn read(text: &str, expected: bool) -> Self {
        let mut found: Vec<(Detail, usize, Range<usize>)> = Vec::new();
        for (detail, form) in FORMS.iter() {
            let mut matches = form
                .captures_iter(text)
                .filter_map(|parts| Some((*detail, parts.get(0)?.start(), parts.get(1)?.range())));
            found.extend(
                matches.find(|(.., value)| !found.iter().any(|(own, _, known)| *known == *value || own == detail)),
            );
        }
        if !expected
            && !found.iter().any(|(detail, ..)| {
                [
                    Detail::Inn,
                    Detail::Ogrn,
                    Detail::Account,
                    Detail::Passport,
                    Detail::Bik,
                ]
                .contains(detail)
            })
        {
            found.clear();
        }
        found.sort_by_key(|(.., value)| value.start);
        let (mut card, mut copied) = (Self::default(), 0);
        for (index, (detail, start, value)) in found.iter().enumerate() {
            let next = found
                .get(index + 1)
                .map(|(_, next, _)| *next)
                .filter(|next| *next > value.start);
            let end = next.map_or(value.end, |next| next.min(value.end));
            let mut said = text[value.start..end].trim_matches([' ', ',', ':', '\r']).to_owned();
            if matches!(detail, Detail::Account | Detail::CorrespondentAccount) {
                said.retain(|c| c != ' ');
            }
            card.rest += &text[copied.min(*start)..*start];
            copied = copied.max(end);
            if detail.is_valid(&said) {
                card.details.insert(*detail, said);
            } else {
                card.wrong.push((*detail, said));
            }
        }
        card.rest += &text[copied..];
        card
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.details.is_empty() && self.wrong.is_empty()
    }
}

impl Detail {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Address => "Адрес",
            Self::Passport => "Паспорт",
            Self::Inn => "ИНН",
            Self::Kpp => "КПП",
            Self::Ogrn => "ОГРН",
            Self::Account => "Счёт",
            Self::Bank => "Банк",
            Self::Bik => "БИК",
            Self::CorrespondentAccount => "Корр. счёт",
            Self::Phone => "Телефон",
            Self::Email => "Эл. почта",
            Self::Signer => "Подписант",
            Self::Authority => "Основание полномочий",
        }
    }

    fn is_valid(self, value: &str) -> bool {
        const WEIGHTS: [u64; 11] = [3, 7, 2, 4, 10, 3, 5, 9, 4, 6, 8];
        let digits: Vec<u64> = value
            .chars()
            .filter_map(|digit| digit.to_digit(10))
            .map(u64::from)
            .collect();
        let checks = |length: usize| {
            digits
                .iter()
                .zip(&WEIGHTS[11 - length..])
                .map(|(digit, weight)| digit * weight)
                .sum::<u64>()
                % 11
                % 10
                == digits[length]
        };
        match (self, digits.len()) {
            (Self::Inn, 10) => checks(9),
            (Self::Inn, 12) => checks(10) && checks(11),
            (Self::Ogrn, length @ (13 | 15)) => {
                digits[..length - 1].iter().fold(0, |number, digit| number * 10 + digit) % (length as u64 - 2) % 10
                    == digits[length - 1]
            }
            (Self::Account | Self::CorrespondentAccount, length) => length == 20,
            (Self::Inn | Self::Ogrn, _) => false,
            _ => !value.is_empty(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Detail::*, *};

    #[test]
    fn a_card_is_read_whatever_its_layout() {
        let text = "наши: ИНН/КПП 7701234560/770101001, юр. адрес: 170100, г. Тверь, ул. Мира, д. 5, ОГРН 1027700000008\n\
                    р/с 4070 2810 0000 0000 0001, к/с 30101810400000000225, генеральный директор Лосев Пётр Ильич";
        let card = Card::read(text, false);
        let read = |detail| card.details[&detail].as_str();
        assert_eq!(
            [Inn, Kpp, Address, Account].map(read),
            [
                "7701234560",
                "770101001",
                "170100, г. Тверь, ул. Мира, д. 5",
                "40702810000000000001"
            ]
        );
        assert_eq!(read(Signer), "генеральный директор Лосев Пётр Ильич");
        assert!(card.wrong.is_empty() && card.rest.starts_with("наши"), "{card:?}");
    }

    #[test]
    fn one_wrong_digit_fails_the_checksum() {
        for (detail, right) in [
            (Inn, "7701234560"),
            (Inn, "500100732259"),
            (Ogrn, "1027700000008"),
            (Ogrn, "304500116000157"),
        ] {
            assert!(detail.is_valid(right), "{right}");
            assert!(!detail.is_valid(&format!("{}1", &right[..right.len() - 1])), "{right}");
        }
    }
}
