"""The least HTTP that will do. The client and the provider share their cores with the server that they measure."""

import asyncio
import re
from typing import cast

LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)
INBOX = memoryview(bytearray(1 << 16))


class Wire(asyncio.BufferedProtocol):
    """Cuts a connection's bytes into messages, each of which states its length. asyncio sets TCP_NODELAY."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.unread = bytearray()

    def get_buffer(self, sizehint: int) -> memoryview:
        return INBOX

    def buffer_updated(self, nbytes: int) -> None:
        self.unread += INBOX[:nbytes]
        while (head := self.unread.find(b"\r\n\r\n")) >= 0:
            length = LENGTH.search(self.unread, 0, head)
            end = head + 4 + (int(length[1]) if length else 0)
            if len(self.unread) < end:
                return
            body = bytes(self.unread[head + 4 : end])
            del self.unread[:end]
            self.body_received(body)

    def body_received(self, body: bytes) -> None:
        raise NotImplementedError
