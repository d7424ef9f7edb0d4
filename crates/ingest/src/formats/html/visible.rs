//! The part of a page that a visitor can see, or can open with a click.

use std::collections::{HashMap, HashSet};

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

const VOID: [&str; 13] = [
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr",
];
/// The classes by which common style sheets hide an element. A saved page seldom has its style sheets with it.
const HIDING_CLASSES: [&str; 5] = ["d-none", "hidden", "hide", "is-hidden", "invisible"];
/// Parts of the class names of panels that a click opens.
const PANEL_CLASSES: [&str; 8] = [
    "accordion",
    "collaps",
    "faq",
    "answer",
    "spoiler",
    "tab-",
    "tabs",
    "toggle",
];
/// The attributes by which a button names the panel that it opens.
const CONTROLS: [&str; 4] = ["aria-controls", "data-target", "data-bs-target", "href"];

pub(super) struct Page {
    pub(super) tokens: Vec<Token>,
    pub(super) has_hidden: bool,
}

pub(super) fn page(html: &str) -> Page {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let all: Vec<Token> = Tokenizer::new_with_emitter(html, emitter).flatten().collect();
    let rules = Rules::of(&all);
    let mut page = Page {
        tokens: Vec::new(),
        has_hidden: false,
    };
    let mut open = OpenElements::default();
    let mut follows_a_question = false;
    for token in all {
        match &token {
            Token::StartTag(tag) => {
                let name = text(&tag.name);
                open.close_what_is_implied_by(&name);
                if !tag.self_closing && !VOID.contains(&&*name) {
                    let hides = rules.hides(tag) && !follows_a_question && !rules.is_panel(tag);
                    open.push(name, hides);
                }
            }
            Token::EndTag(tag) => {
                let was_hidden = open.hidden_from.is_some();
                let closed = open.close(&text(&tag.name));
                if was_hidden && closed.is_none_or(|hides| hides) {
                    continue;
                }
            }
            Token::String(words) if open.hidden_from.is_some() => {
                page.has_hidden |= text(words).contains(char::is_alphanumeric)
            }
            Token::String(words) if text(words).contains(|c: char| c.is_alphanumeric() || c == '?') => {
                follows_a_question = text(words).trim_end().ends_with('?');
            }
            _ => {}
        }
        if open.hidden_from.is_none() {
            page.tokens.push(token);
        }
    }
    page
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn attribute(tag: &StartTag<()>, name: &str) -> Option<String> {
    tag.attributes.get(name.as_bytes()).map(|value| text(value))
}

#[derive(Default)]
struct OpenElements {
    names: Vec<String>,
    counts: HashMap<String, usize>,
    /// The place of the outermost one that is hidden.
    hidden_from: Option<usize>,
}

impl OpenElements {
    fn push(&mut self, name: String, hides: bool) {
        if hides && self.hidden_from.is_none() {
            self.hidden_from = Some(self.names.len());
        }
        *self.counts.entry(name.clone()).or_default() += 1;
        self.names.push(name);
    }

    /// Closes the innermost element of that name, with all inside it, and tells whether it was hidden.
    fn close(&mut self, name: &str) -> Option<bool> {
        self.counts.get(name).filter(|count| **count > 0)?;
        while let Some(closed) = self.names.pop() {
            *self.counts.get_mut(&closed)? -= 1;
            if closed == name {
                break;
            }
        }
        let was_hidden = self.hidden_from.is_some_and(|place| place <= self.names.len());
        self.hidden_from.take_if(|place| *place >= self.names.len());
        Some(was_hidden)
    }

    /// Cells, rows, items and paragraphs need no end tag.
    fn close_what_is_implied_by(&mut self, name: &str) {
        let ended: &[&str] = match name {
            "tr" => &["p", "td", "th", "tr"],
            "td" | "th" => &["p", "td", "th"],
            "li" => &["p", "li"],
            "dt" | "dd" => &["p", "dt", "dd"],
            _ if super::is_block(name) && name != "br" => &["p"],
            _ => &[],
        };
        while let Some(innermost) = self
            .names
            .last()
            .filter(|innermost| ended.contains(&innermost.as_str()))
            .cloned()
        {
            self.close(&innermost);
        }
    }
}

/// What the page's own style sheets and buttons say about its elements.
#[derive(Default)]
struct Rules {
    /// Simple selectors, such as `.note`, `td.cost` and `#old`, with whether the last rule for each hides.
    selectors: HashMap<String, bool>,
    /// The ids of the panels that something opens.
    controlled: HashSet<String>,
}

impl Rules {
    fn of(tokens: &[Token]) -> Self {
        let mut rules = Self::default();
        for pair in tokens.windows(2) {
            let Token::StartTag(tag) = &pair[0] else { continue };
            if let (b"style", Token::String(sheet)) = (tag.name.as_slice(), &pair[1]) {
                rules.read_sheet(&text(sheet));
            }
            for target in CONTROLS.iter().filter_map(|name| attribute(tag, name)) {
                rules.controlled.insert(target.trim_start_matches('#').to_owned());
            }
        }
        rules
    }

    /// A rule for some screens only can show an element, and can't hide it.
    fn read_sheet(&mut self, sheet: &str) {
        let uncommented: String = sheet
            .split("*/")
            .map(|part| part.split("/*").next().unwrap_or_default())
            .collect();
        let mut depth = 0;
        for rule in uncommented.replace("<!--", "").split('}') {
            depth += rule.matches('{').count();
            let mut parts = rule.rsplit('{');
            if let Some((declarations, selectors)) = parts.next().zip(parts.next())
                && let Some(hides) = declares_hidden(declarations).filter(|hides| depth == 1 || !hides)
            {
                for selector in selectors.rsplit(';').next().unwrap_or_default().split(',') {
                    // What an element lies in is not checked: a purchase price is better left out than told.
                    let subject = selector.trim().rsplit([' ', '>']).next().unwrap_or_default();
                    if subject.contains(['.', '#']) {
                        self.selectors.insert(subject.to_owned(), hides);
                    }
                }
            }
            depth = depth.saturating_sub(1);
        }
    }

    fn hides(&self, tag: &StartTag<()>) -> bool {
        let name = text(&tag.name);
        // A script shows the page itself once it has loaded.
        if ["html", "body", "main"].contains(&&*name) {
            return false;
        }
        if let Some(hides) = attribute(tag, "style").and_then(|style| declares_hidden(&style)) {
            return hides;
        }
        let classes = attribute(tag, "class").unwrap_or_default();
        // As in `d-none d-md-block` and `hidden md:flex`.
        let shows_on_some_screens = classes.split(' ').any(|class| {
            class.contains(':') && !class.ends_with("hidden") || class.starts_with("d-") && !class.ends_with("-none")
        });
        if attribute(tag, "hidden").is_some_and(|value| value != "until-found") {
            return true;
        }
        let marks = classes
            .split_whitespace()
            .map(|class| format!(".{class}"))
            .chain(attribute(tag, "id").map(|id| format!("#{id}")));
        let mut verdicts = marks.filter_map(|mark| {
            let by_sheet = self
                .selectors
                .get(&format!("{name}{mark}"))
                .or(self.selectors.get(&mark))
                .copied();
            by_sheet.or(HIDING_CLASSES.contains(&&mark[1..]).then_some(true))
        });
        !shows_on_some_screens && verdicts.any(|hides| hides)
    }

    fn is_panel(&self, tag: &StartTag<()>) -> bool {
        let classes = attribute(tag, "class").unwrap_or_default().to_lowercase();
        attribute(tag, "id").is_some_and(|id| self.controlled.contains(&id))
            || matches!(attribute(tag, "role").as_deref(), Some("tabpanel" | "region"))
            || PANEL_CLASSES.iter().any(|part| classes.contains(part))
    }
}

/// Whether CSS declarations hide an element or show it, if they do either.
fn declares_hidden(declarations: &str) -> Option<bool> {
    let mut verdict = None;
    for (property, value) in declarations
        .to_lowercase()
        .split(';')
        .filter_map(|declaration| declaration.split_once(':'))
    {
        match (property.trim(), value.trim_end_matches("!important").trim()) {
            ("display", "none") | ("visibility", "hidden" | "collapse") => return Some(true),
            ("display", _) => verdict = Some(false),
            _ => {}
        }
    }
    verdict
}
