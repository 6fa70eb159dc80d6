"""Stray dates and bots are set aside, and ordinary rows are not."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from pipeline.gates.check import failures
from pipeline.ingest.checks import check_clean
from pipeline.ingest.outliers import BOT, STRAY_DATE, bots_among, last_usual_day
from pipeline.storage.database import connect
from tests.ingest.folder import COMMENTS, VIDEOS, pick
from tests.ingest.test_impressions import LOG


def times(count, year=2023):
    return [datetime(year, 1, 1) + timedelta(hours=3 * n) for n in range(count)]


def videos(dates, prefix="v"):
    return VIDEOS + "".join(f"{prefix}{n},c{n % 34},10,{at},A,1\n" for n, at in enumerate(dates))


def log(dates, viewer=None):
    """By sixty viewers, or by one. People click one row in eleven, and a robot all."""
    return LOG + "".join(
        f"{viewer or n % 60},v1,{at},,{int(viewer == 'robot' or n % 11 == 0)},\n"
        for n, at in enumerate(dates)
    )


def comments(dates, author=None):
    return COMMENTS + "".join(f",v1,{author or n % 60},{at},hi\n" for n, at in enumerate(dates))


def warnings(folder):
    with connect(folder.database) as connection:
        checks = check_clean(connection, 0.05)
    assert not failures(checks)
    return " ".join(check.message for check in failures(checks, "warning"))


def test_stray_dates_are_set_aside_and_named(folder):
    folder.write("videos.csv", videos([*times(1410), *times(10, 2052), "2000-01-01"]))
    folder.write("comments.csv", comments([*times(300), *times(2, 2052), "1970-01-01"]))
    folder.write("log.csv", log([*times(300), *times(3, 2026), *times(1, 2016)]))

    tables = folder.build()

    assert [len(tables.videos), len(tables.comments), len(tables.impressions)] == [1410, 300, 300]
    assert ("videos.csv", "row 1412", STRAY_DATE) in pick(tables.rejects, "file", "place", "reason")
    said = warnings(folder)
    assert all(f"{n} of the {kind}." in said for n, kind in [(11, "videos"), (3, "comments")])
    assert "4 of the impressions." in said
    assert len(folder.build(set_aside=[]).videos) == 1421


def test_a_bot_is_set_aside_and_a_channel_that_answers_is_not(folder):
    folder.write("videos.csv", videos(times(3)))
    folder.write("log.csv", log(times(1700)))
    folder.write("comments.csv", comments(times(1700)))
    folder.write("answers.csv", comments(times(300), "c1"))
    without = folder.build()
    for name in ("bot.csv", "bot again.csv"):
        folder.write(name, log(times(300), "robot"))
    folder.write("spam.csv", comments(times(300), "robot"))

    tables = folder.build()

    assert (tables.impressions, len(tables.comments)) == (without.impressions, 2000)
    assert pick(tables.rejects, "reason").count(BOT) == 600
    said = warnings(folder)
    assert "300 of the impressions (13%)" in said and "300 of the comments" in said


def test_outliers_return_when_new_files_make_them_ordinary(folder):
    folder.write("videos.csv", videos([*times(200), *times(5, 2026)]))
    folder.write("log.csv", log(times(1700)))
    folder.write("keen.csv", log(times(300), "keen"))
    folder.write("answer.csv", f"{COMMENTS}a,v204,c0,2023-02-01,hi\n")
    assert len(folder.build().rejects) == 305

    folder.write("copy.csv", videos([*times(200), *times(5, 2026)]))
    assert folder.build() == folder.build_afresh()

    folder.write("later.csv", videos(times(200, 2026), "w"))
    for viewer in "abcde":
        folder.write(f"{viewer}.csv", log(times(300), viewer))
    tables = folder.build()
    assert set(pick(tables.rejects, "reason")) == {"duplicate"}
    assert tables == folder.build_afresh()


@pytest.mark.parametrize("sigma", [0.5, 1, 1.5])
def test_a_long_tail_holds_hardly_any_bots_and_a_clicking_bot_is_found_in_it(sigma):
    rng, false_alarms, found = np.random.default_rng(0), 0, 0
    for people in rng.integers(100, 1000, 200):
        rows = np.ceil(rng.lognormal(3, sigma, people)).astype(np.int64)
        clicks, bot = rng.binomial(rows, rng.beta(4, 36, people)), int(rows.sum() * 0.15 / 0.85)
        false_alarms += bool(bots_among(rows, clicks, 0.01))
        found += people in bots_among(np.append(rows, bot), np.append(clicks, bot), 0.01)

    assert false_alarms <= 6 and found >= 190


def test_a_tail_that_thins_out_is_no_stray():
    days = np.cumsum([1] * 300 + [5, 20, 60, 150, 400, 700])

    assert last_usual_day(days, np.ones_like(days)) == days[-1]
