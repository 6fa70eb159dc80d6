import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

from tests.model_server import ModelServer, valid_reply
from tests.projects import Folder, with_model


@pytest.fixture(scope="session")
def real_data():
    """Real YouTube comments, which may not be redistributed."""
    if not (folder := os.environ.get("CREATORSIM_TEST_DATA")):
        pytest.skip("CREATORSIM_TEST_DATA does not name a folder that holds youtube_real/")
    return Path(folder) / "youtube_real"


@pytest.fixture(autouse=True)
def _no_ambient_project(monkeypatch):
    for name in (
        "CREATORSIM_DATA",
        "CREATORSIM_CONFIG",
        "YOUTUBE_API_KEY",
        "CREATORSIM_WEBHOOK_URL",
    ):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def _session_server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def model(_session_server, published):
    """The server that `published` was built with, having forgotten those requests."""
    _session_server.requests.clear()
    yield _session_server
    _session_server.reply = valid_reply


def set_blas_threads(count):
    """From a thread that ends, since threadpoolctl ignores all others while a limit's own lives."""
    with ThreadPoolExecutor(1) as pool:
        limits = pool.submit(threadpool_limits, count, user_api="blas").result()
    return limits.get_original_num_threads()["blas"]


@pytest.fixture(scope="session")
def published(tmp_path_factory, _session_server):
    """A data folder that has been through every stage. Read it only."""
    folder = Folder(tmp_path_factory.mktemp("published")).fill()
    before = set_blas_threads(2)  # others compare a build on one core with this
    folder.configure(with_model(_session_server.url)).run()
    set_blas_threads(before)
    return folder


@pytest.fixture
def copy(published, tmp_path):
    """A copy of `published` to change, under a name that SQL and glob patterns could trip on."""
    return Folder(shutil.copytree(published.path, tmp_path / "it's [a] copy"))


@pytest.fixture
def empty(tmp_path):
    return Folder(tmp_path / "data")
