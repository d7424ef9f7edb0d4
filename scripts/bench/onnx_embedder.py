"""The embedding model as an fp32 ONNX graph, run by onnxruntime."""

from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnxruntime.transformers.optimizer import optimize_model
from tokenizers import Tokenizer
from transformers import AutoModel

from bench.timing import CORES

INPUTS = ["input_ids", "attention_mask", "token_type_ids"]


class States(torch.nn.Module):  # type: ignore[misc]
    """The exporter passes every argument by position, which the model itself doesn't take."""

    def __init__(self, bert: Any) -> None:
        super().__init__()
        self.bert = bert

    def forward(self, *inputs: Any) -> Any:
        return self.bert(**dict(zip(INPUTS, inputs))).last_hidden_state


def export(model: str, path: Path) -> None:
    """With the fusions of onnxruntime's own optimiser for BERT."""
    bert = AutoModel.from_pretrained(model, attn_implementation="eager").eval()
    example = tuple(torch.ones(2, 8, dtype=torch.int64) for _ in INPUTS)
    axes = {name: {0: "batch", 1: "tokens"} for name in [*INPUTS, "states"]}
    torch.onnx.export(
        States(bert).eval(), example, path, input_names=INPUTS, output_names=["states"], dynamic_axes=axes, dynamo=False
    )
    sizes = {"num_heads": bert.config.num_attention_heads, "hidden_size": bert.config.hidden_size}
    optimize_model(str(path), "bert", **sizes).save_model_to_file(str(path))


class OnnxEmbedder:
    def __init__(self, graph: Path, tokenizer_json: str, most_tokens: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = CORES
        self.session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self.tokenizer = Tokenizer.from_str(tokenizer_json)
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(most_tokens)

    def encode(self, texts: list[str], batch_size: int) -> Any:
        """Unit vectors. Texts of like length share a batch, so little work goes into padding."""
        tokens = [encoding.ids for encoding in self.tokenizer.encode_batch_fast(texts)]
        order = np.argsort([len(ids) for ids in tokens])
        batches = [[tokens[n] for n in order[at : at + batch_size]] for at in range(0, len(texts), batch_size)]
        sums = np.concatenate([self.pool(batch) for batch in batches])[np.argsort(order)]
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    def pool(self, batch: list[list[int]]) -> Any:
        ids, mask, types = np.zeros((3, len(batch), max(map(len, batch))), dtype=np.int64)
        for row, tokens in enumerate(batch):
            ids[row, : len(tokens)], mask[row, : len(tokens)] = tokens, 1
        (states,) = self.session.run(["states"], dict(zip(INPUTS, [ids, mask, types])))
        return np.einsum("bth,bt->bh", states, mask.astype(np.float32))
