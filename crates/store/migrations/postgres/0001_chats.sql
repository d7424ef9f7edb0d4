-- Times are microseconds since the Unix epoch. JSON is stored as text, so that its keys keep their order.

CREATE TABLE chats (
    id               TEXT COLLATE "C" PRIMARY KEY,
    assistant        TEXT COLLATE "C" NOT NULL,
    title            TEXT COLLATE "C" NOT NULL,
    active_branch_id TEXT COLLATE "C" NOT NULL,
    profile          TEXT COLLATE "C",
    created_at       BIGINT NOT NULL,
    updated_at       BIGINT NOT NULL
);
CREATE INDEX chats_by_update ON chats (updated_at);

CREATE TABLE branches (
    id         TEXT COLLATE "C" PRIMARY KEY,
    chat_id    TEXT COLLATE "C" NOT NULL REFERENCES chats ON DELETE CASCADE,
    parent_id  TEXT COLLATE "C",
    created_at BIGINT NOT NULL
);
CREATE INDEX branches_by_chat ON branches (chat_id);

CREATE TABLE messages (
    id         TEXT COLLATE "C" PRIMARY KEY,
    branch_id  TEXT COLLATE "C" NOT NULL REFERENCES branches ON DELETE CASCADE, -- where it was written
    role       TEXT COLLATE "C" NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX messages_by_branch ON messages (branch_id);

-- A variant never changes once its status has left 'running': recipes refer to its prompt_text.
CREATE TABLE variants (
    id          TEXT COLLATE "C" PRIMARY KEY,
    message_id  TEXT COLLATE "C" NOT NULL REFERENCES messages ON DELETE CASCADE,
    kind        TEXT COLLATE "C" NOT NULL,
    status      TEXT COLLATE "C" NOT NULL,
    prompt_text TEXT COLLATE "C" NOT NULL,
    content     TEXT COLLATE "C", -- a reply's skill, output and blocks
    state       TEXT COLLATE "C", -- every skill's state after this reply; null leaves the earlier state in force
    run_id      TEXT COLLATE "C",
    created_at  BIGINT NOT NULL
);
CREATE INDEX variants_by_message ON variants (message_id);

-- A branch is a list of selected variants. Branches share messages, but never a selection.
CREATE TABLE timeline (
    branch_id  TEXT COLLATE "C" NOT NULL REFERENCES branches ON DELETE CASCADE,
    position   BIGINT NOT NULL,
    message_id TEXT COLLATE "C" NOT NULL,
    variant_id TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (branch_id, position)
);
CREATE INDEX timeline_by_message ON timeline (message_id, branch_id);

-- A search outside a chat is a run too, with no chat, branch or variant.
CREATE TABLE runs (
    id             TEXT COLLATE "C" PRIMARY KEY,
    assistant      TEXT COLLATE "C" NOT NULL,
    chat_id        TEXT COLLATE "C" REFERENCES chats ON DELETE CASCADE,
    branch_id      TEXT COLLATE "C",
    variant_id     TEXT COLLATE "C",
    request_id     TEXT COLLATE "C",
    request_digest TEXT COLLATE "C",
    selected       TEXT COLLATE "C" NOT NULL,
    profile        TEXT COLLATE "C" NOT NULL,
    worker_id      TEXT COLLATE "C" NOT NULL,
    status         TEXT COLLATE "C" NOT NULL,
    error          TEXT COLLATE "C",
    steps          TEXT COLLATE "C" NOT NULL,
    started_at     BIGINT NOT NULL,
    finished_at    BIGINT
);
CREATE UNIQUE INDEX runs_by_request ON runs (chat_id, request_id);
CREATE UNIQUE INDEX one_run_a_branch ON runs (branch_id) WHERE status = 'running';
CREATE INDEX runs_by_branch ON runs (branch_id, id);

CREATE TABLE generations (
    run_id      TEXT COLLATE "C" NOT NULL REFERENCES runs ON DELETE CASCADE,
    ordinal     BIGINT NOT NULL,
    task        TEXT COLLATE "C" NOT NULL,
    purpose     TEXT COLLATE "C" NOT NULL,
    model       TEXT COLLATE "C",
    recipe      TEXT COLLATE "C" NOT NULL,
    prompt_hash TEXT COLLATE "C" NOT NULL,
    result      TEXT COLLATE "C", -- null while the call is under way
    PRIMARY KEY (run_id, ordinal)
);

-- Templates, policies, schemas and passages, addressed by the SHA-256 of their text.
CREATE TABLE revisions (
    digest TEXT COLLATE "C" PRIMARY KEY,
    body   TEXT COLLATE "C" NOT NULL
);
