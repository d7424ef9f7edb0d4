"""A mock OpenAI-style provider on loopback, in a process of its own. The model's name says how it answers:

instant   a short reply at once, streamed or whole
large     four megabytes at once
slow-N    a word every `PAUSE` seconds; N words on average
"""

import asyncio
import json
import random
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from harness.processes import first_line, running
from harness.wire import Wire

PAUSE = 2
REPLY = "Доставка занимает два рабочих дня. Заказ можно оплатить при получении, картой или наличными."
MODEL = re.compile(rb'"model": ?"(instant|large|slow)-?(\d*)"')
STREAMED = re.compile(rb'"stream": ?true')


def completion(kind: str, choice: dict[str, object]) -> bytes:
    fields = {"id": "mock", "object": kind, "created": 0, "model": "mock", "choices": [{"index": 0} | choice]}
    if "finish_reason" in choice:
        fields["usage"] = {"prompt_tokens": 100, "completion_tokens": 25, "total_tokens": 125}
    return json.dumps(fields, ensure_ascii=False).encode()


def event(data: bytes) -> bytes:
    return b"%x\r\ndata: %b\n\n\r\n" % (len(data) + 8, data)


def piece(text: str) -> bytes:
    return event(completion("chat.completion.chunk", {"delta": {"role": "assistant", "content": text}}))


HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
FINISH = event(completion("chat.completion.chunk", {"delta": {}, "finish_reason": "stop"}))
TAIL = FINISH + event(b"[DONE]") + b"0\r\n\r\n"
WORD = piece("слово ")
INSTANT = HEAD + piece(REPLY) + TAIL
LARGE = HEAD + piece(f"{REPLY}\n" * 100) * 240 + TAIL
MESSAGE = completion("chat.completion", {"message": {"role": "assistant", "content": REPLY}, "finish_reason": "stop"})
WHOLE = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%b" % (len(MESSAGE), MESSAGE)


class Provider(Wire):
    def body_received(self, body: bytes) -> None:
        model = MODEL.search(body)
        assert model, body
        if model[1] == b"slow":
            self.transport.write(HEAD)
            self.drip(round(int(model[2]) * random.uniform(0.5, 1.5)))
        elif model[1] == b"large":
            self.transport.write(LARGE)
        else:
            self.transport.write(INSTANT if STREAMED.search(body) else WHOLE)

    def drip(self, words: int) -> None:
        if not self.transport.is_closing():
            self.transport.write(WORD if words else WORD + TAIL)
            if words:
                asyncio.get_running_loop().call_later(PAUSE, self.drip, words - 1)


@contextmanager
def mock_provider() -> Iterator[str]:
    """Yields the base URL."""
    with running(sys.executable, "-m", __name__) as process:
        yield first_line(process)


async def serve() -> None:
    """Until standard input closes, as it does however the parent ends."""
    loop, orphaned = asyncio.get_running_loop(), asyncio.Event()
    server = await loop.create_server(Provider, "127.0.0.1", 0, backlog=4096)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", flush=True)
    loop.add_reader(sys.stdin, orphaned.set)
    await orphaned.wait()


if __name__ == "__main__":
    asyncio.run(serve())
