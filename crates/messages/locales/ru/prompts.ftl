## Composing a prompt

prompt_exceeds_window = Запрос не помещается в контекст модели. Сократите сообщение или укажите настоящий размер контекста в SUFLER_LLM_CONTEXT.

## Rebuilding a stored prompt

prompt_part_missing = Промпт не удалось восстановить: его часть { $part } удалена. Проверьте базу командой sufler verify.
prompt_part_not_json = Промпт не удалось восстановить: его часть { $part } повреждена. Проверьте базу командой sufler verify.
prompt_assembler_unknown = Промпт не удалось восстановить: он записан более новой версией. Обновите Sufler.

## Templates

template_invalid = В шаблоне промпта ошибка ({ $file }, строка { $line }). { $cause }
template_render_failed = В шаблоне промпта ошибка (строка { $line }). { $cause }

## These are the causes of the two above.

template_reads_clock = Шаблон берёт текущее время, а такой промпт нельзя будет восстановить. Используйте переменную date.
template_unknown_filter = Фильтра «{ $name }» нет. Используйте один из стандартных фильтров Liquid.
template_unknown_variable = Переменной «{ $name }» нет. Доступные переменные: { $variables }.
template_liquid_error = Исправьте шаблон: причина указана в подробностях.

## Redaction

redact_pattern_invalid = В настройках ошибка: одно из регулярных выражений в redact записано неверно. Исправьте значение, указанное в подробностях.
