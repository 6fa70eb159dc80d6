"""Text that is measured before it is printed, so that a summary fits one screen."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from pipeline.cli.terminal import output, printable

LINES, COLUMNS = 40, 80

Part = Text | Table


def paragraph(text: str, lead: str = "") -> Text:
    return Text.assemble((printable(lead), "bold"), " " * bool(lead and text), printable(text))


def height(parts: Sequence[Part]) -> int:
    """Count their lines on a screen, with an empty one before each."""
    console = Console(width=COLUMNS, markup=False, emoji=False)
    return sum(1 + len(console.render_lines(part)) for part in parts)


def those_that_fit(parts: Iterable[Part], lines: int) -> list[Part]:
    kept: list[Part] = []
    for part in parts:
        if height([*kept, part]) <= lines:
            kept.append(part)
    return kept


def show(parts: Iterable[Part]) -> None:
    console = output()
    for part in parts:
        console.print()
        # In a pipe a paragraph stays one line, so that it can be searched.
        console.print(part, width=COLUMNS if isinstance(part, Table) else None)
