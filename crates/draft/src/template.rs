//! The small language of a clause's text and of its conditions. A user's words are only ever its values.

use serde::Deserialize;
use sufler_domain::{Message, message};
use sufler_lang::Case;

use crate::MESSAGES;

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Template(pub(crate) Vec<Part>);

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Part {
    Text(String),
    /// It is written `{name}`, `{name:gen}` or `{name|default}`.
    Term {
        name: String,
        case: Option<Case>,
        default: Option<String>,
    },
    /// It is written `{?label}` or `{=label|default}`.
    Blank {
        label: String,
        default: Option<String>,
    },
    /// It is written `{@id}`.
    Reference(String),
    /// It is written `{$name}`.
    Phrase(String),
    /// It is written `{if a, !b}`, and the optional part that holds it needs them all.
    If(Vec<Condition>),
    /// It is written `[…]`.
    Optional(Template),
}

/// It is written `price`, `!price`, `delivery=pickup|carrier` or `probation>3m`.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Condition {
    pub(crate) is_negated: bool,
    pub(crate) term: String,
    pub(crate) test: Test,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Test {
    IsGiven,
    IsOneOf(Vec<String>),
    /// A period is compared in days.
    Compares(Vec<std::cmp::Ordering>, f64),
}

impl TryFrom<String> for Condition {
    type Error = Message;

    fn try_from(source: String) -> Result<Self, Message> {
        use std::cmp::Ordering::{Equal, Greater, Less};
        let body = source.trim().trim_start_matches('!');
        let (term, rest) = body.split_at(body.find(['=', '<', '>']).unwrap_or(body.len()));
        let (sign, operand) = rest.split_at(rest.len() - rest.trim_start_matches(['=', '<', '>']).len());
        let test = match sign {
            "" => Test::IsGiven,
            "=" => Test::IsOneOf(operand.split('|').map(|choice| choice.trim().to_owned()).collect()),
            _ => {
                let days_in_unit = if operand.ends_with('m') { 30.0 } else { 1.0 };
                let number: Option<f64> = operand.trim().trim_end_matches(['m', 'd']).parse().ok();
                let number =
                    number.ok_or_else(|| message!(MESSAGES, "clause_condition_invalid", condition = source))?;
                let orderings = sign.chars().map(|sign| match sign {
                    '<' => Less,
                    '>' => Greater,
                    _ => Equal,
                });
                Test::Compares(orderings.collect(), number * days_in_unit)
            }
        };
        Ok(Self {
            is_negated: source.trim().starts_with('!'),
            term: term.trim().to_owned(),
            test,
        })
    }
}

impl TryFrom<String> for Template {
    type Error = Message;

    fn try_from(source: String) -> Result<Self, Message> {
        let mut rest = source.as_str();
        let template = Self::parse(&mut rest)?;
        if rest.is_empty() {
            Ok(template)
        } else {
            Err(message!(MESSAGES, "clause_bracket_unopened"))
        }
    }
}

impl Template {
    /// Reads up to the end, or to a `]` that it didn't open.
    fn parse(rest: &mut &str) -> Result<Self, Message> {
        let mut parts = Vec::new();
        loop {
            let (text, marked) = rest.split_at(rest.find(['{', '[', ']']).unwrap_or(rest.len()));
            if !text.is_empty() {
                parts.push(Part::Text(text.into()));
            }
            *rest = marked;
            if let Some(opened) = marked.strip_prefix('{') {
                let (inside, after) = opened
                    .split_once('}')
                    .ok_or_else(|| message!(MESSAGES, "clause_brace_unclosed"))?;
                parts.push(Part::parse(inside)?);
                *rest = after;
            } else if let Some(opened) = marked.strip_prefix('[') {
                *rest = opened;
                parts.push(Part::Optional(Self::parse(rest)?));
                *rest = rest
                    .strip_prefix(']')
                    .ok_or_else(|| message!(MESSAGES, "clause_bracket_unclosed"))?;
            } else {
                return Ok(Self(parts));
            }
        }
    }

    /// Gives every part, however deep.
    pub(crate) fn parts(&self) -> Vec<&Part> {
        let mut parts = Vec::new();
        for part in &self.0 {
            match part {
                Part::Optional(inner) => parts.extend(inner.parts()),
                _ => parts.push(part),
            }
        }
        parts
    }

    /// Gives the names of the terms that it prints or tests.
    pub(crate) fn terms(&self) -> Vec<&str> {
        let mut terms = Vec::new();
        for part in self.parts() {
            match part {
                Part::Term { name, .. } => terms.push(name.as_str()),
                Part::If(conditions) => terms.extend(conditions.iter().map(|condition| condition.term.as_str())),
                _ => {}
            }
        }
        terms
    }

    /// Puts each phrase in the place of its name. One that `find` doesn't give stays, and can't be written.
    pub(crate) fn expand<'p>(&mut self, find: &impl Fn(&str) -> Option<&'p Self>, depth: usize) {
        let mut parts = Vec::new();
        for mut part in std::mem::take(&mut self.0) {
            if let Part::Phrase(name) = &part
                && let Some(phrase) = find(name).filter(|_| depth > 0)
            {
                let mut phrase = phrase.clone();
                phrase.expand(find, depth - 1);
                parts.extend(phrase.0);
                continue;
            }
            if let Part::Optional(inner) = &mut part {
                inner.expand(find, depth);
            }
            parts.push(part);
        }
        self.0 = parts;
    }
}

impl Part {
    pub(crate) fn parse(inside: &str) -> Result<Self, Message> {
        if let Some(conditions) = inside.strip_prefix("if ") {
            let conditions = conditions
                .split(',')
                .map(|source| Condition::try_from(source.to_owned()));
            return Ok(Self::If(conditions.collect::<Result<_, _>>()?));
        }
        let (head, default) = inside
            .split_once('|')
            .map_or((inside, None), |(head, default)| (head, Some(default.to_owned())));
        if let Some(id) = head.strip_prefix('@') {
            return Ok(Self::Reference(id.into()));
        }
        if let Some(name) = head.strip_prefix('$') {
            return Ok(Self::Phrase(name.into()));
        }
        if let Some(label) = head.strip_prefix(['?', '=']) {
            return Ok(Self::Blank {
                label: label.into(),
                default,
            });
        }
        let (name, case) = head.split_once(':').unwrap_or((head, ""));
        let case = match case {
            "" => None,
            "gen" => Some(Case::Genitive),
            "dat" => Some(Case::Dative),
            "acc" => Some(Case::Accusative),
            "ins" => Some(Case::Instrumental),
            _ => return Err(message!(MESSAGES, "clause_case_unknown", case)),
        };
        Ok(Self::Term {
            name: name.into(),
            case,
            default,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_is_named() {
        for (source, cause) in [
            ("до {end", "`{` is not"),
            ("[ до {end}", "`[` is not"),
            ("до]", "has no `[`"),
            ("{end:loc}", ":loc"),
            ("[{if months>many}]", "months>many"),
        ] {
            let error = Template::try_from(source.to_owned()).unwrap_err();
            assert!(error.english.contains(cause), "{source}");
        }
    }
}
