version: 2

sources:
  - name: models
    schema: models
    config:
      meta: {stage: world, reads: [clean.videos, clean.comments, clean.impressions, small_youtube.users, models.log_measures, models.position_effect]}
    tables:
      - name: world
        description: One row per parameter of the fitted world, as the first scenario in it has them.
        columns:
          - name: parameter
            data_type: varchar
            description: Its name.
          - name: value
            data_type: double
            description: Its value, or the middle of its range.
          - name: low
            data_type: double
            description: With high, a 95% interval where measured, and otherwise the range that seeds draw from.
          - name: high
            data_type: double
            description: See low.
          - name: source
            data_type: varchar
            description: measured from the data; tested, from [past_tests]; target, from [targets]; set in the settings; or assumed.
          - name: note
            data_type: varchar
            description: What it means, and why it is a default where it is one.

      - name: world_fit
        description: One row, with the fit that runs in the fitted world are drawn from. Read models.world instead.
        columns:
          - name: key
            data_type: varchar
            description: A fingerprint of the fit and its data, which enters those runs' ids.
          - name: scenario
            data_type: varchar
            description: The scenario under which the world was tuned.
          - name: cutoff
            data_type: date
            description: A backtest's cut-off, from which nothing was seen.
          - name: items_per_creator
            data_type: integer
            description: The items that a creator remembers, besides the last year's.
          - name: fit
            data_type: varchar
            description: As JSON. Its layout is internal.
