//! Taking a whole kind of filter away.

use sufler_bars::Grouping;

use super::{Editor, field, filters::NEGATIONS};
use crate::{
    grammar::Clause,
    lexeme::{Lex, Tag},
};

fn tag_of(unit: Grouping) -> Tag {
    [
        Tag::Hour,
        Tag::Day,
        Tag::Weekday,
        Tag::Week,
        Tag::Month,
        Tag::Quarter,
        Tag::Year,
    ][unit as usize]
}

impl Editor<'_> {
    /// «убери даты», «все дни недели», «без топа», «за всё время».
    pub(super) fn clear(&mut self) {
        let names_a_period = self
            .phrases
            .iter()
            .any(|phrase| matches!(phrase.clause, Clause::Period(_)));
        if self.take_tag(&[Tag::AllTime]).is_some() && !names_a_period {
            self.query.period = None;
        }
        if self.says(&[Tag::Total])
            && !self
                .phrases
                .iter()
                .any(|phrase| matches!(phrase.clause, Clause::Group(_)))
            && self.take_tag(&[Tag::Total]).is_some()
        {
            (self.query.group_by, self.query.top_n, self.query.order_by) = (None, None, None);
        }

        for (at, clause) in self.free().collect::<Vec<_>>().into_iter().rev() {
            let every = at > 0 && self.is(at - 1, &[Tag::All])
                || at > 1 && self.is(at - 2, &[Tag::All]) && self.is(at - 1, &[Tag::By]);
            let is_dropped = self.operator(at).is_some_and(|(_, tag)| NEGATIONS.contains(&tag));
            let is_label = at > 0
                && matches!(
                    self.phrases[at - 1].clause,
                    Clause::Single(Lex::Session(_) | Lex::Tag(Tag::Opex))
                )
                || self.phrases.get(at + 1).is_some_and(|next| {
                    matches!(
                        next.clause,
                        Clause::Threshold(_) | Clause::Single(Lex::Tag(Tag::Opex | Tag::QuadWitching))
                    )
                });
            let names_a_kind = self.says(&[Tag::Filter, Tag::Grouping]) && is_dropped;
            let (grouped, query) = (self.query_group(), &mut self.query);
            let tag = match clause {
                _ if !every && !is_dropped || is_label => continue,
                Clause::Group(_)
                    if self.phrases[..at]
                        .iter()
                        .any(|phrase| phrase.clause == Clause::Single(Lex::Tag(Tag::Grouping))) =>
                {
                    Tag::Grouping
                }
                Clause::Group(unit) if names_a_kind => tag_of(*unit),
                Clause::Single(Lex::Tag(tag)) => *tag,
                _ => continue,
            };
            // In «все дни, кроме среды» the exception is the filter, and it has been set.
            let names = |test: fn(&Clause) -> bool| self.phrases.iter().any(|phrase| test(&phrase.clause));
            let filters = &mut query.filters;
            match tag {
                Tag::Dates | Tag::Year if names_a_period => {}
                Tag::Day | Tag::Weekday
                    if self.phrases[at..].iter().any(|phrase| {
                        matches!(
                            phrase.clause,
                            Clause::Weekdays(_) | Clause::Single(Lex::Tag(Tag::Opex | Tag::QuadWitching))
                        )
                    }) => {}
                Tag::Month if names(|clause| matches!(clause, Clause::Months(_))) => {}
                Tag::Dates | Tag::Year => query.period = None,
                Tag::Session => filters.session = None,
                Tag::Hour if every && grouped == Some(Tag::Hour) && query.top_n.is_some() => {
                    (query.top_n, query.order_by) = (None, None)
                }
                Tag::Time | Tag::Hour => filters.time = None,
                Tag::Month | Tag::Week | Tag::Quarter | Tag::Weekday
                    if every && grouped == Some(tag) && query.top_n.is_some() =>
                {
                    (query.top_n, query.order_by) = (None, None)
                }
                Tag::Weekday => filters.weekdays.clear(),
                Tag::Day if every || names_a_kind => (filters.weekdays, filters.event) = (Vec::new(), None),
                Tag::Month => filters.months.clear(),
                Tag::Top | Tag::Sort => (query.top_n, query.order_by) = (None, None),
                Tag::Grouping => (query.group_by, query.top_n, query.order_by) = (None, None, None),
                Tag::Condition if !names(|clause| field(clause).is_some()) => filters.conditions.clear(),
                // «убери фильтр», with nothing to say which.
                Tag::Filter
                    if self.phrases.iter().all(|phrase| {
                        matches!(
                            phrase.clause,
                            Clause::Single(
                                Lex::Break
                                    | Lex::Tag(
                                        Tag::Filter | Tag::Remove | Tag::Except | Tag::GoOn | Tag::Same | Tag::This
                                    )
                            )
                        )
                    }) =>
                {
                    match *filters == Default::default() {
                        true => (query.top_n, query.order_by) = (None, None),
                        false => *filters = Default::default(),
                    }
                }
                _ => match field(clause)
                    .filter(|field| filters.conditions.iter().any(|condition| condition.field == *field))
                {
                    Some(field) => filters.conditions.retain(|condition| condition.field != field),
                    None => continue,
                },
            }
            self.used[at] = true;
            if !every {
                self.negated(at);
            }
        }
    }

    fn query_group(&self) -> Option<Tag> {
        self.query.group_by.map(tag_of)
    }
}
