//! What stands around the clauses: the heading, the preamble, and the parties' details.

use sufler_lang::{Case, capitalised, name_in_case};

use super::{Style, write_value};
use crate::{
    details::Detail,
    facts::Facts,
    paper::{Line, Mark, Paper, Section, Signatory},
    parties::{Party, Status},
    profile::Profile,
};

/// The labels of the heading's two blanks.
pub(crate) const PLACE: &str = "город";
pub(crate) const DATE: &str = "дата договора";

const FULL_FORMS: &[(&str, &str)] = &[
    ("ООО", "Общество с ограниченной ответственностью"),
    ("АО", "Акционерное общество"),
    ("ПАО", "Публичное акционерное общество"),
    ("АНО", "Автономная некоммерческая организация"),
];

pub(super) fn around(sections: Vec<Section>, profile: &Profile, facts: &Facts, style: Style) -> Paper {
    let unknown = Party::default();
    let parties = [0, 1].map(|role| {
        (
            facts.parties.in_role(role).unwrap_or(&unknown),
            profile.roles[role].name.as_str(),
        )
    });
    let [first, second] = parties.map(|(party, role)| introduction(party, role, style));
    let preamble = match style {
        Style::Formal => first.then(", с одной стороны, и ").append(lowered(second)).then(", с другой стороны, вместе именуемые «Стороны», заключили настоящий договор (далее — Договор) о нижеследующем."),
        Style::Plain | Style::Short => first.then(" и ").append(lowered(second)).then(", вместе — Стороны, заключили этот Договор."),
    };
    let heading = |lead: &str, label: &str| {
        let mut line = Line::from(lead);
        match facts.value(label) {
            Some(value) => write_value(&mut line, value, Case::Accusative),
            None => line.push(label, Some(Mark::Blank)),
        }
        line
    };
    Paper {
        title: facts.title.as_ref().unwrap_or(&profile.title).clone(),
        place: heading("г. ", PLACE),
        date: heading("", DATE),
        preamble,
        sections,
        closing: "Реквизиты и подписи сторон".into(),
        signatories: parties.map(|(party, role)| signatory(party, role, profile)).into(),
    }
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

fn introduction(party: &Party, role: &str, style: Style) -> Line {
    let full_form = FULL_FORMS
        .iter()
        .find(|(short, _)| party.form.as_deref() == Some(short))
        .map(|(_, full)| (*full).to_owned());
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
    let named = name.then(&format!(" (далее — {role})"));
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
    let post_end = sufler_lang::words(said)
        .into_iter()
        .find(|word| word.form.contains("директор"))?
        .span
        .end;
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
    let forms = FULL_FORMS
        .iter()
        .map(|(_, full)| *full)
        .chain(["Индивидуальный предприниматель"]);
    if let Some(first) = line.0.first_mut() {
        first.text = forms.fold(first.text.clone(), |text, form| {
            text.replacen(form, &form.to_lowercase(), 1)
        });
    }
    line
}

fn signatory(party: &Party, role: &str, profile: &Profile) -> Signatory {
    use Detail::{Account, Address, Bank, Bik, Inn, Kpp, Ogrn, Passport};
    let required: &[Detail] = match party.status {
        Some(Status::Company) => &[Address, Inn, Kpp, Ogrn, Account, Bank, Bik],
        Some(Status::Trader) | None => &[Address, Inn, Ogrn, Account, Bank, Bik],
        Some(Status::SelfEmployed) => &[Address, Passport, Inn, Account, Bank, Bik],
        Some(Status::Individual) if role == profile.roles[0].name && profile.field_of_term("remote").is_some() => {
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
        role: role.into(),
        details: [party_name(party)]
            .into_iter()
            .chain(shown.into_iter().map(line))
            .collect(),
        signature: Line::from(post.as_deref().unwrap_or_default())
            .then("______________ / ")
            .append(or_blank(name.as_deref(), "ФИО")),
    }
}
