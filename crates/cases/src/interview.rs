//! A scripted client who answers only what is asked, and a check of the questions and of the contract.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;
use sufler_domain::Result;

use crate::{Miss, Played, Stage, holds, list};

/// A runaway interview is cut off here.
const MAX_QUESTIONS: usize = 12;

type Fields = BTreeSet<String>;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Interview {
    pub(crate) id: String,
    r#type: String,
    opening: String,
    opening_covers: Fields,
    opening_maybe: Fields,
    answers: BTreeMap<String, String>,
    dodges: BTreeMap<String, String>,
    forgets: Fields,
    must_appear: Vec<String>,
}

impl Interview {
    pub(crate) async fn play(mut self, stage: &Stage<'_>) -> Result<Played> {
        let mut settled = self.opening_covers.clone();
        let mut text = self.opening.clone();
        let mut said = Vec::new();
        let mut misses = BTreeSet::new();
        let mut wrong = BTreeSet::new();
        let (last, critical) = loop {
            let turn = stage.say(&text, &[]).await?;
            said.push(text);
            let critical: Fields = list(&turn.output["fields"])
                .filter(|field| field["critical"] == true)
                .filter_map(|field| Some(field["id"].as_str()?.into()))
                .collect();
            let unsaid = &(&(&critical & &fields(&turn.output["covered_fields"])) - &settled) - &self.opening_maybe;
            wrong.extend(unsaid.iter().map(|field| format!("takes {field} as settled")));
            if turn.output["outcome"] != "question" || said.len() > MAX_QUESTIONS {
                break (turn, critical);
            }
            let mut replies = Vec::new();
            for field in list(&turn.output["asked_fields"]).filter_map(Value::as_str) {
                misses.extend(settled.contains(field).then(|| format!("asks again for {field}")));
                if field == "document_type" {
                    replies.push(self.answers.get(field).map_or(type_name(&self.r#type), String::as_str));
                } else if let Some(dodge) = self.dodges.get(field) {
                    replies.push(dodge);
                } else if let Some(answer) = self.answers.get(field).filter(|_| !self.forgets.remove(field)) {
                    replies.push(answer);
                    settled.insert(field.into());
                }
            }
            text = replies
                .iter()
                .map(|reply| reply.trim_end_matches(['.', ' ']))
                .collect::<Vec<_>>()
                .join(". ");
            text = if text.is_empty() {
                "секунду, а что именно нужно указать?".into()
            } else {
                text
            };
        };
        wrong.extend(
            (last.output["document_type"] != self.r#type)
                .then(|| format!("the type is {}", last.output["document_type"])),
        );
        let is_owed = |field: &&String| {
            settled.contains(*field) || last.output["reason"] != "hard_limit" && !self.opening_maybe.contains(*field)
        };
        let uncovered = &critical - &fields(&last.output["covered_fields"]);
        misses.extend(
            uncovered
                .iter()
                .filter(|field| !self.dodges.contains_key(*field))
                .filter(is_owed)
                .map(|field| format!("ends without {field}")),
        );
        let contract = stage.contract_text().await;
        let questions = said.len() - 1;
        let said = said.join(" / ");
        misses.extend(
            self.must_appear
                .iter()
                .filter(|fact| holds(&said, fact) && !holds(&contract, fact))
                .map(|fact| format!("the contract lacks «{fact}»")),
        );

        let what = wrong.iter().chain(&misses).cloned().collect::<Vec<_>>().join("; ");
        let miss = (!what.is_empty()).then_some(Miss {
            what,
            silent: !wrong.is_empty(),
        });
        Ok(Played {
            case: self.id,
            said,
            miss,
            questions: Some(questions),
            ..last
        })
    }
}

fn fields(ids: &Value) -> Fields {
    list(ids).filter_map(|id| Some(id.as_str()?.into())).collect()
}

fn type_name(id: &str) -> &'static str {
    match id {
        "supply" => "договор поставки",
        "sale" => "договор купли-продажи",
        "services" => "договор оказания услуг",
        "works" => "договор подряда",
        "lease" => "договор аренды",
        "housing" => "договор найма жилого помещения",
        "loan" => "договор займа",
        "nda" => "соглашение о неразглашении",
        "employment" => "трудовой договор",
        "agency" => "агентский договор",
        "licence" => "лицензионный договор",
        _ => "другой договор",
    }
}
