//! The numbers that a word processor draws and doesn't store.

const LEVELS: usize = 10;

#[derive(Clone, Default)]
pub(super) struct Level {
    pub(super) start: usize,
    /// Word's name of a format, or OpenDocument's.
    pub(super) format: String,
    /// `%1.%2.`
    pub(super) pattern: String,
    /// Whether the levels above it are written in Arabic figures too.
    pub(super) is_legal: bool,
}

#[derive(Clone, Default)]
pub(super) struct List {
    pub(super) levels: [Level; LEVELS],
    counters: [Option<usize>; LEVELS],
}

impl List {
    pub(super) fn restart(&mut self) {
        self.counters = Default::default();
    }

    pub(super) fn set_next(&mut self, level: usize, number: usize) {
        self.counters[level.min(LEVELS - 1)] = number.checked_sub(1);
    }

    /// The label of the next item at this level, with the space after it.
    pub(super) fn next(&mut self, level: usize) -> String {
        let level = level.min(LEVELS - 1);
        self.counters[level] =
            Some(self.counters[level].map_or(self.levels[level].start, |last| last.saturating_add(1)));
        self.counters[level + 1..].fill(None);
        let mut label = self.levels[level].pattern.clone();
        let is_legal = self.levels[level].is_legal;
        for (index, (counter, own)) in self.counters.iter_mut().zip(&self.levels).enumerate().take(level + 1) {
            label = label.replace(
                &format!("%{}", index + 1),
                &written(
                    *counter.get_or_insert(own.start),
                    if is_legal { "decimal" } else { &own.format },
                ),
            );
        }
        match &*self.levels[level].format {
            "bullet" => "- ".into(),
            _ if label.trim().is_empty() => String::new(),
            _ => label.trim().to_owned() + " ",
        }
    }
}

fn written(number: usize, format: &str) -> String {
    let letter = |alphabet: &str| {
        alphabet
            .chars()
            .cycle()
            .nth(number.saturating_sub(1) % 1000)
            .map(String::from)
            .unwrap_or_default()
    };
    let roman = || {
        let units = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"];
        ["", "X", "XX", "XXX", "XL"]
            .get(number / 10)
            .map_or(number.to_string(), |tens| [*tens, units[number % 10]].concat())
    };
    match format {
        "lowerLetter" | "a" => letter("abcdefghijklmnopqrstuvwxyz"),
        "upperLetter" | "A" => letter("ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
        "russianLower" => letter("абвгдежзиклмнопрстуфхцчшщ"),
        "russianUpper" => letter("АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩ"),
        "upperRoman" | "I" => roman(),
        "lowerRoman" | "i" => roman().to_lowercase(),
        "none" => String::new(),
        _ => number.to_string(),
    }
}
