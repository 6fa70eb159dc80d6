"""Loads a user's class, named as "module:Class"."""

import importlib
import sys
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

from pipeline.errors import InputError
from pipeline.project.fingerprints import fingerprint

_loaded_beside: set[str] = set()  # modules to forget, so that an edit is seen by a living process


@dataclass(frozen=True)
class Plugin:
    factory: Any
    fingerprint: str  # of its source and of the files in its `depends_on`


def load_plugin(name: str, beside: Path) -> Plugin:
    """From the folder `beside`, or else from an installed package."""
    module_name, class_name = name.split(":")
    try:
        module, sources = _load_module(module_name, beside)
        factory = getattr(module, class_name)
        if not isinstance(factory, type):
            raise TypeError(f"{class_name} is not a class")
        listed = getattr(factory, "depends_on", ())
        home = Path(str(module.__file__)).parent
        files = [home / file for file in ([listed] if isinstance(listed, str) else listed)]
        digests = [sha256(file.read_bytes()).hexdigest() for file in [*sources, *files]]
        return Plugin(factory, fingerprint(digests))
    except (Exception, SystemExit) as error:  # noqa: BLE001 (a user's module can raise anything)
        cause = str(error) if isinstance(error, OSError | SyntaxError) else repr(error)
        raise InputError(
            f"Cannot load '{name}' from {beside} or from an installed package: {cause}"
        ) from None


def _load_module(name: str, beside: Path) -> tuple[ModuleType, list[Path]]:
    """The module, and the source of its package and of the neighbours that it imports."""
    while _loaded_beside:
        sys.modules.pop(_loaded_beside.pop(), None)
    before, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
    # Cached bytecode could be older than the source that is fingerprinted.
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(beside))
    importlib.invalidate_caches()
    try:
        file = beside / f"{name}.py"
        module = _run_file(file) if file.is_file() else importlib.import_module(name)
    finally:
        sys.path.remove(str(beside))
        sys.dont_write_bytecode = wrote_bytecode
        neighbours = {
            new: source for new in set(sys.modules) - before if (source := _source(new, beside))
        }
        _loaded_beside.update(neighbours)
    package = sys.modules.get(name.split(".")[0]) if not file.is_file() else None
    folders = getattr(package, "__path__", [])
    in_package = [source for folder in folders for source in Path(folder).rglob("*.py")]
    return module, sorted({Path(str(module.__file__)), *neighbours.values(), *in_package})


def _run_file(file: Path) -> ModuleType:
    """Under a name of its own, since the file may be called signal.py or random.py."""
    module = ModuleType(f"creatorsim_plugin_{file.stem}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module


def _source(name: str, beside: Path) -> Path | None:
    """The module's file, if it was found through `beside`, and not in a .venv below it."""
    file, place = getattr(sys.modules[name], "__dict__", {}).get("__file__"), name.replace(".", "/")
    candidates = (beside / f"{place}.py", beside / place / "__init__.py")
    return Path(file) if file and Path(file) in candidates else None
