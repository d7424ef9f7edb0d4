-- The columns that a file had when its owner last chose which to keep from visitors. Each is known by its name, so the
-- choice holds when the file is replaced.
CREATE TABLE column_choices (
    assistant   TEXT NOT NULL,
    document_id TEXT NOT NULL,
    name        TEXT NOT NULL,
    is_hidden   BIGINT NOT NULL,
    PRIMARY KEY (assistant, document_id, name)
);
