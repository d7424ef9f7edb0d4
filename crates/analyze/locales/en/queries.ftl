## The parts of a query, in words

stat_mean = { $gender ->
       *[m] average
    } { $figure }
stat_median = median { $of }
stat_percentile = percentile { $n } of { $of }
stat_sum = { $gender ->
       *[m] total
    } { $figure }
stat_stdev = standard deviation of { $of }
in_percent = { $figure } in percent
in_points = { $figure } in points
points = { $number } { $count ->
        [one] point
       *[other] points
    }
day_count = { $count } { $count ->
        [one] day
       *[other] days
    }
both = { $first } and { $second }
quarter = Q{ $number } { $year }
week = the week of { $monday }
comparison = comparison: { $items }
histogram = distribution of { $figure }
counting = { $measure } when { $outcome }
correlation_with = { $measure } with { $symbol }
by = by { $grouping }
in_year = in { $year }
in_stretch = for { $stretch }
from_to = from { $start } to { $end }
since = since { $start }
through = through { $end }
last_days = { $count ->
        [1] the last trading day
       *[other] over the last { $count } trading days
    }
session = { $name } session
hours = from { $start } to { $end }
opening_minutes = opening range of { $minutes } min
only = only { $items }
event_days = { $event } days
on_event_days = on { $event } days
except_event_days = except { $event } days
is_event_day = it was a day of { $event }
is_false = it isn't so that { $clause }
when = when { $condition }
day_before = on the day before, { $condition }
days_before = for { $days } running before it, { $condition }
descending = highest first ({ $key })
ascending = lowest first ({ $key })
top = top { $count }
drop_part = Drop: { $part }
now_has = Now: { $parts }.
used_to_have = Was: { $parts }.
goes_back = I'm going on from the last query that ran.
