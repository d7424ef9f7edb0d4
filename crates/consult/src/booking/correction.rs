//! Correcting a phone by a few of its digits: «не 67, а 76», «на конце 21».

use sufler_lang::phones;

const MOST_DIGITS: usize = 4;

const RUSSIA: &str = "+7";

/// The part of a phone that a message speaks of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    AreaCode,
    End,
}

/// The corrected number, if the message's digits allow just one.
pub(super) fn corrected(phone: &str, text: &str, part: Option<Part>) -> Option<String> {
    // «47 09» and «47-09» are one run of digits, and only words or commas part two.
    let joined = text.replace(['-', ' '], "");
    let groups: Vec<&str> = joined
        .split(|c: char| !c.is_ascii_digit())
        .filter(|group| !group.is_empty())
        .collect();
    let (at, digits) = match groups[..] {
        [first, second] if first.len() == second.len() => {
            let ending = |group: &str| phone.strip_suffix(group).map(str::len);
            let only_place = |group: &str| {
                phone
                    .find(group)
                    .filter(|at| Some(*at) == phone.rfind(group) && group.len() > 1)
            };
            let places = if ending(first).is_some() || ending(second).is_some() {
                [first, second].map(ending)
            } else {
                [first, second].map(only_place)
            };
            match places {
                [Some(at), None] => (at, second),
                [None, Some(at)] => (at, first),
                _ => return None,
            }
        }
        [code] if part == Some(Part::AreaCode) && code.len() == 3 && phone.starts_with(RUSSIA) => (RUSSIA.len(), code),
        [only] if part == Some(Part::End) => (phone.len().checked_sub(only.len())?, only),
        _ => return None,
    };
    if digits.len() > MOST_DIGITS {
        return None;
    }
    let number = format!("{}{digits}{}", phone.get(..at)?, phone.get(at + digits.len()..)?);
    phones(&number).pop()?.number.filter(|number| number != phone)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_digits_correct_a_phone_only_where_their_place_is_plain() {
        for (text, part, expected) in [
            ("не 62, а 26", None, Some("+79214041726")),
            ("код 911, а не 921", None, Some("+79114041762")),
            ("код 911", Some(Part::AreaCode), Some("+79114041762")),
            ("на конце 17-63", Some(Part::End), Some("+79214041763")),
            ("на конце 17 63", Some(Part::End), Some("+79214041763")),
            ("там 55", None, None),
            ("не 4, а 5", None, None),
        ] {
            assert_eq!(corrected("+79214041762", text, part).as_deref(), expected, "{text}");
        }
    }
}
