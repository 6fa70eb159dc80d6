version: 2

sources:
  - name: llm_log
    config:
      meta: {stage: publish}
    schema: ops
    description: The log of everything asked of a language model.
    tables:
      - name: llm_calls
        description: >-
          One row per model call, over the life of the data folder. A retry, a repair and a reply
          taken from the cache each have their own row.
        columns:
          - name: called_at
            data_type: timestamp
            description: When the call ended, in UTC.
          - name: model
            data_type: varchar
            description: The model, as named in the settings.
          - name: run_id
            data_type: varchar
            description: The simulation run that asked. Null for profiles.
          - name: purpose
            data_type: varchar
            description: What was asked for, such as social_identity, genre or item.
          - name: subject
            data_type: varchar
            description: The id of the creator, viewer or respondent that the call is about.
          - name: step
            data_type: integer
            description: The step of the run; for individuals, the question's position or the fold. Null for profiles.
          - name: prompt
            data_type: varchar
            description: All that the model was told, with each message under its role.
          - name: reply
            data_type: varchar
            description: The reply as it came. Null where there was none.
          - name: prompt_tokens
            data_type: integer
            description: Tokens read. Null for cache hits, and where the server gave no count.
          - name: completion_tokens
            data_type: integer
            description: Tokens written. Null for cache hits, and where the server gave no count.
          - name: cost_usd
            data_type: double
            description: Cost at list price. Null for unknown prices, errors and cache hits; 0 only for the embedded model.
          - name: latency_s
            data_type: double
            description: Seconds until the reply; for the embedded model, those of its whole batch. Null for cache hits.
          - name: cache_hit
            data_type: boolean
            description: Whether the reply came from the cache, so that nothing was sent.
          - name: outcome
            data_type: varchar
            description: ok, invalid (the reply failed validation) or error (the server gave no reply).
          - name: error
            data_type: varchar
            description: What was wrong with the reply, or the provider's own words. Null when ok.
