"""clean.channels."""

from pipeline.ingest.tables.declaration import FETCHED_AT, Column, InputTable, listed

CHANNELS = InputTable(
    "channels",
    columns=(
        Column("channel_id", "id", "channelid id", value="tidy(channel_id)", storage="not null"),
        Column("title", "text", "title channeltitle channelname name", value="tidy(title)"),
        Column("subscriber_count", "count", "subscribercount subscribers followercount followers"),
        Column("creation_rate", "rate"),
        Column("created_at", "time", "createdat publishedat creationdate joinedat joineddate"),
        Column("video_count", "count", "videocount totalvideos"),
        FETCHED_AT,
    ),
    needs=(("channel_id",),),
    faults={
        "no channel_id": "channel_id is null",
        "channel_id was overwritten by a spreadsheet": "is_mangled(channel_id)",
        "a row of totals": "title is null "
        "and lower(channel_id) in ('total', 'totals', 'grand total', 'sum')",
    },
    key=("channel_id",),
    precedence="fetched_at desc nulls last",
    is_forgotten=listed("tidy(channel_id)", "creators"),
)
