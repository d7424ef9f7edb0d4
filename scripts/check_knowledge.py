"""Checks that an upload or an attachment costs about the same in many files as in few, and a restart parses none."""

import argparse
import asyncio
import itertools
import random
import re
import sys
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from harness.client import Client, connect, file_form
from harness.processes import SCRIPTS, resident_mb, scratch
from harness.server import TOKEN, Server

MAX_SLOWDOWN = 3
NOISE = 1.15
"""Two medians of the same work differ by less than this."""
FEW_FILES = 100
CHATS = 50
TURNS_A_CHAT = 3
ROUNDS = 3
ASSISTANT = "base"
CLINIC = SCRIPTS.parent / "crates/sufler/demo/clinic/knowledge"
CODES = itertools.count(700_000)


@dataclass
class Note:
    """A small file, and a question that only it answers."""

    code: int

    @property
    def question(self) -> str:
        return f"Какую скидку даёт купон {self.code}?"

    async def upload(self, client: Client, owner_path: str) -> None:
        text = f"# Купон {self.code}\n\nКупон {self.code} даёт скидку 7 %.\n"
        await client.call(f"{owner_path}/documents", *file_form(f"{self.code}.md", text))

    async def ask(self, client: Client, chat: str) -> float:
        """Gives the milliseconds of a turn, which must find this file."""
        output, took = await client.say(chat, self.question)
        assert f"{self.code}.md" in str(output), output
        return took


def server_with_files(binary: Path, folder: Path, count: int, embeddings: str) -> Server:
    """Its files are copies of the demo clinic's, and no two share a paragraph."""
    server = Server(binary, folder, SUFLER_EMBEDDINGS=embeddings)
    knowledge = server.add_assistant(ASSISTANT, "skills = ['consult']") / "knowledge"
    knowledge.mkdir()
    for number, source in zip(range(count), itertools.cycle(sorted(CLINIC.iterdir()))):
        text = re.sub(r"\.$", f" {number}.", source.read_text(encoding="utf-8"), flags=re.MULTILINE)
        (knowledge / f"{number}-{source.name}").write_text(text, encoding="utf-8")
    return server


def files_parsed(server: Server) -> int:
    request = urllib.request.Request(f"http://127.0.0.1:{server.port}/metrics")
    request.add_header("Authorization", f"Bearer {TOKEN}")
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return int(re.findall(r"^sufler_files_parsed_total (\d+)", reply.read().decode(), re.MULTILINE)[0])


async def wait_for_vectors(server: Server) -> None:
    async with connect(server) as client:
        await client.wait_for_vectors()


async def upload_and_ask(server: Server, is_attachment: bool) -> float:
    note = Note(next(CODES))
    async with connect(server) as client:
        chat = await client.new_chat(ASSISTANT)
        began = time.perf_counter()
        await note.upload(client, f"/api/chats/{chat}" if is_attachment else f"/api/assistants/{ASSISTANT}")
        await note.ask(client, chat)
        return (time.perf_counter() - began) * 1000


async def race(servers: list[Server], is_attachment: bool, samples: int) -> list[float]:
    """Gives each server's median. They take turns, so that noise hits all alike."""
    times: dict[Server, list[float]] = {server: [] for server in servers}
    for _ in range(samples):
        for server in random.sample(servers, len(servers)):
            times[server].append(await upload_and_ask(server, is_attachment))
    return [median(own) for own in times.values()]


async def chat_with_attachment(client: Client) -> tuple[str, Note]:
    chat = await client.new_chat(ASSISTANT)
    note = Note(next(CODES))
    await note.upload(client, f"/api/chats/{chat}")
    return chat, note


async def turns_with_attachments(server: Server) -> tuple[float, float]:
    """Gives the median turn when chats with attachments talk one after another, and when they all take turns."""
    alone, among_many = [], []
    async with connect(server) as client:
        for _ in range(ROUNDS):
            for _ in range(CHATS):
                chat, note = await chat_with_attachment(client)
                for _ in range(TURNS_A_CHAT):
                    alone.append(await note.ask(client, chat))

            chats = [await chat_with_attachment(client) for _ in range(CHATS)]
            for _ in range(TURNS_A_CHAT):
                for chat, note in chats:
                    among_many.append(await note.ask(client, chat))
    return median(alone), median(among_many)


async def first_answer(server: Server) -> None:
    async with connect(server) as client:
        await client.say(await client.new_chat(ASSISTANT), "Сколько стоит чистка?")


def timed_start(server: Server) -> float:
    """Starts the server, and gives the seconds until its first answer."""
    began = time.perf_counter()
    server.start()
    asyncio.run(first_answer(server))
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--samples", type=int, default=60)
    parser.add_argument("--vectors", action="store_true", help="use the default embedding model, and wait for it")
    options = parser.parse_args()
    embeddings = "" if options.vectors else "off"

    failures = []
    with scratch() as folder:
        few = server_with_files(options.binary, folder / "few", FEW_FILES, embeddings)
        many = server_with_files(options.binary, folder / "many", options.files, embeddings)
        try:
            few.start()
            seconds = timed_start(many)
            print(f"A first start on {options.files:,} files: {seconds:.2f} s, {files_parsed(many):,} parsed.")
            if options.vectors:
                asyncio.run(wait_for_vectors(few))
                asyncio.run(wait_for_vectors(many))

            for name, is_attachment in [("An upload", False), ("An attachment", True)]:
                in_few, in_many = asyncio.run(race([few, many], is_attachment, options.samples))
                print(f"{name} and the next answer: {in_few:.1f} ms in {FEW_FILES} files, {in_many:.1f} ms in many.")
                if in_many > MAX_SLOWDOWN * in_few:
                    failures.append(f"{name} is over {MAX_SLOWDOWN}× slower in many files.")

            before = resident_mb(many.process)
            alone, among_many = asyncio.run(turns_with_attachments(many))
            print(f"A turn with an attachment: {alone:.1f} ms in one chat, {among_many:.1f} ms in {CHATS}.")
            print(f"Memory: {before:.0f} MB before those chats, {resident_mb(many.process):.0f} MB after.")
            if among_many > NOISE * alone:
                failures.append("Many chats with attachments cost more a turn than one.")

            many.kill()
            seconds = timed_start(many)
            print(f"A restart: {seconds:.2f} s, {files_parsed(many):,} parsed.")
            if files_parsed(many):
                failures.append("A restart parsed files that had not changed.")
        finally:
            few.kill()
            many.kill()
    sys.exit(" ".join(failures) or None)


if __name__ == "__main__":
    main()
