//! The fields and blocks that every reply has.

use serde_json::{Value, json};
use sufler_domain::{Block, Phase, Reply};

use crate::{
    conversation::{Answer, Conversation, Outcome},
    export::DOCUMENT_BLOCK,
    paper::Paper,
    profile::{Field, Profile},
    rows::rows,
};

impl Conversation<'_> {
    pub(crate) fn finish(self, mut answer: Answer) -> Reply {
        let state = &self.state;
        let profile = self.profile();
        let contract = profile.map(|profile| self.contract(profile));
        let written = profile.zip(contract.as_ref());
        let open = written
            .map(|(profile, contract)| self.open_items(profile, contract))
            .unwrap_or_default();
        if let Some(list) = self.list_of_open_items(&open) {
            answer.text = format!("{}\n\n{list}", answer.text).trim().to_owned();
            answer.choices.splice(0..0, self.buttons_of_open_items(&open));
        }
        let mut unplaced: Vec<String> = open.into_iter().flat_map(|item| item.words).collect();
        unplaced.dedup();

        let fields = profile.map_or(&[][..], |profile| &profile.fields);
        let is_covered = |field: &&Field| profile.is_some_and(|profile| state.deal.covers(field, profile));
        let covered: Vec<&String> = fields.iter().filter(is_covered).map(|field| &field.id).collect();
        let missing = fields
            .iter()
            .filter(|field| self.is_critical(field) && !is_covered(field));
        let missing: Vec<&String> = missing.map(|field| &field.id).collect();
        let note = json!({
            "type": state.document_type, "covered": covered, "missing": missing, "declined": state.declined,
            "questions": state.qa_context.len(), "limit": self.skill.hard_limit,
        });
        self.host.note(Phase::Post, "fields", note);

        let terms = written.map(|(profile, contract)| rows(profile, &state.deal, contract, state.language));
        let paper = contract
            .filter(|_| state.reason.is_some())
            .map(|contract| contract.paper);
        let question = state.qa_context.last().filter(|_| answer.outcome == Outcome::Question);
        let output = [
            ("outcome", json!(answer.outcome)),
            ("document_type", json!(state.document_type)),
            ("jurisdiction", json!("РФ")),
            ("style", json!(self.style())),
            ("question", json!(question.map(|asked| &asked.question))),
            ("asked_fields", json!(question.map_or(&[][..], |asked| &asked.fields))),
            ("covered_fields", json!(covered)),
            ("missing_fields", json!(missing)),
            (
                "fields",
                json!(profile.map(|profile| self.checklist(profile)).unwrap_or_default()),
            ),
            ("terms", json!(terms.unwrap_or_default())),
            ("unplaced", json!(unplaced)),
            ("is_complete", json!(state.reason.is_some())),
            ("reason", json!(state.reason)),
            ("skeleton", json!(paper.as_ref().map(skeleton))),
        ];
        let shows_contract = answer.has_contract && state.addendum.is_none();
        let mut blocks = Vec::from_iter(answer.paper);
        if let Some(paper) = paper.filter(|_| shows_contract) {
            blocks.insert(0, DOCUMENT_BLOCK.block(&Paper { unplaced, ..paper }));
        }
        if !answer.choices.is_empty() {
            blocks.push(Block::Choices {
                choices: answer.choices,
            });
        }
        Reply {
            blocks,
            output: output.into_iter().map(|(key, value)| (key.to_owned(), value)).collect(),
            state: Some(json!(state)),
            ..Reply::text(answer.text)
        }
    }

    fn checklist(&self, profile: &Profile) -> Vec<Value> {
        let mut checklist = Vec::new();
        for field in &profile.fields {
            let quotes = self.state.deal.quotes(field, profile);
            let status = if !quotes.is_empty() {
                "covered"
            } else if self.state.declined.contains(&field.id) {
                "declined"
            } else {
                "missing"
            };
            let label = field.label_in(self.state.language);
            checklist.push(json!({"id": field.id, "label": label, "critical": self.is_critical(field), "status": status, "quotes": quotes}));
        }
        checklist
    }
}

fn skeleton(paper: &Paper) -> Value {
    let mut sections = Vec::new();
    for section in &paper.sections {
        let mut items: Vec<String> = section.clauses.iter().map(|clause| clause.text()).collect();
        if let Some(table) = &section.table {
            let at = table.after.min(items.len());
            items.splice(at..at, table.rows.iter().map(|row| row.join(" | ")));
        }
        sections.push(json!({"id": section.id, "title": section.title, "items": items}));
    }
    if let Some(template) = &paper.template {
        let items: Vec<String> = template.paragraphs.iter().map(|paragraph| paragraph.text()).collect();
        sections.push(json!({"id": "template", "title": paper.title, "items": items}));
    }
    json!({"sections": sections})
}
