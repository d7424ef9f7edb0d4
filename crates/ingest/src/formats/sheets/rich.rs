//! The texts of an XLSX workbook of which only a part is struck out or raised. `calamine` gives them run together.

use std::collections::HashMap;

use roxmltree::Node;

use crate::{
    formats::{
        Read,
        archive::{Archive, Xml, parse},
    },
    notes,
};

/// Gives what each such text shows, by the text of all its runs.
pub(super) fn shown_texts(bytes: &[u8]) -> Read<HashMap<String, String>> {
    let mut texts = HashMap::new();
    let strings = Archive::open(bytes)?.text("xl/sharedStrings.xml")?;
    if !strings.contains("strike") && !strings.contains("superscript") {
        return Ok(texts);
    }
    for string in parse(&strings)?.root().all("si") {
        let mut whole = String::new();
        let mut shown = String::new();
        for run in string.all("r") {
            let text: String = run.all("t").filter_map(|text| text.text()).collect();
            let is_on = |flag: Node<'_, '_>| !matches!(flag.value("val"), Some("0" | "false"));
            whole += &text;
            if run.all("strike").any(is_on) {
                continue;
            }
            if run
                .all("vertAlign")
                .any(|place| place.value("val") == Some("superscript"))
            {
                shown += &notes::raised(&text, &shown);
            } else {
                shown += &text;
            }
        }
        if shown != whole {
            texts.insert(whole.trim().to_owned(), shown);
        }
    }
    Ok(texts)
}
