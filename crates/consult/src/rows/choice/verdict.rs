//! Whether the best rows are the item that was asked for, may be it, or are another.

use sufler_lang::Class;
use sufler_tables::{Fit, Need, Role, Term, Terms, Unit, Value};

use super::{Candidate, Choice, Chooser};
use crate::triggers::Cue;

/// A row is another item if the terms that it lacks outweigh those that it has by this much.
const MAX_MISSING_RATIO: f32 = 1.2;
/// An item's nearest rows are named only if they have this share of its terms.
const NEAR_SHARE: f32 = 0.3;
/// Terms that are less close than this on average were found through synonyms or outside the row's name.
const DIRECT: f32 = 0.9;
/// A higher price is more likely several that have run together.
const MAX_LIKELY_PRICE: f64 = 9e7;
const MAX_JUDGED_ROWS: usize = 20;
/// A name with more unasked words than this may have the asked ones by chance. In a list, fewer make it another thing.
const MAX_UNASKED_WORDS: usize = 8;
const MAX_UNASKED_IN_LIST: usize = 3;
/// So many terms in one row outweigh a word that the table doesn't know.
const MUCH_EVIDENCE: u32 = 3;

impl<'a> Chooser<'_, 'a> {
    pub(super) fn judge(&self, rows: &[Candidate]) -> Option<Choice<'a>> {
        let first = rows.first()?;
        let fit = first.fit;
        let (pick, counted, in_columns) = self.pick(first);
        let mut picks = vec![pick];
        picks.extend(rows[1..].iter().map(|row| self.pick(row).0));
        let required = self.focus.required;
        let missing = required.without(fit.found).without(counted);
        let is_word = |term: &usize| self.request.terms[*term].word().is_some();
        let is_only_described = !required.is_empty()
            && required.and(fit.found) == required.and(fit.only_described)
            && self.dataset(first).has(Role::Price);
        let has_word =
            required.and(fit.found).iter().any(|term| is_word(&term)) || !fit.found.and(self.focus.earlier).is_empty();
        let bearing = self
            .request
            .clauses
            .iter()
            .filter(|clause| !clause.terms.and(required).and(fit.found).is_empty());
        let in_bearing = bearing.fold(Terms::default(), |all, clause| all.or(clause.terms));
        let is_mostly_missing = self.weigh(missing.and(in_bearing))
            > MAX_MISSING_RATIO * self.weigh(fit.found.and(required.or(self.focus.preferred).or(self.focus.earlier)));
        // What narrows a single word, a name that another table has, or a number that a total should use, can't be passed over.
        let is_unaccounted = missing.iter().any(|term| match self.request.terms[term].word() {
            Some(word) if word.class == Class::Adjective && fit.found.and(required).count() < 2 => {
                fit.in_row.and(self.focus.preferred).is_empty()
            }
            Some(_) => self.request.is_capitalised(term) && self.lookups.iter().any(|lookup| lookup.knows(term)),
            None => self.request.has(Cue::Total),
        });
        let asked = required.and(fit.found);
        let is_indirect = fit.closeness < DIRECT * asked.count() as f32 || !missing.is_empty();
        let named = fit
            .in_name
            .and(required.or(self.focus.preferred).or(self.focus.earlier))
            .count() as usize;
        let unused_counts = self.focus.counts.without(counted).without(fit.found);
        let is_uncounted = unused_counts.iter().any(|term| self.request.is_a_count(term));
        // A word that the row lacks may be contradicted by one of its own, or may tell the rows apart.
        let may_be_replaced = !missing.is_empty()
            && !self.focus.wants_all
            && (rows.len() > 1
                || fit.unasked_words > 0 && (asked.count() < MUCH_EVIDENCE || fit.in_row.and(asked).count() < 2));
        let is_amount = |term: usize| matches!(self.request.terms[term].value(), Value::Number(_, Some(_)));
        let is_for_another_amount =
            fit.is_multiple() && asked.without(fit.exact).without(counted).iter().any(is_amount);
        let dataset = self.dataset(first);
        let mut prices = dataset
            .columns_of(Role::Price)
            .filter_map(|column| dataset.price(fit.row, column));
        let is_garbled = prices.any(|price| price.value > MAX_LIKELY_PRICE);
        // The name of a column that is not told says nothing of the row.
        let borne_out = fit.in_row.or(fit.in_group).or(fit.in_section).or(in_columns);
        let is_unnamed = !asked.is_empty() && asked.and(borne_out.or(fit.only_described)).is_empty();
        let used = borne_out.or(fit.only_described).or(counted);
        // «Высотой 5 метров» may be told in passing, and still rule out a row for 3 metres.
        let is_other_amount = |term: usize| is_amount(term) && self.is_other_figure(term, *first);
        let is_contradicted = self.request.own().without(used).iter().any(is_other_amount);
        let is_by_chance = fit.unasked_words > MAX_UNASKED_WORDS
            && !fit.has_head
            && fit.in_row.and(required).iter().all(|term| is_word(&term));
        let most_unasked = rows.iter().map(|row| row.fit.unasked_words).max().unwrap_or(0);
        Some(Choice {
            rivals: Vec::new(),
            is_weak: is_unaccounted
                || !self.focus.wants_all && (is_contradicted || is_by_chance)
                || is_unnamed
                || self.is_stray_follow_up(&fit, used)
                || is_uncounted
                || may_be_replaced
                || is_for_another_amount
                || is_garbled
                || rows.len() == 1
                    && !self.focus.wants_all
                    && is_indirect
                    && named > 0
                    && fit.unasked_words > named + 1,
            is_loose_list: rows.len() > 1
                && !self.focus.wants_all
                && (is_indirect
                    || most_unasked > MAX_UNASKED_IN_LIST
                    || fit.in_name.and(required).is_empty()
                    || picks[0].quantity.is_some()),
            is_other_item: is_only_described
                || is_mostly_missing
                || missing.iter().any(|term| self.conflicts(term, rows)),
            is_near: has_word && self.weigh(required.and(fit.found)) >= NEAR_SHARE * self.weigh(required),
            used: fit.in_row.or(fit.in_group).or(in_columns).or(fit.found.and(required)),
            unknown: missing
                .iter()
                .filter(|term| !self.lookups[first.source].knows(*term) || !is_word(term))
                .collect(),
            picks,
            fit,
            missing,
        })
    }

    /// A follow-up has so few words that each figure and unit in it must count: «а за месяц?». One that has no subject of
    /// its own, such as «а по телу?», must keep something of the earlier one.
    fn is_stray_follow_up(&self, fit: &Fit, used: Terms) -> bool {
        let request = self.request;
        if request.earlier.is_empty() || self.focus.wants_all {
            return false;
        }
        let own = request.own().without(request.with_need(request.own(), Need::Generic));
        let has_unused_figure = own
            .without(used)
            .iter()
            .any(|term| request.terms[term].word().is_none());
        let has_subject = own.iter().any(|term| request.is_subject(term));
        let is_unrelated = fit.found.and(request.earlier).is_empty() && fit.unasked_words > 0;
        has_unused_figure && request.roles.is_empty() || is_unrelated && !has_subject
    }

    /// A term that a row lacks is harmless if the row is only more general than the question. It is not if the row has
    /// something else in the term's place: «ремень генератора» is no «ремень ГРМ».
    fn conflicts(&self, place: usize, rows: &[Candidate]) -> bool {
        let terms = &self.request.terms;
        let Candidate { source, fit } = rows[0];
        let lookup = &self.lookups[source];
        let found = self.focus.required.and(fit.found);
        let Some(word) = terms[place].word() else {
            return found.is_empty() || self.is_other_figure(place, rows[0]);
        };
        let Some(clause) = self.request.clauses.iter().find(|clause| clause.terms.has(place)) else {
            return false;
        };
        let mates = clause.terms.and(found);
        let is_noun = matches!(word.class, Class::Noun | Class::Name);
        let has_other_head = !fit.has_head && fit.unasked_words > 0;
        let has_code = fit
            .in_row
            .and(fit.exact)
            .iter()
            .any(|term| terms[term].tokens[0].is_code && terms[term].tokens[0].span.len() > 2);
        let evidence = found
            .or(fit.in_name.and(self.focus.preferred.or(self.focus.earlier)))
            .count();
        // Much else points to this one row, so the word is the user's own for one of the row's.
        let is_reworded = rows.len() == 1
            && evidence >= MUCH_EVIDENCE
            && (has_code || !lookup.knows(place) && word.class != Class::Name);
        if mates.is_empty() {
            return clause.asks && (is_noun || has_other_head) && !is_reworded || found.is_empty();
        }
        let before = mates.iter().filter(|other| *other < place).last();
        let after = mates.iter().find(|other| *other > place);
        let is_replaced = |row: &Candidate| {
            let near = self.lookups[row.source].neighbours(row.fit.row);
            let either = near.before_unasked.or(near.after_unasked);
            // An adjective may stand on either side of its noun, and a verb's noun anywhere before its object.
            match word.class {
                Class::Adjective => after.or(before).is_some_and(|noun| either.has(noun)),
                Class::Verb => !terms[place].synonyms.is_empty() && !row.fit.has_head && row.fit.unasked_words > 0,
                _ => before.map_or(after.is_some_and(|next| near.after_unasked.has(next)), |last| {
                    near.before_unasked.has(last)
                }),
            }
        };
        let has_figure = fit.in_row.and(found).iter().any(|term| terms[term].word().is_none());
        let is_head = is_noun && before.is_none() && evidence < 2;
        // Rows that differ only outside their names are told apart by something that the term may well be.
        let are_namesakes = rows.len() > 1 && fit.unasked_words == 0 && word.class != Class::Verb;

        let is_replaced = !is_reworded && rows.iter().take(MAX_JUDGED_ROWS).any(is_replaced);
        is_replaced
            || are_namesakes
            || is_head
            || word.class != Class::Verb && lookup.knows(place) && !has_figure && evidence < 2
    }

    fn is_other_figure(&self, place: usize, row: Candidate) -> bool {
        let term = &self.request.terms[place];
        let is_days = |value: Value| matches!(value, Value::Days(_));
        let is_rival = |own: &Value| {
            is_days(*own) == is_days(term.value())
                && own
                    .unit()
                    .zip(term.value().unit())
                    .is_none_or(|(own, asked)| own.kind == asked.kind)
        };
        let is_size_or_code = term.tokens.len() > 1 || term.tokens[0].is_code;
        is_size_or_code
            || self.lookups[row.source]
                .unasked_figures(row.fit.row)
                .iter()
                .any(is_rival)
            || self.has_rival_columns(row, term)
    }

    /// Tells whether the prices are by sizes or bands, none of which has the term.
    pub(super) fn has_rival_columns(&self, row: Candidate, term: &Term) -> bool {
        let dataset = self.dataset(&row);
        let is_rival = |column: usize| {
            let values = sufler_tables::tokens(&dataset.columns[column].label)
                .into_iter()
                .map(|token| token.value);
            values
                .filter(|value| matches!(value, Value::Number(..) | Value::Band(..)))
                .filter(|value| !term.is_count || value.unit().is_none_or(Unit::counts_things))
                .any(|own| {
                    own.unit()
                        .zip(term.value().unit())
                        .is_none_or(|(own, asked)| own.kind == asked.kind)
                })
        };
        dataset
            .columns_of(Role::Price)
            .filter(|column| is_rival(*column))
            .count()
            > 1
    }
}
