//! A message as the booking readers see it, and the features of each thing that they label. Any change here needs
//! their weights fitted again.

use std::ops::Range;

use sufler_lang::{Class, Features, Phone, Word, phones, words};

use crate::{
    classifier::Sight,
    features::{self, bag, lemma, of_unit_length},
};

/// No booking has more numbers than this, and each is read in the light of the whole message.
const MOST_PHONES: usize = 10;
/// How many words on each side of a number may say what it is.
const WINDOW: usize = 6;
/// Two phones that differ in no more digits than this are one phone and its slip.
const SLIP_DIGITS: usize = 3;
const CLAUSE_ENDS: [char; 10] = [',', '.', ';', '!', '?', '\n', '(', ')', '—', '…'];

/// Where the chat stands when a message comes.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Context {
    /// No request is under way.
    New,
    /// A phone has been asked for.
    Asked,
    /// A request has its phone, and a name has been asked for.
    Naming,
    /// A request has been taken.
    Done,
}

pub struct Tokens<'a> {
    pub text: &'a str,
    context: Context,
    /// Each phone is one word among them.
    pub words: Vec<Word>,
    /// Each with the index of its word.
    pub phones: Vec<(usize, Phone)>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, context: Context) -> Self {
        let mut tokens = Self {
            text,
            context,
            words: Vec::new(),
            phones: Vec::new(),
        };
        let mut at = 0;
        for phone in phones(text).into_iter().take(MOST_PHONES) {
            tokens.add_words(at..phone.span.start);
            at = phone.span.end;
            let form = if phone.number.is_some() { "PHONE" } else { "DIGITS" }.to_owned();
            tokens.phones.push((tokens.words.len(), phone.clone()));
            tokens.words.push(Word {
                lemmas: vec![form.clone()],
                form,
                span: phone.span,
                class: Class::Number,
                known: true,
            });
        }
        tokens.add_words(at..text.len());
        tokens
    }

    fn add_words(&mut self, part: Range<usize>) {
        let shifted = |word: Word| Word {
            span: word.span.start + part.start..word.span.end + part.start,
            ..word
        };
        self.words
            .extend(words(&self.text[part.clone()]).into_iter().map(shifted));
    }

    /// The punctuation between a word and the one before it. One past the last word gives the tail.
    pub(super) fn gap_before(&self, word: usize) -> &'a str {
        let start = word.checked_sub(1).map_or(0, |previous| self.words[previous].span.end);
        self.text[start..self.words.get(word).map_or(self.text.len(), |word| word.span.start)].trim_matches(' ')
    }

    fn lemma_at(&self, word: usize, offset: isize) -> String {
        word.checked_add_signed(offset)
            .and_then(|index| self.words.get(index))
            .map_or("|".into(), lemma)
    }

    /// How a word is written and what the dictionary makes of it.
    fn kind_at(&self, word: usize, offset: isize) -> String {
        let Some(word) = word.checked_add_signed(offset).and_then(|index| self.words.get(index)) else {
            return "|".into();
        };
        if word.is_number() {
            return lemma(word);
        }
        let written = &self.text[word.span.clone()];
        let case = if written.chars().nth(1).is_some_and(char::is_uppercase) {
            "AA"
        } else if written.starts_with(char::is_uppercase) {
            "Aa"
        } else {
            "aa"
        };
        let kind = if word.is_personal_name() {
            "name".into()
        } else if word.can_be_first_name() {
            "maybe-first".into()
        } else if word.can_be_personal_name() {
            "maybe-name".into()
        } else if word.known {
            format!("{:?}", word.class)
        } else {
            "unknown".into()
        };
        format!("{case} {kind}{}", if word.form.is_ascii() { " latin" } else { "" })
    }

    /// What the message as a whole does.
    pub fn act_sight(&self, vector: Option<&[f32]>) -> Sight {
        Sight::new(self.wording(), self.circumstances(), vector)
    }

    fn head(&self) -> &[Word] {
        &self.words[..self.words.len().min(features::MOST_WORDS)]
    }

    fn wording(&self) -> Features {
        let mut names = bag(&self.words);
        names.extend(
            self.head()
                .iter()
                .map(|word| format!("{:?} {}", self.context, lemma(word))),
        );
        of_unit_length(names)
    }

    fn circumstances(&self) -> Features {
        let valid = self
            .phones
            .iter()
            .filter(|(_, phone)| phone.number.is_some())
            .count()
            .min(2);
        let has_name = self.head().iter().any(Word::is_personal_name);
        let name_share =
            3 * self.head().iter().filter(|word| word.can_be_first_name()).count() / self.head().len().max(1);
        let shapes = [
            String::new(),
            format!("phones {valid}"),
            format!("name {has_name}"),
            format!("first names {name_share}"),
            format!("asks {}", self.text.contains('?')),
            format!("{valid} {has_name}"),
        ];
        shapes.map(|shape| (format!("{:?}: {shape}", self.context), 0.3)).into()
    }

    /// What one of its numbers is.
    pub fn number_sight(&self, index: usize, vector: Option<&[f32]>) -> Sight {
        let (word, phone) = &self.phones[index];
        let word = *word;
        let place = format!("{} of {}", index.min(2), self.phones.len().min(3));
        let is_like = |other: &Phone| other.span != phone.span && is_slip_of(&other.digits, &phone.digits);
        let shapes = [
            format!("{:?} {place}", self.context),
            format!("{place} alike {}", self.phones.iter().any(|(_, other)| is_like(other))),
            format!("valid {} {}", phone.number.is_some(), phone.digits.len().min(13)),
            format!(
                "code {}",
                phone
                    .number
                    .as_deref()
                    .and_then(|number| number.get(..3))
                    .unwrap_or_default()
            ),
            format!("-1 is {}", self.kind_at(word, -1)),
            format!("+1 is {}", self.kind_at(word, 1)),
        ];
        let mut circumstances = self.circumstances();
        circumstances.extend(shapes.map(|shape| (shape, 0.4)));
        let mut near = vec![
            format!("-2-1 {} {}", self.lemma_at(word, -2), self.lemma_at(word, -1)),
            format!("+1+2 {} {}", self.lemma_at(word, 1), self.lemma_at(word, 2)),
        ];
        for offset in [-2, -1, 1, 2] {
            near.push(format!("{offset} {}", self.lemma_at(word, offset)));
            near.push(format!("{offset} is {}", self.kind_at(word, offset)));
        }
        let previous = index.checked_sub(1).map_or(0, |previous| self.phones[previous].0 + 1);
        let next = self.phones.get(index + 1).map_or(self.words.len(), |(next, _)| *next);
        let before = previous.max(word.saturating_sub(WINDOW))..word;
        let after = word + 1..next.min(word + 1 + WINDOW);
        // What stands in its own clause says more than what stands near it.
        let starts_a_clause = |word: &usize| self.gap_before(*word).contains(CLAUSE_ENDS);
        let clause_start = (before.start..=word).rfind(starts_a_clause).unwrap_or(before.start);
        let clause_end = after.clone().find(starts_a_clause).unwrap_or(after.end);
        let sides = [("before", before), ("after", after), ("own", clause_start..clause_end)];
        let mut features = of_unit_length(near);
        for (side, range) in sides {
            features.extend(of_unit_length(
                bag(&self.words[range])
                    .into_iter()
                    .map(|name| format!("{side} {name}"))
                    .collect(),
            ));
        }
        features.extend(self.wording());
        // One vector can't tell two numbers apart.
        Sight::new(features, circumstances, vector.filter(|_| self.phones.len() == 1))
    }

    /// Whether one of its words is a name, and whose.
    pub fn name_features(&self, word: usize) -> Features {
        let own = self.kind_at(word, 0);
        let letters: Vec<char> = self.words[word].form.chars().take(30).collect();
        let mark = |word| {
            self.gap_before(word)
                .chars()
                .next()
                .unwrap_or(' ')
                .escape_debug()
                .to_string()
        };
        let mut names = vec![
            own.clone(),
            format!("{own} {:?} of {}", self.context, self.words.len().min(5)),
            format!("{own} with phone {}", !self.phones.is_empty()),
            format!("{own} after {}", mark(word)),
            format!("{own} before {}", mark(word + 1)),
            format!("0 {}", self.lemma_at(word, 0)),
            format!("-2-1 {} {}", self.lemma_at(word, -2), self.lemma_at(word, -1)),
            format!("start {}", String::from_iter(letters.iter().take(3))),
            "bias".into(),
        ];
        for length in 1..=4 {
            names.push(format!(
                "end {}",
                String::from_iter(&letters[letters.len().saturating_sub(length)..])
            ));
        }
        for offset in [-3, -2, -1, 1, 2] {
            names.push(format!("{offset} {}", self.lemma_at(word, offset)));
            names.push(format!("{offset} is {}", self.kind_at(word, offset)));
        }
        for offset in [-1, 1] {
            names.push(format!("{own} {offset} is {}", self.kind_at(word, offset)));
        }
        names.into_iter().map(|name| (name, 0.4)).collect()
    }

    /// The runs of words between punctuation, phones and names.
    pub fn clauses(&self, is_name: &[bool]) -> Vec<Range<usize>> {
        let mut clauses: Vec<Range<usize>> = Vec::new();
        for (word, is_name) in is_name.iter().enumerate() {
            if *is_name || self.phones.iter().any(|(phone, _)| *phone == word) {
                continue;
            }
            match clauses.last_mut() {
                Some(clause) if clause.end == word && !self.gap_before(word).contains(CLAUSE_ENDS) => clause.end += 1,
                _ => clauses.push(word..word + 1),
            }
        }
        clauses
    }

    /// Whether one of its clauses is a wish.
    pub fn wish_features(&self, clause: Range<usize>) -> Features {
        let mut features = of_unit_length(bag(&self.words[clause.clone()]));
        let last = clause.end - 1;
        let around = [
            format!("{:?}", self.context),
            format!("after {}", self.kind_at(clause.start, -1)),
            format!("before {}", self.kind_at(last, 1)),
            format!("-1 {}", self.lemma_at(clause.start, -1)),
            format!("+1 {}", self.lemma_at(last, 1)),
        ];
        features.extend(around.map(|name| (name, 0.2)));
        features
    }

    pub fn span(&self, words: &Range<usize>) -> Range<usize> {
        self.words[words.start].span.start..self.words[words.end - 1].span.end
    }
}

pub(super) fn is_slip_of(old: &str, new: &str) -> bool {
    old.len() == new.len() && old.bytes().zip(new.bytes()).filter(|(old, new)| old != new).count() <= SLIP_DIGITS
}
