-- What a PostgreSQL store has beside the tables that every store has.

CREATE SCHEMA IF NOT EXISTS docent;

CREATE TABLE docent_format (version bigint NOT NULL);
INSERT INTO docent_format VALUES (0);
