"""The commands that concern individual people. Like the rest, each imports its body when called."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from pipeline.cli.options import DEFAULT_DATA, Config, Data

commands = typer.Typer()


class FileFormat(StrEnum):
    csv = "csv"
    parquet = "parquet"


class Source(StrEnum):
    viewer = "viewer"
    creator = "creator"
    youtube = "youtube"
    panel = "panel"


@commands.command()
def interview(
    respondent_id: Annotated[
        str, typer.Argument(metavar="ID", help="The person's respondent_id, as in your panel.")
    ],
    script: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Your own questions. Default: ours, on viewing habits."),
    ] = None,
    data: Data = DEFAULT_DATA,
    config: Config = None,
) -> None:
    """Interview a person at this terminal, or go on with one who stopped. Consent comes first."""
    from pipeline.people.interviews.command import hold_interview
    from pipeline.storage.project import Project

    hold_interview(Project.open(data, config), respondent_id, script)


@commands.command()
def export(
    tables: Annotated[
        list[str] | None, typer.Argument(help="Such as eval.summary. Default: every aggregate.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the files.")] = Path(
        "export"
    ),
    format: Annotated[FileFormat, typer.Option(help="The files' format.")] = FileFormat.csv,
    min_group: Annotated[
        int, typer.Option(min=2, metavar="N", help="Suppress groups of fewer people than this.")
    ] = 10,
    individual: Annotated[
        bool,
        typer.Option(
            "--individual", help="Allow rows about individuals, and suppress nothing. It is logged."
        ),
    ] = False,
    data: Data = DEFAULT_DATA,
    config: Config = None,
) -> None:
    """Write the warehouse's aggregate tables to files, with small groups suppressed."""
    from pipeline.cli.export import print_export

    print_export(data, tables or [], out, format.value, min_group, individual)


# A YouTube id may begin with a hyphen.
@commands.command(context_settings={"ignore_unknown_options": True})
def forget(
    person_id: Annotated[
        str,
        typer.Argument(
            metavar="ID", help="A viewer's raw id or its hash, a channel_id or a respondent_id."
        ),
    ],
    source: Annotated[
        Source | None, typer.Option(help="Whose id it is, if it names two people.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List what would go, and change nothing.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first, in a terminal.")] = False,
    data: Data = DEFAULT_DATA,
    config: Config = None,
) -> None:
    """Remove one person from all that was derived from DIR/raw/, for good, and keep them out."""
    from pipeline.cli.forget import ask_to_forget, print_forgetting, print_preview
    from pipeline.storage.project import Project

    whom = Project.open(data, config), person_id.strip(), source and source.value
    if dry_run:
        print_preview(*whom)
        return
    if not yes and sys.stdin and sys.stdin.isatty():
        ask_to_forget(*whom)
    print_forgetting(*whom)
