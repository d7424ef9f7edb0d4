"""Checks that a turn costs about the same in a long chat and in a large database, and that storage grows linearly."""

import argparse
import asyncio
import os
import random
import re
import sqlite3
import sys
import time
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from statistics import median

from harness.client import connect
from harness.processes import scratch
from harness.provider import mock_provider
from harness.server import Server

MOST_SLOWDOWN = 2
MOST_STEEPENING = 1.25
STAGES = 5
TURNS_A_CHAT = 10
TABLES = ["chats", "branches", "messages", "variants", "timeline", "runs", "generations"]
ID = re.compile(r"\b(chat|br|msg|var|run)_([0-9a-f]{32})\b")
TICK_MS = 16**3
"""A UUIDv7 starts with 12 hex digits of time. A copy has its own first nine, and numbers its ids in the rest."""


def database(server: Server) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(server.folder / "sufler.db"))


def stored_bytes(server: Server) -> int:
    with database(server) as db:
        pages = "pragma_page_count, pragma_freelist_count, pragma_page_size"
        return int(db.execute(f"SELECT (page_count - freelist_count) * page_size FROM {pages}").fetchone()[0])


def multiply(server: Server, copies: int) -> int:
    """Copies a stopped server's chat into the past, with fresh ids. Returns how many messages there are then."""
    with database(server) as db, db:
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000")
        originals = {table: db.execute(f"SELECT * FROM {table}").fetchall() for table in TABLES}
        uuids = sorted({uuid for _, uuid in ID.findall(str(originals))})

        def blank(cell: object) -> object:
            if not isinstance(cell, str):
                return cell
            return ID.sub(lambda found: f"{found[1]}_<tick>{uuids.index(found[2]):03x}{found[2][12:]}", cell)

        def copied(column: str, sample: object) -> str:
            if column.endswith("_at"):
                return f"{column} - age * {TICK_MS * 1000}"
            return f"replace({column}, '<tick>', tick)" if isinstance(sample, str) else column

        now = int(uuids[0][:9], 16)
        db.execute("CREATE TEMP TABLE ticks (age, tick)")
        db.executemany("INSERT INTO ticks VALUES (?, ?)", ((age, f"{now - age:09x}") for age in range(copies, 0, -1)))
        for table, rows in originals.items():
            columns = [column[1] for column in db.execute(f"PRAGMA table_info({table})")]
            db.execute(f"CREATE TEMP TABLE blank_{table} AS SELECT * FROM {table} WHERE 0")
            marks = ", ".join("?" * len(columns))
            db.executemany(f"INSERT INTO blank_{table} VALUES ({marks})", ([*map(blank, row)] for row in rows))
            cells = ", ".join(map(copied, columns, rows[-1]))
            db.execute(f"INSERT INTO {table} SELECT {cells} FROM ticks CROSS JOIN blank_{table}")
        return int(db.execute("SELECT count(*) FROM messages").fetchone()[0])


async def fill(server: Server, messages: int) -> int:
    with server:
        async with connect(server) as client:
            await client.converse(TURNS_A_CHAT)
    return multiply(server, messages // (2 * TURNS_A_CHAT))


async def lengthen(server: Server, messages: int) -> tuple[str, list[float]]:
    """A long chat, and the bytes that a message added in each stage of it but the first, where its history fills up."""
    turns, sizes = messages // 2 // STAGES, []
    async with connect(server) as client:
        chat = await client.new_chat()
        for _ in range(STAGES):
            for _ in range(turns):
                await client.say(chat)
            sizes.append(stored_bytes(server))
    return chat, [(after - before) / (2 * turns) for before, after in pairwise(sizes)]


async def race(cases: list[tuple[Server, str | None]], samples: int) -> list[float]:
    """Each case's median turn, in its chat or else in a new one. They take turns, so noise hits all alike."""
    times: list[list[float]] = [[] for _ in cases]
    for _ in range(samples):
        for (server, chat), own in random.sample(list(zip(cases, times)), len(cases)):
            async with connect(server) as client:
                # Every case opens a chat, so that each finds its server and its connection equally awake.
                fresh = await client.new_chat()
                own.append((await client.say(chat or fresh))[1])
    return [median(own) for own in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--chat-messages", type=int, default=5000)
    parser.add_argument("--database-messages", type=int, default=1_000_000)
    parser.add_argument("--samples", type=int, default=300)
    options = parser.parse_args()
    if options.chat_messages < 500:
        parser.error("--chat-messages must be at least 500, so that the first stage fills the prompt's history")

    with scratch() as folder, mock_provider() as url:
        new, long, large = (Server.for_chat(options.binary, folder / name, url) for name in ["new", "long", "large"])
        began = time.monotonic()
        messages = asyncio.run(fill(large, options.database_messages))
        # Otherwise the kernel would be writing the copies out while the turns wait for the same disk.
        with (large.folder / "sufler.db").open("rb") as file:
            os.fsync(file)
        print(
            f"Filled {messages:,} messages, {stored_bytes(large) / 1e6:,.0f} MB, in {time.monotonic() - began:.0f} s."
        )
        with new, long, large:
            chat, slopes = asyncio.run(lengthen(long, options.chat_messages))
            base, in_long, in_large = asyncio.run(race([(new, None), (long, chat), (large, None)], options.samples))

    print(f"A turn in a new chat and a new database: {base:.2f} ms at the median.")
    print(f"In a chat of {options.chat_messages:,} messages: {in_long:.2f} ms ({in_long / base:.2f}×).")
    print(f"In a database of {messages:,} messages: {in_large:.2f} ms ({in_large / base:.2f}×).")
    print(f"Bytes a message, as the chat grows: {', '.join(f'{slope:,.0f}' for slope in slopes)}.")
    failures = {
        f"A long chat is over {MOST_SLOWDOWN}× slower.": in_long > MOST_SLOWDOWN * base,
        f"A large database is over {MOST_SLOWDOWN}× slower.": in_large > MOST_SLOWDOWN * base,
        "The database grows faster than the chat.": slopes[-1] > MOST_STEEPENING * slopes[0],
    }
    sys.exit(" ".join(failure for failure, happened in failures.items() if happened) or None)


if __name__ == "__main__":
    main()
