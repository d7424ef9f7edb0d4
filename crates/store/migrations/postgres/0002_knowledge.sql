-- Little-endian f32s, addressed by the model and the SHA-256 of the embedded text.
CREATE TABLE vectors (
    model  TEXT COLLATE "C" NOT NULL,
    digest TEXT COLLATE "C" NOT NULL,
    vector VECTOR NOT NULL,
    PRIMARY KEY (model, digest)
);

CREATE TABLE leads (
    chat_id    TEXT COLLATE "C" PRIMARY KEY REFERENCES chats ON DELETE CASCADE,
    phone      TEXT COLLATE "C" NOT NULL,
    name       TEXT COLLATE "C",
    request    TEXT COLLATE "C" NOT NULL,
    created_at BIGINT NOT NULL
);
