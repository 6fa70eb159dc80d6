version: 2

sources:
  - name: individual_scores
    config:
      meta: {stage: individuals, reads: [individuals.predictions, individuals.answers]}
    schema: eval
    tables:
      - name: construct_fidelity
        description: One row per numeric question of the panel and condition.
        columns:
          - name: question
            data_type: varchar
            description: A scale's score or item, a move in a game, or another number.
          - name: condition
            data_type: varchar
            description: One of the conditions in the settings, or majority.
          - name: correlation
            data_type: double
            description: Pearson's, over people, of the prediction and the first-wave answer.
          - name: ci_low
            data_type: double
            description: The lower end of the 95% bootstrap interval of correlation.
          - name: ci_high
            data_type: double
            description: Its upper end.
          - name: mean_absolute_error
            data_type: double
            description: In the question's own units.
          - name: error_low
            data_type: double
            description: The lower end of the 95% bootstrap interval of mean_absolute_error.
          - name: error_high
            data_type: double
            description: Its upper end.
          - name: majority_error
            data_type: double
            description: The mean absolute error of majority on this row's own people.
          - name: retest_correlation
            data_type: double
            description: Of the two waves, over those of these people who answered twice. Null with one wave.
          - name: retest_low
            data_type: double
            description: The lower end of the 95% bootstrap interval of retest_correlation.
          - name: retest_high
            data_type: double
            description: Its upper end.
          - name: normalised_correlation
            data_type: double
            description: Their predictions' correlation over retest_correlation; null unless that is above 0.
          - name: normalised_low
            data_type: double
            description: The lower end of the 95% bootstrap interval of normalised_correlation.
          - name: normalised_high
            data_type: double
            description: Its upper end.
          - name: predicted_mean
            data_type: double
            description: The mean prediction.
          - name: real_mean
            data_type: double
            description: These people's mean answer.
          - name: people
            data_type: bigint
            description: People with a prediction.
          - name: retest_people
            data_type: bigint
            description: Those of them who answered in both waves.
          - name: fallbacks
            data_type: bigint
            description: Answers that the model did not give, which are left out, or gave without its notes.
          - name: undefined_reason
            data_type: varchar
            description: Why correlation is null.
          - name: model
            data_type: varchar
            description: The language model; null where there is none.

      - name: construct_comparison
        description: One row per condition and baseline, over the numbers that both predicted, but for a scale's items.
        columns:
          - name: condition
            data_type: varchar
            description: One of the conditions in the settings, or majority.
          - name: baseline
            data_type: varchar
            description: majority; for a language model's conditions also fitted, demographics and other_person.
          - name: error
            data_type: double
            description: The mean over people of their absolute errors, each in standard deviations of its question.
          - name: baseline_error
            data_type: double
            description: The same for the baseline.
          - name: difference
            data_type: double
            description: error minus baseline_error. Below 0 is better.
          - name: ci_low
            data_type: double
            description: The lower end of the 95% bootstrap interval of the difference, paired by person.
          - name: ci_high
            data_type: double
            description: Its upper end.
          - name: people
            data_type: bigint
            description: People scored.
          - name: answers
            data_type: bigint
            description: Answers scored.

      - name: experiment_effects
        description: One row per experiment that people took part in, and condition.
        columns:
          - name: experiment
            data_type: varchar
            description: As named in the codebook.
          - name: condition
            data_type: varchar
            description: people for the real answers, or a condition.
          - name: effect_size
            data_type: double
            description: Cohen's d, treatment less control, over the pooled standard deviation.
          - name: ci_low
            data_type: double
            description: The lower end of the 95% interval of effect_size.
          - name: ci_high
            data_type: double
            description: Its upper end.
          - name: control_mean
            data_type: double
            description: The mean answer in the control arm.
          - name: treatment_mean
            data_type: double
            description: The mean answer in the treatment arm.
          - name: control_people
            data_type: bigint
            description: People with an answer in the control arm.
          - name: treatment_people
            data_type: bigint
            description: People with an answer in the treatment arm.
          - name: undefined_reason
            data_type: varchar
            description: "Why effect_size is null: no variance, or too few answers."
          - name: model
            data_type: varchar
            description: The language model; null where there is none.

      - name: experiment_replication
        description: One row per condition, on how its effects follow people's.
        columns:
          - name: condition
            data_type: varchar
            description: One of the conditions in the settings, or majority.
          - name: experiments
            data_type: integer
            description: Those that it was put, and in which people's effect is defined.
          - name: undefined
            data_type: integer
            description: Those of them in which its own is not. They count as not replicated, and are left out of the three figures below.
          - name: same_sign
            data_type: integer
            description: Those in which its effect has the sign of people's.
          - name: replicated
            data_type: integer
            description: Those in which its interval also excludes 0.
          - name: correlation
            data_type: double
            description: Pearson's, of its effect sizes and people's; null for fewer than three.
          - name: exaggeration
            data_type: double
            description: Its mean absolute effect over people's. Above 1, it overstates effects.
          - name: mean_absolute_error
            data_type: double
            description: How far its effect sizes are from people's.
          - name: is_fitted_to_answers
            data_type: boolean
            description: Whether it learned from people's answers in these arms, so that agreeing with them shows nothing.
          - name: fewest_people
            data_type: bigint
            description: People in the smallest arm behind these figures.
          - name: model
            data_type: varchar
            description: The language model; null where there is none.

      - name: predicted_effects
        description: One row per new experiment, condition and subgroup, and one with no attribute for everyone.
        columns:
          - name: experiment
            data_type: varchar
            description: As named in the codebook.
          - name: condition
            data_type: varchar
            description: A condition that asks a language model.
          - name: attribute
            data_type: varchar
            description: A demographics column.
          - name: subgroup
            data_type: varchar
            description: The people's first-wave value, or its band where there are many numbers.
          - name: effect_size
            data_type: double
            description: Cohen's d, treatment less control, over the pooled standard deviation.
          - name: ci_low
            data_type: double
            description: The lower end of the 95% interval of effect_size.
          - name: ci_high
            data_type: double
            description: Its upper end.
          - name: control_mean
            data_type: double
            description: The mean answer in the control arm.
          - name: treatment_mean
            data_type: double
            description: The mean answer in the treatment arm.
          - name: control_people
            data_type: bigint
            description: People with an answer in the control arm.
          - name: treatment_people
            data_type: bigint
            description: People with an answer in the treatment arm.
          - name: undefined_reason
            data_type: varchar
            description: "Why effect_size is null: no variance, or too few answers."
          - name: model
            data_type: varchar
            description: The language model; null where there is none.
