version: 2

sources:
  - name: clean
    config:
      meta: {stage: clean, reads: [raw.youtube_api]}
    schema: clean
    description: >-
      The raw files as tidy tables: typed, deduplicated, with commenters hashed.
    tables:
      - name: comments
        description: >-
          One row per comment. Of the same comment in several files, the later edit is kept. A
          comment whose video has no metadata yet is here too.
        columns:
          - name: comment_id
            data_type: varchar
            description: >-
              Salted hash of the source's id, or of video, author, time and text where it gives
              none. Unique.
          - name: video_id
            data_type: varchar
            description: The video commented on. It need not be in clean.videos.
          - name: author_id
            data_type: varchar
            description: >-
              Salted hash of the commenter's channel id, or of the display name where the source has
              no id.
          - name: published_at
            data_type: timestamp
            description: >-
              When the comment was first posted, in UTC. Null only for a source with no times.
          - name: text
            data_type: varchar
            description: The comment as plain text, with each mention replaced by @user.
          - name: like_count
            data_type: bigint
            description: Likes when the comment was exported.
          - name: parent_id
            data_type: varchar
            description: The comment that this one answers. Null at the top of a thread.
          - name: is_creator_reply
            data_type: boolean
            description: >-
              Whether the author is the video's own channel. False while the video has no metadata.
          - name: list_position
            data_type: bigint
            description: Order in a source with no times; it rises down the list. Null otherwise.
          - name: is_time_approximate
            data_type: boolean
            description: >-
              Whether a tool worked the time out from text such as "1 year ago". The comment is then
              at least that old, and may be up to twice as old.

      - name: videos
        description: >-
          One row per video, from its newest snapshot. Older snapshots fill in what that one lacks.
        columns:
          - name: video_id
            data_type: varchar
            description: The video's id. Unique.
          - name: channel_id
            data_type: varchar
            description: >-
              The channel that published it; its title where the source has no id. It need not be in
              clean.channels.
          - name: title
            data_type: varchar
            description: The video's title.
          - name: description
            data_type: varchar
            description: The video's description.
          - name: tags
            data_type: varchar[]
            description: The uploader's tags. Null if there are none.
          - name: genre
            data_type: varchar
            description: The name of its YouTube category, or the source's own genre.
          - name: published_at
            data_type: timestamp
            description: When it was published, in UTC. Null only for a source with no times.
          - name: view_count
            data_type: bigint
            description: Views at the snapshot.
          - name: like_count
            data_type: bigint
            description: Likes at the snapshot.
          - name: comment_count
            data_type: bigint
            description: Comments on YouTube at the snapshot, whether or not they were exported.
          - name: list_position
            data_type: bigint
            description: Order in a source with no times; higher counts as newer. Null otherwise.
          - name: duration_seconds
            data_type: double
            description: Its length, where the source gives it.
          - name: vector
            data_type: double[]
            description: An embedding of its content, where the source gives one. All have one length.
          - name: is_history_partial
            data_type: boolean
            description: >-
              Whether its channel has videos that are not here, so that the first one here may not be
              its first.

      - name: channels
        description: >-
          One row per channel that a file describes, from its newest snapshot. Older snapshots fill
          in what that one lacks.
        columns:
          - name: channel_id
            data_type: varchar
            description: The channel's id, or its title where the source has no id. Unique.
          - name: title
            data_type: varchar
            description: The channel's name.
          - name: subscriber_count
            data_type: bigint
            description: Subscribers at the snapshot. Null if hidden or not given.
          - name: creation_rate
            data_type: double
            description: Videos a day, only where the source states it.
          - name: created_at
            data_type: timestamp
            description: When the channel was opened, in UTC, where the source gives it.
          - name: video_count
            data_type: bigint
            description: Its public videos at the snapshot, whether or not they were exported.

      - name: impressions
        description: >-
          One row per video shown to a viewer in a real log. Rows that agree in viewer, video, time,
          position and slate are one.
        columns:
          - name: viewer_id
            data_type: varchar
            description: Salted hash of the viewer's id, made as a commenter's is.
          - name: video_id
            data_type: varchar
            description: The video shown. It need not be in clean.videos.
          - name: shown_at
            data_type: timestamp
            description: When, in UTC.
          - name: position
            data_type: bigint
            description: Its slot in the slate, as the log numbers them. Null if not logged.
          - name: clicked
            data_type: boolean
            description: Whether it was clicked. Where the log does not say, whether it was watched at all.
          - name: watch_seconds
            data_type: double
            description: How long it was watched. Null if not logged.
          - name: slate_id
            data_type: varchar
            description: Salted hash of the slate's or session's id. Without one, a viewer's rows of one time are a slate.
          - name: arm
            data_type: varchar
            description: The policy or experiment arm that made the slate. A name such as random or shuffled marks a random order.
          - name: device
            data_type: varchar
            description: The viewer's device, as the log names it.

      - name: rejects
        description: >-
          One row per input row that was not kept, duplicates included. It holds no commenter's name
          or id.
        columns:
          - name: file
            data_type: varchar
            description: The file's path under raw/, or a query's name such as inputs/videos.sql.
          - name: kind
            data_type: varchar
            description: >-
              What the row was read as: comments, videos, channels, impressions, panel or codebook.
          - name: place
            data_type: varchar
            description: >-
              Where in the file: a row as a spreadsheet numbers it, a line, or the n-th record of
              its kind.
          - name: reason
            data_type: varchar
            description: Why it was not kept.
          - name: is_fault
            data_type: boolean
            description: >-
              False for a duplicate, a comment that is not on a video, an event that is not an impression, a row of someone who is
              forgotten, and a row set aside for its date or as a bot's; true for the rest.
          - name: record_id
            data_type: varchar
            description: >-
              The comment's hash or the video's or channel's id, for a row that was sound in itself, such as a
              duplicate. For an impression, a digest.

  - name: ingest_log
    config:
      meta: {stage: clean, reads: [raw.youtube_api]}
    schema: ops
    description: What happened to each raw file.
    tables:
      - name: files
        description: >-
          One row per raw file and kind of row in it. A skipped or unreadable file has one row, with
          no kind.
        columns:
          - name: file
            data_type: varchar
            description: The file's path under raw/, or a query's name such as inputs/videos.sql.
          - name: format
            data_type: varchar
            description: The export or container that its content showed it to be.
          - name: kind
            data_type: varchar
            description: comments, videos, channels, impressions, panel, codebook or interview. Null for a skipped or unreadable file.
          - name: status
            data_type: varchar
            description: read, skipped or unreadable.
          - name: note
            data_type: varchar
            description: >-
              Why it was skipped, why it is unreadable and what to do, or what was assumed in
              reading it.
          - name: rows_read
            data_type: bigint
            description: Rows that the reader found, apart from headers and empty rows.
          - name: rows_kept
            data_type: bigint
            description: Rows that are in the clean table.
          - name: rows_rejected
            data_type: bigint
            description: Rows that are in clean.rejects, duplicates included.
          - name: rows_invalid
            data_type: bigint
            description: >-
              Rejected rows that had a fault. Their share of the rows read is held to
              max_reject_share.
          - name: unused_columns
            data_type: varchar[]
            description: The file's columns that nothing was read from. Null if there are none.

      - name: failed_files
        description: >-
          One row per raw file that failed the gate, and why. Nothing is published while any does,
          so it has rows only in `creatorsim sql` after a failed run.
        columns:
          - name: file
            data_type: varchar
            description: The file's path under raw/, or a query's name such as inputs/videos.sql.
          - name: reason
            data_type: varchar
            description: What is wrong with it.
