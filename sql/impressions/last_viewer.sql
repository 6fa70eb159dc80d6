-- The viewers up to this number have about $rows impressions.
select max(number)
from (select number, sum(shown) over (order by number) - shown as earlier from viewers)
where earlier < $rows
