"""Runs each benchmark beside its peer, and prints one Markdown table. A missed goal is no error."""

import argparse
import importlib
import multiprocessing
import sys
from pathlib import Path

from bench.context import Context
from bench.table import HEADER
from harness.processes import scratch

PARTS = ["turns", "bars", "embedding", "search", "start"]


def print_rows(part: str, context: Context) -> None:
    for row in importlib.import_module(f"bench.{part}").run(context):
        print(row, flush=True)


def succeeds(part: str, context: Context) -> bool:
    """Each part has a process of its own, so that one peer's threads and memory are gone before the next starts."""
    process = multiprocessing.get_context("fork").Process(target=print_rows, args=(part, context), name=part)
    process.start()
    try:
        process.join()
    finally:
        process.terminate()
        process.join()
    return process.exitcode == 0


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.sh", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; default: all")
    for name in ["--sufler", "--evals", "--cache"]:
        parser.add_argument(name, type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--chats", type=int, default=64, help="turns: the chats in a measurement")
    parser.add_argument("--bars", type=int, default=6_000_000, help="bars: how many")
    parser.add_argument("--bases", type=int, default=6, help="embedding: how many knowledge bases")
    parser.add_argument("--sections", type=int, nargs="+", default=[1000, 10_000, 100_000], help="search: the sizes")
    parser.add_argument("--queries", type=int, default=200, help="search: how many")
    parser.add_argument("--repeats", type=int, default=7, help="bars, start: the samples behind a median")
    options = vars(parser.parse_args())
    parts = options.pop("parts") or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part called {', '.join(unknown)}")

    print(HEADER, flush=True)
    failed = []
    for part in parts:
        with scratch() as folder:
            if not succeeds(part, Context(folder=folder, **options)):
                failed.append(part)
    sys.exit(f"Failed: {', '.join(failed)}." if failed else None)


if __name__ == "__main__":
    main()
