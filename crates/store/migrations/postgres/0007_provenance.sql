-- Each skill's state, stored by the reply that changed it. From this format on, variants.state only says which
-- variant holds each skill's state, and which skill replied last.
CREATE TABLE states (
    variant_id TEXT COLLATE "C" NOT NULL REFERENCES variants ON DELETE CASCADE,
    skill      TEXT COLLATE "C" NOT NULL,
    state      TEXT COLLATE "C",
    PRIMARY KEY (variant_id, skill)
);

-- The files that a run drew on. A file is quoted if its words are in the reply, and not only in a prompt or a step.
CREATE TABLE run_sources (
    run_id      TEXT COLLATE "C" NOT NULL REFERENCES runs ON DELETE CASCADE,
    document_id TEXT COLLATE "C" NOT NULL,
    skill       TEXT COLLATE "C" NOT NULL,
    quoted      BIGINT NOT NULL,
    PRIMARY KEY (run_id, document_id)
);
CREATE INDEX runs_by_source ON run_sources (document_id);

-- Until the database's files have been rewritten, the erased text may still be read from their free pages.
ALTER TABLE erasures ADD COLUMN compacted BIGINT NOT NULL DEFAULT 1;

-- The words by which the user was told what they agree to by sending a phone number.
ALTER TABLE chats ADD COLUMN consent TEXT COLLATE "C";
-- When an operator last wrote in it.
ALTER TABLE chats ADD COLUMN operator_at BIGINT;
UPDATE chats SET operator_at = updated_at WHERE operator = 1;
-- How many bytes its turns have stored since this format.
ALTER TABLE chats ADD COLUMN size BIGINT NOT NULL DEFAULT 0;

-- A chat has a lead for each request. The one lead of an earlier format has the empty key.
CREATE TABLE leads_by_request (
    id           TEXT COLLATE "C" PRIMARY KEY,
    chat_id      TEXT COLLATE "C" NOT NULL REFERENCES chats ON DELETE CASCADE,
    request_key  TEXT COLLATE "C" NOT NULL,
    consent      TEXT COLLATE "C",
    created_at   BIGINT NOT NULL,
    UNIQUE (chat_id, request_key)
);
-- Every state that a lead has had, with the message that brought it about. The last is the present one.
CREATE TABLE lead_versions (
    lead_id      TEXT COLLATE "C" NOT NULL REFERENCES leads_by_request ON DELETE CASCADE,
    ordinal      BIGINT NOT NULL,
    message_id   TEXT COLLATE "C",
    name         TEXT COLLATE "C",
    phone        TEXT COLLATE "C" NOT NULL,
    other_phones TEXT COLLATE "C" NOT NULL,
    request      TEXT COLLATE "C" NOT NULL,
    wishes       TEXT COLLATE "C" NOT NULL,
    status       TEXT COLLATE "C" NOT NULL,
    created_at   BIGINT NOT NULL,
    PRIMARY KEY (lead_id, ordinal)
);
INSERT INTO leads_by_request SELECT 'lead_' || substr(chat_id, 6), chat_id, '', NULL, created_at FROM leads;
INSERT INTO lead_versions
    SELECT 'lead_' || substr(chat_id, 6), 0, NULL, name, phone, '[]', request, '[]', 'open', created_at FROM leads;
DROP TABLE leads;
ALTER TABLE leads_by_request RENAME TO leads;

-- Why the last attempt failed, and when. A letter that was given up stays until it is retried or dismissed.
ALTER TABLE letters ADD COLUMN failure TEXT COLLATE "C";
ALTER TABLE letters ADD COLUMN failed_at BIGINT;
ALTER TABLE letters ADD COLUMN given_up BIGINT NOT NULL DEFAULT 0;

-- Telegram gives a group a new id when it becomes a supergroup.
CREATE TABLE moved_peers (
    old_peer BIGINT PRIMARY KEY,
    new_peer BIGINT NOT NULL
);

-- Written and deleted again, to learn whether the database takes writes.
CREATE TABLE probes (
    padding BYTEA NOT NULL
);

-- An import fills a 'staged' series, and then swaps it with the 'live' one, which is kept as 'previous' for undo.
-- A 'discarded' series waits for its bars to be deleted.
CREATE TABLE staged_series (
    id         BIGINT PRIMARY KEY,
    symbol     TEXT COLLATE "C" NOT NULL,
    synthetic  BIGINT NOT NULL,
    instrument TEXT COLLATE "C" NOT NULL,
    status     TEXT COLLATE "C" NOT NULL,
    utc_days   BIGINT NOT NULL,
    outdated   BIGINT NOT NULL,
    files      TEXT COLLATE "C" NOT NULL -- each file's digest and how it was read; the empty digest stands for unknown files
);
INSERT INTO staged_series SELECT id, symbol, synthetic, instrument, 'live', 0, 0, '{"": null}' FROM series;
DROP TABLE series;
ALTER TABLE staged_series RENAME TO series;
CREATE UNIQUE INDEX one_live_series ON series (symbol, synthetic) WHERE status = 'live';

-- Daily bars that were stored a day early have Sundays and no Fridays.
UPDATE series SET outdated = 1 WHERE id IN (
    SELECT series FROM rollups JOIN calendar USING (day) WHERE grain = 1440 AND span = 1440 GROUP BY series
    HAVING count(*) FILTER (WHERE weekday_number = 7) > 2 * count(*) FILTER (WHERE weekday_number = 5)
);
-- Moscow Exchange's weekend sessions, since 2025-03-01, were stored as days of their own.
UPDATE series SET outdated = 1
WHERE symbol IN ('SBER', 'GAZP', 'LKOH', 'GMKN', 'ROSN', 'VTBR', 'YDEX', 'RTS', 'SI', 'MIX', 'BR') AND id IN (
    SELECT series FROM rollups JOIN calendar USING (day) WHERE grain = 1440 AND day >= 20148 AND weekday_number > 5
);
-- The evening sessions of its futures, until 2026-03-23, belonged to the next day.
UPDATE series SET outdated = 1 WHERE symbol IN ('RTS', 'SI', 'MIX', 'BR') AND id IN (
    SELECT series FROM rollups WHERE grain = 60 AND day < 20535 AND minute >= 1140
);

-- Expiries come from each exchange's calendar.
ALTER TABLE calendar DROP COLUMN third_friday;
