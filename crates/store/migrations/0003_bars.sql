CREATE TABLE series (
    id         BIGINT PRIMARY KEY,
    symbol     TEXT NOT NULL,
    synthetic  BIGINT NOT NULL,
    instrument TEXT NOT NULL,
    UNIQUE (symbol, synthetic)
);

-- A day is a number of days since 1970-01-01; "at" is a number of minutes since then, and "minute" one since the
-- start of the trading day. No two bars of a series overlap.
CREATE TABLE bars (
    series BIGINT NOT NULL,
    day    BIGINT NOT NULL,
    at     BIGINT NOT NULL,
    minute BIGINT NOT NULL,
    span   BIGINT NOT NULL,
    open   REAL NOT NULL,
    high   REAL NOT NULL,
    low    REAL NOT NULL,
    close  REAL NOT NULL,
    volume REAL NOT NULL,
    PRIMARY KEY (series, day, at)
) WITHOUT ROWID;

-- The bars that open in each half hour, hour and trading day (grain 30, 60, 1440). Rebuilt whenever a day changes.
CREATE TABLE rollups (
    series      BIGINT NOT NULL,
    grain       BIGINT NOT NULL,
    day         BIGINT NOT NULL,
    minute      BIGINT NOT NULL,
    at          BIGINT NOT NULL,
    until       BIGINT NOT NULL,
    span        BIGINT NOT NULL, -- of its longest bar
    phase       BIGINT NOT NULL, -- that bar's minute, modulo its span
    open        REAL NOT NULL,
    high        REAL NOT NULL,
    low         REAL NOT NULL,
    close       REAL NOT NULL,
    volume      REAL NOT NULL,
    high_minute BIGINT NOT NULL,
    low_minute  BIGINT NOT NULL,
    PRIMARY KEY (series, grain, day, minute)
) WITHOUT ROWID;

-- Every day that has bars, with its keys, so that queries need no date functions.
CREATE TABLE calendar (
    day            BIGINT PRIMARY KEY,
    date           TEXT NOT NULL,
    weekday        TEXT NOT NULL,
    week           TEXT NOT NULL,
    month          TEXT NOT NULL,
    quarter        TEXT NOT NULL,
    year           TEXT NOT NULL,
    weekday_number BIGINT NOT NULL,
    month_number   BIGINT NOT NULL,
    third_friday   BIGINT NOT NULL
) WITHOUT ROWID;
