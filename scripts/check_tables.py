"""Checks that a price list loads in time that grows as its rows do, and that a question over a long one is quick."""

import argparse
import asyncio
import random
import sys
import time
from pathlib import Path
from statistics import median

from harness.client import connect, file_form
from harness.processes import resident_mb, scratch
from harness.server import Server

FEW_ROWS = 5_000
MANY_ROWS = 50_000
MAX_LOAD_RATIO = 13
MAX_QUESTION_MS = 50
REPEATS = 15
ASSISTANT = "shop"
KINDS = ["Труба", "Кабель", "Болт", "Гайка", "Шайба", "Уголок", "Швеллер", "Доска", "Брус", "Саморез", "Анкер", "Муфта"]
FINISHES = ["стальной", "медный", "оцинкованный", "усиленный", "гибкий", "чёрный", "белый", "уличный"]
QUESTIONS = [
    "Сколько стоит кабель медный 30х2,5?",
    "почём артикул KT-104217",
    "Какой самый дешёвый болт?",
    "Какие трубы есть до 500 рублей?",
    "Здравствуйте! Мы строим баню, нужен брус усиленный 100 на 4. Сколько выйдет 12 штук оптом?",
    "скока стоит швелер ацинкованый 999х7",
    "Сколько стоят гайка белая 12х3 и шайба гибкая 14х2 вместе?",
]


def price_list(rows: int) -> str:
    """A few thousand made-up makes give it a vocabulary as large as a real one's."""
    chance = random.Random(rows)
    makes = [
        "".join(chance.choices("бвгдклмнпрст", k=1) + chance.choices("аеиоуклмнрст", k=6)) for _ in range(rows // 5)
    ]
    lines = ["Артикул;Наименование;Ед. изм.;Цена, руб.;Опт, руб."]
    for row in range(rows):
        size = f"{chance.randint(4, 120)}х{chance.choice(['1,5', '2', '2,5', '3', '4'])}"
        name = f"{chance.choice(KINDS)} {chance.choice(FINISHES)} {size} {chance.choice(makes).title()}"
        price = chance.randint(50, 9_000)
        lines.append(f"KT-{100_000 + row};{name};шт;{price};{price * 9 // 10}")
    return "\n".join(lines)


async def load(server: Server, rows: int) -> float:
    """Gives the seconds that an upload takes, until its rows can be asked for."""
    form = file_form("price.csv", price_list(rows))
    async with connect(server) as client:
        began = time.perf_counter()
        await client.call(f"/api/assistants/{ASSISTANT}/documents", *form)
        return time.perf_counter() - began


async def ask(server: Server, question: str) -> float:
    times = []
    async with connect(server) as client:
        for _ in range(REPEATS):
            output, took = await client.say(await client.new_chat(ASSISTANT), question)
            assert "₽" in str(output), output
            times.append(took)
    return median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    options = parser.parse_args()

    failures = []
    with scratch() as folder:
        server = Server(options.binary, folder, SUFLER_EMBEDDINGS="off")
        (server.add_assistant(ASSISTANT, "skills = ['consult']") / "knowledge").mkdir()
        try:
            server.start()
            asyncio.run(load(server, 100))
            few = asyncio.run(load(server, FEW_ROWS))
            many = asyncio.run(load(server, MANY_ROWS))
            print(f"{FEW_ROWS:,} rows load in {few:.2f} s, and {MANY_ROWS:,} in {many:.2f} s: {many / few:.1f}×.")
            print(f"Memory: {resident_mb(server.process):.0f} MB.")
            if many > MAX_LOAD_RATIO * few:
                failures.append("Loading grows faster than the rows.")
            for question in QUESTIONS:
                took = asyncio.run(ask(server, question))
                print(f"{took:5.1f} ms  {question}")
                if took > MAX_QUESTION_MS:
                    failures.append(f"«{question}» takes over {MAX_QUESTION_MS} ms.")
        finally:
            server.kill()
    sys.exit(" ".join(failures) or None)


if __name__ == "__main__":
    main()
