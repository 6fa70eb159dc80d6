{# Over the rows of person_fidelity in a group: means over people, and a ratio of those means. #}
{% macro fidelity_means() -%}
    {{ exact_sum('accuracy') }} / count(*) as accuracy,
    {{ exact_sum('retest') }} / count(*) as retest,
    {{ exact_sum('accuracy') }} / nullif({{ exact_sum('retest') }}, 0) as normalised_accuracy,
    count(*) as people,
    sum(answers)::bigint as answers
{%- endmacro %}
