use std::sync::Arc;

use sufler_domain::{Digest, DocumentId, Hit, Library, Query, Topic, TopicId};

use crate::{Index, Segment, plain_query};

const FILES: [(&str, &str); 3] = [
    ("a.md", "## Ответственность\nНеустойка — 1 500 ₽."),
    ("b.md", "## График\nПриём с утра, 15 000 ₽."),
    ("c.md", "Парковка во дворе."),
];

fn id(name: &str) -> DocumentId {
    DocumentId::of("", name)
}

fn topics(name: &str, text: &str) -> Vec<Topic> {
    sufler_ingest::read(name, text.as_bytes())
        .unwrap()
        .topics(&id(name), name)
}

fn segment(name: &str, text: &str) -> Arc<Segment> {
    Segment::new(topics(name, text)).into()
}

fn index_of(files: &[(&str, &str)]) -> Index {
    Index::from_topics(files.iter().flat_map(|(name, text)| topics(name, text)).collect(), &[])
}

fn query(text: &str) -> Query {
    Query {
        limit: 5,
        ..plain_query(text)
    }
}

fn names(hits: Vec<Hit>) -> Vec<String> {
    hits.iter().map(|hit| hit.passage.citation.document.clone()).collect()
}

/// Gives each text a vector of its own, at random.
fn vector(text: &str) -> Vec<f32> {
    Digest::of(text)
        .as_str()
        .bytes()
        .map(|digit| if digit < b'8' { 0.125 } else { -0.125 })
        .collect()
}

fn embed(index: &Index, vector: impl Fn(&str) -> Vec<f32>) {
    for set in index.text_sets() {
        set.attach(set.texts().iter().map(|text| vector(text)).collect())
            .unwrap();
    }
}

#[test]
fn words_are_found_in_any_form_and_numbers_only_exactly() {
    let cases = [
        ("неустойки", "a.md"),
        ("прием", "b.md"),
        ("парковвка", "c.md"),
        ("15000", "b.md"),
        ("150", ""),
    ];
    for (text, found) in cases {
        assert_eq!(
            names(index_of(&FILES).search(&query(text), None)).concat(),
            found,
            "{text}"
        );
    }
}

#[test]
fn nothing_widens_the_scope() {
    let query = Query {
        scope: vec![id("b.md").into()],
        favoured: vec![id("a.md").into()],
        phrases: vec!["парковка".into()],
        ..query("неустойка прием")
    };
    assert_eq!(names(index_of(&FILES).search(&query, None)), ["b.md"]);
}

#[test]
fn vectors_find_what_words_cannot() {
    let index = index_of(&FILES);
    embed(&index, |text| {
        vector(if text.contains("Парковка") {
            "машина"
        } else {
            text
        })
    });
    assert_eq!(
        names(index.search(&query("машина"), Some(&vector("машина"))))[0],
        "c.md"
    );
}

#[test]
fn a_large_index_finds_by_words_by_meaning_and_within_a_scope() {
    let mut all = Vec::new();
    for file in 0..70 {
        let numbers = file * 100..(file + 1) * 100;
        let text: String = numbers
            .map(|number| format!("### Товар {number}\nАртикул {number}.\n\n"))
            .collect();
        all.extend(topics(&format!("{file}.md"), &text));
    }
    let mut index = Index::from_topics(all, &[]);
    index.remove(&[id("3.md")]);
    index.add(segment("new.md", "Парковка во дворе."));
    embed(&index, vector);
    assert!(index.is_large());

    let best = |query: Query, meant: &str| {
        index
            .search(&query, Some(&vector(meant)))
            .remove(0)
            .passage
            .text
            .clone()
    };
    assert_eq!(best(query("4321"), "ни на что не похоже"), "Артикул 4321.");
    assert_eq!(best(query("машина"), "Артикул 6543."), "Артикул 6543.");
    assert_eq!(best(query("машина"), "Парковка во дворе."), "Парковка во дворе.");
    assert_ne!(
        best(query("321"), "Артикул 321."),
        "Артикул 321.",
        "its file is removed"
    );
    let scoped = best(
        Query {
            scope: vec![id("12.md").into()],
            ..query("4321")
        },
        "Артикул 6543.",
    );
    assert!(scoped.starts_with("Артикул 12"), "{scoped}");
}

/// Gives all that a skill could learn of an index, with scores rounded.
fn observe(index: &Index) -> String {
    embed(index, vector);
    let mut seen = format!("{} {:?}", index.passage_count(), index.lemmas_from("па"));
    for topic in index.topics() {
        seen += &format!(" {} {}", topic.name, index.mentions(&topic.id, "парковка"));
    }
    for text in ["парковка во дворе", "неустойка за прием", "паспорт"] {
        for hit in index.search(&query(text), Some(&vector(text))) {
            seen += &format!("\n{text}: {} {:.3}", hit.passage.text, hit.score);
        }
    }
    seen
}

#[test]
fn an_index_that_was_changed_and_merged_equals_one_built_at_once() {
    let mut changed = index_of(&[
        ("c.md", "Паспорт нужен всегда."),
        ("gone.md", "Парковка платная."),
        FILES[0],
    ]);
    changed.add(segment(FILES[1].0, FILES[1].1));
    changed.add(segment(FILES[2].0, FILES[2].1));
    changed.remove(&[id("gone.md")]);
    let expected = observe(&index_of(&FILES));
    assert_eq!(observe(&changed), expected);
    assert!(changed.topic(&TopicId::from(id("gone.md"))).is_none());

    let purge = changed.plan_purge().unwrap();
    changed.apply_merge(&purge, purge.build().into());
    assert_eq!(observe(&changed), expected);
    assert!(
        changed
            .text_sets()
            .iter()
            .flat_map(|set| set.texts())
            .all(|text| !text.contains("платная"))
    );
}

#[test]
fn a_merge_keeps_the_changes_made_while_it_was_built() {
    let mut index = Index::default();
    for number in 0..9 {
        index.add(segment(&format!("{number}.md"), &format!("Товар {number}.")));
    }
    let merge = index.plan_merge().unwrap();
    let merged = merge.build();
    index.remove(&[id("1.md")]);
    index.add(segment("2.md", "Парковка во дворе."));
    index.apply_merge(&merge, merged.into());

    assert_eq!((index.segment_count(), index.passage_count()), (2, 8));
    assert_eq!(index.topics_of(&id("2.md"))[0].passages[0].text, "Парковка во дворе.");
    assert!(index.topics_of(&id("1.md")).is_empty());
}

#[test]
fn a_copy_with_one_more_segment_leaves_the_original_alone() {
    let shared = index_of(&FILES);
    let mut overlaid = shared.clone();
    overlaid.add(segment("own.md", "Паспорт нужен всегда."));
    assert_eq!(names(overlaid.search(&query("паспорт"), None)), ["own.md"]);
    assert!(shared.search(&query("паспорт"), None).is_empty());
}

#[test]
fn the_rows_of_a_long_price_list_are_not_embedded() {
    let texts = |rows: usize| {
        let list: String = (0..rows).map(|row| format!("Болт М{row};{}\n", row + 10)).collect();
        segment("a.csv", &format!("Товар;Цена\n{list}")).text_sets()[1]
            .texts()
            .len()
    };
    assert!(texts(100) > 100);
    assert_eq!(texts(1_000), 1);
}
