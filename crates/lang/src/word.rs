//! Splitting text into words, each with its possible lemmas.

use std::{cell::RefCell, collections::HashMap, ops::Range, sync::LazyLock};

use rumorph::{Analysis, Dictionary, Source};
use rust_stemmers::{Algorithm, Stemmer};

use crate::{is_cyrillic, lists};

pub(crate) static DICTIONARY: LazyLock<Dictionary> =
    LazyLock::new(|| Dictionary::bundled().expect("the embedded dictionary is intact"));

const MOST_LEMMAS: usize = 3;
const MAX_RECENT_WORDS: usize = 2048;
/// Anything longer is not a word, and is not worth the analyser's time.
const LONGEST_WORD_BYTES: usize = 80;

#[derive(Debug, Clone, PartialEq)]
pub struct Word {
    /// Lower case, with «е» for «ё». A number has no spaces, and a point for its comma.
    pub form: String,
    pub span: Range<usize>,
    /// The likeliest first; never empty. A word outside the dictionary also gets its stem.
    pub lemmas: Vec<String>,
    pub class: Class,
    pub known: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Noun,
    /// A proper noun.
    Name,
    Verb,
    Adjective,
    Adverb,
    Number,
    /// A preposition, conjunction, particle or pronoun.
    Function,
}

impl Word {
    /// Analyses one word that stands alone.
    pub fn new(text: &str) -> Self {
        analyse(text, 0..text.len())
    }

    pub fn lemma(&self) -> &str {
        &self.lemmas[0]
    }

    pub fn is(&self, lemma: &str) -> bool {
        self.form == lemma || self.lemmas.iter().any(|own| own == lemma)
    }

    pub fn is_any(&self, lemmas: &[&str]) -> bool {
        lemmas.iter().any(|lemma| self.is(lemma))
    }

    pub fn is_number(&self) -> bool {
        self.class == Class::Number
    }

    pub fn is_content(&self) -> bool {
        self.class != Class::Function
    }

    /// A content word with no subject of its own: «делать», «случай», «обычно».
    pub fn is_light(&self) -> bool {
        lists::LIGHT.contains(&self.form) || lists::LIGHT.contains(self.lemma())
    }

    /// A noun that fits any subject: «срок», «размер», «процедура».
    pub fn is_abstract(&self) -> bool {
        lists::ABSTRACT.contains(&self.form) || self.lemmas.iter().any(|lemma| lists::ABSTRACT.contains(lemma))
    }

    /// A listed opposite, or the same word with «не-» before it.
    pub fn is_opposite_of(&self, other: &Self) -> bool {
        let negates = |a: &Self, b: &Self| {
            a.lemma()
                .strip_prefix("не")
                .is_some_and(|rest| rest.chars().count() > 4 && crate::same_root(rest, b.lemma()))
        };
        let mut pairs = lists::lines(lists::OPPOSITES).filter_map(|line| line.split_once(", "));
        negates(self, other)
            || negates(other, self)
            || pairs.any(|(a, b)| self.is(a) && other.is(b) || self.is(b) && other.is(a))
    }

    /// A word that says what a text is about.
    pub fn is_subject(&self) -> bool {
        self.is_content() && !self.is_number() && !self.is_light()
    }

    /// A Russian first name or surname.
    pub fn is_personal_name(&self) -> bool {
        let is_personal = |analysis: &Analysis| {
            DICTIONARY
                .ud_tag(analysis.ud)
                .is_some_and(|tag| matches!(tag.feat("NameType"), Some("Giv" | "Sur")))
        };
        self.known && DICTIONARY.analyze(&self.form).first().is_some_and(is_personal)
    }

    /// The same in any reading and any case: «Вере», «Ершова».
    pub fn can_be_personal_name(&self) -> bool {
        let is_personal = |analysis: &Analysis| {
            DICTIONARY
                .ud_tag(analysis.ud)
                .is_some_and(|tag| matches!(tag.feat("NameType"), Some("Giv" | "Sur")))
        };
        DICTIONARY.analyze(&self.form).iter().any(is_personal)
    }

    /// Also a word that is more often something else: «Вера», «Роман».
    pub fn can_be_first_name(&self) -> bool {
        let is_given = |analysis: &Analysis| {
            DICTIONARY
                .ud_tag(analysis.ud)
                .is_some_and(|tag| tag.feat("NameType") == Some("Giv") && tag.feat("Case") == Some("Nom"))
        };
        self.known && DICTIONARY.analyze(&self.form).iter().any(is_given)
    }

    /// Whether its likeliest reading has a Universal Dependencies feature, such as `Person` = `1`.
    pub fn has(&self, feature: &str, value: &str) -> bool {
        let best = DICTIONARY.analyze(&self.form).into_iter().next();
        best.and_then(|analysis| DICTIONARY.ud_tag(analysis.ud))
            .is_some_and(|tag| tag.feat(feature) == Some(value))
    }

    pub fn is_conjunction(&self) -> bool {
        self.is_tagged(&["CCONJ", "SCONJ"])
    }

    pub fn is_preposition(&self) -> bool {
        self.is_tagged(&["ADP"])
    }

    /// `parts_of_speech` are those of Universal Dependencies.
    fn is_tagged(&self, parts_of_speech: &[&str]) -> bool {
        let best = DICTIONARY.analyze(&self.form).into_iter().next();
        best.and_then(|analysis| DICTIONARY.ud_tag(analysis.ud))
            .is_some_and(|tag| parts_of_speech.contains(&tag.pos()))
    }

    pub fn is_negation(&self) -> bool {
        matches!(
            &*self.form,
            "не" | "нет" | "нельзя" | "без" | "no" | "not" | "never" | "without" | "cannot"
        ) || self.form.ends_with("n't")
    }

    /// The same word, or one of the same root.
    pub fn is_kin_of(&self, other: &Self) -> bool {
        self.resembles(other) || crate::same_root(self.lemma(), other.lemma())
    }

    /// The same word in any form, or a misspelling of it.
    pub fn resembles(&self, other: &Self) -> bool {
        let misspelt = !(self.known && other.known) && crate::is_typo_of(&self.form, &other.form);
        misspelt || other.lemmas.iter().any(|lemma| self.is(lemma))
    }
}

pub fn fold(text: &str) -> String {
    let folded = text
        .chars()
        .flat_map(char::to_lowercase)
        .filter(|&letter| letter != STRESS);
    folded
        .map(|letter| match letter {
            'ё' => 'е',
            '’' => '\'',
            other => other,
        })
        .collect()
}

const STRESS: char = '\u{301}';

pub fn words(text: &str) -> Vec<Word> {
    let (mut words, mut at) = (Vec::new(), 0);
    while let Some(gap) = text[at..].find(char::is_alphanumeric) {
        let start = at + gap;
        let rest = &text[start..];
        if rest.starts_with(|c: char| c.is_ascii_digit()) {
            let digits = number_length(rest);
            at = start + digits + ending_length(&rest[digits..]);
            let form: String = rest[..digits].replace(',', ".").split_whitespace().collect();
            words.push(Word {
                lemmas: vec![form.clone()],
                form,
                span: start..at,
                class: Class::Number,
                known: true,
            });
        } else {
            at = start + word_length(rest);
            words.push(analyse(&text[start..at], start..at));
        }
    }
    words
}

/// Takes in «38 000», «0,15», «08:30» and «31.12.2027».
fn number_length(text: &str) -> usize {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let mut end = digits(text);
    let mut grouping = end <= 3;
    while let Some(separator) = text[end..].chars().next() {
        let next = end + separator.len_utf8();
        match (separator, digits(&text[next..])) {
            (' ' | '\u{a0}' | '\u{202f}' | '\u{2009}', 3) if grouping => end = next + 3,
            ('.' | ',' | ':', count @ 1..) => (end, grouping) = (next + count, false),
            _ => break,
        }
    }
    end
}

/// The case ending of «5-го».
fn ending_length(text: &str) -> usize {
    let letters: String = text
        .strip_prefix('-')
        .unwrap_or_default()
        .chars()
        .take_while(|&c| is_cyrillic(c))
        .take(4)
        .collect();
    let is_ending = (1..=3).contains(&letters.chars().count()) && letters.chars().all(char::is_lowercase);
    if is_ending { letters.len() + 1 } else { 0 }
}

/// A hyphen splits a compound («бизнес-класс»), but not a function word or an adverb («что-то», «по-другому»).
fn word_length(text: &str) -> usize {
    let letters = |text: &str| {
        text.find(|c: char| !c.is_alphanumeric() && c != STRESS)
            .unwrap_or(text.len())
    };
    let first = letters(text);
    let Some(joint) = text[first..].chars().next().filter(|c| matches!(c, '-' | '\'' | '’')) else {
        return first;
    };
    let second = first + joint.len_utf8();
    let whole = second + letters(&text[second..]);
    let joined = Word::new(&text[..whole]);
    if whole > second && joined.known && matches!(joined.class, Class::Function | Class::Adverb) {
        whole
    } else {
        first
    }
}

/// A text repeats its words, and a table's rows repeat little else, so each thread keeps its latest analyses.
fn analyse(text: &str, span: Range<usize>) -> Word {
    thread_local! {
        static RECENT: RefCell<HashMap<String, Word>> = RefCell::default();
    }
    if text.len() > LONGEST_WORD_BYTES {
        return analyse_anew(text, span);
    }
    RECENT.with_borrow_mut(|recent| {
        if let Some(word) = recent.get(text) {
            return Word { span, ..word.clone() };
        }
        if recent.len() == MAX_RECENT_WORDS {
            recent.clear();
        }
        let word = analyse_anew(text, span);
        recent.insert(text.to_owned(), word.clone());
        word
    })
}

fn analyse_anew(text: &str, span: Range<usize>) -> Word {
    let form = fold(text);
    if form.len() > LONGEST_WORD_BYTES {
        return Word {
            lemmas: vec![form.clone()],
            form,
            span,
            class: Class::Noun,
            known: false,
        };
    }
    if !form.starts_with(is_cyrillic) {
        let stem = english_stem(&form);
        // A capital «IT» or «US» is a name.
        let function = lists::ENGLISH_FUNCTION.contains(&form) && (text.len() == 1 || text != text.to_uppercase());
        let (class, known) = (
            if function { Class::Function } else { Class::Noun },
            function || lists::ENGLISH.contains(&stem),
        );
        return Word {
            lemmas: vec![stem],
            form,
            span,
            class,
            known,
        };
    }

    let analyses = DICTIONARY.analyze(&form);
    let class = analyses.first().map_or(Class::Noun, class_of);
    let known = analyses.first().is_some_and(|best| best.source == Source::Dictionary);
    let mut lemmas: Vec<String> = Vec::new();
    let same_kind = analyses
        .iter()
        .filter(|analysis| (class_of(analysis) == Class::Function) == (class == Class::Function));
    for lemma in same_kind.map(|analysis| fold(&analysis.lemma)) {
        if lemmas.len() < MOST_LEMMAS && !lemmas.contains(&lemma) {
            lemmas.push(lemma);
        }
    }
    if !known {
        let stem = Stemmer::create(Algorithm::Russian).stem(&form).into_owned();
        lemmas.extend((!lemmas.contains(&stem)).then_some(stem));
    }
    Word {
        form,
        span,
        lemmas,
        class,
        known,
    }
}

pub(crate) fn english_stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

fn class_of(analysis: &Analysis) -> Class {
    let Some(tag) = DICTIONARY.ud_tag(analysis.ud) else {
        return Class::Noun;
    };
    let pronominal = [
        "как",
        "где",
        "когда",
        "почему",
        "зачем",
        "куда",
        "откуда",
        "там",
        "тут",
        "здесь",
        "так",
        "тогда",
        "туда",
        "сюда",
    ];
    match tag.pos() {
        _ if tag.feat("PronType").is_some() || pronominal.contains(&&*analysis.lemma) => Class::Function,
        _ if ["сколько", "нет", "нельзя", "ещё", "еще", "уже", "тоже", "также"].contains(&&*analysis.lemma) => {
            Class::Function
        }
        "ADP" | "AUX" | "CCONJ" | "SCONJ" | "PART" | "PRON" | "DET" | "INTJ" => Class::Function,
        "PROPN" => Class::Name,
        "VERB" => Class::Verb,
        "ADJ" => Class::Adjective,
        "ADV" => Class::Adverb,
        "NUM" => Class::Number,
        _ => Class::Noun,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_of_one_word_share_a_lemma() {
        for (a, b) in [
            ("неустойка", "неустойки"),
            ("приём", "прием"),
            ("люди", "человеком"),
            ("Кварцлайт", "кварцлайта"),
            ("refunds", "refund"),
        ] {
            assert!(
                Word::new(a).lemmas.iter().any(|lemma| Word::new(b).is(lemma)),
                "{a} {b}"
            );
        }
    }

    #[test]
    fn numbers_and_hyphens_split_as_a_reader_would() {
        let text = "Что-то за 38 000 ₽, 0,15% до 5-го, бизнес-класс в 08:30; 2025 100";
        let forms: Vec<_> = words(text).into_iter().map(|word| word.form).collect();
        assert_eq!(
            forms,
            [
                "что-то",
                "за",
                "38000",
                "0.15",
                "до",
                "5",
                "бизнес",
                "класс",
                "в",
                "08:30",
                "2025",
                "100"
            ]
        );
    }
}
