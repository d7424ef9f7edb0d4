#!/usr/bin/env bash
# Times the reading and indexing by words of 20, 200, 2,000 and 20,000 files. Needs GNU time and sed.
# Usage: scripts/bench-index.sh target/release/sufler [COPIES...]
set -euo pipefail
sufler=$1
shift
(($#)) || set -- 1 10 100 1000
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export SUFLER_DATA=$work/data SUFLER_ASSISTANTS=$work/assistants SUFLER_EMBEDDINGS=off
"$sufler" init base >/dev/null

made=0
for copies in "$@"; do
  for (( ; made < copies; made++)); do
    folder=$SUFLER_ASSISTANTS/base/knowledge/$made
    cp -r "$(dirname "$0")/../crates/sufler/demo/clinic/knowledge" "$folder"
    # No two copies share a paragraph.
    sed -i "s/\.\$/ $made./" "$folder"/*
  done
  env time -f "$(find "$SUFLER_ASSISTANTS/base/knowledge" -type f | wc -l) files: %e s, %M KB at most" \
    "$sufler" documents base >/dev/null
done
