sources:
  - name: tested_changes
    schema: models
    tables:
      - name: tilts
        description: One row per scenario with from_test and seed, with the change that stands for its candidate.
        config:
          meta: {stage: past_tests, reads: [models.world_fit]}
        columns:
          - {name: scenario, data_type: varchar, description: The scenario's name in the settings.}
          - {name: test, data_type: varchar, description: "Its test's name under [past_tests]."}
          - {name: seed, data_type: integer, description: The seed.}
          - {name: accuracy, data_type: double, description: The weight on the true logit of a click. An item that ranks twice as low stands 0.7 behind.}
          - {name: taste_share, data_type: double, description: "Of that weight, the share on a viewer's own tastes. The rest is on appeal."}
          - {name: small, data_type: double, description: The weight on a small creator's item.}
          - {name: new, data_type: double, description: The weight on a new creator's item.}
          - {name: length, data_type: double, description: The weight on the log of an item's duration.}
          - {name: metrics, data_type: "varchar[]", description: The metrics that the search aimed at.}
          - {name: aims, data_type: "double[]", description: "For each, the relative change that this seed drew."}
          - {name: reached, data_type: "double[]", description: "For each, what the simulated test gave."}
          - {name: is_met, data_type: boolean, description: Whether all are near their aims.}

      - name: simulated_tests
        description: One row per past test and metric that tells of a response, simulated under the responses in force.
        config:
          meta: {stage: world, reads: [models.world_fit]}
        columns:
          - {name: test, data_type: varchar, description: "Its name under [past_tests]."}
          - {name: metric, data_type: varchar, description: As in eval.metrics.}
          - {name: responses, data_type: "varchar[]", description: The responses that were fitted to this side's tests.}
          - {name: change, data_type: double, description: The relative change at the middle of the responses' ranges.}
          - {name: low, data_type: double, description: The same toward one end of them.}
          - {name: high, data_type: double, description: And toward the other.}

  - name: track_record
    schema: eval
    tables:
      - name: track_record
        description: One row per past test and metric, with the real relative change beside the predicted one.
        config:
          meta: {stage: evaluate, reads: [eval.period_values, models.simulated_tests]}
        columns:
          - {name: test, data_type: varchar, description: "Its name under [past_tests]."}
          - {name: metric, data_type: varchar, description: As in eval.metrics.}
          - {name: scenario, data_type: varchar, description: "The scenario whose first days give the prediction, if one does."}
          - {name: days, data_type: integer, description: The test's length.}
          - {name: real, data_type: double, description: What the test found.}
          - {name: real_low, data_type: double, description: Its 95% interval.}
          - {name: real_high, data_type: double, description: The other end.}
          - {name: predicted, data_type: double, description: What the simulator gives. Null where nothing simulates it.}
          - {name: predicted_low, data_type: double, description: "Its 95% interval, as in eval.changes."}
          - {name: predicted_high, data_type: double, description: The other end.}
          - {name: was_fitted, data_type: boolean, description: "Whether the prediction was fitted to this test, and so is no evidence."}
          - {name: is_right, data_type: boolean, description: "Whether the two differ by no more than their intervals allow or a twentieth, and not in a sign that the test shows."}
          - {name: test_is_right, data_type: boolean, description: "Whether that is so of most of the test's metrics, the primary among them."}

      - name: replay
        description: One row per fitted scenario, where the log's last days have a random arm, with two estimates of its click rate.
        config:
          meta: {stage: evaluate, reads: [sim.steps, models.log_measures]}
        columns:
          - {name: scenario, data_type: varchar, description: The scenario's name in the settings.}
          - {name: matched, data_type: integer, description: The random arm's impressions that it would have shown too.}
          - {name: viewers, data_type: integer, description: Their viewers.}
          - {name: replayed, data_type: double, description: "Their click rate, weighted by the inverse of each one's propensity and moved to the scenario's own slots."}
          - {name: ci_low, data_type: double, description: Its 95% interval over viewers.}
          - {name: ci_high, data_type: double, description: The other end.}
          - {name: simulated, data_type: double, description: Its click rate on the first day after the burn-in.}

      - name: logged_likeness
        description: One row per scenario whose ranker is `logged` and fact, on the log's last days, which it was not fitted to.
        config:
          meta: {stage: evaluate, reads: [sim.runs, models.log_measures]}
        columns:
          - {name: scenario, data_type: varchar, description: The first scenario that imitates this arm.}
          - {name: fact, data_type: varchar, description: "click_rate, as the fitted viewer expects it, or a share of impressions: small_creators, new_creators, age_0_to_1, age_2_to_7, age_over_7 or creators_clicked_before."}
          - {name: viewers, data_type: integer, description: Those whom the log has on these days.}
          - {name: logged, data_type: double, description: Of the log's own slates.}
          - {name: imitated, data_type: double, description: "Of the ranker's, for the same visits."}
