# A built-in metric is a column of one of these two models, and its entry here. A run's value must
# not depend on other runs. Metrics are shown in this order, each with its description.
#
# unit       count, share, bits, hours or number
# direction  higher or lower, whichever is better
# range      the lowest and highest value that the gate lets through; bits are bounded by the genres
# only_if    is_fitted or viewers_can_leave. Unless that is true of some run, or [decision] names
#            the metric, it is left out of eval.

version: 2

models:
  - name: viewer_metrics
    description: One row per current run and period, with a column for each of the viewers' metrics.
    config:
      meta: {side: viewers}
    columns:
      - name: run_id
        description: The run, as in sim.runs.
      - name: period
        description: As in eval.periods.
      - name: user_welfare
        description: All watches after the warm-up.
        config:
          meta: {label: Watches, unit: count, direction: higher, range: [0, null]}
      - name: watch_time
        description: Hours watched. The paper world has no durations, so it is undefined there.
        config:
          meta: {label: Watch time, unit: hours, direction: higher, range: [0, null], only_if: is_fitted}
      - name: active_viewers
        description: Viewers who visit in a step, on average.
        config:
          meta: {label: Active viewers, unit: count, direction: higher, range: [0, null], only_if: is_fitted}
      - name: click_rate
        description: >-
          Watches per item shown. It is a result, unlike the setting simulation.click_rate, which is the
          chance of watching an item picked at random.
        config:
          meta: {label: Click rate, unit: share, direction: higher, range: [0, 1]}
      - name: genre_diversity
        description: Entropy of the genres shown to a viewer, in bits; the mean over viewers.
        config:
          meta: {label: Genres seen, unit: bits, direction: higher, range: [0, null]}
      - name: viewer_retention
        description: >-
          Viewers at the end over those at the end of the warm-up. It is above 1 if more arrive than leave.
        config:
          meta: {label: Viewer retention, unit: share, direction: higher, range: [0, null], only_if: viewers_can_leave}
      - name: relevance_lost
        description: The share of the ranker's own score that re-ranking gave up.
        config:
          meta: {label: Relevance lost, unit: share, direction: lower, range: [0, 1]}

  - name: creator_metrics
    description: One row per current run and period, with a column for each of the creators' metrics.
    config:
      meta: {side: creators}
    columns:
      - name: run_id
        description: The run, as in sim.runs.
      - name: period
        description: As in eval.periods.
      - name: uploads
        description: Items made after the warm-up.
        config:
          meta: {label: Uploads, unit: count, direction: higher, range: [0, null], only_if: is_fitted}
      - name: active_creators
        description: >-
          Creators with an upload in the last 30 days, on average over the steps. In the paper world, those
          who have not left by the end.
        config:
          meta: {label: Active creators, unit: count, direction: higher, range: [0, null], only_if: is_fitted}
      - name: new_creators
        description: Creators who join after the warm-up. In the paper world nobody does.
        config:
          meta: {label: New creators, unit: count, direction: higher, range: [0, null], only_if: is_fitted}
      - name: new_creator_survival
        description: >-
          Of the newcomers whose first 30 days have ended, the share who uploaded again on a later day within
          them.
        config:
          meta: {label: New creators' survival, unit: share, direction: higher, range: [0, 1], only_if: is_fitted}
      - name: creator_retention
        description: Of the creators active at the end of the warm-up, the share who are at the end.
        config:
          meta: {label: Creator retention, unit: share, direction: higher, range: [0, 1]}
      - name: exposure_gini
        description: >-
          0 if creators are shown equally, near 1 if one gets all. In the fitted world, creators with no item
          to show are left out.
        config:
          meta: {label: Exposure Gini, unit: number, direction: lower, range: [0, 1]}
      - name: exposure_merit_gini
        description: >-
          The Gini of exposure over merit, which is a creator's real interactions per item times its rate of
          making items.
        config:
          meta: {label: Merit Gini, unit: number, direction: lower, range: [0, 1]}
      - name: worst_off_exposure
        description: The share of exposures that the least shown fifth of creators get.
        config:
          meta: {label: Worst-off exposure, unit: share, direction: higher, range: [0, 0.2]}
      - name: small_creator_exposure
        description: >-
          The share of exposures that go to newcomers, and to creators outside the top fifth by real total
          reward.
        config:
          meta: {label: Small creators' exposure, unit: share, direction: higher, range: [0, 1], only_if: is_fitted}
      - name: new_creator_exposure
        description: The share of exposures that go to creators within 30 days of their first upload.
        config:
          meta: {label: New creators' exposure, unit: share, direction: higher, range: [0, 1], only_if: is_fitted}
      - name: supply_diversity
        description: Entropy of the genres that creators make, in bits.
        config:
          meta: {label: Genres made, unit: bits, direction: higher, range: [0, null]}
