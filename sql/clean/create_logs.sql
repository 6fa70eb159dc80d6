create schema if not exists clean;
create schema if not exists ops;
create schema if not exists ingest;

create or replace table clean.rejects (
    file varchar not null,
    kind varchar not null,
    place varchar not null,
    reason varchar not null,
    is_fault boolean not null,
    record_id varchar
);

create or replace table ops.files (
    file varchar not null,
    format varchar,
    kind varchar,
    status varchar not null,
    note varchar,
    rows_read bigint not null,
    rows_kept bigint not null,
    rows_rejected bigint not null,
    rows_invalid bigint not null,
    unused_columns varchar[]
);

-- Private: which readings the tables above were made from.
create or replace table ingest.merged (reading_id bigint not null, file varchar not null);
create or replace table ingest.busiest (file varchar, kind varchar, person varchar, n bigint);
