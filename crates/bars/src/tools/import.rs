//! The tool that imports files, and asks before it does anything doubtful.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use sufler_domain::{Error, ErrorCode, Frontend, Result, ToolContext, ToolOutput, message};

use crate::{
    DAY_MINUTES, MESSAGES,
    import::{Import, Intent, Outcome},
    load_instruments,
    vendor::{DateOrder, Hints, OptionNames},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Input {
    symbol: String,
    /// The zone of times that name none, such as America/New_York
    timezone: Option<String>,
    /// Which end of a bar its time names [default: open; close for NinjaTrader]
    stamp: Option<BarEnd>,
    /// How to read dates such as 01/02/24, if the file doesn't show it
    date_order: Option<DateOrder>,
    /// The length of a bar in minutes, if the file doesn't show it
    #[schemars(range(min = 1, max = 1440))]
    span: Option<u16>,
    /// Say what the import would do, and store nothing
    #[serde(default)]
    preview: bool,
    /// Go ahead even if stored prices are replaced, or the file seems to be of another instrument
    #[serde(default)]
    replace: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum BarEnd {
    Open,
    Close,
}

pub(super) async fn run(input: Input, context: ToolContext) -> Result<ToolOutput<Outcome>> {
    let mut import = input.into_import(&context)?;
    let mut outcome = import.clone().run(&context.database).await?;
    if import.intent == Intent::Add
        && let Some(doubts) = outcome.doubts()
    {
        if !confirm(context.frontend.clone(), &outcome.report).await? {
            let switch = context.frontend.switch_name("replace");
            return Err(ErrorCode::ConfirmationNeeded.with(message!(MESSAGES, "import_unconfirmed", doubts, switch)));
        }
        import.intent = Intent::Replace;
        outcome = import.run(&context.database).await?;
    }
    Ok(ToolOutput {
        text: outcome.report.clone(),
        value: outcome,
    })
}

async fn confirm(frontend: Arc<dyn Frontend>, report: &str) -> Result<bool> {
    let question = message!(MESSAGES, "import_question");
    let text = format!("{report}{question}");
    tokio::task::spawn_blocking(move || frontend.confirm(&text))
        .await
        .map_err(Error::internal)
}

impl Input {
    fn into_import(self, context: &ToolContext) -> Result<Import> {
        let hints = self.hints(&*context.frontend)?;
        let intent = self.intent();
        // The owner may have edited the instruments since the server started.
        let instruments = load_instruments(&*context.server_files)?;
        let configured = instruments
            .into_iter()
            .find(|known| known.symbol.eq_ignore_ascii_case(&self.symbol));
        Ok(Import {
            files: context.files.clone(),
            symbol: self.symbol,
            configured,
            hints,
            intent,
        })
    }

    fn hints(&self, frontend: &dyn Frontend) -> Result<Hints> {
        let option_names = OptionNames {
            timezone: frontend.option_name("timezone"),
            stamp: frontend.option_name("stamp"),
            date_order: frontend.option_name("dateOrder"),
            span: frontend.option_name("span"),
        };
        if self.span.is_some_and(|span| !(1..=DAY_MINUTES).contains(&span)) {
            let refusal = message!(
                MESSAGES,
                "span_out_of_range",
                option = option_names.span,
                max = DAY_MINUTES
            );
            return Err(ErrorCode::InvalidRequest.with(refusal));
        }
        Ok(Hints {
            timezone: self.timezone.clone(),
            stamped_at_close: self.stamp.map(|end| end == BarEnd::Close),
            date_order: self.date_order,
            span: self.span,
            option_names,
        })
    }

    fn intent(&self) -> Intent {
        if self.preview {
            return Intent::Preview;
        }
        if self.replace { Intent::Replace } else { Intent::Add }
    }
}
