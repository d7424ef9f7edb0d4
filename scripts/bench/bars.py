"""Questions on one-minute bars: Sufler as a whole turn over HTTP, and DuckDB on the raw bars, in memory."""

import asyncio
import math
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import duckdb

from bench.context import Context
from bench.table import Row, figure, versus
from bench.timing import warm_times
from harness.client import connect
from harness.processes import resident_mb
from harness.server import Server

# A random walk in New York time. A trading day runs from 18:00 the evening before to 17:00, Monday to Friday.
MAKE = """
WITH steps AS (
  SELECT n, n // 1380 AS day, (CAST(hash(n) % 17 AS INTEGER) - 8) * 0.25 AS step FROM range($bars) AS numbers(n)
), walk AS (
  SELECT *, 20000 + sum(step) OVER (ORDER BY n ROWS UNBOUNDED PRECEDING) AS close, close - step AS open FROM steps
)
SELECT TIMESTAMP '2008-01-06 18:00' + to_minutes((day // 5 * 7 + day % 5) * 1440 + n % 1380) AS time,
  open, greatest(open, close) + 0.5 AS high, least(open, close) - 0.5 AS low, close, 1 + hash(n, 1) % 900 AS volume
FROM walk ORDER BY n
"""
# Like Sufler, DuckDB works out each bar's trading day and hour once, at import.
LOAD = """
CREATE TABLE bars AS
SELECT *, CAST(time + INTERVAL 6 HOUR AS DATE) AS day, CAST(hour(time) AS TINYINT) AS hour FROM read_csv($path)
"""
CANDLE = """
  arg_min(open, time) AS open, max(high) AS high, min(low) AS low, arg_max(close, time) AS close, sum(volume) AS volume
"""
MOVES = "high - low AS range, (close - open) / open * 100 AS change_pct"
BY_HOUR = f"""
WITH candles AS (SELECT hour, {CANDLE} FROM bars {{}} GROUP BY day, hour)
SELECT printf('%02d', hour) AS key, count(*) AS count, avg(range) AS avg_range, avg(change_pct) AS avg_change_pct,
  avg(volume) AS avg_volume, median(range) AS median_range, stddev_samp(change_pct) AS stdev_change_pct,
  avg(CAST(change_pct > 0 AS INTEGER)) * 100 AS up_pct
FROM (SELECT *, {MOVES} FROM candles) GROUP BY hour ORDER BY hour
"""
TOP_DAYS = f"""
WITH candles AS (SELECT day, {CANDLE} FROM bars GROUP BY day)
SELECT CAST(day AS VARCHAR) AS key, open, high, low, close, volume, {MOVES},
  CASE WHEN day - lag(day) OVER w <= 7 THEN (open - lag(close) OVER w) / lag(close) OVER w * 100 END AS gap_pct
FROM candles WINDOW w AS (ORDER BY day) ORDER BY high - low DESC, day LIMIT 10
"""
QUESTIONS = {
    "volatility by hour": BY_HOUR.format(""),
    "volatility by hour on fridays": BY_HOUR.format("WHERE isodow(day) = 5"),
    "top 10 days by range": TOP_DAYS,
    "volume by weekday": None,
    "volatility by day": None,
    "volatility by weekday, rth only": None,
    "volatility from 09:35 to 09:50": None,
    "how often does the gap fill, by weekday": None,
    "how often does the 15-minute opening range break": None,
    "how often is the previous day's high broken": None,
    "average change on the day after three down days in a row": None,
    "longest streak of up days": None,
    "ATR 14 by year": None,
    "90th percentile of the daily range": None,
    "maximum drawdown by year": None,
    "correlation of NQ and ES": None,
    "histogram of daily change": None,
    "volatility on FOMC days": None,
    "median volume by month and weekday": None,
    "what time does the high of the day come": None,
}


LONG_MESSAGE = (
    "Добрый вечер! Я только учусь и после сильного падения всегда хочу купить, поэтому хотел бы посмотреть на цифры: "
    "подскажите, пожалуйста, как часто NQ растёт на следущий день после падения больше 1%, если RSI выше 70?"
)
"""It is read whole and then refused, so its turn has no query in it."""


def import_bars(server: Server, path: Path, symbol: str) -> tuple[float, float]:
    """The seconds that it took, and its peak memory."""
    began, peak = time.monotonic(), 0.0
    with server.command("bars", "import", path, "--symbol", symbol, "--timezone", "America/New_York") as process:
        while process.poll() is None and time.monotonic() - began < 1800:
            peak = max(peak, resident_mb(process, peak=True))
            time.sleep(0.02)
        assert process.returncode == 0, "the import failed"
    return time.monotonic() - began, peak


async def ask(server: Server, question: str, repeats: int, outcome: str = "data") -> tuple[list[Any], float]:
    """The answer's rows, and the median time of all turns but the first. Each is in a new chat."""
    async with connect(server) as client:
        turns = [await client.say(await client.new_chat("markets"), question) for _ in range(1 + repeats)]
    assert all(output["outcome"] == outcome for output, _ in turns), turns[0]
    return turns[0][0]["rows"], median(took for _, took in turns[1:])


def check_agreement(our_rows: list[Any], result: Any) -> None:
    ours, names = {row["key"]: row for row in our_rows}, [column[0] for column in result.description]
    theirs = {row[0]: dict(zip(names, row)) for row in result.fetchall()}
    assert ours.keys() == theirs.keys(), (list(ours), list(theirs))
    for key, row in theirs.items():
        for name, value in row.items():
            mine = ours[key][name]
            assert mine == value or math.isclose(mine, value, rel_tol=1e-6, abs_tol=1e-9), (name, ours[key], row)


def run(context: Context) -> Iterator[Row]:
    peer = duckdb.connect()
    peer.execute("SET enable_progress_bar = false")
    path = context.cached(
        f"bars-{context.bars}.csv", lambda path: peer.sql(MAKE, params={"bars": context.bars}).write_csv(str(path))
    )
    peer.execute(LOAD, {"path": str(path)})
    server = Server(context.sufler, context.folder)
    server.add_assistant("markets", "skills = ['analyze']\nsymbol = 'NQ'")
    seconds, memory = import_bars(server, path, "NQ")
    import_bars(server, path, "ES")
    yield Row(f"importing {context.bars:,} bars", f"{figure(seconds, 's')}, {figure(memory, 'MB')} at most")

    with server:
        _, reading = asyncio.run(ask(server, LONG_MESSAGE, context.repeats, "unsupported"))
        yield Row("bars: a turn that only reads a long message", figure(reading, "ms"))
        for question, sql in QUESTIONS.items():
            rows, ours = asyncio.run(ask(server, question, context.repeats))
            if sql:
                check_agreement(rows, peer.execute(sql))
                theirs = median(warm_times(lambda sql: peer.execute(sql).fetchall(), [sql] * context.repeats))
                yield versus(f"bars: {question}", "ms", ours, "DuckDB", theirs, 2)
            else:
                yield Row(f"bars: {question}", figure(ours, "ms"))
