//! Which chats a listing may show.

use std::collections::BTreeMap;

use sufler_domain::{
    Result,
    sql::{Param, Row},
};

use crate::Db;

#[derive(Debug, Clone, Default)]
pub struct ChatFilter {
    /// `None` stands for all of them.
    pub assistants: Option<Vec<String>>,
    pub owner: Option<String>,
    pub channel: Option<String>,
    /// Words that one of its messages holds, in any letter case.
    pub text: Option<String>,
    pub limit: usize,
    pub offset: usize,
}

/// Words to look for in any letter case. Folding just their own letters needs no locale in the database.
struct CaselessSearch {
    lowercase_words: String,
    capital_letters: String,
    /// The small letter for each of the capital ones, in the same order.
    small_letters: String,
}

impl CaselessSearch {
    fn new(words: &str) -> Self {
        let lowercase_words = words.to_lowercase();
        let mut small_by_capital = BTreeMap::new();
        for small in lowercase_words.chars() {
            let mut uppercase = small.to_uppercase();
            // SQL's `translate` can't fold a capital that is several letters, such as that of ß.
            if uppercase.len() == 1
                && let Some(capital) = uppercase.next()
            {
                small_by_capital.insert(capital, small);
            }
        }
        Self {
            lowercase_words,
            capital_letters: small_by_capital.keys().collect(),
            small_letters: small_by_capital.values().collect(),
        }
    }
}

/// Adds a parameter, and gives its placeholder.
fn add_param<'a>(params: &mut Vec<&'a dyn Param>, param: &'a dyn Param) -> String {
    params.push(param);
    format!("?{}", params.len())
}

impl Db<'_> {
    /// Gives one page of the rows whose chats pass the filter. `select` must call its chats `c`.
    pub(crate) fn page<T>(
        &self,
        select: &str,
        order: &str,
        filter: &ChatFilter,
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let search = filter.text.as_deref().map(CaselessSearch::new);
        let mut params: Vec<&dyn Param> = vec![&filter.limit, &filter.offset];
        let mut conditions = vec!["1 = 1".to_owned()];
        if let Some(assistants) = &filter.assistants {
            let mut placeholders = Vec::new();
            for assistant in assistants {
                placeholders.push(add_param(&mut params, assistant));
            }
            // PostgreSQL takes no empty list, and a null matches nothing.
            placeholders.push("NULL".to_owned());
            conditions.push(format!("c.assistant IN ({})", placeholders.join(", ")));
        }
        if let Some(owner) = &filter.owner {
            conditions.push(format!("c.owner = {}", add_param(&mut params, owner)));
        }
        if let Some(channel) = &filter.channel {
            conditions.push(format!("c.channel = {}", add_param(&mut params, channel)));
        }
        if let Some(search) = &search {
            let capitals = add_param(&mut params, &search.capital_letters);
            let smalls = add_param(&mut params, &search.small_letters);
            let words = add_param(&mut params, &search.lowercase_words);
            let has_words = self
                .dialect()
                .contains(&format!("translate(v.prompt_text, {capitals}, {smalls})"), &words);
            conditions.push(format!(
                "EXISTS (SELECT 1 FROM branches b JOIN messages m ON m.branch_id = b.id
                 JOIN variants v ON v.message_id = m.id WHERE b.chat_id = c.id AND {has_words})"
            ));
        }
        let sql = format!(
            "{select} WHERE {} ORDER BY {order} LIMIT ?1 OFFSET ?2",
            conditions.join(" AND ")
        );
        self.all(&sql, &params, read)
    }
}
