-- Each set of people that gets intervals: a subgroup, or with no attribute, everyone.
with members as (
    select source, person_id, attribute, subgroup from individuals.subgroups
    union all
    select source, person_id, null, null from individuals.people
)

select
    source,
    condition,
    attribute,
    subgroup,
    -- By value, since a viewer's id differs from folder to folder.
    list(accuracy order by retest, accuracy) as accuracy,
    list(retest order by retest, accuracy) as retest
from eval.person_fidelity
inner join members using (source, person_id)
group by source, condition, attribute, subgroup
order by source, condition, attribute, subgroup
