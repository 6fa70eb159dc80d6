select 'cocoon' as study, * from {{ ref('cocoon') }}
union all
select 'conformity', * from {{ ref('conformity') }}
union all
select 'diffusion', * from {{ ref('diffusion') }}
union all
select 'memory_ablation', * from {{ ref('memory_ablation') }}
union all
select 'next_items', * from {{ ref('next_items') }}
