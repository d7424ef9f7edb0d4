//! Which of a row's columns a question asks for, and how many times its price is to be taken.

use sufler_tables::{Need, Role, Terms, Unit, VOCABULARY, Value};

use super::{Candidate, Chooser, Focus};
use crate::{rows::Pick, triggers::Cue};

impl<'a> Chooser<'_, 'a> {
    /// Also gives the terms that count the row, and those that its chosen columns have.
    pub(super) fn pick(&self, candidate: &Candidate) -> (Pick<'a>, Terms, Terms) {
        let (columns, in_columns) = self.columns(candidate);
        let mut pick = Pick {
            source: self.sources[candidate.source],
            row: candidate.fit.row,
            columns,
            is_named_by_group: !candidate
                .fit
                .in_group
                .and(self.focus.required.or(self.focus.preferred).or(self.focus.earlier))
                .is_empty(),
            quantity: None,
        };
        let mut counted = Terms::default();
        for term in self.focus.counts.iter() {
            if let Some(quantity) = self.quantity(term, candidate, &pick) {
                pick.quantity = Some(pick.quantity.unwrap_or(1.0) * quantity);
                counted.add(term);
            }
        }
        pick.quantity = pick.quantity.filter(|quantity| *quantity != 1.0);
        (pick, counted, in_columns)
    }

    fn columns(&self, candidate: &Candidate) -> (Vec<usize>, Terms) {
        let dataset = self.dataset(candidate);
        let lookup = &self.lookups[candidate.source];
        let fit = &candidate.fit;
        // Of the two sides of a square, the row has only one.
        let terms = &self.request.terms;
        let is_second_side = |term: &usize| {
            terms[*term].tokens[0].is_joined && *term > 0 && terms[*term].value() == terms[term - 1].value()
        };
        let in_row: Terms = fit
            .in_row
            .and(fit.exact)
            .iter()
            .filter(|term| !is_second_side(term))
            .collect();
        let asked_by = |column: usize| lookup.in_column(column).0.without(in_row);
        let is_named = |column: &usize| {
            let role = dataset.columns[*column].role;
            let terms = asked_by(*column).without(self.request.earlier);
            let is_by_word = terms.iter().any(|term| {
                self.request.terms[term].word().is_some() && self.request.terms[term].need != Need::Generic
            });
            !matches!(
                role,
                Role::Price | Role::Name | Role::Ignored | Role::Unit | Role::Hours
            ) && is_by_word
                && lookup.names_column(*column)
                || self.request.roles.contains(&role) && role != Role::Hours
        };
        let mut columns: Vec<usize> = (0..dataset.columns.len()).filter(is_named).collect();
        let wants_hours = self.request.roles.contains(&Role::Hours)
            || dataset
                .columns_of(Role::Hours)
                .any(|column| !asked_by(column).is_empty());
        let wants_prices = self.request.has(Cue::Price)
            || self.request.has(Cue::Total)
            || columns.is_empty()
            || self.names_a_price_too(candidate, &columns)
            || !self.request.plan.is_empty();
        for (role, is_wanted) in [(Role::Hours, wants_hours), (Role::Price, wants_prices)] {
            if is_wanted {
                columns.splice(0..0, self.best_columns(candidate, role, asked_by));
            }
        }
        let terms = columns
            .iter()
            .fold(Terms::default(), |all, column| all.or(asked_by(*column)));
        (columns, terms)
    }

    /// Tells whether the words that name these columns would name a price as well: «опт» in «Опт, шт.» and «Цена опт».
    fn names_a_price_too(&self, candidate: &Candidate, columns: &[usize]) -> bool {
        let lookup = &self.lookups[candidate.source];
        let named = |column: usize| self.request.with_need(lookup.in_column(column).0, Need::Required);
        let naming = columns
            .iter()
            .fold(Terms::default(), |all, column| all.or(named(*column)));
        let mut prices = self.dataset(candidate).columns_of(Role::Price);
        !naming.is_empty() && prices.any(|price| naming.without(named(price)).is_empty())
    }

    /// Of several columns of one kind, the question may name some. If it names none, all the filled ones are told.
    fn best_columns(&self, candidate: &Candidate, role: Role, asked_by: impl Fn(usize) -> Terms) -> Vec<usize> {
        let dataset = self.dataset(candidate);
        let lookup = &self.lookups[candidate.source];
        let mut columns: Vec<usize> = dataset.columns_of(role).collect();
        let mut keep = |score: &dyn Fn(usize) -> f32| {
            let best = columns.iter().map(|column| score(*column)).fold(f32::MIN, f32::max);
            columns.retain(|column| score(*column) >= best);
        };
        let Focus {
            required,
            preferred,
            earlier,
            ..
        } = self.focus;
        // «С НДС» names no row, but it may name a column.
        let is_no_price = |term: &usize| {
            self.request.terms[*term]
                .word()
                .is_some_and(|word| !VOCABULARY.price.has(&word.form))
        };
        let generic: Terms = self
            .request
            .with_need(self.request.own(), Need::Generic)
            .iter()
            .filter(is_no_price)
            .collect();
        let told = preferred.and(self.request.story);
        for terms in [required.or(preferred).without(told), generic] {
            keep(&|column| self.weigh(asked_by(column).and(terms)));
        }
        keep(&|column| f32::from(!lookup.exact_in_column(column).and(required).is_empty()));
        for terms in [told, earlier] {
            keep(&|column| self.weigh(asked_by(column).and(terms)));
        }
        keep(&|column| -lookup.in_column(column).1);
        // «Опт» is plainer than «Мелкий опт».
        let is_named = |column: usize| {
            dataset.columns_of(role).any(|other| {
                asked_by(column)
                    .and(required.or(preferred))
                    .without(asked_by(other))
                    .iter()
                    .any(|term| self.request.terms[term].word().is_some())
            })
        };
        let fewest = dataset
            .columns_of(role)
            .map(|column| lookup.unasked_in_column(column))
            .min()
            .unwrap_or(0);
        keep(&|column| {
            f32::from(
                is_named(column)
                    && lookup.unasked_in_column(column) == fewest
                    && dataset.columns[column].label.split(' ').count() <= 3,
            )
        });
        if columns
            .iter()
            .any(|column| !dataset.cell(candidate.fit.row, *column).is_empty())
        {
            columns.retain(|column| !dataset.cell(candidate.fit.row, *column).is_empty());
        }
        columns
    }

    /// Tells how many of what a row's price is for a number asks for, if it is a quantity and not a size.
    fn quantity(&self, place: usize, candidate: &Candidate, pick: &Pick<'_>) -> Option<f64> {
        let term = &self.request.terms[place];
        let Value::Number(count, unit) = term.value() else {
            return None;
        };
        let dataset = pick.dataset();
        let lookup = &self.lookups[candidate.source];
        let column = pick
            .columns
            .iter()
            .copied()
            .find(|column| dataset.columns[*column].role == Role::Price)?;
        if term.tokens.len() > 1 || candidate.fit.exact.has(place) || lookup.exact_in_column(column).has(place) {
            return None;
        }
        let per = dataset.price(pick.row, column)?.per;
        if let Some((asked, per)) = unit.zip(per).filter(|(asked, per)| asked.kind == per.kind) {
            // Millimetres are an item's size, even where its price is by the metre.
            if asked.kind == "length" && asked.size < per.size {
                return None;
            }
            let is_lot = per.counts_things() && per.size > 1.0 && dataset.columns[column].unit == Some(per);
            // Half a metre costs half, but a month is no twelfth of a year's ticket.
            let is_divisible = ["length", "area", "volume", "mass"].contains(&per.kind);
            return Some(count * asked.size / per.size).filter(|quantity| {
                !is_lot && (quantity.fract() == 0.0 || is_divisible || *quantity > 1.0 && !per.counts_things())
            });
        }
        // «3 зоны» are three of what «1 зона» costs.
        let next = self
            .request
            .terms
            .get(place + 1)
            .filter(|next| unit.is_none() && next.word().is_some() && candidate.fit.in_row.has(place + 1));
        if next.is_some() && lookup.unasked_figures(pick.row) == [Value::Number(1.0, None)] {
            return Some(count);
        }
        let counts_things = unit.is_none() && self.request.is_a_count(place) || unit.is_some_and(Unit::counts_things);
        // A price for 100 cards says nothing of the price for 300.
        let is_by_lots = lookup.unasked_figures(pick.row).iter().any(|own| {
            own.unit().zip(unit).is_some_and(|(own, asked)| own.kind == asked.kind)
                && !matches!(own, Value::Number(1.0, _))
        });
        let is_in_band = candidate.fit.found.has(place)
            && per.is_none()
            && !VOCABULARY.wholesale.is_in(&dataset.columns[column].label)
            && candidate.fit.in_row.has(place);
        (counts_things
            && per.is_none_or(|per| per.counts_things() && per.size == 1.0)
            && !is_by_lots
            && !is_in_band
            && (candidate.fit.found.has(place) || !self.has_rival_columns(*candidate, term)))
        .then_some(count)
    }
}
