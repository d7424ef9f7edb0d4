//! Which rows some terms name. `verdict` says whether those are what was asked for, and `columns` what to tell of them.

mod columns;
mod verdict;

use sufler_lang::Class;
use sufler_tables::{Dataset, Fit, Lookup, Need, Role, Term, Terms, Value};

use super::{Pick, Source, Tables, request::Request};

/// Rows whose closeness differs by less than this fit equally, before and after the optional words have their say.
const ROUGHLY: f32 = 0.25;
const NEARLY: f32 = 0.06;
/// A term that only one row has weighs this much more than one that all have.
const RARITY: f32 = 0.5;
const IN_DESCRIPTION: f32 = 0.6;
const UNASKED_COST: f32 = 0.35;
/// A row that has other terms of the question, and fits less well by less than this, may be the one that is meant.
const RIVAL_MARGIN: f32 = 0.4;
const MAX_RIVALS: usize = 3;
/// A name with more words than this that were not asked for is another thing than a plain one.
const MAX_UNASKED_IN_VARIANT: usize = 3;

/// The parts that a request's terms play for one item.
#[derive(Clone, Copy, Default)]
pub(super) struct Focus {
    pub(super) required: Terms,
    /// These choose among the rows that have the required ones, and `earlier` among those that are left.
    pub(super) preferred: Terms,
    pub(super) earlier: Terms,
    /// The numbers that may say how many are wanted.
    pub(super) counts: Terms,
    /// Whether every fitting row is wanted, and not just the plainest.
    pub(super) wants_all: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    source: usize,
    pub(super) fit: Fit,
}

/// The best rows for a focus.
pub(super) struct Choice<'a> {
    pub(super) picks: Vec<Pick<'a>>,
    /// The rows that another reading of the question would give.
    pub(super) rivals: Vec<Pick<'a>>,
    /// Whether its rows leave too much of the question unused, or have too much of their own, to be told as the answer.
    pub(super) is_weak: bool,
    /// Whether it has several rows and they fit only loosely, so that the user should choose.
    pub(super) is_loose_list: bool,
    /// That of the first row.
    pub(super) fit: Fit,
    /// The required terms that it lacks, less those that count it.
    pub(super) missing: Terms,
    /// Those of them that its table has nowhere.
    pub(super) unknown: Terms,
    /// Whether the missing terms make it another item than the one asked for.
    pub(super) is_other_item: bool,
    /// Whether it has enough of the terms to be named as the nearest.
    pub(super) is_near: bool,

    /// The terms that its row and its chosen columns have.
    pub(super) used: Terms,
}

fn keep_best(candidates: &mut Vec<Candidate>, tolerance: f32, score: impl Fn(&Candidate) -> f32) {
    let best = candidates.iter().map(&score).fold(f32::MIN, f32::max);
    candidates.retain(|candidate| score(candidate) >= best - tolerance);
}

fn weight(term: &Term) -> f32 {
    match term.word().map(|word| word.class) {
        None => 1.1,
        Some(Class::Noun | Class::Name) => 1.0,
        _ => 0.9,
    }
}

pub(super) struct Chooser<'r, 'a> {
    request: &'r Request,
    focus: Focus,
    sources: &'r [Source<'a>],
    lookups: Vec<Lookup<'a>>,
    /// The table of the row that was told last, if the message follows that up.
    last_table: Option<&'a Dataset>,
}

impl<'r, 'a> Chooser<'r, 'a> {
    pub(super) fn new(tables: &'r Tables<'a>, request: &'r Request, focus: Focus) -> Self {
        let mut terms = request.terms.clone();
        let in_focus = focus.required.or(focus.preferred).or(focus.earlier);
        for (place, term) in terms.iter_mut().enumerate() {
            term.need = match term.need {
                _ if focus.required.has(place) => Need::Required,
                Need::Generic => Need::Generic,
                _ if in_focus.has(place) => Need::Preferred,
                _ => Need::Unwanted,
            };
        }
        let lookups = tables
            .sources
            .iter()
            .map(|source| Lookup::new(&source.table.dataset, &terms))
            .collect();
        Self {
            request,
            focus,
            sources: &tables.sources,
            lookups,
            last_table: tables
                .told()
                .last()
                .map(Pick::dataset)
                .filter(|_| !focus.earlier.is_empty()),
        }
    }

    fn dataset(&self, candidate: &Candidate) -> &'a Dataset {
        &self.sources[candidate.source].table.dataset
    }

    pub(super) fn weigh(&self, terms: Terms) -> f32 {
        terms.iter().map(|term| weight(&self.request.terms[term])).sum()
    }

    /// Gives every row that has a required term.
    pub(super) fn candidates(&self) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for (source, lookup) in self.lookups.iter().enumerate() {
            candidates.extend(
                lookup
                    .fits(self.focus.required)
                    .into_iter()
                    .map(|fit| Candidate { source, fit }),
            );
        }
        candidates
    }

    /// Gives the rows in the order of their fit, for a model to choose from.
    pub(super) fn ranked(&self, limit: usize) -> Vec<Pick<'a>> {
        let mut candidates = self.candidates();
        let optional = self.focus.preferred.or(self.focus.earlier);
        let score = |Candidate { fit, .. }: &Candidate| {
            fit.closeness + 0.5 * self.weigh(fit.found.and(optional)) - 0.02 * fit.unasked as f32
        };
        candidates.sort_by(|a, b| score(b).total_cmp(&score(a)));
        candidates
            .iter()
            .take(limit)
            .map(|candidate| self.pick(candidate).0)
            .collect()
    }

    /// Each rule keeps the rows that are best by it, and the next one chooses among those.
    pub(super) fn choose(&self) -> Option<Choice<'a>> {
        let Focus {
            required,
            preferred,
            earlier,
            wants_all,
            ..
        } = self.focus;
        let mut rows = self.candidates();
        let asks_price = self.request.asks_price;
        let named = |fit: &Fit, terms: Terms| {
            self.weigh(fit.found.and(terms)) + 0.2 * self.weigh(fit.in_name.and(terms))
                - 0.3 * self.weigh(fit.only_described.and(terms))
        };
        let anchored = |fit: &Fit, terms: Terms| self.weigh(fit.in_row.or(fit.in_group).and(terms));

        let rivals = self.keep_best_covered(&mut rows);
        keep_best(&mut rows, 0.0, |row| f32::from(self.can_answer(self.dataset(row))));
        // A question that names only a section with a total asks for that total. Any other never does.
        let is_total = |row: &Candidate| self.dataset(row).is_total(row.fit.row);
        let names_section = rows
            .iter()
            .all(|row| row.fit.in_name.and(required).is_empty() && !row.fit.in_section.and(required).is_empty());
        let wants_total = names_section && rows.iter().any(is_total);
        rows.retain(|row| is_total(row) == wants_total);
        keep_best(&mut rows, 0.0, |row| f32::from(!row.fit.is_excluded));
        // A follow-up that is a row's whole name of several words takes nothing from the earlier name.
        let is_whole_name = |fit: &Fit| fit.unasked == 0 && fit.in_name.and(required.or(preferred)).count() > 1;
        keep_best(&mut rows, 0.0, |row| {
            f32::from(!earlier.is_empty() && is_whole_name(&row.fit))
        });
        keep_best(&mut rows, 0.0, |row| {
            let is_last = self
                .last_table
                .is_some_and(|last| std::ptr::eq(last, self.dataset(row)));
            let is_size = required.iter().all(|term| self.request.terms[term].word().is_none());
            f32::from(
                is_last
                    && is_size
                    && !required.is_empty()
                    && row.fit.unasked == 0
                    && required.without(row.fit.in_name).is_empty(),
            )
        });
        keep_best(&mut rows, 0.0, |row| named(&row.fit, earlier));
        keep_best(
            &mut rows,
            if wants_all { 2.0 * ROUGHLY - NEARLY } else { ROUGHLY },
            |row| row.fit.closeness,
        );
        keep_best(&mut rows, 0.0, |row| {
            f32::from(asks_price && self.dataset(row).cell_of(row.fit.row, Role::Price).is_some())
        });
        if !wants_all {
            // A word of a story may choose a variant of a plain item, but not a longer thing that happens to have it.
            let is_plain = |row: &Candidate| row.fit.unasked == 0 && !row.fit.in_name.and(required).is_empty();
            if !self.request.story.and(preferred).is_empty() && rows.iter().any(is_plain) {
                rows.retain(|row| row.fit.unasked_words + row.fit.unasked_aside / 2 <= MAX_UNASKED_IN_VARIANT);
            }
            keep_best(&mut rows, 0.0, |row| {
                0.5 * self.weigh(row.fit.in_name.and(preferred))
                    + anchored(&row.fit, preferred)
                    + 0.5 * named(&row.fit, preferred)
            });
            keep_best(&mut rows, NEARLY, |row| row.fit.closeness);
        }
        keep_best(&mut rows, 0.0, |row| -row.fit.distance);
        let words: Terms = required
            .iter()
            .filter(|term| self.request.terms[*term].word().is_some())
            .collect();
        let is_of_kind = |fit: &Fit| fit.has_head || fit.in_row.and(words).without(fit.in_section).is_empty();
        if !wants_all
            && rows
                .iter()
                .any(|row| row.fit.unasked == 0 && !row.fit.in_row.is_empty())
        {
            rows.retain(|row| row.fit.unasked == 0);
            keep_best(&mut rows, 0.0, |row| f32::from(row.fit.unasked_aside == 0));
        } else {
            keep_best(&mut rows, 0.0, |row| f32::from(is_of_kind(&row.fit)));
        }
        if wants_all {
            // A cable «для iPhone» is no iPhone, and has the word later in its name.
            let is_open = rows.iter().any(|row| !row.fit.in_section.and(words).is_empty()) || words.is_empty();
            keep_best(&mut rows, 1.0, |row| {
                if is_open { 0.0 } else { -(row.fit.unasked_before as f32) }
            });
        } else {
            rows.sort_by_key(|row| row.fit.unasked_words);
        }
        let mut choice = self.judge(&rows)?;
        if !choice.missing.is_empty() && !wants_all {
            choice.rivals = rivals.iter().take(MAX_RIVALS).map(|row| self.pick(row).0).collect();
        }
        Some(choice)
    }

    /// Keeps the rows that have the best set of the required terms. If that set lacks some, it returns the rows that have
    /// those in their names and fit about as well.
    fn keep_best_covered(&self, rows: &mut Vec<Candidate>) -> Vec<Candidate> {
        let Focus { required, counts, .. } = self.focus;
        // A word that few rows have says more than one that most of them have.
        let mut row_counts = [0_u32; Terms::MAX];
        for term in rows.iter().flat_map(|row| row.fit.found.and(required).iter()) {
            row_counts[term] += 1;
        }
        let rarity = row_counts.map(|count| 1.0 + RARITY / (1.0 + count as f32).ln().max(1.0));
        let covered = |row: &Candidate| {
            let is_unit_price = || self.lookups[row.source].unasked_figures(row.fit.row) == [Value::Number(1.0, None)];
            let is_counted = !counts.and(required).without(row.fit.found).is_empty()
                && row.fit.unasked_words == 0
                && is_unit_price();
            if is_counted {
                row.fit.found.or(counts)
            } else {
                row.fit.found
            }
            .and(required)
        };
        let coverage = |row: &Candidate| -> f32 {
            let worth = |term: usize| {
                if row.fit.only_described.has(term) {
                    IN_DESCRIPTION
                } else {
                    1.0
                }
            };
            covered(row)
                .iter()
                .map(|term| weight(&self.request.terms[term]) * rarity[term] * worth(term))
                .sum()
        };
        let words: Terms = required
            .iter()
            .filter(|term| self.request.terms[*term].word().is_some())
            .collect();
        if rows.iter().any(|row| words.without(covered(row)).is_empty()) {
            rows.retain(|row| words.without(covered(row)).is_empty() || row.fit.only_described.is_empty());
            keep_best(rows, 0.0, coverage);
            return Vec::new();
        }
        // No row has it all, so a row's own unasked words count against it too.
        let balance = |row: &Candidate| {
            let is_plain = row.fit.unasked_words == 0 && !row.fit.in_name.and(words).is_empty();
            coverage(row) - UNASKED_COST * row.fit.unasked_words.min(3) as f32 + UNASKED_COST * f32::from(is_plain)
        };
        let Some(best) = rows.iter().max_by(|a, b| balance(a).total_cmp(&balance(b))).copied() else {
            return Vec::new();
        };
        let is_rival = |row: &&Candidate| {
            !row.fit.in_name.and(words).without(covered(&best)).is_empty()
                && balance(row) > balance(&best) - RIVAL_MARGIN
        };
        let mut rivals: Vec<Candidate> = rows.iter().filter(is_rival).copied().collect();
        rivals.sort_by(|a, b| balance(b).total_cmp(&balance(a)));
        rows.retain(|row| covered(row) == covered(&best) && coverage(row) >= coverage(&best));
        rivals
    }

    /// Tells whether a table has the kind of column that is asked for.
    fn can_answer(&self, dataset: &Dataset) -> bool {
        self.request.asks_price && dataset.has(Role::Price) || self.request.roles.iter().any(|role| dataset.has(*role))
    }
}
