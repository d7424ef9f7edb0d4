//! How well each row of a dataset fits the terms of a question.
//!
//! Each way to spell a term is made of one slot or more, and a slot is a set of the dataset's words or a figure. One pass
//! over a row's items tells which slots it fills, so a lookup costs as much as the table is long.

mod figures;
mod shortlist;

use sufler_lang::Word;

use self::figures::{IN_BAND, MULTIPLE, distance};
use crate::{Dataset, Need, Term, Terms, Token, Value, dataset::Item};

const MAX_FIGURES: usize = 12;
const SYNONYM: f32 = 0.8;
const RELATIVE_OF_SYNONYM: f32 = 0.7;
const COMPOUND: f32 = 0.95;
/// What a term is worth outside a row's name, labels and group.
const IN_HEADING: f32 = 0.8;
const IN_DESCRIPTION: f32 = 0.5;

/// Where a row has the terms.
#[derive(Debug, Clone, Copy, Default)]
pub struct Fit {
    pub row: usize,
    pub in_name: Terms,
    /// Those in its name, code and labels.
    pub in_row: Terms,
    pub in_group: Terms,
    /// Those in its groups and the table's headings, whether or not the row has them too.
    pub in_section: Terms,
    /// Those anywhere, its description and the table's headings and columns included.
    pub found: Terms,
    /// Those that only its description has.
    pub only_described: Terms,
    /// The numbers that it has as they were asked, and not just in a band or as a multiple.
    pub exact: Terms,
    /// The sum of the required terms' closeness, each from 0 to 1.
    pub closeness: f32,
    /// How far the asked numbers are from its own. It is 0 if they are the same.
    pub distance: f32,
    /// How many words of its name were not asked for, outside brackets and within them.
    pub unasked: usize,
    pub unasked_aside: usize,
    /// How many of those outside brackets are words, and not figures.
    pub unasked_words: usize,
    /// How many of them come before the first word that was asked for.
    pub unasked_before: usize,
    /// Whether the first noun of its name was asked for, or a word before that.
    pub has_head: bool,
    /// Whether it has what the question says to leave out.
    pub is_excluded: bool,
}

impl Fit {
    /// Tells whether an asked amount fits only as a multiple or a part of the row's own.
    pub fn is_multiple(&self) -> bool {
        self.distance >= MULTIPLE
    }
}

/// Which slots a text fills.
#[derive(Clone, Copy)]
struct Filled {
    slots: u128,
    exact: u128,
    /// For each figure slot, how near the text comes to it.
    distances: [f32; MAX_FIGURES],
}

impl Filled {
    const NOTHING: Self = Self {
        slots: 0,
        exact: 0,
        distances: [f32::INFINITY; MAX_FIGURES],
    };

    /// Adds up the distances of the figures that some of the texts have, each where it is nearest.
    fn distance(texts: &[Self]) -> f32 {
        let nearest = |figure: usize| {
            texts
                .iter()
                .map(|text| text.distances[figure])
                .fold(f32::INFINITY, f32::min)
        };
        (0..MAX_FIGURES)
            .map(nearest)
            .filter(|distance| distance.is_finite())
            .sum()
    }
}

/// The terms that stand next to a word of a row's name that was not asked for.
#[derive(Debug, Clone, Copy, Default)]
pub struct Neighbours {
    pub before_unasked: Terms,
    pub after_unasked: Terms,
}

struct Spelling {
    term: usize,
    slots: u128,
    closeness: f32,
}

struct FigureSlot {
    slot: u128,
    values: Vec<Value>,
    is_count: bool,
    /// Whether it is long enough to be a row's code.
    may_be_code: bool,
    /// Whether it is written onto letters, so that it lies in no band.
    is_code: bool,
}

pub struct Lookup<'a> {
    dataset: &'a Dataset,
    required: Terms,
    /// Those of the required terms that are codes.
    codes: Terms,
    spellings: Vec<Spelling>,
    slot_count: u32,
    /// For each entry of the lexicon, the slots that it fills.
    slots_of_word: Vec<u128>,
    figure_slots: Vec<FigureSlot>,
    /// The slots of the words that follow «без» in the question, where the table has them with no «без».
    excluded: u128,
    /// The slots of the required terms, once all of those are spelt.
    claimed: u128,
}

impl<'a> Lookup<'a> {
    /// Terms past [`Terms::MAX`] are ignored.
    pub fn new(dataset: &'a Dataset, terms: &[Term]) -> Self {
        let terms = &terms[..terms.len().min(Terms::MAX)];
        let mut lookup = Self {
            dataset,
            required: (0..terms.len())
                .filter(|term| terms[*term].need == Need::Required)
                .collect(),
            codes: (0..terms.len())
                .filter(|term| terms[*term].need == Need::Required && terms[*term].tokens[0].is_code)
                .collect(),
            spellings: Vec::new(),
            slot_count: 0,
            slots_of_word: vec![0; dataset.lexicon.len()],
            figure_slots: Vec::new(),
            excluded: 0,
            claimed: 0,
        };
        for need in [Need::Required, Need::Preferred, Need::Generic] {
            // There are only so many slots, so the terms' own spellings take theirs first.
            let wanted = || terms.iter().enumerate().filter(|(_, term)| term.need == need);
            for (index, term) in wanted() {
                lookup.spell(index, term, terms.get(index + 1));
            }
            for (index, term) in wanted().filter(|_| need != Need::Generic) {
                lookup.spell_synonyms(index, term);
            }
            if need == Need::Required {
                lookup.claimed = lookup.spellings.iter().fold(0, |all, spelling| all | spelling.slots);
            }
        }
        lookup
    }

    fn spell(&mut self, index: usize, term: &Term, next: Option<&Term>) {
        let lexicon = &self.dataset.lexicon;
        let Some(word) = term.word() else {
            // The number of «двухполюсный» shares its place with the rest of the word.
            let is_in_word = next.is_some_and(|next| next.tokens[0].span == term.tokens[0].span);
            let slot = self.figure_slot(&term.tokens, term.is_count, is_in_word);
            self.add_spelling(index, &[slot], 1.0);
            return;
        };
        let is_negated = term.tokens[0].is_negated;
        for (closeness, entries) in lexicon.meanings(word) {
            let slot = self.word_slot(&entries, is_negated);
            self.add_spelling(index, &[slot], closeness);
            if is_negated {
                self.excluded |= self.word_slot(&entries, false);
            }
        }
        if let Some(halves) = lexicon.halves(word).filter(|_| lexicon.same(word).is_empty()) {
            let slots = halves.map(|half| self.word_slot(&half, is_negated));
            self.add_spelling(index, &slots, COMPOUND);
        }
        if let Some(second) = next.and_then(Term::word) {
            let compound = Word::new(&format!("{}{}", word.form, second.form));
            let slot = self.word_slot(&lexicon.same(&compound), is_negated);
            self.add_spelling(index, &[slot], COMPOUND);
            self.add_spelling(index + 1, &[slot], COMPOUND);
        }
    }

    fn spell_synonyms(&mut self, index: usize, term: &Term) {
        let lexicon = &self.dataset.lexicon;
        let is_negated = term.tokens[0].is_negated;
        let mut same = Vec::new();
        let mut related = Vec::new();
        for synonym in &term.synonyms {
            if let [Token { word: Some(word), .. }] = &synonym[..] {
                same.extend(lexicon.same(word));
                related.extend(lexicon.relatives(word));
                continue;
            }
            let entries = |word: &Word| [lexicon.same(word), lexicon.relatives(word)].concat();
            let mut words = synonym.iter().filter_map(|token| token.word.as_ref());
            if words.any(|word| entries(word).is_empty()) {
                continue;
            }
            let mut slots = Vec::new();
            for token in synonym {
                slots.push(match &token.word {
                    Some(word) => self.word_slot(&entries(word), is_negated != token.is_negated),
                    None => self.figure_slot(std::slice::from_ref(token), false, false),
                });
            }
            self.add_spelling(index, &slots, SYNONYM);
        }
        for (entries, closeness) in [(same, SYNONYM), (related, RELATIVE_OF_SYNONYM)] {
            let slot = self.word_slot(&entries, is_negated);
            self.add_spelling(index, &[slot], closeness);
        }
    }

    /// Gives no slot once all are taken.
    fn next_slot(&mut self) -> u128 {
        self.slot_count += 1;
        1_u128.checked_shl(self.slot_count - 1).unwrap_or(0)
    }

    fn word_slot(&mut self, entries: &[usize], is_negated: bool) -> u128 {
        let lexicon = &self.dataset.lexicon;
        // A word of a row that a required term accounts for is no further evidence for an optional one.
        let is_free = |entry: &&usize| {
            lexicon.is_negated(**entry) == is_negated && self.slots_of_word[**entry] & self.claimed == 0
        };
        let entries: Vec<_> = entries.iter().filter(is_free).collect();
        if entries.is_empty() {
            return 0;
        }
        let slot = self.next_slot();
        for entry in entries {
            self.slots_of_word[*entry] |= slot;
        }
        slot
    }

    fn figure_slot(&mut self, tokens: &[Token], is_count: bool, is_in_word: bool) -> u128 {
        if self.figure_slots.len() == MAX_FIGURES {
            return 0;
        }
        let slot = self.next_slot();
        self.figure_slots.push(FigureSlot {
            is_code: tokens[0].is_code || is_in_word,
            slot,
            values: tokens.iter().map(|token| token.value).collect(),
            is_count,
            may_be_code: tokens.len() > 1 || tokens[0].span.len() >= 3 && tokens[0].value.unit().is_none(),
        });
        slot
    }

    fn add_spelling(&mut self, term: usize, slots: &[u128], closeness: f32) {
        if !slots.is_empty() && !slots.contains(&0) {
            let slots = slots.iter().fold(0, |all, slot| all | slot);
            self.spellings.push(Spelling { term, slots, closeness });
        }
    }

    fn word_slots(&self, item: &Item) -> u128 {
        if item.value == Value::Word {
            self.slots_of_word[item.word]
        } else {
            0
        }
    }

    /// `on_item` is told which slots each item fills.
    fn scan(&self, items: &[Item], is_code: bool, mut on_item: impl FnMut(&Item, u128)) -> Filled {
        let mut filled = Filled::NOTHING;
        // A size fills its slot from its first number to its last.
        let mut running = (0, 0);
        for (at, item) in items.iter().enumerate() {
            let mut slots = self.word_slots(item);
            filled.exact |= slots;
            if at < running.1 {
                slots |= running.0;
            }
            let figure_slots = if item.value == Value::Word {
                &[][..]
            } else {
                &self.figure_slots
            };
            for (place, figure) in figure_slots
                .iter()
                .enumerate()
                .filter(|(_, figure)| !is_code || figure.may_be_code)
            {
                let counts_asked_word = || items[at + 1..].iter().take(2).any(|next| self.word_slots(next) != 0);
                let is_band = matches!(item.value, Value::Band(..));
                if figure.is_count && !is_band && !counts_asked_word()
                    || figure.is_code && is_band && item.value.unit().is_none()
                {
                    continue;
                }
                let Some(distance) = distance(&figure.values, &items[at..]).filter(|far| !is_code || *far == 0.0)
                else {
                    continue;
                };
                if distance < IN_BAND {
                    filled.exact |= figure.slot;
                }
                filled.distances[place] = filled.distances[place].min(distance);
                slots |= figure.slot;
                running = (figure.slot, at + figure.values.len());
            }
            filled.slots |= slots;
            on_item(item, slots);
        }
        filled
    }

    fn filled(&self, items: &[Item]) -> Filled {
        self.scan(items, false, |_, _| {})
    }

    fn terms(&self, slots: u128) -> Terms {
        let spelt = self.spellings.iter().filter(|spelling| spelling.slots & !slots == 0);
        spelt.map(|spelling| spelling.term).collect()
    }

    /// Gives the terms that a column's name has, and how far its numbers are from theirs.
    pub fn in_column(&self, column: usize) -> (Terms, f32) {
        let filled = self.filled(&self.dataset.column_items[column]);
        (self.terms(filled.slots), Filled::distance(&[filled]))
    }

    /// Tells whether the head of a column's name was asked for, and not just a later word of it.
    pub fn names_column(&self, column: usize) -> bool {
        let mut has_head = false;
        self.scan(&self.dataset.column_items[column], false, |item, slots| {
            has_head |= item.is_head && slots != 0
        });
        has_head
    }

    /// Counts the words of a column's name that were not asked for.
    pub fn unasked_in_column(&self, column: usize) -> usize {
        let items = self.dataset.column_items[column].iter();
        items
            .filter(|item| item.value == Value::Word && self.word_slots(item) == 0)
            .count()
    }

    pub fn neighbours(&self, row: usize) -> Neighbours {
        let items = &self.dataset.row_items[row];
        let mut neighbours = Neighbours::default();
        let mut previous = None;
        self.scan(&items.name, false, |item, slots| {
            let is_word = item.value == Value::Word && self.dataset.lexicon.word(item.word).form.chars().count() > 2;
            if slots == 0 && (!is_word || item.is_aside) {
                return;
            }
            let spelt = self.spellings.iter().filter(|spelling| spelling.slots & slots != 0);
            let terms: Terms = spelt.map(|spelling| spelling.term).collect();
            match previous {
                Some(before) if slots == 0 => neighbours.before_unasked = neighbours.before_unasked.or(before),
                Some(before) if Terms::is_empty(before) => {
                    neighbours.after_unasked = neighbours.after_unasked.or(terms)
                }
                _ => {}
            }
            previous = Some(terms);
        });
        neighbours
    }

    /// Gives the terms that a column's name has as they were asked.
    pub fn exact_in_column(&self, column: usize) -> Terms {
        self.terms(self.filled(&self.dataset.column_items[column]).exact)
    }

    /// Tells whether the dataset has a word for the term anywhere.
    pub fn knows(&self, term: usize) -> bool {
        self.spellings.iter().any(|spelling| spelling.term == term)
    }

    /// Gives the numbers and bands of a row's name, labels and groups that were not asked for.
    pub fn unasked_figures(&self, row: usize) -> Vec<Value> {
        let items = &self.dataset.row_items[row];
        let groups = if self.dataset.table.rows[row].groups.is_empty() {
            &[][..]
        } else {
            &self.dataset.group_items[items.group]
        };
        let mut figures = Vec::new();
        for field in [&items.name, &items.labels, groups] {
            self.scan(field, false, |item, slots| {
                if slots == 0 && matches!(item.value, Value::Number(..) | Value::Band(..) | Value::Days(_)) {
                    figures.push(item.value);
                }
            });
        }
        figures
    }

    /// Gives the fit of each shortlisted row that has one of these terms anywhere. With none named, it gives every row's.
    pub fn fits(&self, wanted: Terms) -> Vec<Fit> {
        let dataset = self.dataset;
        if !wanted.is_empty() && self.terms(u128::MAX).and(wanted).is_empty() {
            return Vec::new();
        }
        let heading = self.filled(&dataset.heading_items).slots;
        let columns = dataset
            .column_items
            .iter()
            .fold(0, |all, items| all | self.filled(items).slots);
        let groups: Vec<Filled> = dataset.group_items.iter().map(|items| self.filled(items)).collect();
        let mut fits = Vec::new();
        for row in self.shortlist(wanted, &groups) {
            let fit = self.fit(row, groups[dataset.row_items[row].group], heading, columns);
            if wanted.is_empty() || !fit.found.and(wanted).is_empty() {
                fits.push(fit);
            }
        }
        fits
    }

    /// `heading` and `columns` are the slots that the table's headings and its columns' names fill.
    fn fit(&self, row: usize, group: Filled, heading: u128, columns: u128) -> Fit {
        let items = &self.dataset.row_items[row];
        let mut fit = Fit { row, ..Fit::default() };
        let mut asked_aside = 0;
        let mut asked_outside = 0;
        let name = self.scan(&items.name, false, |item, slots| {
            fit.has_head |= item.is_head && slots != 0;
            // A unit says how the item is sold, and not what it is.
            let is_unit = matches!(item.value, Value::Per(_) | Value::Number(1.0, Some(_)));
            let count = match (item.is_aside, slots != 0) {
                (_, false) if is_unit => return,
                (false, false) => &mut fit.unasked,
                (true, false) => &mut fit.unasked_aside,
                (false, true) => &mut asked_outside,
                (true, true) => &mut asked_aside,
            };
            *count += 1;
            if asked_outside == 0 && slots == 0 {
                fit.unasked_before += 1;
            }
            fit.unasked_words += usize::from(slots == 0 && !item.is_aside && item.value == Value::Word);
        });
        let mut is_whole_code = !items.code.is_empty();
        let code = self.scan(&items.code, true, |_, slots| is_whole_code &= slots != 0);
        // A code names its row, and so does what stands in brackets: «Тиреотропный гормон (ТТГ)».
        if is_whole_code || asked_aside > 0 && fit.unasked_aside == 0 && asked_outside == 0 {
            fit.unasked = 0;
            fit.unasked_words = 0;
            fit.unasked_aside = 0;
            fit.has_head = true;
        }
        let labels = self.filled(&items.labels);
        let description = self.filled(&items.description);

        let own = name.slots | code.slots | labels.slots;
        let near = own | group.slots;
        let undescribed = near | heading | columns;
        if undescribed | description.slots == 0 {
            return fit;
        }
        fit.in_name = self.terms(name.slots);
        fit.in_row = self.terms(own);
        fit.in_group = self.terms(near).without(fit.in_row);
        fit.in_section = self.terms(group.slots | heading);
        fit.found = self.terms(undescribed | description.slots);
        fit.only_described = fit.found.without(self.terms(undescribed));
        fit.exact = self.terms(name.exact | code.exact | labels.exact | group.exact | description.exact);
        fit.distance = Filled::distance(&[name, labels, group, description]);
        fit.is_excluded = own & self.excluded != 0;
        for term in fit.found.and(self.required).iter() {
            let mut best: f32 = 0.0;
            for spelling in self.spellings.iter().filter(|spelling| spelling.term == term) {
                let places = [
                    (near, 1.0),
                    (undescribed, IN_HEADING),
                    (undescribed | description.slots, IN_DESCRIPTION),
                ];
                if let Some((_, worth)) = places.iter().find(|(slots, _)| spelling.slots & !slots == 0) {
                    best = best.max(spelling.closeness * worth);
                }
            }
            fit.closeness += best;
        }
        fit
    }
}
