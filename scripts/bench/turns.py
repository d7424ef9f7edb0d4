"""Durably stored `chat` turns against an instant provider: Sufler over HTTP, and LangGraph in-process."""

import asyncio
import multiprocessing
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from statistics import median

from bench.context import Context
from bench.langgraph_chat import Program
from bench.table import Row, figure, versus
from bench.timing import CORES, milliseconds
from harness.client import connect, new_question
from harness.processes import cpu_seconds
from harness.provider import mock_provider
from harness.server import Server

TURNS_A_CHAT = 10
AT_ONCE = 32
LONGER = 15
"""Sufler holds this many times more chats at once, so that its measurement lasts about as long as the peer's."""


async def our_turns(server: Server, clients: int, chats_each: int) -> list[float]:
    async def talk() -> list[float]:
        async with connect(server) as client:
            return [took for _ in range(chats_each) for took in await client.converse(TURNS_A_CHAT)]

    return [took for times in await asyncio.gather(*(talk() for _ in range(clients))) for took in times]


def their_chat(program: Program) -> list[float]:
    say = program.new_chat()
    return [milliseconds(say, new_question()) for _ in range(TURNS_A_CHAT)]


def their_worker(url: str, database: str, threads: int, chats: int) -> tuple[float, float]:
    """When it began, once warm, and when it ended."""
    program = Program(url, database)
    their_chat(program)
    with ThreadPoolExecutor(threads) as pool:
        began = time.monotonic()
        list(pool.map(their_chat, [program] * chats))
        return began, time.monotonic()


def their_rate(url: str, database: str, processes: int, chats: int) -> float:
    share = max(1, chats // processes)
    work = partial(their_worker, url, database, AT_ONCE // processes)
    with ProcessPoolExecutor(processes, multiprocessing.get_context("fork")) as pool:
        starts, ends = zip(*pool.map(work, [share] * processes))
    return float(processes * share * TURNS_A_CHAT / (max(ends) - min(starts)))


def run(context: Context) -> Iterator[Row]:
    database = str(context.folder / "langgraph.db")
    with mock_provider() as url, Server.for_chat(context.sufler, context.folder / "sufler", url) as server:
        # These come first, because a process can't be forked safely once it holds the database.
        their_rates = {count: their_rate(url, database, count, context.chats) for count in sorted({1, min(CORES, 8)})}
        chats_each = max(1, context.chats * LONGER // AT_ONCE)
        asyncio.run(our_turns(server, AT_ONCE, 1))
        began, cpu_before = time.monotonic(), cpu_seconds(server.process)
        turns = len(asyncio.run(our_turns(server, AT_ONCE, chats_each)))
        our_rate, cpu = turns / (time.monotonic() - began), cpu_seconds(server.process) - cpu_before

        program, ours, theirs = Program(url, database), [], []
        their_chat(program)
        # The two alternate, so that noise hits both alike.
        for _ in range(context.chats):
            ours += asyncio.run(our_turns(server, 1, 1))
            theirs += their_chat(program)

    yield versus("a `chat` turn, median", "ms", median(ours), "LangGraph", median(theirs), 4)
    for count, rate in their_rates.items():
        peer = "LangGraph in one process" if count == 1 else f"LangGraph in {count} processes"
        yield versus(f"turns at {AT_ONCE} chats", "/s", our_rate, peer, rate, 15)
    yield Row(f"the server's CPU time for a turn, at {AT_ONCE} chats", figure(cpu / turns * 1000, "ms"))
