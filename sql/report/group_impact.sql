select *
from (from eval.group_impact union all from eval.tenure_impact)
where scenario = $1
    -- Newcomers are a group of tenure. A group with no watches on either side has nothing to say.
    and (grouped_by, label) <> ('size', 'new') and (baseline_mean > 0 or difference <> 0)
order by list_position(['size', 'tenure', 'genre'], grouped_by), difference / nullif(baseline_mean, 0), label
