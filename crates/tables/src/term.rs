//! What a question looks for in a table.

use sufler_lang::Word;

use crate::{Token, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// A row that lacks it is not what was asked for.
    Required,
    /// It chooses among the rows that have all that is required.
    Preferred,
    /// It says nothing of the row, as «услуга» doesn't, though a name that has it is no longer for that.
    Generic,
    /// It belongs to another item of the question, and is not looked for.
    Unwanted,
}

#[derive(Debug, Clone)]
pub struct Term {
    /// One token, or the numbers of a size or a code.
    pub tokens: Vec<Token>,
    pub synonyms: Vec<Vec<Token>>,
    pub need: Need,
    /// Whether it is a number that counts the next word, as in «два кресла». It then fits only a number before an asked word.
    pub is_count: bool,
}

impl Term {
    pub fn word(&self) -> Option<&Word> {
        self.tokens[0].word.as_ref()
    }

    pub fn value(&self) -> Value {
        self.tokens[0].value
    }
}

/// A set of a question's terms, by their places.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Terms(u64);

impl Terms {
    pub const MAX: usize = 64;

    pub fn has(self, term: usize) -> bool {
        self.0 >> term & 1 == 1
    }

    pub fn add(&mut self, term: usize) {
        self.0 |= 1 << term;
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..Self::MAX - self.0.leading_zeros() as usize).filter(move |term| self.has(*term))
    }
}

impl FromIterator<usize> for Terms {
    fn from_iter<I: IntoIterator<Item = usize>>(terms: I) -> Self {
        Self(terms.into_iter().fold(0, |set, term| set | 1 << term))
    }
}
