use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    sync::LazyLock,
};

use parking_lot::Mutex;

/// What a chat template adds around each message.
const MESSAGE_OVERHEAD: usize = 4;
const MOST_REMEMBERED: usize = 16_384;

/// Counts with `cl100k_base`. It splits Russian finer than most newer tokenizers do, so it errs on the safe side.
pub fn count_tokens(text: &str) -> usize {
    // Every turn counts the same instructions and history again. Only keyed hashes of the texts are kept.
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    static COUNTS: LazyLock<Mutex<HashMap<u64, usize>>> = LazyLock::new(Mutex::default);
    let hash = KEY.hash_one(text);
    if let Some(&tokens) = COUNTS.lock().get(&hash) {
        return tokens;
    }
    let tokens = count_afresh(text);
    let mut counts = COUNTS.lock();
    if counts.len() == MOST_REMEMBERED {
        counts.clear();
    }
    counts.insert(hash, tokens);
    tokens
}

fn count_afresh(text: &str) -> usize {
    // The tokenizer's regex can overflow its stack on a very long run of one character class.
    const STRETCH: usize = 8192;
    let tokenizer = tiktoken_rs::cl100k_base_singleton();
    let (mut rest, mut tokens) = (text, 0);
    while !rest.is_empty() {
        let (stretch, tail) = rest.split_at(rest.floor_char_boundary(STRETCH));
        tokens += tokenizer.count_ordinary(stretch);
        rest = tail;
    }
    tokens
}

pub(crate) fn message_tokens(content: &str) -> usize {
    count_tokens(content) + MESSAGE_OVERHEAD
}
