//! Wording what was found in the rows. Code does the arithmetic here, and shows it.

use std::{collections::HashSet, sync::Arc};

use serde_json::{Value, json};
use sufler_domain::{Column, Passage, Table, escape_markdown};
use sufler_lang::Language;
use sufler_tables::{Order, Price, Role, VOCABULARY, written};

use super::{
    Memory, Pick,
    items::{Finding, Item},
    request::Request,
};
use crate::{
    phrases::{Phrase, Voice},
    triggers::Cue,
};

/// A list of more variants than this is a question.
const MAX_VARIANTS: usize = 8;
const MAX_NEAREST: usize = 3;
const MAX_TABLE_ROWS: usize = 100;
/// A list stops growing here, and its table has the rest.
const MAX_LIST_CHARS: usize = 1_100;
const MAX_LABELS: usize = 3;
const MAX_PRICE_WORDS: usize = 4;
const MAX_LABEL_CHARS: usize = 60;
const MAX_DESCRIPTION_CHARS: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    Found,
    /// The user has to say which row they mean.
    Unclear,
    Absent,
}

pub(crate) struct Answer {
    pub(crate) verdict: Verdict,
    pub(crate) is_sure: bool,
    /// It is in Markdown.
    pub(crate) text: String,
    /// The whole answer as plain text, if it is one row with no arithmetic, which a model may reword.
    pub(crate) line: Option<String>,
    /// Those of the rows that are told.
    pub(crate) passages: Vec<Arc<Passage>>,
    pub(crate) table: Option<Table>,
    pub(crate) leftover: Option<String>,
    pub(crate) memory: Memory,
    /// The words of the message that were taken to name what is asked for.
    pub(crate) asked: String,
}

struct Writer<'v> {
    voice: Voice<'v>,
    paragraphs: Vec<String>,
    passages: Vec<Arc<Passage>>,
}

pub(super) fn write(request: &Request, finding: &Finding<'_>, voice: Voice<'_>, memory: Memory) -> Option<Answer> {
    let mut writer = Writer {
        voice,
        paragraphs: Vec::new(),
        passages: Vec::new(),
    };
    let mut listed: Vec<&Pick<'_>> = finding
        .items
        .iter()
        .filter(|item| item.absent.is_none())
        .flat_map(|item| &item.picks)
        .collect();
    let mut line = None;
    let verdict = match &finding.items[..] {
        _ if listed.iter().any(|pick| pick.is_muddled()) => {
            listed.clear();
            writer.say(Phrase::Muddled, &[]);
            Verdict::Absent
        }
        [
            Item {
                absent: Some(asked),
                picks,
                ..
            },
        ] => {
            writer.absent(asked, &picks[..picks.len().min(MAX_NEAREST)]);
            Verdict::Absent
        }
        [item] => {
            let verdict = writer.found(request, finding, item)?;
            if let ([pick], [_]) = (&item.picks[..], &writer.paragraphs[..]) {
                line = Some(writer.line(pick, &item.picks)).filter(|_| pick.quantity.is_none());
            }
            verdict
        }
        items => writer.several(items, finding.wants_total),
    };
    Some(Answer {
        verdict,
        is_sure: finding.is_sure,
        text: writer.paragraphs.join("\n\n"),
        line,
        table: (listed.len() > 1).then(|| table(&listed, voice)),
        passages: writer.passages,
        leftover: finding.leftover.clone(),
        asked: request.words(request.named()),
        memory,
    })
}

impl Writer<'_> {
    fn say(&mut self, phrase: Phrase, values: &[(&str, &str)]) {
        self.paragraphs.push(self.voice.fill(phrase, values));
    }

    fn absent(&mut self, asked: &str, nearest: &[Pick<'_>]) {
        self.say(Phrase::ItemAbsent, &[("item", &escape_markdown(asked))]);
        if !nearest.is_empty() && !nearest.iter().any(Pick::is_muddled) {
            self.say(Phrase::Nearest, &[]);
            let unit_prices: Vec<Pick<'_>> = nearest
                .iter()
                .map(|pick| Pick {
                    quantity: None,
                    ..pick.clone()
                })
                .collect();
            self.list(&unit_prices);
        }
    }

    fn found(&mut self, request: &Request, finding: &Finding<'_>, item: &Item<'_>) -> Option<Verdict> {
        let picks = &item.picks;
        let first = picks.first()?;
        let count = picks.len().to_string();
        let is_priced = first.dataset().has(Role::Price);
        let is_list_asked =
            !request.plan.is_empty() || request.has(Cue::Listing) || request.has(Cue::HowMany) || !is_priced;
        let is_unclear = (picks.len() > MAX_VARIANTS || item.is_loose_list) && !is_list_asked || item.is_doubtful;
        let leads = [
            (finding.is_out_of_limit, Phrase::NoneWithinLimit),
            (request.plan.first_by == Some(Order::Ascending), Phrase::Cheapest),
            (request.plan.first_by == Some(Order::Descending), Phrase::Dearest),
            (request.plan.between.is_some(), Phrase::WithinLimit),
            (request.has(Cue::HowMany), Phrase::RowCount),
            (item.is_doubtful, Phrase::Guesses),
            (is_unclear, Phrase::ManyVariants),
            (picks.len() > 1 && is_priced, Phrase::Variants),
        ];
        if let Some((_, lead)) = leads.into_iter().find(|(applies, _)| *applies) {
            self.say(lead, &[("count", &count)]);
        }
        let unit_prices = |pick| Pick {
            quantity: None,
            ..Pick::clone(pick)
        };
        let listed: Vec<Pick<'_>> = if is_unclear {
            picks.iter().take(2 * MAX_VARIANTS).map(unit_prices).collect()
        } else {
            picks.iter().take(2 * MAX_VARIANTS).cloned().collect()
        };
        if self.list(&listed) < picks.len() {
            self.say(Phrase::MoreRows, &[("count", &count)]);
        }
        if let Some(words) = item.unstated.as_ref().filter(|_| !item.is_doubtful) {
            self.say(Phrase::NotStated, &[("words", &escape_markdown(words))]);
        }
        // A model may pick a row that has its prices in a column of text, and then the whole row is told.
        let has_sum = |pick: &Pick<'_>| VOCABULARY.currency_in(&pick.dataset().whole_line(pick.row)).is_some();
        let is_blank = |pick: &Pick<'_>| match &pick.columns[..] {
            [] => !has_sum(pick),
            columns => columns.iter().all(|column| !has_value(pick, *column)),
        };
        if (request.asks_price || !first.columns.is_empty()) && listed.iter().all(is_blank) {
            return Some(Verdict::Absent);
        }
        Some(if is_unclear { Verdict::Unclear } else { Verdict::Found })
    }

    fn several(&mut self, items: &[Item<'_>], wants_total: bool) -> Verdict {
        let mut picks = Vec::new();
        for item in items.iter().filter(|item| item.absent.is_none()) {
            picks.extend(item.picks.iter().take(MAX_VARIANTS / 2).cloned());
        }
        self.list(&picks);
        for item in items {
            if let Some(asked) = &item.absent {
                self.say(Phrase::ItemAbsent, &[("item", &escape_markdown(asked))]);
            } else if let Some(words) = &item.unstated {
                self.say(Phrase::NotStated, &[("words", &escape_markdown(words))]);
            }
        }
        if items
            .iter()
            .any(|item| item.absent.is_some() || item.is_doubtful && !wants_total)
        {
            return Verdict::Unclear;
        }
        if !wants_total {
            return Verdict::Found;
        }
        let parts: Option<Vec<(Price, f64)>> = items.iter().map(the_one_price).collect();
        let Some((parts, sum)) = parts.and_then(|parts| Price::sum(&parts).map(|sum| (parts, sum))) else {
            self.say(Phrase::NoTotal, &[]);
            return Verdict::Unclear;
        };
        let addends: Vec<String> = parts
            .iter()
            .map(|(price, times)| written(price.value * times, self.voice.language))
            .collect();
        self.say(
            Phrase::Total,
            &[("sum", &format!("{} = {}.", addends.join(" + "), self.money(sum)))],
        );
        Verdict::Found
    }

    /// Tells as many of the rows as fit, and returns how many that was.
    fn list(&mut self, picks: &[Pick<'_>]) -> usize {
        let shown = &picks[..picks.len().min(2 * MAX_VARIANTS)];
        let mut lines: Vec<String> = Vec::new();
        for pick in shown {
            let line = escape_markdown(&self.line(pick, shown));
            if !lines.is_empty()
                && lines
                    .iter()
                    .chain([&line])
                    .map(|line| line.chars().count() + 3)
                    .sum::<usize>()
                    > MAX_LIST_CHARS
            {
                break;
            }
            lines.push(line);
            if !self.passages.contains(pick.passage()) {
                self.passages.push(pick.passage().clone());
            }
        }
        let count = lines.len();
        self.paragraphs.push(match &lines[..] {
            [only] if picks.len() == 1 => format!("{}.", only.trim_end_matches('.')),
            _ => format!("- {}", lines.join("\n- ")),
        });
        count
    }

    /// `among` are the rows that are told with it, itself too.
    fn line(&self, pick: &Pick<'_>, among: &[Pick<'_>]) -> String {
        let dataset = pick.dataset();
        let mut line = dataset.line(&title(pick, among), pick.row, &told_columns(pick, among));
        if pick
            .columns
            .iter()
            .all(|column| dataset.cell(pick.row, *column).is_empty())
        {
            for column in pick.columns.iter().take(1) {
                let label = Some(dataset.columns[*column].label.clone()).filter(|label| !label.is_empty());
                let label = label.unwrap_or_else(|| self.voice.say(Phrase::PriceColumn));
                line += &format!(". {}", self.voice.fill(Phrase::NoValue, &[("column", &label)]));
            }
        }
        let columns = pick.retail_columns();
        for column in columns.iter().copied().take(MAX_LABELS) {
            let Some((price, times)) = dataset.price(pick.row, column).zip(pick.quantity) else {
                continue;
            };
            let product = self.money(Price {
                value: price.value * times,
                ..price
            });
            let language = self.voice.language;
            let sum = format!(
                "{} × {} = {product}",
                written(times, language),
                written(price.value, language)
            );
            line = format!(
                "{}. {}",
                line.trim_end_matches('.'),
                self.voice.fill(Phrase::Total, &[("sum", &sum)])
            );
            if pick.columns.len() > 1 {
                line += &format!(" ({})", dataset.columns[column].label);
            }
        }
        line
    }

    fn money(&self, price: Price) -> String {
        let figure = written(price.value, self.voice.language);
        let sum = match price.currency {
            Some(sign) if self.voice.language == Language::English && sign.chars().count() == 1 && sign != "₽" => {
                format!("{sign}{figure}")
            }
            Some(sign) => format!("{figure} {sign}"),
            None => figure,
        };
        if price.is_minimum {
            self.voice.fill(Phrase::From, &[("sum", &sum)])
        } else {
            sum
        }
    }
}

/// A few words such as «в подарок» are a price, and a whole sentence with no figure is not.
fn has_value(pick: &Pick<'_>, column: usize) -> bool {
    let cell = pick.dataset().cell(pick.row, column);
    let is_remark = pick.dataset().columns[column].role == Role::Price
        && cell.split(' ').count() > MAX_PRICE_WORDS
        && !cell.contains(char::is_numeric)
        && !VOCABULARY.unpriced.is_in(cell)
        && !VOCABULARY.price.is_in(cell);
    !cell.is_empty() && !is_remark
}

/// Variants that all cost the same need no choosing.
fn the_one_price(item: &Item<'_>) -> Option<(Price, f64)> {
    let mut prices = item.picks.iter().flat_map(|pick| {
        let columns = pick.retail_columns().into_iter();
        columns.map(|column| Some((pick.dataset().price(pick.row, column)?, pick.quantity.unwrap_or(1.0))))
    });
    let first = prices.next()??;
    prices
        .all(|other| other.is_some_and(|other| other.0.value == first.0.value))
        .then_some(first)
}

fn has_namesake(pick: &Pick<'_>, among: &[Pick<'_>]) -> bool {
    among
        .iter()
        .any(|other| !other.is_same_row(pick) && other.dataset().name(other.row) == pick.dataset().name(pick.row))
}

/// A row is named with its group if the question named that, or if its own name doesn't tell it apart.
fn title(pick: &Pick<'_>, among: &[Pick<'_>]) -> String {
    let dataset = pick.dataset();
    let name = dataset.name(pick.row);
    let is_apart = |other: &Pick<'_>| {
        other.dataset().name(other.row) == name && other.dataset().group(other.row) != dataset.group(pick.row)
    };
    let is_needed = pick.is_named_by_group || dataset.needs_group(pick.row) || among.iter().any(is_apart);
    match dataset.group(pick.row).filter(|_| is_needed) {
        Some(group) if !name.is_empty() => format!("{group}: {name}"),
        Some(group) => group.to_owned(),
        None => name.to_owned(),
    }
}

/// Gives the asked columns, and then those that say which row it is or what goes with its price.
fn told_columns(pick: &Pick<'_>, among: &[Pick<'_>]) -> Vec<usize> {
    let dataset = pick.dataset();
    let name = dataset.name(pick.row);
    let is_priced = pick
        .columns
        .iter()
        .any(|column| dataset.columns[*column].role == Role::Price);
    let rows = dataset.table.rows.len();
    let says_more = |column: &usize| {
        let cell = dataset.cell(pick.row, *column);
        let length = cell.chars().count();
        let varies = || rows == 1 || (0..rows.min(200)).any(|row| dataset.cell(row, *column) != cell);
        let is_wanted = match dataset.columns[*column].role {
            _ if pick.columns.is_empty() => dataset.columns[*column].role != Role::Ignored,
            Role::Label | Role::Measure => {
                (is_priced || has_namesake(pick, among)) && length <= MAX_LABEL_CHARS && varies()
            }
            Role::Duration => is_priced && among.len() == 1 && length <= MAX_LABEL_CHARS,
            Role::Description => {
                is_priced && length <= MAX_DESCRIPTION_CHARS && (among.len() == 1 || has_namesake(pick, among))
            }
            _ => false,
        };
        is_wanted && !pick.columns.contains(column) && !name.contains(cell)
    };
    let mut others: Vec<usize> = (0..dataset.columns.len()).filter(says_more).collect();
    if !pick.columns.is_empty() {
        let is_shared = |column: &usize| {
            among
                .iter()
                .all(|other| other.dataset().cell(other.row, *column) == dataset.cell(pick.row, *column))
        };
        others.sort_by_key(is_shared);
        others.truncate(MAX_LABELS);
    }
    [pick.columns.clone(), others].concat()
}

/// Rows of several tables share the columns of one name.
fn table(picks: &[&Pick<'_>], voice: Voice<'_>) -> Table {
    let picks: Vec<Pick<'_>> = picks.iter().take(MAX_TABLE_ROWS).map(|pick| (*pick).clone()).collect();
    let mut labels = vec![voice.say(Phrase::NameColumn)];
    let mut rows: Vec<Vec<Value>> = Vec::new();
    for pick in &picks {
        let dataset = pick.dataset();
        let mut title = title(pick, &picks);
        for note in &dataset.table.rows[pick.row].notes {
            title += &format!(" ({note})");
        }
        let mut row = vec![json!(title)];
        let mut taken = HashSet::from([0]);
        for column in told_columns(pick, &picks) {
            let own = &dataset.columns[column];
            let label = if own.label.is_empty() && own.role == Role::Price {
                voice.say(Phrase::PriceColumn)
            } else {
                own.label.clone()
            };
            let place = (0..labels.len())
                .find(|place| labels[*place] == label && !taken.contains(place))
                .unwrap_or(labels.len());
            if place == labels.len() {
                labels.push(label);
            }
            taken.insert(place);
            row.resize(row.len().max(place + 1), Value::Null);
            row[place] = json!(dataset.cell_with_unit(pick.row, column));
        }
        rows.push(row);
    }
    for row in &mut rows {
        row.resize(labels.len(), Value::Null);
    }
    let column = |(place, label)| Column {
        key: format!("c{place}"),
        label,
    };
    Table {
        title: None,
        columns: labels.into_iter().enumerate().map(column).collect(),
        rows,
    }
}
