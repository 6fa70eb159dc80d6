version: 2

sources:
  - name: inputs
    schema: inputs
    tables:
      - name: sample_settings
        description: One row, holding the sample settings in force.
        columns:
          - name: min_items_per_creator
            data_type: bigint
            description: As in the settings.
          - name: items_per_creator
            data_type: bigint
            description: As in the settings.
          - name: min_interactions_per_user
            data_type: bigint
            description: As in the settings.
          - name: max_creators
            data_type: bigint
            description: As in the settings.
          - name: max_users
            data_type: bigint
            description: As in the settings.
          - name: seed
            data_type: bigint
            description: As in the settings.
          - name: resample
            data_type: boolean
            description: As in the settings.
          - name: is_synthetic
            data_type: boolean
            description: True for the demo data.
          - name: cutoff
            data_type: date
            description: The backtest's cut-off, if any.

      - name: evaluation_settings
        description: One row, holding the evaluation settings.
        columns:
          - name: entropy_bin_bits
            data_type: double
            description: As in the settings.

      - name: kept_runs
        description: One row per run whose own figures still hold from the last evaluation.
        columns:
          - {name: run_id, data_type: varchar, description: The run.}

      - name: test_lengths
        description: One row per length of a past test that needs a period of its own.
        columns:
          - {name: days, data_type: integer, description: The test's days.}

      - name: student_t
        description: One row per number of degrees of freedom, since DuckDB has no t distribution.
        columns:
          - name: degrees_of_freedom
            data_type: integer
            description: Seeds minus one.
          - name: critical
            data_type: double
            description: The 97.5th percentile.

      - name: declared_metrics
        description: One row per metric, built in or the user's own. Its other columns are those of eval.metrics.
        columns:
          - {name: metric, data_type: varchar, description: Its name.}
          - {name: only_if, data_type: varchar, description: A column of stg_runs that must be true of some run.}
          - {name: is_named, data_type: boolean, description: "Whether [decision] names it, which overrides only_if."}
          - {name: place, data_type: integer, description: Its place in the order of declaration.}

      - name: own_metric_values
        description: One row per run, period and metric from the user's metrics/ folder.
        columns:
          - {name: run_id, data_type: varchar, description: The run.}
          - {name: period, data_type: varchar, description: As in eval.periods.}
          - {name: metric, data_type: varchar, description: As in eval.metrics.}
          - {name: value, data_type: double, description: Null where it is undefined.}

      - name: metric_tests
        description: One row per scenario and metric, with its paired test from SciPy.
        columns:
          - {name: scenario, data_type: varchar, description: As in eval.comparison.}
          - {name: metric, data_type: varchar, description: As in eval.comparison.}
          - {name: p_value, data_type: double, description: As in eval.comparison.}
          - {name: p_adjusted, data_type: double, description: As in eval.comparison.}
          - {name: is_established, data_type: boolean, description: As in eval.comparison.}
          - {name: period, data_type: varchar, description: As in eval.comparison.}
          - {name: role, data_type: varchar, description: As in eval.comparison.}
          - {name: finding, data_type: varchar, description: As in eval.comparison.}
          - {name: change, data_type: double, description: As in eval.comparison.}
          - {name: change_low, data_type: double, description: As in eval.comparison.}
          - {name: change_high, data_type: double, description: As in eval.comparison.}
          - {name: seeds_to_settle, data_type: integer, description: As in eval.comparison.}

      - name: study_tests
        description: The same, for the outcomes of studies.
        columns:
          - {name: scenario, data_type: varchar, description: As in eval.study_comparison.}
          - {name: metric, data_type: varchar, description: As in eval.study_comparison.}
          - {name: p_value, data_type: double, description: As in eval.study_comparison.}
          - {name: p_adjusted, data_type: double, description: As in eval.study_comparison.}
          - {name: is_established, data_type: boolean, description: As in eval.study_comparison.}
