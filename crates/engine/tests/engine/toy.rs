//! The smallest whole skill: it keeps a running total of the numbers and the priced items that the user names.
//!
//! It has a setting, a dataset with a tool that fills it, a task for a model, and a block of its own.

use async_trait::async_trait;
use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sufler_domain::{
    BlockType, ExportedFile, Host, Prompt, Purpose, Rejection, Reply, Result, Skill, SkillBlock, SkillFactory, Task,
    Tool, ToolContext, ToolGroup, ToolOutput, Turn,
    sql::{Dataset, Durability, Migration},
};

pub(crate) fn factory() -> SkillFactory {
    let set_price = Tool::new("set", "Set an item's price", set_price);
    SkillFactory {
        tasks: &["find_number"],
        dataset: Some(PRICES),
        blocks: &[RECEIPT],
        tools: Some(ToolGroup {
            name: "prices",
            summary: "Manage prices",
            tools: vec![set_price],
        }),
        ..SkillFactory::new("tally", |settings: Settings, _| Ok(Tally { unit: settings.unit }))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Settings {
    /// It is written after the total.
    unit: Option<String>,
}

struct Tally {
    unit: Option<String>,
}

#[async_trait]
impl Skill for Tally {
    fn name(&self) -> &'static str {
        "tally"
    }

    async fn reply(&self, turn: &Turn, host: &dyn Host) -> Result<Reply> {
        assert_ne!(turn.text, "сломайся");
        let item = turn.text.clone();
        let sql = "SELECT price FROM tally_prices WHERE item = ?1";
        let amount = match host
            .database()
            .read(move |db| db.one(sql, &[&item], |row| row.take()))
            .await?
        {
            Some(price) => price,
            None => host.ask(FindNumber(&turn.text)).await,
        };
        let total = turn.state::<i64>()? + amount;
        Ok(Reply {
            state: Some(total.into()),
            blocks: vec![RECEIPT.block(&Receipt { total })],
            ..Reply::text(format!("итого {total} {}", self.unit.as_deref().unwrap_or_default()))
        })
    }
}

const PRICES: Dataset = Dataset {
    name: "tally",
    tables: &["tally_prices"],
    migrations: &[Migration {
        sqlite: "CREATE TABLE tally_prices (item TEXT PRIMARY KEY, price INTEGER NOT NULL)",
        postgres: "CREATE TABLE tally_prices (item TEXT PRIMARY KEY, price BIGINT NOT NULL)",
    }],
};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
struct Price {
    item: String,
    price: i64,
}

async fn set_price(input: Price, context: ToolContext) -> Result<ToolOutput<Price>> {
    let Price { item, price } = input.clone();
    let sql = "INSERT INTO tally_prices VALUES (?1, ?2) ON CONFLICT (item) DO UPDATE SET price = ?2";
    context
        .database
        .write(Durability::PowerLoss, move |db| db.execute(sql, &[&item, &price]))
        .await?;
    Ok(ToolOutput {
        text: "The price is set.\n".into(),
        value: input,
    })
}

const RECEIPT: BlockType = BlockType {
    name: "receipt",
    schema: SchemaGenerator::subschema_for::<Receipt>,
    formats: &["md"],
    export: export_receipt,
};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Receipt {
    total: i64,
}

fn export_receipt(block: &SkillBlock, _format: &str) -> Result<ExportedFile> {
    let receipt: Receipt = block.read()?;
    Ok(ExportedFile {
        name: "receipt.md".into(),
        media_type: "text/markdown",
        bytes: format!("**{}**", receipt.total).into(),
    })
}

struct FindNumber<'a>(&'a str);

#[derive(Deserialize, JsonSchema)]
struct Found {
    number: i64,
    quote: String,
}

impl Task for FindNumber<'_> {
    const PROMPT: &'static Prompt = &Prompt {
        task: "find_number",
        purpose: Purpose::Helper,
        system: "Find the number.",
        request: "{{ message }}",
    };
    type Proposal = Found;
    type Answer = i64;

    fn variables(&self) -> Value {
        json!({})
    }

    fn validate(&self, found: Found) -> Result<i64, Rejection> {
        if !self.0.contains(&found.quote) {
            return Err(Rejection::new("the quote is not the user's"));
        }
        Ok(found.number)
    }

    fn fallback(self) -> i64 {
        self.0.split(' ').find_map(|word| word.parse().ok()).unwrap_or(0)
    }
}
