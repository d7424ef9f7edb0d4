//! A figure must be in the source, and there it must belong to the same thing.

use sufler_lang::{Amount, Class, Unit};

use super::{Fault, statement::Statement};

/// Words that change what a figure means: «рабочих» days, «за час», the month of a date.
fn is_qualifier(statement: &Statement, word: usize) -> bool {
    let per = word > 0 && statement.words[word - 1].is_any(&["каждый", "в", "за", "полный", "per", "a"]);
    match Unit::named_by(&statement.words[word]) {
        Some(Unit::Date) => !statement.words[word].is("число"),
        Some(unit) => per && unit.minutes().is_some() && !statement.in_amount(word),
        None => statement.in_amount(word) && statement.words[word].is_any(&["рабочий", "календарный", "банковский"]),
    }
}

pub(super) fn check(
    said: &Statement,
    source: &[Statement],
    labels: &Statement,
    question: &Statement,
) -> Result<(), Fault> {
    let figures: Vec<(&Statement, &Amount)> = source
        .iter()
        .flat_map(|statement| statement.amounts.iter().map(move |amount| (statement, amount)))
        .collect();
    for amount in &said.amounts {
        let fault = |word: usize| Fault::Figure(said.words[word].form.clone());
        let (own, others): (Vec<_>, Vec<_>) = figures
            .iter()
            .copied()
            .partition(|(_, known)| known.agrees_with(amount));
        if own.is_empty() {
            let is_given = labels
                .amounts
                .iter()
                .chain(&question.amounts)
                .any(|known| known.agrees_with(amount))
                || is_own_count(said, amount, source)
                || is_date_in(said, amount, source)
                || is_frequency_in(said, amount, source);
            // The user's own figure may be repeated, but not confirmed as the price.
            let as_price = word_before(said, amount).is_some_and(|word| word.is_any(&["стоить", "составлять", "cost"]))
                && !said.is_negative();
            if is_given && !as_price {
                continue;
            } else {
                return Err(fault(amount.words.start));
            }
        }

        let is_turned = |(statement, known): &(&Statement, &Amount)| {
            let bounds = word_before(said, amount).zip(word_before(statement, known));
            amount.unit.is_money()
                && bounds.is_some_and(|(a, b)| matches!((&*a.form, &*b.form), ("от", "до") | ("до", "от")))
        };
        if own.iter().all(is_turned) {
            return Err(fault(amount.words.start));
        }

        let nearby = (0..said.words.len()).filter(|&word| said.clauses[word] == said.clauses[amount.words.start]);
        let has = |statement: &Statement, word: usize| {
            let mut places =
                (0..statement.words.len()).filter(|&place| statement.words[place].is_kin_of(&said.words[word]));
            places.any(|place| said.in_amount(word) || !statement.in_amount(place))
                || is_equal_span(said, word, statement)
        };
        let is_foreign = |word: &usize| !own.iter().any(|(statement, _)| has(statement, *word));
        let other_measure = per(said, amount).filter(|&word| {
            own.iter().all(|(statement, known)| {
                per(statement, known).is_some_and(|place| !statement.places_of(said, word).any(|found| found == place))
            })
        });
        if let Some(word) = nearby
            .filter(|&word| is_qualifier(said, word))
            .find(is_foreign)
            .or(other_measure)
        {
            return Err(fault(word));
        }

        let alike = |known: &Amount| {
            known.unit == amount.unit || known.unit.minutes().is_some() && amount.unit.minutes().is_some()
        };
        if amount.unit == Unit::Other && !own.iter().any(|(_, known)| known.unit == Unit::Other) {
            continue;
        }
        let fit =
            |(statement, known): &(&Statement, &Amount)| affinity((said, amount), (statement, known), source, labels);
        let best_own = own.iter().map(fit).fold(0.0, f32::max);
        let rivals = others.iter().filter(|(_, known)| {
            alike(known)
                && !said.amounts.iter().any(|other| {
                    other.agrees_with(known) && said.clauses[other.words.start] == said.clauses[amount.words.start]
                })
        });
        if rivals.map(fit).any(|rival| rival > best_own * RATIO + MARGIN) {
            return Err(fault(amount.words.start));
        }
    }
    Ok(())
}

fn word_before<'a>(statement: &'a Statement, amount: &Amount) -> Option<&'a sufler_lang::Word> {
    statement.words.get(amount.words.start.checked_sub(1)?)
}

/// What a price is for: the «челюсть» of «5 000 ₽ за одну челюсть».
fn per(statement: &Statement, amount: &Amount) -> Option<usize> {
    let at = amount.words.end;
    statement
        .words
        .get(at)
        .filter(|word| amount.unit.is_money() && word.is_any(&["за", "per"]))?;
    (at + 1..statement.words.len())
        .take(3)
        .find(|&word| statement.words[word].class == Class::Noun)
}

/// How much better another figure of the source must fit the reply's words, for the reply to have mixed them up.
const RATIO: f32 = 1.5;
const MARGIN: f32 = 0.5;

/// How many of the words around a reply's figure stand around a source's figure. A word that is rare in the source,
/// or in the figure's own clause, counts for more.
fn affinity(
    (said, amount): (&Statement, &Amount),
    (statement, known): (&Statement, &Amount),
    source: &[Statement],
    labels: &Statement,
) -> f32 {
    let weight = |word: usize| {
        let likeness = |place: usize| {
            if statement.words[place].is_kin_of(&said.words[word]) {
                1.0
            } else {
                0.5
            }
        };
        let there = statement
            .places_of(said, word)
            .map(|place| likeness(place) * belonging(statement, known, place))
            .fold(0.0, f32::max);
        let spread = source
            .iter()
            .flat_map(|other| &other.words)
            .filter(|other| other.is_kin_of(&said.words[word]))
            .count()
            .max(1);
        // The file's own subject fits all its figures alike.
        let is_topic = labels.words.iter().any(|label| label.is_kin_of(&said.words[word]));
        let kind = if is_topic || said.words[word].class == Class::Verb || said.words[word].is_abstract() {
            0.3
        } else {
            1.0
        };
        kind * belonging(said, amount, word) * there / (spread as f32).sqrt()
    };
    (0..said.words.len())
        .filter(|&word| {
            said.words[word].is_content()
                && !amount.words.contains(&word)
                && Unit::named_by(&said.words[word]).is_none()
                && !said.words[word].is("раз")
        })
        .map(weight)
        .sum()
}

/// 1 for a word in the figure's clause, nothing for one in a like figure's, and something for the rest.
fn belonging(statement: &Statement, amount: &Amount, word: usize) -> f32 {
    let clause = statement.clauses[word];
    let mut alike = statement.amounts.iter().filter(|other| other.unit == amount.unit);
    match alike.clone().count() {
        _ if clause == statement.clauses[amount.words.start] => 1.0,
        1 => 0.8,
        _ if alike.any(|other| statement.clauses[other.words.start] == clause) => 0.0,
        _ => 0.5,
    }
}

/// «раз в год» beside a source's «12 месяцев».
fn is_equal_span(said: &Statement, word: usize, source: &Statement) -> bool {
    let one = Unit::named_by(&said.words[word])
        .filter(|unit| unit.minutes().is_some())
        .map(|unit| Amount {
            value: 1.0,
            unit,
            words: 0..0,
        });
    one.is_some_and(|one| {
        source
            .amounts
            .iter()
            .any(|known| known.unit != Unit::Other && known.agrees_with(&one))
    })
}

/// «в трёх случаях»: a count in words, of something that the source doesn't count.
fn is_own_count(said: &Statement, amount: &Amount, source: &[Statement]) -> bool {
    let is_small_word = amount.unit == Unit::Other
        && amount.value <= 10.0
        && said.words[amount.words.start].form.starts_with(char::is_alphabetic);
    is_small_word
        && source
            .iter()
            .flat_map(|statement| &statement.amounts)
            .all(|known| !matches!(known.unit, Unit::Other | Unit::Clock))
}

/// «дважды в год» beside a source's «раз в 6 месяцев».
fn is_frequency_in(said: &Statement, amount: &Amount, source: &[Statement]) -> bool {
    let period = said.words[amount.words.end..]
        .iter()
        .take(3)
        .find_map(Unit::named_by)
        .filter(|_| amount.unit == Unit::Other);
    let interval = period.map(|unit| Amount {
        value: amount.value.recip(),
        unit,
        words: 0..0,
    });
    interval.is_some_and(|interval| {
        source
            .iter()
            .flat_map(|statement| &statement.amounts)
            .any(|known| known.agrees_with(&interval))
    })
}

/// «31.12.2027» beside a source's «31 декабря 2027».
fn is_date_in(said: &Statement, amount: &Amount, source: &[Statement]) -> bool {
    let parts: Vec<usize> = said.words[amount.words.start]
        .form
        .split('.')
        .filter_map(|part| part.parse().ok())
        .collect();
    let [day, month, year] = parts[..] else { return false };
    let is_it = |words: &[sufler_lang::Word]| {
        words[0].form.parse() == Ok(day)
            && sufler_lang::month(&words[1]) == Some(month)
            && words[2].form.parse() == Ok(year)
    };
    source.iter().any(|statement| statement.words.windows(3).any(is_it))
}
