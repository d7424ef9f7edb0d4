## Why a file can't be read. Each cause completes the sentence that `file_refused` starts with the file's name.

file_refused = { $name } { $cause }
file_empty = is empty. Copy it again.
file_over_size_limit = is over { $mebibytes } MiB. Split it.
file_unpacks_too_large = unpacks to over { $mebibytes } MiB. Split it.
file_text_too_long = holds over { $mebibytes } MiB of text. Split it.
file_too_many_pages = has over { $pages } pages. Split it.
file_tables_too_deep = has tables nested over { $depth } deep. Open it in a browser, and save its text.
file_damaged = is damaged ({ $cause }). Open it in the program that made it, and save it again.
file_not_as_named = is damaged (it is no { $format } file). Open it in the program that made it, and save it again.
file_part_not_text = is damaged ({ $part } is not text). Open it in the program that made it, and save it again.
file_sheet_list_broken = is damaged (its list of sheets is broken). Open it in the program that made it, and save it again.
file_protected = is protected by a password. Save a copy without one.
file_is_archive = is an archive. Unpack it, and add the files inside.
file_old_doc = is in Word's old .doc format. Save it as .docx, in Word or with `soffice --convert-to docx`.
file_old_ppt = is in PowerPoint's old .ppt format. Save it as .pptx.
file_is_picture = is a picture or a recording. Add its text instead; OCR can get it from a scan.
file_format_unknown = is neither text nor a document of a known format. Save it as .docx, .pdf or .txt.
file_no_text_layer = has no text layer: it is probably a scan. Run it through OCR, and add the result.
file_gibberish = decodes to gibberish: its fonts don't say which letters they draw. Export it again, or run it through OCR.
file_only_headings = has no text outside its headings. Add some.
file_all_hidden = has no text but what it hides. Unhide what may be told.

## Advice on a file that was read. Each reason is also the advice's code in the API and in `sufler check`.

hidden_content = It has hidden text, rows, columns, sheets or slides, which are left out. Unhide what may be told.
several_topics = It holds several topics («{ $heading }» is the second). Each is answered and offered by itself, but a file for each is easier to keep.
no_summary = «{ $heading }» has no «Коротко», so it opens with its first passage. Add a summary of two or three sentences.
duplicate_heading = «{ $heading }» stands twice, so both sections are told as one. Rename one.
technical_heading = «{ $heading }» would be offered as it stands, marks and all. Use plain words.
long_heading = «{ $heading }» is too long for an offer. Keep it to 3–7 words.
vague_heading = «{ $heading }» doesn't say what is offered. Name it in 3–7 words.
