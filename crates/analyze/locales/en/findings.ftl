## What a result shows

no_days = No day meets these conditions.
no_value = undefined, for lack of data
rate = { $share } ({ $hits } of { $sample }; 95% interval { $low }–{ $high })
small_sample = **The sample has fewer than 30 days**, so the share is unreliable: go by the interval.
small_groups = **Some groups have fewer than 30 days**, so their shares are unreliable: go by the intervals.
streak_dates = { $days }, from { $start } to { $end }
on_date = { $value } ({ $date })
days_found = Such days: **{ $count }** of { $candidates }.
days_listed = Days listed: **{ $count }**.
most_volatile = { $gender ->
       *[m] The most volatile
    } { $group }
calmest = { $gender ->
       *[m] The calmest
    } { $group }
busiest = { $gender ->
       *[m] The busiest
    } { $group }
thinnest = { $gender ->
       *[m] The least active
    } { $group }
best = { $gender ->
       *[m] The best
    } { $group }
worst = { $gender ->
       *[m] The worst
    } { $group }
most_often = Most often
least_often = Least often
deepest = The deepest
shallowest = The shallowest
highest = The highest
lowest = The lowest
standing = { $title } is **{ $key }**: { $fact }.
times_the_mean = { $fact }, { $count ->
        [2] twice
       *[other] { $ratio } times
    } the mean
above_the_mean = { $fact }, { $percent }% above the mean
below_the_mean = { $fact }, { $percent }% below the mean
commonest_step = The { $figure } is most often between **{ $from }** and **{ $to }**: { $rate }.
usual_extreme = The day's { $side } most often comes at **{ $hour }:00–{ $hour }:59**: { $rate }.
own_extreme = The whole period's { $side } was { $price }, on trading day { $day }, in the { $time } bar.
data_shows = **What the data shows:** { $finding }
common_reasons = **What is commonly given as the reason:** { $moments }. That is a match in time: the bars themselves prove no cause.
no_reasons = Bars hold no reasons, and the instrument's schedule has nothing that fits.

## What it rests on

hours_used = Hours: { $hours }.
file_clock = the file's own clock
dates_used = Dates: { $first } — { $last } (trading days: { $days }).
dates_loaded = Loaded dates: { $first } — { $last }.
incomplete_days = { $count } of them incomplete.
holes = Holes of five days or more in the data: { $count }.
event_years = { $event } days are known for { $first }–{ $last }; other years are left out.
synthetic = **The data is synthetic**: a demonstration, not market history.

## What to ask next

ask_top = Top 5
ask_session = { $name } only
ask_fridays = Fridays only
ask_weekdays = By weekday
ask_meaning = What does this mean?
