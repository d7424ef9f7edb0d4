## Files of settings

settings_file_malformed = Correct { $file }: { $cause }
settings_in_folder = In { $folder }: { $cause }
setting_at_line = line { $line }: { $cause }
setting_unknown = unknown field `{ $key }`. Remove it from assistant.toml, or use one of: { $keys }.
setting_invalid = Correct `{ $key }` in assistant.toml: { $cause }.
knowledge_folder_not_found = the `knowledge` folder { $folder } doesn't exist. Correct its path.

## Skills

skills_empty = `skills` is empty. Name some of: { $known }.
skill_unknown = `skills` names `{ $name }`, which this version doesn't have. The skills are: { $known }.
skill_repeated = `skills` names `{ $name }` twice. Remove one.

## Profiles

profile_task_unknown = `profile.tasks` has `{ $task }`, which is no task. Use one of: { $tasks }.
profile_template_missing = `profile.template` must name a Liquid file, and there is no { $file }.
profile_context_too_small = `limits.context` (SUFLER_LLM_CONTEXT) must be at least { $min }.
profile_reply_out_of_range = `limits.reply` must be above 0 and below the window of { $context }.
profile_history_too_long = `limits.history` must be at most { $max }.
profile_number_out_of_range = `{ $key }` must be from 0 to { $max }.

## Sites, bots and webhooks

origin_malformed = `origins` has `{ $origin }`. Write a scheme and a host in Latin letters or Punycode, such as https://example.com.
telegram_token_malformed = `telegram.token` is not a bot's token. Copy it again from @BotFather.
secret_variable_unset = `{ $key }_env` names { $variable }. Set that variable.
secret_missing_or_doubled = Give one of `{ $key }` and `{ $key }_env`.
url_not_http = `{ $key }` must start with https:// or http://.
## Regression cases

cases_malformed = { $cause }. docs/improving.md shows the format.
case_malformed = Case { $number }: { $cause }. docs/improving.md shows the format.
