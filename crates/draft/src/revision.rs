//! After the skeleton: the user goes on talking, the deal changes, and the contract or another paper is written again.

use sufler_domain::{escape_markdown, message};
use sufler_lang::words;

use crate::{
    MESSAGES, Style,
    assemble::{addendum, side_paper, warnings},
    changes::changes,
    conversation::{Answer, Conversation, Outcome},
    export::PAPER_BLOCK,
    paper::{Mark, Paper},
    profile::Profile,
    reader::{Act, Heard, Order},
    state::Addendum,
    vocabulary::Cue,
};

/// A clause answers a question if it holds this share of the uses of the question's words.
const MIN_SCORE_TO_ANSWER: f32 = 0.25;
const PAPERS: [(Order, &str); 3] = [
    (Order::Act, "act"),
    (Order::Invoice, "invoice"),
    (Order::Specification, "specification"),
];

impl<'a> Conversation<'a> {
    pub(crate) async fn revise(&mut self, profile: &'a Profile) -> Answer {
        let language = self.state.language;
        let before = self.contract(profile);
        let old = (self.state.deal.clone(), self.state.addendum.clone());
        self.state.remember(self.text, &[]);
        let heard = self.hear(profile, None, &[]).await;
        if heard.has(Order::Undo) {
            (self.state.deal, self.state.addendum) = self.state.earlier.take().unwrap_or_else(|| old.clone());
        } else {
            self.write_missing_clauses(profile, &old.0).await;
        }
        if heard.has(Order::Addendum) && self.state.addendum.is_none() {
            self.state.addendum = Some(Addendum {
                signed: Some(old.0.clone()),
            });
        }
        let mut parts = changes(&before.paper, &self.contract(profile).paper, language);
        let has_changed = (&self.state.deal, &self.state.addendum) != (&old.0, &old.1);
        let old_warnings = warnings(profile, &old.0, self.today, language);
        let has_new_doubts = self.state.deal.unplaced.iter().any(|own| !old.0.unplaced.contains(own));
        if has_changed {
            self.state.earlier = Some(old);
        }
        if self.state.addendum.is_some() && (has_changed || heard.has(Order::Addendum) || heard.has(Order::Show)) {
            return self.present_addendum(profile);
        }
        parts.extend(Style::asked_for(&heard.orders).map(|style| self.restyle(profile, style)));
        let is_edited = has_changed && !has_new_doubts || !parts.is_empty();
        if has_changed && parts.is_empty() {
            parts.push(self.say(message!(MESSAGES, "text_unchanged")));
        }
        let mut new_warnings = warnings(profile, &self.state.deal, self.today, language);
        new_warnings.retain(|warning| !old_warnings.contains(warning));
        parts.extend(self.list_of_warnings(&new_warnings));
        parts.extend(
            heard
                .remarks
                .iter()
                .map(|remark| escape_markdown(&remark.text(language))),
        );
        let wanted = PAPERS.iter().find(|(order, _)| heard.has(*order));
        if let Some(paper) = wanted.and_then(|(_, id)| side_paper(id, profile, &self.state.deal, self.today)) {
            parts.push(self.paper_is_ready(&paper));
            let outcome = if is_edited { Outcome::Edited } else { Outcome::Paper };
            return Answer {
                paper: Some(PAPER_BLOCK.block(&paper)),
                ..outcome.with(parts.join("\n\n"))
            };
        }
        if parts.is_empty() {
            return self.answer_with_no_edit(profile, &heard, &before.paper);
        }
        let outcome = if is_edited { Outcome::Edited } else { Outcome::Clarify };
        // Words that are left unplaced change the contract's comments, though not its text.
        Answer {
            has_contract: is_edited || has_changed,
            ..outcome.with(parts.join("\n\n"))
        }
    }

    fn answer_with_no_edit(&self, profile: &'a Profile, heard: &Heard, paper: &Paper) -> Answer {
        if heard.has(Order::Show) {
            self.presentation(profile, heard)
        } else if heard.act == Act::Question {
            Outcome::Clarify.with(self.look_up(paper))
        } else if heard.act != Act::Tell || heard.has(Order::Stop) {
            Outcome::SmallTalk.with(self.say(message!(MESSAGES, "you_are_welcome")))
        } else {
            Outcome::Clarify.with(self.say(message!(MESSAGES, "nothing_changed")))
        }
    }

    pub(crate) fn present_addendum(&self, profile: &'a Profile) -> Answer {
        let deal = &self.state.deal;
        let new = self.contract(profile);
        let signed = self
            .state
            .addendum
            .as_ref()
            .and_then(|addendum| addendum.signed.as_ref());
        let old = signed.map(|signed| self.contract_of(profile, signed));
        let mut paper = addendum(profile, deal, &new, old.as_ref(), self.today).unwrap_or_default();
        paper.unplaced = self
            .open_items(profile, &new)
            .into_iter()
            .flat_map(|item| item.words)
            .collect();
        let changes = paper.sections.first().map_or(&[][..], |section| &section.clauses);
        let is_empty = changes
            .iter()
            .all(|clause| clause.0.first().is_some_and(|span| span.mark == Some(Mark::Blank)));
        let mut parts = Vec::new();
        if is_empty {
            parts.push(self.say(message!(MESSAGES, "ask_what_changes")));
        } else {
            parts.push(self.paper_is_ready(&paper));
            parts.extend(
                changes
                    .iter()
                    .map(|clause| format!("> {}", escape_markdown(&clause.text()))),
            );
            parts.push(self.say(message!(MESSAGES, "addendum_goes_on")));
        }
        parts.extend(
            self.list_of_warnings(&warnings(profile, deal, self.today, self.state.language))
                .filter(|_| !is_empty),
        );
        Answer {
            paper: Some(PAPER_BLOCK.block(&paper)),
            ..Outcome::Paper.with(parts.join("\n\n"))
        }
    }

    fn paper_is_ready(&self, paper: &Paper) -> String {
        let ready = self.say(message!(MESSAGES, "paper_ready", title = escape_markdown(&paper.title)));
        format!("{ready} {}", self.blanks(paper).unwrap_or_default())
    }

    fn restyle(&mut self, profile: &'a Profile, style: Style) -> String {
        self.state.style = Some(style);
        let count = self.contract(profile).clauses.len();
        self.say(match style {
            _ if profile.word_template.is_some() => message!(MESSAGES, "style_of_template"),
            Style::Formal => message!(MESSAGES, "style_formal", count),
            Style::Plain => message!(MESSAGES, "style_plain"),
            Style::Short => message!(MESSAGES, "style_short", count),
        })
    }

    /// A question gets the clause that shares its rarest words, and no advice.
    fn look_up(&self, paper: &Paper) -> String {
        let clauses: Vec<_> = paper
            .clauses()
            .map(|(number, clause)| (number, clause.text(), words(&clause.text())))
            .collect();
        let mut scores = vec![0.0; clauses.len()];
        for word in words(self.text)
            .iter()
            .filter(|word| word.is_subject() && !Cue::Contract.hold(word))
        {
            let term = crate::term::COMMON_TERMS.iter().find(|term| term.words.hold(word));
            let is_like =
                |own: &sufler_lang::Word| own.is_kin_of(word) || term.is_some_and(|term| term.words.hold(own));
            let holding: Vec<usize> = (0..clauses.len())
                .filter(|at| clauses[*at].2.iter().any(is_like))
                .collect();
            for at in &holding {
                scores[*at] += 1.0 / holding.len() as f32;
            }
        }
        let answering = (0..clauses.len()).rev().filter(|at| scores[*at] >= MIN_SCORE_TO_ANSWER);
        match answering
            .max_by(|a, b| scores[*a].total_cmp(&scores[*b]))
            .map(|at| &clauses[at])
        {
            Some((number, text, _)) => format!(
                "{}\n\n> {}",
                self.say(message!(MESSAGES, "nearest_clause", number)),
                escape_markdown(text)
            ),
            None => self.say(message!(MESSAGES, "no_clause_answers")),
        }
    }
}
