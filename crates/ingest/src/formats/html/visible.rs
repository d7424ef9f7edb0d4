//! Which elements a visitor can see, or can open with a click.

use std::collections::{HashMap, HashSet};

use scraper::{ElementRef, Html};

use super::{MARKS, is_marked};

/// The attributes by which a button names the panel that it opens.
const CONTROLS: [&str; 4] = ["aria-controls", "data-target", "data-bs-target", "href"];

/// What the page's own style sheets and buttons say about its elements.
#[derive(Default)]
pub(super) struct Visibility {
    /// Simple selectors, such as `.note`, `td.cost` and `#old`, with whether the last rule for each hides.
    selectors: HashMap<String, bool>,
    /// The ids of the panels that something opens.
    controlled: HashSet<String>,
    /// The classes of the panels that a second class shows, as in `.prices.active`.
    switched: HashSet<String>,
}

impl Visibility {
    pub(super) fn of(page: &Html) -> Self {
        let mut visibility = Self::default();
        for element in page.root_element().descendent_elements() {
            if element.value().name() == "style" {
                visibility.read_sheet(&element.text().collect::<String>());
            }
            for target in CONTROLS.iter().filter_map(|name| element.attr(name)) {
                visibility.controlled.insert(target.trim_start_matches('#').to_owned());
            }
        }
        visibility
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
                    if let [_, class, state] = subject.split('.').collect::<Vec<_>>()[..]
                        && !hides
                        && MARKS.shown.iter().any(|shown| shown == state)
                    {
                        self.switched.insert(class.to_owned());
                    }
                    if subject.contains(['.', '#']) {
                        self.selectors.insert(subject.to_owned(), hides);
                    }
                }
            }
            depth = depth.saturating_sub(1);
        }
    }

    pub(super) fn hides(&self, element: ElementRef<'_>) -> bool {
        self.is_styled_away(element) && !self.is_panel(element)
    }

    fn is_styled_away(&self, element: ElementRef<'_>) -> bool {
        let name = element.value().name();
        // A script shows the page itself once it has loaded.
        if ["html", "body", "main"].contains(&name) {
            return false;
        }
        if let Some(hides) = element.attr("style").and_then(declares_hidden) {
            return hides;
        }
        if element.attr("hidden").is_some_and(|value| value != "until-found") {
            return true;
        }
        let classes = || element.attr("class").unwrap_or_default().split_whitespace();
        // As in `d-none d-md-block` and `hidden md:flex`.
        let shows_on_some_screens = classes().any(|class| {
            class.contains(':') && !class.ends_with("hidden") || class.starts_with("d-") && !class.ends_with("-none")
        });
        let mut marks = classes()
            .map(|class| format!(".{class}"))
            .chain(element.attr("id").map(|id| format!("#{id}")));
        let hides = |mark: String| {
            let by_sheet = self
                .selectors
                .get(&format!("{name}{mark}"))
                .or(self.selectors.get(&mark));
            by_sheet
                .copied()
                .unwrap_or_else(|| MARKS.hiding.iter().any(|class| *class == mark[1..]))
        };
        !shows_on_some_screens && marks.any(hides)
    }

    fn is_panel(&self, element: ElementRef<'_>) -> bool {
        element.attr("id").is_some_and(|id| self.controlled.contains(id))
            || matches!(element.attr("role"), Some("tabpanel" | "region"))
            || is_marked(element, &MARKS.panel)
            || element.value().classes().any(|class| self.switched.contains(class))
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
