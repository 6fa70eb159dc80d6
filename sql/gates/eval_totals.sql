with runs as (
    select * from sim.runs where is_current and status = 'finished'
),

paired_metrics as (
    select distinct ours.scenario, ours.metric
    from eval.period_values as ours
    inner join sim.scenarios using (scenario)
    inner join eval.period_values as theirs
        on theirs.scenario = scenarios.baseline
            and (theirs.seed, theirs.metric, theirs.period) = (ours.seed, ours.metric, ours.period)
    where ours.value is not null and theirs.value is not null
        and ours.period = coalesce((select min(period) from eval.comparison where metric = ours.metric), 'end')
),

paired_creators as (
    select distinct ours.scenario, mine.creator_id, mine.joined_at_step is not null as is_fitted
    from runs as ours
    inner join sim.scenarios using (scenario)
    inner join runs as theirs on theirs.scenario = scenarios.baseline and theirs.seed = ours.seed
    inner join sim.cohort as mine on mine.run_id = ours.run_id
    semi join sim.cohort as other on other.run_id = theirs.run_id and other.creator_id = mine.creator_id
    where coalesce(mine.joined_at_step, 0) = 0
),

steps as (
    select * from sim.steps inner join runs using (run_id)
)

select what, coalesce(found, 0)::bigint as found, coalesce(expected, 0)::bigint as expected
from (values
    ('Rows of eval.long_term', (select count(*) from eval.long_term),
        (select count(*) from runs, eval.metrics)),
    ('Current runs in eval.long_term',
        (select count(distinct run_id) from eval.long_term semi join runs using (run_id)),
        (select count(*) from runs)),
    ('Watches in eval.long_term',
        (select sum(value) from eval.long_term where metric = 'user_welfare'),
        (select sum(coalesce(expected_watches, watches)) from steps where step > warmup_steps)),
    ('Watches in eval.creator_outcomes',
        (select sum(watches) from eval.creator_outcomes),
        (select sum(watches) from steps where step > warmup_steps)),
    ('Rows of eval.creator_outcomes', (select count(*) from eval.creator_outcomes), (select count(*) from sim.cohort semi join runs using (run_id))),
    ('Rows of eval.creator_alignment', (select count(*) from eval.creator_alignment), (select count(distinct scenario) from runs)),
    ('Rows of eval.creator_reward', (select count(*) from eval.creator_reward), (select count(distinct scenario) from runs)),
    ('Rows of eval.comparison', (select count(*) from eval.comparison), (select count(*) from paired_metrics)),
    ('Rows of eval.creator_impact', (select count(*) from eval.creator_impact), (select count(*) from paired_creators)),
    -- A fitted cohort differs by seed, so its groups have no fixed size.
    ('Creators in eval.group_impact',
        (select sum(creators) from eval.group_impact semi join (from paired_creators where not is_fitted) using (scenario)),
        (select 2 * count(*) from paired_creators where not is_fitted)),
    ('Rows of eval.decision', (select count(*) from eval.decision), (select count(baseline) from sim.scenarios)),
    ('Rows of eval.exposure_curve',
        (select count(*) from eval.exposure_curve),
        (select 51 * count(distinct scenario) from steps where step > warmup_steps and impressions > 0)),
    ('Items in eval.genre_mix', (select sum(items) from eval.genre_mix), (select sum(items_made) from steps)),
    ('Exposures in eval.genre_mix', (select sum(exposures) from eval.genre_mix), (select sum(impressions) from steps))
) as totals (what, found, expected)
