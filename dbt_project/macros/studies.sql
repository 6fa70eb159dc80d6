{# The evaluated runs of one study. #}
{% macro study_runs(runs, scenarios, study) -%}
    select runs.* from {{ runs }} as runs inner join {{ scenarios }} using (scenario) where study = '{{ study }}'
{%- endmacro %}

{# A study's table, from relations with run_id and a column for each metric. `by_step` has a step too. #}
{% macro study_rows(outcomes, by_step=none) -%}
select run_id, scenario, seed, step::integer as step, metric, value
from (
    {% for relation in [outcomes, by_step] if relation -%}
    {{ 'union all by name' if not loop.first }}
    select * from (
        select run_id, {{ 'null' if loop.first else 'step' }} as step,
            columns(lambda name: name not in ('run_id', 'step'))::double
        from {{ relation }}
    ) unpivot (value for metric in (columns(* exclude (run_id, step))))
    {% endfor %}
)
inner join runs using (run_id)
order by scenario, seed, metric, step
{%- endmacro %}
