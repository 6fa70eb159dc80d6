"""What each task asks of the API, and which tasks follow from the answer."""

from collections.abc import Callable

from pipeline.errors import InputError
from pipeline.ingest.collector.api import Api, Refused, Resource, Unavailable
from pipeline.ingest.collector.archive import Archive
from pipeline.ingest.collector.index import Index
from pipeline.ingest.collector.settings import CollectSettings
from pipeline.ingest.collector.tasks import (
    NO_COUNT,
    Agenda,
    CheckVideos,
    FindChannels,
    Listing,
    ListReplies,
    ListThreads,
    ListUploads,
    Task,
)

# The most that the API takes or gives in one request.
IDS_PER_REQUEST = UPLOADS_PER_PAGE = 50
COMMENTS_PER_PAGE = 100

_PARTS = "snippet,statistics,contentDetails"  # of a channel or a video; more cost no more quota
_BAD_TOKEN = {"invalidPageToken", "processingFailure"}
_CLOSED = {
    "commentsDisabled",
    "forbidden",
    "videoNotFound",
    "commentNotFound",
    "playlistNotFound",  # also the answer for a channel with no uploads
    "playlistItemsNotAccessible",
    "channelClosed",
    "channelSuspended",
}


class Crawler:
    def __init__(
        self,
        settings: CollectSettings,
        api: Api,
        index: Index,
        archive: Archive,
        report: Callable[[str], None],
    ) -> None:
        self._settings, self._api, self._report = settings, api, report
        self._index, self._archive = index, archive
        self.agenda = index.agenda()
        self.skipped: set[str] = set()
        self.gave_up = False

    def plan(self) -> None:
        """Start a pass over the settings' channels, keeping the work under way on them."""
        names = self._settings.channels
        ids = {name: self._id(name) for name in names}
        # Look-ups come first, so that a mistyped name is reported before quota is spent.
        tasks: list[Task] = [FindChannels(names=[name]) for name in names if not ids[name]]
        known = [name for name in names if ids[name]]
        tasks += [FindChannels(names=batch) for batch in _batches(known)]
        wanted = set(ids.values())
        tasks += [
            task
            for task in self.agenda.tasks
            if not isinstance(task, FindChannels) and task.channel_id in wanted
        ]
        self.agenda = Agenda(channels=names, tasks=tasks)

    def step(self) -> None:
        """Do the next task. If it raises, it stays on the agenda."""
        task = self.agenda.tasks[0]
        try:
            following = self._do(task)
        except Refused as refusal:
            if not isinstance(task, Listing) or refusal.reason not in _BAD_TOKEN | _CLOSED:
                raise
            following = self._after_refusal(task, refusal.reason)
        except Unavailable:
            if not isinstance(task, Listing):
                raise
            task.setbacks += 1
            if task.setbacks < 2:
                raise
            following = self._give_up(task, "it keeps failing")
        self.agenda.tasks[:1] = following

    def _do(self, task: Task) -> list[Task]:
        match task:
            case FindChannels():
                return self._find_channels(task)
            case ListUploads():
                return self._list_uploads(task)
            case CheckVideos():
                return self._check_videos(task)
            case ListThreads():
                return self._list_threads(task)
            case ListReplies():
                return self._list_replies(task)

    def _id(self, name: str) -> str | None:
        return self._index.channel_id(name) if name.startswith("@") else name

    def _find_channels(self, task: FindChannels) -> list[Task]:
        ids = [self._id(name) for name in task.names]
        query = {"id": ",".join(filter(None, ids))} if all(ids) else {"forHandle": task.names[0]}
        # Unlike videos.list, this pages even a list of ids, and by 5 unless told otherwise.
        page = self._api.page("channels", None, part=_PARTS, maxResults=IDS_PER_REQUEST, **query)
        found = {item["id"] if all(ids) else None: item for item in page.items}
        pairs = list(zip(task.names, map(found.get, ids), strict=True))
        # Ids that a short page left out are asked for again, so no token need outlive the run.
        later = [name for name, item in pairs if not item] if page.next_token and found else []
        pairs = [pair for pair in pairs if pair[0] not in later]
        unknown = [name for name, item in pairs if not item and not self._index.channel_id(name)]
        if unknown:
            raise InputError(
                f"YouTube has no channel {', '.join(unknown)}. Correct channels under [collect]."
            )
        queued = {t.channel_id for t in self.agenda.tasks if not isinstance(t, FindChannels)}
        for name, channel in pairs:
            if not channel:  # it was there once; a schedule should not stop for good over it
                self._report(f"Skipped {name}: the channel is no longer on YouTube.")
                continue
            if self._index.forgotten.holds("creator", channel["id"]):
                self._report(f"Skipped {name}: its creator is forgotten.")
                continue
            self._index.add_name(name, channel["id"])
            self._archive.keep(channel)
            if channel["id"] not in queued:
                queued.add(channel["id"])
                playlist = channel["contentDetails"]["relatedPlaylists"]["uploads"]
                self.agenda.tasks.append(
                    ListUploads(channel_id=channel["id"], playlist_id=playlist)
                )
        return [FindChannels(names=later)] if later else []

    def _list_uploads(self, task: ListUploads) -> list[Task]:
        page = self._api.page(
            "playlistItems",
            task.page_token,
            part="contentDetails",
            playlistId=task.playlist_id,
            maxResults=UPLOADS_PER_PAGE,
        )
        listed = [item["contentDetails"]["videoId"] for item in page.items]
        newest = list(dict.fromkeys(task.video_ids + listed))[: self._settings.videos_per_channel]
        if page.next_token and len(newest) < self._settings.videos_per_channel:
            return [task.model_copy(update={"page_token": page.next_token, "video_ids": newest})]
        # A video once collected is followed even after newer ones push it down the list.
        followed = list(dict.fromkeys(newest + self._index.video_ids(task.channel_id)))
        self._report(f"Checking {len(followed):,} videos of channel {task.channel_id}.")
        return [
            CheckVideos(channel_id=task.channel_id, video_ids=ids) for ids in _batches(followed)
        ]

    def _check_videos(self, task: CheckVideos) -> list[Task]:
        page = self._api.page("videos", part=_PARTS, id=",".join(task.video_ids))
        # Deleted and private videos are left out of the answer without a word.
        self.skipped |= set(task.video_ids) - {video["id"] for video in page.items}
        following: list[Task] = []
        for video in page.items:
            self._archive.keep(video)
            count = int(video.get("statistics", {}).get("commentCount", NO_COUNT))
            checked = self._index.checked_count(video["id"])
            held = self._index.comments_held(video["id"])
            if count == (held if checked is None else checked):
                self._index.mark_checked(video["id"], count)
                if count == NO_COUNT:
                    self.skipped.add(video["id"])
                continue
            rise = count - checked if checked is not None and count > checked >= 0 else None
            following.append(
                ListThreads(
                    channel_id=task.channel_id,
                    video_id=video["id"],
                    comment_count=count,
                    expected=None if rise is None else held + rise,
                )
            )
        return following

    def _list_threads(self, task: ListThreads) -> list[Task]:
        # The API cannot list recent replies, so read from the newest thread down until the rise
        # in the count is explained. If deletions spoil the sum, that means to the end.
        if task.reached_end or (
            task.reached_old and self._index.comments_held(task.video_id) == task.expected
        ):
            settled = task.comment_count != NO_COUNT and not task.has_gaps
            self._index.mark_checked(task.video_id, task.comment_count if settled else None)
            return []
        page = self._api.page(
            "commentThreads",
            task.page_token,
            part="snippet,replies",
            videoId=task.video_id,
            order="time",
            maxResults=COMMENTS_PER_PAGE,
        )
        following: list[Task] = []
        is_old = False  # judged by the page's last thread, since a pinned one may come first
        for thread in page.items:
            shown = thread.pop("replies", {}).get("comments", [])
            is_old = not self._keep_comment(task, thread)
            for reply in shown:
                self._keep_comment(task, reply)
            following += self._missing_replies(task, thread, len(shown))
        progress = {
            "page_token": page.next_token,
            "reached_old": is_old,
            "reached_end": not page.next_token,
        }
        return [*following, task.model_copy(update=progress)]

    def _missing_replies(self, task: ListThreads, thread: Resource, shown: int) -> list[Task]:
        count = int(thread["snippet"].get("totalReplyCount", 0))
        checked = self._index.checked_count(thread["id"])
        if checked is None:
            checked = self._index.replies_held(task.video_id, thread["id"])
        if shown >= count or checked == count:
            self._index.mark_checked(thread["id"], count)
            return []
        return [
            ListReplies(
                channel_id=task.channel_id,
                video_id=task.video_id,
                thread_id=thread["id"],
                reply_count=count,
            )
        ]

    def _list_replies(self, task: ListReplies) -> list[Task]:
        # Always to the end: the reference promises no order for replies.
        page = self._api.page(
            "comments",
            task.page_token,
            part="snippet",
            parentId=task.thread_id,
            maxResults=COMMENTS_PER_PAGE,
        )
        for reply in page.items:
            self._keep_comment(task, reply)
        if page.next_token:
            return [task.model_copy(update={"page_token": page.next_token})]
        self._index.mark_checked(task.thread_id, task.reply_count)
        return []

    def _keep_comment(self, task: ListThreads | ListReplies, comment: Resource) -> bool:
        """True if it is new."""
        comment["snippet"]["videoId"] = task.video_id  # the API leaves it out of replies
        return self._archive.keep(comment) == "new"

    def _after_refusal(
        self, task: ListUploads | ListThreads | ListReplies, reason: str
    ) -> list[Task]:
        if reason in _BAD_TOKEN:
            if task.page_token and task.setbacks < 2:  # a saved token may have expired
                return [task.model_copy(update={"page_token": None, "setbacks": task.setbacks + 1})]
            return self._give_up(task, reason)
        if isinstance(task, ListUploads):
            self._report(f"Skipped channel {task.channel_id}: it has no public uploads.")
        elif isinstance(task, ListThreads):
            self.skipped.add(task.video_id)
            # With no count, comments are plainly off: ask again only when a count appears.
            self._index.mark_checked(
                task.video_id, NO_COUNT if task.comment_count == NO_COUNT else None
            )
        return []

    def _give_up(self, task: ListUploads | ListThreads | ListReplies, why: str) -> list[Task]:
        self.gave_up = True
        if isinstance(task, ListUploads):
            self._report(f"Left channel {task.channel_id} for next time: {why}.")
            return []
        self._report(f"Left some comments of video {task.video_id} for next time: {why}.")
        self.skipped.add(task.video_id)
        self._index.mark_checked(task.video_id, None)
        for other in self.agenda.tasks:
            if isinstance(other, ListThreads) and other.video_id == task.video_id:
                other.has_gaps = True
        return []


def _batches(ids: list[str]) -> list[list[str]]:
    return [ids[start : start + IDS_PER_REQUEST] for start in range(0, len(ids), IDS_PER_REQUEST)]
