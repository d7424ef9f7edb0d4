//! A dataset's words, and which of them a word of a question may mean.

use std::collections::{BTreeMap, HashMap};

use sufler_lang::{Class, Word, is_typo_of, same_root};

const LOOK_ALIKE: f32 = 0.98;
const MISSPELT: f32 = 0.9;
const RELATIVE: f32 = 0.85;
const CLIPPED: f32 = 0.8;
/// A word of at most this many letters may be a code that is typed in the other alphabet.
const MAX_CODE_LETTERS: usize = 5;

const CYRILLIC_SHAPES: &str = "авекмнорстух";
const LATIN_SHAPES: &str = "abekmhopctyx";
const CYRILLIC: &str = "абвгдежзийклмнопрстуфхцчшщъыьэюя";
const LATIN: &str = "a b v g d e zh z i i k l m n o p r s t u f h c ch sh sh _ i _ e u a";
/// Latin spellings of one sound. The longer ones come first.
const SOUNDS: [(&str, &str); 21] = [
    ("dzh", "g"),
    ("zh", "g"),
    ("ou", "u"),
    ("sch", "sh"),
    ("ph", "f"),
    ("th", "t"),
    ("ck", "k"),
    ("ch", "4"),
    ("ee", "i"),
    ("oo", "u"),
    ("ce", "se"),
    ("ci", "si"),
    ("c", "k"),
    ("q", "k"),
    ("x", "ks"),
    ("w", "v"),
    ("z", "s"),
    ("j", "g"),
    ("y", "i"),
    ("e", "i"),
    ("o", "a"),
];

#[derive(Debug, Default)]
pub(crate) struct Lexicon {
    /// Each word is here once as it is, and once more if it also follows a negation.
    entries: Vec<(Word, bool)>,
    ids: HashMap<(String, bool), usize>,
    by_lemma: BTreeMap<String, Vec<usize>>,
    by_shape: HashMap<String, Vec<usize>>,
    by_sound: BTreeMap<String, Vec<usize>>,
}

impl Lexicon {
    pub(crate) fn add(&mut self, word: Word, is_negated: bool) -> usize {
        let next = self.entries.len();
        let id = *self.ids.entry((word.form.clone(), is_negated)).or_insert(next);
        if id < next {
            return id;
        }
        for lemma in word.lemmas.iter().chain([&word.form]) {
            self.by_lemma.entry(lemma.clone()).or_default().push(id);
            self.by_sound.entry(sound(lemma)).or_default().push(id);
        }
        for shape in shapes(&word.form) {
            self.by_shape.entry(shape).or_default().push(id);
        }
        self.entries.push((word, is_negated));
        id
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn word(&self, id: usize) -> &Word {
        &self.entries[id].0
    }

    pub(crate) fn is_negated(&self, id: usize) -> bool {
        self.entries[id].1
    }

    /// Gives the entries that are this very word, in any form.
    pub(crate) fn same(&self, word: &Word) -> Vec<usize> {
        let lists = word
            .lemmas
            .iter()
            .chain([&word.form])
            .filter_map(|lemma| self.by_lemma.get(lemma));
        lists.flatten().copied().collect()
    }

    pub(crate) fn relatives(&self, word: &Word) -> Vec<usize> {
        let lemma = word.lemma();
        let related = self
            .starting(start(lemma, 3))
            .filter(|(other, _)| same_root(lemma, other));
        related.flat_map(|(_, ids)| ids).copied().collect()
    }

    /// Gives the entries that a word may mean, in groups, each with its closeness.
    pub(crate) fn meanings(&self, word: &Word) -> [(f32, Vec<usize>); 5] {
        let same = self.same(word);
        let look_alikes = shapes(&word.form)
            .into_iter()
            .filter_map(|shape| self.by_shape.get(&shape));
        let in_other_alphabet = |id: &usize| self.word(*id).form.is_ascii() != word.form.is_ascii() || !word.known;
        let look_alikes = look_alikes.flatten().copied().filter(in_other_alphabet).collect();
        // A word that the table has is no slip for another of its words.
        let misspelt = if same.is_empty() {
            self.misspelt(word)
        } else {
            Vec::new()
        };
        [
            (1.0, same),
            (LOOK_ALIKE, look_alikes),
            (MISSPELT, misspelt),
            (RELATIVE, self.relatives(word)),
            (CLIPPED, self.clipped(word)),
        ]
    }

    /// Either side may have the slip. Two words that the dictionary has are two words.
    fn misspelt(&self, word: &Word) -> Vec<usize> {
        let is_sure = |word: &Word| word.known && word.class != Class::Name;
        let may_differ = |id: &usize| {
            let other = self.word(*id);
            !is_sure(word) || other.form.is_ascii() != word.form.is_ascii() || !other.known
        };
        let mut found = Vec::new();
        for lemma in word.lemmas.iter().chain([&word.form]) {
            let own_sound = sound(lemma);
            let is_long = lemma.chars().count() >= 4;
            let alike = self
                .by_sound
                .get(&own_sound)
                .into_iter()
                .flatten()
                .filter(|_| own_sound.len() >= 3);
            found.extend(alike.filter(|id| is_long || self.word(**id).form.is_ascii() != word.form.is_ascii()));
            for (other, ids) in self.starting(start(lemma, 1)) {
                if other.len().abs_diff(lemma.len()) <= 4 && (is_typo_of(lemma, other) || lacks_a_letter(lemma, other))
                {
                    found.extend(ids);
                }
            }
        }
        // A foreign name is spelt by ear in many ways, so there the sounds may differ by a slip too.
        let own_sound = sound(word.lemma());
        for (other, ids) in self
            .by_sound
            .range(start(&own_sound, 1).to_owned()..)
            .take_while(|(other, _)| other.starts_with(start(&own_sound, 1)))
        {
            if other.len().abs_diff(own_sound.len()) <= 2 && is_typo_of(&own_sound, other) {
                found.extend(
                    ids.iter()
                        .filter(|id| self.word(**id).form.is_ascii() != word.form.is_ascii() || !word.known),
                );
            }
        }
        found.retain(may_differ);
        found
    }

    /// Tables cut words short («оцинк.»), and so do people («аккум»).
    fn clipped(&self, word: &Word) -> Vec<usize> {
        let mut found: Vec<usize> = Vec::new();
        let letters = word.form.chars().count();
        let is_clip = if word.known {
            letters == 3 && self.same(word).is_empty()
        } else {
            letters >= 3
        };
        if is_clip && (letters > 3 || !word.form.is_ascii()) {
            found.extend(self.starting(&word.form).flat_map(|(_, ids)| ids));
        }
        for (end, _) in word.form.char_indices().skip(3) {
            let clip = &word.form[..end];
            let ids = self.by_lemma.get(clip).into_iter().flatten();
            found.extend(ids.filter(|id| !self.word(**id).known && self.word(**id).form == clip && !clip.is_ascii()));
        }
        found
    }

    /// Gives the two entries that a word runs together, as «гельлак» does.
    pub(crate) fn halves(&self, word: &Word) -> Option<[Vec<usize>; 2]> {
        for (cut, _) in word.form.char_indices().skip(2) {
            let (head, tail) = word.form.split_at(cut);
            if let Some(first) = self.by_lemma.get(head).filter(|_| tail.chars().count() >= 2) {
                let second = self.same(&Word::new(tail));
                if !second.is_empty() {
                    return Some([first.clone(), second]);
                }
            }
        }
        None
    }

    fn starting<'a>(&'a self, start: &'a str) -> impl Iterator<Item = (&'a String, &'a Vec<usize>)> {
        let from = self.by_lemma.range(start.to_owned()..);
        from.take_while(move |(lemma, _)| lemma.starts_with(start))
    }
}

fn start(word: &str, letters: usize) -> &str {
    word.char_indices().nth(letters).map_or(word, |(end, _)| &word[..end])
}

/// Covers the one slip that is safe to allow in a word of four letters.
fn lacks_a_letter(typed: &str, meant: &str) -> bool {
    let without =
        |(at, letter): (usize, char)| typed.strip_prefix(&meant[..at]) == Some(&meant[at + letter.len_utf8()..]);
    typed.chars().count() == 4 && meant.char_indices().skip(1).any(without)
}

fn transliterated(form: &str) -> String {
    let mut latin = String::new();
    for letter in form.chars() {
        match CYRILLIC
            .chars()
            .position(|own| own == letter)
            .and_then(|at| LATIN.split(' ').nth(at))
        {
            Some(spelling) => latin += spelling.trim_matches('_'),
            None => latin.push(letter),
        }
    }
    latin
}

/// Gives a short word in Latin letters: by their look, so that «В» is B, and by their sound, so that «Д» is D.
fn shapes(form: &str) -> Vec<String> {
    if form.chars().count() > MAX_CODE_LETTERS {
        return Vec::new();
    }
    let by_look = |letter| {
        let at = CYRILLIC_SHAPES.chars().position(|own| own == letter);
        at.and_then(|at| LATIN_SHAPES.chars().nth(at)).unwrap_or(letter)
    };
    vec![form.chars().map(by_look).collect(), transliterated(form)]
}

/// Gives a key that spellings by ear share, in either alphabet: «феретин» and «ферритин», «самсунг» and Samsung.
fn sound(form: &str) -> String {
    // English doesn't say a last «e».
    let mut key = transliterated(form.strip_suffix('e').filter(|rest| rest.len() > 3).unwrap_or(form));
    for (spelling, sound) in SOUNDS {
        if key.contains(spelling) {
            key = key.replace(spelling, sound);
        }
    }
    let mut letters: Vec<char> = key.chars().collect();
    letters.dedup();
    letters.into_iter().collect()
}
