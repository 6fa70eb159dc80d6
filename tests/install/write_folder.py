"""Writes a data folder that every later release must open.

    python -m tests.install.write_folder COMMIT

Run it once for a release, on that release's code, and add its commit to `RELEASES`.
"""

import csv
import json
import os
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from pipeline.agents.prompts import PROMPTS_VERSION
from pipeline.ingest.demo.settings import DemoSettings
from pipeline.ingest.demo.tables import write_demo
from pipeline.simulation.engine.simulation import ENGINE_VERSION
from tests.model_server import ModelServer
from tests.projects import Folder, with_model

ARCHIVES = Path(__file__).parent / "folders"
RELEASES = ("43b3b27", "9805ed9")
VERSIONS = {"engine": ENGINE_VERSION, "prompts": PROMPTS_VERSION}
ADDRESS = "http://127.0.0.1:8000/v1"  # a test puts its own server in its place

_DATA = DemoSettings(channels=14, videos=200, users=160, comments=2500)
_FITTED = (
    '[scenarios.fitted]\nworld = "fitted"\ncreator = "history"\nseeds = 1\ncompare_with = false\n'
)
_MOMENT = 1_700_000_000  # whole seconds, which an archive keeps exactly


def first_commenter(folder):
    with (folder.raw / "comments.csv").open(encoding="utf-8") as rows:
        return next(csv.DictReader(rows))["author_id"]


def write_folder(commit):
    with tempfile.TemporaryDirectory() as scratch, ModelServer() as server:
        folder = Folder(Path(scratch) / "data")
        folder.raw.mkdir(parents=True)
        write_demo(folder.raw, _DATA)
        for file in folder.raw.rglob("*"):
            os.utime(file, (_MOMENT, _MOMENT))
        folder.configure(with_model(server.url) + _FITTED).run("--until", "sample")
        assert folder.cli("forget", first_commenter(folder)).code == 0
        folder.run()
        folder.configure(with_model(ADDRESS) + _FITTED)
        (folder.path / "versions.json").write_text(json.dumps(VERSIONS))
        pack(folder.path, ARCHIVES / f"{commit}.tar.xz")


def pack(path, archive):
    for holds_paths in "dagster", "real/dbt":  # both are made again
        shutil.rmtree(path / "work" / holds_paths, ignore_errors=True)
    places = [os.fsencode(place) for place in (path.parent, Path(__file__).parents[2], Path.home())]
    for file in filter(Path.is_file, path.rglob("*")):
        assert not any(place + b"/" in file.read_bytes() for place in places), file
    with tarfile.open(archive, "w:xz", preset=9) as packed:
        packed.add(path, ".", filter=_anonymous)
    print(f"{archive.name}: {archive.stat().st_size:,} bytes")


def _anonymous(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    write_folder(sys.argv[1])
