"""Child processes that end with the script, and what they use."""

import os
import select
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent.parent
LONGEST_START = 120

Process = subprocess.Popen[str]


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder. From here on SIGTERM unwinds as Ctrl-C does, so the folder and the children go too."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with tempfile.TemporaryDirectory(prefix="sufler-") as folder:
        yield Path(folder)


def environment(**variables: str) -> dict[str, str]:
    """The caller's variables, less those that could lead a child to the caller's own data, model or tracing."""
    foreign = ("SUFLER_", "OPENAI_", "LANGCHAIN_", "LANGSMITH_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    return kept | {"PYTHONPATH": str(SCRIPTS), "no_proxy": "127.0.0.1", "NO_PROXY": "127.0.0.1"} | variables


@contextmanager
def running(*command: str | Path, **variables: str) -> Iterator[Process]:
    pipe, env = subprocess.PIPE, environment(**variables)
    with subprocess.Popen(command, env=env, stdin=pipe, stdout=pipe, encoding="utf-8") as process:
        try:
            yield process
        finally:
            process.kill()


def first_line(process: Process) -> str:
    assert process.stdout
    if select.select([process.stdout], [], [], LONGEST_START)[0] and (line := process.stdout.readline()):
        return str(line).strip()
    raise RuntimeError(f"{process.args!r} did not start")


def resident_mb(process: Process, peak: bool = False) -> float:
    """0 once the process has ended."""
    name = "VmHWM:" if peak else "VmRSS:"
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith(name)), 0.0)


def cpu_seconds(process: Process) -> float:
    user, system = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
