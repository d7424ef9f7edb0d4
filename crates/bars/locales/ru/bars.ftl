## Instruments

instruments_file_invalid = Исправьте файл { $file }. { $cause }
instruments_toml_invalid = В описании инструментов ошибка: место указано в подробностях.
calendar_unknown = Календаря «{ $name }» нет. Укажите один из этих: { $known }.
clock_invalid = «{ $text }» — не время суток. Напишите его так: 09:30.

## The options of an import. The console's form has fields in their place, and the Russian names those.

symbol_invalid = Такой тикер не подходит. Используйте латинские буквы, цифры и знаки . _ - =, например NQ.
timezone_unknown = Часового пояса «{ $name }» нет. Укажите в поле «Часовой пояс», например, Europe/Moscow, America/New_York или UTC.
span_out_of_range = Бар длится от минуты до суток. Исправьте «Минут в баре».
import_has_no_files = Загружать нечего. Выберите файл с котировками.

## Why a file is refused

import_failed = Ничего не загружено. { $cause }
file_refused = { $file }: { $cause }
file_not_opened = Файл не открывается. Проверьте, что он на месте и его разрешено читать.
file_unreadable = Файл не удалось дочитать: возможно, он повреждён. Выгрузите котировки заново.
file_is_zip = Это архив или книга Excel. Распакуйте файл или сохраните его как CSV.
file_has_no_bars = В файле нет строк с датой и ценами open, high, low, close. Выгрузите котировки в CSV.
file_mixes_contracts = На одно и то же время в файле есть разные бары: похоже, в нём несколько контрактов. Выгрузите один контракт или склеенный фьючерс.
bars_longer_than_day = Бары в файле длиннее дня. Выгрузите дневные или более мелкие.
bars_not_whole_minutes = Длина баров не кратна минуте. Выгрузите минутные или более крупные.
bars_outside_trading_day = Все бары оказались вне торгового дня. Проверьте «Часовой пояс».
date_order_unclear = Даты в файле можно прочитать по-разному. Выберите «Порядок в дате» и загрузите файл снова.
span_unclear = По файлу не понять длину бара. Заполните «Минут в баре» и загрузите файл снова.
stamp_unclear = У дневных баров стоит время после полудня, и не понять, к какому дню они относятся. Выберите «Время бара»: по закрытию, если к этому же дню, или по открытию, если к следующему.
timezone_unclear = По файлу не понять часовой пояс. Заполните «Часовой пояс» и загрузите файл снова.

## Why a line is refused

header_refused = { $cause }
header_lacks_column = В заголовке файла не хватает столбца. Добавьте столбец «{ $column }».
row_refused = { $cause } Номер строки: { $line }.
row_too_short = Одна из строк файла не читается как бар. Исправьте или удалите её: в ней не хватает столбцов.
row_too_long = Одна из строк файла не читается как бар. Исправьте или удалите её: она слишком длинная, или в ней не закрыта кавычка.
row_figure_invalid = Одна из строк файла не читается как бар. Исправьте или удалите её: «{ $text }» — не цена и не объём.
row_stamp_invalid = Одна из строк файла не читается как бар. Исправьте или удалите её: в ней неверная дата или время.
row_date_out_of_range = Одна из строк файла не читается как бар. Исправьте или удалите её: её дата слишком далеко от наших дней.
row_not_a_bar = Одна из строк файла не читается как бар. Исправьте или удалите её: цены должны быть больше нуля, а открытие и закрытие — лежать между минимумом и максимумом.
row_of_other_instrument = В файле несколько инструментов. Выгрузите каждый отдельно.
row_changed = Файл изменился, пока его читали. Загрузите его снова.

## What the owner has to agree to

import_question = Всё равно загрузить?
import_unconfirmed = Эта загрузка заменит сохранённые данные, и её нужно подтвердить. Выберите файл снова и проверьте, что изменится. { $doubts }
doubts_joined = { $first } { $second }
doubt_other_ticker = В файле указан тикер { $ticker }, а не { $symbol }.
doubt_distant_prices = Цены в файле далеки от цен { $symbol } в соседние дни.
doubt_other_rules = Сохранённые бары { $symbol } разбиты на дни по другим правилам, поэтому все они будут заменены новыми.
doubt_replaced_bars = Сохранённых баров { $symbol }, у которых изменятся цены: { $count }.

## The report of an import

report_csv_without_header = CSV без заголовка
report_daily_bars = дневных баров: { $count }
report_intraday_bars = баров по { $minutes } мин: { $count }
report_utc_days = сутки от полуночи до полуночи по UTC, а не торговые дни биржи
report_trading_days = по торговым дням
report_times_in_zone = время в поясе { $zone }
report_times_with_offset = время с указанием пояса
report_times_as_written = время как в файле
report_stamped_at_close = время по закрытию бара
report_no_volume = без объёма
report_volume_in_ticks = объём в тиках
report_blank_rows = пропущено строк без цен: { $count }
report_rows_outside_day = пропущено строк вне торгового дня ({ $hours }): { $count }
report_days = { $symbol }, с { $first } по { $last }. Дней: { $days }, из них новых или изменённых: { $changed }.
report_jumps = Скачок цены на четверть или больше, как после сплита или смены контракта: { $days }.

## The list of series

list_empty = Котировок пока нет. Загрузите их командой `sufler bars import FILE --symbol NQ`.
list_series = { $symbol } ({ $zone }, торговый день { $hours })
list_synthetic_series = { $symbol } ({ $zone }, торговый день { $hours }, синтетические данные)
list_series_without_zone = { $symbol } (время как в файле, торговый день { $hours })
list_daily_bars = с { $first } по { $last }: дневные бары, дней: { $days }
list_intraday_bars = с { $first } по { $last }: бары по { $minutes } мин, дней: { $days }
list_outdated = Часть баров отнесена не к своим торговым дням. Загрузите все их файлы заново, одной командой.

## Undoing and removing

undo_done = Последняя загрузка { $symbol } отменена.
undo_not_possible = У { $symbol } нечего откатывать: отменить можно только последнюю загрузку. Обновите страницу.
series_not_found = Котировки { $symbol } не загружались. Загруженные покажет команда `sufler bars list`.
