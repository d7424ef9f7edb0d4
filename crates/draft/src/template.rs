//! The small language of a clause's text. A user's words are only ever its values.

use serde::Deserialize;
use sufler_domain::{Message, message};

use crate::MESSAGES;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Template(pub(crate) Vec<Part>);

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Part {
    Text(String),
    /// `{name}`, `{name:gen}`, `{name|default}`.
    Term {
        name: String,
        genitive: bool,
        default: Option<String>,
    },
    /// `{?label}`, or `{=label|default}`.
    Blank {
        label: String,
        default: Option<String>,
    },
    /// `{@id}`.
    Reference(String),
    /// `[…]`.
    Optional(Template),
}

impl TryFrom<String> for Template {
    type Error = Message;

    fn try_from(source: String) -> Result<Self, Message> {
        let mut rest = source.trim();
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
            parts.extend((!text.is_empty()).then(|| Part::Text(text.into())));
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

    /// Every part, however deep.
    pub(crate) fn parts(&self) -> Vec<&Part> {
        self.0
            .iter()
            .flat_map(|part| {
                if let Part::Optional(inner) = part {
                    inner.parts()
                } else {
                    vec![part]
                }
            })
            .collect()
    }
}

impl Part {
    fn parse(inside: &str) -> Result<Self, Message> {
        let (head, default) = inside
            .split_once('|')
            .map_or((inside, None), |(head, default)| (head, Some(default.to_owned())));
        if let Some(id) = head.strip_prefix('@') {
            return Ok(Self::Reference(id.into()));
        }
        if let Some(label) = head.strip_prefix(['?', '=']) {
            return Ok(Self::Blank {
                label: label.into(),
                default,
            });
        }
        match head.split_once(':') {
            None => Ok(Self::Term {
                name: head.into(),
                genitive: false,
                default,
            }),
            Some((name, "gen")) => Ok(Self::Term {
                name: name.into(),
                genitive: true,
                default,
            }),
            Some((_, case)) => Err(message!(MESSAGES, "clause_case_unknown", case)),
        }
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
            ("{end:dat}", ":dat"),
        ] {
            assert!(
                Template::try_from(source.to_owned())
                    .unwrap_err()
                    .english
                    .contains(cause),
                "{source}"
            );
        }
    }
}
