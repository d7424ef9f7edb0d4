//! Which chats a listing may show.

use std::collections::BTreeMap;

use sufler_domain::Result;

use crate::{
    Db,
    value::{Param, Row},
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
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut params: Vec<&dyn Param> = vec![&filter.limit, &filter.offset];
        // Folding just the letters that are looked for needs no locale in the database.
        let words = filter.text.as_ref().map(|text| {
            let words = text.to_lowercase();
            let capital =
                |small: char| Some((small.to_uppercase().next().filter(|_| small.to_uppercase().len() == 1)?, small));
            let (capitals, smalls): (String, String) =
                words.chars().filter_map(capital).collect::<BTreeMap<_, _>>().into_iter().unzip();
            [capitals, smalls, words]
        });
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
        if let Some([capitals, smalls, words]) = &words {
            let folded = format!("translate(v.prompt_text, {}, {})", bind(capitals), bind(smalls));
            tests.push(format!(
                "EXISTS (SELECT 1 FROM branches b JOIN messages m ON m.branch_id = b.id JOIN variants v ON v.message_id = m.id
                 WHERE b.chat_id = c.id AND {})",
                self.dialect().contains(&folded, &bind(words))
            ));
        }
        self.all(&format!("{select} WHERE {} ORDER BY {order} LIMIT ?1 OFFSET ?2", tests.join(" AND ")), &params, read)
    }
}
