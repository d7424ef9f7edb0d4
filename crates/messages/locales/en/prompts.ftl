## Composing a prompt

prompt_exceeds_window = The message and the instructions take { $tokens } tokens, and a window of { $window } leaves room for { $allowed }. Shorten the message, or raise SUFLER_LLM_CONTEXT if the model's window is larger.

## Rebuilding a stored prompt. `sufler verify` prints these after "the prompt fails: ".

prompt_part_missing = its part { $part } is missing
prompt_part_not_json = its part { $part } is not JSON
prompt_assembler_unknown = it needs assembler { $version }: upgrade Sufler

## Templates

template_invalid = { $file }:{ $line }: { $cause }
template_render_failed = The prompt's template fails at line { $line }: { $cause }

## These are the causes of the two above.

template_reads_clock = a prompt that reads the clock can't be rebuilt. Use the `date` variable.
template_unknown_filter = unknown filter `{ $name }`. Use one of Liquid's standard filters.
template_unknown_variable = unknown variable `{ $name }`. The variables are: { $variables }.
template_liquid_error = { $cause }. Correct the Liquid there.

## Redaction

redact_pattern_invalid =
    A `redact` pattern is no regular expression. Correct it:
    { $cause }
