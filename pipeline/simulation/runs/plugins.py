"""Loads a user's class, named as "module:Class"."""

import importlib
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from hashlib import sha256
from importlib.util import cache_from_source
from pathlib import Path
from types import ModuleType
from typing import Any
from uuid import uuid4

from pipeline.errors import InputError
from pipeline.simulation.runs.sources import PRODUCT, is_own, own_sources
from pipeline.storage.fingerprints import fingerprint

# What the last load left in this process. The next undoes it, so that an edit is seen.
_loaded_beside: set[str] = set()
_added_to_path: set[str] = set()

IN_MEMORY = "in_notebook"  # the module that a class is said to be in, when it is in no file
_in_memory: dict[str, "Plugin"] = {}


@dataclass(frozen=True)
class Plugin:
    factory: Any
    home: Path  # the folder of its module
    files: tuple[Path, ...]  # its source, and those in its `depends_on`
    fingerprint: str  # of those files. `revisions` watches whatever else it reads.


@contextmanager
def in_memory(classes: Mapping[str, Any]) -> Iterator[None]:
    """Meanwhile these load by name. Nothing shows a change to one, so each counts as new."""
    _in_memory.update({n: Plugin(own, Path.cwd(), (), uuid4().hex) for n, own in classes.items()})
    try:
        yield
    finally:
        _in_memory.clear()


@contextmanager
def noting_imports(beside: Path) -> Iterator[None]:
    """The next load forgets what is imported from `beside` meanwhile, as by a name in an option."""
    before = dict(sys.modules)
    try:
        yield
    finally:
        new = [name for name, own in dict(sys.modules).items() if before.get(name) is not own]
        _loaded_beside.update(name for name in new if _source(name, beside))


def has_notebook_class(names: Iterable[str]) -> bool:
    """No other process has such a class."""
    return any(name.startswith(f"{IN_MEMORY}:") for name in names)


def load_plugin(name: str, beside: Path) -> Plugin:
    """From the folder `beside`, or else from an installed package."""
    if name in _in_memory:
        return _in_memory[name]
    module_name, class_name = name.split(":")
    try:
        _forget_earlier_loads(module_name, beside)
        module, sources = _load_module(module_name, beside)
        factory = getattr(module, class_name)
        if not isinstance(factory, type):
            raise TypeError(f"{class_name} is not a class")
        listed = getattr(factory, "depends_on", ())
        home = Path(str(module.__file__)).parent
        files = [home / file for file in ([listed] if isinstance(listed, str) else listed)]
        digests = [sha256(file.read_bytes()).hexdigest() for file in [*sources, *files]]
        return Plugin(factory, home, (*sources, *files), fingerprint(digests))
    except (Exception, SystemExit) as error:  # noqa: BLE001 (a user's module can raise anything)
        cause = str(error) if isinstance(error, OSError | SyntaxError) else repr(error)
        raise InputError(
            f"Cannot load '{name}' from {beside} or from an installed package: {cause}"
        ) from None


def _forget_earlier_loads(name: str, beside: Path) -> None:
    """So that the code that runs is the source as it now stands."""
    sys.path[:] = [entry for entry in sys.path if entry not in _added_to_path]
    _added_to_path.clear()
    for file, module in own_sources(name, beside).items():
        # Python trusts bytecode after an edit that keeps the source's size and second.
        with suppress(OSError):
            Path(cache_from_source(str(file))).unlink()
        if (loaded := _file_of(module)).name and is_own(loaded.resolve()):
            _loaded_beside.add(module)
    packages = {module.partition(".")[0] for module in _loaded_beside} - {PRODUCT}
    for module in [module for module in sys.modules if module.partition(".")[0] in packages]:
        del sys.modules[module]
    _loaded_beside.clear()


def _load_module(name: str, beside: Path) -> tuple[ModuleType, list[Path]]:
    """The module, and the source of its package and of the neighbours that it imports."""
    before, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(beside))
    importlib.invalidate_caches()
    try:
        file = beside / f"{name}.py"
        module = _run_file(file) if file.is_file() else importlib.import_module(name)
    finally:
        sys.path.remove(str(beside))
        if str(beside) not in sys.path:
            # For imports inside methods. It comes last, so as to hide no library from the product.
            sys.path.append(str(beside))
            _added_to_path.add(str(beside))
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
    file, place = _file_of(name), name.replace(".", "/")
    return file if file in (beside / f"{place}.py", beside / place / "__init__.py") else None


def _file_of(module: str) -> Path:
    return Path(getattr(sys.modules.get(module), "__dict__", {}).get("__file__") or "")
