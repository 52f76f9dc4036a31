-- Docent's own tables. An app's tables have a dot in their names, so the two never clash.
-- Each database puts its own types in place of the four that are named here.

CREATE TABLE docent_store (generation INTEGER NOT NULL);
INSERT INTO docent_store VALUES (1);

CREATE TABLE docent_apps (name_key TEXT PRIMARY KEY, version INTEGER NOT NULL, definition TEXT NOT NULL);

CREATE TABLE docent_counters (name TEXT PRIMARY KEY, last INTEGER NOT NULL);

CREATE TABLE docent_users (name TEXT PRIMARY KEY, is_owner BOOLEAN NOT NULL);
INSERT INTO docent_users VALUES ('owner', TRUE);

CREATE TABLE docent_memberships (
  user_name TEXT NOT NULL REFERENCES docent_users,
  app TEXT NOT NULL,
  role TEXT NOT NULL,
  PRIMARY KEY (user_name, app)
);

CREATE TABLE docent_tokens (
  digest TEXT PRIMARY KEY,
  id TEXT NOT NULL,
  user_name TEXT NOT NULL REFERENCES docent_users,
  writes TEXT NOT NULL,
  app TEXT,
  role TEXT
);

-- The content is in base 64. A file that no record has taken up expires.
CREATE TABLE docent_files (
  app TEXT NOT NULL,
  id TEXT NOT NULL,
  name TEXT NOT NULL,
  media_type TEXT NOT NULL,
  size INTEGER NOT NULL,
  expires INSTANT,
  content TEXT NOT NULL,
  PRIMARY KEY (app, id)
);
CREATE INDEX docent_files_expiry ON docent_files (expires) WHERE expires IS NOT NULL;

-- A committed change has no body of its own: it is the detail of its audit entry.
CREATE TABLE docent_changes (
  id INTEGER PRIMARY KEY,
  app TEXT NOT NULL,
  user_name TEXT NOT NULL,
  status TEXT NOT NULL,
  idempotency_key TEXT,
  expires INSTANT,
  body TEXT,
  entry INTEGER
);
CREATE UNIQUE INDEX docent_changes_key ON docent_changes (user_name, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX docent_changes_expiry ON docent_changes (expires) WHERE expires IS NOT NULL;

CREATE TABLE docent_audit (
  id INTEGER PRIMARY KEY,
  at INSTANT NOT NULL,
  user_name TEXT NOT NULL,
  token TEXT,
  agent TEXT NOT NULL,
  interface TEXT NOT NULL,
  tool TEXT NOT NULL,
  outcome TEXT NOT NULL,
  change INTEGER,
  detail TEXT NOT NULL,
  digest TEXT NOT NULL
);

CREATE TABLE docent_log (
  id INTEGER PRIMARY KEY,
  at INSTANT NOT NULL,
  user_name TEXT NOT NULL,
  token TEXT,
  agent TEXT NOT NULL,
  interface TEXT NOT NULL,
  tool TEXT NOT NULL,
  outcome TEXT NOT NULL,
  change INTEGER,
  detail TEXT NOT NULL
);
