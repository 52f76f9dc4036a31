-- Docent's own tables. An app's tables have a dot in their names, so the two never clash.
-- Instants are microseconds since 1970.

CREATE TABLE docent_store (generation INTEGER NOT NULL) STRICT;
INSERT INTO docent_store VALUES (1);

CREATE TABLE docent_apps (name_key TEXT PRIMARY KEY, name TEXT NOT NULL, definition TEXT NOT NULL) STRICT;

CREATE TABLE docent_counters (name TEXT PRIMARY KEY, last INTEGER NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE docent_users (name TEXT PRIMARY KEY, is_owner INTEGER NOT NULL) STRICT;
INSERT INTO docent_users VALUES ('owner', TRUE);

CREATE TABLE docent_memberships (
  user_name TEXT NOT NULL REFERENCES docent_users,
  app TEXT NOT NULL,
  role TEXT NOT NULL,
  PRIMARY KEY (user_name, app)
) STRICT;

CREATE TABLE docent_tokens (
  digest TEXT PRIMARY KEY,
  id TEXT NOT NULL,
  user_name TEXT NOT NULL REFERENCES docent_users,
  writes TEXT NOT NULL,
  app TEXT,
  role TEXT
) STRICT;

-- A committed change has no body of its own: it is the detail of its audit entry.
CREATE TABLE docent_changes (
  id INTEGER PRIMARY KEY,
  app TEXT NOT NULL,
  user_name TEXT NOT NULL,
  status TEXT NOT NULL,
  idempotency_key TEXT,
  expires INTEGER,
  body TEXT,
  entry INTEGER
) STRICT;
CREATE UNIQUE INDEX docent_changes_key ON docent_changes (user_name, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX docent_changes_expiry ON docent_changes (expires) WHERE expires IS NOT NULL;

CREATE TABLE docent_audit (
  id INTEGER PRIMARY KEY,
  at INTEGER NOT NULL,
  user_name TEXT NOT NULL,
  token TEXT,
  agent TEXT NOT NULL,
  interface TEXT NOT NULL,
  tool TEXT NOT NULL,
  outcome TEXT NOT NULL,
  change INTEGER,
  detail TEXT NOT NULL,
  digest TEXT NOT NULL
) STRICT;

CREATE TABLE docent_log (
  id INTEGER PRIMARY KEY,
  at INTEGER NOT NULL,
  user_name TEXT NOT NULL,
  token TEXT,
  agent TEXT NOT NULL,
  interface TEXT NOT NULL,
  tool TEXT NOT NULL,
  outcome TEXT NOT NULL,
  change INTEGER,
  detail TEXT NOT NULL
) STRICT;
