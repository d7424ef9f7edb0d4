//! A written contract: numbered sections between a preamble and the signatures.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A contract, or a paper that goes with one, as a reply shows it.
// This is a stored format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Paper {
    pub title: String,
    #[serde(default, skip_serializing_if = "Line::is_empty")]
    pub number: Line,
    pub place: Line,
    pub date: Line,
    pub preamble: Line,
    /// Numbered from 1, and their clauses from «1.1».
    pub sections: Vec<Section>,
    /// The heading of the last section, which holds the signatories.
    pub closing: String,
    pub signatories: Vec<Signatory>,
    /// The user's words that it doesn't express.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unplaced: Vec<String>,
    /// An owner's own template, filled in. It stands in the place of all else but the title.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub template: Option<FilledTemplate>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "PaperTemplate")]
pub struct FilledTemplate {
    pub paragraphs: Vec<Line>,
    /// The Word file, in Base64.
    pub file: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "PaperTable")]
pub struct Table {
    /// How many of its section's clauses stand before it.
    pub after: usize,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    pub total: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "PaperSection")]
pub struct Section {
    pub id: String,
    pub title: String,
    pub clauses: Vec<Line>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<Table>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Signatory {
    pub role: String,
    pub details: Vec<Line>,
    pub signature: Line,
}

/// A paragraph of plain text, parts of which are marked.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "PaperLine")]
pub struct Line(pub Vec<Span>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "PaperSpan")]
pub struct Span {
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<Mark>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "PaperMark")]
pub enum Mark {
    /// To be filled in; the text is its label.
    Blank,
    /// The user's own words.
    Review,
    /// Written by a model.
    Model,
}

impl Line {
    pub fn push(&mut self, text: &str, mark: Option<Mark>) {
        match self.0.last_mut() {
            _ if text.is_empty() => {}
            // A date that ends in «г.» lends the sentence its full stop.
            Some(last) if last.text.ends_with('.') && text.starts_with('.') => self.push(&text[1..], mark),
            Some(last) if last.mark.is_none() && mark.is_none() => last.text += text,
            _ => self.0.push(Span {
                text: text.to_owned(),
                mark,
            }),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn without_full_stop(&self) -> Self {
        let mut line = self.clone();
        if let Some(last) = line
            .0
            .last_mut()
            .filter(|last| last.text.ends_with('.') && !last.text.ends_with(" г."))
        {
            last.text.pop();
        }
        line
    }

    /// Gives its text without its references to other clauses, whose numbers change when a clause only moves.
    pub(crate) fn gist(&self) -> String {
        let text = self.text();
        let mut gist = String::new();
        let mut is_reference = false;
        for word in text.split(' ') {
            if !(is_reference && word.starts_with(|letter: char| letter.is_ascii_digit())) {
                gist += word;
            }
            is_reference = ["п.", "разд", "пункт"]
                .iter()
                .any(|start| word.trim_start_matches('(').starts_with(start));
        }
        gist
    }

    pub fn then(mut self, text: &str) -> Self {
        self.push(text, None);
        self
    }

    pub fn append(mut self, other: Self) -> Self {
        other.0.iter().for_each(|span| self.push(&span.text, span.mark));
        self
    }

    pub fn marked(&self, mark: Mark) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter(move |span| span.mark == Some(mark))
            .map(|span| span.text.as_str())
    }

    /// With each blank's label in square brackets.
    pub fn text(&self) -> String {
        self.0.iter().map(Span::shown).collect()
    }
}

impl From<&str> for Line {
    fn from(text: &str) -> Self {
        Self::default().then(text)
    }
}

impl Span {
    pub fn shown(&self) -> String {
        if self.mark == Some(Mark::Blank) {
            format!("[{}]", self.text)
        } else {
            self.text.clone()
        }
    }
}

impl Paper {
    /// Gives each clause with its number. The paragraphs of a template have none.
    pub fn clauses(&self) -> impl Iterator<Item = (String, &Line)> {
        let mut clauses = Vec::new();
        for (number, section) in (1..).zip(&self.sections) {
            clauses.extend(
                (1..)
                    .zip(&section.clauses)
                    .map(|(item, clause)| (format!("{number}.{item}"), clause)),
            );
        }
        let paragraphs = self.template.iter().flat_map(|template| &template.paragraphs);
        clauses
            .into_iter()
            .chain(paragraphs.map(|paragraph| (String::new(), paragraph)))
    }
}
