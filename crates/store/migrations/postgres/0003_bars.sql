CREATE TABLE series (
    id         BIGINT PRIMARY KEY,
    symbol     TEXT COLLATE "C" NOT NULL,
    synthetic  BIGINT NOT NULL,
    instrument TEXT COLLATE "C" NOT NULL,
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
    open   DOUBLE PRECISION NOT NULL,
    high   DOUBLE PRECISION NOT NULL,
    low    DOUBLE PRECISION NOT NULL,
    close  DOUBLE PRECISION NOT NULL,
    volume DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (series, day, at)
);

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
    open        DOUBLE PRECISION NOT NULL,
    high        DOUBLE PRECISION NOT NULL,
    low         DOUBLE PRECISION NOT NULL,
    close       DOUBLE PRECISION NOT NULL,
    volume      DOUBLE PRECISION NOT NULL,
    high_minute BIGINT NOT NULL,
    low_minute  BIGINT NOT NULL,
    PRIMARY KEY (series, grain, day, minute)
);

-- Every day that has bars, with its keys, so that queries need no date functions.
CREATE TABLE calendar (
    day            BIGINT PRIMARY KEY,
    date           TEXT COLLATE "C" NOT NULL,
    weekday        TEXT COLLATE "C" NOT NULL,
    week           TEXT COLLATE "C" NOT NULL,
    month          TEXT COLLATE "C" NOT NULL,
    quarter        TEXT COLLATE "C" NOT NULL,
    year           TEXT COLLATE "C" NOT NULL,
    weekday_number BIGINT NOT NULL,
    month_number   BIGINT NOT NULL,
    third_friday   BIGINT NOT NULL
);
