select count(*) as respondents, count(*) filter (passages > 0) as interviewed
from panel.respondents
having count(*) > 0
