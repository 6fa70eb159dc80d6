-- Other people's texts, and genres, that begin like one of $texts.
select distinct left(text, 1000) as lookalike
from (
    select text from clean.comments where author_id not in (select unnest($ids::varchar[]))
    union all
    select unnest([title, description]) from clean.videos where channel_id not in (select unnest($ids::varchar[]))
    union all
    select distinct genre from clean.videos
)
where left(text, 24) in (select left(unnest($texts::varchar[]), 24))
