version: 2

unit_tests:
  - name: replies_and_comments_on_unknown_videos_are_no_interest
    model: stg_viewer_comments
    given:
      - input: source('clean', 'comments')
        format: csv
        rows: |
          author_id,video_id,is_creator_reply
          fan,known,false
          owner,known,true
          fan,unknown,false
      - input: source('clean', 'videos')
        rows: [{video_id: known}]
    expect:
      rows: [{user_id: fan, item_id: known}]

  - name: only_a_clicked_impression_is_interest
    model: stg_interest
    given:
      - input: ref('stg_viewer_comments')
        rows: [{user_id: commenter, item_id: known}]
      - input: source('clean', 'impressions')
        format: csv
        rows: |
          viewer_id,video_id,clicked,watch_seconds
          clicker,known,true,
          clicker,unknown,true,9
          autoplayer,known,false,9
          passer,known,false,0
          passer,known,false,
      - input: source('clean', 'videos')
        rows: [{video_id: known}]
    expect:
      format: csv
      rows: |
        user_id,item_id
        commenter,known
        clicker,known

  - name: the_newest_items_of_creators_with_enough_are_kept_and_ties_go_by_id
    model: int_candidate_items
    given:
      - input: source('inputs', 'sample_settings')
        rows: [{min_items_per_creator: 3, items_per_creator: 2}]
      - input: source('clean', 'videos')
        format: csv
        rows: |
          video_id,channel_id,published_at,list_position
          a_tied,a,2021-01-01,
          a_also_tied,a,2021-01-01,
          a_newest,a,2021-02-01,
          b_1,b,2021-01-01,
          b_2,b,2021-01-02,
          c_first,c,,1
          c_second,c,,2
          c_third,c,,3
    expect:
      format: csv
      rows: |
        item_id,recency_rank
        a_newest,1
        a_also_tied,2
        c_third,1
        c_second,2

  - name: an_interaction_is_a_distinct_pair_at_its_earliest_comment
    description: The repeater has three comments, but only one candidate item.
    model: int_candidate_interactions
    given:
      - input: source('inputs', 'sample_settings')
        rows: [{min_interactions_per_user: 2}]
      - input: ref('int_candidate_items')
        rows: [{item_id: x, creator_id: a}, {item_id: w, creator_id: a}]
      - input: ref('stg_interest')
        format: csv
        rows: |
          user_id,item_id,published_at
          fan,x,2021-01-05
          fan,x,2021-01-02
          fan,w,2021-01-03
          repeater,x,2021-01-01
          repeater,x,2021-01-02
          repeater,elsewhere,2021-01-03
    expect:
      format: csv
      rows: |
        user_id,item_id,interacted_at
        fan,x,2021-01-02
        fan,w,2021-01-03

  - name: capping_creators_applies_the_user_threshold_again
    description: md5 puts 0:cap:b before 0:cap:a, so creator a goes.
    model: int_capped_interactions
    given:
      - input: source('inputs', 'sample_settings')
        rows: [{min_interactions_per_user: 2, max_creators: 1, seed: 0}]
      - input: ref('int_candidate_interactions')
        format: csv
        rows: |
          user_id,item_id,creator_id
          loyal,1,b
          loyal,2,b
          loyal,3,a
          split,1,b
          split,3,a
    expect:
      rows: [{user_id: loyal, item_id: "1"}, {user_id: loyal, item_id: "2"}]

  - name: a_creator_keeps_uncommented_items_but_needs_one_interaction
    model: items
    given:
      - input: source('inputs', 'sample_settings')
        rows: [{resample: true}]
      - input: ref('int_candidate_items')
        rows: [{item_id: x, creator_id: a}, {item_id: quiet, creator_id: a}, {item_id: z, creator_id: b}]
      - input: source('clean', 'videos')
        rows: [{video_id: x}, {video_id: quiet}, {video_id: z}]
      - input: ref('interactions')
        rows: [{item_id: x, creator_id: a}]
    expect:
      rows: [{item_id: x}, {item_id: quiet}]

  - name: a_rate_is_items_over_their_span_or_what_the_source_gave
    model: creators
    given:
      - input: source('inputs', 'sample_settings')
        rows: [{seed: 0}]
      - input: source('clean', 'channels')
        rows: [{channel_id: given, creation_rate: 0.7}]
      - input: ref('items')
        format: csv
        rows: |
          creator_id,published_at
          slow,2021-01-01
          slow,2021-01-09
          burst,2021-01-01 08:00:00
          burst,2021-01-01 09:00:00
          given,
          timeless,
    expect:
      format: csv
      rows: |
        creator_id,items_per_day
        slow,0.25
        burst,2
        given,0.7
        timeless,

  - name: dataset_stats_count_pairs_and_not_comments
    model: dataset_stats
    given:
      - input: source('inputs', 'sample_settings')
        rows: [{is_synthetic: false}]
      - input: ref('stg_interest')
        format: csv
        rows: |
          user_id,item_id
          u,x
          u,x
          u,w
          v,x
      - input: source('clean', 'videos')
        format: csv
        rows: |
          video_id,channel_id,genre
          x,a,Music
          w,a,Music
          z,b,Comedy
      - input: ref('interactions')
        rows: [{user_id: u, item_id: x}, {user_id: u, item_id: w}]
      - input: ref('items')
        rows: [{creator_id: a, genre: Music}, {creator_id: a, genre: Music}]
    expect:
      format: csv
      rows: |
        dataset,interactions,users,items,creators,genres,interactions_per_user,items_per_creator
        big,3,2,3,2,2,1.5,1.5
        small,2,1,2,1,1,2,2
