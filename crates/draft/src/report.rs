//! Telling the user what the contract holds, lacks and assumes.

use sufler_domain::{escape_markdown, message};
use sufler_lang::capitalised;

use crate::{
    MESSAGES,
    assemble::{Contract, Source, party_name, warnings},
    conversation::{Answer, Conversation, Outcome},
    deal::Deal,
    legal,
    paper::{Mark, Paper},
    profile::Profile,
    reader::Heard,
    rows,
    state::Reason,
};

const MOST_LINES_SUMMED_UP: usize = 40;

fn bulleted(lines: &[String]) -> String {
    let lines: Vec<String> = lines
        .iter()
        .map(|line| format!("- {}", escape_markdown(line)))
        .collect();
    lines.join("\n")
}

impl<'a> Conversation<'a> {
    /// Lists the deal's terms as Markdown: all of them, or those that are new since another version.
    pub(crate) fn summary(&self, profile: &Profile, before: Option<&Deal>) -> String {
        let old = before.map(|before| self.lines(profile, before)).unwrap_or_default();
        let mut lines = self.lines(profile, &self.state.deal);
        lines.retain(|line| !old.contains(line));
        if lines.len() > MOST_LINES_SUMMED_UP {
            lines.truncate(MOST_LINES_SUMMED_UP);
            lines.push("…".to_owned());
        }
        bulleted(&lines)
    }

    fn lines(&self, profile: &Profile, deal: &Deal) -> Vec<String> {
        let language = self.state.language;
        let line = |term: &str, value: String| {
            self.say(message!(MESSAGES, "term_with_value", term = capitalised(term), value))
        };
        let mut lines = Vec::new();
        for (index, party) in deal.parties.named.iter().enumerate() {
            let role = deal
                .parties
                .side_of(index)
                .map(|side| profile.role(side).name_in(language).to_owned());
            lines.push(line(
                &role.unwrap_or_else(|| self.say(message!(MESSAGES, "party"))),
                party_name(party).text(),
            ));
        }
        let mut slots = rows::slots_in_order(profile, deal);
        slots.dedup_by(|a, b| a.record.is_some() && a.record == b.record);
        for slot in slots {
            if let Some(record) = slot.record.and_then(|id| deal.record(id)) {
                lines.push(rows::record_in_short(record, deal, profile, language));
            } else if let Some(stated) = deal.get(&slot) {
                let term = profile.term(&slot.term);
                let value = rows::shown_value(&rows::resolved(&stated.value, term, deal), term, profile, language);
                lines.push(line(&rows::label(&slot, deal, profile, language), value));
            }
        }
        if let Some(sum) = crate::arithmetic::sum_of_items(deal).filter(|_| deal.value("price").is_none()) {
            lines.push(line(&self.say(message!(MESSAGES, "total")), sum.in_short()));
        }
        lines
    }

    /// Gives the reply that ends the interview.
    pub(crate) fn presentation(&self, profile: &'a Profile, heard: &Heard) -> Answer {
        let language = self.state.language;
        let contract = self.contract(profile);
        let title =
            escape_markdown(&language.say(contract.paper.title.clone(), capitalised(profile.name_in(language))));
        let mut parts = vec![self.say(match self.state.reason {
            Some(Reason::HardLimit) => message!(MESSAGES, "ready_at_limit", title),
            Some(Reason::UserStopped | Reason::OnlyDeclinedLeft) => message!(MESSAGES, "ready_with_blanks", title),
            _ => message!(MESSAGES, "ready", title),
        })];
        parts.push(self.summary(profile, None));
        parts.extend(
            heard
                .remarks
                .iter()
                .map(|remark| escape_markdown(&remark.text(language))),
        );
        parts.extend(self.missing_essentials(profile));
        parts.extend(self.list_of_warnings(&warnings(profile, &self.state.deal, self.today, language)));
        parts.extend(self.blanks(&contract.paper));
        parts.extend(self.assumptions(&contract));
        parts.extend(self.for_review(&contract.paper));
        let mut examples = Vec::new();
        for field in profile
            .fields
            .iter()
            .filter(|field| !field.critical && !self.state.deal.covers(field, profile))
        {
            let example = escape_markdown(self.either(&field.example, &field.example_en));
            examples.push(format!("{} (*{example}*)", field.label_in(language).to_lowercase()));
        }
        if !examples.is_empty() {
            parts.push(self.say(message!(MESSAGES, "may_also_set", examples = examples.join("; "))));
        }
        parts.push(self.say(message!(MESSAGES, "how_to_go_on", law = escape_markdown(&profile.law))));
        parts.retain(|part| !part.is_empty());
        let styles = [message!(MESSAGES, "button_plain"), message!(MESSAGES, "button_short")];
        Answer {
            choices: styles
                .into_iter()
                .filter(|_| profile.word_template.is_none())
                .map(|label| self.say(label))
                .collect(),
            ..Outcome::Skeleton.with(parts.join("\n\n"))
        }
    }

    fn missing_essentials(&self, profile: &Profile) -> Option<String> {
        let mut lacking = Vec::new();
        for field in profile
            .fields
            .iter()
            .filter(|field| !self.state.deal.covers(field, profile))
        {
            let label = field.label_in(self.state.language).to_lowercase();
            lacking.extend(field.essential.as_ref().map(|article| format!("{label} ({article})")));
        }
        (!lacking.is_empty()).then(|| self.say(message!(MESSAGES, "may_be_unconcluded", terms = lacking.join("; "))))
    }

    pub(crate) fn list_of_warnings(&self, warnings: &[String]) -> Option<String> {
        (!warnings.is_empty()).then(|| {
            format!(
                "{}\n{}",
                self.say(message!(MESSAGES, "warnings_heading")),
                bulleted(warnings)
            )
        })
    }

    pub(crate) fn blanks(&self, paper: &Paper) -> Option<String> {
        let mut blanks: Vec<(&str, Vec<String>)> = Vec::new();
        let heading = [&paper.number, &paper.place, &paper.date].map(|line| (String::new(), line));
        for (number, line) in paper.clauses().chain(heading) {
            for label in line.marked(Mark::Blank) {
                if blanks.iter().all(|(known, _)| *known != label) {
                    blanks.push((label, Vec::new()));
                }
                for (_, numbers) in blanks
                    .iter_mut()
                    .filter(|(known, _)| *known == label && !number.is_empty())
                {
                    numbers.push(number.clone());
                }
            }
        }
        let mut items = Vec::new();
        for (label, numbers) in blanks {
            let label = escape_markdown(label);
            items.push(if numbers.is_empty() {
                label
            } else {
                self.say(message!(
                    MESSAGES,
                    "blank_in_clauses",
                    label,
                    numbers = numbers.join(", ")
                ))
            });
        }
        let mut frame = paper
            .signatories
            .iter()
            .flat_map(|signatory| &signatory.details)
            .chain([&paper.preamble]);
        if frame.any(|line| line.marked(Mark::Blank).next().is_some()) {
            items.push(self.say(message!(MESSAGES, "blank_details")));
        }
        (!items.is_empty()).then(|| self.say(message!(MESSAGES, "blanks", blanks = items.join("; "))))
    }

    fn assumptions(&self, contract: &Contract<'_>) -> Option<String> {
        let mut items = Vec::new();
        items.extend(
            contract
                .assumed_per
                .as_ref()
                .map(|per| self.say(message!(MESSAGES, "assumed_per", per))),
        );
        for placed in &contract.clauses {
            let mut own = Vec::new();
            if let Source::Clause(clause, _) = placed.source {
                own.extend(clause.assumes.as_ref().map(|assumes| {
                    self.either(assumes, &clause.assumes_en)
                        .trim_end_matches('.')
                        .to_owned()
                }));
            }
            own.extend(
                placed
                    .written
                    .defaults
                    .iter()
                    .map(|(label, value)| format!("{label} — {}", legal::in_short(value))),
            );
            own.retain(|item| !items.contains(item));
            items.extend(own);
        }
        (!items.is_empty()).then(|| {
            format!(
                "{}\n{}",
                self.say(message!(MESSAGES, "assumed_heading")),
                bulleted(&items)
            )
        })
    }

    fn for_review(&self, paper: &Paper) -> Vec<String> {
        let mut parts = Vec::new();
        for mark in [Mark::Review, Mark::Model] {
            let marked = paper
                .clauses()
                .filter(|(number, clause)| !number.is_empty() && clause.marked(mark).next().is_some());
            let numbers = marked.map(|(number, _)| number).collect::<Vec<_>>().join(", ");
            match mark {
                _ if numbers.is_empty() => {}
                Mark::Review => parts.push(self.say(message!(MESSAGES, "in_own_words", numbers))),
                _ => parts.push(self.say(message!(MESSAGES, "by_model", numbers))),
            }
        }
        parts
    }
}
