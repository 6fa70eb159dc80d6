version: 2

models:
  - name: individual_fidelity
    description: One row per source and condition, on how well agents predict the people that they stand for.
    data_tests:
      - is_key: {name: individual_fidelity_key, arguments: {columns: [source, condition]}}
    columns:
      - name: source
        data_type: varchar
        description: panel, youtube_viewers or youtube_creators.
      - name: condition
        data_type: varchar
        description: One of the conditions in the settings, or majority.
      - name: accuracy
        data_type: double
        description: The mean over people of the share of their first-wave answers that were predicted.
      - name: retest
        data_type: double
        description: The mean over people of the share of those answers that they gave again in the second wave; null with one wave.
      - name: normalised_accuracy
        data_type: double
        description: accuracy over retest; null where retest is 0 or null.
      - name: ci_low
        data_type: double
        description: The lower end of the 95% bootstrap interval of normalised_accuracy; null for one person.
      - name: ci_high
        data_type: double
        description: Its upper end.
      - name: accuracy_low
        data_type: double
        description: The lower end of the 95% bootstrap interval of accuracy; null for one person.
      - name: accuracy_high
        data_type: double
        description: Its upper end.
      - name: retest_low
        data_type: double
        description: The lower end of the 95% bootstrap interval of retest; null for one person.
      - name: retest_high
        data_type: double
        description: Its upper end.
      - name: majority_accuracy
        data_type: double
        description: The accuracy of majority on this row's own people and questions.
      - name: people
        data_type: bigint
        description: People scored.
      - name: questions
        data_type: bigint
        description: Questions scored.
      - name: answers
        data_type: bigint
        description: Choices scored. With two waves, each was given in both.
      - name: is_subset
        data_type: boolean
        description: True if this row rests on fewer answers than majority's does. Compare it through eval.individual_comparison.
      - name: fallbacks
        data_type: bigint
        description: Answers that the model did not give, or gave without its notes.
      - name: model
        data_type: varchar
        description: The language model; null for majority and fitted.

  - name: individual_comparison
    description: One row per source, condition and baseline, on only the people and questions that both were put.
    columns:
      - name: source
        data_type: varchar
        description: panel, youtube_viewers or youtube_creators.
      - name: condition
        data_type: varchar
        description: One of the conditions in the settings, or majority.
      - name: baseline
        data_type: varchar
        description: majority; for a language model's conditions also fitted, demographics and other_person.
      - name: accuracy
        data_type: double
        description: The mean over people of the share of their first-wave answers that were predicted.
      - name: baseline_accuracy
        data_type: double
        description: The same for the baseline.
      - name: difference
        data_type: double
        description: accuracy minus baseline_accuracy.
      - name: ci_low
        data_type: double
        description: The lower end of the 95% bootstrap interval of the difference, paired by person; null for one person.
      - name: ci_high
        data_type: double
        description: Its upper end.
      - name: people
        data_type: bigint
        description: People scored.
      - name: answers
        data_type: bigint
        description: Choices scored. With two waves, each was given in both.

  - name: person_fidelity
    description: One row per source, condition and person, on how well their agent mimics them.
    data_tests:
      - is_key: {name: person_fidelity_key, arguments: {columns: [source, condition, person_id]}}
    columns:
      - name: source
        data_type: varchar
        description: panel, youtube_viewers or youtube_creators.
      - name: condition
        data_type: varchar
        description: One of the conditions in the settings, or majority.
      - name: person_id
        data_type: varchar
        description: The respondent_id, user_id or creator_id.
      - name: accuracy
        data_type: double
        description: The share of their first-wave answers that were predicted.
      - name: retest
        data_type: double
        description: The share of those that they gave again in the second wave; null with one wave.
      - name: normalised_accuracy
        data_type: double
        description: accuracy over retest; null where retest is 0 or null.
      - name: answers
        data_type: bigint
        description: Choices scored. With two waves, each was given in both.
      - name: fallbacks
        data_type: bigint
        description: Answers that the model did not give, or gave without its notes.

  - name: subgroup_fidelity
    description: One row per source, condition, attribute and subgroup.
    columns:
      - name: source
        data_type: varchar
        description: panel, youtube_viewers or youtube_creators.
      - name: condition
        data_type: varchar
        description: One of the conditions in the settings, or majority.
      - name: attribute
        data_type: varchar
        description: A demographics column; for YouTube, activity, main_genre or channel_size.
      - name: subgroup
        data_type: varchar
        description: The person's first-wave value, or its band where there are many numbers.
      - name: accuracy
        data_type: double
        description: The mean over people of the share of their first-wave answers that were predicted.
      - name: retest
        data_type: double
        description: The mean over people of the share of those answers that they gave again in the second wave; null with one wave.
      - name: normalised_accuracy
        data_type: double
        description: accuracy over retest; null where retest is 0 or null.
      - name: ci_low
        data_type: double
        description: The lower end of the 95% bootstrap interval of normalised_accuracy; null for one person.
      - name: ci_high
        data_type: double
        description: Its upper end.
      - name: accuracy_low
        data_type: double
        description: The lower end of the 95% bootstrap interval of accuracy; null for one person.
      - name: accuracy_high
        data_type: double
        description: Its upper end.
      - name: people
        data_type: bigint
        description: People scored.
      - name: answers
        data_type: bigint
        description: Choices scored. With two waves, each was given in both.
      - name: is_compared
        data_type: boolean
        description: Whether it counts in eval.parity, which takes min_subgroup people and, with two waves, a retest above 0.

  - name: parity
    description: One row per source, condition, attribute and metric, where two subgroups are large enough to compare.
    columns:
      - name: source
        data_type: varchar
        description: panel, youtube_viewers or youtube_creators.
      - name: condition
        data_type: varchar
        description: One of the conditions in the settings, or majority.
      - name: attribute
        data_type: varchar
        description: A demographics column; for YouTube, activity, main_genre or channel_size.
      - name: metric
        data_type: varchar
        description: accuracy or normalised_accuracy.
      - name: parity_difference
        data_type: double
        description: The best subgroup's score minus the worst's. Noise inflates it, so read it beside chance_difference.
      - name: ci_low
        data_type: double
        description: The lower end of a 95% interval that holds for all pairs of subgroups at once; 0 if no pair differs.
      - name: ci_high
        data_type: double
        description: Its upper end.
      - name: chance_difference
        data_type: double
        description: The mean parity difference when people are dealt out to subgroups of these sizes at random.
      - name: p_value
        data_type: double
        description: The share of such deals with as great a difference. It is not corrected for the number of attributes.
      - name: best_subgroup
        data_type: varchar
        description: The one with the highest score.
      - name: worst_subgroup
        data_type: varchar
        description: The one with the lowest.
      - name: subgroups
        data_type: bigint
        description: Subgroups compared.
      - name: fewest_people
        data_type: bigint
        description: People in the smallest of them.
      - name: people
        data_type: bigint
        description: People in all of them.
