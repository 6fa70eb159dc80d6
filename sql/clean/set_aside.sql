-- Moves the outliers out of the clean table. The variables are set in pipeline/ingest/outliers.py.
create or replace temp table outliers as
select *
from (
    select
        *,
        case
            when {time}::date not between getvariable('first_day') and getvariable('last_day')
                then getvariable('date_reason')
            when {person} in (select unnest(getvariable('bots')::varchar[])) then getvariable('bot_reason')
        end as why
    from clean.{kind}
)
where why is not null;

insert into ingest.{kind}_aside select * exclude (why) from outliers;
delete from clean.{kind} where {key_hash} in (select {key_hash} from outliers)
    and {record_id} in (select {record_id} from outliers);

-- Of the rows with an outlier's key, all but the one that was kept are rejected already.
insert into clean.rejects
select file, '{kind}', place, why, false, record_id
from (
    select file, unit || ' ' || place as place, {record_id} as record_id
    from staged
    join live using (reading_id)
    where reason is null and {key_hash} in (select {key_hash} from outliers)
)
join (select {record_id} as record_id, why from outliers) using (record_id)
anti join (from clean.rejects where kind = '{kind}') using (file, place, record_id);

drop table outliers;
