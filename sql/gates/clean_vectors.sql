select
    count(distinct len(vector)) as lengths,
    min(len(vector)) as shortest,
    max(len(vector)) as longest,
    min_by(video_id, (len(vector), video_id)) as shortest_video,
    max_by(video_id, (len(vector), video_id)) as longest_video
from clean.videos
where vector is not null
