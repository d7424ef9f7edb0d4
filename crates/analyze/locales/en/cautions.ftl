## What an answer says of the bars that it rests on

no_volume = The loaded bars of { $symbol } have no volume for these days. Import a file with a volume column, or ask about prices.
all_without_volume = These bars have no volume.
some_without_volume = Days with no volume: { $count }; its average leaves them out.
jumps = **Prices jump by a quarter or more on { $days }.** A split or a change of contract looks like that; if it is one, figures across that date are distorted.
utc_days = **The daily bars of { $symbol } are UTC days**, not the exchange's trading days.
outdated = **Some bars of { $symbol } are on the wrong trading days.** Import their files again.
weekends = Weekend sessions count towards the next working day, and towards none of its sessions or hours.
evenings = Until { $until } the evening session opens the next trading day.
later_hours = since { $since }, { $hours }
