"""Kills a server again and again under load, then checks that nothing acknowledged is lost or doubled."""

import argparse
import asyncio
import random
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.client import Refusal, connect, file_form
from harness.processes import scratch
from harness.server import Server

DIALOGUE = ["сроки доставки?", "запишите меня", "Анна, +7 916 000-00-01"]
KNOWLEDGE = "## Доставка\n### Сроки доставки\nПривозим за два дня.\n"
LONGEST_OUTAGE = 120


@dataclass
class Acknowledged:
    """What the servers have confirmed to one chat's client, beside its whole dialogue, its lead and its upload."""

    chat: str
    replies: dict[str, str] = field(default_factory=dict)


@dataclass
class Cluster:
    replicas: list[Server]
    retries: Counter[str] = field(default_factory=Counter)

    async def call(self, path: str, body: object = None, headers: str = "") -> Any:
        """Repeats the request until some replica answers it, as a careful client does."""
        async with asyncio.timeout(LONGEST_OUTAGE):
            while True:
                try:
                    async with connect(random.choice(self.replicas)) as client:
                        return await client.call(path, body, headers)
                except ConnectionError:
                    pass
                except Refusal as refusal:
                    # A dead replica's run holds its branch until another replica notices.
                    if refusal.code != "branch_busy" or len(self.replicas) == 1:
                        raise
                    self.retries[refusal.code] += 1
                await asyncio.sleep(0.05)

    async def say(self, chat: str, text: str, request_id: int) -> Any:
        path, body = f"/api/chats/{chat}/messages", {"text": text, "requestId": str(request_id)}
        while True:
            try:
                return await self.call(path, body)
            except Refusal as refusal:
                if refusal.code != "interrupted":
                    raise
                self.retries[refusal.code] += 1
                path, body = f"/api/messages/{refusal.reply['messageId']}/regenerate", {}

    async def new_chat(self) -> str:
        return str((await self.call("/api/chats", {"assistant": "shop"}))["id"])

    async def talk(self, killer: asyncio.Task[None]) -> list[Acknowledged]:
        chats: list[Acknowledged] = []
        while not killer.done():
            seen = Acknowledged(await self.new_chat())
            for number, text in enumerate(DIALOGUE):
                turn = await self.say(seen.chat, text, number)
                seen.replies[turn["variantId"]] = turn["output"]["answer"]
            await self.call(f"/api/chats/{seen.chat}/documents", *file_form("note.txt", "Памятка."))
            chats.append(seen)
        return chats

    async def kill(self, times: int) -> None:
        for _ in range(times):
            # Waiting for a turn lets the load get going again.
            await self.say(await self.new_chat(), DIALOGUE[0], 0)
            await asyncio.sleep(random.uniform(0, 0.3))
            victim = random.choice(self.replicas)
            victim.kill()
            await asyncio.to_thread(victim.start)

    async def audit(self, chats: list[Acknowledged]) -> None:
        leads: Counter[str] = Counter()
        while page := (await self.call(f"/api/leads?limit=1000&offset={leads.total()}"))["leads"]:
            leads.update(lead["chatId"] for lead in page)
        for seen in chats:
            messages = (await self.call(f"/api/chats/{seen.chat}/messages"))["messages"]
            stored = {variant["id"]: variant["promptText"] for message in messages for variant in message["variants"]}
            documents = (await self.call(f"/api/chats/{seen.chat}/documents"))["documents"]
            assert [message["text"] for message in messages if message["role"] == "user"] == DIALOGUE, messages
            assert seen.replies.items() <= stored.items(), (seen, stored)
            assert leads[seen.chat] == 1, (seen, leads[seen.chat])
            assert [document["name"] for document in documents] == ["note.txt"], (seen, documents)

    async def endure(self, kills: int, clients: int) -> int:
        """Returns the number of chats that were held."""
        async with asyncio.TaskGroup() as tasks:
            killer = tasks.create_task(self.kill(kills))
            talks = [tasks.create_task(self.talk(killer)) for _ in range(clients)]
        chats = [chat for talk in talks for chat in talk.result()]
        await self.audit(chats)
        return len(chats)


def replica(binary: Path, folder: Path, database_url: str) -> Server:
    server = Server(binary, folder, SUFLER_DATABASE_URL=database_url)
    knowledge = server.add_assistant("shop", "skills = ['consult']\nbooking = true") / "knowledge"
    knowledge.mkdir()
    (knowledge / "delivery.md").write_text(KNOWLEDGE, encoding="utf-8")
    return server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--chats", type=int, default=32, help="how many are under way at once")
    parser.add_argument("--database-url", default="", help="an empty PostgreSQL database, for two replicas to share")
    options = parser.parse_args()

    with scratch() as folder:
        names = ["first", "second"] if options.database_url else ["only"]
        cluster = Cluster([replica(options.binary, folder / name, options.database_url) for name in names])
        with ExitStack() as servers:
            for server in cluster.replicas:
                servers.enter_context(server)
            chats = asyncio.run(cluster.endure(options.kills, options.chats))
        with cluster.replicas[0].command("verify") as verify:
            print(verify.communicate(timeout=600)[0], end="")
            assert verify.returncode == 0, "`sufler verify` failed"
    print(f"{options.kills} kills: {len(DIALOGUE) * chats} turns, {chats} leads and as many uploads;", end=" ")
    print("none lost or doubled.")
    print(
        f"Retried: {cluster.retries['interrupted']} interrupted turns, {cluster.retries['branch_busy']} busy branches."
    )


if __name__ == "__main__":
    main()
