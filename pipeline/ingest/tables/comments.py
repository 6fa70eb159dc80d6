"""clean.comments."""

from pipeline.ingest.tables.declaration import FETCHED_AT, PUBLISHED, Column, InputTable, listed

# Naming the compression spares trying a dictionary on each, which is two fifths of the insert.
_VARIED = "using compression fsst"

COMMENTS = InputTable(
    "comments",
    columns=(
        Column(
            "comment_id",
            "id",
            "commentid cid replyid id",
            # Its author could be looked up by it. The prefix keeps comment 7 from viewer 7's hash.
            value="salted(if(has_id, 'comment:' || comment_id, concat_ws(':', "
            "coalesce(video_id, parent), author, published_at, masked_text)))",
            # With the video, it lets other people's replies find theirs.
            if_forgotten="digest(salted('comment:' || comment_id))",
            storage=f"not null {_VARIED}",
        ),
        Column(
            "video_id",
            "id",
            "videoid",
            if_forgotten="if(digest(video_id) in (from videos), null, video_id)",
            storage="not null",
        ),
        Column(
            "author_id",
            "id",
            "authorid authorchannelidvalue authorchannelid commenterid userid authorchannelurl",
            value="salted(author)",
            storage=f"not null {_VARIED}",
        ),
        Column(
            "author_name",
            "text",
            "authorname authordisplayname displayname author commenter username",
            "reading",
        ),
        Column(
            "published_at",
            "time",
            "commentpublishedat commentcreatetimestamp commentdate timeparsed "
            f"{PUBLISHED} date time",
        ),
        Column(
            "text",
            "text",
            "text textoriginal commenttext replycomment replytext comment textdisplay",
            value="masked_text",
            storage=_VARIED,
        ),
        Column("like_count", "count", "commentlikecount likecount likes votes votecount"),
        Column(
            "parent_id",
            "id",
            "parentid parentcommentid isreplyto replytocid parent",
            value="salted('comment:' || parent)",
        ),
        Column("is_creator_reply", "flag", storage="not null"),  # the merge sets it
        Column("list_position", "count"),
        Column(
            "is_time_approximate",
            "flag",
            "istimeapproximate",
            value="coalesce(is_time_approximate, false)",
            storage="not null",
        ),
        Column("updated_at", "time", "updatedat editedat", "merging"),
        FETCHED_AT,
        # By these, one comment is known in the exports of two tools. See find_copies.sql.
        Column("has_own_id", "flag", last_use="merging", value="has_id and not is_numbered"),
        Column(
            "has_author_id",
            "flag",
            last_use="merging",
            value="author_of(author_id, null) is not null",
        ),
        Column(
            "name_hash", "id", last_use="merging", value="salted(ltrim(tidy(author_name), '@'))"
        ),
    ),
    needs=(("author_id", "author_name"), ("published_at",)),  # the video may be in the file's name
    derived={
        "author": "author_of(author_id, author_name)",
        "masked_text": "masked(tidy(text))",
        "parent": "unless_placeholder(parent_id)",
        # By a script, within its file.
        "is_numbered": "coalesce(starts_with(comment_id, video_id || ':'), false)",
        "has_id": "unless_placeholder(comment_id) is not null and not is_mangled(comment_id)",
    },
    faults={
        "no video_id": "video_id is null and parent is null",
        "video_id was overwritten by a spreadsheet": "is_mangled(video_id)",
        "no author": "author is null",
        "published_at is missing or not a time": "published_at is null and list_position is null",
    },
    key=("comment_id",),
    precedence="video_id is null, updated_at desc nulls last, is_time_approximate, "
    "fetched_at desc nulls last, text is null, list_position",
    is_forgotten=f"{listed('video_id', 'videos')} or {listed('author', 'commenters')} "
    # The list has only the hash of someone who was in no raw file when they were forgotten.
    "or exists (from unnest(aliases(author)) as own(hash) where digest(hash) in (from commenters))",
    person="author_id",
    time="published_at",
    # A comment is kept whole, a reply may lack its video, and a copy may lack its id.
    merge_steps=("find_copies", "merge_comments"),
    always_merged="video_id is null or not has_own_id",
)
