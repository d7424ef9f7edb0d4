use std::sync::Arc;

use jiff::{Timestamp, tz::TimeZone};
use serde_json::{Map, Value, json};
use sufler_domain::{DocumentId, Error, Library, Result, Skill};
use sufler_prompt::check_template;
use sufler_search::Index;

use crate::Profile;

pub struct Assistant {
    pub id: String,
    pub name: String,
    pub skill: Arc<dyn Skill>,
    pub profile: Profile,
    pub knowledge: Arc<Index>,
}

impl Assistant {
    /// Checks that a template renders with the variables that this assistant's replies get.
    pub fn check_template(&self, file: &str, source: &str) -> Result<()> {
        let mut sample = self.variables(Timestamp::UNIX_EPOCH, self.skill.sample_variables());
        sample.insert("message".into(), "…".into());
        sample.insert("passages".into(), json!([{"document": "…", "title": "…", "heading": "…", "text": "…"}]));
        check_template(file, source, &Value::Object(sample))
    }

    /// A call's own variables, with those that every template gets.
    pub(crate) fn variables(&self, now: Timestamp, own: Value) -> Map<String, Value> {
        let mut variables = Map::new();
        variables.insert("assistant".into(), self.name.as_str().into());
        variables.insert("date".into(), TimeZone::system().to_datetime(now).date().to_string().into());
        if let Value::Object(own) = own {
            variables.extend(own);
        }
        variables
    }

    /// An unknown id must not pass: dropping it could widen the search to every document.
    pub(crate) fn check_selection(&self, selected: &[DocumentId]) -> Result<()> {
        match selected.iter().find(|id| self.knowledge.document(id).is_none()) {
            Some(id) => {
                Err(Error::not_found("document", id, &format!("GET /api/assistants/{}/documents lists them.", self.id)))
            }
            None => Ok(()),
        }
    }
}
