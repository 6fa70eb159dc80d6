version: 2

sources:
  - name: log_fit
    schema: models
    config:
      meta: {stage: impressions, reads: [clean.impressions, clean.videos, small_youtube.users]}
    tables:
      - name: position_effect
        description: >-
          One row per slot of the impression log, up to 100. Runs in the fitted world use it.
        columns:
          - name: position
            data_type: integer
            description: The slot, from 1, however the log numbers them.
          - name: factor
            data_type: double
            description: The chance of a click there, over that of the same video in the first slot.
          - name: ci_low
            data_type: double
            description: With ci_high, a 95% interval. It does not cover confounding.
          - name: ci_high
            data_type: double
            description: See ci_low.
          - name: impressions
            data_type: bigint
            description: Those that the factor rests on.
          - name: clicks
            data_type: bigint
            description: Those of them that were clicked.
          - name: is_confounded
            data_type: boolean
            description: True without a random arm. What the ranker knew and the controls do not is then taken for position.
          - name: method
            data_type: varchar
            description: random arm, or what was controlled for.

      - name: log_measures
        description: >-
          One row per number that the impression log measured. models.world says which of them runs use.
        columns:
          - name: parameter
            data_type: varchar
            description: Its name, as in models.world.
          - name: value
            data_type: double
            description: Its value.
          - name: low
            data_type: double
            description: With high, a 95% interval.
          - name: high
            data_type: double
            description: See low.
          - name: note
            data_type: varchar
            description: What it means.

  - name: log_scores
    schema: eval
    config:
      meta: {stage: impressions, reads: [clean.impressions, clean.videos, small_youtube.users]}
    tables:
      - name: click_prediction
        description: >-
          One row per model, scored on sampled users' impressions in the last fifth of the log.
        columns:
          - name: model
            data_type: varchar
            description: viewer, the fitted one; position, each slot's earlier click rate; or popularity, each video's.
          - name: impressions
            data_type: bigint
            description: Those scored.
          - name: viewers
            data_type: bigint
            description: Those who were shown them.
          - name: log_loss
            data_type: double
            description: The mean, in nats; lower is better.
          - name: excess_loss
            data_type: double
            description: Its log-loss less that of the viewer.
          - name: ci_low
            data_type: double
            description: With ci_high, a 95% interval of excess_loss, over viewers.
          - name: ci_high
            data_type: double
            description: See ci_low.
          - name: calibration_error
            data_type: double
            description: The mean gap between predicted and real rates, over the rows of eval.click_calibration.
          - name: predicted_rate
            data_type: double
            description: The mean predicted chance of a click.
          - name: real_rate
            data_type: double
            description: The share that were clicked.

      - name: click_calibration
        description: >-
          One row per model and tenth of the held-out impressions, by predicted chance.
        columns:
          - name: model
            data_type: varchar
            description: viewer, the fitted one; position, each slot's earlier click rate; or popularity, each video's.
          - name: tenth
            data_type: integer
            description: From 1, the least likely. Equal chances share a row.
          - name: impressions
            data_type: bigint
            description: Those in it.
          - name: viewers
            data_type: bigint
            description: Those who were shown them.
          - name: predicted_rate
            data_type: double
            description: Their mean predicted chance of a click.
          - name: real_rate
            data_type: double
            description: The share that were clicked.
