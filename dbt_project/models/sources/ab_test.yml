version: 2

sources:
  - name: ab_arms
    schema: sim
    config:
      meta: {stage: simulate, reads: [sim.runs]}
    tables:
      - name: ab_arms
        description: One row per run with a rollout, arm and metric, over the steps of its A/B test.
        columns:
          - name: run_id
            data_type: varchar
            description: The run of the full launch, as in sim.runs.
          - name: rollout
            data_type: double
            description: The share of viewers that the candidate served.
          - name: first_step
            data_type: integer
            description: The test's first.
          - name: last_step
            data_type: integer
            description: Its last.
          - name: arm
            data_type: varchar
            description: control or treatment.
          - name: viewers
            data_type: integer
            description: In that arm.
          - name: metric
            data_type: varchar
            description: As in eval.metrics.
          - name: value
            data_type: double
            description: In the test. A total is divided by the arm's viewers.
          - name: baseline_value
            data_type: double
            description: Of the same viewers and steps in the baseline's run, where there was no test.

  - name: ab_test
    schema: eval
    config:
      meta: {stage: evaluate, reads: [sim.ab_arms, eval.period_values]}
    tables:
      - name: ab_test
        description: >-
          One row per scenario with a rollout, and metric that an A/B test of viewers can measure. Differences are
          relative changes, so 0.05 is 5% more. Creators' metrics are of how each arm's exposures were shared.
        columns:
          - name: scenario
            data_type: varchar
            description: The scenario's name in the settings.
          - name: baseline
            data_type: varchar
            description: What the control arm is served by.
          - name: metric
            data_type: varchar
            description: As in eval.metrics.
          - name: rollout
            data_type: double
            description: The share of viewers that the candidate served.
          - name: days
            data_type: integer
            description: The test's length in steps.
          - name: seeds
            data_type: integer
            description: Those on which the test, the launch and the baseline all finished.
          - name: ab_difference
            data_type: double
            description: Treatment against control, less what set those viewers apart in the baseline's run.
          - name: ab_ci_low
            data_type: double
            description: Its 95% interval over seeds.
          - name: ab_ci_high
            data_type: double
            description: The other end.
          - name: launch_difference
            data_type: double
            description: The full launch against the baseline, over the period that the verdict rests on.
          - name: launch_ci_low
            data_type: double
            description: Its 95% interval over seeds.
          - name: launch_ci_high
            data_type: double
            description: The other end.
          - name: end_difference
            data_type: double
            description: The same over the last quarter of the run.
          - name: agreement
            data_type: varchar
            description: agree or opposite where both intervals exclude 0, by their signs; otherwise unclear.
