//! The model's reader. It proposes what a message means, with the user's words for each part, and code checks those.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_bars::{Clock, Figure, Unit};
use sufler_domain::{Language, Prompt, Purpose, Rejection, Task};
use sufler_lang::words;
use sufler_reader::values::numbers_in;

use crate::{
    glossary,
    planner::Planner,
    query::ParsedQuery,
    understanding::{Reason, Understanding},
};

/// A value in one of these fields narrows the query, so it needs the user's words unless it was there already.
const QUOTED_FIELDS: [&str; 9] = [
    "symbol",
    "period",
    "items",
    "weekdays",
    "months",
    "session",
    "time",
    "event",
    "conditions",
];

pub(crate) struct Parse<'a> {
    pub(crate) message: &'a str,
    pub(crate) earlier_messages: &'a [String],
    /// The last query that ran.
    pub(crate) previous: Option<&'a ParsedQuery>,
    /// One that was offered and hasn't run.
    pub(crate) pending: Option<&'a ParsedQuery>,
    pub(crate) default_symbol: Option<&'a str>,
    pub(crate) planner: Planner<'a>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Proposal {
    outcome: Outcome,
    query: Option<ParsedQuery>,
    #[serde(default)]
    evidence: Vec<Evidence>,
    reason: Option<Reason>,
    #[serde(default)]
    concepts: Vec<String>,
    time: Option<String>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Data,
    Unsupported,
    Clarify,
    Concept,
    Explain,
    Thanks,
    Greeting,
}

#[derive(Deserialize, JsonSchema)]
struct Evidence {
    field: String,
    quote: String,
}

impl Task for Parse<'_> {
    const PROMPT: &'static Prompt = &Prompt {
        task: "parse",
        purpose: Purpose::Helper,
        system: include_str!("../prompts/parse.liquid"),
        request: include_str!("../prompts/parse.request.liquid"),
    };
    type Proposal = Proposal;
    type Answer = Option<Understanding>;

    fn variables(&self) -> Value {
        let mut instruments = Vec::new();
        for series in self.planner.series {
            let instrument = &series.instrument;
            let sessions: Vec<String> = instrument
                .sessions
                .iter()
                .map(|(name, hours)| format!("{name} {hours}"))
                .collect();
            instruments.push(json!({
                "symbol": instrument.symbol,
                "first": series.first_day(),
                "last": series.last_day(),
                "zone": instrument.timezone.as_deref().unwrap_or_default(),
                "sessions": sessions,
            }));
        }
        let names =
            |test: fn(&Figure) -> bool| Figure::all().filter(test).map(|figure| figure.name).collect::<Vec<_>>();
        json!({
            "previous": as_shown(self.previous),
            "pending": self.pending.map(|query| as_shown(Some(query))),
            "default_symbol": self.default_symbol,
            "instruments": instruments,
            "figures": names(|figure| !figure.is_flag()),
            "flags": names(|figure| figure.unit == Unit::Flag),
            "events": names(|figure| figure.unit == Unit::Event),
            "concepts": glossary::names(),
        })
    }

    fn validate(&self, proposal: Proposal) -> Result<Option<Understanding>, Rejection> {
        let Some(first) = proposal.evidence.first() else {
            return Err(Rejection::new(
                "give at least one quotation of the user's words in `evidence`",
            ));
        };
        let said = plain(&[self.earlier_messages.join(" "), self.message.to_owned()].join(" "));
        let is_false =
            |quote: &str| !said.contains(&plain(quote)) || plain(quote).is_empty() && !self.message.contains(quote);
        if let Some(false_one) = proposal.evidence.iter().find(|evidence| is_false(&evidence.quote)) {
            return Err(Rejection(format!(
                "the quote for `{}` is not the user's exact words",
                false_one.field
            )));
        }
        let query = proposal.query.map(|query| self.check(query, &proposal.evidence));
        let understanding = match proposal.outcome {
            Outcome::Data => Understanding::Query(Box::new(query.ok_or(Rejection::new("`data` needs a query"))??)),
            Outcome::Clarify | Outcome::Unsupported => {
                let is_a_question = proposal.outcome == Outcome::Clarify;
                let reason = proposal.reason.filter(|reason| reason.is_a_question() == is_a_question);
                let usual = if is_a_question {
                    Reason::Unclear
                } else {
                    Reason::Inexpressible
                };
                let obstacle = crate::understanding::Obstacle::new(reason.unwrap_or(usual), &first.quote);
                Understanding::Blocked(obstacle, query.and_then(Result::ok).map(Box::new))
            }
            Outcome::Concept => {
                let mut concepts = proposal.concepts;
                concepts.retain(|name| glossary::names().contains(&name.as_str()));
                Understanding::defining(concepts)
            }
            Outcome::Explain => Understanding::Explain(proposal.time.and_then(|time| Clock::try_from(time).ok())),
            Outcome::Thanks => Understanding::Thanks,
            Outcome::Greeting => Understanding::Hello,
        };
        Ok(Some(understanding))
    }

    fn fallback(self) -> Option<Understanding> {
        None
    }
}

impl Parse<'_> {
    fn check(&self, mut query: ParsedQuery, evidence: &[Evidence]) -> Result<ParsedQuery, Rejection> {
        query.symbol = query.symbol.or(self.default_symbol.map(str::to_owned));
        query.has_default_session = false;
        query.period.take_if(|_| query.last_days.is_some());
        let query = query.tidy();
        let blank = ParsedQuery {
            symbol: self.default_symbol.map(str::to_owned),
            ..ParsedQuery::default()
        };
        let bases: Vec<&ParsedQuery> = [self.previous, self.pending, Some(&blank)]
            .into_iter()
            .flatten()
            .collect();
        for name in QUOTED_FIELDS {
            let is_old = bases.iter().any(|base| field(base, name) == field(&query, name));
            if !is_old && !evidence.iter().any(|evidence| evidence.field.contains(name)) {
                return Err(Rejection(format!("`{name}` was set with no quote to justify it")));
            }
        }
        self.check_figures(&query, &bases, evidence)?;
        let planner = Planner {
            language: Language::English,
            ..self.planner
        };
        planner.check(&query).map_err(|refusal| Rejection(refusal.english))?;
        Ok(query)
    }

    /// A new threshold must be a number of the user's, or an old one moved by it. Only numbers in figures can be checked.
    fn check_figures(
        &self,
        query: &ParsedQuery,
        bases: &[&ParsedQuery],
        evidence: &[Evidence],
    ) -> Result<(), Rejection> {
        let quotes = evidence.iter().filter(|evidence| {
            ["conditions", "counted"]
                .iter()
                .any(|name| evidence.field.contains(name))
        });
        let quotes: Vec<&str> = quotes.map(|evidence| evidence.quote.as_str()).collect();
        if !quotes.iter().all(|quote| quote.contains(|c: char| c.is_ascii_digit())) || quotes.is_empty() {
            return Ok(());
        }
        let mut allowed = vec![0.0];
        allowed.extend(
            bases
                .iter()
                .flat_map(|base| base.all_conditions())
                .map(|condition| condition.value.abs()),
        );
        let old = allowed.clone();
        for number in self
            .earlier_messages
            .iter()
            .map(String::as_str)
            .chain([self.message])
            .flat_map(numbers_in)
        {
            allowed.extend([number * 1e3, number * 1e6]);
            allowed.extend(
                old.iter()
                    .flat_map(|old| [old + number, (old - number).abs(), old * number, old / number]),
            );
        }
        let is_said = |value: f64| {
            let is_same = |number: &f64| (number - value.abs()).abs() <= 1e-9 * value.abs().max(1.0);
            allowed.iter().any(is_same)
        };
        match query.all_conditions().find(|condition| !is_said(condition.value)) {
            Some(condition) => Err(Rejection(format!("the user didn't say {}", condition.value))),
            None => Ok(()),
        }
    }
}

/// Writes a query as the model is to write it: without what code fills in.
fn as_shown(query: Option<&ParsedQuery>) -> String {
    let mut query = query.cloned();
    if let Some(query) = &mut query {
        let has_default_session = std::mem::take(&mut query.has_default_session);
        query.filters.session.take_if(|_| has_default_session);
        query.period.take_if(|_| query.last_days.is_some());
    }
    json!(query).to_string()
}

fn field(query: &ParsedQuery, name: &str) -> Value {
    let query = json!(query);
    query.get(name).unwrap_or(&query["filters"][name]).clone()
}

/// Gives a text's words alone, so that a quotation may differ in case and punctuation.
fn plain(text: &str) -> String {
    words(text)
        .into_iter()
        .map(|word| word.form)
        .collect::<String>()
        .replace('.', "")
}
