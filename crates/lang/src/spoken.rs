//! Amounts as people say them in passing, where a unit alone means one of it: «на год», «через часик».

use crate::{Amount, Unit, Word, amounts};

/// [`amounts`], and also units of time with no figure, and sums whose currency comes first: «рублей сто».
/// Neighbouring lengths of time are added up: «час 55 минут».
pub fn spoken_amounts(text: &str, words: &[Word]) -> Vec<Amount> {
    let mut found = amounts(text, words);
    for (at, word) in words.iter().enumerate() {
        let Some(unit) = Unit::named_by(word).filter(|_| !found.iter().any(|amount| amount.words.contains(&at))) else {
            continue;
        };
        if unit.minutes().is_some() && word.form.chars().count() > 2 {
            let halved = at > 0 && words[at - 1].form == "пол";
            found.push(Amount {
                value: if halved { 0.5 } else { 1.0 },
                unit,
                words: at - usize::from(halved)..at + 1,
            });
        } else if unit.is_money()
            && let Some(bare) = found.iter_mut().find(|amount| {
                amount.unit == Unit::Other && amount.words.start == at + 1 && text[word.span.end..].starts_with(' ')
            })
        {
            (bare.unit, bare.words.start) = (unit, at);
        }
    }
    found.sort_by_key(|amount| amount.words.start);
    // «Один точка пять».
    found.dedup_by(|fraction, whole| {
        let is_decimal = whole.unit == Unit::Other
            && fraction.words.start == whole.words.end + 1
            && words[whole.words.end].is_any(&["точка", "запятая", "point"]);
        let Some(value) = format!("{}.{}", whole.value, fraction.value)
            .parse()
            .ok()
            .filter(|_| is_decimal)
        else {
            return false;
        };
        *whole = Amount {
            value,
            unit: fraction.unit,
            words: whole.words.start..fraction.words.end,
        };
        true
    });
    for amount in &mut found {
        let first = &words[amount.words.start];
        let sign = text[..first.span.start]
            .rsplit(char::is_whitespace)
            .next()
            .unwrap_or_default();
        if sign.trim_start_matches(['-', '−']) == "." && !first.form.contains('.') {
            amount.value /= 10_f64.powi(first.form.len() as i32);
        }
        if ["-", "−", "-."].contains(&sign)
            || amount.words.start > 0 && words[amount.words.start - 1].is_any(&["минус", "minus"])
        {
            amount.value = -amount.value;
        }
    }
    found.dedup_by(|next, first| {
        let touches = first.words.end == next.words.start
            && text[words[first.words.end - 1].span.end..words[next.words.start].span.start]
                .trim()
                .is_empty();
        let ratio = first
            .unit
            .minutes()
            .zip(next.unit.minutes())
            .map(|(long, short)| long / short);
        let Some(ratio) = ratio.filter(|ratio| touches && *ratio > next.value && next.words.len() > 1) else {
            return false;
        };
        *first = Amount {
            value: first.value * ratio + next.value,
            unit: next.unit,
            words: first.words.start..next.words.end,
        };
        true
    });
    found
}

#[cfg(test)]
mod tests {
    use super::{Unit::*, *};

    #[test]
    fn slang_and_lone_units_are_read() {
        for (text, expected) in [
            ("120к за год", vec![(120e3, Other), (1.0, Years)]),
            (
                "два ляма двести, 15 т.р., рублей 10",
                vec![(2.2e6, Other), (15e3, Roubles), (10.0, Roubles)],
            ),
            ("1,2М и 40 м", vec![(1.2e6, Other), (40.0, Other)]),
            ("на пол года, год 3 месяца", vec![(0.5, Years), (15.0, Months)]),
            (
                "минус 3, .5, два точка пять",
                vec![(-3.0, Other), (0.5, Other), (2.5, Other)],
            ),
            ("380 тыс одним платежом", vec![(380e3, Other), (1.0, Other)]),
            ("5 к нам", vec![(5.0, Other)]),
        ] {
            let found = spoken_amounts(text, &crate::words(text));
            assert_eq!(
                found
                    .iter()
                    .map(|amount| (amount.value, amount.unit))
                    .collect::<Vec<_>>(),
                expected,
                "{text}"
            );
        }
    }
}
