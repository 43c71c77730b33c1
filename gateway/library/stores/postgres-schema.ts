import { KEYS_KEPT_MS } from './store.ts';

/**
 * Run as one implicit transaction. What takes several steps is a function, so that no replica ever holds a
 * transaction open: one that was paused in it would keep its locks from the replica that takes over.
 */
export const SCHEMA = `
SELECT pg_advisory_xact_lock(hashtext('threadlab'));

CREATE SEQUENCE IF NOT EXISTS threadlab_ids;

CREATE TABLE IF NOT EXISTS threadlab_threads (
  prefix text, id text, platform text NOT NULL, head text NOT NULL DEFAULT '', token text,
  due_at timestamptz, -- When it may be claimed. Null while it has no work.
  PRIMARY KEY (prefix, id));
CREATE INDEX IF NOT EXISTS threadlab_threads_due ON threadlab_threads (prefix, platform, due_at)
  WHERE due_at IS NOT NULL;

CREATE TABLE IF NOT EXISTS threadlab_addresses (
  prefix text, address text, thread_id text NOT NULL,
  PRIMARY KEY (prefix, address), FOREIGN KEY (prefix, thread_id) REFERENCES threadlab_threads ON DELETE CASCADE);
CREATE INDEX IF NOT EXISTS threadlab_addresses_thread ON threadlab_addresses (prefix, thread_id);

CREATE TABLE IF NOT EXISTS threadlab_seen (
  prefix text, thread_id text, key text, at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (prefix, thread_id, key), FOREIGN KEY (prefix, thread_id) REFERENCES threadlab_threads ON DELETE CASCADE);
CREATE INDEX IF NOT EXISTS threadlab_seen_at ON threadlab_seen (prefix, thread_id, at);

CREATE TABLE IF NOT EXISTS threadlab_inbox (
  prefix text, thread_id text, seq bigserial, body text NOT NULL,
  PRIMARY KEY (prefix, thread_id, seq), FOREIGN KEY (prefix, thread_id) REFERENCES threadlab_threads ON DELETE CASCADE);

CREATE TABLE IF NOT EXISTS threadlab_messages (
  prefix text, thread_id text, id bigint, at bigint NOT NULL, platform_id text NOT NULL, body text NOT NULL,
  PRIMARY KEY (prefix, thread_id, id), FOREIGN KEY (prefix, thread_id) REFERENCES threadlab_threads ON DELETE CASCADE);
CREATE INDEX IF NOT EXISTS threadlab_messages_at ON threadlab_messages (prefix, thread_id, at);
CREATE INDEX IF NOT EXISTS threadlab_messages_platform_id ON threadlab_messages (prefix, thread_id, platform_id);

CREATE TABLE IF NOT EXISTS threadlab_transcripts (
  prefix text, user_key text, last_seq bigint NOT NULL, expires_at timestamptz NOT NULL,
  PRIMARY KEY (prefix, user_key));
CREATE INDEX IF NOT EXISTS threadlab_transcripts_expiry ON threadlab_transcripts (expires_at);

CREATE TABLE IF NOT EXISTS threadlab_entries (
  prefix text, user_key text, seq bigint, body text NOT NULL,
  PRIMARY KEY (prefix, user_key, seq), FOREIGN KEY (prefix, user_key) REFERENCES threadlab_transcripts ON DELETE CASCADE);

CREATE OR REPLACE FUNCTION threadlab_admit(p text, a jsonb) RETURNS text LANGUAGE plpgsql AS $$
DECLARE thread text;
BEGIN
  SELECT known.thread_id INTO thread
    FROM jsonb_array_elements_text(a->'addresses') WITH ORDINALITY given (address, place)
    JOIN threadlab_addresses known ON known.prefix = p AND known.address = given.address
    ORDER BY place LIMIT 1;
  thread := coalesce(thread, a->'addresses'->>0);
  -- This locks the row, so a release either sees the new item or comes before it.
  INSERT INTO threadlab_threads (prefix, id, platform) VALUES (p, thread, a->>'platform')
    ON CONFLICT (prefix, id) DO UPDATE SET platform = excluded.platform;
  DELETE FROM threadlab_seen
    WHERE prefix = p AND thread_id = thread AND at < now() - ${KEYS_KEPT_MS} * interval '1 ms';
  INSERT INTO threadlab_seen (prefix, thread_id, key) VALUES (p, thread, a->>'key') ON CONFLICT DO NOTHING;
  IF NOT FOUND THEN RETURN NULL; END IF;
  INSERT INTO threadlab_addresses AS old SELECT DISTINCT p, jsonb_array_elements_text(a->'addresses'), thread
    ON CONFLICT (prefix, address) DO UPDATE SET thread_id = thread WHERE old.thread_id <> thread;
  INSERT INTO threadlab_inbox (prefix, thread_id, body) VALUES (p, thread, a->>'body');
  UPDATE threadlab_threads SET due_at = now() WHERE prefix = p AND id = thread AND due_at IS NULL;
  RETURN thread;
END $$;

CREATE OR REPLACE FUNCTION threadlab_file(p text, a jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE who text := a->>'userKey'; newest bigint;
BEGIN
  DELETE FROM threadlab_transcripts WHERE prefix = p AND user_key = who AND expires_at <= now();
  INSERT INTO threadlab_transcripts AS old VALUES (p, who, 1, now() + (a->>'ttlMs')::bigint * interval '1 ms')
    ON CONFLICT (prefix, user_key) DO UPDATE SET last_seq = old.last_seq + 1, expires_at = excluded.expires_at
    RETURNING last_seq INTO newest;
  INSERT INTO threadlab_entries VALUES (p, who, newest, a->>'body');
  DELETE FROM threadlab_entries WHERE prefix = p AND user_key = who AND seq <= newest - (a->>'keep')::int;
  -- Nothing else clears out the transcripts of users who never came back.
  DELETE FROM threadlab_transcripts WHERE (prefix, user_key) IN (
    SELECT prefix, user_key FROM threadlab_transcripts WHERE expires_at <= now()
    ORDER BY expires_at LIMIT 2 FOR UPDATE SKIP LOCKED);
END $$;

CREATE OR REPLACE FUNCTION threadlab_commit(p text, a jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE thread text := a->>'threadId'; lease_ms int := a->>'leaseMs';
BEGIN
  PERFORM FROM threadlab_threads WHERE prefix = p AND id = thread AND token = a->>'token' FOR UPDATE;
  IF NOT FOUND THEN RETURN false; END IF;
  INSERT INTO threadlab_messages
    SELECT p, thread, m.* FROM jsonb_to_recordset(a->'messages') m (id bigint, "timestamp" bigint, "platformId" text, body text)
    ON CONFLICT (prefix, thread_id, id) DO UPDATE SET body = excluded.body;
  PERFORM threadlab_file(p, filing) FROM jsonb_array_elements(a->'filings') filing;
  DELETE FROM threadlab_inbox WHERE prefix = p AND thread_id = thread
    AND seq = ANY (ARRAY(SELECT jsonb_array_elements_text(a->'taken')::bigint));
  UPDATE threadlab_threads SET
    head = a->>'head',
    token = CASE WHEN lease_ms > 0 THEN token END,
    due_at = CASE WHEN lease_ms > 0 OR (a->'isUnfinished')::boolean
      OR EXISTS (SELECT FROM threadlab_inbox WHERE prefix = p AND thread_id = thread)
      THEN now() + lease_ms * interval '1 ms' END
    WHERE prefix = p AND id = thread;
  RETURN true;
END $$;
`;

export const LIVE_ENTRIES = `threadlab_entries JOIN threadlab_transcripts USING (prefix, user_key)
  WHERE prefix = $1 AND expires_at > now()`;

export const LOCATE = `
SELECT id AS "threadId", head, due_at IS NOT NULL AS "hasWork" FROM threadlab_threads
  WHERE prefix = $1 AND id IN ($2, (SELECT thread_id FROM threadlab_addresses WHERE prefix = $1 AND address = $2))
  ORDER BY id = $2 DESC LIMIT 1`;

/** It is one statement and no function, so a database that already has the schema needs no change. */
export const MERGE = `
WITH held AS (
  SELECT FROM threadlab_threads WHERE prefix = $1 AND id = $2 AND token = $3 FOR UPDATE
), other AS (
  DELETE FROM threadlab_threads WHERE prefix = $1 AND id = $4 AND due_at IS NULL AND EXISTS (SELECT FROM held)
    RETURNING id
), addresses AS (
  UPDATE threadlab_addresses SET thread_id = $2 WHERE prefix = $1 AND thread_id IN (SELECT id FROM other)
), messages AS (
  INSERT INTO threadlab_messages
    SELECT $1, $2, m.* FROM other, jsonb_to_recordset($6) m (id bigint, "timestamp" bigint, "platformId" text, body text)
    ON CONFLICT (prefix, thread_id, id) DO UPDATE SET at = excluded.at, body = excluded.body
)
UPDATE threadlab_threads SET head = $5 WHERE prefix = $1 AND id = $2 AND EXISTS (SELECT FROM other) RETURNING id`;
