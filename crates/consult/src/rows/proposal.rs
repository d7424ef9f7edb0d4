//! Letting a model say which rows a message means. It chooses among rows that code has found, and computes nothing.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use sufler_domain::{Host, Prompt, Purpose, Query, Rejection, Task};
use sufler_tables::{Need, Role, Value};

use super::{
    Pick, Tables,
    choice::{Chooser, Focus},
    items::{Finding, Item},
    request::Request,
};
use crate::triggers::Cue;

const ROWS_BY_WORDS: usize = 30;
const MAX_ROWS: usize = 50;
const PASSAGES_BY_MEANING: usize = 4;
const MAX_ROW_CHARS: usize = 300;

const PROMPT: Prompt = Prompt {
    task: "rows",
    purpose: Purpose::Helper,
    system: include_str!("../../prompts/rows.liquid"),
    request: include_str!("../../prompts/rows.request.liquid"),
};

#[derive(Deserialize, JsonSchema)]
struct Proposal {
    /// It is empty if the message asks for nothing that a row tells.
    items: Vec<ProposedItem>,
    total: bool,
}

#[derive(Deserialize, JsonSchema)]
struct ProposedItem {
    /// The user's own words for it.
    words: String,
    found: bool,
    rows: Vec<usize>,
    columns: Vec<String>,
    quantity: Option<f64>,
}

struct ChooseRows<'r, 'a> {
    request: &'r Request,
    candidates: Vec<Pick<'a>>,
}

impl<'a> Task for ChooseRows<'_, 'a> {
    const PROMPT: &'static Prompt = &PROMPT;
    type Proposal = Proposal;
    /// It is `None` if no model has answered.
    type Answer = Option<Finding<'a>>;

    fn variables(&self) -> Json {
        let rows: Vec<String> = self.candidates.iter().map(describe).collect();
        json!({"message": self.request.text, "earlier": self.request.words(self.request.earlier), "rows": rows})
    }

    fn validate(&self, proposal: Proposal) -> Result<Self::Answer, Rejection> {
        let mut finding = Finding {
            is_sure: proposal.items.iter().all(|item| item.found),
            wants_total: proposal.total,
            ..Finding::default()
        };
        for item in proposal.items {
            let mut picks = Vec::new();
            for number in &item.rows {
                let candidate = number.checked_sub(1).and_then(|place| self.candidates.get(place));
                let candidate = candidate.ok_or_else(|| Rejection(format!("there is no row {number}")))?;
                picks.push(self.with_columns(candidate, &item)?);
            }
            if item.found && picks.is_empty() {
                return Err(Rejection::new("an item that is found needs a row"));
            }
            // Its words are shown to the user, so they must be the user's.
            if !item.found && !self.request.text.to_lowercase().contains(&item.words.to_lowercase()) {
                return Err(Rejection::new("`words` must be copied from the message"));
            }
            finding.items.push(Item {
                absent: (!item.found).then_some(item.words),
                ..Item::of(picks)
            });
        }
        Ok(Some(finding))
    }

    fn fallback(self) -> Self::Answer {
        None
    }
}

impl<'a> ChooseRows<'_, 'a> {
    fn with_columns(&self, candidate: &Pick<'a>, item: &ProposedItem) -> Result<Pick<'a>, Rejection> {
        let dataset = candidate.dataset();
        let is_named = |column: &usize| {
            item.columns
                .iter()
                .any(|name| name.to_lowercase() == dataset.table.columns[*column].to_lowercase())
        };
        let mut columns: Vec<usize> = (0..dataset.columns.len())
            .filter(|column| dataset.columns[*column].role != Role::Name)
            .filter(is_named)
            .collect();
        if columns.is_empty() {
            columns = dataset.columns_of(Role::Price).collect();
        }
        let quantity = item.quantity.filter(|quantity| *quantity != 1.0);
        let is_said = |quantity: f64| {
            self.request
                .terms
                .iter()
                .any(|term| matches!(term.value(), Value::Number(own, _) if own == quantity))
        };
        if quantity.is_some_and(|quantity| !is_said(quantity) && candidate.quantity != Some(quantity)) {
            return Err(Rejection::new("a quantity must be a number that the user wrote"));
        }
        Ok(Pick {
            columns,
            // Code has converted the user's units into the row's, if they differ.
            quantity: quantity.map(|quantity| candidate.quantity.unwrap_or(quantity)),
            is_named_by_group: candidate.is_named_by_group || !dataset.table.rows[candidate.row].groups.is_empty(),
            ..candidate.clone()
        })
    }
}

fn describe(pick: &Pick<'_>) -> String {
    let dataset = pick.dataset();
    let row = &dataset.table.rows[pick.row];
    let place: Vec<&str> = dataset
        .headings
        .last()
        .into_iter()
        .chain(&row.groups)
        .map(String::as_str)
        .collect();
    let mut cells = Vec::new();
    for (column, name) in dataset.table.columns.iter().enumerate() {
        let cell: String = row.cell(column).chars().take(MAX_ROW_CHARS).collect();
        if !cell.is_empty() && dataset.columns[column].role != Role::Ignored {
            cells.push(if name.is_empty() {
                cell
            } else {
                format!("{name} = {cell}")
            });
        }
    }
    format!("({}) {}", place.join(" > "), cells.join(" | "))
}

impl<'a> Tables<'a> {
    /// Code keeps what only it can do: a plan over all the rows, and a sum of those that were told.
    pub(super) async fn propose(
        &self,
        request: &Request,
        by_code: Option<Finding<'a>>,
        host: &dyn Host,
    ) -> Option<Finding<'a>> {
        let is_computed = !request.plan.is_empty()
            || request.has(Cue::HowMany)
            || request.has(Cue::Both)
            || request.has(Cue::Listing);
        if !host.has_model(PROMPT.task) || by_code.is_some() && is_computed || by_code.is_none() && !request.asks_price
        {
            return by_code;
        }
        let candidates = self.candidates(request, by_code.as_ref(), host).await;
        if candidates.is_empty() {
            return by_code;
        }
        for pick in &candidates {
            host.draw_on(&pick.source.topic.id);
        }
        let Some(mut proposed) = host.ask(ChooseRows { request, candidates }).await else {
            return by_code;
        };
        if proposed.items.is_empty() {
            return by_code.map(|finding| Finding {
                is_sure: false,
                ..finding
            });
        }
        // Where both readers are sure of one row and differ, the user sees both.
        if let Some(own) = by_code.as_ref().filter(|finding| finding.is_sure)
            && let ([own], [item]) = (&own.items[..], &mut proposed.items[..])
            && let ([own], [other]) = (&own.picks[..], &item.picks[..])
            && item.absent.is_none()
            && !own.is_same_row(other)
        {
            item.picks.push(own.clone());
        }
        proposed.leftover = by_code.and_then(|finding| finding.leftover);
        Some(proposed)
    }

    /// Gives code's own rows, those that share the most words with the message, and those nearest to it in meaning.
    async fn candidates(&self, request: &Request, by_code: Option<&Finding<'a>>, host: &dyn Host) -> Vec<Pick<'a>> {
        let own = request.own();
        let mut picks: Vec<Pick<'a>> = Vec::new();
        for item in by_code.into_iter().flat_map(|finding| &finding.items) {
            picks.extend(item.picks.iter().take(ROWS_BY_WORDS / 2).cloned());
        }
        let focus = Focus {
            required: request.with_need(own.or(request.earlier), Need::Required),
            preferred: request.with_need(own, Need::Preferred),
            counts: own,
            ..Focus::default()
        };
        picks.extend(Chooser::new(self, request, focus).ranked(ROWS_BY_WORDS));
        let mut scope: Vec<_> = self.sources.iter().map(|source| source.topic.id.clone()).collect();
        scope.dedup();
        let query = Query {
            text: request.text.clone(),
            scope,
            limit: PASSAGES_BY_MEANING,
            ..Query::default()
        };
        for hit in host.search(&query).await {
            for source in self
                .sources
                .iter()
                .filter(|source| source.topic.id == hit.passage.topic)
            {
                let places = &source.table.places;
                let first = places.partition_point(|(passage, _)| *passage < hit.passage.ordinal);
                for row in (first..places.len()).take_while(|row| places[*row].0 == hit.passage.ordinal) {
                    picks.push(Pick {
                        source: *source,
                        row,
                        columns: Vec::new(),
                        is_named_by_group: false,
                        quantity: None,
                    });
                }
            }
        }
        let mut distinct: Vec<Pick<'a>> = Vec::new();
        for pick in picks {
            if distinct.len() < MAX_ROWS && !distinct.iter().any(|other| other.is_same_row(&pick)) {
                distinct.push(pick);
            }
        }
        distinct
    }
}
