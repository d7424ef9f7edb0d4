#!/usr/bin/env bash
# Runs each benchmark beside its peer, and prints one Markdown table. Needs Linux, and Python 3.11 or later with venv.
# Usage: scripts/bench.sh [turns|bars|embedding|search|start]... [--help]
# SUFLER_BIN and SUFLER_EVALS may name ready binaries. The peers take about 7 GB of the cache folder; most of that is
# CUDA, which is left out if PIP_EXTRA_INDEX_URL names an index with PyTorch's CPU builds.
set -euo pipefail
scripts=$(realpath "$(dirname "$0")")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/sufler-bench

if [[ -z ${SUFLER_BIN:-} || -z ${SUFLER_EVALS:-} ]]; then
    target=$(
        cd "$scripts/.." && cargo build --release -p sufler -p sufler-evals &&
            cargo metadata --no-deps --format-version 1 |
            python3 -c 'import json, sys; print(json.load(sys.stdin)["target_directory"])'
    )
    : "${SUFLER_BIN:=$target/release/sufler}" "${SUFLER_EVALS:=$target/release/sufler-evals}"
fi

if ! cmp -s "$scripts/bench/requirements.txt" "$cache/venv/requirements.txt"; then
    python3 -m venv "$cache/venv"
    "$cache/venv/bin/pip" install --disable-pip-version-check -r "$scripts/bench/requirements.txt" >&2
    cp "$scripts/bench/requirements.txt" "$cache/venv"
fi

PYTHONPATH=$scripts exec "$cache/venv/bin/python" -P -m bench \
    --sufler "$SUFLER_BIN" --evals "$SUFLER_EVALS" --cache "$cache" "$@"
