-- A comment with no id of its own is a copy if another file has it better: the same video, time and
-- text, by someone who may be the same. A spreadsheet drops the seconds, and a tool the text.
create or replace temp table comparable as
select
    reading_id, comment_id, video_id, author_id, name_hash, has_own_id, has_author_id,
    text is not null as has_text,
    date_trunc('minute', published_at) as minute,
    date_trunc('second', published_at) as second,
    hash(regexp_replace(text, '\s+', '', 'g')) as words,
    -- The id comes last, as its hash differs from folder to folder.
    max((has_own_id, has_author_id, text is not null, published_at, text, like_count, list_position, comment_id))
        over (partition by comment_id) as merit
from staged
where reason is null and reading_id in (select reading_id from live)
    and video_id in (select video_id from candidates where not has_own_id)
    and video_id in (select video_id from staged group by all having min(reading_id) != max(reading_id));

create or replace temp table copies as
select lesser.comment_id
from comparable as lesser
join comparable as better using (video_id, minute, words)
where not lesser.has_own_id and lesser.has_text
    and lesser.reading_id != better.reading_id and better.merit > lesser.merit
    and (lesser.second = better.second or minute in (lesser.second, better.second))
    and case
        when lesser.has_author_id and better.has_author_id then lesser.author_id = better.author_id
        else coalesce(lesser.name_hash = better.name_hash, lesser.second = better.second)
    end
union
select lesser.comment_id
from comparable as lesser
join comparable as better using (video_id, second, author_id)
where not lesser.has_own_id and not (lesser.has_text and better.has_text)
    and lesser.reading_id != better.reading_id and better.merit > lesser.merit;

create or replace temp table contested as
select hash(comment_id) as key_hash from candidates group by all having count(*) > 1 or bool_or(video_id is null)
union
select hash(comment_id) from copies;

drop table comparable;
