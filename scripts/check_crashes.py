"""Kills a server again and again under load, then checks that nothing acknowledged is lost or doubled.

Usage: python3 scripts/check_crashes.py target/release/sufler [KILLS]
"""

import http.client
import itertools
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

CHATS = 32
TOKEN = "crash-check-token"
BOUNDARY = "boundary"


@dataclass
class Acknowledged:
    """What the server has confirmed to one chat's client."""

    chat: str
    said: list[str] = field(default_factory=list)
    replies: dict[str, str] = field(default_factory=dict)
    has_lead: bool = False
    files: list[str] = field(default_factory=list)


@dataclass
class Client:
    port: int

    def call(self, method: str, path: str, body: object = None, upload: str | None = None) -> Any:
        """Repeats the request until a server answers it, as a careful client does."""
        payload, headers = json.dumps(body or {}), {"Authorization": f"Bearer {TOKEN}"}
        if upload:
            head = f'Content-Disposition: form-data; name="file"; filename="{upload}"'
            payload = f"--{BOUNDARY}\r\n{head}\r\n\r\nПамятка {upload}.\r\n--{BOUNDARY}--\r\n"
            headers["Content-Type"] = f"multipart/form-data; boundary={BOUNDARY}"
        for _ in range(6000):
            connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
            try:
                connection.request(method, path, None if method == "GET" else payload.encode(), headers)
                return json.load(connection.getresponse())
            except (OSError, http.client.HTTPException, json.JSONDecodeError):
                time.sleep(0.05)
            finally:
                connection.close()
        raise TimeoutError("the server never came back")

    def talk(self, stop: threading.Event) -> list[Acknowledged]:
        chats: list[Acknowledged] = []
        while not stop.is_set():
            seen = Acknowledged(self.call("POST", "/api/chats", {"assistant": "shop"})["id"])
            chats.append(seen)
            for number, text in enumerate(["сроки доставки?", "запишите меня", "Анна, +7 916 000-00-01"]):
                turn = self.call("POST", f"/api/chats/{seen.chat}/messages", {"text": text, "requestId": str(number)})
                while turn.get("error"):
                    assert turn["error"]["code"] == "interrupted", turn
                    turn = self.call("POST", f"/api/messages/{turn['messageId']}/regenerate")
                seen.said.append(text)
                seen.replies[turn["variantId"]] = turn["output"]["answer"]
            seen.has_lead = True
            seen.files.append(self.call("POST", f"/api/chats/{seen.chat}/documents", upload="note.txt")["name"])
        return chats

    def check(self, chats: list[Acknowledged]) -> None:
        pages = (self.call("GET", f"/api/leads?limit=100&offset={at}")["leads"] for at in itertools.count(0, 100))
        leads = Counter(lead["chatId"] for page in itertools.takewhile(bool, pages) for lead in page)
        for seen in chats:
            messages = self.call("GET", f"/api/chats/{seen.chat}/messages")["messages"]
            stored = {variant["id"]: variant["promptText"] for message in messages for variant in message["variants"]}
            documents = self.call("GET", f"/api/chats/{seen.chat}/documents")["documents"]
            assert [message["text"] for message in messages if message["role"] == "user"] == seen.said, seen
            assert seen.replies.items() <= stored.items() and leads[seen.chat] == seen.has_lead, seen
            assert [document["name"] for document in documents] == seen.files, seen


def main(sufler: str, kills: int, folder: Path) -> None:
    knowledge = folder / "assistants/shop/knowledge"
    knowledge.mkdir(parents=True)
    (knowledge / "a.md").write_text("## Доставка\n### Сроки доставки\nПривозим за два дня.\n", encoding="utf-8")
    (knowledge.parent / "assistant.toml").write_text("skills = ['consult']\nbooking = true\n", encoding="utf-8")
    with socket.create_server(("127.0.0.1", 0)) as free:
        client = Client(free.getsockname()[1])
    env = {"SUFLER_DATA": str(folder), "SUFLER_ADMIN_TOKEN": TOKEN, "SUFLER_EMBEDDINGS": "off", "PATH": os.defpath}

    def start() -> subprocess.Popen[bytes]:
        command = [sufler, "serve", "--listen", f"127.0.0.1:{client.port}"]
        return subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL)

    stop, server = threading.Event(), start()
    try:
        with ThreadPoolExecutor(CHATS) as pool:
            talks = [pool.submit(client.talk, stop) for _ in range(CHATS)]
            for _ in range(kills):
                chat = client.call("POST", "/api/chats", {"assistant": "shop"})["id"]
                client.call("POST", f"/api/chats/{chat}/messages", {"text": "сроки доставки?"})
                time.sleep(random.uniform(0, 0.3))
                server.kill()
                server.wait()
                server = start()
            stop.set()
            chats = [chat for talk in talks for chat in talk.result()]
        client.check(chats)
    finally:
        stop.set()
        server.kill()
    subprocess.run([sufler, "verify"], env=env, check=True)
    print(f"{kills} kills: {3 * len(chats)} turns, {len(chats)} leads and as many uploads; none lost or doubled.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 200, Path(scratch))
