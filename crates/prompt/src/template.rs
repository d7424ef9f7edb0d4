//! Renders Liquid templates. Only owners' and built-in files are templates; every other text enters as a variable.

use std::{
    collections::HashMap,
    io,
    sync::{Arc, LazyLock},
};

use parking_lot::Mutex;
use regex::Regex;
use serde_json::Value;
use sufler_domain::{Error, ErrorCode, Message, Result, message};

use crate::text::built_in_regex;

const MAX_OUTPUT_BYTES: usize = 1 << 20;
const MAX_CACHED_TEMPLATES: usize = 256;

static PARSER: LazyLock<liquid::Parser> = LazyLock::new(|| {
    liquid::ParserBuilder::with_stdlib()
        .build()
        .expect("the standard library has no partials")
});
static COMPILED: LazyLock<Mutex<HashMap<String, Arc<liquid::Template>>>> = LazyLock::new(Mutex::default);

/// Parses a template and renders it once, so that an unknown variable fails at load and not in a user's turn.
pub fn check_template(file: &str, source: &str, sample: &Value) -> Result<()> {
    static CLOCK: LazyLock<Regex> = LazyLock::new(|| built_in_regex(r#"(?i)["'](now|today)["']\s*\|\s*date"#));
    if let Some(clock) = CLOCK.find(source) {
        return Err(invalid_template(
            file,
            line_at(source, clock.start()),
            message!("template_reads_clock"),
        ));
    }
    if let Err(error) = try_render(source, sample) {
        let report = error.to_string();
        return Err(invalid_template(
            file,
            error_line(source, &report),
            explain(&report, sample),
        ));
    }
    Ok(())
}

fn invalid_template(file: &str, line: usize, cause: Message) -> Error {
    ErrorCode::InvalidTemplate.with(message!("template_invalid", file, line, cause))
}

pub(crate) fn render(source: &str, variables: &Value) -> Result<String> {
    try_render(source, variables).map_err(|error| {
        let report = error.to_string();
        let line = error_line(source, &report);
        let cause = explain(&report, variables);
        ErrorCode::InvalidTemplate.with(message!("template_render_failed", line, cause))
    })
}

fn try_render(source: &str, variables: &Value) -> Result<String, liquid::Error> {
    let template = compile(source)?;
    let globals = liquid::to_object(variables)?;
    let mut output = BoundedOutput(Vec::new());
    template.render_to(&mut output, &globals)?;
    Ok(String::from_utf8_lossy(&output.0).trim().to_owned())
}

fn compile(source: &str) -> Result<Arc<liquid::Template>, liquid::Error> {
    let mut compiled = COMPILED.lock();
    if let Some(template) = compiled.get(source) {
        return Ok(template.clone());
    }
    if compiled.len() >= MAX_CACHED_TEMPLATES {
        compiled.clear();
    }
    let template = Arc::new(PARSER.parse(source)?);
    compiled.insert(source.to_owned(), template.clone());
    Ok(template)
}

/// A filter or a variable that a template uses and Liquid doesn't know.
struct UnknownName<'a> {
    name: &'a str,
    is_filter: bool,
}

fn unknown_name(report: &str) -> Option<UnknownName<'_>> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| built_in_regex(r"requested (filter|variable|index)=(\S+)"));
    let (_, [kind, name]) = NAME.captures(report)?.extract();
    Some(UnknownName {
        name,
        is_filter: kind == "filter",
    })
}

/// Liquid gives a position for syntax errors only, so an unknown name is looked for in the template's tags.
fn error_line(source: &str, report: &str) -> usize {
    if let Some(unknown) = unknown_name(report)
        && let Some(line) = line_of_first_use(source, unknown.name)
    {
        return line;
    }
    reported_line(report).unwrap_or(1)
}

fn line_of_first_use(source: &str, name: &str) -> Option<usize> {
    let tag = Regex::new(&format!(r"\{{[{{%][^}}]*\b({})\b", regex::escape(name))).ok()?;
    let first_use = tag.captures(source)?.get(1)?;
    Some(line_at(source, first_use.start()))
}

fn reported_line(report: &str) -> Option<usize> {
    static POSITION: LazyLock<Regex> = LazyLock::new(|| built_in_regex(r"--> (\d+):\d+"));
    let groups = POSITION.captures(report)?;
    groups[1].parse().ok()
}

/// Turns Liquid's report into a cause with its cure.
fn explain(report: &str, variables: &Value) -> Message {
    let Some(UnknownName { name, is_filter }) = unknown_name(report) else {
        return message!("template_liquid_error", cause = summarize(report));
    };
    if is_filter {
        return message!("template_unknown_filter", name);
    }
    let known_names: Vec<&str> = match variables.as_object() {
        Some(object) => object.keys().map(String::as_str).collect(),
        None => Vec::new(),
    };
    message!("template_unknown_variable", name, variables = known_names.join(", "))
}

/// Picks the line of Liquid's report that says what is wrong.
fn summarize(report: &str) -> &str {
    let detail = report.lines().find_map(|line| line.trim().strip_prefix("= "));
    let line = detail.or(report.lines().next()).unwrap_or_default();
    line.trim_start_matches("liquid: ").trim_end_matches('.')
}

fn line_at(source: &str, offset: usize) -> usize {
    source[..offset].matches('\n').count() + 1
}

struct BoundedOutput(Vec<u8>);

impl io::Write for BoundedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_OUTPUT_BYTES {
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
    fn an_error_names_its_file_line_and_cause() {
        for (source, expected) in [
            ("раз\nдва {{ name \nтри", "prompt.liquid:2: "),
            (
                "nmae\n\n{{ nmae }}",
                "prompt.liquid:3: unknown variable `nmae`. The variables are: name.",
            ),
            ("раз\n{{ name | shout }}", "prompt.liquid:2: unknown filter `shout`"),
            ("раз\n{% iff name %}", "prompt.liquid:2: "),
            (
                "раз\n{{ 'now' | date: '%Y' }}",
                "prompt.liquid:2: a prompt that reads the clock",
            ),
        ] {
            let error = check_template("prompt.liquid", source, &json!({"name": "Аня"})).unwrap_err();
            assert!(error.to_string().starts_with(expected), "{source:?}: {error}");
        }
    }

    #[test]
    fn a_variable_is_never_a_template() {
        assert_eq!(
            render("{{ text }}", &json!({"text": "{{ 1 | plus: 1 }}"})).unwrap(),
            "{{ 1 | plus: 1 }}"
        );
    }

    #[test]
    fn output_is_bounded() {
        let source = "{% for i in (1..2000) %}{{ text }}{% endfor %}";
        assert!(render(source, &json!({"text": "я".repeat(1000)})).is_err());
    }
}
