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
from pipeline.simulation.runs.sources import PRODUCT, is_installed, modules_beside, package_of
from pipeline.storage.fingerprints import fingerprint

# What the last load left in this process. The next undoes it, so that an edit is seen.
_loaded_from: set[Path] = set()
_loaded_files: set[Path] = set()
_added_to_path: set[str] = set()

IN_MEMORY = "in_notebook"  # the module that a class is said to be in, when it is in no file
_in_memory: dict[str, "Plugin"] = {}


@dataclass(frozen=True)
class Plugin:
    factory: Any
    home: Path  # the folder of its module
    files: tuple[Path, ...]  # its package, the neighbours that it imported, and its `depends_on`
    fingerprint: str  # of those files. `revisions` watches whatever else it reads.


@contextmanager
def in_memory(classes: Mapping[str, Any]) -> Iterator[None]:
    """Meanwhile these load by name. Nothing shows a change to one, so each counts as new."""
    _in_memory.update({n: Plugin(own, Path.cwd(), (), uuid4().hex) for n, own in classes.items()})
    try:
        yield
    finally:
        _in_memory.clear()


def has_notebook_class(names: Iterable[str]) -> bool:
    """No other process has such a class."""
    return any(name.startswith(f"{IN_MEMORY}:") for name in names)


def load_plugin(name: str, beside: Path) -> Plugin:
    """From the folder `beside`, or else from an installed package."""
    if name in _in_memory:
        return _in_memory[name]
    module_name, class_name = name.split(":")
    try:
        package = package_of(module_name, beside)
        _unload([*package, *modules_beside(beside)], beside)
        module = _load_module(module_name, beside)
        factory = getattr(module, class_name)
        if not isinstance(factory, type):
            raise TypeError(f"{class_name} is not a class")
        listed = getattr(factory, "depends_on", ())
        home = Path(str(module.__file__)).parent
        sources = {Path(str(module.__file__)), *package, *_imported_from(beside).values()}
        files = sorted(sources)
        for entry in [listed] if isinstance(listed, str) else listed:
            files += _files_in(home / entry)
        _loaded_files.update(map(Path.resolve, files))
        digests = [sha256(file.read_bytes()).hexdigest() for file in files]
        return Plugin(factory, home, tuple(files), fingerprint(digests))
    except (Exception, SystemExit) as error:  # noqa: BLE001 (a user's module can raise anything)
        cause = str(error) if isinstance(error, OSError | SyntaxError) else repr(error)
        raise InputError(
            f"Cannot load '{name}' from {beside} or from an installed package: {cause}"
        ) from None


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.rglob("*") if file.is_file() and file.suffix != ".pyc")


def _unload(sources: Iterable[Path], beside: Path) -> None:
    """Forget the user's modules, so that the code that runs is the source as it now stands."""
    sys.path[:] = [entry for entry in sys.path if entry not in _added_to_path]
    _added_to_path.clear()
    own = {f.resolve() for f in (*sources, *_loaded_files) if f.suffix == ".py"}
    own = {file for file in own if not is_installed(str(file))}
    stale = {name for name, file in _imported().items() if file.resolve() in own}
    for folder in {beside, *_loaded_from}:
        stale.update(imported := _imported_from(folder))
        own.update(imported.values())
    for file in own:
        # Python trusts bytecode after an edit that keeps the source's size and second.
        with suppress(OSError):
            Path(cache_from_source(str(file))).unlink()
    packages = {name.partition(".")[0] for name in stale}
    for name in [name for name in sys.modules if name.partition(".")[0] in packages]:
        del sys.modules[name]
    _loaded_from.clear()
    _loaded_from.add(beside)


def _load_module(name: str, beside: Path) -> ModuleType:
    wrote_bytecode = sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(beside))
    importlib.invalidate_caches()
    try:
        file = beside / f"{name}.py"
        return _run_file(file) if file.is_file() else importlib.import_module(name)
    finally:
        sys.path.remove(str(beside))
        if str(beside) not in sys.path:
            # For imports inside methods. It comes last, so as to hide no library from the product.
            sys.path.append(str(beside))
            _added_to_path.add(str(beside))
        sys.dont_write_bytecode = wrote_bytecode


def _run_file(file: Path) -> ModuleType:
    """Under a name of its own, since the file may be called signal.py or random.py."""
    module = ModuleType(f"creatorsim_plugin_{file.stem}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module


def _imported() -> dict[str, Path]:
    """The file of each of the user's modules that is imported under its own name."""
    found = {}
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if not isinstance(file, str) or is_installed(file) or name.partition(".")[0] == PRODUCT:
            continue
        place = name.replace(".", "/")
        if file.endswith((f"/{place}.py", f"/{place}/__init__.py")):
            found[name] = Path(file)
    return found


def _imported_from(folder: Path) -> dict[str, Path]:
    """Those of them that were found through `folder`."""
    return {
        name: file
        for name, file in _imported().items()
        if file.parents[name.count(".") + (file.name == "__init__.py")] == folder
    }
