-- Little-endian f32s, addressed by the model and the SHA-256 of the embedded text.
CREATE TABLE vectors (
    model  TEXT NOT NULL,
    digest TEXT NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (model, digest)
);

CREATE TABLE leads (
    chat_id    TEXT PRIMARY KEY REFERENCES chats ON DELETE CASCADE,
    phone      TEXT NOT NULL,
    name       TEXT,
    request    TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
