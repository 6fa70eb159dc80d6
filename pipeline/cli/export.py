"""What `export` prints."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.cli.terminal import errors, output, printable
from pipeline.privacy.export import export


def print_export(
    data: Path, asked: Sequence[str], out: Path, format: str, min_group: int, individual: bool
) -> None:
    exported = export(data, asked, out, format, min_group, individual)
    if exported.is_synthetic:
        errors().print("This warehouse holds synthetic demo data.", style="yellow")
    for file in exported.files:
        note = f", {file.suppressed:,} suppressed" if file.suppressed else ""
        output().print(printable(f"{file.path} (rows: {file.rows:,}{note})"), soft_wrap=True)
    if individual:
        errors().print("Nothing in these files is suppressed. The export is logged in ops.exports.")
