"""Writes the tutorial's invented videos and impression log: `python -m docs.example_log DIR`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.twin.truth import Twin

if __name__ == "__main__":
    with TemporaryDirectory() as cache:
        Twin("plain", cache).export("log", Path(sys.argv[1]))
