{# For incremental models whose rows each rest on one run. #}

{# The runs that the model has yet to work out. #}
{% macro new_runs() -%}
    (
        select * from {{ ref('stg_runs') }}
        {% if is_incremental() %}where run_id not in (select run_id from {{ this }}){% endif %}
    )
{%- endmacro %}

{# Their pre-hook. A run is outdated once it is made again, or is no longer evaluated. #}
{% macro delete_outdated_runs() -%}
    {% set kept_runs = source('inputs', 'kept_runs') %}
    {% if is_incremental() %}
        delete from {{ this }} where run_id not in (select run_id from {{ kept_runs }})
    {% endif %}
{%- endmacro %}
