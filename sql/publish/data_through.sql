select greatest(max(published_at), (select max(shown_at) from clean.impressions)) as data_through
from clean.comments
