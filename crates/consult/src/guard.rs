//! Checking one sentence of a model's reply against the passages that it cites.

use std::{fmt, sync::Arc};

use sufler_domain::Passage;
use sufler_lang::{Amount, Class, Thesaurus, Unit, Word, amounts, same_root, words};

use crate::{Consult, triggers::Cue};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Fault {
    Citation,
    Figure(String),
    Unsupported(Vec<String>),
    Offer,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Citation => write!(f, "it cites a passage that was not given"),
            Self::Figure(figure) => write!(f, "the cited passage doesn't give «{figure}» for that"),
            Self::Unsupported(words) => {
                write!(f, "the cited passage says nothing of «{}»; keep to its words", words.join("», «"))
            }
            Self::Offer => write!(f, "it offers or asks something"),
        }
    }
}

pub(crate) struct Guard<'a> {
    pub(crate) consult: &'a Consult,
    pub(crate) question: &'a str,
}

impl Guard<'_> {
    /// The passages that support a sentence: those that it cites by number, or else the first that does.
    pub(crate) fn sources<'p>(
        &self,
        sentence: &str,
        cited: &[usize],
        seen: &'p [Arc<Passage>],
    ) -> Result<Vec<&'p Arc<Passage>>, Fault> {
        if cited.is_empty() {
            let mut verdicts = seen.iter().map(|passage| self.check(sentence, &[passage]).map(|()| vec![passage]));
            let first = verdicts.next().ok_or(Fault::Citation)?;
            return first.or_else(|fault| verdicts.find_map(Result::ok).ok_or(fault));
        }
        let sources: Vec<_> = cited
            .iter()
            .map(|number| seen.get(number.wrapping_sub(1)))
            .collect::<Option<_>>()
            .ok_or(Fault::Citation)?;
        self.check(sentence, &sources).map(|()| sources)
    }

    fn check(&self, sentence: &str, sources: &[&Arc<Passage>]) -> Result<(), Fault> {
        let source: String = sources
            .iter()
            .map(|p| {
                format!(
                    "{}\n{}\n{}\n{}\n",
                    p.title,
                    p.citation.heading,
                    p.citation.clause.as_deref().unwrap_or_default(),
                    p.text
                )
            })
            .collect();
        let given = format!("{source}\n{}", self.question);
        let (said, known) = (words(sentence), words(&given));
        let offers = self.consult.triggers.find(&said, |cue| cue == Cue::Offer);
        if sentence.ends_with('?')
            || offers
                .iter()
                .any(|offer| offer.words.iter().any(|&word| !known.iter().any(|known| known.form == said[word].form)))
        {
            return Err(Fault::Offer);
        }
        let figures = amounts(&given, &known);
        let is_figure =
            |amount: &Amount| amount.unit != Unit::Other || said[amount.words.start].is_number() && amount.value > 1.0;
        if let Some(wrong) = amounts(sentence, &said)
            .iter()
            .find(|amount| is_figure(amount) && !figures.iter().any(|known| known.agrees_with(amount)))
        {
            return Err(Fault::Figure(said[wrong.words.start].form.clone()));
        }
        let akin =
            |word: &Word| known.iter().any(|known| known.resembles(word) || same_root(known.lemma(), word.lemma()));
        let supported = |word: &Word| {
            akin(word)
                || Thesaurus::general()
                    .at(std::slice::from_ref(word))
                    .any(|(_, synonym)| synonym.words.iter().filter(|word| word.is_content()).all(akin))
        };
        let new: Vec<_> = said.iter().filter(|word| word.is_subject() && !supported(word)).collect();
        let weight: f32 =
            new.iter().map(|word| if matches!(word.class, Class::Noun | Class::Name) { 1.0 } else { 0.5 }).sum();
        if weight >= 2.0 {
            return Err(Fault::Unsupported(new.iter().map(|word| word.form.clone()).collect()));
        }
        Ok(())
    }
}
