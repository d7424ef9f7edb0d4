## Rows that are missing or taken

chat_not_found = There is no chat `{ $id }`. GET /api/chats lists them; POST /api/chats starts one.
branch_not_found = There is no branch `{ $id }`. GET /api/chats/:id lists this chat's branches.
message_not_found = There is no message `{ $id }`. GET /api/chats/:id/messages lists them.
message_on_another_branch = There is no message `{ $id }`. It is on another branch: leave `branchId` out.
variant_not_found = There is no variant `{ $id }`. GET /api/chats/:id/messages lists each message's variants.
run_not_found = There is no run `{ $id }`. Each turn's reply names its `runId`.
run_deleted_with_chat = There is no run `{ $id }`. Its chat was deleted.
upload_just_removed = There is no document `{ $id }`. It has just been removed.
example_not_found = There is no example `{ $id }`. GET /api/assistants/:id/examples lists them.
undelivered_alert_not_found = There is no undelivered alert `{ $id }`. GET /api/undelivered lists them.
key_not_found = There is no key `{ $name }`. `sufler keys list` shows their names.
key_name_taken = There is a key named `{ $name }` already. Revoke it, or choose another name.

## Either database

database_damaged = The database is damaged ({ $cause }). Restore it from a backup.
database_has_empty_lead = The database is damaged (a lead has no state). Restore it from a backup.
database_too_new = The database has format { $format }, from a newer Sufler; this one reads up to { $known }. Upgrade Sufler.
database_takes_no_writes = The database has taken no write for { $seconds } s. Check that it runs.
dataset_too_new = The database's dataset `{ $name }` has version { $version }, from a newer Sufler; this one reads up to { $known }. Upgrade Sufler.
dataset_unknown = The database has the dataset `{ $name }`, which this Sufler doesn't know and would leave behind, so nothing was copied. Use a Sufler that has that dataset's skill.

## The data folder, backups and moves

database_not_in_folder = There is no database in { $folder }. Name its folder with --data.
database_folder_not_created = Can't create { $folder }: { $cause }. Choose another with --data.
database_copy_exists = Can't write { $file }: it exists. Choose a new name in a folder with room.
database_copy_not_written = Can't write { $file }: { $cause }. Choose a new name in a folder with room.
database_already_in_folder = { $folder } has a database already. Stop the server and move { $file }* away, or name another folder with --data.
database_backup_invalid = { $file } is no backup. Give a file that `sufler backup` wrote.
database_in_use = Sufler is running on { $database }. Stop it first.
database_target_not_empty = That database has data already. Nothing is ever overwritten, so name an empty one.

## SQLite

sqlite_failed = The database failed: { $cause }. Check the data folder's free space and permissions.
sqlite_writer_stopped = The database failed: its writer has stopped. Check the data folder's free space and permissions.
sqlite_locked_or_full = The database failed: it is locked by another process, or the disk is full. Check the data folder's free space and permissions.
sqlite_log_in_use = The database failed: a long read keeps its log from being emptied. Check the data folder's free space and permissions.
sqlite_disk_nearly_full = The database failed: its disk has under { $mebibytes } MiB free. Check the data folder's free space and permissions.

## PostgreSQL

postgres_failed = The database failed: { $cause }. PostgreSQL's log may say more.
postgres_url_invalid = The database's URL is wrong: { $cause }. Write it as postgres://USER:PASSWORD@HOST/DATABASE, with any / ? @ or % in the password percent-encoded.
postgres_url_has_another_scheme = The database's URL is wrong: it is not PostgreSQL's. Write it as postgres://USER:PASSWORD@HOST/DATABASE, with any / ? @ or % in the password percent-encoded.
postgres_root_certificate_unreadable = Can't read { $file }: { $cause }. `sslrootcert` must name a PEM file.
postgres_root_certificate_missing = Can't read { $file }: it has no certificate. `sslrootcert` must name a PEM file.
postgres_unreachable = Can't connect to { $address }: { $cause }. Check the URL, and that the server is running.
postgres_tls_failed = Can't connect to { $address }: { $cause }. Add sslrootcert=FILE to the URL, or sslmode=disable on a network that you trust.
postgres_has_no_data = { $address } holds no data of Sufler's. Check the URL.
postgres_not_utf8 = The PostgreSQL database is not in UTF-8. Make one with `createdb --encoding UTF8 --template template0 NAME`.
postgres_lacks_pgvector = The PostgreSQL database lacks pgvector. Install it on the server, and run `CREATE EXTENSION vector` in this database as a superuser.
