"""Writes the data folder that every later release must open.

    python -m tests.install.write_folder

Run it once for each format, before the first release that writes that format, and never again.
"""

import json
import os
import shutil
import tarfile
import tempfile
from pathlib import Path

from pipeline.agents.prompts import PROMPTS_VERSION
from pipeline.ingest.demo.settings import DemoSettings
from pipeline.ingest.demo.tables import write_demo
from pipeline.simulation.engine.simulation import ENGINE_VERSION
from pipeline.storage.folder import FORMAT_VERSION
from tests.model_server import ModelServer
from tests.projects import Folder, with_model

ARCHIVES = Path(__file__).parent / "folders"
VERSIONS = {"engine": ENGINE_VERSION, "prompts": PROMPTS_VERSION}
ADDRESS = "http://127.0.0.1:8000/v1"  # a test puts its own server in its place

_DATA = DemoSettings(channels=14, videos=200, users=160, comments=2500)
_MOMENT = 1_700_000_000  # whole seconds, which an archive keeps exactly


def write_folder():
    archive = ARCHIVES / f"format_{FORMAT_VERSION}.tar.xz"
    with tempfile.TemporaryDirectory() as scratch, ModelServer() as server:
        folder = Folder(Path(scratch) / "data")
        folder.raw.mkdir(parents=True)
        write_demo(folder.raw, _DATA)
        for file in folder.raw.rglob("*"):
            os.utime(file, (_MOMENT, _MOMENT))
        folder.configure(with_model(server.url)).run()
        folder.configure(with_model(ADDRESS))
        (folder.path / "versions.json").write_text(json.dumps(VERSIONS))
        for holds_paths in "dagster", "real/dbt":  # both are made again
            shutil.rmtree(folder.path / "work" / holds_paths)
        places = [os.fsencode(path) for path in (scratch, Path(__file__).parents[2], Path.home())]
        for file in filter(Path.is_file, folder.path.rglob("*")):
            assert not any(place + b"/" in file.read_bytes() for place in places), file
        ARCHIVES.mkdir(exist_ok=True)
        with tarfile.open(archive, "w:xz", preset=9) as packed:
            packed.add(folder.path, ".", filter=_anonymous)
    print(f"{archive.name}: {archive.stat().st_size:,} bytes")


def _anonymous(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    write_folder()
