## Access

role_too_low = This token's role doesn't allow that. Ask for a key with a wider one.
key_not_for_assistant = This key is not for that assistant. Ask for one that is.
chat_not_own = That chat is someone else's. Start your own.
run_not_own = That run is not of your chats.
site_not_allowed = This site may not use that assistant. Add it to `origins` in assistant.toml.
token_missing_or_wrong = The token is missing or wrong. Send it in the Authorization header, after the word Bearer. `sufler token` prints the admin's.
unavailable = The assistant can't answer just now. Try again later.
internal = Internal error: { $cause }. Try again, and report it if it repeats.

## Chats and messages

text_empty = The text is empty. Write something in it.
text_too_long = The text has { $length } characters; the limit is { $max }. Shorten or split it.
chat_title_length = `title` must have 1 to { $max } characters.
chat_full = This chat has reached its limit of { $mebibytes } MiB. Start a new one.
chat_state_too_large = This chat holds too much to take in more. Start a new one.
chat_has_no_document = There is no document yet in chat `{ $chat }`. Answer the assistant's questions, or tell it to write it now.
format_unknown = `{ $format }` is not a format of this document. Use one of: { $formats }.
state_unreadable = This chat's saved state is unreadable ({ $cause }). Start a new chat.
request_id_length = `requestId` must be 1 to { $max } bytes long.
request_id_reused = This `requestId` was used in this chat for another text. Give each new message a new one.
edit_of_a_reply = Message { $id } is the assistant's. To reword a reply, POST its text to /api/messages/:id/variants.
regeneration_of_a_question = Message { $id } is the user's. Regenerate its reply, or POST a new text to /api/messages/:id/edit.
rewording_of_a_question = Message { $id } is the user's. To ask differently, POST the text to /api/messages/:id/edit.
regeneration_of_an_operator = That is an operator's reply. Ask again instead.
variant_of_another_message = There is no variant of this message `{ $id }`. Check that the two ids belong together.
variant_still_running = That variant is still being written. Wait for it.
message_of_another_chat = There is no message in this chat `{ $id }`. It belongs to another chat.

## Turns

branch_busy = This branch is still being answered. Wait, or POST /api/runs/{ $run }/abort.
run_interrupted = The server stopped before it had answered. Regenerate the reply.
run_is_a_search = There is no turn `{ $id }`. That run was a search: see /api/runs/:id/pipeline-debug.
run_has_no_document = The reply of the run { $run } holds no document.
table_not_found = There is no table in run `{ $run }`. Only a reply with a `table` block has one.
turn_timeout = The answer took over { $seconds } s to work out. Send a shorter message.
turn_waited_enough = This turn has waited long enough for silent providers.
daily_budget_spent = This assistant has spent today's budget for its model. It renews at 00:00 UTC; `limits.daily_tokens` and `limits.daily_cost` set it.

## Why a logged prompt fails to verify. Each completes a line of `sufler verify`.

audit_recipe_unreadable = its recipe is unreadable
audit_hash_differs = it rebuilds to another hash, so a message, template, policy or passage was altered
audit_no_longer_renders = it no longer renders. { $cause }
