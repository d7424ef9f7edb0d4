-- Work that must survive a restart: what is to be sent, and what a messenger has handed over.
-- Within one lane of an assistant, letters are dealt with in order.
CREATE TABLE letters (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    assistant TEXT NOT NULL,
    chat_id   TEXT REFERENCES chats ON DELETE CASCADE,
    lane      TEXT NOT NULL,
    errand    TEXT NOT NULL,
    attempts  BIGINT NOT NULL,
    due_at    BIGINT NOT NULL
);
CREATE INDEX letters_by_lane ON letters (assistant, lane, id);

CREATE TABLE bots (
    id          TEXT PRIMARY KEY,
    next_update BIGINT NOT NULL,
    updated_at  BIGINT NOT NULL
);

-- The digest of a history that an OpenAI-style client may send again, and the run that ended it.
CREATE TABLE threads (
    digest    TEXT NOT NULL,
    run_id    TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    continued BIGINT NOT NULL,
    PRIMARY KEY (digest, run_id)
);
CREATE INDEX threads_by_run ON threads (run_id);

-- Gives the hourly candles already grouped by the hour of the day.
CREATE INDEX hours_by_minute ON rollups (series, grain, minute, day, open, high, low, close, volume) WHERE grain = 60;

-- What was erased, by id, and how many logged prompts went with it.
CREATE TABLE erasures (
    subject   TEXT NOT NULL,
    prompts   BIGINT NOT NULL,
    erased_at BIGINT NOT NULL
);
