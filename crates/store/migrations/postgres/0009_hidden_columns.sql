-- The columns that a file had when its owner last chose which to keep from visitors. Each is known by its name, so the
-- choice holds when the file is replaced.
CREATE TABLE column_choices (
    assistant   TEXT COLLATE "C" NOT NULL,
    document_id TEXT COLLATE "C" NOT NULL,
    name        TEXT COLLATE "C" NOT NULL,
    is_hidden   BIGINT NOT NULL,
    PRIMARY KEY (assistant, document_id, name)
);
