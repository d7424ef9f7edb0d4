/// What a chat template adds around each message.
const MESSAGE_OVERHEAD: usize = 4;

/// Counts with `cl100k_base`. It splits Russian finer than most newer tokenizers do, so it errs on the safe side.
pub fn count_tokens(text: &str) -> usize {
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
