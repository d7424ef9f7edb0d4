-- How many of its own migrations each skill's dataset has had.
CREATE TABLE datasets (
    name    TEXT COLLATE "C" PRIMARY KEY,
    version BIGINT NOT NULL
);
-- Migrations 3 and 7 made this dataset's tables.
INSERT INTO datasets VALUES ('bars', 0);

-- A cache of the outlines of the files in assistants' folders. The key covers all that an outline was made from.
CREATE TABLE outlines (
    document_id TEXT COLLATE "C" PRIMARY KEY,
    assistant   TEXT COLLATE "C" NOT NULL,
    content_key TEXT COLLATE "C" NOT NULL,
    outline     TEXT COLLATE "C" NOT NULL
);
CREATE INDEX outlines_by_content ON outlines (content_key);
CREATE INDEX outlines_by_assistant ON outlines (assistant);
