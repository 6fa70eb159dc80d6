version: 2

sources:
  - name: decision
    schema: eval
    config:
      meta: {stage: evaluate, reads: [eval.period_values, sim.run_settings, sim.steps, sim.world_draws, models.world]}
    tables:
      - name: changes
        description: One row per scenario with a baseline, metric and period, with the relative change worked out seed by seed.
        columns:
          - name: scenario
            data_type: varchar
            description: The scenario's name in the settings.
          - name: baseline
            data_type: varchar
            description: The scenario that it is compared with.
          - name: metric
            data_type: varchar
            description: As in eval.metrics.
          - name: period
            data_type: varchar
            description: As in eval.periods.
          - name: baseline_mean
            data_type: double
            description: The baseline's mean over the seeds that both have.
          - name: mean
            data_type: double
            description: The scenario's.
          - name: change
            data_type: double
            description: The geometric mean over seeds of its ratio to the baseline, less 1, so 0.05 is 5% more. Null if the baseline is 0 on every seed.
          - name: ci_low
            data_type: double
            description: Lower end of its uncorrected 95% t interval, paired by seed; null with one seed.
          - name: ci_high
            data_type: double
            description: Upper end of that interval.
          - name: p_value
            data_type: double
            description: Two-sided and uncorrected, of no change.
          - name: seeds
            data_type: integer
            description: Seeds that the figure rests on.

      - name: daily_changes
        description: One row per scenario with a baseline, metric and window of days, with the relative change worked out seed by seed. A window is the week up to each of the first 28 days, and then each week. A primary or guardrail that is not measured by day has the three periods.
        config:
          meta: {reads: [eval.period_values, eval.decision_metrics, sim.steps, sim.impressions, models.world]}
        columns:
          - name: scenario
            data_type: varchar
            description: The scenario's name in the settings.
          - name: baseline
            data_type: varchar
            description: The scenario that it is compared with.
          - name: metric
            data_type: varchar
            description: As in eval.metrics.
          - name: first_day
            data_type: integer
            description: The window's first day. Day 1 follows the warm-up.
          - name: last_day
            data_type: integer
            description: Its last day.
          - name: change
            data_type: double
            description: The relative change in the window, as in eval.changes.
          - name: ci_low
            data_type: double
            description: Lower end of its uncorrected 95% interval; null with one seed.
          - name: ci_high
            data_type: double
            description: Upper end of that interval.
          - name: seeds
            data_type: integer
            description: Seeds that the figure rests on.

      - name: decision
        description: One row per scenario with a baseline, saying whether to ship it by the rule in [decision].
        columns:
          - name: scenario
            data_type: varchar
            description: The scenario's name in the settings.
          - name: baseline
            data_type: varchar
            description: The scenario that it is compared with.
          - name: verdict
            data_type: varchar
            description: ship if the primary metric is shown to be better and every guardrail to be within its margin; hold if the primary is shown to be worse, or a guardrail past its margin; otherwise open.
          - name: reason
            data_type: varchar
            description: Why, in words, and what it rests on; for an open verdict, also what would settle it.
          - name: is_judged
            data_type: boolean
            description: False where no number of seeds could give a ship or hold. That is so in the paper world, where it differs from its baseline in its agents or its world, and where a run of either failed.
          - name: is_control
            data_type: boolean
            description: Whether every metric equals its baseline's on every seed, as in an A/A test.
          - name: other_costs
            data_type: varchar
            description: In words, the metrics outside the verdict that are worse by 10% or more, with an uncorrected p-value of 0.05 or less. Null if there are none.
          - name: rests_on
            data_type: varchar
            description: log if clicks were fitted to an impression log, and otherwise comments. Null in the paper world.
          - name: unlogged_share
            data_type: double
            description: The share of its impressions that are of a kind that the log never showed. Null without a log.
          - name: primary_metric
            data_type: varchar
            description: As in eval.metrics.
          - name: period
            data_type: varchar
            description: What the primary's figures cover, which is end (the last quarter) or all.
          - name: change
            data_type: double
            description: The primary's relative change in that period, as in eval.changes.
          - name: ci_low
            data_type: double
            description: Lower end of its uncorrected 95% t interval, paired by seed; null with one seed.
          - name: ci_high
            data_type: double
            description: Upper end of that interval.
          - name: first_change
            data_type: double
            description: The primary's relative change in the first two weeks.
          - name: first_ci_low
            data_type: double
            description: Lower end of its 95% interval.
          - name: first_ci_high
            data_type: double
            description: Upper end of that interval.
          - name: p_adjusted
            data_type: double
            description: The primary's p-value, after Holm's correction over the candidates that share this baseline.
          - name: p_ship
            data_type: double
            description: The largest p-value among the primary and the guardrails, after the same correction. A ship needs 0.05 or less.
          - name: seeds
            data_type: integer
            description: Seeds that the figure rests on.
          - name: seeds_to_settle
            data_type: integer
            description: For an open verdict, the seeds in all that are more likely than not to settle it. Null if seeds would not, or one seed gives nothing to go on.
          - name: seeds_to_settle_high
            data_type: integer
            description: The seeds in all that would settle it 9 times in 10. Null if 1,000 would not.
          - name: turns_on
            data_type: varchar
            description: For an open verdict or a ship, the assumption in part of whose range it would not pass, if one is found.
          - name: used_defaults
            data_type: boolean
            description: Whether [decision] left the primary or the guardrails unset.

      - name: decision_metrics
        description: One row per scenario in eval.decision and metric that its verdict rests on.
        columns:
          - name: scenario
            data_type: varchar
            description: The scenario's name in the settings.
          - name: metric
            data_type: varchar
            description: As in eval.metrics.
          - name: role
            data_type: varchar
            description: primary or guardrail.
          - name: margin
            data_type: double
            description: A guardrail's worst relative change allowed.
          - name: period
            data_type: varchar
            description: What its figures cover, which is end (the last quarter) or all.
          - name: outcome
            data_type: varchar
            description: pass, fail or open; null where the scenario is not judged.
          - name: baseline_mean
            data_type: double
            description: The baseline's mean over the seeds that both have.
          - name: mean
            data_type: double
            description: The scenario's.
          - name: change
            data_type: double
            description: The relative change, as in eval.changes.
          - name: ci_low
            data_type: double
            description: Lower end of its uncorrected 95% t interval, paired by seed; null with one seed.
          - name: ci_high
            data_type: double
            description: Upper end of that interval.
          - name: seeds
            data_type: integer
            description: Seeds that the figure rests on.

      - name: sweep_choice
        description: One row per sweep and baseline, with the best value by the verdicts of eval.decision. Doing nothing is always a candidate.
        columns:
          - name: sweep
            data_type: varchar
            description: As in sim.sweeps.
          - name: baseline
            data_type: varchar
            description: The scenario that it is compared with.
          - name: scenario
            data_type: varchar
            description: The greatest gain among those that ship, or else among the open ones whose means are within the guardrails. Null if doing nothing is best.
          - name: verdict
            data_type: varchar
            description: That scenario's, in eval.decision. With none, hold if every value is held, and otherwise open.
          - name: reason
            data_type: varchar
            description: Why, in words.
          - name: change
            data_type: double
            description: The gain to expect from choosing. The first half of the seeds choose a value, and this is its primary's relative change on the rest. Null if they choose to do nothing.
          - name: ci_low
            data_type: double
            description: Lower end of its uncorrected 95% t interval, paired by seed; null with one seed.
          - name: ci_high
            data_type: double
            description: Upper end of that interval.
          - name: candidates
            data_type: integer
            description: Scenarios that it was chosen among.
          - name: choosing_seeds
            data_type: integer
            description: Seeds that chose the value for `change`.
          - name: fresh_seeds
            data_type: integer
            description: Seeds that measured it.
