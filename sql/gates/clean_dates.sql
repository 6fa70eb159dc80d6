select min(file) as file, count(*) as merged
from clean.rejects
where kind = 'impressions' and reason = 'duplicate'
    and file in (select file from ops.files where contains(note, $note))
