-- People who fall in one cell of a 24 by 24 grid are one dot, at their mean.
select
    round(avg(first_answer::double), 4) as "real",
    round(avg(value), 4) as predicted,
    count(*) as people
from individuals.predictions
inner join individuals.answers using (source, person_id, question)
inner join individuals.questions using (source, question)
where source = 'panel' and question = ? and condition = ? and value is not null
group by round(24 * (first_answer::double - low) / (high - low)), round(24 * (value - low) / (high - low))
order by people desc, "real", predicted
