{# A sum of floats depends on their order, and so on the number of cores. One of decimals does not. #}
{% macro exact_sum(term) -%}
    sum(({{ term }})::decimal(18, 14))::double
{%- endmacro %}

{# Entropy in bits for each group of `keys`. `relation` has one row, with a count n, per category. #}
{% macro entropy_bits(relation, keys) -%}
    select {{ keys }}, {{ exact_sum('-share * log2(share)') }} as bits
    from (select {{ keys }}, n / sum(n) over (partition by {{ keys }}) as share from {{ relation }})
    group by all
{%- endmacro %}

{# Jensen-Shannon divergence, base 2, for each run.
   `relation` has one row per run, side ('simulated' or 'real') and observation of `category`. #}
{% macro js_divergence(relation, category) -%}
    select
        run_id,
        least(greatest({{ exact_sum(
            '(if(p > 0, p * log2(2 * p / (p + q)), 0) + if(q > 0, q * log2(2 * q / (p + q)), 0)) / 2'
        ) }}, 0), 1) as divergence
    from (
        select
            run_id,
            n_simulated / nullif(sum(n_simulated) over (partition by run_id), 0) as p,
            n_real / nullif(sum(n_real) over (partition by run_id), 0) as q
        from (
            select
                run_id,
                {{ category }},
                count(*) filter (side = 'simulated') as n_simulated,
                count(*) filter (side = 'real') as n_real
            from {{ relation }}
            group by all
        )
    )
    where p is not null and q is not null
    group by run_id
{%- endmacro %}

{# The mean of `value` over seeds with its 95% t interval. One seed gives no interval. #}
{% macro mean_over_seeds(relation, keys) -%}
    select {{ keys }}, mean, mean - margin as ci_low, mean + margin as ci_high, seeds
    from (
        select
            {{ keys }},
            list_avg(by_seed) as mean,
            len(by_seed)::integer as seeds,
            t.critical * list_stddev_samp(by_seed) / sqrt(len(by_seed)) as margin
        from (
            select {{ keys }}, list(value::double order by seed) as by_seed
            from {{ relation }}
            where value is not null
            group by all
        )
        left join {{ source('inputs', 'student_t') }} as t on t.degrees_of_freedom = len(by_seed) - 1
    )
{%- endmacro %}

{# The same for terms of any size, in a group that has one row for each step. #}
{% macro sum_by_step(term) -%}
    list_sum(list({{ term }} order by step))
{%- endmacro %}

{# The Gini coefficient of a list in ascending order. #}
{% macro gini(ascending) -%}
    list_sum(list_transform(
        list_zip({{ ascending }}, range(1 - len({{ ascending }}), len({{ ascending }}), 2)),
        lambda pair: pair[1] * pair[2]
    )) / nullif(len({{ ascending }}) * list_sum({{ ascending }}), 0)
{%- endmacro %}
