"""Holds two streamed dialogues with the demo assistants through the official `openai` package.

Reads OPENAI_BASE_URL and OPENAI_API_KEY. `check-clients.sh` runs it.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from openai import OpenAI
from openai.types.chat import ChatCompletionMessageParam


@dataclass
class Reply:
    text: str
    turn: dict[str, Any]
    """The `sufler` field of the last chunk."""


def converse(client: OpenAI, model: str, questions: list[str]) -> list[Reply]:
    """Sends the whole history each time and no ids, as a chat client does."""
    messages: list[ChatCompletionMessageParam] = []
    replies = []
    for question in questions:
        messages.append({"role": "user", "content": question})
        stream = client.chat.completions.create(model=model, messages=messages, stream=True)
        chunks = list(stream)
        text = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
        assert chunks[-1].choices[0].finish_reason == "stop", chunks[-1]
        turn = (chunks[-1].model_extra or {})["sufler"]
        assert turn["status"] == "complete", turn
        assert text.startswith(turn["output"]["answer"]), text
        messages.append({"role": "assistant", "content": text})
        replies.append(Reply(text, turn))
    branches = {reply.turn["branchId"] for reply in replies}
    assert len(branches) == 1, f"{model} left its branch: {branches}"
    return replies


def check_markets(client: OpenAI) -> None:
    replies = converse(client, "markets", ["волатильность по часам", "только пятницы", "топ 3"])
    queries = [reply.turn["output"]["parsed_query"] for reply in replies]
    assert all((query["what"], query["group_by"]) == ("volatility", "hour") for query in queries), queries
    assert [query["filters"]["weekdays"] for query in queries] == [[], ["friday"], ["friday"]], queries
    assert [query["top_n"] for query in queries] == [None, None, 3], queries
    text = replies[-1].text
    assert all(words in text for words in ("по часам", "только пятница", "топ 3")), text
    _header, _rule, *rows = (line for line in text.splitlines() if line.startswith("|"))
    assert len(rows) == 3, text


def check_clinic(client: OpenAI) -> None:
    replies = converse(client, "clinic", ["расскажите про импланты", "да", "да"])
    for before, after in pairwise(replies):
        offered, source = before.turn["output"]["offered_topic"], after.turn["output"]["citations"][0]
        assert (source["document"], source["heading"]) == ("implants.md", offered), after.turn
        assert offered in after.text, after.text
    assert len({reply.text for reply in replies}) == len(replies), replies


def main() -> None:
    client = OpenAI(max_retries=0, timeout=60)
    models = {model.id for model in client.models.list()}
    assert {"markets", "clinic"} <= models, models
    check_markets(client)
    check_clinic(client)
    print(f"openai: {len(models)} models listed, and both dialogues stayed on one branch.")


if __name__ == "__main__":
    main()
