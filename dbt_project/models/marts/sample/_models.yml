version: 2

models:
  - name: users
    description: One row per sampled user.
    data_tests:
      - is_key: {name: users_key, arguments: {columns: [user_id]}}
    columns:
      - name: user_id
        data_type: varchar
        description: Salted hash of the commenter's or viewer's id.
      - name: interactions
        data_type: bigint
        description: The user's interactions in the sample.
      - name: draw_order
        data_type: bigint
        description: Seeded order from 1; a run with N viewers takes the first N.
      - name: signature
        data_type: varchar
        description: A digest of the user's first interactions. Seeded draws go by it, as no salt changes it.

  - name: creators
    description: One row per sampled creator.
    data_tests:
      - is_key: {name: creators_key, arguments: {columns: [creator_id]}}
    columns:
      - name: creator_id
        data_type: varchar
        description: The creator's channel id.
      - name: title
        data_type: varchar
        description: The channel's title, where known.
      - name: subscriber_count
        data_type: bigint
        description: The channel's subscribers, where known; null in a backtest.
      - name: items
        data_type: bigint
        description: The creator's items in the sample.
      - name: items_per_day
        data_type: double
        description: Those items over their span in days (at least one), or the rate that the source gave.
      - name: draw_order
        data_type: bigint
        description: Seeded order from 1; a run with N creators takes the first N.

  - name: items
    description: One row per sampled video, with interactions or not.
    data_tests:
      - is_key: {name: items_key, arguments: {columns: [item_id]}}
      - relationships:
          name: items_refer_to_creators
          arguments: {column_name: creator_id, to: "ref('creators')", field: creator_id}
    columns:
      - name: item_id
        data_type: varchar
        description: The video's id.
      - name: creator_id
        data_type: varchar
        description: The creator's channel id.
      - name: genre
        data_type: varchar
        description: The video's category.
      - name: title
        data_type: varchar
        description: The video's title.
      - name: description
        data_type: varchar
        description: The video's description.
      - name: tags
        data_type: varchar[]
        description: The video's tags.
      - name: published_at
        data_type: timestamp
        description: When it was published, UTC; null where the source has no times.
      - name: view_count
        data_type: bigint
        description: Its views, where known; null in a backtest.
      - name: recency_rank
        data_type: bigint
        description: 1 for the creator's newest item.

  - name: interactions
    description: One row per sampled user and item that the user commented on or clicked.
    data_tests:
      - is_key: {name: interactions_key, arguments: {columns: [user_id, item_id]}}
      - relationships:
          name: interactions_refer_to_users
          arguments: {column_name: user_id, to: "ref('users')", field: user_id}
      - relationships:
          name: interactions_refer_to_items
          arguments: {column_name: item_id, to: "ref('items')", field: item_id}
    columns:
      - name: user_id
        data_type: varchar
        description: As in small_youtube.users.
      - name: item_id
        data_type: varchar
        description: As in small_youtube.items.
      - name: creator_id
        data_type: varchar
        description: The item's creator.
      - name: interacted_at
        data_type: timestamp
        description: The user's earliest comment or click on the item, UTC; null where the source has no times.
      - name: list_position
        data_type: bigint
        description: The order of a source that has no times; otherwise null.

  - name: funnel
    description: One row per sampling threshold, with what was left after it.
    columns:
      - name: stage
        data_type: integer
        description: The order in which thresholds apply.
      - name: setting
        data_type: varchar
        description: The key in the sample settings.
      - name: value
        data_type: bigint
        description: Its value.
      - name: unit
        data_type: varchar
        description: What is counted, creators or users.
      - name: remaining
        data_type: bigint
        description: How many were left.

  - name: dataset_stats
    config:
      schema: eval
    description: One row per dataset, before and after sampling.
    columns:
      - name: dataset
        data_type: varchar
        description: big is all clean data; small is the sample.
      - name: interactions
        data_type: bigint
        description: Distinct user and video pairs, on known videos, without creators' own replies.
      - name: users
        data_type: bigint
        description: Users with an interaction.
      - name: items
        data_type: bigint
        description: Videos.
      - name: creators
        data_type: bigint
        description: Channels with a video.
      - name: genres
        data_type: bigint
        description: Distinct genres of those videos.
      - name: interactions_per_user
        data_type: double
        description: Mean interactions of a user.
      - name: items_per_creator
        data_type: double
        description: Mean items of a creator.
      - name: is_synthetic
        data_type: boolean
        description: True for the generated demo data.

  - name: replies
    description: One row per sampled user and other sampled user whose comments it replied to.
    columns:
      - name: user_id
        data_type: varchar
        description: The user that replied.
      - name: recipient_id
        data_type: varchar
        description: The user whose comment opened the thread.
      - name: replies
        data_type: bigint
        description: How often, on any video.
