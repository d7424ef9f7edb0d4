## Why a file can't be read. Each cause completes the sentence that `file_refused` starts with the file's name.

file_refused = { $name } { $cause }
file_empty = is empty. Copy it again.
file_over_size_limit = is over { $mebibytes } MiB. Split it.
file_unpacks_too_large = unpacks to over { $mebibytes } MiB. Split it.
file_text_too_long = holds over { $mebibytes } MiB of text. Split it.
file_too_many_pages = has over { $pages } pages. Split it.
file_nested_too_deep = has elements nested over { $depth } deep. Open it in a browser, and save its text.
file_damaged = is damaged ({ $cause }). Open it in the program that made it, and save it again.
file_not_as_named = is damaged (it is no { $format } file). Open it in the program that made it, and save it again.
file_part_not_text = is damaged ({ $part } is not text). Open it in the program that made it, and save it again.
file_sheet_list_broken = is damaged (its list of sheets is broken). Open it in the program that made it, and save it again.
file_protected = is protected by a password. Save a copy without one.
file_is_archive = is an archive. Unpack it, and add the files inside.
file_old_ppt = is in PowerPoint's old .ppt format. Save it as .pptx.
file_is_picture = is a recording, or a picture of a kind that is not read. Save a picture as PNG, JPEG or PDF.
file_format_unknown = is neither text nor a document of a known format. Save it as .docx, .pdf or .txt.
file_no_text = has no text. Export it again.
file_needs_recognition = is a scan or a photo, with no text layer. Install Tesseract with Russian, and Poppler (`apt install tesseract-ocr-rus poppler-utils`), and restart Sufler.
file_not_recognised = is a picture in which no text could be recognised. Scan it again, upright and in good light.
file_recognition_failed = is a scan, and its recognition failed ({ $cause }). Check that Tesseract and Poppler are installed (`apt install tesseract-ocr-rus poppler-utils`).
file_gibberish = decodes to gibberish: its fonts don't say which letters they draw. Export it again, or install Tesseract with Russian, and Poppler.
file_only_headings = has no text outside its headings. Add some.
file_all_hidden = has no text but what it hides. Unhide what may be told.

## Advice on a file that was read. Each reason is also the advice's code in the API and in `sufler check`.

hidden_content = It has hidden text, rows, columns, sheets or slides, which are left out. Unhide what may be told.
unread_pages = These pages are pictures, and were not read: { $pages }. Install Tesseract with Russian, and Poppler; or add their text.
recognised_pages = These pages were recognised from pictures: { $pages }. Compare their figures with the original.
muddled_table = The layout of the table that starts with «{ $row }» was not understood, so its prices are not told. Give it one header, a different name for each column, and one price in each cell.
private_columns = These columns look internal, and are kept from visitors unless you show them in the console: «{ $columns }».
several_topics = It holds several topics («{ $heading }» is the second). Each is answered and offered by itself, but a file for each is easier to keep.
no_summary = «{ $heading }» has no «Коротко», so it opens with its first passage. Add a summary of two or three sentences.
duplicate_heading = «{ $heading }» stands twice, so both sections are told as one. Rename one.
technical_heading = «{ $heading }» would be offered as it stands, marks and all. Use plain words.
long_heading = «{ $heading }» is too long for an offer. Keep it to 3–7 words.
vague_heading = «{ $heading }» doesn't say what is offered. Name it in 3–7 words.
