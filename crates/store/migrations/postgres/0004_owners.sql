ALTER TABLE chats ADD COLUMN channel TEXT COLLATE "C" NOT NULL DEFAULT 'api';
-- Who may use it besides staff: a key's id, a visitor's token digest, or a messenger's chat.
ALTER TABLE chats ADD COLUMN owner TEXT COLLATE "C";
ALTER TABLE chats ADD COLUMN operator BIGINT NOT NULL DEFAULT 0;
CREATE INDEX chats_by_owner ON chats (owner, created_at);

ALTER TABLE variants ADD COLUMN vote TEXT COLLATE "C";

-- Uploaded files. With a chat, only that chat can find one.
CREATE TABLE uploads (
    id         TEXT COLLATE "C" PRIMARY KEY,
    assistant  TEXT COLLATE "C" NOT NULL,
    chat_id    TEXT COLLATE "C" REFERENCES chats ON DELETE CASCADE,
    name       TEXT COLLATE "C" NOT NULL,
    digest     TEXT COLLATE "C" NOT NULL,
    size       BIGINT NOT NULL,
    outline    TEXT COLLATE "C" NOT NULL,
    bytes      BYTEA NOT NULL
);
CREATE INDEX uploads_by_chat ON uploads (chat_id, assistant);

-- Files of an assistant's folder that were removed through the API. Each is left out while it has this digest.
CREATE TABLE removals (
    document_id TEXT COLLATE "C" PRIMARY KEY,
    assistant   TEXT COLLATE "C" NOT NULL,
    digest      TEXT COLLATE "C" NOT NULL
);

CREATE TABLE examples (
    id          TEXT COLLATE "C" PRIMARY KEY,
    assistant   TEXT COLLATE "C" NOT NULL,
    question    TEXT COLLATE "C" NOT NULL,
    document_id TEXT COLLATE "C" NOT NULL,
    heading     TEXT COLLATE "C" NOT NULL
);

-- Counts the changes to the three tables above, so that every process knows when to rebuild its index.
CREATE TABLE shelves (
    assistant TEXT COLLATE "C" PRIMARY KEY,
    version   BIGINT NOT NULL
);

CREATE TABLE unanswered (
    run_id     TEXT COLLATE "C" PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    question   TEXT COLLATE "C" NOT NULL,
    reason     TEXT COLLATE "C" NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE handoffs (
    chat_id    TEXT COLLATE "C" PRIMARY KEY REFERENCES chats ON DELETE CASCADE,
    request    TEXT COLLATE "C" NOT NULL,
    open       BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE usage (
    day               BIGINT NOT NULL,
    assistant         TEXT COLLATE "C" NOT NULL,
    calls             BIGINT NOT NULL,
    prompt_tokens     BIGINT NOT NULL,
    completion_tokens BIGINT NOT NULL,
    cost              DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (assistant, day)
);

CREATE TABLE keys (
    id         TEXT COLLATE "C" PRIMARY KEY,
    name       TEXT COLLATE "C" NOT NULL UNIQUE,
    digest     TEXT COLLATE "C" NOT NULL UNIQUE,
    role       TEXT COLLATE "C" NOT NULL,
    assistants TEXT COLLATE "C", -- null for all
    created_at BIGINT NOT NULL
);
