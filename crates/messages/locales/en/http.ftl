## Requests

route_not_found = There is no route `{ $path }`. docs/api.md lists them.
method_not_allowed = { $path } doesn't take { $method }. docs/api.md lists its methods.
web_file_not_found = There is no file `{ $path }`. Reload the page.
rate_limited = That is over { $allowance } requests a minute. Try again in { $seconds } s.
path_not_utf8 = The id in the path is not UTF-8. Copy it again.
query_malformed = { $cause }. Correct the URL.
last_message_not_users = `messages` must end with one whose role is `user`.

## Bodies

body_too_large = The body is too large: the limit is 1 MiB of JSON, 100 MiB for a document, and 1 GiB for a dataset's file. Send less, or split the file.
body_stalled = The body did not arrive within { $seconds } s. Send it again.
body_broke_off = The body broke off. Send it again.
body_not_json = The body is not JSON: { $cause }. Send one JSON object, in UTF-8.
body_does_not_fit = The body doesn't fit this route: { $cause }. docs/api.md lists its fields.

## Uploads

upload_how_to = Send multipart/form-data with a field `file`, as `curl -F file=@name` does.
upload_expected = The body is no upload. { upload_how_to }
upload_malformed = The upload is malformed or broke off. { upload_how_to }
upload_has_no_file = There is no file in the body. { upload_how_to }
upload_not_kept = Can't keep the upload: { $cause }. Free some disk space.

## Skills' tools

tool_input_invalid = A parameter is wrong: { $cause }. Correct it.
tool_parameter_unknown = There is no parameter `{ $name }`. /openapi.json lists them.
tool_parameter_repeated = The parameter `{ $name }` is given twice. Give it once.
