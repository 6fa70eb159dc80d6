version: 2

sources:
  - name: history
    config:
      meta: {stage: publish, reads: [sim.runs]}
    schema: history
    tables:
      - name: versions
        description: One row per published evaluation. The other history tables are keyed by its version.
        columns:
          - name: version
            data_type: integer
            description: The evaluation's number, from 1.
          - name: data_version
            data_type: varchar
            description: A fingerprint of its clean data and sample. Versions that share it differ in settings.
          - name: data_through
            data_type: timestamp
            description: Its newest comment's time, UTC.
          - name: cutoff
            data_type: date
            description: Its backtest's cut-off, if any.
