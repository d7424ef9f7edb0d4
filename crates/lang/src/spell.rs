//! Whole numbers in Russian words.

use crate::{Case, inflect::in_case, number::NAMES};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gender {
    Masculine,
    Feminine,
}

const SCALES: [(u64, [&str; 3], Gender); 3] = [
    (
        1_000_000_000,
        ["миллиард", "миллиарда", "миллиардов"],
        Gender::Masculine,
    ),
    (1_000_000, ["миллион", "миллиона", "миллионов"], Gender::Masculine),
    (1_000, ["тысяча", "тысячи", "тысяч"], Gender::Feminine),
];

/// Picks among a noun's forms after one, two and five: «рубль», «рубля», «рублей».
pub fn counted(count: u64, forms: [&str; 3]) -> &str {
    match (count % 100, count % 10) {
        (11..=14, _) => forms[2],
        (_, 1) => forms[0],
        (_, 2..=4) => forms[1],
        _ => forms[2],
    }
}

/// The same in the genitive: «одного дня», «двух дней», «пяти дней».
pub fn counted_genitive(count: u64, [_, few, many]: [&str; 3]) -> &str {
    counted(count, [few, many, many])
}

/// For a number below a trillion that counts things of this gender.
pub fn in_words(number: u64, gender: Gender, case: Case) -> String {
    let mut words = Vec::new();
    for (scale, forms, gender) in SCALES {
        let count = number / scale % 1000;
        if count > 0 {
            words.extend(below_thousand(count, gender, case));
            words.push(match (case, counted(count, forms)) {
                (Case::Genitive, _) => counted_genitive(count, forms).into(),
                (Case::Accusative, "тысяча") => "тысячу".into(),
                (_, form) => form.into(),
            });
        }
    }
    words.extend(below_thousand(number % 1000, gender, case));
    if number == 0 {
        in_case("ноль", case)
    } else {
        words.join(" ")
    }
}

fn below_thousand(number: u64, gender: Gender, case: Case) -> impl Iterator<Item = String> {
    let [small, tens, hundreds] = NAMES;
    let rest = number % 100;
    let parts = [
        (hundreds, (number / 100).checked_sub(1)),
        (tens, (rest / 10).checked_sub(2)),
        (
            small,
            Some(if rest < 20 { rest } else { rest % 10 }).filter(|units| *units > 0),
        ),
    ];
    let names = parts
        .into_iter()
        .filter_map(|(names, index)| names.split(' ').nth(index? as usize));
    names.map(move |name| match (name, gender, case) {
        ("один", Gender::Feminine, Case::Nominative) => "одна".into(),
        ("один", Gender::Feminine, Case::Accusative) => "одну".into(),
        ("один", Gender::Feminine, Case::Genitive) => "одной".into(),
        // The dictionary's first reading of it is the abbreviation «СТО».
        ("сто", _, Case::Genitive) => "ста".into(),
        (_, _, Case::Genitive) => in_case(name, case),
        ("два", Gender::Feminine, _) => "две".into(),
        _ => name.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::{Case::*, Gender::*, *};

    #[test]
    fn numerals_agree_in_gender_and_case() {
        for (number, gender, case, words) in [
            (
                2_021_112,
                Masculine,
                Nominative,
                "два миллиона двадцать одна тысяча сто двенадцать",
            ),
            (21, Feminine, Accusative, "двадцать одну"),
            (342, Masculine, Genitive, "трёхсот сорока двух"),
            (191, Masculine, Genitive, "ста девяноста одного"),
            (1_857, Masculine, Genitive, "одной тысячи восьмисот пятидесяти семи"),
            (0, Masculine, Nominative, "ноль"),
        ] {
            assert_eq!(in_words(number, gender, case), words);
        }
    }
}
