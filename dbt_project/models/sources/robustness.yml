version: 2

sources:
  - name: robustness
    config:
      meta: {stage: evaluate}
    schema: eval
    tables:
      - name: tipping_points
        config:
          meta: {reads: [eval.period_values, sim.world_draws]}
        description: One row per scenario with a baseline in the fitted world, metric, limit and assumption, from a
          straight line through the seeds' changes.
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
            description: The one that verdicts rest on, end or all.
          - name: margin
            data_type: double
            description: The guardrail's margin that the change is held against; null in the row for its sign.
          - name: parameter
            data_type: varchar
            description: A response or other assumption that seeds draw, as in sim.world_draws.
          - name: value
            data_type: double
            description: Where the change meets the margin, or 0. Null unless outcome is flips or fades.
          - name: ci_low
            data_type: double
            description: The lower end of Fieller's 95% interval for it, cut off at the range.
          - name: ci_high
            data_type: double
            description: Its upper end.
          - name: outcome
            data_type: varchar
            description: flips, fades (to the limit, with no reversal shown), holds (throughout the range), unclear, no_difference, fixed (it was not varied)
              or too_few_seeds.
          - name: note
            data_type: varchar
            description: The same in words. Higher and lower are against the baseline.
          - name: range_low
            data_type: double
            description: The least value that a seed drew. Nothing is extrapolated.
          - name: range_high
            data_type: double
            description: The greatest.
          - name: seeds
            data_type: integer
            description: How many seeds both finished.

      - name: interval_shares
        config:
          meta: {reads: [eval.period_values, sim.world_draws, sim.cohort]}
        description: One row per scenario with a baseline in the fitted world, metric whose change varies over seeds,
          and source of that variance. Shares are rough below 30 seeds.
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
          - name: source
            data_type: varchar
            description: responses (with the other assumed ranges), fitted_parameters, cohort (of creators), or events, which is all that the others do not explain.
          - name: share
            data_type: double
            description: Its share of the variance, and so of the interval's squared width. Null if the seeds are too
              few to tell it from events.
          - name: p_value
            data_type: double
            description: Of an F test that it explains nothing. Null for events, and for what does not vary.
          - name: seeds
            data_type: integer
            description: How many seeds both finished.

      - name: genre_backtest
        config:
          meta: {reads: [sim.items, clean.videos]}
        description: In a backtest, one row per scenario, on how near each creator's simulated genres are to its real
          later ones. Lower is nearer.
        columns:
          - name: scenario
            data_type: varchar
            description: The scenario's name in the settings.
          - name: divergence
            data_type: double
            description: Jensen-Shannon divergence, base 2, for one creator in one run; mean over seeds and then over
              creators.
          - name: history_divergence
            data_type: double
            description: The same for as many items drawn from the creator's own genres before the cut-off.
          - name: difference
            data_type: double
            description: The first less the second. Below 0, the scenario foresees more than history does.
          - name: ci_low
            data_type: double
            description: The lower end of its 95% t interval, over creators.
          - name: ci_high
            data_type: double
            description: Its upper end.
          - name: creators
            data_type: integer
            description: Those who made an item in a run, and real ones on both sides of the cut-off.
