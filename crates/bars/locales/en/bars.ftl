## Instruments

instruments_file_invalid = Correct { $file }: { $cause }
instruments_toml_invalid = { $cause }
calendar_unknown = There is no calendar `{ $name }`. Use one of: { $known }.
clock_invalid = `{ $text }` is not a time such as 09:30

## The options of an import

symbol_invalid = A symbol is up to { $max } Latin letters, digits and . _ - = signs, such as NQ.
timezone_unknown = `{ $name }` is not a time zone. Name one like America/New_York, Europe/Moscow or UTC.
span_out_of_range = `{ $option }` must be from 1 to { $max } minutes.
import_has_no_files = There is no file to import. Give at least one.

## Why a file is refused. The causes go on from its name.

import_failed = Nothing was imported: { $cause }
file_refused = { $file }: { $cause }
file_not_opened = it can't be opened: { $cause }
file_unreadable = it can't be read: { $cause }.
file_is_zip = it is a ZIP archive or a workbook. Unpack it, or save it as CSV.
file_has_no_bars = it has no rows of a date, an open, a high, a low and a close. Export the bars as CSV.
file_mixes_contracts = it has different bars for the same times, as a file of several contracts does. Export one contract, or a continuous series.
bars_longer_than_day = its bars are longer than a day. Export daily or finer ones.
bars_not_whole_minutes = its bars are not whole minutes. Export one-minute or longer ones.
bars_outside_trading_day = all its bars lie outside the trading day. Check { $option }.
date_order_unclear = its dates can be read in more than one order. Add { $option } dmy, mdy or ymd.
span_unclear = one row doesn't show how long its bar is. Add { $option } with its minutes.
stamp_unclear = its daily bars are stamped past noon, and may be of that date or of the next. Add { $option } close for that date, or { $option } open for the next.
timezone_unclear = its times name no zone, and the bars don't show which it is. Add { $option }, such as { $zone } or UTC.

## Why a line is refused. The causes go on from its number.

header_refused = line { $line }: { $cause }.
header_lacks_column = the header above it has no `{ $column }` column
row_refused = line { $line }: { $cause }. Correct or delete that line.
row_too_short = it has { $count } fields, and more were expected
row_too_long = it is longer than { $max } MiB, or opens a quotation that is never closed
row_figure_invalid = «{ $text }» is not a price or a volume
row_stamp_invalid = «{ $date } { $time }» is not a date and time
row_date_out_of_range = its date is out of range
row_not_a_bar = open { $open }, high { $high }, low { $low } and close { $close } are not a bar with positive prices
row_of_other_instrument = it is for { $ticker }, and the rows above are for { $first }; a file must hold one instrument
row_changed = it changed while it was being read

## What the owner has to agree to

import_question = Import it all the same?
import_unconfirmed = Nothing was imported. { $doubts } If that is meant, repeat it with { $switch }.
doubts_joined = { $first } { $second }
doubt_other_ticker = The file is of { $ticker }, and not of { $symbol }.
doubt_distant_prices = The file's prices are far from those of { $symbol } on the days next to it.
doubt_other_rules = The stored bars of { $symbol } were put into days by other rules, so they all give way to these.
doubt_replaced_bars = Stored bars of { $symbol } that get other prices: { $count }.

## The report of an import

report_csv_without_header = CSV with no header
report_daily_bars = { $count } daily bars
report_intraday_bars = { $count } { $minutes }-minute bars
report_utc_days = days from midnight to midnight in UTC, which are not the exchange's trading days
report_trading_days = by trading day
report_times_in_zone = times in { $zone }
report_times_with_offset = times with their own offset
report_times_as_written = times taken as written
report_stamped_at_close = stamped at the close
report_no_volume = no volume
report_volume_in_ticks = volume in ticks
report_blank_rows = { $count } skipped for having no prices
report_rows_outside_day = { $count } left out as outside the trading day ({ $hours })
report_days = { $symbol }, { $first } to { $last }: { $days } days, { $changed } of them new or changed.
report_jumps = Prices jump by a quarter or more, as after a split or a change of contract, on { $days }.

## The list of series

list_empty = No bars yet. Load some with `sufler bars import FILE --symbol NQ`.
list_series = { $symbol } ({ $zone }, day { $hours })
list_synthetic_series = { $symbol } ({ $zone }, day { $hours }, synthetic)
list_series_without_zone = { $symbol } (its file's clock, day { $hours })
list_daily_bars = { $first } to { $last }: { $days } days of daily bars
list_intraday_bars = { $first } to { $last }: { $days } days of { $minutes }-minute bars
list_outdated = Some of its bars are on the wrong trading days. Import its files again, all in one command.

## Undoing and removing

undo_done = { $symbol } is as it was before its last import.
undo_not_possible = There is no import to undo of `{ $symbol }`. Only a symbol's last import can be undone.
series_not_found = No bars of { $symbol } were imported. `sufler bars list` shows those that were.
