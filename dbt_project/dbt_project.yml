name: creatorsim
version: "1.0.0"
profile: creatorsim

flags:
  send_anonymous_usage_stats: false

# Settings arrive as tables in the `inputs` schema, so nothing a user wrote passes through Jinja.
models:
  creatorsim:
    staging:
      +schema: private
      +materialized: view
    intermediate:
      +schema: private
      +materialized: table
      sample:
        +tags: sample
      evaluate:
        +tags: evaluate
        # These keep their rows, so that one more scenario reads only its own impressions.
        by_run:
          +materialized: incremental
          +incremental_strategy: append
          +pre-hook: "{{ delete_outdated_runs() }}"
        studies:
          +tags: studies
      individuals:
        +tags: person_scores
    marts:
      +materialized: table
      +contract:
        enforced: true
      sample:
        +schema: small_youtube
        +tags: sample
      evaluate:
        +schema: eval
        +tags: evaluate
        studies:
          +tags: studies
      # Its intervals are resampled between the models tagged person_scores and group_scores.
      individuals:
        +schema: eval
