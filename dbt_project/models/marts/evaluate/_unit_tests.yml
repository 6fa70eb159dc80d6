version: 2

unit_tests:
  - name: only_current_finished_runs_are_evaluated
    model: stg_runs
    given:
      - input: source('sim', 'runs')
        format: csv
        rows: |
          run_id,status,is_current
          good,finished,true
          old,finished,false
          broken,failed,true
      - input: source('sim', 'run_settings')
        rows: [{run_id: good, key: simulation.world, value: fitted}]
      - input: source('sim', 'steps')
        rows: [{run_id: good}, {run_id: old, viewers_remaining: 3}]
    expect:
      rows: [{run_id: good, is_fitted: true, viewers_can_leave: false}]

  - name: periods_are_the_first_two_weeks_and_the_last_quarter
    model: periods
    given:
      - input: ref('stg_runs')
        rows:
          - {run_id: long, warmup_steps: 10, steps: 110}
          - {run_id: short, warmup_steps: 0, steps: 19}
          - {run_id: tiny, warmup_steps: 4, steps: 6}
      - input: source('inputs', 'test_lengths')
        rows: []
    expect:
      format: csv
      rows: |
        run_id,period,first_step,last_step
        long,all,11,110
        long,first,11,24
        long,middle,25,85
        long,end,86,110
        short,all,1,19
        short,first,1,14
        short,end,15,19
        tiny,all,5,6
        tiny,first,5,6
        tiny,end,6,6

  - name: the_warm_up_is_not_measured_and_a_leave_is_no_watch
    model: int_item_steps
    overrides: {macros: {is_incremental: false}}
    given:
      - input: ref('stg_runs')
        rows: [{run_id: r, warmup_steps: 10}]
      - input: source('sim', 'items')
        rows: [{run_id: r, item_id: x, creator_id: a}, {run_id: other, item_id: x, creator_id: b}]
      - input: source('sim', 'impressions')
        format: csv
        rows: |
          run_id,step,item_id,action
          r,10,x,watch
          r,11,x,watch
          r,11,x,leave
          other,11,x,watch
    expect:
      rows:
        - {step: 10, is_measured: false, creator_id: a, exposures: 1, watches: 1}
        - {step: 11, is_measured: true, creator_id: a, exposures: 2, watches: 1}

  - name: outcomes_include_creators_that_were_never_shown
    model: creator_outcomes
    given:
      - input: ref('stg_runs')
        rows: [{run_id: r, warmup_steps: 10}]
      - input: source('sim', 'cohort')
        rows: [{run_id: r, creator_id: a}, {run_id: r, creator_id: b}]
      - input: source('sim', 'items')
        rows: [{run_id: r, creator_id: a, step: 10}, {run_id: r, creator_id: a, step: 11}]
      - input: ref('int_item_steps')
        rows:
          - {run_id: r, creator_id: a, is_measured: true, exposures: 2, watches: 1}
          - {run_id: r, creator_id: a, is_measured: false, exposures: 9, watches: 9}
      - input: source('sim', 'departures')
        rows: [{run_id: r, creator_id: b, step: 15}]
    expect:
      format: csv
      rows: |
        creator_id,items,exposures,watches,left_at_step
        a,1,2,1,
        b,0,0,0,15

  - name: a_real_creator_has_its_commonest_genre_and_its_interactions_per_item
    model: int_real_creators
    given:
      - input: ref('items')
        format: csv
        rows: |
          creator_id,genre
          a,Music
          a,Music
          a,Music
          a,Comedy
          tied,Sports
          tied,Comedy
      - input: ref('interactions')
        rows: [{creator_id: a}, {creator_id: a}]
    expect:
      rows:
        - {creator_id: a, genre: Music, interactions: 2, interactions_per_item: 0.5}
        - {creator_id: tied, genre: Comedy, interactions: 0, interactions_per_item: 0}

  - name: the_lorenz_curve_is_straight_within_a_creator
    description: Of two creators, the first has a quarter of the exposures, so the slopes are 1/2 and 3/2.
    model: int_run_lorenz
    overrides: {macros: {is_incremental: false}}
    given:
      - input: ref('stg_runs')
        rows: [{run_id: r}]
      - input: ref('creator_outcomes')
        rows: [{run_id: r, scenario: s, seed: 0, exposures: 3}, {run_id: r, scenario: s, seed: 0, exposures: 1}]
    expect:
      format: sql
      rows: >-
        select 'r' as run_id, 's' as scenario, 0 as seed, range / 50 as creator_share,
        if(range <= 25, range, 25 + 3 * (range - 25)) / 100 as value from range(51)

  - name: a_comparison_pairs_seeds
    description: >-
      The differences 1 and 5 have a mean of 3 and a standard error of 2; the critical value is
      taken as 10. Seed 2 has no partner, and one seed gives no interval.
    model: period_comparison
    given:
      - input: source('inputs', 'student_t')
        rows: [{degrees_of_freedom: 1, critical: 10}, {degrees_of_freedom: 2, critical: 99}]
      - input: source('sim', 'scenarios')
        rows: [{scenario: old}, {scenario: new, baseline: old}, {scenario: once, baseline: new}]
      - input: ref('period_values')
        format: csv
        rows: |
          scenario,seed,period,metric,value
          old,0,end,m,100
          old,1,end,m,200
          old,2,end,m,900
          new,0,end,m,101
          new,1,end,m,205
          once,1,end,m,200
    expect:
      format: csv
      rows: |
        scenario,baseline,difference,ci_low,ci_high,seeds,baseline_mean
        new,old,3,-17,23,2,150
        once,new,-5,,,1,205

  - name: creators_are_paired_only_where_both_cohorts_have_them
    model: int_creator_differences
    given:
      - {input: "source('sim', 'cohort')", rows: []}
      - {input: "source('inputs', 'sample_settings')", rows: [{seed: 0}]}
      - input: source('clean', 'videos')
        rows: [{channel_id: a, published_at: "2020-01-01"}, {channel_id: b, published_at: "2022-01-01"}]
      - input: source('sim', 'scenarios')
        rows: [{scenario: old}, {scenario: new, baseline: old}]
      - input: ref('int_real_creators')
        format: csv
        rows: |
          creator_id,interactions
          a,30
          b,10
          c,20
          extra,1
      - input: ref('creator_outcomes')
        format: csv
        rows: |
          scenario,seed,creator_id,exposures,watches,left_at_step
          old,0,a,10,5,
          old,0,b,1,0,15
          old,0,c,4,2,
          new,0,a,6,2,30
          new,0,b,8,1,
          new,0,c,4,2,
          new,0,extra,9,9,
          new,1,a,9,9,
    expect:
      format: csv
      rows: |
        creator_id,baseline_watches,watches,exposures,departures,size,tenure
        a,5,-3,-4,1,large,1 to 3 years
        b,0,1,7,-1,small,under 1 year
        c,2,0,0,0,middle,unknown

  - name: a_fitted_cohort_is_grouped_by_its_own_traits
    model: int_creator_differences
    given:
      - {input: "source('sim', 'scenarios')", rows: [{scenario: new, baseline: old}]}
      - {input: "source('inputs', 'sample_settings')", rows: [{seed: 0}]}
      - {input: "source('clean', 'videos')", rows: []}
      - {input: "ref('int_real_creators')", rows: []}
      - input: source('sim', 'cohort')
        format: csv
        rows: |
          run_id,creator_id,rate,joined_at_step,tenure_days,real_uploads,real_reward,genre
          new,a,0.1,0,2000,9,5,Music
          new,b,0.1,0,30,1,,Music
          new,c,0,0,400,1,99,Comedy
          new,d,0.1,7,0,0,,Comedy
      - input: ref('creator_outcomes')
        format: sql
        rows: >-
          select s as run_id, s as scenario, 0 as seed, c as creator_id, 1 as exposures, 1 as watches,
          null::integer as left_at_step from unnest(['old', 'new']) as t (s), unnest(['a', 'b', 'c', 'd']) as u (c)
    expect:
      format: csv
      rows: |
        creator_id,size,tenure,genre
        a,middle,over 3 years,Music
        b,small,under 1 year,Music
        c,dormant,1 to 3 years,Comedy
        d,new,new,Comedy

  - name: a_creators_impact_is_its_mean_difference
    description: The differences 1 and 5 have a standard error of 2; the critical value is taken as 10.
    model: creator_impact
    given:
      - input: source('inputs', 'student_t')
        rows: [{degrees_of_freedom: 1, critical: 10}]
      - input: ref('creators')
        rows: [{creator_id: a, title: Alpha}]
      - {input: "source('clean', 'channels')", rows: []}
      - input: ref('int_creator_differences')
        format: csv
        rows: |
          scenario,seed,creator_id,baseline_watches,watches,exposures,departures
          s,0,a,10,1,4,-1
          s,1,a,20,5,7,0
    expect:
      format: csv
      rows: |
        title,difference,ci_low,ci_high,seeds,baseline_mean,exposure_difference,leaving_difference
        Alpha,3,-17,23,2,15,5.5,-0.5

  - name: a_groups_interval_is_over_seeds_and_not_over_creators
    description: The two small creators trade watches, so together they gain 1 each on every seed.
    model: group_impact
    given:
      - input: source('inputs', 'student_t')
        rows: [{degrees_of_freedom: 1, critical: 10}]
      - input: ref('int_creator_differences')
        format: csv
        rows: |
          scenario,seed,creator_id,watches,departures,size,genre
          s,0,a,1,1,small,Music
          s,1,a,5,0,small,Music
          s,0,b,1,0,small,Comedy
          s,1,b,-3,0,small,Comedy
    expect:
      format: csv
      rows: |
        grouped_by,label,creators,difference,ci_low,ci_high,seeds,leaving_difference
        size,small,2,1,1,1,2,0.25
        genre,Music,1,3,-17,23,2,0.5
        genre,Comedy,1,-1,-21,19,2,0

  - name: the_exposure_curve_is_a_mean_over_seeds
    model: exposure_curve
    given:
      - input: source('inputs', 'student_t')
        rows: [{degrees_of_freedom: 1, critical: 10}]
      - input: ref('int_run_lorenz')
        rows: [{scenario: s, seed: 0, creator_share: 0.5, value: 0.25}, {scenario: s, seed: 1, creator_share: 0.5, value: 0.5}]
    expect:
      rows: [{creator_share: 0.5, mean: 0.375, seeds: 2}]

  - name: the_genre_mix_pools_seeds_and_has_every_step_and_genre
    model: genre_mix
    given:
      - input: ref('stg_runs')
        rows: [{run_id: r0, scenario: s, steps: 2}, {run_id: r1, scenario: s, steps: 2}]
      - input: source('sim', 'items')
        rows: [{run_id: r0, step: 0, genre: Comedy}, {run_id: r0, step: 1, genre: Music}]
      - input: ref('int_item_steps')
        format: csv
        rows: |
          run_id,step,genre,exposures
          r0,1,Music,1
          r1,1,Comedy,3
          r0,2,Music,2
    expect:
      format: csv
      rows: |
        step,genre,made_share,shown_share
        1,Music,1,0.25
        1,Comedy,0,0.75
        2,Music,,1
        2,Comedy,,0

  - name: alignment_by_hand
    description: >-
      The creator really made Music and Comedy, after an older pair of the same. Run "same" does
      likewise. Run "half" makes Music and Sports, and half of the mass shared is a divergence of
      1/2. Run "apart" makes only Sports, so no genre and no entropy bin is shared. The opening
      item at step 0 is no simulated output.
    model: int_run_alignment
    overrides: {macros: {is_incremental: false}}
    given:
      - input: source('inputs', 'evaluation_settings')
        rows: [{entropy_bin_bits: 0.25}]
      - input: ref('stg_runs')
        rows: [{run_id: same}, {run_id: half}, {run_id: apart}, {run_id: idle}]
      - input: source('sim', 'cohort')
        format: csv
        rows: |
          run_id,creator_id
          same,a
          half,a
          apart,a
          idle,a
      - input: ref('int_reference_items')
        format: csv
        rows: |
          creator_id,genre,distance
          a,Music,1
          a,Comedy,2
          a,Music,3
          a,Comedy,4
          outsider,Sports,1
      - input: source('sim', 'items')
        format: csv
        rows: |
          run_id,creator_id,step,genre
          same,a,1,Comedy
          same,a,2,Music
          half,a,1,Music
          half,a,2,Sports
          apart,a,0,Music
          apart,a,1,Sports
          apart,a,2,Sports
    expect:
      format: csv
      rows: |
        run_id,preference,diversity,halves_preference,halves_diversity
        same,0,0,0,0
        half,0.5,0,0,0
        apart,1,1,0,0
        idle,,,0,0

  - name: alignment_is_averaged_over_seeds
    model: creator_alignment
    given:
      - input: source('inputs', 'sample_settings')
        rows: [{seed: 0}]
      - input: source('inputs', 'student_t')
        rows: [{degrees_of_freedom: 1, critical: 10}]
      - input: ref('int_run_alignment')
        rows: [{scenario: s, seed: 0, preference: 0.25}, {scenario: s, seed: 1, preference: 1}]
    expect:
      rows: [{scenario: s, preference_js: 0.625, preference_distance: 0.75, diversity_js: null, seeds: 2}]

  - name: a_backtest_is_scored_on_what_came_from_the_cutoff_on
    model: int_reference_items
    given:
      - input: source('inputs', 'sample_settings')
        rows: [{cutoff: "2021-01-01"}]
      - input: ref('items')
        rows: [{creator_id: a, genre: Seen, recency_rank: 1}]
      - input: source('clean', 'videos')
        format: csv
        rows: |
          channel_id,genre,published_at
          a,Seen,2020-12-31 23:59:59
          a,Second,2021-06-01
          a,First,2021-01-01
          unsampled,Other,2021-06-01
    expect:
      rows: [{genre: First, distance: 1}, {genre: Second, distance: 2}]

  - name: utility_is_watches_per_step_live
    description: The item of step 2 lives 2 steps (1 / 2), and that of the last step 1 (2 / 1).
    model: int_run_utility
    overrides: {macros: {is_incremental: false}}
    given:
      - input: ref('stg_runs')
        rows: [{run_id: r, steps: 5, warmup_steps: 1}, {run_id: idle, steps: 5, warmup_steps: 1}]
      - input: source('sim', 'run_settings')
        rows: [{run_id: r, key: simulation.max_item_age, value: "1"}]
      - input: source('sim', 'items')
        rows: [{run_id: r, item_id: warm, step: 1}, {run_id: r, item_id: early, step: 2}, {run_id: r, item_id: last, step: 5}]
      - input: ref('int_item_steps')
        format: csv
        rows: |
          run_id,item_id,watches
          r,warm,1
          r,early,1
          r,early,0
          r,last,2
    expect:
      rows: [{run_id: r, utility: 2.5}, {run_id: idle, utility: 0}]

  - name: reward_is_relative_to_random_creators_on_the_same_seed
    model: creator_reward
    given:
      - input: source('inputs', 'student_t')
        rows: [{degrees_of_freedom: 1, critical: 10}]
      - input: source('sim', 'scenarios')
        rows: [{scenario: r, random_counterpart: r}, {scenario: s, random_counterpart: r}, {scenario: alone}]
      - input: ref('int_run_utility')
        format: csv
        rows: |
          scenario,seed,utility
          r,0,10
          r,1,100
          s,0,40
          s,1,200
          alone,0,7
    expect:
      format: csv
      rows: |
        scenario,utility,normalised_reward,seeds
        r,55,1,2
        s,120,3,2
        alone,7,,0

  - name: a_decision_is_paired_with_the_reward_before_it
    model: int_rewarded_decisions
    given:
      - input: ref('stg_runs')
        rows: [{run_id: r, scenario: s}]
      - input: source('sim', 'decisions')
        format: csv
        rows: |
          run_id,last_watches,last_steps_live,genre,last_genre,decided_by
          r,6,2,Music,Music,llm
          r,0,0,Music,Music,llm
          r,6,2,Music,Music,fallback
      - input: ref('items')
        format: csv
        rows: |
          item_id,creator_id,genre,recency_rank,view_count
          old,a,Music,2,500
          new,a,Comedy,1,9
          older,b,Music,2,
          newer,b,Music,1,9
      - input: ref('interactions')
        rows: [{item_id: older}]
    expect:
      rows:
        - {scenario: s, reward: 3, kept: true}
        - {scenario: real, reward: 500, kept: false}
        - {scenario: real, reward: 1, kept: true}

  - name: reward_levels_are_fifths_within_a_creator
    description: A creator whose rewards are all equal has them all in the middle.
    model: exploit_by_reward
    given:
      - input: source('inputs', 'student_t')
        rows: [{degrees_of_freedom: 1, critical: 10}]
      - input: ref('int_rewarded_decisions')
        format: csv
        rows: |
          scenario,seed,creator_id,reward,kept
          s,0,small,1,false
          s,0,small,2,false
          s,0,small,3,false
          s,0,small,4,true
          s,0,small,5,true
          s,0,even,900,true
          s,0,even,900,true
          s,0,even,900,true
    expect:
      format: csv
      rows: |
        reward_level,exploit_share,decisions
        1,0,1
        2,0,1
        3,0.75,4
        4,1,1
        5,1,1

  - name: a_fan_has_more_than_five_interactions_in_a_genre
    model: viewer_genres
    given:
      - input: source('inputs', 'student_t')
        rows: [{degrees_of_freedom: 1, critical: 10}]
      - input: ref('users')
        rows: [{user_id: six}, {user_id: five}]
      - input: ref('items')
        rows: [{item_id: m, genre: Music}, {item_id: c, genre: Comedy}]
      - input: ref('interactions')
        format: sql
        rows: select if(range < 6, 'six', 'five') as user_id, 'm' as item_id from range(11)
      - input: ref('stg_runs')
        rows: [{run_id: r, scenario: s, seed: 0}]
      - input: ref('int_item_steps')
        rows:
          - {run_id: r, genre: Comedy, is_measured: true, watches: 1}
          - {run_id: r, genre: Music, is_measured: false, watches: 1}
    expect:
      rows:
        - {genre: Music, real_share: 0.5, simulated_share: 0}
        - {genre: Comedy, real_share: 0, simulated_share: 1}

  - name: the_distillation_gap_leaves_out_the_seeds_that_were_fitted
    model: distillation_gap
    given:
      - input: source('inputs', 'student_t')
        rows: [{degrees_of_freedom: 1, critical: 10}]
      - input: source('sim', 'scenarios')
        rows: [{scenario: llm}, {scenario: copy, teacher: llm}]
      - input: source('models', 'distilled')
        rows: [{teacher: llm, role: creator, fit_seeds: 1}, {teacher: llm, role: viewer, fit_seeds: 1}]
      - input: ref('long_term')
        format: csv
        rows: |
          scenario,seed,metric,value
          llm,0,m,100
          llm,1,m,200
          copy,0,m,100
          copy,1,m,207
          copy,2,m,999
    expect:
      rows: [{scenario: copy, teacher: llm, difference: 7, seeds: 1, teacher_mean: 200}]
