"""The `[clean]` table."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from pipeline.settings.options import Options

DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]


class CleanSettings(Options):
    salt: str | None = Field(
        default=None,
        repr=False,
        description="Takes the place of the folder's secret, so that several folders give a viewer"
        " the same hash. Make it long and random. It changes no figure.",
    )
    max_reject_share: float = Field(
        0.05, ge=0, le=1, description="The share of a file's rows that may be faulty."
    )
    set_aside: list[Literal["dates", "bots"]] = Field(
        default=["dates", "bots"],
        description="The outliers that go to `clean.rejects`: rows dated far from the rest, and "
        "those of a viewer or commenter who is far more active than anyone else.",
    )
    youtube_categories: bool | None = Field(
        default=None,
        description="Whether a table's category numbers are YouTube's, and get its names. Unset, "
        "they are if its videos or channels have YouTube's ids.",
    )
    # These three apply only to a file whose own content leaves the question open.
    date_order: DateOrder | None = Field(
        default=None, description="Settles `03/04/2021` in a file with no day above 12."
    )
    decimal_mark: DecimalMark | None = Field(
        default=None, description="Settles `12.000` or `3.725` in a file whose numbers all look so."
    )
    encoding: str | None = Field(
        default=None, description='The code page of files that are not Unicode, such as `"cp1251"`.'
    )
    backslash_escapes: list[Annotated[str, Field(pattern=r"[^./]")]] = Field(
        default=[],
        description='Patterns such as `"spark/*.csv"`, for the files that write a quote as `\\"`.',
    )

    @field_validator("encoding")
    @classmethod
    def _refuse_unknown_encoding(cls, name: str | None) -> str | None:
        try:
            if name is None or "a,\n".encode(name) == b"a,\n":
                return name
        except (LookupError, ValueError):
            pass
        raise ValueError(
            f"'{name}' is not a code page such as 'cp1251' or 'shift_jis'; "
            "UTF-8, UTF-16 and UTF-32 need no setting"
        )
