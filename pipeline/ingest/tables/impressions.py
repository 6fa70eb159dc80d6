"""clean.impressions."""

from pipeline.ingest.tables.declaration import Column, InputTable, listed

ONLY_CLICKED_FROM = 0.98  # a log with a click in more of its slates has left the others out
ONLY_DATES = "Its times are dates alone."

IMPRESSIONS = InputTable(
    "impressions",
    columns=(
        Column(
            "viewer_id",
            "id",
            "viewerid userid uid viewer user memberid visitorid customerid accountid profileid "
            "userpseudoid anonymousid distinctid username",
            value="salted(viewer)",  # as a commenter is, so that one person is one user
            storage="not null",
        ),
        Column("video_id", "id", "videoid itemid contentid video item", storage="not null"),
        Column(
            "shown_at",
            "time",
            "shownat impressiontime impressiontimestamp impressionat impressedat servedat "
            "displayedat requesttime requesttimestamp requestedat eventtime eventtimestamp eventts "
            "occurredat timestamp timestampms ts timems datetime "
            "loggedat createdat date time",
            storage="not null",
        ),
        Column("position", "count", "position slot rank pos slateposition"),
        Column(
            "clicked",
            "flag",
            "clicked isclick isclicked hasclicked wasclicked didclick click clicks watched "
            "iswatched",
            # An autoplay feed gives every row a watch time, so the log's own word goes first.
            value="clicked_at is not null or coalesce(clicked, seconds > 0, false)",
            must_parse=True,
            storage="not null",
        ),
        Column(
            "clicked_at",
            "time",
            "clickedat clicktime clicktimestamp clickts clickedtime clickat",
            "reading",
            must_parse=True,
        ),
        # What a row of an event stream adds to an impression. See join_events.sql.
        Column(
            "event",
            "text",
            "event eventname eventtype feedbacktype interactiontype actiontype behaviortype",
            "merging",
            value="nullif(event, 'impression')",
        ),
        Column(
            "watch_seconds",
            "seconds",
            "watchseconds watchedseconds secondswatched watchtimeseconds watchtimesec watchtimes "
            "watchsecs watchsec playseconds dwellseconds watchtime watchduration playtime "
            "playduration viewtime dwelltime",
            value="seconds",
            must_parse=True,
        ),
        Column(
            "watch_ms",
            "seconds",
            "watchms watchedms watchtimems watchdurationms playtimems viewtimems dwelltimems "
            "playms dwellms playdurationms watchtimemillis watchtimemsec watchtimemilliseconds",
            "reading",
            must_parse=True,
        ),
        Column(
            "watch_minutes",
            "seconds",
            "watchminutes watchedminutes minuteswatched watchtimeminutes watchtimemin",
            "reading",
            must_parse=True,
        ),
        # Hashed too, since a session's id often holds its viewer's.
        Column(
            "slate_id",
            "id",
            "slateid requestid impressionid sessionid",
            value="salted('slate:' || slate_id)",
        ),
        Column(
            "arm",
            "text",
            "arm experimentarm variant bucket policy",
            value="if(is_random, 'random', tidy(arm))",
        ),
        Column("is_random", "flag", "israndom israndomised israndomized isrand", "reading"),
        Column("device", "text", "device devicetype platform", value="tidy(device)"),
    ),
    needs=(
        ("viewer_id",),
        ("video_id",),
        ("shown_at",),
        ("clicked", "watch_seconds", "watch_ms", "watch_minutes", "clicked_at", "event"),
    ),
    derived={
        "viewer": "author_of(viewer_id, null)",
        "seconds": "coalesce(watch_seconds, watch_ms / 1000, watch_minutes * 60)",
    },
    faults={
        "no viewer_id": "viewer is null",
        "no video_id": "video_id is null",
        "video_id was overwritten by a spreadsheet": "is_mangled(video_id)",
        "shown_at is missing or not a time": "shown_at is null",
    },
    key=("viewer_id", "video_id", "shown_at", "position", "slate_id"),
    # A later export may know of a click that an earlier one did not.
    precedence="clicked desc, watch_seconds desc nulls last",
    person="viewer_id",
    time="shown_at",
    is_forgotten=f"{listed('video_id', 'videos')} or {listed('viewer', 'commenters')} "
    "or exists (from unnest(aliases(viewer)) as own(hash) where digest(hash) in (from commenters))",
)
