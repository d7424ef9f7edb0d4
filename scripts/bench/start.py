"""From starting a process on an empty database to its first answer, and its resident memory then."""

import asyncio
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from bench.context import Context
from bench.table import Row, capped, figure
from harness.client import QUESTION, connect
from harness.processes import SCRIPTS, first_line, resident_mb, running
from harness.provider import REPLY, mock_provider
from harness.server import Server

CLINIC_QUESTION = "Сколько стоит поставить имплант?"
LONGEST_WAIT_FOR_VECTORS = 900
"""The first run fetches the model."""


def clinic(binary: Path, folder: Path, **variables: str) -> Server:
    shutil.copytree(SCRIPTS.parent / "crates/sufler/demo/clinic", folder / "assistants/clinic")
    return Server(binary, folder, **variables)


async def ask(server: Server, assistant: str, question: str) -> None:
    async with connect(server) as client:
        output, _ = await client.say(await client.new_chat(assistant), question)
    assert output["answer"] == REPLY or output["outcome"] == "answered", output


async def wait_for_vectors(server: Server) -> None:
    async with asyncio.timeout(LONGEST_WAIT_FOR_VECTORS), connect(server) as client:
        await client.wait_for_vectors()


def our_start(server: Server, assistant: str, question: str) -> tuple[float, float]:
    began = time.monotonic()
    with server:
        asyncio.run(ask(server, assistant, question))
        return time.monotonic() - began, resident_mb(server.process)


def their_start(url: str, database: Path) -> tuple[float, float]:
    began = time.monotonic()
    with running(sys.executable, "-m", "bench.langgraph_chat", url, database, QUESTION) as process:
        assert first_line(process) == REPLY
        return time.monotonic() - began, resident_mb(process)


def run(context: Context) -> Iterator[Row]:
    def medians(name: str, start: Callable[[Path], tuple[float, float]]) -> tuple[float, float]:
        """Seconds and megabytes. The first start, which fills the page cache, doesn't count."""
        starts = [start(context.folder / f"{name}-{n}") for n in range(1 + context.repeats)][1:]
        return median(seconds for seconds, _ in starts), median(memory for _, memory in starts)

    with mock_provider() as url:
        their_seconds, their_memory = medians("langgraph", lambda path: their_start(url, path))
        chat = medians("chat", lambda path: our_start(Server.for_chat(context.sufler, path, url), "chat", QUESTION))
    consult = medians("clinic", lambda path: our_start(clinic(context.sufler, path), "clinic", CLINIC_QUESTION))
    for name, (seconds, memory) in [("`chat`", chat), ("the demo clinic", consult)]:
        yield capped(f"start to first answer, {name}", "s", seconds, 0.3, ("LangGraph", their_seconds))
        yield capped(f"memory with no embedder, {name}", "MB", memory, 80, ("LangGraph", their_memory))

    with clinic(context.sufler, context.folder / "embedder", SUFLER_EMBEDDINGS="") as server:
        asyncio.run(wait_for_vectors(server))
        asyncio.run(ask(server, "clinic", CLINIC_QUESTION))
        yield capped("memory with the embedder, the demo clinic", "MB", resident_mb(server.process), 500)
        yield Row("the same, at its peak", figure(resident_mb(server.process, peak=True), "MB"))
