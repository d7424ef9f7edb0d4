#!/usr/bin/env bash
# Imports six million one-minute bars, and times questions over HTTP. Needs GNU date and time, awk and curl.
# Usage: scripts/bench-bars.sh target/release/sufler
set -euo pipefail
sufler=$1
work=$(mktemp -d)
trap 'kill "${server:-}" 2>/dev/null; rm -rf "$work"' EXIT
export SUFLER_DATA=$work/data SUFLER_ASSISTANTS=$work/assistants SUFLER_ADMIN_TOKEN=benchmark-token

# Each weekday's bars in New York time, with the break at 17:00 left out.
seq 0 6090 | sed 's/.*/2008-01-07 + & days/' | TZ=UTC date -f - '+%F %u' | awk '
  BEGIN { print "time,open,high,low,close,volume"; srand(1); price = 20000 }
  {
    for (minute = 0; minute < 1440; minute++) {
      evening = minute >= 1080
      if (minute >= 1020 && !evening || (evening ? $2 == 5 || $2 == 6 : $2 > 5)) continue
      open = price; price += (int(rand() * 17) - 8) / 4
      printf "%s %02d:%02d:00,%.2f,%.2f,%.2f,%.2f,%d\n", $1, minute / 60, minute % 60, open,
        (open > price ? open : price) + 0.5, (open < price ? open : price) - 0.5, price, 1 + rand() * 900
    }
  }' >"$work/bars.csv"
env time -f 'import: %e s, %M KB at most' "$sufler" bars import "$work/bars.csv" --symbol NQ --timezone America/New_York

mkdir -p "$SUFLER_ASSISTANTS/markets"
echo 'skills = ["analyze"]' >"$SUFLER_ASSISTANTS/markets/assistant.toml"
"$sufler" serve --listen 127.0.0.1:0 >"$work/banner" &
server=$!
until url=$(grep -om1 'http://[0-9.:]*' "$work/banner"); do kill -0 "$server"; sleep 0.1; done
api() { curl -sf --noproxy '*' -H "Authorization: Bearer $SUFLER_ADMIN_TOKEN" "$url/api/$1" -d "$2" "${@:3}"; }

for question in 'volatility by hour' 'volatility by hour on fridays' 'volume by weekday' 'top 10 days by range' \
  'volatility by day' 'volatility by weekday, rth only' 'volatility from 09:35 to 09:50'; do
  for _ in 1 2 3 4 5 6 7; do
    chat=$(api chats '{"assistant": "markets"}' | cut -d'"' -f4)
    api "chats/$chat/messages" "{\"text\": \"$question\"}" -o "$work/reply" -w '%{time_total}\n'
    grep -q '"outcome":"data"' "$work/reply"
  done | sort -n | awk -v question="$question" 'NR == 4 { printf "%s: %.0f ms at the median\n", question, $1 * 1000 }'
done
