//! A request to be called back, and the changes that a chat makes to it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Lead {
    pub name: Option<String>,
    /// The number to call first, in international form.
    pub phone: String,
    pub other_phones: Vec<String>,
    pub request: String,
    /// What the person asked about the call or the visit, in their own words.
    pub wishes: Vec<String>,
    pub status: LeadStatus,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LeadStatus {
    #[default]
    Open,
    Cancelled,
}

/// What one message did to one of its chat's leads.
#[derive(Debug, Clone, PartialEq)]
pub struct LeadChange {
    /// Tells this request from the chat's others.
    pub key: String,
    /// The lead as the skill last knew it, unless it is new.
    pub before: Option<Lead>,
    pub after: Lead,
}

impl LeadChange {
    /// Changes only the fields that the message changed. A chat has branches and a lead has none, so the stored lead
    /// may be ahead of the one that the skill knew.
    pub fn applied_to(&self, stored: &Lead) -> Lead {
        let before = self.before.clone().unwrap_or_default();
        let after = &self.after;
        Lead {
            name: changed_field(&stored.name, &before.name, &after.name),
            phone: changed_field(&stored.phone, &before.phone, &after.phone),
            other_phones: changed_list(&stored.other_phones, &before.other_phones, &after.other_phones),
            request: changed_field(&stored.request, &before.request, &after.request),
            wishes: changed_list(&stored.wishes, &before.wishes, &after.wishes),
            status: changed_field(&stored.status, &before.status, &after.status),
        }
    }
}

fn changed_field<T: PartialEq + Clone>(stored: &T, before: &T, after: &T) -> T {
    if before == after { stored.clone() } else { after.clone() }
}

fn changed_list(stored: &[String], before: &[String], after: &[String]) -> Vec<String> {
    let mut list = stored.to_vec();
    list.retain(|item| after.contains(item) || !before.contains(item));
    for item in after {
        if !before.contains(item) && !list.contains(item) {
            list.push(item.clone());
        }
    }
    list
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_on_an_older_branch_keeps_a_later_correction() {
        let first = Lead {
            phone: "+79210000001".into(),
            ..Lead::default()
        };
        let corrected = Lead {
            phone: "+79210000002".into(),
            ..first.clone()
        };
        let after = Lead {
            wishes: vec!["утром".into()],
            ..first.clone()
        };
        let merged = LeadChange {
            key: String::new(),
            before: Some(first),
            after,
        }
        .applied_to(&corrected);
        assert_eq!(
            merged,
            Lead {
                wishes: vec!["утром".into()],
                ..corrected
            }
        );
    }
}
