//! A reply's table or document as a file, for any channel. No I/O.

mod blocks;
mod docx;
mod markdown;
mod table;

pub use blocks::appendix;
use sufler_domain::{Error, Result, Table, paper::Paper};

pub struct File {
    pub name: String,
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

pub fn csv(table: &Table) -> File {
    File { name: "table.csv".into(), media_type: "text/csv; charset=utf-8", bytes: table::csv(table).into() }
}

pub fn xlsx(table: &Table) -> Result<File> {
    Ok(File {
        name: "table.xlsx".into(),
        media_type: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        bytes: table::xlsx(table).map_err(Error::internal)?,
    })
}

pub fn docx(paper: &Paper) -> Result<File> {
    Ok(File {
        name: file_name(paper, "docx"),
        media_type: "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
        bytes: docx::write(paper)?,
    })
}

pub fn markdown(paper: &Paper) -> File {
    File {
        name: file_name(paper, "md"),
        media_type: "text/markdown; charset=utf-8",
        bytes: markdown::write(paper).into(),
    }
}

fn file_name(paper: &Paper, extension: &str) -> String {
    format!("{}.{extension}", paper.title.replace(|c: char| !c.is_alphanumeric() && c != '-', " ").trim())
}
