## Rows that are missing or taken

chat_not_found = Чат не найден: возможно, его уже удалили. Обновите страницу.
branch_not_found = В этом чате нет такой ветки. Обновите страницу.
message_not_found = Сообщение не найдено: возможно, его чат уже удалили. Обновите страницу.
message_on_another_branch = Это сообщение находится в другой ветке чата. Обновите страницу.
variant_not_found = Вариант сообщения не найден: возможно, его чат уже удалили. Обновите страницу.
run_not_found = Запись о подготовке этого ответа не найдена: возможно, чат уже удалили. Обновите страницу.
run_deleted_with_chat = Чат удалили, пока готовился ответ. Начните новый чат.
upload_just_removed = Этот документ только что удалили. Обновите страницу.
example_not_found = Пример вопроса не найден: возможно, его уже удалили. Обновите страницу.
undelivered_alert_not_found = Уведомление не найдено: возможно, его уже доставили или убрали. Обновите страницу.
key_not_found = Ключа «{ $name }» нет: возможно, его уже отозвали. Названия ключей покажет команда sufler keys list.
key_name_taken = Ключ «{ $name }» уже есть. Отзовите его или выберите другое название.

## Either database

database_damaged = База данных повреждена. Восстановите её из резервной копии.
database_has_empty_lead = База данных повреждена. Восстановите её из резервной копии.
database_too_new = База данных записана более новой версией Sufler: у неё формат { $format }, а эта версия читает форматы не выше { $known }. Обновите Sufler.
database_takes_no_writes =
    База данных не принимает записи уже { $seconds } { $seconds ->
        [one] секунду
        [few] секунды
       *[other] секунд
    }. Проверьте, что она работает.
dataset_too_new = Набор данных «{ $name }» записан более новой версией Sufler: у него формат { $version }, а эта версия читает форматы не выше { $known }. Обновите Sufler.
dataset_unknown = В базе есть набор данных «{ $name }», которого эта сборка Sufler не знает. Он не попал бы в копию, поэтому ничего не скопировано. Возьмите сборку с навыком, которому он принадлежит.

## The data folder, backups and moves

database_not_in_folder = В папке { $folder } нет базы данных. Укажите нужную папку в --data.
database_folder_not_created = Не удалось создать папку { $folder }. Укажите другую в --data.
database_copy_exists = Файл { $file } уже существует. Выберите другое имя.
database_copy_not_written = Не удалось записать файл { $file }. Выберите папку, где есть место и права на запись.
database_already_in_folder = В папке { $folder } уже есть база данных. Остановите сервер и уберите оттуда файлы { $file }* или укажите другую папку в --data.
database_backup_invalid = Файл { $file } — не резервная копия. Укажите файл, созданный командой sufler backup.
database_in_use = С базой в { $database } сейчас работает Sufler. Сначала остановите его.
database_target_not_empty = В этой базе уже есть данные, а Sufler ничего не перезаписывает. Укажите пустую базу.

## SQLite

sqlite_failed = Сервер не смог прочитать или сохранить данные. Нужно проверить место на диске и права на папку с данными.
sqlite_writer_stopped = Сервер перестал сохранять данные. Нужно проверить место на диске и права на папку с данными, а затем перезапустить сервер.
sqlite_locked_or_full = Сервер не смог сохранить данные: база занята другой программой или на диске нет места. Нужно проверить место на диске и права на папку с данными.
sqlite_log_in_use = Журнал базы данных не удалось очистить: её сейчас долго читают. Повторите чуть позже.
sqlite_disk_nearly_full = На диске с базой данных осталось меньше { $mebibytes } МиБ. Освободите место.

## PostgreSQL

postgres_failed = Сервер не смог прочитать или сохранить данные. Причину ищите в подробностях и в журнале PostgreSQL.
postgres_url_invalid = В адресе базы данных ошибка. Запишите его как postgres://USER:PASSWORD@HOST/DATABASE, а знаки / ? @ % в пароле замените на %2F %3F %40 %25.
postgres_url_has_another_scheme = Адрес базы данных не похож на адрес PostgreSQL. Запишите его как postgres://USER:PASSWORD@HOST/DATABASE, а знаки / ? @ % в пароле замените на %2F %3F %40 %25.
postgres_root_certificate_unreadable = Не удалось прочитать файл { $file }. Укажите в sslrootcert файл сертификата в формате PEM.
postgres_root_certificate_missing = В файле { $file } нет сертификата. Укажите в sslrootcert файл сертификата в формате PEM.
postgres_unreachable = Нет связи с базой данных { $address }. Проверьте её адрес и то, что PostgreSQL запущен.
postgres_tls_failed = Не удалось установить защищённое соединение с базой данных { $address }. Добавьте к её адресу sslrootcert=ФАЙЛ, а в доверенной сети — sslmode=disable.
postgres_has_no_data = В базе { $address } нет данных Sufler. Проверьте её адрес.
postgres_not_utf8 = Кодировка базы PostgreSQL — не UTF-8. Создайте новую командой createdb --encoding UTF8 --template template0 ИМЯ.
postgres_lacks_pgvector = В базе PostgreSQL нет расширения pgvector. Установите его на сервере и выполните в этой базе CREATE EXTENSION vector от имени суперпользователя.
