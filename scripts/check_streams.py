"""Keeps many streams open against a slow provider: memory must stay flat, and deaf clients must stall no one."""

import argparse
import asyncio
import resource
import socket
import sys
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from harness.client import LONGEST_WAIT, QUESTION, connect, request
from harness.processes import resident_mb, scratch
from harness.provider import PAUSE, mock_provider
from harness.server import Server

MOST_GROWTH = 1.1
LEAST_OPEN = 0.95
WORST_TURN_MS = 2000


def stream_request(chat: str) -> bytes:
    headers = "Accept: text/event-stream\r\nConnection: close\r\n"
    return request(f"/api/chats/{chat}/messages", {"text": QUESTION}, headers)


@dataclass
class Load:
    server: Server
    open: int = 0
    ended: int = 0
    turn_ms: list[float] = field(default_factory=list)
    open_samples: list[int] = field(default_factory=list)
    memory_samples: list[float] = field(default_factory=list)

    async def new_chat(self, assistant: str) -> str:
        async with connect(self.server) as client:
            return await client.new_chat(assistant)

    async def keep_streaming(self, delay: float, longest: float) -> None:
        await asyncio.sleep(delay)
        while True:
            chat = await self.new_chat("slow")
            reader, writer = await asyncio.open_connection("127.0.0.1", self.server.port)
            with closing(writer):
                writer.write(stream_request(chat))
                async with asyncio.timeout(longest):
                    await reader.readuntil(b"event: start")
                    self.open += 1
                    events = await reader.read()
            assert b"event: done" in events and b'"status":"complete"' in events, events[-1000:]
            self.open -= 1
            self.ended += 1

    async def stall(self, sockets: ExitStack) -> str:
        """Asks for a reply that is larger than the kernel's buffers, and never reads it. Returns the chat."""
        chat, deaf = await self.new_chat("large"), sockets.enter_context(socket.socket())
        deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        deaf.connect(("127.0.0.1", self.server.port))
        deaf.sendall(stream_request(chat))
        return chat

    async def keep_talking(self) -> None:
        async with connect(self.server) as client:
            while True:
                self.turn_ms += await client.converse(1)
                await asyncio.sleep(0.5)

    async def run(self, streams: int, deaf_clients: int, seconds: int, stream_seconds: float) -> None:
        """The first third of the time is warm-up: the streams open, and then the deaf clients come."""
        with ExitStack() as sockets:
            async with asyncio.TaskGroup() as tasks:
                ramp, longest = seconds / 10, 2 * stream_seconds + LONGEST_WAIT
                endless = [tasks.create_task(self.keep_streaming(ramp * n / streams, longest)) for n in range(streams)]
                endless.append(tasks.create_task(self.keep_talking()))
                warm_up = tasks.create_task(asyncio.sleep(seconds / 3))
                await asyncio.sleep(ramp)
                unread = []
                for _ in range(deaf_clients):
                    unread.append(await self.stall(sockets))
                    await asyncio.sleep(ramp / deaf_clients)
                await warm_up
                for _ in range(seconds * 2 // 3):
                    await asyncio.sleep(1)
                    self.open_samples.append(self.open)
                    self.memory_samples.append(resident_mb(self.server.process))
                for task in endless:
                    task.cancel()
            async with connect(self.server) as client:
                for chat in unread:
                    reply = (await client.call(f"/api/chats/{chat}/messages"))["messages"][-1]["variants"][0]
                    assert reply["status"] == "complete", f"a reply that no one read is {reply['status']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--streams", type=int, default=1000)
    parser.add_argument("--deaf", type=int, default=8, help="clients that never read their reply")
    parser.add_argument("--seconds", type=int, default=600, help="a stream lasts about a tenth of this")
    options = parser.parse_args()
    if options.seconds < 15:
        parser.error("--seconds must be at least 15")

    # The server inherits this, and holds two sockets for each stream.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    words = max(2, options.seconds // 10 // PAUSE)
    with scratch() as folder, mock_provider() as url:
        load = Load(Server.for_chat(options.binary, folder, url))
        for name, model in [("slow", f"slow-{words}"), ("large", "large")]:
            load.server.add_assistant(name, f"skills = ['chat']\n[profile]\nmodel = '{model}'")
        with load.server:
            asyncio.run(load.run(options.streams, options.deaf, options.seconds, words * PAUSE))

    quarter = len(load.memory_samples) // 4
    memory = [median(load.memory_samples[n * quarter :][:quarter]) for n in range(4)]
    growth, usually_open, worst = memory[-1] / memory[0], median(load.open_samples), max(load.turn_ms)
    print(f"Streams: {usually_open:.0f} open at the median, never under {min(load.open_samples)}; {load.ended} ended.")
    print(f"Memory after warm-up, by quarters: {', '.join(f'{mb:.1f}' for mb in memory)} MB ({growth:.2f}×).")
    print(f"{len(load.turn_ms)} ordinary turns beside {options.deaf} deaf clients:", end=" ")
    print(f"{median(load.turn_ms):.1f} ms at the median, {worst:.0f} ms at worst.")
    failures = {
        "Too few streams were open.": usually_open < LEAST_OPEN * options.streams,
        f"Memory grew more than {MOST_GROWTH}×.": growth > MOST_GROWTH,
        f"An ordinary turn took over {WORST_TURN_MS} ms.": worst > WORST_TURN_MS,
    }
    sys.exit(" ".join(failure for failure, happened in failures.items() if happened) or None)


if __name__ == "__main__":
    main()
