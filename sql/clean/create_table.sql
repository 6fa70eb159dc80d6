-- Its key is not declared: an index over millions of ids costs more than the load itself.
create or replace table clean.{kind} ({definitions});
-- Private: its outliers, until the next merge judges them again.
create or replace table ingest.{kind}_aside ({definitions});
