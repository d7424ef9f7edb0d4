//! What the question tells of its answer. The network reads a message without it.

use sufler_lang::{Class, Word, words};

use super::{Context, Reader, Span};
use crate::{term::Topic, vocabulary::Cue};

/// A value that would answer the question is this many times likelier than the network takes it to be.
const PRIOR_OF_AN_ANSWER: f32 = 1.6;

impl Reader<'_> {
    pub(super) fn favour_asked_terms(&mut self) {
        for index in 0..self.spans.len() {
            let span = &self.spans[index];
            let is_only = self.spans.iter().filter(|other| other.role == span.role).count() == 1;
            let term = self
                .term_of(span)
                .filter(|term| term.settles && !term.value_type.is_worded());
            if is_only && term.is_some_and(|term| self.context.asks_about(term.topic)) {
                for (_, probability) in self.spans[index].terms.iter_mut().take(1) {
                    *probability = (*probability * PRIOR_OF_AN_ANSWER).min(1.0);
                }
            }
        }
    }

    /// Asked for the parties, «наниматель физлицо» names the second one, however little the network makes of it.
    pub(super) fn find_asked_statuses(&mut self) {
        let named = self
            .spans
            .iter()
            .filter(|span| span.role == "party" && span.role_confidence() >= super::MIN_CONFIDENCE);
        let named: Vec<_> = named.map(|span| span.bytes.clone()).collect();
        if named.len() != 1 || !self.context.asks_about(Topic::Parties) {
            return;
        }
        let all = words(&self.tagged.text);
        let statuses = [Cue::Individual, Cue::SelfEmployed];
        let found = statuses.iter().flat_map(|cue| cue.matches(&all));
        let mut stretches =
            found.filter_map(|places| Some(all[*places.first()?].span.start..all[*places.last()?].span.end));
        let own_clause = self.tagged.clause_index(named[0].end.saturating_sub(1));
        let is_of_role = |start: usize| {
            let clause = words(self.tagged.quote(&(start..start + 1)));
            clause
                .iter()
                .any(|word| self.context.profile.roles.iter().any(|role| role.nouns.hold(word)))
        };
        let Some(bytes) =
            stretches.find(|bytes| self.tagged.clause_index(bytes.start) > own_clause && is_of_role(bytes.start))
        else {
            return;
        };
        self.take_stretch(bytes.clone());
        self.spans.push(Span {
            role: "party".into(),
            terms: vec![("unknown".into(), 1.0)],
            text: self.tagged.text[bytes.clone()].to_owned(),
            bytes,
            is_old: false,
            shift: None,
            is_own: false,
        });
        self.spans.sort_by_key(|span| span.bytes.start);
    }

    /// Asked for the subject, people list it: «видео со свадеб, имена гостей, бюджеты».
    pub(super) fn finish_asked_subject(&mut self) {
        let last = self.spans.iter().rposition(|span| span.role == "item.name");
        let Some(at) = last.filter(|_| self.context.asks_about(Topic::Subject)) else {
            return;
        };
        let first = self.tagged.clause_index(self.spans[at].bytes.end.saturating_sub(1)) + 1;
        for clause in self.tagged.clauses.iter().skip(first) {
            let own = words(&self.tagged.text[clause.clone()]);
            let is_next = self.tagged.text.get(self.spans[at].bytes.end..clause.start) == Some(", ");
            let is_nominal =
                |word: &Word| matches!(word.class, Class::Noun | Class::Adjective) && !Cue::Padding.hold(word);
            if !is_next
                || !own.iter().all(is_nominal)
                || self.spans.iter().any(|span| clause.contains(&span.bytes.start))
            {
                return;
            }
            self.extend(at, clause.end);
        }
    }

    /// Tells whether words that can't be placed still answer the question on whose name an agent acts in. It has few
    /// answers, and asking again would get the same words.
    pub(super) fn answers_on_agency(&self, said: &str) -> bool {
        let Context {
            catalog,
            profile,
            asked,
            ..
        } = self.context;
        let field = || {
            catalog
                .likeliest_field(profile, asked, said)
                .and_then(|id| profile.field(id))
        };
        self.context.asks_about(Topic::Agency) && field().is_some_and(|field| profile.topic_of(field) == Topic::Agency)
    }
}
