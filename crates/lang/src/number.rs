//! Numerals, in figures and in words.

use std::{collections::HashMap, sync::LazyLock};

use crate::{Unit, Word};

const SMALL: &str = "ноль один два три четыре пять шесть семь восемь девять десять одиннадцать двенадцать тринадцать \
    четырнадцать пятнадцать шестнадцать семнадцать восемнадцать девятнадцать";
const TENS: &str = "двадцать тридцать сорок пятьдесят шестьдесят семьдесят восемьдесят девяносто";
const HUNDREDS: &str = "сто двести триста четыреста пятьсот шестьсот семьсот восемьсот девятьсот";
const COLLECTIVE: &str = "двое трое четверо пятеро шестеро семеро";
const ORDINAL: &str = "первый второй третий четвертый пятый шестой седьмой восьмой девятый десятый одиннадцатый \
    двенадцатый тринадцатый четырнадцатый пятнадцатый шестнадцатый семнадцатый восемнадцатый девятнадцатый двадцатый";
const ENGLISH_SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
    fifteen sixteen seventeen eighteen nineteen";
const ENGLISH_TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";

/// The words that numbers are spelt with: from zero, from twenty, and from a hundred.
pub(crate) const NAMES: [&str; 3] = [SMALL, TENS, HUNDREDS];

/// Each series with its first value and its step.
const SERIES: &[(&str, f64, f64)] = &[
    (SMALL, 0.0, 1.0),
    (TENS, 20.0, 10.0),
    (HUNDREDS, 100.0, 100.0),
    (COLLECTIVE, 2.0, 1.0),
    (ORDINAL, 1.0, 1.0),
    ("тридцатый", 30.0, 0.0),
    (
        "first second third fourth fifth sixth seventh eighth ninth tenth",
        1.0,
        1.0,
    ),
    ("полмиллиона полумиллиона полляма", 5e5, 0.0),
    ("пятерка пяток", 5.0, 0.0),
    ("тройка", 3.0, 0.0),
    ("дюжина", 12.0, 0.0),
    ("десятка десяток", 10.0, 0.0),
    ("сотня", 100.0, 0.0),
    ("полтора полторы", 1.5, 0.0),
    (ENGLISH_SMALL, 0.0, 1.0),
    (ENGLISH_TENS, 20.0, 10.0),
];

const SCALES: &[(&[&str], f64)] = &[
    (
        &[
            "тысяча",
            "тыс",
            "тыща",
            "тыщ",
            "тысч",
            "тыр",
            "тыров",
            "косарь",
            "thousand",
        ],
        1e3,
    ),
    (&["миллион", "млн", "лям", "ляма", "лямов", "мильон", "million"], 1e6),
    (&["миллиард", "млрд", "billion"], 1e9),
];

fn spelt(word: &Word) -> Option<f64> {
    static VALUES: LazyLock<HashMap<&str, f64>> = LazyLock::new(|| {
        let mut values = HashMap::new();
        for (names, first, step) in SERIES {
            for (place, name) in names.split(' ').enumerate() {
                values.entry(name).or_insert(first + step * place as f64);
            }
        }
        values
    });
    // Only the likeliest lemma counts: «семью» is a family far more often than it is seven.
    VALUES.get(word.form.as_str()).or(VALUES.get(word.lemma())).copied()
}

fn scale(word: &Word) -> Option<f64> {
    SCALES
        .iter()
        .find(|(names, _)| word.is_any(names))
        .map(|(_, scale)| *scale)
}

/// The number that `words` start with, and how many words it takes.
pub fn leading_number(words: &[Word]) -> Option<(f64, usize)> {
    // `group` is the part below a thousand; `room` is the size that the next word must stay under to extend it.
    let (mut total, mut group, mut room, mut last_scale, mut taken) = (0.0, None, f64::INFINITY, f64::INFINITY, 0);
    for word in words {
        let figures = word.form.starts_with(|c: char| c.is_ascii_digit());
        let value = if figures {
            word.form.parse().ok().filter(|_| group.is_none())
        } else {
            spelt(word)
        };
        // In «380 тысяч одним платежом» the last numeral counts something else.
        let counts_next = total > 0.0
            && (["одним", "одной", "двумя", "тремя", "четырьмя"].contains(&&*word.form)
                || words.get(taken + 1).is_some_and(|next| {
                    next.is_any(&["раз", "платеж", "часть", "этап", "транш", "процент"])
                        || Unit::named_by(next).is_some_and(|unit| unit.minutes().is_some() && unit != Unit::Years)
                }));
        let mixes_spellings =
            total > 0.0 && last_scale < 1e6 && figures != words[0].form.starts_with(|c: char| c.is_ascii_digit());
        if let Some(value) = value.filter(|value| *value < room && !counts_next && !mixes_spellings) {
            group = Some(group.unwrap_or(0.0) + value);
            room = match value {
                _ if figures => 0.0,
                100.0.. => 100.0,
                20.0.. => 10.0,
                _ => 0.0,
            };
        } else if word.form == "hundred" && group.is_none_or(|group| group < 100.0) {
            (group, room) = (Some(group.unwrap_or(1.0) * 100.0), 100.0);
        } else if let Some(scale) = scale(word).filter(|scale| *scale < last_scale) {
            total += group.take().unwrap_or(1.0) * scale;
            (room, last_scale) = (1000.0, scale);
        } else if word.form == "с" && group.is_some() && words.get(taken + 1).is_some_and(|next| next.is("половина"))
        {
            let scale = words.get(taken + 2).and_then(scale);
            return Some((
                total + (group? + 0.5) * scale.unwrap_or(1.0),
                taken + 2 + usize::from(scale.is_some()),
            ));
        } else {
            break;
        }
        taken += 1;
    }
    // «Миллион двести» leaves its «тысяч» unsaid.
    let elided = last_scale == 1e6 && group >= Some(20.0) && !words.get(taken).is_some_and(|next| next.is("рубль"));
    (taken > 0).then(|| (total + group.unwrap_or(0.0) * if elided { 1e3 } else { 1.0 }, taken))
}
