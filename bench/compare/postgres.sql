-- Settings with an audit table, as an experienced PostgreSQL user would build them.
CREATE TABLE settings (key text COLLATE "C" PRIMARY KEY, version bigint NOT NULL, config json NOT NULL)
  WITH (fillfactor = 70);

CREATE TABLE audit (seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, at timestamptz NOT NULL,
                    key text COLLATE "C" NOT NULL, actor text COLLATE "C" NOT NULL, config json NOT NULL);
CREATE INDEX ON audit (key, seq);

-- The same, where each row's hash covers the row before it.
CREATE TABLE chained (seq bigint PRIMARY KEY, at timestamptz NOT NULL, key text COLLATE "C" NOT NULL,
                      actor text COLLATE "C" NOT NULL, config json NOT NULL, hash bytea NOT NULL);
CREATE INDEX chained_by_key ON chained (key, seq);

CREATE TABLE chain_head (seq bigint NOT NULL, hash bytea NOT NULL);
INSERT INTO chain_head VALUES (0, '');

CREATE FUNCTION link(previous bytea, at timestamptz, key text, actor text, config json) RETURNS bytea
  LANGUAGE sql STABLE PARALLEL SAFE
  RETURN sha256(previous || timestamptz_send(at) || textsend(key || ' ' || actor || ' ' || config::text));

-- Fills the chain in one transaction. Its indexes grow row by row, as they would in use.
CREATE TABLE to_chain (seq bigint, key text, actor text, config json);
CREATE PROCEDURE fill_chain() LANGUAGE plpgsql AS $$
DECLARE
  hash bytea := '';
  at timestamptz;
  next to_chain;
BEGIN
  TRUNCATE chained;
  FOR next IN SELECT * FROM to_chain ORDER BY seq LOOP
    at := clock_timestamp();
    hash := link(hash, at, next.key, next.actor, next.config);
    INSERT INTO chained VALUES (next.seq, at, next.key, next.actor, next.config, hash);
  END LOOP;
END $$;
