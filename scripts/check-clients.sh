#!/usr/bin/env bash
# Tries a built binary with other people's clients: the `openai` package holds two dialogues, and Schemathesis looks for
# a 5xx in every route of /openapi.json. Needs curl, and Python 3.10 or later with venv.
set -euo pipefail

binary=$(realpath "${1:?Usage: $0 PATH_TO_SUFLER}")
scripts=$(realpath "$(dirname "$0")")
work=$(mktemp -d)
server=

finish() {
    local status=$?
    if [[ -n $server ]]; then
        kill -KILL "$server" 2>/dev/null || true
        wait "$server" 2>/dev/null || true
        ((status == 0)) || tail -n 40 "$work/server.log" >&2
    fi
    rm -rf "$work"
}
trap finish EXIT
trap 'exit 130' INT TERM
cd "$work"

python3 -m venv venv
venv/bin/pip install --quiet --disable-pip-version-check openai==3.76.1 schemathesis==4.32.5

# With an empty environment, the caller's model and assistants can't be reached.
token=$(venv/bin/python -c 'import secrets; print(secrets.token_hex(24))')
touch server.log
env -i SUFLER_EMBEDDINGS=off SUFLER_ADMIN_TOKEN="$token" "$binary" serve --data data --listen 127.0.0.1:0 >server.log 2>&1 &
server=$!
deadline=$((SECONDS + 60))
until url=$(grep -om1 'http://127\.0\.0\.1:[0-9]*' server.log); do
    if ((SECONDS > deadline)) || ! kill -0 "$server" 2>/dev/null; then
        echo "The server did not start." >&2
        exit 1
    fi
    sleep 0.2
done
export no_proxy=127.0.0.1 NO_PROXY=127.0.0.1

OPENAI_BASE_URL=$url/v1 OPENAI_API_KEY=$token venv/bin/python "$scripts/openai_client.py"

api() { curl -fsS -H "Authorization: Bearer $token" "$url/api/$1" "${@:2}"; }
# pick KEY...: the value at that path in the JSON on standard input.
pick() {
    venv/bin/python -c '
import json, sys
value = json.load(sys.stdin)
for key in sys.argv[1:]:
    value = value[int(key) if key.isdigit() else key]
print(value)' "$@"
}
new_chat() { api chats -d '{"assistant": "office"}' | pick id; }
say() { api "chats/$1/messages" -d "{\"text\": \"$2\"}"; }
# pin OPERATION_REGEX NAME=VALUE...: real ids for those routes, since made-up ones would stop at a 404.
pin() {
    local pair
    printf "[[operations]]\ninclude-name-regex = '%s'\n[operations.parameters]\n" "$1"
    for pair in "${@:2}"; do printf '"%s" = "%s"\n' "${pair%%=*}" "${pair#*=}"; done
}

printf '# Доставка\n\nДоставка стоит 300 рублей.\n' >note.md
chat=$(new_chat)
turn=$(say "$chat" "волатильность по часам")
run=$(pick runId <<<"$turn")
reply=$(pick messageId <<<"$turn")
question=$(api "chats/$chat/messages" | pick messages 0 id)
attachment=$(api "chats/$chat/documents" -F file=@note.md | pick id)
document=$(api assistants/office/documents | pick documents 0 id)
# What is deleted, silenced or given odd settings is apart from what the other routes use.
spare_chat=$(new_chat)
spare_attachment=$(api "chats/$spare_chat/documents" -F file=@note.md | pick id)
spare_document=$(api assistants/office/documents -F file=@note.md | pick id)
doomed_chat=$(new_chat)
example=$(api assistants/office/examples -d "{\"question\": \"Почём привоз?\", \"documentId\": \"$spare_document\", \"heading\": \"Доставка\"}" | pick id)
contract_chat=$(new_chat)
for text in "Нужен договор поставки" "не знаю" "не знаю" "не знаю" "не знаю"; do say "$contract_chat" "$text" >/dev/null; done
{
    pin '^GET /api/assistants/.id./documents/' path.id=office path.document="$document"
    pin '^DELETE /api/assistants/.id./documents/' path.id=office path.document="$spare_document"
    pin ' /api/assistants/.id./(documents$|search|findings|unanswered|examples$)' path.id=office
    pin ' /api/assistants/.id./examples/' path.id=office path.example="$example"
    pin '^GET /api/chats/.id./documents/' path.id="$chat" path.document="$attachment"
    pin '^DELETE /api/chats/.id./documents/' path.id="$spare_chat" path.document="$spare_attachment"
    pin '^DELETE /api/chats/.id.$' path.id="$doomed_chat"
    pin ' /api/chats/.id./(operator|profile)$' path.id="$spare_chat"
    pin '^(GET|PATCH) /api/chats/.id.$| /api/chats/.id./(messages|abort|documents|pipeline-debug)$' path.id="$chat"
    pin ' /api/chats/.id./branches$' path.id="$chat" body.fromMessageId="$reply"
    pin ' /api/chats/.id./document$' path.id="$contract_chat"
    pin ' /api/messages/.id./edit$' path.id="$question"
    pin ' /api/messages/.id./(regenerate|variants|select)$' path.id="$reply"
    pin ' /api/runs/' path.id="$run"
    pin ' /v1/chat/completions$' body.model=office
} >schemathesis.toml

venv/bin/schemathesis --config-file schemathesis.toml run "$url/openapi.json" --header "Authorization: Bearer $token" \
    --checks not_a_server_error --phases coverage,fuzzing --max-examples 30 --max-time 60 --request-timeout 30 \
    --continue-on-failure --generation-database none
