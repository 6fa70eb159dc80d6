version: 2

sources:
  - name: validation
    config:
      meta: {stage: evaluate, reads: [small_youtube.interactions]}
    schema: eval
    tables:
      - name: viewer_alignment
        config:
          meta: {reads: [small_youtube.interactions, models.distilled]}
        description: One row per viewer model and ratio m, on telling a real user's held-out items from m times as many untouched ones.
        columns:
          - name: viewer_model
            data_type: varchar
            description: calibrated, llm, distilled, always_watch or always_skip.
          - name: model
            data_type: varchar
            description: The language model, for llm and distilled.
          - name: scenario
            data_type: varchar
            description: For llm, the first scenario with such viewers; for distilled, its teacher.
          - name: m
            data_type: integer
            description: Negatives for each positive.
          - name: accuracy
            data_type: double
            description: The share of pairs judged rightly.
          - name: precision
            data_type: double
            description: The share of watched items that were positives; null if none was watched.
          - name: recall
            data_type: double
            description: The share of positives that were watched.
          - name: f1
            data_type: double
            description: The harmonic mean of precision and recall.
          - name: auc
            data_type: double
            description: The area under the ROC curve.
          - name: auc_ci_low
            data_type: double
            description: Lower end of its 95% bootstrap interval over users.
          - name: auc_ci_high
            data_type: double
            description: Upper end of that interval.
          - name: users
            data_type: integer
            description: Users tested.
          - name: pairs
            data_type: bigint
            description: User and item pairs scored.
          - name: fallbacks
            data_type: bigint
            description: Pairs left out because the model gave no valid reply.

      - name: next_genre
        description: One row per predictor of real creators' next genre, on held-out creators.
        columns:
          - name: predictor
            data_type: varchar
            description: calibrated; history, the creator's own genre shares; or keep_genre, a constant chance of keeping the last.
          - name: log_loss
            data_type: double
            description: Held-out log-loss, in nats. Lower is better.
          - name: accuracy
            data_type: double
            description: The share of decisions where its likeliest genre was the one made.
          - name: gain
            data_type: double
            description: Its log-loss minus calibrated's.
          - name: ci_low
            data_type: double
            description: Lower end of the gain's 95% bootstrap interval over creators.
          - name: ci_high
            data_type: double
            description: Upper end of that interval.
          - name: decisions
            data_type: bigint
            description: Real decisions scored.
          - name: creators
            data_type: integer
            description: Creators that made them.

      - name: offline
        config:
          meta: {reads: [small_youtube.interactions, sim.runs]}
        description: One row per scenario and metric, for its ranker alone on held-out real interactions. A ranker that failed here has no rows.
        columns:
          - name: scenario
            data_type: varchar
            description: The scenario's name. Those with the same ranker and options share their figures.
          - name: ranker
            data_type: varchar
            description: Its ranker.
          - name: metric
            data_type: varchar
            description: recall, the share of a user's held-out items that are among its best k; or ndcg, which also rewards a high place.
          - name: k
            data_type: integer
            description: How many items count, from the top of all those that the user did not touch in training.
          - name: value
            data_type: double
            description: The mean over users, from 0 to 1.
          - name: ci_low
            data_type: double
            description: Lower end of its 95% t interval over users; null with one user.
          - name: ci_high
            data_type: double
            description: Upper end of that interval.
          - name: users
            data_type: integer
            description: Users tested, the same for every ranker.
