create schema if not exists private;

-- A row for each stage whose tables passed their gate.
create table if not exists private.receipts (
    stage varchar,
    settings varchar,  -- fingerprint of the settings and code that it was built with
    upstream varchar,  -- fingerprint of its inputs' keys, at that time
    also_read varchar, -- fingerprint of the files that it read
    key varchar        -- fingerprint of those three
);

create table if not exists private.checks (
    attempt bigint,
    place integer,
    checked_at timestamp,
    gate varchar,
    run_id varchar,
    name varchar,
    severity varchar,
    passed boolean,
    message varchar
);

-- The gate that each run was last held to: a fingerprint of its settings and code.
create table if not exists private.gated_runs (run_id varchar primary key, gate varchar);

-- The runs that the sim tables hold, each with the code that loaded it and its folder's time.
create table if not exists private.loaded_runs (stamp varchar);

-- The runs whose own figures the last evaluation left, as sql/evaluation/stamps.sql names them.
create table if not exists private.measured_runs (stamp varchar);

-- The published versions that the history tables hold, each with the code and its files' times.
create table if not exists private.loaded_history (stamp varchar);

-- Rows of the evaluation that no run affects, as JSON, with the key of their sample's receipt.
create table if not exists private.kept_scores (sample varchar, name varchar, scores varchar);
