version: 2

models:
  - name: metrics
    description: One row per metric in eval.long_term, built in or your own.
    columns:
      - name: metric
        data_type: varchar
        description: Its name, as [decision] and the other tables give it.
      - name: label
        data_type: varchar
        description: Its name in words.
      - name: meaning
        data_type: varchar
        description: What it measures.
      - name: side
        data_type: varchar
        description: viewers, creators, or own for one from your metrics/ folder.
      - name: unit
        data_type: varchar
        description: count, share, bits, hours or number.
      - name: direction
        data_type: varchar
        description: higher or lower, whichever is better; null for a metric of your own that gives none.
      - name: low
        data_type: double
        description: The lowest value that the gate lets through, if any.
      - name: high
        data_type: double
        description: The highest.
      - name: position
        data_type: integer
        description: Its place in the report, from 1.

  - name: long_term
    description: One row per current run and long-term metric, over the steps after the warm-up.
    data_tests:
      - is_key: {name: long_term_key, arguments: {columns: [scenario, seed, metric]}}
    columns:
      - name: run_id
        data_type: varchar
        description: The run, as in sim.runs.
      - name: scenario
        data_type: varchar
        description: The scenario's name in the settings.
      - name: seed
        data_type: integer
        description: The run's seed, from 0.
      - name: metric
        data_type: varchar
        description: As in eval.metrics, which says what each means.
      - name: value
        data_type: double
        description: The metric; null where it is undefined, such as a click rate with no impressions.

  - name: summary
    description: One row per scenario and long-term metric, over seeds.
    columns:
      - name: scenario
        data_type: varchar
        description: The scenario's name in the settings.
      - name: metric
        data_type: varchar
        description: As in eval.long_term.
      - name: mean
        data_type: double
        description: Mean over seeds.
      - name: ci_low
        data_type: double
        description: Lower end of the 95% t interval over seeds; null with one seed.
      - name: ci_high
        data_type: double
        description: Upper end of that interval.
      - name: seeds
        data_type: integer
        description: Seeds that the figure rests on.

  - name: comparison
    description: One row per scenario and metric, against the scenario's baseline, paired by seed, in the period that verdicts rest on. The primary and the guardrails have the verdict's own test.
    data_tests:
      - is_key: {name: comparison_key, arguments: {columns: [scenario, metric]}}
    columns:
      - name: scenario
        data_type: varchar
        description: The scenario's name in the settings.
      - name: baseline
        data_type: varchar
        description: The scenario that it is compared with.
      - name: metric
        data_type: varchar
        description: As in eval.long_term.
      - name: role
        data_type: varchar
        description: primary, guardrail or exploratory. Every metric of a scenario that is not judged is exploratory.
      - name: finding
        data_type: varchar
        description: For the primary, better, worse or open. For a guardrail, within or past its margin, or open. For the rest, higher, lower, unclear, identical or one seed.
      - name: period
        data_type: varchar
        description: What the row covers, which is end (the last quarter) or all. In history, null stands for all.
      - name: change
        data_type: double
        description: The relative change, as in eval.changes.
      - name: change_low
        data_type: double
        description: Lower end of its uncorrected 95% interval, as in eval.changes.
      - name: change_high
        data_type: double
        description: Upper end of that interval.
      - name: difference
        data_type: double
        description: Mean over seeds of the scenario's value minus the baseline's.
      - name: ci_low
        data_type: double
        description: Lower end of its 95% t interval, which covers the seeds alone and decides nothing; null with one seed.
      - name: ci_high
        data_type: double
        description: Upper end of that interval.
      - name: seeds
        data_type: integer
        description: Seeds that the figure rests on.
      - name: baseline_mean
        data_type: double
        description: The baseline's mean on the same seeds.
      - name: p_value
        data_type: double
        description: Of the two-sided paired t test of the relative change, against 0 or a guardrail's margin. It is the sign test's if every seed gives the same difference.
      - name: p_adjusted
        data_type: double
        description: For the primary, as in eval.decision; null for a guardrail. For the rest, the p-value after Holm's correction over the built-in metrics of all scenarios that share this baseline. A metric of your own, or one that is there only for another scenario or for [decision], is corrected by itself over those scenarios.
      - name: is_established
        data_type: boolean
        description: Whether the finding is better, worse, higher or lower; null for a guardrail. The interval is not corrected, so it can exclude 0 while this is false.
      - name: seeds_to_settle
        data_type: integer
        description: As in eval.decision, where the finding is open.

  - name: periods
    description: One row per current run and period over which the metrics are measured.
    columns:
      - name: run_id
        data_type: varchar
        description: The run, as in sim.runs.
      - name: period
        data_type: varchar
        description: all (every step after the warm-up), first (the first 14 of those), end (their last quarter) or middle (those between, if there are any). With 18 steps or fewer, first and end overlap. A past test of N days, other than 14, adds first_N.
      - name: first_step
        data_type: integer
        description: Its first step.
      - name: last_step
        data_type: integer
        description: Its last step.

  - name: period_values
    description: One row per current run, period and metric.
    data_tests:
      - is_key: {name: period_values_key, arguments: {columns: [run_id, period, metric]}}
    columns:
      - name: run_id
        data_type: varchar
        description: The run, as in sim.runs.
      - name: scenario
        data_type: varchar
        description: The scenario's name in the settings.
      - name: seed
        data_type: integer
        description: The run's seed, from 0.
      - name: period
        data_type: varchar
        description: As in eval.periods.
      - name: metric
        data_type: varchar
        description: As in eval.metrics.
      - name: value
        data_type: double
        description: The metric over that period; null where it is undefined. Retention counts from the end of the warm-up to the period's last step.

  - name: period_comparison
    description: One row per scenario, metric and period, against the scenario's baseline, paired by seed. It shows a short gain beside a long loss. The intervals are not corrected for their number.
    columns:
      - name: scenario
        data_type: varchar
        description: The scenario's name in the settings.
      - name: baseline
        data_type: varchar
        description: The scenario that it is compared with.
      - name: metric
        data_type: varchar
        description: As in eval.metrics.
      - name: period
        data_type: varchar
        description: As in eval.periods.
      - name: difference
        data_type: double
        description: Mean over seeds of the scenario's value minus the baseline's.
      - name: ci_low
        data_type: double
        description: Lower end of the 95% t interval over seeds; null with one seed.
      - name: ci_high
        data_type: double
        description: Upper end of that interval.
      - name: seeds
        data_type: integer
        description: Seeds that the figure rests on.
      - name: baseline_mean
        data_type: double
        description: The baseline's mean in that period, on the same seeds.

  - name: step_metrics
    description: One row per scenario, step and per-step metric, over seeds.
    columns:
      - name: scenario
        data_type: varchar
        description: The scenario's name in the settings.
      - name: step
        data_type: integer
        description: The step, from 1.
      - name: metric
        data_type: varchar
        description: watches, click_rate, creators_remaining, viewers_remaining or pool_size, as in sim.steps; in the fitted world also uploads.
      - name: mean
        data_type: double
        description: Mean over seeds.
      - name: ci_low
        data_type: double
        description: Lower end of the 95% t interval over seeds; null with one seed.
      - name: ci_high
        data_type: double
        description: Upper end of that interval.
      - name: seeds
        data_type: integer
        description: Seeds that the figure rests on.

  - name: creator_outcomes
    description: One row per current run and creator in its cohort. Counts cover the steps after the warm-up.
    data_tests:
      - is_key: {name: creator_outcomes_key, arguments: {columns: [run_id, creator_id]}}
    columns:
      - name: run_id
        data_type: varchar
        description: The run, as in sim.runs.
      - name: scenario
        data_type: varchar
        description: The scenario's name in the settings.
      - name: seed
        data_type: integer
        description: The run's seed, from 0.
      - name: creator_id
        data_type: varchar
        description: The creator's channel id.
      - name: items
        data_type: bigint
        description: Items that the creator made.
      - name: exposures
        data_type: bigint
        description: Times that its items were shown.
      - name: watches
        data_type: bigint
        description: Times that its items were watched.
      - name: left_at_step
        data_type: integer
        description: The step at which it left for good; null if it stayed.

  - name: creator_impact
    description: One row per scenario and real creator that is also in the baseline's cohort, on who gains and who is hurt after the warm-up, paired by seed. The intervals are not corrected for their number.
    data_tests:
      - is_key: {name: creator_impact_key, arguments: {columns: [scenario, creator_id]}}
    columns:
      - name: scenario
        data_type: varchar
        description: The scenario's name in the settings.
      - name: baseline
        data_type: varchar
        description: The scenario that it is compared with.
      - name: creator_id
        data_type: varchar
        description: The creator's channel id.
      - name: title
        data_type: varchar
        description: The channel's title, where known.
      - name: difference
        data_type: double
        description: Mean over seeds of its watches in the scenario minus those in the baseline.
      - name: ci_low
        data_type: double
        description: Lower end of the 95% t interval over seeds; null with one seed.
      - name: ci_high
        data_type: double
        description: Upper end of that interval.
      - name: seeds
        data_type: integer
        description: Seeds that the figure rests on.
      - name: baseline_mean
        data_type: double
        description: Its mean watches in the baseline on the same seeds.
      - name: exposure_difference
        data_type: double
        description: The same difference in exposures.
      - name: leaving_difference
        data_type: double
        description: The share of seeds on which it left in the scenario minus that in the baseline.
      - name: size
        data_type: varchar
        description: small, middle or large, its third of the compared creators by real interactions in the sample. In the fitted world it is by real reward, and one with no upload in the last year is dormant.
      - name: genre
        data_type: varchar
        description: The commonest genre among its real items.

  - name: group_impact
    description: One row per scenario and group of the creators in eval.creator_impact. Figures are means per creator, and the intervals are not corrected for their number.
    columns:
      - name: scenario
        data_type: varchar
        description: The scenario's name in the settings.
      - name: baseline
        data_type: varchar
        description: The scenario that it is compared with.
      - name: grouped_by
        data_type: varchar
        description: size or genre.
      - name: label
        data_type: varchar
        description: The size or genre, as in eval.creator_impact. Newcomers have the size new.
      - name: creators
        data_type: integer
        description: Creators in the group, on an average seed.
      - name: difference
        data_type: double
        description: Mean over seeds of the group's watches per creator in the scenario minus those in the baseline.
      - name: ci_low
        data_type: double
        description: Lower end of the 95% t interval over seeds; null with one seed.
      - name: ci_high
        data_type: double
        description: Upper end of that interval.
      - name: seeds
        data_type: integer
        description: Seeds that the figure rests on.
      - name: baseline_mean
        data_type: double
        description: Its watches per creator in the baseline on the same seeds.
      - name: exposure_difference
        data_type: double
        description: The same difference in exposures.
      - name: leaving_difference
        data_type: double
        description: The same difference in the share of its creators that left.

  - name: tenure_impact
    description: The same as eval.group_impact, by how long creators had been uploading when the run began.
    columns:
      - name: scenario
        data_type: varchar
        description: The scenario's name in the settings.
      - name: baseline
        data_type: varchar
        description: The scenario that it is compared with.
      - name: grouped_by
        data_type: varchar
        description: Always tenure.
      - name: label
        data_type: varchar
        description: new, under 1 year, 1 to 3 years, over 3 years, or unknown where the data has no dates.
      - name: creators
        data_type: integer
        description: Creators in the group, on an average seed.
      - name: difference
        data_type: double
        description: Mean over seeds of the group's watches per creator in the scenario minus those in the baseline.
      - name: ci_low
        data_type: double
        description: Lower end of the 95% t interval over seeds; null with one seed.
      - name: ci_high
        data_type: double
        description: Upper end of that interval.
      - name: seeds
        data_type: integer
        description: Seeds that the figure rests on.
      - name: baseline_mean
        data_type: double
        description: Its watches per creator in the baseline on the same seeds.
      - name: exposure_difference
        data_type: double
        description: The same difference in exposures.
      - name: leaving_difference
        data_type: double
        description: The same difference in the share of its creators that left.

  - name: exposure_curve
    description: One row per scenario and point of the Lorenz curve of exposures after the warm-up, over the whole cohort.
    columns:
      - name: scenario
        data_type: varchar
        description: The scenario's name in the settings.
      - name: creator_share
        data_type: double
        description: A share of the cohort, least exposed first, from 0 to 1 by 0.02.
      - name: mean
        data_type: double
        description: The share of all exposures that those creators got; mean over seeds.
      - name: ci_low
        data_type: double
        description: Lower end of the 95% t interval over seeds; null with one seed.
      - name: ci_high
        data_type: double
        description: Upper end of that interval.
      - name: seeds
        data_type: integer
        description: Seeds that the figure rests on.

  - name: genre_mix
    description: One row per scenario, step and genre that any of the scenario's items has, pooled over seeds.
    columns:
      - name: scenario
        data_type: varchar
        description: The scenario's name in the settings.
      - name: step
        data_type: integer
        description: The step, from 1.
      - name: genre
        data_type: varchar
        description: The genre.
      - name: made_share
        data_type: double
        description: Its share of the items made in the step; null if none was made.
      - name: shown_share
        data_type: double
        description: Its share of the step's exposures; null if there was none.
      - name: items
        data_type: bigint
        description: Its items made in the step, over all seeds.
      - name: exposures
        data_type: bigint
        description: Its exposures in the step, over all seeds.

  - name: creator_alignment
    description: One row per scenario, on how near its creators' output is to the same creators' real items. Lower is nearer.
    columns:
      - name: scenario
        data_type: varchar
        description: The scenario's name in the settings.
      - name: preference_js
        data_type: double
        description: Jensen-Shannon divergence, base 2, between simulated and real genre shares; mean over seeds.
      - name: preference_ci_low
        data_type: double
        description: Lower end of its 95% t interval; null with one seed.
      - name: preference_ci_high
        data_type: double
        description: Upper end of that interval.
      - name: preference_distance
        data_type: double
        description: The Jensen-Shannon distance, the divergence's square root; mean over seeds.
      - name: diversity_js
        data_type: double
        description: The divergence between histograms of per-creator genre entropy, at equal item counts; null if no creator made two items.
      - name: diversity_ci_low
        data_type: double
        description: Lower end of its 95% t interval; null with one seed.
      - name: diversity_ci_high
        data_type: double
        description: Upper end of that interval.
      - name: diversity_distance
        data_type: double
        description: The Jensen-Shannon distance between those histograms; mean over seeds.
      - name: seeds
        data_type: integer
        description: The scenario's finished runs.
      - name: halves_preference_js
        data_type: double
        description: A yardstick, the same divergence between the earlier and later halves of each creator's real items.
      - name: halves_diversity_js
        data_type: double
        description: That yardstick for diversity_js.
      - name: cutoff
        data_type: date
        description: In a backtest, the real items are those from this date on, which no agent saw. If null, they are the sample's own.
      - name: preference_rank
        data_type: bigint
        description: 1 for the scenario with the lowest preference_js. Only scenarios with one cohort compare.

  - name: creator_reward
    description: One row per scenario, on the utility (watches per step live) that its creators earned with items made after the warm-up.
    columns:
      - name: scenario
        data_type: varchar
        description: The scenario's name in the settings.
      - name: utility
        data_type: double
        description: The sum over those items; mean over seeds.
      - name: reference
        data_type: varchar
        description: The scenario that differs only in having random creators; null if the settings have none.
      - name: normalised_reward
        data_type: double
        description: The utility over the reference's on the same seed; mean over seeds.
      - name: ci_low
        data_type: double
        description: Lower end of the 95% t interval over seeds; null with one seed.
      - name: ci_high
        data_type: double
        description: Upper end of that interval.
      - name: seeds
        data_type: integer
        description: Seeds that the figure rests on.

  - name: exploit_by_reward
    description: One row per scenario and level of reward, on how often creators kept their last genre. The scenario named real holds the sample's real creators.
    columns:
      - name: scenario
        data_type: varchar
        description: The scenario's name in the settings.
      - name: reward_level
        data_type: integer
        description: From 1, very low, to 5, very high, the fifth that the last item's reward lies in among that creator's. It is watches per step live, or for real creators views (interactions where views are unknown).
      - name: exploit_share
        data_type: double
        description: The share of decisions that kept the last genre; mean over seeds.
      - name: ci_low
        data_type: double
        description: Lower end of the 95% t interval over seeds; null with one seed.
      - name: ci_high
        data_type: double
        description: Upper end of that interval.
      - name: seeds
        data_type: integer
        description: Seeds that the figure rests on.
      - name: decisions
        data_type: bigint
        description: Decisions at this level, over all seeds, without fallbacks.

  - name: viewer_genres
    description: One row per scenario and genre, with real interest beside simulated watching.
    columns:
      - name: scenario
        data_type: varchar
        description: The scenario's name in the settings.
      - name: genre
        data_type: varchar
        description: The genre.
      - name: real_share
        data_type: double
        description: The share of sampled users with more than 5 interactions in it. A user can count in several.
      - name: simulated_share
        data_type: double
        description: Its share of watches after the warm-up; mean over seeds.
      - name: ci_low
        data_type: double
        description: Lower end of the 95% t interval over seeds; null with one seed.
      - name: ci_high
        data_type: double
        description: Upper end of that interval.
      - name: seeds
        data_type: integer
        description: Seeds that the figure rests on.

  - name: distillation_gap
    description: One row per scenario with distilled agents and long-term metric, against its teacher on seeds that the fit never saw. It needs a teacher with more seeds than fit_seeds.
    columns:
      - name: scenario
        data_type: varchar
        description: The scenario's name in the settings.
      - name: teacher
        data_type: varchar
        description: The scenario that it was fitted to.
      - name: metric
        data_type: varchar
        description: As in eval.long_term.
      - name: difference
        data_type: double
        description: Mean over unseen seeds of the scenario's value minus the teacher's.
      - name: ci_low
        data_type: double
        description: Lower end of the 95% t interval over seeds; null with one seed.
      - name: ci_high
        data_type: double
        description: Upper end of that interval.
      - name: seeds
        data_type: integer
        description: Seeds that the figure rests on.
      - name: teacher_mean
        data_type: double
        description: The teacher's mean on those seeds.
