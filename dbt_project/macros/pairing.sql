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
    select scenario, metric, list_avg(list(partner_value order by seed)) as partner_mean
    from paired
    group by all
)

select * from differences inner join levels using (scenario, metric)
{%- endmacro %}

{# The partners of a comparison with the baseline. #}
{% macro baselines(scenarios) -%}
    (select scenario, baseline as partner, 0 as first_seed from {{ scenarios }})
{%- endmacro %}
