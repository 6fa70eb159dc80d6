from contextlib import closing

from pipeline.ingest.collector.index import FILE_NAME, Index
from pipeline.privacy.forgotten import NOBODY


def test_a_forgotten_channel_leaves_the_index_and_is_not_collected_again(collector, server):
    collector.run()
    channel, path = server.channels[0], collector.state / FILE_NAME
    videos = [video.id for video in channel.videos]
    collector.forgotten = NOBODY.plus([("creator", channel.id), *(("video", v) for v in videos)])
    server.add_video(channel)

    def is_indexed():
        return any(each.encode() in path.read_bytes() for each in [channel.id, *videos])

    assert is_indexed()
    with closing(Index(collector.state)) as index:
        index.erase(channel.id)
    assert not is_indexed()
    assert collector.run().files == ()
    path.unlink()  # so that it is rebuilt from the collected files, which hold them still
    assert collector.run().files == ()
    assert not is_indexed()


def test_a_forgotten_commenters_new_comments_are_not_written(collector, server):
    collector.run()
    video = server.channels[0].videos[0]
    theirs, other = server.add_comment(video, 901), server.add_comment(video, 902)
    collector.forgotten = NOBODY.plus([("commenter", theirs.author)])
    collector.run()
    assert {theirs.id, other.id} & set(collector.comment_ids()) == {other.id}
    collector.run()
    assert collector.calls("commentThreads") == 0
