## What a result shows

no_days = Под эти условия не подошёл ни один день.
no_value = не определено: не хватает данных
rate = { $share } ({ $hits } из { $sample }; 95%-й интервал { $low }–{ $high })
small_sample = **В выборке меньше 30 дней**, поэтому доля ненадёжна: смотрите на интервал.
small_groups = **Есть группы меньше 30 дней**, и их доли ненадёжны: смотрите на интервалы.
streak_dates = { $days }, с { $start } по { $end }
on_date = { $value } ({ $date })
days_found = Таких дней: **{ $count }** из { $candidates }.
days_listed = Дней в списке: **{ $count }**.
most_volatile = { $gender ->
        [f] Самая волатильная
       *[m] Самый волатильный
    } { $group }
calmest = { $gender ->
        [f] Самая спокойная
       *[m] Самый спокойный
    } { $group }
busiest = { $gender ->
        [f] Самая активная
       *[m] Самый активный
    } { $group }
thinnest = { $gender ->
        [f] Наименее активная
       *[m] Наименее активный
    } { $group }
best = { $gender ->
        [f] Лучшая
       *[m] Лучший
    } { $group }
worst = { $gender ->
        [f] Худшая
       *[m] Худший
    } { $group }
most_often = Чаще всего
least_often = Реже всего
deepest = Глубже всего
shallowest = Меньше всего
highest = Выше всего
lowest = Ниже всего
standing = { $title } — **{ $key }**: { $fact }.
times_the_mean = { $fact }, в { $ratio } { $count ->
        [one] раз
        [many] раз
       *[other] раза
    } больше среднего
above_the_mean = { $fact }, на { $percent }% больше среднего
below_the_mean = { $fact }, на { $percent }% меньше среднего
commonest_step = Чаще всего { $figure } — от **{ $from }** до **{ $to }**: { $rate }.
usual_extreme = { $side ->
        [high] Максимум
       *[low] Минимум
    } дня чаще всего приходится на **{ $hour }:00–{ $hour }:59**: { $rate }.
own_extreme = { $side ->
        [high] Максимум
       *[low] Минимум
    } всего периода — { $price }: торговый день { $day }, бар { $time }.
data_shows = **Что показывают данные:** { $finding }
common_reasons = **Чем это обычно объясняют:** { $moments }. Это совпадение по времени: причину сами бары не доказывают.
no_reasons = Причин бары не содержат, а в расписании инструмента подходящих событий нет.

## What it rests on

hours_used = Часы: { $hours }.
file_clock = время как в файле
dates_used = Даты: { $first } — { $last } (торговых дней: { $days }).
dates_loaded = Загружены даты: { $first } — { $last }.
incomplete_days = Из них неполных: { $count }.
holes = Пропусков в данных от пяти дней: { $count }.
event_years = Дни { $event } известны за { $first }–{ $last } годы; остальные годы не учтены.
synthetic = **Данные синтетические**: это демонстрация, а не история рынка.

## What to ask next

ask_top = Топ 5
ask_session = Только { $name }
ask_fridays = Только пятницы
ask_weekdays = По дням недели
ask_meaning = Что означают эти данные?
