"""docs/architecture.md adds an input with one folder and one line. This does what it says."""

import re
import subprocess
import sys
from pathlib import Path

import dagster as dg

from tests.orchestration.shown import instance_of

PAGE = Path(__file__).parents[2] / "docs" / "architecture.md"
# The folder lies outside the package, so that the code's fingerprint and the built tables hold.
WITH_THE_LINE = """
import sys
import pipeline
from pipeline.cli.app import main
from pipeline.orchestration.registry import SUBJECTS

pipeline.__path__.append(sys.argv.pop(1))
SUBJECTS.insert(1, "pipeline.payouts")
main()
"""


def test_one_folder_and_one_line_give_a_table_a_gate_an_asset_and_a_section(copy, tmp_path):
    files = re.findall(r"```\w+\n# pipeline/(payouts/\S+)\n(.*?)```", PAGE.read_text(), re.DOTALL)
    (tmp_path / "payouts").mkdir()
    for name, text in [*files, ("payouts/__init__.py", "")]:
        (tmp_path / name).write_text(text)
    channel, videos = copy.rows("select channel_id, count(*) from clean.videos group by all")[0]
    (copy.raw / "payouts").mkdir()
    (copy.raw / "payouts" / "may.csv").write_text(f"channel_id,usd\n{channel},30\n{channel},12\n")

    command = [sys.executable, "-c", WITH_THE_LINE, tmp_path, "run", "--data", copy.path]
    done = subprocess.run(command, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert "clean: up to date" in done.stderr
    assert copy.rows("from payouts.channels") == [(channel, 42, videos)]
    assert copy.rows("select name, passed from ops.checks where gate = 'payouts'") == [
        ("no pay is negative", True)
    ]
    assert f"A video earned ${42 / videos:.2f}." in copy.report
    assert copy.value("select last_stage from ops.status") == "evaluate"
    with instance_of(copy) as instance:
        assert instance.get_latest_materialization_event(dg.AssetKey(["payouts", "channels"]))
