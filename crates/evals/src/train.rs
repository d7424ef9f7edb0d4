//! Training the classifiers of `consult` on the lines in its `data` folder. Each is first scored on a fifth of the lines
//! that it has not seen, and then fitted on all of them.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fs,
    ops::Range,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result, bail, ensure};
use sufler_consult::training::{Classifier, Context, FITTED_EMBEDDER, Sight, Tokens, alarm_sight, item_features};
use sufler_domain::Digest;
use sufler_embed::Embedder;
use sufler_lang::{Features, Linear, respell, words};
use sufler_store::{Durability, IfMissing, Store};

use crate::{
    bench,
    logistic::{Example, Fitting, fit},
};

const FOLDS: usize = 5;
const SPARSE: Fitting = Fitting {
    rate: 0.7,
    decay: 1e-4,
    least_weight: 0.5,
};
const DENSE: Fitting = Fitting {
    rate: 1.0,
    decay: 2e-5,
    least_weight: 0.0,
};

/// The files of each alarm's examples, by how their paths start.
const ALARMS: [(&str, &str); 13] = [
    ("alarms/urgent", "emergency"),
    ("examples/emergency", "emergency"),
    ("alarms/complaint", "complaint"),
    ("examples/complaint", "complaint"),
    ("alarms/person", "person"),
    ("examples/person", "person"),
    ("alarms/calm", "ordinary"),
    ("alarms/plain", "ordinary"),
    ("examples/question", "ordinary"),
    ("examples/booking", "ordinary"),
    ("examples/social", "ordinary"),
    ("examples/yes", "ordinary"),
    ("examples/no", "ordinary"),
];

fn data() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../consult/data")
}

/// The lines of the `.txt` files whose paths under `data` start so.
fn lines(start: &str) -> Result<Vec<String>> {
    let (folder, name) = start.split_once('/').unwrap_or((start, ""));
    let mut paths: Vec<_> = fs::read_dir(data().join(folder))?
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.retain(|path| {
        path.file_name()
            .and_then(|own| own.to_str())
            .is_some_and(|own| own.starts_with(name) && own.ends_with(".txt"))
    });
    paths.sort();
    let text = paths
        .iter()
        .map(fs::read_to_string)
        .collect::<Result<Vec<_>, _>>()?
        .join("\n");
    Ok(text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(String::from)
        .collect())
}

fn write(name: &str, model: &Linear) -> Result<()> {
    Ok(fs::write(data().join(format!("models/{name}.tsv")), model.table())?)
}

/// All the examples of one line share its fold.
fn fold_of(text: &str) -> usize {
    Digest::of(text).as_str().bytes().map(usize::from).sum::<usize>() % FOLDS
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Subject {
    Bookings,
    Alarms,
    Items,
}

pub(crate) async fn train(only: Option<Subject>, misses: bool) -> Result<()> {
    let is_wanted = |subject| only.is_none_or(|only| only == subject);
    if is_wanted(Subject::Bookings) {
        train_booking(misses).await?;
    }
    if is_wanted(Subject::Alarms) {
        train_alarms(misses).await?;
    }
    if is_wanted(Subject::Items) {
        train_items(misses)?;
    }
    Ok(())
}

/// A training line, with its marks taken out.
struct Line {
    context: Context,
    act: String,
    text: String,
    spans: Vec<(String, Range<usize>)>,
}

impl Line {
    fn parse(line: &str) -> Result<Self> {
        let [context, act, marked] = line.splitn(3, " | ").collect::<Vec<_>>()[..] else {
            bail!("it has no three fields")
        };
        let context = match context {
            "new" => Context::New,
            "asked" => Context::Asked,
            "done" => Context::Done,
            _ => bail!("its context is unknown"),
        };
        Self::marked(context, act, marked)
    }

    fn marked(context: Context, act: &str, marked: &str) -> Result<Self> {
        let mut pieces = marked.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        let mut spans = Vec::new();
        for piece in pieces {
            let (label, rest) = piece.split_once(':').context("a span has no label")?;
            let (inside, after) = rest.split_once('}').context("a span has no end")?;
            spans.push((label.to_owned(), text.len()..text.len() + inside.len()));
            text.extend([inside, after]);
        }
        Ok(Self {
            context,
            act: act.to_owned(),
            text,
            spans,
        })
    }

    fn label_of(&self, place: &Range<usize>) -> &str {
        let overlap = |span: &Range<usize>| span.end.min(place.end).saturating_sub(span.start.max(place.start));
        self.spans
            .iter()
            .find(|(_, span)| 2 * overlap(span) > place.len())
            .map_or("none", |(label, _)| label)
    }

    /// While a name is awaited, a message may be a name, or anything that follows a finished request.
    fn contexts(&self) -> Vec<Context> {
        let has_phone = self.spans.iter().any(|(label, _)| label == "phone");
        let fits_naming = self.context == Context::Done || self.context == Context::Asked && !has_phone;
        [self.context]
            .into_iter()
            .chain(fits_naming.then_some(Context::Naming))
            .collect()
    }
}

async fn train_booking(misses: bool) -> Result<()> {
    let mut all = Vec::new();
    for line in lines("booking")? {
        all.push(Line::parse(&line).with_context(|| format!("Correct «{line}»"))?);
    }
    let unmarked = |context, act: &str, text| Line {
        context,
        act: act.into(),
        text,
        spans: Vec::new(),
    };
    all.extend(
        lines("examples/booking")?
            .into_iter()
            .map(|text| unmarked(Context::New, "book", text)),
    );
    for file in [
        "examples/question",
        "examples/social",
        "examples/complaint",
        "examples/yes",
    ] {
        let contexts = [Context::New, Context::Asked, Context::Done].into_iter().cycle();
        all.extend(
            lines(file)?
                .into_iter()
                .zip(contexts)
                .map(|(text, context)| unmarked(context, "other", text)),
        );
    }

    let vectors = embed(all.iter().map(|line| respell(&line.text)).collect()).await?;
    let by_words = |words: Features| Sight { words, meaning: None };
    let mut sets = HashMap::<&str, Vec<Labelled>>::new();
    for (line, vector) in all.iter().zip(&vectors) {
        for context in line.contexts() {
            let tokens = Tokens::new(&line.text, context);
            let mut add = |set, sight, label: &str| {
                sets.entry(set).or_default().push(Labelled {
                    text: line.text.clone(),
                    sight,
                    label: label.into(),
                });
            };
            add("act", tokens.act_sight(Some(vector)), &line.act);
            for (index, (_, phone)) in tokens.phones.iter().enumerate() {
                let label = line.label_of(&phone.span);
                add(
                    "number",
                    tokens.number_sight(index, Some(vector)),
                    if ["phone", "fix", "spare", "wrong"].contains(&label) {
                        label
                    } else {
                        "not"
                    },
                );
            }
            // The lines that come from `examples` have no marks, though a request among them may hold a name or a wish.
            if line.spans.is_empty() && line.act == "book" {
                continue;
            }
            let labels: Vec<_> = tokens.words.iter().map(|word| line.label_of(&word.span)).collect();
            let is_name: Vec<_> = labels.iter().map(|label| ["name", "caller"].contains(label)).collect();
            for word in (0..labels.len()).filter(|word| !tokens.words[*word].is_number()) {
                add(
                    "name",
                    by_words(tokens.name_features(word)),
                    if is_name[word] { labels[word] } else { "none" },
                );
            }
            for clause in tokens.clauses(&is_name).into_iter().filter(|_| line.act != "other") {
                let is_wish = labels[clause.clone()].contains(&"wish");
                add(
                    "wish",
                    by_words(tokens.wish_features(clause)),
                    if is_wish { "wish" } else { "none" },
                );
            }
        }
    }
    ["act", "number", "name", "wish"]
        .into_iter()
        .try_for_each(|name| score_and_write(name, &sets[name], misses))
}

async fn train_alarms(misses: bool) -> Result<()> {
    let mut labelled = Vec::new();
    for (start, label) in ALARMS {
        labelled.extend(lines(start)?.iter().map(|text| (respell(text), label)));
    }
    for line in lines("booking")?.iter().filter_map(|line| Line::parse(line).ok()) {
        labelled.extend((line.act != "other" && fold_of(&line.text) < 2).then(|| (respell(&line.text), "ordinary")));
    }
    let vectors = embed(labelled.iter().map(|(text, _)| text.clone()).collect()).await?;
    let mut examples = Vec::new();
    for ((text, label), vector) in labelled.into_iter().zip(&vectors) {
        examples.push(Labelled {
            sight: alarm_sight(&text, Some(vector)),
            text,
            label: label.into(),
        });
    }
    score_and_write("alarm", &examples, misses)
}

fn train_items(misses: bool) -> Result<()> {
    let mut examples = Vec::new();
    for marked in lines("items")? {
        let line = Line::marked(Context::New, "", &respell(&marked)).with_context(|| format!("Correct «{marked}»"))?;
        let words = words(&line.text);
        for (word, features) in words.iter().zip(item_features(&line.text, &words)) {
            examples.push(Labelled {
                text: line.text.clone(),
                sight: Sight {
                    words: features,
                    meaning: None,
                },
                label: line.label_of(&word.span).into(),
            });
        }
    }
    score_and_write("item", &examples, misses)
}

struct Labelled {
    text: String,
    sight: Sight,
    label: String,
}

fn fitted(examples: &[&Labelled]) -> Classifier {
    let labels = Vec::from_iter(BTreeSet::from_iter(
        examples.iter().map(|example| example.label.clone()),
    ));
    let (mut by_words, mut by_meaning) = (Vec::new(), Vec::new());
    for Labelled { sight, label, .. } in examples {
        by_words.push(Example {
            features: &sight.words,
            label,
        });
        by_meaning.extend(sight.meaning.iter().map(|features| Example { features, label }));
    }
    Classifier {
        by_words: fit(&labels, &by_words, SPARSE),
        by_meaning: fit(&labels, &by_meaning, DENSE),
    }
}

fn score_and_write(name: &str, examples: &[Labelled], misses: bool) -> Result<()> {
    let (unseen, seen): (Vec<_>, Vec<_>) = examples.iter().partition(|example| fold_of(&example.text) == 0);
    let classifier = fitted(&seen);
    let (mut whole, mut by_words) = (Tally::default(), Tally::default());
    for Labelled { text, sight, label } in unseen {
        whole.add(text, label, classifier.guess(sight).best(), misses);
        by_words.add(text, label, classifier.by_words.guess(&sight.words).best(), false);
    }
    println!("{name}, by words: {by_words}");
    let classifier = fitted(&Vec::from_iter(examples));
    write(&format!("{name}-words"), &classifier.by_words)?;
    if classifier.by_meaning.weights.is_empty() {
        return Ok(());
    }
    println!("{name}, with vectors: {whole}");
    write(&format!("{name}-meaning"), &classifier.by_meaning)
}

/// The vectors are kept between runs.
async fn embed(texts: Vec<String>) -> Result<Vec<Vec<f32>>> {
    let embedder = Embedder::open(bench::default_model()?).await?;
    ensure!(
        embedder.id() == FITTED_EMBEDDER,
        "The default model is now {}. Put that in FITTED_EMBEDDER.",
        embedder.id()
    );
    let store = Store::open(&bench::cache()?.join("training"), IfMissing::Create)?;
    let digests: Vec<_> = texts.iter().map(Digest::of).collect();
    let wanted = digests.clone();
    let mut vectors = store.read(move |db| db.vectors(FITTED_EMBEDDER, &wanted)).await?;
    let missing: Vec<_> = texts
        .into_iter()
        .filter(|text| !vectors.contains_key(&Digest::of(text)))
        .collect();
    for batch in missing.chunks(256) {
        let fresh = batch
            .iter()
            .map(Digest::of)
            .zip(embedder.embed(batch.to_vec()).await?)
            .collect();
        vectors.extend(
            store
                .write(Durability::Crash, move |db| {
                    db.save_vectors(FITTED_EMBEDDER, &fresh).map(|()| fresh)
                })
                .await?,
        );
    }
    Ok(digests.iter().map(|digest| vectors[digest].clone()).collect())
}

/// For each label: how often it was right, meant, and guessed.
#[derive(Default)]
struct Tally(BTreeMap<String, [usize; 3]>);

impl Tally {
    fn add(&mut self, text: &str, label: &str, (guess, probability): (&str, f32), tell: bool) {
        let own = self.0.entry(label.into()).or_default();
        own[0] += usize::from(guess == label);
        own[1] += 1;
        self.0.entry(guess.into()).or_default()[2] += 1;
        if tell && guess != label {
            println!("  {label} taken for {guess} at {probability:.2}: {text}");
        }
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for (label, [right, meant, guessed]) in &self.0 {
            write!(f, "{label} {right} of {meant}, {} wrongly; ", guessed - right)?;
        }
        Ok(())
    }
}
