-- What a PostgreSQL store has beside the tables that every store has.

CREATE SCHEMA IF NOT EXISTS docent;

-- Each turn at writing takes a number, so a process can tell whether another has had one since its last.
CREATE SEQUENCE docent_turns;

CREATE TABLE docent_format (version bigint NOT NULL);
INSERT INTO docent_format VALUES (0);
