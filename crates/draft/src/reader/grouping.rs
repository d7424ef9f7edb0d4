//! Telling which cells of a message belong to one record: which price is whose, and which date is which payment's.
//!
//! Each cell starts alone. Neighbours are then joined, across the weakest boundaries first, unless one record can't
//! hold them both.

use sufler_lang::{Class, words};

use super::{Tagged, statements::Statement};
use crate::term::ValueType;

/// The strength of a boundary between clauses. A conjunction adds one, and so does the end of a sentence, twice.
const BETWEEN_CLAUSES: usize = 2;

/// The cells must be of one kind of record, and in the order of their words.
pub(super) fn group<'a>(cells: Vec<Statement<'a>>, tagged: &Tagged) -> Vec<Vec<Statement<'a>>> {
    let mut strengths: Vec<usize> = cells
        .windows(2)
        .map(|pair| strength(&pair[0], &pair[1], tagged))
        .collect();
    let mut groups: Vec<Vec<Statement<'a>>> = cells.into_iter().map(|cell| vec![cell]).collect();
    for level in 0..=strengths.iter().copied().max().unwrap_or_default() {
        let mut at = 0;
        while at < strengths.len() {
            if strengths[at] == level && fit(&groups[at], &groups[at + 1], level, tagged) {
                strengths.remove(at);
                let later = groups.remove(at + 1);
                groups[at].extend(later);
            } else {
                at += 1;
            }
        }
    }
    groups
}

fn strength(earlier: &Statement<'_>, later: &Statement<'_>, tagged: &Tagged) -> usize {
    let gap = &tagged.text[earlier.span.bytes.end.min(later.span.bytes.start)..later.span.bytes.start];
    let clauses = tagged.clause_index(later.span.bytes.start) - tagged.clause_index(earlier.span.bytes.start);
    let has_conjunction = words(gap).iter().any(|word| word.is_conjunction()) || gap.contains('+');
    let ends_sentence = clauses > 0 && gap.contains(['.', ';', '\n', '!']);
    BETWEEN_CLAUSES * clauses.min(2) + usize::from(has_conjunction) + 2 * usize::from(ends_sentence)
}

fn fit(earlier: &[Statement<'_>], later: &[Statement<'_>], strength: usize, tagged: &Tagged) -> bool {
    let has_own_subject = later.first().is_some_and(|first| {
        let clause = &tagged.clauses[tagged.clause_index(first.span.bytes.start)];
        words(
            tagged
                .text
                .get(clause.start..first.span.bytes.start)
                .unwrap_or_default(),
        )
        .iter()
        .any(|word| word.class == Class::Noun)
    });
    // An item may have several details, and a choice may be said twice.
    let clashes = |a: &Statement<'_>, b: &Statement<'_>| {
        let is_repeated = a.term.id == b.term.id
            && (a.term.id == "item.detail" || a.value == b.value && !a.value.is_figure() && strength < BETWEEN_CLAUSES);
        a.term.excludes(b.term) && !is_repeated && !is_refinement(a, b, strength)
    };
    let opens = strength >= BETWEEN_CLAUSES && later.first().is_some_and(|first| first.term.opens);
    let is_opened = earlier.iter().any(|cell| cell.value.is_figure()) || earlier.iter().any(|cell| cell.term.opens);
    let continues = later.len() == 1
        && later[0].term.id == "pay.kind"
        && earlier.iter().all(|cell| !cell.term.opens)
        && later[0].value.is("advance");
    let is_aside =
        strength >= BETWEEN_CLAUSES && later.iter().all(|cell| cell.term.id == "pay.when") && has_own_subject;
    // A party that is named at the end of one sentence doesn't pay the penalty of the next.
    let is_stray =
        strength >= 2 * BETWEEN_CLAUSES && earlier.iter().all(|cell| cell.term.value_type == ValueType::Side);
    let starts_another = opens && is_opened && !continues || is_stray;
    !is_aside && !starts_another && earlier.iter().all(|a| later.iter().all(|b| !clashes(a, b)))
}

/// In «оплата авансом», «остаток в рассрочку» and «когда закончим демонтаж», the second only says more of the first.
fn is_refinement(a: &Statement<'_>, b: &Statement<'_>, strength: usize) -> bool {
    let is_near = b.span.bytes.start.abs_diff(a.span.bytes.end) <= NEAR_BYTES || strength == 0 && a.value.is("main");
    is_near
        && (a.term.id == "pay.when" && b.term.id == "pay.stage"
            || a.value.is("main") && !b.value.is("rest")
            || a.value.is("rest") && (b.value.is("instalment") || b.value.is("main")))
}

/// This is about two words.
const NEAR_BYTES: usize = 24;
