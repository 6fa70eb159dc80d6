version: 2

sources:
  - name: models
    config:
      meta: {stage: models}
    schema: models
    tables:
      - name: distilled
        description: One row per teacher scenario and role that is distilled from it.
        columns:
          - name: teacher
            data_type: varchar
            description: The scenario whose LLM decisions it was fitted to.
          - name: role
            data_type: varchar
            description: creator or viewer.
          - name: model
            data_type: varchar
            description: The teacher's language model.
          - name: fit_seeds
            data_type: integer
            description: It was fitted to the teacher's seeds below this number.
          - name: decisions
            data_type: bigint
            description: The LLM's decisions in those runs, without fallbacks.
          - name: agreement
            data_type: double
            description: The share of held-out decisions where its likeliest answer was the LLM's.
          - name: majority
            data_type: double
            description: The same for the best trivial rule, such as always skipping or always keeping the genre.
          - name: log_loss
            data_type: double
            description: Its held-out log-loss, in nats.
          - name: baseline_log_loss
            data_type: double
            description: That of a simple model, such as a constant rate.
          - name: parameters
            data_type: varchar
            description: The fitted model, as JSON.
          - name: pace_decisions
            data_type: bigint
            description: The teacher's decisions on pace at which it knew how its last item compared. Null if it set no pace.
          - name: reward_response
            data_type: double
            description: The change in their log pace for each unit of log reward. It is a model's behaviour, not people's. Null with too few.
          - name: response_low
            data_type: double
            description: The lower end of its 95% interval, over creators.
          - name: response_high
            data_type: double
            description: The upper end.

      - name: adapters
        description: One row per adapter and round of its training by PPO.
        columns:
          - name: adapter
            data_type: varchar
            description: The adapter's name in the settings.
          - name: scenario
            data_type: varchar
            description: The scenario that it was trained in.
          - name: folder
            data_type: varchar
            description: Its folder under work/*/adapters/ in the data folder.
          - name: weights
            data_type: varchar
            description: A fingerprint of its final weights.
          - name: round
            data_type: integer
            description: The round.
          - name: decisions
            data_type: integer
            description: Decisions collected in the round.
          - name: mean_utility
            data_type: double
            description: The mean utility that their items earned.
          - name: kl
            data_type: double
            description: The divergence from the base model after the round.
          - name: loss
            data_type: double
            description: The round's training loss.
