"""Reads the sample into the form that the core takes."""

import json
from collections.abc import Sequence
from dataclasses import fields
from hashlib import sha256

import numpy as np

from pipeline.profiles.deriving import CreatorEvidence
from pipeline.project_files import read_sql
from pipeline.sample.vectors import load_content
from pipeline.simulation.arrays import Ints
from pipeline.simulation.creators.protocol import OwnItem
from pipeline.simulation.platform.sample import Sample
from pipeline.storage.database import Connection, records
from pipeline.world.content.encoder import CONTENT_VERSION


def load_sample(connection: Connection) -> Sample:
    creators = records(connection, "from small_youtube.creators order by draw_order")
    users = records(connection, "from small_youtube.users order by draw_order")
    items = records(connection, read_sql("sample/items"))
    pairs = connection.execute(read_sql("sample/interactions")).fetchnumpy()
    genres = tuple(sorted({item["genre"] for item in items}))
    own = tuple(_own_item(**item) for item in items)
    return Sample(
        genres=genres,
        creator_ids=tuple(creator["creator_id"] for creator in creators),
        items_per_day=np.array([creator["items_per_day"] for creator in creators]),
        user_ids=tuple(user["user_id"] for user in users),
        items=own,
        item_creators=np.array([item["creator"] for item in items]),
        item_genres=np.array([genres.index(item["genre"]) for item in items]),
        interaction_users=np.asarray(pairs["user"], np.int64),
        interaction_items=np.asarray(pairs["item"], np.int64),
        known_durations=np.array([item["seconds"] for item in items], float),
        content=load_content(connection, own),
    )


def load_replies(connection: Connection, user_ids: Sequence[str]) -> Ints:
    """Return those between these users, each by its place among them."""
    numbers = {user: number for number, user in enumerate(user_ids)}
    rows = connection.execute("select user_id, recipient_id, replies from small_youtube.replies")
    found = [
        (numbers[user], numbers[recipient], replies)
        for user, recipient, replies in rows.fetchall()
        if user in numbers and recipient in numbers
    ]
    return np.array(sorted(found), np.int64).reshape(-1, 3)


def data_version(sample: Sample) -> str:
    """A fingerprint of all that a run can see of the data."""
    digest = sha256(f"{CONTENT_VERSION}".encode())
    if sample.content.given is not None:  # other vectors follow from the items' text
        digest.update(sample.content.given.tobytes())
    for field in fields(sample):
        if field.name != "content":
            value = getattr(sample, field.name)
            plain = value.tolist() if isinstance(value, np.ndarray) else value
            digest.update(json.dumps(plain, default=vars).encode())
    return digest.hexdigest()[:12]


def load_evidence(connection: Connection) -> list[CreatorEvidence]:
    return [
        CreatorEvidence(
            creator_id=row["creator_id"],
            subscribers=row["subscriber_count"],
            mean_views=row["mean_views"],
            items_per_day=row["items_per_day"],
            genre_shares=tuple((share["genre"], share["share"]) for share in row["genre_shares"]),
            recent_items=tuple(_own_item(**item) for item in row["recent_items"]),
            recent_replies=tuple(row["recent_replies"] or ()),
        )
        for row in records(connection, read_sql("sample/evidence"))
    ]


def _own_item(
    item_id: str,
    genre: str,
    title: str | None,
    description: str | None,
    tags: list[str] | None,
    **_: object,
) -> OwnItem:
    return OwnItem(item_id, genre, title or "", description or "", tuple(tags or ()))
