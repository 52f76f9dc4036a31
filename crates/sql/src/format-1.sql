-- Docent's own tables. An app's tables have a dot in their names, so the two never clash.
-- Each database puts its own types in place of the four that are named here.

CREATE TABLE docent_store (generation INTEGER NOT NULL);
INSERT INTO docent_store VALUES (1);

CREATE TABLE docent_apps (
  name_key TEXT PRIMARY KEY,
  version INTEGER NOT NULL,
  definition TEXT NOT NULL,
  attachment TEXT
);

CREATE TABLE docent_counters (name TEXT PRIMARY KEY, last INTEGER NOT NULL);

CREATE TABLE docent_users (name TEXT PRIMARY KEY, is_owner BOOLEAN NOT NULL, email TEXT, password TEXT, subject TEXT);
INSERT INTO docent_users (name, is_owner) VALUES ('owner', TRUE);

CREATE TABLE docent_memberships (
  user_name TEXT NOT NULL REFERENCES docent_users,
  app TEXT NOT NULL,
  role TEXT NOT NULL,
  PRIMARY KEY (user_name, app)
);

CREATE TABLE docent_tokens (
  id TEXT PRIMARY KEY,
  digest TEXT NOT NULL UNIQUE,
  user_name TEXT NOT NULL REFERENCES docent_users,
  label TEXT NOT NULL,
  writes TEXT NOT NULL,
  apps TEXT,
  role TEXT,
  limits TEXT NOT NULL,
  audience TEXT,
  expires INSTANT
);

-- Sessions, invitations, OAuth clients and codes, and the like. A secret one goes by its digest.
CREATE TABLE docent_tickets (
  kind TEXT NOT NULL,
  ticket TEXT NOT NULL,
  user_name TEXT NOT NULL,
  expires INSTANT NOT NULL,
  body TEXT NOT NULL,
  PRIMARY KEY (kind, ticket)
);

CREATE TABLE docent_memories (
  user_name TEXT NOT NULL,
  app TEXT NOT NULL,
  id TEXT NOT NULL,
  kind TEXT NOT NULL,
  at INSTANT NOT NULL,
  content TEXT NOT NULL,
  PRIMARY KEY (user_name, app, id)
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

-- Which commits touched each record. An object goes by the name that it had then.
CREATE TABLE docent_history (
  app TEXT NOT NULL,
  object TEXT NOT NULL,
  record TEXT NOT NULL,
  entry INTEGER NOT NULL,
  change INTEGER NOT NULL,
  is_new BOOLEAN NOT NULL,
  excerpt TEXT,
  PRIMARY KEY (app, object, record, entry)
) WITHOUT ROWID;

CREATE TABLE docent_renames (app TEXT NOT NULL, entry INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (app, entry));

-- What a change to an app replaced, for as long as it can be undone.
CREATE TABLE docent_archives (
  id TEXT NOT NULL,
  part INTEGER NOT NULL,
  expires INSTANT NOT NULL,
  content TEXT NOT NULL,
  PRIMARY KEY (id, part)
);
CREATE INDEX docent_archives_expiry ON docent_archives (expires);

-- The runs of jobs, each schedule's next firing, and deliveries to webhooks. One that has ended is never due.
CREATE TABLE docent_runs (
  id INTEGER PRIMARY KEY,
  app TEXT NOT NULL,
  routine TEXT NOT NULL,
  record TEXT NOT NULL,
  status TEXT NOT NULL,
  started INSTANT NOT NULL,
  due INSTANT,
  body TEXT NOT NULL
);
CREATE INDEX docent_runs_due ON docent_runs (due) WHERE due IS NOT NULL;
CREATE INDEX docent_runs_ended ON docent_runs (started) WHERE due IS NULL;
CREATE INDEX docent_runs_log ON docent_runs (app, routine, id);
CREATE INDEX docent_runs_status ON docent_runs (app, routine, status, record);

CREATE TABLE docent_notifications (
  id INTEGER PRIMARY KEY,
  app TEXT NOT NULL,
  sender TEXT NOT NULL,
  user_name TEXT NOT NULL,
  role TEXT NOT NULL,
  sent INSTANT NOT NULL,
  status TEXT NOT NULL,
  claimed_until INSTANT,
  body TEXT NOT NULL
);
CREATE INDEX docent_notifications_inbox ON docent_notifications (app, status, id);

CREATE TABLE docent_webhooks (
  app TEXT NOT NULL,
  name TEXT NOT NULL,
  url TEXT NOT NULL,
  events TEXT NOT NULL,
  secret TEXT NOT NULL,
  PRIMARY KEY (app, name)
);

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

-- The hash of the audit trail's chain, as far as an entry.
CREATE TABLE docent_seals (entry INTEGER PRIMARY KEY, hash TEXT NOT NULL);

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
