"""A Sufler server with a data folder of its own, on a free loopback port."""

import secrets
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Self

from harness.processes import Process, first_line, running

TOKEN = secrets.token_hex(24)


class Server:
    """Runs inside `with`, and is killed on the way out. It has no embedder unless the variables ask for one."""

    process: Process

    def __init__(self, binary: Path, folder: Path, **variables: str) -> None:
        self.binary, self.folder = binary.resolve(), folder
        self.variables = {
            "SUFLER_DATA": str(folder),
            "SUFLER_ADMIN_TOKEN": TOKEN,
            "SUFLER_EMBEDDINGS": "off",
            "SUFLER_LOG": "warn",
        } | variables
        self.port: int | None = None
        self._life = ExitStack()

    @classmethod
    def for_chat(cls, binary: Path, folder: Path, provider_url: str) -> Self:
        """With one assistant, `chat`, which answers through the mock provider."""
        server = cls(binary, folder, SUFLER_LLM_URL=provider_url, SUFLER_LLM_MODEL="instant")
        server.add_assistant("chat", "skills = ['chat']")
        return server

    def add_assistant(self, name: str, settings: str) -> Path:
        folder = self.folder / "assistants" / name
        folder.mkdir(parents=True)
        (folder / "assistant.toml").write_text(settings, encoding="utf-8")
        return folder

    def command(self, *arguments: str | Path) -> AbstractContextManager[Process]:
        return running(self.binary, *arguments, **self.variables)

    def start(self) -> None:
        with ExitStack() as life:
            self.process = life.enter_context(self.command("serve", "--listen", "127.0.0.1:0"))
            self.port = int(first_line(self.process).rpartition(":")[2])
            self._life = life.pop_all()

    def kill(self) -> None:
        self.port = None
        self._life.close()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
