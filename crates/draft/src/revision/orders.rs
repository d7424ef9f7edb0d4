//! Orders about the document itself: remove, restore, swap, fill in, add a clause.

use std::sync::LazyLock;

use regex::Regex;
use sufler_domain::escape_markdown;
use sufler_lang::{Word, capitalised, words};

use crate::{
    assemble::{Contract, DATE, PLACE, Source, clause_key},
    conversation::Conversation,
    facts::{Note, Term, Value},
    legal::Period,
    phrase::{Message, Phrase},
    profile::{Profile, Section},
    template::Part,
    vocabulary::Cue,
};

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// Puts each order in a phrase of its own, and drops the old value of «с 18 на 20», «20 вместо 18» and «не год, а два».
pub(super) fn separated(text: &str) -> String {
    static NEXT_ORDER: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?i)\s(?:и|and)\s+((?:ещё |еще )?(?:добав|убер|удал|помен|измен|замен|сдела|постав|верни|add|remove|change))",
        )
    });
    static OLD_FIGURE: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(?i)\bс \d[\d ,.%]*(?:[а-я.]+ )?(на \d)|\bвместо \d[\d ,.%]*(?:руб\w*|тыс\w*|к\b|дн\w+|месяц\w*)?")
    });
    static DENIED: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(?i)\bне (?:(?:на|за|до|по|в) )?(?:\d+ )?\S+?,? а |\bвместо (?:аванса|предоплаты|отсрочки)")
    });
    DENIED
        .replace_all(&OLD_FIGURE.replace_all(&NEXT_ORDER.replace_all(text, "; $1"), "$1"), "")
        .into_owned()
}

static DICTATION: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?is)^.{0,20}?\b(?:добав|допиш|впиш|пропиш|включ|встав|add)\w*(?P<clause>(?:\s+\w+){0,3}?\s+(?:пункт|услови|clause)\w*)?(?:\s+о том)?(?P<joint>\s*:|,?\s*(?:что(?:бы?)?|that)\b)?\s*(?P<text>.+)",
    )
});

static REWORDING: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?is)^.{0,30}?\b(?:п\.?|пункт\w*|clause)\s*(?P<number>\d+\.\d+)\.?[^:\d]{0,40}:\s*(?P<text>\S+\s.+)")
});

fn unquoted(text: &str) -> String {
    let text = text.trim().trim_end_matches('.');
    let inner = text
        .strip_prefix(['«', '"'])
        .and_then(|rest| rest.strip_suffix(['»', '"']));
    inner.unwrap_or(text).trim_end_matches('.').into()
}

impl<'a> Conversation<'a> {
    fn reword(&mut self, contract: &Contract<'_>, number: &str, text: String) -> Result<(), String> {
        let facts = &mut self.state.facts;
        match contract.source(number) {
            Some(Source::Clause(clause)) => _ = facts.reworded.insert(clause.id.clone(), capitalised(&text)),
            Some(Source::Note(quote, _)) => {
                let note = facts
                    .notes
                    .iter()
                    .find(|note| note.quote == *quote)
                    .cloned()
                    .unwrap_or(Note::new(None, quote));
                facts.drop_quote(quote);
                facts.notes.push(Note {
                    quote: text,
                    clauses: Vec::new(),
                    ..note
                });
            }
            None => {
                return Err(self.say(
                    format!("Пункта {number} в договоре нет."),
                    format!("There is no clause {number}."),
                ));
            }
        }
        Ok(())
    }
    /// Carries out the orders among the phrases, and takes them out of the message.
    pub(super) fn obey(
        &mut self,
        profile: &'a Profile,
        contract: &Contract<'_>,
        message: &mut Message,
        remarks: &mut Vec<String>,
    ) {
        if DICTATION.captures(self.text).is_some_and(|parts| {
            parts.name("joint").is_some() && (parts.name("clause").is_some() || parts["joint"].contains("чтоб"))
        }) {
            self.add_clause(profile, self.text);
            return message.phrases.clear();
        }
        if let Some(parts) = REWORDING.captures(self.text) {
            remarks.extend(self.reword(contract, &parts["number"], unquoted(&parts["text"])).err());
            return message.phrases.clear();
        }
        let blanks = blanks(profile);
        message.phrases.retain(|phrase| {
            let is_relative = phrase.words.iter().any(|word| {
                word.is_any(&[
                    "увеличить",
                    "уменьшить",
                    "снизить",
                    "поднять",
                    "повысить",
                    "продлить",
                    "сократить",
                ])
            }) && phrase
                .amounts
                .iter()
                .any(|amount| phrase.is_before(amount.words.start, &["на"]));
            if is_relative {
                remarks.push(
                    self.say(
                        "Чтобы не ошибиться в расчёте, назовите итоговое значение.",
                        "To avoid a slip, give the final value.",
                    )
                    .into(),
                );
            } else if phrase.has(Cue::Swap) {
                self.state.facts.parties.swap();
            } else if phrase.has(Cue::Remove) {
                remarks.extend(self.remove(profile, contract, phrase).err());
            } else if let Some(section) = (phrase.has(Cue::Add) && phrase.amounts.is_empty())
                .then(|| named_section(profile, phrase))
                .flatten()
            {
                let is_there = contract.paper.sections.iter().any(|own| own.id == section.id);
                let facts = &mut self.state.facts;
                let restored = section
                    .clauses
                    .iter()
                    .filter(|clause| facts.removed.remove(&clause_key(clause)))
                    .count();
                facts.removed.remove(&section.id);
                facts.added.insert(section.id.clone());
                let title = escape_markdown(&section.title);
                remarks.extend((is_there && restored == 0).then(|| {
                    self.say(
                        format!("Раздел «{title}» уже есть. Чтобы дополнить его, назовите само условие."),
                        format!("The section «{title}» is there already. To add to it, give the term itself."),
                    )
                }));
            } else {
                return !self.fill_blank(&blanks, phrase)
                    && ![Cue::Short, Cue::Plain, Cue::Formal]
                        .into_iter()
                        .any(|cue| phrase.has(cue));
            }
            false
        });
    }

    pub(super) fn add_clause(&mut self, profile: &Profile, order: &str) {
        let Some(text) = DICTATION.captures(order).map(|parts| unquoted(&parts["text"])) else {
            return;
        };
        let phrase = Phrase::new(&text);
        let by_field = || {
            profile.sections.iter().find(|section| {
                section
                    .fields
                    .iter()
                    .filter_map(|id| profile.field(id))
                    .any(|field| field.is_named_in(&phrase))
            })
        };
        let section = likeliest_section(profile, &phrase)
            .or_else(by_field)
            .map(|section| section.id.clone());
        self.state.facts.notes.extend((phrase.words.len() > 1).then(|| Note {
            section,
            ..Note::new(None, &text)
        }));
    }

    /// The error is what to tell the user.
    fn remove(&mut self, profile: &Profile, contract: &Contract<'_>, phrase: &Phrase) -> Result<(), String> {
        let number = phrase
            .words
            .iter()
            .find(|word| word.form.starts_with(|c: char| c.is_ascii_digit()))
            .map(|word| word.form.as_str());
        let number = number.filter(|_| phrase.has(Cue::Clause) || phrase.has(Cue::Section));
        let by_number = number.and_then(|number| {
            contract
                .paper
                .sections
                .get(number.parse::<usize>().ok()?.checked_sub(1)?)
        });
        let section = by_number.and_then(|shown| profile.sections.iter().find(|section| section.id == shown.id));
        let clause = number.and_then(|number| contract.source(number));
        let terms = self.named_terms(profile, phrase);
        let facts = &mut self.state.facts;
        let note = facts
            .notes
            .iter()
            .find(|note| overlap(&words(&note.quote), phrase) > 0)
            .map(|note| note.quote.clone());
        let is_by_words = number.is_none() && !phrase.has(Cue::Section);
        let language = self.state.language;
        match (
            clause,
            section.or(named_section(profile, phrase).filter(|_| number.is_none())),
            note,
        ) {
            (Some(Source::Clause(clause)), ..) if clause.core => {
                return Err(language
                    .say(
                        "Это один из основных пунктов: убрать его нельзя, но условие в нём можно изменить.",
                        "That clause is a core one: it can't be removed, but its terms can be changed.",
                    )
                    .into());
            }
            (Some(Source::Clause(clause)), ..) => {
                facts.removed.insert(clause_key(clause));
                let written = clause.text.parts().into_iter().filter_map(|part| {
                    if let Part::Term { name, .. } = part {
                        Some(name)
                    } else {
                        None
                    }
                });
                let is_elsewhere = |term: &String| {
                    profile
                        .field_of_term(term)
                        .is_some_and(|field| field.critical && field.key_terms().any(|key| key == term))
                };
                written
                    .chain(clause.when.iter().map(|condition| &condition.term))
                    .filter(|term| !is_elsewhere(term))
                    .for_each(|term| facts.forget(term));
            }
            (Some(Source::Note(quote, _)), ..) => facts.drop_quote(quote),
            _ if is_by_words && !terms.is_empty() => terms.iter().for_each(|term| facts.forget(term)),
            (.., Some(quote)) if is_by_words => facts.drop_quote(&quote),
            (_, Some(section), _) if section.mandatory => {
                let title = escape_markdown(&section.title);
                return Err(language.say(format!("Раздел «{title}» обязательный, убрать его нельзя. Можно убрать отдельный пункт: назовите его номер."), format!("The section «{title}» is mandatory. You can remove one of its clauses: give its number.")));
            }
            (_, Some(section), _) if contract.paper.sections.iter().any(|shown| shown.id == section.id) => {
                facts.added.remove(&section.id);
                facts.removed.insert(section.id.clone());
                let fields = section
                    .fields
                    .iter()
                    .filter_map(|id| profile.field(id))
                    .filter(|field| !field.critical);
                fields
                    .flat_map(|field| facts.quotes(field).into_iter().map(String::from).collect::<Vec<_>>())
                    .collect::<Vec<_>>()
                    .iter()
                    .for_each(|quote| facts.drop_quote(quote));
            }
            _ => {
                return Err(language
                    .say(
                        "Такого в договоре не нашлось. Назовите номер пункта или раздела, например: «убери пункт 5.2».",
                        "I can't find that in the contract. Give a number, such as \"remove clause 5.2\".",
                    )
                    .into());
            }
        }
        Ok(())
    }

    /// The terms in the contract that a phrase names: «пеню», «аванс».
    fn named_terms(&self, profile: &Profile, phrase: &Phrase) -> Vec<&'static str> {
        let cues: [(Cue, &[&str]); 5] = [
            (Cue::Penalty, &["penalty"]),
            (Cue::Fine, &["fine"]),
            (Cue::Deposit, &["deposit"]),
            (Cue::Prepay, &["advance", "payment"]),
            (Cue::Probation, &["probation"]),
        ];
        let by_word: [(&str, &[&str]); 3] = [
            ("неустойка", &["penalty", "fine"]),
            ("ндс", &["vat"]),
            ("отсрочка", &["deferral"]),
        ];
        let named = cues
            .into_iter()
            .filter(|(cue, _)| phrase.has(*cue))
            .map(|(_, terms)| terms);
        let named = named.chain(
            by_word
                .into_iter()
                .filter(|(name, _)| phrase.words.iter().any(|word| word.is(name)))
                .map(|(_, terms)| terms),
        );
        named
            .flatten()
            .copied()
            .filter(|term| self.state.facts.terms.contains_key(*term) && profile.field_of_term(term).is_some())
            .collect()
    }

    /// «Город Тверь», «срок приёмки 10 дней»: a blank's or a default's label, and then its value.
    fn fill_blank(&mut self, blanks: &[(&str, Vec<Word>)], phrase: &Phrase) -> bool {
        let start = phrase
            .words
            .iter()
            .take_while(|word| Cue::Change.hold(word) || Cue::Add.hold(word) || !word.is_content())
            .count();
        let matched = |label: &[Word]| {
            let shared = label
                .iter()
                .zip(&phrase.words[start..])
                .take_while(|(own, said)| own.resembles(said))
                .count();
            (shared >= label.len().min(2)
                && (shared == label.len()
                    || label[..shared]
                        .iter()
                        .any(|word| word.is_subject() && !word.is_abstract() && !word.is("оплата"))))
            .then_some(shared)
        };
        let Some((label, length)) = blanks
            .iter()
            .filter_map(|(label, words)| Some((*label, matched(words)?)))
            .max_by_key(|(_, length)| *length)
        else {
            return false;
        };
        let from = start
            + length
            + phrase.words[start + length..]
                .iter()
                .take_while(|word| word.is_any(&["на", "это"]) || Cue::Change.hold(word))
                .count();
        if from >= phrase.words.len() {
            return false;
        }
        let working = phrase.words.iter().any(|word| word.is("рабочий"));
        let period = phrase
            .amounts
            .iter()
            .find(|amount| amount.words == (from..phrase.words.len()))
            .and_then(|amount| Period::of(amount, working));
        let date = phrase
            .days
            .first()
            .filter(|day| day.words == (from..phrase.words.len()))
            .and_then(|day| day.resolve(self.today, self.today, false));
        let said = phrase.slice(from..phrase.words.len());
        let text = if label == PLACE {
            Value::Text(capitalised(said))
        } else {
            Value::Words(said.into())
        };
        let value = period.map(Value::Period).or(date.map(Value::Date)).unwrap_or(text);
        self.state.facts.terms.insert(
            label.into(),
            Term {
                value,
                quote: phrase.text.clone(),
            },
        );
        true
    }
}

/// How many of a phrase's telling words are among these.
fn overlap(own: &[Word], phrase: &Phrase) -> usize {
    let is_order = |word: &Word| {
        [Cue::Remove, Cue::Add, Cue::Section, Cue::Clause, Cue::Contract]
            .iter()
            .any(|cue| cue.hold(word))
    };
    let telling = phrase
        .words
        .iter()
        .filter(|word| word.is_content() && !word.is_number() && !is_order(word) && !word.is("сторона"));
    telling.filter(|word| own.iter().any(|own| own.is_kin_of(word))).count()
}

/// The label of each blank that a contract may have, with its words.
fn blanks(profile: &Profile) -> Vec<(&str, Vec<Word>)> {
    let parts = profile
        .sections
        .iter()
        .flat_map(|section| &section.clauses)
        .flat_map(|clause| clause.text.parts());
    let labels = parts.filter_map(|part| {
        if let Part::Blank { label, .. } = part {
            Some(label.as_str())
        } else {
            None
        }
    });
    labels.chain([PLACE, DATE]).map(|label| (label, words(label))).collect()
}

fn named_section<'p>(profile: &'p Profile, phrase: &Phrase) -> Option<&'p Section> {
    likeliest_section(profile, phrase)
        .filter(|_| phrase.has(Cue::Section) || phrase.words.len() <= 5 && !phrase.is_at(1, &["что"]))
}

fn likeliest_section<'p>(profile: &'p Profile, phrase: &Phrase) -> Option<&'p Section> {
    let score =
        |section: &Section| 2 * overlap(&words(&section.title), phrase) + section.words.matches(&phrase.words).count();

    profile
        .sections
        .iter()
        .filter(|section| score(section) > 0)
        .max_by_key(|section| (score(section), !section.mandatory))
}
