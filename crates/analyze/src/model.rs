//! The two things that a model may propose: a query for words beyond the grammar, and the wording of a few rows.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_bars::Row;
use sufler_domain::{Prompt, Purpose, Rejection, Task};
use sufler_lang::{Language, fold, words};

use crate::{
    ParsedQuery,
    composer::Composer,
    lexeme::{Lex, Tag, lexemes},
    responder::PREVIEW_ROWS,
};

pub(crate) struct Parse<'a> {
    pub(crate) message: &'a str,
    pub(crate) previous: Option<&'a ParsedQuery>,
    pub(crate) default_symbol: Option<&'a str>,
    /// The words that the grammar couldn't place.
    pub(crate) leftover: &'a [String],
    pub(crate) composer: &'a Composer<'a>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Proposal {
    outcome: Verdict,
    query: Option<ParsedQuery>,
    #[serde(default)]
    evidence: Vec<Evidence>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Data,
    Unsupported,
    Clarify,
}

#[derive(Deserialize, JsonSchema)]
struct Evidence {
    field: String,
    quote: String,
}

pub(crate) struct Parsed {
    pub(crate) query: ParsedQuery,
    /// Words that neither the grammar nor any quotation accounts for. The user is told of them.
    pub(crate) unused: Vec<String>,
}

/// A query's fields by the names that evidence uses.
fn fields(query: &ParsedQuery) -> Vec<(String, Value)> {
    let mut query = json!(query);
    let filters = query
        .as_object_mut()
        .and_then(|query| query.remove("filters"))
        .unwrap_or_default();
    [query, filters]
        .into_iter()
        .filter_map(|part| part.as_object().cloned())
        .flatten()
        .collect()
}

impl Task for Parse<'_> {
    const PROMPT: &'static Prompt = &Prompt {
        task: "parse",
        purpose: Purpose::Helper,
        system: include_str!("../prompts/parse.liquid"),
        request: include_str!("../prompts/parse.request.liquid"),
    };
    type Proposal = Proposal;
    type Answer = Option<Parsed>;

    fn variables(&self) -> Value {
        let instruments = self.composer.series.iter().map(|series| &series.instrument);
        let sessions: std::collections::BTreeSet<_> = instruments
            .clone()
            .flat_map(|instrument| instrument.sessions.keys())
            .collect();
        json!({"previous": json!(self.previous).to_string(), "symbols": instruments.map(|instrument| &instrument.symbol).collect::<Vec<_>>(), "sessions": sessions})
    }

    fn validate(&self, proposal: Proposal) -> Result<Option<Parsed>, Rejection> {
        let Some(mut query) = proposal.query.filter(|_| proposal.outcome == Verdict::Data) else {
            return Ok(None);
        };
        query.symbol = query.symbol.or(self.default_symbol.map(String::from));
        let query = query.tidy();
        let plain = |text: &str| words(text).into_iter().map(|word| word.form + " ").collect::<String>();
        let message = plain(self.message);
        if let Some(false_quote) = proposal
            .evidence
            .iter()
            .find(|evidence| plain(&evidence.quote).is_empty() || !message.contains(&plain(&evidence.quote)))
        {
            return Err(Rejection(format!(
                "the quote for `{}` is not the user's exact words",
                false_quote.field
            )));
        }

        // It may build on the previous query or on an empty one, but every departure from that base needs a quotation.
        let blank = ParsedQuery {
            symbol: self.default_symbol.map(String::from),
            ..ParsedQuery::default()
        };
        let is_quoted = |name: &str| {
            proposal
                .evidence
                .iter()
                .any(|evidence| evidence.field.trim_start_matches("filters.") == name)
        };
        let follows = |name: &str| {
            matches!(name, "order_by" | "top_n") && ["order_by", "top_n", "what", "group_by"].into_iter().any(is_quoted)
        };
        let unjustified = |base: &ParsedQuery| {
            fields(&query)
                .into_iter()
                .zip(fields(base))
                .find(|((name, new), (_, old))| {
                    new != old && !is_quoted(name) && !(follows(name) && (name == "order_by" || new.is_null()))
                })
                .map(|((name, _), _)| name)
        };
        let as_fresh = if is_quoted("what") || is_quoted("items") {
            unjustified(&blank)
        } else {
            Some("what".to_owned())
        };
        if let Some(name) = self.previous.map_or(as_fresh.clone(), |previous| {
            unjustified(previous).filter(|_| as_fresh.is_some())
        }) {
            return Err(Rejection(format!(
                "`{name}` was set or changed with no quote to justify it"
            )));
        }
        Composer {
            language: Language::English,
            ..*self.composer
        }
        .compose(&query)
        .map_err(Rejection)?;

        let quoted = fold(
            &proposal
                .evidence
                .iter()
                .map(|evidence| evidence.quote.as_str())
                .collect::<Vec<_>>()
                .join(" "),
        );
        let unused = self.leftover.iter().filter(|left| {
            !quoted.contains(*left) && words(left).iter().any(|word| word.is_subject() || word.is_number())
        });
        Ok(Some(Parsed {
            query,
            unused: unused.cloned().collect(),
        }))
    }

    fn fallback(self) -> Option<Parsed> {
        None
    }
}

pub(crate) struct Summary<'a> {
    /// The query in words.
    pub(crate) query: String,
    pub(crate) rows: &'a [Row],
    pub(crate) language: Language,
    pub(crate) own: String,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Wording {
    text: String,
}

impl Task for Summary<'_> {
    const PROMPT: &'static Prompt = &Prompt {
        task: "summary",
        purpose: Purpose::Reply,
        system: include_str!("../prompts/summary.liquid"),
        request: include_str!("../prompts/summary.request.liquid"),
    };
    type Proposal = Wording;
    type Answer = String;

    fn variables(&self) -> Value {
        let preview = (self.rows.len() <= PREVIEW_ROWS).then(|| json!(self.rows).to_string());
        json!({"language": format!("{:?}", self.language), "query": self.query, "row_count": self.rows.len(), "rows": preview})
    }

    /// Each figure must be one of the rows', rounded, or one of the query's.
    fn validate(&self, Wording { text }: Wording) -> Result<String, Rejection> {
        let cells = || self.rows.iter().flat_map(Row::values);
        let labels = cells()
            .filter_map(Value::as_str)
            .chain([self.query.as_str()])
            .collect::<Vec<_>>()
            .join(" ");
        let parts = |text: &str| {
            text.split(|c: char| !c.is_ascii_digit())
                .filter_map(|part| part.parse().ok())
                .collect::<Vec<f64>>()
        };
        let (named, values) = (parts(&labels), cells().filter_map(Value::as_f64).collect::<Vec<_>>());
        // English groups thousands with commas, which Russian reads as a decimal point.
        let plain = if self.language == Language::English {
            text.replace(',', "")
        } else {
            text.clone()
        };
        let said = words(&plain);
        let mut is_grounded = false;
        for amount in sufler_lang::amounts(&plain, &said).iter().filter(|amount| {
            amount.value > 5.0 || said[amount.words.start].form.starts_with(|c: char| c.is_ascii_digit())
        }) {
            let written = &said[amount.words.start];
            let unit = written
                .form
                .parse::<f64>()
                .map_or(1.0, |digits| if digits > 0.0 { amount.value / digits } else { 1.0 });
            let slack = 0.5001 * unit
                / 10_f64.powi(
                    written
                        .form
                        .split_once('.')
                        .map_or(0, |(_, decimals)| decimals.len() as i32),
                );
            let sign = plain[..written.span.start].chars().next_back();
            let agrees = |value: &&f64| {
                (value.abs() - amount.value).abs() <= slack
                    && !(sign == Some('+') && **value < 0.0 || sign == Some('−') && **value > 0.0)
            };
            let in_rows = values.iter().find(agrees).is_some();
            is_grounded |= in_rows;
            if !in_rows
                && !parts(&written.form)
                    .iter()
                    .all(|part| *part == 0.0 || *part == 59.0 || named.contains(part))
            {
                return Err(Rejection(format!("{} is not in the rows", written.form)));
            }
        }
        let advises = lexemes(&text, &[])
            .iter()
            .any(|lexeme| matches!(lexeme.lex, Lex::Tag(Tag::Advice | Tag::Beyond)));
        match is_grounded && !advises && text.chars().count() <= 700 && !text.contains(['<', '[', '/']) {
            true => Ok(text.trim().to_owned()),
            false => Err(Rejection::new(
                "give the rows' figures in up to three plain sentences, with no forecast, advice or reason",
            )),
        }
    }

    fn fallback(self) -> String {
        self.own
    }
}
