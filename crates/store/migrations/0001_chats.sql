-- Times are microseconds since the Unix epoch. JSON is stored as text, so that its keys keep their order.

CREATE TABLE chats (
    id               TEXT PRIMARY KEY,
    assistant        TEXT NOT NULL,
    title            TEXT NOT NULL,
    active_branch_id TEXT NOT NULL,
    profile          TEXT,
    created_at       BIGINT NOT NULL,
    updated_at       BIGINT NOT NULL
);
CREATE INDEX chats_by_update ON chats (updated_at);

CREATE TABLE branches (
    id         TEXT PRIMARY KEY,
    chat_id    TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    parent_id  TEXT,
    created_at BIGINT NOT NULL
);
CREATE INDEX branches_by_chat ON branches (chat_id);

CREATE TABLE messages (
    id         TEXT PRIMARY KEY,
    branch_id  TEXT NOT NULL REFERENCES branches ON DELETE CASCADE, -- where it was written
    role       TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX messages_by_branch ON messages (branch_id);

-- A variant never changes once its status has left 'running': recipes refer to its prompt_text.
CREATE TABLE variants (
    id          TEXT PRIMARY KEY,
    message_id  TEXT NOT NULL REFERENCES messages ON DELETE CASCADE,
    kind        TEXT NOT NULL,
    status      TEXT NOT NULL,
    prompt_text TEXT NOT NULL,
    content     TEXT, -- a reply's skill, output and blocks
    state       TEXT, -- every skill's state after this reply; null leaves the earlier state in force
    run_id      TEXT,
    created_at  BIGINT NOT NULL
);
CREATE INDEX variants_by_message ON variants (message_id);

-- A branch is a list of selected variants. Branches share messages, but never a selection.
CREATE TABLE timeline (
    branch_id  TEXT NOT NULL REFERENCES branches ON DELETE CASCADE,
    position   BIGINT NOT NULL,
    message_id TEXT NOT NULL,
    variant_id TEXT NOT NULL,
    PRIMARY KEY (branch_id, position)
);
CREATE INDEX timeline_by_message ON timeline (message_id, branch_id);

-- A search outside a chat is a run too, with no chat, branch or variant.
CREATE TABLE runs (
    id             TEXT PRIMARY KEY,
    assistant      TEXT NOT NULL,
    chat_id        TEXT REFERENCES chats ON DELETE CASCADE,
    branch_id      TEXT,
    variant_id     TEXT,
    request_id     TEXT,
    request_digest TEXT,
    selected       TEXT NOT NULL,
    profile        TEXT NOT NULL,
    worker_id      TEXT NOT NULL,
    status         TEXT NOT NULL,
    error          TEXT,
    steps          TEXT NOT NULL,
    started_at     BIGINT NOT NULL,
    finished_at    BIGINT
);
CREATE UNIQUE INDEX runs_by_request ON runs (chat_id, request_id);
CREATE UNIQUE INDEX one_run_a_branch ON runs (branch_id) WHERE status = 'running';
CREATE INDEX runs_by_branch ON runs (branch_id, id);

CREATE TABLE generations (
    run_id      TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    ordinal     BIGINT NOT NULL,
    task        TEXT NOT NULL,
    purpose     TEXT NOT NULL,
    model       TEXT,
    recipe      TEXT NOT NULL,
    prompt_hash TEXT NOT NULL,
    result      TEXT, -- null while the call is under way
    PRIMARY KEY (run_id, ordinal)
);

-- Templates, policies, schemas and passages, addressed by the SHA-256 of their text.
CREATE TABLE revisions (
    digest TEXT PRIMARY KEY,
    body   TEXT NOT NULL
);
