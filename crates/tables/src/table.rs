//! A table as its owner sees it. This is a stored format.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Table {
    /// The lines right above it that name it.
    pub caption: String,
    /// The columns' names, which are empty if it has no header. A header of several rows is joined by spaces.
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Row {
    /// The group rows that it stands under, the outermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
    /// There is one for each column. A merged cell's text stands in every row and column that it covers.
    pub cells: Vec<String>,
    /// The footnotes of its cells, its groups and the header.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,

    /// The line as it is written, if the row is a line of text and not a row of cells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<String>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

#[cfg(test)]
impl Table {
    /// Reads a header and rows, with `|` between the cells. A line with no `|` starts a group.
    pub(crate) fn parse(text: &str) -> Self {
        let cells = |line: &str| line.split('|').map(String::from).collect();
        let mut table = Self::default();
        let mut groups = Vec::new();
        for line in text.lines() {
            if table.columns.is_empty() {
                table.columns = cells(line);
            } else if line.contains('|') {
                table.rows.push(Row {
                    groups: groups.clone(),
                    cells: cells(line),
                    ..Row::default()
                });
            } else {
                groups = vec![line.to_owned()];
            }
        }
        table
    }
}
