#!/usr/bin/env bash
# Runs a command beside a scratch PostgreSQL server on loopback, which SUFLER_TEST_DATABASE_URL names for it.
# Usage: scripts/with-postgres.sh cargo test --workspace -- --ignored on_postgres
# POSTGRES_BIN may name the folder of a server that has pgvector. Otherwise micromamba installs one from conda-forge.
set -euo pipefail

# PostgreSQL refuses to run as root, and another user can't reach root's cache.
as_owner=() cache=${XDG_CACHE_HOME:-$HOME/.cache}
((EUID != 0)) || as_owner=(runuser -u nobody --) cache=/var/cache

bin=${POSTGRES_BIN:-$cache/sufler-postgres/bin}
if [[ -z ${POSTGRES_BIN:-} && ! -x $bin/initdb ]]; then
    command -v micromamba >/dev/null || { echo "Install micromamba, or set POSTGRES_BIN." >&2 && exit 1; }
    micromamba create -y -q -p "${bin%/bin}" -c conda-forge postgresql pgvector >&2
fi

folder=$(mktemp -d)
run() { (cd "$folder" && "${as_owner[@]}" "$bin/$1" -D "$folder/data" "${@:2}" >/dev/null); }
trap 'run pg_ctl stop -m immediate || true; rm -rf "$folder"' EXIT

password=$(python3 -c 'import secrets; print(secrets.token_hex(16))')
port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
echo "$password" >"$folder/password"
((EUID != 0)) || chown -R nobody "$folder"
run initdb -U sufler --pwfile "$folder/password" -A scram-sha-256 -E UTF8 --no-locale --no-sync
run pg_ctl start -l "$folder/log" -o "-h 127.0.0.1 -p $port -k '' -N 300" || { cat "$folder/log" >&2 && exit 1; }

SUFLER_TEST_DATABASE_URL=postgres://sufler:$password@127.0.0.1:$port/postgres "$@"
