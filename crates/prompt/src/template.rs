//! Liquid. Only owners' and built-in files are templates; every other text enters as a variable.

use std::{
    collections::HashMap,
    io,
    sync::{Arc, LazyLock},
};

use parking_lot::Mutex;
use regex::Regex;
use serde_json::Value;
use sufler_domain::{ErrorCode, Result};

const MOST_OUTPUT_BYTES: usize = 1 << 20;
const MOST_CACHED: usize = 256;

static PARSER: LazyLock<liquid::Parser> =
    LazyLock::new(|| liquid::ParserBuilder::with_stdlib().build().expect("the standard library has no partials"));
static COMPILED: LazyLock<Mutex<HashMap<String, Arc<liquid::Template>>>> = LazyLock::new(Mutex::default);

/// Parses a template and renders it once, so that an unknown variable fails at load and not in a user's turn.
pub fn check_template(file: &str, source: &str, sample: &Value) -> Result<()> {
    static CLOCK: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?i)["'](now|today)["']\s*\|\s*date"#));
    let fault = |line: usize, cause: &str| ErrorCode::InvalidTemplate.with(format!("{file}:{line}: {cause}"));
    if let Some(clock) = CLOCK.find(source) {
        let cause = "a prompt that reads the clock can't be rebuilt. Use the `date` variable.";
        return Err(fault(line_at(source, clock.start()), cause));
    }
    try_render(source, sample).map(drop).map_err(|error| {
        let report = error.to_string();
        fault(locate(source, &report), &explain(&report, sample))
    })
}

pub(crate) fn render(source: &str, variables: &Value) -> Result<String> {
    try_render(source, variables).map_err(|error| {
        let report = error.to_string();
        let (line, cause) = (locate(source, &report), explain(&report, variables));
        ErrorCode::InvalidTemplate.with(format!("The prompt's template fails at line {line}: {cause}"))
    })
}

fn try_render(source: &str, variables: &Value) -> Result<String, liquid::Error> {
    let mut output = Bounded(Vec::new());
    compile(source)?.render_to(&mut output, &liquid::to_object(variables)?)?;
    Ok(String::from_utf8_lossy(&output.0).trim().to_owned())
}

fn compile(source: &str) -> Result<Arc<liquid::Template>, liquid::Error> {
    let mut compiled = COMPILED.lock();
    if let Some(template) = compiled.get(source) {
        return Ok(template.clone());
    }
    if compiled.len() >= MOST_CACHED {
        compiled.clear();
    }
    let template = Arc::new(PARSER.parse(source)?);
    compiled.insert(source.to_owned(), template.clone());
    Ok(template)
}

/// Liquid gives a position for syntax errors only; for an unknown name, find the tag that uses it.
fn locate(source: &str, report: &str) -> usize {
    static POSITION: LazyLock<Regex> = LazyLock::new(|| pattern(r"--> (\d+):\d+"));
    let by_position = || POSITION.captures(report)?[1].parse().ok();
    let by_name = || {
        let tag = format!(r"\{{[{{%][^}}]*\b({})\b", regex::escape(unknown_name(report)?.1));
        Some(line_at(source, Regex::new(&tag).ok()?.captures(source)?.get(1)?.start()))
    };
    by_name().or_else(by_position).unwrap_or(1)
}

fn explain(report: &str, variables: &Value) -> String {
    match unknown_name(report) {
        Some(("filter", name)) => format!("unknown filter `{name}`. Use one of Liquid's standard filters."),
        Some((_, name)) => {
            let known: Vec<_> = variables.as_object().into_iter().flatten().map(|(key, _)| key.as_str()).collect();
            format!("unknown variable `{name}`. The variables are: {}.", known.join(", "))
        }
        None => {
            let detail = report.lines().find_map(|line| line.trim().strip_prefix("= "));
            let cause = detail.or(report.lines().next()).unwrap_or_default().trim_start_matches("liquid: ");
            format!("{}. Correct the Liquid there.", cause.trim_end_matches('.'))
        }
    }
}

fn unknown_name(report: &str) -> Option<(&str, &str)> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"requested (filter|variable|index)=(\S+)"));
    let (_, [kind, name]) = NAME.captures(report)?.extract();
    Some((kind, name))
}

fn line_at(source: &str, offset: usize) -> usize {
    source[..offset].matches('\n').count() + 1
}

pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("built-in patterns are valid")
}

struct Bounded(Vec<u8>);

impl io::Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MOST_OUTPUT_BYTES {
            return Err(io::Error::other("the output is over 1 MiB"));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_fault_names_its_file_line_and_cause() {
        for (source, expected) in [
            ("раз\nдва {{ name \nтри", "prompt.liquid:2: "),
            ("nmae\n\n{{ nmae }}", "prompt.liquid:3: unknown variable `nmae`. The variables are: name."),
            ("раз\n{{ name | shout }}", "prompt.liquid:2: unknown filter `shout`"),
            ("раз\n{% iff name %}", "prompt.liquid:2: "),
            ("раз\n{{ 'now' | date: '%Y' }}", "prompt.liquid:2: a prompt that reads the clock"),
        ] {
            let error = check_template("prompt.liquid", source, &json!({"name": "Аня"})).unwrap_err();
            assert!(error.message.starts_with(expected), "{source:?}: {error}");
        }
    }

    #[test]
    fn a_variable_is_never_a_template() {
        assert_eq!(render("{{ text }}", &json!({"text": "{{ 1 | plus: 1 }}"})).unwrap(), "{{ 1 | plus: 1 }}");
    }

    #[test]
    fn output_is_bounded() {
        let source = "{% for i in (1..2000) %}{{ text }}{% endfor %}";
        assert!(render(source, &json!({"text": "я".repeat(1000)})).is_err());
    }
}
