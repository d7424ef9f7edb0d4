"""The Russian knowledge bases of `sufler-evals`, with their model-labelled questions."""

import json
from dataclasses import dataclass
from pathlib import Path

from harness.processes import SCRIPTS


@dataclass
class Text:
    text: str
    base: str
    documents: list[str]
    """The file of a passage, or the files that answer a question."""


def bases() -> list[Path]:
    return sorted(cases.parent for cases in (SCRIPTS.parent / "crates/evals/data/fitted").glob("*/cases.jsonl"))


def passages(folders: list[Path]) -> list[Text]:
    """Each paragraph, after its nearest heading."""
    found = []
    for folder in folders:
        for file in sorted(folder.glob("knowledge/*.md")):
            heading = ""
            for line in filter(None, file.read_text(encoding="utf-8").splitlines()):
                if line.startswith("#"):
                    heading = line.lstrip("# ")
                else:
                    found.append(Text(f"{heading}. {line}", folder.name, [file.name]))
    return found


def questions(folders: list[Path]) -> list[Text]:
    """Only those that open a dialogue, since a later one may lean on what came before."""
    found = []
    for folder in folders:
        for line in (folder / "cases.jsonl").read_text(encoding="utf-8").splitlines():
            turn = json.loads(line)["turns"][0]
            if documents := turn.get("expect", {}).get("document"):
                found.append(Text(turn["say"], folder.name, documents))
    return found
