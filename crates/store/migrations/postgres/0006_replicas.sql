-- Set by a process that wants a run stopped; the process that works on the run looks for it.
ALTER TABLE runs ADD COLUMN stop_asked BIGINT NOT NULL DEFAULT 0;

CREATE INDEX letters_by_chat ON letters (chat_id);
