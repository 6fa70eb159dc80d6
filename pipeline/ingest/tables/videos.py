"""clean.videos."""

from pipeline.ingest.tables.declaration import FETCHED_AT, PUBLISHED, Column, InputTable, listed

VIDEOS = InputTable(
    "videos",
    columns=(
        Column("video_id", "id", "videoid itemid id", storage="not null"),
        Column("channel_id", "id", "channelid", value="tidy(channel_id)", storage="not null"),
        Column("channel_title", "text", "channeltitle channelname", "reading"),
        Column("title", "text", "title videotitle", value="tidy(title)"),
        Column("description", "text", "description videodescription", value="tidy(description)"),
        Column("tags", "tags", "tags videotags", value="list_transform(tags, lambda t: tidy(t))"),
        Column(
            "genre",
            "genre",
            "genre videocategorylabel categoryname category videocategory",
            # YouTube's own name for a number goes first: a label beside it may be in any language.
            value="if(not starts_with(category_id, 'Category '), category_id, "
            "coalesce(tidy(genre), category_id))",
            storage="not null",
        ),
        Column("category_id", "category", "categoryid videocategoryid", "reading"),
        Column("published_at", "time", f"{PUBLISHED} uploaddate"),
        Column("view_count", "count", "viewcount views"),
        Column("like_count", "count", "likecount likes"),
        Column("comment_count", "count", "commentcount commenttotal commentscount numcomments"),
        Column(
            "list_position",
            "count",
            merged="if(count(published_at) = 0, arg_min(list_position, rank), null)",
        ),
        Column(
            "duration_seconds",
            "seconds",
            "durationseconds durationsec durationsecs durations lengthseconds videodurationseconds "
            "videoduration duration",
            # The API gives a live stream a length of 0.
            value="nullif(coalesce(duration_seconds, duration_ms / 1000, "
            "duration_minutes * 60), 0)",
        ),
        Column(
            "duration_ms",
            "seconds",
            "durationms durationmillis durationmsec lengthms videodurationms approxdurationms",
            "reading",
        ),
        Column(
            "duration_minutes",
            "seconds",
            "durationminutes durationmin durationmins lengthminutes runtimeminutes",
            "reading",
        ),
        Column(
            "vector",
            "vector",
            "vector embedding embeddings emb contentvector contentembedding itemvector "
            "itemembedding itememb videovector videoembedding",
        ),
        # The merge sets it.
        Column("is_history_partial", "flag", value="false", storage="not null"),
        FETCHED_AT,
    ),
    needs=(
        ("video_id",),
        ("channel_id", "channel_title"),
        ("category_id", "genre"),
        ("published_at",),
    ),
    faults={
        "no video_id": "video_id is null",
        "video_id was overwritten by a spreadsheet": "is_mangled(video_id)",
        "no channel_id": "channel_id is null",
        "channel_id was overwritten by a spreadsheet": "is_mangled(channel_id)",
        "no category_id or genre": "genre is null and category_id is null",
        "published_at is missing or not a time": "published_at is null and list_position is null",
    },
    key=("video_id",),
    # Views only grow, so between undated snapshots the one with more is the newer.
    precedence="fetched_at desc nulls last, view_count desc nulls last",
    time="published_at",
    is_forgotten=listed("tidy(channel_id)", "creators"),
)
