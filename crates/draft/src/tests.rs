//! What the tests share: reading messages into a deal, and a contract as text.

mod library;
mod migration;
mod properties;
mod proposals;
mod reading;

use std::sync::LazyLock;

use jiff::civil::{Date, date};
use sufler_lang::Language;

use crate::{
    Style,
    assemble::assemble,
    catalog::Catalog,
    deal::Deal,
    ledger::open_items,
    profile::Profile,
    reader::{self, Context, Tagged},
};

static CATALOG: LazyLock<Catalog> = LazyLock::new(|| Catalog::load(&[]).unwrap());
const TODAY: Date = date(2027, 1, 11);

fn profile(id: &str) -> &'static Profile {
    CATALOG.profile(id).unwrap()
}

fn context<'a>(profile: &'a Profile, deal: &'a Deal, message: usize) -> Context<'a> {
    Context {
        catalog: &CATALOG,
        profile,
        deal,
        contract: None,
        asked: &[],
        message,
        today: TODAY,
        language: Language::Russian,
    }
}

fn deal_after(profile: &Profile, mut deal: Deal, messages: &[&str]) -> Deal {
    for (number, message) in (1..).zip(messages) {
        for operation in reader::read(&Tagged::new(message), context(profile, &deal, number)).operations {
            deal.apply(operation, profile);
        }
    }
    deal
}

fn heard(profile: &Profile, messages: &[&str]) -> Deal {
    deal_after(profile, Deal::default(), messages)
}

/// Gives the preamble, the clauses, the table and the details, a line each.
fn text_of(profile: &Profile, deal: &Deal) -> String {
    let paper = assemble(profile, deal, Style::Formal, TODAY).paper;
    let mut lines = vec![paper.number.text(), paper.place.text(), paper.preamble.text()];
    lines.extend(paper.clauses().map(|(_, clause)| clause.text()));
    let tables = paper.sections.iter().filter_map(|section| section.table.as_ref());
    lines.extend(tables.flat_map(|table| &table.rows).map(|row| row.join(" | ")));
    lines.extend(
        paper
            .signatories
            .iter()
            .flat_map(|signatory| &signatory.details)
            .map(|line| line.text()),
    );
    lines.join("\n").replace('\u{a0}', " ")
}

fn unplaced(profile: &Profile, deal: &Deal) -> Vec<String> {
    let contract = assemble(profile, deal, Style::Formal, TODAY);
    let items = open_items(profile, deal, &contract, Language::Russian);
    items.into_iter().flat_map(|item| item.words).collect()
}
