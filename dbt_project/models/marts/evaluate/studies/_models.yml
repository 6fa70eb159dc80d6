version: 2

# Built only when a scenario names a study; otherwise they are empty.
models:
  - name: cocoon
    description: One row per run of the information cocoon study, step and metric.
    columns:
      - name: run_id
        data_type: varchar
        description: The run, as in sim.runs.
      - name: scenario
        data_type: varchar
        description: Its scenario.
      - name: seed
        data_type: integer
        description: Its seed.
      - name: step
        data_type: integer
        description: The step; null for an outcome of the whole run.
      - name: metric
        data_type: varchar
        description: By step, slate_entropy (mean over viewers, of the genres in the first slate, bits) and satisfaction (watches per item shown). As outcomes, slate_entropy_at_end and satisfaction_at_end (over the last tenth of the steps after the warm-up), and entropy_change (relative, from the first tenth).
      - name: value
        data_type: double
        description: The metric. One that is undefined has no row.

  - name: conformity
    description: One row per run of the conformity study, step and metric.
    columns:
      - name: run_id
        data_type: varchar
        description: The run, as in sim.runs.
      - name: scenario
        data_type: varchar
        description: Its scenario.
      - name: seed
        data_type: integer
        description: Its seed.
      - name: step
        data_type: integer
        description: The step; null for an outcome of the whole run.
      - name: metric
        data_type: varchar
        description: By step, mean_score, score_spread (standard deviation) and change_share. As outcomes, spread_at_end, spread_change (last step minus first), mean_change_rate (over viewers) and change_per_contact (the slope of a viewer's rate of changing on its contacts).
      - name: value
        data_type: double
        description: The metric. One that is undefined has no row.

  - name: diffusion
    description: One row per run of the diffusion study, step and metric.
    columns:
      - name: run_id
        data_type: varchar
        description: The run, as in sim.runs.
      - name: scenario
        data_type: varchar
        description: Its scenario.
      - name: seed
        data_type: integer
        description: Its seed.
      - name: step
        data_type: integer
        description: The step; null for an outcome of the whole run.
      - name: metric
        data_type: varchar
        description: By step, and with _at_end as outcomes, the shares of recagent viewers that are reached (sent a message that names the premiere), that have it remembered, that are informed (say yes and remember) and that have invented a yes; and tie_density among them. As outcomes, attendance (of those whom another viewer told) and audience (of all).
      - name: value
        data_type: double
        description: The metric. One that is undefined has no row.

  - name: memory_ablation
    description: One row per run of the memory ablation, step and metric.
    columns:
      - name: run_id
        data_type: varchar
        description: The run, as in sim.runs.
      - name: scenario
        data_type: varchar
        description: Its scenario.
      - name: seed
        data_type: integer
        description: Its seed.
      - name: step
        data_type: integer
        description: The step; null for an outcome of the whole run.
      - name: metric
        data_type: varchar
        description: Outcomes only. recall (right answers, where a title was watched), invented (titles named, where none was), remembered and retrieved (the watched title was in memory; in the prompt).
      - name: value
        data_type: double
        description: The metric. One that is undefined has no row.

  - name: next_items
    description: One row per run of the next-items test, step and metric.
    columns:
      - name: run_id
        data_type: varchar
        description: The run, as in sim.runs.
      - name: scenario
        data_type: varchar
        description: Its scenario.
      - name: seed
        data_type: integer
        description: Its seed.
      - name: step
        data_type: integer
        description: The step; null for an outcome of the whole run.
      - name: metric
        data_type: varchar
        description: Outcomes only. accuracy (the share of the LLM's picks that are true), calibrated_accuracy, popularity_accuracy, chance, gain_over_chance and gain_over_calibrated.
      - name: value
        data_type: double
        description: The metric. One that is undefined has no row.

  - name: study_summary
    description: One row per scenario of a study, step and metric, over seeds.
    columns:
      - name: study
        data_type: varchar
        description: The study, which is also the name of its table in eval.
      - name: scenario
        data_type: varchar
        description: The scenario.
      - name: step
        data_type: integer
        description: The step; null for an outcome of the whole run.
      - name: metric
        data_type: varchar
        description: As in the study's table.
      - name: mean
        data_type: double
        description: The mean over seeds.
      - name: ci_low
        data_type: double
        description: The lower end of its 95% t interval; null with one seed.
      - name: ci_high
        data_type: double
        description: The upper end.
      - name: seeds
        data_type: integer
        description: Seeds in which the metric is defined.

  - name: study_comparison
    description: One row per scenario of a study and outcome, against the scenario's baseline, paired by seed.
    columns:
      - name: study
        data_type: varchar
        description: The study.
      - name: scenario
        data_type: varchar
        description: The scenario.
      - name: baseline
        data_type: varchar
        description: The scenario that it is compared with.
      - name: metric
        data_type: varchar
        description: An outcome, as in the study's table.
      - name: difference
        data_type: double
        description: The mean of the scenario minus the baseline.
      - name: ci_low
        data_type: double
        description: The lower end of its uncorrected 95% t interval; null with one seed.
      - name: ci_high
        data_type: double
        description: The upper end.
      - name: seeds
        data_type: integer
        description: Seeds in which both have the metric.
      - name: baseline_mean
        data_type: double
        description: The baseline's mean over those seeds.
      - name: p_value
        data_type: double
        description: Of the two-sided paired t test.
      - name: p_adjusted
        data_type: double
        description: After Holm's correction over all rows of this table.
      - name: is_established
        data_type: boolean
        description: Whether p_adjusted is at most 0.05.
