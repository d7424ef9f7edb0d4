//! Questions and answers that stand under the bare labels «Вопрос» and «Ответ».

use sufler_tables::{VOCABULARY, WordList};

use crate::Block;

pub(crate) fn gather(blocks: Vec<Block>) -> Vec<Block> {
    let mut gathered = Vec::with_capacity(blocks.len());
    let mut blocks = blocks.into_iter().peekable();
    while let Some(block) = blocks.next() {
        let question = match &gathered[..] {
            [.., label, Block::Text(text) | Block::Heading { text, .. }]
                if is_label(label, &VOCABULARY.question) && is_label(&block, &VOCABULARY.answer) =>
            {
                text.clone()
            }
            _ => {
                gathered.push(block);
                continue;
            }
        };
        let mut lines = Vec::new();
        let is_answer = |next: &Block| matches!(next, Block::Text(_)) && !is_label(next, &VOCABULARY.question);
        while let Some(Block::Text(line)) = blocks.next_if(is_answer) {
            lines.push(line);
        }
        if lines.is_empty() {
            gathered.push(block);
            continue;
        }
        gathered.truncate(gathered.len() - 2);
        gathered.push(Block::Entry {
            question,
            answer: lines.join("\n"),
        });
    }
    gathered
}

fn is_label(block: &Block, words: &WordList) -> bool {
    matches!(block, Block::Text(text) | Block::Heading { text, .. } if words.is_all_of(text))
}
