"""The `[collect]` table: what to fetch from the YouTube Data API."""

import re
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from pipeline.settings.options import Options

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")
_CHANNEL = re.compile(r"UC[A-Za-z0-9_-]{22}|@[^\s/,?@]+")


class CollectSettings(Options):
    channels: list[str] = Field(
        default_factory=list,
        description="Channel ids or `@handles`. A handle stays tied to the channel it first named.",
    )
    videos_per_channel: int = Field(
        default=100,
        ge=1,
        description="How many of the newest uploads to take. One once taken is still followed.",
    )
    max_quota_units: int = Field(
        default=10_000,
        ge=1,
        description="The most that one run spends. The default is Google's quota for a day.",
    )
    keep_days: int | None = Field(
        default=None,
        ge=1,
        le=36_500,
        description="Each collection first deletes collected files older than this, and then "
        "fetches again what is still on YouTube. YouTube's policies allow 30 days.",
    )
    api_base: str = Field(
        default="https://www.googleapis.com/youtube/v3",
        description="The API's address: `https`, or `http` on this machine.",
    )

    @field_validator("channels")
    @classmethod
    def _ids_or_handles(cls, channels: list[str]) -> list[str]:
        for name in channels:
            if not _CHANNEL.fullmatch(name):
                raise ValueError(
                    f"'{name}' is neither a channel id (UC and 22 more characters) nor an @handle"
                )
        return list(dict.fromkeys(channels))

    @field_validator("api_base")
    @classmethod
    def _safe_for_a_key(cls, address: str) -> str:
        url = urlsplit(address)
        local = url.scheme == "http" and url.hostname in LOOPBACK_HOSTS
        if not (local or (url.scheme == "https" and url.hostname)) or url.port == 0:
            raise ValueError("must be an https address, or http on this machine: it gets the key")
        if url.query or url.fragment or url.username:
            raise ValueError("must hold no query or password; the key goes in YOUTUBE_API_KEY")
        return address.rstrip("/")
