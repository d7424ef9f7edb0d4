"""Embedding a query, and many passages: against sentence-transformers and onnxruntime, all on the CPU."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from statistics import mean, median
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from bench import texts
from bench.context import Context
from bench.onnx_embedder import OnnxEmbedder, export
from bench.table import Row, versus
from bench.timing import CORES, milliseconds, warm_times

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BATCH_SIZES = [8, 32]
MOST_NDCG_GAP = 0.005


def measure(encode: Callable[..., Any], queries: list[str], passages: list[str]) -> tuple[float, float]:
    """A query's median milliseconds, and passages a second at the better batch size."""
    query_ms = median(warm_times(lambda query: encode([query], batch_size=1), queries))
    fastest = min(milliseconds(partial(encode, batch_size=size), passages) for size in BATCH_SIZES)
    return query_ms, len(passages) / fastest * 1000


def ndcg(questions: list[texts.Text], passages: list[texts.Text], vectors: Any) -> float:
    """nDCG@10 of the files of each question's own base, ranked by their best passage. The questions' vectors lead."""

    def of_one(question: texts.Text, cosines: Any) -> float:
        ranked = (passages[n] for n in np.argsort(-cosines))
        files = list(dict.fromkeys(passage.documents[0] for passage in ranked if passage.base == question.base))
        gains = [1 / math.log2(rank + 2) for rank in range(10)]
        found = sum(gain for gain, file in zip(gains, files) if file in question.documents)
        return found / sum(gains[: len(question.documents)])

    return mean(map(of_one, questions, vectors[: len(questions)] @ vectors[len(questions) :].T))


def run(context: Context) -> Iterator[Row]:
    bases = texts.bases()[: context.bases]
    labelled = texts.questions(bases), texts.passages(bases)
    queries, passages = ([each.text for each in group] for group in labelled)
    ours = context.evaluate("time-embedding", queries=queries, passages=passages)
    our_ms, our_rate = median(ours["queryMs"]), ours["passagesPerSecond"]
    our_vectors = np.array(ours["queries"] + ours["passages"])

    torch.set_num_threads(CORES)
    model = SentenceTransformer(MODEL, device="cpu")
    their_vectors = model.encode(queries + passages, normalize_embeddings=True)
    graph = context.cached("embedder.onnx", partial(export, MODEL))
    onnx = OnnxEmbedder(graph, model.tokenizer.backend_tokenizer.to_str(), model.max_seq_length)
    sample = onnx.encode(passages[:16], batch_size=8)
    assert np.allclose(sample, their_vectors[len(queries) :][:16], atol=1e-3), "the exported graph is another model"

    for peer, encode, goal in [("sentence-transformers", model.encode, 1), ("onnxruntime fp32", onnx.encode, 0.7)]:
        query_ms, rate = measure(encode, queries, passages)
        yield versus("embedding a query, median", "ms", our_ms, peer, query_ms, goal)
        yield versus(f"embedding {len(passages)} passages", "/s", our_rate, peer, rate, goal)

    our_ndcg, their_ndcg = ndcg(*labelled, our_vectors), ndcg(*labelled, their_vectors)
    yield Row(
        f"nDCG@10 by vectors alone, {len(queries)} questions",
        f"{our_ndcg:.4f}",
        f"{their_ndcg:.4f}, sentence-transformers",
        goal=f"within {MOST_NDCG_GAP}",
        met=abs(our_ndcg - their_ndcg) <= MOST_NDCG_GAP,
    )
    yield Row(
        "the least cosine with sentence-transformers' vector", f"{(our_vectors * their_vectors).sum(1).min():.6f}"
    )
