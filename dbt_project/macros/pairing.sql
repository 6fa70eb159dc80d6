{# Each scenario's long-term metrics minus its partner's, paired by seed.
   `partners` has a row per scenario: scenario, partner, first_seed. #}
{% macro paired_differences(results, partners) -%}
with paired as (
    select
        ours.scenario,
        partners.partner,
        ours.metric,
        ours.seed,
        ours.value - theirs.value as value,
        theirs.value as partner_value
    from {{ results }} as ours
    inner join {{ partners }} as partners using (scenario)
    inner join {{ results }} as theirs
        on theirs.scenario = partners.partner and theirs.seed = ours.seed and theirs.metric = ours.metric
    where ours.value is not null and theirs.value is not null and ours.seed >= partners.first_seed
),

differences as ({{ mean_over_seeds('paired', 'scenario, partner, metric') }}),

levels as (
    select
        scenario,
        metric,
        list_avg(list(partner_value order by seed)) as partner_mean,
        list_stddev_samp(list(value order by seed)) as deviation
    from paired
    group by all
)

select * from differences inner join levels using (scenario, metric)
{%- endmacro %}

{# Each scenario against its baseline, with Holm's correction over every row that has a p-value. #}
{% macro tested_differences(results, scenarios) -%}
with baselines as (
    select scenario, baseline as partner, 0 as first_seed from {{ scenarios }}
),

effects as (
    select
        *,
        case
            when seeds = 1 then null
            when mean = 0 then 0
            -- Differences that are equal but for rounding have no spread either.
            when deviation <= 1e-9 * abs(mean) then 'infinity'::double
            else abs(mean) / deviation
        end as effect
    from ({{ paired_differences(results, 'baselines') }})
),

tested as ({{ with_p_value('effects', 'seeds') }}),

scaled as (
    select *, p_value * (count(p_value) over () - rank() over (order by p_value nulls last) + 1) as scaled_p
    from tested
)

select
    * exclude (scaled_p),
    if(p_value is null, null, least(max(scaled_p) over (order by p_value), 1)) as p_adjusted,
    coalesce(p_adjusted <= 0.05, false) as is_established
from scaled
{%- endmacro %}
