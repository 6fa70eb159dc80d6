"""The user's own source files that a module may import, found without running any of them."""

import ast
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from os.path import isfile
from pathlib import Path

PRODUCT = __name__.partition(".")[0]


def own_sources(module: str, beside: Path) -> dict[Path, str]:
    """Each file with its module's name: all that is imported anywhere in it, and so on down.

    Installed libraries and the product are passed over.
    """
    roots = [beside, *filter(is_own, dict.fromkeys(Path(entry).resolve() for entry in sys.path))]
    found: dict[Path, str] = {}
    waiting, tried = [module], set()
    while waiting:
        name = waiting.pop()
        if name in tried or not all(map(str.isidentifier, name.split("."))):
            continue
        tried.add(name)
        waiting.append(name.rpartition(".")[0])  # its package is run first
        files = _files(name, roots) if name.partition(".")[0] != PRODUCT else []
        # The module itself hides its namesakes. Which helper wins depends on when it is imported.
        for file in files[:1] if name == module else files:
            found[file] = name
            package = name if file.name == "__init__.py" else name.rpartition(".")[0]
            waiting += _imports(file, package)
    return found


def texts_in(file: Path) -> set[str]:
    """Its string literals, any of which may name a file."""
    constants = (node.value for node in _nodes(file) if isinstance(node, ast.Constant))
    return {value for value in constants if isinstance(value, str)}


def is_own(root: Path) -> bool:
    """Whether a place is the user's, and not Python's or an installed library's."""
    is_installed = {"site-packages", "dist-packages"} & set(root.parts)
    return not is_installed and not root.is_relative_to(
        Path(sysconfig.get_path("stdlib")).resolve()
    )


def _files(name: str, roots: list[Path]) -> list[Path]:
    place = name.replace(".", "/")
    candidates = (root / end for root in roots for end in (f"{place}.py", f"{place}/__init__.py"))
    return [file for file in candidates if isfile(file)]  # noqa: PTH113 (a name may be too long)


def _imports(file: Path, package: str) -> Iterator[str]:
    for node in _nodes(file):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module, names, level):
                parts = package.split(".")
                above = parts[: len(parts) + 1 - level] if level else []
                base = ".".join(filter(None, [*above, module]))
                yield from [base, *(f"{base}.{alias.name}" for alias in names)]
            case ast.Call(
                ast.Attribute(attr="import_module") | ast.Name("import_module" | "__import__"),
                [ast.Constant(str(name)), *_],
            ):
                yield name


def _nodes(file: Path) -> list[ast.AST]:
    with suppress(SyntaxError, ValueError):  # importing it will say what is wrong
        return list(ast.walk(ast.parse(file.read_bytes())))
    return []
