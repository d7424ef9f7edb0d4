"""Calls to a server's API, over one connection that is kept alive."""

import asyncio
import itertools
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import Any

from harness.server import TOKEN, Server
from harness.wire import Wire

LONGEST_WAIT = 60
ORDERS = itertools.count(100_000)
QUESTION = "Сколько дней идёт доставка, и можно ли оплатить заказ при получении?"


class Refusal(Exception):
    def __init__(self, reply: dict[str, Any]) -> None:
        super().__init__(reply)
        self.reply, self.code = reply, reply["error"]["code"]


def new_question() -> str:
    """No two are the same, so nothing remembered of one helps with the next."""
    return f"Заказ {next(ORDERS)}. {QUESTION}"


def request(path: str, body: object = None, headers: str = "") -> bytes:
    """A POST, or a GET if there is no body. Any body but bytes goes as JSON."""
    if body is not None and not isinstance(body, bytes):
        body = json.dumps(body, ensure_ascii=False).encode()
    head = f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{headers}"
    return f"{head}Authorization: Bearer {TOKEN}\r\nContent-Length: {len(body or b'')}\r\n\r\n".encode() + (body or b"")


def file_form(name: str, text: str) -> tuple[bytes, str]:
    """Gives the body and the headers of an upload."""
    part = f'--edge\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n{text}\r\n--edge--\r\n'
    return part.encode(), "Content-Type: multipart/form-data; boundary=edge\r\n"


class Client(Wire):
    reply: asyncio.Future[bytes] | None = None

    def body_received(self, body: bytes) -> None:
        if self.reply and not self.reply.done():
            self.reply.set_result(body)

    def connection_lost(self, exc: Exception | None) -> None:
        if self.reply and not self.reply.done():
            self.reply.set_exception(ConnectionResetError("the server closed the connection"))

    async def call(self, path: str, body: object = None, headers: str = "") -> Any:
        if self.transport.is_closing():
            raise ConnectionResetError("the connection is closed")
        self.reply = asyncio.get_running_loop().create_future()
        self.transport.write(request(path, body, headers))
        async with asyncio.timeout(LONGEST_WAIT):
            reply = json.loads(await self.reply)
        if reply.get("error"):
            raise Refusal(reply)
        return reply

    async def new_chat(self, assistant: str = "chat") -> str:
        return str((await self.call("/api/chats", {"assistant": assistant}))["id"])

    async def wait_for_vectors(self) -> None:
        while (vectors := (await self.call("/api/assistants"))["vectors"])["state"] in ("loading", "embedding"):
            await asyncio.sleep(0.2)
        assert vectors["state"] == "ready", vectors

    async def say(self, chat: str, text: str = QUESTION) -> tuple[Any, float]:
        """The turn's output, and the milliseconds that it took."""
        began = time.perf_counter()
        turn = await self.call(f"/api/chats/{chat}/messages", {"text": text})
        took = (time.perf_counter() - began) * 1000
        assert turn["status"] == "complete", turn
        return turn["output"], took

    async def converse(self, turns: int) -> list[float]:
        """The milliseconds of each turn of a new chat."""
        chat = await self.new_chat()
        return [(await self.say(chat, new_question()))[1] for _ in range(turns)]


@asynccontextmanager
async def connect(server: Server) -> AsyncIterator[Client]:
    if server.port is None:
        raise ConnectionRefusedError("the server is down")
    transport, client = await asyncio.get_running_loop().create_connection(Client, "127.0.0.1", server.port)
    with closing(transport):
        yield client
