//! The questions that an owner has attached to the sections that answer them.

use sufler_domain::{DocumentId, ErrorCode, ExampleId, Result, message};

use crate::Db;

#[derive(Debug, Clone, PartialEq)]
pub struct Example {
    pub id: ExampleId,
    pub question: String,
    pub document_id: DocumentId,
    pub heading: String,
}

impl Db<'_> {
    pub fn examples(&self, assistant: &str) -> Result<Vec<Example>> {
        let sql = "SELECT id, question, document_id, heading FROM examples WHERE assistant = ?1 ORDER BY id";
        self.all(sql, &[&assistant], |row| {
            Ok(Example {
                id: row.take()?,
                question: row.take()?,
                document_id: row.take()?,
                heading: row.take()?,
            })
        })
    }

    /// A question has one answer, so this replaces an earlier example with the same words.
    pub fn save_example(&self, assistant: &str, example: &Example) -> Result<()> {
        let Example {
            id,
            question,
            document_id,
            heading,
        } = example;
        self.lock(assistant)?;
        self.execute(
            "DELETE FROM examples WHERE assistant = ?1 AND question = ?2",
            &[&assistant, question],
        )?;
        let sql = "INSERT INTO examples VALUES (?1, ?2, ?3, ?4, ?5)";
        self.execute(sql, &[id, &assistant, question, document_id, heading])?;
        self.increment_documents_version(assistant)
    }

    pub fn delete_example(&self, assistant: &str, id: &ExampleId) -> Result<()> {
        self.lock(assistant)?;
        let deleted = self.execute(
            "DELETE FROM examples WHERE assistant = ?1 AND id = ?2",
            &[&assistant, id],
        )?;
        if deleted == 0 {
            return Err(ErrorCode::NotFound.with(message!("example_not_found", id)));
        }
        self.increment_documents_version(assistant)
    }
}
