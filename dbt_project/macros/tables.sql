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
