with runs as (
    select run_id, scenario, study
    from sim.runs
    inner join sim.scenarios using (scenario)
    where is_current and status = 'finished' and study is not null
),

measured as (
    select
        run_id,
        metric,
        value,
        case
            when metric in ('spread_change', 'change_per_contact') then -9
            when metric = 'entropy_change' or metric like 'gain_%' then -1
            else 0
        end as low,
        case
            when metric like '%entropy%' then 'infinity'::double
            when metric like '%score%' or metric like 'spread%' then 10
            else 1
        end as high
    from private.int_study_values
)

select
    scenario,
    study,
    count(value) as measures,
    count(*) filter (value not between low - 1e-9 and high + 1e-9) as out_of_range,
    min(metric) filter (value not between low - 1e-9 and high + 1e-9) as metric
from runs
left join measured using (run_id)
group by all
order by all
