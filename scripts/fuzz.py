"""Fuzzes Sufler's own parsers with libFuzzer, on the stable toolchain. Needs a C++ compiler.

What breaks a target is saved in crates/fuzz/inputs, where the tests play it from then on.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.processes import SCRIPTS, environment, scratch

CRATES = SCRIPTS.parent / "crates"
INPUTS = CRATES / "fuzz/inputs"
WORDY = ["dates", "money", "questions"]
# Only the workspace's own crates are instrumented, so the others need no new build. A build script has no libFuzzer.
WRAPPER = """#!/bin/sh
case "$CARGO_CRATE_NAME" in build_script_*) exec "$@" ;; esac
exec "$@" -Copt-level=1 -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \\
  -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \\
  -Cllvm-args=-sanitizer-coverage-trace-compares
"""


def build() -> Path:
    metadata = subprocess.check_output(["cargo", "metadata", "--no-deps", "--format-version=1"], cwd=CRATES)
    target = Path(json.loads(metadata)["target_directory"])
    wrapper = target / "instrument.sh"
    target.mkdir(parents=True, exist_ok=True)
    wrapper.write_text(WRAPPER)
    wrapper.chmod(0o755)
    command = ["cargo", "build", "--workspace", "--bin=sufler-fuzz", "--features=sufler-fuzz/libfuzzer"]
    subprocess.run(command, cwd=CRATES, env=environment(RUSTC_WORKSPACE_WRAPPER=str(wrapper)), check=True)
    return target / "debug/sufler-fuzz"


def write_dictionary(name: str, path: Path) -> None:
    """Flipped bits seldom make a Russian word, so the seeds' words are given whole, and the test dialogues' too."""
    files = [*(INPUTS / name).iterdir(), *(CRATES.glob("evals/data/*/demo.jsonl") if name in WORDY else [])]
    words = {word for file in files for word in re.findall(r"\w{2,24}", file.read_text("utf-8", "ignore"))}
    lead = " " if name in WORDY else ""
    path.write_text("".join(f'"{escaped(lead + word)}"\n' for word in words))


def escaped(word: str) -> str:
    return "".join(f"\\x{byte:02x}" for byte in word.encode())


def survives(binary: Path, name: str, folder: Path, seconds: int) -> bool:
    (corpus := folder / name).mkdir()
    write_dictionary(name, dictionary := folder / f"{name}.dict")
    options = {
        "dict": dictionary,
        "artifact_prefix": f"{INPUTS / name}/",
        "max_total_time": seconds,
        "max_len": 400 if name in WORDY else 4096,
        "timeout": 20,
        "report_slow_units": 20,
    }
    command: list[Path | str] = [
        binary,
        corpus,
        INPUTS / name,
        *(f"-{option}={value}" for option, value in options.items()),
    ]
    run = subprocess.run(command, env=environment(FUZZ_TARGET=name), capture_output=True, errors="replace", check=False)
    panic = re.search(r"panicked at .*\n.*", run.stderr)
    ending = re.search(r"Done \d+ runs.*", run.stderr) if run.returncode == 0 else panic
    print(f"{name}: {ending[0] if ending else run.stderr[-2000:]}", flush=True)
    return run.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = sorted(folder.name for folder in INPUTS.iterdir())
    parser.add_argument("targets", nargs="*", default=names, metavar="TARGET", help=f"any of {', '.join(names)}")
    parser.add_argument("--seconds", type=int, default=300, help="for each target")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(names):
        parser.error(f"there is no target called {', '.join(unknown)}")
    binary = build()
    with scratch() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda name: survives(binary, name, folder, options.seconds), options.targets))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
