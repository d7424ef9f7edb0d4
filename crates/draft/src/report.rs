//! Telling the user what the contract holds, lacks and assumes.

use sufler_domain::escape_markdown;
use sufler_lang::{Case, Language, capitalised};

use crate::{
    assemble::{Contract, Source, party_name, write_value},
    conversation::{Answer, Conversation, Outcome, Reason},
    facts::Value,
    paper::{Line, Mark, Paper},
    profile::{Field, Kind, Profile},
};

/// The edition of the codes that the clause library's citations were checked against.
const EDITION: u16 = 2023;
const MOST_CHANGES_SHOWN: usize = 4;

/// The terms that a summary tells, in order, each with its lead.
#[rustfmt::skip]
const SUMMARY: &[(&str, &str, Case)] = {
    use Case::{Accusative as Acc, Genitive as Gen};
    &[
        ("address", "", Acc), ("sum", "", Acc), ("price", "", Acc), ("price_unit", "", Acc), ("pricing", "", Acc), ("vat", "", Acc),
        ("income_tax", "", Acc), ("utilities", "", Acc), ("payment", "", Acc), ("advance", "аванс в размере ", Acc),
        ("deferral", "оплата в течение ", Gen), ("payday", "оплата до ", Acc), ("billing", "", Acc), ("deposit", "залог в размере ", Acc),
        ("start", "с ", Acc), ("end", "по ", Acc), ("duration", "на ", Acc), ("indefinite", "", Acc), ("probation", "испытание на ", Acc),
        ("delivery", "", Acc), ("schedule", "", Acc), ("place", "", Acc), ("deadline", "по ", Acc), ("lead_time", "за ", Acc),
        ("penalty", "пеня за день — ", Acc), ("fine", "штраф ", Acc), ("liability", "", Acc), ("notice", "с уведомлением за ", Acc),
        ("termination", "", Acc), ("rate", "", Acc), ("interest", "", Acc), ("acts_as", "", Acc), ("exclusive", "", Acc),
        ("sublicence", "", Acc), ("remote", "", Acc),
    ]
};

#[rustfmt::skip]
const CHOICES: &[(&str, &str)] = &[
    ("pricing=free", "безвозмездно"), ("vat=included", "с НДС"), ("vat=extra", "плюс НДС"), ("vat=none", "без НДС"),
    ("income_tax=gross", "до вычета налога"), ("income_tax=net", "на руки"), ("utilities=included", "коммунальные услуги включены"),
    ("utilities=extra", "коммунальные услуги отдельно"), ("payment=prepaid", "предоплата"), ("payment=after", "постоплата"),
    ("payment=signing", "оплата при подписании"), ("indefinite=yes", "бессрочно"), ("delivery=supplier", "с доставкой"),
    ("delivery=pickup", "самовывоз"), ("delivery=carrier", "через перевозчика"), ("delivery=ours", "вашими силами"),
    ("delivery=theirs", "силами другой стороны"), ("liability=law", "по закону"), ("termination=law", "по закону"),
    ("termination=mutual", "по соглашению сторон"), ("interest=none", "без процентов"), ("interest=key_rate", "по ключевой ставке"),
    ("acts_as=own", "от имени агента"), ("acts_as=principal", "от имени принципала"), ("acts_as=ours", "от вашего имени"),
    ("acts_as=theirs", "от имени другой стороны"), ("exclusive=yes", "исключительная лицензия"),
    ("exclusive=no", "неисключительная лицензия"), ("sublicence=yes", "с правом сублицензии"), ("sublicence=no", "без сублицензий"),
    ("remote=yes", "дистанционно"), ("remote=partly", "частично дистанционно"),
];

impl<'a> Conversation<'a> {
    /// A field's value in a few words, as Markdown.
    pub(crate) fn summary(&self, profile: &Profile, field: &Field) -> String {
        let facts = &self.state.facts;
        if field.kind == Kind::Parties {
            let party = |role: usize| {
                let (party, role) = (facts.parties.in_role(role)?, &profile.roles[role]);
                Some(format!(
                    "{} — {}",
                    self.either(&role.name, &role.en).to_lowercase(),
                    party_name(party).text()
                ))
            };
            return escape_markdown(&(0..2).filter_map(party).collect::<Vec<_>>().join(", "));
        }
        let mut line = Line::default();
        let worded = [(field.id.as_str(), "", Case::Accusative)]
            .into_iter()
            .filter(|_| field.kind.is_worded());
        for (name, lead, case) in worded
            .chain(SUMMARY.iter().copied())
            .filter(|(name, ..)| field.terms().any(|own| own == *name))
        {
            let Some(value) = facts.value(name) else { continue };
            let joint = if line.0.is_empty() {
                ""
            } else if ["price_unit", "end"].contains(&name) {
                " "
            } else {
                ", "
            };
            line.push(&format!("{joint}{lead}"), None);
            match value {
                Value::Choice(choice) => line.push(
                    CHOICES
                        .iter()
                        .find(|(own, _)| own.split_once('=') == Some((name, choice)))
                        .map_or("", |(_, words)| words),
                    None,
                ),
                _ => write_value(&mut line, value, case),
            }
        }
        // The figures are enough here.
        let mut text = line.text().replace(" 00 копеек", "");
        while let Some((start, length)) = text
            .match_indices(" (")
            .find(|(at, _)| text[..*at].ends_with(|c: char| c.is_ascii_digit()))
            .and_then(|(at, _)| Some((at, text[at..].find(')')?)))
            .filter(|_| !field.kind.is_worded())
        {
            text.replace_range(start..=start + length, "");
        }
        let text = text
            .split(", ")
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(", ");
        escape_markdown(&if text.is_empty() || self.state.language == Language::English {
            facts.quotes(field).join(", ")
        } else {
            text
        })
    }

    pub(crate) fn unplaced(&self, phrases: &[String]) -> Option<String> {
        let quoted: Vec<_> = phrases
            .iter()
            .map(|phrase| format!("«{}»", escape_markdown(phrase)))
            .collect();
        (!quoted.is_empty()).then(|| {
            format!(
                "{} {}.",
                self.say("Не удалось учесть:", "I couldn't use:"),
                quoted.join(", ")
            )
        })
    }

    /// The reply that ends the interview.
    pub(crate) fn presentation(&self, profile: &'a Profile, unplaced: &[String]) -> Answer {
        let (contract, facts) = (self.contract(profile), &self.state.facts);
        let why = match self.state.reason {
            Some(Reason::HardLimit) => self.say(
                " Больше не спрашиваю: на месте неизвестного стоят пропуски.",
                " No more questions: what is unknown is left blank.",
            ),
            Some(Reason::UserStopped | Reason::OnlyDeclinedLeft) => self.say(
                " На месте неизвестного стоят пропуски.",
                " What is unknown is left blank.",
            ),
            _ => "",
        };
        let title = escape_markdown(self.say(
            &contract.paper.title,
            &capitalised(self.either(&profile.title, &profile.name_en)),
        ));
        let sections: Vec<_> = (1..)
            .zip(&contract.paper.sections)
            .map(|(number, section): (usize, _)| format!("{number}. {}", escape_markdown(&section.title)))
            .collect();
        let terms = profile
            .fields
            .iter()
            .filter(|field| facts.covers(field))
            .map(|field| format!("- {}: {}", self.label(field), self.summary(profile, field)));
        let optional: Vec<_> = profile
            .fields
            .iter()
            .filter(|field| !field.critical && !facts.covers(field))
            .collect();
        let examples: Vec<_> = optional
            .iter()
            .map(|field| {
                format!(
                    "{} (*{}*)",
                    self.label(field).to_lowercase(),
                    escape_markdown(self.either(&field.example, &field.example_en))
                )
            })
            .collect();
        let law = escape_markdown(&profile.law);
        let parts = [
            Some(format!("**{title}: {}.**{why}", self.say("проект готов", "the draft is ready, in Russian"))),
            Some(terms.collect::<Vec<_>>().join("\n")),
            Some(sections.join("\n")),
            self.warning(profile),
            self.blanks(&contract),
            self.assumptions(profile, &contract),
            self.for_review(&contract.paper),
            self.unplaced(unplaced),
            (!examples.is_empty()).then(|| format!("{} {}.", self.say("По желанию можно уточнить:", "You may also set:"), examples.join("; "))),
            Some(self.say(
                format!("Правки пишите обычными словами; реквизиты можно просто вставить. Правовая основа — {law}; ссылки на кодексы сверены с редакциями {EDITION} года. Перед подписанием покажите проект юристу."),
                format!("Ask for changes in plain words, or paste the parties' details. It rests on {law}; the codes' articles were checked against their {EDITION} editions. Have a lawyer read it before signing."),
            )),
        ];
        let text = parts
            .into_iter()
            .flatten()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("\n\n");
        Answer {
            choices: self
                .say(["Простым языком", "Покороче"], ["In plain language", "Shorter"])
                .map(String::from)
                .into(),
            ..Outcome::Skeleton.with(text)
        }
    }

    fn warning(&self, profile: &Profile) -> Option<String> {
        let lacking = profile.fields.iter().filter(|field| !self.state.facts.covers(field));
        let lacking: Vec<_> = lacking
            .filter_map(|field| {
                Some(format!(
                    "{} ({})",
                    self.label(field).to_lowercase(),
                    field.essential.as_ref()?
                ))
            })
            .collect();
        let lead = self.say(
            "**Без этих условий договор может считаться незаключённым:**",
            "**Without these terms the contract may count as unconcluded:**",
        );
        (!lacking.is_empty()).then(|| format!("{lead} {}.", lacking.join("; ")))
    }

    fn blanks(&self, Contract { paper, .. }: &Contract<'_>) -> Option<String> {
        let mut blanks: Vec<(&str, Vec<String>)> = Vec::new();
        for (number, label) in paper
            .clauses()
            .flat_map(|(number, clause)| clause.marked(Mark::Blank).map(move |label| (number.clone(), label)))
        {
            match blanks.iter_mut().find(|(known, _)| *known == label) {
                Some((_, numbers)) => numbers.push(number),
                None => blanks.push((label, vec![number])),
            }
        }
        let clause = self.say("п.", "clause");
        let mut items: Vec<_> = blanks
            .iter()
            .map(|(label, numbers)| format!("{} ({clause} {})", escape_markdown(label), numbers.join(", ")))
            .collect();
        items.extend(
            [&paper.place, &paper.date]
                .into_iter()
                .flat_map(|line| line.marked(Mark::Blank))
                .map(String::from),
        );
        let frame = paper
            .signatories
            .iter()
            .flat_map(|signatory| &signatory.details)
            .chain([&paper.preamble]);
        items.extend(
            frame
                .flat_map(|line| line.marked(Mark::Blank))
                .next()
                .map(|_| self.say("данные и реквизиты сторон", "the parties' details").into()),
        );
        (!items.is_empty()).then(|| {
            format!(
                "{} {}.",
                self.say("**Пропуски** (в файле жёлтые):", "**Blanks** (yellow in the file):"),
                items.join("; ")
            )
        })
    }

    fn assumptions(&self, profile: &Profile, contract: &Contract<'_>) -> Option<String> {
        let mut items = Vec::new();
        items.extend(self.state.facts.parties.roles_are_guessed().then(|| {
            self.say(
                "роли сторон угаданы (если не так, напишите «поменяй стороны местами»)",
                "the parties' roles are a guess (say \"swap the parties\" if not)",
            )
            .to_owned()
        }));
        if let Some(Value::Words(unit)) = self.state.facts.value("price_unit") {
            items.push(format!("{} — {unit}", profile.label_of("price")));
        }
        let clauses = contract.sources.iter().filter_map(|source| {
            if let Source::Clause(clause) = source {
                Some(clause)
            } else {
                None
            }
        });
        items.extend(clauses.filter_map(|clause| {
            Some(
                self.either(clause.assumes.as_ref()?, &clause.assumes_en)
                    .trim_end_matches('.')
                    .to_owned(),
            )
        }));
        items.extend(
            contract
                .defaults
                .iter()
                .map(|(label, value)| format!("{label} — {}", crate::legal::in_short(value))),
        );
        let list: Vec<_> = items
            .iter()
            .map(|item| format!("- {}", escape_markdown(item)))
            .collect();
        (!items.is_empty()).then(|| {
            format!(
                "{}\n{}",
                self.say("**Принято по умолчанию:**", "**Assumed:**"),
                list.join("\n")
            )
        })
    }

    fn for_review(&self, paper: &Paper) -> Option<String> {
        let leads = [
            (
                Mark::Review,
                self.say(
                    "**Записано вашими словами**, проверьте формулировку (в файле голубым): п.",
                    "**In your own words**, to be reviewed (blue in the file): clause",
                ),
            ),
            (
                Mark::Model,
                self.say(
                    "**Написано языковой моделью**, проверьте (в файле зелёным): п.",
                    "**Written by a language model**, to be reviewed (green in the file): clause",
                ),
            ),
        ];
        let lines = leads.into_iter().filter_map(|(mark, lead)| {
            let numbers: Vec<_> = paper
                .clauses()
                .filter(|(_, clause)| clause.marked(mark).next().is_some())
                .map(|(number, _)| number)
                .collect();
            (!numbers.is_empty()).then(|| format!("{lead} {}.", numbers.join(", ")))
        });
        Some(lines.collect::<Vec<_>>().join("\n\n")).filter(|text| !text.is_empty())
    }

    /// What differs between two versions, as paragraphs of Markdown. A clause that only moved is no change.
    pub(crate) fn changes(&self, old: &Paper, new: &Paper) -> Vec<String> {
        let gist = |clause: &Line| {
            let text = clause.text();
            let words: Vec<_> = text.split(' ').collect();
            let is_reference = |at: usize| {
                at > 0
                    && (["п.", "разд."].contains(&words[at - 1].trim_start_matches('('))
                        || words[at - 1].contains("раздел")
                        || words[at - 1].contains("пункт"))
            };
            (0..words.len())
                .filter(|at| !is_reference(*at))
                .map(|at| words[at])
                .collect::<String>()
        };
        let only_in = |paper: &Paper, other: &Paper| -> Vec<(String, String)> {
            let others: Vec<_> = other.clauses().map(|(_, clause)| gist(clause)).collect();
            let shared = |number: &str| {
                paper.sections.iter().enumerate().any(|(index, section)| {
                    number.starts_with(&format!("{}.", index + 1))
                        && other.sections.iter().any(|own| own.id == section.id)
                })
            };
            paper
                .clauses()
                .filter(|(number, clause)| shared(number) && !others.contains(&gist(clause)))
                .map(|(number, clause)| (number, clause.text()))
                .collect()
        };
        let mut parts = Vec::new();
        for (paper, other, lead) in [
            (old, new, self.say("Убран раздел", "Removed the section")),
            (new, old, self.say("Добавлен раздел", "Added the section")),
        ] {
            let own = paper
                .sections
                .iter()
                .filter(|section| other.sections.iter().all(|known| known.id != section.id));
            parts.extend(own.map(|section| {
                format!(
                    "{lead} «{}»{}",
                    escape_markdown(&section.title),
                    self.say(
                        "; нумерация и ссылки обновлены.",
                        "; numbers and references are updated."
                    )
                )
            }));
        }
        let (written, dropped) = (only_in(new, old), only_in(old, new));
        let now = self.say("Пункт", "Clause");
        parts.extend(
            written
                .iter()
                .take(MOST_CHANGES_SHOWN)
                .map(|(number, text)| format!("**{now} {number}:** {}", escape_markdown(text))),
        );
        let more: Vec<_> = written
            .iter()
            .skip(MOST_CHANGES_SHOWN)
            .map(|(number, _)| number.as_str())
            .collect();
        parts.extend((!more.is_empty()).then(|| {
            format!(
                "{} {}.",
                self.say("Изменены также пункты", "Also changed: clauses"),
                more.join(", ")
            )
        }));
        if written.len() < dropped.len() {
            let gone = dropped
                .iter()
                .filter(|(number, _)| written.iter().all(|(kept, _)| kept != number))
                .take(MOST_CHANGES_SHOWN);
            parts.extend(gone.map(|(number, text)| {
                format!(
                    "**{} {number}:** {}",
                    self.say("Убран прежний пункт", "Removed the former clause"),
                    escape_markdown(text)
                )
            }));
        }
        if (&old.place, &old.date) != (&new.place, &new.date) {
            parts.push(format!(
                "**{}:** {}, {}",
                self.say("Место и дата", "Place and date"),
                escape_markdown(&new.place.text()),
                escape_markdown(&new.date.text())
            ));
        }
        for (_, signatory) in old
            .signatories
            .iter()
            .zip(&new.signatories)
            .filter(|(old, new)| old != new)
        {
            let known = signatory
                .details
                .iter()
                .enumerate()
                .filter(|(index, line)| *index == 0 || line.marked(Mark::Blank).next().is_none());
            parts.push(format!(
                "**{}:** {}",
                escape_markdown(&signatory.role),
                known
                    .map(|(_, line)| escape_markdown(&line.text()))
                    .collect::<Vec<_>>()
                    .join("; ")
            ));
        }
        if old.preamble != new.preamble {
            parts.push(format!(
                "**{}:** {}",
                self.say("Преамбула", "Preamble"),
                escape_markdown(&new.preamble.text())
            ));
        }
        parts
    }
}
