"""The options that every command takes."""

from pathlib import Path
from typing import Annotated

import typer

from pipeline.storage.folder import DataFolder

DEFAULT_DATA = Path("data")


def _known_folder(data: Path) -> Path:
    """Every command takes --data, so none touches a folder that a later release wrote."""
    DataFolder(data.expanduser()).require_known_format()
    return data.expanduser()


Data = Annotated[
    Path,
    typer.Option(
        envvar="CREATORSIM_DATA", metavar="DIR", help="The data folder.", callback=_known_folder
    ),
]
Config = Annotated[
    Path | None,
    typer.Option(
        envvar="CREATORSIM_CONFIG",
        metavar="FILE",
        help="The settings. Default: DIR/creatorsim.toml, else the first-run or demo preset.",
    ),
]
