//! A question's words, each with every way in which these files might spell it.

use sufler_domain::{Library, Spelling, Term, TopicId};
use sufler_lang::{Class, Synonym, Thesaurus, Word, corrections, is_typo_of, same_root};

use crate::{Consult, message::Message};

const OWNERS_SYNONYM: f32 = 0.95;
const CORRECTION: f32 = 0.9;
const RELATIVE: f32 = 0.8;
const SYNONYM: f32 = 0.75;
/// A synonym's relative, a part of a compound, or a phrase of which only one word can be matched.
const DISTANT: f32 = 0.5;
const CLIPPED: f32 = 0.6;
const IDIOM_WEIGHT: f32 = 0.4;
const LEGAL_FORMS: &[&str] = &["ооо", "ао", "зао", "оао", "пао", "ип"];

#[derive(Debug, Clone)]
pub(crate) struct Asked {
    /// Corrected, if it was misspelt.
    pub(crate) word: Word,
    /// Only the spellings that the files have.
    pub(crate) term: Term,
    /// As the thesauri write them; those that the files have come first.
    pub(crate) synonyms: Vec<String>,
    /// Its absence from the files says nothing.
    pub(crate) light: bool,
    /// It is in the question proper, and not in the story before it.
    pub(crate) focal: bool,
    /// It narrows the noun before it: the «ипотеке» of «ставка по ипотеке».
    pub(crate) narrows: bool,
    /// It follows a legal form: the «Весна» of «ООО Весна».
    pub(crate) names_a_firm: bool,
    /// Its weight times its rarity in the files.
    pub(crate) mass: f32,
}

impl Asked {
    /// The closeness of its best spelling in a text, which `holds` is asked about lemma by lemma.
    pub(crate) fn closeness(&self, holds: impl Fn(&str) -> bool) -> f32 {
        let found = self
            .term
            .spellings
            .iter()
            .filter(|spelling| spelling.lemmas.iter().all(|lemma| holds(lemma)));
        found.map(|spelling| spelling.closeness).fold(0.0, f32::max)
    }

    /// Its closeness to anything in the topics searched.
    pub(crate) fn presence(&self, scope: &[TopicId], library: &dyn Library) -> f32 {
        self.closeness(|lemma| scope.is_empty() || scope.iter().any(|topic| library.mentions(topic, lemma)))
    }

    /// The word as typed and nothing else: what search is without expansion.
    pub(crate) fn bare(&self) -> Term {
        Term {
            spellings: self
                .term
                .spellings
                .iter()
                .filter(|spelling| spelling.closeness >= 1.0)
                .cloned()
                .collect(),
            ..self.term
        }
    }
}

pub(crate) fn of(
    message: &Message,
    kept: &[usize],
    focal: impl Fn(usize) -> bool,
    consult: &Consult,
    library: &dyn Library,
) -> Vec<Asked> {
    let words: Vec<Word> = message
        .words
        .iter()
        .map(|word| corrected(word, &consult.synonyms, library))
        .collect();
    let mut synonyms: Vec<Vec<(f32, &Synonym)>> = vec![Vec::new(); words.len()];
    for (closeness, thesaurus) in [(OWNERS_SYNONYM, &consult.synonyms), (SYNONYM, Thesaurus::general())] {
        for &start in kept {
            for (length, synonym) in thesaurus.at(&words[start..]) {
                synonyms[start..start + length]
                    .iter_mut()
                    .for_each(|list| list.push((closeness, synonym)));
            }
        }
    }

    let mut terms: Vec<Asked> = Vec::new();
    for &index in kept {
        let word = &words[index];
        if word.is_content() && terms.iter().all(|term| term.word.lemma() != word.lemma()) {
            let light = !word.is_subject() || message.in_aspect(index);
            let own = if word.form == message.words[index].form {
                1.0
            } else {
                CORRECTION
            };
            let mut term = asked(word, own, &synonyms[index], light, focal(index), library);
            let before = words[..index]
                .iter()
                .enumerate()
                .rev()
                .take(2)
                .find(|(_, word)| word.is_content());
            term.narrows = word.class == Class::Noun
                && before.is_some_and(|(at, noun)| {
                    noun.class == Class::Noun && message.gap_before(at + 1).trim().is_empty()
                });
            term.names_a_firm = index > 0
                && words[index - 1].is_any(LEGAL_FORMS)
                && (matches!(word.class, Class::Noun | Class::Name) || !word.known)
                && !light;
            if message.in_idiom(index) {
                (term.mass, term.term.weight) = (term.mass * IDIOM_WEIGHT, term.term.weight * IDIOM_WEIGHT);
            }
            terms.push(term);
        }
    }
    terms
}

fn asked(
    word: &Word,
    own: f32,
    synonyms: &[(f32, &Synonym)],
    light: bool,
    focal: bool,
    library: &dyn Library,
) -> Asked {
    let mut spellings: Vec<Spelling> = Vec::new();
    let mut add = |lemmas: Vec<&str>, closeness: f32| {
        let present = lemmas.iter().all(|lemma| library.passages_with(lemma) > 0);
        if present
            && !spellings
                .iter()
                .any(|known| known.lemmas == lemmas && known.closeness >= closeness)
        {
            spellings.push(Spelling {
                lemmas: lemmas.into_iter().map(String::from).collect(),
                closeness,
            });
        }
        present
    };
    for lemma in &word.lemmas {
        add(vec![lemma], own);
    }
    for relative in relatives(word.lemma(), library) {
        add(vec![relative], RELATIVE);
    }
    if !word.known {
        for (lemma, closeness) in lookalikes(word, library) {
            add(vec![lemma], closeness);
        }
    }
    let mut written = Vec::new();
    for (closeness, synonym) in synonyms {
        let lemmas: Vec<&str> = synonym.lemmas().collect();
        if let [lemma] = lemmas[..] {
            relatives(lemma, library).for_each(|relative| _ = add(vec![relative], DISTANT));
        }
        let shrunk = lemmas.len() == 1 && synonym.words.len() > 1;
        written.push((
            !add(lemmas, if shrunk { DISTANT } else { *closeness }),
            synonym.text.clone(),
        ));
    }
    written.sort_by_key(|(absent, _)| *absent);

    let weight = match (light, word.class) {
        (true, Class::Noun | Class::Number) => 0.6,
        (true, _) => 0.4,
        (false, Class::Noun | Class::Name) => 1.0,
        (false, _) => 0.8,
    } * if focal { 1.0 } else { 0.7 };
    let nearest = spellings.iter().map(|spelling| spelling.closeness).fold(0.0, f32::max);
    let frequency = |spelling: &Spelling| spelling.lemmas.iter().map(|lemma| library.passages_with(lemma)).min();
    let frequency = spellings
        .iter()
        .filter(|spelling| spelling.closeness >= nearest)
        .filter_map(frequency)
        .max()
        .unwrap_or(1);
    let passages = library.passage_count().max(2) as f32;
    Asked {
        word: word.clone(),
        term: Term { weight, spellings },
        synonyms: written.into_iter().map(|(_, text)| text).collect(),
        mass: weight * (1.0 + passages / frequency as f32).ln() / (1.0 + passages).ln(),
        light,
        focal,
        narrows: false,
        names_a_firm: false,
    }
}

/// A word outside the dictionary, replaced by one a slip away that the files or the word lists know.
pub(crate) fn corrected(word: &Word, owners: &Thesaurus, library: &dyn Library) -> Word {
    let frequency = |word: &Word| {
        word.lemmas
            .iter()
            .map(|lemma| library.passages_with(lemma))
            .max()
            .unwrap_or(0)
    };
    let listed = |word: &Word| owners.knows(word) || Thesaurus::general().knows(word) || word.is_light();
    if word.known || frequency(word) > 0 || listed(word) {
        return word.clone();
    }
    // A short word is a slip away from too many others.
    let long = word.form.chars().count() >= 5;
    let candidates = corrections(&word.form)
        .into_iter()
        .filter(|other| long && (frequency(other) > 0 || listed(other) || !other.is_content()));
    candidates.max_by_key(frequency).map_or_else(
        || word.clone(),
        |other| Word {
            span: word.span.clone(),
            ..other
        },
    )
}

fn start(word: &str, letters: usize) -> &str {
    word.char_indices().nth(letters).map_or(word, |(end, _)| &word[..end])
}

fn relatives<'a>(lemma: &'a str, library: &'a dyn Library) -> impl Iterator<Item = &'a str> {
    library
        .lemmas_from(start(lemma, 3))
        .into_iter()
        .filter(move |other| *other != lemma && same_root(lemma, other))
}

/// For a word that no dictionary has: the files' words that it misspells, that it clips («аккум»), or that it ends
/// with («спецдоставка»).
fn lookalikes<'a>(word: &'a Word, library: &'a dyn Library) -> impl Iterator<Item = (&'a str, f32)> {
    let misspelt = library.lemmas_from(start(&word.form, 2)).into_iter();
    let misspelt = misspelt.filter(|other| word.lemmas.iter().any(|lemma| is_typo_of(lemma, other)));
    let lemma = word.lemma();
    let tails = lemma
        .char_indices()
        .skip(3)
        .map(|(at, _)| &lemma[at..])
        .filter(|tail| tail.chars().count() >= 6);
    let heads = tails.flat_map(|tail| relatives(tail, library).chain([tail]));
    let clip = start(&word.form, word.form.chars().count().saturating_sub(2).max(4));
    let clipped = library
        .lemmas_from(clip)
        .into_iter()
        .filter(move |_| clip.chars().count() >= 4)
        .map(|other| (other, CLIPPED));
    misspelt
        .map(|other| (other, RELATIVE))
        .chain(clipped)
        .chain(heads.map(|head| (head, DISTANT)))
}
