"""Finds the source files of a user's code without running any of them."""

import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

PRODUCT = __name__.partition(".")[0]
_STDLIB = sysconfig.get_path("stdlib") + "/"


def modules_beside(folder: Path) -> Iterator[Path]:
    """The modules in a folder and in its packages. A package is a folder that holds a module."""
    for place, folders, names in os.walk(folder):
        modules = [Path(place, name) for name in names if _is_module(name)]
        folders[:] = [name for name in folders if name.isidentifier()]
        if place == str(folder):
            folders[:] = [name for name in folders if name != PRODUCT]
        elif not modules:  # such as data, or a virtual environment
            folders.clear()
        yield from filter(Path.is_file, modules)


def package_of(module: str, beside: Path) -> list[Path]:
    """The source of a module's whole top-level package, or its own if it is in none."""
    if (file := beside / f"{module}.py").is_file():
        return [file]
    top = module.partition(".")[0]
    with suppress(ImportError, ValueError):  # importing it will say what is wrong
        if spec := PathFinder.find_spec(top, [str(beside), *sys.path]) or find_spec(top):
            if folders := spec.submodule_search_locations:
                return [file for folder in folders for file in Path(folder).rglob("[!.]*.py")]
            return [Path(spec.origin)] if spec.origin and spec.has_location else []
    return []


def is_installed(file: str) -> bool:
    """Whether a file is Python's or an installed library's."""
    return file.startswith(_STDLIB) or "/site-packages/" in file or "/dist-packages/" in file


def _is_module(name: str) -> bool:
    return name.endswith(".py") and name.removesuffix(".py").isidentifier()
