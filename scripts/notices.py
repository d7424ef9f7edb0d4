"""Prints the licence texts of everything that is linked into the `sufler` binary, each distinct text once.

Usage: python3 scripts/notices.py [--target TRIPLE] > NOTICES.txt
"""

import argparse
import json
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
LICENCE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
CODE = {".c", ".h", ".js", ".py", ".rs", ".sh"}
# Nothing in these folders of a crate reaches the binary.
NOT_LINKED = {".github", "benches", "examples", "fuzz", "test", "test_data", "testdata", "tests"}
WIDTH = 100

# Parts under the MIT licence that come with no file of their own.
OTHER_MIT = [
    "the Rust standard library (https://github.com/rust-lang/rust)",
    "the cl100k_base vocabulary of OpenAI's tiktoken (https://github.com/openai/tiktoken)",
]
VENDORED = ROOT / "crates/server/web/app/vendor"

Package = dict[str, Any]


def cargo(*arguments: str) -> str:
    done = subprocess.run(["cargo", *arguments], cwd=ROOT, stdout=subprocess.PIPE, encoding="utf-8", check=False)
    if done.returncode != 0:
        sys.exit(f"`cargo {arguments[0]}` failed.")
    return done.stdout


def host() -> str:
    return cargo("-vV").split("host: ")[1].split()[0]


def linked(target: str) -> list[Package]:
    """`cargo metadata` unites the features of the whole workspace and its tests, so `cargo tree` picks the crates."""
    tree = cargo(
        "tree", "--locked", "--package=sufler", f"--target={target}", "--edges=normal,no-proc-macro", "--prefix=none"
    )
    wanted = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = json.loads(cargo("metadata", "--locked", "--format-version=1", f"--filter-platform={target}"))
    return [
        package
        for package in sorted(metadata["packages"], key=lambda package: (package["name"], package["version"]))
        if (package["name"], f"v{package['version']}") in wanted and package["id"] not in metadata["workspace_members"]
    ]


def licence_files(package: Package) -> list[Path]:
    """Nested ones too: they cover the C code, fonts and tables that a crate bundles."""
    folder = Path(package["manifest_path"]).parent
    files = {folder / package["license_file"]} if package["license_file"] else set()
    for path in folder.rglob("*"):
        parts = path.relative_to(folder).parts
        if any(map(LICENCE_FILE.match, parts)) and NOT_LINKED.isdisjoint(parts) and path.suffix not in CODE:
            files.add(path)
    return sorted(path for path in files if path.is_file())


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def mit_terms() -> str:
    text = read(ROOT / "LICENSE-MIT")
    return "MIT License\n\nCopyright (c) the authors of each work named above\n\n" + text[text.index("Permission is") :]


def standard_text(package: Package, packages: list[Package]) -> str:
    """For a crate that names its licence and ships no text."""
    choices = {choice.strip() for choice in re.split(r" OR |/", package["license"] or "")}
    if "MIT" in choices:
        return mit_terms()
    if "Apache-2.0" in choices:
        return read(ROOT / "LICENSE-APACHE")
    # The MPL's text names no author, so another crate's copy will do.
    if package["license"] == "MPL-2.0":
        for other in packages:
            if other["license"] == "MPL-2.0" and (files := licence_files(other)):
                return read(files[0])
    sys.exit(f"{package['name']} ships no text of its licence, {package['license']}. Add one to scripts/notices.py.")


def texts(packages: list[Package]) -> Iterator[tuple[str, str]]:
    """Pairs of a work and a text that applies to it."""
    for package in packages:
        name, folder = f"{package['name']} {package['version']}", Path(package["manifest_path"]).parent
        files = licence_files(package)
        for path in files:
            yield name if path.parent == folder else f"{name} ({path.relative_to(folder).as_posix()})", read(path)
        if not any(path.parent == folder for path in files):
            authors = ", ".join(re.sub(r"\s*<.*>", "", author) for author in package["authors"])
            yield f"{name}, by {authors}" if authors else name, standard_text(package, packages)
    for work in OTHER_MIT:
        yield work, mit_terms()
    for path in sorted(VENDORED.glob("*.LICENSE*")):
        yield f"{path.name.split('.')[0]} (in the web app)", read(path)


def notices(target: str) -> str:
    packages = linked(target)
    # Texts that differ only in white space are one text.
    groups: dict[str, tuple[str, dict[str, None]]] = {}
    for work, text in texts(packages):
        groups.setdefault(" ".join(text.split()), (text, {}))[1][work] = None

    lines = [f"Third-party software in Sufler for {target}", "", "The crates, their licences and their sources:", ""]
    for package in packages:
        row = [f"{package['name']} {package['version']}", package["license"], package["repository"]]
        lines.append("  " + " | ".join(filter(None, row)))
    for text, works in groups.values():
        heading = textwrap.fill("; ".join(works), WIDTH, break_long_words=False, break_on_hyphens=False)
        lines += ["", "=" * WIDTH, heading, "-" * WIDTH, "", text.strip("\n").rstrip()]
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints the licence texts of everything in the sufler binary.")
    parser.add_argument("--target", metavar="TRIPLE", help="the binary's platform; default: this one")
    sys.stdout.buffer.write(notices(parser.parse_args().target or host()).encode())


if __name__ == "__main__":
    main()
