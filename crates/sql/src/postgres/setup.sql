-- What a PostgreSQL store has beside the tables that every store has.

CREATE SCHEMA IF NOT EXISTS docent;

CREATE TABLE docent_format (version bigint NOT NULL);
INSERT INTO docent_format VALUES (0);

-- Text without case or accents, as `docent_model::text::fold` gives it.
CREATE FUNCTION docent_fold(text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN CASE
  WHEN octet_length($1) = length($1) THEN lower($1 COLLATE "C")
  ELSE translate(replace(replace(replace(
    regexp_replace(lower(normalize($1, NFKD) COLLATE "und-x-icu") COLLATE "C", '[\u0300-\u036f]', '', 'g'),
    'ß', 'ss'), 'æ', 'ae'), 'œ', 'oe'), 'øłđħıς', 'oldhiσ')
END;
