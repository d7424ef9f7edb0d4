//! From spans to typed values, and setting those that a deal has once.

use std::ops::Range;

use sufler_domain::message;
use sufler_lang::{Language, words};

use super::{
    MIN_CONFIDENCE, MIN_CONFIDENCE_OF_WORDS, MIN_CONFIDENCE_TO_REPLACE, Reader, SHORT_MESSAGE_SPANS, Span,
    values::{self, Setting},
};
use crate::{
    MESSAGES, arithmetic,
    calendar::days,
    deal::{Guess, Operation, Slot, Unplaced},
    rows::shown_value,
    term::{Term, ValueType, record_kind},
    value::Value,
    vocabulary::Cue,
};

/// A bare number is so many thousands if that brings it within these multiples of the figure that it goes with.
const LIKELY_RATIOS: Range<f64> = 0.02..5.0;

/// A span that is read as a value of a term.
#[derive(Clone)]
pub(super) struct Statement<'a> {
    pub(super) term: &'a Term,
    pub(super) value: Value,
    pub(super) span: Span,
}

impl Statement<'_> {
    pub(super) fn is_sure(&self) -> bool {
        let is_worded = self.term.value_type.is_worded() && self.span.term().is_empty();
        self.span.confidence()
            >= if is_worded {
                MIN_CONFIDENCE_OF_WORDS
            } else {
                MIN_CONFIDENCE
            }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn read_statements(&mut self) {
        self.attach_periods();
        self.attach_dates_of_stages();
        self.read_replacements();
        let profile = self.context.profile;
        let mut cells = Vec::new();
        let mut said: Vec<Statement<'a>> = Vec::new();
        for span in self.take(|span| profile.term_for(&span.role).is_some()) {
            let Some(statement) = self.statement(span) else {
                continue;
            };
            if record_kind(&statement.term.id).is_some() {
                cells.push(statement);
            } else if !self.set_price_of_item(&statement) {
                self.set_single(statement, &mut said);
            }
        }
        self.read_records(cells);
    }

    /// «В месяц» and «за час» belong to the figure before them, and say what kind of figure it is.
    fn attach_periods(&mut self) {
        for index in (0..self.spans.len()).rev() {
            let clause = self.tagged.clause_index(self.spans[index].bytes.start);
            let is_figure = |span: &Span| {
                let term = self
                    .context
                    .profile
                    .term_for(&span.role)
                    .filter(|_| span.term().is_empty());
                term.is_some_and(|term| !term.value_type.is_worded() && term.value_type != ValueType::Unit)
                    && self.tagged.clause_index(span.bytes.start) == clause
            };
            let before = self.spans[..index].iter().rposition(is_figure);
            let figure = before.and_then(|before| self.context.profile.term_for(&self.spans[before].role));
            let is_payable = ["month", "week", "quarter"].contains(&self.spans[index].term());
            let role = match (self.spans[index].role.as_str(), figure.map_or("", |term| &term.id)) {
                ("item.unit", "price") => {
                    self.spans[before.unwrap_or(index)].role = "item.price".into();
                    continue;
                }
                ("per", "rate") => "rate_per",
                ("per", "item.quantity") if self.spans[index].term() != "once" => "item.every",
                ("per", "pay.amount" | "share.rate") if is_payable => "pay.every",
                // A penalty is by the day, and an indexation by the year, whether or not that is said.
                ("per", "sanction.rate") if self.spans[index].term() == "day" => "",
                ("per", "indexation" | "indexation_cap" | "vacation") if self.spans[index].term() == "year" => "",
                ("per", _) if self.context.profile.uses("rate") => "rate_per",
                _ => continue,
            };
            self.spans[index].role = role.into();
        }
        self.take(|span| span.role.is_empty());
    }

    /// Where several items each have a sum and then a date, those are the dates of stages.
    fn attach_dates_of_stages(&mut self) {
        let is_dated =
            |pair: &[Span]| pair[0].role == "item.sum" && ["deadline", "end"].contains(&pair[1].role.as_str());
        let places: Vec<usize> = (1..self.spans.len())
            .filter(|at| is_dated(&self.spans[at - 1..=*at]))
            .collect();
        for at in places.iter().filter(|_| places.len() > 1) {
            self.spans[*at].role = "item.deadline".into();
            self.spans[*at].terms = vec![(String::new(), 1.0)];
        }
    }

    /// A span with no value is left unplaced.
    fn statement(&mut self, span: Span) -> Option<Statement<'a>> {
        let mut term = self.context.profile.term_for(&span.role)?;
        if term.value_type == ValueType::Court && !Cue::Court.occur_in(&words(&span.text)) {
            term = self.context.profile.term("court_place").unwrap_or(term);
        }
        let old = self.deal.value(&term.id).cloned();
        match self.value_of(&span, term, old.as_ref()) {
            Some(value) => Some(Statement { term, value, span }),
            None => {
                self.leave(self.unplaced(&span.bytes, term));
                None
            }
        }
    }

    pub(super) fn value_of(&self, span: &Span, term: &Term, old: Option<&Value>) -> Option<Value> {
        if !span.term().is_empty() {
            let is_known = term.choices.contains_key(span.term()) || term.value_type == ValueType::Side;
            return is_known.then(|| Value::choice(span.term()));
        }
        let today = self.context.today;
        let earliest = match self.deal.value("start") {
            Some(Value::Date(start)) if term.id == "end" => *start,
            _ => today,
        };
        // «С 1 по 30 июня» has its month only at its end.
        if term.value_type == ValueType::Date && words(&span.text).len() == 1 {
            let clause = self.tagged.quote(&span.bytes);
            if let [first, _] = &days(clause, &words(clause))[..] {
                return first.resolve(today, earliest, false).map(Value::Date);
            }
        }
        let value = values::parse(&span.text, term, Setting { today, earliest, old })?;
        match (span.shift, old) {
            (Some(sign), Some(old)) => shifted(old, &self.scaled(value, span, Some(old)), sign),
            (Some(_), None) if record_kind(&term.id).is_none() && term.id != "price" => None,
            _ => Some(self.scaled(value, span, old)),
        }
    }

    /// «Не 620 тысяч, а 590» leaves the thousands unsaid, and so does «остальные 400».
    pub(super) fn scaled(&self, value: Value, span: &Span, old: Option<&Value>) -> Value {
        let Some(money) = value.money().filter(|_| values::is_bare(&span.text)) else {
            return value;
        };
        let is_share_of_deal = !["item.price", "sanction.rate", "sanction.fine"].contains(&span.role.as_str());
        let said = self
            .tagged
            .spans
            .iter()
            .filter(|other| (other.role == span.role || other.role == "price") && !values::is_bare(&other.text));
        let said = said.filter_map(|other| self.value_of(other, self.context.profile.term("price")?, None)?.money());
        let others = said
            .chain(arithmetic::total(&self.deal))
            .filter(|_| is_share_of_deal && old.is_none());
        let mut anchors = old.and_then(Value::money).into_iter().chain(others);
        let is_likelier = |anchor: crate::legal::Money| {
            let ratio = money.value() / anchor.value();
            (LIKELY_RATIOS.contains(&(ratio * 1000.0)) || span.shift.is_some()) && ratio < LIKELY_RATIOS.start / 2.0
        };
        match money.times(1000.0) {
            Some(thousands) if anchors.any(is_likelier) => Value::Money(thousands),
            _ => value,
        }
    }

    fn set_single(&mut self, mut statement: Statement<'a>, said: &mut Vec<Statement<'a>>) {
        let term = statement.term;
        if let Some(earlier) = said.iter().rfind(|earlier| earlier.term.id == term.id) {
            match (&earlier.value, &statement.value) {
                (old, new) if old == new => return,
                (Value::Words(old), Value::Words(new)) => statement.value = Value::Words(format!("{old}, {new}")),
                // «За два месяца, 110 тысяч» is one deposit, and «цены без НДС, налог сверху» one way to tax.
                (Value::Money(_), Value::Period(_)) => return,
                (Value::Period(_), Value::Money(_)) => {}
                (old, new) if old.is("extra") && new.is("none") => return,
                (old, new) if old.is("none") && new.is("extra") => {}
                // Of two choices within a clause, one is a misreading.
                (Value::Choice(_), Value::Choice(_))
                    if self.tagged.quote(&earlier.span.bytes) == self.tagged.quote(&statement.span.bytes) =>
                {
                    if earlier.span.confidence() >= statement.span.confidence() {
                        return;
                    }
                }
                _ => return self.ask_about(&statement, Slot::of(&term.id), false),
            }
        }
        let quote = self.tagged.quote(&statement.span.bytes);
        if let Some(thousands) = self.thousands_in_doubt(&statement) {
            let guess = |value: Value| Guess {
                label: value.in_short(),
                operations: vec![Operation::Set(Slot::of(&term.id), self.context.stated(value, quote))],
            };
            let guesses = vec![guess(thousands), guess(statement.value.clone())];
            return self.leave(Unplaced {
                guesses,
                ..self.unplaced(&statement.span.bytes, term)
            });
        }
        let held = self.deal.value(&term.id);
        if held == Some(&statement.value) {
            return;
        }
        let is_long = self.tagged.spans.len() > SHORT_MESSAGE_SPANS;
        let is_rash = self.context.deal.value(&term.id).is_some()
            && is_long
            && statement.span.confidence() < MIN_CONFIDENCE_TO_REPLACE;
        if !statement.is_sure() || is_rash {
            return self.ask_about(&statement, Slot::of(&term.id), held.is_none() || !is_long);
        }
        let value = self.with_owner(&statement);
        self.perform(Operation::Set(Slot::of(&term.id), self.context.stated(value, quote)));
        said.push(statement);
    }

    /// «Оклад 85» may be roubles or thousands.
    fn thousands_in_doubt(&self, statement: &Statement<'_>) -> Option<Value> {
        let money = statement
            .value
            .money()
            .filter(|money| money.value() < 1000.0 && values::is_bare(&statement.span.text))?;
        let is_confirmed = arithmetic::sum_of_items(&self.deal) == Some(money);
        money.times(1000.0).filter(|_| !is_confirmed).map(Value::Money)
    }

    /// «Наш склад» with no address is only that party's.
    fn with_owner(&self, statement: &Statement<'_>) -> Value {
        let Value::Words(place) = &statement.value else {
            return statement.value.clone();
        };
        let clause = &self.tagged.clauses[self.tagged.clause_index(statement.span.bytes.start)];
        let before = words(&self.tagged.text[clause.start.min(statement.span.bytes.start)..statement.span.bytes.start]);
        let near = &before[before.len().saturating_sub(2)..];
        let user = self
            .deal
            .parties
            .side_of_user()
            .filter(|_| statement.term.value_type == ValueType::Place && words(place).len() == 1);
        let owner = match user {
            Some(user) if Cue::Us.occur_in(near) => user,
            Some(user) if Cue::Them.occur_in(near) => user.other(),
            _ => return statement.value.clone(),
        };
        let role = crate::assemble::role_in_case(
            &self.context.profile.role(owner).name,
            Some(sufler_lang::Case::Genitive),
        );
        Value::Words(format!("{place} {role}"))
    }

    /// Leaves a value unplaced, and asks whether it was meant. `withholds` keeps its standard clause out meanwhile.
    pub(super) fn ask_about(&mut self, statement: &Statement<'_>, slot: Slot, withholds: bool) {
        let mut unplaced = self.unplaced(&statement.span.bytes, statement.term);
        unplaced.about.take_if(|_| !withholds);
        unplaced.guesses.push(Guess {
            label: self.label_of(statement, self.context.language),
            operations: vec![Operation::Set(
                slot,
                self.context.stated(statement.value.clone(), &unplaced.words),
            )],
        });
        self.leave(unplaced);
    }

    pub(super) fn label_of(&self, statement: &Statement<'_>, language: Language) -> String {
        let value = shown_value(&statement.value, Some(statement.term), self.context.profile, language);
        message!(
            MESSAGES,
            "term_with_value",
            term = statement.term.label_in(language),
            value
        )
        .text(language)
    }

    pub(super) fn unplaced(&self, bytes: &Range<usize>, term: &Term) -> Unplaced {
        Unplaced {
            is_answer: term.settles && self.context.asks_about(term.topic),
            about: Some(term.id.clone()),
            ..Unplaced::new(self.tagged.quote(bytes), term.topic)
        }
    }
}

/// Raises or lowers a value by another, or by a percentage of itself.
pub(super) fn shifted(old: &Value, by: &Value, sign: f64) -> Option<Value> {
    match (old, by) {
        (Value::Money(old), Value::Money(by)) => old.times(1.0 + sign * by.value() / old.value()).map(Value::Money),
        (Value::Money(old), Value::Percent(by)) => old.times(1.0 + sign * by / 100.0).map(Value::Money),
        (Value::Percent(old), Value::Percent(by)) => Some(old + sign * by).filter(|new| *new > 0.0).map(Value::Percent),
        (Value::Quantity(old, unit), Value::Quantity(by, own)) if own.is_empty() || own == unit => {
            Some(old + sign * by)
                .filter(|new| *new > 0.0)
                .map(|new| Value::Quantity(new, unit.clone()))
        }
        (Value::Period(old), Value::Period(by)) => {
            // The sum is counted in the smaller of the two units, if it comes out whole.
            let unit = if by.with_count(1).days() < old.with_count(1).days() {
                by
            } else {
                old
            };
            let count = (old.days() + sign * by.days()) / unit.with_count(1).days();
            (count >= 1.0 && (count - count.round()).abs() < 1e-6)
                .then(|| Value::Period(unit.with_count(count.round() as u32)))
        }
        _ => None,
    }
}
