version: 2

sources:
  - name: ops
    config:
      meta: {stage: publish}
    schema: ops
    tables:
      - name: checks
        description: One row per result of a gate's check, from every attempt up to this publication.
        columns:
          - name: checked_at
            data_type: timestamp
            description: When it ran, UTC.
          - name: gate
            data_type: varchar
            description: clean, sample, profiles, models, run (one simulation), simulate (the sim tables), evaluate or individuals.
          - name: run_id
            data_type: varchar
            description: The run, for the run gate.
          - name: name
            data_type: varchar
            description: What is expected.
          - name: severity
            data_type: varchar
            description: error blocks what follows; warning does not.
          - name: passed
            data_type: boolean
            description: Whether it held.
          - name: message
            data_type: varchar
            description: What failed and what to do; null if it passed.
          - name: is_current
            data_type: boolean
            description: Whether it checked data that this warehouse holds as current.

      - name: status
        description: One row, on what this warehouse holds and how old it is.
        columns:
          - name: data_through
            data_type: timestamp
            description: The newest comment's or impression's time, UTC; null where the source has no times.
          - name: published_at
            data_type: timestamp
            description: When this warehouse was published, UTC.
          - name: stale_after
            data_type: timestamp
            description: published_at plus the stale_after_hours setting.
          - name: is_stale
            data_type: boolean
            description: Whether that time has passed, worked out when queried.
          - name: is_synthetic
            data_type: boolean
            description: True for the generated demo data.
          - name: last_stage
            data_type: varchar
            description: The last stage whose tables it holds.
          - name: format_version
            data_type: integer
            description: The version of the data folder's format.
          - name: creatorsim_version
            data_type: varchar
            description: The release that published it.

      - name: exports
        description: >-
          One row per table that `creatorsim export --individual` set out to write, over the life of
          the data folder.
        columns:
          - name: exported_at
            data_type: timestamp
            description: When, UTC.
          - name: exported_by
            data_type: varchar
            description: The account that ran the command.
          - name: table_name
            data_type: varchar
            description: The table, with its schema.
          - name: row_count
            data_type: bigint
            description: Its rows.
          - name: file
            data_type: varchar
            description: Where it was written.
