use crate::{Class, Word, word::DICTIONARY, words};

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
        inflected += &if index == 0 && !is_abbreviation { form.to_lowercase() } else { form };
        copied = word.span.end;
    }
    (!seeking_head && copied == phrase.len()).then_some(inflected)
}

fn nominative(word: &Word) -> Option<rumorph::Analysis> {
    DICTIONARY.analyze(&word.form).into_iter().filter(|_| word.known && word.is_content()).find(|analysis| {
        DICTIONARY
            .ud_tag(analysis.ud)
            .is_some_and(|tag| tag.feat("Case") == Some("Nom") && matches!(tag.pos(), "NOUN" | "ADJ"))
    })
}

fn is_also_oblique(word: &Word) -> bool {
    let analyses = DICTIONARY.analyze(&word.form);
    analyses.iter().any(|analysis| DICTIONARY.ud_tag(analysis.ud).is_some_and(|tag| tag.feat("Case") == Some("Gen")))
}

#[cfg(test)]
mod tests {
    use super::*;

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
