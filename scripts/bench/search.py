"""Search in made-up sections, with the query's embedding apart: against bm25s plus FAISS, fused by rank."""

import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from statistics import median
from typing import Any

import bm25s
import faiss
import numpy as np
import Stemmer

from bench import texts
from bench.context import Context
from bench.table import Row, capped, versus
from bench.timing import CORES, warm_times

DIMENSIONS = 384
CANDIDATES = 50
HNSW_BUILD_SECONDS = 60


def made_up_sections(count: int) -> list[dict[str, str]]:
    """The knowledge bases' words, in their real order of frequency, drawn by Zipf's law."""
    corpus = " ".join(passage.text for passage in texts.passages(texts.bases())).lower()
    words = [word for word, _ in Counter(re.findall("[а-яё]+", corpus)).most_common()]
    weights, chance = list(accumulate(1 / rank for rank in range(1, len(words) + 1))), random.Random(1)

    def phrase(least: int, most: int) -> str:
        return " ".join(chance.choices(words, cum_weights=weights, k=chance.randint(least, most))).capitalize()

    return [
        {"heading": phrase(2, 4), "text": " ".join(f"{phrase(7, 14)}." for _ in range(chance.randint(2, 4)))}
        for _ in range(count)
    ]


def made_up_vectors(count: int) -> Any:
    vectors = np.random.default_rng(count).standard_normal((count, DIMENSIONS), dtype=np.float32)
    faiss.normalize_L2(vectors)
    return vectors


def exact_indexes(vectors: Any) -> list[Any]:
    """A plain index, and one with a shard for each core, which is how FAISS spreads a single query."""
    plain, sharded = faiss.IndexFlatIP(DIMENSIONS), faiss.IndexShards(DIMENSIONS, True)
    for _ in range(CORES):
        sharded.add_shard(faiss.IndexFlatIP(DIMENSIONS))
    plain.add(vectors)
    sharded.add(vectors)
    return [plain, sharded]


def hnsw_index(vectors: Any) -> Any:
    """None as soon as it is plain that the build would take too long."""
    index, began = faiss.IndexHNSWFlat(DIMENSIONS, 16, faiss.METRIC_INNER_PRODUCT), time.monotonic()
    index.hnsw.efSearch = 2 * CANDIDATES
    for part in np.array_split(vectors, 10):
        index.add(part)
        if (time.monotonic() - began) / index.ntotal * len(vectors) > HNSW_BUILD_SECONDS:
            return None
    return index


class Peer:
    def __init__(self, sections: list[dict[str, str]]) -> None:
        self.tokenizer = bm25s.tokenization.Tokenizer(stopwords="ru", stemmer=Stemmer.Stemmer("russian"))
        corpus = [f"{section['heading']}. {section['text']}" for section in sections]
        self.words = bm25s.BM25()
        self.words.index(self.tokenizer.tokenize(corpus, return_as="tuple", show_progress=False), show_progress=False)

    def search(self, query: str, vector: Any, index: Any) -> list[tuple[int, float]]:
        tokens = self.tokenizer.tokenize([query], update_vocab=False, show_progress=False)
        by_words = self.words.retrieve(tokens, k=CANDIDATES, show_progress=False).documents[0]
        by_meaning = index.search(vector[None], CANDIDATES)[1][0]
        scores: dict[int, float] = {}
        for ranking in (by_words, by_meaning):
            for rank, section in enumerate(ranking.tolist()):
                scores[section] = scores.get(section, 0) + 1 / (60 + rank)
        return sorted(scores.items(), key=lambda hit: -hit[1])[:10]

    def median_ms(self, queries: list[str], index: Any) -> float:
        pairs = list(zip(queries, made_up_vectors(len(queries))))
        return median(warm_times(lambda pair: self.search(pair[0], pair[1], index), pairs))


def run(context: Context) -> Iterator[Row]:
    queries = [question.text for question in texts.questions(texts.bases())][: context.queries]
    embedding_ms = context.evaluate("time-embedding", queries=queries, passages=queries[:1])["queryMs"]
    largest = made_up_sections(max(context.sections))
    for count in sorted(context.sections):
        is_largest, sections, vectors = count == len(largest), largest[:count], made_up_vectors(count)
        ours = context.evaluate("time-search", sections=sections, queries=queries)
        work, our_ms, peer = f"search in {count:,} sections", median(ours["queryMs"]), Peer(sections)
        exact_ms = min(peer.median_ms(queries, index) for index in exact_indexes(vectors))
        title = f"{work} ({ours['vectors']:,} vectors in Sufler), median"
        yield versus(title, "ms", our_ms, "bm25s and exact FAISS", exact_ms, 1 if is_largest else None)
        if is_largest:
            if hnsw := hnsw_index(vectors):
                yield versus(title, "ms", our_ms, "bm25s and approximate FAISS (HNSW)", peer.median_ms(queries, hnsw))
            p95 = np.percentile(ours["queryMs"], 95) + np.percentile(embedding_ms, 95)
            yield capped(f"{work}: its p95, plus that of embedding the query", "ms", float(p95), 150)
