//! A sentence-transformers model from a folder.

use std::{fs, path::Path};

use serde::de::DeserializeOwned;
use serde_json::Value;
use sufler_domain::{Digest, Error, ErrorCode, Result, message};
use tokenizers::{Tokenizer, TruncationParams};

use crate::{
    bert::{Bert, Config},
    unreadable,
    weights::Weights,
};

const DEFAULT_TOKENS: usize = 128;
/// Enough to keep the matrix kernels busy, and few enough to stay in cache.
const TEXTS_A_PASS: usize = 8;

pub(crate) struct Local {
    tokenizer: Tokenizer,
    bert: Bert,
    /// Tells models apart by content, so that a moved folder keeps its stored vectors.
    pub(crate) fingerprint: String,
}

impl Local {
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let config: Config = read_json(&folder.join("config.json"))?;
        if config.model_type != "bert" {
            let file = folder.join("config.json").display().to_string();
            let message = message!("embedding_model_not_bert", file, model_type = config.model_type);
            return Err(ErrorCode::InvalidSettings.with(message));
        }
        let trained = read_json(&folder.join("sentence_bert_config.json"))
            .ok()
            .and_then(|own: Value| own["max_seq_length"].as_u64());
        let max_length = trained
            .map_or(DEFAULT_TOKENS, |tokens| tokens as usize)
            .min(config.max_position_embeddings);

        let path = folder.join("tokenizer.json");
        let mut tokenizer = Tokenizer::from_file(&path).map_err(|error| unreadable(&path, error))?;
        let truncation = TruncationParams {
            max_length,
            ..TruncationParams::default()
        };
        tokenizer
            .with_padding(None)
            .with_truncation(Some(truncation))
            .map_err(|error| unreadable(&path, error))?;

        let weights = Weights::open(&folder.join("model.safetensors"))?;
        let sample = format!(
            "{max_length} {:?}",
            weights.rows("encoder.layer.0.output.dense.bias", config.hidden_size, 0..1)?
        );
        Ok(Self {
            tokenizer,
            bert: Bert::load(config, weights)?,
            fingerprint: Digest::of(&sample).short(),
        })
    }

    pub(crate) fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        // Passes go one by one, each on all cores, so a query never waits behind a whole batch.
        // Inside the pool, no layer has to wake a thread and wait for it.
        let passes = texts
            .chunks(TEXTS_A_PASS)
            .map(|texts| rayon::scope(|_| self.pass(texts)));
        Ok(passes.collect::<Result<Vec<_>>>()?.concat())
    }

    fn pass(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let tokens = |text: &String| match self
            .tokenizer
            .encode_fast(text.as_str(), true)
            .map_err(Error::internal)?
            .get_ids()
        {
            [] => Ok(vec![0]),
            tokens => Ok(tokens.to_vec()),
        };
        self.bert.embed(&texts.iter().map(tokens).collect::<Result<Vec<_>>>()?)
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = fs::read(path).map_err(|error| unreadable(path, error))?;
    serde_json::from_slice(&bytes).map_err(|error| unreadable(path, error))
}
