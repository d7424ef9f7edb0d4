## A reply's blocks as Markdown, for a client that shows only text.

export_sources = Источники:
export_choices = Можно ответить: { $choices }
export_decimal_separator = ,
