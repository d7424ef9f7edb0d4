//! Reading a message: what it does, and which of its words are left to ask something.

use sufler_lang::{Class, Word, respell, words};

use crate::{
    features::MOST_WORDS,
    triggers::{Cue, Match, Triggers},
};

/// A question is short. Of a pasted page only the start is read, which bounds the work of a turn.
const MOST_BYTES: usize = 4_000;

const INTERROGATIVES: &[&str] = &[
    "как",
    "какой",
    "каков",
    "где",
    "куда",
    "откуда",
    "когда",
    "почему",
    "зачем",
    "сколько",
    "почем",
    "кто",
    "что",
    "чей",
    "ли",
    "what",
    "which",
    "who",
    "where",
    "when",
    "why",
    "how",
];

pub(crate) struct Message {
    /// With chat spellings made standard.
    pub(crate) text: String,
    pub(crate) words: Vec<Word>,
    pub(crate) cues: Vec<Match>,
    /// For each word, whether a dialogue act has accounted for it.
    pub(crate) spent: Vec<bool>,
}

impl Message {
    pub(crate) fn read(text: &str, triggers: &Triggers) -> Self {
        let text = respell(&text[..text.floor_char_boundary(MOST_BYTES)]);
        let mut words = words(&text);
        words.truncate(MOST_WORDS);
        let mut message = Self {
            spent: vec![false; words.len()],
            cues: Vec::new(),
            text,
            words,
        };
        let mut in_aspect = message.spent.clone();
        for found in triggers.find(&message.words, |cue| !cue.is_models()) {
            let taken = match found.cue {
                cue if cue.is_act() => &mut message.spent,
                // «сколько стоит» asks for a price, and not for a count as well.
                cue if cue.is_aspect() => &mut in_aspect,
                Cue::Complaint | Cue::Emergency | Cue::Booking if message.is_hypothesis(found.words[0]) => continue,
                _ => {
                    message.cues.push(found);
                    continue;
                }
            };
            if found.words.iter().all(|&word| !taken[word]) {
                found.words.iter().for_each(|&word| taken[word] = true);
                message.cues.push(found);
            }
        }
        if message.words.is_empty() && message.text.contains(['+', '👍', '👌', '✅']) {
            message.cues.push(Match {
                cue: Cue::Yes,
                words: vec![0],
            });
        }
        if message.asks() {
            message.reclaim_words();
        }
        message
    }

    /// Inside a question «можно», «нет» and «ещё» are plain words. They are acts only in the run that opens it.
    fn reclaim_words(&mut self) {
        let opening = (0..self.words.len())
            .take_while(|&word| self.spent[word] || !self.words[word].is_content())
            .count();
        let is_plain = |found: &mut Match| match found.cue {
            Cue::Assent => true,
            Cue::Yes | Cue::No | Cue::More => found.words.iter().any(|&word| word >= opening),
            _ => false,
        };
        for found in self.cues.extract_if(.., is_plain) {
            found.words.into_iter().for_each(|word| self.spent[word] = false);
        }
    }

    /// Takes the whole message as one act, whatever its words are.
    pub(crate) fn take_as(&mut self, cue: Cue) {
        if cue.is_act() {
            self.spent.fill(true);
        }
        self.cues.push(Match { cue, words: vec![0] });
    }

    pub(crate) fn has(&self, cue: Cue) -> bool {
        self.cues.iter().any(|found| found.cue == cue)
    }

    pub(crate) fn has_any(&self, cues: &[Cue]) -> bool {
        cues.iter().any(|cue| self.has(*cue))
    }

    /// The punctuation and spaces between a word and the one before it. One past the last word gives the tail.
    pub(crate) fn gap_before(&self, word: usize) -> &str {
        let start = word.checked_sub(1).map_or(0, |previous| self.words[previous].span.end);
        &self.text[start..self.words.get(word).map_or(self.text.len(), |word| word.span.start)]
    }

    pub(crate) fn is_interrogative(&self, word: usize) -> bool {
        !self.spent[word] && self.words[word].is_any(INTERROGATIVES)
    }

    /// Whether a word only says what kind of answer is wanted. A rate's name («скидка», «пеня») is a subject too.
    pub(crate) fn in_aspect(&self, word: usize) -> bool {
        self.cues
            .iter()
            .any(|found| found.cue.is_aspect() && found.cue != Cue::Rate && found.words.contains(&word))
    }

    /// Whether a word is part of an idiom such as «по деньгам», where it means nothing by itself.
    pub(crate) fn in_idiom(&self, word: usize) -> bool {
        let is_idiom = |found: &&Match| matches!(found.cue, Cue::Price | Cue::Duration) && found.words.len() > 1;
        self.words[word].class == Class::Noun
            && self
                .cues
                .iter()
                .filter(is_idiom)
                .any(|found| found.words.contains(&word))
    }

    /// Whether it names a subject, or a kind of answer.
    pub(crate) fn names_anything(&self) -> bool {
        (0..self.words.len()).any(|word| !self.spent[word] && (self.words[word].is_subject() || self.in_aspect(word)))
    }

    /// Whether it has the form of a question. «Дорого» with no question mark is a doubt, and asks for no price.
    pub(crate) fn is_question(&self) -> bool {
        let doubts = |word| {
            self.cues
                .iter()
                .any(|found| found.cue == Cue::Doubt && found.words.contains(&word))
        };
        let asks_for_an_aspect = |word| self.in_aspect(word) && !self.spent[word] && !doubts(word);
        self.text.contains('?')
            || (0..self.words.len())
                .any(|word| self.is_interrogative(word) || asks_for_an_aspect(word) || self.asks_yes_or_no(word))
    }

    /// Russian asks these by intonation alone, and people in a chat leave the question mark out.
    fn asks_yes_or_no(&self, at: usize) -> bool {
        let word = &self.words[at];
        let follows = |forms: &[&str]| at.checked_sub(1).is_some_and(|before| self.words[before].is_any(forms));
        let opens_a_clause = at == 0 || self.gap_before(at).contains([',', '.', '!']) || follows(&["а"]);
        let is_last = at + 1 == self.words.len();
        match word.form.as_str() {
            // «Можно» alone agrees, and «можно записаться» asks for a booking.
            "можно" | "может" | "могу" | "реально" | "возможно" | "есть" => {
                opens_a_clause != is_last && !follows(&["не"]) && !self.has(Cue::Booking) && self.names_anything()
            }
            // «Доставляете», «привезёте»: no command ends so. After «вы» or «не» it is as likely a reproach.
            form => word.class == Class::Verb && form.ends_with("ете") && !self.spent[at] && !follows(&["вы", "не"]),
        }
    }

    /// Whether anything is left to look up once the dialogue acts are taken out.
    pub(crate) fn asks(&self) -> bool {
        let left: Vec<usize> = (0..self.words.len()).filter(|&word| !self.spent[word]).collect();
        let any = |test: &dyn Fn(&Word) -> bool| left.iter().any(|&word| test(&self.words[word]));
        if self.names_anything() {
            return true;
        }
        let is_act = self
            .cues
            .iter()
            .any(|found| found.cue.is_act() && !matches!(found.cue, Cue::Filler | Cue::Assent | Cue::Greeting));
        match is_act {
            true => {
                self.text.contains('?')
                    && any(&|word| word.class == Class::Noun)
                    && !self.has_any(&[Cue::More, Cue::Identity])
            }
            false if self.has(Cue::Assent) && !self.is_question() => {
                any(&|word| word.form == "про" || word.form == "в")
            }
            false => {
                any(&Word::is_content) || (!self.has(Cue::Greeting) && self.text.contains('?') && !left.is_empty())
            }
        }
    }

    fn is_hypothesis(&self, word: usize) -> bool {
        let sentence = (0..word)
            .rev()
            .take_while(|&earlier| !self.gap_before(earlier + 1).contains(['.', '!', '?']));
        sentence
            .take(6)
            .any(|earlier| self.words[earlier].is_any(&["если", "вдруг", "if"]) && !self.spent[earlier])
    }
}

#[cfg(test)]
mod tests {
    use sufler_domain::SkillContext;

    use super::*;
    use crate::{Consult, Settings};

    #[test]
    fn no_trigger_for_staff_takes_an_ordinary_line() {
        let consult = Consult::new(Settings::default(), SkillContext::default()).unwrap();
        let mut taken = Vec::new();
        for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/data/alarms"))
            .unwrap()
            .flatten()
        {
            if ["calm", "plain"]
                .iter()
                .any(|start| file.file_name().to_string_lossy().starts_with(start))
            {
                for line in std::fs::read_to_string(file.path()).unwrap().lines() {
                    let message = Message::read(line, &consult.triggers);
                    if message.has_any(&[Cue::Emergency, Cue::Complaint, Cue::Person]) {
                        taken.push(line.to_owned());
                    }
                }
            }
        }
        assert!(taken.is_empty(), "{taken:#?}");
    }

    #[test]
    fn a_question_needs_no_question_mark() {
        let consult = Consult::new(Settings::default(), SkillContext::default()).unwrap();
        let is_question = |text| Message::read(text, &consult.triggers).is_question();
        for text in [
            "живу за городом, привезёте",
            "кот подрал диван, можно перетянуть",
            "рассрочка есть",
        ] {
            assert!(is_question(text), "{text}");
        }
        for text in [
            "можно",
            "можно записаться на завтра",
            "вы теряете посылки",
            "трубку не берете",
            "привезите диван",
        ] {
            assert!(!is_question(text), "{text}");
        }
    }
}
