create or replace temp table live as from given_readings;
create or replace temp table added as from live anti join ingest.merged using (reading_id);
create or replace temp table removed as from ingest.merged anti join live using (reading_id);
create or replace temp table valid_rows (reading_id bigint, kind varchar, n bigint);

-- How each video's own channel looks as a comment's author: by id, or in files with no ids by name.
create or replace temp view owners as
with channels as (
    select channel_id, salted(channel_id) as by_id, salted(title) as by_name
    from (select distinct channel_id from clean.videos)
    left join clean.channels using (channel_id)
)
select video_id, by_id, by_name from clean.videos join channels using (channel_id);

delete from clean.rejects where file in (select file from removed);
delete from ingest.busiest where file in (select file from removed);
