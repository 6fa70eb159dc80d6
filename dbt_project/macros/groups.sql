{# What each group of creators gains, for each of the columns in `traits`. #}
{% macro impact_by_group(differences, traits) -%}
with members as (
    select * from {{ differences }} unpivot (label for grouped_by in ({{ traits }}))
),

-- A run's creators compete for the same viewers, so only whole seeds are independent.
by_seed as (
    select scenario, baseline, grouped_by, label, seed, sum(watches) / count(*) as value
    from members
    group by all
),

watches as ({{ mean_over_seeds('by_seed', 'scenario, baseline, grouped_by, label') }}),

others as (
    select
        scenario,
        grouped_by,
        label,
        round(count(*) / count(distinct seed))::integer as creators,
        sum(baseline_watches) / count(*) as baseline_mean,
        sum(exposures) / count(*) as exposure_difference,
        sum(departures) / count(*) as leaving_difference
    from members
    group by all
)

select
    scenario,
    baseline,
    grouped_by,
    label,
    creators,
    mean as difference,
    ci_low,
    ci_high,
    seeds,
    baseline_mean,
    exposure_difference,
    leaving_difference
from watches
inner join others using (scenario, grouped_by, label)
order by scenario, grouped_by, label
{%- endmacro %}
