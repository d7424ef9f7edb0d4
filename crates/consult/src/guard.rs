//! Checking one sentence of a model's reply against the passages that it cites.
//!
//! It compares words and figures, and understands nothing: `docs/quality.md` says what that lets through.

mod figures;
mod statement;

use std::{fmt, sync::Arc};

use sufler_domain::Passage;
use sufler_lang::{Class, Unit, Word, words};

use self::statement::Statement;
use crate::{Consult, triggers::Cue};

/// A sentence is unsupported when its new words weigh this much.
const TOO_NEW: f32 = 1.3;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Fault {
    Citation,
    Figure(String),
    Unsupported(Vec<String>),
    Contradiction(String),
    Offer,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Citation => write!(f, "it cites a passage that was not given"),
            Self::Figure(figure) => write!(f, "the cited passage doesn't give «{figure}» for that"),
            Self::Unsupported(words) => {
                write!(
                    f,
                    "the cited passage says nothing of «{}»; keep to its words",
                    words.join("», «")
                )
            }
            Self::Contradiction(word) => write!(f, "the cited passage says the opposite about «{word}»"),
            Self::Offer => write!(f, "it offers or asks something"),
        }
    }
}

pub(crate) struct Guard<'a> {
    pub(crate) consult: &'a Consult,
    pub(crate) question: &'a str,
}

impl Guard<'_> {
    /// The passages that support a sentence: those that it cites by number, or else the one that shares most of its words.
    pub(crate) fn sources<'p>(
        &self,
        sentence: &str,
        cited: &[usize],
        seen: &'p [Arc<Passage>],
    ) -> Result<Vec<&'p Arc<Passage>>, Fault> {
        if cited.is_empty() {
            let said = words(sentence);
            let shared = |passage: &&Arc<Passage>| {
                let known = words(&passage.text);
                said.iter()
                    .filter(|word| word.is_content() && known.iter().any(|known| known.resembles(word)))
                    .count()
            };
            let nearest = seen.iter().rev().max_by_key(shared).ok_or(Fault::Citation)?;
            return self.check(sentence, &[nearest]).map(|()| vec![nearest]);
        }
        let sources: Vec<_> = cited
            .iter()
            .map(|number| seen.get(number.wrapping_sub(1)))
            .collect::<Option<_>>()
            .ok_or(Fault::Citation)?;
        self.check(sentence, &sources).map(|()| sources)
    }

    fn check(&self, sentence: &str, sources: &[&Arc<Passage>]) -> Result<(), Fault> {
        let said = Statement::new(
            sentence
                .trim_start_matches(|c: char| c.is_ascii_digit())
                .strip_prefix(". ")
                .unwrap_or(sentence),
        );
        let source: Vec<_> = sources
            .iter()
            .flat_map(|passage| (0..passage.sentences.len()).map(|index| Statement::new(passage.sentence(index))))
            .collect();
        let labels = sources.iter().flat_map(|passage| {
            [passage.title.as_str()]
                .into_iter()
                .chain(passage.headings())
                .chain(passage.citation.clause.as_deref())
        });
        let (labels, question) = (
            Statement::new(&labels.collect::<Vec<_>>().join("; ")),
            Statement::new(self.question),
        );

        let quotes = |word: &usize| {
            source
                .iter()
                .flat_map(|statement| &statement.words)
                .any(|known| known.form == said.words[*word].form)
        };
        let offers = self.consult.triggers.find(&said.words, |cue| cue == Cue::Offer);
        if sentence.ends_with('?') || offers.iter().any(|offer| !offer.words.iter().all(quotes)) {
            return Err(Fault::Offer);
        }
        if let Some(address) = sentence
            .split_whitespace()
            .find(|token| is_address(token) && !sources.iter().any(|passage| passage.text.contains(bare(token))))
        {
            return Err(Fault::Unsupported(vec![address.to_owned()]));
        }
        figures::check(&said, &source, &labels, &question)?;
        check_polarity(&said, &source)?;

        let is_given = |word: usize| {
            source
                .iter()
                .chain([&labels, &question])
                .any(|statement| statement.places_of(&said, word).next().is_some())
        };
        let new: Vec<&Word> = (0..said.words.len())
            .filter(|&word| !said.in_amount(word) && !is_given(word))
            .map(|word| &said.words[word])
            .filter(|word| novelty(word) > 0.0)
            .collect();
        // In a sentence that otherwise copies the source, one new noun is an insertion and no paraphrase.
        let is_copied = |word: &&Word| {
            source
                .iter()
                .flat_map(|statement| &statement.words)
                .any(|known| known.resembles(word))
        };
        let subjects = (0..said.words.len())
            .filter(|&word| !said.in_amount(word))
            .map(|word| &said.words[word])
            .filter(|word| word.is_subject());
        let (copied, reworded): (Vec<_>, Vec<_>) = subjects.partition(is_copied);
        let limit = if copied.len() >= 3 * reworded.len() {
            1.0
        } else {
            TOO_NEW
        };
        if new.iter().map(|word| novelty(word)).sum::<f32>() >= limit {
            return Err(Fault::Unsupported(new.iter().map(|word| word.form.clone()).collect()));
        }
        Ok(())
    }
}

/// Paraphrase changes verbs freely; a new noun is more often a new fact.
fn novelty(word: &Word) -> f32 {
    match word.class {
        _ if !word.is_subject() || Unit::named_by(word).is_some() => 0.0,
        Class::Name => TOO_NEW,
        Class::Noun if !word.is_abstract() => 1.0,
        Class::Verb | Class::Noun => 0.35,
        _ => 0.5,
    }
}

/// A link, an e-mail address or markup, which a reader might follow.
fn is_address(token: &str) -> bool {
    let mut parts = bare(token).split('.');
    let is_domain = parts.next().is_some_and(|name| name.len() > 1)
        && parts.any(|zone| zone.len() > 1 && zone.starts_with(|c: char| c.is_ascii_lowercase()));
    is_domain
        || token.contains("://")
        || token.contains("](")
        || token.contains('@')
        || token.starts_with('<') && token.len() > 1
}

fn bare(token: &str) -> &str {
    token.trim_matches(|c: char| !c.is_alphanumeric())
}

/// What the source only ever denies, the reply may not affirm; nor may it put a word's opposite in its place.
fn check_polarity(said: &Statement, source: &[Statement]) -> Result<(), Fault> {
    let (mut doubted, says_yes) = (0, said.words.first().is_some_and(|word| word.is_any(&["да", "yes"])));
    let shared = |statement: &&Statement| {
        said.words
            .iter()
            .filter(|word| word.is_content() && statement.words.iter().any(|known| known.resembles(word)))
            .count()
    };
    let retold = source
        .iter()
        .max_by_key(shared)
        .filter(|statement| shared(statement) >= 3);
    for (index, word) in said
        .words
        .iter()
        .enumerate()
        .filter(|(index, word)| word.is_content() && !said.in_amount(*index))
    {
        let places: Vec<_> = source
            .iter()
            .flat_map(|statement| statement.places_of(said, index).map(move |place| (statement, place)))
            .collect();
        let only = |test: fn(&Statement, usize) -> bool| {
            !places.is_empty() && places.iter().all(|(statement, place)| test(statement, *place))
        };
        let has_itself = places
            .iter()
            .any(|(statement, place)| statement.words[*place].resembles(word));
        let has_opposite = source
            .iter()
            .flat_map(|statement| &statement.words)
            .any(|known| known.is_opposite_of(word));
        let turned = has_opposite && !has_itself && !said.denies(index);
        let affirmed = (word.is_subject() || word.class == Class::Verb && has_itself)
            && only(Statement::denies)
            && !said.is_negative_around(index);
        // One word of a denial may be a coincidence; two, or one after a «да», are its claim turned round.
        doubted += usize::from(
            word.is_subject() && !word.is_abstract() && only(Statement::is_denied_clause) && !said.is_negative(),
        );
        let denied_in = |statement: &Statement| {
            let mut same = (0..statement.words.len())
                .filter(|&place| statement.words[place].resembles(word))
                .peekable();
            same.peek().is_some() && same.all(|place| statement.denies(place))
        };
        let retold_wrongly = word.class == Class::Verb && !said.is_negative() && retold.is_some_and(denied_in);
        if turned || affirmed || retold_wrongly || doubted >= if says_yes { 1 } else { 2 } {
            return Err(Fault::Contradiction(word.form.clone()));
        }
    }
    Ok(())
}
