{{ config(tags='evaluate') }}

-- The runs that a model materialised `by_run` must work out. It keeps its rows of the others.
select * from {{ ref('stg_runs') }} anti join {{ source('inputs', 'kept_runs') }} using (run_id)
