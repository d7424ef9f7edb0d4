//! The commands of the skills' tools. Their flags are made from the schema of each tool's input.

use std::{
    fs::File,
    io::{self, IsTerminal},
    path::PathBuf,
    sync::Arc,
};

use anyhow::Result;
use clap::{Arg, ArgAction, ArgMatches, Command, builder::PossibleValuesParser, value_parser};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;
use sufler_domain::{Frontend, InputFile, Registry, Tool, ToolGroup};
use sufler_engine::{
    Caller,
    services::{ToolCall, Tools},
};
use sufler_store::IfMissing;

use crate::{
    output::{Output, print},
    settings::Settings,
};

/// This is the id of the argument that names a tool's files.
const FILES: &str = "FILE";

pub(super) fn command(group: &ToolGroup) -> Command {
    let mut command = Command::new(group.name)
        .about(group.summary)
        .subcommand_required(true)
        .arg_required_else_help(true);
    for tool in &group.tools {
        let mut subcommand = Command::new(tool.name).about(tool.summary);
        for (name, schema) in tool.parameters() {
            subcommand = subcommand.arg(argument(tool, name, schema));
        }
        if tool.max_upload_bytes.is_some() {
            subcommand = subcommand.arg(
                Arg::new(FILES)
                    .required(true)
                    .num_args(1..)
                    .value_parser(value_parser!(PathBuf)),
            );
        }
        command = command.subcommand(subcommand);
    }
    command
}

fn argument(tool: &Tool, name: &str, schema: &Value) -> Arg {
    let mut argument = Arg::new(name.to_owned()).required(tool.requires(name));
    if let Some(description) = schema["description"].as_str() {
        argument = argument.help(description.trim_end_matches('.').to_owned());
    }
    if !tool.positional.contains(&name) {
        argument = argument.long(kebab_case(name));
    }
    if tool.has_type(name, "boolean") {
        return argument.action(ArgAction::SetTrue);
    }
    if let Some(choices) = schema["enum"].as_array() {
        let choices: Vec<_> = choices.iter().filter_map(Value::as_str).map(String::from).collect();
        argument = argument.value_parser(PossibleValuesParser::new(choices));
    }
    argument.value_name(kebab_case(name).replace('-', "_").to_uppercase())
}

fn kebab_case(camel_case: &str) -> String {
    let mut kebab = String::new();
    for letter in camel_case.chars() {
        if letter.is_ascii_uppercase() {
            kebab.push('-');
        }
        kebab.push(letter.to_ascii_lowercase());
    }
    kebab
}

/// Gives the tool that the command line names, if it names one, and that tool's arguments.
pub(super) fn chosen<'a>(registry: &'a Registry, matches: &'a ArgMatches) -> Option<(&'a Tool, &'a ArgMatches)> {
    let (group_name, in_group) = matches.subcommand()?;
    let group = registry.tool_groups().find(|group| group.name == group_name)?;
    let (tool_name, arguments) = in_group.subcommand()?;
    Some((group.tools.iter().find(|tool| tool.name == tool_name)?, arguments))
}

pub(super) async fn run(tool: &Tool, arguments: &ArgMatches, settings: &Settings) -> Result<Output> {
    let mut parameters = Vec::new();
    for (name, _) in tool.parameters() {
        if tool.has_type(name, "boolean") {
            parameters.push((name.clone(), arguments.get_flag(name).to_string()));
        } else if let Some(value) = arguments.get_one::<String>(name) {
            parameters.push((name.clone(), value.clone()));
        }
    }
    let mut files: Vec<Arc<dyn InputFile>> = Vec::new();
    if tool.max_upload_bytes.is_some() {
        for path in arguments.get_many::<PathBuf>(FILES).into_iter().flatten() {
            files.push(Arc::new(NamedFile {
                name: path.display().to_string(),
                path: path.clone(),
            }));
        }
    }
    let call = ToolCall {
        parameters,
        files,
        server_files: Arc::new(settings.folder()),
        frontend: Arc::new(Terminal),
    };
    let store = settings.open_store(IfMissing::Create).await?;
    let output = Tools::new(&store).run(&Caller::Owner, tool, call).await?;
    Ok(Output::new(output.text, output.value))
}

struct NamedFile {
    name: String,
    path: PathBuf,
}

impl InputFile for NamedFile {
    fn name(&self) -> &str {
        &self.name
    }

    fn open(&self, activity: &'static str) -> io::Result<Box<dyn io::Read>> {
        let file = File::open(&self.path)?;
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%").map_err(io::Error::other)?;
        let progress = ProgressBar::new(file.metadata()?.len())
            .with_style(style)
            .with_message(activity);
        Ok(Box::new(progress.wrap_read(file)))
    }
}

struct Terminal;

impl Frontend for Terminal {
    fn option_name(&self, parameter: &str) -> String {
        format!("--{}", kebab_case(parameter))
    }

    fn switch_name(&self, parameter: &str) -> String {
        self.option_name(parameter)
    }

    fn confirm(&self, question: &str) -> bool {
        if !io::stdin().is_terminal() || print(&format!("{question} [y/N] ")).is_err() {
            return false;
        }
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).is_ok() && answer.trim().eq_ignore_ascii_case("y")
    }
}
