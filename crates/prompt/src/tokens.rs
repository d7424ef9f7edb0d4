//! Counts the tokens of a text.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    sync::LazyLock,
};

use parking_lot::Mutex;

/// A chat template adds this many tokens around each message.
const MESSAGE_OVERHEAD: usize = 4;
const MAX_CACHED_COUNTS: usize = 16_384;

/// Counts with `cl100k_base`. It splits Russian finer than most newer tokenizers do, so it errs on the safe side.
pub fn count_tokens(text: &str) -> usize {
    // Every turn counts the same instructions and history again. Only keyed hashes of the texts are kept.
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    static COUNTS: LazyLock<Mutex<HashMap<u64, usize>>> = LazyLock::new(Mutex::default);
    let hash = KEY.hash_one(text);
    if let Some(&tokens) = COUNTS.lock().get(&hash) {
        return tokens;
    }
    let tokens = count_uncached(text);
    let mut counts = COUNTS.lock();
    if counts.len() == MAX_CACHED_COUNTS {
        counts.clear();
    }
    counts.insert(hash, tokens);
    tokens
}

fn count_uncached(text: &str) -> usize {
    // The tokenizer's regex can overflow its stack on a very long run of one character class.
    const MAX_CHUNK_BYTES: usize = 8192;
    let tokenizer = tiktoken_rs::cl100k_base_singleton();
    let mut remaining = text;
    let mut tokens = 0;
    while !remaining.is_empty() {
        let (chunk, tail) = remaining.split_at(remaining.floor_char_boundary(MAX_CHUNK_BYTES));
        tokens += tokenizer.count_ordinary(chunk);
        remaining = tail;
    }
    tokens
}

pub(crate) fn message_tokens(content: &str) -> usize {
    count_tokens(content) + MESSAGE_OVERHEAD
}
