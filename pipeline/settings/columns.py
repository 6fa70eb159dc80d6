"""The `[columns]` table."""

from pydantic import Field

from pipeline.core.options import Options

Headers = str | list[str] | None


class ColumnSettings(Options):
    """For each of our columns, the header or headers that stand for it in the user's files."""

    comment_id: Headers = Field(default=None, description="A comment's id.")
    video_id: Headers = Field(default=None, description="A video's id.")
    channel_id: Headers = Field(default=None, description="A channel's id.")
    parent_id: Headers = Field(default=None, description="The comment that a reply answers.")
    author_id: Headers = Field(default=None, description="A commenter's id.")
    author_name: Headers = Field(default=None, description="A commenter's name, if it has no id.")
    published_at: Headers = Field(default=None, description="When it was posted.")
    updated_at: Headers = Field(default=None, description="When a comment was last edited.")
    fetched_at: Headers = Field(default=None, description="When the row was collected.")
    text: Headers = Field(default=None, description="A comment's text.")
    title: Headers = Field(default=None, description="A video's or a channel's title.")
    channel_title: Headers = Field(default=None, description="The title of a video's channel.")
    description: Headers = Field(default=None, description="A video's description.")
    tags: Headers = Field(default=None, description="A video's tags.")
    genre: Headers = Field(default=None, description="A video's genre, by name.")
    category_id: Headers = Field(default=None, description="YouTube's number for the genre.")
    view_count: Headers = Field(default=None, description="A video's views.")
    like_count: Headers = Field(default=None, description="A video's or a comment's likes.")
    comment_count: Headers = Field(default=None, description="A video's number of comments.")
    subscriber_count: Headers = Field(default=None, description="A channel's subscribers.")

    def headers(self) -> dict[str, list[str]]:
        """The columns that are set, each with its headers in order of preference."""
        given = self.model_dump(exclude_none=True)
        return {ours: [each] if isinstance(each, str) else each for ours, each in given.items()}
