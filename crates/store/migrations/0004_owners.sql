ALTER TABLE chats ADD COLUMN channel TEXT NOT NULL DEFAULT 'api';
-- Who may use it besides staff: a key's id, a visitor's token digest, or a messenger's chat.
ALTER TABLE chats ADD COLUMN owner TEXT;
ALTER TABLE chats ADD COLUMN operator BIGINT NOT NULL DEFAULT 0;
CREATE INDEX chats_by_owner ON chats (owner, created_at);

ALTER TABLE variants ADD COLUMN vote TEXT;

-- Uploaded files. With a chat, only that chat can find one.
CREATE TABLE uploads (
    id         TEXT PRIMARY KEY,
    assistant  TEXT NOT NULL,
    chat_id    TEXT REFERENCES chats ON DELETE CASCADE,
    name       TEXT NOT NULL,
    digest     TEXT NOT NULL,
    size       BIGINT NOT NULL,
    outline    TEXT NOT NULL,
    bytes      BLOB NOT NULL
);
CREATE INDEX uploads_by_chat ON uploads (chat_id, assistant);

-- Files of an assistant's folder that were removed through the API. Each is left out while it has this digest.
CREATE TABLE removals (
    document_id TEXT PRIMARY KEY,
    assistant   TEXT NOT NULL,
    digest      TEXT NOT NULL
);

CREATE TABLE examples (
    id          TEXT PRIMARY KEY,
    assistant   TEXT NOT NULL,
    question    TEXT NOT NULL,
    document_id TEXT NOT NULL,
    heading     TEXT NOT NULL
);

-- Counts the changes to the three tables above, so that every process knows when to rebuild its index.
CREATE TABLE shelves (
    assistant TEXT PRIMARY KEY,
    version   BIGINT NOT NULL
);

CREATE TABLE unanswered (
    run_id     TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    question   TEXT NOT NULL,
    reason     TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE handoffs (
    chat_id    TEXT PRIMARY KEY REFERENCES chats ON DELETE CASCADE,
    request    TEXT NOT NULL,
    open       BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE usage (
    day               BIGINT NOT NULL,
    assistant         TEXT NOT NULL,
    calls             BIGINT NOT NULL,
    prompt_tokens     BIGINT NOT NULL,
    completion_tokens BIGINT NOT NULL,
    cost              REAL NOT NULL,
    PRIMARY KEY (assistant, day)
);

CREATE TABLE keys (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE,
    digest     TEXT NOT NULL UNIQUE,
    role       TEXT NOT NULL,
    assistants TEXT, -- null for all
    created_at BIGINT NOT NULL
);
