"""The peer's chat program. Run with a provider's URL, a database and a question, it answers and then stays alive."""

import sqlite3
import sys
import uuid
from collections.abc import Callable
from typing import Any

from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph

SYSTEM = ("system", "Ты вежливый помощник. Отвечай кратко и по делу.")


class Program:
    def __init__(self, provider_url: str, database: str) -> None:
        model = ChatOpenAI(base_url=provider_url, api_key="unused", model="instant")

        def reply(state: MessagesState) -> dict[str, Any]:
            return {"messages": [model.invoke([SYSTEM, *state["messages"]])]}

        saver = SqliteSaver(sqlite3.connect(database, check_same_thread=False, timeout=60))
        self.graph = StateGraph(MessagesState).add_node(reply).add_edge(START, "reply").compile(checkpointer=saver)

    def new_chat(self) -> Callable[[str], str]:
        """A function from a message to its reply."""
        config = {"configurable": {"thread_id": uuid.uuid4().hex}}
        return lambda text: str(self.graph.invoke({"messages": [("user", text)]}, config)["messages"][-1].content)


if __name__ == "__main__":
    print(Program(sys.argv[1], sys.argv[2]).new_chat()(sys.argv[3]), flush=True)
    sys.stdin.read()
