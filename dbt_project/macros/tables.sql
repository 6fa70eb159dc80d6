{# The adapter's own build under another name and swap, for readers that the build database does not
   have. These are one statement each, which holds for any database, so that it can be run again:
   see pipeline/storage/dbt.py. Contracts hold here as there. #}
{% materialization table, adapter="duckdb" %}
    {%- set relation = this.incorporate(type="table") -%}
    {{ return(replace_relation(relation, create_table_as(False, relation, compiled_code))) }}
{% endmaterialization %}

{% materialization view, adapter="duckdb" %}
    {%- set relation = this.incorporate(type="view") -%}
    {{ return(replace_relation(relation, create_view_as(relation, compiled_code))) }}
{% endmaterialization %}

{# For a model whose rows each rest on one run, and which selects those of stg_new_runs. #}
{% materialization by_run, adapter="duckdb" %}
    {%- set relation = this.incorporate(type="table") -%}
    {% call statement("main") -%}
        create table if not exists {{ relation }} as from ({{ compiled_code }}) limit 0;
        delete from {{ relation }} where run_id not in (select run_id from inputs.kept_runs);
        insert into {{ relation }} {{ compiled_code }}
    {%- endcall %}
    {{ adapter.commit() }}
    {{ return({"relations": [relation]}) }}
{% endmaterialization %}

{% macro replace_relation(relation, creation) %}
    {%- set existing = load_cached_relation(this) -%}
    {% if existing and existing.type != relation.type %}
        {% call statement("other_kind") %}drop {{ existing.type }} {{ existing }}{% endcall %}
    {% endif %}
    {% call statement("main") -%}
        create schema if not exists {{ relation.without_identifier() }};
        drop {{ relation.type }} if exists {{ relation }};
        {{ creation }}
    {%- endcall %}
    {{ adapter.commit() }}
    {{ return({"relations": [relation]}) }}
{% endmacro %}
