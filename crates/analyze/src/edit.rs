//! Applying a message's operations to the last query, or to a blank one.
//!
//! The query is taken apart, and each step edits one aspect of it: its `scope`, its `criteria`, its `grouping`, its
//! `measures`, what it is `counting`, the kind of its `rows`, and their `ranking`. A step that can't place an operation
//! stops with an [`Obstacle`], and nothing runs.

mod clearing;
mod comparison;
mod context;
mod counting;
mod criteria;
mod criterion;
mod gathering;
mod grouping;
mod measures;
mod numbers;
mod periods;
mod ranking;
mod request;
mod rows;
mod said;
mod scope;
mod stance;

use sufler_bars::{Direction, Instrument, Measure, SortKey, Stat};

pub(crate) use self::{context::Context, stance::Stance};
use self::{criterion::Criterion, request::Request};
use crate::{
    item::{Dimension, Item},
    operation::Operation,
    query::{ParsedQuery, What, figure_of},
    understanding::Obstacle,
};

pub(crate) struct Edited {
    pub(crate) query: ParsedQuery,
    /// Whether the message, or the query that it edits, says what to compute.
    pub(crate) has_subject: bool,
    pub(crate) is_new: bool,
}

/// A query taken apart into what messages edit.
struct Editor<'a> {
    request: Request<'a>,
    context: &'a Context<'a>,
    is_new: bool,
    query: ParsedQuery,
    /// The dimension whose values are compared.
    compared: Option<Dimension>,
    criteria: Vec<Criterion>,
    measures: Vec<Measure>,
    /// Whether this message or an earlier one spelt out a statistic, as in "the mean change".
    has_named_stat: bool,
    /// With no key, rows are sorted by the subject.
    order: Option<(Option<SortKey>, Direction)>,
}

pub(crate) fn apply(operations: &[Operation<'_>], stance: Stance, context: &Context<'_>) -> Result<Edited, Obstacle> {
    let request = Request(operations.to_vec());
    let names_subject = request.names_subject();
    let (base, is_new) = stance.base(&request, context);
    let mut editor = Editor::new(base, is_new, request, context);
    editor.clear();
    editor.place_numbers()?;
    editor.edit_scope()?;
    editor.edit_criteria()?;
    editor.edit_grouping()?;
    if !editor.edit_extreme_time()? {
        let names_measures = editor.edit_measures()?;
        editor.edit_counting(names_measures)?;
        editor.choose_rows();
    }
    editor.restyle_figures();
    editor.edit_opening_minutes()?;
    editor.edit_ranking()?;
    Ok(Edited {
        has_subject: names_subject || !is_new || editor.compared.is_some(),
        query: editor.finish()?,
        is_new,
    })
}

impl<'a> Editor<'a> {
    fn new(mut query: ParsedQuery, is_new: bool, request: Request<'a>, context: &'a Context<'a>) -> Self {
        if query.has_default_session {
            query.has_default_session = false;
            query.filters.session = None;
        }
        let is_own_key = |key: &SortKey| *key != query.key_for(None) || query.what == What::Days;
        let key = query.sort_key().filter(is_own_key);
        let mut criteria = Criterion::of_all(&query.filters.conditions, false);
        criteria.extend(Criterion::of_all(&query.counted, true));
        let first_item = query.items.first().map(|item| Item::parse(item, context.instruments));
        Self {
            request,
            context,
            is_new,
            compared: first_item.as_ref().map(Item::dimension),
            criteria,
            measures: query.asked_measures(),
            has_named_stat: !query.measures.is_empty(),
            order: query.order_by.as_ref().map(|order| (key, order.dir)),
            query,
        }
    }

    fn instrument(&self) -> Option<&'a Instrument> {
        self.context.instrument(&self.request.0)
    }

    fn tests(&self, test: impl Fn(&Criterion) -> bool) -> bool {
        self.criteria.iter().any(test)
    }

    fn measure(&self, stat: Stat) -> Option<Measure> {
        self.measures.iter().copied().find(|measure| measure.stat == stat)
    }

    fn lists_days(&self) -> bool {
        self.query.what == What::Days
    }

    /// Tells whether the query gives several rows, which can be put in order.
    fn has_rows(&self) -> bool {
        self.lists_days() || !self.query.groupings().is_empty() || self.compared.is_some()
    }

    fn finish(mut self) -> Result<ParsedQuery, Obstacle> {
        self.drop_grouping_by_rivals();
        let mut query = self.query;
        query.filters.conditions.clear();
        query.counted.clear();
        for criterion in &self.criteria {
            if criterion.is_counted {
                query.counted.extend(criterion.conditions()?);
            } else {
                query.filters.conditions.extend(criterion.conditions()?);
            }
        }
        if self.compared.is_some() {
            query.what = What::Compare;
        } else if query.what != What::Days && !query.what.is_event_time() {
            query.what = What::of(&self.measures);
        }
        query.measures.clear();
        if self.has_named_stat || query.asked_measures() != self.measures {
            query.measures = self.measures;
        }
        query.order_by = None;
        match self.order {
            Some((Some(SortKey::Date), dir)) => query.sort(SortKey::Date, dir),
            Some((key, dir)) => query.sort(query.key_for(key.and_then(figure_of)), dir),
            None => {}
        }
        Ok(query.tidy())
    }
}
