## A reply's blocks as Markdown, for a client that shows only text.

export_sources = Sources:
export_choices = You can reply: { $choices }
export_decimal_separator = {"."}
