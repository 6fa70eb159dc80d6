-- What every metric in sql/metrics/ may read, besides the published tables. These hold only the
-- runs that are not yet measured.

create or replace temp table unmeasured as
select run_id from private.stg_runs anti join inputs.metric_values using (run_id);

-- A row for each run and period, with first_step and last_step.
create or replace temp view windows as
select * from private.stg_runs inner join eval.periods using (run_id) semi join unmeasured using (run_id);

-- The rows of sim.steps in each window.
create or replace temp view window_steps as
select period, steps.*
from sim.steps
inner join windows using (run_id)
where step between first_step and last_step;

-- What each creator received in each window. A fitted world's cohort is mostly dormant, and those
-- who had nothing to show would hide any change in how exposure is shared.
create or replace temp table window_creators as
with received as (
    select run_id, period, creator_id, sum(exposures)::bigint as exposures, sum(watches)::bigint as watches
    from private.int_item_steps
    inner join windows using (run_id)
    where step between first_step and last_step
    group by all
),

first_items as (
    select run_id, creator_id, min(step) as first_item_step from sim.items semi join unmeasured using (run_id) group by all
)

select run_id, period, creator_id, rate, coalesce(exposures, 0) as exposures, coalesce(watches, 0) as watches
from sim.cohort
inner join windows using (run_id)
left join first_items using (run_id, creator_id)
left join received using (run_id, period, creator_id)
where not is_fitted or first_item_step <= last_step;

-- A sum of floats depends on their order, and so on the number of cores. One of decimals does not.
create or replace temp macro exact_sum(term) as sum(term::decimal(18, 14))::double;

create or replace temp macro entropy_bits(share) as exact_sum(-share * log2(share));

create or replace temp macro gini(ascending) as
list_sum(list_transform(ascending, lambda x, place: (2 * place - len(ascending) - 1) * x))
    / nullif(len(ascending) * list_sum(ascending), 0);
