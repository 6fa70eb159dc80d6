select viewer_id as person, count(*) as rows, count(*) filter (clicked) as clicks
from clean.impressions
group by all
