//! Which chats a listing may show.

use sufler_domain::Result;

use crate::{
    Db,
    db::{Param, Row},
};

#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// `None` for all.
    pub assistants: Option<Vec<String>>,
    pub owner: Option<String>,
    pub channel: Option<String>,
    /// Words that one of its messages holds, in any letter case.
    pub text: Option<String>,
    pub limit: usize,
    pub offset: usize,
}

impl Db<'_> {
    /// `select` must call its chats `c`.
    pub(crate) fn page<T>(
        &self,
        select: &str,
        order: &str,
        filter: &Filter,
        read: impl Fn(&mut Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut params: Vec<&dyn Param> = vec![&filter.limit, &filter.offset];
        let pattern = filter
            .text
            .as_ref()
            .map(|text| format!("%{}%", text.to_lowercase().replace('!', "!!").replace('%', "!%").replace('_', "!_")));
        let mut bind = |param| {
            params.push(param);
            format!("?{}", params.len())
        };
        let mut tests = vec!["1 = 1".to_owned()];
        if let Some(assistants) = &filter.assistants {
            let list: Vec<_> = assistants.iter().map(|assistant| bind(assistant)).chain(["NULL".into()]).collect();
            tests.push(format!("c.assistant IN ({})", list.join(", ")));
        }
        tests.extend(filter.owner.as_ref().map(|owner| format!("c.owner = {}", bind(owner))));
        tests.extend(filter.channel.as_ref().map(|channel| format!("c.channel = {}", bind(channel))));
        tests.extend(pattern.as_ref().map(|pattern| {
            format!(
                "EXISTS (SELECT 1 FROM branches b JOIN messages m ON m.branch_id = b.id JOIN variants v ON v.message_id = m.id
                 WHERE b.chat_id = c.id AND lower(v.prompt_text) LIKE {} ESCAPE '!')",
                bind(pattern)
            )
        }));
        self.all(&format!("{select} WHERE {} ORDER BY {order} LIMIT ?1 OFFSET ?2", tests.join(" AND ")), &params, read)
    }
}
