## The parts of a query, in words

stat_mean = { $gender ->
        [f] средняя
        [n] среднее
       *[m] средний
    } { $figure }
stat_median = медиана { $of }
stat_percentile = { $n }-й перцентиль { $of }
stat_sum = { $gender ->
        [f] суммарная
        [n] суммарное
       *[m] суммарный
    } { $figure }
stat_stdev = стандартное отклонение { $of }
in_percent = { $figure } в процентах
in_points = { $figure } в пунктах
points = { $number } { $count ->
        [one] пункт
        [many] пунктов
       *[other] пункта
    }
day_count = { $count } { $count ->
        [one] день
        [many] дней
       *[other] дня
    }
both = { $first } и { $second }
quarter = { $number }-й квартал { $year }
week = неделя с { $monday }
comparison = сравнение: { $items }
histogram = распределение: { $figure }
counting = { $measure }, когда { $outcome }
correlation_with = { $measure } с { $symbol }
by = по { $grouping }
in_year = за { $year } год
in_stretch = за { $stretch }
from_to = с { $start } по { $end }
since = с { $start }
through = по { $end } включительно
last_days = { $count ->
        [1] последний торговый день
        [one] за последний { $count } торговый день
        [many] за последние { $count } торговых дней
       *[other] за последние { $count } торговых дня
    }
session = сессия { $name }
hours = с { $start } до { $end }
opening_minutes = диапазон открытия — первые { $minutes } мин
only = только { $items }
event_days = дни { $event }
on_event_days = в дни { $event }
except_event_days = кроме дней { $event }
is_event_day = был день { $event }
is_false = неверно, что { $clause }
when = когда { $condition }
day_before = накануне { $condition }
days_before = перед этим { $days } подряд { $condition }
descending = по убыванию ({ $key })
ascending = по возрастанию ({ $key })
top = топ { $count }
drop_part = Убрать: { $part }
now_has = Теперь: { $parts }.
used_to_have = Было: { $parts }.
goes_back = Продолжаю последний посчитанный запрос.
