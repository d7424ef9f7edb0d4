## Replies that have no rows

introduction = I compute statistics from the loaded bars: volatility, volume, price change, gaps, breakouts, streaks, drawdowns, and the times of highs and lows. What shall I show?
starters =
    Volatility by hour
    How often does the gap fill?
    Returns by year
subjects =
    Volatility
    Volume
    Price change
    Statistics
welcome = You're welcome! Ask away.
declined = All right. Please put it another way: what should I compute, and for which dates?
no_bars = No bars are loaded yet. Load some with `sufler bars import FILE --symbol NQ`.
no_forecasts = I give no forecasts or advice: I only count what has happened. I can show statistics for past periods.
off_topic = I can't help with that: I only compute statistics from the prices and volumes of the loaded instruments.
inexpressible = I can't take “{ $words }” into account: I have only prices and volumes, and don't compute that from them.
inexpressible_whole = I don't compute that from prices and volumes.
unknown_symbol = I have no bars of { $symbol }. Loaded: { $loaded }.
unknown_term = My glossary doesn't have that term.
unclear_time = I can't tell which dates or hours “{ $words }” means. Please check them, or write them out, as in: from 2024-03-01 to 2024-03-15.
unclear_words = I don't see how to apply “{ $words }”, so I've run nothing. Please put it another way.
unfit = I can't fit “{ $words }” into the rest of the query. Please put it another way.
unclear = I can't tell what to compute or change. Please put it another way.
no_subject = What should I compute: volatility, volume, price change, or all the statistics?
too_long = The message is longer than { $limit } characters. Please send just the question.
offer_rest = The rest I read as: **{ $query }**. Shall I run that?
offer_one = I'm not sure that I understood. Shall I run this: **{ $query }**?
offer_several = That can be read in more than one way. Which shall I run?

## Why a query can't run

no_session = { $symbol } has no { $name } session.
hours_outside = Those hours lie outside the chosen session or the trading day.
coarse_bars = The bars are too coarse for that: { $symbol } from { $first } to { $last } has { $span ->
        [1440] daily bars
       *[other] { $span }-minute bars
    }, which can't be cut at those times. Import finer ones, or choose another period.
backwards_period = The period starts after it ends.
impossible_value = The query has an impossible value: please check its numbers.
too_few_items = A comparison needs from two to { $limit } things of one kind: sessions, weekdays, periods or symbols.
extremes_by_hour_only = I count the time of the high or low by hour of the day only, with no other grouping or sorting.
days_not_grouped = A list of days can't be grouped. Ask for statistics on those days: they include the count.
not_by_hour = That is computed from whole days, so it can't be broken down by hour.
not_sortable = These rows can't be sorted by that column.
