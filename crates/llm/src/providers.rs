//! Keeps the connected providers: it finds the one that a name means, and knows which of them are down.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Deserialize;
use sufler_domain::{Error, ErrorCode, Result, excerpt, message};
use sufler_prompt::{Budget, PromptDraft, PromptInput, compose};

use crate::{Client, Connection, Options, Parameters, TokenCount};

const FIRST_COOLDOWN: Duration = Duration::from_secs(30);
const MAX_COOLDOWN: Duration = Duration::from_secs(300);

/// The price of a million tokens, in the owner's currency.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
}

pub struct Provider {
    pub name: String,
    pub client: Client,
    price: Price,
    outage: Mutex<Option<Outage>>,
}

struct Outage {
    last_attempt: Instant,
    /// How long after the last attempt the provider is not called.
    cooldown: Duration,
    cause: Error,
}

/// A model at a provider.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub provider: &'a Provider,
    pub model: &'a str,
}

/// The connected providers, of which the first is the default.
#[derive(Default)]
pub struct Providers(pub Vec<Provider>);

impl Providers {
    /// Finds the model that `choice` means, or gives `None` if no provider is connected.
    ///
    /// `choice` is `provider` or `provider:model`, or a model's name alone if there is one provider. Among several, a
    /// name that is none of theirs may be a misspelt one, and the prompt must not go to another.
    pub fn target<'a>(&'a self, choice: Option<&'a str>) -> Result<Option<Target<'a>>> {
        let Some(default) = self.0.first() else { return Ok(None) };
        let Some(choice) = choice else {
            return Ok(Some(Target {
                provider: default,
                model: default.client.default_model(),
            }));
        };
        let (name, model) = choice.split_once(':').unwrap_or((choice, ""));
        if let Some(provider) = self.0.iter().find(|provider| provider.name == name) {
            let model = if model.is_empty() {
                provider.client.default_model()
            } else {
                model
            };
            return Ok(Some(Target { provider, model }));
        }
        if self.0.len() == 1 || choice == default.client.default_model() {
            return Ok(Some(Target {
                provider: default,
                model: choice,
            }));
        }
        let names: Vec<_> = self.0.iter().map(|provider| provider.name.as_str()).collect();
        Err(ErrorCode::InvalidSettings.with(message!(
            "provider_choice_unknown",
            choice = excerpt(choice),
            providers = names.join(", "),
            default_provider = default.name,
        )))
    }
}

impl Provider {
    pub fn new(name: &str, connection: Connection, price: Price) -> Result<Self> {
        Ok(Self {
            name: name.into(),
            client: Client::new(connection)?,
            price,
            outage: Mutex::default(),
        })
    }

    pub fn cost(&self, usage: TokenCount) -> f64 {
        let input_cost = usage.prompt_tokens as f64 * self.price.input;
        let output_cost = usage.completion_tokens as f64 * self.price.output;
        (input_cost + output_cost) / 1e6
    }

    /// Tells why it should not be called now. When a cooldown is over, one caller is let through to try it.
    pub fn outage(&self) -> Option<Error> {
        let mut outage = self.outage.lock();
        let outage = outage.as_mut()?;
        if outage.last_attempt.elapsed() >= outage.cooldown {
            outage.last_attempt = Instant::now();
            outage.cooldown = MAX_COOLDOWN.min(outage.cooldown * 2);
            return None;
        }
        let cause = &outage.cause;
        Some(cause.code.with(message!("provider_down", provider = self.name, cause)))
    }

    /// Only the failures that keep a user waiting start an outage, and a refusal comes at once.
    pub fn record_outcome(&self, outcome: &Result<()>) {
        let mut outage = self.outage.lock();
        match outcome {
            Err(cause) if matches!(cause.code, ErrorCode::ProviderTimeout | ErrorCode::ProviderUnreachable) => {
                if outage.is_none() {
                    let cause = cause.clone();
                    *outage = Some(Outage {
                        last_attempt: Instant::now(),
                        cooldown: FIRST_COOLDOWN,
                        cause,
                    });
                }
            }
            _ => *outage = None,
        }
    }

    /// Asks its default model for one word.
    pub async fn check(&self) -> Result<()> {
        let budget = Budget {
            context_tokens: 2048,
            reply_tokens: 512,
            margin: 0.0,
            history_messages: 0,
        };
        let input = PromptInput {
            system: "You check a connection.",
            request: "Say OK.",
            ..PromptInput::default()
        };
        let draft = compose(input, &budget)?.draft;
        let outcome = self.await_first_piece(&draft, budget.reply_tokens).await;
        self.record_outcome(&outcome);
        outcome
    }

    async fn await_first_piece(&self, draft: &PromptDraft, reply_tokens: usize) -> Result<()> {
        let parameters = Parameters::default();
        let model = self.client.default_model();
        let options = Options {
            model,
            parameters: &parameters,
            reply_tokens,
            hidden: None,
            max_silence: None,
        };
        let mut completion = self.client.complete(draft, options).await?;
        completion.next().await?;
        Ok(())
    }
}
