//! The guard and the expansion's validator, against model-labelled replies about the demo bases.

use std::{fs, path::Path, sync::Arc};

use serde::{Deserialize, de::DeserializeOwned};
use sufler_domain::{DocumentId, Library, Passage, SkillContext, Task, TopicId};
use sufler_search::Index;

use crate::{
    Consult, Settings,
    expand::{Expand, Expansion},
    guard::Guard,
    message::Message,
    question::Question,
};

fn samples<T: DeserializeOwned>(file: &str) -> Vec<T> {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(file)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn demo_files() -> Index {
    let demo = Path::new(env!("CARGO_MANIFEST_DIR")).join("../sufler/demo");
    let files = ["clinic", "finance"]
        .into_iter()
        .flat_map(|base| fs::read_dir(demo.join(base).join("knowledge")).unwrap());
    let read = |file: fs::DirEntry| {
        let name = file.file_name().into_string().unwrap();
        sufler_ingest::read(&name, &fs::read(file.path()).unwrap())
            .unwrap()
            .topics(&DocumentId::of("", &name), &name)
    };
    Index::from_topics(files.flat_map(|file| read(file.unwrap())).collect(), &[])
}

#[derive(Deserialize)]
struct Reply {
    document: String,
    heading: String,
    question: String,
    reply: String,
    /// `faithful`, or what is wrong: `figure`, `fact` or `offer`.
    label: String,
}

/// The percentage of faithful replies that pass whole, and of the others that are stopped. Half are faithful.
fn guard_score(file: &str) -> (usize, usize) {
    let (consult, library) = (
        Consult::new(Settings::default(), SkillContext::default()).unwrap(),
        demo_files(),
    );
    let (mut passed, mut stopped) = (0, 0);
    let all = samples::<Reply>(file);
    for sample in &all {
        let passages = &library
            .topic(&TopicId::from(DocumentId::of("", &sample.document)))
            .unwrap()
            .passages;
        let section: Vec<Arc<Passage>> = passages
            .iter()
            .filter(|passage| passage.citation.heading == sample.heading)
            .cloned()
            .collect();
        let (guard, cited) = (
            Guard {
                consult: &consult,
                question: &sample.question,
            },
            Vec::from_iter(1..=section.len()),
        );
        let mut sentences = sufler_lang::sentences(&sample.reply).into_iter();
        match (
            sentences.find_map(|sentence| guard.sources(&sample.reply[sentence], &cited, &section).err()),
            sample.label == "faithful",
        ) {
            (None, true) => passed += 1,
            (Some(_), false) => stopped += 1,
            (fault, _) => println!("{}: {} {fault:?}", sample.label, sample.reply),
        }
    }
    let [passed, stopped] = [passed, stopped].map(|count| 200 * count / all.len());
    println!("{file}: {passed}% of faithful replies pass, {stopped}% of bad ones are stopped");
    (passed, stopped)
}

#[test]
fn the_guard_passes_paraphrase_and_stops_invention() {
    let (passed, stopped) = guard_score("replies-fitted.jsonl");
    assert!(passed >= 90 && stopped >= 84);
}

#[test]
fn the_guard_holds_on_replies_that_it_was_not_fitted_to() {
    let (passed, stopped) = guard_score("replies-held-out.jsonl");
    assert!(passed >= 85 && stopped >= 80);
}

#[derive(Deserialize)]
struct Expanded {
    history: Vec<String>,
    query: String,
    proposal: Expansion,
}

#[test]
fn good_expansions_are_accepted_with_their_phrases() {
    let (consult, library) = (
        Consult::new(Settings::default(), SkillContext::default()).unwrap(),
        demo_files(),
    );
    let is_used = |sample: &Expanded| {
        let message = Message::read(&sample.query, &consult.triggers);
        let whole = Question::whole(&message, &consult, &library);
        let task = Expand {
            message: &message,
            whole: &whole,
            parts: &[],
            subject: None,
            earlier: &sample.history,
            selected: Vec::new(),
        };
        task.validate(sample.proposal.clone())
            .is_ok_and(|used| used.phrases().len() + 1 >= sample.proposal.phrases().len())
    };
    let all = samples::<Expanded>("expansions.jsonl");
    let used = all.iter().filter(|sample| is_used(sample)).count();
    println!("{used} of {} good expansions are used", all.len());
    assert!(used * 10 >= all.len() * 9);
}
