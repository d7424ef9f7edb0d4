//! The blocks that carry a contract or another paper in a reply, and the files that they become.

mod docx;
mod markdown;

use base64::{Engine, engine::general_purpose::STANDARD};
use schemars::SchemaGenerator;
use sufler_domain::{BlockType, Error, ExportedFile, Result, SkillBlock};

use crate::paper::Paper;

pub(crate) const DOCUMENT_BLOCK: BlockType = BlockType {
    name: "document",
    schema: SchemaGenerator::subschema_for::<Paper>,
    formats: &["docx", "md"],
    export,
};

/// It carries an act, an invoice, a specification or an addendum.
pub(crate) const PAPER_BLOCK: BlockType = BlockType {
    name: "paper",
    ..DOCUMENT_BLOCK
};

fn export(block: &SkillBlock, format: &str) -> Result<ExportedFile> {
    let paper: Paper = block.read()?;
    let name = file_name(&paper.title, format);
    match format {
        "docx" => Ok(ExportedFile {
            name,
            media_type: "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
            bytes: match &paper.template {
                Some(template) => STANDARD.decode(&template.file).map_err(Error::internal)?,
                None => docx::write(&paper)?,
            },
        }),
        "md" => Ok(ExportedFile {
            name,
            media_type: "text/markdown; charset=utf-8",
            bytes: markdown::write(&paper).into_bytes(),
        }),
        _ => Err(Error::internal(format!("a contract has no format `{format}`"))),
    }
}

fn file_name(title: &str, extension: &str) -> String {
    let stem = title.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', " ");
    format!("{}.{extension}", stem.trim())
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use sufler_domain::{Block, Registry};

    use super::*;

    #[test]
    fn a_stored_contract_keeps_its_json_and_becomes_both_files() {
        let stored = json!({
            "type": "document",
            "title": "Договор займа",
            "place": [{"text": "место", "mark": "blank"}],
            "date": [{"text": "1 мая"}],
            "preamble": [],
            "sections": [{"id": "sum", "title": "Сумма", "clauses": [[{"text": "Сто."}]]}],
            "closing": "Подписи",
            "signatories": [],
        });
        let Block::Skill(block) = serde_json::from_value::<Block>(stored.clone()).unwrap() else {
            unreachable!()
        };
        let paper: Paper = block.read().unwrap();
        assert_eq!(json!(DOCUMENT_BLOCK.block(&paper)).to_string(), stored.to_string());

        let registry = Registry::new(vec![crate::factory()]);
        assert_eq!(registry.export(&block, None).unwrap().name, "Договор займа.docx");
        let markdown = String::from_utf8(registry.export(&block, Some("md")).unwrap().bytes).unwrap();
        assert!(markdown.contains("## 1. Сумма\n\n1.1. Сто."), "{markdown}");
    }
}
