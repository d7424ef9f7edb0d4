## Files of settings

settings_file_malformed = В файле { $file } ошибка. Исправьте место, указанное в подробностях.
settings_in_folder = { $cause }
setting_at_line = Строка { $line }. { $cause }
setting_unknown = В assistant.toml есть неизвестный параметр { $key }. Уберите его или замените одним из этих: { $keys }.
setting_invalid = У параметра { $key } в assistant.toml неподходящее значение. Исправьте его.
knowledge_folder_not_found = Папки с документами { $folder } нет. Исправьте путь в параметре knowledge.

## Skills

skills_empty = Список skills пуст. Укажите в нём что-нибудь из этого: { $known }.
skill_unknown = В списке skills указан неизвестный навык { $name }. Есть такие: { $known }.
skill_repeated = Навык { $name } указан в списке skills дважды. Уберите повтор.

## Profiles

profile_task_unknown = В profile.tasks указана неизвестная задача { $task }. Есть такие: { $tasks }.
profile_template_missing = Файла { $file } нет. Укажите в profile.template путь к шаблону Liquid.
profile_context_too_small = limits.context (SUFLER_LLM_CONTEXT) должен быть не меньше { $min }.
profile_reply_out_of_range = limits.reply должен быть больше нуля и меньше размера контекста ({ $context }).
profile_history_too_long = limits.history должен быть не больше { $max }.
profile_number_out_of_range = Значение { $key } должно быть от 0 до { $max }.

## Sites, bots and webhooks

origin_malformed = В origins указан неподходящий адрес { $origin }. Напишите протокол и домен латиницей или в Punycode, например https://example.com.
telegram_token_malformed = telegram.token не похож на токен бота. Скопируйте его у @BotFather ещё раз.
secret_variable_unset = В { $key }_env указана переменная { $variable }, но она не задана. Задайте её.
secret_missing_or_doubled = Укажите что-то одно: { $key } или { $key }_env.
url_not_http = { $key } должен начинаться с https:// или http://.
## Regression cases

cases_malformed = Файл с проверками не читается. Его формат описан в docs/improving.md.
case_malformed = В проверке № { $number } ошибка. Формат описан в docs/improving.md.
