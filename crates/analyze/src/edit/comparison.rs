//! The items of a comparison.

use super::{Editor, field, filters::kind};
use crate::{
    grammar::Clause,
    lexeme::{Lex, Tag},
    query::{Period, Weekday, What},
};

impl Editor<'_> {
    /// Two or more things of one kind that are set side by side, each with its place.
    pub(super) fn compared(&self) -> Option<Vec<(usize, String)>> {
        let items = self.items();
        let of_a_kind = |first: &(usize, String)| -> Vec<_> {
            items
                .iter()
                .filter(|item| kind(&self.phrases[item.0].clause) == kind(&self.phrases[first.0].clause))
                .cloned()
                .collect()
        };
        // Two weekdays or years make a filter, unless they are compared; two symbols or sessions can't.
        let or_between = |list: &[(usize, String)]| {
            self.phrases[list[0].0..list[1].0]
                .iter()
                .any(|phrase| phrase.text == "или" || phrase.text == "or")
        };
        let is_compared = |list: &Vec<(usize, String)>| {
            list.len() >= 2
                && (self.says(&[Tag::Compare])
                    || or_between(list)
                    || !self.says(&[Tag::Same, Tag::Except])
                        && matches!(self.phrases[list[0].0].clause, Clause::Single(_)))
        };
        items.iter().map(of_a_kind).find(is_compared)
    }

    fn items(&self) -> Vec<(usize, String)> {
        let name = |clause: &Clause| match clause {
            Clause::Single(Lex::Symbol(name) | Lex::Session(name)) => Some(name.clone()),
            Clause::Weekdays(days) if days.len() == 1 => Some(days[0].key()),
            Clause::Period(period) => period
                .only_year()
                .filter(|year| Period::year(*year) == Some(*period))
                .map(|year| year.to_string()),
            _ => None,
        };
        let mut items: Vec<(usize, String)> = self
            .free()
            .filter_map(|(at, clause)| Some((at, name(clause)?)))
            .collect();
        items.dedup_by(|a, b| a.1 == b.1);
        items
    }

    pub(super) fn comparison(&mut self, subject: Option<What>) {
        let kind_of = |item: &str| {
            (
                item.parse::<i16>().is_ok(),
                Weekday::of(item).is_some(),
                self.instruments.iter().any(|instrument| instrument.symbol == item),
            )
        };
        let alike: Vec<_> = self
            .items()
            .into_iter()
            .filter(|(_, item)| {
                self.query
                    .items
                    .first()
                    .is_some_and(|first| kind_of(first) == kind_of(item))
            })
            .collect();
        if let Some(items) = self
            .compared()
            .filter(|_| subject == Some(What::Compare))
            .or(Some(alike.clone()).filter(|alike| alike.len() >= 2 && self.operator(alike[0].0).is_none()))
        {
            items.iter().for_each(|(at, _)| self.used[*at] = true);
            // «три года: …».
            self.take(|clause| {
                matches!(clause, Clause::Single(Lex::Number(count)) if count.value == items.len() as f64).then_some(())
            });
            self.take_tag(&[Tag::Year, Tag::Weekday]);
            self.query.items = items.into_iter().map(|(_, item)| item).collect();
            self.take_all(|clause| {
                (field(clause).is_some() || matches!(clause, Clause::Single(Lex::Tag(Tag::Compare | Tag::Between))))
                    .then_some(())
            });
            return;
        }
        for (at, item) in alike {
            if self.negated(at).is_some() {
                self.query.items.retain(|other| *other != item);
            } else if self.adds(at) {
                self.query
                    .items
                    .extend((!self.query.items.contains(&item)).then_some(item));
                self.take_tag(&[Tag::Compare]);
            } else {
                continue;
            }
            self.used[at] = true;
        }
        // «сравни с ES»: the other side is what the previous query had.
        if let ([(at, item)], true) = (
            &self.items()[..],
            self.says(&[Tag::Compare]) && self.query.what != What::Compare,
        ) {
            let (query, filters) = (&self.query, &self.query.filters);
            let own = match &self.phrases[*at].clause {
                Clause::Single(Lex::Symbol(_)) => query.symbol.clone(),
                Clause::Single(_) => filters.session.clone(),
                Clause::Weekdays(_) => filters
                    .weekdays
                    .first()
                    .filter(|_| filters.weekdays.len() == 1)
                    .map(|day| day.key()),
                _ => query.period.and_then(Period::only_year).map(|year| year.to_string()),
            };
            if let Some(own) = own.filter(|own| own != item) {
                (self.query.what, self.query.items, self.used[*at]) = (What::Compare, vec![own, item.clone()], true);
                self.take_tag(&[Tag::Compare]);
            }
        }
    }
}
