use rumorph::Analysis;

use crate::{Class, Word, word::DICTIONARY, words};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Case {
    Nominative,
    Genitive,
    Dative,
    Accusative,
    Instrumental,
}

impl Case {
    fn feature(self) -> (&'static str, &'static str) {
        let value = match self {
            Self::Nominative => "Nom",
            Self::Genitive => "Gen",
            Self::Dative => "Dat",
            Self::Accusative => "Acc",
            Self::Instrumental => "Ins",
        };
        ("Case", value)
    }
}

fn feature(analysis: &Analysis, name: &str) -> Option<&'static str> {
    DICTIONARY.ud_tag(analysis.ud)?.feat(name)
}

/// A word in its dictionary form, put in another case.
pub(crate) fn in_case(word: &str, case: Case) -> String {
    let analyses = DICTIONARY.analyze(word);
    let own = analyses.iter().find(|analysis| analysis.lemma == analysis.word);
    own.and_then(|own| DICTIONARY.inflect(own, &[case.feature()]))
        .map_or(word.to_owned(), |form| form.word)
}

/// A phrase that was a verb's object, made to stand alone: «тёплую беседку у реки» gives «тёплая беседка у реки».
pub fn in_nominative(phrase: &str) -> String {
    let words = words(phrase);
    let is_head = |word: &Word| word.class == Class::Noun;
    let Some(head) = words
        .iter()
        .position(|word| word.class != Class::Adjective)
        .filter(|head| is_head(&words[*head]))
    else {
        return phrase.to_owned();
    };
    let analyses = DICTIONARY.analyze(&words[head].form);
    let in_case = |case| analyses.iter().find(|analysis| feature(analysis, "Case") == Some(case));
    // «Повара» is more likely one cook as an object than several as a subject.
    let is_one_person = in_case("Acc")
        .is_some_and(|noun| feature(noun, "Animacy") == Some("Anim") && feature(noun, "Number") == Some("Sing"));
    let is_plain = !is_one_person && words[..=head].iter().all(|word| nominative(word).is_some());
    let Some(noun) = in_case("Acc").or(analyses.first()).filter(|_| !is_plain) else {
        return phrase.to_owned();
    };
    let is_compound = phrase[words[head].span.end..].starts_with('-');
    let trailing = words[head + 1..]
        .iter()
        .take_while(|word| word.class == Class::Adjective)
        .count();
    let mut inflected = phrase.to_owned();
    for word in words
        .iter()
        .take(head + 1 + trailing.max(usize::from(is_compound)))
        .rev()
    {
        let agrees = |analysis: &Analysis| {
            ["Case", "Number"]
                .iter()
                .all(|name| feature(analysis, name) == feature(noun, name))
                && feature(analysis, "Gender")
                    .is_none_or(|gender| word.class == Class::Noun || Some(gender) == feature(noun, "Gender"))
        };
        let own = DICTIONARY.analyze(&word.form).into_iter().find(agrees);
        let is_lower = !phrase[word.span.clone()].contains(|c: char| c.is_uppercase() || c.is_ascii());
        if let Some(form) = own
            .filter(|_| is_lower)
            .and_then(|own| DICTIONARY.inflect(&own, &[Case::Nominative.feature()]))
        {
            inflected.replace_range(word.span.clone(), &form.word);
        }
    }
    inflected
}

/// A phrase that followed a number, made to stand alone: «парикмахерских кресла» gives «парикмахерские кресла».
pub fn in_plural(phrase: &str) -> String {
    let words = words(phrase);
    let is_head = |word: &Word| word.class == Class::Noun && !DICTIONARY.analyze(&word.form).iter().any(is_adjective);
    let head = words.iter().position(is_head).unwrap_or_default();
    let mut inflected = phrase.to_owned();
    for word in words.iter().take(head + 1).rev().filter(|word| word.known) {
        let mut analyses = DICTIONARY.analyze(&word.form);
        analyses.retain(|analysis| feature(analysis, "Case") == Some("Gen"));
        let own = analyses.iter().find(|own| is_adjective(own)).or(analyses.first());
        let is_lower = !phrase[word.span.clone()].contains(|c: char| c.is_uppercase() || c.is_ascii());
        let plural = own.and_then(|own| DICTIONARY.inflect(own, &[("Case", "Nom"), ("Number", "Plur")]));
        if let Some(form) = plural.filter(|_| is_lower) {
            inflected.replace_range(word.span.clone(), &form.word);
        }
    }
    inflected
}

fn is_adjective(analysis: &Analysis) -> bool {
    DICTIONARY.ud_tag(analysis.ud).is_some_and(|tag| tag.pos() == "ADJ")
}

/// «Бурит» gives «бурить».
pub fn infinitive(verb: &Word) -> String {
    DICTIONARY
        .analyze(&verb.form)
        .into_iter()
        .next()
        .map_or(verb.form.clone(), |analysis| analysis.lemma)
}

/// A person's name or post in another case, capitals kept. Initials, and a name whose words agree on no case, stay.
pub fn name_in_case(name: &str, case: Case) -> String {
    let mut words = words(name);
    words.retain(|word| word.form.chars().count() > 1 && !word.form.is_ascii());
    let reading = |word: &Word, from: &str, gender: &str| {
        DICTIONARY.analyze(&word.form).into_iter().find(|analysis| {
            [("Case", from), ("Gender", gender), ("Number", "Sing")]
                .iter()
                .all(|(name, value)| feature(analysis, name) == Some(value))
                && (feature(analysis, "NameType").is_some()
                    || name[word.span.clone()].starts_with(char::is_lowercase)
                    || !word.known)
        })
    };
    let guesses = ["Nom", "Gen", "Dat", "Acc", "Ins"]
        .into_iter()
        .flat_map(|from| [(from, "Masc"), (from, "Fem")]);
    // An unknown surname may fit no guess, and then doesn't decline.
    let fits = |(from, gender): &(&str, &str)| {
        words
            .iter()
            .all(|word| !word.known || reading(word, from, gender).is_some())
    };
    let Some((from, gender)) = guesses
        .into_iter()
        .find(fits)
        .filter(|(from, _)| *from != case.feature().1)
    else {
        return name.to_owned();
    };
    let mut inflected = name.to_owned();
    for word in words.iter().rev() {
        if let Some(form) = reading(word, from, gender).and_then(|own| DICTIONARY.inflect(&own, &[case.feature()])) {
            let mut letters = form.word.chars();
            let first = name[word.span.clone()]
                .chars()
                .next()
                .filter(|_| letters.next().is_some());
            inflected.replace_range(word.span.clone(), &first.into_iter().chain(letters).collect::<String>());
        }
    }
    inflected
}

/// A Russian noun phrase, or a list of them, as it stands after «про»: «Чистка и замена» gives «чистку и замену».
/// `None` if it is anything else, such as a question.
pub fn accusative(phrase: &str) -> Option<String> {
    let words = words(phrase);
    let (mut inflected, mut copied, mut seeking_head) = (String::new(), 0, true);
    for (index, word) in words.iter().enumerate() {
        let gap = &phrase[copied..word.span.start];
        if gap.contains(|c: char| !c.is_whitespace() && c != ',')
            || word.class == Class::Verb && nominative(word).is_none()
        {
            return None;
        }
        let starts_item = index > 0 && (gap.contains(',') || words[index - 1].form == "и");
        let written = &phrase[word.span.clone()];
        let mut form = written.to_owned();
        if seeking_head || starts_item {
            let analysis = match nominative(word) {
                // After a governed noun, «и» may join either two heads or two dependents.
                Some(_) if !seeking_head && !gap.contains(',') && is_also_oblique(word) => None,
                None if seeking_head || gap.contains(',') => return None,
                found => found,
            };
            if let Some(analysis) = analysis {
                let tag = DICTIONARY.ud_tag(analysis.ud)?;
                if tag.feat("Animacy") == Some("Anim") {
                    return None;
                }
                seeking_head = tag.pos() != "NOUN";
                if word.form.ends_with(['а', 'я'])
                    && tag.feat("Gender") == Some("Fem")
                    && tag.feat("Number") == Some("Sing")
                {
                    form = DICTIONARY.inflect(&analysis, &[("Case", "Acc")])?.word;
                }
            }
        }
        let is_abbreviation = written.chars().skip(1).any(char::is_uppercase);
        inflected += gap;
        inflected += &if index == 0 && !is_abbreviation {
            form.to_lowercase()
        } else {
            form
        };
        copied = word.span.end;
    }
    (!seeking_head && copied == phrase.len()).then_some(inflected)
}

fn nominative(word: &Word) -> Option<Analysis> {
    DICTIONARY
        .analyze(&word.form)
        .into_iter()
        .filter(|_| word.known && word.is_content())
        .find(|analysis| {
            DICTIONARY
                .ud_tag(analysis.ud)
                .is_some_and(|tag| tag.feat("Case") == Some("Nom") && matches!(tag.pos(), "NOUN" | "ADJ"))
        })
}

fn is_also_oblique(word: &Word) -> bool {
    let analyses = DICTIONARY.analyze(&word.form);
    analyses.iter().any(|analysis| {
        DICTIONARY
            .ud_tag(analysis.ud)
            .is_some_and(|tag| tag.feat("Case") == Some("Gen"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn objects_and_names_change_their_case() {
        for (object, alone) in [
            ("питьевую воду в бутылях", "питьевая вода в бутылях"),
            ("продавца-кассира", "продавец-кассир"),
            ("рабочие перчатки", "рабочие перчатки"),
        ] {
            assert_eq!(in_nominative(object), alone);
        }
        assert_eq!(
            name_in_case("Петровой Анне Сергеевне", Case::Nominative),
            "Петрова Анна Сергеевна"
        );
        assert_eq!(name_in_case("Иванов П. С.", Case::Genitive), "Иванова П. С.");
    }

    #[test]
    fn noun_phrases_are_inflected_and_nothing_else_is() {
        for (heading, expected) in [
            ("Гарантия на работы", Some("гарантию на работы")),
            ("Чистка, хранение и замена", Some("чистку, хранение и замену")),
            ("Срочная доставка по Москве", Some("срочную доставку по Москве")),
            ("Срок службы и гарантия", Some("срок службы и гарантию")),
            ("Виды тарифов и цены", Some("виды тарифов и цены")),
            ("Как оформить возврат", None),
            ("Доставка: сроки", None),
            ("Преподаватели", None),
        ] {
            assert_eq!(accusative(heading).as_deref(), expected, "{heading}");
        }
    }
}
