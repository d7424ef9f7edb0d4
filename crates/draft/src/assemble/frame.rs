//! What stands around the clauses: the heading, the preamble, and the parties' details.

use sufler_lang::{Case, capitalised, name_in_case};

use super::Style;
use crate::{
    facts::Facts,
    paper::{Line, Mark, Paper, Section, Signatory},
    parties::{Detail, Party, Status},
    vocabulary::WORDS,
};

pub(super) fn around(sections: Vec<Section>, facts: &Facts<'_>, style: Style) -> Paper {
    let [first, second] = parties(facts).map(|(party, role)| introduction(&party, role, style));
    let preamble = match style {
        Style::Formal => {
            both_sides(first, second).then("заключили настоящий договор (далее — Договор) о нижеследующем.")
        }
        Style::Plain | Style::Short => first
            .then(" и ")
            .append(lowered(second))
            .then(", вместе — Стороны, заключили этот Договор."),
    };
    let said = |term: &str| facts.value(term).map(|value| value.written(Case::Nominative));
    Paper {
        title: said("contract").unwrap_or_default(),
        number: Line::from("№ ").append(or_blank(said("number").as_deref(), "номер")),
        place: Line::from("г. ").append(or_blank(said("city").as_deref(), "город")),
        date: or_blank(said("date").as_deref(), "дата договора"),
        preamble,
        sections,
        closing: "Реквизиты и подписи сторон".into(),
        signatories: parties(facts)
            .map(|(party, role)| signatory(&party, role.text(), facts))
            .into(),
        ..Paper::default()
    }
}

/// A paper has a number and a date of its own. One with no preamble, as an invoice is, is signed by the provider alone.
pub(super) fn around_paper(title: String, what_was_done: Line, sections: Vec<Section>, facts: &Facts<'_>) -> Paper {
    let mut paper = around(sections, facts, Style::Formal);
    let [first, second] = parties(facts).map(|(party, role)| introduction(&party, role, Style::Formal));
    paper.title = title;
    paper.number = Line::from("№ ").append(or_blank(None, "номер"));
    paper.date = or_blank(None, "дата");
    if what_was_done.0.is_empty() {
        paper.preamble = Line::default();
        paper.closing = "Подпись".into();
        paper
            .signatories
            .retain(|signatory| signatory.role == facts.profile.role(crate::parties::Side::Provider).name);
        for signatory in &mut paper.signatories {
            signatory.details.truncate(1);
        }
    } else {
        paper.preamble = both_sides(first, second).append(what_was_done);
    }
    paper
}

fn both_sides(first: Line, second: Line) -> Line {
    let named = first.then(", с одной стороны, и ").append(lowered(second));
    named.then(", с другой стороны, вместе именуемые «Стороны», ")
}

/// Gives each party with its role, which is blank while the user hasn't shown it.
fn parties(facts: &Facts<'_>) -> [(Party, Line); 2] {
    [0, 1].map(|role| {
        let name = Some(facts.profile.roles[role].name.as_str()).filter(|_| !facts.lacks_roles());
        (
            facts.parties()[role].cloned().unwrap_or_default(),
            or_blank(name, &WORDS.phrase("role", "")),
        )
    })
}

fn or_blank(value: Option<&str>, label: &str) -> Line {
    let mut line = Line::default();
    line.push(value.unwrap_or(label), value.is_none().then_some(Mark::Blank));
    line
}

/// «ООО «Ромашка»», «ИП Орлова А. В.».
pub(crate) fn party_name(party: &Party) -> Line {
    let name = |label| or_blank(party.name.as_deref(), label);
    match party.status {
        Some(Status::Company) if party.form.is_none() && party.name.is_none() => name("наименование"),
        Some(Status::Company) => or_blank(party.form.as_deref(), "организационно-правовая форма")
            .then(" ")
            .append(name("наименование")),
        Some(Status::Trader) => Line::from("ИП ").append(name("ФИО")),
        Some(Status::SelfEmployed | Status::Individual) => name("ФИО"),
        None => name("наименование или ФИО"),
    }
}

fn introduction(party: &Party, role: Line, style: Style) -> Line {
    let full_form = party
        .form
        .as_ref()
        .and_then(|form| WORDS.forms.get(form))
        .map(|form| form.full.clone());
    let name = match party.status {
        Some(Status::Company) if style == Style::Formal => party_name(&Party {
            form: full_form.or(party.form.clone()),
            ..party.clone()
        }),
        Some(Status::Trader) if style == Style::Formal => {
            Line::from("Индивидуальный предприниматель ").append(or_blank(party.name.as_deref(), "ФИО"))
        }
        Some(Status::SelfEmployed) => party_name(party).then(", плательщик налога на профессиональный доход"),
        _ => party_name(party),
    };
    let named = name.then(" (далее — ").append(role).then(")");
    if party.status != Some(Status::Company) {
        return named;
    }
    let signer = signer(party);
    let acting = if signer.as_ref().is_some_and(|(_, name)| is_woman(name)) {
        "действующей"
    } else {
        "действующего"
    };
    let signer = signer.map(|(post, name)| {
        format!(
            "{} {}",
            name_in_case(&post, Case::Genitive),
            name_in_case(&name, Case::Genitive)
        )
    });
    let authority = or_blank(
        party
            .details
            .get(&Detail::Authority)
            .map(|authority| authority.trim_end_matches('.')),
        "устава или доверенности",
    );
    named
        .then(" в лице ")
        .append(or_blank(signer.as_deref(), "должность, ФИО"))
        .then(&format!(", {acting} на основании "))
        .append(authority)
}

/// The signer's post and name, in the nominative.
fn signer(party: &Party) -> Option<(String, String)> {
    let said = party.details.get(&Detail::Signer)?;
    let words = sufler_lang::words(said);
    let name_start = words
        .iter()
        .skip(1)
        .position(|word| word.is_personal_name() || said[word.span.clone()].starts_with(char::is_uppercase));
    let last_of_post = words
        .iter()
        .position(|word| word.form.contains("директор"))
        .or(name_start);
    let post_end = words.get(last_of_post?)?.span.end;
    let post = said[..post_end].to_lowercase();
    let post = if post.starts_with("ген") {
        "генеральный директор".into()
    } else {
        name_in_case(&post, Case::Nominative)
    };
    let name = said[post_end..].trim_start_matches([' ', ':', '—', '-']);
    // After «директора», «Иванова» is a man; there is no telling otherwise.
    let name = if said[..post_end].ends_with('а') && name.contains('.') {
        name.replacen("а ", " ", 1)
    } else {
        name_in_case(name, Case::Nominative)
    };
    let is_initial_last = name
        .trim_end_matches('.')
        .rsplit([' ', '.'])
        .next()
        .is_some_and(|last| last.chars().count() == 1);
    Some((
        post,
        format!(
            "{}{}",
            name.trim_end_matches('.'),
            if is_initial_last { "." } else { "" }
        ),
    ))
}

fn is_woman(name: &str) -> bool {
    name.split(' ').any(|part| {
        ["вна", "чна", "ова", "ева", "ина", "ая"]
            .iter()
            .any(|ending| part.ends_with(ending))
    })
}

/// A legal form is no name, so in mid-sentence it loses its capital.
fn lowered(mut line: Line) -> Line {
    let forms = WORDS
        .forms
        .values()
        .map(|form| form.full.as_str())
        .chain(["Индивидуальный предприниматель"]);
    if let Some(first) = line.0.first_mut() {
        first.text = forms.fold(first.text.clone(), |text, form| {
            text.replacen(form, &form.to_lowercase(), 1)
        });
    }
    line
}

fn signatory(party: &Party, role: String, facts: &Facts<'_>) -> Signatory {
    use Detail::{Account, Address, Bank, Bik, Inn, Kpp, Ogrn, Passport};
    let required: &[Detail] = match party.status {
        Some(Status::Company) => &[Address, Inn, Kpp, Ogrn, Account, Bank, Bik],
        Some(Status::Trader) | None => &[Address, Inn, Ogrn, Account, Bank, Bik],
        Some(Status::SelfEmployed) => &[Address, Passport, Inn, Account, Bank, Bik],
        Some(Status::Individual) if role == facts.profile.roles[0].name && facts.profile.uses("remote") => {
            &[Address, Passport, Inn]
        }
        Some(Status::Individual) => &[Address, Passport],
    };
    let shown: std::collections::BTreeSet<_> = required
        .iter()
        .chain(party.details.keys())
        .filter(|detail| **detail < Detail::Signer)
        .collect();
    let line = |detail: &Detail| {
        let label = if *detail == Ogrn && party.status == Some(Status::Trader) {
            "ОГРНИП"
        } else {
            detail.label()
        };
        Line::from(label)
            .then(": ")
            .append(or_blank(party.details.get(detail).map(String::as_str), "указать"))
    };
    let (post, name) = match party.status {
        Some(Status::Company) => signer(party).map_or((None, None), |(post, name)| {
            (Some(capitalised(&post) + " "), Some(name))
        }),
        _ => (None, party.name.clone()),
    };
    Signatory {
        role,
        details: [party_name(party)]
            .into_iter()
            .chain(shown.into_iter().map(line))
            .collect(),
        signature: Line::from(post.as_deref().unwrap_or_default())
            .then("______________ / ")
            .append(or_blank(name.as_deref(), "ФИО")),
    }
}
