"""What a part is given: binaries, folders and sizes."""

import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.processes import environment


@dataclass(frozen=True)
class Context:
    sufler: Path
    evals: Path
    cache: Path
    folder: Path
    """Empty at first, and removed afterwards."""
    chats: int
    bars: int
    bases: int
    sections: list[int]
    queries: int
    repeats: int

    def cached(self, name: str, make: Callable[[Path], object]) -> Path:
        """A file that is made once. An interrupted attempt is never taken for it."""
        path = self.cache / name
        if not path.exists():
            partial = path.with_name(f"partial-{name}")
            make(partial)
            partial.rename(path)
        return path

    def evaluate(self, command: str, **task: object) -> Any:
        """Runs a command of `sufler-evals` that reads JSON from a file, and prints JSON."""
        path = self.folder / "task.json"
        path.write_text(json.dumps(task, ensure_ascii=False), encoding="utf-8")
        return json.loads(subprocess.check_output([self.evals, command, path], env=environment(), timeout=1800))
