## Assistants

assistant_not_found = There is no assistant `{ $id }`. Use one of: { $known }.
public_assistant_not_found = There is no public assistant `{ $id }`. Set `public = true` in its assistant.toml.
assistant_reads_no_files = `{ $id }` has no skill that reads files. Add one to its `skills`.
skill_has_no_files = The `{ $skill }` skill has no files. Search an assistant that has.
search_limit_out_of_range = `limit` must be from 1 to { $max }.

## Documents

document_not_found = There is no document `{ $id }`. GET /api/assistants/{ $assistant }/documents lists them.
document_not_listed = There is no document `{ $id }`. The `documents` route above this one lists them.
document_name_not_found = There is no document `{ $name }`. `sufler documents { $assistant }` lists them.
document_name_length = A file's name must have 1 to { $max } characters. Rename it.
too_many_attachments = A chat takes { $max } files at most. Remove one.
heading_not_found = There is no heading or clause `{ $heading }`. Copy one from { $file }.
column_not_found = The file has no column `{ $name }`. Copy a name from its `tables`.
scans_not_ready = Scans are still being recognised. Try again shortly.
last_good_file_in_use = { $cause } Its last good version is in use.
vectors_differ_in_size = The stored vectors differ in size, so the model has changed under its name. Give it a new name.
vectors_not_ready = Vectors are still being made, so search goes by words alone. Try again shortly.
not_ready_for_writes = The database takes no writes. The log says why.

## The reader's process. Each is the cause in `file_refused`.

reader_not_started = could not be handed to the reader ({ $error }). Try again.
reader_crashed = crashed the reader, or took over { $mebibytes } MiB of memory. Export it again, or raise `files.memory` in sufler.toml.
reader_timed_out = took over { $seconds } s to read. Export it again, or raise `files.timeout` in sufler.toml.

## Folders

folder_file_unreadable = Can't read { $file }: { $cause }.
folder_file_too_large = Can't read { $file }: it is over { $mebibytes } MiB, so split it.
folder_file_not_text = { $file } is not text. Save it as UTF-8.
outside_link = It is a link that leads out of the folder, and is skipped. To read it, set `follow_links = true`.
folder_empty = The folder has no files. Add some; or mount it, if they are on another disk.
folder_missing = The folder { $folder } is gone or can't be read, so its last good files are in use. Mount it again; or restart Sufler, if it was removed on purpose.
assistants_folder_missing = The assistants' folder { $folder } is gone or empty, so its last good state is in use. Restore it.

## Erasure

document_to_erase_not_found = There is no document `{ $name }`. Give its name as it was listed or cited.
erased_file_still_in_folder = { $name } is still in the assistant's folder, though it is no longer read. Delete it there.
erased_text_in_earlier_copy = { $name } in the data folder is an earlier copy of the database, and may hold the text. Delete it.
erasure_not_compacted = The text is deleted, but can still be read from the database's files. { $cause } Then repeat the erasure.
