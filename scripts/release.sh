#!/usr/bin/env bash
# Writes dist/sufler-VERSION-TARGET.tar.gz for this platform, and its checksum. Needs cargo, Python 3.9 or later and tar.
# Usage: scripts/release.sh [BINARY]   With a binary built from this checkout, it packs that one and builds nothing.
set -euo pipefail
umask 022

fail() {
    echo "$1" >&2
    exit 1
}

(($# <= 1)) || fail "Usage: $0 [BINARY]"
binary=${1:-}
if (($# == 1)); then
    [[ -f $binary && -x $binary ]] || fail "$binary is not a program. Usage: $0 [BINARY]"
    [[ $binary == /* ]] || binary=$PWD/$binary
fi
cd "$(dirname "$0")/.."

if [[ -z $binary ]]; then
    # Cargo says where it put the binary, whatever CARGO_TARGET_DIR and its own settings are.
    binary=$(cargo build --release --locked --package sufler --message-format json-render-diagnostics | python3 -c '
import json, sys
for line in sys.stdin:
    if line.startswith("{") and (path := json.loads(line).get("executable")):
        print(path)')
fi

version=$(cargo pkgid --locked --package sufler)
version=${version##*[#@]}
found=$("$binary" --version)
[[ $found == "sufler $version" ]] || fail "$binary is \`$found\`, but this checkout is sufler $version."
target=${CARGO_BUILD_TARGET:-$(cargo -vV | sed -n 's/^host: //p')}
name=sufler-$version-$target

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
folder=$work/$name
mkdir -p "$folder/completions" "$folder/packaging" dist

cp "$binary" "$folder/sufler"
cp -R README.md CHANGELOG.md THIRD-PARTY.md LICENSE-APACHE LICENSE-MIT docs "$folder"
cp packaging/sufler.service "$folder/packaging"
python3 scripts/notices.py --target "$target" >"$folder/NOTICES.txt"
for pair in bash:sufler.bash zsh:_sufler fish:sufler.fish; do
    # Every command loads the settings, so the caller's are kept out of reach.
    env -i "$binary" --data "$work/data" completions "${pair%:*}" >"$folder/completions/${pair#*:}"
done
chmod -R u=rwX,go=rX "$folder"

tar -czf "$work/$name.tar.gz" --owner=0 --group=0 --numeric-owner -C "$work" "$name"
mv "$work/$name.tar.gz" dist
python3 -c '
import hashlib, pathlib, sys
archive = pathlib.Path(sys.argv[1])
print(f"{hashlib.sha256(archive.read_bytes()).hexdigest()}  {archive.name}")' "dist/$name.tar.gz" >"dist/$name.tar.gz.sha256"
echo "dist/$name.tar.gz"
